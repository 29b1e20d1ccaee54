"""Read tables. Cells are strings until a caller parses a column as numbers."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from scm import limits
from scm.errors import InputError, format_list, format_suggestion
from scm.io.csv_text import FORMULA_ESCAPE
from scm.io.delimited import read_delimited_rows
from scm.io.layout import Row, find_header, format_cell, normalize_header, stack_column_blocks
from scm.io.numbers import is_numeric_text, parse_numbers
from scm.io.text import decode_text, read_bytes, remove_invisible

log = logging.getLogger(__name__)

TableSource: TypeAlias = str | Path | pd.DataFrame

_MAX_NON_DATA_ROWS = 100  # a header, a title and empty rows
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and xls


@dataclass(frozen=True)
class Table:
    """A user's table as stripped text cells. The frame's index is each row's number in the file, for messages."""

    source: str
    frame: pd.DataFrame
    typed: bool = False  # from a workbook or DataFrame, whose numbers cannot be ambiguous
    raw_numbers: pd.DataFrame | None = None  # a DataFrame's numeric columns, unconverted
    hidden_columns: Collection[str] = ()  # of a worksheet; used only where the user names them
    ignored_columns: frozenset[str] = frozenset()  # their headers select no role; the user can still name them
    # The column that the file format defines for a role. It takes precedence over headers, but not over the user.
    format_columns: Mapping[str, str] = field(default_factory=dict)

    def to_typed_frame(self) -> pd.DataFrame:
        """Return `frame` with the original numeric columns restored, for copying into results."""
        return self.frame.assign(**dict(self.raw_numbers.items())) if self.raw_numbers is not None else self.frame

    def format_location(self, row_index: int, column: str | None = None) -> str:
        """Format the location of the 0-based `row_index`, such as `stimuli.csv, row 7, column 'prime'`."""
        row = f"{self.source}, row {self.frame.index[row_index]}"
        return row if column is None else f"{row}, column '{column}'"

    def get_column(self, name: str) -> str:
        """Return the column that matches `name` case-insensitively, or raise InputError."""
        if name in self.frame.columns:
            return name
        if column := self.find_column(name, [name]):
            return column
        raise InputError(f"{self.source} has no column '{name}'. {format_suggestion(name, self.frame.columns)}")

    def find_column(self, role: str, names: Iterable[str], hint: str = "") -> str | None:
        """Return the column that matches one of `names`. `hint` is appended to the error if several match."""
        normalized_names = set(map(normalize_header, names))
        matches = [column for column in self.frame.columns if normalize_header(column) in normalized_names]
        if len(matches) > 1:
            raise InputError(
                f"{self.source}: {role} could be any of the columns {format_list(matches)}. {hint}".strip()
            )
        self.require_visible(matches)
        return matches[0] if matches else None

    def require_visible(self, columns: Iterable[str]) -> None:
        """Raise InputError if one of `columns` is hidden in the worksheet."""
        for column in columns:
            if column in self.hidden_columns:
                raise InputError(f"{self.source}: the column '{column}' is hidden. Show it to use it, or delete it.")

    def make_unique_name(self, name: str) -> str:
        """Prefix `name` with `file_` until it is unique, to avoid a collision with a result column."""
        name = f"file_{name}"
        return self.make_unique_name(name) if name in self.frame.columns else name

    def map_cells(self, column: str, parse: Callable[[str], object], dtype: type = object) -> np.ndarray:
        """Apply `parse` to the cells of `column`, once per distinct value."""
        codes, distinct_cells = pd.factorize(self.frame[column].to_numpy())
        return np.array([parse(cell) for cell in distinct_cells], dtype=dtype)[codes]

    def parse_numbers(self, column: str, missing_ok: bool = False) -> np.ndarray:
        """Parse `column` as floats, with NaN for a missing value if `missing_ok`."""
        return self.parse_cells(self.frame[column].tolist(), column, missing_ok)

    def parse_cells(self, cells: Sequence[str], column: str, missing_ok: bool = False) -> np.ndarray:
        """Parse `cells`, a preprocessed copy of `column`, as floats."""
        return parse_numbers(cells, lambda row_index: self.format_location(row_index, column), missing_ok, self.typed)


def read_table(
    source: TableSource | Table,
    expect: Iterable[str] = (),
    *,
    sheet: str | None = None,
    sheet_setting: str | None = None,
    header_optional: bool = False,
    stack_blocks: bool = False,
    max_rows: int = limits.TRIALS,
) -> Table:
    """Read delimited text, xlsx or xls, or convert a DataFrame.

    `expect` holds names that the header may have, which distinguish it from a title. With `header_optional`, a
    first row with a number, or one unexpected cell, is data.
    A column without a name is called `column 1`, `column 2`, ...
    With `stack_blocks`, side-by-side blocks that repeat the header are read as one table. `sheet_setting` is how
    the user names a sheet, for messages.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        return _convert_frame(source)
    path = Path(source)
    expected_names = set(map(normalize_header, expect))
    content = read_bytes(path, limits.TABLE_BYTES)
    if content.startswith(_WORKBOOK_SIGNATURES):
        from scm.io.workbook import read_sheet

        rows, hidden_numbers = read_sheet(content, path, expected_names, sheet, sheet_setting)
        names, body = _split_header(rows, path, expected_names, header_optional, stack_blocks)
        hidden_columns = [
            name or f"column {number}" for number, name in enumerate(names, 1) if number in hidden_numbers
        ]
        return Table(str(path), _build_frame(names, body, path), typed=True, hidden_columns=hidden_columns)

    text = remove_invisible(decode_text(content, path))
    if text.count("\n") > max_rows + _MAX_NON_DATA_ROWS:
        raise InputError(f"{path} has more than the limit of {max_rows:,} rows.")
    rows = read_delimited_rows(text, path, expected_names, header_optional)
    names, body = _split_header(rows, path, expected_names, header_optional, stack_blocks)
    if _has_unnamed_index(names, body, has_commas="," in text):
        names = ["", *names]
    frame = _build_frame(names, body, path)
    if re.search(r"'[=+\-@]", text):  # undoes the escaping of `format_csv`
        frame = frame.replace(FORMULA_ESCAPE, "", regex=True)
        frame.columns = [FORMULA_ESCAPE.sub("", name) for name in frame.columns]
    return Table(str(path), frame)


def _split_header(
    rows: list[Row], path: Path, expected_names: Collection[str], header_optional: bool, stack_blocks: bool
) -> tuple[list[str], list[Row]]:
    """Return the column names and the data rows. The names are empty if the table has no header."""
    if not rows:
        raise InputError(f"{path} is empty.")
    header = find_header(rows, expected_names, header_optional)
    header_number, names = rows[header.row_index]
    if header.row_index:
        log.warning("%s: the text above row %d was taken for a title.", path, header_number)
    is_plain_list = not header.is_recognized and sum(map(bool, names)) == 1
    if header_optional and (is_plain_list or any(map(is_numeric_text, names))):
        names = [""] * len(names)
        body = rows[header.row_index :]
    else:
        body = rows[header.row_index + 1 :]
    if stack_blocks:
        names, body = stack_column_blocks(names, body)
    body = _drop_repeated_headers(names, body, path)
    if not body:
        raise InputError(f"{path} has a header ({format_list(names)}) but no rows.")
    return names, body


def _drop_repeated_headers(names: list[str], body: list[Row], path: Path) -> list[Row]:
    """Remove header rows that are repeated in `body`, as in concatenated files.

    In a one-column table, such a row may be a stimulus, so it is removed only if no data row has its letter case.
    """
    header = [name.casefold() for name in names]
    name_set = set(header)
    repeated_rows = {}
    for number, cells in body:
        if cells[0].casefold() in name_set:  # rules out most rows cheaply
            casefolded_cells = [cell.casefold() for cell in cells]
            if set(casefolded_cells) - {""} == name_set - {""}:
                repeated_rows[number] = casefolded_cells
    if not repeated_rows:
        return body
    if len(name_set - {""}) == 1:
        data_cases = {_get_letter_case(cells) for _, cells in body if cells != names}
        is_case_distinct = data_cases and _get_letter_case(names) not in data_cases
        if not is_case_distinct or any(cells != names for number, cells in body if number in repeated_rows):
            log.warning("%s, row %d has the same text as the header, and was read as data.", path, min(repeated_rows))
            return body
    for number, casefolded_cells in repeated_rows.items():
        if any(cell != name for cell, name in zip(casefolded_cells, header, strict=False)):
            raise InputError(f"{path}, row {number} repeats the header with the columns in another order.")
    plural = "s" if len(repeated_rows) > 1 else ""
    log.warning(
        "%s: left out %d repeated header row%s (row %s).", path, len(repeated_rows), plural, format_list(repeated_rows)
    )
    return [(number, cells) for number, cells in body if number not in repeated_rows]


def _get_letter_case(cells: list[str]) -> str:
    text = "".join(cells)
    if text.islower():
        return "lower"
    return "upper" if text.isupper() else "mixed"


def _has_unnamed_index(names: list[str], body: list[Row], has_commas: bool) -> bool:
    """Return whether the first column holds R row names, as opposed to a cell split at a decimal comma."""
    if not all(len(cells) == len(names) + 1 and cells[-1] for _, cells in body):
        return False
    first_cells = [cells[0] for _, cells in body]
    is_square_matrix = sorted(first_cells) == sorted(names)
    has_row_numbers = not has_commas and all(map(str.isdigit, first_cells))
    return is_square_matrix or has_row_numbers


def _build_frame(names: list[str], body: list[Row], path: Path) -> pd.DataFrame:
    width = len(names)
    for number, cells in body:
        if len(cells) != width:
            if any(cells[width:]):
                raise InputError(
                    f"{path}, row {number} has {len(cells)} cells, but the header has {width}. "
                    "A cell that holds the separator, such as a decimal comma, needs quotation marks."
                )
            cells[:] = cells[:width] + [""] * (width - len(cells))
    row_numbers = np.array([number for number, _ in body])
    values = np.fromiter(chain.from_iterable(cells for _, cells in body), object, len(body) * width)
    frame = pd.DataFrame(values.reshape(-1, width), index=row_numbers, dtype=object)
    column_indices = [index for index, name in enumerate(names) if name or (frame[index] != "").any()]
    column_names = [names[index] or f"column {index + 1}" for index in column_indices]
    _require_unique(column_names, path)
    return frame[column_indices].set_axis(column_names, axis=1)


def _require_unique(names: Sequence[str], source: object) -> None:
    duplicates = pd.Index(names)[pd.Index(names).duplicated()]
    if len(duplicates):
        raise InputError(f"{source} has more than one column named '{duplicates[0]}'.")


def _convert_frame(original: pd.DataFrame) -> Table:
    if original.empty:
        raise InputError("The DataFrame has no rows.")
    headers = [re.sub(r"^Unnamed: \d+$", "", format_cell(name)) for name in original.columns]  # pandas' placeholder
    names = [name or f"column {number}" for number, name in enumerate(headers, 1)]
    _require_unique(names, "The DataFrame")
    values = original.astype(object).where(original.notna(), None)
    cells = {name: list(map(format_cell, values.iloc[:, index].tolist())) for index, name in enumerate(names)}
    frame = pd.DataFrame(cells, index=range(1, len(original) + 1), dtype=object)
    numbers = original.set_axis(frame.index).set_axis(names, axis=1).select_dtypes("number")
    return Table("The DataFrame", frame, typed=True, raw_numbers=numbers)
