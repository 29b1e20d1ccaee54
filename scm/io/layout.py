"""Find a table's header below any title, and compare column names."""

import re
import statistics
from collections.abc import Collection, Iterable
from typing import NamedTuple

from scm.io.numbers import is_numeric_text
from scm.io.text import remove_invisible

Row = tuple[int, list[str]]  # (1-based row number, cells)

SAMPLE_ROW_COUNT = 200
_MAX_HEADER_INDEX = 12


class Header(NamedTuple):
    """The position of a table's header, and whether it has one of the expected column names."""

    row_index: int  # index among the non-empty rows
    is_recognized: bool


class BooleanText(str):
    """`TRUE` or `FALSE` from a Boolean cell, which Excel also makes of a typed *vrai*, *wahr* or *falso*."""


def format_cell(value: object) -> str:
    """Convert a typed cell value to the string that an English-locale spreadsheet displays."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return BooleanText(str(value).upper())
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(float(value))
    return remove_invisible(str(value)).strip()


def normalize_header(name: str) -> str:
    """Return `name` case-folded, without whitespace, underscores, periods and hyphens."""
    return re.sub(r"[\s_.\-]+", "", name).casefold()


def matches_header(column: str, names: Iterable[str]) -> bool:
    """Return whether `column` is one of `names`, ignoring case and punctuation."""
    return normalize_header(column) in map(normalize_header, names)


def find_header(rows: list[Row], expected_names: Collection[str], header_optional: bool = False) -> Header:
    """Return the first full-width row with one of `expected_names`, or else the first full-width row.

    Titles, and the lines of types above an E-Prime header, have few distinct cells.
    """
    width = statistics.median_low(len(set(cells) - {""}) for _, cells in rows[:SAMPLE_ROW_COUNT])
    top_rows = [cells for _, cells in rows[:_MAX_HEADER_INDEX]]
    wide_indices = [index for index, cells in enumerate(top_rows) if len(set(cells) - {""}) > width / 2]
    named_indices = [
        index
        for index, cells in enumerate(top_rows)
        if any(normalize_header(cell) in expected_names for cell in cells)
        and not (header_optional and any(map(is_numeric_text, cells)))
        and not _is_data_row(rows, index, expected_names)
    ]
    if header_optional and width == 1:  # below the first word of a plain list, `word` is an item
        word_indices = [index for index, cells in enumerate(top_rows) if cells[0].isalpha()]
        first_word_index = min(word_indices, default=len(top_rows))
        named_indices = [index for index in named_indices if index <= first_word_index]
    if wide_named_indices := [index for index in named_indices if index in wide_indices]:
        return Header(wide_named_indices[0], is_recognized=True)
    if named_indices and (not wide_indices or named_indices[0] < wide_indices[0]):
        return Header(named_indices[0], is_recognized=True)
    return Header(wide_indices[0] if wide_indices else 0, is_recognized=False)


def _is_data_row(rows: list[Row], index: int, expected_names: Collection[str]) -> bool:
    """Return whether row `index` is data: it follows a full row, and its expected names recur in their columns."""
    cells = rows[index][1]
    follows_full_row = any(len(set(previous_cells) - {""}) >= len(cells) > 1 for _, previous_cells in rows[:index])
    names = {(column, cell) for column, cell in enumerate(cells) if normalize_header(cell) in expected_names}
    other_rows = (other for _, other in rows[1:SAMPLE_ROW_COUNT] if other != cells)
    return follows_full_row and any(names <= set(enumerate(other)) for other in other_rows)


def stack_column_blocks(names: list[str], body: list[Row]) -> tuple[list[str], list[Row]]:
    """Return the header and rows of one table, if `names` repeats one header side by side, as in SUBTLEX-ESP."""
    named_indices = [index for index, name in enumerate(names) if name]
    headers = [normalize_header(names[index]) for index in named_indices]
    width = len(set(headers))
    if width == len(headers) or headers != headers[:width] * (len(headers) // width):
        return names, body
    if any(cell for _, cells in body for index, cell in enumerate(cells) if index not in named_indices):
        return names, body
    stacked_rows = []
    for start in range(0, len(named_indices), width):
        for number, cells in body:
            block = [cells[index] if index < len(cells) else "" for index in named_indices[start : start + width]]
            if any(block):
                stacked_rows.append((number, block))
    return [names[index] for index in named_indices[:width]], stacked_rows
