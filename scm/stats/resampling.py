"""Sampling variability of the correlations, over participants and over characters."""

from dataclasses import dataclass

import numpy as np

from scm.stats.sampling import BlockSampler, PairIndex, draw_bootstrap_counts, draw_subsets
from scm.stats.spearman import RankedRuns
from scm.stats.summaries import (
    PercentileInterval,
    compute_group_maxima,
    compute_group_medians,
    compute_nanmean,
    compute_percentile_interval,
)


@dataclass(frozen=True)
class Resampler:
    """Repeats the correlations on resampled participants or characters.

    A model's value in a sample is the median over its runs, as in the full data set.
    """

    runs: RankedRuns
    model_of_run: np.ndarray
    sampler: BlockSampler

    def count_wins(
        self, times: np.ndarray, class_of_model: np.ndarray, sample_count: int, subset_size: int
    ) -> np.ndarray:
        """Count, for each model, the subsamples of `subset_size` participants in which it is its class's best."""

        def run_block(rng: np.random.Generator, size: int) -> np.ndarray:
            means = compute_nanmean(times, draw_subsets(rng, size, len(times), subset_size))
            rho = compute_group_medians(self.runs.compute_spearman(means), self.model_of_run)
            return (rho == compute_group_maxima(rho, class_of_model)).sum(axis=1)

        return np.sum(list(self.sampler.map_blocks("Subsamples", sample_count, run_block)), axis=0)

    def bootstrap_characters(self, pairs: PairIndex, means: np.ndarray, sample_count: int) -> PercentileInterval:
        """Return the 95% bootstrap interval of rho.

        Resampling participants would be biased: duplicates make the group mean noisier, which lowers every rho.
        """

        def run_block(rng: np.random.Generator, size: int) -> np.ndarray:
            counts = draw_bootstrap_counts(rng, size, len(pairs.characters))
            weights = counts[:, pairs.first] * counts[:, pairs.second]
            rho = self.runs.compute_spearman(np.broadcast_to(means, weights.shape), weights)
            return compute_group_medians(rho, self.model_of_run)

        blocks = list(self.sampler.map_blocks("Character bootstrap", sample_count, run_block))
        return compute_percentile_interval(np.hstack(blocks))

    def bootstrap_participants(self, rho: np.ndarray, sample_count: int) -> PercentileInterval:
        """Return the 95% bootstrap interval of the mean of `rho`, which is runs x participants."""

        def run_block(rng: np.random.Generator, size: int) -> np.ndarray:
            means = compute_nanmean(rho.T, draw_bootstrap_counts(rng, size, rho.shape[1]))
            return compute_group_medians(means.T, self.model_of_run)

        blocks = list(self.sampler.map_blocks("Participant bootstrap", sample_count, run_block))
        return compute_percentile_interval(np.hstack(blocks))
