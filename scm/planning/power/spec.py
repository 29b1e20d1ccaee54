"""The schema of the power file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from scm.errors import InputError
from scm.experiment.spec import ExperimentSpec, Name
from scm.io.specs import OneOrMore, Spec
from scm.observations.options import ObservationSpec

MAX_PARTICIPANTS = 10_000
MAX_ITEMS = 100_000
MAX_MILLISECONDS = 10_000


def _sort_counts(counts: list[int]) -> list[int]:
    if not counts:
        raise ValueError("give at least one number.")
    return sorted(set(counts))


ParticipantCounts = Annotated[OneOrMore[Annotated[int, Field(ge=2, le=MAX_PARTICIPANTS)]], AfterValidator(_sort_counts)]
ItemCounts = Annotated[OneOrMore[Annotated[int, Field(ge=2, le=MAX_ITEMS)]], AfterValidator(_sort_counts)]
Effect = Annotated[float, Field(ge=-MAX_MILLISECONDS, le=MAX_MILLISECONDS)]
StandardDeviation = Annotated[float, Field(ge=0, le=MAX_MILLISECONDS)]


class VarianceSpec(Spec):
    """Standard deviations in ms. For a slope, the SD of the difference between two levels."""

    residual: StandardDeviation | None = Field(default=None, ge=1)
    item: StandardDeviation | None = None
    participant_slope: StandardDeviation | None = None
    item_slope: StandardDeviation | None = None
    participant_group_slope: StandardDeviation | None = None


class PilotSpec(ObservationSpec):
    """The pilot data from which the variances are estimated, and how to read and clean them."""

    source: Any  # a file, a directory or a DataFrame

    @field_validator("source")
    @classmethod
    def _check_source(cls, value: object) -> object:
        if not (isinstance(value, str | Path) or hasattr(value, "columns")):
            raise ValueError(f"give one file or directory of trials, not a {type(value).__name__}.")
        return value


class PowerSpec(Spec):
    """The keys of a power file, other than those of its experiment."""

    name: Name | None = None
    experiment: str | Path | dict[str, Any] | None = None
    participants: ParticipantCounts | None = None
    items: ItemCounts | None = None
    lexicality: Literal["word", "nonword"] | None = None
    counterbalance: bool = True
    effect: Effect | dict[str | int, Effect | dict[str | int, Effect | dict[str | int, Effect]]] | None = None
    group_difference: Effect | None = None
    effect_error: StandardDeviation | None = None
    pilot: PilotSpec | None = None
    sd: VarianceSpec = Field(default_factory=VarianceSpec)
    lost_trials: float | None = Field(None, ge=0, le=0.9)
    alpha: float = Field(0.05, ge=1e-6, le=0.5)
    target_power: float = Field(0.8, gt=0, lt=1)

    @field_validator("pilot", mode="before")
    @classmethod
    def _expand_pilot(cls, value: object) -> object:
        return value if isinstance(value, Mapping) else {"source": value}

    @field_validator("target_power", "lost_trials", "alpha", mode="before")
    @classmethod
    def _parse_percentage(cls, value: object) -> object:
        number = str(value).removesuffix("%").strip()
        is_percentage = str(value).endswith("%") and number.replace(".", "", 1).isdecimal()
        return float(number) / 100 if is_percentage else value

    @model_validator(mode="after")
    def _check_target_power(self) -> Self:
        if self.target_power <= self.alpha:
            raise ValueError(f"target_power ({self.target_power:g}) should be greater than alpha ({self.alpha:g}).")
        return self


def parse_power_spec(
    keys: Mapping[str, Any], overrides: Mapping[str, Any], source: object
) -> tuple[PowerSpec, dict[str, Any]]:
    """Return the validated PowerSpec, and the inline experiment settings among `keys` and `overrides`."""
    experiment_names = ExperimentSpec.model_fields.keys() - PowerSpec.model_fields.keys()
    power_keys: dict[str, Any] = {}
    experiment_keys: dict[str, Any] = {}
    for layer in (keys, overrides):
        inline = {key: layer[key] for key in layer if str(key).lower().replace("-", "_") in experiment_names}
        experiment_keys |= ExperimentSpec.normalize_keys(inline, source)
        remaining = {key: value for key, value in layer.items() if key not in inline}
        power_keys |= PowerSpec.normalize_keys(remaining, source)
    if "experiment" not in power_keys and "stimuli" not in experiment_keys:
        raise InputError(f"{source}: experiment is required: give an experiment's file, or its keys.")
    return PowerSpec.parse(power_keys, source), experiment_keys
