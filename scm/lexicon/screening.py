"""Spelling lists and corpus tokens beyond a vocabulary, against which generated strings are screened."""

from functools import cache

import numpy as np

from scm.cache import read_entry, write_entry
from scm.lexicon.hash_set import HashSet
from scm.lexicon.languages import (
    ACCENTED_LETTERS,
    DATA_DIRECTORY,
    compute_cache_key,
    expand_ligatures,
    read_token_frequencies,
    strip_accents,
)

_MARGINAL_SUFFIX = "."  # marks abbreviations and obscure names in a hashed spelling list
# Italian and Portuguese have millions of longer forms, which their lists hold only as marginal prefixes.
MAX_FORM_LENGTHS = {"it": 11, "pt": 11}
_FORM_PREFIX_LENGTH = 9

# By token length. Most short strings occur somewhere in a corpus, so only the frequent ones count.
_MIN_PER_MILLION = {1: 1, 2: 1, 3: 1, 4: 0.1}

# The sample of a vocabulary's words from which its language is detected.
_MIN_SAMPLE_SIZE = 20
_MAX_SAMPLE_SIZE = 200
_MIN_SAMPLE_WORD_LENGTH = 4
_MIN_LISTED_FRACTION = 0.85


def is_in_spelling_list(string: str, language: str) -> bool:
    """Return whether `string` is a word, inflection or name in SCOWL (any size) or in the Hunspell dictionary."""
    return expand_ligatures(string, language) in _load_spelling_list(language)


def is_in_corpus(string: str, language: str) -> bool:
    """Return whether `string` is, ignoring accents, a `wordfreq` token or a marginal entry of the spelling list."""
    token = strip_accents(expand_ligatures(string, language))
    return token in _load_corpus_tokens(language) or to_marginal_key(token, language) in _load_spelling_list(language)


def to_marginal_key(string: str, language: str) -> str:
    """Return the key under which a spelling list holds `string` as a marginal entry, or its prefix if it is long."""
    is_long = len(string) > MAX_FORM_LENGTHS.get(language, len(string))
    return strip_accents(string[:_FORM_PREFIX_LENGTH] + "-" if is_long else string) + _MARGINAL_SUFFIX


def detect_languages(frequent_words: list[str]) -> tuple[str, ...]:
    """Return the built-in languages whose spelling list has most of `frequent_words`."""
    sample = [word for word in frequent_words if len(word) >= _MIN_SAMPLE_WORD_LENGTH][:_MAX_SAMPLE_SIZE]
    if len(sample) < _MIN_SAMPLE_SIZE:
        return ()
    languages = []
    for language in ACCENTED_LETTERS:
        listed_count = sum(is_in_spelling_list(word, language) for word in sample)
        if listed_count >= _MIN_LISTED_FRACTION * len(sample):
            languages.append(language)
    return tuple(languages)


@cache
def _load_spelling_list(language: str) -> HashSet:
    return HashSet(np.load(DATA_DIRECTORY / f"{language}-hashes.npy"))


@cache
def _load_corpus_tokens(language: str) -> HashSet:
    key = compute_cache_key(f"tokens-{language}")
    entry = read_entry(key)
    if entry is None:
        tokens = {
            strip_accents(token)
            for token, per_million in read_token_frequencies(language).items()
            if per_million >= _MIN_PER_MILLION.get(len(token), 0)
        }
        entry = HashSet.from_strings(tokens).deltas.tobytes()
        write_entry(key, entry)
    return HashSet(np.frombuffer(entry, np.uint16))
