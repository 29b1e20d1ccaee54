"""Letter n-gram statistics of a vocabulary, for sampling, scoring and validating spellings."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scm.lexicon.words import Lexicon, to_code_points
from scm.stimuli.pseudowords.structure import (
    CONSONANT,
    MUTE_E,
    VOWEL,
    compute_structures,
    count_syllables,
    find_cluster_spans,
)


class Chain(NamedTuple):
    """The conditioning state of the next letter in a Markov chain."""

    context_length: int  # preceding letters
    lookahead_length: int  # letter classes, from the sampled position on
    is_weighted: bool = True  # by the number of words with the transition; otherwise uniform


class SpellingScores(NamedTuple):
    """How typical strings are of a vocabulary, with an entry per string."""

    log_probabilities: np.ndarray  # the mean log10 probability of a letter given the two before it
    min_triple_counts: np.ndarray  # the count of the string's rarest triple


class _Ranges(NamedTuple):
    """Runs of a sorted array."""

    starts: np.ndarray
    counts: np.ndarray


_TRAINING_WORD_COUNT = 40_000  # the most frequent; the rest add mostly loans and technical terms
_PADDING = 4  # the greatest context length and lookahead length
_BOUNDARY = 0  # the code of a word boundary, as a letter and as a class
_WORDS_PER_REQUIRED_OCCURRENCE = 10_000  # a triple or cluster in fewer words is an exception (czar, tsar)
_MAX_AFFIX_LENGTH = 4
_MIN_STEM_LENGTH = 3
_MIN_COMPOUND_LENGTH = 7
# Thresholds on the words that consist of an affix and another word.
_MIN_AFFIX_FRACTION = 0.005
_MIN_AFFIX_COUNT = 10


class SpellingModel:
    """The letter sequences, clusters and affixes of a vocabulary's most frequent words."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._base = len(lexicon.alphabet) + 1
        languages = [lexicon.language] if lexicon.language else list(lexicon.screening_languages)
        self._language = languages[0] if languages else None
        indices = np.argsort(-lexicon.per_million, kind="stable")[:_TRAINING_WORD_COUNT]
        words = [lexicon.words[index] for index in indices.tolist() if "'" not in lexicon.words[index]]
        structures = self.compute_structures(words)
        self.min_count = max(len(words) // _WORDS_PER_REQUIRED_OCCURRENCE, 1)

        self._codes = self._encode_letters(words)
        self._lookaheads = _encode_lookaheads(structures)
        self._transitions: dict[Chain, np.ndarray] = {}
        triples, is_inside = self._encode_triples(self._codes)
        self._triples = np.sort(triples[is_inside])
        self._cluster_counts = Counter(
            f" {word} "[span]
            for word, structure in zip(words, structures, strict=True)
            for span in find_cluster_spans(structure)
        )
        self._structure_counts = Counter(structures)
        self._stems = set(words)
        self._modifiers = self._stems | {
            word[:split]
            for word in words
            for split in range(_MIN_STEM_LENGTH, len(word) - _MIN_STEM_LENGTH)
            if word[split:] in self._stems
        }
        self._suffixes = _find_productive_endings(words, min_length=1)
        reversed_words = [word[::-1] for word in words]
        self._prefixes = [ending[::-1] for ending in _find_productive_endings(reversed_words, min_length=2)]

    def compute_structures(self, strings: Sequence[str]) -> list[str]:
        """Return the consonant-vowel structure of each of `strings` in the vocabulary's language."""
        return compute_structures(strings, self._language)

    def sample_strings(self, structures: Sequence[str], uniforms: np.ndarray, chain: Chain) -> list[list[str]]:
        """Sample distinct strings of each structure. `uniforms` has the shape (structure, sample, position)."""
        transitions = self._load_transitions(chain)
        sample_count = uniforms.shape[1]
        lookaheads = _encode_lookaheads(structures).repeat(sample_count, axis=0)
        uniforms = uniforms.reshape(len(lookaheads), -1)
        codes = np.zeros((len(lookaheads), _PADDING + lookaheads.shape[1]), np.int64)
        is_valid = np.ones(len(codes), bool)
        for position in range(lookaheads.shape[1]):
            rows = np.flatnonzero(is_valid & (lookaheads[:, position] > 0))
            column = _PADDING + position
            context = codes[rows, column - chain.context_length : column].T
            keys = self._combine_codes(lookaheads[rows, position] % 4**chain.lookahead_length, context)
            start, count = _find_ranges(transitions, keys * self._base, self._base)
            is_valid[rows] = count > 0
            sampled_indices = start + (uniforms[rows, position] * count).astype(np.int64)
            codes[rows, column] = transitions.take(sampled_indices, mode="clip") % self._base
        code_points = np.append(np.uint32(0), to_code_points([self._lexicon.alphabet]))[codes[:, _PADDING:]]
        code_points[~is_valid] = 0
        strings = code_points.view(f"U{code_points.shape[1]}").reshape(-1, sample_count).tolist()
        return [list(filter(None, dict.fromkeys(samples))) for samples in strings]

    def score_strings(self, strings: Sequence[str]) -> SpellingScores:
        """Score how typical each of `strings` is of the vocabulary's letter triples."""
        triples, is_inside = self._encode_triples(self._encode_letters(strings))
        distinct, inverse = np.unique(triples, return_inverse=True)
        counts = _find_ranges(self._triples, distinct, 1).counts
        context_counts = _find_ranges(self._triples, distinct - distinct % self._base, self._base).counts
        log_probabilities = np.log10((counts + 0.5) / (context_counts + 0.5 * self._base))
        return SpellingScores(
            log_probabilities[inverse].mean(axis=1, where=is_inside).round(3),
            counts[inverse].min(axis=1, where=is_inside, initial=len(self._triples)),
        )

    def has_legal_clusters(self, string: str, structure: str, min_count: int) -> bool:
        """Return whether each consonant or vowel cluster of `string` occurs `min_count` times or more."""
        padded = f" {string} "
        return all(self._cluster_counts[padded[span]] >= min_count for span in find_cluster_spans(structure))

    def is_affixed_word(self, string: str) -> bool:
        """Return whether `string` is a word with a productive affix (childs, unwire), which readers may accept."""
        stems = [string[len(prefix) :] for prefix in self._prefixes if string.startswith(prefix)]
        for suffix in filter(string.endswith, self._suffixes):
            stem = string[: -len(suffix)]
            stems.append(stem)
            if len(suffix) > 1:  # restores a dropped e or a single consonant
                stems.append(stem[:-1] if stem[-1:] == stem[-2:-1] else stem + "e")
        return any(len(stem) >= _MIN_STEM_LENGTH and stem in self._stems for stem in stems)

    def is_compound(self, string: str) -> bool:
        """Return whether `string` joins two words, with or without a linking s, as German and Dutch words do."""
        return any(
            string[split:] in self._lexicon
            and (string[:split] in self._modifiers or string[:split].removesuffix("s") in self._stems)
            for split in range(_MIN_STEM_LENGTH, len(string) - _MIN_STEM_LENGTH + 1)
            if len(string) >= _MIN_COMPOUND_LENGTH
        )

    def find_similar_structures(self, structure: str) -> list[str]:
        """Return other structures of the same length and syllable count, the nearest and most frequent first."""
        similar_structures = [
            other
            for other, _ in self._structure_counts.most_common()
            if len(other) == len(structure)
            and other != structure
            and count_syllables(other) == count_syllables(structure)
        ]
        return sorted(similar_structures, key=lambda other: sum(map(str.__ne__, other, structure)))

    def _load_transitions(self, chain: Chain) -> np.ndarray:
        """Return a sorted array with an entry per occurrence: its key and, in the last digit, the next letter."""
        if chain not in self._transitions:
            rows, positions = np.nonzero(self._lookaheads)
            letters = [self._codes[rows, positions + _PADDING - lag] for lag in range(chain.context_length, -1, -1)]
            entries = self._combine_codes(self._lookaheads[rows, positions] % 4**chain.lookahead_length, letters)
            self._transitions[chain] = np.sort(entries) if chain.is_weighted else np.unique(entries)
        return self._transitions[chain]

    def _encode_letters(self, strings: Sequence[str]) -> np.ndarray:
        return np.pad(self._lexicon.encode(strings).astype(np.int64) + 1, ((0, 0), (_PADDING, 1)))

    def _encode_triples(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the triple that ends at each position, and whether that is a letter or the closing boundary."""
        first, second, third = (codes[:, _PADDING - lag : codes.shape[1] - lag] for lag in (2, 1, 0))
        return self._combine_codes(first, [second, third]), (second != _BOUNDARY) | (third != _BOUNDARY)

    def _combine_codes(self, keys: np.ndarray, digits: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        for digit in digits:
            keys = keys * self._base + digit
        return keys


def _find_productive_endings(words: list[str], min_length: int) -> list[str]:
    stems = set(words)
    counts = Counter(
        word[-length:]
        for length in range(min_length, _MAX_AFFIX_LENGTH + 1)
        for word in words
        if word[:-length] in stems and len(word) - length >= _MIN_STEM_LENGTH
    )
    return [
        ending for ending, count in counts.items() if count >= max(_MIN_AFFIX_FRACTION * len(words), _MIN_AFFIX_COUNT)
    ]


def _encode_lookaheads(structures: Sequence[str]) -> np.ndarray:
    """Encode, per position, the next `_PADDING` letter classes as one base-4 number; 0 after the end."""
    code_points = to_code_points(structures)
    classes = np.select([code_points == ord(name) for name in (CONSONANT, VOWEL, MUTE_E)], [1, 2, 3], _BOUNDARY)
    padded = np.pad(classes.astype(np.int64), ((0, 0), (0, _PADDING)))
    return np.add.reduce([padded[:, lead : lead + classes.shape[1]] * 4**lead for lead in range(_PADDING)])


def _find_ranges(sorted_values: np.ndarray, lower_bounds: np.ndarray, width: int) -> _Ranges:
    """Locate the values in each interval [lower bound, lower bound + width)."""
    distinct, inverse = np.unique(lower_bounds, return_inverse=True)
    start = sorted_values.searchsorted(distinct)
    stop = sorted_values.searchsorted(distinct + width)
    return _Ranges(starts=start[inverse], counts=(stop - start)[inverse])
