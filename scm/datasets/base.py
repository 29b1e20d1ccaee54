"""The data set of every command that reads human data: observed rows, their outcomes, and model predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.vocabulary import VocabularySpec
from scm.models.base import Model, Training
from scm.models.tasks import Task

LABELS = ("simulation", "target", "prime", "reference", "trial_type", "group", "condition", "control", "soa")
EFFECT_COLUMNS = ("observed", "observed_low", "observed_high", "interval_over", "se", "items")


class Provenance(NamedTuple):
    """Where a data set comes from, and how it was read."""

    name: str
    citation: str
    sha256: str  # empty where the run record's checksums of `inputs` suffice
    inputs: Sequence[Path] = ()
    identifier: str | None = None  # set only for a built-in data set
    notes: Sequence[str] = ()  # cleaning steps and inferred settings
    known_data: frozenset[str] = frozenset()  # the data sets of the models' `data_use` that it contains a part of
    reading: pd.DataFrame | None = None  # how a user's file was read


class Outcome(NamedTuple):
    """One measure at one level of aggregation."""

    level: str
    measure: str
    rows: pd.DataFrame  # labels, lexicality, observed, and optionally observed_low and observed_high
    clusters: pd.Series  # by row: the label of the rows that are held out and resampled together
    aggregate: Callable[[pd.DataFrame], np.ndarray | pd.Series]  # maps values by Dataset row to values by `rows`


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Human data, ready to be scored. A subclass knows how to run a model on its rows."""

    provenance: Provenance
    rows: pd.DataFrame  # labels, lexicality, and the observed rt, accuracy, effect or rank
    clusters: pd.Series  # by row: the label of the rows that are held out and resampled together
    outcomes: list[Outcome]
    stimulus_count: int
    vocabulary: VocabularySpec | None  # None selects each model's default
    task: Task
    measurements: pd.DataFrame | None = None  # each `participant`'s values, with the `row` that averages them
    cleaning: pd.DataFrame | None = None  # the rows that each step removed from a user's file

    @property
    def effects(self) -> pd.DataFrame:
        """People's priming effects, words first: the table of effects.csv. It is empty if the data have none."""
        priming = self.find_outcome("priming")
        if priming is None:
            return pd.DataFrame()
        table = priming.rows.dropna(subset="observed").assign(measure=priming.measure)
        table = table.filter(["experiment", "lexicality", "measure", *LABELS, *EFFECT_COLUMNS])
        if "group" in table and (table["group"] == "").all():
            table = table.drop(columns="group")
        return table.sort_values("lexicality", ascending=False, kind="stable", ignore_index=True)

    def find_outcome(self, level: str) -> Outcome | None:
        """Return the first outcome at `level` (item, condition or priming), or None if there is none."""
        for outcome in self.outcomes:
            if outcome.level == level:
                return outcome
        return None

    def predict(self, model: Model, mask: np.ndarray, jobs: int | None, label: str | None = None) -> pd.DataFrame:
        """Predict rt, accuracy or effect, and count `failures`, for the rows in `mask`. Preserves the index."""
        raise NotImplementedError

    def get_vocabulary(self, model_class: type[Model]) -> VocabularySpec:
        """Return the vocabulary on which `model_class` simulates these data."""
        return self.vocabulary or VocabularySpec.parse(model_class.published_vocabulary or {}, "vocabulary")

    def list_stimuli(self) -> list[tuple[pd.DataFrame, Task]]:
        """List the trials that a model runs for this data set, each table with its task."""
        return [(self.rows, self.task)]

    def create_training(self, mask: np.ndarray, jobs: int | None) -> Training | None:
        """Create the training data from the rows in `mask`. None for ranks, which are never fitted."""
        if "effect" not in self.rows:
            return None if "rank" in self.rows else Training(self.task, jobs=jobs)
        return Training(
            self.task,
            effects=self.rows["effect"].to_numpy(float)[mask],
            predict_effects=lambda model: self.predict(model, mask, jobs)["effect"].to_numpy(),
            study_count=self.rows["simulation"][mask].nunique() if "simulation" in self.rows else 1,
            jobs=jobs,
        )


def select_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of `rows` that identify a stimulus or a condition."""
    return rows[[name for name in ("experiment", "lexicality", *LABELS) if name in rows]]


def join_labels(rows: pd.DataFrame) -> pd.Series:
    """Return each row's labels as one string."""
    return select_labels(rows).astype(str).agg(" ".join, axis=1)


def build_row_outcomes(level: str, rows: pd.DataFrame, clusters: pd.Series) -> list[Outcome]:
    """Build an outcome for each measure in `rows`, without aggregation."""
    return [
        Outcome(
            level, name, select_labels(rows).assign(observed=rows[name]), clusters, itemgetter(get_model_measure(name))
        )
        for name in ("rt", "accuracy", "effect", "rank")
        if name in rows
    ]


def get_model_measure(measure: str) -> str:
    """Return the model's measure that predicts the observed `measure`."""
    return "effect" if measure == "rank" else measure
