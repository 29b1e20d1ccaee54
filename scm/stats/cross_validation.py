"""Folds that hold out whole clusters, such as targets or experiments."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

_MIN_SCALE_ROWS = 3


def assign_folds(clusters: pd.Series, fold_count: int, seed: int) -> np.ndarray:
    """Each row's fold, from 1. Rows of one unit share a fold, and the draw does not depend on the row order."""
    codes, unique_values = pd.factorize(clusters.astype(str).str.casefold(), sort=True)
    return 1 + (np.random.default_rng(seed).permutation(len(unique_values)) % fold_count)[codes]


def iterate_splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training mask and test mask of each fold. With one fold, both masks select all rows."""
    for fold in (unique_values := np.unique(folds)):
        yield (folds != fold) | (len(unique_values) == 1), folds == fold


def apply_linear_scale(values: np.ndarray, observed: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """`values` in the unit of `observed`, by out-of-fold regression. All NaN if a training set is too small."""
    scaled = np.empty(len(values))
    for training, test in iterate_splits(folds):
        if training.sum() < _MIN_SCALE_ROWS:
            return np.full(len(values), np.nan)
        x, y = values[training], observed[training]
        slope = np.cov(x, y)[0, 1] / x.var(ddof=1) if np.ptp(x) else 0.0
        scaled[test] = y.mean() + slope * (values[test] - x.mean())
    return scaled
