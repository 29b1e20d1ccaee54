"""Present strings to the network, and collect the readouts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.words import Lexicon, to_code_points
from scm.models.decision.race import RESPONSES, UNDECIDED
from scm.models.prediction import Prediction
from scm.models.spatial import fast, readout
from scm.models.spatial.candidates import create_search
from scm.models.spatial.dynamics import CHANNEL_COUNT, create_inputs
from scm.models.spatial.letter_index import index_letters
from scm.models.spatial.network import NO_WORD, Trials, build_network, create_state
from scm.models.spatial.parameters import Parameters
from scm.models.tasks import Frame, Strings
from scm.parallel import WorkerPool

_BATCH_SIZE = 1000
_NO_HISTORY = np.empty((0, 0))
_NO_LOOKALIKE_WEIGHTS = np.empty((0, 0))
_REFERENCE_PER_MILLION = 1.0


class _BatchResult(NamedTuple):
    outcomes: np.ndarray
    last_candidates: np.ndarray  # the words that the last trial simulated


class Simulator:
    """The network with one lexicon and one set of parameters. Strings are in the lexicon's normal form.

    Where trials have `references`, each trial's lexicon is its reference alone, which `lexicon` must hold.
    Words outside `competitors` are simulated only where they are the target.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        parameters: Parameters,
        letter_weights: Callable[[str, str], np.ndarray] | None = None,
        competitors: Lexicon | None = None,
    ) -> None:
        self.lexicon = lexicon
        self._letter_weights = letter_weights
        self._p = parameters.to_constants()
        self._network = build_network(self._p, lexicon)
        self._index = index_letters(lexicon, competitors or lexicon, self._p.min_competitor_zipf)

    @staticmethod
    def create_reference_lexicon(references: Strings) -> Lexicon:
        """Create the lexicon of the same-different task: a temporary node for each reference, word or nonword."""
        return Lexicon.from_frequencies(dict.fromkeys(references, _REFERENCE_PER_MILLION))

    def encode(self, targets: Strings, frames: Sequence[Frame] = (), references: Strings | None = None) -> Trials:
        """Encode trials for the kernels. `frames` precede the target, in order."""
        frames = [*frames, Frame(targets, self._p.max_cycles)]
        displayed = np.concatenate([np.asarray(frame.strings, dtype=object) for frame in frames])
        codes, distinct_strings = pd.factorize(displayed)
        strings = distinct_strings.tolist()
        durations = [np.broadcast_to(frame.durations, len(targets)) for frame in frames]

        # The modulo maps -1, a symbol outside the alphabet, to the last letter node.
        letters = (self.lexicon.encode(strings) % len(self._network.feature_input)).astype(np.int16)
        symbols, weights = (
            self._encode_lookalikes(strings) if self._letter_weights else (letters, _NO_LOOKALIKE_WEIGHTS)
        )

        pinned = targets if references is None else references
        pinned_codes, pinned_strings = pd.factorize(np.asarray(pinned, dtype=object))
        pinned_words = np.array([self.lexicon.find_index(string) for string in pinned_strings], np.int64)
        return Trials(
            strings=letters,
            string_lengths=np.fromiter(map(len, strings), np.int64),
            symbols=symbols,
            lookalike_weights=weights,
            frames=np.column_stack(np.split(codes, len(frames))).astype(np.int64),
            durations=np.column_stack(durations).astype(np.int64),
            pinned_words=pinned_words[pinned_codes],
            has_references=references is not None,
        )

    def _encode_lookalikes(self, strings: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return `strings` as rows of a table of look-alike weights, and that table."""
        assert self._letter_weights
        points = to_code_points(strings)
        used_code_points = np.flatnonzero(np.bincount(points.ravel()))
        symbols = "".join(map(chr, used_code_points.clip(1)))
        alphabet = self.lexicon.alphabet
        is_identical = np.array(list(symbols))[:, None] == np.array(list(alphabet))
        weights = np.where(is_identical, 0.0, self._letter_weights(symbols, alphabet))
        return np.searchsorted(used_code_points, points).astype(np.int16), np.ascontiguousarray(weights)

    def run(
        self,
        targets: Strings,
        frames: Sequence[Frame] = (),
        jobs: int | None = None,
        label: str | None = None,
        references: Strings | None = None,
    ) -> pd.DataFrame:
        """Simulate trials, and return each one's `response`, `latency`, `identified` word and `identified_at` cycle."""
        outcomes = self.compute_outcomes(self.encode(targets, frames, references), jobs, label)
        return self.to_prediction(outcomes).to_frame().drop(columns="correct")

    def run_literally(
        self, targets: Strings, frames: Sequence[Frame] = (), references: Strings | None = None
    ) -> pd.DataFrame:
        """Simulate trials as `run` does, but update every node in every cycle. This is the reference implementation."""
        from scm.models.spatial.literal import run_trial

        trials = self.encode(targets, frames, references)
        state = create_state(self._network, trials)
        outcomes = np.empty((len(targets), fast.OUTCOME_COUNT))
        for trial, outcome in enumerate(outcomes):
            run_trial(self._p, self._network, self._index.words, trials, trial, state, outcome)
        return self.to_prediction(outcomes).to_frame().drop(columns="correct")

    def trace(self, trials: Trials) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Simulate one trial, and return the activities of its word nodes and its Yes and No channels, by cycle."""
        outcomes, words = self._run_batch(trials)
        prime_cycle_count = trials.durations[0, :-1].sum()
        target_cycle_count = max(int(np.ceil(outcomes[0, readout.LATENCY])), 1)
        # The first run gave the size of the history, and the second fills it.
        history = np.empty((prime_cycle_count + target_cycle_count, CHANNEL_COUNT + len(words)))
        self._run_batch(trials, history)
        activities = pd.DataFrame(history[:, CHANNEL_COUNT:], columns=[self.lexicon.words[word] for word in words])
        channels = pd.DataFrame(history[:, :CHANNEL_COUNT], columns=["yes", "no"])
        return activities, channels

    def compute_outcomes(self, trials: Trials, jobs: int | None = None, label: str | None = None) -> np.ndarray:
        """Simulate encoded trials, and return a row for each, with the columns that `readout` and `fast` name."""
        order = np.argsort(trials.frames[:, -1], kind="stable")  # trials with one target share a search

        def run_batch(rows: np.ndarray) -> np.ndarray:
            return self._run_batch(trials.select_rows(rows)).outcomes

        outcomes = np.empty((len(order), fast.OUTCOME_COUNT))
        pool = WorkerPool(jobs)
        batch_count = min(max(len(order) // _BATCH_SIZE, pool.jobs), len(order))
        batches = np.array_split(order, batch_count)
        outcomes[order] = np.concatenate(list(pool.map(run_batch, batches, label)))
        return outcomes

    def to_prediction(self, outcomes: np.ndarray) -> Prediction:
        """Convert the rows of `compute_outcomes` to responses, latencies and identified words."""
        response = outcomes[:, readout.RESPONSE].astype(int)
        identified_at = outcomes[:, readout.IDENTIFIED_AT]
        codes, identified = pd.factorize(outcomes[:, readout.IDENTIFIED].astype(int))
        words = ["" if word == NO_WORD else self.lexicon.words[word] for word in identified.tolist()]
        return Prediction(
            response=np.array(RESPONSES, dtype=object)[response],
            latency=np.where(response == UNDECIDED, np.nan, outcomes[:, readout.LATENCY]),
            identified=np.array(words, dtype=object)[codes],
            identified_at=np.where(identified_at, identified_at, np.nan),
        )

    def _run_batch(self, trials: Trials, history: np.ndarray = _NO_HISTORY) -> _BatchResult:
        p = self._p
        network = self._network
        state = create_state(network, trials)
        search = create_search(p, network, self._index, trials, state)
        inputs = create_inputs(p, network, state)
        outcomes = np.full((len(trials.frames), fast.OUTCOME_COUNT), np.nan)
        word_count = fast.run_trials(p, network, self._index, trials, state, search, inputs, history, outcomes)
        return _BatchResult(outcomes, search.words[:word_count])
