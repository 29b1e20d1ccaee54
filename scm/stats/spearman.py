"""Spearman's rho, for many runs against many samples at once."""

from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import stdtr

from scm.jit import jit_kernel
from scm.stats.ranks import compute_centred_ranks

MIN_SAMPLE_SIZE = 3
_BATCH_SIZE = 64  # samples per kernel call: few enough to fit in the CPU cache


Correlation = TypeVar("Correlation", float, np.ndarray)


class _RankSums(NamedTuple):
    """Weighted sums over the pairs, as runs x samples."""

    products: np.ndarray  # of a run's rank and a sample's rank
    squares: np.ndarray  # of a run's rank


class RankedRuns:
    """The runs' values (runs x pairs, none missing), sorted once for any number of samples."""

    def __init__(self, values: np.ndarray) -> None:
        self._ranks = compute_centred_ranks(values)
        self._squares = np.einsum("ij,ij->i", self._ranks, self._ranks)
        self._order = np.argsort(self._ranks, axis=1)
        self._is_tie_end = np.diff(np.take_along_axis(self._ranks, self._order, 1), append=np.inf) > 0

    def compute_spearman(self, samples: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Return rho as runs x samples. Each sample uses its non-NaN pairs, with the frequency weights `weights`."""
        is_present = ~np.isnan(samples)
        counts = is_present if weights is None else weights * is_present
        ranks = compute_centred_ranks(samples, counts)
        weighted_ranks = ranks * counts
        if (counts == 1).all():
            sums = _RankSums(products=self._ranks @ ranks.T, squares=self._squares[:, None])
        else:
            sums = self._compute_weighted_sums(counts, weighted_ranks)
        sample_squares = np.einsum("ij,ij->i", weighted_ranks, ranks)
        rho = normalize_covariance(sums.products, sums.squares, sample_squares)
        rho[:, np.count_nonzero(counts, axis=1) < MIN_SAMPLE_SIZE] = np.nan
        return rho

    def _compute_weighted_sums(self, counts: np.ndarray, weighted_ranks: np.ndarray) -> _RankSums:
        """Rank the runs again under each sample's `counts`, and return the sums of their products and squares."""
        batches = []
        for start in range(0, len(counts), _BATCH_SIZE):
            samples = slice(start, start + _BATCH_SIZE)
            batch_counts = np.ascontiguousarray(counts[samples].T, float)
            batch_ranks = np.ascontiguousarray(weighted_ranks[samples].T, float)
            shape = (len(self._order), batch_counts.shape[1])
            sums = _RankSums(products=np.zeros(shape), squares=np.zeros(shape))
            _sum_ranks(self._order, self._is_tie_end, batch_counts, batch_ranks, sums.products, sums.squares)
            batches.append(sums)
        return _RankSums(
            products=np.hstack([sums.products for sums in batches]),
            squares=np.hstack([sums.squares for sums in batches]),
        )


@jit_kernel
def _sum_ranks(
    order: np.ndarray,
    is_tie_end: np.ndarray,
    counts: np.ndarray,
    weighted_ranks: np.ndarray,
    products: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Fill `products` and `squares` (runs x samples) from `counts` and `weighted_ranks` (pairs x samples).

    Each run's pairs are visited in sorted order, so a pair's rank in a sample is the cumulative count before it.
    """
    sample_count = counts.shape[1]
    initial_offset = -counts.sum(axis=0) / 2
    for run in range(len(order)):
        rank_offset = initial_offset.copy()
        tie_count = np.zeros(sample_count)
        tie_sum = np.zeros(sample_count)
        product = products[run]
        square = squares[run]
        for index, pair in enumerate(order[run]):
            count = counts[pair]
            sample_rank = weighted_ranks[pair]
            if not is_tie_end[run, index]:
                for sample in range(sample_count):
                    tie_count[sample] += count[sample]
                    tie_sum[sample] += sample_rank[sample]
                continue
            for sample in range(sample_count):
                size = tie_count[sample] + count[sample]
                rank = rank_offset[sample] + size / 2
                product[sample] += rank * (tie_sum[sample] + sample_rank[sample])
                square[sample] += rank * rank * size
                rank_offset[sample] += size
                tie_count[sample] = 0
                tie_sum[sample] = 0


def compute_spearman(first: np.ndarray, second: np.ndarray) -> float:
    """Compute rho over the indices where neither `first` nor `second` is NaN."""
    is_complete = ~(np.isnan(first) | np.isnan(second))
    if is_complete.sum() < MIN_SAMPLE_SIZE:
        return np.nan
    x, y = compute_centred_ranks(np.array([first[is_complete], second[is_complete]]))
    return float(normalize_covariance(x @ y, x @ x, y @ y))


def normalize_covariance(products: np.ndarray, x_squares: np.ndarray, y_squares: np.ndarray) -> np.ndarray:
    """Return r = Σxy / sqrt(Σx² * Σy²) from centred sums; NaN where either variance is 0."""
    with np.errstate(invalid="ignore"):
        return products / np.sqrt(x_squares * y_squares)


def compute_correlation_p(r: Correlation, count: int) -> Correlation:
    """Return the two-sided p of `r` for `count` independent observations: t = r * sqrt((count - 2) / (1 - r²))."""
    with np.errstate(divide="ignore"):
        t = r * np.sqrt((count - 2) / np.maximum(1 - r * r, 0))
    return 2 * stdtr(count - 2, -np.abs(t))
