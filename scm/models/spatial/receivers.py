"""Connect a word's banks to the letters of a stimulus. The competition among receivers is instantaneous."""

import numpy as np

from scm.bits import count_trailing_zeros
from scm.jit import jit_inline, jit_routine
from scm.models.spatial import equations
from scm.models.spatial.coding import NO_PHASE, NO_RECEIVER, clear_pairs, compute_superposition, count_bits, find_phase
from scm.models.spatial.letter_level import get_letter_node, has_channel
from scm.models.spatial.network import END_BANK_COUNT, Network, State, Stimulus, get_template
from scm.models.spatial.parameters import Constants


@jit_inline
def index_positions(stimulus: Stimulus, state: State) -> None:
    """Call at each onset, before `connect_words`."""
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
    return stimulus.lookalike_weights[stimulus.symbols[position], letter] if len(stimulus.symbols) else 0.0


@jit_routine
def connect_words(
    p: Constants, network: Network, stimulus: Stimulus, state: State, start: int, stop: int, stores_sources: bool
) -> None:
    """Set the phase, receiver count and full match of the nodes from `start` to `stop`."""
    last_position = len(stimulus.letters) - 1
    for node in range(start, stop):
        template = get_template(network, state.words[node])
        length = len(template)
        pairs = state.pairs[: clear_pairs(state.pairs, length, len(stimulus.letters))]
        lookalike_banks = 0
        for bank in range(length):
            positions = state.letter_positions[np.uint64(template[bank])]
            lookalike_banks |= state.lookalike_positions[np.uint64(template[bank])] & 1 << bank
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
        count = float(count_bits(assigned_banks))

        # Not in the paper: an unmatched bank takes an unassigned look-alike in the same slot, at that pair's weight.
        while lookalike_banks and stimulus.closeness[abs(phase)] > 0:
            bank, lookalike_banks = count_trailing_zeros(lookalike_banks), lookalike_banks & (lookalike_banks - 1)
            weight = get_lookalike_weight(stimulus, bank, template[bank])
            signal, count = signal + weight * stimulus.closeness[abs(phase)], count + weight
            if stores_sources:
                source = get_letter_node(stimulus, bank, stimulus.letters[bank])
                state.sources[node, END_BANK_COUNT + bank, 0] = source
                state.source_weights[node, END_BANK_COUNT + bank] = weight * stimulus.closeness[abs(phase)]

        end_letters = 0.0
        if last_position >= 0:
            first, last = template[0], template[length - 1]
            end_letters += (stimulus.letters[0] == first) + get_lookalike_weight(stimulus, 0, first)
            end_letters += (stimulus.letters[last_position] == last) + get_lookalike_weight(
                stimulus, last_position, last
            )
        state.phase[node], state.receiver_count[node] = phase, count
        state.full_match[node] = equations.compute_word_match(p, length, signal, end_letters)


@jit_inline
def _store_sources(
    stimulus: Stimulus, state: State, node: int, template: np.ndarray, pairs: np.ndarray, phase: int
) -> None:
    length, no_source, last_position = len(template), len(state.letters) - 1, len(stimulus.letters) - 1
    for bank in range(length):
        state.receivers[bank] = NO_RECEIVER
    compute_superposition(pairs, length, phase, stimulus.closeness, state.receivers)
    for slot in range(END_BANK_COUNT + length):
        if slot < END_BANK_COUNT:
            letter, position = (
                template[slot * (length - 1)],
                slot * last_position if last_position >= 0 else NO_RECEIVER,
            )
            expected = position if last_position >= 0 else NO_PHASE
            weight = get_lookalike_weight(stimulus, position, letter)
        else:
            bank = slot - END_BANK_COUNT
            letter, position, expected = template[bank], state.receivers[bank], phase + bank
            weight = stimulus.closeness[abs(position - expected)] if position != NO_RECEIVER else 0.0
        state.source_weights[node, slot] = weight
        state.sources[node, slot, 0] = state.sources[node, slot, 1] = no_source
        if position != NO_RECEIVER:
            state.sources[node, slot, 0] = get_letter_node(stimulus, position, stimulus.letters[position])
        if has_channel(stimulus, expected):
            state.sources[node, slot, 1] = get_letter_node(stimulus, expected, letter)
