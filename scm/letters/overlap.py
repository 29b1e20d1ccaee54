"""Jaccard overlap, for pixels and for features."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from scm.letters.pairs import PairMatrix


def compute_jaccard(characters: list[str], counts: np.ndarray) -> PairMatrix:
    """Return the Jaccard index of each two rows a and b of `counts`: sum(min(a, b)) / sum(max(a, b))."""
    intersection = np.array([np.minimum(row, counts).sum(axis=1) for row in counts], float)
    sizes = intersection.diagonal()
    union = sizes[:, None] + sizes - intersection
    return PairMatrix(characters, intersection / union)


def compute_feature_overlap(features: Mapping[str, Iterable[str]]) -> PairMatrix:
    """Return the Jaccard index of each two characters' features. A repeated feature counts each time."""
    counters = [Counter(character_features) for character_features in features.values()]
    feature_names = sorted(set().union(*counters))
    counts = np.zeros((len(counters), len(feature_names)), int)
    for row, counter in enumerate(counters):
        counts[row] = [counter[name] for name in feature_names]
    return compute_jaccard(list(features), counts)
