"""The schema of a fit specification."""

from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from scm import limits
from scm.columns.similarity import SimilarityRange
from scm.experiment.spec import ModelSetting, Name, Seed
from scm.io.specs import OneOrMore
from scm.observations.options import ObservationSpec
from scm.stats.scale import ScaleKind


class FitSpec(ObservationSpec):
    """The keys of a fit's YAML file, which docs/fit.md describes."""

    name: Name | None = None
    experiment: OneOrMore[str | Path | dict[str, Any]] = Field(min_length=1)
    model: ModelSetting | None = None  # overrides each experiment's `model`
    observed: Any = None  # a path or a DataFrame
    similarity_range: SimilarityRange | None = None  # of the ratings in `observed`
    parameters: dict[str, list[float]] = Field(min_length=1)
    scale: ScaleKind | None = None
    prior: float | None = Field(None, ge=0.001, le=10)  # the prior's SD, as a fraction of each parameter's range
    folds: int = Field(5, ge=1, le=100)
    samples: int | None = Field(None, ge=0, le=limits.GRID_POINTS)
    evaluations: int | None = Field(None, ge=1, le=limits.GRID_POINTS)
    seed: Seed = 1

    @field_validator("parameters")
    @classmethod
    def _check_bounds(cls, parameters: dict[str, list[float]]) -> dict[str, list[float]]:
        for name, bounds in parameters.items():
            if len(bounds) != 2 or not bounds[0] < bounds[1]:
                raise ValueError(f"give '{name}' as [lowest, highest], not {bounds}.")
        return parameters
