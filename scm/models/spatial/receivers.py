"""Connect a word's banks to the letters of a stimulus. The competition among receivers is instantaneous."""

import numpy as np

from scm.bits import count_set_bits, count_trailing_zeros
from scm.jit import jit_inline, jit_routine
from scm.models.spatial import equations
from scm.models.spatial.coding import NO_PHASE, NO_RECEIVER, clear_pairs, compute_superposition, find_phase
from scm.models.spatial.letter_level import get_letter_node, has_channel
from scm.models.spatial.network import (
    END_BANK_COUNT,
    EXPECTED_SOURCE,
    RECEIVER_SOURCE,
    Network,
    State,
    Stimulus,
    get_template,
)
from scm.models.spatial.parameters import Constants


@jit_inline
def index_positions(stimulus: Stimulus, state: State) -> None:
    """Record the positions at which `stimulus` has each letter or its look-alike, for `connect_words`."""
    for letter in range(stimulus.alphabet_size):
        state.letter_positions[letter] = state.lookalike_positions[letter] = 0
    for position in range(len(stimulus.letters)):
        state.letter_positions[stimulus.letters[position]] |= 1 << position
    for position in range(len(stimulus.symbols)):
        weights = stimulus.lookalike_weights[stimulus.symbols[position]]
        for letter in range(len(weights)):
            state.lookalike_positions[letter] |= np.int64(weights[letter] > 0) << position


@jit_inline
def get_lookalike_weight(stimulus: Stimulus, position: int, letter: int) -> float:
    """Return how much the symbol at `position` resembles `letter`; 0 for the letter itself."""
    return stimulus.lookalike_weights[stimulus.symbols[position], letter] if len(stimulus.symbols) else 0.0


@jit_routine
def connect_words(
    p: Constants, network: Network, stimulus: Stimulus, state: State, start: int, stop: int, stores_sources: bool
) -> None:
    """Set the phase, receiver count and full match of the nodes from `start` to `stop`.

    Call `index_positions` first. With `stores_sources`, also record the letter nodes that `set_input` reads.
    """
    last_position = len(stimulus.letters) - 1
    for node in range(start, stop):
        template = get_template(network, state.words[node])
        length = len(template)
        pairs = state.pairs[: clear_pairs(state.pairs, length, len(stimulus.letters))]
        lookalike_banks = 0
        for bank in range(length):
            positions = state.letter_positions[np.uint64(template[bank])]
            lookalike_banks |= state.lookalike_positions[np.uint64(template[bank])] & (1 << bank)
            while positions:
                pairs[np.uint64(length - 1 - bank + count_trailing_zeros(positions))] |= 1 << bank
                positions &= positions - 1
        phase, (signal, assigned_banks, used_positions) = find_phase(
            pairs, length, stimulus.closeness, p.position_invariance
        )
        lookalike_banks &= ~(assigned_banks | used_positions)
        phase = 0 if lookalike_banks and phase == NO_PHASE else phase
        if stores_sources:
            _store_sources(stimulus, state, node, template, pairs, phase)
        count = float(count_set_bits(assigned_banks))

        # Not in the paper: an unmatched bank takes an unassigned look-alike in the same slot, at that pair's weight.
        while lookalike_banks and stimulus.closeness[abs(phase)] > 0:
            bank = count_trailing_zeros(lookalike_banks)
            lookalike_banks &= lookalike_banks - 1
            weight = get_lookalike_weight(stimulus, bank, template[bank])
            signal += weight * stimulus.closeness[abs(phase)]
            count += weight
            if stores_sources:
                source = get_letter_node(stimulus, bank, stimulus.letters[bank])
                state.sources[node, END_BANK_COUNT + bank, RECEIVER_SOURCE] = source
                state.source_weights[node, END_BANK_COUNT + bank] = weight * stimulus.closeness[abs(phase)]

        end_letters = 0.0
        if last_position >= 0:
            first = template[0]
            last = template[length - 1]
            end_letters += _match_letter(stimulus, 0, first)
            end_letters += _match_letter(stimulus, last_position, last)
        state.phase[node] = phase
        state.receiver_count[node] = count
        state.full_match[node] = equations.compute_word_match(p, length, signal, end_letters)


@jit_inline
def _match_letter(stimulus: Stimulus, position: int, letter: int) -> float:
    """Return 1 if `stimulus` has `letter` at `position`, and otherwise their look-alike weight."""
    return (stimulus.letters[position] == letter) + get_lookalike_weight(stimulus, position, letter)


@jit_inline
def _store_sources(
    stimulus: Stimulus, state: State, node: int, template: np.ndarray, pairs: np.ndarray, phase: int
) -> None:
    """Record the two letter nodes that each bank of `node` reads: its receiver's, and the one its phase expects."""
    length = len(template)
    no_source = len(state.letters) - 1
    last_position = len(stimulus.letters) - 1
    for bank in range(length):
        state.receivers[bank] = NO_RECEIVER
    compute_superposition(pairs, length, phase, stimulus.closeness, state.receivers)
    for slot in range(END_BANK_COUNT + length):
        if slot < END_BANK_COUNT:  # slot 0 is for the first letter, and slot 1 for the last
            letter = template[slot * (length - 1)]
            position = slot * last_position if last_position >= 0 else NO_RECEIVER
            expected = position if last_position >= 0 else NO_PHASE
            weight = get_lookalike_weight(stimulus, position, letter)
        else:
            bank = slot - END_BANK_COUNT
            letter = template[bank]
            position = state.receivers[bank]
            expected = phase + bank
            weight = stimulus.closeness[abs(position - expected)] if position != NO_RECEIVER else 0.0
        state.source_weights[node, slot] = weight
        state.sources[node, slot, RECEIVER_SOURCE] = state.sources[node, slot, EXPECTED_SOURCE] = no_source
        if position != NO_RECEIVER:
            state.sources[node, slot, RECEIVER_SOURCE] = get_letter_node(stimulus, position, stimulus.letters[position])
        if has_channel(stimulus, expected):
            state.sources[node, slot, EXPECTED_SOURCE] = get_letter_node(stimulus, expected, letter)
