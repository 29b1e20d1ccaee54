"""Initialization, noise distribution and learning rate of SGNS-char and EARP-char, for every training method."""

from dataclasses import dataclass

import numpy as np
from numba.extending import register_jitable

from scm.embeddings.corpus import Corpus
from scm.embeddings.positions import create_permutations
from scm.embeddings.spec import Model

FINAL_RATE_FRACTION = 1e-4  # of the initial rate: 0.05 decays to 0.000005


@dataclass
class Network:
    """An initialized model, with the random generator for the rest of its run."""

    inputs: np.ndarray
    outputs: np.ndarray
    permutations: np.ndarray
    noise_distribution: np.ndarray  # each character's probability of being drawn as a negative
    rng: np.random.Generator


def initialize_network(corpus: Corpus, model: Model, seed: int) -> Network:
    """Return a network with weights uniform in ±0.5 / dimensions, and noise proportional to count ** exponent."""
    rng = np.random.default_rng(seed)
    draws = rng.uniform(-0.5, 0.5, (2, len(corpus.alphabet), model.dimensions)) / model.dimensions
    inputs, outputs = draws.astype(np.float32)
    weights = corpus.occurrences**model.exponent
    return Network(inputs, outputs, create_permutations(model, rng), weights / weights.sum(), rng)


@register_jitable
def compute_learning_rate(initial_rate: float, progress: float) -> float:
    """Return the rate at `progress` (0 to 1), which decays linearly to FINAL_RATE_FRACTION of `initial_rate`."""
    return initial_rate * (1 - (1 - FINAL_RATE_FRACTION) * progress)
