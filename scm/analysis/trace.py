"""`scm trace` as a Python call."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scm.columns.similarity import SIMILARITY
from scm.errors import InputError
from scm.experiment.design import Design, load_design
from scm.experiment.simulation import find_misidentifications, report_misidentifications
from scm.experiment.spec import TIMING_KEYS
from scm.experiment.unused_settings import check_settings, reject_setting
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.io.specs import collect_settings
from scm.models.base import Trace, predict_trials
from scm.models.reliability import UNTESTED, flag_untested, format_reasons, report_untested
from scm.remedies import format_setting

COMMAND = "trace"

_EXPERIMENT_ONLY_KEYS = ("participants", "counterbalance", "control", "by")


@dataclass(frozen=True, repr=False)
class TracedTrial(PlottableResult):
    """The time course of one trial. Cycles count from target onset, so those of the prime are 0 or less."""

    displayed_tables = ("activity",)
    plot_function = "scm.report.trace:plot_trace"

    activity: pd.DataFrame  # cycle, stimulus, kind, node, activity, untested
    onsets: pd.DataFrame  # cycle, stimulus
    outcome: pd.Series  # the row that `scm simulate` would give
    unprimed: pd.Series | None  # the target's outcome without the prime
    time_course: Trace
    design: Design

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write `activity` and the `extra` files to the directory `out`."""
        record = self.design.to_record() | {
            "name": COMMAND,
            **self.outcome.filter(["target", "prime", "reference", SIMILARITY]),
        }
        write_results(Path(out), COMMAND, {"trace.csv": self.activity, **(extra or {})}, record, self.design.inputs)


def trace(
    target: str,
    prime: str | None = None,
    *,
    reference: str | None = None,
    competitors: int = 5,
    soa: int | None = None,
    semantic_similarity: float | None = None,
    model: str | None = None,
    parameters: Mapping[str, object] | str | None = None,
    vocabulary: str | Path | Mapping[str, object] | None = None,
    overrides: Mapping[str, Any] | None = None,
    **other_settings: object,
) -> TracedTrial:
    """Follow one trial, cycle by cycle.

    Parameters
    ----------
    target, prime
        The strings of the trial. Without a prime, the target is displayed alone.
    reference
        With this string, the task is same-different.
    competitors
        The number of other words to follow.
    soa
        The cycles from prime onset to target onset. The default is 55.
    semantic_similarity
        The similarity of meaning of prime and target, from 0 to 1, for "scm_rt".
    model
        "scm" (the default), "scm_rt", or a model of the paper's Table 5.
    parameters
        Values that replace the model's defaults, or a YAML file of them.
    vocabulary
        A built-in vocabulary (by default "english"), or a file of words.
    overrides
        Parameters or settings by name, as the command's `--set` takes them.
    **other_settings
        Any other key of an experiment file, such as `mask` or `sandwich`.

    Returns
    -------
    TracedTrial
        The tables `activity` and `onsets`, and the `outcome` with and without the prime.

    Examples
    --------
    >>> activity = scm.trace("axle", "able", soa=40).activity
    """
    settings = collect_settings(
        locals(), exclude=("target", "prime", "reference", "competitors", "overrides", SIMILARITY)
    )
    if competitors < 0:
        raise InputError(f"{format_setting('competitors')} should be 0 or more, not {competitors}.")
    if not prime and (unused := [key for key in TIMING_KEYS if settings.get(key)]):
        raise InputError(f"{format_setting(unused[0])} needs a {format_setting('prime')}.")
    if semantic_similarity is not None and not -1 <= semantic_similarity <= 1:
        raise InputError(f"{format_setting(SIMILARITY)} should be from -1 to 1, not {semantic_similarity:g}.")
    row = {"target": target, "prime": prime or ""} | ({"reference": reference} if reference else {})
    if semantic_similarity is not None:
        row[SIMILARITY] = str(semantic_similarity)
    design = load_design({"stimuli": [row], "task": "same_different" if reference else None}, overrides, **settings)
    if semantic_similarity is not None and not (
        design.model.uses_semantic_similarity() and SIMILARITY in design.trials
    ):
        raise InputError(
            f"{format_setting(SIMILARITY)} has an effect only on a primed lexical decision with "
            f"{format_setting('model', 'scm_rt')}."
        )
    for key in _EXPERIMENT_ONLY_KEYS:
        if getattr(design.spec, key):
            reject_setting(key, "on a single traced trial")
    check_settings(design, [*settings, *(overrides or {})])
    return _trace_trial(design, competitors)


def _trace_trial(design: Design, competitor_count: int) -> TracedTrial:
    trials = design.trials
    model = design.model
    task = design.task
    if len(trials) > 1:
        raise InputError(f"`soa` must be a single value for a trace, but gives {len(trials)} trials.")
    time_course = model.trace(trials, task)
    prediction = predict_trials(model, trials, task)
    report_misidentifications(find_misidentifications(trials, prediction))
    outcomes = prediction.to_frame()
    outcomes[UNTESTED] = format_reasons(flag_untested(model, trials, task))
    report_untested(model, outcomes[UNTESTED])

    onsets = _tabulate_onsets(design)
    tracked_word = trials["reference" if task.has_reference else "target"].item()
    first_cycle = 1 + int(onsets["cycle"].iloc[0])
    peaks = time_course.words.drop(columns=tracked_word, errors="ignore").max()
    top_competitors = peaks[peaks > 0].sort_values(ascending=False, kind="stable").index[:competitor_count]
    parts = [
        _to_long_format(time_course.words.filter([tracked_word]), "target", first_cycle),
        _to_long_format(time_course.words[top_competitors], "competitor", first_cycle),
        _to_long_format(time_course.channels, "decision", first_cycle),
    ]
    if time_course.stems is not None:
        parts.append(_to_long_format(time_course.stems, "stem", first_cycle))
    unprimed = None
    if trials["prime"].item():
        unprimed_trials = trials.assign(prime="")
        unprimed = predict_trials(model, unprimed_trials, task).to_frame().iloc[0]
        parts.append(
            _to_long_format(model.trace(unprimed_trials, task).words.filter([tracked_word]), "unprimed target", 1)
        )
    activity = pd.concat([part for part in parts if len(part)], ignore_index=True)
    onset_indices = np.searchsorted(onsets["cycle"], activity["cycle"]) - 1
    activity.insert(1, "stimulus", onsets["stimulus"].to_numpy()[onset_indices])
    activity[UNTESTED] = outcomes[UNTESTED].item()
    return TracedTrial(activity, onsets, pd.concat([trials.iloc[0], outcomes.iloc[0]]), unprimed, time_course, design)


def _tabulate_onsets(design: Design) -> pd.DataFrame:
    """Tabulate the cycle at which each display begins. That of the target is 0."""
    strings = []
    durations = []
    for frame in design.task.build_frames(design.trials):
        if duration := int(np.ravel(frame.durations)[0]):
            strings.append(frame.strings[0])
            durations.append(duration)
    cycles = np.cumsum([0, *durations]) - sum(durations)
    return pd.DataFrame({"cycle": cycles, "stimulus": [*strings, design.trials["target"].item()]})


def _to_long_format(nodes: pd.DataFrame, kind: str, first_cycle: int) -> pd.DataFrame:
    """Return a row per cycle and node, since a word may be spelt like any column's name."""
    cycles = np.tile(first_cycle + np.arange(len(nodes)), nodes.shape[1])
    columns = {"node": nodes.columns.repeat(len(nodes)), "activity": nodes.to_numpy().T.ravel()}
    return pd.DataFrame({"cycle": cycles, "kind": kind, **columns})
