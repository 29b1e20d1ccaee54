"""The figure of a collection: each model's held-out predictions against the observed effects."""

import math

import pandas as pd
from matplotlib.figure import Figure

from scm.analysis.compare.comparison import Comparison
from scm.datasets.collection import Collection
from scm.evaluation.held_out_studies import BASELINE
from scm.evaluation.pooled import ALL_STUDIES, POOLED_LEVEL
from scm.report.figures import COLOURS, GREY, MARKERS, Plot, render_plot, truncate_label

_MAX_PANELS = 6
_PANEL_COLUMNS = 3
_PANEL_INCHES = 3.2
_SINGLE_PANEL_INCHES = 4.5  # wide enough for two columns of the legend
_LEGEND_COLUMNS = 4
_MAX_COLOURED_STUDIES = 5  # an entry with more is hollow and grey, so that it does not hide the others
_MAX_LEGEND_ENTRIES = 16  # more studies are drawn by included collection


def plot_collection(comparison: Comparison, collection: Collection) -> dict[str, Plot]:
    """Render the figure of each lexicality, with the best of the models that predict all its effects."""
    name = collection.provenance.name
    scores = comparison.scores.dropna(subset="rmse")
    is_pooled = (scores["dataset"] == name) & (scores["level"] == POOLED_LEVEL) & (scores["study"] == ALL_STUDIES)
    predictions = comparison.predictions[comparison.predictions["dataset"] == name]
    series = _assign_series(collection.effects)
    plots = {}
    for lexicality, ranking in scores[is_pooled & (scores["model"] != BASELINE)].groupby("lexicality", sort=False):
        rows = predictions[predictions["lexicality"] == lexicality]
        plots[lexicality] = plot_held_out_effects(rows, ranking.head(_MAX_PANELS), series)
    return plots


@render_plot
def plot_held_out_effects(predictions: pd.DataFrame, scores: pd.DataFrame, series: pd.Series) -> Figure:
    """Draw a panel for each model of `scores`, with a point and its 95% interval for each effect.

    `predictions` holds one lexicality, with `observed_low` and `observed_high`. `series` maps each study to its entry
    in the legend.
    """
    labels = series[predictions["study"].unique()].unique()
    row_count = math.ceil(len(scores) / _PANEL_COLUMNS)
    column_count = min(len(scores), _PANEL_COLUMNS)
    legend_columns = min(_LEGEND_COLUMNS, column_count + 1)
    legend_inches = 0.2 * math.ceil(len(labels) / legend_columns)
    panel_inches = _PANEL_INCHES if column_count > 1 else _SINGLE_PANEL_INCHES
    figure = Figure(figsize=(0.6 + panel_inches * column_count, 0.4 + legend_inches + panel_inches * row_count))

    plotted = predictions[predictions["model"].isin(scores["model"])]
    values = plotted[["predicted", "observed", "observed_low", "observed_high"]]
    lowest = values.min().min()
    highest = values.max().max()
    margin = 0.05 * (highest - lowest) or 1
    limits = (lowest - margin, highest + margin)

    handles = {}
    for panel_number, score in enumerate(scores.itertuples(), start=1):
        axes = figure.add_subplot(row_count, column_count, panel_number)
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        model_rows = plotted[plotted["model"] == score.model]
        for index, label in enumerate(labels):
            rows = model_rows[model_rows["study"].map(series) == label]
            colour = COLOURS[index % len(COLOURS)]
            marker = MARKERS[(index + index // len(COLOURS)) % len(MARKERS)]
            is_merged = rows["study"].nunique() > _MAX_COLOURED_STUDIES
            if is_merged:
                colour = GREY
            axes.vlines(
                rows["predicted"], rows["observed_low"], rows["observed_high"], colour, linewidth=0.7, alpha=0.5
            )
            (handles[truncate_label(label, 28)],) = axes.plot(
                rows["predicted"],
                rows["observed"],
                marker,
                color=colour,
                markersize=3.5,
                fillstyle="none" if is_merged else "full",
            )
        axes.set(xlim=limits, ylim=limits, xlabel="Predicted priming (ms)")
        axes.set_title(f"{truncate_label(score.model, 20)}: RMSE {score.rmse:.1f} ms", fontsize=9)
        if (panel_number - 1) % column_count == 0:
            axes.set_ylabel("Priming in people (ms), with 95% interval")
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=legend_columns, fontsize=8)
    return figure


def _assign_series(effects: pd.DataFrame) -> pd.Series:
    """Map each study of a collection's `effects` to its entry in the legend: its fold, or else its part.

    The parts with the most folds are merged first, until the legend is short enough.
    """
    studies = effects.drop_duplicates("study").set_index("study")
    series = studies["cluster"]
    for part in studies.groupby("part")["cluster"].nunique().sort_values(ascending=False, kind="stable").index:
        if series.nunique() > _MAX_LEGEND_ENTRIES:
            series = series.mask(studies["part"] == part, part)
    return series
