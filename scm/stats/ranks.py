"""Ranks, centred on zero.

They are multiples of a half, so their sums of products are exact: no correlation depends on the order of
addition, the number of threads or the linear algebra library.
"""

import numpy as np

from scm.jit import jit_kernel

# Equal means can differ in their last digits, by the unit or the order in which they were summed.
TIE_TOLERANCE = 1e-12


def compute_centred_ranks(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return each row's ranks minus their mean. Ties share a rank, and NaN gets 0.

    A value of weight `w` is ranked as if it occurred `w` times.
    """
    values = np.ascontiguousarray(values, dtype=float)
    is_missing = np.isnan(values)
    weights = np.ascontiguousarray(~is_missing if weights is None else weights * ~is_missing, dtype=float)
    order = np.argsort(np.where(is_missing, np.inf, values), axis=1)  # NaN would slow the sort severalfold
    ranks = np.zeros(values.shape)
    _assign_ranks(values, weights, order, ranks)
    return ranks


@jit_kernel
def _assign_ranks(values: np.ndarray, weights: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> None:
    """Fill `ranks`, visiting each row in `order`: rank = weight below + tie weight / 2 - total weight / 2."""
    column_count = values.shape[1]
    for row in range(len(values)):
        rank_offset = -weights[row].sum() / 2
        start = 0
        while start < column_count and not np.isnan(values[row, order[row, start]]):
            tie_min = values[row, order[row, start]]
            tie_max = tie_min + TIE_TOLERANCE * abs(tie_min)
            stop = start
            tie_weight = 0.0
            while stop < column_count and values[row, order[row, stop]] <= tie_max:
                tie_weight += weights[row, order[row, stop]]
                stop += 1
            for index in range(start, stop):
                ranks[row, order[row, index]] = rank_offset + tie_weight / 2
            rank_offset += tie_weight
            start = stop
