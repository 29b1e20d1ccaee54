"""From trials to condition means and priming effects. Only correct responses are averaged."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from scm.columns.controls import ControlSetting, find_named_controls, parse_controls
from scm.errors import format_list
from scm.experiment.contrasts import find_contrasts
from scm.models.prediction import Prediction

log = logging.getLogger(__name__)


def resolve_controls(setting: ControlSetting | None, trials: pd.DataFrame, source: object) -> dict[str, str]:
    """Map each condition of an experiment to its control: by `setting`, or else by the conditions' names."""
    if setting is not None:
        return parse_controls(setting, trials, source)
    controls = find_named_controls(trials, source)
    conditions = trials["condition"].unique()
    if not controls and len(conditions) > 1 and (trials["prime"] != "").any():
        log.warning("For priming effects, name one of %s as the `control`.", format_list(conditions, 40))
    return controls


class Difference(NamedTuple):
    """Control minus condition over `n` items, with both means and a 95% interval. The fields are output columns."""

    n: int
    latency: float = np.nan
    control_latency: float = np.nan
    effect: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan


class CellAnalysis:
    """The grouping of trials into cells and contrasts. A cell is a condition within a lexicality, group and SOA."""

    def __init__(self, trials: pd.DataFrame, controls: dict[str, str], by: list[str]) -> None:
        keys = ["lexicality", *by, "soa", "condition"]
        # Cells are ordered with words first and SOAs ascending, and otherwise as in `trials`.
        ranks = [pd.factorize(trials[key], sort=key == "soa")[0] for key in keys[1:]]
        codes = np.zeros(len(trials), np.int64)
        for rank in ((trials["lexicality"] != "word").to_numpy(), *ranks):
            _, first_rows, codes = np.unique(codes * len(trials) + rank, return_index=True, return_inverse=True)
        self._cell = codes
        self._cells = trials[keys].iloc[first_rows].reset_index(drop=True)

        # An item is a target in a cell; its trials, if it has several, are averaged first.
        items, self._item = np.unique(codes * len(trials) + pd.factorize(trials["target"])[0], return_inverse=True)
        item_cells, item_targets = np.divmod(items, len(trials))
        self._cell_boundaries = np.searchsorted(item_cells, np.arange(1, len(self._cells)))
        cell_targets = np.split(item_targets, self._cell_boundaries)
        self._contrasts = find_contrasts(self._cells, self._cells["condition"].map(controls), cell_targets)

    def get_contrast_labels(self) -> pd.DataFrame:
        """Return the cell labels for each row of `compute_priming`."""
        return self._cells.iloc[[contrast.cell for contrast in self._contrasts]]

    def get_contrast_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the index of the condition's cell, and of the control's, for each row of `compute_priming`."""
        cells = np.array([contrast.cell for contrast in self._contrasts], dtype=int)
        return cells, np.array([contrast.control_cell for contrast in self._contrasts], dtype=int)

    def sum_by_cell(self, values: pd.DataFrame) -> pd.DataFrame:
        """Sum `values`, which has a row per trial, for each row of `summarize_conditions`."""
        return values.groupby(self._cell).sum()

    def split_by_cell(self, values: pd.DataFrame) -> list[pd.DataFrame]:
        """Split `values`, which has a row per trial, into a table for each row of `summarize_conditions`."""
        return [rows for _, rows in values.groupby(self._cell)]

    def count_trials(self) -> np.ndarray:
        """Count the trials for each row of `summarize_conditions`."""
        return np.bincount(self._cell)

    def summarize_conditions(self, prediction: Prediction) -> pd.DataFrame:
        """Compute each cell's mean latency over its correct trials."""
        correct, latency = self._select_latencies(prediction)
        count = np.bincount(self._cell, correct)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = np.bincount(self._cell, latency) / count
            sd = np.sqrt(np.bincount(self._cell, np.where(correct, latency - mean[self._cell], 0) ** 2) / (count - 1))
        means = {"n": count.astype(int), "latency": mean, "sd": np.where(count > 1, sd, np.nan)}
        return self._build_table(np.arange(len(self._cells)), {}, means | self._count_failures(prediction))

    def compute_priming(self, prediction: Prediction) -> pd.DataFrame:
        """Compute each contrast's effect (control minus condition), with a 95% interval over items."""
        correct, latency = self._select_latencies(prediction)
        with np.errstate(invalid="ignore"):
            item_latencies = np.bincount(self._item, latency) / np.bincount(self._item, correct)
        cell_latencies = np.split(item_latencies, self._cell_boundaries)
        differences = [
            compute_difference(
                cell_latencies[contrast.cell][contrast.target_indices],
                cell_latencies[contrast.control_cell][contrast.control_target_indices],
                contrast.is_paired,
            )
            for contrast in self._contrasts
        ]
        columns = np.array(differences).reshape(-1, len(Difference._fields)).T
        values: dict[str, np.ndarray] = dict(zip(Difference._fields, columns, strict=True))
        cells, controls = self.get_contrast_cells()
        failures = self._count_failures(prediction)
        values |= {"n": values["n"].astype(int), "errors": failures["errors"][cells]}
        values |= {"timeouts": failures["timeouts"][cells], "control_errors": failures["errors"][controls]}
        if "accuracy" in failures:
            values |= {"accuracy": failures["accuracy"][cells], "control_accuracy": failures["accuracy"][controls]}
        values["items"] = np.array([contrast.items_label for contrast in self._contrasts], object)
        return self._build_table(cells, {"control": self._cells["condition"].to_numpy()[controls]}, values)

    def _select_latencies(self, prediction: Prediction) -> tuple[np.ndarray, np.ndarray]:
        """Return which trials are averaged (all, for a stochastic model), and their latencies, with 0 for the rest."""
        correct = prediction.correct_flags | prediction.is_stochastic
        return correct, np.where(correct, prediction.latency, 0)

    def _count_failures(self, prediction: Prediction) -> dict[str, np.ndarray]:
        """Count errors and timeouts by cell, and for a stochastic model add the mean accuracy."""
        flags = {"errors": ~prediction.correct_flags, "timeouts": np.isnan(prediction.latency)}
        counts = {name: np.bincount(self._cell, column).astype(int) for name, column in flags.items()}
        if prediction.is_stochastic:
            counts["accuracy"] = np.bincount(self._cell, prediction.expected_accuracy) / np.bincount(self._cell)
        return counts

    def _build_table(
        self, cells: np.ndarray, leading_columns: dict[str, np.ndarray], values: dict[str, np.ndarray]
    ) -> pd.DataFrame:
        labels = {name: column.to_numpy()[cells] for name, column in self._cells.items()}
        columns = {"condition": labels.pop("condition")} | leading_columns
        # A grouping column's name may collide with a result column's.
        groups = {f"file_{name}" if name in columns | values else name: label for name, label in labels.items()}
        return pd.DataFrame(columns | groups | values)


def compute_difference(condition: np.ndarray, control: np.ndarray, paired: bool) -> Difference:
    """Compute control minus condition from item latencies, with Student's interval if `paired`, or else Welch's."""
    has_condition = ~np.isnan(condition)
    has_control = ~np.isnan(control)
    if paired:
        has_condition = has_control = has_condition & has_control
    condition = condition[has_condition]
    control = control[has_control]
    if not (len(condition) and len(control)):
        return Difference(n=0)
    effect = control.mean() - condition.mean()
    margin = _compute_margin([control - condition] if paired else [condition, control])
    return Difference(len(condition), condition.mean(), control.mean(), effect, effect - margin, effect + margin)


def _compute_margin(samples: list[np.ndarray]) -> float:
    """Compute the half-width of the 95% interval for a sum of the means of independent `samples`."""
    if min(map(len, samples)) < 2:
        return np.nan
    variances = [sample.var(ddof=1) / len(sample) for sample in samples]
    denominator = sum(variance**2 / (len(sample) - 1) for variance, sample in zip(variances, samples, strict=True))
    if not denominator:
        return 0.0
    degrees_of_freedom = sum(variances) ** 2 / denominator
    return stdtrit(degrees_of_freedom, 0.975) * np.sqrt(sum(variances))
