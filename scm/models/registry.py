"""Find a model by its name, its `module:object` reference or the object itself. Modules are imported on first use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, TypeAlias

from scm.errors import InputError, format_list, format_suggestion
from scm.models.base import Context, Model
from scm.models.match_schemes import SCHEMES, MatchModel
from scm.models.spatial.presets import PRESETS
from scm.models.user.adapter import UserModelAdapter, create_adapter_class
from scm.models.user.errors import translate_model_errors
from scm.models.user.interface import FunctionModel, LatencyFunction, UserModel
from scm.models.user.loading import import_object, list_entry_points


class Entry(NamedTuple):
    """A built-in model."""

    model_class: type[Model] | str  # or its import path
    preset: Mapping[str, object] = {}  # differences from the class's default parameters


@dataclass(frozen=True, eq=False)
class ModelDefinition:
    """A model that was found, before it gets a lexicon and parameters."""

    name: str
    model_class: type[Model]
    preset: Mapping[str, object] = field(default_factory=dict)  # differences from the class's default parameters
    inputs: Sequence[Path] = ()  # the user's file that defines it

    @property
    def is_builtin(self) -> bool:
        """Whether the model is part of scm."""
        return not issubclass(self.model_class, UserModelAdapter)


ModelSource: TypeAlias = str | LatencyFunction | UserModel | type[UserModel] | ModelDefinition

MODELS: dict[str, Entry] = {
    **{name: Entry("scm.models.published:SpatialCodingModel", preset) for name, preset in PRESETS.items()},
    "scm_rt": Entry("scm.models.rt.model:ReactionTimeModel"),
    "ltrs": Entry("scm.models.ltrs:LtrsModel"),
    **dict.fromkeys(SCHEMES, Entry(MatchModel)),
    "frequency": Entry("scm.models.baselines:FrequencyModel"),
    "regression": Entry("scm.models.baselines:RegressionModel"),
    "feature_regression": Entry("scm.models.baselines:FeatureRegressionModel"),
}


def normalize_model_name(model: str) -> str:
    """Return the registered spelling of a built-in or installed model's name. A reference is returned unchanged."""
    name = _fold_name(model)
    if name in MODELS:
        return name
    if ":" in model:
        return model
    installed_names = {_fold_name(installed_name): installed_name for installed_name in list_entry_points()}
    if name in installed_names:
        return installed_names[name]
    if name.endswith(".py"):
        raise InputError(f"model '{model}' names a file. Add its function or class, as in {model}:predict_latency.")
    raise InputError(f"unknown model '{model}'. {format_suggestion(name, [*MODELS, *installed_names.values()])}")


def resolve_model(source: ModelSource, directory: Path = Path(), name: str | None = None) -> ModelDefinition:
    """Find the model that `source` names or is. A module may be in `directory` or in the working directory.

    `name` replaces the name of a user's model.
    """
    if isinstance(source, ModelDefinition):
        return source
    if not isinstance(source, str):
        return define_user_model(source, name)
    source = normalize_model_name(source)
    if source in MODELS:
        model_class, preset = MODELS[source]
        return ModelDefinition(
            source, resolve_name(model_class) if isinstance(model_class, str) else model_class, preset
        )
    if ":" in source:
        imported = import_object(source, [directory, Path()])
        default_name = source.rpartition(":")[2]
    else:
        imported = import_object(_get_installed_reference(source), [])
        name = name or source
        default_name = source
    inputs = [imported.path] if imported.path else []
    if not callable(imported.value) and not isinstance(imported.value, UserModel):
        raise InputError(f"model '{source}' is a {type(imported.value).__name__}, not a function or a scm.Model.")
    has_own_name = isinstance(imported.value, UserModel | type) and getattr(imported.value, "name", None)
    return define_user_model(imported.value, name or (None if has_own_name else default_name), inputs)


def define_user_model(source: object, name: str | None = None, inputs: Sequence[Path] = ()) -> ModelDefinition:
    """Define a model from a function, or from a subclass or an instance of `scm.Model`."""
    if isinstance(source, UserModel):
        user_model = source
    elif isinstance(source, type) and issubclass(source, UserModel):
        with translate_model_errors(name or source.__name__, "be created"):
            user_model = source()
    elif isinstance(source, type):
        raise InputError(f"The model {source.__name__} must be a subclass of scm.Model.")
    elif callable(source):
        user_model = FunctionModel(source)
    else:
        raise InputError(f"A model is a name, a function or a scm.Model, not a {type(source).__name__}.")
    name = name or user_model.name or type(user_model).__name__
    model_class = create_adapter_class(user_model, name)
    return ModelDefinition(name, model_class, user_model.parameters.to_dict(), inputs)


def format_model_source(source: ModelSource) -> str:
    """Format `source` for run.json: a name, or a reference without the directories that could identify the user."""
    if not isinstance(source, str):
        return resolve_model(source).name
    return source.replace("\\", "/").rpartition("/")[2]


def get_model_class(source: ModelSource) -> type[Model]:
    """Return the class that runs the model `source`."""
    return resolve_model(source).model_class


def get_definition(model: Model) -> ModelDefinition:
    """Return the definition that `model` was created from, which has its parameters before any override."""
    if isinstance(model, UserModelAdapter):
        return ModelDefinition(model.name, type(model), model.unfitted_model.parameters.to_dict())
    return resolve_model(model.name)


def create_model(source: ModelSource, context: Context, *layers: tuple[Mapping[str, object], object]) -> Model:
    """Create the model `source`. `layers` override its parameters in order, each with its origin for messages."""
    definition = resolve_model(source)
    model_class = definition.model_class
    defaults = {**model_class.get_default_parameters(context), **definition.preset}
    parameters = model_class.parameter_class.parse_layers(defaults, layers, definition.name)
    return model_class(definition.name, parameters, context)


def _fold_name(name: str) -> str:
    return name.lower().replace("-", "_")


def _get_installed_reference(name: str) -> str:
    references = sorted(set(list_entry_points()[name]))
    if len(references) > 1:
        raise InputError(f"Several installed packages have a model '{name}'. Name one of {format_list(references)}.")
    return references[0]
