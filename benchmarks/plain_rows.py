"""The row operations of `scm.embeddings.simd` as plain Numba loops: the baseline for its intrinsics.

The loops have fastmath, so that their sums are vectorised, and a row length that is known at compile time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numba
import numpy as np
from numba.extending import register_jitable

from scm.embeddings import sgd
from scm.embeddings.negatives import draw_negative
from scm.embeddings.neural import compute_learning_rate

jit_fast = register_jitable(fastmath=True, error_model="numpy", forceinline=True)


@jit_fast
def permute_row(source, indices, destination):
    """Write `source.values[indices]` to `destination`."""
    for dimension in range(len(destination.values)):
        destination.values[dimension] = source.values[indices[dimension]]


@jit_fast
def train_target(focus, output, label, rate):
    """Take one gradient step on a pair of rows."""
    score = np.float32(0)
    for dimension in range(len(focus.values)):
        score += focus.values[dimension] * output.values[dimension]
    step = rate * (label - sgd._look_up_logistic(score))
    for dimension in range(len(focus.values)):
        previous_focus = focus.values[dimension]
        previous_output = output.values[dimension]
        focus.values[dimension] = previous_focus + step * previous_output
        output.values[dimension] = previous_output + step * previous_focus


@numba.njit(nogil=True, error_model="numpy")
def train_slice(state, text, epoch, document, start, stop, window_count):
    """Train as `sgd._train_slice` does, on the same targets in the same order, with trainable outputs."""
    radius = len(state.permutations) // 2
    focus = state.scratch_rows[0]
    buffer = state.scratch_rows[1]
    for window in range(start, stop):
        if window == epoch.window_offsets[document + 1]:
            document += 1
        preceding = window - epoch.window_offsets[document]
        first = radius - min(preceding, radius)
        end = radius + min(epoch.window_offsets[document + 1] - window - 1, radius)
        position = epoch.text_offsets[document] + preceding
        rate = np.float32(compute_learning_rate(state.initial_rate, window / window_count))
        for offset in range(first, end):
            if offset == first:
                permute_row(state.inputs[text[position]], state.inverses[offset], focus)
            elif state.group_ends[offset - 1] == offset:
                permute_row(focus, state.transitions[offset], buffer)
                focus, buffer = buffer, focus
            context = text[position + offset - radius + (offset >= radius)]
            train_target(focus, state.outputs[context], np.float32(1), rate)
            for negative in range(state.negative_count):
                draw_index = (window * 2 * radius + offset) * state.negative_count + negative
                target = draw_negative(state.sampler, context, draw_index)
                train_target(focus, state.outputs[target], np.float32(0), rate)
        if first < end:
            permute_row(focus, state.permutations[end - 1], state.inputs[text[position]])


@contextmanager
def replace_intrinsics() -> Iterator[None]:
    """Make `sgd` train with the plain loops."""
    with patch.object(sgd, "_train_slice", train_slice):
        yield
