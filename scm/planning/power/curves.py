"""Power of one contrast as a function of the sample sizes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from scm.planning.power.contrasts import Contrast
from scm.planning.power.spec import MAX_PARTICIPANTS
from scm.planning.power.variance import VarianceModel
from scm.stats.power import SamplingVariance, compute_power, compute_sum_limits

Limit: TypeAlias = Literal["low", "high"]  # of the 95% interval of the sampling variance

_POWER_COLUMNS = ("effect", "power", "ci_low", "ci_high", "effect_reduced", "power_reduced")


@dataclass(frozen=True)
class PowerFunction:
    contrast: Contrast
    effect: float
    effect_error: float | None
    variance: VarianceModel
    alpha: float

    @property
    def effects(self) -> dict[str, float]:
        """The effect, and the effect moved toward 0 by `effect_error`, keyed by column suffix."""
        if self.effect_error is None:
            return {"": self.effect}
        return {"": self.effect, "_reduced": self.effect - np.clip(self.effect, -self.effect_error, self.effect_error)}

    def compute_sampling_variance(self, participants: np.ndarray, items: np.ndarray) -> SamplingVariance:
        coefficients = self.contrast.compute_coefficients(participants, items, self.variance.lost_trials)
        terms = {name: weight * self.variance.variances[name].estimate for name, weight in coefficients.items()}
        return SamplingVariance(
            terms["residual"],
            terms["participant_slope"] + terms["participant_group_slope"],
            terms["item"] + terms["item_slope"],
            participants - 1,
            self.contrast.compute_item_df(items),
        )

    def _compute_effect_scale(self, participants: np.ndarray, items: np.ndarray, limit: Limit) -> np.ndarray:
        """A standard error at its confidence `limit` is equivalent to an effect scaled by the inverse ratio."""
        coefficients = self.contrast.compute_coefficients(participants, items, self.variance.lost_trials)
        min_variance, max_variance = compute_sum_limits(coefficients, self.variance.variances)
        variance = min_variance if limit == "low" else max_variance
        return np.sqrt(self.compute_sampling_variance(participants, items).total / variance)

    def tabulate_power(self, participant_counts: Sequence[int], item_counts: Sequence[int]) -> pd.DataFrame:
        participants, items = (axis.ravel() for axis in np.meshgrid(participant_counts, item_counts, indexing="ij"))
        sampling_variance = self.compute_sampling_variance(participants, items)
        effects = {f"power{suffix}": np.full(len(items), effect) for suffix, effect in self.effects.items()}
        effects["ci_low"] = self.effect * self._compute_effect_scale(participants, items, "high")
        effects["ci_high"] = self.effect * self._compute_effect_scale(participants, items, "low")
        columns: dict[str, Any] = dict(
            zip(effects, compute_power(list(effects.values()), sampling_variance, self.alpha), strict=True)
        )
        columns |= {f"effect{suffix}": effect for suffix, effect in self.effects.items()}
        ordered_columns = {name: columns[name] for name in _POWER_COLUMNS if name in columns}
        sizes = {"participants": participants, "items": items}
        return pd.DataFrame(self.contrast.labels | sizes | ordered_columns | {"se": np.sqrt(sampling_variance.total)})

    def tabulate_sample_sizes(self, item_counts: Sequence[int], target_power: float) -> pd.DataFrame:
        """Return the minimum participant count that reaches `target_power` per item count, or NA if unreachable."""
        items = np.array(item_counts)
        columns: dict[str, Any] = {}
        for suffix, effect in self.effects.items():
            participants, power = self._find_min_participants(effect, items, target_power)
            columns[f"effect{suffix}"] = effect
            columns[f"participants{suffix}"] = pd.Series(participants, dtype="Int64").where(power >= target_power)
            if not suffix:
                columns["power"] = power
        limits = {}
        for limit in get_args(Limit):
            participants, power = self._find_min_participants(self.effect, items, target_power, limit)
            limits[f"participants_{limit}"] = pd.Series(participants, dtype="Int64").where(power >= target_power)
        trial_counts = columns["participants"].astype(float) * items
        is_smallest = trial_counts[::-1].rank(method="first").sort_index() == 1  # ties resolve to fewer participants
        return pd.DataFrame(self.contrast.labels | {"items": items} | columns | {"smallest": is_smallest} | limits)

    def _find_min_participants(
        self, effect: float, items: np.ndarray, target_power: float, limit: Limit | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Bisect over multiples of the list count up to MAX_PARTICIPANTS. Return the participant counts and power."""
        step = self.contrast.layout.list_count

        def compute_power_for_multiples(multiples: np.ndarray) -> np.ndarray:
            scale = self._compute_effect_scale(multiples * step, items, limit) if limit else 1.0
            return compute_power(effect * scale, self.compute_sampling_variance(multiples * step, items), self.alpha)

        low, high = np.full(len(items), 1 + (step == 1)), np.full(len(items), max(MAX_PARTICIPANTS // step, 1))
        while (low < high).any():
            middle = (low + high) // 2
            is_sufficient = compute_power_for_multiples(middle) >= target_power
            low, high = (
                np.where(is_sufficient, low, np.minimum(middle + 1, high)),
                np.where(is_sufficient, middle, high),
            )
        return high * step, compute_power_for_multiples(high)
