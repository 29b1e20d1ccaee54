"""The response stage: from each trial's drift and time to the expected response, or to sampled ones."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np

from scm.models.decision.diffusion import interpolate_moments, sample_decisions, tabulate_moments
from scm.models.rt.component import Component, Parameter

MIN_NONDECISION_TIME = 100.0  # the lower bound in a sampled trial, in ms
_MS_PER_SECOND = 1000


class DecisionInput(NamedTuple):
    """What the mechanisms pass to the response stage, with an entry for each trial.

    Attributes
    ----------
    drift
        The mean drift towards Yes.
    access_time
        The time in ms to access the target's word node.
    encoding_time
        The time in ms to encode the target's letters.
    head_start
        How far the prime advances the target, in ms. `DecisionPriming` adds it to the drift and the access time.
    """

    drift: np.ndarray
    access_time: np.ndarray
    encoding_time: np.ndarray
    head_start: np.ndarray

    @classmethod
    def create_zeros(cls, trial_count: int) -> Self:
        """Create the input before any mechanism has contributed."""
        return cls(*(np.zeros(trial_count) for _ in cls._fields))

    @property
    def onset_time(self) -> np.ndarray:
        """The time in ms from the target's onset to the start of the decision."""
        return self.encoding_time + self.access_time

    def select_trials(self, indices: np.ndarray) -> Self:
        """Return the input of the trials at `indices`."""
        return type(self)(*(values[indices] for values in self))


class ExpectedResponse(NamedTuple):
    """The probability of one response in each trial, and the mean and SD of its time in ms."""

    probability: np.ndarray
    rt: np.ndarray
    rt_sd: np.ndarray


class SampledResponses(NamedTuple):
    """Whether each sampled response is Yes, and its time in ms."""

    is_yes: np.ndarray
    rt: np.ndarray


@dataclass(frozen=True)
class ResponseStage(Component):
    """Response time in ms: nondecision_time + no_delay * [response is No] + onset_time + decision.

    `decision` is the time that a diffusion takes from 0 to +caution (Yes) or -caution (No). Its drift and the
    non-decision time are normally distributed over trials, and `caution` is lognormal over participants.
    """

    drift_sd: Annotated[float, Parameter("drift_sd", "SD of drift between trials, beyond what is predicted", maximum=5)]
    item_drift_share: Annotated[
        float, Parameter("item_drift_share", "Share of that variance that is the item's", maximum=1)
    ]
    item_time_sd: Annotated[
        float, Parameter("item_time_sd", "SD of encoding time between items, beyond what is predicted")
    ]
    nondecision_time: Annotated[
        float, Parameter("nondecision_time", "Population: ms for all else", minimum=-500, maximum=5000)
    ]
    no_delay: Annotated[float, Parameter("no_delay", "Population: extra non-decision time of No", minimum=-1000)]
    caution: Annotated[
        float,
        Parameter("caution", "Population: distance from the start to each boundary", maximum=5, excludes_minimum=True),
    ]
    nondecision_sd: Annotated[float, Parameter("nondecision_sd", "Population: SD of non-decision time between trials")]
    participant_time_sd: Annotated[float, Parameter("participant_time_sd", "Population: its SD between people")]
    participant_caution_sd: Annotated[
        float, Parameter("participant_caution_sd", "Population: SD of log caution between people", maximum=1)
    ]

    def compute_expected_response(self, decision_input: DecisionInput, is_yes: np.ndarray) -> ExpectedResponse:
        """Describe Yes where `is_yes` is true and No elsewhere, over trials, participants and residual item effects."""
        table = tabulate_moments(self.drift_sd, self.caution, self.participant_caution_sd)
        # No at drift v is distributed as Yes at -v.
        decision = interpolate_moments(table, np.where(is_yes, decision_input.drift, -decision_input.drift))
        rt = self.nondecision_time + decision_input.onset_time + _MS_PER_SECOND * decision.mean
        nondecision_variance = self.nondecision_sd**2 + self.participant_time_sd**2 + self.item_time_sd**2
        return ExpectedResponse(
            probability=decision.probability,
            rt=rt + np.where(is_yes, 0, self.no_delay),
            rt_sd=np.sqrt(_MS_PER_SECOND**2 * decision.variance + nondecision_variance),
        )

    def sample_responses(
        self, decision_input: DecisionInput, items: np.ndarray, participants: np.ndarray, seed: int
    ) -> SampledResponses:
        """Sample a response for each entry of `decision_input`. `items` and `participants` are zero-based indices."""
        item_rng, participant_rng, trial_rng = np.random.default_rng(seed).spawn(3)
        item_drift_z, item_time_z = item_rng.standard_normal((items.max() + 1, 2))[items].T
        caution_z, participant_time_z = participant_rng.standard_normal((participants.max() + 1, 2))[participants].T
        trial_drift_z = trial_rng.standard_normal(len(items))
        trial_time_z = trial_rng.standard_normal(len(items))

        drift_z = np.sqrt(self.item_drift_share) * item_drift_z + np.sqrt(1 - self.item_drift_share) * trial_drift_z
        drift = decision_input.drift + self.drift_sd * drift_z
        caution = self.caution * np.exp(self.participant_caution_sd * caution_z)
        is_yes, decision_seconds = sample_decisions(drift, caution, trial_rng)

        nondecision_time = (
            self.nondecision_time
            + decision_input.onset_time
            + self.item_time_sd * item_time_z
            + self.participant_time_sd * participant_time_z
            + self.nondecision_sd * trial_time_z
            + np.where(is_yes, 0, self.no_delay)
        )
        rt = np.maximum(nondecision_time, MIN_NONDECISION_TIME) + _MS_PER_SECOND * decision_seconds
        return SampledResponses(is_yes, rt)
