"""Correlation of a simulation with observed times or priming effects."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from scm.analysis.correlate.results import WordResults
from scm.analysis.correlate.settings import CHARACTER_OPTIONS, Settings
from scm.analysis.correlate.words import agreement
from scm.analysis.correlate.words.points import Points, build_points
from scm.analysis.correlate.words.predictions import SimulationSource, load_simulated_values
from scm.errors import InputError
from scm.evaluation.join import STIMULUS_INDEX, Join
from scm.evaluation.matching import read_trial_observations, report_missing
from scm.io.tables import TableSource
from scm.observations.dataset import tabulate_by_participant
from scm.stats.spearman import MIN_SAMPLE_SIZE

# The columns that each level compares: predicted, then observed.
LEVELS = {
    "item": ("latency", "rt"),
    "condition": ("latency", "rt"),
    "priming": ("model_effect", "human_effect"),
}


def correlate_words(model: SimulationSource, rts: TableSource, settings: Settings) -> WordResults:
    """Correlate a simulation with the human data `rts` at each level that the data allow."""
    settings.reject_options(CHARACTER_OPTIONS, "the model is a simulation, not a similarity matrix")
    simulated = load_simulated_values(model)
    observations, keys = read_trial_observations(rts, settings, simulated.trials, simulated.context)
    if settings.normalise:
        observations = observations.normalize_by_participant()
    points = build_points(observations, keys, simulated)
    report_missing(points.missing)

    correlations = [*_correlate_items(points), *_correlate_conditions(points.conditions)]
    if not correlations:
        raise InputError(
            f"{observations.source} and the simulation have too few rows in common: at least {MIN_SAMPLE_SIZE} "
            "items or conditions with non-constant values are required."
        )
    return WordResults(
        correlations=pd.DataFrame(correlations, columns=agreement.COLUMNS).assign(model=simulated.name),
        cleaning=observations.cleaning,
        reading=observations.reading,
        missing=points.missing,
        items=_drop_unused_columns(points.items),
        conditions=_drop_unused_columns(points.conditions),
        effects=points.join.dataset.effects,
        unit=simulated.unit,
        participants=observations.participant_count,
        normalized=bool(settings.normalise),
        columns=observations.columns,
        settings=settings,
        inputs=[*simulated.inputs, *observations.inputs],
    )


def _drop_unused_columns(table: pd.DataFrame) -> pd.DataFrame:
    unused = [STIMULUS_INDEX]
    if "group" in table and (table["group"] == "").all():
        unused.append("group")
    if "imputed" in table and not table["imputed"].any():
        unused.append("imputed")
    return table.drop(columns=unused, errors="ignore").reset_index(drop=True)


def _correlate_items(points: Points) -> Iterator[dict[str, str | float]]:
    if points.items.empty:
        return
    times = _tabulate_times(points.join)
    items = points.items.drop_duplicates([STIMULUS_INDEX, "rt"])  # a trial may belong to two conditions
    for lexicality, rows in _split_by_lexicality(items):
        latency = rows["latency"].to_numpy()
        if statistics := agreement.compute_agreement(latency, rows["rt"].to_numpy()):
            statistics |= agreement.compute_gain_over_frequency(rows)
            statistics |= agreement.compute_participant_agreement(latency, times[:, rows[STIMULUS_INDEX].to_numpy()])
            yield {"level": "item", "lexicality": lexicality, **statistics}


def _tabulate_times(join: Join) -> np.ndarray:
    """Return the observed times as participants x STIMULUS_INDEX."""
    is_measured = join.is_joined & join.observations.rows["rt"].notna().to_numpy()
    row_stimuli = join.dataset.rows[STIMULUS_INDEX].to_numpy()
    stimulus_indices = row_stimuli[join.observation_rows[is_measured]]
    return tabulate_by_participant(join.observations.rows[is_measured], stimulus_indices, row_stimuli.max() + 1)


def _correlate_conditions(conditions: pd.DataFrame) -> Iterator[dict[str, str | float]]:
    for level in ("condition", "priming"):
        for lexicality, rows in _split_by_lexicality(conditions):
            predicted, observed = rows.reindex(columns=LEVELS[level]).dropna().to_numpy(float).T
            if statistics := agreement.compute_agreement(predicted, observed):
                yield {"level": level, "lexicality": lexicality, **statistics}


def _split_by_lexicality(frame: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Split into words, then nonwords. Slower No responses would inflate a pooled correlation."""
    return list(frame.groupby("lexicality"))[::-1]
