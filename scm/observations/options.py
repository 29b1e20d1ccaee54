"""Options for reading and cleaning observations, shared by all commands that read them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from scm.columns.codes import CodeSettings
from scm.errors import InputError
from scm.io.specs import OneOrMore, Spec
from scm.observations.time_units import TimeUnit
from scm.remedies import format_setting

PositiveFloat = Annotated[float, Field(gt=0)]

TRIAL_OPTIONS = ("keep_errors", "keep_practice", "min_accuracy", "min_rt", "max_rt", "outlier_sd", "normalise")


class ObservationSpec(Spec):
    """How to read and clean human data. docs/data.md describes each field."""

    columns: dict[str, str] = Field(default_factory=dict)
    codes: CodeSettings = Field(default_factory=dict)
    sheet: str | None = None
    item_table: Path | None = None
    keep: dict[str, OneOrMore[Any]] = Field(default_factory=dict)
    exclude: dict[str, OneOrMore[Any]] = Field(default_factory=dict)

    keep_errors: bool = False
    keep_practice: bool = False
    min_accuracy: Annotated[float, Field(gt=0, le=1)] | None = None
    min_rt: PositiveFloat | None = None
    max_rt: PositiveFloat | None = None
    rt_unit: TimeUnit | None = None
    outlier_sd: Annotated[float, Field(ge=0)] = 2.5

    @model_validator(mode="after")
    def _check_rt_range(self) -> Self:
        if self.min_rt and self.max_rt and self.min_rt >= self.max_rt:
            raise ValueError(f"min_rt ({self.min_rt:g}) must be less than max_rt ({self.max_rt:g}).")
        return self

    def list_specified(self, names: Iterable[str]) -> list[str]:
        """List those of `names` that the user set."""
        return [name for name in names if name in self.model_fields_set]

    def reject_options(self, names: Iterable[str], reason: str) -> None:
        """Raise InputError if any of `names` is specified, so that no option is silently ignored."""
        if specified := self.list_specified(names):
            raise InputError(f"{format_setting(specified[0])} does not apply: {reason}.")

    def to_record(self) -> dict[str, Any]:
        """Return the options for run.json, which lists input files separately and without their directories."""
        return self.model_dump(mode="json", include=ObservationSpec.model_fields.keys() - {"item_table"})
