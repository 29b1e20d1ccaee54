"""The shift that cleaning causes in mean times, so that a stochastic model predicts the means of cleaned trials."""

import numpy as np
import pandas as pd

from scm.experiment.design import Design
from scm.models.base import Model
from scm.observations.cleaning import CleaningLog, clean_trials
from scm.observations.options import ObservationSpec

_PARTICIPANT_COUNT = 100
_TRIAL_COUNT = 200  # for each participant


def estimate_trimming_shift(
    design: Design, model: Model, latencies: np.ndarray, options: ObservationSpec, jobs: int
) -> np.ndarray:
    """Estimate the shift for each trial of `design`, as a linear function of its expected latency.

    Trials are sampled from the model with a fixed seed, and cleaned with the same `options` as the observations.
    """
    participants = np.repeat(np.arange(_PARTICIPANT_COUNT), _TRIAL_COUNT)
    rows = np.random.default_rng(0).integers(len(latencies), size=len(participants))
    sampled = model.sample(design.trials, design.task, participants, rows, 0, jobs)
    sampled = sampled.assign(participant=participants, latency=latencies[rows])
    cleaning = CleaningLog(f"Trials sampled from {model.name}", len(sampled))
    cleaned = clean_trials(sampled, options.model_copy(update={"min_accuracy": None}), cleaning)
    return _regress_times(cleaned, latencies) - _regress_times(sampled[sampled["correct"] == 1], latencies)


def _regress_times(trials: pd.DataFrame, latencies: np.ndarray) -> np.ndarray:
    """Evaluate the least-squares line of `rt` on `latency` at `latencies`."""
    x, y = trials[["latency", "rt"]].dropna().to_numpy().T
    intercept, slope = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)[0]
    return intercept + slope * latencies
