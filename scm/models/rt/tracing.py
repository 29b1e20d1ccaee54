"""The word nodes' time course in one trial of `scm_rt`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.models.rt.features import TrialFeatures
from scm.models.rt.mechanisms.morphology import StemPriming


class NetworkTrace(NamedTuple):
    """A row per cycle: the activities of the words, and of the stem that the prime shares with the target, if any."""

    words: pd.DataFrame
    stems: pd.DataFrame | None


def trace_network(features: TrialFeatures, stem_priming: StemPriming, interval: int) -> NetworkTrace:
    """Trace the one trial of `features`. Activities are held for the `interval` of mask and blank after its prime.

    The stem's activity mixes that under the prime with that under the stem as a prime, by the stem's share.
    """
    trials = features.trials
    words = features.network.trace_words(trials, features.task)
    if trials["prime"].item() == "":
        return NetworkTrace(words, None)
    prime_offset = features.task.sandwich + int(trials["soa"].item())
    share = stem_priming.compute_shares(features).item() if features.task.name in stem_priming.tasks else 0
    if not share:
        return NetworkTrace(_hold_activity(words, prime_offset, interval), None)
    stem = features.shared_stems["stem"].item()
    under_stem = features.network.trace_words(trials.assign(prime=stem), features.task).reindex(columns=[stem])
    under_prime = words.reindex(columns=[stem])
    cycle_count = min(len(under_stem), len(under_prime))
    stems = share * under_stem.head(cycle_count).fillna(0) + (1 - share) * under_prime.head(cycle_count).fillna(0)
    return NetworkTrace(_hold_activity(words, prime_offset, interval), _hold_activity(stems, prime_offset, interval))


def _hold_activity(activities: pd.DataFrame, cycle: int, duration: int) -> pd.DataFrame:
    repeat_counts = np.where(np.arange(1, len(activities) + 1) == cycle, 1 + duration, 1)
    return activities.iloc[np.arange(len(activities)).repeat(repeat_counts)].reset_index(drop=True)
