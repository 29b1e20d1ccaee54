"""Outcomes by cell: a condition within a lexicality, group and SOA. Predictions are aggregated like observations."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from scm.datasets.base import Outcome, join_labels, select_labels
from scm.experiment.priming import CellAnalysis
from scm.models.prediction import Prediction
from scm.stats.effects import Effect, estimate_effect

CELL_KEYS = ("lexicality", "group", "trial_type", "soa", "condition")

_DECIMALS = 9  # removes the rounding error of least squares, so that equal effects tie


class CellMeans:
    """The cell means and priming effects of one measure of `rows`."""

    def __init__(self, rows: pd.DataFrame, measure: str, measurements: pd.DataFrame | None = None) -> None:
        """`measurements` are the values that `rows` average: each has `measure`, its `row` and maybe `participant`."""
        self._rows = rows
        self._measure = measure
        self._keys = [name for name in CELL_KEYS if name in rows]
        self._cells = rows.groupby(self._keys, as_index=False).size()[self._keys]

        if measurements is None:
            measurements = rows.assign(row=np.arange(len(rows)))
        measurements = measurements.dropna(subset=measure)
        self._values = measurements[measure].to_numpy(float)
        self._row_indices = measurements["row"].to_numpy()
        self._cell_indices = rows.groupby(self._keys).ngroup().to_numpy()[self._row_indices]
        self._items = pd.factorize(rows["target"], sort=True)[0][self._row_indices]
        self._participants = np.zeros(len(measurements), int)
        if "participant" in measurements:
            self._participants = pd.factorize(measurements["participant"], sort=True)[0]

    def build_mean_outcomes(self) -> list[Outcome]:
        """Return the cell means, or nothing if each lexicality has one cell, whose mean the item level gives."""
        if not self._cells["lexicality"].duplicated().any():
            return []
        table = self._cells.assign(observed=self._compute_means(self._rows))
        return [Outcome("condition", self._measure, table, join_labels(table), self._compute_means)]

    def build_mean_effect_outcomes(self) -> list[Outcome]:
        """Return each cell's mean, where the measure is already a priming effect."""
        effects = []
        row_weights = []
        for cell in range(len(self._cells)):
            # An effect is the contrast of its value with zero, for the same participant and item.
            indices = np.tile(np.flatnonzero(self._cell_indices == cell), 2)
            is_control = np.arange(len(indices)) < len(indices) // 2
            values = self._values[indices] * is_control
            effects.append(estimate_effect(values, is_control, self._participants[indices], self._items[indices]))
            row_weights.append(self._sum_by_row(indices, effects[-1].weights * is_control))
        table = _tabulate_effects(self._cells, effects)
        aggregate = partial(self._compute_weighted_means, np.array(row_weights))
        return [Outcome("priming", self._measure, table, join_labels(table), aggregate)]

    def build_priming_outcomes(self, controls: dict[str, str]) -> list[Outcome]:
        """Return the effect of each cell whose condition has a control in `controls`."""
        by: list[str] = [name for name in ("group", "trial_type") if name in self._keys]
        analysis = CellAnalysis(self._cells.assign(target=""), controls, by)
        if analysis.get_contrast_labels().empty:
            return []
        # With each cell's index as its latency, a contrast's two means identify its two cells.
        contrasts = analysis.compute_priming(Prediction(latency=np.arange(len(self._cells), dtype=float)))

        # Participants' speeds differ between words and nonwords, and between groups, so these are fitted apart.
        strata = self._cells.groupby(["lexicality", *by]).ngroup().to_numpy()
        effects = []
        row_weights = []
        for cell, control_cell in contrasts[["latency", "control_latency"]].to_numpy(int):
            indices = np.flatnonzero(strata[self._cell_indices] == strata[cell])
            trials = (self._values, self._cell_indices, self._participants, self._items)
            effects.append(estimate_effect(*(array[indices] for array in trials), condition=cell, control=control_cell))
            row_weights.append(self._sum_by_row(indices, effects[-1].weights))
        table = _tabulate_effects(select_labels(contrasts), effects)
        aggregate = partial(self._compute_contrasts, np.array(row_weights))
        return [Outcome("priming", "effect", table, join_labels(table), aggregate)]

    def _compute_contrasts(self, row_weights: np.ndarray, values: pd.DataFrame) -> np.ndarray:
        """Return `row_weights` times `values`. Where values are missing, each sign's weights keep their sum."""
        positive_weights = row_weights.clip(min=0)
        positive_means = self._compute_weighted_means(positive_weights, values)
        negative_means = self._compute_weighted_means(row_weights.clip(max=0), values)
        return positive_weights.sum(axis=1) * (positive_means - negative_means)

    def _sum_by_row(self, measurement_indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._row_indices[measurement_indices], weights, len(self._rows))

    def _compute_means(self, values: pd.DataFrame) -> np.ndarray:
        """Return each cell's mean of `values`, in which a row counts once for each of its measurements."""
        column = pd.Series(values[self._measure].to_numpy(float)[self._row_indices])
        return column.groupby(self._cell_indices).mean().reindex(self._cells.index).to_numpy()

    def _compute_weighted_means(self, row_weights: np.ndarray, values: pd.DataFrame) -> np.ndarray:
        """Return a mean of the rows that have a value, for each row of the matrix `row_weights`."""
        column = values[self._measure].to_numpy(float)
        with np.errstate(invalid="ignore", divide="ignore"):
            return row_weights @ np.nan_to_num(column) / (row_weights @ ~np.isnan(column))


def _tabulate_effects(labels: pd.DataFrame, effects: Sequence[Effect]) -> pd.DataFrame:
    return labels.assign(
        observed=[round(effect.estimate, _DECIMALS) for effect in effects],
        observed_low=[effect.ci_low for effect in effects],
        observed_high=[effect.ci_high for effect in effects],
        interval_over=[effect.interval_over for effect in effects],
    )
