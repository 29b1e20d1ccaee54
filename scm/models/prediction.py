"""What a model predicts for a table of trials."""

from dataclasses import dataclass, fields, replace
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

Unit: TypeAlias = Literal["ms", "cycles", "match units", "arbitrary units"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """A model's prediction, with an entry for each trial in every array. Only `latency` is required.

    Attributes
    ----------
    latency
        The time of the response, or NaN if there is none. For a stochastic model, the correct response's mean time.
    is_relative
        Whether only differences between the latencies of one target have a meaning, as for head starts.
    response
        `yes`, `no` or `timeout`; for a stochastic model, the likelier one. None if the model does not respond.
    accuracy
        The probability of the correct response.
    latency_sd
        The SD of single times. A model that gives it is stochastic.
    identified, identified_at
        The word that the model identified ("" for none), and the cycle at which it did.
    unit, is_correct
        The unit of `latency`, and whether each response is correct. `predict_trials` sets both.
    """

    latency: np.ndarray
    is_relative: bool = False
    response: np.ndarray | None = None
    accuracy: np.ndarray | None = None
    latency_sd: np.ndarray | None = None
    identified: np.ndarray | None = None
    identified_at: np.ndarray | None = None
    unit: Unit = "arbitrary units"
    is_correct: np.ndarray | None = None

    @classmethod
    def from_head_starts(cls, head_starts: np.ndarray) -> Self:
        """Create the prediction of a model of priming alone, from how far each prime advances its target."""
        return cls(latency=0 - head_starts, is_relative=True)  # 0 - 0.0 is not the negative zero

    @property
    def is_stochastic(self) -> bool:
        """Whether the model predicts a distribution of responses for each trial."""
        return self.latency_sd is not None

    @property
    def correct_flags(self) -> np.ndarray:
        """Whether each trial's response is correct. A model that does not respond makes no errors."""
        return np.ones(len(self), bool) if self.is_correct is None else self.is_correct

    @property
    def correct_latency(self) -> np.ndarray:
        """The latency of the correct response, or NaN for a failure: a trial on which the model gives none."""
        return self.latency if self.is_stochastic else np.where(self.correct_flags, self.latency, np.nan)

    @property
    def expected_accuracy(self) -> np.ndarray:
        """The probability of a correct response, which is 1 or 0 for a deterministic model."""
        return self.correct_flags.astype(float) if self.accuracy is None else self.accuracy

    def __len__(self) -> int:
        return len(self.latency)

    def select_trials(self, indices: np.ndarray) -> Self:
        """Return the prediction for the trials at `indices`, which may be a mask."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: value[indices] for name, value in values.items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)

    def to_frame(self) -> pd.DataFrame:
        """Return the columns that trials.csv has for this prediction."""
        columns = {
            "response": self.response,
            "latency": self.latency,
            "correct": self.correct_flags.astype(int),
            "identified": self.identified,
            "identified_at": self.identified_at,
            "rt": self.latency if self.is_stochastic else None,
            "rt_sd": self.latency_sd,
            "accuracy": self.accuracy,
        }
        return pd.DataFrame({name: values for name, values in columns.items() if values is not None})
