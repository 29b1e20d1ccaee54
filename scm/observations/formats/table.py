"""A table of human data, with the row and column metadata of its file format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from scm.columns.roles import ROLES
from scm.columns.selection import Roles
from scm.io.tables import Table

SESSION_COLUMN = "run_id"  # identifies the session, in formats that delimit their sessions


@dataclass(frozen=True)
class DataTable(Table):
    """A table of human data, with what its file format says about the rows."""

    event_rows: tuple[int, ...] = ()  # row numbers of non-response events
    logs_frames: bool = False  # one row per display frame instead of per trial
    is_json: bool = False  # as online experiments store their data
    # Row numbers of responses that the program marked as unusable, by the name of their step in cleaning.csv.
    invalid_rows: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    def select_rows(self, is_selected: np.ndarray) -> Self:
        """Return the table with only the rows where `is_selected` is True."""
        return self if is_selected.all() else replace(self, frame=self.frame[is_selected])

    def assign_role(self, role: str, column: str, cells: pd.Series | str | None = None) -> Self:
        """Declare `column` as the format's column for `role`. Given `cells`, the column is added."""
        frame = self.frame if cells is None else self.frame.assign(**{column: cells}).astype({column: object})
        return replace(self, frame=frame, format_columns={**self.format_columns, role: column})

    def list_role_columns(self, role: str, named_columns: Mapping[str, str] | None = None) -> list[str]:
        """List the candidates for `role`, given the user's `columns` setting."""
        named = {name: column for name, column in (named_columns or {}).items() if name.lower() in ROLES}
        return Roles(list(ROLES), named).list_candidates(self, role)

    def get_numbers(self, column: str) -> pd.Series:
        """Return a column that a program logged as numbers, with NaN for any other cell."""
        return pd.to_numeric(self.frame[column].str.replace(",", "."), errors="coerce").astype(float)


def build_table(source: object, records: Mapping[int, Mapping[str, str]] | Sequence[Mapping[str, str]]) -> DataTable:
    """Build a DataTable from parsed `records`: a mapping by line number, or a sequence numbered from 1."""
    numbered = records if isinstance(records, Mapping) else dict(enumerate(records, start=1))
    frame = pd.DataFrame(list(numbered.values()), list(numbered), dtype=object).fillna("")
    return DataTable(str(source), frame, typed=True)


def format_durations(milliseconds: pd.Series) -> pd.Series:
    """Format durations as cells. A duration that is missing or not positive gives an empty cell."""
    return milliseconds.map(lambda value: f"{round(value, 2):.10g}" if value > 0 else "").astype(object)
