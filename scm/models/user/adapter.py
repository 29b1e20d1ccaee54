"""Run a user's model through the interface of the built-in ones, isolated from the data and from other folds."""

import inspect
import pickle
import threading
from collections.abc import Collection, Iterator
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, get_args
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from scm.errors import InputError, format_suggestion
from scm.io.specs import Spec
from scm.models.base import DataUse, Measure, Model, Training
from scm.models.prediction import Prediction, Unit
from scm.models.tasks import Task, TaskName
from scm.models.user.errors import ModelError, translate_model_errors
from scm.models.user.interface import UserModel
from scm.models.user.output import convert_output

# A list's other columns are withheld, because they may hold observed values.
_VISIBLE_COLUMNS = ["target", "prime", "soa", "lexicality", "reference"]
_DISPLAY_SETTINGS = ("sandwich", "mask", "blank")

# A user's code need not be thread-safe. The locks are not attributes, which would prevent pickling.
_LOCKS: "WeakKeyDictionary[type, threading.RLock]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class UserModelAdapter(Model):
    """A user's model as a `Model`. `create_adapter_class` derives a class with the attributes that it declares."""

    fitted_model: UserModel | None = None

    unfitted_model: ClassVar[UserModel]

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        """Call the user's `predict` on a copy of the stimuli, and validate its output."""
        stimuli = trials.filter(_VISIBLE_COLUMNS).reset_index(drop=True)
        user_model = self._configure(copy(self.fitted_model or self.unfitted_model), task)
        with _LOCKS.setdefault(type(self), threading.RLock()), translate_model_errors(self.name, "predict"):
            # As in the built-in models, `predict` may take the task as its second argument.
            task_argument = {"task": task} if "task" in inspect.signature(user_model.predict).parameters else {}
            output: object = user_model.predict(stimuli.copy(), **task_argument)
            if isinstance(output, Iterator):
                output = list(output)
        prediction = convert_output(output, stimuli, self.name)
        self._check_measures(prediction)
        return prediction

    def fit(self, training: Training) -> Self:
        """Call the user's `fit` on a deep copy, so that one fold's observations cannot reach another's model."""
        user_model = self.fitted_model or self.unfitted_model
        if type(user_model).fit is UserModel.fit:
            return self
        with translate_model_errors(self.name, "be fitted"):
            user_model = self._configure(deepcopy(user_model, {id(self.lexicon): self.lexicon}), training.task)
            initial_state = _serialize_state(user_model)
            fitted_model = user_model.fit(self._copy_training(training))
        if fitted_model is None:
            fitted_model = user_model
        if not isinstance(fitted_model, UserModel):
            raise ModelError(
                f"The model {self.name} returned a {type(fitted_model).__name__} from `fit`. Return the fitted model, "
                "as in `return self.with_parameters(gain=12)`."
            )
        if initial_state is not None and _serialize_state(fitted_model) == initial_state:
            return self
        return self._adapt(fitted_model)

    def _adapt(self, user_model: UserModel) -> Self:
        return replace(self, parameters=user_model.parameters, fitted_model=user_model)

    def _configure(self, user_model: UserModel, task: Task) -> UserModel:
        # Through `vars`, because the user's class may be a frozen dataclass.
        vars(user_model).update(lexicon=self.lexicon, task=task)
        if self.parameter_class.model_fields:
            vars(user_model)["parameters"] = self.parameters
        return user_model

    def _copy_training(self, training: Training) -> Training:
        fields = training._asdict().items()
        copies: dict[str, Any] = {
            name: value.copy() for name, value in fields if isinstance(value, pd.DataFrame | np.ndarray)
        }
        if predict_effects := training.predict_effects:
            copies["predict_effects"] = lambda user_model: predict_effects(self._adapt(user_model))
        return training._replace(**copies)

    def _check_measures(self, prediction: Prediction) -> None:
        if "accuracy" in self.measures and prediction.accuracy is None and prediction.response is None:
            raise ModelError(
                f"The model {self.name} lists accuracy in `measures`, but returned none. "
                "Return scm.Prediction(latency=..., accuracy=...)."
            )
        if "rt" in self.measures and prediction.is_relative:
            raise ModelError(f'The model {self.name} returned head starts, not times. Set `measures = ["effect"]`.')


def create_adapter_class(user_model: UserModel, name: str) -> type[UserModelAdapter]:
    """Validate the attributes that `user_model` declares, and return the `Model` class that runs it."""
    with translate_model_errors(name, "be loaded"):
        _check_choices("unit", [user_model.unit], get_args(Unit))
        attributes = {
            "unfitted_model": user_model,
            "parameter_class": _check_parameter_class(user_model),
            "unit": user_model.unit,
            "measures": _check_choices("measures", user_model.measures, get_args(Measure)),
            "tasks": _check_choices("tasks", user_model.tasks, get_args(TaskName)),
            "settings": _check_choices("settings", user_model.settings, _DISPLAY_SETTINGS),
            "data_use": _normalize_data_use(user_model.data_use),
        }
    return type(UserModelAdapter.__name__, (UserModelAdapter,), attributes)


def _check_parameter_class(user_model: UserModel) -> type[Spec]:
    parameter_class = user_model.Parameters
    if not (isinstance(parameter_class, type) and issubclass(parameter_class, Spec)):
        raise InputError("`Parameters` must be a subclass of scm.Parameters.")
    if not isinstance(user_model.parameters, parameter_class):
        raise InputError("`parameters` is reserved for the values of a nested `class Parameters(scm.Parameters)`.")
    for name in parameter_class.model_fields:
        if name != name.lower():
            raise InputError(f"the parameter '{name}' must have a lower-case name.")
    return parameter_class


def _check_choices(attribute: str, values: Collection[str], choices: Collection[str]) -> frozenset[str]:
    names = _to_names(values)
    for name in sorted(names.difference(choices)):
        raise InputError(f"`{attribute}` has the unknown value '{name}'. {format_suggestion(name, choices)}")
    return names


def _normalize_data_use(data_use: DataUse | None) -> DataUse:
    if data_use is None:
        return DataUse(is_declared=False)
    if not isinstance(data_use, DataUse):
        raise InputError('`data_use` must be a scm.DataUse, as in scm.DataUse(fitted=["table4"]).')
    return data_use._replace(
        fitted=_to_names(data_use.fitted),
        development=_to_names(data_use.development),
        refitted=_to_names(data_use.refitted),
    )


def _to_names(values: str | Collection[str]) -> frozenset[str]:
    return frozenset([values] if isinstance(values, str) else values)


def _serialize_state(user_model: UserModel) -> bytes | None:
    """Return bytes that change if `fit` changes `user_model`, or None if its attributes cannot be pickled."""
    attributes = {name: value for name, value in vars(user_model).items() if name not in ("lexicon", "parameters")}
    try:
        return pickle.dumps((attributes, user_model.parameters.to_dict()))
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
