"""Minimisation of the error of a model's predictions.

Latencies may be integers, so the error may be a step function without a gradient. A Latin hypercube samples the
bounds, and COBYQA, which models the error from well-spaced points, descends from the best sample.
"""

from dataclasses import dataclass

import numpy as np

from scm.analysis.fit.data import FitData
from scm.errors import InputError
from scm.io.checkpoints import Checkpoints
from scm.stats.scale import LinearScale, ScaleKind, fit_scale

# Trust-region radii, as fractions of each parameter's range.
_INITIAL_RADIUS = 0.2
_FINAL_RADIUS = 0.002
_MIN_VARIANCE = 1e-9
_MIN_ACCURACY_VARIANCE = 0.05**2  # so that data without errors cannot dominate the cost


@dataclass(frozen=True, repr=False)
class Problem:
    """The cost function of a fit, and its minimisation. A point has a coordinate from 0 to 1 for each parameter."""

    data: FitData
    bounds: dict[str, list[float]]
    scale: ScaleKind
    prior: float | None
    checkpoints: Checkpoints
    jobs: int = 1

    @property
    def start_values(self) -> dict[str, float]:
        """The model's value of each fitted parameter before the fit."""
        parameters = self.data.designs[0].model.parameters.to_dict()
        return {name: parameters[name] for name in self.bounds}

    @property
    def origin(self) -> np.ndarray:
        """The point of the starting values, clipped to the bounds."""
        low, high = np.array(list(self.bounds.values())).T
        return np.clip((list(self.start_values.values()) - low) / (high - low), 0, 1)

    def decode_point(self, point: np.ndarray) -> dict[str, float]:
        """Return parameter values with five significant digits; at the origin, the starting values exactly."""
        values = {}
        for (name, start), x, origin in zip(self.start_values.items(), point.clip(0, 1), self.origin, strict=True):
            low, high = self.bounds[name]
            value = start if x == origin else float(f"{low + (high - low) * x:.5g}")
            value = min(max(value, low), high)
            values[name] = round(value) if isinstance(start, int) else value
        return values

    def sample_starts(self, sample_count: int, seed: int) -> np.ndarray:
        """Return the origin, and `sample_count` points of a Latin hypercube."""
        from scipy.stats.qmc import LatinHypercube

        return np.vstack([self.origin, LatinHypercube(len(self.bounds), rng=seed).random(sample_count)])

    def predict(self, point: np.ndarray) -> np.ndarray:
        """Predict the observations at `point`, or load the checkpoint. An invalid point gives infinity."""
        values = self.decode_point(point)
        if (predicted := self.checkpoints.load(repr(values))) is None:
            try:
                predicted = self.data.predict(values, self.jobs)
            except InputError:  # values within their bounds may still be invalid in combination
                predicted = np.full_like(self.data.observed, np.inf)
            self.checkpoints.save(repr(values), predicted)
        return predicted

    def find_unused_parameter(self) -> str | None:
        """Return a parameter whose bounds both give the predictions of the central point, if there is one."""
        centre = np.full(len(self.bounds), 0.5)
        central_prediction = self.predict(centre)
        if np.isinf(central_prediction).any():
            return None
        for index, name in enumerate(self.bounds):
            endpoints = (np.where(np.arange(len(centre)) == index, bound, centre) for bound in (0.0, 1.0))
            if all(np.array_equal(self.predict(point), central_prediction, equal_nan=True) for point in endpoints):
                return name
        return None

    def estimate_scale(self, predicted: np.ndarray, is_training: np.ndarray) -> LinearScale:
        """Fit the scale to the observations in `is_training`."""
        return fit_scale(predicted[0, is_training], self.data.observed[0, is_training], self.scale)

    def compute_cost(self, point: np.ndarray, predicted: np.ndarray, is_training: np.ndarray) -> float:
        """Compute the mean squared error at `point`.

        A failure's residual is the range of the observations, so that the search cannot gain by failing on hard items.
        With accuracy or a prior, it is minus twice the log posterior per observation, for normal noise of unknown
        variance in each measure and a normal prior around the origin.
        """
        if np.isinf(predicted).any():
            return np.inf
        is_measured = is_training & ~np.isnan(self.data.observed[0])
        observed = self.data.observed[0, is_measured]
        if not observed.size:
            return 0.0
        residuals = self.estimate_scale(predicted, is_training).apply(predicted[0, is_measured]) - observed
        error = float(np.mean(np.nan_to_num(residuals, nan=np.ptp(observed) or 1000) ** 2))
        accuracy_residuals = (predicted[1] - self.data.observed[1])[is_training]
        accuracy_residuals = accuracy_residuals[~np.isnan(accuracy_residuals)]
        if not (self.prior or accuracy_residuals.size):
            return error
        penalty = np.sum(((point - self.origin) / self.prior) ** 2) if self.prior else 0
        if accuracy_residuals.size:
            penalty += accuracy_residuals.size * np.log(np.mean(accuracy_residuals**2) + _MIN_ACCURACY_VARIANCE)
        return float(np.log(error + _MIN_VARIANCE) + penalty / observed.size)

    def select_start(self, starts: np.ndarray, predictions: list[np.ndarray], is_training: np.ndarray) -> np.ndarray:
        """Select the point of `starts` whose prediction has the lowest cost."""
        costs = [self.compute_cost(*candidate, is_training) for candidate in zip(starts, predictions, strict=True)]
        return starts[np.argmin(costs)]

    def minimize_cost(self, max_evaluations: int, task: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Return the evaluated point with the lowest cost. `task` is (training mask, initial point)."""
        from scipy.optimize import minimize

        is_training, start = task
        costs: dict[tuple[float, ...], float] = {}

        def evaluate_point(point: np.ndarray) -> float:
            return costs.setdefault(tuple(point), self.compute_cost(point, self.predict(point), is_training))

        evaluate_point(start)
        initial_radius = min(_INITIAL_RADIUS, max(self.prior or 1, _FINAL_RADIUS))
        options = {"initial_tr_radius": initial_radius, "final_tr_radius": _FINAL_RADIUS, "maxfev": max_evaluations}
        minimize(evaluate_point, start, method="COBYQA", bounds=[(0, 1)] * len(start), options=options)
        return np.array(min(costs, key=costs.__getitem__))
