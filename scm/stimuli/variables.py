"""Lexical variables of letter strings, by which targets are selected and matched."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scm.lexicon.distance import compute_neighbourhood_statistics
from scm.lexicon.words import Lexicon


def count_higher_frequency_neighbours(lexicon: Lexicon, strings: Sequence[str]) -> list[int]:
    """Count, for each of `strings`, its substitution neighbours that are more frequent than it."""
    return [
        sum(lexicon.get_frequency(word) > lexicon.get_frequency(string) for word in lexicon.find_neighbours(string))
        for string in strings
    ]


def compute_bigram_frequency(lexicon: Lexicon, strings: Sequence[str]) -> np.ndarray:
    """Compute each string's mean bigram frequency: occurrences per million words, at any position."""
    letters = lexicon.encode(strings)
    totals = _count_bigrams(lexicon)[letters[:, :-1], letters[:, 1:]].sum(axis=1)
    return (totals / [max(len(string) - 1, 1) for string in strings]).round(1)


@lru_cache(maxsize=1)
def _count_bigrams(lexicon: Lexicon) -> np.ndarray:
    """Return a matrix of bigram frequencies by letter code. The last row and column are zero, for the code -1."""
    size = len(lexicon.alphabet) + 1
    rows, columns = np.nonzero(lexicon.letters[:, 1:] >= 0)
    codes = lexicon.letters[rows, columns].astype(int) * size + lexicon.letters[rows, columns + 1]
    return np.bincount(codes, lexicon.per_million[rows], size * size).reshape(size, size)


_FUNCTIONS = {
    "length": lambda lexicon, strings: list(map(len, strings)),
    "frequency": lambda lexicon, strings: [lexicon.get_frequency(string) or np.nan for string in strings],
    "zipf": Lexicon.get_zipf,
    "bigram_frequency": compute_bigram_frequency,
    "n": lambda lexicon, strings: [len(lexicon.find_neighbours(string)) for string in strings],
    "higher_frequency_neighbours": count_higher_frequency_neighbours,
    "old20": lambda lexicon, strings: compute_neighbourhood_statistics(lexicon, strings, jobs=1)["old20"],
}
VARIABLES = tuple(_FUNCTIONS)


def compute_variable(name: str, lexicon: Lexicon, strings: Sequence[str]) -> np.ndarray:
    """Compute the variable `name`, one of `VARIABLES`, for `strings`. A nonword's frequency and Zipf value are NaN."""
    return np.asarray(_FUNCTIONS[name](lexicon, strings) if len(strings) else [])
