"""A model's error on held-out priming effects, and the prediction interval that follows from it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from scm.models.prime_kinds import PrimeKind

EFFECT_ERRORS_PATH = Path(__file__).with_name("effect_errors.json")  # tools/measure_effect_error.py writes it
INTERVAL_LEVEL = 0.8
PRIOR_STUDY_COUNT = 2  # the weight of the pooled error in each kind's, in studies


class KindError(NamedTuple):
    """The SD in ms of a model's error for one kind of prime, and the number of independent studies of that kind."""

    sd: float
    study_count: int

    def compute_margin(self) -> float:
        """Return the prediction interval's half-width: sd * Student's t at study_count + PRIOR_STUDY_COUNT df."""
        return self.sd * float(stdtrit(self.study_count + PRIOR_STUDY_COUNT, (1 + INTERVAL_LEVEL) / 2))


@dataclass(frozen=True)
class EffectErrors:
    """One model's errors on held-out studies, in ms.

    Attributes
    ----------
    rmse
        The root-mean-square error of the effects on words, including the studies' sampling error.
    pooled_sd
        The same, without the sampling error.
    kinds
        The error of each `PrimeKind` that has a study.
    """

    rmse: float
    pooled_sd: float
    kinds: Mapping[str, KindError]

    @classmethod
    def estimate(cls, effects: pd.DataFrame) -> Self:
        """Estimate the errors from `effects`, with `error`, `se`, `lexicality`, `prime_kind` and `cluster`.

        A variance is the mean of error^2 - se^2, or 0 if that is negative. A kind with m clusters (independent studies)
        has sd^2 = (m * its variance + PRIOR_STUDY_COUNT * the pooled variance) / (m + PRIOR_STUDY_COUNT).
        """
        word_effects = effects[effects["lexicality"] == "word"]
        pooled_variance = _compute_net_variance(word_effects)
        kinds = {}
        for kind, rows in effects.groupby("prime_kind"):
            study_count = rows["cluster"].nunique()
            variances = [_compute_net_variance(rows), pooled_variance]
            variance = np.average(variances, weights=[study_count, PRIOR_STUDY_COUNT])
            kinds[str(kind)] = KindError(float(np.sqrt(variance)), study_count)
        rmse = float(np.sqrt(np.mean(word_effects["error"] ** 2)))
        return cls(rmse, float(np.sqrt(pooled_variance)), kinds)

    def without_kinds(self) -> Self:
        """Return the errors for conditions that no study covers, in which every kind has the widest interval."""
        largest_sd = max([self.pooled_sd, *(error.sd for error in self.kinds.values())])
        return replace(self, pooled_sd=largest_sd, kinds={})

    def compute_margin(self, kind: str) -> float:
        """Return the prediction interval's half-width for a `PrimeKind`."""
        return self.kinds[kind].compute_margin() if kind in self.kinds else self.compute_widest_margin(kind)

    def compute_widest_margin(self, kind: str) -> float:
        """Return the half-width where no study applies. Its SD is the largest of `kind`'s and those on words."""
        sds = [error.sd for name, error in self.kinds.items() if name == kind or name != PrimeKind.NONWORD_TARGET]
        return KindError(sd=max([self.pooled_sd, *sds]), study_count=0).compute_margin()


@cache
def load_effect_errors() -> dict[str, EffectErrors]:
    """Load the errors of the built-in models that have been measured, keyed by model name."""
    errors = {}
    for name, record in json.loads(EFFECT_ERRORS_PATH.read_bytes()).items():
        kinds = {kind: KindError(**values) for kind, values in record["kinds"].items()}
        errors[name] = EffectErrors(record["rmse"], record["pooled_sd"], kinds)
    return errors


def _compute_net_variance(effects: pd.DataFrame) -> float:
    return max(float(np.mean(effects["error"] ** 2 - effects["se"] ** 2)), 0.0)
