"""RandInd-char: a character's vector is the sum of its contexts' permuted index vectors."""

from typing import NamedTuple

import numpy as np

from scm.embeddings.corpus import Corpus
from scm.embeddings.positions import create_permutations, merge_equal_offsets
from scm.embeddings.spec import RANDIND_NONZERO_COUNT, Model


class RandomCodes(NamedTuple):
    """The random part of a run."""

    index_vectors: np.ndarray  # characters x dimensions
    permutations: np.ndarray  # offsets x dimensions


def initialize_index_vectors(corpus: Corpus, model: Model, seed: int) -> RandomCodes:
    """Return the index vectors, each with five +1 and five -1 entries, and the permutations."""
    rng = np.random.default_rng(seed)
    pattern = np.zeros((len(corpus.alphabet), model.dimensions), np.int64)
    pattern[:, :RANDIND_NONZERO_COUNT] = np.resize([1, -1], RANDIND_NONZERO_COUNT)
    index_vectors = rng.permuted(pattern, axis=1)
    return RandomCodes(index_vectors, create_permutations(model, rng))


def train_vectors(corpus: Corpus, model: Model, seed: int) -> np.ndarray:
    """Return v[focus] = sum of n[focus, offset, context] * index_vectors[context][permutations[offset]]."""
    codes = initialize_index_vectors(corpus, model, seed)
    merged = merge_equal_offsets(corpus.get_count_table(model.radius), codes.permutations)
    permuted_vectors = codes.index_vectors[:, merged.permutations]  # contexts x offsets x dimensions
    # float64 uses BLAS, and represents every integer below 2^53 exactly.
    return np.tensordot(merged.table.astype(float), permuted_vectors.astype(float), axes=([1, 2], [1, 0]))
