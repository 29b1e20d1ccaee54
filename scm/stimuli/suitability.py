"""Filters for offensive strings, abbreviations and names."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from scm.lexicon.builtin import DAVIS_VOCABULARY, load_builtin_lexicon
from scm.lexicon.words import Lexicon
from scm.stimuli.notation import classify_letter


def is_offensive(string: str, lexicon: Lexicon) -> bool:
    """Return whether `string` is offensive in `lexicon.language`, or in any language if that is None."""
    return bool(_compile_patterns("offensive", lexicon.language).fullmatch(string))


def is_ordinary_word(word: str, lexicon: Lexicon) -> bool:
    """Return whether `word` is neither an abbreviation, a name nor, in English, rarer than SCOWL size 50.

    Every word of a vocabulary without a language counts as ordinary.
    """
    if lexicon.language is None:
        return True
    if lexicon.language == "en" and not load_builtin_lexicon(DAVIS_VOCABULARY).is_word(word):
        # `davis2010` has British spellings only, so American-only spellings are accepted.
        return lexicon.name == "english-us" and word not in load_builtin_lexicon("english-gb")
    has_vowel = any(classify_letter(letter) != "c" for letter in word)
    return has_vowel and word.isalpha() and not _compile_patterns("irregular", lexicon.language).fullmatch(word)


@cache
def _compile_patterns(section: str, language: str | None) -> re.Pattern[str]:
    by_language = tomllib.loads((files(__package__) / "unsuitable_words.toml").read_text(encoding="utf-8"))[section]
    patterns = by_language[language] if language else " ".join(by_language.values())
    return re.compile("|".join(patterns.replace("*", ".*").split()))
