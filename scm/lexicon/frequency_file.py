"""Read a user's list of words and frequencies."""

import hashlib
import json
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from scm import __version__, cache, limits
from scm.columns.frequencies import (
    FREQUENCY_HEADERS,
    Scale,
    find_columns_by_scale,
    find_frequency_column,
    get_header_scale,
)
from scm.columns.word_lists import read_word_list
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.specs import Spec
from scm.io.tables import Table
from scm.io.text import read_bytes
from scm.lexicon.languages import compute_cache_key
from scm.lexicon.words import Lexicon, is_letters, normalize_string

log = logging.getLogger(__name__)

_MAX_ZIPF = 8
_MIN_CACHED_BYTES = 100_000  # a smaller file is parsed in milliseconds
_CASE_SUMMED_COLUMNS = ("subtlex", "zipfsubtlex")  # SUBTLEX-DE repeats the sum on the rows of `Essen` and `essen`
_PROPORTIONALITY_TOLERANCE = 0.05
_MAX_PROPORTION_TOTAL = 1.01  # proportions of a corpus sum to at most 1, apart from rounding
_MAX_LOG10_FREQUENCY = 15
_MAX_FREQUENCY = 10.0**_MAX_LOG10_FREQUENCY
_SIZE_ESTIMATE_ROW_COUNT = 100

# Spells a key of `FileOptions` and its value as the user must type them.
SettingFormatter = Callable[[str, str], str]


class FileOptions(Spec):
    """The keys of the `vocabulary` setting that describe a file."""

    word: str | None = None
    frequency: str | None = None
    scale: Scale | None = None
    corpus_size: float | None = Field(default=None, ge=1, le=_MAX_FREQUENCY)
    sheet: str | None = None


class _ConvertedColumn(NamedTuple):
    per_million: np.ndarray  # by row
    notes: list[str]  # for the user, on how the values were interpreted


class _WordFrequencies(NamedTuple):
    per_million: dict[str, float]
    notes: list[str]  # for the user, on the rows that were merged or excluded


def load_frequency_file(path: Path, options: FileOptions, format_key: SettingFormatter) -> Lexicon:
    """Read a vocabulary. A large file is parsed once per content, and its log messages are cached and replayed."""
    content = read_bytes(path, limits.TABLE_BYTES)
    if len(content) < _MIN_CACHED_BYTES or not log.isEnabledFor(logging.WARNING):
        return _read_lexicon(path, options, format_key)
    settings = options.model_dump_json(include=set(FileOptions.model_fields))
    identity = (path, path.resolve(), settings, format_key("corpus_size", "N"))  # a cached message may have a remedy
    key = "vocabulary-" + hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    digest = compute_cache_key(__version__, content)
    header, _, payload = (cache.read_entry(key) or b"{}").partition(b"\n")
    record = json.loads(header)
    if record.get("digest") == digest:
        for note in record["notes"]:
            log.warning("%s", note)
        return Lexicon.from_bytes(payload)
    with _capture_log_messages() as notes:
        lexicon = _read_lexicon(path, options, format_key)
    cache.write_entry(key, json.dumps({"digest": digest, "notes": notes}).encode() + b"\n" + lexicon.to_bytes())
    return lexicon


class _LogRecorder(logging.Handler):
    """Collects the log messages of the thread that created it."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []
        self._thread_id = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread_id:
            self.notes.append(record.getMessage())


@contextmanager
def _capture_log_messages() -> Iterator[list[str]]:
    """Yield a list that collects this thread's log messages, which are still printed."""
    logger = logging.getLogger("scm")
    recorder = _LogRecorder()
    handlers: list[logging.Handler] = [recorder]
    # Python prints log records through `lastResort` only while no handler is installed.
    if logging.lastResort and not logger.hasHandlers():
        handlers.append(logging.lastResort)
    for handler in handlers:
        logger.addHandler(handler)
    try:
        yield recorder.notes
    finally:
        for handler in handlers:
            logger.removeHandler(handler)


def _read_lexicon(path: Path, options: FileOptions, format_key: SettingFormatter) -> Lexicon:
    """Parse the file at `path`, and log how its columns were interpreted."""
    table, word_column = read_word_list(
        path,
        options.word,
        sheet=options.sheet,
        other_headers=[*FREQUENCY_HEADERS, *filter(None, [options.frequency])],
        column_setting=format_key("word", "NAME"),
        sheet_setting=format_key("sheet", "NAME"),
    )
    if options.frequency:
        column = table.get_column(options.frequency)
    else:
        column = find_frequency_column(table, word_column, format_key("frequency", "NAME"))
    values = table.parse_numbers(column, missing_ok=True)
    scale = options.scale or get_header_scale(column) or _infer_scale(table, column, values, format_key)
    converted = _convert_to_per_million(table, column, values, scale, options.corpus_size, format_key)
    is_case_summed = matches_header(column, _CASE_SUMMED_COLUMNS)
    words = _merge_spellings(table.frame[word_column].tolist(), converted.per_million, is_case_summed)
    summary = f"{path}: read {len(words.per_million):,} words, with '{column}' as {scale.replace('_', ' ')}."
    log.warning("%s", " ".join([summary, *converted.notes, *words.notes]))
    if not words.per_million:
        raise InputError(f"{path} has no usable words.")
    longest_word = max(words.per_million, key=len)
    if len(longest_word) > 10 * limits.STRING_LETTERS:
        raise InputError(f"{path}: '{longest_word[:20]}...' exceeds the limit of {limits.STRING_LETTERS} letters.")
    return Lexicon.from_frequencies(words.per_million)


def _merge_spellings(cells: list[str], per_million: np.ndarray, is_case_summed: bool) -> _WordFrequencies:
    """Sum the frequencies of the rows that spell one word, or take their maximum if the file has summed them."""
    by_word: dict[str, float] = {}
    excluded_by_cause = defaultdict(list)
    for cell, frequency in zip(cells, per_million.tolist(), strict=True):
        word = normalize_string(cell)
        if not is_letters(word):
            excluded_by_cause["are not letters alone"].append(repr(cell[:20]))
        elif not frequency > 0:  # includes NaN
            excluded_by_cause["have no frequency above zero"].append(cell)
        elif is_case_summed:
            by_word[word] = max(by_word.get(word, 0), frequency)
        else:
            by_word[word] = by_word.get(word, 0) + frequency

    notes = []
    excluded_count = sum(len(rows) for rows in excluded_by_cause.values())
    merged_count = len(cells) - len(by_word) - excluded_count
    if merged_count:
        notes.append(f"{'Merged' if is_case_summed else 'Summed'} {merged_count:,} repeated spellings.")
    for cause, rows in excluded_by_cause.items():
        notes.append(f"Left out {len(rows):,} that {cause}: {format_list(rows, 3)}.")
    return _WordFrequencies(by_word, notes)


def _infer_scale(table: Table, column: str, values: np.ndarray, format_key: SettingFormatter) -> Scale:
    """Infer the scale of a column from its values, or raise InputError if they could be logarithms."""
    non_nan_values = values[~np.isnan(values)]
    are_integers = (non_nan_values % 1 == 0).all()
    are_proportions = 0 < non_nan_values.sum() < _MAX_PROPORTION_TOTAL
    if are_integers or are_proportions:
        return "count"
    if non_nan_values.max() > _MAX_ZIPF and "log" not in column.lower():
        return "per_million"
    raise InputError(
        f"{table.source}: the values in '{column}' could be logarithms or plain frequencies. "
        f"Give {format_key('scale', 'zipf')}, or the scale count, per_million or log10."
    )


def _convert_to_per_million(
    table: Table, column: str, values: np.ndarray, scale: Scale, corpus_size: float | None, format_key: SettingFormatter
) -> _ConvertedColumn:
    """Convert `values` to occurrences per million. For counts, that is count * 1e6 / corpus size."""
    linear = _convert_to_linear(table, column, values, scale)
    if scale in ("per_million", "zipf"):
        if corpus_size:
            raise InputError(
                f"corpus_size applies to counts, but '{column}' of {table.source} is {scale}. "
                f"Omit it, or name a column of counts with {format_key('frequency', 'NAME')}."
            )
        return _ConvertedColumn(_restore_rounded_rates(table, linear), [])
    total = np.nansum(linear)
    if corpus_size and total > corpus_size and scale == "count":
        raise InputError(f"{table.source}: corpus_size is {corpus_size:,.0f}, but '{column}' sums to {total:,.0f}.")
    if scale == "count" and 0 < total < _MAX_PROPORTION_TOTAL and np.nanmax(linear) < 1:
        return _ConvertedColumn(linear * 1e6, ["They are proportions of the corpus."])
    if not corpus_size and (rates := _read_first_column(table, "per_million", "zipf")) is not None:
        corpus_size = _estimate_corpus_size(linear, rates)
    if corpus_size:
        return _ConvertedColumn(linear * 1e6 / corpus_size, [f"The corpus size is {corpus_size:,.0f}."])
    note = (
        f"Their total, {total:,.0f}, is taken as the corpus size; "
        f"for an excerpt, give {format_key('corpus_size', 'N')}."
    )
    return _ConvertedColumn(linear * 1e6 / (total or 1), [note])


def _restore_rounded_rates(table: Table, per_million: np.ndarray) -> np.ndarray:
    """Recompute each rate of 0 from the table's counts, if it has any. CELEX rounds rates to integers."""
    is_zero = per_million == 0
    counts = _read_first_column(table, "count") if is_zero.any() else None
    if counts is None:
        return per_million
    corpus_size = _estimate_corpus_size(counts, per_million)
    if not corpus_size:
        return per_million
    return np.where(is_zero, counts * 1e6 / corpus_size, per_million)


def _convert_to_linear(table: Table, column: str, values: np.ndarray, scale: Scale) -> np.ndarray:
    """Return counts for `count` and `log10`; occurrences per million for `per_million` and `zipf`."""
    is_logarithmic = scale in ("zipf", "log10")
    is_invalid = np.abs(values) > _MAX_LOG10_FREQUENCY if is_logarithmic else (values < 0) | (values > _MAX_FREQUENCY)
    invalid_indices = np.flatnonzero(is_invalid)
    if len(invalid_indices):
        location = table.format_location(invalid_indices[0], column)
        raise InputError(f"{location}: {values[invalid_indices[0]]:g} cannot be a {scale} value.")
    if scale == "zipf":
        return 10**values / 1000  # Zipf = log10(occurrences per billion)
    return 10**values if is_logarithmic else values


def _read_first_column(table: Table, *scales: Scale) -> np.ndarray | None:
    """Return the linear values of the preferred column on any of `scales`, if there is one."""
    columns = find_columns_by_scale(table, *scales)
    if not columns:
        return None
    values = table.parse_numbers(columns[0], missing_ok=True)
    return _convert_to_linear(table, columns[0], values, get_header_scale(columns[0]) or scales[0])


def _estimate_corpus_size(counts: np.ndarray, per_million: np.ndarray) -> float | None:
    """Return the median of counts * 1e6 / per_million; None if the two columns are not proportional.

    Only the most frequent rows are used, because their rounding error is the smallest.
    """
    rows = np.flatnonzero((counts > 0) & (per_million > 0))
    if not len(rows):
        return None
    rows = rows[np.argsort(counts[rows], kind="stable")[-_SIZE_ESTIMATE_ROW_COUNT:]]
    sizes = counts[rows] * 1e6 / per_million[rows]
    size = float(np.median(sizes))
    return size if np.median(np.abs(sizes / size - 1)) <= _PROPORTIONALITY_TOLERANCE else None
