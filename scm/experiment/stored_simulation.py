"""The reader of the directory that `scm simulate` wrote, in this release or an earlier one."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from scm.errors import InputError
from scm.io.run_records import read_record
from scm.io.tables import read_table
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.lexicon.words import Lexicon

COMMAND = "simulate"

_NUMERIC_COLUMNS = (
    *("soa", "zipf", "latency", "correct", "identified_at", "rt", "rt_sd", "accuracy", "n", "sd", "errors", "timeouts"),
    *("control_latency", "effect", "ci_low", "ci_high", "control_errors", "control_accuracy", "model_error"),
    *("prediction_low", "prediction_high", "participant"),
)


class SimulationSetup(NamedTuple):
    """The facts about an experiment that are needed to interpret its result tables."""

    name: str
    unit: str  # of latencies and effects
    controls: dict[str, str]
    by: list[str]  # the columns of `trials` that define groups
    lexicon: Lexicon | None  # None for a stored result with a user's vocabulary file, whose path the record lacks
    prime_target_interval: int | None  # ms of mask and blank
    record: Mapping[str, object]  # the settings of run.json
    inputs: list[Path]


class StoredSimulation(NamedTuple):
    """The contents of a result directory."""

    trials: pd.DataFrame
    conditions: pd.DataFrame
    priming: pd.DataFrame
    responses: pd.DataFrame | None
    setup: SimulationSetup


def is_simulation_directory(directory: Path) -> bool:
    """Return whether `scm simulate` wrote `directory`."""
    return (read_record(directory) or {}).get("command") == COMMAND


def read_simulation(directory: Path) -> StoredSimulation:
    """Read the tables and the run record in `directory`."""
    record = read_record(directory)
    if not record or record.get("command") != COMMAND:
        raise InputError(f"{directory} is not a result of `scm simulate`: it has no run.json from that command.")
    settings = record.get("settings", {})
    trials = _read_result_table(directory / "trials.csv")
    conditions = _read_result_table(directory / "conditions.csv")
    priming = _read_result_table(directory / "priming.csv")
    responses_path = directory / "responses.csv"
    # The record has the user's spelling of `by`, and lacks `trial_type`. A `by` column named `n` is `file_n` here.
    by = [name if name in trials else name.removeprefix("file_") for name in list_by_columns(conditions)]
    vocabulary = VocabularySpec(source=settings.get("vocabulary", {}).get("source", ""))
    setup = SimulationSetup(
        name=settings.get("name", directory.name),
        unit=settings.get("unit", "cycles"),  # release 0.1.0 had one model
        controls=dict(zip(priming.get("condition", ()), priming.get("control", ()), strict=True)),
        by=by,
        lexicon=None if vocabulary.resolve_path(Path()) else load_lexicon(vocabulary),
        prime_target_interval=settings.get("mask", 0) + settings.get("blank", 0),
        record=settings,
        inputs=[directory / f"{name}.csv" for name in ("trials", "conditions", "priming")],
    )
    responses = _read_result_table(responses_path) if responses_path.is_file() else None
    return StoredSimulation(trials, conditions, priming, responses, setup)


def list_by_columns(table: pd.DataFrame) -> list[str]:
    """List the grouping columns of a table of conditions or priming, which lie between `lexicality` and `soa`."""
    names = list(table.columns)
    if "lexicality" not in names or "soa" not in names:
        raise InputError("The simulation's tables of means need the columns 'lexicality' and 'soa'.")
    return names[names.index("lexicality") + 1 : names.index("soa")]


def _read_result_table(path: Path) -> pd.DataFrame:
    """Read a table whose labels stay text, even where they look like numbers or missing values."""
    if path.is_file() and len(lines := path.read_text(encoding="utf-8-sig", errors="replace").splitlines()) < 2:
        return pd.DataFrame(columns=lines[0].split(",") if lines else [])
    table = read_table(path)
    numbers = {}
    for name in table.frame.columns.intersection(_NUMERIC_COLUMNS):
        if name in ("soa", "zipf", "latency", "correct", "effect"):
            numbers[name] = table.parse_numbers(name, missing_ok=True)
        else:
            with suppress(InputError):  # a column that was copied from the stimulus list may hold text
                numbers[name] = table.parse_numbers(name, missing_ok=True)
    frame = table.frame.assign(**numbers).reset_index(drop=True)
    return frame.astype({name: int for name, values in numbers.items() if (values % 1 == 0).all()})
