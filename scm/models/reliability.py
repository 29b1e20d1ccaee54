"""How far to trust a prediction: whether the model was tested on its conditions, and the model's measured error."""

import logging
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from scm.models.base import Context, Model
from scm.models.effect_errors import EffectErrors, load_effect_errors
from scm.models.prime_kinds import PrimeKind
from scm.models.tasks import Task
from scm.models.validated_range import LANGUAGE

log = logging.getLogger(__name__)

# The names of result columns.
UNTESTED = "untested"
PRIME_KIND = "prime_kind"
PREDICTION_LOW = "prediction_low"
PREDICTION_HIGH = "prediction_high"
INTERVAL_COLUMNS = [PREDICTION_LOW, PREDICTION_HIGH]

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


def get_effect_errors(model: Model) -> EffectErrors | None:
    """Return `model`'s held-out errors, or None if they were not measured, or not at its parameter values.

    Another population or calibration scales the effects, and no study covers it, so every interval is the widest.
    """
    errors = load_effect_errors().get(model.name)
    if errors is None:
        return None
    if not _find_changed_parameters(model, model.context) <= model.calibration_parameters:
        return None
    if _find_changed_parameters(model, model.context._replace(population=None)) <= model.offset_parameters:
        return errors
    return errors.without_kinds()


def _find_changed_parameters(model: Model, context: Context) -> set[str]:
    """Find the parameters in which `model` differs from its defaults in `context`."""
    defaults = model.parameter_class.parse(model.get_default_parameters(context), model.name).to_dict()
    return {name for name, value in model.parameters.to_dict().items() if value != defaults[name]}


def compute_prediction_margin(
    errors: EffectErrors | None, task: Task, untested_label: str, kind: PrimeKind, control_kind: PrimeKind
) -> float:
    """Return the half-width of a priming effect's prediction interval, or NaN if `errors` say nothing about it.

    `untested_label` is the effect's value of `format_reasons`. `kind` and `control_kind` are those of its conditions.
    """
    if errors is None or untested_label not in ("", LANGUAGE):
        return np.nan
    if untested_label or task.mask or task.blank or task.sandwich:  # no held-out study has this language or display
        return errors.compute_widest_margin(kind)
    if control_kind == PrimeKind.UNRELATED_FORM:
        return errors.compute_margin(kind)
    return max(errors.compute_margin(kind), errors.compute_margin(control_kind))
