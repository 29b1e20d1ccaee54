"""Power of a contrast with crossed random effects, generalised from Westfall, Kenny and Judd (2014)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, ndtr, stdtrit

_NODE_COUNT = 8


class Interval(NamedTuple):
    """An estimate with its 95% confidence limits."""

    estimate: float
    low: float
    high: float


class SamplingVariance(NamedTuple):
    """The squared standard error of a contrast, by source, and the degrees of freedom of each sample."""

    residual: np.ndarray
    participant: np.ndarray
    item: np.ndarray
    participant_df: np.ndarray
    item_df: np.ndarray

    @property
    def total(self) -> np.ndarray:
        """The squared standard error: residual + participant + item."""
        return self.residual + self.participant + self.item


class _Quadrature(NamedTuple):
    """The distribution of a mean square, as weighted nodes along the last axis."""

    mean_squares: np.ndarray
    weights: np.ndarray
    satterthwaite_terms: np.ndarray  # mean_square² / df

    def transpose(self) -> "_Quadrature":
        """Move the nodes to the second-last axis, so that they broadcast against another quadrature's."""
        return _Quadrature(self.mean_squares.mT, self.weights.mT, self.satterthwaite_terms.mT)


def compute_power(effects: ArrayLike, variance: SamplingVariance, alpha: float) -> np.ndarray:
    """Return the power of a mixed model's two-sided t test with Satterthwaite's df.

    The model bounds each variance at 0, so where a slope is small it overestimates the standard error, and the
    noncentral t overstates power. The rejection probability is therefore integrated over the by-participant and
    by-item mean squares. The same bound makes the test's size less than `alpha`; the result is rescaled linearly so
    that it runs from `alpha` to 1. `effects` broadcasts against `variance`.
    """
    # The two new axes hold the quadrature nodes, for items and for participants.
    variance = SamplingVariance(*(field[..., None, None] for field in np.broadcast_arrays(*variance)))
    by_participant = _discretize_mean_square(variance.residual, variance.participant, variance.participant_df)
    by_item = _discretize_mean_square(variance.residual, variance.item, variance.item_df).transpose()

    estimated_variance = by_participant.mean_squares + by_item.mean_squares - variance.residual
    residual_term = variance.residual**2 / (variance.participant_df * variance.item_df)
    df = estimated_variance**2 / (by_participant.satterthwaite_terms + by_item.satterthwaite_terms + residual_term)
    standard_error = np.sqrt(variance.total)
    critical_value = stdtrit(df, 1 - alpha / 2) * np.sqrt(estimated_variance) / standard_error

    def integrate_rejection(noncentrality: np.ndarray | float) -> np.ndarray:
        probability = ndtr(noncentrality - critical_value) + ndtr(-noncentrality - critical_value)
        return (by_participant.weights * by_item.weights * probability).sum(axis=(-2, -1))

    test_size = integrate_rejection(0.0)
    rejection_rate = integrate_rejection(np.asarray(effects)[..., None, None] / standard_error)
    return np.clip(alpha + (1 - alpha) * (rejection_rate - test_size) / (1 - test_size), alpha, 1)


def _discretize_mean_square(residual: np.ndarray, component: np.ndarray, df: np.ndarray) -> _Quadrature:
    """Return the quadrature of max(residual, (residual + component) * chi²(df) / df).

    The first node is the bound, where the component is estimated as 0 and Satterthwaite's term is 0.
    """
    scale = (residual + component) / df
    interior_probability = chdtrc(df, residual / scale)
    nodes, weights = np.polynomial.legendre.leggauss(_NODE_COUNT)
    # Squaring the upper-tail probability removes the quantile function's singularity.
    roots = (nodes + 1) / 2
    values = scale * chdtri(df, interior_probability * roots**2)
    return _Quadrature(
        mean_squares=np.concatenate([residual, values], axis=-1),
        weights=np.concatenate([1 - interior_probability, interior_probability * roots * weights], axis=-1),
        satterthwaite_terms=np.concatenate([np.zeros_like(scale), values**2 / df], axis=-1),
    )


def compute_sum_limits(
    coefficients: Mapping[str, np.ndarray], variances: Mapping[str, Interval]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the lower and upper confidence limits of a weighted sum of independent variances.

    The upper margins add in quadrature (Graybill and Wang's modified large-sample method). The lower limits are
    truncated at 0, which would make that margin too small, so they are summed.
    """
    names = list(coefficients)
    estimates = _stack_terms([coefficients[name] * variances[name].estimate for name in names])
    lows = _stack_terms([coefficients[name] * variances[name].low for name in names])
    highs = _stack_terms([coefficients[name] * variances[name].high for name in names])
    upper_margin = np.linalg.norm(highs - estimates, axis=0)
    return lows.sum(axis=0), estimates.sum(axis=0) + upper_margin


def _stack_terms(terms: list[np.ndarray]) -> np.ndarray:
    return np.array(np.broadcast_arrays(*terms))
