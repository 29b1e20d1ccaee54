"""Substring statistics from a lexicon: spelling probability, embedded words and word family.

Substrings are identified by 64-bit polynomial hashes, so that a table lookup is a search in a sorted array.
"""

import io
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm import cache
from scm.lexicon.words import Lexicon

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NGRAM_ORDER = 4
_NGRAM_BITS = 19
_SMOOTHING = 5.0
_MIN_STEM_LENGTH = 3
_MAX_SUFFIX_LENGTH = 5
_FAMILY_PREFIX_FRACTION = 0.6
_BASE_PROBABILITY = 1 / 40  # of any letter, towards which the unigrams are smoothed
_BOUNDARY = 1  # letter codes start above it; 0 is padding
_TABLE_VERSION = 1


class _Tables(NamedTuple):
    """Sorted hashes of the prefixes and endings of a lexicon with their statistics, and its n-gram counts."""

    prefix_keys: np.ndarray
    prefixes: np.ndarray  # by key: its Zipf frequency as a word (0 if none), word count, and summed frequency
    ending_keys: np.ndarray
    endings: np.ndarray  # by key: its Zipf frequency as a word, word count, and the count in which it follows a word
    ngram_counts: np.ndarray  # by hash: as an n-gram, and as the context of one


def compute_substring_statistics(lexicon: Lexicon, strings: list[str]) -> pd.DataFrame:
    """Compute the substring statistics of `strings`, a row for each.

    `shared_beginning` and `shared_ending` exclude the string's match with itself.
    """
    tables = _load_tables(lexicon)
    lengths = np.fromiter(map(len, strings), np.int64)
    is_word = np.array([string in lexicon for string in strings])
    letters = lexicon.encode(strings)
    parts = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        statistics = _compute_statistics(tables, _to_codes(letters[rows, :length]), is_word[rows])
        parts.append(pd.DataFrame(statistics, index=rows))
    return pd.concat(parts).sort_index()


def _compute_statistics(tables: _Tables, codes: np.ndarray, is_word: np.ndarray) -> dict[str, np.ndarray]:
    """Compute the statistics of strings of one length.

    Column k of each lookup is for the prefix or suffix of length k + 1.
    """
    length = codes.shape[1]
    part_lengths = np.arange(1, codes.shape[1] + 1)
    stem_zipf, prefix_counts, family_frequency = _look_up_prefixes(tables.prefix_keys, tables.prefixes, codes)
    ending_zipf, ending_counts, suffix_counts = _look_up_prefixes(tables.ending_keys, tables.endings, codes[:, ::-1])
    is_stem = (part_lengths >= _MIN_STEM_LENGTH) & (part_lengths < length)
    stem_zipf = stem_zipf * is_stem
    ending_zipf = ending_zipf * is_stem
    stem_length = ((stem_zipf > 0) * part_lengths).max(axis=1)
    # Shifted, so that column k is for the letters that follow the first k + 1.
    remainder_zipf, remainder_counts = (np.roll(values[:, ::-1], -1, axis=1) for values in (ending_zipf, suffix_counts))
    is_suffix = part_lengths <= min(_MAX_SUFFIX_LENGTH, length - 2)
    family_length = min(max(round(_FAMILY_PREFIX_FRACTION * length), _MIN_STEM_LENGTH + 1), length)
    bigram, ngram = _compute_log_probabilities(tables.ngram_counts, codes)
    return {
        "bigram_surprisal": -bigram.sum(axis=1),
        "ngram_surprisal": -ngram.mean(axis=1),
        "ending_surprisal": -ngram[:, -3:].mean(axis=1),
        "stem": stem_zipf[np.arange(len(codes)), stem_length - 1] * stem_length / length,
        "compound": np.minimum(stem_zipf, remainder_zipf).max(axis=1),
        "inflection": ((stem_zipf > 0) * np.log10(1 + remainder_counts)).max(axis=1),
        "suffix": (np.log10(1 + suffix_counts) * np.sqrt(part_lengths) * is_suffix).max(axis=1),
        "family": np.log10(1 + 100 * family_frequency[:, family_length - 1]),
        "lemma": np.log10(1 + 100 * family_frequency[:, min(max(length - 2, _MIN_STEM_LENGTH), length) - 1]),
        "shared_beginning": (prefix_counts > is_word[:, None]).sum(axis=1),
        "shared_ending": (ending_counts > is_word[:, None]).sum(axis=1),
    }


def _to_codes(letters: np.ndarray) -> np.ndarray:
    return (letters.astype(np.int64) + _BOUNDARY + 2).astype(np.uint64)  # a symbol outside the alphabet is -1


def _hash_prefixes(codes: np.ndarray) -> np.ndarray:
    """Hash every prefix of every row of `codes`."""
    return np.cumsum(codes * np.cumprod(np.full(codes.shape[1], _MULTIPLIER)), axis=1)


def _look_up_prefixes(keys: np.ndarray, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return each column of `values` by string and prefix, with 0 for a prefix that is not in `keys`."""
    hashes = _hash_prefixes(codes)
    indices = np.searchsorted(keys, hashes).clip(max=len(keys) - 1)
    return np.moveaxis(values[indices], -1, 0).astype(float) * (keys[indices] == hashes)


def _hash_ngrams(codes: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Hash each letter's n-gram and its context, word boundaries included, for each order from 1."""
    padded = np.pad(codes, ((0, 0), (_NGRAM_ORDER - 1, 1)), constant_values=_BOUNDARY)
    current = padded[:, _NGRAM_ORDER - 1 :]
    shift = np.uint64(64 - _NGRAM_BITS)
    context = np.zeros_like(current)
    buckets = []
    for order in range(1, _NGRAM_ORDER + 1):
        ngram = (context + current) * _MULTIPLIER
        buckets.append(((ngram >> shift).astype(int), (context >> shift).astype(int)))
        context = (context + np.roll(padded, order, axis=1)[:, _NGRAM_ORDER - 1 :]) * _MULTIPLIER
    return buckets


def _compute_log_probabilities(counts: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute each letter's bigram and 4-gram log probability. Each order is smoothed towards the next lower one."""
    probabilities = [np.full(1, _BASE_PROBABILITY)]
    for ngrams, contexts in _hash_ngrams(codes):
        probability = (counts[0, ngrams] + _SMOOTHING * probabilities[-1]) / (counts[1, contexts] + _SMOOTHING)
        probabilities.append(np.minimum(probability, 1))  # a hash collision can inflate a count
    return np.log(probabilities[2]), np.log(probabilities[-1])


@lru_cache(maxsize=2)
def _load_tables(lexicon: Lexicon) -> _Tables:
    """Load the tables of `lexicon` from the disk cache, or build and store them."""
    key = f"substrings-{_TABLE_VERSION}-{lexicon.fingerprint[:24]}"
    entry = cache.read_entry(key)
    if entry is None:
        buffer = io.BytesIO()
        for table in _build_tables(lexicon):
            np.save(buffer, table)
        entry = buffer.getvalue()
        cache.write_entry(key, entry)
    buffer = io.BytesIO(entry)
    return _Tables(*(np.load(buffer) for _ in _Tables._fields))


def _build_tables(lexicon: Lexicon) -> _Tables:
    """Build the lookup tables, with counts over word types."""
    blocks = [_to_codes(lexicon.letters[lexicon.get_length_slice(n), :n]) for n in np.unique(lexicon.lengths).tolist()]
    ngram_counts = np.zeros((2, 2**_NGRAM_BITS), np.float32)
    ngrams, contexts = zip(*(pair for codes in blocks for pair in _hash_ngrams(codes)), strict=True)
    ngram_counts[0] = np.bincount(np.concatenate(ngrams, axis=None), minlength=2**_NGRAM_BITS)
    ngram_counts[1] = np.bincount(np.concatenate(contexts, axis=None), minlength=2**_NGRAM_BITS)

    # Each letter of each word indexes the prefix that ends at it and the suffix that starts at it.
    word_ends = np.cumsum(lexicon.lengths)
    word_starts = word_ends - lexicon.lengths
    zipf = np.maximum(np.log10(lexicon.per_million) + 3, 0.1)
    prefix_keys, prefix_ids = np.unique(
        np.concatenate([_hash_prefixes(codes) for codes in blocks], axis=None), return_inverse=True
    )
    ending_keys, ending_ids = np.unique(
        np.concatenate([_hash_prefixes(codes[:, ::-1])[:, ::-1] for codes in blocks], axis=None), return_inverse=True
    )
    prefix_zipf = np.zeros(len(prefix_keys))
    ending_zipf = np.zeros(len(ending_keys))
    prefix_zipf[prefix_ids[word_ends - 1]] = ending_zipf[ending_ids[word_starts]] = zipf
    positions = np.arange(word_ends[-1]) - word_starts.repeat(lexicon.lengths)
    follows_word = (np.roll(prefix_zipf[prefix_ids], 1) > 0) & (positions >= _MIN_STEM_LENGTH)
    family_frequency = np.bincount(prefix_ids, lexicon.per_million.repeat(lexicon.lengths))
    prefixes = [prefix_zipf, np.bincount(prefix_ids), family_frequency]
    endings = [ending_zipf, np.bincount(ending_ids), np.bincount(ending_ids, follows_word)]
    prefix_values, ending_values = (np.column_stack(values).astype(np.float32) for values in (prefixes, endings))
    return _Tables(prefix_keys, prefix_values, ending_keys, ending_values, ngram_counts)
