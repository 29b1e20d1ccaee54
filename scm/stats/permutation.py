"""Label-permutation tests of correlations. Pairs share characters, so the characters are permuted, not the pairs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scm.stats.ranks import compute_centred_ranks
from scm.stats.sampling import BlockSampler, PairIndex, draw_permutations
from scm.stats.spearman import normalize_covariance
from scm.stats.summaries import compute_group_maxima, compute_group_medians

_TIE_TOLERANCE = 1e-9  # for statistics between 0 and 1


class PermutationPValues(NamedTuple):
    """The two-sided p of each model."""

    uncorrected: np.ndarray
    corrected: np.ndarray  # for the choice among the models of a class, by their maximum statistic


def compute_permutation_p(
    compute_statistics: Callable[[np.ndarray], np.ndarray], label_count: int, count: int, sampler: BlockSampler
) -> np.ndarray:
    """Return p = (1 + exceedances) / (1 + count), from `count` random permutations and the identity.

    An exceedance is a random permutation whose statistic is at least the observed one.

    `compute_statistics` maps permutations x labels to variants x hypotheses x permutations. Each variant, such as
    a maximum over hypotheses, is compared with the observed value of the first.
    """
    identity = np.arange(label_count)[None]
    observed = compute_statistics(identity)[0] - _TIE_TOLERANCE

    def count_exceedances(rng: np.random.Generator, size: int) -> np.ndarray:
        return (compute_statistics(draw_permutations(rng, size, label_count)) >= observed).sum(axis=-1)

    exceedances_by_block = list(sampler.map_blocks("Permutations", count, count_exceedances))
    return (1 + np.sum(exceedances_by_block, axis=0)) / (1 + count)


class LabelPermutationTest:
    """Correlations of the runs with the times, after the times' character labels are permuted.

    Both are ranked once. If every pair has a time, the statistic is Spearman's rho. Otherwise it is the
    correlation of those ranks over the pairs with both a similarity and a time, which gives an equally exact test.
    """

    def __init__(self, similarities: np.ndarray, pairs: PairIndex, times: np.ndarray) -> None:
        """Rank `similarities` (runs x all pairs of the characters) and `times` (one for each of `pairs`)."""
        self._label_count = len(pairs.characters)
        is_known = ~np.isnan(similarities).any(axis=0)
        first, second = np.triu_indices(self._label_count, k=1)
        self._first = first[is_known]
        self._second = second[is_known]
        self._is_complete = len(times) == len(first)

        self._similarity_ranks = compute_centred_ranks(similarities[:, is_known])
        self._squared_ranks = self._similarity_ranks**2
        self._sums_of_squares = self._squared_ranks.sum(axis=1, keepdims=True)

        time_ranks = compute_centred_ranks(times[None])[0]
        self._time_rank_matrix = np.full((self._label_count, self._label_count), np.nan)
        self._time_rank_matrix[pairs.first, pairs.second] = time_ranks
        self._time_rank_matrix[pairs.second, pairs.first] = time_ranks

    def compute_p_values(
        self, model_of_run: np.ndarray, class_of_model: np.ndarray, count: int, sampler: BlockSampler
    ) -> PermutationPValues:
        """Test each model's median rho with `count` permutations."""

        def compute_statistics(permutations: np.ndarray) -> np.ndarray:
            medians = compute_group_medians(self._compute_correlations(permutations), model_of_run)
            magnitudes = np.nan_to_num(np.abs(medians))
            return np.stack([magnitudes, compute_group_maxima(magnitudes, class_of_model)])

        return PermutationPValues(*compute_permutation_p(compute_statistics, self._label_count, count, sampler))

    def _compute_correlations(self, permutations: np.ndarray) -> np.ndarray:
        """Return the correlations as runs x permutations."""
        cell_indices = permutations[:, self._first] * self._label_count + permutations[:, self._second]
        x = self._similarity_ranks
        y = self._time_rank_matrix.take(cell_indices)
        if self._is_complete:
            return normalize_covariance(x @ y.T, self._sums_of_squares, y[0] @ y[0])

        # Over the n pairs with a time: r = (n Σxy - Σx Σy) / sqrt((n Σx² - (Σx)²) * (n Σy² - (Σy)²)).
        is_present = 1.0 - np.isnan(y)
        y = np.nan_to_num(y)
        pair_count = is_present.sum(axis=1)
        x_sum = x @ is_present.T
        y_sum = y.sum(axis=1)
        return normalize_covariance(
            pair_count * (x @ y.T) - x_sum * y_sum,
            pair_count * (self._squared_ranks @ is_present.T) - x_sum**2,
            pair_count * (y * y).sum(axis=1) - y_sum**2,
        )
