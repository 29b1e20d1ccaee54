"""Terminal output and time-course figure of `scm trace`."""

import re
from itertools import cycle, product
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scm.analysis.trace import TracedTrial
from scm.models.reliability import UNTESTED
from scm.report.figures import COLOURS, GREY, render_plot
from scm.report.terminal import print_message, print_table

_MAX_LEGEND_ENTRIES = 10


def format_directory_name(traced_trial: TracedTrial) -> str:
    """Return the default name of the output directory, such as `trace-jugde-judge`."""
    strings = [traced_trial.outcome.get(name) for name in ("reference", "prime", "target")]
    return re.sub(r"[^\w-]", "_", "-".join(filter(None, ["trace", *strings])))


def print_trace(traced_trial: TracedTrial, out: Path) -> None:
    """Print the trial's response, and the activity of the target, its competitors and any stem."""
    print_message(f"{_format_title(traced_trial)}.")
    words = traced_trial.activity[traced_trial.activity["kind"].isin(["target", "competitor", "stem"])]
    words = words.assign(node=words["node"].mask(words["kind"] == "stem", words["node"] + " (stem)"))
    by_word = words.groupby("node", sort=False)["activity"]
    table = pd.DataFrame({"peak": by_word.max(), "at_response": by_word.last()})
    if traced_trial.unprimed is not None and (words["cycle"] == 0).any():
        table.insert(0, "at_target_onset", words[words["cycle"] == 0].set_index("node")["activity"])
    if len(table):
        print_table(table.rename_axis("word").reset_index(), formats=dict.fromkeys(table.columns, "z.2f"))
    print_message(f"Results are in {out}")


def _format_title(traced_trial: TracedTrial) -> str:
    outcome = traced_trial.outcome
    unit = traced_trial.design.model.unit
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
    """Plot the activity of the words above that of the response channels, from cycle to cycle."""
    time_course = traced_trial.time_course
    figure = Figure(figsize=(7, 5))
    figure.suptitle(_format_title(traced_trial), fontsize="medium", wrap=True)
    word_axes, channel_axes = figure.subplots(2, 1, sharex=True, height_ratios=(2, 1))
    _plot_activities(word_axes, channel_axes, traced_trial)
    _mark_threshold(word_axes, time_course.word_threshold, "identification threshold")
    _mark_threshold(channel_axes, time_course.channel_threshold, "response threshold")
    for axes in (word_axes, channel_axes):
        for onset in traced_trial.onsets["cycle"]:
            axes.axvline(onset, color=GREY, linewidth=0.8)
        handles, _ = axes.get_legend_handles_labels()
        if handles:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    _label_onsets(word_axes, traced_trial.onsets)
    word_axes.set(ylabel="Word activity", ylim=(min(-0.2, traced_trial.activity["activity"].min()), 1))
    channel_axes.set(
        xlabel=f"Time from target onset ({traced_trial.design.model.unit})",
        ylabel=time_course.channel_label,
        ylim=(-0.1, 1.02),
    )
    return figure


def _plot_activities(word_axes: Axes, channel_axes: Axes, traced_trial: TracedTrial) -> None:
    """Draw a line per node. The first colour is the target's, and competitors cycle through the others."""
    competitor_styles = cycle(product(("-", "-."), COLOURS[1:]))
    for (kind, node), rows in traced_trial.activity.groupby(["kind", "node"], sort=False):
        line = (rows["cycle"], rows["activity"])
        if kind == "decision":
            channel_axes.plot(*line, "-" if node == "yes" else "--", color="black", label=node.title())
        elif kind == "competitor":
            line_style, colour = next(competitor_styles)
            label = node if len(word_axes.lines) <= _MAX_LEGEND_ENTRIES else None
            word_axes.plot(*line, color=colour, linestyle=line_style, label=label)
        elif kind == "stem":
            word_axes.plot(*line, ":", color=COLOURS[0], linewidth=2.5, label=f"{node} (as the prime's stem)")
        elif kind == "target":
            role = "reference" if traced_trial.design.task.has_reference else "target"
            word_axes.plot(*line, color=COLOURS[0], linewidth=2.5, label=f"{node} ({role})", zorder=3)
        else:
            word_axes.plot(*line, "--", color=COLOURS[0], linewidth=1, label=f"{node}, unprimed")


def _mark_threshold(axes: Axes, threshold: float | None, name: str) -> None:
    if threshold is None:
        return
    axes.axhline(threshold, color=GREY, linewidth=0.8, linestyle=":")
    axes.annotate(
        name,
        xy=(1, threshold),
        xycoords=axes.get_yaxis_transform(),
        xytext=(-4, 2),
        textcoords="offset points",
        ha="right",
        color=GREY,
        fontsize="small",
    )


def _label_onsets(axes: Axes, onsets: pd.DataFrame) -> None:
    """Write each stimulus at its onset, each a line lower than the last. The target's onset is cycle 0."""
    for index, (onset, stimulus) in enumerate(onsets.itertuples(index=False)):
        label = stimulus.upper() if onset == 0 else stimulus or "(blank)"
        offset = (3, -9 - 10 * index)
        axes.annotate(label, (onset, 1), offset, xycoords=axes.get_xaxis_transform(), textcoords="offset points")
