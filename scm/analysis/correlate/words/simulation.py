"""The results of `scm simulate`, stored or in memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.io.run_records import read_record
from scm.io.tables import read_table
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.lexicon.words import Lexicon, normalize_string
from scm.observations.context import StudyContext
from scm.observations.sources import get_source_name

CELL = ["lexicality", "group", "soa", "condition"]  # the grouping keys of a simulation's means

_TRIAL_COLUMNS = (["target", "prime", "condition", "lexicality"], ["soa", "latency", "correct", "zipf"])
_PRIMING_COLUMNS = (["condition", "control", "lexicality", "items"], ["soa", "effect"])
_TABLES = {"trials": _TRIAL_COLUMNS[1], "conditions": [], "priming": _PRIMING_COLUMNS[1]}  # with numeric columns


@dataclass(frozen=True)
class Predictions:
    """Both tables have a `group`: the values of the experiment's `by` columns, as one label."""

    name: str
    trials: pd.DataFrame
    priming: pd.DataFrame  # with the `control_soa` of each effect; empty without a control
    unit: str
    context: StudyContext
    inputs: list[Path]


def is_simulation(model: Any) -> bool:
    if isinstance(model, str | Path):
        return (read_record(_get_directory(model)) or {}).get("command") == "simulate"
    if isinstance(model, pd.DataFrame):
        return {"target", "latency"} <= set(model.columns)
    return hasattr(model, "trials")


def load_predictions(model: Any) -> Predictions:
    """Load predictions from a result directory, the result of `scm.simulate`, or its `trials` table."""
    inputs: list[Path] = []
    if isinstance(model, str | Path):
        model = _get_directory(model)
        settings = (read_record(model) or {}).get("settings", {})
        paths = {name: model / f"{name}.csv" for name in _TABLES}
        if paths["priming"].is_file() and len(paths["priming"].read_bytes().splitlines()) < 2:
            del paths["priming"]
        tables = {name: _read_stored_table(path, _TABLES[name]) for name, path in paths.items()}
        unit = settings.get("unit", "cycles")
        inputs = list(paths.values())
        context = _create_context(_load_builtin_lexicon(settings), settings.get("mask", 0) + settings.get("blank", 0))
    elif isinstance(model, pd.DataFrame):
        tables = {"trials": model}
        unit = "ms" if _is_stochastic(model) else "cycles"
        context = _create_context(None, None)
    else:
        tables = {name: getattr(model, name) for name in _TABLES if len(getattr(model, name))}
        unit = model.design.model.unit
        context = _create_context(model.design.lexicon, model.design.task.mask + model.design.task.blank)

    by = _list_by_columns(tables["conditions"]) if "conditions" in tables else []
    # In the table of means, a `by` column named `n` or `sd` has the prefix `file_`.
    trial_by = [name if name in tables["trials"] else name.removeprefix("file_") for name in by]
    labels, numbers = _TRIAL_COLUMNS
    has_reference = {"reference", "trial_type"} <= set(tables["trials"])
    trials = _select_columns(tables["trials"], labels + ["reference"] * has_reference, numbers, trial_by)
    if _is_stochastic(tables["trials"]):  # `latency` is that of a correct response, at any accuracy
        trials["correct"] = 1.0
    for name in ("target", "prime"):  # an earlier version may have stored another spelling
        trials[name] = trials[name].map({string: context.normalize(string) for string in trials[name].unique()})
    if by and trials["condition"].nunique() == 1:
        trials = trials.assign(condition=trials["group"], group="")
    priming = _build_priming(tables["priming"], trials) if "priming" in tables else pd.DataFrame()
    return Predictions(get_source_name(model, "simulation"), trials, priming, unit, context, inputs)


def _is_stochastic(trials: pd.DataFrame) -> bool:
    """Other models' trials may have `rt` and `rt_sd` from the stimulus list, but then `rt` != `latency`."""
    return {"rt", "rt_sd"} <= set(trials) and np.allclose(pd.to_numeric(trials["rt"], "coerce"), trials["latency"])


def _get_directory(path: str | Path) -> Path:
    return Path(path).parent if Path(path).name == "trials.csv" else Path(path)


def _read_stored_table(path: Path, numeric_columns: list[str]) -> pd.DataFrame:
    table = read_table(path)
    numbers = {name: table.parse_numbers(table.get_column(name), missing_ok=True) for name in numeric_columns}
    return table.frame.assign(**numbers)


def _load_builtin_lexicon(settings: dict[str, Any]) -> Lexicon | None:
    """None for a user's vocabulary file, whose path the record lacks."""
    vocabulary = VocabularySpec(source=settings.get("vocabulary", {}).get("source", ""))
    return None if vocabulary.resolve_path(Path()) else load_lexicon(vocabulary)


def _create_context(lexicon: Lexicon | None, prime_target_interval: int | None) -> StudyContext:
    normalize = lexicon.normalize_string if lexicon else normalize_string
    return StudyContext(lexicon, normalize, prime_target_interval=prime_target_interval)


def _list_by_columns(means: pd.DataFrame) -> list[str]:
    return list(means.loc[:, "lexicality":"soa"])[1:-1]  # type: ignore[misc]


def _build_priming(table: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """Add `control_soa`: the condition's SOA if the control has trials at it, and otherwise 0 (unprimed)."""
    priming = _select_columns(table, *_PRIMING_COLUMNS, _list_by_columns(table))
    controls = pd.MultiIndex.from_frame(priming.assign(condition=priming["control"])[CELL])
    has_same_soa = controls.isin(pd.MultiIndex.from_frame(trials[CELL].drop_duplicates()))
    return priming.assign(control_soa=priming["soa"].where(has_same_soa, 0))


def _select_columns(table: pd.DataFrame, labels: list[str], numbers: list[str], by: list[str]) -> pd.DataFrame:
    if absent := [name for name in labels + numbers if name not in table]:
        raise InputError(f"The simulation's results have no column '{absent[0]}'.")
    text = table[list(dict.fromkeys(labels + by))].astype(object).fillna("").astype(str).astype(object)
    frame = text[labels].assign(group=list(map("/".join, text[by].to_numpy())))
    return frame.assign(**{name: table[name].astype(float) for name in numbers}).reset_index(drop=True)
