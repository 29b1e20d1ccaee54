"""The files of one data set as one table, so that columns are selected and checked on all participants at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from scm.columns.selection import Roles
from scm.errors import InputError
from scm.io.layout import normalize_header
from scm.io.tables import Table
from scm.observations.formats.table import DataTable


@dataclass(frozen=True)
class CombinedTable(Table):
    """The rows of `files`, in order. A cell is blank where its file lacks the column."""

    files: Sequence[DataTable] = ()
    file_indices: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # into `files`, for each row

    def select_rows(self, is_selected: np.ndarray) -> Self:
        """Return the table with only the selected rows."""
        return replace(self, frame=self.frame[is_selected], file_indices=self.file_indices[is_selected])

    def format_location(self, row_index: int, column: str | None = None) -> str:
        """Format the location of `row_index` in the file that it came from."""
        return Table.format_location(
            replace(self, source=self.files[self.file_indices[row_index]].source), row_index, column
        )

    def parse_cells(self, cells: Sequence[str], column: str, missing_ok: bool = False) -> np.ndarray:
        """Parse numbers file by file, because each computer may have its own decimal mark."""
        bounds = np.searchsorted(self.file_indices, np.arange(len(self.files) + 1))
        parts = []
        for file, (start, stop) in zip(self.files, pairwise(bounds), strict=True):
            rows = Table(file.source, pd.DataFrame(index=self.frame.index[start:stop]), file.typed)
            parts.append(rows.parse_cells(cells[start:stop], column, missing_ok))
        return np.concatenate(parts)

    def require_in_all_files(self, role: str, column: str) -> None:
        """Raise InputError if only some of the files have `column`."""
        with_column = [file.source for file in self.files if column in file.frame]
        without_column = [file.source for file in self.files if column not in file.frame]
        if with_column and without_column:
            raise InputError(f"Only one of {with_column[0]} and {without_column[0]} has a column for {role}.")


def combine_tables(tables: Sequence[DataTable], roles: Roles, source: str) -> CombinedTable:
    """Concatenate `tables`. Columns with the same role or the same header get the name that comes first."""
    files = _align_columns(tables, roles)
    frames = [file.frame for file in files]
    frame = frames[0] if len(frames) == 1 else pd.concat(frames)
    if any(len(part.columns) < len(frame.columns) for part in frames):
        frame = frame.fillna("").astype(object)
    return CombinedTable(
        source,
        frame,
        typed=all(file.typed for file in files),
        hidden_columns={column for file in files for column in file.hidden_columns},
        ignored_columns=frozenset().union(*(file.ignored_columns for file in files)),
        format_columns={role: column for file in reversed(files) for role, column in file.format_columns.items()},
        files=files,
        file_indices=np.repeat(np.arange(len(files)), [len(part) for part in frames]),
    )


def _align_columns(tables: Sequence[DataTable], roles: Roles) -> list[DataTable]:
    headers = [tuple(table.frame.columns) for table in tables]
    if len(set(headers)) == 1:
        return list(tables)
    names_by_role: dict[str, str] = {}
    names_by_header: dict[str, str] = {}
    renamings: dict[tuple[str, ...], dict[str, str]] = {}
    for table, header in zip(tables, headers, strict=True):
        if header in renamings:
            continue
        names = {column: names_by_header.get(normalize_header(column), column) for column in header}
        for role in roles.valid_roles:
            if len(candidates := roles.list_candidates(table, role)) == 1:
                names[candidates[0]] = names_by_role.setdefault(role, names[candidates[0]])
        renamings[header] = {old: new for old, new in names.items() if new not in header}
        names_by_header = {normalize_header(column): column for column in header} | names_by_header
    return [_rename_columns(table, renamings[header]) for table, header in zip(tables, headers, strict=True)]


def _rename_columns(table: DataTable, names: dict[str, str]) -> DataTable:
    if not names or len(set(names.values())) < len(names):
        return table
    return replace(
        table,
        frame=table.frame.rename(columns=names),
        ignored_columns=frozenset(names.get(column, column) for column in table.ignored_columns),
        format_columns={role: names.get(column, column) for role, column in table.format_columns.items()},
    )
