"""`scm sweep` as a Python call."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from scm import limits
from scm.analysis.plottable_table import PlottableTable
from scm.errors import InputError, format_list, format_suggestion
from scm.experiment.design import SETTABLE_KEYS, Design, Experiment, ExperimentSource, load_design, read_settings
from scm.experiment.simulation import find_misidentifications, report_misidentifications, simulate_trials
from scm.experiment.spec import ExperimentSpec, Name
from scm.experiment.summary import MODEL_ERROR, append_columns, tabulate_conditions, tabulate_priming
from scm.experiment.unused_settings import check_settings, reject_setting
from scm.io.display import draw_figure
from scm.io.specs import Spec, collect_settings, resolve_spec_path, to_list
from scm.models.base import Model
from scm.models.registry import format_model_source
from scm.models.reliability import INTERVAL_COLUMNS, UNTESTED, report_untested
from scm.parallel import open_worker_pool

COMMAND = "sweep"


class StepsSpec(Spec):
    """An axis of equally spaced values."""

    start: float = Field(alias="from")
    to: float
    steps: int = Field(ge=2, le=limits.GRID_POINTS)

    def to_values(self, is_integer: bool) -> list[str]:
        """List the distinct values as text, which each parameter parses as its own type."""
        values = np.linspace(self.start, self.to, self.steps)
        return list(dict.fromkeys(f"{value:.10g}" for value in (values.round() if is_integer else values)))


class SweepSpec(Spec):
    """The settings of a sweep file."""

    name: Name | None = None
    experiment: str | Path | dict[str, Any]
    grid: dict[str, Any]  # a list of values or a StepsSpec for each key

    @field_validator("experiment", mode="before")
    @classmethod
    def _convert_result(cls, value: object) -> object:
        return value.to_experiment() if isinstance(value, ExperimentSource) else value

    @field_validator("grid")
    @classmethod
    def _parse_axes(cls, raw_grid: dict[str, Any]) -> dict[str, Any]:
        grid: dict[str, Any] = {}
        for key, axis in raw_grid.items():
            name = key.lower().replace("-", "_")
            values = to_list(axis)
            is_invalid = not values or any(value is None or isinstance(value, list | dict) for value in values)
            if name in grid or (is_invalid and not isinstance(axis, dict)):
                raise ValueError(f"give '{name}' once, with a list of values or with `from`, `to` and `steps`.")
            grid[name] = StepsSpec.parse(axis, key) if isinstance(axis, dict) else list(dict.fromkeys(values))
        point_count = math.prod(axis.steps if isinstance(axis, StepsSpec) else len(axis) for axis in grid.values())
        if not grid or point_count > limits.GRID_POINTS:
            raise ValueError(f"has {point_count if grid else 0:,} points; the limit is 1 to {limits.GRID_POINTS:,}.")
        return grid


class _PointTask(NamedTuple):
    """What to run at one point of the grid."""

    design_index: int
    parameters: dict[str, Any]


class _PointResult(NamedTuple):
    """The priming effects or condition means at one point of the grid."""

    table: pd.DataFrame
    misidentifications: list[str]


@dataclass(frozen=True, repr=False)
class Sweep:
    """A validated grid, ready to run."""

    name: str
    points: pd.DataFrame
    designs: list[Design]
    tasks: list[_PointTask]
    inputs: list[Path]

    def run(self, jobs: int | None = None, scheduler: str | None = None) -> pd.DataFrame:
        """Simulate every point, and return their tables with a column for each key of the grid."""
        with open_worker_pool(jobs, scheduler) as pool:
            run_point = partial(_run_point, self.designs, pool.get_jobs_per_task(len(self.tasks)))
            tables, misidentifications = zip(*pool.map(run_point, self.tasks, "Grid"), strict=True)
        affected_count = sum(map(bool, misidentifications))
        report_misidentifications(
            [trial for point in misidentifications for trial in point], f", at {affected_count} of the grid's points,"
        )
        self._check_axes(tables)
        self._report_untested(tables)
        results = pd.concat(tables, ignore_index=True)
        points = self.points.loc[self.points.index.repeat(list(map(len, tables)))].reset_index(drop=True)
        return pd.concat([points, results.drop(columns=points.columns, errors="ignore")], axis=1)

    def _check_axes(self, tables: Sequence[pd.DataFrame]) -> None:
        """Raise InputError if all values of a grid key give the same results. `tables` has one entry per point."""
        results = [
            table.drop(columns=["soa", MODEL_ERROR, *INTERVAL_COLUMNS, UNTESTED], errors="ignore").to_csv(index=False)
            for table in tables
        ]
        points = self.points.astype(str)
        for key in points.columns[points.nunique() > 1]:
            other_values = [tuple(row) for row in points.drop(columns=key).to_numpy()]
            if len(set(zip(other_values, results, strict=True))) == len(set(other_values)):
                reject_setting(key, f"in the grid: its values ({format_list(points[key].unique())}) give equal results")

    def _report_untested(self, tables: Sequence[pd.DataFrame]) -> None:
        models = {design.model.name: design.model for design in self.designs}
        labels: dict[str, list[str]] = {name: [] for name in models}
        for (design_index, _), table in zip(self.tasks, tables, strict=True):
            labels[self.designs[design_index].model.name].extend(table[UNTESTED])
        for name, model in models.items():
            report_untested(model, labels[name])

    def to_record(self) -> dict[str, Any]:
        """Return the settings for run.json."""
        first = self.designs[0].to_record()
        grid = {name: values.unique().tolist() for name, values in self.points.items()}
        return {"name": self.name, "seed": first["seed"], "grid": grid, "experiment": first}


def sweep(
    spec: str | Path | Mapping[str, Any] | ExperimentSource | None = None,
    *,
    experiment: Experiment | ExperimentSource | None = None,
    grid: Mapping[str, object] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> PlottableTable:
    """Run an experiment at each point of a grid of parameters, SOAs or models.

    Parameters
    ----------
    spec
        A sweep file's path, a dict of its keys, or the result of `scm.design` or `scm.simulate`. The other
        arguments replace its keys.
    experiment
        An experiment file's path, a dict of its keys, or one of those results.
    grid
        For each parameter or setting, a list of values, or a dict with `from`, `to` and `steps`.
    jobs
        The number of cores to use. The default is all.
    scheduler
        The address of a Dask scheduler whose workers run the points.

    Returns
    -------
    pandas.DataFrame
        The priming effects at each point, or without a control the condition means. It has `save` and `plot`.

    Examples
    --------
    >>> experiment = {"stimuli": ["judge", "chair"], "primes": {"transposed": "12435", "unrelated": "ddddd"}}
    >>> effects = scm.sweep(experiment=experiment, grid={"soa": [30, 60]})
    """
    settings = collect_settings(locals(), exclude=("spec", "jobs", "scheduler"))
    if isinstance(spec, ExperimentSource):
        spec = {"experiment": spec}
    if isinstance(experiment, str | Path):
        settings["experiment"] = Path(experiment).absolute()  # not relative to the sweep file
    plan = load_sweep(spec or {}, **settings)
    results = plan.run(jobs, scheduler)
    table = PlottableTable.from_frame(results, COMMAND, plan.to_record(), plan.inputs, "sweep.csv")
    return table.attach_figure(partial(draw_figure, "scm.report.sweep:plot_sweep", results, list(plan.points.columns)))


def load_sweep(spec_source: str | Path | Mapping[str, Any], **settings: object) -> Sweep:
    """Validate a sweep, and load the experiment of each point. `settings` replace the keys of `spec_source`."""
    keys, source, path = read_settings(spec_source, "The sweep")
    given_keys = SweepSpec.normalize_keys(keys, source) | settings
    spec = SweepSpec.parse(given_keys, source)
    directory = path.parent if path else Path()
    if isinstance(given_keys["experiment"], ExperimentSource) and isinstance(spec.experiment, dict):
        # A simulation may have sampled participants, which its predicted effects do not depend on.
        spec.experiment.pop("participants", None)
        spec.experiment.pop("counterbalance", None)
    experiment = (
        spec.experiment if isinstance(spec.experiment, dict) else resolve_spec_path(directory, str(spec.experiment))
    )
    if isinstance(experiment, dict) and ExperimentSpec.normalize_keys(experiment, source).get("participants"):
        reject_setting("participants", "in a sweep, which samples no trials")
    designs: dict[tuple[Any, ...], tuple[int, Design]] = {}

    def get_design(point: Mapping[str, Any]) -> tuple[int, Design]:
        settings = {key: value for key, value in point.items() if key in SETTABLE_KEYS}
        if (key := tuple(settings.values())) not in designs:
            designs[key] = len(designs), load_design(experiment, None, directory, **settings)
            check_settings(designs[key][1])
            if sum(len(design.trials) for _, design in designs.values()) > limits.TRIALS:
                raise InputError(
                    f"{source}: the grid's distinct experiments exceed the limit of {limits.TRIALS:,} trials."
                )
        return designs[key]

    first_point = {name: _expand_axis(axis, is_integer=True)[0] for name, axis in spec.grid.items()}
    grid = _expand_grid(spec.grid, get_design(first_point)[1].model, source)
    points = []
    tasks = []
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        index, design = get_design(point)
        overrides = {key: value for key, value in point.items() if key not in SETTABLE_KEYS}
        parameters = design.model.with_parameters(overrides, f"{source}: grid").parameters
        resolved = vars(design.spec) | parameters.to_dict() | {"soa": design.trials["soa"].max()}
        resolved["model"] = format_model_source(design.spec.model)
        verbatim_keys = ("vocabulary", "control", "letter_similarity")
        points.append({name: point[name] if name in verbatim_keys else resolved[name] for name in point})
        tasks.append(_PointTask(index, parameters.to_dict()))
    loaded_designs = [design for _, design in designs.values()]
    inputs = dict.fromkeys([*filter(None, [path]), *(file for design in loaded_designs for file in design.inputs)])
    return Sweep(
        spec.name or (path.stem if path else COMMAND), pd.DataFrame(points), loaded_designs, tasks, list(inputs)
    )


def _expand_axis(axis: StepsSpec | list[Any], is_integer: bool) -> list[Any]:
    return axis.to_values(is_integer) if isinstance(axis, StepsSpec) else axis


def _expand_grid(grid: dict[str, Any], model: Model, source: object) -> dict[str, list[Any]]:
    defaults = model.parameters.to_dict()
    valid_keys = [*defaults, *(key for key in SETTABLE_KEYS if key != "participants")]
    if unknown := [name for name in grid if name not in valid_keys]:
        raise InputError(f"{source}: grid: unknown key '{unknown[0]}'. {format_suggestion(unknown[0], valid_keys)}")
    return {
        name: _expand_axis(axis, name in SETTABLE_KEYS or type(defaults[name]) is int) for name, axis in grid.items()
    }


def _run_point(designs: list[Design], jobs: int, task: _PointTask) -> _PointResult:
    design = designs[task.design_index]
    model = design.model.with_parameters(task.parameters)
    outcomes = simulate_trials(design, model, jobs)
    tabulate = tabulate_priming if design.controls else tabulate_conditions
    table = tabulate(design, model, outcomes)
    units = np.full(len(table), model.unit, dtype=object)
    return _PointResult(append_columns(table, {"unit": units}), find_misidentifications(design.trials, outcomes))
