"""Data sets of condition means, effects or ranks, which are simulated on the stimuli of separate experiments."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scm.datasets.base import Dataset
from scm.errors import InputError, format_list
from scm.experiment.design import Design
from scm.experiment.simulation import simulate_trials
from scm.models.base import Model
from scm.models.prediction import Prediction
from scm.models.tasks import Task
from scm.parallel import WorkerPool
from scm.remedies import format_setting


@dataclass(frozen=True, eq=False, kw_only=True)
class ConditionDataset(Dataset):
    designs: dict[str, Design]  # keyed by the `simulation` column of `rows`, if present

    def list_stimuli(self) -> list[tuple[pd.DataFrame, Task]]:
        return [(design.trials, design.task) for design in self.designs.values()]

    def predict(self, model: Model, mask: np.ndarray, jobs: int | None, label: str | None = None) -> pd.DataFrame:
        rows, pool = self.rows[mask], WorkerPool(jobs)
        names = rows["simulation"] if "simulation" in rows else pd.Series(next(iter(self.designs)), rows.index)
        groups = list(rows.groupby(names))

        def predict_simulation(group: tuple[str, pd.DataFrame]) -> pd.DataFrame:
            design = self.designs[group[0]]
            outcomes = simulate_trials(design, model, pool.get_jobs_per_task(len(groups)))
            return _align_cells(group[1], _summarize_cells(design, outcomes))

        return pd.concat(pool.map(predict_simulation, groups, label)).loc[rows.index]


def _summarize_cells(design: Design, outcomes: Prediction) -> pd.DataFrame:
    analysis, keys = design.analysis, ["lexicality", *design.by, "soa", "condition"]
    cells = analysis.summarize_conditions(outcomes).rename(columns={"latency": "rt"})
    # A stochastic model has a correct latency even for a stimulus that it is more likely to answer wrongly.
    by_trial = pd.DataFrame({"failures": np.isnan(outcomes.correct_latency), "accuracy": outcomes.expected_accuracy})
    totals = analysis.sum_by_cell(by_trial)
    cells["failures"] = totals["failures"]
    cells["accuracy"] = totals["accuracy"] / analysis.count_trials()
    cells = cells.merge(analysis.compute_priming(outcomes)[[*keys, "effect"]], "left", keys)
    is_control = cells["condition"].isin(set(design.controls.values()) - set(design.controls))
    return cells.assign(effect=cells["effect"].mask(is_control, 0.0))[[*keys, "rt", "accuracy", "effect", "failures"]]


def _align_cells(rows: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """For each of `rows`, the mean of the `cells` that have its labels."""
    row_keys, cell_keys = _build_keys(rows, cells)
    grouped = cells.groupby(cell_keys)
    means = grouped[["rt", "accuracy", "effect"]].mean().assign(failures=grouped["failures"].sum())
    return means.reindex(row_keys).set_axis(rows.index)


def check_cells(rows: pd.DataFrame, design: Design, source: str) -> None:
    """Reject `rows` that the design cannot predict."""
    cells = design.trials[["lexicality", *design.by, "soa", "condition"]].drop_duplicates()
    if "group" in rows and "group" not in cells and rows["group"].nunique() > 1:
        raise InputError(
            f"{source} has groups, which need an experiment ({format_setting('experiment')}) with `by: group`."
        )
    row_keys, cell_keys = _build_keys(rows, cells)
    if len(unmatched := row_keys[~row_keys.isin(cell_keys)]):
        raise InputError(
            f"{source}: the experiment lacks {format_list(unmatched, 3)}. It has {format_list(cell_keys, 5)}."
        )
    if "rt" not in rows and not design.controls:
        raise InputError(f"{source} holds priming, but the experiment has no `control`.")


def _build_keys(rows: pd.DataFrame, cells: pd.DataFrame) -> list[pd.Series]:
    """For both tables, the labels that they share, joined and in lower case."""
    keys = [name for name in ("lexicality", "group", "condition", "soa") if name in rows and name in cells]
    return [table[keys].astype(str).agg("/".join, axis=1).str.casefold() for table in (rows, cells)]
