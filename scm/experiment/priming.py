"""From trials to condition means and priming effects. Only correct responses are averaged."""

import logging
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scm.columns.controls import ControlSetting, find_named_controls, parse_controls
from scm.errors import format_list
from scm.models.prediction import Prediction
from scm.stats.student import compute_critical_t

log = logging.getLogger(__name__)

_EFFECT_COLUMNS = ("n", "latency", "control_latency", "effect", "ci_low", "ci_high")


def resolve_controls(setting: ControlSetting | None, trials: pd.DataFrame, source: object) -> dict[str, str]:
    """Map each condition of an experiment to its control: by `setting`, or else by the conditions' names."""
    if setting is not None:
        return parse_controls(setting, trials, source)
    controls = find_named_controls(trials, source)
    conditions = trials["condition"].unique()
    if not controls and len(conditions) > 1 and (trials["prime"] != "").any():
        log.warning("For priming effects, name one of %s as the `control`.", format_list(conditions, 40))
    return controls


class _Contrast(NamedTuple):
    cell: int
    control_cell: int
    items: np.ndarray
    control_items: np.ndarray
    paired: bool


class CellAnalysis:
    """The grouping of trials into cells and contrasts. A cell is a condition within a lexicality, group and SOA."""

    def __init__(self, trials: pd.DataFrame, controls: dict[str, str], by: list[str]) -> None:
        keys = ["lexicality", *by, "soa", "condition"]
        ranks = [pd.factorize(trials[key], sort=key == "soa")[0] for key in keys[1:]]
        codes = np.zeros(len(trials), np.int64)
        for rank in ((trials["lexicality"] != "word").to_numpy(), *ranks):
            _, first_rows, codes = np.unique(codes * len(trials) + rank, return_index=True, return_inverse=True)
        self._cell = codes
        self._cells = trials[keys].iloc[first_rows].reset_index(drop=True)
        # An item is a target in a cell; its trials, if it has several, are averaged first.
        items, self._item = np.unique(codes * len(trials) + pd.factorize(trials["target"])[0], return_inverse=True)
        self._item_cell, self._item_target = np.divmod(items, len(trials))
        self._contrasts = self._find_contrasts(controls)

    def _find_contrasts(self, controls: dict[str, str]) -> list[_Contrast]:
        cells = {key: cell for cell, key in enumerate(self._cells.itertuples(index=False, name=None))}
        starts = np.searchsorted(self._item_cell, np.arange(len(cells) + 1))
        contrasts, without_control, unmatched = [], [], []
        for (*group, soa, condition), cell in cells.items():
            if condition not in controls:
                continue
            control = cells.get((*group, soa, controls[condition]), cells.get((*group, 0, controls[condition])))
            if control is None:
                without_control.append(f"{condition} ({format_list([*group, f'SOA {soa}'])})")
                continue
            items, control_items = (np.arange(starts[side], starts[side + 1]) for side in (cell, control))
            shared_targets, indices, control_indices = np.intersect1d(
                self._item_target[items], self._item_target[control_items], True, True
            )
            # The contrast is paired only if at least half of the smaller cell's targets are shared.
            paired = 2 * len(shared_targets) >= min(len(items), len(control_items))
            pairs = (items[indices], control_items[control_indices]) if paired else (items, control_items)
            contrasts.append(_Contrast(cell, control, *pairs, paired))
            if paired and len(shared_targets) < len(items):
                unmatched.append(f"{len(items) - len(shared_targets)} of {condition}")
        if unmatched:
            log.warning("Effects leave out the targets that have no control trial: %s.", format_list(unmatched, 5))
        if without_control:
            log.warning(
                "No effect can be given for %s: its control has no such trials.", format_list(without_control, 3)
            )
        if not all(contrast.paired for contrast in contrasts):
            log.warning("Where a condition and its control have mostly other targets, the effect is between items.")
        return contrasts

    def get_contrast_labels(self) -> pd.DataFrame:
        """The cell labels for each row of `compute_priming`."""
        return self._cells.iloc[[contrast.cell for contrast in self._contrasts]]

    def get_contrast_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The index of the condition's cell, and of the control's, for each row of `compute_priming`."""
        cells = np.array([contrast.cell for contrast in self._contrasts], dtype=int)
        return cells, np.array([contrast.control_cell for contrast in self._contrasts], dtype=int)

    def sum_by_cell(self, values: pd.DataFrame) -> pd.DataFrame:
        """Sum `values`, which has a row per trial, for each row of `summarize_conditions`."""
        return values.groupby(self._cell).sum()

    def summarize_conditions(self, prediction: Prediction) -> pd.DataFrame:
        """Each cell's mean latency over its correct trials."""
        correct, latency = self._select_latencies(prediction)
        count = np.bincount(self._cell, correct)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = np.bincount(self._cell, latency) / count
            sd = np.sqrt(np.bincount(self._cell, np.where(correct, latency - mean[self._cell], 0) ** 2) / (count - 1))
        means = {"n": count.astype(int), "latency": mean, "sd": np.where(count > 1, sd, np.nan)}
        return self._build_table(np.arange(len(self._cells)), {}, means | self._count_failures(prediction))

    def compute_priming(self, prediction: Prediction) -> pd.DataFrame:
        """Each contrast's effect (control minus condition), with a 95% interval over items."""
        correct, latency = self._select_latencies(prediction)
        with np.errstate(invalid="ignore"):
            items = np.bincount(self._item, latency) / np.bincount(self._item, correct)
        effects = np.array(
            [compute_difference(items[c.items], items[c.control_items], c.paired) for c in self._contrasts]
        )
        values: dict[str, Any] = dict(zip(_EFFECT_COLUMNS, effects.reshape(-1, len(_EFFECT_COLUMNS)).T, strict=True))
        cells, controls = self.get_contrast_cells()
        failures = self._count_failures(prediction)
        values |= {"n": values["n"].astype(int), "errors": failures["errors"][cells]}
        values |= {"timeouts": failures["timeouts"][cells], "control_errors": failures["errors"][controls]}
        if "accuracy" in failures:
            values |= {"accuracy": failures["accuracy"][cells], "control_accuracy": failures["accuracy"][controls]}
        values["items"] = ["same" if contrast.paired else "different" for contrast in self._contrasts]
        return self._build_table(cells, {"control": self._cells["condition"].to_numpy()[controls]}, values)

    def _select_latencies(self, prediction: Prediction) -> tuple[np.ndarray, np.ndarray]:
        """A stochastic model has an expected time for the correct response of every trial."""
        correct = prediction.correct_flags | prediction.is_stochastic
        return correct, np.where(correct, prediction.latency, 0)

    def _count_failures(self, prediction: Prediction) -> dict[str, np.ndarray]:
        """Error and timeout counts by cell, and for a stochastic model the mean accuracy."""
        flags = {"errors": ~prediction.correct_flags, "timeouts": np.isnan(prediction.latency)}
        counts = {name: np.bincount(self._cell, column).astype(int) for name, column in flags.items()}
        if prediction.is_stochastic:
            counts["accuracy"] = np.bincount(self._cell, prediction.expected_accuracy) / np.bincount(self._cell)
        return counts

    def _build_table(self, cells: np.ndarray, leading_columns: dict[str, Any], values: dict[str, Any]) -> pd.DataFrame:
        labels = {name: column.to_numpy()[cells] for name, column in self._cells.items()}
        columns = {"condition": labels.pop("condition")} | leading_columns
        # A grouping column's name may collide with a result column's.
        groups = {f"file_{name}" if name in columns | values else name: label for name, label in labels.items()}
        return pd.DataFrame(columns | groups | values)


def compute_difference(condition: np.ndarray, control: np.ndarray, paired: bool) -> tuple[float, ...]:
    """n, both means, control minus condition, and its 95% interval: Student's if paired, or else Welch's."""
    is_complete_pair = ~np.isnan(condition + control) if paired else None
    condition, control = (side[is_complete_pair if paired else ~np.isnan(side)] for side in (condition, control))
    if not (len(condition) and len(control)):
        return (0, *[np.nan] * 5)
    effect, margin = control.mean() - condition.mean(), np.nan
    samples = [control - condition] if paired else [condition, control]
    if min(map(len, samples)) > 1:
        variances = [sample.var(ddof=1) / len(sample) for sample in samples]
        denominator = sum(variance**2 / (len(sample) - 1) for variance, sample in zip(variances, samples, strict=True))
        margin = compute_critical_t(sum(variances) ** 2 / denominator) * np.sqrt(sum(variances)) if denominator else 0.0
    return len(condition), condition.mean(), control.mean(), effect, effect - margin, effect + margin
