"""Scores of a collection: pooled over its studies, with a noise floor and paired tests, and for each study."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from scm.datasets.collection import Collection
from scm.evaluation.exposure import Exposure
from scm.evaluation.held_out_studies import predict_held_out_studies, predict_training_mean
from scm.evaluation.study_predictor import StudyPredictor
from scm.models.reliability import UNTESTED
from scm.stats.agreement import Agreement

POOLED_LEVEL = "pooled"
STUDY_LEVEL = "study"
ALL_STUDIES = "all"  # the value of `study` for the score of the whole collection
COLLECTION_COLUMNS = {  # the columns that only a collection's tables have
    "scores": ("study", "weighted_rmse", "weighted_r", "noise_floor", "weighted_noise_floor", "n_studies", "n_se"),
    "predictions": ("study", "se", "observed_low", "observed_high", "predicted_weighted"),
    "tests": ("study",),
    "effects": ("study", "se"),
    "omissions": ("study",),
}

_LEXICALITIES = ("word", "nonword")


class PooledScorer:
    """Collects the rows of the tables `scores`, `tests`, `predictions`, `effects` and `omissions` for a collection.

    `fold_count` is None to hold out one study at a time.
    """

    def __init__(self, collection: Collection, fold_count: int | None, seed: int) -> None:
        self.collection = collection
        self._seed = seed
        self._folds = collection.assign_folds(fold_count, seed)
        self._predictions: list[pd.DataFrame] = []
        self.tables: dict[str, list[pd.DataFrame]] = defaultdict(list)

    def add_omission(self, model: str, reason: str, keys: dict[str, str] | None = None) -> None:
        """Record that `model` is not scored, on the whole collection or on the rows that `keys` identify."""
        self._append_table("omissions", pd.DataFrame({"model": [model], "reason": reason}), keys or {})

    def add_model(self, predictor: StudyPredictor) -> None:
        """Predict each study that `predictor` covers, from a fit to the others."""
        table = predict_held_out_studies(self.collection, predictor, self._folds)
        for lexicality in table["lexicality"][table["raw"].isna()].unique():
            self.add_omission(
                predictor.model.name, f"no prediction for these {lexicality}s", {"lexicality": lexicality}
            )
        self._predictions.append(table.dropna(subset="raw"))

    def score_models(self) -> None:
        """Score the added models and the baseline, words and nonwords apart."""
        effects = self.collection.effects
        baseline = predict_training_mean(self.collection, self._folds).dropna(subset="predicted")
        predictions = [*self._predictions, baseline]
        self._append_table("effects", effects, {})
        self._append_table("predictions", pd.concat(predictions), {"level": STUDY_LEVEL})
        for lexicality in _LEXICALITIES:
            for level, name, rows in _iterate_subsets(effects[effects["lexicality"] == lexicality]):
                # Scores are comparable only on the same rows, so a model must predict them all.
                tables = [table.loc[rows.index] for table in predictions if rows.index.isin(table.index).all()]
                if tables:
                    self._score_rows(tables, {"level": level, "study": name, "lexicality": lexicality})

    def _score_rows(self, tables: list[pd.DataFrame], keys: dict[str, str]) -> None:
        """Score `tables`, which hold each model's predictions of the same effects."""
        rows = tables[0]
        observed = rows["observed"].to_numpy(float)
        # Correlations use unscaled values, because per-fold scales would bias them.
        raw, predicted, predicted_weighted = (
            np.array([table[column] for table in tables], float)
            for column in ("raw", "predicted", "predicted_weighted")
        )
        agreement = Agreement(observed, raw, predicted, rows["cluster"], self._seed)
        weighted = Agreement(observed, raw, predicted_weighted, rows["cluster"], self._seed, rows["weight"].to_numpy())

        weighted_scores = weighted.summarize_models()[["rmse", "r"]].add_prefix("weighted_")
        scores = pd.DataFrame(map(_describe_model, tables)).join([agreement.summarize_models(), weighted_scores])
        scores = scores.assign(
            n=len(rows),
            n_studies=rows["study"].nunique(),
            mean_observed=observed.mean(),
            mean_predicted=predicted.mean(axis=1),
            **_compute_noise_limits(rows),
        )
        self._append_table("scores", scores.sort_values(["rmse", "r"], ascending=[True, False]), keys)
        if keys["level"] == POOLED_LEVEL:
            model_names = scores["model"].to_numpy()
            self._append_tests(agreement, model_names, keys)
            self._append_tests(weighted, model_names, keys, prefix="weighted_")

    def _append_tests(
        self, agreement: Agreement, model_names: np.ndarray, keys: dict[str, str], prefix: str = ""
    ) -> None:
        """Append the paired tests of the models' RMSE and r. `prefix` precedes the name of each statistic."""
        for statistic in ("rmse", "r"):
            tests = agreement.test_pairs(statistic).assign(statistic=prefix + statistic)
            model_indices = tests[["model", "rival"]].to_numpy()
            tests[["model", "rival"]] = model_names[model_indices]
            self._append_table("tests", tests, keys)

    def _append_table(self, name: str, table: pd.DataFrame, keys: dict[str, str]) -> None:
        self.tables[name].append(table.assign(dataset=self.collection.provenance.name, measure="effect", **keys))


def _iterate_subsets(effects: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield the level, name and rows of each score: all studies, each part and task among several, and each study."""
    if effects.empty:
        return
    yield POOLED_LEVEL, ALL_STUDIES, effects
    for column in ("part", "task"):
        if effects[column].nunique() > 1:
            for name, rows in effects.groupby(column, sort=False):
                yield POOLED_LEVEL, name, rows
    for name, rows in effects.groupby("study", sort=False):
        yield STUDY_LEVEL, name, rows


def _describe_model(table: pd.DataFrame) -> dict[str, object]:
    """Summarize one model's descriptions of the studies in `table`. The weakest test sets the exposure."""
    studies = table.drop_duplicates("study")
    strictness_order = [exposure.value for exposure in Exposure]
    weakest = studies.loc[studies["exposure"].map(strictness_order.index).idxmax()]
    reasons = (reason for text in studies[UNTESTED] for reason in text.split(", "))
    return {
        **weakest[["model", "exposure", "held_out", "fitted"]],
        "failures": int(studies["failures"].sum()),
        "vocabulary": ", ".join(studies["vocabulary"].unique()),
        UNTESTED: ", ".join(filter(None, dict.fromkeys(reasons))),
    }


def _compute_noise_limits(rows: pd.DataFrame) -> dict[str, float]:
    """Compute the scores that a perfect model would get, given the sampling error of the effects.

    The floor of the RMSE is sqrt(mean(se ** 2)), and the ceiling of r is sqrt(1 - mean(se ** 2) / var(observed)).
    Both use only the `n_se` effects that have a standard error.
    """
    known = rows.dropna(subset="se")
    if known.empty:
        return {"n_se": 0}
    error_variances = known["se"] ** 2
    observed_variance = known["observed"].var()
    reliability = 1 - error_variances.mean() / observed_variance if observed_variance > 0 else np.nan
    return {
        "n_se": len(known),
        "noise_floor": np.sqrt(error_variances.mean()),
        "weighted_noise_floor": np.sqrt(np.average(error_variances, weights=known["weight"])),
        "ceiling": np.sqrt(np.maximum(reliability, 0)),
    }
