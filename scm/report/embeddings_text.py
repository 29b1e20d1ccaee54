"""Tables and text that the terminal summary and the HTML report of embeddings share."""

from typing import NamedTuple

import pandas as pd

from scm.embeddings.categories import ALPHA, build_contrasts
from scm.embeddings.characters import PAPER_CHARACTERS
from scm.embeddings.published import BEST_NEURAL, BEST_RANDIND, to_paper_method
from scm.embeddings.results import Embeddings

FORMATS = dict.fromkeys(["within", "across", "t", "t_max", "paper_within", "paper_across"], ".2f")


class CategoryTestTable(NamedTuple):
    """One model's category tests, formatted for display."""

    table: pd.DataFrame
    caption: str


def select_featured_models(results: Embeddings) -> list[str]:
    """Return the models to show in full: the paper's two best if the grid has them, or else the first."""
    best_models = [
        name for name, model in results.models.items() if to_paper_method(model) in (BEST_NEURAL, BEST_RANDIND)
    ]
    return best_models or list(results.models)[:1]


def format_corpus_sizes(results: Embeddings) -> str:
    """Return a sentence with the corpus's document count, and its character counts with or without spaces."""
    sizes = []
    for row in results.corpus.itertuples():
        spaces = "with spaces" if row.word_boundaries else "without spaces"
        sizes.append(f"{row.characters:,} characters ({row.alphabet:,} unique) {spaces}")
    document_count = results.corpus["documents"].iloc[0]
    document_noun = "documents" if document_count > 1 else "document"
    return f"Trained on {document_count:,} {document_noun}: {' or '.join(sizes)}."


def build_test_table(results: Embeddings, name: str) -> CategoryTestTable | None:
    """Return the category tests of the model `name`; None if too few characters have vectors for any test."""
    table = results.categories[results.categories["model"] == name]
    if table.empty:
        return None
    caption = f"Mean cosines within and across categories, with one-tailed t-tests (effect: p < {ALPHA})."
    hidden_columns = ["model", "paper_model"]
    if results.spec.runs > 1:
        caption += f" Means are over {results.spec.runs} runs; "
        caption += "t and p are for the smallest t, and t_max is the largest."
    else:
        hidden_columns.append("t_max")
    paper_models = table["paper_model"].dropna()
    if len(paper_models):
        paper_model = paper_models.iloc[0]
        is_same_model = paper_model == to_paper_method(results.models[name]).name
        subject = "this model" if is_same_model else f"another model, {paper_model},"
        caption += f" The paper's values are for {subject} on the TASA corpus, which is not public."
    p_values = ["< 0.0001" if value < 0.0001 else f"{value:.4f}" for value in table["p"]]
    return CategoryTestTable(table.drop(columns=hidden_columns).assign(p=p_values), caption)


def summarize_effects(results: Embeddings) -> pd.DataFrame:
    """Return one row per model: whether all contrasts of each category are significant in every run."""
    significance = results.categories.pivot_table("effect", "model", "category", aggfunc="all", sort=False)
    return significance.reset_index()


def list_notices(results: Embeddings) -> list[str]:
    """Return the caveats of `results`: contrasts that could not be tested, and training that is approximate."""
    notices = []
    tested_names = set(results.categories["contrast"])
    all_names = [contrast.name for contrast in build_contrasts(list(PAPER_CHARACTERS))]
    untested_names = [name for name in all_names if name not in tested_names]
    if untested_names:
        notices.append(
            f"Too few of the paper's 62 letters and digits have vectors for its tests of {', '.join(untested_names)}."
        )
    if any(model != to_paper_method(model) for model in results.models.values()):
        notices.append(
            "Method counts approximates the paper's stochastic training, which is method sgd. It is least close "
            "for the basic position code, and a test near the significance threshold can have the other result."
        )
    return notices
