"""The literal simulator: every letter node and every word node, in every cycle."""

import numpy as np

from scm.jit import jit_kernel
from scm.models.spatial.letter_level import reset_letters, summarize_letters, update_letters
from scm.models.spatial.network import NO_WORD, Network, State, Trials, get_stimulus, is_length_allowed
from scm.models.spatial.parameters import Constants
from scm.models.spatial.readout import start_readout, store_readout, update_readout
from scm.models.spatial.receivers import connect_words, index_positions
from scm.models.spatial.word_level import reset_word, set_input, update_words


@jit_kernel
def run_trial(
    p: Constants,
    network: Network,
    competitors: np.ndarray,
    trials: Trials,
    trial: int,
    state: State,
    outcome: np.ndarray,
) -> None:
    """Simulate `trial` on its pinned word and all `competitors`, and store its readout in `outcome`."""
    target_frame = trials.frames.shape[1] - 1
    pinned_word = trials.pinned_words[trial]
    target = get_stimulus(p, network, trials, trial, target_frame)
    node_count = 0
    if pinned_word != NO_WORD:
        reset_word(network, state, 0, pinned_word)
        node_count = 1
    if not trials.has_references:
        for word in competitors:
            if word != pinned_word and is_length_allowed(p, network.lengths[word], target):
                reset_word(network, state, node_count, word)
                node_count += 1

    word_sum = 0.0
    for frame in range(target_frame + 1):
        stimulus = get_stimulus(p, network, trials, trial, frame)
        reset_letters(network, stimulus, state, 0.0)
        index_positions(stimulus, state)
        connect_words(p, network, stimulus, state, 0, node_count, True)
        readout = start_readout()
        for cycle in range(trials.durations[trial, frame]):
            # Synchronous update: both levels read cycle t-1.
            presented = summarize_letters(stimulus, state).total if p.letter_word_inhibition else len(stimulus.letters)
            for node in range(node_count):
                set_input(p, network, stimulus, state, node, presented)
            update_letters(p, network, stimulus, state, node_count)
            words = update_words(p, state, node_count, word_sum, cycle)
            word_sum = words.word_sum
            if frame == target_frame:
                readout = update_readout(p, readout, words, summarize_letters(stimulus, state).max_activity)
                if readout.response:
                    break
        store_readout(readout, outcome)
