"""Summaries over rows and groups of rows, allowing for missing values."""

from typing import NamedTuple

import numpy as np


class PercentileInterval(NamedTuple):
    """The 2.5th and 97.5th percentiles of each row."""

    low: np.ndarray
    high: np.ndarray


def compute_nanmean(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Compute column means, ignoring NaN. A 2-D `weights` gives one row of means per row of weights."""
    is_present = ~np.isnan(values)
    weights = np.ones(len(values)) if weights is None else weights
    with np.errstate(invalid="ignore"):
        return (weights @ np.where(is_present, values, 0)) / (weights @ is_present)


def compute_percentile_interval(samples: np.ndarray) -> PercentileInterval:
    """Return the central 95% interval of each row of `samples`, ignoring NaN."""
    limits = np.full((2, len(samples)), np.nan)
    is_defined = ~np.isnan(samples).all(axis=1)
    if is_defined.any():
        limits[:, is_defined] = np.nanpercentile(samples[is_defined], [2.5, 97.5], axis=1)
    return PercentileInterval(*limits)


def compute_group_medians(values: np.ndarray, group_of_row: np.ndarray) -> np.ndarray:
    """Reduce rows x columns to medians, groups x columns. Groups are numbered from 0, and may differ in size."""
    row_order = np.argsort(group_of_row, kind="stable")
    sizes = np.bincount(group_of_row)
    starts = np.cumsum(sizes) - sizes
    medians = np.empty((len(sizes), values.shape[1]))
    for size in np.unique(sizes):
        groups = np.flatnonzero(sizes == size)
        rows_by_group = row_order[starts[groups, None] + np.arange(size)]
        ordered = np.sort(values[rows_by_group], axis=1)  # NaN sorts last
        middle = (ordered[:, (size - 1) // 2] + ordered[:, size // 2]) / 2
        medians[groups] = np.where(np.isnan(ordered[:, -1]), np.nan, middle)
    return medians


def compute_group_maxima(values: np.ndarray, group_of_row: np.ndarray) -> np.ndarray:
    """Replace each row with the column maxima of its group. Groups are numbered from 0."""
    maxima = [np.fmax.reduce(values[group_of_row == group]) for group in range(group_of_row.max() + 1)]
    return np.array(maxima)[group_of_row]
