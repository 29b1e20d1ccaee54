"""A pilot study's trials, read and cleaned by `scm.observations`."""

import logging
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from scm.columns.labels import LEXICALITY_LABELS
from scm.errors import InputError
from scm.io.specs import resolve_spec_path
from scm.lexicon.words import Lexicon
from scm.observations.context import StudyContext
from scm.observations.dataset import Observations
from scm.observations.reader import read_observations
from scm.planning.power.spec import PilotSpec

log = logging.getLogger(__name__)

_RT_LIMITS = {"min_rt": 0.25, "max_rt": 3.0}  # defaults, as multiples of the median time
_ACCURACY_MARGIN = 0.15  # the default min_accuracy is this far below the median participant's
_MIN_LEXICALITY_FRACTION = 0.2  # below this, targets are treated as item IDs and are not filtered


class Pilot(NamedTuple):
    trials: pd.DataFrame  # participant, target, rt, and those of condition, group and soa that are known
    lost_trials: float
    cleaning: pd.DataFrame
    inputs: list[Path]
    reading: pd.DataFrame


def read_pilot(spec: PilotSpec, directory: Path, planned_trials: pd.DataFrame, lexicon: Lexicon) -> Pilot:
    """Read the pilot's valid trials that have the lexicality of `planned_trials`."""
    source = resolve_spec_path(directory, str(spec.source)) if isinstance(spec.source, str | Path) else spec.source
    paths = {"item_table": resolve_spec_path(directory, str(spec.item_table))} if spec.item_table else {}
    context = StudyContext(
        lexicon,
        lexicon.normalize_string,
        soas=set(planned_trials["soa"]) - {0},
        prime_target_interval=None,
        allow_item_numbers=True,
    )

    def read_trials(overrides: dict[str, float | None]) -> Observations:
        return read_observations(source, spec.model_copy(update=paths | overrides), context)

    # A first pass without RT limits gives the default limits and the trial count before exclusions.
    untrimmed = read_trials(dict.fromkeys(name for name in _RT_LIMITS if getattr(spec, name)))
    if untrimmed.kind != "trials" or "target" not in untrimmed.keys:
        raise InputError(
            f"pilot: {untrimmed.source} should hold single trials, with columns for participant, target and rt."
        )
    all_trials = _select_lexicality(untrimmed, planned_trials, lexicon)
    observations = read_trials(_compute_default_limits(spec, untrimmed.rows))
    trials = _select_lexicality(observations, planned_trials, lexicon).dropna(subset="rt")
    lost_trials = 1 - len(trials) / all_trials["participant"].isin(trials["participant"].unique()).sum()
    trials = trials.assign(**{name: trials[name].str.casefold() for name in ("condition", "group") if name in trials})
    groups = planned_trials.groupby("target")["group"].first()
    if "group" not in trials and trials["target"].isin(groups.index).all():
        trials = trials.assign(group=trials["target"].map(groups))
    return Pilot(trials, float(lost_trials), observations.cleaning, observations.inputs, observations.reading)


def _compute_default_limits(spec: PilotSpec, rows: pd.DataFrame) -> dict[str, float | None]:
    """Return RT and accuracy limits relative to the medians of `rows`, for the limits that `spec` omits."""
    limits = {name: round(ratio * rows["rt"].median()) for name, ratio in _RT_LIMITS.items()}
    accuracy = rows.groupby("participant")["correct"].mean()
    if accuracy.min() < (min_accuracy := round(accuracy.median() - _ACCURACY_MARGIN, 2)):
        limits["min_accuracy"] = min_accuracy
    return {name: limit for name, limit in limits.items() if getattr(spec, name) is None}


def _select_lexicality(observations: Observations, planned_trials: pd.DataFrame, lexicon: Lexicon) -> pd.DataFrame:
    rows, lexicality = observations.rows, planned_trials["lexicality"].iloc[0]
    if "reference" in rows:
        rows = rows[rows["reference"] == rows["target"]]
    if "lexicality" in rows:
        rows = rows[rows["lexicality"] == lexicality]
    else:
        labels = {target: LEXICALITY_LABELS[target in lexicon.real_words] for target in rows["target"].unique()}
        is_selected = (rows["target"].map(labels) == lexicality) | rows["target"].isin(planned_trials["target"])
        if is_selected.mean() >= _MIN_LEXICALITY_FRACTION:
            rows = rows[is_selected]
        if not is_selected.all():
            log.warning(
                "%s has no column for lexicality; %d of its %d targets are taken for %ss.",
                *(observations.source, rows["target"].nunique(), len(labels), lexicality),
            )
    if not rows["rt"].count():
        raise InputError(f"pilot: {observations.source} has no usable trial with lexicality '{lexicality}'.")
    return rows
