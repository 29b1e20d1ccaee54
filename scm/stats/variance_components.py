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
_PIVOT_TOLERANCE = 1e-6  # for the rank of the absorbed factors
_RANK_TOLERANCE_PER_TRIAL = 1e-7  # for the rank of the moment equations
_MIN_RESIDUAL_FRACTION = 1e-12  # of the total variance; less is rounding error
_RESIDUAL_INDEX = 0  # among the moment equations, and among their unknowns


class Term(NamedTuple):
    """The random intercepts of `unit`; with `factor`, its independent deviations at each level of that factor."""

    unit: str
    factor: str | None = None


RESIDUAL = Term("")


class VarianceComponents(NamedTuple):
    """The estimated variances, with 95% intervals."""

    residual: Interval
    terms: dict[Term, Interval]


class _MomentEquations(NamedTuple):
    """E[sums_of_squares] = coefficients @ variances, with a row and a column for the residual and for each term."""

    coefficients: np.ndarray
    sums_of_squares: np.ndarray
    dfs: np.ndarray  # Satterthwaite's, of each sum of squares
    estimable_rows: list[int]  # those that are not confounded with earlier rows
    residuals: np.ndarray  # by trial, after the cells and all units are absorbed


def encode_levels(*factors: np.ndarray) -> np.ndarray:
    """Return a code from 0 for each combination of the factors' integer codes."""
    combined = np.ravel_multi_index(factors, [factor.max() + 1 for factor in factors])
    return np.unique(combined, return_inverse=True)[1]


def _build_indicator(codes: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


class _Projection:
    """The removal of factors' fixed effects: M = I - X G X', where X holds their indicators and G = inv(X'X)."""

    def __init__(self, factors: list[np.ndarray]) -> None:
        design = sparse.hstack([_build_indicator(codes) for codes in factors], format="csr")
        gram = (design.T @ design).toarray()
        _, pivots, rank, _ = lapack.dpstrf(gram, tol=_PIVOT_TOLERANCE)
        independent_columns = pivots[:rank] - 1  # LAPACK counts from 1
        self._design = design[:, independent_columns]
        self._inverse = np.linalg.inv(gram[np.ix_(independent_columns, independent_columns)])

    def compute_residuals(self, values: np.ndarray) -> np.ndarray:
        """Return M @ values."""
        return values - self._design @ (self._inverse @ (self._design.T @ values))

    def compute_squared_norm(self, left: sparse.csr_array, right: sparse.csr_array) -> float:
        """Return the squared Frobenius norm |L'MR|², expanded so that no dense matrix is larger than G.

        |L'MR|² = |L'R|² - 2 trace(G X'L L'R R'X) + trace(G X'L L'X G X'R R'X)
        """
        product = left.T @ right
        left_design = left.T @ self._design
        right_design = right.T @ self._design
        cross_term = (left_design.T @ product @ right_design).multiply(self._inverse).sum()
        left_hat = self._inverse @ (left_design.T @ left_design).toarray()
        right_hat = self._inverse @ (right_design.T @ right_design).toarray()
        return float(product.power(2).sum() - 2 * cross_term + (left_hat * right_hat.T).sum())


def estimate_variance_components(
    values: np.ndarray,
    cells: np.ndarray,
    factors: Mapping[str, np.ndarray],
    terms: list[Term],
    priors: Mapping[Term, VariancePrior] | None = None,
) -> VarianceComponents | None:
    """Estimate the residual variance and each term's; return None if no residual variance can be estimated.

    `cells` and `factors` are integer codes from 0, and each cell has a fixed mean. An intercept's variance is that
    of the unit's mean. A term that is absorbed, or confounded with earlier terms, is absent from the result.
    The residual's interval is clustered by the first term's unit. With `priors` for `RESIDUAL` and every term,
    the results are posterior medians and intervals.
    """
    centred = values - values.mean()
    equations = _build_moment_equations(centred, cells, factors, terms)
    residual_df = equations.dfs[_RESIDUAL_INDEX]
    if round(residual_df) < MIN_RESIDUAL_DF:
        return None
    variances = _solve_nonnegative(equations, equations.estimable_rows)
    residual_variance = variances[_RESIDUAL_INDEX]
    if residual_variance <= _MIN_RESIDUAL_FRACTION * centred.var():
        return None

    intervals = {}
    for row, term in enumerate(terms, start=_RESIDUAL_INDEX + 1):
        if row in equations.estimable_rows:
            intervals[term] = _compute_term_interval(equations, variances, row, priors[term] if priors else None)

    clusters = factors[_list_units(terms)[0]]
    ratio = _compute_interval_ratio(equations.residuals, clusters, residual_df)
    residual = Interval(residual_variance, residual_variance / ratio, residual_variance * ratio)
    if priors:
        residual = priors[RESIDUAL].update_with_interval(residual)
    return VarianceComponents(residual, intervals)


def _list_units(terms: list[Term]) -> tuple[str, ...]:
    """Return the units that have random intercepts."""
    return tuple(term.unit for term in terms if term.factor is None)


def _build_moment_equations(
    values: np.ndarray, cells: np.ndarray, factors: Mapping[str, np.ndarray], terms: list[Term]
) -> _MomentEquations:
    """Equate each term's sum of squares, |W'My|², with its expectation, Σ |W'MZ|² * variance.

    W holds the term's weighted indicators, M absorbs the cells and the other units, and Z holds the indicators of
    the term to which each variance belongs.
    """
    units = _list_units(terms)
    indicators = {RESIDUAL: _build_indicator(np.arange(len(values)))}
    for term in terms:
        term_factors = [factors[name] for name in term if name]
        indicators[term] = _build_indicator(encode_levels(*term_factors))

    @cache
    def get_projection(absorbed_units: tuple[str, ...]) -> _Projection:
        return _Projection([cells, *(factors[unit] for unit in absorbed_units)])

    coefficients = np.zeros((len(indicators), len(indicators)))
    sums_of_squares = np.zeros(len(indicators))
    dfs = np.zeros(len(indicators))
    estimable_rows: list[int] = []
    for row, (term, indicator) in enumerate(indicators.items()):
        projection = get_projection(tuple(unit for unit in units if Term(unit) != term))
        weighted = indicator @ sparse.diags_array(_compute_level_weights(indicator.sum(axis=0), term))
        sums_of_squares[row] = np.square(weighted.T @ projection.compute_residuals(values)).sum()
        for column, other in enumerate(indicators):
            is_unit_slope = term == Term(other.unit)
            if other in (term, RESIDUAL) or (other.factor and not is_unit_slope):
                coefficients[row, column] = projection.compute_squared_norm(weighted, indicators[other])

        candidate_rows = [*estimable_rows, row]
        submatrix = coefficients[np.ix_(candidate_rows, candidate_rows)]
        if np.linalg.matrix_rank(submatrix, tol=_RANK_TOLERANCE_PER_TRIAL * len(values)) == len(candidate_rows):
            estimable_rows = candidate_rows
            dfs[row] = coefficients[row, _RESIDUAL_INDEX] ** 2 / projection.compute_squared_norm(weighted, weighted)
    residuals = get_projection(units).compute_residuals(values)
    return _MomentEquations(coefficients, sums_of_squares, dfs, estimable_rows, residuals)


def _compute_term_interval(
    equations: _MomentEquations, variances: np.ndarray, row: int, prior: VariancePrior | None
) -> Interval:
    """Return the variance of the term in `row`, with an interval from its mean square's chi-square distribution."""
    df = equations.dfs[row]
    own_coefficient = equations.coefficients[row, row]
    expected_mean_square = equations.coefficients[row] @ variances / own_coefficient
    if prior:
        observed_mean_square = equations.sums_of_squares[row] / own_coefficient
        return prior.update_with_mean_square(observed_mean_square, expected_mean_square - variances[row], df)
    low, high = variances[row] + expected_mean_square * (df / chdtri(df, [0.025, 0.975]) - 1)
    return Interval(variances[row], max(low, 0.0), high)


def _compute_level_weights(counts: np.ndarray, term: Term) -> np.ndarray:
    """Weight each level's sum. Intercepts use REML weights, so a slow item with many errors is not discounted."""
    if term.factor:
        return counts**-0.5
    weights = 1 / (counts + _PRIOR_VARIANCE_RATIO)
    return weights / np.sqrt(np.mean(counts * weights**2))


def _solve_nonnegative(equations: _MomentEquations, rows: list[int]) -> np.ndarray:
    """Solve the equations in `rows`. A negative variance is fixed at 0 and its equation dropped, as in REML."""
    variances = np.zeros(len(equations.sums_of_squares))
    variances[rows] = np.linalg.solve(equations.coefficients[np.ix_(rows, rows)], equations.sums_of_squares[rows])
    if variances.min() >= 0:
        return variances
    return _solve_nonnegative(equations, [row for row in rows if row != variances.argmin()])


def _compute_interval_ratio(residuals: np.ndarray, clusters: np.ndarray, residual_df: float) -> float:
    """Return upper limit / estimate. Clusters differ in variance, so a chi-square interval is too narrow."""
    squares = residuals**2
    deviations = np.bincount(clusters, squares - squares.mean())
    relative_error = np.sqrt(len(deviations) * deviations.var(ddof=1)) / squares.sum()
    clustered_margin = stdtrit(len(deviations) - 1, 0.975) * relative_error
    chi_square_margin = 1.96 * np.sqrt(2 / residual_df)  # the normal approximation on the log scale
    return float(np.exp(max(clustered_margin, chi_square_margin)))
