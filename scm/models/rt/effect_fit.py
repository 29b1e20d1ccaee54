"""Estimation of the parameters that have a prior from observed priming effects."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from scm.models.rt.component import Parameter

_TYPICAL_EFFECT_SE = 5.5  # ms: about the standard error of a published effect
_BETWEEN_STUDY_SD = 5.0  # ms: without it, one very large study would decide every parameter
_STEP_COUNT = 6
_MIN_STEP = 0.01  # in prior SDs
_DIFFERENCE_STEP = 0.125  # in prior SDs
_DECIMALS = 3


def estimate_from_effects(
    declarations: Sequence[Parameter],
    start: Mapping[str, float],
    predict_effects: Callable[[dict[str, float]], np.ndarray],
    effects: np.ndarray,
    effect_ses: np.ndarray | None = None,
) -> dict[str, float]:
    """Return the posterior mode of the parameters among `declarations` that have a prior.

    Each prediction is a full simulation, so this takes a few Gauss-Newton steps from one Jacobian, which Broyden's
    rule updates. A step that worsens the fit is rejected, because clipped terms make the effects nonlinear.

    Parameters
    ----------
    declarations, start
        The model's parameters, and their initial values by name.
    predict_effects
        Maps parameter values by name to predictions of `effects`. An effect that is predicted as NaN is ignored.
    effects, effect_ses
        The observed effects and their standard errors, in ms. An unknown standard error is taken as a typical one.
    """
    priors = {parameter: parameter.prior for parameter in declarations if parameter.prior}
    names = [parameter.name for parameter in priors]
    means = np.array([prior.mean for prior in priors.values()])
    sds = np.array([prior.sd for prior in priors.values()])
    resolutions = np.array([parameter.resolution for parameter in priors])
    minima = np.array(
        [parameter.minimum + (parameter.resolution if parameter.excludes_minimum else 0) for parameter in priors]
    )
    maxima = np.array([parameter.maximum for parameter in priors])
    ses = np.full(len(effects), np.nan) if effect_ses is None else effect_ses
    ses = np.hypot(np.where(ses > 0, ses, _TYPICAL_EFFECT_SE), _BETWEEN_STUDY_SD)

    def convert_to_values(z_scores: np.ndarray) -> dict[str, float]:
        values = ((means + sds * z_scores) / resolutions).round() * resolutions
        values = values.clip(minima, maxima).round(_DECIMALS)
        return dict(zip(names, values.tolist(), strict=True))

    def compute_residuals(z_scores: np.ndarray) -> np.ndarray:
        return (effects - predict_effects(convert_to_values(z_scores))) / ses

    start_values = np.array([start[name] for name in names])
    z_scores = (start_values - means) / sds
    residuals = compute_residuals(z_scores)
    # The difference is taken backwards where a forward step would exceed the maximum.
    steps = np.where(start_values + sds * _DIFFERENCE_STEP > maxima, -_DIFFERENCE_STEP, _DIFFERENCE_STEP)
    differences = [residuals - compute_residuals(z_scores + offset) for offset in np.diag(steps)]
    jacobian = np.nan_to_num(np.column_stack(differences) / steps)
    step_size = 1.0
    for _ in range(_STEP_COUNT):
        precision = jacobian.T @ jacobian + np.eye(len(names))
        step = step_size * np.linalg.solve(precision, jacobian.T @ np.nan_to_num(residuals) - z_scores)
        values = np.array(list(convert_to_values(z_scores + step).values()))
        step = (values - means) / sds - z_scores  # after rounding and clipping
        if np.abs(step).max() < _MIN_STEP:
            break
        new_residuals = compute_residuals(z_scores + step)
        unexplained_change = np.nan_to_num(residuals - new_residuals) - jacobian @ step
        jacobian = jacobian + np.outer(unexplained_change, step) / (step @ step)
        if _compute_cost(new_residuals, z_scores + step) < _compute_cost(residuals, z_scores):
            z_scores = z_scores + step
            residuals = new_residuals
        else:
            step_size /= 2
    return convert_to_values(z_scores)


def _compute_cost(residuals: np.ndarray, z_scores: np.ndarray) -> float:
    """Return -2 times the log posterior, up to a constant."""
    return float(np.nansum(residuals**2) + z_scores @ z_scores)
