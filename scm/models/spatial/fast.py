"""The fast simulator: the equations of `literal`, applied only to the words that can rise above zero.

Which words those are depends on which letters rise, and feedback can raise letters that were not displayed. So a trial
runs under a first assumption, and again if the letters' actual activity admits more words. When it admits none, no word
outside the run could have had an effect, and the result is the literal simulator's.
"""

import numpy as np

from scm.jit import jit_inline, jit_kernel
from scm.models.spatial.candidates import Search, add_candidates, assume_displayed_letters
from scm.models.spatial.coding import count_shared_ends
from scm.models.spatial.dynamics import EXCITATION, FULL_MATCH, INHIBITION, Inputs, compute_full_inputs, run_candidates
from scm.models.spatial.letter_index import LetterIndex
from scm.models.spatial.network import END_BANK_COUNT, NO_WORD, Network, State, Trials, get_stimulus, get_template
from scm.models.spatial.parameters import Constants
from scm.models.spatial.readout import store_readout

# The columns of a row of outcomes after the readout's. They describe the target's competitors.
BEST_MATCH, TRANSPOSED_MATCH, SUMMED_INPUT = range(4, 7)
OUTCOME_COUNT = 7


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
    """Simulate `trials` into the rows of `outcomes`, and return the number of `search.words` in the last trial.

    Adjacent trials with one target share its search: the first `target_count` words stay candidates. A frame mask has a
    bit for each frame of the trial.
    """
    target_frame = trials.frames.shape[1] - 1
    target_flag = 1 << target_frame
    word_count = target_count = 0
    for trial in range(len(outcomes)):
        target = trials.frames[trial, target_frame]
        pinned_word = trials.pinned_words[trial]
        is_new_target = (
            trial == 0
            or target != trials.frames[trial - 1, target_frame]
            or pinned_word != trials.pinned_words[trial - 1]
        )

        # Of the previous trial's candidates, keep only those of an unchanged target.
        if is_new_target:
            target_count = 0
        else:
            for column in range(BEST_MATCH, OUTCOME_COUNT):
                outcomes[trial, column] = outcomes[trial - 1, column]
        for node in range(word_count):
            search.frame_flags[search.words[node]] = target_flag if node < target_count else 0
        word_count = target_count
        if is_new_target and pinned_word != NO_WORD:
            search.words[0] = pinned_word
            search.frame_flags[pinned_word] = target_flag
            word_count = 1

        pending_frame_mask = target_flag if is_new_target else 0
        for frame in range(target_frame + 1):
            assume_displayed_letters(get_stimulus(p, network, trials, trial, frame), search, frame)
            if trials.durations[trial, frame] and trials.frames[trial, frame] != target:
                pending_frame_mask |= 1 << frame

        # Search the pending frames and run, until a run admits no more words.
        needs_run = True
        stops_early = inputs.are_letters_uniform  # filled-in letters nearly always admit more words
        while True:
            for frame in range(target_frame, -1, -1):  # the target first, so that its candidates are the first words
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
                    target_count = word_count
                    is_new_target = False
            if not needs_run:
                break
            readout, pending_frame_mask = run_candidates(
                p, network, trials, trial, state, search, inputs, word_count, target_count, history, stops_early
            )
            store_readout(readout, outcomes[trial])
            needs_run = stops_early and pending_frame_mask != 0
            stops_early = False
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
    """Fill `inputs.target_cache`, and store statistics of the target's competitors in `outcome`.

    A competitor is any other word whose input exceeds its threshold. The statistics are their best match, the best
    match of an anagram with the target's end letters, and their summed input above the threshold.
    """
    best_match = transposed_match = summed_input = 0.0
    for node in range(node_count):
        cached = inputs.target_cache[node]
        word = state.words[node]
        match = state.full_match[node]
        cached[EXCITATION] = inputs.excitation[node]
        cached[INHIBITION] = inputs.inhibition[node]
        cached[FULL_MATCH] = match
        surplus = cached[EXCITATION] - cached[INHIBITION] - network.thresholds[word]
        if word != pinned_word and 0 < surplus < np.inf:
            best_match = max(best_match, match)
            summed_input += surplus
            is_anagram = network.lengths[word] == len(letters) == state.receiver_count[node]
            if is_anagram and count_shared_ends(get_template(network, word), letters) == END_BANK_COUNT:
                transposed_match = max(transposed_match, match)
    outcome[BEST_MATCH] = best_match
    outcome[TRANSPOSED_MATCH] = transposed_match
    outcome[SUMMED_INPUT] = summed_input
