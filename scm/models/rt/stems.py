"""The stem that a prime shares with its target."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.morphology import load_morphology
from scm.lexicon.words import Lexicon


class SharedStem(NamedTuple):
    """A stem, with the productivity of the affix that each string adds to it: NaN if the string is the bare stem."""

    stem: str
    prime_productivity: float
    target_productivity: float


_NO_STEM = SharedStem("", np.nan, np.nan)


def find_shared_stems(lexicon: Lexicon, primes: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
    """Return a row per pair with the fields of `SharedStem`. `stem` is "" if there is none, or the strings are equal.

    Of several shared stems, the one whose weaker affix is the most productive is taken.
    """
    morphology = load_morphology(lexicon)

    @cache
    def get_productivity_by_stem(string: str) -> dict[str, float]:
        splits = sorted(morphology.list_splits(string), key=lambda split: split.affix.productivity)
        return {string: np.nan} | {split.stem: split.affix.productivity for split in splits}  # the highest stays

    def find_shared_stem(prime: str, target: str) -> SharedStem:
        if prime == target:
            return _NO_STEM
        target_stems = get_productivity_by_stem(target)
        candidates = [
            SharedStem(stem, productivity, target_stems[stem])
            for stem, productivity in get_productivity_by_stem(prime).items()
            if stem in target_stems
        ]
        return max(candidates, key=_get_lower_productivity, default=_NO_STEM)

    rows = [find_shared_stem(prime, target) for prime, target in zip(primes, targets, strict=True)]
    return pd.DataFrame(rows, columns=list(SharedStem._fields))


def _get_lower_productivity(shared_stem: SharedStem) -> float:
    return float(np.fmin(shared_stem.prime_productivity, shared_stem.target_productivity))
