"""Character labels in tables."""

import re

import numpy as np

from scm.io.numbers import MISSING
from scm.io.tables import Table

_INTEGER_AS_FLOAT = re.compile(r"(\d+)[.,]0+")  # a column of digits that was saved as floats


def parse_label(cell: str) -> str:
    """The empty string for a missing value. A single `-`, `.` or `?` is a character."""
    if len(cell) > 1 and cell.casefold() in MISSING:
        return ""
    return match[1] if (match := _INTEGER_AS_FLOAT.fullmatch(cell)) else cell


def parse_labels(table: Table, column: str) -> np.ndarray:
    return table.map_cells(column, parse_label)
