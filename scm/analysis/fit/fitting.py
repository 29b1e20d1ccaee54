"""`scm fit` as a Python call."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from scm.analysis.fit.data import FitData, load_observed, load_table4
from scm.analysis.fit.results import COMMAND, Fit, summarize_fit
from scm.analysis.fit.search import Problem
from scm.analysis.fit.spec import FitSpec, Scale
from scm.datasets.form_priming import compute_form_priming_tau, run_form_priming
from scm.errors import InputError
from scm.experiment.design import load_design, read_settings
from scm.experiment.simulation import find_misidentifications, report_misidentifications, simulate_trials
from scm.experiment.unused_settings import check_settings, reject_setting
from scm.io.checkpoints import Checkpoints
from scm.io.specs import resolve_spec_path
from scm.io.text import compute_sha256
from scm.models.registry import resolve_model
from scm.observations.options import ObservationSpec
from scm.parallel import open_worker_pool
from scm.remedies import use_spec_syntax
from scm.stats.cross_validation import assign_folds

TABLE4 = "table4"

_SAMPLES_PER_PARAMETER, _EVALUATIONS_PER_PARAMETER = 5, 25


@dataclass(frozen=True, repr=False)
class FitPlan:
    """A validated fit, whose `spec` has every default filled in."""

    spec: FitSpec
    data: FitData
    inputs: list[Path]

    def to_record(self) -> dict[str, Any]:
        settings = self.spec.model_dump(mode="json", exclude={"experiment", "observed", "item_table"})
        return settings | {"experiments": [design.to_record() for design in self.data.designs]}

    def create_problem(self, resume_in: Path | None, jobs: int) -> Problem:
        designs = self.data.designs
        tables = [self.data.labels.assign(observed=self.data.observed[0], accuracy=self.data.observed[1])]
        hashes = [int(pd.util.hash_pandas_object(table).sum()) for table in tables + [d.trials for d in designs]]
        lexicons = [design.lexicon.fingerprint for design in designs]
        digests = [compute_sha256(path) for design in designs for path in design.inputs]
        checkpoints = Checkpoints(resume_in, json.dumps([self.to_record(), hashes, lexicons, digests]))
        return Problem(self.data, self.spec.parameters, self.spec.scale or "none", self.spec.prior, checkpoints, jobs)

    def run(self, jobs: int | None = None, scheduler: str | None = None, resume_in: Path | None = None) -> Fit:
        spec = self.spec
        folds = assign_folds(self.data.labels[self.data.fold_key], spec.folds, spec.seed)
        masks = [np.ones(len(folds), bool)] + [folds != fold for fold in np.unique(folds) if folds.max() > 1]
        with open_worker_pool(jobs, scheduler) as workers:
            # Cluster workers may have no access to `resume_in`, so only completed tasks are checkpointed.
            local_problem = self.create_problem(resume_in, workers.jobs)
            worker_problem = self.create_problem(
                None if scheduler else resume_in, workers.get_jobs_per_task(len(masks))
            )
            if unused_name := local_problem.find_unused_parameter():
                reject_setting(unused_name, "on the prediction of any observation, so it cannot be fitted")
            starts = local_problem.sample_starts(spec.samples or 0, spec.seed)
            sampled = local_problem.checkpoints.map(workers, worker_problem.predict, list(starts), "Sample")
            tasks = [(is_training, local_problem.select_start(starts, sampled, is_training)) for is_training in masks]
            points = local_problem.checkpoints.map(
                workers, partial(worker_problem.minimize_cost, spec.evaluations or 1), tasks, "Fits"
            )
        result = summarize_fit(local_problem, folds, points, self.to_record(), self.inputs)

        values, misidentifications = local_problem.decode_point(points[0]), []
        for design in self.data.designs:
            outcomes = simulate_trials(design, design.model.with_parameters(values), local_problem.jobs)
            misidentifications += find_misidentifications(design.trials, outcomes)
        report_misidentifications(misidentifications, " with the fitted parameters")
        if spec.experiment == [TABLE4]:  # evaluates on held-out conditions
            models = [self.data.designs[0].model.with_parameters(changes) for changes in ({}, values)]
            taus = [
                compute_form_priming_tau(run_form_priming(model, spec.seed, local_problem.jobs)) for model in models
            ]
            result.scores["form_priming_tau"] = pd.Series(taus)
        return result


def fit(
    spec: str | Path | Mapping[str, Any],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume_in: str | Path | None = None,
) -> Fit:
    """Fit a model's parameters to human data. Checkpoints are stored in the directory `resume_in`."""
    with TemporaryDirectory() as temporary_directory:  # the folds share their evaluations through a directory
        return load_fit(spec).run(jobs, scheduler, Path(resume_in or temporary_directory))


def load_fit(spec_source: str | Path | Mapping[str, Any]) -> FitPlan:
    keys, source, path = read_settings(spec_source, "The fit")
    spec = FitSpec.parse(keys, source)
    if spec.model:
        spec = spec.model_copy(update={"model": resolve_model(spec.model, path.parent if path else Path())})
    with use_spec_syntax(spec_source):
        data = _load_data(spec, source, path.parent if path else Path())
    model = data.designs[0].model
    if any((design.model.name, design.model.parameters) != (model.name, model.parameters) for design in data.designs):
        raise InputError(f"{source}: the experiments must have the same model and parameters.")
    if not model.parameter_class.model_fields:
        raise InputError(f"{source}: the model {model.name} has no parameters to fit.")
    bounds = model.parameter_class.normalize_keys(spec.parameters, f"{source}: parameters")
    for name in bounds:
        if type(model.parameters.to_dict()[name]) not in (int, float):
            raise InputError(f"{source}: '{name}' is a switch or a choice, which cannot be fitted; try `scm sweep`.")
    for design, bound_index in product(data.designs, (0, 1)):
        design.model.with_parameters(
            {name: pair[bound_index] for name, pair in bounds.items()}, f"{source}: parameters"
        )
    defaults = {
        "name": spec.name or (path.stem if path else COMMAND),
        "parameters": bounds,
        "scale": spec.scale or _select_scale(data),
        "samples": _SAMPLES_PER_PARAMETER * len(bounds) if spec.samples is None else spec.samples,
        "evaluations": spec.evaluations or _EVALUATIONS_PER_PARAMETER * (len(bounds) + 1),
    }
    inputs = [*filter(None, [path]), *data.inputs, *(file for design in data.designs for file in design.inputs)]
    return FitPlan(spec.model_copy(update=defaults), data, list(dict.fromkeys(inputs)))


def _load_data(spec: FitSpec, source: object, base_directory: Path) -> FitData:
    def resolve_path(value: Any) -> Any:
        return resolve_spec_path(base_directory, str(value)) if isinstance(value, str | Path) else value

    if (spec.experiment == [TABLE4]) != (spec.observed is None):
        raise InputError(f"{source}: give a file as `observed`, or omit it with `experiment: {TABLE4}`.")
    if spec.observed is None:
        spec.reject_options(ObservationSpec.model_fields, f"{TABLE4} has built-in observations")
        return load_table4(spec)
    overrides = {"model": spec.model} if spec.model else {}
    designs = [load_design(resolve_path(entry), overrides, base_directory) for entry in spec.experiment]
    for design in designs:
        check_settings(design, is_sampled=True)  # the effect of cleaning is predicted from sampled trials
    if spec.item_table:
        spec = spec.model_copy(update={"item_table": resolve_path(spec.item_table)})
    return load_observed(resolve_path(spec.observed), designs, spec)


def _select_scale(data: FitData) -> Scale:
    """Select the minimal scale for the model's unit. For effects, one cycle equals one millisecond."""
    model = data.designs[0].model
    if data.measure == "effect" and model.unit in ("ms", "cycles"):
        return "none"
    if data.measure == "latency" and model.unit == "ms":
        return "none" if "rt" in model.measures else "offset"
    return "linear"
