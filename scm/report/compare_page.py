"""The HTML report and figures of `scm compare`."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scm.analysis.compare.comparison import Comparison
from scm.datasets.base import LABELS, Provenance
from scm.datasets.collection import Collection
from scm.errors import InputError
from scm.evaluation.scoring import get_ranking_statistic
from scm.io.results import Content
from scm.report import compare as tables
from scm.report import compare_collection
from scm.report.compare_collection_figure import plot_collection
from scm.report.figures import COLOURS, GREY, MARKERS, Plot, render_plot, truncate_label
from scm.report.page import Page

_MAX_POINTS = 2000  # in a scatter plot
_MAX_CONDITIONS = 80  # in the figure of priming
_PRIMING_MODEL_COUNT = 4
_RESIDUAL_COUNT = 10
_PANEL_COLUMNS = 5


def render_report(comparison: Comparison) -> dict[str, Content]:
    """Render report.html and its figures, by file name."""
    page = Page("Models against people")
    files: dict[str, Content] = {}
    page.add_paragraph(tables.LEGEND)
    page.add_notice(tables.describe_exposures(comparison))
    for number, collection in enumerate(comparison.plan.collections, 1):
        _add_provenance(page, comparison, collection.provenance)
        files |= _add_collection(page, comparison, collection, number)
    for number, dataset in enumerate(comparison.plan.datasets, 1):
        name = dataset.provenance.name
        _add_provenance(page, comparison, dataset.provenance)
        if len(effects := tables.select_measured_effects(comparison, name)):
            page.add_paragraph(f"{tables.EFFECTS_TITLE}.")
            page.add_table(effects)
        for scores, title in tables.iterate_rankings(comparison, name):
            page.add_heading(f"{name}. {title}")
            files |= _add_ranking(page, comparison, scores, number)
    return {"report.html": page.to_html(), **files}


def _add_provenance(page: Page, comparison: Comparison, provenance: Provenance) -> None:
    page.add_heading(provenance.name)
    page.add_paragraph(" ".join([f"{provenance.citation}. SHA-256: {provenance.sha256}.", *provenance.notes]))
    for line in tables.describe_omissions(comparison, provenance.name):
        page.add_paragraph(line)


def _add_collection(page: Page, comparison: Comparison, collection: Collection, number: int) -> dict[str, Content]:
    """Add the tables and figures of the `number`th collection to `page`, and return the figures' files."""
    name = collection.provenance.name
    for line in [*compare_collection.describe_studies(collection), compare_collection.LEGEND]:
        page.add_paragraph(line)
    for table, title in compare_collection.iterate_tables(comparison, name):
        page.add_paragraph(f"{title}.")
        page.add_table(table, compare_collection.FORMATS)
    files: dict[str, Content] = {}
    for lexicality, plot in plot_collection(comparison, collection).items():
        page.add_figure(plot, f"{lexicality.capitalize()}s: each effect against its prediction from the other studies.")
        files |= plot.to_files(f"{number}_pooled_{lexicality}")
    return files


def _add_ranking(page: Page, comparison: Comparison, scores: pd.DataFrame, number: int) -> dict[str, Content]:
    """Add one ranking of the `number`th data set to `page`, and return the files of its figures."""
    first_row = scores.iloc[0]
    formats = tables.get_formats(first_row["measure"])
    page.add_table(tables.tabulate_ranking(comparison, scores), formats)
    plotted_models = scores["model"][scores["rmse"].notna() | (scores["measure"] == "rank")].tolist()
    if not plotted_models:
        return {}

    files: dict[str, Content] = {}
    stem = f"{number}_{first_row['level']}_{first_row['lexicality']}"
    predictions = tables.select_matching_rows(comparison.predictions, scores)
    if first_row["level"] == "priming" and first_row["n"] <= _MAX_CONDITIONS:
        observed = tables.select_matching_rows(comparison.effects.assign(level="priming"), scores)
        plot = plot_priming(observed, predictions, plotted_models[:_PRIMING_MODEL_COUNT])
        page.add_figure(plot, "People, with their 95% interval where the data give one, and the best models.")
        files |= plot.to_files(stem)
    if scores["r"].notna().any():
        plot = plot_agreement(scores, predictions)
        page.add_figure(plot, f"Each model against people, for at most {_MAX_POINTS:,} rows.")
        files |= plot.to_files(f"{stem}_{first_row['measure']}")
    page.add_paragraph(f"The largest errors of {plotted_models[0]}:")
    page.add_table(select_largest_errors(predictions[predictions["model"] == plotted_models[0]]), formats)
    return files


def plot_comparison(comparison: Comparison) -> Plot:
    """Plot the first collection, or else the first table of priming effects, or else each model against people."""
    for collection in comparison.plan.collections:
        for plot in plot_collection(comparison, collection).values():
            return plot
    rankings = [
        scores
        for dataset in comparison.plan.datasets
        for scores, _ in tables.iterate_rankings(comparison, dataset.provenance.name)
    ]
    for scores in rankings:
        if scores["level"].iloc[0] == "priming" and scores["n"].iloc[0] <= _MAX_CONDITIONS:
            observed = tables.select_matching_rows(comparison.effects.assign(level="priming"), scores)
            predictions = tables.select_matching_rows(comparison.predictions, scores)
            return plot_priming(observed, predictions, scores["model"].tolist()[:_PRIMING_MODEL_COUNT])
    for scores in rankings:
        if scores["r"].notna().any():
            return plot_agreement(scores, tables.select_matching_rows(comparison.predictions, scores))
    raise InputError("There is nothing to plot: no model has a correlation with these data.")


def select_largest_errors(predictions: pd.DataFrame) -> pd.DataFrame:
    """Select the rows of one model's `predictions` that are furthest from the observed values."""
    table = predictions[[*_find_informative_labels(predictions), "observed", "predicted"]]
    table = table.assign(error=table["predicted"] - table["observed"])
    return table.loc[table["error"].abs().nlargest(_RESIDUAL_COUNT).index]


def _find_informative_labels(rows: pd.DataFrame) -> list[str]:
    labels = [name for name in LABELS if name in rows and rows[name].notna().any()]
    return [name for name in labels if rows[name].nunique() > 1] or labels[:1]


@render_plot
def plot_priming(observed: pd.DataFrame, predictions: pd.DataFrame, models: list[str]) -> Figure:
    """Plot each condition's observed effect or rank, with its interval, beside the predictions of `models`."""
    figure = Figure(figsize=(6.5, 1.4 + 0.2 * len(observed)))
    axes = figure.subplots()
    y = np.arange(len(observed))
    is_rank = observed["measure"].iloc[0] == "rank"
    axes.hlines(y, observed["observed_low"], observed["observed_high"], "black", linewidth=1)
    axes.plot(observed["observed"], y, "o", color="black", markersize=5, label="People")
    for model, marker, colour in zip(models, MARKERS[1:], COLOURS, strict=False):
        predicted = predictions.loc[predictions["model"] == model, "predicted"]
        axes.plot(predicted, y, marker, color=colour, fillstyle="none", markersize=5, label=model)
    columns = observed[list(dict.fromkeys([*_find_informative_labels(observed), "condition"]))]
    texts = columns.astype(str)
    if "soa" in texts:
        texts["soa"] += " ms"
    labels = texts.agg(" ".join, axis=1)
    axes.set_yticks(y, map(truncate_label, labels))
    axes.set(xlabel="Rank (1 = most priming)" if is_rank else "Priming, ms", ylim=(len(y) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


@render_plot
def plot_agreement(scores: pd.DataFrame, predictions: pd.DataFrame) -> Figure:
    """Plot the scores with their intervals and the noise ceiling, above one scatter plot per model."""
    statistic = get_ranking_statistic(scores["measure"].iloc[0])
    scores = scores.dropna(subset=statistic)
    row_count = math.ceil(len(scores) / _PANEL_COLUMNS)
    bar_height = 0.8 + 0.17 * len(scores)
    size = (8.5, bar_height + 1.8 * row_count)
    # A fixed layout: the constrained one takes seconds for twenty panels.
    figure = Figure(figsize=size)
    scatter_height_fraction = 1.8 * row_count / size[1]
    figure.set_layout_engine("none")
    axes = figure.add_axes((0.25, scatter_height_fraction + 0.5 / size[1], 0.7, (bar_height - 0.7) / size[1]))
    y = np.arange(len(scores))
    prefix = "tau" if statistic == "tau" else "ci"
    axes.hlines(y, scores[f"{prefix}_low"], scores[f"{prefix}_high"], COLOURS[0])
    axes.plot(scores[statistic], y, "o", markersize=4)
    axes.set_yticks(y, scores["model"])
    axes.set(xlabel=f"{statistic}, with its 95% interval", ylim=(len(y) - 0.5, -0.5))
    if pd.notna(ceiling := scores["ceiling"].iloc[0]):
        axes.axvline(ceiling, color=GREY, linestyle="--")
        axes.set_title(f"Dashed: the noise ceiling, {ceiling:.2f}", fontsize=8, loc="right", pad=2)
    for index, model in enumerate(scores["model"]):
        row, column = divmod(index, _PANEL_COLUMNS)
        rows = predictions[predictions["model"] == model]
        rows = rows.iloc[:: math.ceil(len(rows) / _MAX_POINTS)]
        bottom = scatter_height_fraction - (1.8 * row + 1.4) / size[1]
        axes = figure.add_axes((0.08 + 0.184 * column, bottom, 0.155, 1.15 / size[1]))
        is_scaled = rows["predicted"].notna().all()
        is_dense = len(rows) > 200
        x = rows["predicted" if is_scaled else "raw"]
        axes.plot(x, rows["observed"], ".", markersize=2 if is_dense else 5, alpha=0.6, rasterized=is_dense)
        axes.set_title(model, fontsize=8, pad=2)
        axes.set_xlabel("Predicted" if is_scaled else "Model's own unit", fontsize=7, labelpad=1)
        axes.locator_params(nbins=3)
        axes.tick_params(labelsize=7, labelleft=not column)
        axes.set_ylabel("" if column else "People")
    return figure
