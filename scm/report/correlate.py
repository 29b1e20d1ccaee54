"""The files and terminal output of `scm correlate`."""

from pathlib import Path

from scm.analysis.correlate.results import CharacterResults, Results, WordResults
from scm.io.results import Content
from scm.report.correlate_text import FORMATS, build_summary_table, describe_results
from scm.report.reading import print_reading
from scm.report.terminal import print_message, print_table

COMMON_FILES = ("correlations.csv", "cleaning.csv", "reading.csv", "report.html")

_MAX_PRINTED_MODELS = 10
_PRINTED_MODELS_PER_CLASS = 3  # if there are more than _MAX_PRINTED_MODELS


def build_report_files(results: CharacterResults | WordResults) -> dict[str, Content]:
    """Return report.html and the figures, by file name."""
    from scm.report.correlate_page import render_page  # importing matplotlib takes longer than most analyses

    return render_page(results)


def print_results(results: Results, output_directory: Path) -> None:
    """Print how the data were read and cleaned, the correlations, and their description."""
    print_reading(results.reading)
    print_table(results.cleaning, "Cleaning")
    table = build_summary_table(results)
    title = "Correlations"
    if isinstance(results, CharacterResults) and len(table) > _MAX_PRINTED_MODELS:
        classes = results.correlations.sort_values("rho", ascending=False, kind="stable").groupby("model_class")
        title = f"The best of each class, from {len(table)} models"
        table = table.loc[classes.head(_PRINTED_MODELS_PER_CLASS).index]
    print_table(table, title, FORMATS)
    for paragraphs in describe_results(results).values():
        for paragraph in paragraphs:
            print_message(paragraph + "\n")
    print_message(f"Results are in {output_directory}")
