"""`scm trace` as a Python call."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.experiment.design import Design, load_design
from scm.experiment.simulation import find_misidentifications, report_misidentifications
from scm.experiment.spec import TIMING_KEYS
from scm.experiment.unused_settings import check_settings, reject_setting
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.models.base import Trace, predict_trials
from scm.models.reliability import UNTESTED, flag_untested, format_reasons, report_untested
from scm.remedies import format_setting

COMMAND = "trace"

_EXPERIMENT_ONLY_KEYS = ("participants", "counterbalance", "control", "by")


@dataclass(frozen=True, repr=False)
class TracedTrial(PlottableResult):
    """Cycles count from target onset, so those of the prime are 0 or less."""

    displayed_tables = ("activity",)
    plot_function = "scm.report.trace:plot_trace"

    activity: pd.DataFrame  # cycle, stimulus, kind, node, activity, untested
    onsets: pd.DataFrame  # cycle, stimulus
    outcome: pd.Series  # the row that `scm simulate` would give
    unprimed: pd.Series | None  # the target's outcome without the prime
    time_course: Trace
    design: Design

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        record = self.design.to_record() | {"name": COMMAND, **self.outcome.filter(["target", "prime", "reference"])}
        write_results(Path(out), COMMAND, {"trace.csv": self.activity, **(extra or {})}, record, self.design.inputs)


def trace(
    target: str,
    prime: str | None = None,
    *,
    reference: str | None = None,
    competitors: int = 5,
    overrides: Mapping[str, Any] | None = None,
    **settings: Any,
) -> TracedTrial:
    """One trial, cycle by cycle. `settings` are an experiment's keys, such as `soa` and `parameters`.

    With a `reference`, the task is same-different.
    """
    if competitors < 0:
        raise InputError(f"{format_setting('competitors')} should be 0 or more, not {competitors}.")
    if not prime and (unused := [key for key in TIMING_KEYS if settings.get(key)]):
        raise InputError(f"{format_setting(unused[0])} needs a {format_setting('prime')}.")
    row = {"target": target, "prime": prime or ""} | ({"reference": reference} if reference else {})
    design = load_design({"stimuli": [row], "task": "same_different" if reference else None}, overrides, **settings)
    for key in _EXPERIMENT_ONLY_KEYS:
        if getattr(design.spec, key):
            reject_setting(key, "on a single traced trial")
    check_settings(design, [*settings, *(overrides or {})])
    trials, model, task = design.trials, design.model, design.task
    if len(trials) > 1:
        raise InputError(f"`soa` must be a single value for a trace, but gives {len(trials)} trials.")
    time_course = model.trace(trials, task)
    prediction = predict_trials(model, trials, task)
    report_misidentifications(find_misidentifications(trials, prediction))
    outcomes = prediction.to_frame()
    outcomes[UNTESTED] = format_reasons(flag_untested(model, trials, task))
    report_untested(model, outcomes[UNTESTED])

    frames = [(frame.strings[0], int(np.ravel(frame.durations)[0])) for frame in task.build_frames(trials)]
    strings, durations = zip(*[frame for frame in frames if frame[1]], (trials["target"].item(), 0), strict=True)
    onsets = pd.DataFrame({"cycle": np.cumsum([0, *durations[:-1]]) - sum(durations), "stimulus": strings})
    tracked_word, first_cycle = trials["reference" if reference else "target"].item(), 1 - sum(durations)
    peaks = time_course.words.drop(columns=tracked_word, errors="ignore").max()
    top_competitors = peaks[peaks > 0].sort_values(ascending=False, kind="stable").index[:competitors]
    parts = [
        _to_long_format(time_course.words.filter([tracked_word]), "target", first_cycle),
        _to_long_format(time_course.words[top_competitors], "competitor", first_cycle),
        _to_long_format(time_course.channels, "decision", first_cycle),
    ]
    unprimed = None
    if trials["prime"].item():
        unprimed_trials = trials.assign(prime="")
        unprimed = predict_trials(model, unprimed_trials, task).to_frame().iloc[0]
        parts.append(
            _to_long_format(model.trace(unprimed_trials, task).words.filter([tracked_word]), "unprimed target", 1)
        )
    activity = pd.concat([part for part in parts if len(part)], ignore_index=True)
    activity.insert(1, "stimulus", np.array(strings)[np.searchsorted(onsets["cycle"], activity["cycle"]) - 1])
    activity[UNTESTED] = outcomes[UNTESTED].item()
    return TracedTrial(activity, onsets, pd.concat([trials.iloc[0], outcomes.iloc[0]]), unprimed, time_course, design)


def _to_long_format(nodes: pd.DataFrame, kind: str, first_cycle: int) -> pd.DataFrame:
    """A row per cycle and node, since a word may be spelt like any column's name."""
    cycles = np.tile(first_cycle + np.arange(len(nodes)), nodes.shape[1])
    columns = {"node": nodes.columns.repeat(len(nodes)), "activity": nodes.to_numpy().T.ravel()}
    return pd.DataFrame({"cycle": cycles, "kind": kind, **columns})
