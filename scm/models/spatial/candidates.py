"""Find the words that can rise above zero. Any other word has no effect on another node.

A word at or below zero gets no lateral excitation, so it can rise only while its input exceeds a threshold set by its
frequency. That input has an upper bound, which follows from the parameters and from which letter nodes are ever active.
A count of shared letters rules out most words, and those letters' positions the rest.
"""

from typing import NamedTuple

import numpy as np

from scm.jit import jit_inline, jit_routine
from scm.models.spatial import equations
from scm.models.spatial.letter_index import (
    BUCKET_COUNT,
    FIRST_END,
    LAST_END,
    LAST_POSITION,
    LETTER_SCORE,
    LOOKALIKE_BUCKET,
    LOOKALIKE_POSITION,
    LOOKALIKE_SCORE,
    LetterIndex,
    Query,
    Scan,
    create_scan,
    scan_page,
)
from scm.models.spatial.letter_level import get_letter_node, is_blank
from scm.models.spatial.network import Network, State, Stimulus, Trials, is_length_allowed
from scm.models.spatial.parameters import Constants
from scm.models.spatial.receivers import get_lookalike_weight

_PHASE_COUNT = 8  # positions are taken modulo 8, which can only overstate a signal, so that 64 bits hold all phases
_UNREACHABLE = 255  # a minimum score that no word has
_CONTRAST_STEPS = 1024
_SIGNAL, _RECEIVER = range(2)  # the layers of `Search.max_signals`
MAX_LETTER_ACTIVITY, PRESENTED, WORD_SUM = range(3)  # the columns of `Search.history`


class Search(NamedTuple):
    """The candidates of one trial, the activity bounds assumed for each frame, and scratch space."""

    words: np.ndarray
    frame_flags: np.ndarray  # by word: a bit for each frame in which it can rise
    is_active: np.ndarray  # by frame and letter node: ever above zero
    history: np.ndarray  # by frame and cycle; recorded only under `letter_word_inhibition`
    cycle_counts: np.ndarray  # by frame: the number of filled rows of `history`
    peak_inputs: np.ndarray  # by word length and shared letters, over a frame's history
    min_scores: np.ndarray  # by stimulus length, target length, page and shared ends
    has_min_scores: np.ndarray
    contrasts: np.ndarray  # match ** power on a grid, to be read rounded up
    signal_unit: int  # a full signal as an integer, such that a word's sum fits in a byte
    max_signals: np.ndarray  # by layer, letter and bank position modulo 8
    packed_signals: np.ndarray  # a uint64 view of `max_signals`
    end_signals: np.ndarray  # for the first and the last bank, by letter
    scan: Scan


def create_search(p: Constants, network: Network, index: LetterIndex, trials: Trials, state: State) -> Search:
    """Allocate a search that is large enough for any of `trials`."""
    frame_count = trials.frames.shape[1]
    max_length = int(network.lengths[-1])
    length_pairs = (trials.strings.shape[1] + 1,) * 2
    recorded_cycle_count = trials.durations.max() if p.letter_word_inhibition else 0
    max_signals = np.zeros((2, len(network.feature_input), _PHASE_COUNT), np.uint8)
    return Search(
        words=np.empty(len(network.lengths), np.int64),
        frame_flags=np.zeros(len(network.lengths), np.uint8),
        is_active=np.empty((frame_count, len(state.letters)), np.uint8),
        history=np.empty((frame_count, 1 + recorded_cycle_count, 3)),
        cycle_counts=np.zeros(frame_count, np.int64),
        peak_inputs=np.empty((max_length + 1, max_length + 1)),
        min_scores=np.empty((*length_pairs, len(index.starts), 4), np.uint8),
        has_min_scores=np.zeros(length_pairs, bool),
        contrasts=(np.arange(_CONTRAST_STEPS + 2) / _CONTRAST_STEPS) ** p.power,
        signal_unit=255 // max_length,
        max_signals=max_signals,
        packed_signals=max_signals.view("<u8").reshape(2, -1),
        end_signals=np.empty(max_signals.shape[:2]),
        scan=create_scan((trials.strings.shape[1] + 3) * len(network.feature_input)),
    )


@jit_inline
def assume_displayed_letters(stimulus: Stimulus, search: Search, frame: int) -> None:
    """Set the initial bounds: displayed letters reach full activity, others stay at rest, and no word inhibits."""
    for node in range(stimulus.channel_count * stimulus.alphabet_size):
        search.is_active[frame, node] = 0
    for position in range(len(stimulus.letters)):
        search.is_active[frame, get_letter_node(stimulus, position, stimulus.letters[position])] = 1
    record_cycle(search, frame, 0, 1.0, len(stimulus.letters), 0.0)


@jit_inline
def record_cycle(
    search: Search, frame: int, cycle: int, max_letter_activity: float, presented: float, word_sum: float
) -> None:
    """Record the activities in `cycle` of `frame`, from which the input under Equation A2 is bounded."""
    row = search.history[frame, cycle]
    row[MAX_LETTER_ACTIVITY] = max_letter_activity
    row[PRESENTED] = presented
    row[WORD_SUM] = word_sum
    search.cycle_counts[frame] = cycle + 1


@jit_routine
def add_candidates(
    p: Constants, network: Network, index: LetterIndex, stimulus: Stimulus, search: Search, frame: int, word_count: int
) -> tuple[int, bool]:
    """Flag the words that can rise in `frame`. Return the new length of `search.words`, and whether any flag is new."""
    query = _build_query(stimulus, search, frame)
    scan = search.scan
    has_changed = False
    min_scores = search.min_scores[len(stimulus.letters), stimulus.target_length]
    if p.letter_word_inhibition or not search.has_min_scores[len(stimulus.letters), stimulus.target_length]:
        _compute_min_scores(p, network, index, stimulus, search, frame, min_scores)
        search.has_min_scores[len(stimulus.letters), stimulus.target_length] = True
    max_score = LETTER_SCORE * len(stimulus.symbols)
    for bucket in range(BUCKET_COUNT):
        max_score += scan.max_scores[bucket]
    for page in range(len(index.starts) - 1):
        start = index.starts[page]
        length = network.lengths[index.words[start]]
        if min_scores[page, FIRST_END | LAST_END] > min(max_score, LETTER_SCORE * length):
            continue
        for hit in range(scan_page(index, page, length, query, scan, min_scores[page])):
            slot = np.uint64(scan.slots[hit])
            word = np.uint64(index.words[np.uint64(start) + slot])
            shared_count = scan.scores[slot] * (1 / LETTER_SCORE)
            threshold = network.thresholds[word]
            ends = search.end_signals[0, np.uint64(network.templates[word, 0])]
            ends += search.end_signals[1, np.uint64(network.templates[word, np.uint64(length - 1)])]
            # The first bound assumes a receiver for each shared letter; the second counts those within reach.
            signal = min(_sum_at_best_phase(p, network, search, word, length, _SIGNAL), shared_count)
            if _compute_input_bound(p, stimulus, search, length, signal, ends, shared_count) <= threshold:
                continue
            receiver_count = min(_sum_at_best_phase(p, network, search, word, length, _RECEIVER), shared_count)
            can_rise = _compute_input_bound(p, stimulus, search, length, signal, ends, receiver_count) > threshold
            if can_rise and not search.frame_flags[word] >> frame & 1:
                if not search.frame_flags[word]:
                    search.words[word_count] = word
                    word_count += 1
                search.frame_flags[word] |= 1 << frame
                has_changed = True
    return word_count, has_changed


@jit_inline
def _compute_input_bound(
    p: Constants,
    stimulus: Stimulus,
    search: Search,
    length: int,
    signal: float,
    end_letters: float,
    receiver_count: float,
) -> float:
    """Bound the input of a word with at most this `signal`, `end_letters` signal and `receiver_count`."""
    if p.letter_word_inhibition:
        return search.peak_inputs[length, min(int(np.ceil(signal - equations.TOLERANCE)), length)]
    match = min(equations.compute_word_match(p, length, signal, end_letters), 1.0)
    excitation = equations.scale_contrast(p, length, search.contrasts[np.uint64(match * _CONTRAST_STEPS + 1)])
    presented = float(len(stimulus.letters))
    inhibition = equations.compute_inhibition(
        p, length, stimulus.length_field, presented, min(receiver_count, presented)
    )
    return excitation - inhibition + equations.TOLERANCE


@jit_routine
def _compute_min_scores(
    p: Constants,
    network: Network,
    index: LetterIndex,
    stimulus: Stimulus,
    search: Search,
    frame: int,
    min_scores: np.ndarray,
) -> None:
    """Fill `min_scores`: by page and shared ends, the lowest score at which its most frequent word could rise."""
    for page in range(len(index.starts) - 1):
        start = index.starts[page]
        length = network.lengths[index.words[start]]
        threshold = network.thresholds[index.words[start]]
        is_first_page = start == 0 or network.lengths[index.words[start - 1]] != length
        is_allowed = is_length_allowed(p, length, stimulus)
        if is_first_page and is_allowed and p.letter_word_inhibition:
            _compute_peak_inputs(p, network, stimulus, search, frame, length)
        # A look-alike at an end adds its end-letter signal to the score.
        max_score = min(LETTER_SCORE * (length + 2), _UNREACHABLE - 1)
        for ends in range(4):
            end_letters = float((ends & FIRST_END) + (ends >> 1))
            score = 0 if is_allowed else _UNREACHABLE
            if not is_first_page:
                score = max(score, int(min_scores[page - 1, ends]))
            while score <= max_score:
                shared_count = score / LETTER_SCORE
                bound = _compute_input_bound(p, stimulus, search, length, shared_count, end_letters, shared_count)
                if bound > threshold:
                    break
                score += 1
            min_scores[page, ends] = score if score <= max_score else _UNREACHABLE


@jit_inline
def _compute_peak_inputs(
    p: Constants, network: Network, stimulus: Stimulus, search: Search, frame: int, length: int
) -> None:
    """Bound the input of words of `length` letters, by their number of shared letters.

    Under Equation A2 inhibition depends on activity, so the bound is the maximum over the recorded cycles.
    """
    for shared_count in range(length + 1):
        peak = -np.inf
        for cycle in range(search.cycle_counts[frame]):
            row = search.history[frame, cycle]
            max_activity = row[MAX_LETTER_ACTIVITY]
            match = equations.compute_word_match(p, length, shared_count * max_activity, 2 * max_activity)
            inhibition = equations.compute_inhibition(
                p, length, stimulus.length_field, row[PRESENTED], shared_count * max_activity
            )
            lateral = equations.compute_lateral_input(p, 0.0, network.masking[length], row[WORD_SUM])
            peak = max(peak, equations.compute_excitation(p, length, match) - inhibition + lateral)
        search.peak_inputs[length, shared_count] = peak * (1 + np.sign(peak) * equations.TOLERANCE)


@jit_inline
def _build_query(stimulus: Stimulus, search: Search, frame: int) -> Query:
    """Fill the bounds on each letter's score and signals from the letter nodes that are assumed active."""
    buckets = first_buckets = last_buckets = lookalike_count = 0
    last_position = len(stimulus.letters) - 1
    for bucket in range(BUCKET_COUNT):
        search.scan.max_scores[bucket] = 0
    for letter in range(stimulus.alphabet_size):
        search.packed_signals[_SIGNAL, letter] = search.packed_signals[_RECEIVER, letter] = 0
        search.end_signals[0, letter] = search.end_signals[1, letter] = 0.0
    for position in range(-stimulus.margin, stimulus.channel_count - stimulus.margin):
        has_letter = not is_blank(stimulus, position)
        is_first = has_letter and position == 0
        is_last = has_letter and position == last_position
        for letter in range(stimulus.alphabet_size - 1):  # the last node, for other symbols, is in no word
            is_active = search.is_active[frame, get_letter_node(stimulus, position, letter)]
            lookalike_weight = get_lookalike_weight(stimulus, position, letter) if has_letter else 0.0
            if not is_active and not lookalike_weight:
                continue
            bucket = letter % BUCKET_COUNT
            weight = 1.0 if is_active else lookalike_weight
            if is_first:
                search.end_signals[0, letter] = weight
            if is_last:
                search.end_signals[1, letter] = weight
            if is_active:
                search.scan.max_scores[bucket] += LETTER_SCORE
                buckets |= 1 << bucket
                if is_first:
                    first_buckets |= 1 << bucket
                if is_last:
                    last_buckets |= 1 << bucket
            # A look-alike scores at its position, and again in an end-letter bank. A row without weight is overwritten.
            for row_position, row_weight in (
                (position, 2 * lookalike_weight if is_first else lookalike_weight),
                (LAST_POSITION, lookalike_weight if is_last else 0.0),
            ):
                row = search.scan.lookalikes[lookalike_count]
                row[LOOKALIKE_POSITION] = row_position
                row[LOOKALIKE_BUCKET] = bucket
                row[LOOKALIKE_SCORE] = np.ceil(LETTER_SCORE * row_weight)
                lookalike_count += row_weight > 0
            # Only a displayed symbol activates a receiver, in the banks around its position.
            receiver_weight = 1.0 if has_letter and letter == stimulus.letters[position] else lookalike_weight
            for distance in range(-_PHASE_COUNT // 2, _PHASE_COUNT // 2):
                closeness = stimulus.closeness[abs(distance)]
                slot = (position + distance) & (_PHASE_COUNT - 1)
                _update_upper_bound(search, _SIGNAL, letter, slot, receiver_weight * closeness if distance else weight)
                _update_upper_bound(search, _RECEIVER, letter, slot, receiver_weight if closeness > 0 else 0.0)
    return Query(buckets, first_buckets, last_buckets, lookalike_count)


@jit_inline
def _update_upper_bound(search: Search, layer: int, letter: int, slot: int, value: float) -> None:
    """Raise an entry of `search.max_signals` to at least `value`, rounded up to the fixed-point unit."""
    quantized = np.uint8(np.ceil(value * search.signal_unit))
    search.max_signals[layer, letter, slot] = max(search.max_signals[layer, letter, slot], quantized)


@jit_inline
def _sum_at_best_phase(
    p: Constants, network: Network, search: Search, word: np.uint64, length: int, layer: int
) -> float:
    """Compute the highest sum of a layer's bounds over the word's banks, at any phase.

    Each phase is summed in its own byte of a 64-bit integer, which rotates by one byte for each bank.
    """
    sums = np.uint64(0)
    for bank in range(length):
        letter = np.uint64(network.templates[word, np.uint64(length - 1 - bank)])
        sums = (sums >> np.uint64(8) | sums << np.uint64(56)) + search.packed_signals[layer, letter]
    max_sum = np.uint8(sums)
    if p.position_invariance:
        for phase in range(1, _PHASE_COUNT):
            max_sum = max(max_sum, np.uint8(sums >> np.uint64(8 * phase)))
    return max_sum * (1 / search.signal_unit)
