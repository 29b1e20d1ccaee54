"""The mechanism that sets the drift in the same-different task."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from scm.models.rt.component import Parameter
from scm.models.rt.features import TrialFeatures
from scm.models.rt.mechanisms.base import Mechanism
from scm.models.rt.response import DecisionInput
from scm.models.spatial.match import compute_spatial_matches
from scm.models.spatial.parameters import Parameters

_LETTER_BLOCK_START = 0x4E00  # the first of 20,992 consecutive Unicode letters


@dataclass(frozen=True)
class ReferenceMatch(Mechanism):
    """Drift: `strength` on a Same trial, and strength * (similarity_cost * match ** power - 1) on a Different one.

    `match` is the spatial match of the target with the reference, and `power` is the network's.
    """

    strength: Annotated[
        float,
        Parameter("same_different_drift", "Drift in the same-different task (not fitted)", default=3.0, maximum=10),
    ]

    similarity_cost: ClassVar[float] = 0.6
    tasks = frozenset({"same_different"})

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Add the evidence that the target equals the reference to the drift."""
        trials = features.trials
        match = _compute_reference_matches(trials["target"].tolist(), trials["reference"].tolist())
        different_evidence = self.similarity_cost * match**features.network.parameters.power - 1
        evidence = np.where(features.task.is_yes_correct(trials), 1, different_evidence)
        return decision_input._replace(drift=decision_input.drift + self.strength * evidence)


def _compute_reference_matches(targets: list[str], references: list[str]) -> np.ndarray:
    """Return each target's spatial match with its reference.

    Each symbol is recoded as a letter, since a digit matches nothing in a word but matches itself in a reference.
    """
    symbols = sorted(set("".join(targets + references)))
    translation = {ord(symbol): _LETTER_BLOCK_START + index for index, symbol in enumerate(symbols)}
    stimuli = [target.translate(translation) for target in targets]
    templates = [reference.translate(translation) for reference in references]
    return compute_spatial_matches(stimuli, templates, Parameters()).value
