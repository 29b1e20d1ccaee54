"""Position codes: a fixed random permutation of the coordinates for each offset in the window.

The focus is scored against `v[permutation]`, where `v` is the vector of the context.
"""

import math
from typing import NamedTuple

import numpy as np

from scm.embeddings.spec import Model


class MergedOffsets(NamedTuple):
    """Counts and permutations, with one entry for each run of adjacent offsets that share a permutation."""

    table: np.ndarray  # focus x merged offset x context
    permutations: np.ndarray


def create_permutations(model: Model, rng: np.random.Generator) -> np.ndarray:
    """Return one permutation for each of the offsets -radius, ..., -1, 1, ..., radius."""
    left_rng, right_rng = rng.spawn(2)
    left = _create_side_permutations(model, left_rng)
    right = _create_side_permutations(model, right_rng)
    return np.array([*reversed(left), *right])


def _create_side_permutations(model: Model, rng: np.random.Generator) -> list[np.ndarray]:
    """Return the permutations for the distances 1 to radius on one side of the focus.

    They are the identity for `basic`, one shared permutation for `directional`, independent ones for `positional`,
    and for `proximity` each a partial shuffle of the one before.
    """
    size = model.dimensions
    permutations = [np.arange(size) if model.position == "basic" else rng.permutation(size)]
    while len(permutations) < model.radius:
        permutation = rng.permutation(size) if model.position == "positional" else permutations[-1].copy()
        if model.position == "proximity":
            # Swap a quarter of the coordinates: 13 pairs of 100.
            pairs = rng.choice(size, (math.ceil(size / 8), 2), replace=False)
            permutation[pairs] = permutation[pairs[:, ::-1]]
        permutations.append(permutation)
    return permutations


def merge_equal_offsets(table: np.ndarray, permutations: np.ndarray) -> MergedOffsets:
    """Return `table` and `permutations` with adjacent offsets merged if their permutations are equal."""
    differs_from_previous = (permutations[1:] != permutations[:-1]).any(axis=1)
    group_starts = np.flatnonzero([True, *differs_from_previous])
    return MergedOffsets(np.add.reduceat(table, group_starts, axis=1), permutations[group_starts])
