"""The labels that researchers give to lexicality and to prime types."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from scm.io.layout import matches_header, normalize_header

LEXICALITY_LABELS: dict[bool | None, str] = {True: "word", False: "nonword"}

UNRELATED_LABELS = (
    *("unrelated", "unrel", "unr", "un", "ur", "non_related", "not_related", "nonrel", "unrelated_prime"),
    *("unverwandt", "ongerelateerd", "no_relacionado", "no_relacionada", "non_relié"),
)
CONTROL_LABELS = (*UNRELATED_LABELS, "control", "ctrl", "baseline", "control_prime")
RELATEDNESS_LABELS = ("related", "rel", "unrelated", "unrel", "unr", "identity", "identical", "repetition")
FORM_PRIME_LABELS = ("id", "tl", "sl", "rl", "transposed", "transposition", "substituted", "substitution", "replaced")
FILLER_LABELS = ("", "filler", "fillers", "fill", "catch", "NA", "relleno", "füller", "remplissage")

_EXPLICIT_WORD_LABELS = ("word", "words", "realword")
_EXPLICIT_NONWORD_LABELS = ("nonword", "nonwords", "nw", "pseudoword", "pseudowords", "pseudo", "pw")
_IS_WORD_BY_LABEL = {
    **dict.fromkeys((*_EXPLICIT_WORD_LABELS, "w", "real", "yes", "y", "true", "1"), True),
    **dict.fromkeys((*_EXPLICIT_NONWORD_LABELS, "no", "n", "false", "0"), False),
}
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_NEGATED_TOKEN = re.compile(r"\b(non|not|un|pseudo) (word|words|related|rel)\b")


def parse_lexicality(label: str) -> bool | None:
    """Return True for a label of words, False for one of nonwords, and None for an unrecognized `label`."""
    if label.startswith("-"):
        return None
    return _IS_WORD_BY_LABEL.get(normalize_header(label.removesuffix(".0")))


def is_explicit_lexicality(label: str) -> bool:
    """Return whether `label` means word or nonword under any header, as `1` and `N` do not."""
    return matches_header(label, (*_EXPLICIT_WORD_LABELS, *_EXPLICIT_NONWORD_LABELS))


def mentions_nonwords(label: str) -> bool:
    """Return whether a part of `label` means nonword, as in `nonword_related`."""
    return not set(split_label(label)).isdisjoint(_EXPLICIT_NONWORD_LABELS)


def split_label(label: str) -> list[str]:
    """Split a label of crossed factors into lower-case parts: `HF_unrelated` and `hfUnrelated` give hf, unrelated."""
    text = " ".join(_TOKEN.findall(label)).casefold()
    return _NEGATED_TOKEN.sub(r"\1\2", text).split()


def mentions_any(label: str, names: Iterable[str]) -> bool:
    """Return whether `label`, or a part of it, is one of `names`."""
    names = list(names)
    return any(matches_header(part, names) for part in (label, *split_label(label)))


def merge_labels(cells: pd.Series) -> np.ndarray:
    """Give labels that differ only in letter case the spelling of the first."""
    codes, labels = pd.factorize(cells.to_numpy())
    spellings: dict[str, str] = {}
    merged = [spellings.setdefault(label.casefold(), str(label)) for label in labels]
    return np.array(merged, dtype=object)[codes]
