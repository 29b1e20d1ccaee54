"""A pilot study: its data set, cleaned as for every command, and the trials from which variances are estimated."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from scm.columns.labels import LEXICALITY_LABELS
from scm.datasets.aggregation import build_observed_dataset
from scm.datasets.base import Dataset
from scm.datasets.control_selection import select_controls, select_experiment_controls
from scm.errors import InputError
from scm.experiment.design import Design
from scm.io.specs import resolve_spec_path
from scm.lexicon.words import Lexicon
from scm.observations.cleaning import CleaningLog, clean_trials
from scm.observations.context import StudyContext
from scm.observations.dataset import Observations
from scm.observations.reader import read_observations
from scm.planning.power.spec import PilotSpec

log = logging.getLogger(__name__)

_RT_LIMITS = {"min_rt": 0.25, "max_rt": 3.0}  # defaults, as multiples of the median time
_ACCURACY_MARGIN = 0.15  # the default min_accuracy is this far below the median participant's
_MIN_LEXICALITY_FRACTION = 0.2  # below this, targets are treated as item IDs and are not filtered
_NO_TRIMMING = {"min_rt": None, "max_rt": None, "outlier_sd": 0, "keep_errors": True}


class Pilot(NamedTuple):
    """A pilot's data. Only `dataset` has the default cleaning, since trimming by SDs would shrink the variances."""

    dataset: Dataset
    trials: pd.DataFrame  # for the variances: participant, target, rt, and any of condition, group and soa
    lost_trials: float  # the fraction of the included participants' trials that `trials` lacks
    variance_cleaning: pd.DataFrame  # the steps that give `trials`
    reading: pd.DataFrame
    inputs: list[Path]


def read_pilot(spec: PilotSpec, directory: Path, design: Design, planned_trials: pd.DataFrame) -> Pilot:
    """Read a pilot for `design`. Its variance trials have the lexicality of `planned_trials`."""
    source = resolve_spec_path(directory, str(spec.source)) if isinstance(spec.source, str | Path) else spec.source
    if spec.item_table:
        spec = spec.model_copy(update={"item_table": resolve_spec_path(directory, str(spec.item_table))})
    lexicon = design.lexicon
    context = StudyContext(
        lexicon,
        lexicon.normalize_string,
        soas=set(planned_trials["soa"]) - {0},
        prime_target_interval=None,
        allow_item_numbers=True,
    )
    observations = read_observations(source, spec, context)
    if observations.kind != "trials" or "target" not in observations.keys:
        raise InputError(
            f"pilot: {observations.source} should hold single trials, with columns for participant, target and rt."
        )
    lexicalities = _infer_lexicalities(observations, planned_trials, lexicon)
    dataset = _build_dataset(_add_lexicality(observations, lexicalities), design)

    untrimmed = read_observations(source, spec.model_copy(update=_NO_TRIMMING), context)
    unseen_targets = set(untrimmed.rows["target"].unique()) - set(lexicalities)
    lexicalities |= {target: _get_lexicality(target, lexicon) for target in unseen_targets}
    all_trials = _add_lexicality(untrimmed, lexicalities).rows
    cleaning = CleaningLog(untrimmed.source, len(all_trials))
    cleaned_trials = clean_trials(all_trials, _resolve_variance_options(spec, all_trials), cleaning)

    lexicality = planned_trials["lexicality"].iloc[0]
    trials = _select_lexicality(cleaned_trials, lexicality).dropna(subset="rt")
    if trials.empty:
        raise InputError(f"pilot: {observations.source} has no usable trial with lexicality '{lexicality}'.")
    presented_trials = _select_lexicality(all_trials, lexicality)
    if not spec.keep_errors:
        presented_trials = presented_trials.dropna(subset="correct")
    presented_count = presented_trials["participant"].isin(trials["participant"].unique()).sum()
    return Pilot(
        dataset=dataset,
        trials=_label_groups(trials, planned_trials),
        lost_trials=float(1 - len(trials) / presented_count),
        variance_cleaning=cleaning.to_frame(),
        reading=observations.reading,
        inputs=observations.inputs,
    )


def _build_dataset(observations: Observations, design: Design) -> Dataset:
    """Build the data set, with the controls of `design` if it names the pilot's conditions, or else the pilot's own."""
    rows = observations.rows
    if "reference" in rows:
        rows = rows.assign(trial_type=(rows["reference"] == rows["target"]).map({True: "same", False: "different"}))
    if "soa" in rows and "prime" in rows:
        rows = rows.assign(soa=rows["soa"].where(rows["prime"] != "", 0))
    if "condition" in rows:
        controls = select_experiment_controls(design.controls, rows) or _infer_controls(rows, observations.source)
        rows = rows.assign(control=rows["condition"].map(controls).astype(object).fillna(""))
    keys = [*observations.keys, *rows.columns.intersection(["trial_type", "control"])]
    return build_observed_dataset(replace(observations, rows=rows), keys)


def _infer_controls(rows: pd.DataFrame, source: str) -> dict[str, str]:
    """Infer the controls as `compare` does. The variances need none, so ambiguous conditions do not stop the run."""
    try:
        return select_controls(rows.assign(prime=rows.get("prime", "")), None, source, notes=[])
    except InputError:
        log.warning(
            "%s does not show which condition is the control, so the pilot's effects are not given. "
            "Name its conditions as the experiment does, with `codes` under `pilot`.",
            source,
        )
        return {}


def _resolve_variance_options(spec: PilotSpec, trials: pd.DataFrame) -> PilotSpec:
    """Return the cleaning options for the variances. Limits that `spec` omits are relative to the medians."""
    median_time = trials["rt"][(trials["correct"] == 1) | spec.keep_errors].median()
    options: dict[str, float | None] = {
        name: round(ratio * median_time) for name, ratio in _RT_LIMITS.items() if getattr(spec, name) is None
    }
    accuracy = trials.groupby("participant")["correct"].mean()
    min_accuracy = round(accuracy.median() - _ACCURACY_MARGIN, 2)
    # The reader has already applied a specified min_accuracy.
    options["min_accuracy"] = min_accuracy if spec.min_accuracy is None and accuracy.min() < min_accuracy else None
    if "outlier_sd" not in spec.model_fields_set:
        options["outlier_sd"] = 0
    return spec.model_copy(update=options)


def _infer_lexicalities(observations: Observations, planned_trials: pd.DataFrame, lexicon: Lexicon) -> dict[str, str]:
    """Map each target to a lexicality, for the rows that state none: by the plan, or else by the vocabulary."""
    targets = observations.rows["target"]
    planned_lexicality = planned_trials["lexicality"].iloc[0]
    planned_targets = set(planned_trials["target"])
    lexicalities = {
        target: planned_lexicality if target in planned_targets else _get_lexicality(target, lexicon)
        for target in targets.unique()
    }
    is_planned_lexicality = targets.map(lexicalities) == planned_lexicality
    if "lexicality" in observations.rows or is_planned_lexicality.all():
        return lexicalities
    if is_planned_lexicality.mean() < _MIN_LEXICALITY_FRACTION:
        lexicalities = dict.fromkeys(lexicalities, planned_lexicality)
    log.warning(
        "%s has no column for lexicality; %d of its %d targets are taken for %ss.",
        observations.source,
        list(lexicalities.values()).count(planned_lexicality),
        len(lexicalities),
        planned_lexicality,
    )
    return lexicalities


def _get_lexicality(target: str, lexicon: Lexicon) -> str:
    return LEXICALITY_LABELS[target in lexicon.real_words]


def _add_lexicality(observations: Observations, lexicalities: dict[str, str]) -> Observations:
    """Return `observations` with the lexicality of each target filled in where the data state none."""
    rows = observations.rows
    stated = rows.get("lexicality", pd.Series("", rows.index))
    rows = rows.assign(lexicality=stated.where(stated != "", rows["target"].map(lexicalities)))
    return replace(observations, rows=rows, keys=list(dict.fromkeys([*observations.keys, "lexicality"])))


def _select_lexicality(trials: pd.DataFrame, lexicality: str) -> pd.DataFrame:
    """Select the trials with `lexicality`; in the same-different task, only the `same` trials."""
    if "reference" in trials:
        trials = trials[trials["reference"] == trials["target"]]
    return trials[trials["lexicality"] == lexicality]


def _label_groups(trials: pd.DataFrame, planned_trials: pd.DataFrame) -> pd.DataFrame:
    """Return `trials` with labels in lower case, and with the plan's groups if the pilot has none."""
    trials = trials.assign(**{name: trials[name].str.casefold() for name in ("condition", "group") if name in trials})
    groups = planned_trials.groupby("target")["group"].first()
    if "group" not in trials and trials["target"].isin(groups.index).all():
        return trials.assign(group=trials["target"].map(groups))
    return trials
