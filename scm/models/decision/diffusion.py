"""A diffusion between the boundaries -caution (No) and +caution (Yes), from 0, with unit noise and time in seconds.

With the start midway, both responses take the same time at a given drift. They differ only because drift and caution
vary between trials and participants (Ratcliff, 1978).
"""

from typing import NamedTuple

import numpy as np

DRIFT_GRID = np.linspace(-10, 10, 401)
_DRIFT_NODES, _DRIFT_WEIGHTS = np.polynomial.hermite_e.hermegauss(32)
_CAUTION_NODES, _CAUTION_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_SERIES_TERM_COUNT = 10


class Moments(NamedTuple):
    """The probability of Yes, and the mean and variance of its decision time. No at drift v is Yes at -v."""

    probability: np.ndarray
    mean: np.ndarray
    variance: np.ndarray


class Decisions(NamedTuple):
    """Whether each sampled response is Yes, and its decision time."""

    is_yes: np.ndarray
    time: np.ndarray


def compute_moments(drift: np.ndarray, caution: np.ndarray) -> Moments:
    """Return the closed-form moments at a fixed `drift` and `caution` (Wagenmakers, van der Maas & Grasman, 2007)."""
    product = np.maximum(np.abs(drift * caution), 1e-3)  # the limits at 0 are reached to six digits
    tanh = np.tanh(product)
    variance = caution**4 * (tanh - product * (1 - tanh**2)) / product**3
    return Moments(np.exp(-np.logaddexp(0, -2 * drift * caution)), caution**2 * tanh / product, variance)


def tabulate_moments(drift_sd: float, caution: float, caution_sd: float) -> Moments:
    """Return the moments at each mean of `DRIFT_GRID`, by quadrature over normal drift and lognormal caution."""
    drifts = DRIFT_GRID[:, None, None] + drift_sd * _DRIFT_NODES[:, None]
    node_moments = compute_moments(drifts, caution * np.exp(caution_sd * _CAUTION_NODES))
    weights = node_moments.probability * np.outer(_DRIFT_WEIGHTS, _CAUTION_WEIGHTS) / (2 * np.pi) + 1e-300
    probability = weights.sum(axis=(1, 2))
    mean = (weights * node_moments.mean).sum(axis=(1, 2)) / probability
    second_moment = (weights * (node_moments.variance + node_moments.mean**2)).sum(axis=(1, 2)) / probability
    return Moments(probability.clip(0, 1), mean, second_moment - mean**2)


def interpolate_moments(table: Moments, drift: np.ndarray) -> Moments:
    """Interpolate a `table` from `tabulate_moments` linearly at each mean `drift`."""
    position = (drift.clip(DRIFT_GRID[0], DRIFT_GRID[-1]) - DRIFT_GRID[0]) / (DRIFT_GRID[1] - DRIFT_GRID[0])
    index = position.astype(int).clip(max=len(DRIFT_GRID) - 2)
    return Moments(*(values[index] + (position - index) * np.diff(values)[index] for values in table))


def sample_decisions(drift: np.ndarray, caution: np.ndarray, rng: np.random.Generator) -> Decisions:
    """Sample one decision for each `drift` and `caution`.

    The exit time's Laplace transform, cosh(vc) / cosh(c sqrt(v² + 2s)), is a product over the roots of cosh. So the
    time is a sum of independent exponentials, of which all but the first few are taken at their mean.
    """
    moments = compute_moments(drift, caution)
    squared_drift = drift**2
    squared_caution = caution**2
    time = moments.mean.copy()
    for term in range(_SERIES_TERM_COUNT):
        rate = (squared_drift + ((term + 0.5) * np.pi) ** 2 / squared_caution) / 2
        time += (rng.standard_exponential(len(time)) - 1) / rate
    return Decisions(is_yes=rng.random(len(time)) < moments.probability, time=time)


def simulate_decisions_literally(
    drift: np.ndarray, caution: np.ndarray, rng: np.random.Generator, dt: float = 1e-3
) -> Decisions:
    """Simulate a random walk with time step `dt`, as the reference implementation of `sample_decisions`."""
    boundary = caution - 0.5826 * np.sqrt(dt)  # offsets the mean overshoot of a discrete walk (Siegmund, 1979)
    evidence = np.zeros(len(drift))
    time = np.zeros(len(drift))
    active_rows = np.arange(len(drift))
    while len(active_rows):
        evidence[active_rows] += drift[active_rows] * dt + np.sqrt(dt) * rng.standard_normal(len(active_rows))
        time[active_rows] += dt
        active_rows = active_rows[np.abs(evidence[active_rows]) < boundary[active_rows]]
    return Decisions(is_yes=evidence > 0, time=time)
