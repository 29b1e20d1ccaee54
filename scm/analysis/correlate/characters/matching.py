"""Join reaction times to the models' similarities by label, and report every pair that is missing from either."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scm.analysis.correlate import limits
from scm.analysis.correlate.characters.models import Models
from scm.errors import InputError, format_list
from scm.letters.pairs import Pairs, check_array_size, encode_pairs, format_pairs
from scm.observations.dataset import tabulate_by_participant
from scm.stats.regression import has_variance
from scm.stats.spearman import MIN_SAMPLE_SIZE
from scm.stats.summaries import compute_nanmean

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MatchedPairs:
    """The pairs that have a time and a value in every run, so that all runs' correlations are comparable."""

    pairs: Pairs
    times: np.ndarray  # participants x pairs
    means: np.ndarray  # over participants, for each pair
    similarities: np.ndarray  # runs x pairs
    missing: pd.DataFrame  # char1, char2, missing_from


def match_pairs(rows: pd.DataFrame, models: Models, source: str) -> MatchedPairs:
    """Join the trials in `rows` to the similarities of `models` by unordered pair. `source` names the trials."""
    trial_pairs = encode_pairs(rows["char1"], rows["char2"], source, limits.MAX_CHARACTER_COUNT)
    characters = trial_pairs.characters
    pairs = Pairs.from_characters(characters)
    check_array_size(len(models.runs), "runs", len(pairs), "pairs")
    pair_index = np.zeros((len(characters), len(characters)), int)
    pair_index[pairs.first, pairs.second] = np.arange(len(pairs))
    pair_index[pairs.second, pairs.first] = np.arange(len(pairs))
    times = tabulate_by_participant(rows, pair_index[trial_pairs.first, trial_pairs.second], len(pairs))
    similarities = models.similarities.get_values(pairs)

    has_time = ~np.isnan(times).all(axis=0)
    is_matched = has_time & ~np.isnan(similarities).any(axis=0)
    if is_matched.sum() < MIN_SAMPLE_SIZE:
        raise InputError(
            f"{source} shares {is_matched.sum()} pairs with the model, and at least {MIN_SAMPLE_SIZE} are needed. "
            f"It has {format_list(characters)}; the model has {format_list(models.similarities.characters)}. "
            "Labels are case-sensitive."
        )
    missing = pairs.to_frame().assign(missing_from=np.where(has_time, "model", "times"))[~is_matched]
    for side, missing_pairs in missing.groupby("missing_from"):
        log.warning("%d pairs are missing from the %s: %s.", len(missing_pairs), side, format_pairs(missing_pairs))

    times = times[:, is_matched]
    times = times[~np.isnan(times).all(axis=1)]
    means = compute_nanmean(times)
    similarities = similarities[:, is_matched]
    if not has_variance(means):
        raise InputError(f"{source}: every pair has the same time, so the correlation is undefined.")
    for model, values in zip(models.runs["model"], similarities, strict=True):
        if not has_variance(values):
            raise InputError(f"The model {model} gives every pair the same value, so its correlation is undefined.")
    return MatchedPairs(pairs.select(is_matched), times, means, similarities, missing.reset_index(drop=True))
