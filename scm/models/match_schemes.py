"""Alternative schemes of letter position coding. Each gives a match of 1 between a word and itself.

A string is encoded as each letter's first index in the template, or -1 if the template lacks it.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations, product
from math import exp
from statistics import NormalDist

import numpy as np
import pandas as pd

from scm.models.base import DataUse, Model
from scm.models.prediction import Prediction
from scm.models.spatial.parameters import Parameters
from scm.models.tasks import Task
from scm.models.validated_range import ValidatedRange

Pattern = tuple[int, ...]
Bigrams = dict[tuple[int, int], float]
_EDGE = -2
_TEMPLATE_CACHE_SIZE = 4096  # words share few patterns of repeated letters

# A bigram's activity, by the index of its second letter minus the index of its first.
_ACTIVITY_BY_OFFSET = {
    "binary_open_bigram": {1: 1.0, 2: 1.0, 3: 1.0},  # Grainger and van Heuven (2003)
    "overlap_open_bigram": {-1: 0.14, 1: 1.0, 2: 0.61, 3: 0.14},  # Grainger et al. (2006)
    "seriol": {1: 1.0, 2: 0.8, 3: 0.4},  # Whitney (2008), with edge bigrams
}
_CALCULATOR_GRADIENT = (1.0, 0.6, 0.36, 0.22)  # powers of 0.6, inferred from the Match Calculator's output
# The SD of a letter's position in the overlap model (Gomez, Ratcliff and Perea, 2008).
_OVERLAP_ASYMPTOTE = 1.544
_OVERLAP_RATE = 1.094


class MatchModel(Model):
    """Priming as the prime's match minus the control's, under the scheme that has the model's name."""

    measures = frozenset({"effect"})
    unit = "match units"
    validated_range = ValidatedRange()
    tasks = frozenset({"lexical_decision", "same_different"})

    def get_data_use(self) -> DataUse:
        """Return Table 4 for the spatial schemes, whose position uncertainty Davis (2010) tuned on it."""
        return DataUse() if self.name in _ALTERNATIVE_SCHEMES else DataUse(fitted=frozenset({"table4"}))

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        """Predict each trial's head start as the match of its prime with its target."""
        matches = np.zeros(len(trials))
        is_primed = task.get_prime_durations(trials) > 0
        if task.has_reference:  # a prime speeds only the Same response
            is_primed &= task.is_yes_correct(trials)
        if is_primed.any():
            primes = trials.loc[is_primed, "prime"].tolist()
            targets = trials.loc[is_primed, "target"].tolist()
            matches[is_primed] = compute_matches(self.name, primes, targets, Parameters())
        return Prediction.from_head_starts(matches)


def _factorize_patterns(primes: Sequence[str], targets: Sequence[str]) -> tuple[np.ndarray, pd.Index]:
    """Return each pair's pattern index, and the distinct (stimulus, template) patterns."""
    patterns = [
        (tuple(map(target.find, prime)), tuple(map(target.find, target)))
        for prime, target in zip(primes, targets, strict=True)
    ]
    return pd.factorize(pd.Series(patterns, dtype=object))


def compute_matches(scheme: str, primes: Sequence[str], targets: Sequence[str], parameters: Parameters) -> np.ndarray:
    """Return the match of each non-empty prime with its target. Only the spatial schemes read `parameters`."""
    if scheme in _ALTERNATIVE_SCHEMES:
        indices, patterns = _factorize_patterns(primes, targets)
        return np.array([_ALTERNATIVE_SCHEMES[scheme](*pattern) for pattern in patterns])[indices]
    from scm.models.spatial.match import compute_spatial_matches  # imports Numba, which the registry does not need

    marking = parameters.end_letter_marking and scheme == "spatial"
    return compute_spatial_matches(primes, targets, parameters.model_copy(update={"end_letter_marking": marking})).value


def _match_slots(stimulus: Pattern, template: Pattern) -> float:
    """Return the fraction of the template's letters that the stimulus has at the same position."""
    return sum(actual == expected for actual, expected in zip(stimulus, template, strict=False)) / len(template)


def _match_bigrams(stimulus: Pattern, template: Pattern, scheme: str) -> float:
    """Return the dot product of the two bigram codes, relative to the template's with itself."""
    expected, squared_norm = _encode_template(template, scheme)
    if not squared_norm:
        return float("nan")
    actual = _encode_bigrams(stimulus, len(template), scheme)
    return sum([weight * actual.get(bigram, 0) for bigram, weight in expected.items()]) / squared_norm


@lru_cache(_TEMPLATE_CACHE_SIZE)
def _encode_template(template: Pattern, scheme: str) -> tuple[Bigrams, float]:
    """Return the template's bigrams and their squared norm."""
    bigrams = _encode_bigrams(template, len(template), scheme)
    return bigrams, sum(weight**2 for weight in bigrams.values())


def _encode_bigrams(letters: Pattern, template_length: int, scheme: str) -> Bigrams:
    """Return the activity of each bigram in `letters`. One that occurs more than once has its maximum."""
    bigrams = {(_EDGE, letters[0]): 1.0, (letters[-1], _EDGE): 1.0} if scheme == "seriol" else {}
    for first, second, activity in _list_position_pairs(len(letters), template_length, scheme):
        bigram = letters[first], letters[second]
        if activity > bigrams.get(bigram, 0):
            bigrams[bigram] = activity
    return bigrams


@cache
def _list_position_pairs(length: int, template_length: int, scheme: str) -> list[tuple[int, int, float]]:
    """List the two indices and the activity of each bigram in a string of `length` letters."""
    if scheme == "seriol_calculator":
        pairs = combinations(range(length), 2)
        return [(first, second, _get_calculator_activity(first, second, template_length)) for first, second in pairs]
    units = product(range(length), _ACTIVITY_BY_OFFSET[scheme].items())
    return [(first, first + offset, activity) for first, (offset, activity) in units if 0 <= first + offset < length]


def _get_calculator_activity(first: int, second: int, template_length: int) -> float:
    """Return a bigram's activity, which falls over the first three positions and for non-adjacent letters."""
    if first == 0 and second == template_length - 1:  # the positions of the template's outer letters
        return 1 - 0.01 * template_length
    return _CALCULATOR_GRADIENT[min(first, 2) + (second - first > 1)]


def _match_overlap(stimulus: Pattern, template: Pattern) -> float:
    """Return the overlap model's match, relative to the template's with itself."""
    return _sum_slot_areas(stimulus, template) / _sum_slot_areas(template, template)


@lru_cache(_TEMPLATE_CACHE_SIZE)
def _sum_slot_areas(letters: Pattern, template: Pattern) -> float:
    """Sum the area that each of `letters` has in the template's slots for that letter."""
    pairs = product(enumerate(letters), enumerate(template))
    return sum(
        _compute_slot_area(position, slot) for (position, actual), (slot, expected) in pairs if actual == expected
    )


@cache
def _compute_slot_area(position: int, slot: int) -> float:
    """Return the area within `slot` of the normal distribution of the letter at `position`."""
    distribution = NormalDist(position, _OVERLAP_ASYMPTOTE * (1 - exp(-(position + 0.5) / _OVERLAP_RATE)))
    return distribution.cdf(slot + 0.5) - distribution.cdf(slot - 0.5)


_ALTERNATIVE_SCHEMES: dict[str, Callable[[Pattern, Pattern], float]] = {
    "absolute": _match_slots,
    **{scheme: partial(_match_bigrams, scheme=scheme) for scheme in (*_ACTIVITY_BY_OFFSET, "seriol_calculator")},
    "overlap": _match_overlap,
}
SCHEMES = ("spatial", "spatial_without_ends", *_ALTERNATIVE_SCHEMES)
