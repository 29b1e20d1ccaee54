"""The interface of every model. A model is independent of files and YAML, and no caller tests for one by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from typing_extensions import TypeVar  # `default` is in the standard library from Python 3.13

from scm.errors import InputError
from scm.io.specs import Spec
from scm.lexicon.words import Lexicon
from scm.models.prediction import Prediction, Unit
from scm.models.tasks import Task, TaskName
from scm.models.validated_range import ValidatedRange

Measure: TypeAlias = Literal["rt", "accuracy", "effect"]
LetterWeights: TypeAlias = Callable[[str, str], np.ndarray]  # by displayed symbol and expected letter
ParametersT = TypeVar("ParametersT", bound=Spec, default=Spec, covariant=True)


class Context(NamedTuple):
    """A model's settings other than its parameters. None selects the model's default."""

    lexicon: Lexicon
    population: str | None = None
    letter_similarity: LetterWeights | None = None


class Training(NamedTuple):
    """The observations that `Model.fit` may use. A field is None if the data lack it.

    Attributes
    ----------
    task
        The task of `items` and `trials`.
    items
        The task's columns, with the mean correct `rt` in ms, and optionally `accuracy`, `rt_sd` and `n`.
    trials
        The task's columns, with `participant`, `rt` (NaN unless usable) and `correct`.
    effects
        Priming by condition, in ms.
    predict_effects
        A function that returns any model's predictions of `effects`.
    effect_ses
        The standard error of each of `effects` in ms, or NaN where it is unknown.
    study_count
        The number of separate studies or simulations that `effects` come from.
    jobs
        The number of cores to use.
    """

    task: Task
    items: pd.DataFrame | None = None
    trials: pd.DataFrame | None = None
    effects: np.ndarray | None = None
    predict_effects: "Callable[[Model], np.ndarray] | None" = None
    effect_ses: np.ndarray | None = None
    study_count: int = 1
    jobs: int | None = None


class DataUse(NamedTuple):
    """The human data that shaped a model, by their names in tools/build_fingerprints.py."""

    fitted: frozenset[str] = frozenset()  # its default parameters were estimated from these
    development: frozenset[str] = frozenset()  # its terms, mechanisms or constants were chosen on these
    refitted: frozenset[str] = frozenset()  # those of `fitted` whose estimates `Model.fit` can replace
    is_declared: bool = True  # false for a user's model that says nothing of its data


class Trace(NamedTuple):
    """The time course of one trial, with a row per cycle from the first frame's onset."""

    words: pd.DataFrame  # a column for the target, and for every word that can rise above zero
    channels: pd.DataFrame  # yes and no
    word_threshold: float
    channel_threshold: float | None
    channel_label: str
    stems: pd.DataFrame | None = None  # a column for the stem that the prime activates


@dataclass(frozen=True, eq=False)
class Model(Generic[ParametersT]):
    """A model of word recognition, with its parameter values and its vocabulary.

    A subclass implements `predict`, and overrides the class variables that do not describe it. One that has
    parameters declares them in a `Spec`, which it names in `parameter_class`, and for type checkers in its base:
    `class LtrsModel(Model[LtrsParameters])`.
    """

    name: str
    parameters: ParametersT  # an instance of `parameter_class`
    context: Context

    parameter_class: ClassVar[type[Spec]] = Spec
    measures: ClassVar[frozenset[Measure]] = frozenset({"rt", "effect"})
    unit: ClassVar[Unit] = "ms"  # of latencies and effects
    tasks: ClassVar[frozenset[TaskName]] = frozenset({"lexical_decision"})
    calibration_parameters: ClassVar[frozenset[str]] = frozenset()  # they set the scale of times, not their order
    offset_parameters: ClassVar[frozenset[str]] = frozenset()  # those of them that change no priming effect
    # The supported keys among population, letter_similarity, participants, sandwich, mask and blank.
    settings: ClassVar[frozenset[str]] = frozenset()
    validated_range: ClassVar[ValidatedRange | None] = None  # None for a model that is fitted to each data set
    data_use: ClassVar[DataUse] = DataUse()
    published_vocabulary: ClassVar[str | None] = None  # used on the built-in data sets, instead of the default

    @classmethod
    def get_default_parameters(cls, context: Context) -> Mapping[str, object]:
        """Return the defaults that depend on the context, such as the fit for the lexicon's language."""
        return {}

    @classmethod
    def uses_semantic_similarity(cls) -> bool:
        """Return whether `predict` reads the trials' `semantic_similarity`, as a model with a weight for it does."""
        return "semantic_similarity_weight" in cls.parameter_class.model_fields

    def get_data_use(self) -> DataUse:
        """Return the data that shaped this model. A class that implements several models overrides this."""
        return self.data_use

    @property
    def lexicon(self) -> Lexicon:
        """The lexicon that the model simulates."""
        return self.context.lexicon

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        """Predict each row of `trials`. Callers use `predict_trials`, which adds the scoring.

        `jobs` is the number of cores to use, and `label` names a progress bar.
        """
        raise NotImplementedError

    def fit(self, training: Training) -> Self:
        """Return a copy with parameters estimated from `training`, or `self` if the model estimates none."""
        return self

    def sample(
        self,
        trials: pd.DataFrame,
        task: Task,
        participants: np.ndarray,
        rows: np.ndarray,
        seed: int,
        jobs: int | None = 1,
    ) -> pd.DataFrame:
        """Sample `rt` and `correct` for each pair of `participants` (zero-based) and `rows` of `trials`."""
        raise NotImplementedError

    def trace(self, trials: pd.DataFrame, task: Task) -> Trace:
        """Return the time course of the one trial in `trials`."""
        raise InputError(f"The model {self.name} has no time course to trace.")

    def with_parameters(self, values: Mapping[str, object], source: object = "parameters") -> Self:
        """Return a validated copy with `values` applied; `source` names their origin in error messages."""
        merged = self.parameters.to_dict() | self.parameter_class.normalize_keys(values, source)
        return replace(self, parameters=self.parameters.parse(merged, source))

    def list_unused_parameters(self, task: Task, is_sampled: bool) -> list[str]:
        """List the parameters that change no prediction in `task`. `is_sampled` is true if `sample` is called too."""
        return []

    def has_word(self, string: str) -> bool:
        """Return whether the model can identify `string` as a word."""
        return string in self.lexicon

    def check_setting(self, key: str) -> None:
        """Raise `InputError` if the experiment's `key` has no effect on this model."""
        if key not in self.settings:
            raise InputError(f"`{key}` has no effect on the model {self.name}. Remove it, or use `model: scm_rt`.")

    def __post_init__(self) -> None:
        """Reject the settings of `context` that have no effect. Subclasses extend this to check their parameters."""
        for key in ("population", "letter_similarity"):
            if getattr(self.context, key) is not None:
                self.check_setting(key)


def predict_trials(
    model: Model, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None
) -> Prediction:
    """Return `model`'s prediction of `trials`, with its unit and with each response scored.

    A Yes to a word that is not in `model.lexicon` is a misidentification, and so an error.
    """
    if task.name not in model.tasks:
        raise InputError(f"The model {model.name} cannot do the task {task.name}.")
    prediction = replace(model.predict(trials, task, jobs, label), unit=model.unit)
    if prediction.response is None:
        return prediction
    is_yes_correct = task.is_yes_correct(trials)
    is_correct = np.where(is_yes_correct, prediction.response == "yes", prediction.response == "no")
    if not task.has_reference:
        target_indices, targets = pd.factorize(trials["target"].to_numpy(dtype=object))
        is_known = np.array([model.has_word(target) for target in targets])[target_indices]
        is_correct &= ~is_yes_correct | is_known
    return replace(prediction, is_correct=is_correct)
