"""Variance components of crossed random effects, by the method of moments (Henderson's method 3).

Each term's sum of squares is equated with its exact expectation, so the estimator needs no iteration, accepts
unbalanced data, and cannot fail to converge where a variance is near zero.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.special import chdtri, stdtrit

from scm.stats.power import Interval
from scm.stats.shrinkage import VariancePrior

MIN_RESIDUAL_DF = 10

_PRIOR_VARIANCE_RATIO = 10  # residual over intercept variance; any value gives unbiased equations


class Term(NamedTuple):
    """The random intercepts of `unit`; with `factor`, its independent deviations at each level of that factor."""

    unit: str
    factor: str | None = None


RESIDUAL = Term("")


def encode_levels(*factors: np.ndarray) -> np.ndarray:
    """A code from 0 for each combination of the factors' integer codes."""
    combined = np.ravel_multi_index(factors, [factor.max() + 1 for factor in factors])
    return np.unique(combined, return_inverse=True)[1]


def _build_indicator(codes: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


class _Projection:
    """M = I - X G X', where X holds the indicators of the absorbed factors and G is the inverse of X'X."""

    def __init__(self, factors: list[np.ndarray]) -> None:
        design = sparse.hstack([_build_indicator(codes) for codes in factors], format="csr")
        gram = (design.T @ design).toarray()
        _, pivots, rank, _ = lapack.dpstrf(gram, tol=1e-6)
        independent = pivots[:rank] - 1
        self._design, self._inverse = design[:, independent], np.linalg.inv(gram[np.ix_(independent, independent)])

    def compute_residuals(self, values: np.ndarray) -> np.ndarray:
        return values - self._design @ (self._inverse @ (self._design.T @ values))

    def compute_squared_norm(self, left: sparse.csr_array, right: sparse.csr_array) -> float:
        """|L'MR|^2 (Frobenius), expanded so that no dense matrix is larger than G."""
        product, left_design, right_design = left.T @ right, left.T @ self._design, right.T @ self._design
        cross_term = (left_design.T @ product @ right_design).multiply(self._inverse).sum()
        left_hat, right_hat = (self._inverse @ (side.T @ side).toarray() for side in (left_design, right_design))
        return float(product.power(2).sum() - 2 * cross_term + (left_hat * right_hat.T).sum())


def estimate_variance_components(
    values: np.ndarray,
    cells: np.ndarray,
    factors: Mapping[str, np.ndarray],
    terms: list[Term],
    priors: Mapping[Term, VariancePrior] | None = None,
) -> tuple[Interval, dict[Term, Interval]] | None:
    """The residual variance and each term's, with 95% intervals; None if no residual variance can be estimated.

    `cells` and `factors` are integer codes from 0, and each cell has a fixed mean. An intercept's variance is that
    of the unit's mean. A term that is absorbed, or confounded with earlier terms, is absent from the result.
    The residual's interval is clustered by the first term's unit. With `priors` for `RESIDUAL` and every term,
    the results are posterior medians and intervals.
    """
    units = tuple(term.unit for term in terms if term.factor is None)
    indicators = {RESIDUAL: _build_indicator(np.arange(len(values)))} | {
        term: _build_indicator(encode_levels(*(factors[name] for name in term if name))) for term in terms
    }
    get_projection = cache(lambda absorbed: _Projection([cells, *(factors[unit] for unit in absorbed)]))
    values = values - values.mean()

    # One equation per term: sums_of_squares = coefficients @ variances.
    coefficients, sums_of_squares, dfs = np.zeros((len(indicators),) * 2), *np.zeros((2, len(indicators)))
    estimable: list[int] = []
    for row, (term, indicator) in enumerate(indicators.items()):
        projection = get_projection(tuple(unit for unit in units if Term(unit) != term))
        normalized = indicator @ sparse.diags_array(_compute_level_weights(indicator.sum(axis=0), term))
        sums_of_squares[row] = np.square(normalized.T @ projection.compute_residuals(values)).sum()
        for column, other in enumerate(indicators):
            is_unit_slope = term == Term(other.unit)
            if other in (term, RESIDUAL) or (other.factor and not is_unit_slope):
                coefficients[row, column] = projection.compute_squared_norm(normalized, indicators[other])
        candidates = [*estimable, row]
        if np.linalg.matrix_rank(coefficients[np.ix_(candidates, candidates)], tol=1e-7 * len(values)) > len(estimable):
            estimable = candidates
            dfs[row] = coefficients[row, 0] ** 2 / projection.compute_squared_norm(normalized, normalized)
    if round(dfs[0]) < MIN_RESIDUAL_DF:
        return None
    variances = _solve_nonnegative(coefficients, sums_of_squares, estimable)
    if variances[0] <= 1e-12 * values.var():
        return None

    intervals = {}
    for row in estimable[1:]:
        mean_square = coefficients[row] @ variances / coefficients[row, row]
        low, high = variances[row] + mean_square * (dfs[row] / chdtri(dfs[row], [0.025, 0.975]) - 1)
        term = terms[row - 1]
        if priors:
            observed = sums_of_squares[row] / coefficients[row, row]
            intervals[term] = priors[term].update_with_mean_square(observed, mean_square - variances[row], dfs[row])
        else:
            intervals[term] = Interval(variances[row], max(low, 0.0), high)
    ratio = _compute_interval_ratio(get_projection(units).compute_residuals(values), factors[units[0]], dfs[0])
    residual = Interval(variances[0], variances[0] / ratio, variances[0] * ratio)
    return priors[RESIDUAL].update_with_interval(residual) if priors else residual, intervals


def _compute_level_weights(counts: np.ndarray, term: Term) -> np.ndarray:
    """Weight each level's sum. Intercepts use REML weights, so a slow item with many errors is not discounted."""
    if term.factor:
        return counts**-0.5
    weights = 1 / (counts + _PRIOR_VARIANCE_RATIO)
    return weights / np.sqrt(np.mean(counts * weights**2))


def _solve_nonnegative(coefficients: np.ndarray, sums_of_squares: np.ndarray, rows: list[int]) -> np.ndarray:
    """A negative variance is fixed at 0 and its equation dropped, as REML does at the boundary."""
    variances = np.zeros(len(sums_of_squares))
    variances[rows] = np.linalg.solve(coefficients[np.ix_(rows, rows)], sums_of_squares[rows])
    if variances.min() >= 0:
        return variances
    return _solve_nonnegative(coefficients, sums_of_squares, [row for row in rows if row != variances.argmin()])


def _compute_interval_ratio(residuals: np.ndarray, clusters: np.ndarray, residual_df: float) -> float:
    """Return upper limit / estimate. Clusters differ in variance, so a chi-square interval is too narrow."""
    squares = residuals**2
    deviations = np.bincount(clusters, squares - squares.mean())
    relative_error = np.sqrt(len(deviations) * deviations.var(ddof=1)) / squares.sum()
    return float(np.exp(max(stdtrit(len(deviations) - 1, 0.975) * relative_error, 1.96 * np.sqrt(2 / residual_df))))
