"""Cross-validated prediction of a data set."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.datasets.base import Dataset
from scm.models.base import Model
from scm.parallel import create_progress_bar
from scm.stats.cross_validation import iterate_splits


class CrossValidation(NamedTuple):
    """One model's predictions for a data set, and what was fitted to obtain them."""

    model: Model
    values: pd.DataFrame  # by row of the data set
    raw_values: pd.DataFrame  # the same without any calibration to the folds
    is_fitted: bool  # any parameter was estimated in the folds
    is_refitted: bool  # in every fold, more than the calibration parameters were
    vocabulary: str


def describe_measures(model: type[Model] | Model) -> str:
    """Return the reason why `model` is not scored on the measures that it lacks."""
    return "predicts only " + ("priming" if model.measures == {"effect"} else " and ".join(sorted(model.measures)))


def predict_out_of_fold(
    model: Model, dataset: Dataset, folds: np.ndarray, jobs: int | None, vocabulary: str
) -> CrossValidation:
    """Predict each row of `dataset` from a fit to the other folds. `vocabulary` names the model's lexicon.

    The raw prediction is the unfitted model's if only calibration parameters were fitted: a slow fold gets a fast
    calibration from the others, which would bias a correlation downwards.
    """
    parts = []
    is_pending = np.ones(len(folds), bool)
    changed_names_by_fold = []
    defaults = model.parameters.to_dict()
    with create_progress_bar(f"Folds of {model.name}", int(folds.max())) as progress:
        for training_mask, test_mask in iterate_splits(folds):
            training = dataset.create_training(training_mask, jobs)
            if training is not None and (fitted := model.fit(training)) is not model:
                parts.append(dataset.predict(fitted, test_mask, jobs, model.name))
                is_pending &= ~test_mask
                estimates = fitted.parameters.to_dict()
                changed_names_by_fold.append({name for name in estimates if estimates[name] != defaults[name]})
            progress.update()
    is_fitted = bool(parts)
    if is_pending.any():
        parts.append(dataset.predict(model, is_pending, jobs, model.name))
    values = pd.concat(parts).sort_index()

    # A model such as a regression keeps its estimates outside `parameters`, so it changes no name.
    is_calibration = [bool(names) and names <= model.calibration_parameters for names in changed_names_by_fold]
    is_refitted = not (is_pending.any() or any(is_calibration))
    raw_values = values
    if is_fitted and all(is_calibration):
        raw_values = dataset.predict(model, np.ones(len(folds), bool), jobs, model.name).sort_index()
    return CrossValidation(model, values, raw_values, is_fitted, is_refitted, vocabulary)
