"""Simulate one trial on its candidate words, with optimizations that preserve the literal simulator's result.

Under most parameters the displayed letters all rise alike, and nothing else rises in their channels. A word's
excitation is then its value at full activity times one gain, unless feedback fills in a letter for it.
"""

from typing import NamedTuple

import numpy as np

from scm.jit import jit_inline, jit_routine
from scm.models.spatial import equations
from scm.models.spatial.candidates import Search, record_cycle
from scm.models.spatial.letter_level import (
    count_letter_nodes,
    get_letter_node,
    reset_letters,
    summarize_letters,
    update_letters,
)
from scm.models.spatial.network import Network, State, Stimulus, Trials, get_stimulus, pad_count
from scm.models.spatial.parameters import Constants
from scm.models.spatial.readout import Readout, start_readout, update_readout
from scm.models.spatial.receivers import connect_words, index_positions
from scm.models.spatial.word_level import reset_word, set_input, update_words

EXCITATION, INHIBITION, FULL_MATCH = range(3)  # the columns of `Inputs.target_cache`
CHANNEL_COUNT = 2  # Yes and No, the first columns of a history


class Inputs(NamedTuple):
    """Each node's input at full letter activity."""

    are_letters_uniform: bool  # under these parameters
    excitation: np.ndarray
    inhibition: np.ndarray
    target_cache: np.ndarray  # excitation, inhibition and match of the target's candidates, shared by its trials
    readers: np.ndarray  # the nodes that need `set_input` come first
    letter_peaks: np.ndarray  # by letter node, in this frame


def create_inputs(p: Constants, network: Network, state: State) -> Inputs:
    """Allocate the inputs for the nodes of `state`."""
    are_confusable = np.count_nonzero(network.feature_input > 0) > len(network.feature_input)
    has_feedback = p.alpha_wl > 0 and not p.feedback_modulation
    capacity = len(state.words)
    return Inputs(
        are_letters_uniform=not (are_confusable or has_feedback or p.letter_word_inhibition),
        excitation=np.empty(capacity),
        inhibition=np.empty(capacity),
        target_cache=np.empty((capacity, 3)),
        readers=np.empty(capacity, np.int64),
        letter_peaks=np.empty(len(state.letters)),
    )


@jit_routine
def compute_full_inputs(
    p: Constants, network: Network, stimulus: Stimulus, state: State, inputs: Inputs, start: int, stop: int
) -> None:
    """Connect the nodes from `start` to `stop` to `stimulus`, and compute their input at full letter activity."""
    index_positions(stimulus, state)
    connect_words(p, network, stimulus, state, start, stop, not inputs.are_letters_uniform)
    for node in range(start, stop):
        length = network.lengths[state.words[node]]
        presented = float(len(stimulus.letters))
        inputs.excitation[node] = equations.compute_excitation(p, length, state.full_match[node])
        inputs.inhibition[node] = equations.compute_inhibition(
            p, length, stimulus.length_field, presented, state.receiver_count[node]
        )
    for node in range(stop, pad_count(stop)):  # stale values there could be subnormal, which is slow
        state.activity[node] = state.rest[node] = 0.0
        state.full_match[node] = state.match[node] = state.bottom_up[node] = 0.0
        state.masking[node] = inputs.inhibition[node] = inputs.excitation[node] = 1.0


@jit_inline
def run_candidates(
    p: Constants,
    network: Network,
    trials: Trials,
    trial: int,
    state: State,
    search: Search,
    inputs: Inputs,
    word_count: int,
    target_count: int,
    history: np.ndarray,
    stops_early: bool,
) -> tuple[Readout, int]:
    """Simulate `trial` on the first `word_count` words of `search`.

    Return the readout, and a mask with a bit for each frame that violated the search's assumptions. The first
    `target_count` words are the target's candidates. Rows of `history`, if any, get each cycle's Yes, No and word
    activities. With `stops_early`, the run ends after the first violating prime frame, and has no readout.
    """
    for node in range(word_count):
        reset_word(network, state, node, search.words[node])
    target_frame = trials.frames.shape[1] - 1
    node_count = word_count
    readout = start_readout()
    word_sum = 0.0
    violated_frame_mask = elapsed = 0
    for frame in range(target_frame + 1):
        if not trials.durations[trial, frame]:
            continue
        stimulus = get_stimulus(p, network, trials, trial, frame)
        cached_count = 0
        if frame == target_frame and not len(history):
            node_count = _drop_inactive_nodes(network, state, search, target_count, node_count, frame)
        if inputs.are_letters_uniform and trials.frames[trial, frame] == trials.frames[trial, target_frame]:
            cached_count = target_count
            for node in range(cached_count):
                cached = inputs.target_cache[node]
                inputs.excitation[node] = cached[EXCITATION]
                inputs.inhibition[node] = cached[INHIBITION]
                state.full_match[node] = cached[FULL_MATCH]
        compute_full_inputs(p, network, stimulus, state, inputs, cached_count, node_count)

        readout = start_readout()
        can_fill = stimulus.margin > 0 and p.alpha_wl > 0
        has_letter_nodes = False
        reader_count = 0
        activated_count = 0
        max_letter_activity = letter_total = 0.0
        for cycle in range(trials.durations[trial, frame]):
            # One activity stands for all uniform letters, until feedback can reach a blank channel.
            if not has_letter_nodes and (not inputs.are_letters_uniform or (can_fill and word_sum > 0)):
                reader_count = _start_letter_nodes(network, stimulus, state, inputs, node_count, max_letter_activity)
                has_letter_nodes = True
            if inputs.are_letters_uniform:
                _scale_inputs(p, state, inputs, node_count, equations.rectify_activity(max_letter_activity))
                features = network.feature_input[0, 0]
                max_letter_activity = equations.step_letter_activity(
                    p, stimulus.letter_step, max_letter_activity, features, 0.0
                )
            if has_letter_nodes:
                if p.letter_word_inhibition:
                    record_cycle(search, frame, cycle, max_letter_activity, letter_total, word_sum)
                presented = letter_total if p.letter_word_inhibition else float(len(stimulus.letters))
                previous_count = activated_count
                activated_count = _step_letter_nodes(
                    p, network, stimulus, state, inputs, node_count, reader_count, presented
                )
                if activated_count > previous_count:
                    reader_count = _add_filled_words(p, network, stimulus, state, inputs, reader_count, node_count)
                if not inputs.are_letters_uniform:
                    max_letter_activity, letter_total = summarize_letters(stimulus, state)
            words = update_words(p, state, node_count, word_sum, cycle)
            word_sum = words.word_sum
            if frame == target_frame:
                readout = update_readout(p, readout, words, equations.rectify_activity(max_letter_activity))
            if elapsed < len(history):
                history[elapsed, 0], history[elapsed, 1] = readout.channels
                for node in range(history.shape[1] - CHANNEL_COUNT):
                    history[elapsed, CHANNEL_COUNT + node] = state.activity[node]
            elapsed += 1
            if readout.response:
                break
        if has_letter_nodes and (_mark_active_letters(stimulus, search, inputs, frame) or p.letter_word_inhibition):
            violated_frame_mask |= 1 << frame
            if stops_early and frame < target_frame:
                break
    return readout, violated_frame_mask


@jit_inline
def _scale_inputs(p: Constants, state: State, inputs: Inputs, node_count: int, letter_activity: float) -> None:
    """Set each node's match and bottom-up input, where every displayed letter has `letter_activity`."""
    gain = equations.enhance_contrast(p, letter_activity)
    for node in range(pad_count(node_count)):
        state.match[node] = letter_activity * state.full_match[node]
        state.bottom_up[node] = gain * inputs.excitation[node] - inputs.inhibition[node]


@jit_inline
def _drop_inactive_nodes(network: Network, state: State, search: Search, start: int, stop: int, frame: int) -> int:
    """At target onset, remove the words that are not above zero and cannot rise again; return the new node count."""
    count = start
    for node in range(start, stop):
        word = state.words[node]
        activity = state.activity[node]
        if activity > 0 or search.frame_flags[word] >> frame & 1:
            reset_word(network, state, count, word)
            state.activity[count] = activity
            count += 1
    return count


@jit_inline
def _start_letter_nodes(
    network: Network, stimulus: Stimulus, state: State, inputs: Inputs, node_count: int, activity: float
) -> int:
    """Start to simulate each letter node, the displayed ones from `activity`; return the number of readers.

    A reader is a word node that computes its input from the letter nodes.
    """
    reset_letters(network, stimulus, state, activity)
    for node in range(count_letter_nodes(stimulus)):
        inputs.letter_peaks[node] = 0.0
    for node in range(node_count):
        inputs.readers[node] = node
    return 0 if inputs.are_letters_uniform else node_count


@jit_routine
def _step_letter_nodes(
    p: Constants,
    network: Network,
    stimulus: Stimulus,
    state: State,
    inputs: Inputs,
    node_count: int,
    reader_count: int,
    presented: float,
) -> int:
    """Update the word inputs and the letter nodes. Return the count of letter nodes that have been above zero."""
    for reader in range(reader_count):
        set_input(p, network, stimulus, state, np.uint64(inputs.readers[reader]), presented)
    update_letters(p, network, stimulus, state, node_count)
    activated_count = 0
    for node in range(count_letter_nodes(stimulus)):
        activity = state.letters[node]
        peak = inputs.letter_peaks[node]
        peak = activity if activity > peak else peak
        inputs.letter_peaks[node] = peak
        activated_count += peak > 0
    return activated_count


@jit_inline
def _mark_active_letters(stimulus: Stimulus, search: Search, inputs: Inputs, frame: int) -> bool:
    """Extend the search's assumptions to the letters that have risen; return whether that changed them."""
    has_changed = False
    for node in range(count_letter_nodes(stimulus)):
        if inputs.letter_peaks[node] > 0 and not search.is_active[frame, node]:
            search.is_active[frame, node] = 1
            has_changed = True
    return has_changed


@jit_routine
def _add_filled_words(
    p: Constants, network: Network, stimulus: Stimulus, state: State, inputs: Inputs, reader_count: int, node_count: int
) -> int:
    """Add to the readers each word that expects a letter in a blank channel where it has risen; return their count."""
    for index in range(reader_count, node_count):
        node = inputs.readers[index]
        peak = 0.0
        word = np.uint64(state.words[node])
        phase = state.phase[node]
        for start in (-stimulus.margin, len(stimulus.letters)):
            for position in range(max(start, phase), min(start + stimulus.margin, phase + network.lengths[word])):
                letter = network.templates[word, np.uint64(position - phase)]
                peak += inputs.letter_peaks[get_letter_node(stimulus, position, letter)]
        if peak > 0:
            connect_words(p, network, stimulus, state, node, node + 1, True)
            inputs.readers[index] = inputs.readers[reader_count]
            inputs.readers[reader_count] = node
            reader_count += 1
    return reader_count
