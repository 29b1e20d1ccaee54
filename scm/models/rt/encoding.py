"""The deterministic part of a trial: the network's time, and the evidence about the target."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.words import to_code_points
from scm.models.base import LetterWeights, Model
from scm.models.published import prepare_simulation
from scm.models.rt.evidence import compute_terms
from scm.models.spatial import readout
from scm.models.spatial.network import NO_WORD, Trials
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.simulator import Simulator
from scm.models.tasks import Task

_CONTAINMENT_EXPONENT = 3
_MIN_EXPOSURE, _MAX_EXPOSURE = 40, 60  # the range of prime durations (ms) over which `contained_time` increases


class Encoding(NamedTuple):
    trials: pd.DataFrame  # identified, identified_at, network_time, contained_time, and the row of `terms`: target
    terms: pd.DataFrame

    def append(self, other: "Encoding") -> "Encoding":
        shifted = other.trials.assign(target=other.trials["target"] + len(self.terms))
        trials, terms = pd.concat([self.trials, shifted], ignore_index=True), pd.concat([self.terms, other.terms])
        return Encoding(trials, terms)


def encode_trials(
    model: Model[Parameters],
    trials: pd.DataFrame,
    task: Task,
    letter_weights: LetterWeights,
    jobs: int | None,
    label: str | None,
) -> Encoding:
    """Only a target with a word node (in same-different, a Same target) can have a head start."""
    simulator, encoded = prepare_simulation(model, trials, task, letter_weights)
    has_node = task.is_yes_correct(trials) if task.has_reference else encoded.pinned_words != NO_WORD
    durations = encoded.durations * has_node[:, None]
    if task.has_reference:  # a Different trial takes the network's time without a prime
        durations[:, -1] = encoded.durations[:, -1]
    encoded = encoded._replace(durations=durations)
    outcomes = simulator.compute_outcomes(encoded, jobs, label)
    network_time, is_misidentified = _compute_network_times(simulator, encoded, outcomes, jobs)
    codes, targets = pd.factorize(trials["target"].to_numpy(dtype=object))
    first_rows = np.unique(codes, return_index=True)[1]
    exposure = task.get_prime_durations(trials) * (has_node & ~is_misidentified)
    table = (
        simulator.to_prediction(outcomes)
        .to_frame()[["identified", "identified_at"]]
        .assign(
            target=codes,
            network_time=network_time,
            contained_time=(exposure.clip(_MIN_EXPOSURE, _MAX_EXPOSURE) - _MIN_EXPOSURE)
            * _compute_containment(trials, letter_weights),
        )
    )
    return Encoding(table, compute_terms(model.lexicon, model.context.lexicon, targets.tolist(), outcomes[first_rows]))


def _compute_network_times(
    simulator: Simulator, trials: Trials, outcomes: np.ndarray, jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's latency, and whether its prime caused a response to another word than the target.

    Such a response can be early, but is not access to the target, so the unprimed latency is its lower bound.
    """
    latencies, identified = outcomes[:, readout.LATENCY].copy(), outcomes[:, readout.IDENTIFIED]
    is_primed = trials.durations[:, :-1].any(axis=1)
    is_misidentified = is_primed & (identified != NO_WORD) & (identified != trials.pinned_words)
    if is_misidentified.any():
        rows = np.flatnonzero(is_misidentified)
        unprimed_trials = trials.select_rows(rows)
        unprimed_trials.durations[:, :-1] = 0
        unprimed = simulator.compute_outcomes(unprimed_trials, jobs)
        is_misidentified[rows] = unprimed[:, readout.IDENTIFIED] != identified[rows]
        latencies[rows] = np.maximum(latencies[rows], unprimed[:, readout.LATENCY] * is_misidentified[rows])
    return latencies, is_misidentified


def _compute_containment(trials: pd.DataFrame, letter_weights: LetterWeights) -> np.ndarray:
    """The cubed fraction of the prime's letters that occur in the target, or resemble its letter at that position."""
    primes, targets = (to_code_points(trials[name].tolist()) for name in ("prime", "target"))
    symbols, letters = (np.flatnonzero(np.bincount(points.ravel())) for points in (primes, targets))
    weights = letter_weights(*("".join(map(chr, points.clip(1))) for points in (symbols, letters)))
    weights = weights * (symbols > 0)[:, None] * (letters > 0)
    letter_scores, width = np.zeros(primes.shape), min(primes.shape[1], targets.shape[1])
    letter_scores[:, :width] = weights[
        np.searchsorted(symbols, primes[:, :width]), np.searchsorted(letters, targets[:, :width])
    ]
    is_shared = np.zeros(primes.shape, bool)
    for column in targets.T:
        is_shared |= primes == column[:, None]
    is_letter = primes > 0
    return (
        np.maximum(letter_scores, is_shared & is_letter).sum(axis=1) / is_letter.sum(axis=1).clip(1)
    ) ** _CONTAINMENT_EXPONENT
