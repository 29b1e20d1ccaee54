"""The figures and the HTML report of `scm train-embeddings`."""

from scm.embeddings.characters import MIN_RELIABLE_COUNT, format_characters
from scm.embeddings.projection import project_similarity
from scm.embeddings.results import Embeddings
from scm.io.results import Content
from scm.report.embeddings_figures import plot_category_map, plot_heat_map
from scm.report.embeddings_text import (
    FORMATS,
    build_test_table,
    format_corpus_sizes,
    list_notices,
    select_featured_models,
    summarize_effects,
)
from scm.report.page import Page

_STATUS_DESCRIPTIONS = {
    "absent": "Without a vector",
    "rare": f"Unreliable (fewer than {MIN_RELIABLE_COUNT} occurrences)",
}


def build_report_files(results: Embeddings, umap: bool) -> dict[str, Content]:
    """Return report.html and the figures of the featured models, by file name."""
    page = Page("Character embeddings")
    files: dict[str, Content] = {}
    page.add_paragraph(format_corpus_sizes(results))
    for status, description in _STATUS_DESCRIPTIONS.items():
        if characters := format_characters(results.characters.index[results.characters["status"] == status]):
            page.add_notice(f"{description}: {characters}.")
    for notice in list_notices(results):
        page.add_notice(notice)
    for name in select_featured_models(results):
        page.add_heading(name)
        if tests := build_test_table(results, name):
            page.add_table(tests.table, FORMATS)
            page.add_paragraph(tests.caption)
        prefix = results.get_file_prefix(name)
        similarity = results.similarity(name)
        heat_map = plot_heat_map(similarity, name)
        scatter = plot_category_map(project_similarity(similarity, umap), name)
        page.add_figure(heat_map, "The cosine of each pair of characters, averaged over runs. Grey: no vector.")
        page.add_figure(scatter, "The same similarities in two dimensions, as in the paper's Figure 3.")
        files |= heat_map.to_files(f"{prefix}heatmap") | scatter.to_files(f"{prefix}map")
    if len(results.models) > 1 and len(results.categories):
        page.add_heading("Category effects in every run")
        page.add_table(summarize_effects(results))
    return {**files, "report.html": page.to_html()}
