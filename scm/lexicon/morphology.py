"""Affixes learned from a vocabulary, and the splitting of strings into a stem and an affix.

No list of affixes is used. An ending is a suffix to the degree that, in the vocabulary, it follows other words. So
the method works for any language and for a user's own word list.
"""

import json
import math
from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from scm import cache
from scm.lexicon.words import Lexicon

SplitKind: TypeAlias = Literal["suffix", "prefix", "compound"]

_MIN_STEM_LENGTH = 3
_MAX_SUFFIX_LENGTH = 7
_PREFIX_LENGTHS = range(2, 7)
_MIN_WORD_ZIPF = 2.5  # rarer words do not count towards an affix
_MIN_STEM_ZIPF = 3.0
_MIN_CONSTITUENT_ZIPFS = {3: 4.0}  # by length: most strings of three letters are some rare word
_SMOOTHING_COUNT = 5  # lowers the reliability of an ending that few words have
_MIN_AFFIX_COUNT = 3
_ESTABLISHED_AFFIX_COUNT = 100
_EXPLAINED_RELIABILITY = 0.5
_VOWELS = "aeiouyàáâäèéêëìíîïòóôöùúûü"
# These languages' bare verb stems are seldom words: Lesung is from lesen.
_INFINITIVE_ENDINGS = {"de": "en", "nl": "en"}
_CACHE_VERSION = 1


class Affix(NamedTuple):
    """The evidence that a letter string is an affix.

    Attributes
    ----------
    word_count
        The number of words in which it is attached to a stem.
    reliability
        Their share of the words that end (or begin) with it.
    """

    word_count: int
    reliability: float

    @property
    def productivity(self) -> float:
        """The reliability, lowered for an affix of under 100 words: about .9 for -ness, .6 for -er, .1 by chance."""
        return self.reliability * min(1.0, math.log(1 + self.word_count, _ESTABLISHED_AFFIX_COUNT))


_NO_AFFIX = Affix(0, 0.0)
_CONSTITUENT = Affix(200, 0.6)  # a compound's other word counts as an affix like English -er; this is not fitted


class Split(NamedTuple):
    """One way to split a string. `stem` is a word, which may be respelled in the string, as in happi-ness."""

    kind: SplitKind
    stem: str
    affix_letters: str
    affix: Affix
    is_stem_first: bool

    def format_parts(self) -> str:
        """Return the parts in reading order, such as `happy + ness`."""
        parts = (self.stem, self.affix_letters) if self.is_stem_first else (self.affix_letters, self.stem)
        return " + ".join(parts)


class Stems(NamedTuple):
    """The words that can be a stem, with their Zipf frequencies, and the ending that a verb loses before a suffix."""

    zipfs: dict[str, float]
    infinitive_ending: str

    def find_spelled_as(self, letters: str, suffix: str) -> list[str]:
        """Find the stems that are spelled `letters` before `suffix`.

        A stem may turn y into i. Before a vowel, it may also lose a final vowel or double its last consonant.
        """
        if len(letters) < _MIN_STEM_LENGTH:
            return []
        candidates = [letters]
        if self.infinitive_ending:
            candidates.append(letters + self.infinitive_ending)
        if letters[-1] == "i":
            candidates.append(letters[:-1] + "y")
        if suffix[0] in _VOWELS:
            candidates += [letters + vowel for vowel in "aeiou"]
            if letters[-1] == letters[-2] and letters[-1] not in _VOWELS:
                candidates.append(letters[:-1])
        return [stem for stem in candidates if stem in self.zipfs and stem != letters + suffix]


class Morphology:
    """The suffixes and prefixes of one vocabulary. `load_morphology` creates it."""

    def __init__(self, stems: Stems, suffixes: dict[str, Affix], prefixes: dict[str, Affix]) -> None:
        self._stems = stems
        self.suffixes = suffixes
        self.prefixes = prefixes

    def list_splits(self, string: str) -> list[Split]:
        """List every split of `string` into a stem and a suffix, a prefix or another word."""
        splits = []
        for boundary in range(1, len(string)):
            first = string[:boundary]
            second = string[boundary:]
            if second in self.suffixes:
                stems = self._stems.find_spelled_as(first, second)
                splits += [Split("suffix", stem, second, self.suffixes[second], True) for stem in stems]
            if first in self.prefixes and second in self._stems.zipfs:
                splits.append(Split("prefix", second, first, self.prefixes[first], False))
            if self._is_constituent(first) and self._is_constituent(second):
                splits.append(Split("compound", first, second, _CONSTITUENT, True))
                splits.append(Split("compound", second, first, _CONSTITUENT, False))
        return splits

    def find_best_split(self, string: str) -> Split | None:
        """Return the split with the most productive affix, and of those the most frequent stem, or None."""
        splits = self.list_splits(string)
        return max(splits, key=lambda split: (split.affix.productivity, self._stems.zipfs[split.stem]), default=None)

    def _is_constituent(self, string: str) -> bool:
        return self._stems.zipfs.get(string, 0) >= _MIN_CONSTITUENT_ZIPFS.get(len(string), _MIN_STEM_ZIPF)


@lru_cache(maxsize=8)
def load_morphology(lexicon: Lexicon) -> Morphology:
    """Return the morphology of `lexicon`. Its affixes are learned once, and then read from the cache."""
    zipfs = np.log10(lexicon.per_million) + 3
    is_stem = (zipfs >= _MIN_STEM_ZIPF) & (lexicon.lengths >= _MIN_STEM_LENGTH)
    stem_zipfs = {lexicon.words[index]: float(zipfs[index]) for index in np.flatnonzero(is_stem).tolist()}
    stems = Stems(stem_zipfs, _INFINITIVE_ENDINGS.get(lexicon.language or "", ""))
    key = f"affixes-{_CACHE_VERSION}-{stems.infinitive_ending}-{lexicon.fingerprint[:24]}"
    if stored := cache.read_entry(key):
        suffixes, prefixes = ({text: Affix(*values) for text, values in table.items()} for table in json.loads(stored))
    else:
        words = [lexicon.words[index] for index in np.flatnonzero(zipfs >= _MIN_WORD_ZIPF).tolist()]
        suffixes = _learn_affixes([_list_endings(word, stems) for word in words])
        prefixes = _learn_affixes([_list_beginnings(word, stems) for word in words])
        cache.write_entry(key, json.dumps([suffixes, prefixes]).encode())
    return Morphology(stems, suffixes, prefixes)


def _list_endings(word: str, stems: Stems) -> list[tuple[str, bool]]:
    """List the endings of `word`, longest first, each with whether it follows a stem."""
    boundaries = range(max(_MIN_STEM_LENGTH, len(word) - _MAX_SUFFIX_LENGTH), len(word))
    return [(word[index:], bool(stems.find_spelled_as(word[:index], word[index:]))) for index in boundaries]


def _list_beginnings(word: str, stems: Stems) -> list[tuple[str, bool]]:
    """List the beginnings of `word`, longest first, each with whether it precedes a stem."""
    lengths = [length for length in reversed(_PREFIX_LENGTHS) if len(word) - length >= _MIN_STEM_LENGTH]
    return [(word[:length], word[length:] in stems.zipfs) for length in lengths]


def _learn_affixes(candidates_by_word: list[list[tuple[str, bool]]]) -> dict[str, Affix]:
    """Estimate each candidate's reliability. A word that a longer affix explains is no evidence against a shorter one.

    Without that rule, the many words in -ly and -ity would hide the suffix -y.
    """
    initial_affixes = _count_affixes(candidates_by_word)
    unexplained_by_word = []
    for candidates in candidates_by_word:
        unexplained = []
        is_explained = False
        for letters, has_stem in candidates:
            if has_stem or not is_explained:
                unexplained.append((letters, has_stem))
            is_explained |= initial_affixes.get(letters, _NO_AFFIX).reliability >= _EXPLAINED_RELIABILITY
        unexplained_by_word.append(unexplained)
    return _count_affixes(unexplained_by_word)


def _count_affixes(candidates_by_word: list[list[tuple[str, bool]]]) -> dict[str, Affix]:
    totals = Counter(letters for candidates in candidates_by_word for letters, _ in candidates)
    counts = Counter(letters for candidates in candidates_by_word for letters, has_stem in candidates if has_stem)
    return {
        letters: Affix(count, round(count / (totals[letters] + _SMOOTHING_COUNT), 4))
        for letters, count in counts.items()
        if count >= _MIN_AFFIX_COUNT
    }
