"""The terminal summary of `scm train-embeddings`."""

from pathlib import Path

from scm.embeddings.results import Embeddings
from scm.report.embeddings_text import (
    FORMATS,
    build_test_table,
    format_corpus_sizes,
    list_notices,
    select_featured_models,
    summarize_effects,
)
from scm.report.terminal import print_message, print_table

_MAX_LISTED_MODELS = 20


def print_summary(results: Embeddings, output_directory: Path) -> None:
    """Print the corpus size, the category tests and any notices."""
    print_message(format_corpus_sizes(results) + "\n")
    for name in select_featured_models(results):
        if tests := build_test_table(results, name):
            print_table(tests.table, name, FORMATS)
            print_message(tests.caption + "\n")
    if 1 < len(results.models) <= _MAX_LISTED_MODELS and len(results.categories):
        print_table(summarize_effects(results), "Category effects in every run")
    for notice in list_notices(results):
        print_message(notice + "\n")
    run_noun = "runs" if len(results.runs) > 1 else "run"
    print_message(f"Results of {len(results.runs):,} {run_noun} are in {output_directory}")
