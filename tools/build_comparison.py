"""Write results/comparison, which the README and the manual quote: python tools/build_comparison.py DATA_DIRECTORY"""

import os
import sys
from itertools import product
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from measure_effect_error import STUDIES_PATH, write_effect_errors

import scm
from scm.io.csv_text import format_csv
from scm.models.spatial.presets import PRESETS
from scm.report.compare_collection_figure import plot_held_out_effects
from scm.report.figures import COLOURS, GREY, render_plot

OUTPUT_DIRECTORY = Path(__file__).parent.parent / "results/comparison"
# The figure shows these models; the tables hold all that can be run.
ITEM_MODELS = ["scm", "feature_regression", "scm_rt"]
PRIMING_MODELS = ["scm", "ltrs", "scm_rt"]
VARIANT_SAMPLE_SIZE = 2500
COLUMNS = [
    "dataset",
    "model",
    "level",
    "lexicality",
    "measure",
    "n",
    "r",
    "tau",
    "rmse",
    "ceiling",
    "mean_observed",
    "mean_predicted",
    "held_out",
    "exposure",
    "scaled_rmse",
    "noise_floor",
]
CORPUS_QUERY = "level == 'pooled' and study == 'corpus'"


@render_plot
def plot_models(english, table4):
    figure = Figure(figsize=(8, 5.6))
    rows = (
        (english, "rt", "English word times", ITEM_MODELS, (500, 1300)),
        (table4, "effect", "Masked priming", PRIMING_MODELS, (-55, 70)),
    )
    for panels, (comparison, measure, title, models, limits) in zip(
        figure.subplots(2, 3, sharey="row"), rows, strict=True
    ):
        for axes, model in zip(panels, models, strict=True):
            condition = f"model == '{model}' and measure == '{measure}' and lexicality == 'word'"
            points, r = comparison.predictions.query(condition), comparison.scores.query(condition)["r"].item()
            size, alpha = (1, 0.1) if len(points) > 1000 else (4, 0.8)
            colour = COLOURS[model == "scm_rt"]
            axes.plot(
                points["predicted"], points["observed"], "o", ms=size, mew=0, alpha=alpha, color=colour, rasterized=True
            )
            axes.axline((limits[0],) * 2, slope=1, color=GREY, linewidth=0.8)
            axes.set(xlim=limits, ylim=limits, title=f"{model}: r = {r:.2f}", xlabel="Model (ms)")
        panels[0].set_ylabel(f"{title} in people (ms)")
    return figure


def score_variants(path, vocabulary, full_comparison):
    """Score the variants of `scm` on a sample of the items, since `ia` is too slow for all of them.

    Exits if the interval of a variant's r reaches the best rival's r on all items.
    """
    items = pd.read_csv(path, keep_default_na=False, na_values="").sample(VARIANT_SAMPLE_SIZE, random_state=1)
    scores = scm.compare(items, models=list(PRESETS), vocabulary=vocabulary).scores
    keys = ["lexicality", "measure"]
    best_r = full_comparison.scores.query("model != 'scm_rt'").groupby(keys)["r"].max()
    if (scores.groupby(keys)["ci_high"].max() >= best_r).any():
        sys.exit(f"A variant may be the best rival on {path.name}: run it on all the items.")
    return scores.assign(dataset=f"{path.stem}_sample")


def plot_corpus(comparison, models):
    """Plot every effect on words in the corpus against its held-out prediction, with a panel for each of `models`."""
    predictions = comparison.predictions.query("lexicality == 'word' and study.str.startswith('corpus/')")
    scores = comparison.scores.query(f"{CORPUS_QUERY} and lexicality == 'word' and model in @models")
    studies = predictions["study"].unique()
    return plot_held_out_effects(predictions, scores, pd.Series(studies, studies).str.removeprefix("corpus/"))


def find_best_rival(comparison, lexicality, measure, statistic, selection=None):
    """Return `scm_rt`'s score, that of the best other model, and the unadjusted p of their difference.

    `selection` is a further query on the scores and tests.
    """
    condition = f"lexicality == '{lexicality}' and measure == '{measure}'"
    if selection:
        condition += f" and {selection}"
    scores = comparison.scores.query(condition).set_index("model")
    rival_scores = scores[statistic].drop("scm_rt")
    rival = rival_scores.idxmin() if statistic.endswith("rmse") else rival_scores.idxmax()
    tests = comparison.tests.query(f"{condition} and statistic == '{statistic}'")
    is_pair = tests[["model", "rival"]].isin(["scm_rt", rival]).all(axis=1)
    return {
        "dataset": scores.loc["scm_rt", "dataset"],
        "lexicality": lexicality,
        "measure": measure,
        "statistic": statistic,
        "score": scores.loc["scm_rt", statistic],
        "exposure": scores.loc["scm_rt", "exposure"],
        "rival": rival,
        "rival_score": rival_scores[rival],
        "rival_exposure": scores.loc[rival, "exposure"],
        "p": tests.loc[is_pair, "p"].item(),
    }


if __name__ == "__main__":
    os.environ["SCM_REFERENCE_DATA"] = str(Path(sys.argv[1]).resolve())  # STUDIES_PATH locates its files by this
    studies = scm.compare(STUDIES_PATH, model="all")
    interval_scores = write_effect_errors(studies.predictions)
    directory = Path(sys.argv[1]) / "lexical-decision"
    english = scm.compare(directory / "elp_items.csv")
    french = scm.compare(directory / "flp_items.csv", vocabulary="french")
    variant_scores = [
        score_variants(directory / "elp_items.csv", "english", english),
        score_variants(directory / "flp_items.csv", "french", french),
    ]
    table4 = scm.compare("table4", model="all")
    form_priming = scm.compare("form-priming", model="all")

    best_rivals = [
        find_best_rival(comparison, lexicality, measure, "r")
        for comparison, measure, lexicality in product((english, french), ("rt", "accuracy"), ("word", "nonword"))
    ]
    best_rivals.append(find_best_rival(table4, "word", "effect", "scaled_rmse"))
    best_rivals.append(find_best_rival(form_priming, "word", "rank", "tau"))
    corpus_rival = find_best_rival(studies, "word", "effect", "rmse", CORPUS_QUERY) | {"dataset": "corpus"}
    best_rivals.append(corpus_rival)
    pooled_scores = studies.scores.query("level == 'pooled' and study != 'all'")
    pooled_scores = pooled_scores.assign(dataset=pooled_scores["study"].replace("table4", "table4_with_corpus"))
    all_scores = [comparison.scores for comparison in (english, french, table4, form_priming)] + variant_scores
    scores = pd.concat([*all_scores, pooled_scores])[COLUMNS]

    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    (OUTPUT_DIRECTORY / "scores.csv").write_bytes(format_csv(scores.round(4)))
    (OUTPUT_DIRECTORY / "best_rivals.csv").write_bytes(format_csv(pd.DataFrame(best_rivals).round(4)))
    (OUTPUT_DIRECTORY / "models.png").write_bytes(plot_models(english, table4).png)
    (OUTPUT_DIRECTORY / "intervals.csv").write_bytes(format_csv(interval_scores.round(4)))
    (OUTPUT_DIRECTORY / "priming.png").write_bytes(plot_corpus(studies, ["scm_rt", corpus_rival["rival"]]).png)
