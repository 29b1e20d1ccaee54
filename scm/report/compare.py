"""Terminal output of `scm compare`."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from scm.analysis.compare.comparison import KEYS, Comparison
from scm.errors import format_list
from scm.evaluation.exposure import Exposure
from scm.evaluation.scoring import get_ranking_statistic
from scm.report import compare_collection
from scm.report.reading import print_reading
from scm.report.terminal import print_message, print_table

_MEASURES = {"rt": "times (ms)", "accuracy": "accuracy", "effect": "priming effects (ms)", "rank": "priming ranks"}
_LEVELS = {"item": "item", "condition": "condition", "priming": "condition"}
EFFECTS_TITLE = "People's priming in ms (control minus condition), with its 95% interval"
LEGEND = (
    "ci is the 95% interval of the score before it. p_vs_best is a paired test against the first model, adjusted by "
    "Holm's method. failures counts stimuli for which the model has no correct response. scaled_rmse gives every model "
    "the same cross-validated linear scale. untested names the conditions on which a model had not been tested before."
)
_EXPOSURES = {
    Exposure.UNSEEN: "these data did not shape the model; at most its scale or population was fitted, in other folds",
    Exposure.CROSS_VALIDATED: "the model's parameters were estimated from the other folds",
    Exposure.UNKNOWN: "the model does not declare which data shaped it; a scale, if any, was fitted in other folds",
    Exposure.DEVELOPMENT: "the model's design was chosen on these data, so its score is optimistic",
    Exposure.FITTED: "parameters were estimated from the scored data, so the score does not test the model",
}


def print_comparison(comparison: Comparison, output_directory: Path) -> None:
    """Print the rankings of each collection and data set, with their legends."""
    for collection in comparison.plan.collections:
        name = collection.provenance.name
        print_message(f"{name}: {collection.provenance.citation}.")
        for line in compare_collection.describe_studies(collection):
            print_message(line)
        for study in collection.studies:
            if study.dataset.cleaning is not None:  # how published effects were read is only in reading.csv
                print_reading(study.dataset.provenance.reading, f"the data of '{study.record.name}'")
        for table, title in compare_collection.iterate_tables(comparison, name):
            print_table(table, title, compare_collection.FORMATS)
        for line in [*describe_omissions(comparison, name), compare_collection.LEGEND]:
            print_message(line)
    for dataset in comparison.plan.datasets:
        name = dataset.provenance.name
        print_message(" ".join([f"{name}: {dataset.provenance.citation}.", *dataset.provenance.notes]))
        if len(effects := select_measured_effects(comparison, name)):
            print_table(effects, EFFECTS_TITLE)
        levels = {outcome.level for outcome in dataset.outcomes}
        for scores, title in iterate_rankings(comparison, name):
            if scores["level"].iloc[0] == "condition" and {"item", "priming"} <= levels:
                continue  # only in the HTML report, to shorten the terminal output
            table = tabulate_ranking(comparison, scores)
            print_table(table, title, get_formats(scores["measure"].iloc[0]))
        for line in describe_omissions(comparison, name):
            print_message(line)
    print_message(LEGEND)
    print_message(describe_exposures(comparison))
    print_message(f"Results are in {output_directory}")


def iterate_rankings(comparison: Comparison, dataset: str) -> Iterator[tuple[pd.DataFrame, str]]:
    """Yield the scores of each level, lexicality and measure, with a title."""
    for _, scores in comparison.scores[comparison.scores["dataset"] == dataset].groupby(list(KEYS), sort=False):
        row = scores.iloc[0]
        title = f"{row['lexicality'].capitalize()}s: {_MEASURES[row['measure']]} by {_LEVELS[row['level']]}"
        title += f", n = {row['n']:,}"
        if pd.notna(row["ceiling"]):
            title += f", noise ceiling r = {row['ceiling']:.3f}"
        elif row["ceiling_lower_bound"] > 0:
            title += f", noise ceiling at least r = {row['ceiling_lower_bound']:.3f}"
        yield scores, title


def describe_exposures(comparison: Comparison) -> str:
    """Explain the values of `exposure` that occur in the scores."""
    present = set(comparison.scores["exposure"])
    return " ".join(f"{exposure}: {meaning}." for exposure, meaning in _EXPOSURES.items() if exposure in present)


def select_matching_rows(table: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `table` for the data set, level, lexicality and measure of `scores`."""
    return table[(table[list(KEYS)] == scores.iloc[0][list(KEYS)]).all(axis=1)]


def tabulate_ranking(comparison: Comparison, scores: pd.DataFrame) -> pd.DataFrame:
    """Select the displayed columns of one ranking's `scores`, and add each model's test against the best."""
    statistic = get_ranking_statistic(scores["measure"].iloc[0])
    tests = select_matching_rows(comparison.tests, scores)
    tests = tests[tests["statistic"] == statistic]
    best_model = scores["model"].iloc[0]
    p_values = {
        row.rival if row.model == best_model else row.model: row.p_holm
        for row in tests.itertuples()
        if best_model in (row.model, row.rival)
    }
    table = scores.assign(p_vs_best=scores["model"].map(p_values).astype(float))
    if statistic == "tau":
        table = table.assign(ci_low=table["tau_low"], ci_high=table["tau_high"])
    columns = ["model", statistic, "ci_low", "ci_high", "p_vs_best", "r", "tau", "rmse", "scaled_rmse"]
    columns += ["mean_observed", "mean_predicted"]
    if table["failures"].any():
        columns.append("failures")
    columns += ["exposure", "fitted"]
    if table["untested"].any():
        columns.append("untested")
    return table[list(dict.fromkeys(columns))].dropna(axis=1, how="all")


def get_formats(measure: str) -> dict[str, str]:
    """Return the format of each column that is a proportion or a correlation in the tables of `measure`."""
    columns = ["r", "tau", "ci_low", "ci_high", "p_vs_best"]
    if measure == "accuracy":
        columns += ["rmse", "mean_observed", "mean_predicted", "observed", "predicted", "error"]
    return dict.fromkeys(columns, ".3f")


def select_measured_effects(comparison: Comparison, dataset: str) -> pd.DataFrame:
    """Return the effects of `dataset` that were computed from observations and have confidence intervals."""
    effects = comparison.effects[comparison.effects["dataset"] == dataset].dropna(subset="observed_low")
    effects = effects.drop(columns=["dataset", "measure"]).dropna(axis=1, how="all")
    return effects.rename(columns={"observed": "effect", "observed_low": "ci_low", "observed_high": "ci_high"})


def describe_omissions(comparison: Comparison, dataset: str) -> list[str]:
    """List the models that were not scored on `dataset`, with a sentence for each reason."""
    omissions = comparison.omissions[comparison.omissions["dataset"] == dataset]
    return [
        f"{format_list(models.unique(), 30)}: {reason}."
        for reason, models in omissions.groupby("reason", sort=False)["model"]
    ]
