"""Terminal output and figure for `scm sweep`."""

import math
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scm.models.reliability import UNTESTED
from scm.report.figures import COLOURS, MARKERS, render_plot, truncate_label
from scm.report.simulate import FORMATS, describe_precision, drop_default_columns, get_time_formats
from scm.report.simulate_figures import (
    add_legend,
    compute_margins,
    format_error_label,
    format_series_labels,
    mark_untested,
)
from scm.report.terminal import print_message, print_table

_MAX_PANELS = 12
_MAX_LINES = 28
_MAX_COLUMNS = 3


def print_sweep(table: pd.DataFrame, output_directory: Path) -> None:
    """Print the results at every point of the grid, in a table per unit."""
    grid = table.columns[: table.columns.get_loc("condition")]
    for unit, rows in table.groupby("unit", sort=False):
        formats = FORMATS | get_time_formats(str(unit)) | dict.fromkeys(grid, "g")
        print_table(drop_default_columns(rows.drop(columns="unit")), f"Results in {unit}", formats)
    if "effect" in table:
        print_message(describe_precision(table))
    print_message(f"Results are in {output_directory}")


@render_plot
def plot_sweep(table: pd.DataFrame, grid: list[str]) -> Figure:
    """Plot `table` over the `grid` key with the most values, with a panel per unit and combination of other keys."""
    x_key = max(grid, key=lambda name: (_is_numeric(table[name]), table[name].nunique()))
    panel_keys = [name for name in grid if name != x_key]
    panels = [panel for _, panel in table.groupby([*panel_keys, "unit"], sort=False)]
    groups = format_series_labels(table.drop(columns=grid))
    line_labels = (table["condition"] + ", " + groups).str.removesuffix(", ")
    names = line_labels.unique()[:_MAX_LINES]
    plotted_panels = panels[:_MAX_PANELS]
    column_count = min(len(plotted_panels), _MAX_COLUMNS)
    row_count = math.ceil(len(plotted_panels) / column_count)
    figure = Figure(figsize=(2.5 + 3 * column_count, max(0.8 + 2.6 * row_count, 0.2 * len(names))))
    axes_by_unit: dict[str, Axes] = {}
    for number, panel in enumerate(plotted_panels, start=1):
        unit = panel["unit"].iloc[0]
        axes = figure.add_subplot(row_count, column_count, number, sharey=axes_by_unit.get(unit))
        axes_by_unit[unit] = axes
        for index, name in enumerate(names):
            _plot_line(axes, panel[line_labels[panel.index] == name], x_key, name, index)
        axes.set_title("\n".join(f"{name} = {panel[name].iloc[0]}" for name in panel_keys), fontsize="medium")
        axes.set(
            xlabel="SOA (ms)" if x_key == "soa" else x_key,
            ylabel=f"Priming ({unit}){format_error_label(panel)}" if "effect" in table else f"Latency ({unit})",
        )
    if len(panels) > len(plotted_panels) or line_labels.nunique() > len(names):
        figure.suptitle(f"{len(plotted_panels)} of {len(panels)} panels, {len(names)} of {line_labels.nunique()} lines")
    add_legend(figure, loc="outside right upper")
    return figure


def _is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in ("i", "f")  # Booleans are categories


def _plot_line(axes: Axes, rows: pd.DataFrame, x_key: str, name: str, index: int) -> None:
    """Plot one condition. `index` selects its colour and marker."""
    is_numeric = _is_numeric(rows[x_key])
    rows = rows.sort_values(x_key) if is_numeric else rows.astype({x_key: str})
    measure = "effect" if "effect" in rows else "latency"
    marker = MARKERS[(index + index // len(COLOURS)) % len(MARKERS)]
    axes.errorbar(
        rows[x_key],
        rows[measure],
        compute_margins(rows).fillna(0) if measure == "effect" else None,
        fmt=f"{marker}-" if is_numeric else marker,
        color=COLOURS[index % len(COLOURS)],
        markersize=3,
        linewidth=1,
        elinewidth=0.5,
        label=f" {truncate_label(name)}",
    )
    untested_rows = rows[rows[UNTESTED] != ""]
    if not untested_rows.empty:
        mark_untested(axes, untested_rows[x_key], untested_rows[measure])
    axes.tick_params("x", labelrotation=0 if is_numeric else 45)
