"""How much slower, or more accurate, each participant is than the others."""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

# Ridge penalties that only resolve confounds. A difference that cells can explain is left to them. One between lists
# with different items goes mostly to the lists' few participants, whose mean varies more than that of many items.
_UNIT_PENALTY = 1e-3  # on participants and on items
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
    item_norms = np.sqrt(np.bincount(items, entries) + _UNIT_PENALTY)
    item_basis = _build_indicator_matrix(items, entries / item_norms[items])

    # The normal equations for participants and cells, after the items' terms are projected out.
    design = sparse.hstack([_build_indicator_matrix(codes, entries) for codes in (participants, cells)], format="csr")
    overlap = design.T @ item_basis
    penalties = np.repeat([_UNIT_PENALTY, _CELL_PENALTY], [participants.max() + 1, cells.max() + 1])
    gram = (design.T @ design - overlap @ overlap.T).toarray() + np.diag(penalties)

    filled = np.nan_to_num(values)
    centred = filled - item_basis @ (item_basis.T @ filled)
    coefficients = cho_solve(cho_factor(gram), design.T @ centred)
    return values - coefficients[participants]


def _build_indicator_matrix(codes: np.ndarray, entries: np.ndarray) -> sparse.csr_array:
    """Return a matrix of rows x levels, with each row's entry in the column of its code."""
    return sparse.csr_array((entries, (np.arange(len(codes)), codes)))
