"""Orthographic neighbourhoods by Levenshtein distance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm import limits
from scm.bits import count_set_bits
from scm.errors import InputError
from scm.jit import jit_inline, jit_kernel
from scm.lexicon.shared_letters import (
    MAX_SHARED_COUNT,
    VECTOR_WIDTH,
    build_feature_index,
    compute_features,
    count_shared_features,
    select_indices,
)
from scm.lexicon.words import Lexicon
from scm.parallel import WorkerPool

_NEAREST_COUNT = 20
_BATCH_SIZE = 500
_MAX_DISTANCE = limits.STRING_LETTERS


class Neighbourhood(NamedTuple):
    """The words that are nearest to one string."""

    old20: float  # mean distance to the 20 nearest other words (Yarkoni, Balota & Yap, 2008); NaN if there are fewer
    one_edit: list[str]  # the words at distance 1, in the lexicon's order


def find_neighbourhoods(lexicon: Lexicon, strings: Sequence[str], jobs: int | None = None) -> list[Neighbourhood]:
    """Find the neighbourhood of each of `strings` in `lexicon`."""
    distinct_strings = list(dict.fromkeys(strings))
    index = build_feature_index(lexicon)
    longest = max(distinct_strings, key=len, default="")
    if len(longest) > limits.STRING_LETTERS:
        raise InputError(f"'{longest[:20]}...' exceeds the limit of {limits.STRING_LETTERS} letters.")

    def search_batch(start: int) -> list[Neighbourhood]:
        batch = distinct_strings[start : start + _BATCH_SIZE]
        letters = lexicon.encode(batch)
        lengths = np.fromiter(map(len, batch), np.int64)
        old20, ends, neighbours = _search_words(
            lexicon.letters, *index, len(lexicon.alphabet), letters, lengths, compute_features(letters)
        )
        return [
            Neighbourhood(value, [lexicon.words[word] for word in sorted(neighbours[first:last])])
            for value, first, last in zip(old20.tolist(), [0, *ends.tolist()], ends.tolist(), strict=False)
        ]

    starts = range(0, len(distinct_strings), _BATCH_SIZE)
    batches = WorkerPool(jobs).map(search_batch, starts, "Distances")
    by_string = dict(zip(distinct_strings, (result for batch in batches for result in batch), strict=True))
    return [by_string[string] for string in strings]


def compute_neighbourhood_statistics(lexicon: Lexicon, strings: Sequence[str], jobs: int | None = None) -> pd.DataFrame:
    """Compute each string's `old20`, Coltheart's `n`, and `n_one_edit` (substitutions, additions and deletions)."""
    rows = [
        (old20, sum(len(word) == len(string) for word in one_edit), len(one_edit))
        for string, (old20, one_edit) in zip(strings, find_neighbourhoods(lexicon, strings, jobs), strict=True)
    ]
    return pd.DataFrame(rows, columns=["old20", "n", "n_one_edit"])


def find_transposition_neighbours(lexicon: Lexicon, string: str) -> list[str]:
    """Find the words that equal `string` with two adjacent letters swapped."""
    swaps = (string[:i] + string[i + 1] + string[i] + string[i + 2 :] for i in range(len(string) - 1))
    return [word for word in swaps if word != string and word in lexicon]


@jit_kernel
def _search_words(
    letters: np.ndarray,
    has_feature: np.ndarray,
    length_starts: np.ndarray,
    alphabet_size: int,
    queries: np.ndarray,
    query_lengths: np.ndarray,
    query_features: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Return each query's OLD20, the end of its entries in the list of one-edit neighbours, and that list.

    Words are visited by ascending bag distance (the longer length minus the shared letters), which is a lower bound on
    their distance, until 20 are within the current bound.
    """
    old20 = np.empty(len(queries))
    ends = np.empty(len(queries), np.int64)
    neighbours = [0][:0]  # an empty list whose type Numba can infer
    shared_counts = np.empty(len(letters) + VECTOR_WIDTH, np.uint8)
    candidates = np.empty(len(letters), np.int64)
    match_masks = np.empty(alphabet_size, np.int64)
    histogram = np.empty(_MAX_DISTANCE + 2, np.int64)
    for row, query_length in enumerate(query_lengths):
        match_masks.fill(0)
        histogram.fill(0)
        for position in range(query_length):
            if queries[row, position] >= 0:
                match_masks[queries[row, position]] |= 1 << position
        for bound in range(1, _MAX_DISTANCE + 1):
            settled_count = 0  # words within `bound`, which no unvisited word can displace
            for distance in range(1, bound + 1):
                settled_count += histogram[distance]
            for length in range(max(query_length - bound, 1), query_length + bound + 1):
                if bound > 1 and settled_count >= _NEAREST_COUNT:
                    break
                start = length_starts[length]
                stop = length_starts[length + 1]
                min_shared = max_shared = max(length, query_length) - bound
                if bound == max(abs(length - query_length), 1):  # the first visit to this length
                    count_shared_features(has_feature, query_features[row], start, shared_counts[start:stop])
                    max_shared = MAX_SHARED_COUNT
                candidate_count = select_indices(shared_counts, start, stop, min_shared, max_shared, candidates)
                for word in candidates[:candidate_count]:
                    distance = _compute_levenshtein(match_masks, query_length, letters[word], length)
                    histogram[distance] += 1
                    settled_count += 0 < distance <= bound
                    if distance == 1:
                        neighbours.append(word)
            if settled_count >= _NEAREST_COUNT:
                break
        old20[row] = _average_nearest_distances(histogram)
        ends[row] = len(neighbours)
    return old20, ends, neighbours


@jit_inline
def _compute_levenshtein(match_masks: np.ndarray, query_length: int, word: np.ndarray, length: int) -> int:
    """Compute the distance from the query to `word` by Myers's (1999) bit-vector algorithm.

    `match_masks` has, per letter, a bit for each position in the query.
    """
    vertical_up = -1
    vertical_down = 0
    for position in range(length):
        matches = match_masks[np.uint16(word[position])]
        diagonal_zero = (((matches & vertical_up) + vertical_up) ^ vertical_up) | matches | vertical_down
        horizontal_up = (vertical_down | ~(diagonal_zero | vertical_up)) << 1 | 1
        horizontal_down = (diagonal_zero & vertical_up) << 1
        vertical_up = horizontal_down | ~(diagonal_zero | horizontal_up)
        vertical_down = horizontal_up & diagonal_zero
    query_mask = (1 << query_length) - 1
    return length + count_set_bits(vertical_up & query_mask) - count_set_bits(vertical_down & query_mask)


@jit_inline
def _average_nearest_distances(histogram: np.ndarray) -> float:
    """Average the 20 smallest distances above 0, from the word count at each distance."""
    total = 0
    remaining_count = _NEAREST_COUNT
    for distance in range(1, len(histogram)):
        count = min(histogram[distance], remaining_count)
        total = total + count * distance
        remaining_count = remaining_count - count
    return np.nan if remaining_count else total / _NEAREST_COUNT
