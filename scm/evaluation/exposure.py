"""How far a model has seen the data that it is scored on."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from scm.evaluation.cross_validation import CrossValidation


class Exposure(StrEnum):
    """The values of the column `exposure`, from the strictest test of a model to the weakest."""

    UNSEEN = "unseen"
    CROSS_VALIDATED = "cross-validated"
    UNKNOWN = "unknown"
    DEVELOPMENT = "used in development"
    FITTED = "fitted"


class ExposureColumns(NamedTuple):
    """The columns of scores.csv that say whether a score is a fair test."""

    exposure: str
    held_out: bool
    fitted: str


def describe_exposure(
    prediction: CrossValidation, known_data: frozenset[str], parameter_folds: np.ndarray, scale_folds: np.ndarray | None
) -> ExposureColumns:
    """Classify a score. `known_data` names the declared data sets that the scored data contain.

    `scale_folds` is None if no linear scale was fitted.
    """
    data_use = prediction.model.get_data_use()
    replaced_fits = data_use.refitted if prediction.is_refitted else frozenset()
    has_prior_fit = not known_data.isdisjoint(data_use.fitted - replaced_fits)
    folds_by_part = {"parameters": parameter_folds if prediction.is_fitted else None, "scale": scale_folds}
    fitted_folds = {part: folds for part, folds in folds_by_part.items() if folds is not None}

    if has_prior_fit or any(np.ptp(folds) == 0 for folds in fitted_folds.values()):
        exposure = Exposure.FITTED
    elif not known_data.isdisjoint(data_use.development):
        exposure = Exposure.DEVELOPMENT
    elif prediction.is_refitted:
        exposure = Exposure.CROSS_VALIDATED
    elif not data_use.is_declared:
        exposure = Exposure.UNKNOWN
    else:
        exposure = Exposure.UNSEEN
    return ExposureColumns(
        exposure=exposure.value,
        held_out=exposure in (Exposure.UNSEEN, Exposure.CROSS_VALIDATED),
        fitted="by its authors" if has_prior_fit else " and ".join(fitted_folds) or "nothing",
    )
