"""Built-in vocabularies, assembled on first use from `wordfreq` and the shipped spelling data (see NOTICE)."""

import json
import lzma
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scm import limits
from scm.cache import read_entry, write_entry
from scm.errors import InputError
from scm.lexicon.languages import (
    DATA_DIRECTORY,
    LIGATURES,
    apply_ligatures,
    compute_cache_key,
    compute_token_checksum,
    read_token_frequencies,
)
from scm.lexicon.words import Lexicon

DAVIS_VOCABULARY = "davis2010"
DAVIS_WORD_COUNT = 30_605
DAVIS_LENGTHS = range(2, 11)
FLOOR_PER_MILLION = 0.005  # for words that `wordfreq` lacks: half of its lowest frequency


class BuiltinVocabulary(NamedTuple):
    """The source of a vocabulary: its `wordfreq` language code, and for English its sections of SCOWL."""

    language: str
    scowl_sections: tuple[str, ...] = ()


VOCABULARIES = {
    "english": BuiltinVocabulary("en", ("shared", "british", "american")),
    "english-gb": BuiltinVocabulary("en", ("shared", "british")),
    "english-us": BuiltinVocabulary("en", ("shared", "american")),
    DAVIS_VOCABULARY: BuiltinVocabulary("en", (DAVIS_VOCABULARY,)),
    "dutch": BuiltinVocabulary("nl"),
    "french": BuiltinVocabulary("fr"),
    "german": BuiltinVocabulary("de"),
    "italian": BuiltinVocabulary("it"),
    "portuguese": BuiltinVocabulary("pt"),
    "spanish": BuiltinVocabulary("es"),
}


@cache
def load_builtin_lexicon(name: str, include_names: bool = False) -> Lexicon:
    """Return all words of the vocabulary, before the `vocabulary` setting's length limits and edits."""
    language = VOCABULARIES[name].language
    path = DATA_DIRECTORY / ("en-words.json.xz" if language == "en" else f"{language}-masks.npz")
    key = compute_cache_key(f"lexicon-{name}", path.read_bytes(), bytes([include_names]))
    entry = read_entry(key)
    if entry is None:
        entry = _build_lexicon(name, path, include_names).to_bytes()
        write_entry(key, entry)
    return replace(
        Lexicon.from_bytes(entry), name=name, language=language, uses_spelling_lists=name != DAVIS_VOCABULARY
    )


@cache
def load_ligature_spellings(language: str | None) -> dict[str, str]:
    """Return the standard spelling (größe, cœur) of each word that is stored with a digraph (grösse, coeur)."""
    if language is None or language not in LIGATURES:
        return {}
    path = DATA_DIRECTORY / f"{language}-masks.npz"
    key = compute_cache_key(f"ligatures-{language}", path.read_bytes())
    entry = read_entry(key)
    if entry is None:
        with np.load(path) as masks:
            token_masks = zip(read_token_frequencies(language), masks["ligatures"].tolist(), strict=True)
        spellings = {token: apply_ligatures(token, mask, language) for token, mask in token_masks if mask}
        entry = json.dumps(spellings).encode()
        write_entry(key, entry)
    return dict(json.loads(entry))


def _build_lexicon(name: str, path: Path, include_names: bool) -> Lexicon:
    """Combine the spellings in the data file at `path` with the frequencies of `wordfreq`."""
    language, scowl_sections = VOCABULARIES[name]
    per_million = read_token_frequencies(language)
    sections = json.loads(lzma.decompress(path.read_bytes())) if scowl_sections else _apply_masks(path, per_million)
    words = {word for section in scowl_sections or ["words"] for word in sections[section]}
    if name == DAVIS_VOCABULARY:
        real_words = words
        words = _select_davis_words(words, per_million)
    else:
        real_words = {word for section in sections.keys() - {DAVIS_VOCABULARY} for word in sections[section]}
        words.update(sections["names"] if include_names else ())
    return Lexicon.from_frequencies(
        {word: per_million.get(word, FLOOR_PER_MILLION) for word in words},
        other_words="\n".join(sorted(real_words - words)),
    )


def _apply_masks(path: Path, per_million: dict[str, float]) -> dict[str, list[str]]:
    """Return the tokens that the spell checker accepted as `words` and as `names`."""
    tokens = list(per_million)
    with np.load(path) as masks:
        if masks["checksum"] != compute_token_checksum(per_million):
            raise InputError(
                f"The installed wordfreq has other word lists than {path.name} needs. Install wordfreq 3.1."
            )
        sections = {}
        for section in ("words", "names"):
            token_indices = np.flatnonzero(np.unpackbits(masks[section])).tolist()
            sections[section] = [tokens[index] for index in token_indices]
    return sections


def _select_davis_words(spellings: set[str], per_million: dict[str, float]) -> set[str]:
    """Return the 30,605 most frequent words of 2 to 10 letters, and the words of other lengths that are as frequent."""
    words = set()
    remaining_count = DAVIS_WORD_COUNT
    for token in per_million:
        if remaining_count and token in spellings and len(token) <= limits.STRING_LETTERS:
            words.add(token)
            if len(token) in DAVIS_LENGTHS:
                remaining_count -= 1
    return words
