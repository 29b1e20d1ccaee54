"""The headers of frequency lists, and the scale that each states."""

import re
from typing import Literal

import numpy as np

from scm.columns.word_lists import is_numeric_column, is_unnamed_column
from scm.errors import InputError, format_list
from scm.io.layout import matches_header, normalize_header
from scm.io.tables import Table

Scale = Literal["count", "per_million", "zipf", "log10"]

# In order of preference, with the headers of SUBTLEX, Lexique and CELEX. Rates come first, because counts
# give frequencies only together with the corpus size, which an excerpt's total is not.
_FREQUENCY_NAMES: tuple[tuple[Scale | None, tuple[str, ...]], ...] = (
    ("per_million", ("per_million", "freq_per_million", "frequency_per_million", "fpm", "fpmw")),
    ("per_million", ("subtlwf", "subtlexwf", "freq_mil", "w/million", "rel_wf", "cobmln", "inlmln", "mannmln")),
    ("per_million", ("freqfilms2", "freqfilms", "9_freqfilms2")),
    ("per_million", ("freqlivres", "10_freqlivres")),
    ("zipf", ("zipf", "zipf_value", "zipf_frequency", "zipf_freq", "logfreq(zipf)", "zipfsubtlex")),
    ("per_million", ("subtlex",)),
    ("count", ("count", "counts", "freqcount", "wffreqcount", "wcount", "abs_wf", "occurrences")),
    ("count", ("cob", "inl", "mann")),
    (None, ("frequency", "freq", "word_frequency")),
    (None, ("frequenz", "häufigkeit", "frequentie", "fréquence", "frecuencia", "frequenza", "frequência")),
    ("log10", ("lg10wf", "log10_frequency", "log_frequency", "log_freq")),
)
# Other headers that state a rate, unless they are of lemmas, contextual diversity, neighbours or a logarithm.
_RATE_PATTERNS: dict[Scale, re.Pattern] = {
    "per_million": re.compile(r"(?!.*(lem|cd|gram|neighb|log|lg|zipf)).*(million|mln|permil|fpm|pmw|ppm|/m$)"),
    "zipf": re.compile(r"(?!.*(lem|cd|gram|neighb)).*zipf"),
}

FREQUENCY_HEADERS = tuple(name for _, names in _FREQUENCY_NAMES for name in names)


def find_frequency_column(table: Table, word_column: str, setting: str) -> str:
    """Return the preferred column of frequencies. `setting` is how the user names one, for messages."""
    columns = [column for column in table.frame.columns if column != word_column]
    if not columns:
        raise InputError(f"{table.source} has words but no column of frequencies.")
    candidates = (
        find_columns_by_scale(table, "per_million", "zipf")
        or find_columns_by_scale(table, "count", None, "log10")
        or _list_unnamed_candidates(table, columns)
    )
    if len(candidates) != 1:
        raise InputError(
            f"{table.source}: which of {format_list(candidates or columns)} holds the frequencies? "
            f"Name it with {setting}."
        )
    return candidates[0]


def _list_unnamed_candidates(table: Table, columns: list[str]) -> list[str]:
    """List the numeric columns of a list without a header, except ranks, as in the Leipzig Corpora Collection."""
    if not all(map(is_unnamed_column, columns)):
        return []
    numeric_columns = [column for column in columns if is_numeric_column(table, column)]
    return [column for column in numeric_columns if not _is_numbering(table, column)]


def _is_numbering(table: Table, column: str) -> bool:
    """Return whether `column` holds distinct integers, most of them consecutive."""
    cells = table.frame[column]
    if len(cells) < 3 or not (cells.is_unique and cells.str.isdecimal().all()):
        return False
    return bool(np.median(np.diff(np.sort(cells.astype(float)))) == 1)


def find_columns_by_scale(table: Table, *scales: Scale | None) -> list[str]:
    """List the most preferred columns on any of `scales`; more than one is a tie."""
    columns = list(table.frame.columns)
    groups = [
        [column for column in columns if matches_header(column, names)]
        for scale, names in _FREQUENCY_NAMES
        if scale in scales
    ]
    groups += [[column for column in columns if scale and get_header_scale(column) == scale] for scale in scales]
    return next(filter(None, groups), [])


def get_header_scale(column: str) -> Scale | None:
    """Return the scale that the header `column` states, if any."""
    for scale, names in _FREQUENCY_NAMES:
        if matches_header(column, names):
            return scale
    return next((scale for scale, pattern in _RATE_PATTERNS.items() if pattern.match(normalize_header(column))), None)
