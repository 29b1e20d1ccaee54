"""Terminal output and time-course figure of `scm trace`."""

import re
from itertools import cycle
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from scm.analysis.trace import TracedTrial
from scm.models.reliability import UNTESTED
from scm.report.figures import COLOURS, GREY, render_plot
from scm.report.terminal import print_message, print_table

_MAX_LEGEND_ENTRIES = 10


def format_directory_name(traced_trial: TracedTrial) -> str:
    strings = [traced_trial.outcome.get(name) for name in ("reference", "prime", "target")]
    return re.sub(r"[^\w-]", "_", "-".join(filter(None, ["trace", *strings])))


def print_trace(traced_trial: TracedTrial, out: Path) -> None:
    print_message(f"{_format_title(traced_trial)}.")
    words = traced_trial.activity[traced_trial.activity["kind"].isin(["target", "competitor"])]
    by_word = words.groupby("node", sort=False)["activity"]
    table = pd.DataFrame({"peak": by_word.max(), "at_response": by_word.last()})
    if traced_trial.unprimed is not None and (words["cycle"] == 0).any():
        table.insert(0, "at_target_onset", words[words["cycle"] == 0].set_index("node")["activity"])
    if len(table):
        print_table(table.rename_axis("word").reset_index(), formats=dict.fromkeys(table.columns, "z.2f"))
    print_message(f"Results are in {out}")


def _format_title(traced_trial: TracedTrial) -> str:
    outcome, unit = traced_trial.outcome, traced_trial.design.model.unit
    identified = f", having identified '{outcome['identified']}'" if outcome["identified"] else ""
    prime = f" after {outcome['prime']}" if outcome["prime"] else ""
    reference = f", with the reference {outcome['reference']}" if "reference" in outcome else ""
    title = f"{outcome['target'].upper()}{prime}{reference}: {_format_response(outcome, unit)}{identified}"
    if traced_trial.unprimed is not None:
        title += f" (unprimed: {_format_response(traced_trial.unprimed, unit)})"
    return f"{title}; untested: {outcome[UNTESTED]}" if outcome[UNTESTED] else title


def _format_response(outcome: pd.Series, unit: str) -> str:
    if "accuracy" in outcome:
        return f"{outcome['accuracy']:.0%} correct, at {outcome['latency']:.0f} {unit}"
    if outcome["response"] == "timeout":
        return "no response"
    return f"{outcome['response'].title()} at {outcome['latency']:.0f} {unit}"


@render_plot
def plot_trace(traced_trial: TracedTrial) -> Figure:
    figure, time_course, unit = Figure(figsize=(7, 5)), traced_trial.time_course, traced_trial.design.model.unit
    figure.suptitle(_format_title(traced_trial), fontsize="medium", wrap=True)
    words, channels = figure.subplots(2, 1, sharex=True, height_ratios=(2, 1))
    styles = ({"color": colour, "linestyle": style} for style in cycle(("-", "-.")) for colour in COLOURS[1:])
    for (kind, node), rows in traced_trial.activity.groupby(["kind", "node"], sort=False):
        line = (rows["cycle"], rows["activity"])
        if kind == "decision":
            channels.plot(*line, "-" if node == "yes" else "--", color="black", label=node.title())
        elif kind == "competitor":
            words.plot(*line, **next(styles), label=node if len(words.lines) <= _MAX_LEGEND_ENTRIES else None)
        elif kind == "target":
            role = "reference" if traced_trial.design.task.has_reference else "target"
            words.plot(*line, color=COLOURS[0], linewidth=2.5, label=f"{node} ({role})", zorder=3)
        else:
            words.plot(*line, "--", color=COLOURS[0], linewidth=1, label=f"{node}, unprimed")
    for axes, threshold, name in (
        (words, time_course.word_threshold, "identification threshold"),
        (channels, time_course.channel_threshold, "response threshold"),
    ):
        if threshold is not None:
            axes.axhline(threshold, color=GREY, linewidth=0.8, linestyle=":")
            location = {"xycoords": axes.get_yaxis_transform(), "textcoords": "offset points"}
            axes.annotate(name, (1, threshold), (-4, 2), ha="right", color=GREY, fontsize="small", **location)
        for onset in traced_trial.onsets["cycle"]:
            axes.axvline(onset, color=GREY, linewidth=0.8)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    for index, (onset, stimulus) in enumerate(traced_trial.onsets.itertuples(index=False)):
        label = stimulus.upper() if onset == 0 else stimulus or "(blank)"
        offset = (3, -9 - 10 * index)
        words.annotate(label, (onset, 1), offset, xycoords=words.get_xaxis_transform(), textcoords="offset points")
    words.set(ylabel="Word activity", ylim=(min(-0.2, traced_trial.activity["activity"].min()), 1))
    channels.set(xlabel=f"Time from target onset ({unit})", ylabel=time_course.channel_label, ylim=(-0.1, 1.02))
    return figure
