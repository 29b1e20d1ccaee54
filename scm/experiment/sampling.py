"""Synthetic participants: single trials sampled from a stochastic model."""

import numpy as np
import pandas as pd

from scm import limits
from scm.columns.similarity import SIMILARITY
from scm.errors import InputError
from scm.experiment.design import Design


def sample_participants(design: Design, jobs: int | None = None) -> pd.DataFrame:
    """Sample each participant's response to every trial or, with `counterbalance`, to one trial of each target."""
    trials = design.trials
    participant_count = design.spec.participants or 0
    trial_count = trials["target"].nunique() if design.spec.counterbalance else len(trials)
    if participant_count * trial_count > limits.TRIALS:
        raise InputError(
            f"participants: {participant_count:,} participants × {trial_count:,} trials "
            f"exceed the limit of {limits.TRIALS:,} responses."
        )
    participants = np.arange(participant_count).repeat(trial_count)
    rows = (
        _assign_latin_square(design, participant_count)
        if design.spec.counterbalance
        else np.tile(np.arange(trial_count), participant_count)
    )
    responses = design.model.sample(trials, design.task, participants, rows, design.spec.seed, jobs)
    columns = dict.fromkeys(
        [
            "target",
            "prime",
            "condition",
            "lexicality",
            "soa",
            *trials.filter(["reference", "group", SIMILARITY]),
            *design.by,
        ]
    )
    labels = trials[list(columns)].iloc[rows].reset_index(drop=True)
    labels = labels.rename(columns={"participant": "file_participant"})
    return pd.concat([pd.DataFrame({"participant": participants + 1}), labels, responses], axis=1)


def _assign_latin_square(design: Design, participant_count: int) -> np.ndarray:
    """Return the row of `design.trials` for each participant and target.

    A target's trials rotate over participants, and within each group and lexicality over targets.
    """
    trials = design.trials.reset_index(drop=True)
    targets = pd.factorize(trials["target"])[0]
    cells = trials.groupby(["soa", "condition"]).ngroup()
    rows = np.lexsort((cells, targets))
    trial_counts = np.bincount(targets)
    starts = np.cumsum(trial_counts) - trial_counts
    strata = ["lexicality", *(name for name in design.by if name != "target")]
    offsets = trials.iloc[rows[starts]].groupby(strata, dropna=False).cumcount().to_numpy()
    return rows[starts + (offsets + np.arange(participant_count)[:, None]) % trial_counts].ravel()
