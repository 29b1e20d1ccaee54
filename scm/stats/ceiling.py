"""The noise ceiling (Nili et al., 2014): the true model's expected correlation with one participant."""

from typing import NamedTuple

import numpy as np

from scm.stats.ranks import compute_centred_ranks
from scm.stats.spearman import compute_spearman
from scm.stats.summaries import compute_nanmean


class NoiseCeiling(NamedTuple):
    """The bounds between which the true model's correlation with one participant is expected."""

    low: float  # mean rho of a participant with the leave-one-out mean
    high: float  # mean rho of a participant with the mean of all participants


def compute_noise_ceiling(times: np.ndarray) -> NoiseCeiling:
    """Compute the ceiling's bounds. `times` is participants x stimuli, with NaN for a missing time."""
    if len(times) < 2:
        return NoiseCeiling(np.nan, np.nan)
    # Processed by participant, because `times` is sparse in a large word study.
    item_indices = [np.flatnonzero(~np.isnan(row)) for row in times]
    # Scaled by the item count, so that each participant has the same weight on an item.
    ranks = [
        compute_centred_ranks(row[None, indices])[0] / len(indices)
        for row, indices in zip(times, item_indices, strict=True)
    ]
    rank_sums = np.bincount(np.concatenate(item_indices), np.concatenate(ranks))
    participant_counts = np.bincount(np.concatenate(item_indices))
    bounds = []
    for participant_ranks, indices in zip(ranks, item_indices, strict=True):
        with np.errstate(invalid="ignore"):
            others_mean = (rank_sums[indices] - participant_ranks) / (participant_counts[indices] - 1)
            group_mean = rank_sums[indices] / participant_counts[indices]
        # The tie tolerance is relative, so the pooled ranks are shifted away from zero.
        bounds.append([compute_spearman(participant_ranks, 1 + pooled) for pooled in (others_mean, group_mean)])
    return NoiseCeiling(*map(float, compute_nanmean(np.array(bounds))))
