"""The stem that a prime shares with its target."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.morphology import load_morphology
from scm.lexicon.words import Lexicon


class Derivation(NamedTuple):
    """How a string contains a stem. Both values are NaN if it is the stem itself.

    Attributes
    ----------
    productivity
        That of its affix; see `Affix.productivity`.
    stem_dominance
        The stem's Zipf frequency minus the string's; 0 for a nonword.
    """

    productivity: float
    stem_dominance: float


_BARE_STEM = Derivation(np.nan, np.nan)
_COLUMNS = ["stem", *(f"{side}_{name}" for side in ("prime", "target") for name in Derivation._fields)]


def find_shared_stems(lexicon: Lexicon, primes: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
    """Return a row per pair, with its `stem` ("" for none) and the fields of each side's `Derivation`.

    Of several shared stems, the one whose weaker affix is the most productive is taken.
    """
    morphology = load_morphology(lexicon)

    @cache
    def list_derivations(string: str) -> dict[str, Derivation]:
        derivations = {string: _BARE_STEM}
        frequency = lexicon.get_frequency(string)
        for split in sorted(morphology.list_splits(string), key=lambda split: split.affix.productivity):
            dominance = np.log10(lexicon.get_frequency(split.stem) / frequency) if frequency else 0.0
            derivations[split.stem] = Derivation(split.affix.productivity, float(dominance))
        return derivations

    rows = []
    for prime, target in zip(primes, targets, strict=True):
        prime_derivations = list_derivations(prime) if prime != target else {}
        target_derivations = list_derivations(target)
        candidates = [
            (stem, derivation, target_derivations[stem])
            for stem, derivation in prime_derivations.items()
            if stem in target_derivations
        ]
        stem, in_prime, in_target = max(candidates, key=_rank_candidate, default=("", _BARE_STEM, _BARE_STEM))
        rows.append((stem, *in_prime, *in_target))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _rank_candidate(candidate: tuple[str, Derivation, Derivation]) -> float:
    _, *derivations = candidate
    return float(np.nanmin([derivation.productivity for derivation in derivations]))
