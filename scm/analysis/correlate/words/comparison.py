"""Correlation of a simulation with observed times or priming effects."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from scm.analysis.correlate.results import WordResults
from scm.analysis.correlate.settings import CHARACTER_OPTIONS, Settings
from scm.analysis.correlate.words import agreement
from scm.analysis.correlate.words.conditions import join_condition_means, join_effects, summarize_items
from scm.analysis.correlate.words.simulation import load_predictions
from scm.errors import InputError
from scm.evaluation.join import join_predictions, read_trial_observations, report_missing
from scm.io.tables import TableSource
from scm.observations.dataset import tabulate_by_participant
from scm.stats.spearman import MIN_SAMPLE_SIZE
from scm.stats.summaries import compute_nanmean

# The columns that each level compares: predicted, then observed.
LEVELS = {
    "item": ("latency", "rt"),
    "condition": ("latency", "rt"),
    "priming": ("model_effect", "human_effect"),
}


def correlate_words(model: Any, rts: TableSource, settings: Settings) -> WordResults:
    settings.reject_options(CHARACTER_OPTIONS, "the model is a simulation, not a similarity matrix")
    predictions = load_predictions(model)
    observations, keys = read_trial_observations(rts, settings, predictions.trials, predictions.context)
    if settings.normalise:
        observations = observations.normalize_by_participant()

    items = pd.DataFrame()
    levels: list[dict[str, Any]] = []
    if "target" in keys:
        rows = observations.measured_rows
        stimuli = rows.groupby(keys)
        times = tabulate_by_participant(rows, stimuli.ngroup().to_numpy(), stimuli.ngroups)
        observed = stimuli.size().index.to_frame(index=False).assign(rt=compute_nanmean(times))
        trials = predictions.trials.drop_duplicates()
        items, missing = join_predictions(observed.reset_index(names="stimulus"), trials, keys, observations.source)
        conditions = summarize_items(items, predictions.priming)
        levels += _correlate_items(items.drop_duplicates(keys), times)  # a trial may belong to two conditions
    else:
        join = join_condition_means if observations.measure == "rt" else join_effects
        conditions, missing = join(observations, predictions, keys)
    report_missing(missing)
    levels += _correlate_conditions(conditions)
    if not levels:
        raise InputError(
            f"{observations.source} and the simulation have too few rows in common: at least {MIN_SAMPLE_SIZE} "
            "items or conditions with non-constant values are required."
        )
    return WordResults(
        correlations=pd.DataFrame(levels, columns=agreement.COLUMNS).assign(model=predictions.name),
        cleaning=observations.cleaning,
        reading=observations.reading,
        missing=missing,
        items=_drop_unused_columns(items),
        conditions=_drop_unused_columns(conditions),
        unit=predictions.unit,
        participants=observations.participant_count,
        normalized=bool(settings.normalise),
        columns=observations.columns,
        settings=settings,
        inputs=[*predictions.inputs, *observations.inputs],
    )


def _drop_unused_columns(table: pd.DataFrame) -> pd.DataFrame:
    has_groups = "group" in table and (table["group"] != "").any()
    unused = ["stimulus"] if has_groups else ["stimulus", "group"]
    return table.drop(columns=unused, errors="ignore").reset_index(drop=True)


def _correlate_items(items: pd.DataFrame, times: np.ndarray) -> Iterator[dict[str, Any]]:
    for lexicality, rows in _split_by_lexicality(items):
        latency = rows["latency"].to_numpy()
        if statistics := agreement.compute_agreement(latency, rows["rt"].to_numpy()):
            statistics |= agreement.compute_gain_over_frequency(rows)
            statistics |= agreement.compute_participant_agreement(latency, times[:, rows["stimulus"].to_numpy(int)])
            yield {"level": "item", "lexicality": lexicality, **statistics}


def _correlate_conditions(conditions: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for level in ("condition", "priming"):
        for lexicality, rows in _split_by_lexicality(conditions):
            predicted, observed = rows.reindex(columns=LEVELS[level]).dropna().to_numpy(float).T
            if statistics := agreement.compute_agreement(predicted, observed):
                yield {"level": level, "lexicality": lexicality, **statistics}


def _split_by_lexicality(frame: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Split into words, then nonwords. Slower No responses would inflate a pooled correlation."""
    return list(frame.groupby("lexicality"))[::-1]
