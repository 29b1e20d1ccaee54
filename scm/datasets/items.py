"""Data sets with one stimulus per row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scm.datasets.base import Dataset
from scm.models.base import Model, Training, predict_trials
from scm.models.tasks import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemDataset(Dataset):
    """Mean time and accuracy by stimulus."""

    trials: pd.DataFrame | None  # single trials, each with the index of its `row`

    def predict(self, model: Model, mask: np.ndarray, jobs: int | None, label: str | None = None) -> pd.DataFrame:
        return predict_items(model, self.rows[mask], self.task, jobs, label)

    def create_training(self, mask: np.ndarray, jobs: int | None) -> Training:
        trials = None if self.trials is None else self.trials[mask[self.trials["row"]]].drop(columns="row")
        items = self.rows[mask].reset_index(drop=True)
        trials = None if trials is None else trials.reset_index(drop=True)
        return Training(self.task, items, trials, jobs=jobs)


@dataclass(frozen=True, eq=False, kw_only=True)
class PairDataset(Dataset):
    """A priming effect or its rank for each `prime` and `target`, against a `control_prime`."""

    def predict(self, model: Model, mask: np.ndarray, jobs: int | None, label: str | None = None) -> pd.DataFrame:
        rows = self.rows[mask]
        stimuli = pd.concat([rows, rows.assign(prime=rows["control_prime"])], ignore_index=True)
        predictions = predict_items(model, stimuli, self.task, jobs, label)
        latencies, failures = (predictions[name].to_numpy().reshape(2, -1) for name in ("rt", "failures"))
        effects = np.where(failures.any(axis=0), 0, latencies[1] - latencies[0])
        return pd.DataFrame({"effect": effects, "failures": failures.sum(axis=0)}, rows.index)


def predict_items(model: Model, rows: pd.DataFrame, task: Task, jobs: int | None, label: str | None) -> pd.DataFrame:
    """`rt`, `accuracy` and `failures`, with the index of `rows`.

    A failure is a stimulus without a correct latency. It gets the mean latency of the same target's other stimuli,
    falling back to the mean of its lexicality, so that it is scored with an imputed value.
    """
    stimuli = rows.filter(["target", "prime", "soa", "lexicality", "reference"])
    outcomes = predict_trials(model, stimuli.reset_index(drop=True), task, jobs, label)
    latencies = pd.Series(outcomes.correct_latency, rows.index)
    rt = latencies
    for keys in (["target", "lexicality"], ["lexicality"]):
        rt = rt.fillna(latencies.groupby([rows[key] for key in keys]).transform("mean"))
    accuracy = outcomes.expected_accuracy
    return pd.DataFrame({"rt": rt, "accuracy": accuracy, "failures": latencies.isna().astype(int)})
