"""Data sets of condition means, effects or ranks, which are simulated on the stimuli of separate experiments."""

from dataclasses import dataclass, replace
from functools import cached_property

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
    """A value for each condition. A row's effect is against its `control` if it has one, or else its design's."""

    designs: dict[str, Design]  # keyed by the `simulation` column of `rows`, or by "" if there is no such column

    def list_stimuli(self) -> list[tuple[pd.DataFrame, Task]]:
        """List each design's trials with its task."""
        return [(design.trials, design.task) for design in self.designs.values()]

    def list_controls(self) -> pd.Series:
        """Return each row's control, or "" if its condition has none."""
        controls = pd.Series("", self.rows.index, dtype=object)
        for name, rows in self._group_by_design(self.rows):
            by_condition = {key.casefold(): control for key, control in self.designs[name].controls.items()}
            controls[rows.index] = rows["condition"].str.casefold().map(by_condition).fillna("")
        if "control" in self.rows:
            return self.rows["control"].mask(self.rows["control"] == "", controls)
        return controls

    def predict(self, model: Model, mask: np.ndarray, jobs: int | None, label: str | None = None) -> pd.DataFrame:
        """Simulate the designs of the rows in `mask`, and return each row's rt, accuracy, effect and failures."""
        selected_rows = self.rows[mask]
        groups = self._group_by_design(selected_rows)
        pool = WorkerPool(jobs)

        def predict_simulation(group: tuple[str, pd.DataFrame]) -> pd.DataFrame:
            name, rows = group
            design = self.designs[name]
            prediction = simulate_trials(design, model, pool.get_jobs_per_task(len(groups)))
            if "control" not in rows:
                return _align_cells(rows, _summarize_cells(design, prediction))
            return pd.concat(
                _align_cells(control_rows, _summarize_cells(self._designs_by_control.get(control, design), prediction))
                for control, control_rows in rows.groupby("control")
            )

        return pd.concat(pool.map(predict_simulation, groups, label)).loc[selected_rows.index]

    def _group_by_design(self, rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
        if "simulation" in rows:
            return list(rows.groupby("simulation"))
        return [(name, rows) for name in self.designs]

    @cached_property
    def _designs_by_control(self) -> dict[str, Design]:
        """For each value of the column `control`, the design in which it is the control of its rows' conditions."""
        (design,) = self.designs.values()
        spellings = {name.casefold(): name for name in design.trials["condition"].unique()}
        designs = {}
        for control, conditions in self.rows[self.rows["control"] != ""].groupby("control")["condition"]:
            controls = {spellings[condition.casefold()]: spellings[control.casefold()] for condition in conditions}
            designs[control] = replace(design, controls=controls)
        return designs


def _summarize_cells(design: Design, prediction: Prediction) -> pd.DataFrame:
    """Tabulate each cell's rt, accuracy, effect and failures. A control's own effect is 0."""
    analysis = design.analysis
    keys = ["lexicality", *design.by, "soa", "condition"]
    cells = analysis.summarize_conditions(prediction).rename(columns={"latency": "rt"})
    # A stochastic model has a correct latency even for a stimulus that it is more likely to answer wrongly.
    by_trial = pd.DataFrame(
        {"failures": np.isnan(prediction.correct_latency), "accuracy": prediction.expected_accuracy}
    )
    totals = analysis.sum_by_cell(by_trial)
    cells["failures"] = totals["failures"]
    cells["accuracy"] = totals["accuracy"] / analysis.count_trials()
    cells = cells.merge(analysis.compute_priming(prediction)[[*keys, "effect"]], "left", keys)
    is_control = cells["condition"].isin(set(design.controls.values()) - set(design.controls))
    return cells.assign(effect=cells["effect"].mask(is_control, 0.0))[[*keys, "rt", "accuracy", "effect", "failures"]]


def _align_cells(rows: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """Return, for each of `rows`, the mean of the `cells` that have its labels."""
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
    """Return, for both tables, the labels that they share, joined and in lower case."""
    keys = [
        name for name in ("lexicality", "group", "trial_type", "condition", "soa") if name in rows and name in cells
    ]
    return [table[keys].astype(str).agg("/".join, axis=1).str.casefold() for table in (rows, cells)]
