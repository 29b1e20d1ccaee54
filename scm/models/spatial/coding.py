"""Spatial coding and superposition matching: the assignment of stimulus letters to a word's receiver banks."""

from typing import NamedTuple

import numpy as np

from scm import limits
from scm.bits import count_set_bits, count_trailing_zeros
from scm.jit import jit_inline, jit_routine
from scm.models.spatial.parameters import Constants

NO_RECEIVER = -1
NO_PHASE = 1000  # of a word that shares no letter with the stimulus: beyond every channel
MAX_OFFSET_COUNT = 2 * limits.STRING_LETTERS


class Superposition(NamedTuple):
    """The summed signal of a word's winning receivers at one phase."""

    signal: float
    assigned_banks: int  # a bitmask, as is `used_positions`
    used_positions: int


class Alignment(NamedTuple):
    """A word's resonating phase, and its superposition there."""

    phase: int
    superposition: Superposition


def compute_receiver_signal(p: Constants, stimulus_length: int | np.ndarray, distance: np.ndarray) -> np.ndarray:
    """Compute the signal of a letter at `distance` from the resonating phase (Equations 1-3).

    signal = exp(-distance ** 2 / sigma), where sigma = sigma_0 + k_sigma * stimulus_length. The paper's results divide
    by sigma, although its Equation 1 has sigma squared.
    """
    sigma = p.sigma_0 + p.k_sigma * stimulus_length
    return np.exp(-(distance**2) / np.maximum(sigma, 1e-9))


def build_closeness_table(p: Constants, cutoff: float) -> np.ndarray:
    """Tabulate a receiver's signal by stimulus length and distance, with 0 for a signal below `cutoff`."""
    signal = compute_receiver_signal(p, np.arange(limits.STRING_LETTERS + 1)[:, None], np.arange(MAX_OFFSET_COUNT + 1))
    signal[:, -1] = 0  # a sentinel beyond the greatest distance of two letters
    return np.where(signal >= cutoff, signal, 0)


@jit_routine
def align_strings(
    template: np.ndarray,
    stimulus: np.ndarray,
    closeness: np.ndarray,
    position_invariance: bool,
    pairs: np.ndarray,
    receivers: np.ndarray,
) -> Alignment:
    """Find the resonating phase of any two strings, and the superposition there.

    `receivers` is filled with the stimulus position assigned to each bank. `pairs` is scratch space.
    """
    offset_count = clear_pairs(pairs, len(template), len(stimulus))
    for bank in range(len(template)):
        receivers[bank] = NO_RECEIVER
        for position in range(len(stimulus)):
            pairs[len(template) - 1 - bank + position] |= np.int64(stimulus[position] == template[bank]) << bank
    phase = find_phase(pairs[:offset_count], len(template), closeness, position_invariance).phase
    best = compute_superposition(pairs[:offset_count], len(template), phase, closeness, receivers[: len(template)])
    return Alignment(phase, best)


@jit_inline
def clear_pairs(pairs: np.ndarray, template_length: int, stimulus_length: int) -> int:
    """Clear `pairs` for two strings, and return the number of offsets between them.

    `pairs` holds the signal-weight differences of Equation 9. For each offset from `1 - template_length`, it has a bit
    for each bank whose letter occurs in the stimulus at that offset.
    """
    offset_count = template_length + stimulus_length - 1
    for index in range(offset_count):
        pairs[index] = 0
    return offset_count


@jit_inline
def find_phase(pairs: np.ndarray, length: int, closeness: np.ndarray, position_invariance: bool) -> Alignment:
    """Find the phase with the highest superposition, for a word of `length` letters (Equations 8 and A1).

    Ties are resolved by the lowest absolute phase, then the lowest phase. Without `position_invariance` it is 0.
    """
    best_phase = NO_PHASE if position_invariance else 0
    best = Superposition(0.0, 0, 0)
    for index in range(len(pairs)):
        phase = index + 1 - length
        is_candidate = pairs[index] != 0 if position_invariance else phase == 0
        if is_candidate:
            candidate = compute_superposition(pairs, length, phase, closeness, pairs[:0])
            if candidate.signal > best.signal or (candidate.signal == best.signal and abs(phase) < abs(best_phase)):
                best_phase = phase
                best = candidate
    return Alignment(best_phase, best)


@jit_inline
def compute_superposition(
    pairs: np.ndarray, length: int, phase: int, closeness: np.ndarray, receivers: np.ndarray
) -> Superposition:
    """Sum the receivers' signals at `phase` (Equation 10).

    Letters are assigned to banks one-to-one, in order of distance from the phase. Unless `receivers` is empty, it gets
    each assigned bank's stimulus position.
    """
    assigned_banks = used_positions = distance = 0
    signal = 0.0
    centre = phase + length - 1
    while closeness[np.uint64(distance)] > 0 and distance <= max(centre, len(pairs) - 1 - centre):
        previous_banks = assigned_banks
        for side in range(-1, 2, 2):
            index = centre + side * distance
            offset = phase + side * distance
            if 0 <= index < len(pairs):
                banks = pairs[np.uint64(index)] & ~assigned_banks & ~_shift_left(used_positions, -offset)
                assigned_banks |= banks
                used_positions |= _shift_left(banks, offset)
                while len(receivers) and banks:
                    receivers[count_trailing_zeros(banks)] = count_trailing_zeros(banks) + offset
                    banks &= banks - 1
        signal += count_set_bits(assigned_banks ^ previous_banks) * closeness[np.uint64(distance)]
        distance += 1
    return Superposition(signal, assigned_banks, used_positions)


@jit_inline
def count_shared_ends(template: np.ndarray, stimulus: np.ndarray) -> int:
    """Count the end letters, first and last, that the two strings share (Equation 16, unweighted)."""
    return int(template[0] == stimulus[0]) + int(template[-1] == stimulus[-1]) if len(stimulus) else 0


@jit_inline
def _shift_left(bits: int, count: int) -> int:
    """Shift `bits` left by `count`, or right if `count` is negative."""
    return bits << count if count >= 0 else bits >> -count
