"""The mechanisms that turn a prime's head start into time and into evidence."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from scm.models.rt.component import Parameter, Prior
from scm.models.rt.features import TrialFeatures
from scm.models.rt.mechanisms.base import Mechanism
from scm.models.rt.response import DecisionInput


@dataclass(frozen=True)
class LengthScaling(Mechanism):
    """Head start: head_start * (length / reference_length) ** exponent, where `length` is the target's.

    The network's head start hardly depends on length, but people's priming is larger for longer targets.
    """

    exponent: Annotated[
        float,
        Parameter(
            "length_exponent", "Growth of priming with the target's length", minimum=-3, maximum=3, prior=Prior(0, 0.5)
        ),
    ]

    reference_length: ClassVar[int] = 6
    length_range: ClassVar[tuple[int, int]] = (3, 10)  # that of the fitted studies

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Scale the head start."""
        relative_length = features.get_term("length").clip(*self.length_range) / self.reference_length
        return decision_input._replace(head_start=decision_input.head_start * relative_length**self.exponent)


@dataclass(frozen=True)
class DecisionPriming(Mechanism):
    """Access time falls by access_share * head_start, and the drift rises by drift_rate * head_start / 100.

    A higher drift shortens a slow decision more than a fast one, so rare words gain more. It also prevents errors.
    """

    access_share: Annotated[
        float, Parameter("access_priming", "Share of the head start that shortens access", default=0.3, maximum=2)
    ]
    drift_rate: Annotated[
        float, Parameter("drift_priming", "Drift per 100 ms of head start", maximum=20, prior=Prior(mean=0.0, sd=2.0))
    ]

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Apply the head start to the access time and to the drift."""
        return decision_input._replace(
            access_time=decision_input.access_time - self.access_share * decision_input.head_start,
            drift=decision_input.drift + self.drift_rate * decision_input.head_start / 100,
        )
