"""The aggregation of cleaned observations into the rows of a data set."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from scm.columns.similarity import SIMILARITY
from scm.datasets.base import Dataset, Provenance, join_labels
from scm.datasets.outcomes import build_outcomes
from scm.models.tasks import Task
from scm.observations.dataset import Observations


class Aggregation(NamedTuple):
    """A data set's rows, and the observations that they average."""

    rows: pd.DataFrame
    measurements: pd.DataFrame  # the observations, each with the index of its `row`, and a trial's `accuracy`


def aggregate_observations(observations: Observations, keys: Sequence[str]) -> Aggregation:
    """Average `observations` for each combination of `keys`. A measure without any value gets no column."""
    keys = list(keys)
    rows = observations.aggregate(keys).dropna(axis=1, how="all")
    measurements = observations.rows.merge(rows[keys].reset_index(names="row"), on=keys)
    if "correct" in measurements:
        measurements["accuracy"] = measurements["correct"]
    if SIMILARITY in measurements:
        rows[SIMILARITY] = measurements.groupby("row")[SIMILARITY].mean()
    return Aggregation(rows, measurements)


def build_observed_dataset(observations: Observations, keys: Sequence[str]) -> Dataset:
    """Build the data set of observations whose labels are complete, for a command that has its own experiment.

    `keys` identify a row. They include `lexicality`, and `control` if conditions have controls. The result has no
    `predict`: `scm.evaluation.join` aligns the experiment's predictions with its rows.
    """
    rows, measurements = aggregate_observations(observations, keys)
    clusters = rows["target"] if "target" in rows else join_labels(rows)
    citation = f"{observations.kind} from {observations.source}"
    return Dataset(
        provenance=Provenance(observations.source, citation, "", observations.inputs, reading=observations.reading),
        rows=rows,
        clusters=clusters,
        outcomes=build_outcomes(rows, clusters, measurements, rows.get("control")),
        stimulus_count=len(rows),
        vocabulary=None,
        task=Task("same_different" if "reference" in rows else "lexical_decision"),
        measurements=measurements if "participant" in measurements else None,
        cleaning=observations.cleaning,
    )
