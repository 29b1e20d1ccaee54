"""Detection of the built-in vocabulary that a study's strings come from."""

from collections.abc import Sequence

import numpy as np

from scm.lexicon.builtin import VOCABULARIES
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon

_SAMPLE_SIZE = 2_000


def compute_coverage(vocabulary: VocabularySpec, strings: Sequence[str]) -> float:
    """Return the fraction of `strings` that are words of `vocabulary`, from an evenly spaced sample; 1 for none."""
    lexicon = load_lexicon(vocabulary)
    sample = strings[:: len(strings) // _SAMPLE_SIZE + 1]
    return float(np.mean([lexicon.is_word(lexicon.normalize_string(string)) for string in sample] or [True]))


def detect_vocabulary(strings: Sequence[str], min_coverage: float = 0.4) -> VocabularySpec:
    """Return the default vocabulary if it has `min_coverage` of `strings`, or else the language that has most.

    The default `min_coverage` allows for half of the strings to be nonwords.
    """
    default = VocabularySpec()
    if compute_coverage(default, strings) >= min_coverage:
        return default
    names = {entry.language: name for name, entry in reversed(VOCABULARIES.items())}  # the first of each language
    candidates = [default, *(VocabularySpec(source=name) for name in names.values())]
    return max(candidates, key=lambda vocabulary: compute_coverage(vocabulary, strings))
