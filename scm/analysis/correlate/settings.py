"""Every option of the analysis, with the paper's value as its default."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from scm.analysis.correlate import limits
from scm.io.specs import OneOrMore
from scm.observations.options import ObservationSpec

ResampleCount = Annotated[int, Field(ge=0, le=limits.MAX_RESAMPLE_COUNT)]
BuiltInPredictor = Literal["pixel_overlap", "feature_overlap", "name_overlap", "frequency_difference"]

PARTICIPANT_OPTIONS = ("subsamples", "subsample_size")
CHARACTER_OPTIONS = (
    *("characters", "alpha", "permutations", "bootstraps", *PARTICIPANT_OPTIONS),
    *("model_values", "predictors", "without", "font", "frequencies", "seed"),
)


class Settings(ObservationSpec):
    """The options of `correlate`. docs/correlate.md describes each, under its command-line name."""

    characters: str | None = None
    normalise: bool | None = None

    model_values: Literal["similarity", "distance"] | None = None
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    permutations: ResampleCount = 10_000
    bootstraps: ResampleCount = 2_000
    subsamples: ResampleCount = 10_000
    subsample_size: Annotated[int, Field(ge=1)] | None = None

    predictors: Any = None
    without: OneOrMore[BuiltInPredictor] = []  # noqa: RUF012
    font: Path | None = None
    frequencies: Any = None

    seed: Annotated[int, Field(ge=0)] = 1
    jobs: Annotated[int, Field(ge=1)] | None = None
