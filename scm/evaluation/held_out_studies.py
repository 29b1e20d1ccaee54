"""Predict each study of a collection from a fit to the other studies."""

from functools import partial

import numpy as np
import pandas as pd

from scm.datasets.collection import Collection, Study
from scm.evaluation.cross_validation import CrossValidation
from scm.evaluation.exposure import Exposure, describe_exposure
from scm.evaluation.study_predictor import StudyPredictor
from scm.models.base import Model, Training
from scm.models.reliability import UNTESTED, flag_untested, format_reasons
from scm.parallel import create_progress_bar
from scm.stats.cross_validation import iterate_splits

BASELINE = "training_mean"

_MS_EFFECT_UNITS = ("ms", "cycles")  # a cycle is a millisecond of the prime's duration, as in Davis (2010)
_MIN_SCALE_ROWS = 3


def predict_held_out_studies(collection: Collection, predictor: StudyPredictor, folds: np.ndarray) -> pd.DataFrame:
    """Predict the effects of the studies of `predictor`, and fit the model and its scale in the other `folds` only.

    Returns
    -------
    pandas.DataFrame
        The rows of `collection.effects`, with `model`, `fold`, `failures`, the columns of exposure, and:
        `raw`, in the model's unit; `predicted`, in ms; and `predicted_weighted`, whose scale is fitted with weights.
    """
    model = predictor.model
    studies = {study.record.name: study for study in predictor.default_models}
    table = _create_table(collection, model.name, folds)
    table = table[table["study"].isin(studies)].copy()
    needs_scale = model.unit not in _MS_EFFECT_UNITS

    splits = list(iterate_splits(table["fold"].to_numpy()))
    with create_progress_bar(f"Folds of {model.name}", len(splits)) as progress:
        for training_mask, test_mask in splits:
            training_rows = table[training_mask]
            training_studies = [studies[name] for name in training_rows["study"].unique()]
            test_studies = [studies[name] for name in table["study"][test_mask].unique()]
            fitted = model.fit(_create_training(predictor, training_studies, training_rows))

            values = predictor.predict_studies(fitted, test_studies)
            table.loc[test_mask, "failures"] = values["failures"].to_numpy(float)
            for column in ("raw", "predicted", "predicted_weighted"):
                table.loc[test_mask, column] = values["effect"].to_numpy()
            if needs_scale:
                training_rows = training_rows.assign(raw=_predict_effects(predictor, training_studies, fitted))
                scaled = _apply_scales(training_rows, table[test_mask])
                table.loc[test_mask, list(scaled)] = scaled
            for study in test_studies:
                description = _describe_prediction(predictor, fitted, study, table["fold"].to_numpy(), needs_scale)
                table.loc[table["study"] == study.record.name, list(description)] = list(description.values())
            progress.update()
    return table


def predict_training_mean(collection: Collection, folds: np.ndarray) -> pd.DataFrame:
    """Predict each effect as the mean of its lexicality in the other `folds`. The columns are as for a model."""
    table = _create_table(collection, BASELINE, folds)
    for training_mask, test_mask in iterate_splits(folds):
        for lexicality, rows in table[training_mask].groupby("lexicality"):
            mask = test_mask & (table["lexicality"] == lexicality)
            table.loc[mask, "predicted"] = rows["observed"].mean()
            table.loc[mask, "predicted_weighted"] = np.average(rows["observed"], weights=rows["weight"])
    is_held_out = bool(np.ptp(folds))
    exposure = Exposure.CROSS_VALIDATED if is_held_out else Exposure.FITTED
    return table.assign(exposure=exposure.value, held_out=is_held_out, fitted="mean")


def _create_table(collection: Collection, model_name: str, folds: np.ndarray) -> pd.DataFrame:
    numbers = dict.fromkeys(("raw", "predicted", "predicted_weighted"), np.nan)
    texts = dict.fromkeys(("exposure", "fitted", "vocabulary", UNTESTED), "")
    return collection.effects.assign(
        model=model_name, fold=folds, weight=collection.weights, failures=0.0, held_out=False, **numbers, **texts
    )


def _create_training(predictor: StudyPredictor, studies: list[Study], rows: pd.DataFrame) -> Training:
    return Training(
        task=studies[0].dataset.task,
        effects=rows["observed"].to_numpy(float, copy=True),
        effect_ses=rows["se"].to_numpy(float, copy=True),
        predict_effects=partial(_predict_effects, predictor, studies),
        study_count=len(studies),
        jobs=predictor.jobs,
    )


def _predict_effects(predictor: StudyPredictor, studies: list[Study], candidate: Model) -> np.ndarray:
    return predictor.predict_studies(candidate, studies)["effect"].to_numpy()


def _apply_scales(training_rows: pd.DataFrame, test_rows: pd.DataFrame) -> pd.DataFrame:
    """Convert `raw` of `test_rows` to ms, by each lexicality's regression in `training_rows`. NaN if it has too few."""
    scaled = pd.DataFrame(np.nan, test_rows.index, ["predicted", "predicted_weighted"])
    for lexicality, rows in training_rows.dropna(subset="raw").groupby("lexicality"):
        if len(rows) < _MIN_SCALE_ROWS:
            continue
        mask = test_rows["lexicality"] == lexicality
        for column, weights in (("predicted", None), ("predicted_weighted", rows["weight"])):
            covariances = np.cov(rows["raw"], rows["observed"], aweights=weights)
            slope = covariances[0, 1] / covariances[0, 0] if np.ptp(rows["raw"]) else 0.0
            raw_mean, observed_mean = np.average(rows[["raw", "observed"]], axis=0, weights=weights)
            scaled.loc[mask, column] = observed_mean + slope * (test_rows["raw"][mask] - raw_mean)
    return scaled


def _describe_prediction(
    predictor: StudyPredictor, fitted: Model, study: Study, folds: np.ndarray, is_scaled: bool
) -> dict[str, object]:
    """Return the columns that say whether `fitted`'s prediction of `study` is a fair test."""
    model = predictor.default_models[study]
    changed_names = predictor.find_changed_parameters(fitted).keys()
    is_fitted = fitted is not predictor.model
    is_calibration = bool(changed_names) and changed_names <= model.calibration_parameters
    vocabulary = study.dataset.get_vocabulary(type(model)).to_record()["source"]
    no_values = pd.DataFrame()
    prediction = CrossValidation(model, no_values, no_values, is_fitted, is_fitted and not is_calibration, vocabulary)
    exposure = describe_exposure(prediction, study.dataset.provenance.known_data, folds, folds if is_scaled else None)
    flags = pd.concat([flag_untested(model, trials, task, ["effect"]) for trials, task in study.dataset.list_stimuli()])
    return {**exposure._asdict(), "vocabulary": vocabulary, UNTESTED: format_reasons(flags.any().to_frame().T)[0]}
