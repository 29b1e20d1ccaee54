"""The settings of one model, and the grid of models that options or a sweep file describe."""

import codecs
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from scm.embeddings import limits
from scm.errors import format_list
from scm.io.specs import OneOrMore, Spec
from scm.limits import GRID_POINTS

ALL_CHARACTERS = "all"
RANDIND_NONZERO_COUNT = 10  # non-zero entries of an index vector: half +1, half -1

ModelClass = Literal["randind", "neural"]
Position = Literal["basic", "directional", "positional", "proximity"]
Method = Literal["sgd", "counts"]
SettingValue = str | int | float | bool

_NAME_FIELDS = ("model", "position", "radius", "word_boundaries", "method")
_NEURAL_ONLY_FIELDS = ("negatives", "exponent", "rate", "epochs", "freeze_outputs")
_CASE_INSENSITIVE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


@dataclass(frozen=True)
class Model:
    """The settings of one model. The defaults are the paper's best neural model."""

    model: ModelClass = "neural"
    position: Position = "positional"
    radius: int = 5
    word_boundaries: bool = False
    method: Method = "sgd"
    dimensions: int = 100
    negatives: int = 5
    exponent: float = 0.5
    rate: float = 0.05
    epochs: int = 1
    freeze_outputs: bool = False

    @property
    def name(self) -> str:
        """A unique name, such as `neural-positional-r5-nospaces-sgd`, which ends with any non-default setting."""
        parts = [
            self.model,
            self.position,
            f"r{self.radius}",
            "spaces" if self.word_boundaries else "nospaces",
        ]
        if self.model == "neural":
            parts.append(self.method)
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name not in _NAME_FIELDS and value != field.default:
                parts.append("frozen" if field.name == "freeze_outputs" else f"{field.name}{value}")
        return "-".join(parts)

    def get_settings(self) -> dict[str, SettingValue]:
        """Return the settings that apply to this model."""
        unused_settings = _get_unused_settings(self.model, self.negatives)
        return {name: value for name, value in vars(self).items() if name not in unused_settings}


def _get_unused_settings(model: str, negatives: int) -> tuple[str, ...]:
    if model == "randind":
        return _NEURAL_ONLY_FIELDS
    return () if negatives else ("exponent",)


class TrainingSpec(Spec):
    """A grid: every combination of the list-valued settings is trained `runs` times."""

    model: OneOrMore[Annotated[ModelClass, _CASE_INSENSITIVE]] = Field([Model.model])
    position: OneOrMore[Annotated[Position, _CASE_INSENSITIVE]] = Field([Model.position])
    radius: OneOrMore[Annotated[int, Field(ge=1, le=limits.MAX_RADIUS)]] = Field([Model.radius])
    word_boundaries: OneOrMore[bool] = Field([Model.word_boundaries])
    method: OneOrMore[Annotated[Method, _CASE_INSENSITIVE]] = Field([Model.method])
    dimensions: OneOrMore[Annotated[int, Field(ge=2, le=limits.MAX_DIMENSIONS)]] = Field([Model.dimensions])
    negatives: OneOrMore[Annotated[int, Field(ge=0, le=limits.MAX_NEGATIVES)]] = Field([Model.negatives])
    exponent: OneOrMore[Annotated[float, Field(ge=0, le=1)]] = Field([Model.exponent])
    rate: OneOrMore[Annotated[float, Field(gt=0, le=1)]] = Field([Model.rate])
    epochs: OneOrMore[Annotated[int, Field(ge=1, le=limits.MAX_EPOCHS)]] = Field([Model.epochs])
    freeze_outputs: OneOrMore[bool] = Field([Model.freeze_outputs])

    runs: int = Field(1, ge=1, le=GRID_POINTS)
    seed: int = Field(1, ge=0, lt=2**63)
    characters: str | None = None
    documents: Annotated[Literal["lines", "files"], _CASE_INSENSITIVE] | None = None
    encoding: str | None = None

    @classmethod
    def resolve(cls, sweep: str | Path | None, options: Mapping[str, object]) -> Self:
        """Return the settings of the `sweep` file, if any, overridden by the `options` that are not None."""
        overrides = {name: value for name, value in options.items() if value is not None}
        if sweep is None:
            return cls.parse(overrides, "Options")
        return cls.parse(cls.load(sweep).model_dump(exclude_unset=True) | overrides, f"{sweep} with the options")

    @field_validator("characters")
    @classmethod
    def _validate_characters(cls, value: str) -> str:
        characters = re.sub(r"\s", " ", unicodedata.normalize("NFC", value))  # normalized like the corpus
        duplicates = [character for character, count in Counter(characters).items() if count > 1]
        if characters == ALL_CHARACTERS:
            return characters
        if duplicates:
            raise ValueError(f"{duplicates[0]!r} is given twice. List each character once, without separators.")
        if not 2 <= len(characters) <= limits.MAX_REPORTED_CHARACTERS:
            raise ValueError(f"expected 2 to {limits.MAX_REPORTED_CHARACTERS:,} characters, or '{ALL_CHARACTERS}'.")
        return characters

    @field_validator("encoding")
    @classmethod
    def _validate_encoding(cls, name: str) -> str:
        try:
            "".encode(name)
            return codecs.lookup(name).name
        except (LookupError, UnicodeError):
            raise ValueError(f"unknown encoding {name!r}. Use a name such as cp1251 or shift_jis.") from None

    @model_validator(mode="after")
    def _validate_grid(self) -> Self:
        for name, values in self._get_axes().items():
            if not values or len(set(values)) < len(values):
                raise ValueError(f"{name} needs at least one value, and each only once; got [{format_list(values)}].")
        run_count = self.runs * math.prod(len(values) for values in self._get_axes().values())
        if run_count > GRID_POINTS:
            raise ValueError(f"{run_count:,} runs are more than the limit of {GRID_POINTS:,}.")
        if "randind" in self.model and min(self.dimensions) < RANDIND_NONZERO_COUNT:
            raise ValueError(f"RandInd needs at least {RANDIND_NONZERO_COUNT} dimensions, not {min(self.dimensions)}.")
        if self.model == ["randind"] and "method" in self.model_fields_set and "sgd" in self.method:
            raise ValueError("method sgd is for neural models. RandInd is computed exactly from counts.")
        used_settings = {name for model in self.list_models() for name in model.get_settings()}
        for name in _NEURAL_ONLY_FIELDS:
            if name in self.model_fields_set - used_settings:
                reason = "without negatives" if "rate" in used_settings else "on RandInd"
                raise ValueError(f"{name} has no effect {reason}.")
        return self

    def _get_axes(self) -> dict[str, list[Any]]:
        """Return the grid's values for each field of `Model`."""
        return {field.name: getattr(self, field.name) for field in fields(Model)}

    def list_models(self) -> list[Model]:
        """Return the grid's models, without duplicates that differ only in unused settings."""
        axes = self._get_axes()
        models = []
        for values in product(*axes.values()):
            model = Model(**dict(zip(axes, values, strict=True)))
            if model.model == "randind":
                model = replace(model, method="counts")
            unused_settings = _get_unused_settings(model.model, model.negatives)
            defaults = {name: getattr(Model, name) for name in unused_settings}
            models.append(replace(model, **defaults))
        return list(dict.fromkeys(models))

    def generate_seeds(self) -> list[int]:
        """Return one seed per run: `seed`, then derived seeds, so that seeds 1 and 2 share no runs."""
        derived_seeds = np.random.SeedSequence(self.seed).generate_state(self.runs - 1)
        return [self.seed, *(derived_seeds >> 1).tolist()]  # 31 bits, to fit R's integer type
