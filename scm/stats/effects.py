"""People's effect of a condition, with an interval that generalizes over participants and items.

The estimate is least squares with a fixed effect for each participant and each item, so neither item difficulty nor
participant speed enters it, however unequal the counterbalancing lists are. A factor whose levels are not shared by
the two conditions has no fixed effects; its levels get equal weights instead.

The variance is that of the quasi-F ratio (Clark, 1973), generalized to unbalanced data:

    variance = by participants + by items - residual

with Satterthwaite's degrees of freedom. With one participant or one item, it is that of the paired t test or of
Welch's.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import pinvh
from scipy.special import stdtrit

_MIN_SHARED_FRACTION = 0.5  # of the smaller condition's levels, for a factor to be crossed with the condition
_MIN_PRECISION_GAIN = 1.1  # the ratio of variances above which further conditions are used
_CONDITION = 0  # the role of a trial in the contrast
_CONTROL = 1  # each further condition has a higher role
_MIN_DF = 0.5  # fewer degrees of freedom are rounding error
_TOLERANCE = 1e-9


class Effect(NamedTuple):
    """Control minus condition. `se`, `df` and the 95% interval are NaN if the data cannot give them."""

    estimate: float
    se: float
    df: float
    ci_low: float
    ci_high: float
    interval_over: str  # "participants and items", "participants", "items" or ""
    weights: np.ndarray  # by trial: estimate = sum(weights * values). They aggregate a model's predictions alike


class _Factor(NamedTuple):
    name: str
    codes: np.ndarray
    is_crossed: bool  # otherwise each level belongs to one condition


class _Variance(NamedTuple):
    """One term of the estimate's variance."""

    value: float
    df: float


class _FactorVariance(NamedTuple):
    terms: list[_Variance]  # one for each stratum; empty if the factor's variance cannot be estimated
    sum_of_squares: float  # the part of the residual sum of squares that the factor explains
    df: float


def estimate_effect(
    values: np.ndarray,
    conditions: np.ndarray,
    participants: np.ndarray,
    items: np.ndarray,
    *,
    condition: object = False,
    control: object = True,
) -> Effect:
    """Estimate the mean of `control` minus that of `condition`, which are two of the labels in `conditions`.

    Each array has an entry for each trial. `values` is NaN for a missing trial. Labels may be of any sortable type;
    for item means, give all the same participant. Trials of further conditions are used only where they make the
    estimate more precise, as when a counterbalancing list is small or missing.

    >>> times = np.array([500.0, 640, 530, 690])
    >>> is_control = np.array([False, False, True, True])
    >>> round(estimate_effect(times, is_control, np.zeros(4), np.array(["cat", "dog", "cat", "dog"])).estimate)
    40
    """
    trial_weights = np.zeros(len(values))
    is_usable = ~np.isnan(values)
    further_roles = _CONTROL + 1 + _encode_labels(conditions)
    roles = np.select([conditions == condition, conditions == control], [_CONDITION, _CONTROL], further_roles)
    roles = roles[is_usable]
    if not (_CONDITION in roles and _CONTROL in roles):
        return Effect(np.nan, np.nan, np.nan, np.nan, np.nan, "", trial_weights)

    # Repeats of an item by a participant in a condition are not independent, so they are averaged first.
    labels = [_encode_labels(column) for column in (roles, participants[is_usable], items[is_usable])]
    cells = _encode_labels(np.ravel_multi_index(labels, [codes.max() + 1 for codes in labels]))
    _, first_trials, repeat_counts = np.unique(cells, return_index=True, return_counts=True)
    means = np.bincount(cells, values[is_usable]) / repeat_counts
    fit = _fit_contrast(means, *(codes[first_trials] for codes in labels))

    trial_weights[is_usable] = (fit.weights / repeat_counts)[cells]
    estimate = float(fit.weights @ means)
    variance, interval_over = _estimate_variance(fit)
    se = float(np.sqrt(variance.value))
    margin = float(stdtrit(variance.df, 0.975)) * se
    return Effect(estimate, se, variance.df, estimate - margin, estimate + margin, interval_over, trial_weights)


def _cross_tabulate(row_codes: np.ndarray, column_codes: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """Return the sum of `entries` for each pair of integer codes."""
    shape = (row_codes.max() + 1, column_codes.max() + 1)
    return np.bincount(row_codes * shape[1] + column_codes, entries, shape[0] * shape[1]).reshape(shape)


def _encode_labels(labels: np.ndarray) -> np.ndarray:
    """Return an integer code from 0 for each of `labels`."""
    return np.unique(labels, return_inverse=True)[1]


class _Projection:
    """The removal of up to two factors' fixed effects, and of covariates, from rows that are multiplied by `scales`.

    The factor with more levels is removed by subtracting its means, so only the other needs a matrix inverse.
    """

    def __init__(self, factors: list[np.ndarray], covariates: list[np.ndarray], scales: np.ndarray) -> None:
        constants = [np.zeros(len(scales), int)] * (2 - len(factors))  # a missing factor has a single level
        self._smaller, self._larger = sorted(constants + factors, key=np.max)
        self._scales = scales
        self._unit_scales = scales / np.sqrt(np.bincount(self._larger, scales**2))[self._larger]
        self._overlap = _cross_tabulate(self._smaller, self._larger, scales * self._unit_scales)
        gram = np.diag(np.bincount(self._smaller, scales**2)) - self._overlap @ self._overlap.T
        self._inverse, rank = pinvh(gram, atol=_TOLERANCE * (scales @ scales), return_rank=True)
        self._covariate_basis: list[np.ndarray] = []
        for covariate in covariates:
            residuals = self.compute_residuals(covariate)
            if residuals @ residuals > _TOLERANCE * (scales @ scales):
                self._covariate_basis.append(residuals / np.linalg.norm(residuals))
        self.rank = rank + self._overlap.shape[1] + len(self._covariate_basis)

    def compute_residuals(self, values: np.ndarray) -> np.ndarray:
        """Return `values` without the fixed effects and the covariates."""
        centred = self._subtract_means(values)
        coefficients = self._inverse @ np.bincount(self._smaller, self._scales * centred)
        residuals = centred - self._subtract_means(self._scales * coefficients[self._smaller])
        for vector in self._covariate_basis:
            residuals -= vector * (vector @ residuals)
        return residuals

    def compute_explained_squares(self, codes: np.ndarray, entries: np.ndarray) -> np.ndarray:
        """For the `entries` of each level of `codes`, return the sum of squares that the fixed effects explain.

        If `codes` is one of the factors, its own fixed effects must already be removed from `entries`.
        """
        products = _cross_tabulate(self._smaller, codes, self._scales * entries)
        squares = np.zeros(products.shape[1])
        for vector in self._covariate_basis:
            squares += np.bincount(codes, vector * entries) ** 2
        if codes is not self._larger:
            larger_products = _cross_tabulate(self._larger, codes, self._unit_scales * entries)
            products -= self._overlap @ larger_products
            squares += (larger_products**2).sum(axis=0)
        return squares + (products * (self._inverse @ products)).sum(axis=0)

    def _subtract_means(self, values: np.ndarray) -> np.ndarray:
        return values - self._unit_scales * np.bincount(self._larger, self._unit_scales * values)[self._larger]


class _ContrastFit:
    """Weighted least squares for one contrast. `weights` has an entry for each of `values`.

    The factors and the other arrays cover the rows in `mask`. `contrast` and `residuals` are multiplied by `scales`.
    """

    def __init__(self, values: np.ndarray, roles: np.ndarray, mask: np.ndarray, factors: list[_Factor]) -> None:
        self.is_control = roles[mask] == _CONTROL
        self.factors = factors
        self.scales = np.ones(mask.sum())
        for factor in factors:
            if not factor.is_crossed:
                self.scales /= np.sqrt(np.bincount(factor.codes))[factor.codes]
        covariates = [self.scales * (roles[mask] == role) for role in range(_CONTROL + 1, roles[mask].max() + 1)]
        crossed_codes = [factor.codes for factor in factors if factor.is_crossed]
        self.projection = _Projection(crossed_codes, covariates, self.scales)

        # By the Frisch-Waugh-Lovell theorem, estimate = x'y / x'x, where x is the residualised control indicator.
        regressor = self.projection.compute_residuals(self.scales * self.is_control)
        information = regressor @ regressor
        is_estimable = information > _TOLERANCE * (self.scales @ self.scales)
        self.contrast = regressor / max(information, _TOLERANCE)
        self.weights = np.zeros(len(values))
        self.weights[mask] = self.contrast * self.scales
        self.relative_variance = self.weights @ self.weights if is_estimable else np.inf
        self.residuals = self.projection.compute_residuals(self.scales * values[mask])
        self.residuals -= regressor * (self.weights @ values)


def _fit_contrast(values: np.ndarray, roles: np.ndarray, participants: np.ndarray, items: np.ndarray) -> _ContrastFit:
    """Fit the contrast. The model is selected by the design alone, so that the choice cannot bias the estimate."""
    mask = roles <= _CONTROL
    participant_factor = _build_factor("participants", _encode_labels(participants[mask]), roles[mask])
    item_factor = _build_factor("items", _encode_labels(items[mask]), roles[mask])
    fit = _ContrastFit(values, roles, mask, [participant_factor, item_factor])

    min_relative_variance = (1 / np.bincount(roles[mask])).sum()
    is_improvable = fit.relative_variance > _MIN_PRECISION_GAIN * min_relative_variance
    if is_improvable and not mask.all() and participant_factor.is_crossed and item_factor.is_crossed:
        factors = [_Factor("participants", participants, True), _Factor("items", items, True)]
        joint_fit = _ContrastFit(values, roles, np.ones(len(values), bool), factors)
        if fit.relative_variance > _MIN_PRECISION_GAIN * joint_fit.relative_variance:
            return joint_fit
    if np.isfinite(fit.relative_variance):
        return fit
    # If counterbalancing lists are missing, the two sets of fixed effects together can absorb the condition.
    item_factor = _build_nested_factor("items", item_factor.codes, roles[mask])
    return _ContrastFit(values, roles, mask, [participant_factor, item_factor])


def _build_factor(name: str, codes: np.ndarray, roles: np.ndarray) -> _Factor:
    """Classify a factor as crossed with the condition, or as nested in it.

    A few shared levels do not make a factor crossed, since the estimate would then rest on those alone.
    """
    condition_levels = np.unique(codes[roles == _CONDITION])
    control_levels = np.unique(codes[roles == _CONTROL])
    shared_count = len(np.intersect1d(condition_levels, control_levels))
    if shared_count >= _MIN_SHARED_FRACTION * min(len(condition_levels), len(control_levels)):
        return _Factor(name, codes, is_crossed=True)
    return _build_nested_factor(name, codes, roles)


def _build_nested_factor(name: str, codes: np.ndarray, roles: np.ndarray) -> _Factor:
    """Return a factor in which a level that occurs in both conditions counts as two levels."""
    return _Factor(name, _encode_labels(2 * codes + roles), is_crossed=False)


def _estimate_variance(fit: _ContrastFit) -> tuple[_Variance, str]:
    """Return the variance of the estimate, and the names of the factors that it allows for."""
    variances = {factor.name: _estimate_factor_variance(fit, factor) for factor in fit.factors}
    estimable = {name: variance for name, variance in variances.items() if variance.terms}
    is_confounded = any(not factor.is_crossed and factor.name not in estimable for factor in fit.factors)
    if is_confounded or not estimable:
        return _Variance(np.nan, np.nan), ""

    interval_over = " and ".join(estimable)
    totals = [_sum_variances(variance.terms) for variance in estimable.values()]
    residual_df = len(fit.residuals) - fit.projection.rank - 1 - sum(variance.df for variance in estimable.values())
    if len(totals) == 1 or residual_df < _MIN_DF:  # with no residual, one factor's clusters contain the other's
        return max(totals), interval_over
    residual_squares = fit.residuals @ fit.residuals - sum(variance.sum_of_squares for variance in estimable.values())
    residual_variance = max(residual_squares, 0) / residual_df * (fit.contrast @ fit.contrast)
    total = _sum_variances([*totals, _Variance(-residual_variance, residual_df)])
    # The difference can be near zero by chance, although the true variance is at least either factor's.
    return max(total, min(totals)), interval_over


def _estimate_factor_variance(fit: _ContrastFit, factor: _Factor) -> _FactorVariance:
    """Estimate the variance from how the levels' contributions to the effect differ.

    The mean square is pooled over the levels, so that a list with one or two participants borrows from the others.
    A nested factor is pooled within each condition, as in Welch's test.
    """
    contrast_squares = np.bincount(factor.codes, fit.contrast**2)
    total_squares = contrast_squares.sum()
    is_informative = contrast_squares > _TOLERANCE * total_squares
    norms = np.sqrt(np.where(is_informative, contrast_squares, np.inf))
    unit_contrasts = fit.contrast / norms[factor.codes]
    squares = np.bincount(factor.codes, unit_contrasts * fit.residuals) ** 2
    explained_squares = fit.projection.compute_explained_squares(factor.codes, unit_contrasts)
    leverages = explained_squares + contrast_squares / total_squares
    level_dfs = is_informative * (1 - leverages)
    sizes = np.bincount(factor.codes, fit.scales**2)
    strata = np.zeros(len(sizes)) if factor.is_crossed else np.bincount(factor.codes, fit.is_control) > 0

    terms = []
    for stratum in np.unique(strata):
        mask = strata == stratum
        if level_dfs[mask].sum() < _MIN_DF:
            return _FactorVariance([], 0, 0)
        expected_squares = sizes[mask] @ level_dfs[mask]
        mean_square = sizes[mask] @ squares[mask] / expected_squares
        df = expected_squares**2 / (sizes[mask] ** 2 @ level_dfs[mask])
        terms.append(_Variance(float(mean_square * contrast_squares[mask].sum()), float(df)))
    return _FactorVariance(terms, squares.sum(), level_dfs.sum())


def _sum_variances(terms: list[_Variance]) -> _Variance:
    """Add independent terms, with Satterthwaite's df = (Σ value)² / Σ (value² / df)."""
    total = sum(term.value for term in terms)
    denominator = sum(term.value**2 / term.df for term in terms)
    return _Variance(total, total**2 / denominator if denominator else terms[0].df)
