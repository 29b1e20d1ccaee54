"""The terms that describe a target, computed from the string and the vocabulary only."""

import re
import unicodedata

import numpy as np
import pandas as pd

from scm.lexicon.substrings import compute_substring_statistics
from scm.lexicon.words import Lexicon
from scm.models.rt.network import NetworkRun

# Each term's range, which covers the lexicon projects' items. Values beyond it are clipped, not extrapolated.
RANGES = {
    "constant": (1, 1),
    "frequency": (1, 6),
    "rarity": (0, 1.5),
    "commonness": (0, 2.5),
    "length": (2, 18),
    "extra_length": (0, 11),
    "shortness": (0, 3),
    "short_common": (0, 1),
    "repeated_letters": (0, 8),
    "double_letters": (0, 3),
    "syllables": (0, 7),
    "diacritics": (0, 3),
    "apostrophe": (0, 1),
    "name": (0, 1),
    "listed": (0, 1),
    "best_match": (0, 0.35),
    "transposition": (0, 1),
    "summed_input": (0, 5),
    "bigram_surprisal": (0, 50),
    "ngram_surprisal": (0, 4.5),
    "ending_surprisal": (0, 6),
    "stem": (0, 5),
    "compound": (0, 6),
    "inflection": (0, 5),
    "suffix": (0, 8),
    "family": (0, 6),
    "lemma": (0, 6),
    "family_by_frequency": (0, 9),
    "shared_beginning": (0, 14),
    "shared_ending": (0, 14),
}
_RARE_ZIPF = 2.5
_COMMON_ZIPF = 3.5
_FUNCTION_WORD_ZIPF = 5
_FUNCTION_WORD_LENGTH = 2
_SHORT_WORD_LENGTH = 5
_LONG_WORD_LENGTH = 7
_WEAK_MATCH = 0.65
_VOWEL_RUN = re.compile("[aeiouyæøаеиоуыэюяαεηιουω][aeiouyæøаеиоуыэюяαεηιουω\u0300-\u036f]*")


def compute_string_terms(lexicon: Lexicon, common_words: Lexicon, targets: list[str]) -> pd.DataFrame:
    """Return a row per target, with `has_node` and the terms that need no network.

    A word of `lexicon` that is not among `common_words` is a name or a possessive.
    """
    zipf = lexicon.get_zipf(targets)
    has_node = ~np.isnan(zipf)
    zipf = np.nan_to_num(zipf)
    lengths = np.fromiter(map(len, targets), int)
    decomposed = [unicodedata.normalize("NFD", target) for target in targets]
    terms = compute_substring_statistics(lexicon, targets).assign(
        constant=1,
        frequency=zipf,
        rarity=_RARE_ZIPF - zipf,
        commonness=zipf - _COMMON_ZIPF,
        length=lengths,
        extra_length=lengths - _LONG_WORD_LENGTH,
        shortness=_SHORT_WORD_LENGTH - lengths,
        short_common=(lengths <= _FUNCTION_WORD_LENGTH) * (zipf - _FUNCTION_WORD_ZIPF).clip(0, 1),
        repeated_letters=lengths - [len(set(target)) for target in targets],
        double_letters=[sum(map(str.__eq__, target, target[1:])) for target in targets],
        syllables=[len(_VOWEL_RUN.findall(target)) for target in decomposed],
        diacritics=np.fromiter(map(len, decomposed), int) - lengths,
        apostrophe=["'" in target for target in targets],
        name=has_node & [target not in common_words for target in targets],
        listed=[not is_known and lexicon.is_listed(target) for target, is_known in zip(targets, has_node, strict=True)],
        family_by_frequency=lambda terms: terms["family"] * zipf.clip(max=6) / 4,
    )
    return _clip_terms(terms).assign(has_node=has_node)


def compute_network_terms(run: NetworkRun, rows: np.ndarray, has_node: np.ndarray) -> pd.DataFrame:
    """Return the terms for a target's similarity to other words, from `rows` of `run`. `has_node` is by row."""
    terms = {
        "best_match": run.best_match[rows] - _WEAK_MATCH,
        "transposition": np.where(has_node, 0, run.transposed_match[rows]),
        "summed_input": np.log1p(10 * run.summed_input[rows]),
    }
    return _clip_terms(pd.DataFrame(terms))


def _clip_terms(terms: pd.DataFrame) -> pd.DataFrame:
    minima, maxima = np.array([RANGES[name] for name in terms]).T
    return pd.DataFrame(terms.to_numpy(float).clip(minima, maxima), columns=terms.columns)
