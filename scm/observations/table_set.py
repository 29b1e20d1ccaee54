"""The unparsed tables of one data set. Rows are filtered before their cells are parsed."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.selection import Roles, is_blank_column
from scm.errors import InputError, format_list, format_suggestion
from scm.io.layout import format_cell
from scm.io.numbers import strip_decimal_zeros
from scm.io.tables import TableSource
from scm.observations.cleaning import CleaningLog
from scm.observations.combined import CombinedTable, combine_tables
from scm.observations.formats.table import DataTable
from scm.observations.options import ObservationSpec
from scm.observations.practice import find_practice_markers
from scm.observations.sources import is_directory, load_sources
from scm.remedies import format_setting

log = logging.getLogger(__name__)


class TableSet:
    """One file, one DataFrame, or a directory with a file per participant."""

    def __init__(self, source: TableSource, roles: Roles, options: ObservationSpec) -> None:
        self.roles = roles
        self.options = options
        self.is_directory = is_directory(source)
        self.codes = Codes(options.codes, roles.valid_roles)
        self.tables, self.inputs, self._files_without_trials = load_sources(source, roles.list_headers(), options)
        self.source = str(source) if self.inputs else self.tables[0].source
        self._largest_table = max(self.tables, key=lambda table: table.frame.size)
        self.cleaning = CleaningLog(self.source, sum(len(table.frame) for table in self.tables))

    def has_role(self, role: str) -> bool:
        """Return whether the user named a column for `role`, or any file has one."""
        return self.roles.is_named(role) or any(self.roles.list_candidates(table, role) for table in self.tables)

    def apply_filters(self) -> None:
        """Apply `keep` and `exclude`, and remove the rows that the program logged for other events."""
        is_excluded = [np.zeros(len(table.frame), bool) for table in self.tables]
        for option, filters in (("keep", self.options.keep), ("exclude", self.options.exclude)):
            for column, values in filters.items():
                for mask, is_match in zip(is_excluded, self._match_values(option, column, values), strict=True):
                    mask |= is_match == (option == "exclude")
        self._remove_masked_rows("Excluded on request", is_excluded, report_empty_files=False)
        self.remove_rows(lambda table: {"Not a response": table.frame.index.isin(table.event_rows)})
        self.remove_rows(
            lambda table: {step: table.frame.index.isin(rows) for step, rows in table.invalid_rows.items()}
        )

    def remove_practice(self) -> None:
        """Remove the practice trials, unless the options keep them."""
        if self.options.keep_practice or self.roles.is_declared_absent("practice"):
            return
        self.require_role("practice", is_optional=True)
        markers = [find_practice_markers(self._translate_practice(table), self.roles) for table in self.tables]
        names = sorted({name for entries in markers for name in pd.unique(entries)} - {""})
        self._remove_masked_rows(f"Practice ({format_list(names, 3)})", [entries != "" for entries in markers])

    def remove_rows(self, find_reasons: Callable[[DataTable], Mapping[str, np.ndarray]]) -> None:
        """Remove and count the rows in the masks that `find_reasons` returns by step. A row counts only once."""
        counts: Counter[str] = Counter()
        masks = [np.zeros(len(table.frame), bool) for table in self.tables]
        for table, is_removed in zip(self.tables, masks, strict=True):
            for step, mask in find_reasons(table).items():
                counts[step] += int((mask & ~is_removed).sum())
                is_removed |= mask
        for step, count in counts.items():
            self.cleaning.record(step, count)
        self._drop_rows(masks)

    def require_role(self, *alternatives: str, is_optional: bool = False) -> None:
        """Remove the files that have a value for none of these roles, as when a participant quits early."""
        if is_optional and not self.roles.is_named(alternatives[0]):
            return
        is_role_missing = [not any(self._has_values(table, role) for role in alternatives) for table in self.tables]
        if all(is_role_missing):
            self.roles.require_column(max(self.tables, key=lambda table: table.frame.size), alternatives[0])
        else:
            masks = [np.full(len(table.frame), flag) for table, flag in zip(self.tables, is_role_missing, strict=True)]
            self._remove_masked_rows(f"In files without {alternatives[0]}", masks)

    def combine_tables(self) -> CombinedTable:
        """Return the remaining rows as one table, and name the files that contribute none."""
        if names := sorted(self._files_without_trials):
            log.warning("%s: files without trials are left out: %s.", self.source, format_list(names, len(names)))
        return combine_tables(self.tables, self.roles, self.source)

    def _translate_practice(self, table: DataTable) -> DataTable:
        column = self.roles.find_column(table, "practice") if self.codes.has_role("practice") else None
        return self.codes.translate_column(table, "practice", column) if column else table

    def _has_values(self, table: DataTable, role: str) -> bool:
        return any(not is_blank_column(table, column, role) for column in self.roles.list_candidates(table, role))

    def _remove_masked_rows(self, step: str, masks: Sequence[np.ndarray], report_empty_files: bool = True) -> None:
        self.cleaning.record(step, sum(int(mask.sum()) for mask in masks))
        self._drop_rows(masks, report_empty_files)

    def _drop_rows(self, masks: Sequence[np.ndarray], report_empty_files: bool = True) -> None:
        """Drop the rows in each table's mask, and the tables that have no rows left."""
        pairs = list(zip(self.tables, masks, strict=True))
        if report_empty_files:
            self._files_without_trials += [Path(table.source).name for table, mask in pairs if mask.all()]
        self.tables = [table.select_rows(~mask) for table, mask in pairs if not mask.all()]

    def _match_values(self, option: str, column: str, values: Iterable[Any]) -> list[np.ndarray]:
        """For each table, the rows whose cell in `column` is one of `values`. Each value must occur."""
        columns = [self._get_filter_cells(table, column) for table in self.tables]
        if all(entries is None for entries in columns):
            self._largest_table.get_column(column)  # raises, with the nearest name
        existing_values = {cell for entries in columns if entries is not None for cell in pd.unique(entries)}
        selected = [strip_decimal_zeros(format_cell(value)) for value in values]
        for value in selected:
            if value not in existing_values:
                hint = format_suggestion(value, sorted(existing_values))
                raise InputError(f"{format_setting(option)}: no row of {self.source} has {column}={value}. {hint}")
        return [
            np.zeros(len(table.frame), bool) if entries is None else pd.Index(entries, dtype=object).isin(selected)
            for table, entries in zip(self.tables, columns, strict=True)
        ]

    def _get_filter_cells(self, table: DataTable, name: str) -> np.ndarray | None:
        """Return the cells of the column `name`, falling back to the role `name`."""
        column = name if name in table.frame else table.find_column(name, [name])
        column = column or next(iter(self.roles.list_candidates(table, name.lower())), None)
        if name.lower() == "participant" and self.is_directory and not self._has_values(table, "participant"):
            return np.full(len(table.frame), Path(table.source).stem, object)
        return None if column is None else table.map_cells(column, strip_decimal_zeros)
