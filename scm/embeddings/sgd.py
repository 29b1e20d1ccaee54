"""The paper's stochastic gradient descent, one target at a time. `literal.py` is the reference implementation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import uint64  # Numba does not check unsigned indices for negative values

from scm.embeddings.corpus import Corpus
from scm.embeddings.negatives import Sampler, create_sampler, draw_negative
from scm.embeddings.neural import Network, compute_learning_rate, initialize_network
from scm.embeddings.simd import compute_dot, permute_row, to_aligned_rows, update_rows
from scm.embeddings.spec import Model
from scm.jit import jit_inline, jit_kernel

_OPERATIONS_PER_SLICE = 200_000_000  # targets x dimensions between progress callbacks, which can cancel the run
_TARGET_OVERHEAD = 100  # the fixed cost of a target, in dimensions

# A lookup table, as in word2vec and Semantic Vectors: the logistic function is on every update's critical path.
_TABLE_SIZE = 4096
_MAX_SCORE = np.float32(12)
_LOGISTIC = (1 / (1 + np.exp(-np.linspace(-_MAX_SCORE, _MAX_SCORE, _TABLE_SIZE + 1)))).astype(np.float32)


class _TrainingState(NamedTuple):
    """The vectors, settings and scratch space of one run.

    Applying an offset's inverse permutation to the focus equals applying the permutation to each target.
    """

    inputs: np.ndarray
    outputs: np.ndarray
    permutations: np.ndarray  # one row per offset
    inverses: np.ndarray
    transitions: np.ndarray  # row i converts the focus from the coordinates of offset i - 1 to those of offset i
    group_ends: np.ndarray  # for each offset, the index of the next offset with a different permutation
    sampler: Sampler
    negative_count: int
    initial_rate: float
    freeze_outputs: bool
    targets: np.ndarray  # buffer for one window: each context, followed by its negatives
    labels: np.ndarray  # of `targets`: 1 for a context, 0 for a negative
    scratch_rows: np.ndarray


class _Epoch(NamedTuple):
    """The documents in training order."""

    text_offsets: np.ndarray
    window_offsets: np.ndarray  # windows processed before each document, over all epochs


def train_vectors(corpus: Corpus, model: Model, seed: int, report_progress: Callable[[float], object]) -> np.ndarray:
    """Train one model, and return its input vectors. `report_progress` receives each completed fraction of the run."""
    assert corpus.spool
    network = initialize_network(corpus, model, seed)
    state = _create_state(network, model)
    text_offsets, lengths = corpus.spool.get_document_spans()
    epoch_size = int(lengths.sum())
    window_count = model.epochs * epoch_size
    slice_size = max(_OPERATIONS_PER_SLICE // (len(state.targets) * (model.dimensions + _TARGET_OVERHEAD)), 1)
    for epoch_start in range(0, window_count, epoch_size):
        order = network.rng.permutation(len(lengths))
        epoch = _Epoch(text_offsets[order], np.cumsum(np.append(epoch_start, lengths[order])))
        for start in range(epoch_start, epoch_start + epoch_size, slice_size):
            stop = min(start + slice_size, epoch_start + epoch_size)
            document = int(np.searchsorted(epoch.window_offsets, start, side="right")) - 1
            _train_slice(state, corpus.spool.map_codes(), epoch, document, start, stop, window_count)
            report_progress((stop - start) / window_count)
    return state.inputs["values"][:, : model.dimensions]


def _create_state(network: Network, model: Model) -> _TrainingState:
    """Lay out `network` in the aligned rows that the kernel updates."""
    inputs = to_aligned_rows(network.inputs)
    offset_count = 2 * model.radius
    padding = np.arange(model.dimensions, inputs["values"].shape[1])
    permutations = np.hstack([network.permutations, np.tile(padding, (offset_count, 1))]).astype(np.uint16)
    inverses = np.argsort(permutations).astype(np.uint16)
    differs_from_next = (permutations[1:] != permutations[:-1]).any(axis=1)
    group_ends = np.flatnonzero([*differs_from_next, True]) + 1
    labels = np.tile(np.eye(1, model.negatives + 1, dtype=np.float32)[0], offset_count)
    return _TrainingState(
        inputs=inputs,
        outputs=to_aligned_rows(network.outputs),
        permutations=permutations,
        inverses=inverses,
        transitions=np.take_along_axis(np.roll(permutations, 1, axis=0), inverses, axis=1),
        group_ends=np.repeat(group_ends, np.diff(group_ends, prepend=0)),
        sampler=create_sampler(network.noise_distribution, network.rng),
        negative_count=model.negatives,
        initial_rate=model.rate,
        freeze_outputs=model.freeze_outputs,
        targets=np.zeros(len(labels), uint64),
        labels=labels,
        scratch_rows=to_aligned_rows(np.zeros((3, model.dimensions))),
    )


@jit_kernel
def _train_slice(
    state: _TrainingState, text: np.ndarray, epoch: _Epoch, document: int, start: int, stop: int, window_count: int
) -> None:
    """Train on windows `start` to `stop` of `window_count`. Window `start` lies in `document`."""
    radius = len(state.permutations) // 2
    negative_count = state.negative_count
    focus = state.scratch_rows[0]
    buffer = state.scratch_rows[1]
    for window in range(start, stop):
        if window == epoch.window_offsets[document + 1]:
            document += 1
        preceding = window - epoch.window_offsets[document]
        first = radius - min(preceding, radius)
        end = radius + min(epoch.window_offsets[document + 1] - window - 1, radius)
        position = epoch.text_offsets[document] + preceding
        for offset in range(first, end):
            index = offset * (negative_count + 1)
            distance = offset - radius + (offset >= radius)  # skips the focus itself
            context = text[uint64(position + distance)]
            state.targets[uint64(index)] = context
            for negative in range(negative_count):
                draw_index = (window * 2 * radius + offset) * negative_count + negative
                state.targets[uint64(index + negative + 1)] = draw_negative(state.sampler, context, draw_index)
        rate = np.float32(compute_learning_rate(state.initial_rate, window / window_count))
        source = state.inputs[text[position]]
        indices = state.inverses
        offset = first
        while offset < end:
            permute_row(source, indices[offset].ctypes.data, focus)
            group_end = min(state.group_ends[offset], end)
            _train_targets(state, focus, offset * (negative_count + 1), group_end * (negative_count + 1) - 1, rate)
            source = focus
            indices = state.transitions
            offset = group_end
            focus, buffer = buffer, focus
        if first < end:
            permute_row(source, state.permutations[end - 1].ctypes.data, state.inputs[text[position]])


@jit_inline
def _train_targets(state: _TrainingState, focus: np.void, first: int, last: int, rate: np.float32) -> None:
    """Update `focus` and the output vectors of `state.targets[first : last + 1]` in sequence.

    The loop is software-pipelined. After the update `focus += step * output`, the score of the following target is
    `focus . following + step * (output . following)`, and both dot products are known one iteration earlier.
    """
    targets = state.targets
    outputs = state.outputs
    discarded = state.scratch_rows[2]
    output = outputs[targets[uint64(first)]]
    following = outputs[targets[uint64(min(first + 1, last))]]
    base_score = compute_dot(focus, following)
    overlap = compute_dot(output, following)
    step = np.float32(0)
    index = first
    is_stale = True
    while True:
        if is_stale:  # the first target, or a repeat of the previous one, whose vector has just changed
            step = rate * (state.labels[uint64(index)] - _look_up_logistic(compute_dot(focus, output)))
        destination = discarded if state.freeze_outputs else output
        if index == last:
            update_rows(step, focus, output, destination, output, output)
            return
        index += 1
        is_stale = targets[uint64(index)] == targets[uint64(index - 1)]
        next_step = rate * (state.labels[uint64(index)] - _look_up_logistic(base_score + step * overlap))
        scored = outputs[targets[uint64(min(index + 1, last))]]
        base_score, overlap = update_rows(step, focus, output, destination, following, scored)
        output = following
        following = scored
        step = next_step


@jit_inline
def _look_up_logistic(score: np.float32) -> np.float32:
    """Return 1 / (1 + exp(-score)) from the table."""
    if not abs(score) < _MAX_SCORE:  # also true for NaN, which must not become an index
        return np.float32(score > 0)
    scale = np.float32(_TABLE_SIZE / 2 / _MAX_SCORE)
    centre = np.float32(_TABLE_SIZE / 2 + 0.5)
    return _LOGISTIC[np.uint32(score * scale + centre)]
