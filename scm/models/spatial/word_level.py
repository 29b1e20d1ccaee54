"""Word nodes: their input from the letters, and their competition."""

from typing import NamedTuple

import numpy as np

from scm.jit import jit_inline
from scm.models.spatial import equations
from scm.models.spatial.network import (
    END_BANK_COUNT,
    EXPECTED_SOURCE,
    NO_WORD,
    RECEIVER_SOURCE,
    Network,
    State,
    Stimulus,
    pad_count,
)
from scm.models.spatial.parameters import Constants


class Summary(NamedTuple):
    """The word level's output to the rest of the network."""

    word_sum: float  # Equations 29 and 30
    total: float  # `word_sum` without masking field weights
    identified: int


@jit_inline
def reset_word(network: Network, state: State, node: int, word: int) -> None:
    """Assign `word` to `node`, at its resting activity."""
    state.words[node] = word
    state.activity[node] = state.rest[node] = network.rest[word]
    state.masking[node] = network.masking[network.lengths[word]]


@jit_inline
def set_input(
    p: Constants, network: Network, stimulus: Stimulus, state: State, node: int | np.uint64, presented: float
) -> None:
    """Set the match and the bottom-up input of `node` from the letter nodes (Equations 15, 16 and 25).

    `presented` counts the displayed letters, or for Equation A2 sums their activity.
    """
    length = network.lengths[np.uint64(state.words[node])]
    receiver_signal = 0.0
    end_letters = 0.0
    if p.end_letter_marking:
        for slot in range(END_BANK_COUNT):
            end_letters += _read_bank(state, node, np.uint64(slot))
    for bank in range(length):
        receiver_signal += _read_bank(state, node, np.uint64(END_BANK_COUNT + bank))
    matching = receiver_signal if p.letter_word_inhibition else state.receiver_count[node]
    match = equations.compute_word_match(p, length, receiver_signal, end_letters)
    state.match[node] = match
    inhibition = equations.compute_inhibition(p, length, stimulus.length_field, presented, matching)
    state.bottom_up[node] = equations.compute_excitation(p, length, match) - inhibition


@jit_inline
def _read_bank(state: State, node: int | np.uint64, slot: np.uint64) -> float:
    """Return a bank's signal: that of its winning receiver, or of its letter in the expected channel if stronger."""
    from_receiver = state.source_weights[node, slot] * state.letters[state.sources[node, slot, RECEIVER_SOURCE]]
    from_channel = equations.rectify_activity(state.letters[state.sources[node, slot, EXPECTED_SOURCE]])
    return from_receiver if from_receiver > from_channel else from_channel


@jit_inline
def update_words(p: Constants, state: State, node_count: int, word_sum: float, cycle: int) -> Summary:
    """Advance the first `node_count` word nodes by one cycle, `cycle` cycles after an onset.

    `word_sum` is that of the previous cycle.
    """
    for node in range(pad_count(node_count)):
        activity = state.activity[node]
        net = state.bottom_up[node] + equations.compute_lateral_input(p, activity, state.masking[node], word_sum)
        decay_rate = equations.compute_word_decay_rate(p, activity, state.match[node], cycle)
        state.activity[node] = equations.step_activity(p, p.dt, activity, net, decay_rate, state.rest[node])
    return _summarize_words(p, state, node_count)


@jit_inline
def _summarize_words(p: Constants, state: State, node_count: int) -> Summary:
    """Sum the positive activities, and identify the most active word above `mu`.

    A tie goes to the lower index in the lexicon. Under `identification_waits`, no word is identified while another
    active word has more bottom-up input.
    """
    word_sum = total = 0.0
    identified = NO_WORD
    max_activity = p.mu
    identified_input = max_input = -np.inf
    for node in range(node_count):
        activity = state.activity[node]
        if activity > 0:
            word_sum += state.masking[node] * activity
            total += activity
            if activity > max_activity or (activity == max_activity and state.words[node] < identified):
                identified = state.words[node]
                max_activity = activity
                identified_input = state.bottom_up[node]
            max_input = max(max_input, state.bottom_up[node])
    is_deferred = p.identification_waits and max_input > identified_input + equations.TOLERANCE
    return Summary(word_sum, total, NO_WORD if is_deferred else identified)
