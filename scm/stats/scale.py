"""The linear scale that converts a model's values to the unit of the observations."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

ScaleKind: TypeAlias = Literal["none", "offset", "linear"]


class LinearScale(NamedTuple):
    """The map `intercept + slope * value`."""

    slope: float = 1.0
    intercept: float = 0.0

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Convert `values` to the observed unit."""
        return self.intercept + self.slope * values


def fit_scale(values: np.ndarray, observed: np.ndarray, kind: ScaleKind = "linear") -> LinearScale:
    """Fit a scale by least squares to the rows where both arrays are finite.

    The slope is never negative, so that a model gets no credit for predicting the opposite of the observations.
    """
    is_complete = np.isfinite(values + observed)
    if kind == "none" or not is_complete.any():
        return LinearScale()
    x = values[is_complete]
    y = observed[is_complete]
    if kind == "offset":
        slope = 1.0
    elif np.ptp(x):
        slope = max(float(np.mean((x - x.mean()) * (y - y.mean())) / x.var()), 0.0)
    else:
        slope = 0.0
    return LinearScale(slope, float(y.mean() - slope * x.mean()))
