"""Character labels in tables."""

import re

import numpy as np

from scm.io.numbers import MISSING
from scm.io.tables import Table

_INTEGER_AS_FLOAT = re.compile(r"(\d+)[.,]0+")  # a column of digits that was saved as floats


def parse_label(cell: str) -> str:
    """Return the character that `cell` names, or "" if it is missing. A single `-`, `.` or `?` is a character."""
    if len(cell) > 1 and cell.casefold() in MISSING:
        return ""
    match = _INTEGER_AS_FLOAT.fullmatch(cell)
    return match[1] if match else cell


def parse_labels(table: Table, column: str) -> np.ndarray:
    """Return the character that each cell of `column` names."""
    return table.map_cells(column, parse_label)
