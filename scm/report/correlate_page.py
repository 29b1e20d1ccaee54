"""The HTML report of `scm correlate`, and its figures."""

from scm.analysis.correlate.results import CharacterResults, Results, WordResults
from scm.errors import format_list
from scm.io.results import Content
from scm.report import correlate_figures as figures
from scm.report.correlate_text import (
    CORRELATIONS,
    FORMATS,
    REGRESSION,
    RELIABILITY,
    build_summary_table,
    describe_results,
    format_test_columns,
)
from scm.report.figures import Plot
from scm.report.page import Page

_MAX_MISSING_ROWS = 20
_TREND_CAPTION = "The line is the least-squares fit."


def render_page(results: CharacterResults | WordResults) -> dict[str, Content]:
    """Return report.html and the files of its figures, by file name."""
    page = Page(f"{'Simulation' if isinstance(results, WordResults) else 'Similarity'} against reaction times")
    if results.inputs:
        page.add_paragraph(f"Files read: {format_list(path.name for path in results.inputs)}.")
    if isinstance(results, WordResults):
        plots = _add_word_results(page, results)
    else:
        plots = _add_character_results(page, results)
    _add_data_section(page, results)
    files: dict[str, Content] = {"report.html": page.to_html()}
    for name, plot in plots.items():
        files |= plot.to_files(name)
    return files


def _add_character_results(page: Page, results: CharacterResults) -> dict[str, Plot]:
    """Add the sections of a character analysis to `page`, and return their plots by file stem."""
    plots = {"correlations": figures.plot_correlations(results), "scatter": figures.plot_pair_scatter(results)}
    paragraphs_by_section = describe_results(results)
    models = results.correlations
    page.add_paragraph(
        "The analysis of Schubert, Cohen and Fischer-Baum (2020). A positive correlation means that people "
        "took longer over the pairs that the model finds more similar. Pairs share characters, so every test "
        "permutes the characters' labels. The parametric p is the paper's, and is given for comparison with it."
    )
    _add_section(page, CORRELATIONS, paragraphs_by_section)
    page.add_figure(plots["correlations"], _format_correlations_caption(results))
    page.add_figure(plots["scatter"], f"Each point is a pair, at its median over the runs. {_TREND_CAPTION}")
    if paragraphs_by_section[RELIABILITY]:
        _add_section(page, RELIABILITY, paragraphs_by_section)
        wins = results.reliability.sort_values(["model_class", "wins"], ascending=False, kind="stable")
        wins = wins[wins["wins"] > 0]
        page.add_table(wins[["model", "wins", "share"]], FORMATS, models["winner"][wins.index])
    if paragraphs_by_section[REGRESSION]:
        _add_section(page, REGRESSION, paragraphs_by_section)
        page.add_table(results.predictors)
        for table in (results.regression, results.regression_fits, results.regression_comparisons):
            if not table.empty:
                page.add_table(format_test_columns(table), FORMATS)
    page.add_heading("Every model")
    order = models.sort_values(["model_class", "rho"], ascending=False, kind="stable").index
    is_highlighted = models["winner"][order] if len(models) > 1 else None
    page.add_table(build_summary_table(results).loc[order], FORMATS, is_highlighted)
    return plots


def _format_correlations_caption(results: CharacterResults) -> str:
    caption = "Spearman's ρ for each run of each model."
    if not figures.is_grid(results) and len(results.correlations) > figures.MAX_NAMED_MODELS:
        caption = f"Spearman's ρ for the {figures.MAX_NAMED_MODELS} best models."
    if results.correlations["ceiling_low"].notna().any():
        caption += (
            " The noise ceiling bounds the correlation with single participants, so it is drawn there. "
            "The correlation with the group mean, which the paper reports, has less noise and may exceed it."
        )
    return caption


def _add_word_results(page: Page, results: WordResults) -> dict[str, Plot]:
    """Add the sections of a word analysis to `page`, and return their plots by file stem."""
    scatter = figures.plot_word_scatter(results)
    _add_section(page, CORRELATIONS, describe_results(results))
    page.add_table(build_summary_table(results), FORMATS)
    page.add_figure(scatter, f"People against the model. {_TREND_CAPTION}")
    if len(results.conditions) > 1:
        page.add_heading("Conditions")
        time_formats = dict.fromkeys(["rt", "human_effect"], ".4g")  # which may be in seconds
        page.add_table(results.conditions.dropna(axis=1, how="all"), FORMATS | time_formats)
    return {"scatter": scatter}


def _add_data_section(page: Page, results: Results) -> None:
    page.add_heading("Data")
    if results.participants:
        page.add_paragraph(f"Participants: {results.participants:,}.")
    page.add_table(results.reading)
    page.add_table(results.cleaning)
    missing_count = len(results.missing)
    if missing_count:
        notice = f"Lacking on one side: {missing_count:,}. The model's errors are imputed, and the rest left out."
        if missing_count > _MAX_MISSING_ROWS:
            notice += f" The first {_MAX_MISSING_ROWS} follow; missing.csv has them all."
        page.add_notice(notice)
        page.add_table(results.missing.head(_MAX_MISSING_ROWS), FORMATS)


def _add_section(page: Page, title: str, paragraphs_by_section: dict[str, list[str]]) -> None:
    page.add_heading(title)
    for paragraph in paragraphs_by_section[title]:
        page.add_paragraph(paragraph)
