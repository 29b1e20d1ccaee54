"""Select the characters to report, and flag those that are rare or absent in the corpus."""

import logging
import string
import unicodedata
from collections.abc import Iterable, Mapping

import pandas as pd

from scm.embeddings import limits
from scm.embeddings.corpus import Corpus
from scm.embeddings.spec import ALL_CHARACTERS
from scm.errors import InputError, format_list
from scm.remedies import format_setting

log = logging.getLogger(__name__)

PAPER_CHARACTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits
MIN_RELIABLE_COUNT = 100  # with fewer occurrences, a vector mostly reflects its random initialization

_MAX_LISTED_CHARACTERS = len(PAPER_CHARACTERS)
# Fractions of all letters and digits. English loanwords stay below the first; French ç exceeds the second.
_MIN_NON_ASCII_FRACTION = 0.003
_MIN_LETTER_FRACTION = 0.0001


def build_character_table(
    corpora: Mapping[bool, Corpus], requested_characters: str | None, source: object
) -> pd.DataFrame:
    """Return one row per reported character, with its `count` and a `status` of ok, rare or absent."""
    has_word_boundaries = True in corpora
    corpus = corpora[has_word_boundaries]
    counts = pd.Series(corpus.occurrences, corpus.alphabet)
    characters = _select_characters(counts, requested_characters, source)
    has_vector = pd.Series(corpus.has_context, corpus.alphabet).reindex(characters, fill_value=False)
    if has_vector.sum() < 2:
        raise InputError(
            f"{source} contains fewer than two of the characters to report ({format_characters(characters, 10)}). "
            f"Select others with {format_setting('characters')}, or use {format_setting('characters', ALL_CHARACTERS)}."
        )
    table = counts.reindex(characters, fill_value=0).rename_axis("character").to_frame("count")
    table["status"] = "ok"
    table.loc[table["count"] < MIN_RELIABLE_COUNT, "status"] = "rare"
    table.loc[~has_vector, "status"] = "absent"
    if absent_characters := format_characters(table.index[table["status"] == "absent"]):
        is_space_removed = " " in characters and not has_word_boundaries
        hint = f" Spaces are kept only with {format_setting('word_boundaries', True)}." if is_space_removed else ""
        log.warning(
            "No vector for characters that are absent from the corpus or have no context: %s.%s",
            absent_characters,
            hint,
        )
    if rare_characters := format_characters(table.index[table["status"] == "rare"]):
        log.warning("Unreliable vectors, from fewer than %d occurrences: %s.", MIN_RELIABLE_COUNT, rare_characters)
    return table


def format_character(character: str) -> str:
    """Return `character`, or an escape if it is invisible or would split a line of a word2vec file."""
    if character == " ":
        return "<space>"
    return character if character.isprintable() else f"<U+{ord(character):04X}>"


def format_characters(characters: Iterable[str], max_count: int = _MAX_LISTED_CHARACTERS) -> str:
    """List up to `max_count` of `characters` for a message, with invisible ones escaped."""
    return format_list(map(format_character, characters), max_count)


def _select_characters(counts: pd.Series, requested_characters: str | None, source: object) -> list[str]:
    if requested_characters != ALL_CHARACTERS:
        return list(requested_characters) if requested_characters else _select_default_characters(counts, source)
    if len(counts) > limits.MAX_REPORTED_CHARACTERS:
        raise InputError(
            f"{source} has {len(counts):,} different characters, and at most "
            f"{limits.MAX_REPORTED_CHARACTERS:,} can be reported. Select some with {format_setting('characters')}."
        )
    return list(counts.index)


def _select_default_characters(counts: pd.Series, source: object) -> list[str]:
    """Return the paper's 62 characters and the language's other letters, or the letters of another script."""
    alphanumeric = counts[[unicodedata.category(character)[0] in "LMN" for character in counts.index]]
    non_ascii = alphanumeric.drop(list(PAPER_CHARACTERS), errors="ignore").sort_values(ascending=False, kind="stable")
    fractions = non_ascii / alphanumeric.sum()
    if fractions.sum() > 0.5:
        most_frequent = alphanumeric.nlargest(limits.MAX_REPORTED_CHARACTERS)
        log.warning(
            "%s is mostly not in the letters A to Z, so the %d most frequent of its own %d letters and digits "
            f"are reported. Select others with {format_setting('characters')}.",
            source,
            len(most_frequent),
            len(alphanumeric),
        )
        return sorted(most_frequent.index)
    extra_letters = _select_extra_letters(fractions)
    unreported_counts = non_ascii.drop(extra_letters)
    reliable_characters = unreported_counts.index[unreported_counts >= MIN_RELIABLE_COUNT]
    if unreported := format_characters(reliable_characters, max_count=20):
        log.warning(
            "Used in training, but reported only if %s names them: %s.", format_setting("characters"), unreported
        )
    return [*PAPER_CHARACTERS, *sorted(extra_letters)]


def _select_extra_letters(fractions: pd.Series) -> list[str]:
    """Return the language's letters beyond A to Z, in both cases, from the non-ASCII characters' `fractions`."""
    letters = [character for character in fractions.index if character.isalpha()]
    if fractions[letters].sum() < _MIN_NON_ASCII_FRACTION:
        return []
    frequent_letters = {letter.lower() for letter in letters if fractions[letter] >= _MIN_LETTER_FRACTION}
    extra_letters = [letter for letter in letters if letter.lower() in frequent_letters]
    return extra_letters[: limits.MAX_REPORTED_CHARACTERS - len(PAPER_CHARACTERS)]
