"""The kind of a prime, from the strings and the vocabulary alone. A model's error is measured separately by kind."""

from collections import Counter
from difflib import SequenceMatcher
from enum import StrEnum
from functools import lru_cache

import numpy as np
import pandas as pd

from scm.lexicon.words import Lexicon
from scm.models.rt.stems import find_shared_stems

_MIN_ORDERED_OVERLAP = 0.5
_MIN_UNORDERED_OVERLAP = 0.8  # long unrelated words often share half of their letters
_MIN_AFFIX_PRODUCTIVITY = 0.3  # most chance endings stay below this; see `Affix.productivity`
_MAX_SAMPLE_SIZE = 200  # pairs per condition; it bounds the time that a long list takes


class PrimeKind(StrEnum):
    """A relation of prime and target. A pair has the first kind that applies."""

    NONWORD_TARGET = "nonword_target"
    IDENTITY = "identity"
    SHARED_STEM = "shared_stem"
    WORD_FORM = "word_form"
    NONWORD_FORM = "nonword_form"
    SHARED_EDGE = "shared_edge"  # the first or the last letter, as with a shared affix
    UNRELATED_FORM = "unrelated_form"  # includes semantic and translation primes


def classify_condition(lexicon: Lexicon, trials: pd.DataFrame) -> PrimeKind:
    """Return the most frequent kind among `trials`, which have one `lexicality`, a `prime` and a `target`."""
    if (trials["lexicality"] == "nonword").all():
        return PrimeKind.NONWORD_TARGET
    pairs = sorted(zip(trials["prime"], trials["target"], strict=True))  # the order of `trials` must not matter
    indices = np.linspace(0, len(pairs) - 1, min(len(pairs), _MAX_SAMPLE_SIZE)).round().astype(int)
    counts = Counter(classify_pairs(lexicon, tuple(pairs[index] for index in indices)))
    return max(reversed(PrimeKind), key=counts.__getitem__)  # a tie resolves to the less related kind


@lru_cache(maxsize=256)  # a sweep classifies the same pairs at every point of its grid
def classify_pairs(lexicon: Lexicon, pairs: tuple[tuple[str, str], ...]) -> tuple[PrimeKind, ...]:
    """Return the kind of each of `pairs`, which are a prime and a word target."""
    stems = find_shared_stems(lexicon, [prime for prime, _ in pairs], [target for _, target in pairs])
    weaker_productivities = stems[["prime_productivity", "target_productivity"]].min(axis=1)
    kinds = []
    for (prime, target), productivity in zip(pairs, weaker_productivities, strict=True):
        if prime == target:
            kinds.append(PrimeKind.IDENTITY)
        elif productivity >= _MIN_AFFIX_PRODUCTIVITY:
            kinds.append(PrimeKind.SHARED_STEM)
        elif _is_form_related(prime, target):
            kinds.append(PrimeKind.WORD_FORM if prime in lexicon else PrimeKind.NONWORD_FORM)
        elif prime[:1] == target[0] or prime[-1:] == target[-1]:
            kinds.append(PrimeKind.SHARED_EDGE)
        else:
            kinds.append(PrimeKind.UNRELATED_FORM)
    return tuple(kinds)


def _is_form_related(prime: str, target: str) -> bool:
    """Return whether enough letters are shared, in order or in any order, as a fraction of the mean length."""
    matcher = SequenceMatcher(a=prime, b=target, autojunk=False)
    return matcher.quick_ratio() >= _MIN_UNORDERED_OVERLAP or matcher.ratio() >= _MIN_ORDERED_OVERLAP
