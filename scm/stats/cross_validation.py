"""Folds that hold out whole clusters, such as targets or experiments."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from scm.stats.scale import fit_scale

_MIN_SCALE_ROWS = 3


def assign_folds(clusters: pd.Series, fold_count: int, seed: int) -> np.ndarray:
    """Draw each row's fold, from 1. A cluster's rows share a fold, and the row order does not affect the draw."""
    codes, unique_values = pd.factorize(clusters.astype(str).str.casefold(), sort=True)
    return 1 + (np.random.default_rng(seed).permutation(len(unique_values)) % fold_count)[codes]


def iterate_splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the training mask and test mask of each fold. With one fold, both masks select all rows."""
    for fold in (unique_values := np.unique(folds)):
        yield (folds != fold) | (len(unique_values) == 1), folds == fold


def apply_linear_scale(values: np.ndarray, observed: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Convert `values` to the unit of `observed`, with a scale fitted out of fold. All NaN with too few rows."""
    scaled = np.empty(len(values))
    for training, test in iterate_splits(folds):
        if training.sum() < _MIN_SCALE_ROWS:
            return np.full(len(values), np.nan)
        scaled[test] = fit_scale(values[training], observed[training]).apply(values[test])
    return scaled
