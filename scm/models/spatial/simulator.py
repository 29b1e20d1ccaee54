"""Present strings to the network, and collect the readouts."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from scm.lexicon.words import Lexicon, to_code_points
from scm.models.decision.race import RESPONSES, UNDECIDED
from scm.models.prediction import Prediction
from scm.models.spatial import fast, readout
from scm.models.spatial.candidates import create_search
from scm.models.spatial.dynamics import create_inputs
from scm.models.spatial.letter_index import index_letters
from scm.models.spatial.network import NO_WORD, Trials, build_network, create_state
from scm.models.spatial.parameters import Parameters
from scm.models.tasks import Frame, Strings
from scm.parallel import WorkerPool

_BATCH_SIZE = 1000
_NO_HISTORY = np.empty((0, 0))
_REFERENCE_PER_MILLION = 1.0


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
        self.lexicon, self._letter_weights = lexicon, letter_weights
        self._p = parameters.to_constants()
        self._network = build_network(self._p, lexicon)
        self._index = index_letters(lexicon, competitors or lexicon, self._p.min_competitor_zipf)

    @staticmethod
    def create_reference_lexicon(references: Strings) -> Lexicon:
        """In the same-different task the reference is a temporary word node, alike for words and nonwords."""
        return Lexicon.from_frequencies(dict.fromkeys(references, _REFERENCE_PER_MILLION))

    def encode(self, targets: Strings, frames: Sequence[Frame] = (), references: Strings | None = None) -> Trials:
        frames = [*frames, Frame(targets, self._p.max_cycles)]
        codes, distinct_strings = pd.factorize(
            np.concatenate([np.asarray(frame.strings, dtype=object) for frame in frames])
        )
        strings, rows = distinct_strings.tolist(), np.column_stack(np.split(codes, len(frames))).astype(np.int64)
        # The modulo maps -1, a symbol outside the alphabet, to the last letter node.
        letters = (self.lexicon.encode(strings) % len(self._network.feature_input)).astype(np.int16)
        symbols, weights = self._encode_lookalikes(strings) if self._letter_weights else (letters, _NO_HISTORY)
        pinned_codes, pinned_strings = pd.factorize(
            np.asarray(targets if references is None else references, dtype=object)
        )
        return Trials(
            letters,
            np.fromiter(map(len, strings), np.int64),
            symbols,
            weights,
            rows,
            np.column_stack([np.broadcast_to(frame.durations, len(targets)) for frame in frames]).astype(np.int64),
            np.array([self.lexicon.find_index(string) for string in pinned_strings], np.int64)[pinned_codes],
            references is not None,
        )

    def _encode_lookalikes(self, strings: list[str]) -> tuple[np.ndarray, np.ndarray]:
        assert self._letter_weights
        points = to_code_points(strings)
        used_code_points = np.flatnonzero(np.bincount(points.ravel()))
        symbols, alphabet = "".join(map(chr, used_code_points.clip(1))), self.lexicon.alphabet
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
        """Each trial's `response`, `latency`, `identified` word, and `identified_at` cycle."""
        return (
            self.to_prediction(self.compute_outcomes(self.encode(targets, frames, references), jobs, label))
            .to_frame()
            .drop(columns="correct")
        )

    def run_literally(
        self, targets: Strings, frames: Sequence[Frame] = (), references: Strings | None = None
    ) -> pd.DataFrame:
        """The reference implementation of `run`: updates every node in every cycle."""
        from scm.models.spatial.literal import run_trial

        trials = self.encode(targets, frames, references)
        state, outcomes = create_state(self._network, trials), np.empty((len(targets), fast.OUTCOME_COUNT))
        for trial, outcome in enumerate(outcomes):
            run_trial(self._p, self._network, self._index.words, trials, trial, state, outcome)
        return self.to_prediction(outcomes).to_frame().drop(columns="correct")

    def trace(self, trials: Trials) -> tuple[pd.DataFrame, pd.DataFrame]:
        """One trial's word nodes and its Yes and No channels, with a row per cycle."""
        outcomes, words = self._run_batch(trials)
        cycle_count = trials.durations[0, :-1].sum() + max(int(np.ceil(outcomes[0, readout.LATENCY])), 1)
        history = np.empty((cycle_count, 2 + len(words)))
        self._run_batch(trials, history)
        columns = [self.lexicon.words[word] for word in words]
        return pd.DataFrame(history[:, 2:], columns=columns), pd.DataFrame(history[:, :2], columns=["yes", "no"])

    def compute_outcomes(self, trials: Trials, jobs: int | None = None, label: str | None = None) -> np.ndarray:
        """A row per trial, with the columns that `readout` and `fast` name."""
        order = np.argsort(trials.frames[:, -1], kind="stable")  # trials with one target share a search

        def run_batch(rows: np.ndarray) -> np.ndarray:
            return self._run_batch(trials.select_rows(rows))[0]

        outcomes, pool = np.empty((len(order), fast.OUTCOME_COUNT)), WorkerPool(jobs)
        batches = np.array_split(order, min(max(len(order) // _BATCH_SIZE, pool.jobs), len(order)))
        outcomes[order] = np.concatenate(list(pool.map(run_batch, batches, label)))
        return outcomes

    def to_prediction(self, outcomes: np.ndarray) -> Prediction:
        """Convert the rows of `compute_outcomes` to responses, latencies and identified words."""
        response, identified_at = outcomes[:, readout.RESPONSE].astype(int), outcomes[:, readout.IDENTIFIED_AT]
        codes, identified = pd.factorize(outcomes[:, readout.IDENTIFIED].astype(int))
        words = ["" if word == NO_WORD else self.lexicon.words[word] for word in identified.tolist()]
        return Prediction(
            response=np.array(RESPONSES, dtype=object)[response],
            latency=np.where(response == UNDECIDED, np.nan, outcomes[:, readout.LATENCY]),
            identified=np.array(words, dtype=object)[codes],
            identified_at=np.where(identified_at, identified_at, np.nan),
        )

    def _run_batch(self, trials: Trials, history: np.ndarray = _NO_HISTORY) -> tuple[np.ndarray, np.ndarray]:
        p, network = self._p, self._network
        state = create_state(network, trials)
        search, inputs = create_search(p, network, self._index, trials, state), create_inputs(p, network, state)
        outcomes = np.full((len(trials.frames), fast.OUTCOME_COUNT), -1.0)
        word_count = fast.run_trials(p, network, self._index, trials, state, search, inputs, history, outcomes)
        return outcomes, search.words[:word_count]
