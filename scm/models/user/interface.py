"""The base classes of a user's model, which `scm` exports as `scm.Model` and `scm.Parameters`."""

from collections.abc import Callable, Collection, Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from scm.io.specs import Spec
from scm.lexicon.words import Lexicon
from scm.models.base import DataUse, Measure, Training
from scm.models.prediction import Prediction, Unit
from scm.models.tasks import Task, TaskName

LatencyFunction: TypeAlias = Callable[[pd.DataFrame], ArrayLike | Prediction]


class UserParameters(Spec):
    """The base class of a model's parameters. Declare each with a lower-case name, a type and a default."""


class UserModel:
    """The base class of a model of your own. Override `predict`; everything else is optional.

    An instance takes values for its parameters as keywords. A subclass may have its own `__init__` instead.

    Attributes
    ----------
    Parameters : type
        A nested subclass of `scm.Parameters`, whose values `scm.sweep` and `scm.fit` can vary.
    name
        The model's name in results. The default is the name of the class.
    unit
        "ms" if the latencies are in milliseconds. Otherwise a linear scale to ms is cross-validated.
    measures
        What the model predicts, of "rt", "effect" (priming) and "accuracy".
    tasks
        What the model can do, of "lexical_decision" and "same_different".
    settings
        The displays that the model takes into account, of "sandwich", "mask" and "blank".
    data_use
        The human data that shaped the model. Without this declaration, no score is called `unseen`.
    lexicon, task
        The vocabulary and the task of the trials. They are set before `predict` or `fit` is called.

    Examples
    --------
    >>> class SharedLetters(scm.Model):
    ...     class Parameters(scm.Parameters):
    ...         gain: float = 10
    ...
    ...     def predict(self, trials):
    ...         pairs = zip(trials.prime, trials.target)
    ...         return [-self.parameters.gain * len(set(prime) & set(target)) for prime, target in pairs]
    >>> scores = scm.compare("form-priming", models=[SharedLetters(gain=5)]).scores
    """

    Parameters: type[Spec] = UserParameters
    name: str | None = None
    unit: Unit = "arbitrary units"
    measures: Collection[Measure] = frozenset({"rt", "effect"})
    tasks: Collection[TaskName] = frozenset({"lexical_decision"})
    settings: Collection[str] = ()
    data_use: DataUse | None = None

    lexicon: Lexicon
    task: Task

    def __init__(self, **parameters: object) -> None:
        self.parameters = self.Parameters.parse(parameters, type(self).__name__)

    @cached_property
    def parameters(self) -> Any:  # an instance of the subclass's own `Parameters`
        """The values of the parameters, as attributes."""
        return self.Parameters.parse({}, type(self).__name__)

    def predict(self, trials: pd.DataFrame) -> ArrayLike | Prediction:
        """Return a latency for each row of `trials`, or a `scm.Prediction` that also has accuracies.

        The columns are `target`, `prime` ("" for none), `soa` and `lexicality`; same-different adds `reference`.
        """
        raise NotImplementedError("define the method predict(self, trials)")

    def fit(self, training: Training) -> Self | None:
        """Estimate the model from `training`: either return the fitted model, or change `self`.

        `scm.compare` calls this on a fresh copy of the model for each fold.
        """
        return self

    def with_parameters(self, values: Mapping[str, object] | None = None, **keywords: object) -> Self:
        """Return a copy of the model in which the parameters in `values` and `keywords` are replaced."""
        model = copy(self)
        changes = self.Parameters.normalize_keys({**(values or {}), **keywords}, type(self).__name__)
        vars(model)["parameters"] = self.Parameters.parse(self.parameters.to_dict() | changes, type(self).__name__)
        return model


class FunctionModel(UserModel):
    """A plain function from trials to latencies."""

    def __init__(self, function: LatencyFunction) -> None:
        self.function = function
        named_callable = getattr(function, "func", function)  # a `functools.partial` has no name
        self.name = getattr(named_callable, "__name__", type(function).__name__).strip("<>")

    def predict(self, trials: pd.DataFrame) -> ArrayLike | Prediction:
        """Call the function."""
        return self.function(trials)


# The names under which `scm` exports the base classes.
Model = UserModel
Parameters = UserParameters
