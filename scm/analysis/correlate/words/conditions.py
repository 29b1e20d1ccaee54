"""Condition means and priming effects, predicted and observed."""

import pandas as pd

from scm.analysis.correlate.words.simulation import CELL, Predictions
from scm.errors import InputError
from scm.evaluation.join import Join, join_predictions
from scm.observations.dataset import Observations


def summarize_items(items: pd.DataFrame, priming: pd.DataFrame) -> pd.DataFrame:
    """Compute predicted and observed means and effects over the same items."""
    means = items.groupby(CELL).agg(n=("rt", "size"), latency=("latency", "mean"), rt=("rt", "mean"))
    return _add_effects(means.reset_index(), items, priming)


def join_condition_means(observations: Observations, predictions: Predictions, keys: list[str]) -> Join:
    """Observed effects are differences of means. Predicted effects come from the simulation."""
    trials, priming = predictions.trials, predictions.priming
    masked_trials = trials.assign(latency=trials["latency"].where(trials["correct"] == 1))
    predicted = masked_trials.groupby(CELL)["latency"].agg(n="count", latency="mean").reset_index()
    observed = observations.aggregate(keys)[[*keys, "rt"]].dropna()
    means, missing = join_predictions(observed, predicted.assign(correct=predicted["n"] > 0), keys, observations.source)
    conditions = _add_effects(means, means.assign(target=""), priming)
    if not priming.empty:
        conditions["model_effect"] = means.merge(priming, on=CELL, how="left")["effect"].to_numpy()
    return Join(conditions, missing)


def join_effects(observations: Observations, predictions: Predictions, keys: list[str]) -> Join:
    """Ranks are reversed, so that more priming is a larger value, and include the control condition."""
    priming, observed = predictions.priming, observations.aggregate(keys)
    if priming.empty:
        raise InputError(f"{observations.source} holds priming effects, but the simulation has no control condition.")
    predicted = priming[[*CELL, "control"]].assign(model_effect=priming["effect"])
    if observations.kind == "ranks":
        observed["effect"] = observed["rank"].max() + 1 - observed["rank"]
        controls = predicted.assign(condition=predicted["control"], model_effect=0.0)
        predicted = pd.concat([predicted, controls]).drop_duplicates(CELL)
    predicted["correct"] = predicted["model_effect"].notna()
    return join_predictions(observed.rename(columns={"effect": "human_effect"}), predicted, keys, observations.source)


def _add_effects(means: pd.DataFrame, items: pd.DataFrame, priming: pd.DataFrame) -> pd.DataFrame:
    """Add the effect of each contrast in `priming`, within or between targets according to its `items`."""
    cells = {cell: rows.groupby("target")[["latency", "rt"]].mean() for cell, rows in items.groupby(CELL)}
    effects = []
    for row in priming.itertuples():
        cell = (row.lexicality, row.group, row.soa, row.condition)
        primed, control = cells.get(cell), cells.get((row.lexicality, row.group, row.control_soa, row.control))
        if primed is not None and control is not None:
            effect = (control - primed).mean() if row.items == "same" else control.mean() - primed.mean()
            effects.append((*cell, row.control, *effect))
    if not effects:
        return means
    return means.merge(pd.DataFrame(effects, columns=[*CELL, "control", "model_effect", "human_effect"]), "left", CELL)
