"""The spatial coding network as `scm_rt` runs it: in real time, with slower primes and look-alike letters."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.words import Lexicon
from scm.models.base import LetterWeights
from scm.models.rt.cache import RowCache
from scm.models.rt.component import Parameter, Prior
from scm.models.simulation import prepare_simulation
from scm.models.spatial import fast, readout
from scm.models.spatial.network import NO_WORD, Trials
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.simulator import Simulator
from scm.models.tasks import Task

_STIMULUS_COLUMNS = ["target", "prime", "soa", "reference"]

NETWORK_PARAMETERS = (
    Parameter(
        "power",
        "Contrast enhancement of the match (Eq. 25)",
        maximum=100,
        excludes_minimum=True,
        prior=Prior(mean=Parameters.model_fields["power"].default, sd=0.4),
        resolution=0.05,  # each value costs a simulation of every study, which the folds can then share
    ),
    Parameter(
        "prime_rate",
        "Speed of a prime's letters, as a share of the target's",
        default=0.65,
        maximum=2,
        excludes_minimum=True,
    ),
    Parameter("min_competitor_zipf", "Rarer words take part only as targets", default=2.5, maximum=9),
)


class NetworkParameters(Parameters):
    """The published parameters, and those that `NETWORK_PARAMETERS` adds."""

    interpolates_latency: ClassVar[bool] = True

    prime_rate: float
    min_competitor_zipf: float


class NetworkRun(NamedTuple):
    """The network's results, with an entry for each trial.

    Attributes
    ----------
    latency
        The time in ms from the target's onset until the Yes or the No channel reaches its threshold.
    is_primable
        Whether the prime can advance the target: the target has a word node (in same-different, it is the
        reference), and the prime did not cause the identification of another word.
    identified, identified_at
        The identified word ("" for none), and the cycle in which it was identified.
    best_match, transposed_match, summed_input
        The target's best match with another word, the same among transpositions of its inner letters, and its
        total input to other words. No prime changes these.
    """

    latency: np.ndarray
    is_primable: np.ndarray
    identified: np.ndarray
    identified_at: np.ndarray
    best_match: np.ndarray
    transposed_match: np.ndarray
    summed_input: np.ndarray


@dataclass(frozen=True, eq=False)
class LexicalNetwork:
    """The network for one vocabulary. Words of `lexicon` outside `competitors` have a node only as targets.

    Networks may share a `cache` if they differ only in `parameters`.
    """

    parameters: NetworkParameters
    lexicon: Lexicon
    competitors: Lexicon
    letter_weights: LetterWeights
    cache: RowCache

    def run_trials(self, trials: pd.DataFrame, task: Task, jobs: int | None, label: str | None = None) -> NetworkRun:
        """Return the results of `trials`, simulating those that are not cached."""
        table = self.cache.get_rows(
            key=("network", self.parameters.to_constants(), task),
            inputs=trials.filter(_STIMULUS_COLUMNS),
            compute_rows=lambda stimuli: pd.DataFrame(self._simulate_trials(stimuli, task, jobs, label)._asdict()),
        )
        return NetworkRun(**{name: table[name].to_numpy() for name in NetworkRun._fields})

    def trace_words(self, trials: pd.DataFrame, task: Task) -> pd.DataFrame:
        """Return the word nodes' activities in the one trial of `trials`, with a row per cycle."""
        simulator, encoded = self._prepare_simulation(trials, task)
        words, _ = simulator.trace(encoded)
        return words

    def _prepare_simulation(self, trials: pd.DataFrame, task: Task) -> tuple[Simulator, Trials]:
        return prepare_simulation(self.parameters, self.lexicon, trials, task, self.letter_weights, self.competitors)

    def _simulate_trials(self, trials: pd.DataFrame, task: Task, jobs: int | None, label: str | None) -> NetworkRun:
        simulator, encoded = self._prepare_simulation(trials, task)
        has_node = task.is_yes_correct(trials) if task.has_reference else encoded.pinned_words != NO_WORD
        durations = np.where(has_node[:, None], encoded.durations, 0)
        if task.has_reference:  # a Different trial takes the network's time without a prime
            durations[:, -1] = encoded.durations[:, -1]
        encoded = encoded._replace(durations=durations)

        outcomes = simulator.compute_outcomes(encoded, jobs, label)
        latency, is_misidentified = _correct_misidentifications(simulator, encoded, outcomes, jobs)
        prediction = simulator.to_prediction(outcomes)
        assert prediction.identified is not None and prediction.identified_at is not None
        return NetworkRun(
            latency=latency,
            is_primable=has_node & ~is_misidentified,
            identified=prediction.identified,
            identified_at=prediction.identified_at,
            best_match=outcomes[:, fast.BEST_MATCH],
            transposed_match=outcomes[:, fast.TRANSPOSED_MATCH],
            summed_input=outcomes[:, fast.SUMMED_INPUT],
        )


def _correct_misidentifications(
    simulator: Simulator, trials: Trials, outcomes: np.ndarray, jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each trial's latency, and whether its prime caused a response to another word than the target.

    Such a response can be early, but is not access to the target, so the unprimed latency is its lower bound.
    """
    latencies = outcomes[:, readout.LATENCY].copy()
    identified = outcomes[:, readout.IDENTIFIED]
    is_primed = trials.durations[:, :-1].any(axis=1)
    is_misidentified = is_primed & (identified != NO_WORD) & (identified != trials.pinned_words)
    if is_misidentified.any():
        rows = np.flatnonzero(is_misidentified)
        unprimed_trials = trials.select_rows(rows)
        unprimed_trials.durations[:, :-1] = 0
        unprimed = simulator.compute_outcomes(unprimed_trials, jobs)
        is_misidentified[rows] = unprimed[:, readout.IDENTIFIED] != identified[rows]
        lower_bounds = np.where(is_misidentified[rows], unprimed[:, readout.LATENCY], 0)
        latencies[rows] = np.maximum(latencies[rows], lower_bounds)
    return latencies, is_misidentified
