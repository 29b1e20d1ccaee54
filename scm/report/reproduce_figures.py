"""Figures 7 and 9 of Davis (2010), from the reproduced results."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scm.errors import InputError
from scm.report.figures import COLOURS, GREY, Plot, render_plot
from scm.reproduction.checks import compute_correlation
from scm.reproduction.study import Reproduction

_LABELLED_POINT_COUNT = 4
_SUBTITLE = "Reconstructed stimuli and vocabulary"


def plot_reproduction(result: Reproduction) -> Plot:
    """Plot the simulated effects of Table 4 against people's, as in the paper's Figure 9."""
    if result.table4.empty:
        raise InputError("There is nothing to plot: these simulations have no row in Table 4.")
    return plot_figure9(result.table4)


@render_plot
def plot_figure9(table4: pd.DataFrame) -> Figure:
    """Plot the simulated priming effects against people's, and against those of the paper's model."""
    figure = Figure(figsize=(7.5, 3.8))
    figure.suptitle(_SUBTITLE, color=GREY, fontsize="medium")
    panels = (
        ("human_effect", "Priming in people (ms)"),
        ("paper_effect", "Priming in the paper's model (cycles)"),
    )
    for axes, (column, label) in zip(figure.subplots(1, 2, sharex=True, sharey=True), panels, strict=True):
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        axes.plot(table4["effect"], table4[column], "o", markersize=4, alpha=0.8)
        for row in (table4["effect"] - table4[column]).abs().dropna().nlargest(_LABELLED_POINT_COUNT).index:
            point = (table4.at[row, "effect"], table4.at[row, column])
            axes.annotate(table4.at[row, "row"], point, (-4, 4), textcoords="offset points", ha="right", fontsize=7)
        if len(table4) > 2:
            axes.text(
                0.05,
                0.92,
                f"r = {compute_correlation(table4['effect'], table4[column]):.3f}",
                transform=axes.transAxes,
            )
        axes.set(xlabel="Priming in scm (cycles)", ylabel=label)
        axes.tick_params(labelleft=True)
    return figure


@render_plot
def plot_figure7(nonword_n: pd.DataFrame) -> Figure:
    """Plot the latency of No responses against the nonword's number of neighbours."""
    figure = Figure(figsize=(4, 3.2))
    figure.suptitle(_SUBTITLE, color=GREY, fontsize="medium")
    axes = figure.subplots()
    valid_rows = nonword_n.dropna(subset="latency")
    axes.errorbar(
        valid_rows["neighbours"], valid_rows["latency"], valid_rows["sd"].fillna(0) / np.sqrt(valid_rows["n"]), fmt="o"
    )
    if len(valid_rows) > 1:
        line = np.polynomial.Polynomial.fit(valid_rows["neighbours"], valid_rows["latency"], 1)
        axes.plot(*line.linspace(2), "--", color=COLOURS[1], linewidth=1)
    axes.set(xlabel="Neighbours of the nonword (N)", ylabel="No latency (cycles), mean and SE", xticks=range(5))
    return figure
