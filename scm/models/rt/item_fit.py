"""Least-squares estimation of weights and of the response stage's parameters from item means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.models.rt.response import DecisionInput, ResponseStage

_RESIDUAL_SDS = {"rt": 75.0, "accuracy": 0.25, "rt_sd": 300.0}  # inverse weights of the measures; `rt` dominates
_SEARCH_RANGES = {"caution": (0.05, 5), "drift_sd": (0.05, 5)}
_DIFFERENCE_STEP = 1e-3
_MAX_STEP_COUNT = 40
_GRADIENT_TOLERANCE = 1e-3
_RIDGE = 1e-6  # keeps a weight at its initial value if no item has its term


class Predictors(NamedTuple):
    """Terms whose weights are estimated: the weights' names, and a matrix of items by weights."""

    names: list[str]
    matrix: np.ndarray


class NormalEquations(NamedTuple):
    """The gradient of half the sum of squared residuals, and the Gauss-Newton approximation of its Hessian."""

    gradient: np.ndarray
    hessian: np.ndarray


def list_observed_measures(items: pd.DataFrame) -> list[str]:
    """List those of `rt`, `accuracy` and `rt_sd` for which `items` has any value."""
    return [name for name in _RESIDUAL_SDS if name in items and items[name].notna().any()]


class ItemFit:
    """A least-squares problem. A point holds the drift weights, the time weights, and then `response_names`.

    Parameters
    ----------
    items, is_yes_correct
        Each item's observed means, and its correct response.
    fixed_input
        The part of each item's drift and time that does not depend on the estimated weights.
    response_stage, response_names
        The response stage, and those of its parameters that are estimated.
    drift_predictors, time_predictors
        The terms whose weighted sums are added to the drift and to the encoding time.
    """

    def __init__(
        self,
        items: pd.DataFrame,
        is_yes_correct: np.ndarray,
        fixed_input: DecisionInput,
        response_stage: ResponseStage,
        response_names: Sequence[str],
        drift_predictors: Predictors | None = None,
        time_predictors: Predictors | None = None,
    ) -> None:
        self._measures = list_observed_measures(items)
        self._observed = items[self._measures].to_numpy(float).T
        self._residual_weights = np.isfinite(self._observed) / [[_RESIDUAL_SDS[name]] for name in self._measures]
        self._is_yes_correct = is_yes_correct
        self._fixed_input = fixed_input
        self._response_stage = response_stage
        self._response_names = response_names
        no_predictors = Predictors([], np.empty((len(items), 0)))
        self._drift_predictors = drift_predictors or no_predictors
        self._time_predictors = time_predictors or no_predictors
        self.names = [*self._drift_predictors.names, *self._time_predictors.names, *response_names]
        self._minima, self._maxima = np.array([_SEARCH_RANGES.get(name, (-np.inf, np.inf)) for name in self.names]).T

    def estimate_parameters(self, start: Mapping[str, float]) -> dict[str, float]:
        """Return the estimates by name, to five significant digits. `start` holds the initial values.

        SciPy's `least_squares` would factorise the whole Jacobian; benchmarks/optimiser.py measures that cost.
        """
        from scipy.optimize import minimize

        origin = np.array([start[name] for name in self.names], float).clip(self._minima, self._maxima)
        # The search is over offsets from `origin`, scaled to equal curvature.
        curvatures = self.compute_normal_equations(origin).hessian.diagonal()
        scales = 1 / np.sqrt(np.where(curvatures > 0, curvatures, 1))

        @lru_cache(maxsize=1)  # SciPy requests the gradient and the Hessian of a point separately
        def compute_scaled_equations(*offsets: float) -> NormalEquations:
            gradient, hessian = self.compute_normal_equations(origin + scales * offsets)
            return NormalEquations(scales * gradient, np.outer(scales, scales) * hessian + _RIDGE * np.eye(len(scales)))

        result = minimize(
            lambda offsets: self.compute_cost(origin + scales * offsets),
            np.zeros(len(origin)),
            jac=lambda offsets: compute_scaled_equations(*offsets).gradient,
            hess=lambda offsets: compute_scaled_equations(*offsets).hessian,
            method="trust-exact",
            options={
                "initial_trust_radius": 1e3,
                "max_trust_radius": 1e6,
                "gtol": _GRADIENT_TOLERANCE * np.sqrt(min(self.compute_cost(origin), self._observed.size)),
                "maxiter": _MAX_STEP_COUNT,
            },
        )
        estimates = origin + scales * result.x
        return {name: float(f"{value:.5g}") for name, value in zip(self.names, estimates, strict=True)}

    def compute_cost(self, point: np.ndarray) -> float:
        """Return half the sum of squared residuals, or infinity if `point` is outside `_SEARCH_RANGES`."""
        if (point < self._minima).any() or (point > self._maxima).any():
            return np.inf
        return float((self.compute_residuals(point) ** 2).sum() / 2)

    def compute_residuals(self, point: np.ndarray, drift_offset: float = 0, time_offset: float = 0) -> np.ndarray:
        """Return the weighted residuals, as measures by items. The offsets are added to every item's input."""
        boundaries = np.cumsum([len(self._drift_predictors.names), len(self._time_predictors.names)])
        drift_weights, time_weights, response_values = np.split(point, boundaries)
        decision_input = self._fixed_input._replace(
            drift=self._fixed_input.drift + self._drift_predictors.matrix @ drift_weights + drift_offset,
            encoding_time=self._fixed_input.encoding_time + self._time_predictors.matrix @ time_weights + time_offset,
        )
        stage = replace(self._response_stage, **dict(zip(self._response_names, response_values, strict=True)))
        expected = stage.compute_expected_response(decision_input, self._is_yes_correct)
        by_measure = {"rt": expected.rt, "accuracy": expected.probability, "rt_sd": expected.rt_sd}
        predicted = np.array([by_measure[name] for name in self._measures])
        return np.nan_to_num(predicted - self._observed) * self._residual_weights

    def compute_jacobian_blocks(self, point: np.ndarray, residuals: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the Jacobian as pairs of `terms` (items by parameters) and `slopes` (measures by items).

        The derivative of residual (m, i) by a block's parameter j is slopes[m, i] * terms[i, j]. So one finite
        difference serves all the drift weights, and one all the time weights.
        """
        stepped_blocks = [
            (self._drift_predictors.matrix, self.compute_residuals(point, drift_offset=_DIFFERENCE_STEP)),
            (self._time_predictors.matrix, self.compute_residuals(point, time_offset=_DIFFERENCE_STEP)),
        ]
        constant_term = np.ones((residuals.shape[1], 1))
        for name in self._response_names:
            stepped_point = point.copy()
            stepped_point[self.names.index(name)] += _DIFFERENCE_STEP
            stepped_blocks.append((constant_term, self.compute_residuals(stepped_point)))
        return [(terms, (stepped - residuals) / _DIFFERENCE_STEP) for terms, stepped in stepped_blocks]

    def compute_normal_equations(self, point: np.ndarray) -> NormalEquations:
        """Return the gradient and the Hessian at `point`, without forming the Jacobian."""
        residuals = self.compute_residuals(point)
        blocks = self.compute_jacobian_blocks(point, residuals)
        gradient = np.concatenate([terms.T @ (slopes * residuals).sum(axis=0) for terms, slopes in blocks])
        hessian_blocks = [
            [terms.T * (slopes * other_slopes).sum(axis=0) @ other_terms for other_terms, other_slopes in blocks]
            for terms, slopes in blocks
        ]
        return NormalEquations(gradient, np.block(hessian_blocks))
