"""Parse numbers in any common locale. The decimal mark is detected for a whole column."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from scm.errors import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", ".", "-", "--", "[]", "?"})

_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_DIGIT_GROUP_SPACE = re.compile(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3}(\D|$))")
_INTEGER_AS_DECIMAL = re.compile(r"(-?\d+)[.,]0+")
_GROUPED_NUMBER = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def is_numeric_text(cell: str) -> bool:
    """Return whether `cell` is a number, with commas allowed as decimal marks or thousands separators."""
    return bool(_PLAIN_NUMBER.fullmatch(cell.replace(",", "")))


def strip_decimal_zeros(cell: str) -> str:
    """Convert `7.0` to `7`. Some programs write integer labels as floats."""
    return match[1] if (match := _INTEGER_AS_DECIMAL.fullmatch(cell)) else cell


def parse_numbers(
    cells: Sequence[str], format_location: Callable[[int], str], missing_ok: bool = False, typed: bool = False
) -> np.ndarray:
    """Parse `cells` as floats, with NaN for missing values if `missing_ok`. `format_location` maps an index to text.

    If `typed`, the cells were converted from numbers, so a period is always the decimal mark.
    """
    normalized = {cell: _DIGIT_GROUP_SPACE.sub("", cell).replace("−", "-") for cell in dict.fromkeys(cells)}
    texts = [text for text in normalized.values() if text.casefold() not in MISSING]
    decimal_mark = _detect_decimal_mark(texts, typed)
    values = {}
    for cell, text in normalized.items():
        if missing_ok and text.casefold() in MISSING:
            values[cell] = np.nan
        elif decimal_mark is None and ("," in text or "." in text):
            raise InputError(
                f"{format_location(cells.index(cell))}: '{cell}' could be a decimal or a number of thousands. "
                "Save the column without thousands separators, or with other than three decimals."
            )
        else:
            values[cell] = _parse_number(text, decimal_mark or ".")
            if not np.isfinite(values[cell]):
                raise InputError(f"{format_location(cells.index(cell))}: '{cell}' is not a number.")
    return np.array([values[cell] for cell in cells], dtype=float)


def _parse_number(text: str, decimal_mark: str) -> float:
    thousands_separator = "," if decimal_mark == "." else "."
    if thousands_separator in text and not _GROUPED_NUMBER[thousands_separator].fullmatch(text):
        return np.nan
    text = text.replace(thousands_separator, "").replace(decimal_mark, ".")
    return float(text) if _PLAIN_NUMBER.fullmatch(text) else np.nan


def _detect_decimal_mark(texts: Collection[str], typed: bool) -> str | None:
    """Return the decimal mark of `texts`, or None if a value such as 1,234 is ambiguous."""
    texts_by_mark = {mark: [text for text in texts if mark in text] for mark in ".,"}
    for mark, other_mark in (".,", ",."):
        if any(not _GROUPED_NUMBER[mark].fullmatch(text) for text in texts_by_mark[mark]):
            return mark
        if any(text.count(mark) > 1 for text in texts_by_mark[mark]):
            return other_mark
    # A column with 850 and 1.234 may use thousands separators; one with 1.234, 2.345 and 3 uses decimals.
    has_hundreds = not typed and any(text.isdigit() and len(text) == 3 for text in texts)
    return None if texts_by_mark[","] or (texts_by_mark["."] and has_hundreds) else "."


def round_to_cycles(milliseconds: np.ndarray) -> np.ndarray:
    """Round `milliseconds` half up to whole cycles. NaN (an unprimed trial) becomes 0."""
    return np.floor(np.nan_to_num(milliseconds) + 0.5)
