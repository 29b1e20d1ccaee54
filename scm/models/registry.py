"""The registry of models by name. A model's module is imported on first use."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeAlias

from scm.errors import InputError, format_suggestion
from scm.models.base import Context, Model
from scm.models.match_schemes import SCHEMES, MatchModel
from scm.models.spatial.presets import PRESETS

ModelSource: TypeAlias = str


class Entry(NamedTuple):
    model_class: type[Model] | str  # or its import path
    preset: Mapping[str, Any] = {}  # differences from the class's default parameters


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
    name = model.lower().replace("-", "_")
    if name not in MODELS:
        raise InputError(f"unknown model '{model}'. {format_suggestion(name, MODELS)}")
    return name


def get_model_class(name: str) -> type[Model]:
    model_class = MODELS[normalize_model_name(name)].model_class
    return resolve_name(model_class) if isinstance(model_class, str) else model_class


def create_model(name: str, context: Context, *layers: tuple[Mapping[str, Any], object]) -> Model:
    """`layers` override the parameters in order, each with the name of its source for messages."""
    name = normalize_model_name(name)
    model_class = get_model_class(name)
    defaults = {**model_class.get_default_parameters(context), **MODELS[name].preset}
    return model_class(name, model_class.parameter_class.parse_layers(defaults, layers, name), context)
