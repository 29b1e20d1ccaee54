"""Pseudowords matched to a list of words: `scm pseudowords`."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd
from pydantic import Field

from scm.analysis.strings import build_argument_table, reject_file_settings
from scm.columns.strings import check_rows, read_strings
from scm.columns.word_lists import WordList, read_word_list
from scm.errors import InputError, format_list
from scm.io.results import ResultTable
from scm.io.specs import OneOrMore, Spec
from scm.io.tables import Table, TableSource
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.lexicon.words import Lexicon, is_letters
from scm.remedies import format_setting
from scm.stimuli.pseudowords import generate_pseudowords

log = logging.getLogger(__name__)

MAX_COUNT = 1_000
MAX_ROW_COUNT = 100_000


class PseudowordSpec(Spec):
    """The settings of `scm.pseudowords`, for validation and for the run record."""

    count: int = Field(ge=1, le=MAX_COUNT)
    vocabulary: VocabularySpec
    screen: OneOrMore[VocabularySpec]
    exclude: OneOrMore[str]
    column: str | None = None
    sheet: str | None = None
    seed: int = Field(ge=0)


def pseudowords(
    words: str | Iterable[str] | pd.DataFrame = (),
    *,
    file: TableSource | None = None,
    column: str | None = None,
    sheet: str | None = None,
    count: int = 1,
    vocabulary: str | Path | Mapping[str, object] = "english",
    screen: str | Path | Sequence[str | Path | Mapping[str, object]] = (),
    exclude: str | Sequence[str] = (),
    seed: int = 1,
    jobs: int | None = None,
) -> ResultTable:
    """Generate `count` pseudowords for each of `words`, or for each word in `file`.

    Parameters
    ----------
    words
        A word, several, or a DataFrame of them.
    file, column, sheet
        A file of words instead, the column that holds them, and the sheet of a workbook.
    count
        The number of pseudowords for each word.
    vocabulary
        The vocabulary whose spelling the pseudowords follow: a built-in one, or a file of words.
    screen, exclude
        Further vocabularies, and further strings, that no pseudoword may be in.
    seed
        The seed of the random choices.
    jobs
        The number of cores to use. The default is all.

    Returns
    -------
    pandas.DataFrame
        A row for each pseudoword, and a `save` method. If generation fails, `pseudoword` is empty and `note` gives
        the cause.

    Examples
    --------
    >>> foils = scm.pseudowords(["judge", "chair"], count=2)
    """
    settings = {"count": count, "vocabulary": vocabulary, "screen": screen, "exclude": exclude}
    spec = PseudowordSpec.parse(settings | {"column": column, "sheet": sheet, "seed": seed}, "pseudowords")
    lexicon = load_lexicon(spec.vocabulary)
    word_list = _load_word_list(words, file, spec)
    sources = _read_sources(word_list.table, word_list.word_column, lexicon)
    if len(sources) * spec.count > MAX_ROW_COUNT:
        raise InputError(
            f"{len(sources):,} words with count {spec.count:,} exceed the limit of {MAX_ROW_COUNT:,} pseudowords."
        )
    if unknown_words := [source for source in dict.fromkeys(sources) if not lexicon.is_word(source)]:
        log.warning(
            "These sources are not in the vocabulary %s: %s.", spec.vocabulary.source, format_list(unknown_words)
        )
    screens = [load_lexicon(other, key="screen") for other in spec.screen]
    excluded = map(lexicon.normalize_string, spec.exclude)
    table = generate_pseudowords(lexicon, sources, spec.count, spec.seed, excluded, screens, jobs)
    is_missing = table["pseudoword"] == ""
    is_approximate = ~is_missing & (table["note"] != "")
    _warn_of_rows(table[is_missing], "Too few pseudowords could be made")
    _warn_of_rows(table[is_approximate], "The consonant-vowel structure is approximate")
    vocabulary_paths = [used.resolve_path(Path()) for used in (spec.vocabulary, *spec.screen)]
    inputs = [Path(path) for path in (file, *vocabulary_paths) if isinstance(path, str | Path)]
    return ResultTable.from_frame(table, "pseudowords", _build_record(spec), inputs)


def _warn_of_rows(rows: pd.DataFrame, problem: str) -> None:
    """Warn of `problem` for the source words of `rows`, if there are any, with the first row's note."""
    if rows.empty:
        return
    first_row = rows.iloc[0]
    sources = format_list(rows["source"].unique())
    log.warning("%s for %s. %s: %s", problem, sources, first_row["source"], first_row["note"])


def _build_record(spec: PseudowordSpec) -> dict[str, object]:
    record = spec.model_dump(exclude={"vocabulary", "screen"})
    record["vocabulary"] = spec.vocabulary.to_record()
    record["screen"] = [vocabulary.to_record() for vocabulary in spec.screen]
    return dict(sorted(record.items()))


def _load_word_list(
    words: str | Iterable[str] | pd.DataFrame, file: TableSource | None, spec: PseudowordSpec
) -> WordList:
    if isinstance(words, pd.DataFrame) and file is None:
        file = words
        words = ()
    cells = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    has_file = file is not None
    if bool(cells) == has_file:  # both, or neither
        raise InputError(f"Give either words or {format_setting('file')}.")
    if file is None:
        reject_file_settings(column=spec.column, sheet=spec.sheet)
        return WordList(build_argument_table(word=cells), "word")
    return read_word_list(
        file,
        spec.column,
        sheet=spec.sheet,
        column_setting=format_setting("column", "NAME"),
        sheet_setting=format_setting("sheet", "NAME"),
    )


def _read_sources(table: Table, column: str, lexicon: Lexicon) -> list[str]:
    sources = read_strings(table, column, lexicon).tolist()
    check_rows(table, column, list(map(bool, sources)), "is empty")
    for index, source in enumerate(sources):
        if not is_letters(source):
            raise InputError(f"{table.format_location(index, column)}: '{source}' has characters other than letters.")
    return sources
