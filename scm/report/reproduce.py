"""Terminal output and HTML report of `scm reproduce`."""

from pathlib import Path

import pandas as pd

from scm.datasets.form_priming import SIMULATOR_TAU, compute_form_priming_tau
from scm.datasets.table4 import load_published_effects
from scm.io.results import Content
from scm.models.spatial.presets import resolve_parameters
from scm.report.page import Page
from scm.report.reproduce_figures import plot_figure7, plot_figure9
from scm.report.terminal import print_message, print_table
from scm.reproduction import checks, published
from scm.reproduction.study import Reproduction
from scm.reproduction.unprimed import PHONOLOGY_NOTE

_HIGHLIGHT_THRESHOLD = 5
_TABLE4_COLUMNS = ["row", "simulation", "label", "human_effect", "paper_effect", "effect", "difference", "holds"]
_FORMATS = dict.fromkeys(("r_human", "paper_r_human"), ".3f") | dict.fromkeys(
    ("without_ends", "with_ends", "paper_without_ends", "paper_with_ends"), ".2f"
)


def print_reproduction(result: Reproduction, out: Path) -> None:
    """Print the main tables and a summary of `result`, which is saved in the directory `out`."""
    if len(result.table4):
        print_table(
            result.table4[_TABLE4_COLUMNS],
            "Table 4: priming in people (ms), in the paper's model and in ours (cycles)",
        )
    if len(text_effects := _select_text_effects(result)):
        print_table(text_effects, "Effects that the paper gives in its text")
    for table, title in ((result.benchmarks, "Unprimed benchmarks, in cycles"), (result.models, "Table 5")):
        if len(table):
            print_table(table, title, _FORMATS)
    for line in [*_format_summary(result), published.RECONSTRUCTION_NOTE, f"Results are in {out}"]:
        print_message(line)


def _format_summary(result: Reproduction) -> list[str]:
    table = result.table4
    lines = []
    if changes := result.settings["parameters"].items() - resolve_parameters().to_dict().items():
        assignments = ", ".join(f"{name} = {value}" for name, value in sorted(changes))
        lines.append(f"Not the published parameters: {assignments}.")
    if len(result.form_priming):
        r = checks.compute_correlation(table["effect"], table["human_effect"])
        error = checks.compute_rmse(table["effect"], table["paper_effect"])
        lines += [
            f"Table 4: r = {r:.3f} with people (paper: {published.HUMAN_CORRELATION}); "
            f"RMSE {error:.2f} cycles from the paper's model.",
            f"Form Priming Project: tau = {compute_form_priming_tau(result.form_priming):.2f} with people "
            f"(Davis's simulator: {SIMULATOR_TAU}).",
        ]
    return [*lines, f"Results outside their tolerance: {len(result.failures) or 'none'}."]


def _select_text_effects(result: Reproduction) -> pd.DataFrame:
    effects = result.priming.merge(
        pd.DataFrame(published.TEXT_EFFECTS, columns=["simulation", "condition", "paper_effect"])
    )
    return effects[["simulation", "condition", "paper_effect", "effect", "ci_low", "ci_high"]]


def build_report_files(result: Reproduction) -> dict[str, Content]:
    """Render report.html and its figures, by file name."""
    page = Page("Davis (2010), reproduced")
    files: dict[str, Content] = {}
    page.add_notice(f"{published.RECONSTRUCTION_NOTE} Stimulus seed: {result.settings['seed']}.")
    for line in _format_summary(result):
        page.add_paragraph(line)
    for failure in result.failures:
        page.add_notice(failure)

    page.add_heading("Masked priming")
    if len(table := result.table4):
        plot = plot_figure9(table)
        files |= plot.to_files("figure9")
        page.add_figure(plot, "Figure 9. Each point is a row of Table 4; the largest misses are numbered.")
        page.add_paragraph(
            f"Table 4, in ms for people and cycles for the models. "
            f"Rows more than {_HIGHLIGHT_THRESHOLD} cycles from the paper's model are marked."
        )
        columns = [*_TABLE4_COLUMNS[:6], "ci_low", "ci_high", "n", "difference", "tolerance", "holds"]
        page.add_table(table[columns], marked=~(table["difference"].abs() <= _HIGHLIGHT_THRESHOLD))
    if len(text_effects := _select_text_effects(result)):
        page.add_paragraph("Effects that the paper gives in its text.")
        page.add_table(
            text_effects,
            marked=~((text_effects["effect"] - text_effects["paper_effect"]).abs() <= _HIGHLIGHT_THRESHOLD),
        )
    if len(result.models):
        _add_model_comparison(page, result)
    if len(result.benchmarks):
        page.add_heading("Unprimed lexical decision")
        page.add_table(result.benchmarks, marked=~result.benchmarks["holds"])
        page.add_paragraph(PHONOLOGY_NOTE)
        plot = plot_figure7(result.nonword_n)
        files |= plot.to_files("figure7")
        page.add_figure(plot, "Figure 7. Correct No responses slow with the nonword's neighbours.")
        page.add_heading("Match values (Table 2)")
        page.add_table(result.table2, _FORMATS, ~result.table2["holds"])
        page.add_heading("The Form Priming Project's prime types")
        page.add_table(result.form_priming)
    return files | {"report.html": page.to_html()}


def _add_model_comparison(page: Page, result: Reproduction) -> None:
    page.add_heading("Other models (Table 5)")
    page.add_table(result.models, _FORMATS, ~result.models["holds"])
    page.add_paragraph(
        f"Our effect, and the paper's in brackets. A star marks a miss of more than {_HIGHLIGHT_THRESHOLD} cycles."
    )
    published_effects = result.table5[["row"]].merge(load_published_effects())
    cells = result.table5.copy()
    for model in result.models["model"]:
        cells[model] = list(map(_format_effect_pair, result.table5[model], published_effects[model]))
    page.add_table(cells)


def _format_effect_pair(simulated_effect: float, published_effect: float) -> str:
    marker = "*" if abs(simulated_effect - published_effect) > _HIGHLIGHT_THRESHOLD else ""
    return f"{simulated_effect:z.0f}\u00a0({published_effect:.0f}){marker}".replace("nan", "–")
