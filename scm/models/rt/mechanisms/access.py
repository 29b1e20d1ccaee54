"""The mechanisms of access time, and of the head start that a prime's letters give."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd

from scm.lexicon.words import to_code_points
from scm.models.base import LetterWeights
from scm.models.rt.component import Parameter, Prior
from scm.models.rt.features import TrialFeatures
from scm.models.rt.mechanisms.base import Mechanism
from scm.models.rt.response import DecisionInput


@dataclass(frozen=True)
class NetworkAccess(Mechanism):
    """Access time in ms: the network's latency without a prime. Head start: that minus its latency with the prime."""

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Add the network's latency to the access time, and its saving to the head start."""
        return decision_input._replace(
            access_time=decision_input.access_time + features.unprimed_latency,
            head_start=decision_input.head_start + features.unprimed_latency - features.network_run.latency,
        )


@dataclass(frozen=True)
class SharedLetterPriming(Mechanism):
    """Head start in ms: rate * (clip(duration, onset, offset) - onset) * overlap ** exponent.

    `duration` is the prime's, and `overlap` is the fraction of its letters that occur in the target.
    """

    rate: Annotated[
        float,
        Parameter(
            "shared_letter_priming",
            "Head start per ms, from 40 to 60, of a prime whose letters are all in the target",
            maximum=5,
            prior=Prior(mean=0.0, sd=0.75),
        ),
    ]

    onset: ClassVar[int] = 40
    offset: ClassVar[int] = 60
    exponent: ClassVar[int] = 3

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Add to the head start."""
        duration = np.where(features.network_run.is_primable, features.task.get_prime_durations(features.trials), 0)
        effective_duration = duration.clip(self.onset, self.offset) - self.onset
        overlap = compute_letter_overlap(features.trials, features.network.letter_weights)
        head_start = self.rate * (effective_duration * overlap**self.exponent)
        return decision_input._replace(head_start=decision_input.head_start + head_start)


def compute_letter_overlap(trials: pd.DataFrame, letter_weights: LetterWeights) -> np.ndarray:
    """Return the fraction of each prime's letters that occur in its target.

    Any other symbol counts with its look-alike weight for the target's letter at the same position.
    """
    primes = to_code_points(trials["prime"].tolist())
    targets = to_code_points(trials["target"].tolist())
    is_letter = primes > 0  # 0 pads the shorter strings
    is_shared = np.zeros(primes.shape, bool)
    for target_letters in targets.T:
        is_shared |= primes == target_letters[:, None]
    letter_scores = np.maximum(_look_up_weights(primes, targets, letter_weights), is_shared & is_letter)
    return letter_scores.sum(axis=1) / is_letter.sum(axis=1).clip(1)


def _look_up_weights(primes: np.ndarray, targets: np.ndarray, letter_weights: LetterWeights) -> np.ndarray:
    """Return the look-alike weight of each code point in `primes` for the one at its position in `targets`."""
    symbols = np.flatnonzero(np.bincount(primes.ravel()))
    letters = np.flatnonzero(np.bincount(targets.ravel()))
    weight_table = letter_weights("".join(map(chr, symbols.clip(1))), "".join(map(chr, letters.clip(1))))
    weight_table = np.where(np.outer(symbols > 0, letters > 0), weight_table, 0)

    width = min(primes.shape[1], targets.shape[1])
    symbol_indices = np.searchsorted(symbols, primes[:, :width])
    letter_indices = np.searchsorted(letters, targets[:, :width])
    weights = np.zeros(primes.shape)
    weights[:, :width] = weight_table[symbol_indices, letter_indices]
    return weights
