"""A simulation's results, in the form in which they are joined with human data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeGuard

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.evaluation.join import join_group_labels
from scm.experiment.simulation import Simulation
from scm.experiment.stored_simulation import SimulationSetup, is_simulation_directory, list_by_columns
from scm.lexicon.words import normalize_string
from scm.observations.context import StudyContext
from scm.observations.sources import get_source_name

SimulationSource: TypeAlias = Simulation | pd.DataFrame | str | Path

CELL = ["lexicality", "group", "soa", "condition"]  # the grouping keys of a simulation's means


@dataclass(frozen=True)
class SimulatedValues:
    """A simulation's trials and effects. Both have a `group`: the values of its `by` columns, as one label."""

    name: str
    trials: pd.DataFrame  # labels, `control`, `zipf`, and `latency`, which is NaN for a failure
    priming: pd.DataFrame  # empty without a control
    unit: str
    context: StudyContext
    inputs: list[Path]


def is_simulation(model: object) -> TypeGuard[SimulationSource]:
    """Return whether `model` is a simulation, as opposed to a similarity matrix."""
    if isinstance(model, str | Path):
        return is_simulation_directory(_get_directory(model))
    if isinstance(model, pd.DataFrame):
        return {"target", "latency"} <= set(model.columns)
    return isinstance(model, Simulation)


def load_simulated_values(model: SimulationSource) -> SimulatedValues:
    """Load a result directory, the result of `scm.simulate`, or its `trials` table."""
    if isinstance(model, pd.DataFrame):
        unit = "ms" if _is_stochastic(model) else "cycles"
        setup = SimulationSetup(
            name="", unit=unit, controls={}, by=[], lexicon=None, prime_target_interval=None, record={}, inputs=[]
        )
        return _convert_tables("simulation", model, pd.DataFrame(), setup)
    if isinstance(model, Simulation):
        return _convert_tables("simulation", model.trials, model.priming, model.setup._replace(inputs=[]))
    directory = _get_directory(model)
    simulation = Simulation.load(directory)
    name = get_source_name(directory, "simulation")
    return _convert_tables(name, simulation.trials, simulation.priming, simulation.setup)


def _convert_tables(name: str, table: pd.DataFrame, priming: pd.DataFrame, setup: SimulationSetup) -> SimulatedValues:
    normalize = setup.lexicon.normalize_string if setup.lexicon else normalize_string
    context = StudyContext(setup.lexicon, normalize, prime_target_interval=setup.prime_target_interval)
    labels = ["target", "prime", "condition", "lexicality"]
    if {"reference", "trial_type"} <= set(table):
        labels.append("reference")
    trials = _select_columns(table, labels, ["soa", "latency", "correct", "zipf"], setup.by)
    is_correct = trials.pop("correct") == 1
    if not _is_stochastic(table):  # a stochastic model's `latency` is that of a correct response, at any accuracy
        trials["latency"] = trials["latency"].where(is_correct)
    for column in ("target", "prime"):  # an earlier version may have stored another spelling
        trials[column] = trials[column].map({string: normalize(string) for string in trials[column].unique()})
    if setup.by and trials["condition"].nunique() == 1:
        trials = trials.assign(condition=trials["group"], group="")
    trials["control"] = trials["condition"].map(setup.controls).astype(object).fillna("")
    if not priming.empty:
        contrast_labels = ["condition", "control", "lexicality"]
        priming = _select_columns(priming, contrast_labels, ["soa", "effect"], list_by_columns(priming))
    return SimulatedValues(name, trials, priming, setup.unit, context, setup.inputs)


def _is_stochastic(trials: pd.DataFrame) -> bool:
    """Detect a stochastic model's trials. Others may have a list's `rt` and `rt_sd`, but then `rt` != `latency`."""
    return {"rt", "rt_sd"} <= set(trials) and np.allclose(pd.to_numeric(trials["rt"], "coerce"), trials["latency"])


def _get_directory(path: str | Path) -> Path:
    return Path(path).parent if Path(path).name == "trials.csv" else Path(path)


def _select_columns(table: pd.DataFrame, labels: list[str], numbers: list[str], by: Sequence[str]) -> pd.DataFrame:
    """Return the columns `labels` as text, `group`, and the columns `numbers` as floats."""
    if absent := [name for name in labels + numbers if name not in table]:
        raise InputError(f"The simulation's results have no column '{absent[0]}'.")
    text = table[labels].astype(object).fillna("").astype(str).astype(object)
    values = {name: table[name].astype(float) for name in numbers}
    return text.assign(group=join_group_labels(table, by), **values).reset_index(drop=True)
