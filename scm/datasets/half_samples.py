"""Pairs of half samples of a data set, whose agreement gives its noise ceiling."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.datasets.base import Dataset
from scm.datasets.outcomes import CELL_KEYS
from scm.stats.participant_offsets import subtract_participant_offsets

_SPLIT_COUNT = 20
_MIN_MEGASTUDY_ROWS = 5000  # more than one participant responds to, so each item has its own sample of participants


class HalfSamples(NamedTuple):
    """Pairs of half samples, each with the data set's rows. `pairs` is empty if the data do not show their noise."""

    pairs: list[tuple[pd.DataFrame, pd.DataFrame]]
    overstate_noise: bool = False  # the halves also differ by participants' speeds, which may not be in the means


def draw_half_samples(dataset: Dataset, seed: int) -> HalfSamples:
    """Split the participants if the data have them; otherwise simulate halves from `rt_sd` and `n`."""
    rng = np.random.default_rng(seed)
    if dataset.measurements is not None:
        return HalfSamples(_split_measurements(dataset.rows, dataset.measurements, rng))
    if {"rt_sd", "n"} <= set(dataset.rows):
        # An item's SD includes the differences between its participants. These are error in its mean only if other
        # items have other participants, and means cannot show how large they are.
        pairs = [_simulate_halves(dataset.rows, rng) for _ in range(_SPLIT_COUNT)]
        return HalfSamples(pairs, overstate_noise=len(dataset.rows) < _MIN_MEGASTUDY_ROWS)
    return HalfSamples([])


def _split_measurements(
    rows: pd.DataFrame, measurements: pd.DataFrame, rng: np.random.Generator
) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Split the participants at random `_SPLIT_COUNT` times, and return each half's mean `measurements` by row."""
    row_indices = measurements["row"].to_numpy()
    participants = pd.factorize(measurements["participant"], sort=True)[0]
    items = pd.factorize(rows["target"])[0] if "target" in rows else np.zeros(len(rows), int)
    cells = rows.groupby([name for name in CELL_KEYS if name in rows]).ngroup().to_numpy()
    values = measurements[rows.columns.intersection(["rt", "accuracy", "effect", "rank"])].astype(float)
    for measure in values:
        values[measure] = subtract_participant_offsets(
            values[measure].to_numpy(), participants, items[row_indices], cells[row_indices]
        )

    # A single participant's repeats are split instead.
    clusters = participants if participants.any() else np.arange(len(measurements))
    # Clusters with the same first row share a counterbalancing list, of which each half needs its share.
    strata = pd.Series(row_indices).groupby(clusters).min().to_numpy()
    pairs = []
    for _ in range(_SPLIT_COUNT):
        order = np.lexsort((rng.random(len(strata)), strata))
        is_first = (np.argsort(order) % 2 == 0)[clusters]
        first, second = (
            values[mask].groupby(row_indices[mask]).mean().reindex(rows.index) for mask in (is_first, ~is_first)
        )
        pairs.append((first, second))
    return pairs


def _simulate_halves(rows: pd.DataFrame, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate two half samples of the means in `rows`, from their standard errors.

    Adding and subtracting one draw of the sampling error gives two halves with independent errors.
    """
    errors = {"rt": rows["rt_sd"] / np.sqrt(rows["n"])}
    if "accuracy" in rows:
        trial_counts = (rows["n"] / rows["accuracy"]).where((rows["accuracy"] > 0) & (rows["n"] > 0))
        errors["accuracy"] = np.sqrt(rows["accuracy"] * (1 - rows["accuracy"]) / (trial_counts - 1).clip(lower=1))
    noise = pd.DataFrame(errors).astype(float) * rng.standard_normal((len(rows), len(errors)))
    return rows[list(errors)] + noise, rows[list(errors)] - noise
