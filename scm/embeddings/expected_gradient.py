"""Method `counts`: an approximation of stochastic gradient descent that reads only the count table.

Each of a fixed number of steps represents an equal fraction of the corpus, at the learning rate that `sgd` has
there. It follows the expected gradient, and adds the gradient noise of single targets.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scm.embeddings.corpus import Corpus
from scm.embeddings.neural import compute_learning_rate, initialize_network
from scm.embeddings.positions import merge_equal_offsets
from scm.embeddings.spec import Model

_STEP_COUNT = 160
# The curvature is estimated at every step at first, then periodically.
_WARMUP_STEPS = 8
_CURVATURE_INTERVAL = 8
_DAMPING = 2  # inputs and outputs are updated simultaneously, so each may correct only half of an error
# The trust region is the larger of this norm and this fraction of a vector's norm.
_MAX_STEP_NORM = 0.3
_MAX_RELATIVE_STEP = 0.05


class _Curvature(NamedTuple):
    """Eigendecomposition of the second moment of the features, weighted by the slope of the logistic function."""

    eigenvalues: np.ndarray
    eigenvectors: np.ndarray


def train_vectors(corpus: Corpus, model: Model, seed: int, report_progress: Callable[[float], object]) -> np.ndarray:
    """Train one model, and return its input vectors. `report_progress` receives each completed fraction of the run."""
    network = initialize_network(corpus, model, seed)
    inputs = network.inputs
    outputs = network.outputs
    table, permutations = merge_equal_offsets(corpus.get_count_table(model.radius), network.permutations)
    negative_counts = compute_expected_negatives(table, network.noise_distribution, model.negatives)
    # In terms of t = tanh(score / 2), the error is baseline_errors - half_totals * t.
    half_totals = ((table + negative_counts) / 2).astype(np.float32)
    baseline_errors = ((table - negative_counts) / 2).astype(np.float32)
    size = len(inputs)
    inverses = np.argsort(permutations)
    for step in range(_STEP_COUNT):
        rate = compute_learning_rate(model.rate, (step + 0.5) / _STEP_COUNT)
        implicit_step = _ImplicitStep(
            rate=rate,
            step_size=rate * model.epochs / _STEP_COUNT,
            features_trainable=not model.freeze_outputs,
            rng=network.rng,
        )
        is_curvature_due = step < _WARMUP_STEPS or step % _CURVATURE_INTERVAL == 0
        # Row offset * size + context, and row focus * offset_count + offset.
        targets = outputs.take(permutations, axis=1).swapaxes(0, 1).reshape(-1, model.dimensions)
        foci = inputs.take(inverses, axis=1).reshape(-1, model.dimensions)
        activations = np.tanh(0.5 * inputs @ targets.T).reshape(table.shape)
        weighted = half_totals * activations
        errors = baseline_errors - weighted
        slopes = 0.5 * (half_totals - weighted * activations)
        report_progress(0)  # a cancellation point: one step takes seconds for the largest alphabets
        if not model.freeze_outputs:
            output_errors = errors.reshape(-1, size).T
            output_slopes = slopes.reshape(-1, size).T
            if is_curvature_due:
                output_curvature = _estimate_curvature(foci, output_slopes)
            outputs = implicit_step.update(outputs, output_errors @ foci, output_slopes, output_curvature)
            report_progress(0)
        input_errors = errors.reshape(size, -1)
        input_slopes = slopes.reshape(size, -1)
        if is_curvature_due:
            input_curvature = _estimate_curvature(targets, input_slopes)
        inputs = implicit_step.update(inputs, input_errors @ targets, input_slopes, input_curvature)
        report_progress(1 / _STEP_COUNT)
    return inputs


def compute_expected_negatives(table: np.ndarray, noise_distribution: np.ndarray, negative_count: int) -> np.ndarray:
    """Return m[focus, offset, c], the expected draws of c as a negative. Every context except c contributes."""
    draws = table / (1 - noise_distribution)
    return negative_count * noise_distribution * (draws.sum(axis=2, keepdims=True) - draws)


def _estimate_curvature(features: np.ndarray, slopes: np.ndarray) -> _Curvature:
    """Estimate the curvature that all vectors share, from their `features` and summed `slopes`."""
    weights = slopes.sum(axis=0)
    eigenvalues, eigenvectors = np.linalg.eigh((features.T * (weights / max(weights.sum(), 1))) @ features)
    return _Curvature(eigenvalues.clip(0), eigenvectors)


@dataclass(frozen=True)
class _ImplicitStep:
    """An implicit Euler step: gradient descent for a rare character, nearly Newton's method for a frequent one."""

    rate: float
    step_size: float  # the rate times the fraction of the corpus
    features_trainable: bool
    rng: np.random.Generator

    def update(
        self, vectors: np.ndarray, gradients: np.ndarray, slopes: np.ndarray, curvature: _Curvature
    ) -> np.ndarray:
        """Return the updated `vectors`. A vector's Hessian is approximated by its summed `slopes` times `curvature`."""
        eigenvalues, eigenvectors = curvature
        weights = slopes.sum(axis=1, keepdims=True)
        stiffness = self.step_size * weights * eigenvalues

        # Stochastic updates give each coordinate a stationary variance of rate / 2. The part that decorrelates
        # within one step is replaced by its mean effect on the features, which is a weight decay.
        resolved_fraction = 2 / (2 + (2 * _DAMPING - 1) * stiffness)
        draws = self.rng.standard_normal(vectors.shape, np.float32)
        noise = np.sqrt(self.rate * stiffness) * (draws @ eigenvectors)  # invariant to the eigenvectors' signs
        decay_rate = self.rate / 2 if self.features_trainable else 0.0
        max_decay = decay_rate * weights
        decay = max_decay * (weights.T @ (1 - resolved_fraction) / max(weights.sum(), 1))

        damping = 1 + _DAMPING * (stiffness + self.step_size * max_decay)
        drift = self.step_size * (gradients @ eigenvectors - decay * (vectors @ eigenvectors)) / damping
        max_norm = np.maximum(_MAX_STEP_NORM, _MAX_RELATIVE_STEP * _compute_row_norms(vectors))
        drift *= max_norm / np.maximum(max_norm, _compute_row_norms(drift))
        return vectors + (drift + noise / damping) @ eigenvectors.T


def _compute_row_norms(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(matrix, matrix))[:, None]
