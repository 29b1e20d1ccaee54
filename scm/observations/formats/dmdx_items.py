"""Item tables, which label the item numbers of DMDX's .azk files, and the selection of the table for a session."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.numbers import strip_decimal_zeros
from scm.io.tables import Table, read_table
from scm.remedies import format_setting

log = logging.getLogger(__name__)

ITEM_TABLE = "items.csv"
ARCHIVE_DIRECTORY = "archive"  # in the output directory of `scm design`: a subdirectory per replaced design
# `scm design` starts each item number with digits of the design's identifier. Nine digits fit a 32-bit integer.
ITEM_NUMBER_DIGITS = 9

_EXPORT_PATH = f"dmdx/{ITEM_TABLE}"
_ITEM_HEADERS = ("item", "item_number", "item_no", "item_nr", "item_num", "item_id", "number", "id")
_EXPORTED_HEADERS = ("list", "trial", "target", "prime", "condition", "lexicality", "group", "soa", "practice")


@dataclass(frozen=True, eq=False)
class ItemTable:
    """The labels of each item number."""

    path: Path
    labels: pd.DataFrame  # indexed by item number
    design_id: str | None
    prime_frames: pd.Series | None  # indexed by item number; known if `design_id` is

    @property
    def is_exported(self) -> bool:
        """Whether `scm design` wrote the table, with or without an identifier."""
        return all(matches_header(name, self.labels.columns) for name in _EXPORTED_HEADERS)

    def has_any_item(self, item_numbers: Collection[str]) -> bool:
        """Return whether the table describes at least one of `item_numbers`."""
        return bool(self.labels.index.isin(item_numbers).any())

    def has_same_design(self, other: "ItemTable") -> bool:
        """Return whether `other` has the same design identifier or, without one, the same labels."""
        return self.design_id == other.design_id if self.design_id else self.labels.equals(other.labels)


class ItemTables:
    """The item table at `path`, and those of the designs that it replaced.

    `is_specified` is True if the user named `path`, and False if it is the default beside the data.
    """

    def __init__(self, path: Path, is_specified: bool) -> None:
        self.used_paths: list[Path] = []
        self._path = path
        self._is_specified = is_specified
        resolved_path = path.resolve()
        archive = resolved_path.parent.parent / ARCHIVE_DIRECTORY
        self._archived_paths = sorted(archive.glob(f"*/{_EXPORT_PATH}")) if resolved_path.match(_EXPORT_PATH) else []
        # `path` is missing if the latest design has no DMDX export.
        is_required = is_specified and not self._archived_paths
        self._current_table = read_item_table(path) if is_required or path.is_file() else None

    @property
    def is_empty(self) -> bool:
        """Whether there is neither a current nor an archived table."""
        return self._current_table is None and not self._archived_paths

    def select_table(self, item_numbers: Collection[str], session_name: str) -> ItemTable:
        """Return the table of the design that produced `item_numbers`. Raise InputError if it is not known."""
        table = self._find_table(item_numbers, session_name)
        if table.path not in self.used_paths:
            self.used_paths.append(table.path)
            if table is not self._current_table:
                log.warning("%s ran an earlier design. Its labels are read from %s.", session_name, table.path)
        return table

    def _find_table(self, item_numbers: Collection[str], session_name: str) -> ItemTable:
        current = self._current_table
        if current and current.has_any_item(item_numbers) and (self._is_specified or not current.design_id):
            return current
        matches = [table for table in (current, *self._archived_tables) if table and table.has_any_item(item_numbers)]
        remedy = f"Give the {_EXPORT_PATH} of the design that was run, with {format_setting('item_table', 'FILE')}."
        if not all(table.has_same_design(matches[0]) for table in matches):
            paths = format_list(table.path for table in matches)
            raise InputError(f"{session_name} has item numbers of several designs: {paths}. {remedy}")
        if matches:
            return matches[0]
        has_design_id = all(len(number) == ITEM_NUMBER_DIGITS for number in item_numbers)
        if current and not (current.is_exported or has_design_id):
            return current  # a hand-made table may omit a whole session, such as a practice run
        raise InputError(
            f"{session_name} comes from another design than {self._path}, which has none of its item numbers "
            f"({format_list(item_numbers, 3)}). {remedy}"
        )

    @cached_property
    def _archived_tables(self) -> list[ItemTable]:
        return list(map(read_item_table, self._archived_paths))


def read_item_table(path: Path) -> ItemTable:
    """Read a table with a column of item numbers. An item may be repeated only with the same labels."""
    table = read_table(path, [*_ITEM_HEADERS, "target"])
    item_column = _find_item_column(table)
    # An item file writes + or - before the number for the correct response, and may pad it with zeros.
    numbers = table.frame[item_column].map(strip_decimal_zeros).str.lstrip("+-^=0")
    numbered_rows = table.frame.drop(columns=item_column).assign(item_number=numbers)
    items = numbered_rows[numbers != ""].drop_duplicates()
    repeated = items.loc[items["item_number"].duplicated(), "item_number"]
    if not repeated.empty:
        raise InputError(f"{path}, row {repeated.index[0]}: item {repeated.iloc[0]} is described twice.")
    labels = items.set_index("item_number")
    id_column = table.find_column("the design", ["design_id"])
    frames_column = table.find_column("the prime's frames", ["prime_frames"])
    if not (id_column and frames_column):
        return ItemTable(path, labels, design_id=None, prime_frames=None)
    return ItemTable(
        path,
        labels.drop(columns=frames_column),
        design_id=labels[id_column].iloc[0].lower(),
        prime_frames=pd.to_numeric(labels[frames_column].map(strip_decimal_zeros), errors="coerce"),
    )


def _find_item_column(table: Table) -> str:
    columns = table.frame.columns
    for header in _ITEM_HEADERS:  # in order of preference
        for column in columns:
            if matches_header(column, [header]) and table.frame[column].str.match(r"[+-]?\d").any():
                return str(column)
    raise InputError(f"{table.source} needs a column `item` of item numbers. It has: {format_list(columns)}.")
