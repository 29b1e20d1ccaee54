"""The join of human data with an experiment, which gives `fit` and `correlate` their data set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scm.datasets.aggregation import build_observed_dataset
from scm.datasets.base import Dataset
from scm.datasets.outcomes import CELL_KEYS
from scm.evaluation.matching import NOT_OBSERVED, STIMULUS_KEYS, match_rows
from scm.observations.dataset import Observations

STIMULUS_INDEX = "stimulus index"  # numbers the observed combinations of the join's keys

_PREDICTION_INDEX = "prediction index"
_OBSERVATION_INDEX = "observation index"


@dataclass(frozen=True, repr=False)
class Join:
    """A data set whose rows have the experiment's labels, and the experiment's rows that predict each of them."""

    dataset: Dataset  # its rows also have a STIMULUS_INDEX
    observations: Observations  # as read, including those that the experiment lacks
    keys: list[str]
    observation_rows: np.ndarray  # by observation: its row of `dataset`, or -1 if the experiment lacks it
    prediction_indices: np.ndarray  # by matched pair: the row of the experiment
    stimulus_indices: np.ndarray  # by matched pair: the STIMULUS_INDEX
    missing: pd.DataFrame  # the keys that only one side has, each with its `reason`

    @property
    def is_joined(self) -> np.ndarray:
        """Whether the experiment has each observation."""
        return self.observation_rows >= 0

    def align_predictions(self, values: pd.DataFrame) -> pd.DataFrame:
        """Average `values`, which has the experiment's rows, for each row of the data set. NaN is skipped."""
        means = values.iloc[self.prediction_indices].groupby(self.stimulus_indices).mean()
        return means.loc[self.dataset.rows[STIMULUS_INDEX]].reset_index(drop=True)


def join_observations(
    observations: Observations, keys: list[str], experiment_rows: pd.DataFrame, distinct_keys: Sequence[str] = ()
) -> Join:
    """Join `observations` with an experiment. The result does not depend on any model's responses.

    Parameters
    ----------
    observations, keys
        The result of `read_trial_observations`.
    experiment_rows
        The experiment's trials if the observations are times, and otherwise its contrasts. The columns are `keys`,
        the labels of a cell, and the `control` of the row's condition, which is empty if there is none.
    distinct_keys
        Further columns in which the rows that match one observation must not differ.
    """
    stimuli = observations.rows.groupby(keys)
    observed = stimuli[observations.measure].count().reset_index(name="value count").reset_index(names=STIMULUS_INDEX)
    predicted = experiment_rows.reset_index(drop=True).reset_index(names=_PREDICTION_INDEX)
    pairs, missing = match_rows(observed, predicted, keys, observations.source, distinct_keys)
    pairs = pairs.astype({STIMULUS_INDEX: int, _PREDICTION_INDEX: int})
    unmeasured = pairs.loc[pairs["value count"] == 0, keys].drop_duplicates().assign(reason=NOT_OBSERVED)

    item_keys = STIMULUS_KEYS if "target" in keys else ()
    label_keys = [name for name in (*item_keys, *CELL_KEYS, "control") if name in predicted]
    labels = pairs[[STIMULUS_INDEX, *label_keys]].drop_duplicates()
    labelled_rows = _copy_labels(observations.rows.assign(**{STIMULUS_INDEX: stimuli.ngroup()}), labels)
    # Effects by target are joined by condition, but their interval is still over the targets.
    unjoined_keys = [name for name in STIMULUS_KEYS if name in observations.keys and name not in label_keys]
    row_keys = [STIMULUS_INDEX, *label_keys, *unjoined_keys]
    all_keys = list(dict.fromkeys([*row_keys, *observations.keys]))
    dataset = build_observed_dataset(replace(observations, rows=labelled_rows, keys=all_keys), row_keys)

    # An observation that belongs to two conditions has two rows with the same prediction, so either will do.
    observation_rows = np.full(len(observations.rows), -1)
    observation_rows[labelled_rows[_OBSERVATION_INDEX]] = labelled_rows.groupby(row_keys).ngroup()
    return Join(
        dataset=dataset,
        observations=observations,
        keys=keys,
        observation_rows=observation_rows,
        prediction_indices=pairs[_PREDICTION_INDEX].to_numpy(),
        stimulus_indices=pairs[STIMULUS_INDEX].to_numpy(),
        missing=pd.concat([missing, unmeasured], ignore_index=True),
    )


def _copy_labels(rows: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """Replace the labels of `rows` with the experiment's `labels` for the same STIMULUS_INDEX.

    If a stimulus is in several conditions, an observation gets the one that it names, or else all of them.
    """
    replaced_columns = rows.columns.intersection(labels.columns).drop(STIMULUS_INDEX)
    unlabelled = rows.drop(columns=replaced_columns).assign(**{_OBSERVATION_INDEX: np.arange(len(rows))})
    labelled = unlabelled.merge(labels, on=STIMULUS_INDEX)
    if "condition" not in rows or labels[STIMULUS_INDEX].is_unique:
        return labelled
    observation_indices = labelled[_OBSERVATION_INDEX].to_numpy()
    named_conditions = rows["condition"].str.casefold().to_numpy()[observation_indices]
    is_named = labelled["condition"].str.casefold() == named_conditions
    return labelled[is_named | ~is_named.groupby(observation_indices).transform("any")].reset_index(drop=True)


def append_control_rows(contrasts: pd.DataFrame, cell_keys: Sequence[str]) -> pd.DataFrame:
    """Append a row with an `effect` of 0 for each control in `contrasts`, since ranks include the controls."""
    controls = contrasts.assign(condition=contrasts["control"], effect=0.0)
    return pd.concat([contrasts, controls]).drop_duplicates(list(cell_keys), ignore_index=True)


def join_group_labels(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """Return each row's `group`: its values in the experiment's `by` columns, joined with slashes."""
    values = table[list(by)].astype(object).fillna("").astype(str).to_numpy()
    return ["/".join(row) for row in values]
