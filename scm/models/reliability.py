"""How far to trust a prediction: whether the model was tested on its conditions, and the model's measured error."""

import logging
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from scm.models.base import Model
from scm.models.tasks import Task

log = logging.getLogger(__name__)

UNTESTED = "untested"  # the name of the result column
_SEPARATOR = ", "


def flag_untested(
    model: Model, trials: pd.DataFrame, task: Task, measures: Collection[str] = ("rt", "effect")
) -> pd.DataFrame:
    """Return a row per trial and a Boolean column per reason why its prediction of `measures` is untested."""
    if model.validated_range is None:
        return pd.DataFrame(index=range(len(trials)))
    return model.validated_range.flag_trials(trials, task, model.lexicon, model.measures.intersection(measures))


def format_reasons(flags: pd.DataFrame) -> np.ndarray:
    """Return each row's value of the column `untested`: the names of its true `flags`, or an empty string."""
    # Each combination of flags is one binary number, so that its label is joined only once.
    codes = flags.to_numpy(dtype=int) @ 2 ** np.arange(flags.shape[1])
    _, first_rows, indices = np.unique(codes, return_index=True, return_inverse=True)
    labels = [_SEPARATOR.join(flags.columns[row]) for row in flags.to_numpy(dtype=bool)[first_rows]]
    return np.array(labels, dtype=object)[indices]


def describe_untested(model: Model, labels: Iterable[str]) -> str:
    """Return a sentence that explains the `labels` of `format_reasons`, or an empty string if all are empty."""
    reasons = dict.fromkeys(reason for label in dict.fromkeys(labels) if label for reason in label.split(_SEPARATOR))
    if not reasons or model.validated_range is None:
        return ""
    phrases = ", or ".join(map(model.validated_range.describe_reason, reasons))
    return f"The model {model.name} was not tested against people on {phrases}."


def report_untested(model: Model, labels: Iterable[str]) -> None:
    """Log a warning if any of `labels` is not empty."""
    if description := describe_untested(model, labels):
        log.warning("%s The column `%s` marks these predictions.", description, UNTESTED)


def get_effect_error(model: Model) -> float:
    """Return `model.effect_error`, or NaN if `model` lacks the parameter values at which it was measured."""
    if model.effect_error is None:
        return np.nan
    defaults = model.parameter_class.parse(model.get_default_parameters(model.context), model.name).to_dict()
    changed_names = {name for name, value in model.parameters.to_dict().items() if value != defaults[name]}
    return model.effect_error if changed_names <= model.calibration_parameters else np.nan
