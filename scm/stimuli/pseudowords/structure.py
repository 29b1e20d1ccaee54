"""Orthographic syllable structure: the sequence of consonants and vowels in a spelling."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from scm.lexicon.languages import strip_accents

CONSONANT, VOWEL, MUTE_E = "C", "V", "E"

_VOWEL_LETTERS = "aeiouyæœøıαεηιουωаеиоуыэюяєі"  # Latin, Greek and Cyrillic, without accents
# On accentless text: y before a vowel, unless a consonant precedes it, and the u of qu.
_GLIDE_PATTERN = re.compile("y(?<![^aeiou ]y)(?=[aeiou])|(?<=q)u(?=[aeiouy])")
# A final e that adds no syllable: make, makes, baked; but not table, wanted, boxes.
_MUTE_E_PATTERNS = {
    "en": re.compile(r"e(?<=[^aeiouy ]e)(?<![^aeiouyl]le)(?= |(?<![td]e)d |(?<![cgsxzh]e)s )"),
    "fr": re.compile(r"e(?<=[^aeiouy ]e)(?=s? )"),
}


def compute_structures(strings: Sequence[str], language: str | None) -> list[str]:
    """Return each string's structure, a class for each letter: `strange` is CCCVCCE in English."""
    text = f" {' '.join(strings)} "
    if language in _MUTE_E_PATTERNS:
        text = _MUTE_E_PATTERNS[language].sub(MUTE_E, text)
    text = text.translate({ord(letter): (strip_accents(letter) or letter)[0] for letter in set(text)})
    text = _GLIDE_PATTERN.sub(CONSONANT, text)
    classes = {ord(letter): VOWEL if letter in _VOWEL_LETTERS else CONSONANT for letter in set(text) - {" ", MUTE_E}}
    # In `she`, the e is the only vowel and so is pronounced.
    return re.sub(f"( {CONSONANT}+){MUTE_E}", rf"\1{VOWEL}", text.translate(classes)).split()


def count_syllables(structure: str) -> int:
    """Count the runs of vowels in `structure`."""
    return len(re.findall(f"{VOWEL}+", structure))


@cache
def find_cluster_spans(structure: str) -> list[slice]:
    """Return the runs of one class, as slices of a string padded with spaces: ` str`, `a`, `ng`, `e `."""
    if VOWEL not in structure:  # an abjad or another script has no clusters to check
        return []
    boundaries = [
        0,
        *(index + 1 for index in range(1, len(structure)) if structure[index] != structure[index - 1]),
        None,
    ]
    return [slice(start, stop) for start, stop in pairwise(boundaries)]
