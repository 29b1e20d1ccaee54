"""Distinguish a matrix of distances from a matrix of similarities."""

import re
from collections.abc import Iterable

import numpy as np

from scm.errors import InputError
from scm.letters.pairs import PairMatrix

_DISTANCE_NAME = re.compile(
    r"distan|dist(?![a-z])|dis[\W_]?sim|diverg|(?<![a-z])rdm|^(?!.*sim).*(euclid|manhattan|levenshtein|difference)",
    re.I,
)
_SIMILARITY_NAME = re.compile(r"similar|(?<![a-z])sim(?![a-z])|confus|overlap|weight", re.I)
_ROUNDING_TOLERANCE = 1e-6
_MAX_FRACTION_BELOW_DIAGONAL = 0.05  # distances may have a few identical pairs, and dissimilarity ratings are noisy


def is_distance_matrix(matrix: PairMatrix, names: Iterable[str], source: str, hint: str) -> bool | None:
    """Return whether `matrix` holds distances, by its diagonal or else by `names`; None if neither is informative.

    Raises InputError, ending with `hint`, where the evidence is ambiguous or contradictory.
    """
    has_distance_name = _classify_names(names)
    off_diagonal = matrix.mirror_triangle().values[~np.eye(len(matrix.values), dtype=bool)]
    off_diagonal = off_diagonal[~np.isnan(off_diagonal)]
    if not len(off_diagonal):
        return None
    has_negatives = off_diagonal.min() < -_ROUNDING_TOLERANCE

    diagonal = matrix.values.diagonal()
    diagonal = diagonal[~np.isnan(diagonal)]
    if not len(diagonal):
        if has_distance_name and has_negatives:
            raise InputError(f"{source} is named as distances, but has negative values. {hint}")
        return False if has_negatives else has_distance_name

    diagonal_median = np.sort(diagonal)[len(diagonal) // 2]
    fraction_below_diagonal = np.mean(off_diagonal <= diagonal_median)
    if fraction_below_diagonal > 0.5:
        return False
    if has_distance_name:
        return True
    if diagonal_median == 0 and has_negatives:
        return False

    # Zeros may only fill the cells that were not computed: the diagonal, and half of a triangular matrix.
    zero_count = np.count_nonzero(matrix.values == 0)
    is_zero_filled = not diagonal.any() and zero_count > len(diagonal) + len(off_diagonal) / 3
    has_lowest_diagonal = fraction_below_diagonal <= _MAX_FRACTION_BELOW_DIAGONAL
    if has_distance_name is None and has_lowest_diagonal and matrix.is_symmetric() and not is_zero_filled:
        return True
    raise InputError(
        f"{source} has a low diagonal ({diagonal_median:g}), as distances do, but may hold similarities. {hint}"
    )


def _classify_names(names: Iterable[str]) -> bool | None:
    """Return whether the first informative name denotes distances; None if no name is informative."""
    for name in names:
        if _DISTANCE_NAME.search(name):
            return True
        if _SIMILARITY_NAME.search(name):
            return False
    return None
