"""The lexicon, and the definition of a letter."""

import hashlib
import io
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scm.lexicon.languages import expand_ligatures
from scm.lexicon.screening import detect_languages, is_in_corpus, is_in_spelling_list

_LANGUAGE_SAMPLE_SIZE = 1000
_MAX_TEXT_SEARCHES = 200  # together about as slow as building `Lexicon.index`


def normalize_string(text: str) -> str:
    """Return the form in which words and stimuli are compared: lower case, accents composed, ligatures split."""
    return unicodedata.normalize("NFKC", text.strip().lower())


def is_letters(text: str) -> bool:
    """Return whether `text` is not empty and consists of letters, in any script."""
    # Some scripts write vowels as combining marks, which `isalpha` rejects.
    return text.isalpha() or (text != "" and all(unicodedata.category(character)[0] in "LM" for character in text))


def to_code_points(strings: Sequence[str]) -> np.ndarray:
    """Return the Unicode code points of `strings`, with a row per string, padded with zeros."""
    return np.array(strings, dtype=str).reshape(-1, 1).view(np.uint32)


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """A model's words and their frequencies, by ascending length and then by descending frequency."""

    words: list[str]
    per_million: np.ndarray
    other_words: str = ""  # newline-separated real words and names that have no word node
    name: str | None = None  # the built-in vocabulary's name; None for a file
    language: str | None = None  # `wordfreq` code
    uses_spelling_lists: bool = True  # in `is_listed` and `is_attested`
    load_with_names: Callable[[], "Lexicon"] | None = None

    @classmethod
    def from_frequencies(cls, per_million: dict[str, float], other_words: str = "") -> "Lexicon":
        """Build a lexicon from each word's occurrences per million, in any order."""
        words = sorted(per_million)
        frequencies = np.fromiter(map(per_million.get, words), float)
        order = np.lexsort((-frequencies, np.fromiter(map(len, words), int)))
        return cls([words[index] for index in order.tolist()], frequencies[order], other_words)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Lexicon":
        """Deserialize the result of `to_bytes`."""
        buffer = io.BytesIO(content)
        per_million = np.load(buffer)
        words, other_words = buffer.read().decode().split("\0")
        return cls(words.split("\n") if words else [], per_million, other_words)

    def to_bytes(self) -> bytes:
        """Serialize `words`, `per_million` and `other_words`."""
        buffer = io.BytesIO()
        np.save(buffer, self.per_million)
        return buffer.getvalue() + ("\n".join(self.words) + "\0" + self.other_words).encode()

    def replace_words(self, words: list[str], per_million: np.ndarray, excluded: Iterable[str]) -> "Lexicon":
        """Return a copy with `words` as its word nodes; `is_word` stays true for the `excluded` words."""
        return replace(self, words=words, per_million=per_million, other_words="\n".join([self.other_words, *excluded]))

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find_index(word) >= 0

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self):,} words>"

    def with_names(self) -> "Lexicon":
        """Return these words plus proper names and apostrophe forms; `self` for `davis2010` and users' files."""
        return self.load_with_names() if self.load_with_names else self

    def is_word(self, string: str) -> bool:
        """Return whether `string` is an ordinary word or name. Exact: use it to infer lexicality."""
        return string in self or string in self._other_word_set

    def is_listed(self, string: str) -> bool:
        """Return whether `string` is a word or name in any spelling list. Use it to screen generated primes."""
        return self.is_word(string) or any(is_in_spelling_list(string, code) for code in self.screening_languages)

    def is_attested(self, string: str) -> bool:
        """Return whether `string` is listed or, ignoring accents, a corpus token such as slang or a misspelling.

        Use it to screen randomly drawn strings.
        """
        return self.is_listed(string) or any(is_in_corpus(string, code) for code in self.screening_languages)

    def normalize_string(self, text: str) -> str:
        """Return `text` in this lexicon's spelling: lower case, ligatures expanded, and straight apostrophes."""
        return expand_ligatures(normalize_string(text), self.language).replace("’", "'")

    def find_index(self, word: str) -> int:
        """Return the index of `word`, or -1.

        The first lookups search the text, so that a short run never builds `index`.
        """
        is_index_built = "index" in self.__dict__
        if is_index_built or len(self._searched_indices) >= _MAX_TEXT_SEARCHES:
            return self.index.get(word, -1)
        if word not in self._searched_indices:
            self._searched_indices[word] = self._search_text(word)
        return self._searched_indices[word]

    def _search_text(self, word: str) -> int:
        """Return the index of `word`, or -1, by searching the part of `_text` that has the words of its length."""
        block = self.get_length_slice(len(word))
        stride = len(word) + 1  # with the newline
        start = int(self.lengths[: block.start].sum()) + block.start
        stop = start + (block.stop - block.start) * stride + 1
        offset = self._text.find(f"\n{word}\n", start, stop)
        if offset < 0:
            return -1
        return block.start + (offset - start) // stride

    def get_frequency(self, word: str) -> float:
        """Return occurrences per million words; 0 for a word that the lexicon lacks."""
        index = self.find_index(word)
        return 0.0 if index < 0 else float(self.per_million[index])

    def get_zipf(self, words: Iterable[str]) -> np.ndarray:
        """Return log10 occurrences per billion words; NaN for a word that the lexicon lacks."""
        return (np.log10([self.get_frequency(word) or np.nan for word in words]) + 3).round(3)

    def get_length_slice(self, length: int) -> slice:
        """Return the slice of `words` that have `length` letters."""
        return slice(bisect_left(self.words, length, key=len), bisect_left(self.words, length + 1, key=len))

    def find_neighbours(self, string: str) -> list[str]:
        """Return words that differ from `string` by one substituted letter, by descending frequency."""
        block = self.get_length_slice(len(string))
        if block.start == block.stop:
            return []
        mismatches = self._code_point_columns[len(string)] != to_code_points([string]).T
        mismatch_counts = mismatches.sum(axis=0, dtype=np.uint8)
        return [self.words[block.start + index] for index in np.flatnonzero(mismatch_counts == 1).tolist()]

    def encode(self, strings: Sequence[str]) -> np.ndarray:
        """Return letters as indices into `alphabet`; -1 for any other character, and after a string's end."""
        return self._encode_code_points(to_code_points(strings))

    def _encode_code_points(self, code_points: np.ndarray) -> np.ndarray:
        alphabet = to_code_points([self.alphabet])[0]
        letter_indices = np.full(alphabet.max() + 2, -1, dtype=np.int16)
        letter_indices[alphabet] = np.arange(len(alphabet))
        return letter_indices.take(code_points, mode="clip")

    @cached_property
    def index(self) -> dict[str, int]:
        """The index of each word in `words`."""
        return dict(zip(self.words, range(len(self)), strict=True))

    @cached_property
    def screening_languages(self) -> tuple[str, ...]:
        """The languages whose spelling lists apply: `language`, or those detected from a user's file."""
        if not self.uses_spelling_lists:
            return ()
        if self.language:
            return (self.language,)
        indices = np.argsort(-self.per_million, kind="stable")[:_LANGUAGE_SAMPLE_SIZE]
        return detect_languages([self.words[index] for index in indices])

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the words and their frequencies."""
        return hashlib.sha256(" ".join(self.words).encode() + self.per_million.tobytes()).hexdigest()

    @cached_property
    def real_words(self) -> frozenset[str]:
        """The strings for which `is_word` holds."""
        return self._other_word_set.union(self.words)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of letters in each word."""
        blocks = map(self.get_length_slice, range(len(self.words[-1]) + 1))
        counts = [block.stop - block.start for block in blocks]
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def letters(self) -> np.ndarray:
        """The words as rows of indices into `alphabet`, equal to `encode(words)`."""
        letters = np.full((len(self), self.lengths[-1]), -1, np.int16)
        for length, block in self._split_by_length(self._encode_code_points(self._code_points)).items():
            letters[self.get_length_slice(length), :length] = block
        return letters

    @cached_property
    def letter_counts(self) -> dict[str, int]:
        """The number of occurrences of each letter in `words`, in code point order."""
        counts = np.bincount(self._code_points)
        return {chr(code_point): int(counts[code_point]) for code_point in np.flatnonzero(counts)}

    @cached_property
    def alphabet(self) -> str:
        """The distinct letters of `words`, in code point order."""
        return "".join(self.letter_counts)

    @cached_property
    def _text(self) -> str:
        return "\n" + "\n".join(self.words) + "\n"

    @cached_property
    def _searched_indices(self) -> dict[str, int]:
        return {}

    @cached_property
    def _other_word_set(self) -> frozenset[str]:
        return frozenset(self.other_words.split())

    @cached_property
    def _code_points(self) -> np.ndarray:
        """The code points of all words, concatenated."""
        return np.frombuffer("".join(self.words).encode("utf-32-le"), "<u4")

    @cached_property
    def _code_point_columns(self) -> dict[int, np.ndarray]:
        """For each word length, the code points as positions x words."""
        return {length: block.T.copy() for length, block in self._split_by_length(self._code_points).items()}

    def _split_by_length(self, concatenated: np.ndarray) -> dict[int, np.ndarray]:
        """Return, for each word length, a view of `concatenated` with a row per word."""
        counts = np.bincount(self.lengths)
        blocks = np.split(concatenated, np.cumsum(counts * np.arange(len(counts)))[:-1])
        return {length: block.reshape(-1, length) for length, block in enumerate(blocks) if len(block)}
