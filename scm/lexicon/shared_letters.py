"""A vectorized upper bound on the number of letters that a string shares with each word, regardless of position.

A feature is a hash of a letter and its occurrence number (the second e). Hash collisions only loosen the bound.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from scm import limits
from scm.bits import IntrinsicDefinition, count_trailing_zeros
from scm.jit import jit_kernel, jit_routine
from scm.lexicon.words import Lexicon

NO_FEATURE = -1
VECTOR_WIDTH = 64  # the padding that `select_indices` needs after its values
MAX_SHARED_COUNT = 255

_FEATURE_COUNT = 96
_OCCURRENCE_STRIDE = 37  # between the features of a letter's successive occurrences


class FeatureIndex(NamedTuple):
    """The features of every word of a lexicon."""

    has_feature: np.ndarray  # 0 or 1, by feature and word
    length_starts: np.ndarray  # by length: the index of the first word of at least that length


@lru_cache(maxsize=2)
def build_feature_index(lexicon: Lexicon) -> FeatureIndex:
    """Build the index that `count_shared_features` reads."""
    features = compute_features(lexicon.letters)
    words, positions = np.nonzero(features != NO_FEATURE)
    has_feature = np.zeros((_FEATURE_COUNT, len(lexicon)), np.uint8)
    has_feature[features[words, positions], words] = 1
    return FeatureIndex(has_feature, np.searchsorted(lexicon.lengths, np.arange(2 * limits.STRING_LETTERS + 2)))


@jit_kernel
def compute_features(letters: np.ndarray) -> np.ndarray:
    """Compute the feature of each letter in each row of `letters`; NO_FEATURE for a negative code."""
    features = np.empty(letters.shape, np.int8)
    for row in range(len(letters)):
        for position, letter in enumerate(letters[row]):
            occurrence = 0
            for earlier in range(position if letter >= 0 else 0):
                occurrence += letters[row, earlier] == letter
            feature = (letter + occurrence * _OCCURRENCE_STRIDE) % _FEATURE_COUNT
            features[row, position] = feature if letter >= 0 else NO_FEATURE
    return features


@jit_routine
def count_shared_features(has_feature: np.ndarray, features: np.ndarray, start: int, counts: np.ndarray) -> None:
    """Fill `counts` with the number of `features` that each word has, from the word at index `start` on."""
    for word in range(len(counts)):
        counts[word] = 0
    for feature in features:
        if feature != NO_FEATURE:
            flags = has_feature[feature, start:]
            for word in range(len(counts)):
                counts[word] += flags[word]


@jit_routine
def select_indices(
    values: np.ndarray, start: int, stop: int, min_value: int, max_value: int, indices: np.ndarray
) -> int:
    """Fill `indices` with those in [start, stop) whose value is in [min_value, max_value]; return their count.

    `values` must be contiguous bytes, with `VECTOR_WIDTH` bytes of padding after `stop`.
    """
    if not 0 <= min_value <= max_value:
        return 0
    count = 0
    for offset in range(start, stop, VECTOR_WIDTH):
        mask = _compare_vector(values.ctypes.data + offset, min_value, max_value)
        if stop - offset < VECTOR_WIDTH:
            mask &= (1 << (stop - offset)) - 1
        while mask:
            indices[count] = offset + count_trailing_zeros(mask)
            count += 1
            mask &= mask - 1
    return count


@intrinsic
def _compare_vector(
    typing_context: object, address: types.Integer, min_value: types.Integer, max_value: types.Integer
) -> IntrinsicDefinition:
    """Return a bit for each of the 64 bytes from `address` on that lies in [min_value, max_value]."""

    def generate_code(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> ir.Value:
        byte_type = ir.IntType(8)
        vector_type = ir.VectorType(ir.IntType(8), VECTOR_WIDTH)

        def broadcast_byte(value: ir.Value) -> ir.Value:
            vector = builder.insert_element(vector_type(None), builder.trunc(value, byte_type), ir.IntType(32)(0))
            return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), VECTOR_WIDTH)(None))

        vector = builder.load(builder.inttoptr(arguments[0], vector_type.as_pointer()), align=1)
        lower, upper = map(broadcast_byte, arguments[1:])
        flags = builder.and_(builder.icmp_unsigned(">=", vector, lower), builder.icmp_unsigned("<=", vector, upper))
        return builder.bitcast(flags, ir.IntType(VECTOR_WIDTH))

    return types.int64(types.intp, types.int64, types.int64), generate_code
