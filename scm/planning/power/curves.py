"""Power of one contrast as a function of the sample sizes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from scm.planning.power.contrasts import Contrast
from scm.planning.power.spec import MAX_PARTICIPANTS
from scm.planning.power.variance import VarianceModel
from scm.stats.power import SamplingVariance, compute_power, compute_sum_limits

Limit: TypeAlias = Literal["low", "high"]  # of the 95% interval of the sampling variance


class _SampleSizes(NamedTuple):
    """The fewest participants that reach the target power, per item count."""

    participants: pd.Series  # NA where MAX_PARTICIPANTS do not reach it
    power: np.ndarray  # with that many participants, or with the maximum


@dataclass(frozen=True)
class PowerFunction:
    """The power of a two-sided test of `contrast` at level `alpha`, if its true size is `effect` ms.

    `effect_error` is how far `effect` may be overestimated, in ms.
    """

    contrast: Contrast
    effect: float
    effect_error: float | None
    variance: VarianceModel
    alpha: float

    @property
    def reduced_effect(self) -> float | None:
        """The effect moved toward 0 by `effect_error`, but not past 0. None without an `effect_error`."""
        if self.effect_error is None:
            return None
        return self.effect - np.clip(self.effect, -self.effect_error, self.effect_error)

    def compute_sampling_variance(self, participants: np.ndarray, items: np.ndarray) -> SamplingVariance:
        """Return the contrast's squared standard error, by source, for each pair of sample sizes."""
        coefficients = self.contrast.compute_coefficients(participants, items, self.variance.lost_trials)
        terms = {name: weight * self.variance.variances[name].estimate for name, weight in coefficients.items()}
        return SamplingVariance(
            residual=terms["residual"],
            participant=terms["participant_slope"] + terms["participant_group_slope"],
            item=terms["item"] + terms["item_slope"],
            participant_df=participants - 1,
            item_df=self.contrast.compute_item_df(items),
        )

    def _compute_effect_scale(self, participants: np.ndarray, items: np.ndarray, limit: Limit) -> np.ndarray:
        """Return SE / SE_limit. Scaling the effect by this is equivalent to a standard error at its `limit`."""
        coefficients = self.contrast.compute_coefficients(participants, items, self.variance.lost_trials)
        min_variance, max_variance = compute_sum_limits(coefficients, self.variance.variances)
        variance = min_variance if limit == "low" else max_variance
        return np.sqrt(self.compute_sampling_variance(participants, items).total / variance)

    def tabulate_power(self, participant_counts: Sequence[int], item_counts: Sequence[int]) -> pd.DataFrame:
        """Return the power, with its 95% interval, for each combination of a participant count and an item count."""
        participant_grid, item_grid = np.meshgrid(participant_counts, item_counts, indexing="ij")
        participants = participant_grid.ravel()
        items = item_grid.ravel()
        sampling_variance = self.compute_sampling_variance(participants, items)
        effect_by_column = {
            "power": np.full(len(items), self.effect),
            "ci_low": self.effect * self._compute_effect_scale(participants, items, "high"),
            "ci_high": self.effect * self._compute_effect_scale(participants, items, "low"),
        }
        if self.reduced_effect is not None:
            effect_by_column["power_reduced"] = np.full(len(items), self.reduced_effect)
        powers = compute_power(list(effect_by_column.values()), sampling_variance, self.alpha)

        table = pd.DataFrame(
            {**self.contrast.labels, "participants": participants, "items": items, "effect": self.effect}
        )
        for column, power in zip(effect_by_column, powers, strict=True):
            if column == "power_reduced":
                table["effect_reduced"] = self.reduced_effect
            table[column] = power
        table["se"] = np.sqrt(sampling_variance.total)
        return table

    def tabulate_sample_sizes(self, item_counts: Sequence[int], target_power: float) -> pd.DataFrame:
        """Return the minimum participant count that reaches `target_power` per item count, or NA if unreachable."""
        items = np.array(item_counts)
        sizes = self._find_min_participants(self.effect, items, target_power)
        table = pd.DataFrame({**self.contrast.labels, "items": items, "effect": self.effect})
        table["participants"] = sizes.participants
        table["power"] = sizes.power
        if self.reduced_effect is not None:
            reduced_sizes = self._find_min_participants(self.reduced_effect, items, target_power)
            table["effect_reduced"] = self.reduced_effect
            table["participants_reduced"] = reduced_sizes.participants
        trial_counts = sizes.participants.astype(float) * items
        ranks = trial_counts[::-1].rank(method="first")  # reversed, so that ties resolve to fewer participants
        table["smallest"] = ranks == 1
        table["participants_low"] = self._find_min_participants(self.effect, items, target_power, "low").participants
        table["participants_high"] = self._find_min_participants(self.effect, items, target_power, "high").participants
        return table

    def _find_min_participants(
        self, effect: float, items: np.ndarray, target_power: float, limit: Limit | None = None
    ) -> _SampleSizes:
        """Bisect over multiples of the list count up to MAX_PARTICIPANTS, with the variance at `limit` if given."""
        step = self.contrast.layout.list_count

        def compute_power_for_multiples(multiples: np.ndarray) -> np.ndarray:
            scale = self._compute_effect_scale(multiples * step, items, limit) if limit else 1.0
            return compute_power(effect * scale, self.compute_sampling_variance(multiples * step, items), self.alpha)

        min_multiple = 2 if step == 1 else 1  # a test needs two participants
        low = np.full(len(items), min_multiple)
        high = np.full(len(items), max(MAX_PARTICIPANTS // step, 1))
        while (low < high).any():
            middle = (low + high) // 2
            is_sufficient = compute_power_for_multiples(middle) >= target_power
            low = np.where(is_sufficient, low, np.minimum(middle + 1, high))
            high = np.where(is_sufficient, middle, high)
        power = compute_power_for_multiples(high)
        participants = pd.Series(high * step, dtype="Int64").where(power >= target_power)
        return _SampleSizes(participants, power)
