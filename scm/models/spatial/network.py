"""The simulators' arrays: the network's constants, the trials, and the state."""

from typing import NamedTuple

import numpy as np

from scm.errors import InputError
from scm.jit import jit_inline
from scm.lexicon.words import Lexicon
from scm.models.spatial import equations
from scm.models.spatial.coding import MAX_OFFSET_COUNT, build_closeness_table
from scm.models.spatial.font import count_shared_features
from scm.models.spatial.parameters import Constants

NO_WORD = -1
END_BANK_COUNT = 2
RECEIVER_SOURCE, EXPECTED_SOURCE = range(2)  # the last axis of `State.sources`
VECTOR_WIDTH = 8  # loops over word nodes run to a multiple of this, so that they need no scalar remainder


class Network(NamedTuple):
    """A lexicon under one set of parameters."""

    templates: np.ndarray  # each word's letters
    lengths: np.ndarray
    rest: np.ndarray
    thresholds: np.ndarray  # the input needed to rise above zero
    masking: np.ndarray  # by length
    feature_input: np.ndarray  # by displayed letter and letter node; the last of each is any other symbol
    closeness: np.ndarray  # by stimulus length and distance from the resonating phase


def check_masking_field(p: Constants, lexicon: Lexicon) -> None:
    """Raise `InputError` if the shortest word of `lexicon` has no positive masking field weight."""
    min_length = lexicon.lengths[0]
    if equations.compute_masking_weights(p, min_length) <= 0:
        raise InputError(
            f"w_mf = {p.w_mf:g} leaves words of length {min_length} no masking field weight (Equation 28). "
            f"Keep w_mf under 1/{4 - min_length}, or raise min_length under `vocabulary`."
        )


def build_network(p: Constants, lexicon: Lexicon) -> Network:
    """Compute the constants of the network from the parameters and `lexicon`."""
    check_masking_field(p, lexicon)
    closeness = build_closeness_table(p, p.receiver_cutoff)
    rest = equations.compute_resting_activities(p, lexicon.per_million)
    return Network(
        # One array type for every lexicon, so that the kernel compiles once.
        templates=np.require(lexicon.letters, np.int16, ["C", "W"]),
        lengths=np.require(lexicon.lengths, np.int64, ["C", "W"]),
        rest=rest,
        thresholds=equations.compute_input_thresholds(p, rest),
        masking=equations.compute_masking_weights(p, np.arange(len(closeness))),
        feature_input=equations.compute_feature_input(p, count_shared_features(lexicon.alphabet)),
        closeness=closeness,
    )


class Trials(NamedTuple):
    """Trials encoded for the kernels.

    Each trial is a row of frames, the target last. A frame of duration 0 is not displayed.
    """

    strings: np.ndarray  # letter indices
    string_lengths: np.ndarray
    symbols: np.ndarray  # the same strings as rows of `lookalike_weights`
    lookalike_weights: np.ndarray  # by symbol and letter, 0 for the letter itself; no rows unless letters are graded
    frames: np.ndarray  # rows of `strings`
    durations: np.ndarray
    pinned_words: np.ndarray  # the word that each trial always simulates, as its first node, or NO_WORD
    has_references: bool  # the pinned word is the trial's whole lexicon

    def select_rows(self, rows: np.ndarray) -> "Trials":
        """Return the trials at the indices `rows`."""
        return self._replace(
            frames=self.frames[rows], durations=self.durations[rows], pinned_words=self.pinned_words[rows]
        )


class Stimulus(NamedTuple):
    """What one frame of one trial displays, and the letter channels that it needs."""

    letters: np.ndarray
    symbols: np.ndarray  # empty if look-alike weights do not apply; they apply only to primes
    lookalike_weights: np.ndarray
    closeness: np.ndarray
    letter_step: float  # the letter nodes' `dt`
    target_length: int
    length_field: int  # the target's length whenever anything is displayed
    margin: int  # blank channels on each side, in which feedback can activate letters beyond a short prime
    channel_count: int
    alphabet_size: int  # letter nodes in each channel


@jit_inline
def get_stimulus(p: Constants, network: Network, trials: Trials, trial: int, frame: int) -> Stimulus:
    """Return the stimulus in `frame` of `trial`."""
    string = trials.frames[trial, frame]
    target = trials.frames[trial, -1]
    length = trials.string_lengths[string]
    target_length = trials.string_lengths[target]
    margin = max(target_length - length, 0)
    has_lookalikes = string != target and len(trials.lookalike_weights) > 0
    symbol_count = length if has_lookalikes else 0
    is_target_frame = frame == trials.frames.shape[1] - 1
    return Stimulus(
        letters=trials.strings[string, :length],
        symbols=trials.symbols[string, :symbol_count],
        lookalike_weights=trials.lookalike_weights,
        closeness=network.closeness[length],
        letter_step=p.dt if is_target_frame else p.dt * p.prime_rate,
        target_length=target_length,
        length_field=target_length if length > 0 else 0,
        margin=margin,
        channel_count=length + 2 * margin,
        alphabet_size=len(network.feature_input),
    )


class State(NamedTuple):
    """The variables of the nodes during a trial.

    Word nodes are numbered in the order of their update; `words` gives each one's index in the lexicon.
    """

    words: np.ndarray
    activity: np.ndarray
    rest: np.ndarray
    masking: np.ndarray
    phase: np.ndarray  # the resonating phase: the stimulus position at which the word starts
    receiver_count: np.ndarray
    full_match: np.ndarray  # with the displayed letters fully active
    match: np.ndarray
    bottom_up: np.ndarray  # excitation minus inhibition from the letter level
    sources: np.ndarray  # by node and bank, the end-letter banks first: the receiver's and the expected letter node
    source_weights: np.ndarray  # the receiver's weight
    receivers: np.ndarray  # scratch space: by bank, the assigned stimulus position
    letters: np.ndarray  # by `get_letter_node`
    features: np.ndarray
    feedback: np.ndarray
    letter_positions: np.ndarray  # by letter: a bit for each position of the stimulus that has it
    lookalike_positions: np.ndarray  # by letter: a bit for each position that has a look-alike
    pairs: np.ndarray  # scratch space of `coding`


def create_state(network: Network, trials: Trials) -> State:
    """Allocate a state that is large enough for any of `trials`."""
    capacity = len(network.lengths) + VECTOR_WIDTH
    alphabet_size = len(network.feature_input)
    # The last letter node is always 0, for a bank without a source.
    letter_node_count = 2 * trials.strings.shape[1] * alphabet_size + 1
    return State(
        words=np.empty(capacity, np.int64),
        activity=np.empty(capacity),
        rest=np.empty(capacity),
        masking=np.empty(capacity),
        phase=np.empty(capacity, np.int64),
        receiver_count=np.empty(capacity),
        full_match=np.empty(capacity),
        match=np.empty(capacity),
        bottom_up=np.empty(capacity),
        sources=np.empty((capacity, network.templates.shape[1] + END_BANK_COUNT, 2), np.uint32),
        source_weights=np.empty((capacity, network.templates.shape[1] + END_BANK_COUNT)),
        receivers=np.empty(network.templates.shape[1], np.int64),
        letters=np.zeros(letter_node_count),
        features=np.empty(letter_node_count),
        feedback=np.empty(letter_node_count),
        letter_positions=np.empty(alphabet_size, np.int64),
        lookalike_positions=np.empty(alphabet_size, np.int64),
        pairs=np.empty(MAX_OFFSET_COUNT, np.int64),
    )


@jit_inline
def get_template(network: Network, word: int) -> np.ndarray:
    """Return the letters of `word`."""
    return network.templates[word, : network.lengths[word]]


@jit_inline
def is_length_allowed(p: Constants, length: int, stimulus: Stimulus) -> bool:
    """Return whether words of `length` letters take part in the trial."""
    return length == stimulus.target_length or not p.fixed_length


@jit_inline
def pad_count(node_count: int) -> int:
    """Round `node_count` up to a multiple of `VECTOR_WIDTH`."""
    return (node_count + VECTOR_WIDTH - 1) // VECTOR_WIDTH * VECTOR_WIDTH
