"""The outcomes of a data set above the level of its rows: condition means and people's priming effects.

A cell is a condition within a lexicality, group and SOA. Predictions are aggregated with the observations' weights.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from scm.datasets.base import Outcome, build_row_outcomes, join_labels
from scm.experiment.contrasts import find_contrasts
from scm.stats.effects import Effect, estimate_effect

CELL_KEYS = ("experiment", "lexicality", "group", "trial_type", "soa", "condition")

_DECIMALS = 9  # removes the rounding error of least squares, so that equal effects tie


def build_outcomes(
    rows: pd.DataFrame, clusters: pd.Series, measurements: pd.DataFrame, controls: pd.Series | None
) -> list[Outcome]:
    """Build every outcome that human data allow. All commands take people's effects from here.

    Parameters
    ----------
    rows, clusters
        As in `Dataset`. Without a column `target`, each row is a cell.
    measurements
        The values that `rows` average, each with the index of its `row`, and its `participant` if that is known.
    controls
        The name of each row's control condition, which is empty or NaN if it has none. None if no row has one.
    """
    has_items = "target" in rows
    has_times = "rt" in rows
    cell_level = "condition" if has_times else "priming"
    outcomes = build_row_outcomes("item" if has_items else cell_level, rows, clusters)
    if "condition" not in rows:
        return outcomes
    if has_items and "effect" in rows and rows["condition"].duplicated().any():
        outcomes.append(CellMeans(rows, "effect", measurements).build_mean_effect_outcome())
    if not has_times:
        return outcomes

    time_means = CellMeans(rows, "rt", measurements)
    has_several_cells = time_means.cells["lexicality"].duplicated().any()  # or else the item level gives the mean
    if has_items and has_several_cells:
        outcomes.append(time_means.build_mean_outcome())
        if "accuracy" in rows:
            outcomes.append(CellMeans(rows, "accuracy", measurements).build_mean_outcome())
    if controls is not None and (priming := time_means.build_priming_outcome(controls)):
        outcomes.append(priming)
    return outcomes


class CellMeans:
    """The cell means and priming effects of one measure of a data set's rows.

    `measurements` are the values that `rows` average: each has `measure`, its `row`, and optionally a `participant`.
    """

    def __init__(self, rows: pd.DataFrame, measure: str, measurements: pd.DataFrame | None = None) -> None:
        self._rows = rows
        self._measure = measure
        keys = [name for name in CELL_KEYS if name in rows]
        grouped = rows.groupby(keys, as_index=False)
        self.cells = grouped.size()[keys]
        self._row_cells = grouped.ngroup().to_numpy()
        self._row_items = _encode_column(rows, "target")

        if measurements is None:
            measurements = rows.assign(row=np.arange(len(rows)))
        measurements = measurements.dropna(subset=measure)
        self._values = measurements[measure].to_numpy(float)
        self._row_indices = measurements["row"].to_numpy()
        self._cell_indices = self._row_cells[self._row_indices]
        self._items = self._row_items[self._row_indices]
        self._participants = _encode_column(measurements, "participant")

    def compute_means(self, values: pd.DataFrame) -> np.ndarray:
        """Return each cell's mean of `values`, in which a row counts once for each of its measurements."""
        column = pd.Series(values[self._measure].to_numpy(float)[self._row_indices])
        return column.groupby(self._cell_indices).mean().reindex(self.cells.index).to_numpy()

    def build_mean_outcome(self) -> Outcome:
        """Build the outcome that has each cell's mean."""
        table = self.cells.assign(observed=self.compute_means(self._rows))
        return Outcome("condition", self._measure, table, join_labels(table), self.compute_means)

    def build_mean_effect_outcome(self) -> Outcome:
        """Build the outcome that has each cell's mean, where the measure is already a priming effect."""
        effects = []
        row_weights = []
        for cell in range(len(self.cells)):
            # An effect is the contrast of its value with zero, for the same participant and item.
            indices = np.tile(np.flatnonzero(self._cell_indices == cell), 2)
            is_control = np.arange(len(indices)) < len(indices) // 2
            values = np.where(is_control, self._values[indices], 0)
            effect = estimate_effect(values, is_control, self._participants[indices], self._items[indices])
            effects.append(effect)
            row_weights.append(self._sum_by_row(indices, np.where(is_control, effect.weights, 0)))
        table = _tabulate_effects(self.cells, effects)
        aggregate = partial(self._compute_weighted_means, np.array(row_weights))
        return Outcome("priming", self._measure, table, join_labels(table), aggregate)

    def build_priming_outcome(self, controls: pd.Series) -> Outcome | None:
        """Build the outcome that has each contrast's effect, or return None if there is no contrast.

        `controls` has the name of each row's control condition.
        """
        cell_controls = controls.groupby(self._row_cells).first()
        cell_targets = [np.unique(items) for _, items in pd.Series(self._row_items).groupby(self._row_cells)]
        stratum_keys = [name for name in self.cells if name not in ("soa", "condition")]
        cells = self.cells[stratum_keys].assign(soa=self.cells.get("soa", 0), condition=self.cells["condition"])
        contrasts = find_contrasts(cells, cell_controls, cell_targets)
        if not contrasts:
            return None

        # Participants' speeds differ between words and nonwords, and between groups, so these are fitted apart.
        strata = self.cells.groupby(stratum_keys).ngroup().to_numpy()
        effects = []
        row_weights = []
        for contrast in contrasts:
            indices = np.flatnonzero(strata[self._cell_indices] == strata[contrast.cell])
            effect = estimate_effect(
                self._values[indices],
                self._cell_indices[indices],
                self._participants[indices],
                self._items[indices],
                condition=contrast.cell,
                control=contrast.control_cell,
            )
            effects.append(effect)
            row_weights.append(self._sum_by_row(indices, effect.weights))

        labels = self.cells.assign(control=cell_controls).iloc[[contrast.cell for contrast in contrasts]]
        table = _tabulate_effects(labels.reset_index(drop=True), effects)
        if "target" in self._rows:
            table["items"] = [contrast.items_label for contrast in contrasts]
        aggregate = partial(self._compute_contrasts, np.array(row_weights))
        return Outcome("priming", "effect", table, join_labels(table), aggregate)

    def _compute_contrasts(self, row_weights: np.ndarray, values: pd.DataFrame) -> np.ndarray:
        """Return `row_weights` times `values`. Where values are missing, each sign's weights keep their sum."""
        positive_weights = row_weights.clip(min=0)
        positive_means = self._compute_weighted_means(positive_weights, values)
        negative_means = self._compute_weighted_means(row_weights.clip(max=0), values)
        return positive_weights.sum(axis=1) * (positive_means - negative_means)

    def _sum_by_row(self, measurement_indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._row_indices[measurement_indices], weights, len(self._rows))

    def _compute_weighted_means(self, row_weights: np.ndarray, values: pd.DataFrame) -> np.ndarray:
        """Return a mean of the rows that have a value, for each row of the matrix `row_weights`."""
        column = values[self._measure].to_numpy(float)
        with np.errstate(invalid="ignore", divide="ignore"):
            return row_weights @ np.nan_to_num(column) / (row_weights @ ~np.isnan(column))


def _encode_column(table: pd.DataFrame, name: str) -> np.ndarray:
    """Return an integer code for each row's value, or zeros if `table` lacks the column."""
    return pd.factorize(table[name], sort=True)[0] if name in table else np.zeros(len(table), int)


def _tabulate_effects(labels: pd.DataFrame, effects: Sequence[Effect]) -> pd.DataFrame:
    return labels.assign(
        observed=[round(effect.estimate, _DECIMALS) for effect in effects],
        observed_low=[effect.ci_low for effect in effects],
        observed_high=[effect.ci_high for effect in effects],
        interval_over=[effect.interval_over for effect in effects],
        se=[effect.se for effect in effects],
    )
