"""The settings of an experiment file."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, field_validator, model_validator

from scm import limits
from scm.io.numbers import is_numeric_text
from scm.io.specs import OneOrMore, to_list
from scm.io.tables import Table
from scm.lexicon.vocabulary import VocabularySpec
from scm.models.registry import format_model_source, normalize_model_name
from scm.models.tasks import Task, TaskName
from scm.stimuli.criteria import DrawMethod, SelectionSpec
from scm.stimuli.spec import ListSpec
from scm.stimuli.spec import Seed as Seed

DEFAULT_SOA = 55
SANDWICH_CYCLES = 40
TIMING_KEYS = ("soa", "sandwich", "mask", "blank")
SWITCH_VALUES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_FILE_NAME = re.compile(r".+\.(csv|tsv|tab|txt|dat|xls[xmb]?|ods)", re.IGNORECASE)


def is_table_source(entry: Any) -> bool:
    """Return whether an entry of `stimuli` is a table, as opposed to a target."""
    return isinstance(entry, Path | pd.DataFrame | Table) or (
        isinstance(entry, str) and bool(_FILE_NAME.fullmatch(entry))
    )


def _check_directory_name(name: str) -> str:
    if re.search(r'[<>:"/\\|?*\x00-\x1f]', name) or not name.strip(". ") or len(name) > 100:
        raise ValueError(f"'{name[:100]}' cannot name a directory. Keep it short, and without <>:\"/\\|?*.")
    return name


def _parse_sandwich(value: Any) -> Any:
    is_enabled = SWITCH_VALUES.get(str(value).lower())
    if is_enabled is None:
        return value
    return SANDWICH_CYCLES if is_enabled else 0


def _normalize_model(source: object) -> object:
    return normalize_model_name(source) if isinstance(source, str) else source


Name = Annotated[str, AfterValidator(_check_directory_name)]
# A name is checked here. A `module:object` is imported later, when the spec's directory is known.
ModelSetting = Annotated[Any, AfterValidator(_normalize_model), PlainSerializer(format_model_source)]
Cycles = Annotated[int, Field(ge=0, le=limits.PRIME_CYCLES)]
SandwichCycles = Annotated[Cycles, BeforeValidator(_parse_sandwich)]


class ExperimentSpec(ListSpec):
    """The keys of an experiment, which docs/experiments.md describes."""

    name: Name | None = None
    note: str | None = None  # repeated in every output
    stimuli: Any  # a list of tables (paths or DataFrames), of rows, or of SelectionSpec
    draw_method: DrawMethod = "screened"
    soa: OneOrMore[Cycles] | str | None = None
    sandwich: SandwichCycles = 0
    mask: Cycles = 0
    blank: Cycles = 0
    vocabulary: VocabularySpec = Field(default_factory=VocabularySpec)
    model: ModelSetting = "scm"
    parameters: dict[str, Any] | str = Field(default_factory=dict)  # or the path of a YAML file
    task: TaskName = "lexical_decision"
    letter_similarity: Any = None  # visual, none, a matrix, or the result of `train-embeddings`
    population: str | None = None
    participants: int | None = Field(None, ge=1, le=limits.TRIALS)
    counterbalance: bool = False  # a sampled participant sees each target once, by a Latin square

    @field_validator("stimuli")
    @classmethod
    def _parse_stimuli(cls, value: Any) -> Any:
        if isinstance(value, str):
            return [Path(value)]
        entries = to_list(value)
        if any(map(is_table_source, entries)):
            if not all(map(is_table_source, entries)):
                raise ValueError("list either files (.csv, .txt, .xlsx, ...) or targets, not both.")
            return [Path(entry) if isinstance(entry, str) else entry for entry in entries]
        if entries and all(isinstance(entry, str) for entry in entries):
            return [{"target": entry} for entry in entries]
        if not entries or not all(isinstance(entry, dict | SelectionSpec) for entry in entries):
            raise ValueError("give a file, a list of targets or of rows, or criteria such as `count: 60`.")
        if any(isinstance(entry, dict) and "target" in map(str.lower, entry) for entry in entries):
            if any(isinstance(cell, list | dict) for entry in entries for cell in entry.values()):
                raise ValueError("each key of a row takes a single value, not a list or mapping.")
            return entries
        return [SelectionSpec.parse(entry, f"group {number}") for number, entry in enumerate(entries, start=1)]

    @field_validator("mask", mode="before")
    @classmethod
    def _check_mask(cls, value: Any) -> Any:
        if isinstance(value, str) and not is_numeric_text(value):
            raise ValueError(f"give the mask's duration in cycles, as in `mask: 16`, not '{value[:20]}'.")
        return value

    @field_validator("soa", mode="before")
    @classmethod
    def _parse_soa(cls, value: Any) -> Any:
        """Read numeric text as an SOA, not a column name."""
        if isinstance(value, str) and "," in value and is_numeric_text(value.replace(" ", "")):
            raise ValueError(f"write several as [{value}], and each as a whole number.")
        return [value] if isinstance(value, str) and is_numeric_text(value) else value

    @model_validator(mode="after")
    def _check_soa(self) -> Self:
        if isinstance(self.soa, list) and not 0 < len(set(self.soa)) == len(self.soa):
            raise ValueError(f"soa: expected one or more distinct values, not {self.soa}.")
        if isinstance(self.soa, str) and self.columns.soa:
            raise ValueError("`soa` and `columns: {soa: ...}` both name the SOA's column. Keep one.")
        return self

    @model_validator(mode="after")
    def _check_draw_method(self) -> Self:
        if self.draw_method != "screened" and not self.selection:
            raise ValueError("`draw_method` applies only where `stimuli` gives criteria such as `count: 60`.")
        return self

    def create_task(self) -> Task:
        """Create the task, with the durations of the displays that precede each target."""
        return Task(self.task, self.sandwich, self.mask, self.blank)

    @property
    def selection(self) -> list[SelectionSpec]:
        """The selection criteria in `stimuli`; empty if it holds tables or rows."""
        is_drawn = isinstance(self.stimuli, list) and isinstance(self.stimuli[0], SelectionSpec)
        return self.stimuli if is_drawn else []
