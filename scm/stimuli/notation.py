"""Primes written in the field's notation: `12435`, `1d34d6`, `123dd4567`."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from scm import limits
from scm.errors import InputError
from scm.lexicon.words import Lexicon

_SYMBOL = re.compile(r"[1-9]|\([1-9][0-9]?\)|[dDcv]|[^\w\s()|]|_")
_FOREIGN_LETTER_SYMBOLS = ("d", "D", "c", "v")
_VOWELS = "aeiouæœø"
_RARE_LETTER_FRACTION = 0.0003
_MAX_ATTEMPTS = 200


class Pattern(NamedTuple):
    """One alternative of a notation, such as `1d345`.

    In `symbols`, an int is a zero-based index into the target; a str is a notation symbol or a literal.
    """

    symbols: tuple[int | str, ...]
    min_target_length: int
    is_random: bool


def parse_notation(text: str) -> list[Pattern]:
    """Parse a notation such as `1d345|123d5` into its alternatives. Raise ValueError if it is invalid."""
    patterns = []
    for alternative in map(str.strip, text.split("|")):
        tokens = _SYMBOL.findall(alternative)
        if "".join(tokens) != alternative or not tokens:
            raise ValueError(
                f"'{text}' is not prime notation: use 1 to 9 and (10) for the target's letters, "
                "d, D, c or v for letters that it lacks, and signs such as # as they are."
            )
        if len(tokens) > limits.STRING_LETTERS:
            raise ValueError(f"'{text}' is longer than the limit of {limits.STRING_LETTERS} letters.")
        symbols = tuple(int(symbol.strip("()")) - 1 if symbol.strip("()").isdecimal() else symbol for symbol in tokens)
        min_target_length = max((symbol + 1 for symbol in symbols if isinstance(symbol, int)), default=0)
        is_random = any(symbol in _FOREIGN_LETTER_SYMBOLS for symbol in symbols)
        patterns.append(Pattern(symbols, min_target_length, is_random))
    return patterns


class KeyedRandom:
    """Random choices that depend only on a key, so that a target's prime does not depend on other rows."""

    def __init__(self, key: str) -> None:
        self._state = int.from_bytes(hashlib.blake2b(key.encode()).digest())

    def draw_index(self, count: int) -> int:
        """Draw an integer from 0 to `count` - 1."""
        self._state, index = divmod(self._state, count)
        return index


@cache
def classify_letter(letter: str) -> str:
    """Return `v` for a vowel, `c` for a consonant, and `d` (either) for y."""
    base = unicodedata.normalize("NFD", letter)[0]
    if base == "y":
        return "d"
    return "v" if base in _VOWELS else "c"


class PatternFiller:
    """Generates strings from patterns, drawing foreign letters from a lexicon's frequent, unaccented letters."""

    def __init__(self, lexicon: Lexicon, keep_consonant_vowel: bool = False) -> None:
        total = sum(lexicon.letter_counts.values())
        self.letters = [
            letter
            for letter, count in lexicon.letter_counts.items()
            if letter.isascii() or (count > _RARE_LETTER_FRACTION * total and not unicodedata.decomposition(letter))
        ]
        if all(map(str.isascii, self.letters)):  # a small vocabulary need not use the whole alphabet
            self.letters = list("abcdefghijklmnopqrstuvwxyz")
        self._pools = {kind: [letter for letter in self.letters if classify_letter(letter) == kind] for kind in "cv"}
        self._pools["d"] = self._pools["D"] = self.letters
        self._keep_consonant_vowel = keep_consonant_vowel
        if keep_consonant_vowel and not self._pools["v"]:
            raise InputError("keep_consonant_vowel needs a vocabulary in the Latin alphabet.")

    def generate_candidates(self, pattern: Pattern, target: str, key: str) -> Iterator[str]:
        """Yield primes for `target` that fit `pattern`, in an order fixed by `key`."""
        symbols = self._assign_letter_classes(pattern, target) if self._keep_consonant_vowel else pattern.symbols
        for attempt in range(_MAX_ATTEMPTS if pattern.is_random else 1):
            if prime := self._fill_pattern(symbols, target, KeyedRandom(f"{key} {attempt}")):
                yield prime

    def _fill_pattern(self, symbols: tuple[int | str, ...], target: str, rng: KeyedRandom) -> str | None:
        prime = ""
        repeated_letter = ""  # every `D` is the same letter
        for symbol in symbols:
            if isinstance(symbol, int):
                prime += target[symbol]
            elif symbol not in _FOREIGN_LETTER_SYMBOLS:
                prime += symbol
            elif symbol == "D" and repeated_letter:
                prime += repeated_letter
            else:
                absent_letters = [letter for letter in self._pools[symbol] if letter not in target]
                pool = [letter for letter in absent_letters if letter not in prime] or absent_letters
                if not pool:
                    return None
                prime += pool[rng.draw_index(len(pool))]
                if symbol == "D":
                    repeated_letter = prime[-1]
        return prime

    @staticmethod
    def _assign_letter_classes(pattern: Pattern, target: str) -> tuple[int | str, ...]:
        """Give each `d` the class of the nearest letter that it can replace; an inserted `d` is unconstrained."""
        missing_indices = [index for index in range(len(target)) if index not in pattern.symbols]
        symbols = list(pattern.symbols)
        slots = [slot for slot, symbol in enumerate(symbols) if symbol == "d"]
        for _, slot, index in sorted((abs(slot - index), slot, index) for slot in slots for index in missing_indices):
            if slot in slots and index in missing_indices:
                symbols[slot] = classify_letter(target[index])
                slots.remove(slot)
                missing_indices.remove(index)
        return tuple(symbols)
