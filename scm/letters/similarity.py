"""Graded letter similarity: the weight, from 0 to 1, with which a displayed symbol counts as an expected letter.

Weights are sparse, because each nonzero one widens the search for candidate words.
"""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.letters.pairs import PairMatrix

VISUAL_WEIGHTS = Path(__file__).with_name("visual_weights.tsv")  # written by tools/derive_letter_weights.py
MAX_LOOKALIKES = 3  # per displayed symbol and script
WEIGHT_RANGE = (0.4, 0.8)  # minimum and maximum weight of a look-alike letter
MISSING_MARK_WEIGHT = 0.9

_LOOKALIKE_QUANTILE = 0.9
_MAX_SPARSE_ROW_MEAN = 5  # nonzero weights per displayed symbol


class _DecomposedLetter(NamedTuple):
    base: str
    marks: set[str]  # diacritics


def compute_visual_weights(displayed: str, expected: str) -> np.ndarray:
    """Return the built-in weights, for look-alikes and for letters that lack a diacritic.

    The shape is displayed symbols x expected letters. Both are in lower case.
    """
    weights = _build_weight_array(_read_visual_weights(), displayed, expected)
    symbols = [_split_marks(symbol) for symbol in displayed]
    for column, letter in enumerate(map(_split_marks, expected)):
        if not letter.marks:
            continue
        for row, symbol in enumerate(symbols):
            if symbol.base == letter.base and symbol.marks < letter.marks:
                weights[row, column] = MISSING_MARK_WEIGHT
    return weights


def compute_matrix_weights(matrix: PairMatrix, displayed: str, expected: str) -> np.ndarray:
    """Return weights, displayed symbols x expected letters, from similarities whose rows are the displayed symbols.

    Sparse weights in [0, 1] are used unchanged. Of other values, the top decile is mapped linearly onto
    WEIGHT_RANGE, and each symbol keeps its MAX_LOOKALIKES highest. Several runs are reduced to their median.
    A pair's weight does not depend on the other symbols in `displayed` or `expected`.
    """
    matrix = matrix.reindex([label for label in matrix.characters if len(label) == 1])  # drops a margin of totals
    size = len(matrix.characters)
    if matrix.values.ndim == 3:
        matrix = PairMatrix(matrix.characters, np.median(matrix.values, axis=0))
    values = np.nan_to_num(matrix.values[~np.eye(size, dtype=bool)])
    is_sparse = ((values >= 0) & (values <= 1)).all() and np.count_nonzero(values) <= _MAX_SPARSE_ROW_MEAN * size
    if set(expected).isdisjoint(map(str.lower, matrix.characters)):
        raise InputError(
            f"The letter similarity matrix has no value for any of the letters {format_list(expected)}. "
            f"Its characters are {format_list(matrix.characters)}."
        )
    weights = _fold_case(matrix) if is_sparse else _select_lookalikes(_fold_case(matrix.mirror_triangle()))
    return _build_weight_array(weights.to_dict(), displayed, expected)


def _build_weight_array(weights: Mapping[tuple[str, str], float], displayed: str, expected: str) -> np.ndarray:
    """Arrange `weights` as displayed symbols x expected letters, with 1 for identity and 0 for an unlisted pair."""
    array = np.zeros((len(displayed), len(expected)))
    for row, symbol in enumerate(displayed):
        array[row] = [1.0 if symbol == letter else weights.get((symbol, letter), 0.0) for letter in expected]
    return array


@cache
def _read_visual_weights() -> dict[tuple[str, str], float]:
    rows = map(str.split, VISUAL_WEIGHTS.read_text(encoding="utf-8").splitlines()[1:])
    return {(displayed, expected): float(weight) for displayed, expected, weight in rows}


def _split_marks(letter: str) -> _DecomposedLetter:
    """Split `letter` into its base letter and its diacritics."""
    decomposed = unicodedata.normalize("NFD", letter)
    marks = {mark for mark in decomposed[1:] if unicodedata.category(mark) == "Mn"}
    base = "".join(part for part in decomposed if part not in marks)
    # Strokes and hooks have no decomposition, but ø is named "LATIN SMALL LETTER O WITH STROKE".
    base_name, _, attached_mark = unicodedata.name(base[0], "").partition(" WITH ")
    if attached_mark:
        with suppress(KeyError):
            return _DecomposedLetter(unicodedata.lookup(base_name), marks | {attached_mark})
    return _DecomposedLetter(base, marks)


def _fold_case(matrix: PairMatrix) -> pd.Series:
    """Return the similarities by lower-case (shown, expected) pair, without identical pairs.

    A symbol takes the row of its lower case, and a letter takes the higher of its two cases' columns.
    """
    frame = pd.DataFrame(matrix.values, matrix.characters, matrix.characters)
    by_letter = frame.T[frame.columns.str.isalpha()].groupby(str.lower).max().T
    by_symbol = by_letter.sort_index(key=lambda labels: labels.str.isupper()).groupby(str.lower).first()
    pairs = by_symbol.rename_axis(index="shown", columns="expected").stack(future_stack=True).dropna()
    return pairs[[symbol != letter and symbol.isalnum() for symbol, letter in pairs.index]]


def _select_lookalikes(similarities: pd.Series) -> pd.Series:
    """Return the weights of the most similar pairs, scaled linearly onto WEIGHT_RANGE."""
    threshold = similarities.quantile(_LOOKALIKE_QUANTILE)
    ranks = similarities.groupby("shown").rank(method="first", ascending=False)
    # The minimum reaches the threshold where most values are tied, as unused cells of a confusion matrix are.
    selected = similarities[
        (similarities >= threshold) & (similarities > similarities.min()) & (ranks <= MAX_LOOKALIKES)
    ]
    return pd.Series(np.interp(selected, (threshold, similarities.max()), WEIGHT_RANGE), selected.index)
