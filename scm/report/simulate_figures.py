"""Figures of `scm simulate`: condition means with error bars."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from scm.experiment.simulation import Simulation
from scm.models.effect_errors import INTERVAL_LEVEL
from scm.models.reliability import PREDICTION_HIGH, UNTESTED
from scm.report.figures import GREY, MARKERS, Plot, render_plot, truncate_label

UNTESTED_LABEL = "untested prediction"

_MAX_ROWS = 120
_SERIES_SPREAD = 0.7  # the fraction of a condition's row over which its series are spread


def plot_simulation(simulation: Simulation) -> Plot:
    """Plot the priming effects, or the mean latencies if the experiment has no control condition."""
    unit = simulation.setup.unit
    if len(simulation.priming):
        return plot_priming(simulation.priming, unit)
    return plot_latencies(simulation.conditions, unit)


@render_plot
def plot_priming(priming: pd.DataFrame, unit: str) -> Figure:
    """Plot each condition's priming effect in `unit`, with its prediction interval as its bar."""
    controls = priming["control"].unique()
    names = priming["condition"] if len(controls) == 1 else priming["condition"] + " vs " + priming["control"]
    control_label = f" against {truncate_label(controls[0])}" if len(controls) == 1 else ""
    figure = _plot_points(priming, names, priming["effect"], compute_margins(priming))
    figure.axes[0].axvline(0, color=GREY, linewidth=0.8, zorder=0)
    figure.axes[0].set_xlabel(f"Priming{control_label} ({unit}){format_error_label(priming)}")
    return figure


@render_plot
def plot_latencies(conditions: pd.DataFrame, unit: str) -> Figure:
    """Plot each condition's mean latency in `unit`, with the SD between items as its bar."""
    figure = _plot_points(conditions, conditions["condition"], conditions["latency"], conditions["sd"])
    figure.axes[0].set_xlabel(f"Latency of correct responses ({unit}), mean and SD between items")
    return figure


def format_error_label(priming: pd.DataFrame) -> str:
    """Return the suffix of an axis label that names the error bars of `priming`, if it has any."""
    return f",\nwith {INTERVAL_LEVEL:.0%} prediction interval" if compute_margins(priming).notna().any() else ""


def compute_margins(priming: pd.DataFrame) -> pd.Series:
    """Return the half-width of each prediction interval. It is NaN in a stored result that has no intervals."""
    return priming.get(PREDICTION_HIGH, np.nan) - priming["effect"]


def mark_untested(axes: Axes, x: ArrayLike, y: ArrayLike) -> None:
    """Draw a ring around each point whose prediction is outside the model's validated range."""
    axes.plot(x, y, "o", color=GREY, fillstyle="none", markersize=9, label=UNTESTED_LABEL)


def add_legend(figure: Figure, **options: Any) -> None:
    """Add a legend with one entry for each distinct label in the figure's axes."""
    handles = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            handles[label] = handle
    figure.legend(handles.values(), handles.keys(), **options)


def format_series_labels(table: pd.DataFrame) -> pd.Series:
    """Return the labels that distinguish rows of one condition: lexicality, the user's groups and SOA."""
    groups = table.loc[:, "lexicality":"n"].drop(columns="n")
    if "soa" in groups:
        groups["soa"] = "SOA " + groups["soa"].astype(str)
    varying = groups.loc[:, groups.nunique() > 1]
    return pd.Series([", ".join(map(str, row)) for row in varying.to_numpy()], index=table.index)


def _plot_points(table: pd.DataFrame, names: pd.Series, values: pd.Series, margins: pd.Series) -> Figure:
    """Plot one row per condition, with one marker per series."""
    series = format_series_labels(table).head(_MAX_ROWS)
    label_indices, labels = pd.factorize(names.head(_MAX_ROWS))
    series_count = series.nunique()
    figure = Figure(figsize=(6, 1.2 + len(labels) * min(0.14 + 0.1 * series_count, 1.5)))
    axes = figure.subplots()
    is_untested = (table[UNTESTED] != "").to_numpy() if UNTESTED in table else np.zeros(len(table), bool)
    for index, (name, marker) in enumerate(zip(series.unique(), cycle(MARKERS))):
        rows = np.flatnonzero(series == name)
        series_offset = _SERIES_SPREAD * ((index + 0.5) / series_count - 0.5)
        positions = label_indices[rows] + series_offset
        axes.errorbar(
            values.iloc[rows],
            positions,
            xerr=margins.iloc[rows].fillna(0),
            fmt=marker,
            markersize=4,
            label=f" {truncate_label(name)}" if series_count > 1 else None,
        )
        if is_untested[rows].any():
            mark_untested(axes, values.iloc[rows][is_untested[rows]], positions[is_untested[rows]])
    axes.set_yticks(range(len(labels)), map(truncate_label, labels))
    axes.set(ylim=(len(labels) - 0.5, -0.5), ylabel="Condition")
    if len(table) > _MAX_ROWS:
        axes.set_title(f"The first {_MAX_ROWS} of {len(table):,} rows")
    if series_count > 1 or is_untested[:_MAX_ROWS].any():
        add_legend(figure, loc="outside upper center", ncols=min(series_count, 3))
    return figure
