"""Validate what a user's model returns, and convert it to a `Prediction`."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from scm.models.prediction import Prediction
from scm.models.user.errors import ModelError

_MIN_MAGNITUDE = 1e-6  # scores treat predictions that agree to nine decimals as ties
_RESPONSES = ("yes", "no", "timeout")


def convert_output(output: object, trials: pd.DataFrame, model_name: str) -> Prediction:
    """Return `output`, a `Prediction` or a latency for each of `trials`, as a `Prediction` of NumPy arrays.

    Only a `Prediction` may hold NaN for a trial without a response. Elsewhere, NaN is more likely a fault.
    """
    converter = _Converter(trials, model_name)
    if not isinstance(output, Prediction):
        return Prediction(latency=converter.convert_latencies(output))

    prediction = replace(output, latency=converter.convert_latencies(output.latency, allow_nan=True))
    prediction = replace(prediction, is_correct=None)  # `predict_trials` scores the responses
    if output.accuracy is not None:
        accuracy = converter.convert_numbers(output.accuracy, "accuracy")
        converter.check_values(accuracy, (accuracy >= 0) & (accuracy <= 1), "accuracy", "from 0 to 1")
        prediction = replace(prediction, accuracy=accuracy)
    if output.latency_sd is not None:
        prediction = replace(prediction, latency_sd=converter.convert_numbers(output.latency_sd, "latency_sd"))
    if output.response is not None:
        response = converter.convert_values(output.response, "response")
        is_valid = np.array([value in _RESPONSES for value in response])
        converter.check_values(response, is_valid, "response", "yes, no or timeout")
        prediction = replace(prediction, response=response)
    if output.identified is not None:
        prediction = replace(prediction, identified=converter.convert_values(output.identified, "identified"))
    if output.identified_at is not None:
        identified_at = converter.convert_numbers(output.identified_at, "identified_at", allow_nan=True)
        prediction = replace(prediction, identified_at=identified_at)
    return prediction


def format_trial(trial: pd.Series) -> str:
    """Describe a trial for a message, as in `target 'judge', prime 'jugde', soa 55`."""
    keys = ["target", "reference", "prime", "soa"] if trial.get("prime") else ["target", "reference"]
    labels = [f"{key} {trial[key]}" if key == "soa" else f"{key} '{trial[key]}'" for key in keys if key in trial]
    return ", ".join(labels)


class _Converter:
    """Converts the fields of one model's output for one table of trials."""

    def __init__(self, trials: pd.DataFrame, model_name: str) -> None:
        self._trials = trials
        self._model_name = model_name

    def convert_values(self, values: object, field: str) -> np.ndarray:
        """Return `values` as an array of objects with one entry per trial."""
        expectation = f"one {field} for each of the {len(self._trials):,} trials"
        is_scalar = not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0
        if is_scalar or isinstance(values, str | bytes | Mapping | Set | pd.DataFrame):
            description = "None" if values is None else f"a {type(values).__name__}"
            raise ModelError(f"The model {self._model_name} returned {description}, not {expectation}.")
        if isinstance(values, pd.Series) and values.index.is_unique and set(values.index) == set(self._trials.index):
            values = values.sort_index()  # the model may have sorted or grouped the trials
        entries = values.tolist() if hasattr(values, "tolist") else list(values)  # type: ignore[call-overload]
        if len(entries) != len(self._trials):
            raise ModelError(f"The model {self._model_name} returned {len(entries):,} values, not {expectation}.")
        return np.fromiter(entries, dtype=object, count=len(entries))

    def convert_numbers(self, values: object, field: str, allow_nan: bool = False) -> np.ndarray:
        """Return `values` as an array of floats with one entry per trial."""
        entries = self.convert_values(values, field)
        is_number = np.array([isinstance(entry, Real | np.bool_) for entry in entries], dtype=bool)
        self.check_values(entries, is_number, field, "a number")
        numbers = entries.astype(float)
        self.check_values(entries, ~np.isinf(numbers) if allow_nan else np.isfinite(numbers), field, "a finite number")
        return numbers

    def convert_latencies(self, values: object, allow_nan: bool = False) -> np.ndarray:
        """Return `values` as numbers that are large enough to be told from rounding errors."""
        latencies = self.convert_numbers(values, "latency", allow_nan)
        magnitude = np.abs(np.nan_to_num(latencies)).max(initial=0)
        if 0 < magnitude < _MIN_MAGNITUDE:
            raise ModelError(
                f"The model {self._model_name} returned latencies of at most {magnitude:.1g}, whose differences would "
                "be lost in rounding. Multiply them by a constant, or take logarithms."
            )
        return latencies

    def check_values(self, values: np.ndarray, is_valid: np.ndarray, field: str, expectation: str) -> None:
        """Raise ModelError for the first trial whose value is not valid."""
        if not is_valid.all():
            index = int(np.argmin(is_valid))
            raise ModelError(
                f"The model {self._model_name} returned the {field} {values.tolist()[index]!r:.60} for "
                f"{format_trial(self._trials.iloc[index])}. It must be {expectation}."
            )
