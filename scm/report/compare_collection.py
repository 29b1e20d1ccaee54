"""The tables and the figure of a collection's scores, for the terminal and the HTML report of `scm compare`."""

from collections.abc import Iterator

import pandas as pd

from scm.analysis.compare.comparison import Comparison
from scm.datasets.collection import Collection
from scm.evaluation.pooled import ALL_STUDIES, POOLED_LEVEL, STUDY_LEVEL

FORMATS = dict.fromkeys(("r", "weighted_r", "p_vs_best"), ".3f")
LEGEND = (
    "In a collection, each study is predicted from the other studies alone, and training_mean always predicts their "
    "mean effect. Weights are 1 / se^2. The noise floor is the RMSE that a perfect model would get. p_vs_best tests "
    "rmse. A pooled exposure is that of the weakest test among the studies."
)

_STUDY_TABLE_MODEL_COUNT = 4


def describe_studies(collection: Collection) -> list[str]:
    """List the citations and notes of the studies, each once with the studies that share it."""
    names_by_text: dict[str, list[str]] = {}
    for study in collection.studies:
        provenance = study.dataset.provenance
        text = " ".join([f"{provenance.citation.rstrip('.')}.", *provenance.notes])
        names_by_text.setdefault(text, []).append(provenance.name)
    return [f"{', '.join(names)}: {text}" for text, names in names_by_text.items()]


def iterate_tables(comparison: Comparison, name: str) -> Iterator[tuple[pd.DataFrame, str]]:
    """Yield each table of the collection `name` with its title: the pooled rankings, and then the studies' scores."""
    for lexicality, scores in comparison.scores[comparison.scores["dataset"] == name].groupby("lexicality", sort=False):
        pooled_scores = scores[scores["level"] == POOLED_LEVEL]
        for _, ranking in pooled_scores.groupby("study", sort=False):
            yield _tabulate_ranking(comparison, ranking), _format_title(ranking.iloc[0])
        models = list_ranked_models(scores)[:_STUDY_TABLE_MODEL_COUNT]
        study_scores = scores[(scores["level"] == STUDY_LEVEL) & scores["model"].isin(models)]
        if len(study_scores):
            yield _tabulate_studies(study_scores, models), f"{lexicality.capitalize()}s: each study's RMSE in ms"


def list_ranked_models(scores: pd.DataFrame) -> list[str]:
    """List the models that have an RMSE in `scores`, in the order of the pooled ranking."""
    return scores.dropna(subset="rmse")["model"].unique().tolist()


def _format_title(score: pd.Series) -> str:
    subset = "" if score["study"] == ALL_STUDIES else f" of {score['study']}"
    title = (
        f"{score['lexicality'].capitalize()}s{subset}: {score['n']:.0f} priming effects (ms) "
        f"pooled over {score['n_studies']:.0f} studies"
    )
    if not score["n_se"]:
        return f"{title}, without standard errors"
    title += f", noise floor {score['noise_floor']:.1f} ms ({score['weighted_noise_floor']:.1f} weighted)"
    if score["n_se"] < score["n"]:
        title += f" from the {score['n_se']:.0f} with a standard error"
    return title


def _tabulate_ranking(comparison: Comparison, ranking: pd.DataFrame) -> pd.DataFrame:
    best = ranking.iloc[0]
    keys = ["dataset", "study", "lexicality"]
    tests = comparison.tests[comparison.tests["statistic"] == "rmse"]
    tests = tests[(tests[keys] == best[keys]).all(axis=1)]
    p_values = pd.concat(
        [
            tests[tests["model"] == best["model"]].set_index("rival")["p_holm"],
            tests[tests["rival"] == best["model"]].set_index("model")["p_holm"],
        ]
    )
    table = ranking.assign(p_vs_best=ranking["model"].map(p_values).astype(float))
    columns = ["model", "rmse", "rmse_low", "rmse_high", "p_vs_best", "weighted_rmse", "r", "weighted_r"]
    if table["failures"].any():
        columns.append("failures")
    return table[[*columns, "exposure", "fitted"]].dropna(axis=1, how="all")


def _tabulate_studies(scores: pd.DataFrame, models: list[str]) -> pd.DataFrame:
    studies = scores.drop_duplicates("study").set_index("study")[["n", "noise_floor"]]
    errors = scores.pivot(index="study", columns="model", values="rmse").filter(models)
    seen_scores = scores[~scores["held_out"].astype(bool)].sort_values("model")
    seen_by = seen_scores.groupby("study")["model"].agg(", ".join).rename("seen_by")
    return studies.join(errors).join(seen_by).dropna(axis=1, how="all").reset_index()
