"""The points that `correlate` compares: predicted and observed items, condition means and priming effects."""

from typing import NamedTuple

import pandas as pd

from scm.analysis.correlate.words.predictions import CELL, SimulatedValues
from scm.datasets.base import Dataset
from scm.datasets.failures import impute_failures
from scm.datasets.outcomes import CellMeans
from scm.errors import InputError
from scm.evaluation.join import Join, append_control_rows, join_observations
from scm.evaluation.matching import MODEL_ERROR
from scm.observations.dataset import Observations


class Points(NamedTuple):
    """The tables of items.csv, conditions.csv and missing.csv, and the join that they come from."""

    items: pd.DataFrame  # empty if the observations have no targets
    conditions: pd.DataFrame
    missing: pd.DataFrame
    join: Join


def build_points(observations: Observations, keys: list[str], simulated: SimulatedValues) -> Points:
    """Join `observations` with the simulation on `keys`, at every level that they allow."""
    if observations.measure != "rt":
        return _build_effect_points(observations, keys, simulated)
    join = join_observations(observations, keys, simulated.trials.drop(columns=["latency", "zipf"]))
    predicted = join.align_predictions(simulated.trials[["latency", "zipf"]])
    rows = join.dataset.rows.drop(columns=["control", "rt_sd", "n", "accuracy"], errors="ignore")
    rows = _impute_column(rows.join(predicted), "latency")
    missing = _append_failures(join, rows.dropna(subset="rt"))
    if "target" not in keys:
        conditions = _add_simulated_effects(rows.drop(columns="zipf"), join.dataset, simulated)
        return Points(pd.DataFrame(), conditions.dropna(subset=["latency", "rt"]), missing, join)
    conditions = _summarize_items(rows, join.dataset)
    return Points(rows.dropna(subset=["latency", "rt"]), conditions, missing, join)


def _impute_column(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return `rows` with the failures in the column `name` imputed, and marked in the column `imputed`."""
    return rows.assign(**{name: impute_failures(rows[name], rows)}, imputed=rows[name].isna())


def _append_failures(join: Join, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the join's missing rows, and those of `rows` on which the model failed."""
    failures = rows.loc[rows["imputed"]].filter(join.keys).drop_duplicates().assign(reason=MODEL_ERROR)
    return pd.concat([join.missing, failures], ignore_index=True)


def _summarize_items(items: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Compute each cell's means and effects, giving a predicted item the same weight as the observed one."""
    predicted = pd.DataFrame({"rt": items["latency"]})
    means = CellMeans(dataset.rows, "rt", dataset.measurements)
    conditions = means.cells.assign(
        n=items.groupby(CELL)["rt"].count().to_numpy(),
        latency=means.compute_means(predicted),
        rt=means.compute_means(dataset.rows),
    )
    if priming := dataset.find_outcome("priming"):
        effects = priming.rows[[*CELL, "control"]].assign(
            model_effect=priming.aggregate(predicted), human_effect=priming.rows["observed"]
        )
        conditions = conditions.merge(effects, "left", CELL)
    return conditions.dropna(subset=["latency", "rt"])


def _add_simulated_effects(means: pd.DataFrame, dataset: Dataset, simulated: SimulatedValues) -> pd.DataFrame:
    """Add to observed condition `means` the simulation's trial counts and effects, and people's effects."""
    trial_counts = simulated.trials.groupby(CELL)["latency"].count().reset_index(name="n")
    conditions = trial_counts.merge(means, on=CELL)
    if simulated.priming.empty:
        return conditions
    conditions = conditions.merge(simulated.priming.rename(columns={"effect": "model_effect"}), "left", CELL)
    if priming := dataset.find_outcome("priming"):
        return conditions.merge(priming.rows[CELL].assign(human_effect=priming.rows["observed"]), "left", CELL)
    return conditions


def _build_effect_points(observations: Observations, keys: list[str], simulated: SimulatedValues) -> Points:
    """Join observed effects or ranks. Ranks are reversed, so that more priming is a larger value."""
    if simulated.priming.empty:
        raise InputError(f"{observations.source} holds priming effects, but the simulation has no control condition.")
    measure = observations.measure
    contrasts = append_control_rows(simulated.priming, CELL) if measure == "rank" else simulated.priming
    join = join_observations(observations, keys, contrasts.drop(columns="effect"))
    rows = join.dataset.rows.assign(model_effect=join.align_predictions(contrasts[["effect"]])["effect"])
    grouped = rows.groupby([*CELL, "control"], as_index=False)
    conditions = grouped.agg(model_effect=("model_effect", "first"), human_effect=(measure, "mean"))
    priming = join.dataset.find_outcome("priming")
    if priming and "target" in rows:  # effects by target: the estimate allows for unequal numbers of participants
        conditions["human_effect"] = conditions.merge(priming.rows, "left", CELL)["observed"]
    if measure == "rank":
        conditions["rank"] = conditions["human_effect"]
        conditions["human_effect"] = observations.aggregate(keys)["rank"].max() + 1 - conditions["rank"]
    conditions = _impute_column(conditions, "model_effect")
    return Points(pd.DataFrame(), conditions.dropna(subset="model_effect"), _append_failures(join, conditions), join)
