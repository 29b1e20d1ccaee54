"""The figures of `scm correlate`."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from scm.analysis.correlate.results import CharacterResults, WordResults
from scm.analysis.correlate.words.comparison import LEVELS
from scm.evaluation.matching import MODEL_ERROR
from scm.report.correlate_text import CLASS_LABELS
from scm.report.figures import COLOURS, GREY, MARKERS, Plot, render_plot

MAX_NAMED_MODELS = 30  # labels that fit on an axis

_MEASURES = {"rho": "ρ with the group mean", "participant_rho": "Mean ρ with single participants"}
_POSITIONS = ("basic", "directional", "positional", "proximity")
_CEILING_COLOUR = "#dddddd"
_MAX_VECTOR_POINTS = 5_000  # more would make a PDF slow to open
_SERIES_SPREAD = 0.8  # the width over which the series at one radius are offset; radii are 1 apart


class _Series(NamedTuple):
    """The models of a grid that share a marker."""

    position: str
    word_boundaries: bool

    @property
    def label(self) -> str:
        return f"{self.position}, {'with' if self.word_boundaries else 'no'} boundaries"

    @property
    def style(self) -> dict[str, Any]:
        """Keyword arguments of `Line2D`. The marker is filled for models with word boundaries."""
        index = _POSITIONS.index(self.position)
        return {
            "linestyle": "none",
            "marker": MARKERS[index],
            "markersize": 3.5,
            "markeredgewidth": 0.6,
            "color": COLOURS[index],
            "markerfacecolor": COLOURS[index] if self.word_boundaries else "none",
        }


def plot_results(results: CharacterResults | WordResults) -> Plot:
    """Plot people's reaction times against the model's predictions."""
    if isinstance(results, CharacterResults):
        return plot_pair_scatter(results)
    return plot_word_scatter(results)


@render_plot
def plot_correlations(results: CharacterResults) -> Figure:
    """Plot the paper's Figure 2, with the noise ceiling in the `participant_rho` panel."""
    measures = [name for name in _MEASURES if results.correlations[name].notna().any()]
    if is_grid(results):
        return _plot_by_design(results, measures)
    return _plot_by_name(results, measures)


def is_grid(results: CharacterResults) -> bool:
    """Return whether the models differ in radius, and the paper's four properties identify them."""
    design = ["model_class", "radius", "position", "word_boundaries"]
    models = results.correlations
    return "radius" in models and models["radius"].nunique() > 1 and not models.duplicated(design).any()


def _plot_by_design(results: CharacterResults, measures: list[str]) -> Figure:
    """Plot each run's rho against its radius, with a column of panels per class and a row per measure."""
    classes = results.runs.groupby("model_class", sort=False)
    radii = np.unique(results.runs["radius"])
    all_series = sorted(set(map(_Series, results.runs["position"], results.runs["word_boundaries"])))
    figure = Figure(figsize=(2 + 2.75 * len(classes), 0.9 + 2.4 * len(measures)))
    panels = figure.subplots(len(measures), len(classes), sharex=True, sharey="row", squeeze=False)
    for column, (name, runs) in zip(panels.T, classes, strict=True):
        for key, series_runs in runs.groupby(["position", "word_boundaries"]):
            series = _Series(*key)
            offset = _SERIES_SPREAD * ((all_series.index(series) + 0.5) / len(all_series) - 0.5)
            x = np.searchsorted(radii, series_runs["radius"]) + offset
            for axes, measure in zip(column, measures, strict=True):
                axes.plot(x, series_runs[measure], **series.style)
        column[0].set_title(CLASS_LABELS[name])
        column[-1].set_xticks(range(len(radii)), radii)
        column[-1].set_xlabel("Window radius (characters)")
        for axes in column:
            axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    for row, measure in zip(panels, measures, strict=True):
        row[0].set_ylabel(_MEASURES[measure])

    handles: list[Artist] = [Line2D([], [], label=series.label, **series.style) for series in all_series]
    if "participant_rho" in measures:
        handles.append(Patch(color=_CEILING_COLOUR, label="noise ceiling"))
        for axes in panels[-1]:
            axes.axhspan(*_get_ceiling(results), color=_CEILING_COLOUR, zorder=0)
    figure.legend(handles=handles, loc="outside lower center", ncols=1 + len(classes), fontsize=8)
    return figure


def _plot_by_name(results: CharacterResults, measures: list[str]) -> Figure:
    """Plot the best models' rho on a row each, with a panel per measure."""
    models = results.correlations.nlargest(MAX_NAMED_MODELS, "rho").reset_index(drop=True)
    runs = results.runs[results.runs["model"].isin(models["model"])]
    figure = Figure(figsize=(7.5, 1.3 + 0.26 * len(models)))
    panels = figure.subplots(1, len(measures), sharex=True, sharey=True, squeeze=False)[0]
    handles: dict[str, Artist] = {}
    for axes, measure in zip(panels, measures, strict=True):
        axes.axvline(0, color=GREY, linewidth=0.6, zorder=0)
        prefix = measure.removesuffix("rho")
        if models[f"{prefix}ci_low"].notna().any():
            limits = models[f"{prefix}ci_low"], models[f"{prefix}ci_high"]
            handles["95% bootstrap interval"] = axes.hlines(models.index, *limits, color=COLOURS[0], linewidth=1)
        (point,) = axes.plot(models[measure], models.index, "o", color=COLOURS[0], markersize=5)
        if len(runs) > len(models):
            rows = pd.Index(models["model"]).get_indexer(runs["model"])
            handles["median"] = point
            handles["run"] = axes.plot(runs[measure], rows, "|", color=COLOURS[1], markersize=9, zorder=1)[0]
        if measure == "participant_rho":
            handles["noise ceiling"] = axes.axvspan(*_get_ceiling(results), color=_CEILING_COLOUR, zorder=0)
        axes.set_xlabel(_MEASURES[measure])
    panels[0].set_yticks(models.index, [_truncate_middle(name) for name in models["model"]])
    panels[0].set_ylim(len(models) - 0.4, -0.6)
    if len(models) < len(results.correlations):
        figure.suptitle(f"The best {len(models)} of {len(results.correlations):,} models", fontsize=9)
    if handles:
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=len(handles))
    return figure


def _get_ceiling(results: CharacterResults) -> pd.Series:
    return results.correlations[["ceiling_low", "ceiling_high"]].iloc[0]


@render_plot
def plot_pair_scatter(results: CharacterResults) -> Figure:
    """Plot the similarities of each model in `results.winners` against the mean RTs."""
    pairs = results.pairs
    figure = Figure(figsize=(0.8 + 3.6 * len(results.winners), 3.8))
    panels = figure.subplots(1, len(results.winners), sharey=True, squeeze=False)[0]
    digit_counts = pairs[["char1", "char2"]].map(str.isdigit).sum(axis=1)
    for axes, (term, model) in zip(panels, results.winners.items(), strict=True):
        for digit_count, label in enumerate(("no digit", "one digit", "two digits")):
            subset = pairs[digit_counts == digit_count]
            if len(subset):
                axes.plot(subset[term], subset["rt"], label=label, **_get_point_style(digit_count, len(pairs)))
        _plot_trend(axes, pairs[term], pairs["rt"])
        axes.set_title(_truncate_middle(model), fontsize=9)
        axes.set_xlabel("Similarity in the model")
    panels[0].set_ylabel(_format_time_label(results))
    _annotate_omissions(figure, "no value in the " + results.missing["missing_from"], "pairs")
    if np.ptp(digit_counts):
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@render_plot
def plot_word_scatter(results: WordResults) -> Figure:
    """Plot predicted against observed values, with one column per level and one row per lexicality."""
    correlations = results.correlations
    levels = list(correlations["level"].unique())
    lexicalities = sorted(set(correlations["lexicality"]), reverse=True)
    figure = Figure(figsize=(1 + 2.7 * len(levels), 3 * len(lexicalities)))
    grid = figure.add_gridspec(len(lexicalities), len(levels))
    for row in correlations.itertuples():
        axes = figure.add_subplot(grid[lexicalities.index(row.lexicality), levels.index(row.level)])
        frame = results.items if row.level == "item" else results.conditions
        points = frame[frame["lexicality"] == row.lexicality][list(LEVELS[row.level])].dropna()
        predicted, observed = points.to_numpy(float).T
        axes.plot(predicted, observed, **_get_point_style(lexicalities.index(row.lexicality), len(points)))
        _plot_trend(axes, predicted, observed)
        title = f"{row.level.capitalize()} level, {row.lexicality}s\nr = {row.r:.2f}, n = {row.n_pairs:,}"
        axes.set_title(title, fontsize=9)
        axes.set_xlabel(f"Model's {'priming effect' if row.level == 'priming' else 'latency'} ({results.unit})")
        axes.set_ylabel(_format_time_label(results, "Priming effect" if row.level == "priming" else "Mean time"))
    reasons = results.missing["reason"]
    _annotate_omissions(figure, reasons[reasons != MODEL_ERROR], "items or conditions")
    return figure


def _annotate_omissions(figure: Figure, reasons: pd.Series, noun: str) -> None:
    """Add the omitted point counts to the title, since `figure` may be published without its report."""
    if len(reasons):
        counts = "; ".join(f"{count:,} ({reason})" for reason, count in reasons.value_counts().sort_index().items())
        figure.suptitle(f"{noun.capitalize()} not plotted: {counts}", fontsize=8, wrap=True)


def _get_point_style(series: int, point_count: int) -> dict[str, Any]:
    """Return the marker style of `series`, scaled for a plot of `point_count` points."""
    if point_count > 1000:
        density_style = {"markersize": 2.5, "alpha": 0.45}
    elif point_count > 40:
        density_style = {"markersize": 3.5, "alpha": 0.65}
    else:
        density_style = {"markersize": 5, "alpha": 1}
    return {
        "linestyle": "none",
        "marker": MARKERS[series],
        "markeredgewidth": 0,
        "color": COLOURS[series],
        "rasterized": point_count > _MAX_VECTOR_POINTS,
        **density_style,
    }


def _plot_trend(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    """Draw the least-squares line over the range of `x`."""
    line = np.polynomial.Polynomial.fit(x, y, deg=1)
    axes.plot(*line.linspace(2), color="black", linewidth=1)


def _format_time_label(results: CharacterResults | WordResults, measure: str = "Mean time") -> str:
    if results.normalized:
        return f"{measure} (share of participant's mean)"
    return f"{measure} ({'ms' if results.participants else 'as given'})"


def _truncate_middle(name: str, max_length: int = 48) -> str:
    return name if len(name) <= max_length else f"{name[: max_length // 2]}…{name[-max_length // 2 :]}"
