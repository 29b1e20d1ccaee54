"""The interface of a mechanism."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from scm.models.rt.component import Component
from scm.models.rt.features import TrialFeatures
from scm.models.rt.response import DecisionInput
from scm.models.tasks import Task, TaskName


@dataclass(frozen=True)
class Mechanism(Component, ABC):
    """One contribution to a trial's drift or time.

    A subclass is a frozen dataclass. Its docstring gives its equation, its fields declare its parameters, and
    `update_input` implements it. `SharedLetterPriming` is an example.
    """

    tasks: ClassVar[frozenset[TaskName]] = frozenset({"lexical_decision", "same_different"})  # those it acts in

    @abstractmethod
    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Return a copy of `decision_input` with this mechanism's contribution."""

    @classmethod
    def list_unused_parameters(cls, task: Task) -> list[str]:
        """List the names of this mechanism's parameters that have no effect in `task`."""
        return [] if task.name in cls.tasks else [parameter.name for parameter in cls.list_parameters()]
