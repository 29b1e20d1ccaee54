"""Parsers for the cells of a file of human data."""

import html
import re
from collections.abc import Callable

import numpy as np

from scm.errors import InputError
from scm.io.numbers import MISSING, strip_decimal_zeros
from scm.io.tables import Table
from scm.letters.labels import parse_label
from scm.remedies import format_setting

_TRUE_STRINGS = ("1", "true", "t", "yes", "y", "wahr", "vrai", "waar", "verdadero")
_FALSE_STRINGS = ("0", "false", "f", "no", "n", "falsch", "faux", "onwaar", "falso")
_BOOLEANS = dict.fromkeys(_TRUE_STRINGS, 1.0) | dict.fromkeys(_FALSE_STRINGS, 0.0) | dict.fromkeys(MISSING, np.nan)
_ACCURACY_FLAGS = (
    _BOOLEANS
    | dict.fromkeys(("correct", "right", "hit", "ok"), 1.0)
    | dict.fromkeys(("incorrect", "wrong", "error", "miss", "timeout"), 0.0)
)
_LIST_PATTERN = re.compile(r"\[\s*'?([^\[\],']+)'?(, .*)?\]")  # PsychoPy's list of all keys; the first is used
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def strip_html(cell: str) -> str:
    """Return the text of `cell` without HTML tags, in which jsPsych records a stimulus."""
    return html.unescape(_HTML_TAG.sub(" ", cell)).strip() if "<" in cell or ";" in cell else cell


def parse_key(cell: str) -> str:
    """Return a response key in lower case, or an empty string for no response."""
    return parse_label(_unwrap_list(cell)).casefold()


def _unwrap_list(cell: str) -> str:
    return match[1] if cell[:1] == "[" and (match := _LIST_PATTERN.fullmatch(cell)) else cell


def parse_measurements(table: Table, column: str, preprocess_cell: Callable[[str], str] = str) -> np.ndarray:
    """Parse `column` as floats, with NaN for a missing value, which the English Lexicon Project writes as `#`."""
    cells = ["" if cell == "#" else preprocess_cell(_unwrap_list(cell)) for cell in table.frame[column].tolist()]
    return table.parse_cells(cells, column, missing_ok=True)


def parse_flag(cell: str, role: str) -> float:
    """Return 1, 0, NaN for a missing value, or infinity for a cell that is not a flag."""
    return (_ACCURACY_FLAGS if role == "correct" else _BOOLEANS).get(strip_decimal_zeros(cell).casefold(), np.inf)


def is_flag_column(table: Table, column: str, role: str) -> bool:
    """Return whether every cell of `column` is a flag or a missing value."""
    return not any(np.isinf(parse_flag(cell, role)) for cell in table.frame[column].unique())


def parse_flags(table: Table, column: str, role: str) -> np.ndarray:
    """Parse `column` as 1, 0 or NaN, or raise InputError for a cell that is not a flag."""
    values = table.map_cells(column, lambda cell: parse_flag(cell, role), float)
    if np.isinf(values).any():
        position = int(np.isinf(values).argmax())
        cell = table.frame[column].iloc[position]
        raise InputError(
            f"{table.format_location(position, column)}: '{cell}' is neither 1 nor 0, true nor false. "
            f"Give each value's meaning with {format_setting('codes', {role: {'CELL': 'MEANING'}})}."
        )
    return values


def parse_proportions(table: Table, column: str, role: str) -> np.ndarray:
    """Parse `column` as values from 0 to 1, from proportions, percentages or flags."""

    def to_numeric_text(cell: str) -> str:
        flag = parse_flag(cell, role)
        return f"{flag:.0f}" if np.isfinite(flag) else cell.removesuffix("%").strip()

    values = parse_measurements(table, column, to_numeric_text)
    has_percent_sign = re.search("%|percent", column + "".join(table.frame[column].unique()), re.I)
    maximum = 100 if has_percent_sign or 2 * (values > 1).sum() > (values > 0).sum() else 1
    if (is_invalid := (values < 0) | (values > maximum)).any():
        location = table.format_location(int(is_invalid.argmax()), column)
        raise InputError(f"{location} should be from 0 to {maximum}, the range of the column's other values.")
    return values / maximum
