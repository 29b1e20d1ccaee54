"""How much slower, or more accurate, each participant is than the others."""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

# Ridge penalties that only resolve confounds: what cells or items can explain is not attributed to participants.
_PARTICIPANT_PENALTY = 1e-4
_CELL_PENALTY = 1e-7


def subtract_participant_offsets(
    values: np.ndarray, participants: np.ndarray, items: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """Return `values` less the participant's term of the least-squares fit value = participant + item + cell.

    The three factors are integer codes from 0, and a missing value is NaN. Subtracting a participant's plain mean
    would also remove the difficulty of the items that the participant happened to see.
    """
    is_usable = ~np.isnan(values)
    entries = is_usable.astype(float)
    item_basis = _build_indicator_matrix(items, entries / np.sqrt(np.bincount(items, entries).clip(1))[items])
    design = sparse.hstack([_build_indicator_matrix(codes, entries) for codes in (participants, cells)], format="csr")
    overlap = design.T @ item_basis
    penalties = np.repeat([_PARTICIPANT_PENALTY, _CELL_PENALTY], [participants.max() + 1, cells.max() + 1])
    gram = (design.T @ design - overlap @ overlap.T).toarray() + np.diag(penalties)

    filled = np.nan_to_num(values)
    centred = filled - item_basis @ (item_basis.T @ filled)
    coefficients = cho_solve(cho_factor(gram), design.T @ centred)
    return values - coefficients[participants]


def _build_indicator_matrix(codes: np.ndarray, entries: np.ndarray) -> sparse.csr_array:
    """Return a matrix of rows x levels, with each row's entry in the column of its code."""
    return sparse.csr_array((entries, (np.arange(len(codes)), codes)))
