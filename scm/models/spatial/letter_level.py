"""Letter nodes: one for each letter in each channel, driven by features and by feedback from words.

A channel is identified by its position in the stimulus; those of the left margin are negative.
"""

from typing import NamedTuple

import numpy as np

from scm.jit import jit_inline, jit_routine
from scm.models.spatial import equations
from scm.models.spatial.network import Network, State, Stimulus
from scm.models.spatial.parameters import Constants


class LetterSummary(NamedTuple):
    """The letter level's output to the decision stage and to Equation A2."""

    max_activity: float
    total: float  # of the positive activities


@jit_inline
def get_letter_node(stimulus: Stimulus, position: int, letter: int) -> np.uint64:
    """Return the index of the node for `letter` in the channel at `position`.

    It is unsigned, so that Numba omits the check for a negative index on each lookup.
    """
    return np.uint64((stimulus.margin + position) * stimulus.alphabet_size + letter)


@jit_inline
def count_letter_nodes(stimulus: Stimulus) -> int:
    """Count the letter nodes in all channels of `stimulus`."""
    return stimulus.channel_count * stimulus.alphabet_size


@jit_inline
def has_channel(stimulus: Stimulus, position: int) -> bool:
    """Return whether `position` lies within the stimulus or its margins."""
    return 0 <= stimulus.margin + position < stimulus.channel_count


@jit_inline
def is_blank(stimulus: Stimulus, position: int) -> bool:
    """Return whether no letter is displayed at `position`."""
    return not 0 <= position < len(stimulus.letters)


@jit_routine
def reset_letters(network: Network, stimulus: Stimulus, state: State, activity: float) -> None:
    """Load the features of a new stimulus. Displayed letters start at `activity`, and all others at rest."""
    for node in range(count_letter_nodes(stimulus)):
        state.letters[node] = state.features[node] = state.feedback[node] = 0.0
    for position in range(len(stimulus.letters)):
        displayed = stimulus.letters[position]
        state.letters[get_letter_node(stimulus, position, displayed)] = activity
        for letter in range(stimulus.alphabet_size):
            state.features[get_letter_node(stimulus, position, letter)] = network.feature_input[displayed, letter]


@jit_inline
def update_letters(p: Constants, network: Network, stimulus: Stimulus, state: State, node_count: int) -> None:
    """Advance the letter nodes by one cycle, with feedback from the first `node_count` word nodes.

    A word excites each of its letters in the channel where its phase expects that letter (Equation 35).
    """
    for node in range(node_count):
        if state.activity[node] > 0:
            word = state.words[node]
            for bank in range(network.lengths[word]):
                position = state.phase[node] + bank
                if has_channel(stimulus, position):
                    signal = equations.compute_feedback(p, state.activity[node], is_blank(stimulus, position))
                    state.feedback[get_letter_node(stimulus, position, network.templates[word, bank])] += signal
    for node in range(count_letter_nodes(stimulus)):
        state.letters[node] = equations.step_letter_activity(
            p, stimulus.letter_step, state.letters[node], state.features[node], state.feedback[node]
        )
        state.feedback[node] = 0.0


@jit_inline
def summarize_letters(stimulus: Stimulus, state: State) -> LetterSummary:
    """Compute the maximum and the sum of the positive letter activities."""
    max_activity = total = 0.0
    for node in range(count_letter_nodes(stimulus)):
        activity = state.letters[node]
        if activity > 0:
            max_activity = max(max_activity, activity)
            total += activity
    return LetterSummary(max_activity, total)
