"""The paper's tests of orthographic categories: within-category against cross-category similarity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from scm.embeddings.characters import PAPER_CHARACTERS

ALPHA = 0.05
VOWELS = "AEIOUaeiou"
SEMIVOWELS = "Yy"  # excluded from both consonants and vowels

_MIN_PAIR_COUNT = 2  # in each set of a contrast, for its variance

COLUMNS = ["category", "contrast", "within", "across", "df", "t", "t_max", "p", "effect"]


class Contrast(NamedTuple):
    """Two sets of character pairs, as Boolean masks over a similarity matrix."""

    category: str
    name: str
    within: np.ndarray
    across: np.ndarray


def build_contrasts(characters: Sequence[str]) -> list[Contrast]:
    """Return the paper's six contrasts, restricted to those of its 62 characters that are in `characters`."""
    paper_characters = np.array([character if character in PAPER_CHARACTERS else "" for character in characters])
    is_digit = np.char.isdigit(paper_characters)
    is_upper = np.char.isupper(paper_characters)
    is_lower = np.char.islower(paper_characters)
    is_letter = is_upper | is_lower
    is_vowel = np.isin(paper_characters, list(VOWELS))
    is_consonant = is_letter & ~is_vowel & ~np.isin(paper_characters, list(SEMIVOWELS))

    same_letter = np.char.upper(paper_characters)[:, None] == np.char.upper(paper_characters)
    same_case = _build_pair_mask(is_upper, is_upper) | _build_pair_mask(is_lower, is_lower)
    cross_case = _build_pair_mask(is_upper, is_lower)
    digit_pairs = _build_pair_mask(is_digit, is_digit)
    letter_pairs = _build_pair_mask(is_letter, is_letter)
    digit_letter_pairs = _build_pair_mask(is_digit, is_letter)
    consonant_pairs = _build_pair_mask(is_consonant, is_consonant) & ~same_letter
    vowel_pairs = _build_pair_mask(is_vowel, is_vowel) & ~same_letter
    consonant_vowel_pairs = _build_pair_mask(is_consonant, is_vowel)
    return [
        Contrast("digit/letter", "digits", within=digit_pairs, across=digit_letter_pairs),
        Contrast("digit/letter", "letters", within=letter_pairs, across=digit_letter_pairs),
        Contrast("case", "same case", within=same_case, across=cross_case),
        Contrast("identity", "same letter", within=cross_case & same_letter, across=cross_case & ~same_letter),
        Contrast("consonant/vowel", "consonants", within=consonant_pairs, across=consonant_vowel_pairs),
        Contrast("consonant/vowel", "vowels", within=vowel_pairs, across=consonant_vowel_pairs),
    ]


def _build_pair_mask(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return an upper-triangular mask of the pairs with one character in `first` and the other in `second`."""
    return np.triu(np.outer(first, second) | np.outer(second, first), 1)


def compute_category_tests(characters: Sequence[str], similarities: np.ndarray) -> pd.DataFrame:
    """Return each contrast's mean similarities, and the t-test of the run with the smallest t.

    `similarities` has shape (runs, characters, characters). Contrasts with a set of < 2 pairs are omitted.
    """
    has_value = ~np.isnan(similarities).any(axis=0)
    rows = []
    for contrast in build_contrasts(characters):
        within = similarities[:, contrast.within & has_value]
        across = similarities[:, contrast.across & has_value]
        if min(within.shape[1], across.shape[1]) < _MIN_PAIR_COUNT:
            continue
        df = within.shape[1] + across.shape[1] - 2
        t_by_run = _compute_student_t(within, across, df)
        p = stdtr(df, -t_by_run.min())  # one-tailed
        rows.append(
            {
                "category": contrast.category,
                "contrast": contrast.name,
                "within": within.mean(),
                "across": across.mean(),
                "df": df,
                "t": t_by_run.min(),
                "t_max": t_by_run.max(),
                "p": p,
                "effect": p < ALPHA,
            }
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def _compute_student_t(first: np.ndarray, second: np.ndarray, df: int) -> np.ndarray:
    """Return each row's t = (mean1 - mean2) / sqrt(variance * (1 / n1 + 1 / n2)).

    The variance is pooled, as the paper's degrees of freedom imply.
    """
    variance = sum(sample.var(axis=1) * sample.shape[1] for sample in (first, second)) / df
    standard_error = np.sqrt(variance * (1 / first.shape[1] + 1 / second.shape[1]))
    with np.errstate(divide="ignore", invalid="ignore"):
        return (first.mean(axis=1) - second.mean(axis=1)) / standard_error
