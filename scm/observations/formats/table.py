"""A table of human data, with the row and column metadata of its file format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from scm.io.tables import Table


@dataclass(frozen=True)
class DataTable(Table):
    event_rows: tuple[int, ...] = ()  # row numbers of non-response events
    logs_frames: bool = False  # one row per display frame instead of per trial
    # Row numbers of responses that the program marked as unusable, by the name of their step in cleaning.csv.
    invalid_rows: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    def select_rows(self, is_selected: np.ndarray) -> Self:
        return self if is_selected.all() else replace(self, frame=self.frame[is_selected])


def build_table(source: object, records: Mapping[int, Mapping[str, str]] | Sequence[Mapping[str, str]]) -> DataTable:
    """Build a DataTable from parsed `records`: a mapping by line number, or a sequence numbered from 1."""
    numbered = records if isinstance(records, Mapping) else dict(enumerate(records, start=1))
    frame = pd.DataFrame(list(numbered.values()), list(numbered), dtype=object).fillna("")
    return DataTable(str(source), frame, typed=True)
