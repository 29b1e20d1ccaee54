"""`scm fit` as a Python call."""

import json
from collections.abc import Mapping, Sequence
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
from scm.analysis.fit.spec import FitSpec
from scm.datasets.form_priming import compute_form_priming_tau, run_form_priming
from scm.errors import InputError
from scm.evaluation.scale import select_scale
from scm.experiment.design import Design, Experiment, load_design, read_settings
from scm.experiment.simulation import find_misidentifications, report_misidentifications, simulate_trials
from scm.experiment.unused_settings import check_settings, reject_setting
from scm.io.checkpoints import Checkpoints
from scm.io.specs import collect_settings, resolve_spec_path
from scm.io.tables import TableSource
from scm.io.text import compute_sha256
from scm.models.registry import ModelSource, resolve_model
from scm.observations.options import ObservationSpec
from scm.parallel import open_worker_pool
from scm.remedies import use_spec_syntax
from scm.stats.cross_validation import assign_folds

TABLE4 = "table4"

_PATH_KEYS = ("experiment", "observed", "item_table", "model")
_SAMPLES_PER_PARAMETER = 5
_EVALUATIONS_PER_PARAMETER = 25


@dataclass(frozen=True, repr=False)
class FitPlan:
    """A validated fit, whose `spec` has every default filled in."""

    spec: FitSpec
    data: FitData
    inputs: list[Path]

    def to_record(self) -> dict[str, Any]:
        """Return the resolved settings, for run.json."""
        settings = self.spec.model_dump(mode="json", exclude={"experiment", "observed", "item_table"})
        return settings | {"experiments": [design.to_record() for design in self.data.designs]}

    def create_problem(self, resume_in: Path | None, jobs: int) -> Problem:
        """Create the problem, with checkpoints in `resume_in` that are valid only for these data and settings."""
        designs = self.data.designs
        tables = [self.data.labels.assign(observed=self.data.observed[0], accuracy=self.data.observed[1])]
        hashes = [int(pd.util.hash_pandas_object(table).sum()) for table in tables + [d.trials for d in designs]]
        lexicons = [design.lexicon.fingerprint for design in designs]
        digests = [compute_sha256(path) for design in designs for path in design.inputs]
        checkpoints = Checkpoints(resume_in, json.dumps([self.to_record(), hashes, lexicons, digests]))
        return Problem(self.data, self.spec.parameters, self.spec.scale or "none", self.spec.prior, checkpoints, jobs)

    def run(self, jobs: int | None = None, scheduler: str | None = None, resume_in: Path | None = None) -> Fit:
        """Fit the parameters to all observations, and again without each fold."""
        spec = self.spec
        folds = assign_folds(self.data.labels[self.data.fold_key], spec.folds, spec.seed)
        masks = [np.ones(len(folds), bool)]
        if folds.max() > 1:
            masks += [folds != fold for fold in np.unique(folds)]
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

        values = local_problem.decode_point(points[0])
        self._report_misidentifications(values, local_problem.jobs)
        if spec.experiment == [TABLE4]:  # evaluates on held-out conditions
            result.scores["form_priming_tau"] = self._compute_form_priming_taus(values, local_problem.jobs)
        return result

    def _report_misidentifications(self, fitted_values: Mapping[str, object], jobs: int) -> None:
        """Log a warning if the model with `fitted_values` identifies another word than the target in any trial."""
        misidentifications = []
        for design in self.data.designs:
            prediction = simulate_trials(design, design.model.with_parameters(fitted_values), jobs)
            misidentifications += find_misidentifications(design.trials, prediction)
        report_misidentifications(misidentifications, " with the fitted parameters")

    def _compute_form_priming_taus(self, fitted_values: Mapping[str, object], jobs: int) -> pd.Series:
        """Compute tau with the Form Priming Project for the starting parameters, then for `fitted_values`."""
        models = [self.data.designs[0].model.with_parameters(values) for values in ({}, fitted_values)]
        return pd.Series([compute_form_priming_tau(run_form_priming(model, self.spec.seed, jobs)) for model in models])


def fit(
    spec: str | Path | Mapping[str, Any] | None = None,
    *,
    experiment: Experiment | Sequence[Experiment] | None = None,
    observed: TableSource | None = None,
    parameters: Mapping[str, Sequence[float]] | None = None,
    model: ModelSource | None = None,
    folds: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume_in: str | Path | None = None,
    **other_settings: object,
) -> Fit:
    """Fit a model's parameters to human data, and score the fit on held-out observations.

    Parameters
    ----------
    spec
        A YAML file's path, or a dict of its keys. The other arguments replace its keys.
    experiment
        An experiment file's path or a dict of its keys, a list of them, or "table4".
    observed
        The human data: a file, a directory or a DataFrame of trials, means, effects or ranks.
    parameters
        ``[lowest, highest]`` for each parameter to fit.
    model
        A model's name, or a model of your own. The default is the experiment's.
    folds
        The number of folds. The default is 5, and 1 holds out nothing.
    seed
        The seed for the folds and the starting points.
    jobs, scheduler
        The number of cores to use (by default all), or the address of a Dask scheduler.
    resume_in
        A directory for checkpoints, from which an interrupted fit resumes.
    **other_settings
        Any other key of a fit's file, such as `prior`, `scale` or `min_rt`.

    Returns
    -------
    Fit
        The fitted `parameters`, and the tables `estimates`, `predictions`, `scores` and `effects`. Nothing is
        written until `save`.

    Examples
    --------
    >>> import pandas as pd, scm
    >>> primes = {"identity": "12345", "transposed": "13245", "unrelated": "ddddd"}
    >>> result = scm.fit(
    ...     experiment={"stimuli": ["judge", "chair"], "primes": primes, "model": "ltrs"},
    ...     observed=pd.DataFrame({"condition": ["identity", "transposed"], "effect": [45, 30]}),
    ...     parameters={"omega": [0, 60]},
    ...     folds=1,
    ... )
    >>> result.scores["predictions"].tolist()
    ['start', 'fitted']
    """
    settings = collect_settings(locals(), exclude=["spec", "jobs", "scheduler", "resume_in"])
    plan = load_fit({} if spec is None else spec, **settings)
    with TemporaryDirectory() as temporary_directory:  # the folds share their evaluations through a directory
        return plan.run(jobs, scheduler, Path(resume_in or temporary_directory))


def load_fit(spec_source: str | Path | Mapping[str, Any], **settings: object) -> FitPlan:
    """Validate a fit and read its data, before any model runs. `settings` replace the keys of `spec_source`."""
    keys, source, path = read_settings(spec_source, "The fit")
    overrides = FitSpec.normalize_keys(settings, source)
    spec = FitSpec.parse(FitSpec.normalize_keys(keys, source) | overrides, source)
    # Paths are relative to the fit's file, or to the working directory if passed as arguments.
    directories = {key: path.parent if path and key not in overrides else Path() for key in _PATH_KEYS}
    if spec.model:
        spec = spec.model_copy(update={"model": resolve_model(spec.model, directories["model"])})
    with use_spec_syntax(spec_source):
        data = _load_data(spec, source, directories)
    model = data.designs[0].model
    bounds = _validate_bounds(spec.parameters, data.designs, source)
    defaults = {
        "name": spec.name or (path.stem if path else COMMAND),
        "parameters": bounds,
        "scale": spec.scale or select_scale(model, data.measure),
        "samples": _SAMPLES_PER_PARAMETER * len(bounds) if spec.samples is None else spec.samples,
        "evaluations": spec.evaluations or _EVALUATIONS_PER_PARAMETER * (len(bounds) + 1),
    }
    inputs = [*filter(None, [path]), *data.inputs, *(file for design in data.designs for file in design.inputs)]
    return FitPlan(spec.model_copy(update=defaults), data, list(dict.fromkeys(inputs)))


def _validate_bounds(
    parameters: dict[str, list[float]], designs: Sequence[Design], source: object
) -> dict[str, list[float]]:
    """Return the bounds in `parameters` by canonical name. Raise InputError unless `designs` can be fitted in them."""
    model = designs[0].model
    if any((design.model.name, design.model.parameters) != (model.name, model.parameters) for design in designs):
        raise InputError(f"{source}: the experiments must have the same model and parameters.")
    if not model.parameter_class.model_fields:
        raise InputError(f"{source}: the model {model.name} has no parameters to fit.")
    bounds = model.parameter_class.normalize_keys(parameters, f"{source}: parameters")
    for name in bounds:
        if type(model.parameters.to_dict()[name]) not in (int, float):
            raise InputError(f"{source}: '{name}' is a switch or a choice, which cannot be fitted; try `scm sweep`.")
    for design, bound_index in product(designs, (0, 1)):
        design.model.with_parameters(
            {name: pair[bound_index] for name, pair in bounds.items()}, f"{source}: parameters"
        )
    return bounds


def _load_data(spec: FitSpec, source: object, directories: Mapping[str, Path]) -> FitData:
    def resolve_path(key: str, value: Any) -> Any:
        return resolve_spec_path(directories[key], str(value)) if isinstance(value, str | Path) else value

    if (spec.experiment == [TABLE4]) != (spec.observed is None):
        raise InputError(f"{source}: give a file as `observed`, or omit it with `experiment: {TABLE4}`.")
    if spec.observed is None:
        spec.reject_options([*ObservationSpec.model_fields, "similarity_range"], f"{TABLE4} has built-in observations")
        return load_table4(spec)
    overrides = {"model": spec.model} if spec.model else {}
    designs = [
        load_design(resolve_path("experiment", entry), overrides, directories["experiment"])
        for entry in spec.experiment
    ]
    for design in designs:
        check_settings(design, is_sampled=True)  # the effect of cleaning is predicted from sampled trials
    if spec.item_table:
        spec = spec.model_copy(update={"item_table": resolve_path("item_table", spec.item_table)})
    return load_observed(resolve_path("observed", spec.observed), designs, spec)
