"""Scoring of model predictions on a data set: the tables of scores, paired tests and predictions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.datasets.base import Dataset, Outcome, get_model_measure
from scm.datasets.half_samples import draw_half_samples
from scm.evaluation.cross_validation import CrossValidation, describe_measures
from scm.evaluation.exposure import describe_exposure
from scm.evaluation.scale import select_scale
from scm.models.base import Model
from scm.models.reliability import UNTESTED, flag_untested, format_reasons
from scm.stats.agreement import Agreement, compute_ceiling
from scm.stats.cross_validation import apply_linear_scale, assign_folds

_LEXICALITIES = ("word", "nonword")
_DECIMALS = 9  # equal predictions must tie, whatever their order of summation


class _Candidate(NamedTuple):
    """One model's values for the rows of one outcome and lexicality."""

    prediction: CrossValidation
    raw: np.ndarray  # in the model's unit
    predicted: np.ndarray  # in the observed unit; NaN if there are too few rows to fit the linear scale
    scale_folds: np.ndarray | None  # None if no linear scale is fitted


def get_ranking_statistic(measure: str) -> str:
    """Return the statistic by which models are ranked on `measure`."""
    return "tau" if measure == "rank" else "r"


class Scorer:
    """Collects the rows of the tables `scores`, `tests`, `predictions`, `effects` and `omissions` for one data set."""

    def __init__(self, dataset: Dataset, fold_count: int, seed: int) -> None:
        self._dataset = dataset
        self._fold_count = fold_count
        self._seed = seed
        self.folds = assign_folds(dataset.clusters, fold_count, seed)
        self._has_primes = any((trials["prime"] != "").any() for trials, _ in dataset.list_stimuli())
        self.tables: dict[str, list[pd.DataFrame]] = defaultdict(list)

    def add_omission(self, model: str, reason: str, keys: dict[str, str] | None = None) -> None:
        """Record why `model` has no score, for the outcome that `keys` identify or else for the whole data set."""
        self._append_table("omissions", pd.DataFrame({"model": [model], "reason": reason}), keys or {})

    def score_predictions(self, predictions: Sequence[CrossValidation]) -> None:
        """Score every model on each outcome and lexicality, and append the results to `tables`."""
        half_samples = draw_half_samples(self._dataset, self._seed)
        ceiling_column = "ceiling_lower_bound" if half_samples.overstate_noise else "ceiling"
        for outcome in self._dataset.outcomes:
            halves = np.array([[outcome.aggregate(half) for half in pair] for pair in half_samples.pairs], float)
            for lexicality in _LEXICALITIES:
                mask = ((outcome.rows["lexicality"] == lexicality) & outcome.rows["observed"].notna()).to_numpy(bool)
                if mask.any():
                    keys = {"level": outcome.level, "lexicality": lexicality, "measure": outcome.measure}
                    ceiling = compute_ceiling([(first[mask], second[mask]) for first, second in halves])
                    self._score_rows(outcome, mask, predictions, {ceiling_column: ceiling}, keys)

    def _score_rows(
        self,
        outcome: Outcome,
        mask: np.ndarray,
        predictions: Sequence[CrossValidation],
        ceiling_columns: dict[str, float],
        keys: dict[str, str],
    ) -> None:
        rows = outcome.rows[mask]
        clusters = outcome.clusters[mask]
        is_rank = outcome.measure == "rank"
        if outcome.level == "priming":
            self._append_table("effects", rows, keys)
        # Unaggregated rows reuse the folds of model fitting.
        is_aggregated = outcome.clusters is not self._dataset.clusters
        folds = assign_folds(clusters, self._fold_count, self._seed) if is_aggregated else self.folds[mask]
        optional_candidates = (
            self._build_candidate(prediction, outcome, mask, folds, keys) for prediction in predictions
        )
        if not (candidates := [candidate for candidate in optional_candidates if candidate]):
            return
        for prediction, raw, predicted, _ in candidates:
            table = rows.assign(model=prediction.model.name, fold=folds, predicted=predicted, raw=raw)
            self._append_table("predictions", table, keys)

        observed = rows["observed"].to_numpy(float)
        predicted = np.array([candidate.predicted for candidate in candidates])
        # Correlations use unscaled values, because per-fold scales would bias them.
        ordinal = predicted if is_rank else np.array([candidate.raw for candidate in candidates])
        agreement = Agreement(observed, ordinal, predicted, clusters, self._seed)
        scores = pd.DataFrame([self._describe_candidate(candidate, keys) for candidate in candidates])
        scores = scores.join(agreement.summarize_models()).assign(n=len(rows), **ceiling_columns)
        if is_rank:
            scores[["rmse", "rmse_low", "rmse_high"]] = np.nan
        else:
            scores = scores.assign(mean_observed=observed.mean(), mean_predicted=predicted.mean(axis=1))
        statistic = get_ranking_statistic(outcome.measure)
        paired_tests = {statistic: agreement.test_pairs(statistic)}
        if not is_rank:
            paired_tests["rmse"] = agreement.test_pairs("rmse")
        if outcome.measure == "effect":
            # `rmse` scales only the models that lack a unit of time, so this gives all the same calibration.
            scaled = np.array([apply_linear_scale(values, observed, folds) for values in ordinal])
            scaled_agreement = Agreement(observed, ordinal, scaled, clusters, self._seed)
            scores["scaled_rmse"] = scaled_agreement.summarize_models()["rmse"]
            paired_tests["scaled_rmse"] = scaled_agreement.test_pairs("rmse")
        self._append_table("scores", scores.sort_values([statistic, "rmse"], ascending=[False, True]), keys)
        for name, tests in paired_tests.items():
            tests["statistic"] = name
            tests[["model", "rival"]] = scores["model"].to_numpy()[tests[["model", "rival"]].to_numpy()]
            self._append_table("tests", tests, keys)

    def _build_candidate(
        self, prediction: CrossValidation, outcome: Outcome, mask: np.ndarray, folds: np.ndarray, keys: dict[str, str]
    ) -> _Candidate | None:
        """Record an omission and return None if the model cannot be scored on the rows in `mask`."""
        model = prediction.model
        measure = outcome.measure
        if get_model_measure(measure) not in model.measures:
            self.add_omission(model.name, describe_measures(model), keys)
            return None
        if outcome.level == "priming" and not self._has_primes:
            self.add_omission(model.name, "no prediction of priming, because the data have no primes", keys)
            return None
        predicted, raw = (
            np.asarray(outcome.aggregate(values), float)[mask].round(_DECIMALS)
            for values in (prediction.values, prediction.raw_values)
        )
        if np.isnan(raw).all():
            self.add_omission(model.name, f"no prediction for these {keys['lexicality']}s", keys)
            return None
        predicted, raw = (np.nan_to_num(values, nan=np.nanmean(values)) for values in (predicted, raw))
        scale_folds = None
        needs_scale = select_scale(model, measure) != "none"
        if measure == "rank":
            predicted = pd.Series(raw).rank(ascending=False).to_numpy()
        elif measure == "rt" and needs_scale:
            predicted = np.asarray(outcome.aggregate(self._scale_times(prediction)))[mask]
            scale_folds = self.folds
        elif measure == "effect" and needs_scale:
            observed = outcome.rows["observed"].to_numpy(float)[mask]
            predicted = apply_linear_scale(raw, observed, folds)
            scale_folds = folds
        if np.isnan(predicted).all() and len(raw) < 3:
            self.add_omission(model.name, "too few rows to correlate, or to fit a scale in ms", keys)
            return None
        return _Candidate(prediction, raw, predicted, scale_folds)

    def _scale_times(self, prediction: CrossValidation) -> pd.DataFrame:
        """Return `rt` in ms by row of the data set, with a scale for each lexicality."""
        rows = self._dataset.rows
        raw = prediction.values["rt"]
        scaled = np.full(len(rows), np.nan)
        for lexicality in _LEXICALITIES:
            mask = ((rows["lexicality"] == lexicality) & rows["rt"].notna()).to_numpy(bool)
            values = raw[mask].fillna(raw[mask].mean()).to_numpy(float)
            scaled[mask] = apply_linear_scale(values, rows["rt"].to_numpy(float)[mask], self.folds[mask])
        return pd.DataFrame({"rt": scaled})

    def _describe_candidate(self, candidate: _Candidate, keys: dict[str, str]) -> dict[str, object]:
        prediction = candidate.prediction
        lexicality = keys["lexicality"]
        exposure = describe_exposure(prediction, self._dataset.provenance.known_data, self.folds, candidate.scale_folds)
        return {
            "model": prediction.model.name,
            **exposure._asdict(),
            "failures": int(prediction.values["failures"][self._dataset.rows["lexicality"] == lexicality].sum()),
            "vocabulary": prediction.vocabulary,
            UNTESTED: self._list_untested_reasons(prediction.model, keys["measure"]),
        }

    def _list_untested_reasons(self, model: Model, measure: str) -> str:
        """Return the value of the column `untested`: the ways in which the stimuli are outside the model's range."""
        measures = ["effect" if measure in ("effect", "rank") else "rt"]
        flags = pd.concat(
            [flag_untested(model, trials, task, measures) for trials, task in self._dataset.list_stimuli()]
        )
        return format_reasons(flags.any().to_frame().T)[0]

    def _append_table(self, name: str, table: pd.DataFrame, keys: dict[str, str]) -> None:
        self.tables[name].append(table.assign(dataset=self._dataset.provenance.name, **keys))
