"""Cleaned human data, and their aggregation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from scm.letters.pairs import check_array_size

Kind: TypeAlias = Literal["trials", "means", "effects", "ranks"]

MEASURES: dict[Kind, str] = {"trials": "rt", "means": "rt", "effects": "effect", "ranks": "rank"}


@dataclass(frozen=True, repr=False)
class Observations:
    """The cleaned rows of one file or directory of human data, with a record of how they were read.

    `rows` has the `keys`, and by `kind`:

    - trials: `participant`, `correct` (1 or 0) and `rt` in ms, which is NaN for an error, a timeout or an outlier;
    - means: `rt`, and those of `rt_sd`, `n`, `accuracy` and `participant` that the file has;
    - effects or ranks: `effect` in ms or `rank`, and `participant` if the file has it.

    With `StudyContext.read_similarity`, it may also have `semantic_similarity`, which is not a key.
    """

    kind: Kind
    rows: pd.DataFrame
    keys: list[str]  # the columns that identify the stimulus or condition
    cleaning: pd.DataFrame  # step, removed, remaining; `remaining` counts the rows that have a value of `measure`
    source: str
    inputs: list[Path]
    columns: dict[str, str]  # the file's column for each role
    has_accuracy: bool  # otherwise `correct` is 1 by assumption
    reading: pd.DataFrame  # how each column and code was read; see `scm.observations.reading`
    row_numbers: Sequence[int] = ()  # the source row number of each of `rows`, for error messages

    @property
    def measure(self) -> str:
        """The column of `rows` that holds the dependent variable."""
        return MEASURES[self.kind]

    @property
    def measured_rows(self) -> pd.DataFrame:
        """The rows that have a value of `measure`."""
        return self.rows.dropna(subset=self.measure)

    @property
    def participant_count(self) -> int:
        """The number of participants with a measurement; 0 for means."""
        return self.measured_rows["participant"].nunique() if "participant" in self.rows else 0

    def select_keys(self, keys: list[str]) -> Self:
        """Return a copy without the labels that are not in `keys`."""
        return replace(self, rows=self.rows.drop(columns=[key for key in self.keys if key not in keys]), keys=keys)

    def aggregate(self, keys: Sequence[str] | None = None) -> pd.DataFrame:
        """Average over each combination of `keys`, giving rt, rt_sd, n and accuracy, or the effect or rank.

        A participant's repeats of a stimulus are averaged first. `rt_sd` is the SD of single times, and `n` their
        number.
        """
        keys = list(self.keys if keys is None else keys)
        rows = self.rows
        if self.kind == "trials":
            rows = rows.assign(accuracy=rows["correct"] if self.has_accuracy else np.nan)
        elif self.kind == "means":
            rows = rows.assign(**{name: np.nan for name in ("rt_sd", "n", "accuracy") if name not in rows})
        value_columns = ["rt", "accuracy"] if self.measure == "rt" else [self.measure]
        by_participant = rows
        if "participant" in rows:
            repeat_keys = list(dict.fromkeys([*keys, *self.keys, "participant"]))
            by_participant = rows.groupby(repeat_keys, as_index=False)[value_columns].mean()
        means = by_participant.groupby(keys)[value_columns].mean()
        if self.kind == "trials":
            means = means.join(rows.groupby(keys)["rt"].agg(rt_sd="std", n="count"))
        elif self.kind == "means":
            grouped = rows.assign(variance=rows["rt_sd"] ** 2).groupby(keys)
            means = means.assign(rt_sd=np.sqrt(grouped["variance"].mean()), n=grouped["n"].sum(min_count=1))
        return means[["rt", "rt_sd", "n", "accuracy"] if self.measure == "rt" else value_columns].reset_index()

    def normalize_by_participant(self) -> Self:
        """Return a copy in which each time is divided by its participant's mean."""
        rows = self.rows
        cleaning = self.cleaning.copy()
        cleaning.loc[len(cleaning)] = ["Divided by the participant's mean", 0, rows["rt"].count()]
        means = rows.groupby("participant")["rt"].transform("mean")
        return replace(self, rows=rows.assign(rt=rows["rt"] / means), cleaning=cleaning)


def tabulate_by_participant(rows: pd.DataFrame, stimulus_indices: np.ndarray, stimulus_count: int) -> np.ndarray:
    """Return participants x stimuli: the mean time of any repeats, or NaN. Without `participant`, there is one row."""
    participants = pd.factorize(rows["participant"], sort=True)[0] if "participant" in rows else np.zeros(1, int)
    shape = (participants.max() + 1, stimulus_count)
    check_array_size(shape[0], "participants", stimulus_count, "stimuli")
    cells = participants * stimulus_count + stimulus_indices
    size = shape[0] * stimulus_count
    with np.errstate(invalid="ignore"):
        return (np.bincount(cells, rows["rt"], size) / np.bincount(cells, minlength=size)).reshape(shape)
