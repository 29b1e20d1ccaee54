"""Power curves: a panel for each contrast, and a line for each number of items."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from scm.planning.power.analysis import PowerAnalysis
from scm.report.figures import COLOURS, GREY, render_plot, truncate_label
from scm.report.power import format_effect, split_contrasts

_MAX_PANELS = 9
_MAX_COLUMNS = 3


@render_plot
def plot_power_curves(analysis: PowerAnalysis) -> Figure:
    """Plot power against the number of participants, for the first contrasts and a spread of the item counts."""
    contrasts = split_contrasts(analysis.curve)
    panels = contrasts[:_MAX_PANELS]
    all_item_counts = analysis.settings["items"]
    quantiles = np.linspace(0, 1, len(COLOURS))  # at most one item count per colour
    item_counts = np.unique(np.quantile(all_item_counts, quantiles, method="nearest"))
    row_count = math.ceil(len(panels) / _MAX_COLUMNS)
    column_count = math.ceil(len(panels) / row_count)
    figure = Figure(figsize=(1.8 + 3.2 * column_count, 0.6 + 2.6 * row_count))
    for number, (description, curves) in enumerate(panels, start=1):
        axes = figure.add_subplot(row_count, column_count, number)
        for item_count, colour in zip(item_counts, COLOURS, strict=False):
            curve = curves[curves["items"] == item_count]
            participants = curve["participants"]
            axes.plot(participants, curve["power"], color=colour, label=f"{item_count} items")
            axes.fill_between(participants, curve["ci_low"], curve["ci_high"], color=colour, alpha=0.12, linewidth=0)
            if "power_reduced" in curve:
                axes.plot(participants, curve["power_reduced"], "--", color=colour, linewidth=0.9)
        if "power_reduced" in curves:
            axes.plot([], [], "--", color=GREY, label=f"{analysis.settings['effect_error']:.3g} ms smaller")
        axes.axhline(analysis.settings["target_power"], color=GREY, linestyle=":", label="target power")
        axes.set_title(f"{truncate_label(description, 50)}\n{format_effect(curves.iloc[0])}", fontsize="small")
        axes.set(xlabel="Participants", xlim=(0, None), ylim=(0, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_ylabel("Power, 95% interval" if (number - 1) % column_count == 0 else "")
    if len(contrasts) > len(panels) or len(all_item_counts) > len(item_counts):
        figure.suptitle(
            f"{len(panels)} of {len(contrasts)} contrasts, {len(item_counts)} of {len(all_item_counts)} item counts"
        )
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure
