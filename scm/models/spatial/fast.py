"""The fast simulator: the equations of `literal`, applied only to the words that can rise above zero.

Which words those are depends on which letters rise, and feedback can raise letters that were not displayed. So a trial
runs under a first assumption, and again if the letters' actual activity admits more words. When it admits none, no word
outside the run could have had an effect, and the result is the literal simulator's.
"""


import numpy as np

from scm.jit import jit_inline, jit_kernel
from scm.models.spatial.candidates import Search, add_candidates, assume_displayed_letters
from scm.models.spatial.coding import count_shared_ends
from scm.models.spatial.dynamics import Inputs, compute_full_inputs, run_candidates
from scm.models.spatial.letter_index import LetterIndex
from scm.models.spatial.network import NO_WORD, Network, State, Trials, get_stimulus, get_template
from scm.models.spatial.parameters import Constants
from scm.models.spatial.readout import store_readout

BEST_MATCH, TRANSPOSED_MATCH, SUMMED_INPUT, OUTCOME_COUNT = range(4, 8)  # the columns after the readout's


@jit_kernel
def run_trials(
    p: Constants,
    network: Network,
    index: LetterIndex,
    trials: Trials,
    state: State,
    search: Search,
    inputs: Inputs,
    history: np.ndarray,
    outcomes: np.ndarray,
) -> int:
    """Fill `outcomes`; return the last trial's count of `search.words`. Adjacent trials share a target's search."""
    target_frame = trials.frames.shape[1] - 1
    word_count = target_count = 0
    for trial in range(len(outcomes)):
        target, pinned_word = trials.frames[trial, target_frame], trials.pinned_words[trial]
        is_new_target = (
            trial == 0
            or target != trials.frames[trial - 1, target_frame]
            or pinned_word != trials.pinned_words[trial - 1]
        )
        target_count = 0 if is_new_target else target_count
        for node in range(word_count):
            search.frame_flags[search.words[node]] = (node < target_count) << target_frame
        word_count = target_count
        if is_new_target and pinned_word != NO_WORD:
            search.words[0], search.frame_flags[pinned_word], word_count = pinned_word, 1 << target_frame, 1

        pending_frame_mask = is_new_target << target_frame
        for frame in range(target_frame + 1):
            assume_displayed_letters(get_stimulus(p, network, trials, trial, frame), search, frame)
            if trials.durations[trial, frame] and trials.frames[trial, frame] != target:
                pending_frame_mask |= 1 << frame
        needs_run, stops_early = True, inputs.are_letters_uniform  # filled-in letters nearly always admit more words
        while True:
            for frame in range(target_frame, -1, -1):
                stimulus = get_stimulus(p, network, trials, trial, frame)
                if pending_frame_mask >> frame & 1 and not trials.has_references:
                    word_count, has_changed = add_candidates(p, network, index, stimulus, search, frame, word_count)
                    needs_run |= has_changed
                if is_new_target:
                    for node in range(word_count):
                        state.words[node] = search.words[node]
                    compute_full_inputs(p, network, stimulus, state, inputs, 0, word_count)
                    _cache_target_inputs(
                        network, stimulus.letters, state, inputs, word_count, pinned_word, outcomes[trial]
                    )
                    target_count, is_new_target = word_count, False
                elif trial and frame == target_frame and outcomes[trial, BEST_MATCH] < 0:
                    for column in range(BEST_MATCH, OUTCOME_COUNT):
                        outcomes[trial, column] = outcomes[trial - 1, column]
            if not needs_run:
                break
            readout, pending_frame_mask = run_candidates(
                p, network, trials, trial, state, search, inputs, word_count, target_count, history, stops_early
            )
            store_readout(readout, outcomes[trial])
            needs_run, stops_early = stops_early and pending_frame_mask != 0, False
    return word_count


@jit_inline
def _cache_target_inputs(
    network: Network,
    letters: np.ndarray,
    state: State,
    inputs: Inputs,
    node_count: int,
    pinned_word: int,
    outcome: np.ndarray,
) -> None:
    """Fill `inputs.target_cache`, and store in `outcome` statistics of the other words above their threshold."""
    best_match = transposed_match = summed_input = 0.0
    for node in range(node_count):
        cached, word, match = inputs.target_cache[node], state.words[node], state.full_match[node]
        cached[0], cached[1], cached[2] = inputs.excitation[node], inputs.inhibition[node], match
        surplus = cached[0] - cached[1] - network.thresholds[word]
        if word != pinned_word and 0 < surplus < np.inf:
            best_match, summed_input = max(best_match, match), summed_input + surplus
            is_anagram = network.lengths[word] == len(letters) == state.receiver_count[node]
            if is_anagram and count_shared_ends(get_template(network, word), letters) == 2:
                transposed_match = max(transposed_match, match)
    outcome[BEST_MATCH], outcome[TRANSPOSED_MATCH], outcome[SUMMED_INPUT] = best_match, transposed_match, summed_input
