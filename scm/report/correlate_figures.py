"""The figures of `scm correlate`."""

import numpy as np
import pandas as pd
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


def plot_results(results: CharacterResults | WordResults) -> Plot:
    """Plot people's reaction times against the model's predictions."""
    if isinstance(results, CharacterResults):
        return plot_pair_scatter(results)
    return plot_word_scatter(results)


@render_plot
def plot_correlations(results: CharacterResults) -> Figure:
    """Plot the paper's Figure 2, with the noise ceiling in the `participant_rho` panel."""
    measures = [name for name in _MEASURES if results.correlations[name].notna().any()]
    return (_plot_by_design if is_grid(results) else _plot_by_name)(results, measures)


def is_grid(results: CharacterResults) -> bool:
    """Return whether the models differ in radius, and the paper's four properties identify them."""
    design = ["model_class", "radius", "position", "word_boundaries"]
    models = results.correlations
    return "radius" in models and models["radius"].nunique() > 1 and not models.duplicated(design).any()


def _plot_by_design(results: CharacterResults, measures: list[str]) -> Figure:
    classes, radii = results.runs.groupby("model_class", sort=False), np.unique(results.runs["radius"])
    figure = Figure(figsize=(2 + 2.75 * len(classes), 0.9 + 2.4 * len(measures)))
    panels = figure.subplots(len(measures), len(classes), sharex=True, sharey="row", squeeze=False)
    series = sorted(set(zip(results.runs["position"], results.runs["word_boundaries"], strict=True)))
    for column, (name, runs) in zip(panels.T, classes, strict=True):
        for (position, word_boundaries), subset in runs.groupby(["position", "word_boundaries"]):
            offset = 0.8 * ((series.index((position, word_boundaries)) + 0.5) / len(series) - 0.5)
            for axes, measure in zip(column, measures, strict=True):
                x = np.searchsorted(radii, subset["radius"]) + offset
                axes.plot(x, subset[measure], **_get_design_style(position, word_boundaries))
        column[0].set_title(CLASS_LABELS[name])
        column[-1].set_xticks(range(len(radii)), radii)
        column[-1].set_xlabel("Window radius (characters)")
        for axes in column:
            axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    for row, measure in zip(panels, measures, strict=True):
        row[0].set_ylabel(_MEASURES[measure])

    handles: list = [
        Line2D(
            [],
            [],
            label=f"{position}, {'with' if word_boundaries else 'no'} boundaries",
            **_get_design_style(position, word_boundaries),
        )
        for position, word_boundaries in series
    ]
    if "participant_rho" in measures:
        handles.append(Patch(color=_CEILING_COLOUR, label="noise ceiling"))
        for axes in panels[-1]:
            axes.axhspan(*_get_ceiling(results), color=_CEILING_COLOUR, zorder=0)
    figure.legend(handles=handles, loc="outside lower center", ncols=1 + len(classes), fontsize=8)
    return figure


def _get_design_style(position: str, word_boundaries: bool) -> dict:
    index = _POSITIONS.index(position)
    style = {"linestyle": "none", "marker": MARKERS[index], "markersize": 3.5, "markeredgewidth": 0.6}
    return style | {"color": COLOURS[index], "markerfacecolor": COLOURS[index] if word_boundaries else "none"}


def _plot_by_name(results: CharacterResults, measures: list[str]) -> Figure:
    models = results.correlations.nlargest(MAX_NAMED_MODELS, "rho").reset_index(drop=True)
    runs = results.runs[results.runs["model"].isin(models["model"])]
    figure = Figure(figsize=(7.5, 1.3 + 0.26 * len(models)))
    panels = figure.subplots(1, len(measures), sharex=True, sharey=True, squeeze=False)[0]
    handles: dict = {}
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
            (handles["run"],) = axes.plot(runs[measure], rows, "|", color=COLOURS[1], markersize=9, zorder=1)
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
        for count, kind in enumerate(("no digit", "one digit", "two digits")):
            if len(subset := pairs[digit_counts == count]):
                axes.plot(subset[term], subset["rt"], label=kind, **_get_point_style(count, len(pairs)))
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
    levels, lexicalities = list(correlations["level"].unique()), sorted(set(correlations["lexicality"]), reverse=True)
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


def _get_point_style(series: int, point_count: int) -> dict:
    """Return the marker style of `series`, scaled for a plot of `point_count` points."""
    size, opacity = (2.5, 0.45) if point_count > 1000 else (3.5, 0.65) if point_count > 40 else (5, 1)
    style = {"linestyle": "none", "marker": MARKERS[series], "markersize": size, "markeredgewidth": 0}
    return style | {"color": COLOURS[series], "alpha": opacity, "rasterized": point_count > _MAX_VECTOR_POINTS}


def _plot_trend(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    axes.plot(*np.polynomial.Polynomial.fit(x, y, 1).linspace(2), color="black", linewidth=1)


def _format_time_label(results: CharacterResults | WordResults, measure: str = "Mean time") -> str:
    unit = "share of participant's mean" if results.normalized else "ms" if results.participants else "as given"
    return f"{measure} ({unit})"


def _truncate_middle(name: str, max_length: int = 48) -> str:
    return name if len(name) <= max_length else f"{name[: max_length // 2]}…{name[-max_length // 2 :]}"
