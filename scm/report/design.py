"""The table, figure and methods paragraph of a design."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scm.errors import format_list
from scm.io.results import Content
from scm.planning.design.study import Study
from scm.report.figures import render_plot, truncate_label
from scm.report.page import Page
from scm.report.terminal import print_message, print_table

_FORMATS = {"d": ".3f"}
_PANELS_PER_ROW = 4
_LINE_STYLES = ("-", "--", ":")
_TABLE_CAPTION = "Mean (SD). d is the largest standardised difference between two groups."


def print_summary(study: Study, out: Path) -> None:
    """Print how well the groups are matched, a methods paragraph, and where the files are."""
    print_table(_tabulate_match(study), _TABLE_CAPTION, _FORMATS)
    print_message(_format_methods(study))
    print_message(f"The design's identifier is {study.design_id}.")
    print_message(f"Results are in {out}")


def build_report_files(study: Study) -> dict[str, Content]:
    """Return the figure of the match and the HTML report, keyed by file name."""
    plot = plot_match(study)
    page = Page(study.name)
    page.add_paragraph(_format_methods(study))
    page.add_heading("Match")
    page.add_paragraph(_TABLE_CAPTION)
    page.add_table(_tabulate_match(study), _FORMATS)
    page.add_figure(plot, "Cumulative distribution of each variable over the targets of each group, without foils.")
    return {**plot.to_files("match"), "report.html": page.to_html()}


def _tabulate_match(study: Study) -> pd.DataFrame:
    """Return a table with one row per role and variable, and one column per group."""
    labels = {group.group: f"{group.group} (n = {group.count})" for group in study.spec.groups}
    keys = ["role", "variable", "matched"]
    rows = []
    for values, table in study.match.groupby(keys, sort=False):
        cells = {labels[row.group]: f"{row.mean:.2f} ({row.sd:.2f})" for row in table.itertuples()}
        rows.append(dict(zip(keys, values, strict=True)) | cells | {"d": table["standardised_difference"].iloc[0]})
    return pd.DataFrame(rows, columns=[*keys, *labels.values(), "d"])


def _format_methods(study: Study) -> str:
    """Describe the design in a paragraph for a paper's methods section."""
    spec = study.spec
    foil_count = int((study.items["source"] != "").sum())
    groups = format_list((f"{group.count} {group.group}" for group in spec.groups), len(spec.groups))
    group_counts = f" ({groups})" if len(spec.groups) > 1 else ""
    sentences = [f"There are {len(study.items) - foil_count} targets{group_counts}."]
    if spec.match and len(spec.groups) > 1:
        method = "item by item" if study.matching == "item" else "in distribution"
        variables = format_list(study.match["variable"][study.match["matched"]].unique(), 40)
        sentences.append(f"The groups are matched {method} on {variables} (every d < {spec.tolerance:g}).")
    if foil_count and foil_count == spec.word_count:
        sentences.append(f"Each word has a yoked pseudoword foil ({foil_count} in all).")
    elif foil_count:
        sentences.append(f"{foil_count} words have a yoked pseudoword foil, so there are as many nonwords as words.")
    if spec.conditions:
        frame_counts = format_list(map(spec.presentation.count_frames, spec.soa))
        sentences.append(
            f"Primes ({format_list(spec.conditions, 100)}) last {format_list(spec.frame_soas)} ms "
            f"({frame_counts} frames at {spec.presentation.refresh_rate:g} Hz), "
            f"and rotate over {len(spec.cells)} lists by a Latin square."
        )
    sentences.append(f"A list has {len(study.items)} trials, after {len(study.practice)} practice trials.")
    return " ".join(sentences)


@render_plot
def plot_match(study: Study) -> Figure:
    """Plot the cumulative distribution of each variable over the targets of each group."""
    targets = study.items[study.items["source"] == ""]
    variables = [name for name in study.match["variable"].unique() if targets[name].notna().any()]
    row_count = math.ceil(len(variables) / _PANELS_PER_ROW)
    figure = Figure(figsize=(7.5, 0.4 + 1.9 * row_count))
    for index, name in enumerate(variables):
        axes = figure.add_subplot(row_count, _PANELS_PER_ROW, index + 1)
        for group_index, (_, values) in enumerate(targets.groupby("group", sort=False)[name]):
            values = np.sort(values.dropna().to_numpy(float))
            steps = np.concatenate([values[:1], values])
            linestyle = _LINE_STYLES[group_index % len(_LINE_STYLES)]
            axes.step(steps, np.linspace(0, 1, len(steps)), where="post", linestyle=linestyle)
        is_matched = study.match["matched"][study.match["variable"] == name].any()
        label = truncate_label(name, max_length=24)
        axes.set(xlabel=f"{label} (matched)" if is_matched else label, yticks=[0, 0.5, 1])
        if index % _PANELS_PER_ROW == 0:
            axes.set_ylabel("Cumulative proportion")
    labels = list(map(truncate_label, study.spec.group_names))
    figure.legend(figure.axes[0].lines, labels, loc="outside upper center", ncols=min(len(labels), 4))
    return figure
