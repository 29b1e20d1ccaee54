"""Data sets with one stimulus per row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scm.columns.similarity import SIMILARITY
from scm.datasets.base import Dataset
from scm.datasets.failures import impute_failures
from scm.models.base import Model, Training, predict_trials
from scm.models.tasks import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemDataset(Dataset):
    """Mean time and accuracy by stimulus."""

    trials: pd.DataFrame | None  # single trials, each with the index of its `row`

    def predict(self, model: Model, mask: np.ndarray, jobs: int | None, label: str | None = None) -> pd.DataFrame:
        """Predict the time and accuracy of each stimulus in `mask`."""
        return predict_items(model, self.rows[mask], self.task, jobs, label)

    def create_training(self, mask: np.ndarray, jobs: int | None) -> Training:
        """Create the training data from the stimuli in `mask`, with their trials if the data have them."""
        items = self.rows[mask].reset_index(drop=True)
        trials = None
        if self.trials is not None:
            trials = self.trials[mask[self.trials["row"]]].drop(columns="row").reset_index(drop=True)
        return Training(self.task, items, trials, jobs=jobs)


@dataclass(frozen=True, eq=False, kw_only=True)
class PairDataset(Dataset):
    """A priming effect or its rank for each `prime` and `target`, against a `control_prime`."""

    def predict(self, model: Model, mask: np.ndarray, jobs: int | None, label: str | None = None) -> pd.DataFrame:
        """Predict the effect of each pair in `mask`. It is 0 if the model fails after either prime."""
        rows = self.rows[mask]
        control_rows = rows.drop(columns=SIMILARITY, errors="ignore").assign(prime=rows["control_prime"])
        stimuli = pd.concat([rows, control_rows], ignore_index=True)
        predictions = predict_items(model, stimuli, self.task, jobs, label)
        primed_times, control_times = predictions["rt"].to_numpy().reshape(2, -1)
        failure_counts = predictions["failures"].to_numpy().reshape(2, -1).sum(axis=0)
        effects = np.where(failure_counts > 0, 0, control_times - primed_times)
        return pd.DataFrame({"effect": effects, "failures": failure_counts}, rows.index)


def predict_items(model: Model, rows: pd.DataFrame, task: Task, jobs: int | None, label: str | None) -> pd.DataFrame:
    """Predict `rt` and `accuracy`, and count `failures`, with the index of `rows`. A failure's `rt` is imputed."""
    stimuli = rows.filter(["target", "prime", "soa", "lexicality", "reference", SIMILARITY])
    prediction = predict_trials(model, stimuli.reset_index(drop=True), task, jobs, label)
    latencies = pd.Series(prediction.correct_latency, rows.index)
    return pd.DataFrame(
        {
            "rt": impute_failures(latencies, rows),
            "accuracy": prediction.expected_accuracy,
            "failures": latencies.isna().astype(int),
        }
    )
