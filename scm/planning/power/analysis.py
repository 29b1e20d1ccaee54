"""The Python API of `scm power`."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.experiment.design import Design, Experiment, ExperimentSource, load_design, read_settings
from scm.experiment.unused_settings import check_model_settings, check_stimulus_settings, reject_setting
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.io.specs import collect_settings, resolve_spec_path
from scm.io.tables import TableSource
from scm.models.base import predict_trials
from scm.models.effect_errors import load_effect_errors
from scm.models.prediction import Prediction
from scm.models.reliability import UNTESTED, report_untested
from scm.planning.power.contrasts import Contrast, Layout, build_layout, find_contrasts
from scm.planning.power.curves import PowerFunction
from scm.planning.power.effects import (
    DEFAULT_MODEL,
    check_prediction,
    is_predicted,
    predicts_milliseconds,
    resolve_effect,
)
from scm.planning.power.intervals import compute_interval_columns
from scm.planning.power.pilot import Pilot, read_pilot
from scm.planning.power.spec import MAX_PARTICIPANTS, PowerSpec, parse_power_spec
from scm.planning.power.variance import (
    VarianceModel,
    estimate_pilot_variance,
    get_default_variance,
    report_default_components,
)
from scm.remedies import use_spec_syntax
from scm.stats.power import Interval

log = logging.getLogger(__name__)

COMMAND = "power"
FILES = (
    "power.csv",
    "sample_size.csv",
    "curve.csv",
    "variance.csv",
    "cleaning.csv",
    "reading.csv",
    "effects.csv",
    "variance_cleaning.csv",
)
MAX_ROWS = 50_000

_DEFAULT_PARTICIPANTS = (20, 40, 60, 80)
_CURVE_POINTS = 40
_CURVE_MARGIN = 1.25  # a curve extends to this multiple of the required participant count,
_MAX_CURVE_EXTENSION = 10  # but not beyond this multiple of the grid's largest count
_MIN_COEFFICIENT = 1e-9  # a variance component with a smaller coefficient does not enter a contrast
_MODEL_KEYS = ("parameters", "population", "letter_similarity")


@dataclass(frozen=True, repr=False)
class PowerAnalysis(PlottableResult):
    """The power of each test by the numbers of participants and items, and the sample sizes that suffice."""

    displayed_tables = ("sample_size", "power")
    plot_function = "scm.report.power_figure:plot_power_curves"

    power: pd.DataFrame
    sample_size: pd.DataFrame
    curve: pd.DataFrame
    variance: pd.DataFrame
    cleaning: pd.DataFrame | None  # of the pilot
    reading: pd.DataFrame | None  # of the pilot
    effects: pd.DataFrame | None  # people's priming in the pilot
    variance_cleaning: pd.DataFrame | None  # the pilot's trials that the variances leave out
    settings: dict[str, Any]
    inputs: list[Path]

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write the tables, the run record and the `extra` files to the directory `out`."""
        frames = {name: getattr(self, Path(name).stem) for name in FILES}
        tables = {name: frame for name, frame in frames.items() if frame is not None and not frame.empty}
        write_results(Path(out), COMMAND, {**tables, **(extra or {})}, self.settings, self.inputs)

    def __repr__(self) -> str:
        return f"<PowerAnalysis '{self.settings['name']}' with the tables power, sample_size, curve, variance>"


@dataclass(frozen=True, repr=False)
class PowerPlan:
    """A validated power file with its experiment and variance components, before any model runs."""

    name: str
    spec: PowerSpec
    design: Design
    layout: Layout
    variance: VarianceModel
    pilot: Pilot | None
    inputs: list[Path]
    source: object

    def run(self, jobs: int | None = None) -> PowerAnalysis:
        """Compute the power of every contrast."""
        spec = self.spec
        model = self.design.model
        contrasts = find_contrasts(self.layout, self._predict_trials(jobs), self.source)
        participants = self._resolve_participant_counts()
        items = spec.items or [self.layout.item_count]
        self._check_grid(contrasts, participants, items)
        self._check_settings(contrasts)
        untested_labels = [
            check_prediction(contrast, self.design, self.source) if is_predicted(contrast, spec) else ""
            for contrast in contrasts
        ]
        report_untested(model, untested_labels)
        has_predictions = any(is_predicted(contrast, spec) for contrast in contrasts)
        effect_error = spec.effect_error
        if effect_error is None and has_predictions and model.name in load_effect_errors():
            effect_error = load_effect_errors()[model.name].rmse
        functions = [
            PowerFunction(
                contrast, resolve_effect(contrast, spec, self.source), effect_error, self.variance, spec.alpha
            )
            for contrast in contrasts
        ]
        grids = []
        sample_sizes = []
        curves = []
        for function, label in zip(functions, untested_labels, strict=True):
            columns: dict[str, str | float] = {}
            if self.layout.is_primed and is_predicted(function.contrast, spec):
                columns = compute_interval_columns(function.contrast, self.design, label)
            columns[UNTESTED] = label
            grids.append(function.tabulate_power(participants, items).assign(**columns))
            sample_sizes.append(function.tabulate_sample_sizes(items, spec.target_power).assign(**columns))
            curve_participants = self._choose_curve_participants(participants, sample_sizes[-1]["participants"])
            curves.append(function.tabulate_power(curve_participants, items).assign(**columns))
        settings = spec.model_dump(mode="json", exclude={"experiment": True, "pilot": {"source", "item_table"}}) | {
            "name": self.name,
            "seed": self.design.spec.seed,
            "participants": participants,
            "items": items,
            "lexicality": self.layout.lexicality,
            "counterbalance": self.layout.is_counterbalanced,
            "lists": self.layout.list_count,
            "predicted_by": model.name if has_predictions else None,
            "effect_error": effect_error,
            "lost_trials": self.variance.lost_trials,
            "experiment": self.design.to_record(),
        }
        grid, sample_size, curve = (pd.concat(tables, ignore_index=True) for tables in (grids, sample_sizes, curves))
        pilot = self.pilot
        return PowerAnalysis(
            power=grid,
            sample_size=sample_size,
            curve=curve,
            variance=self.variance.to_frame(),
            cleaning=pilot.dataset.cleaning if pilot else None,
            reading=pilot.reading if pilot else None,
            effects=pilot.dataset.effects if pilot else None,
            variance_cleaning=pilot.variance_cleaning if pilot else None,
            settings=settings,
            inputs=self.inputs,
        )

    def _check_settings(self, contrasts: list[Contrast]) -> None:
        """Reject an `effect` or `sd` that enters no contrast, and report the components that a pilot lacks."""
        spec = self.spec
        is_overridden = spec.group_difference is not None and all(contrast.compares_groups for contrast in contrasts)
        if spec.effect is not None and is_overridden:
            reject_setting("effect", "beside `group_difference`, which sets every contrast of this experiment")
        used_names: set[str] = set()
        for contrast in contrasts:
            coefficients = contrast.compute_coefficients(participants=1, items=1, lost_fraction=0)
            used_names.update(name for name, coefficient in coefficients.items() if coefficient > _MIN_COEFFICIENT)
        # A fitted mixed model's whole set of SDs is accepted, although a design uses only some.
        if spec.sd.model_fields_set and not spec.sd.model_fields_set & used_names:
            reject_setting("sd", f"on these contrasts, which depend on {format_list(sorted(used_names))} only")
        if spec.pilot:
            report_default_components(self.variance, used_names)

    def _predict_trials(self, jobs: int | None) -> Prediction:
        """Return the model's outcomes, or placeholders if `effect` is specified."""
        trials = self.design.trials.loc[self.layout.trials.index].reset_index(drop=True)
        if self.spec.effect is not None:
            return Prediction(latency=np.zeros(len(trials)))
        return predict_trials(self.design.model, trials, self.design.task, jobs, "Trials")

    def _resolve_participant_counts(self) -> list[int]:
        """Return the power file's counts, or else the experiment's, or else defaults that fill every list equally."""
        if self.spec.participants:
            return self.spec.participants
        experiment_count = self.design.spec.participants
        if experiment_count and experiment_count > 1:
            return [experiment_count]
        list_count = self.layout.list_count
        return sorted({list_count * math.ceil(count / list_count) for count in _DEFAULT_PARTICIPANTS})

    def _check_grid(self, contrasts: list[Contrast], participants: list[int], items: list[int]) -> None:
        """Raise InputError if the grid is too large, or if `contrasts` cannot be tested as specified."""
        list_count = self.layout.list_count
        row_count = len(contrasts) * len(items) * (len(participants) + _CURVE_POINTS)
        if row_count > MAX_ROWS:
            raise InputError(
                f"{self.source}: the grid and its curves have {row_count:,} rows; the limit is {MAX_ROWS:,}."
            )
        if self.spec.group_difference is not None and not any(contrast.compares_groups for contrast in contrasts):
            raise InputError(
                f"{self.source}: group_difference is set, but the experiment compares no groups with `by`."
            )
        for contrast in contrasts:
            if contrast.compute_item_df(items[0]) < 1:
                raise InputError(
                    f"{self.source}: items: {items[0]} targets leave no degrees of freedom to test "
                    f"'{contrast.condition}' against '{contrast.control}' (group {contrast.group}). Give more `items`."
                )
        if participants[0] < list_count:
            log.warning("%d participants do not fill the %d lists of the Latin square.", participants[0], list_count)

    def _choose_curve_participants(self, grid: list[int], required_counts: pd.Series) -> list[int]:
        """Return `grid` and multiples of the list count, up to a margin beyond the largest of `required_counts`."""
        step = self.layout.list_count
        extended_counts = (_CURVE_MARGIN * required_counts.dropna()).clip(upper=_MAX_CURVE_EXTENSION * grid[-1])
        max_count = min(max([grid[-1], *extended_counts]), MAX_PARTICIPANTS)
        multiples = np.ceil(np.linspace(2, max_count, _CURVE_POINTS) / step).astype(int)
        return sorted({*grid, *(multiples * step).tolist()})


def power(
    spec: Experiment | ExperimentSource | None = None,
    *,
    experiment: Experiment | ExperimentSource | None = None,
    participants: int | Sequence[int] | None = None,
    items: int | Sequence[int] | None = None,
    effect: float | Mapping[str, object] | None = None,
    pilot: TableSource | Mapping[str, object] | None = None,
    alpha: float | None = None,
    target_power: float | None = None,
    jobs: int | None = None,
    **other_settings: object,
) -> PowerAnalysis:
    """Find how many participants and items a study needs.

    Parameters
    ----------
    spec
        A power file's path, a dict of its keys, or the result of `scm.design` or `scm.simulate`. The other
        arguments replace its keys.
    experiment
        An experiment file's path, a dict of its keys, or one of those results.
    participants, items
        The numbers of participants and of targets for which to compute the power.
    effect
        The true effect in ms, for all conditions or for each. By default the model predicts it.
    pilot
        A file, directory or DataFrame of trials from which to estimate the variances.
    alpha
        The significance level. The default is 0.05.
    target_power
        The power that the sample sizes reach. The default is 0.8.
    jobs
        The number of cores to use. The default is all.
    **other_settings
        Any other key of a power file or an experiment file, such as `sd` or `stimuli`.

    Returns
    -------
    PowerAnalysis
        The tables `power`, `sample_size`, `curve` and `variance`. Nothing is written until its `save`.

    Examples
    --------
    >>> study = scm.design(groups={"count": 8, "length": 5}, primes={"transposed": "12435", "unrelated": "ddddd"})
    >>> sample_sizes = scm.power(study, effect=30, items=[40, 80]).sample_size
    """
    settings = collect_settings(locals(), exclude=("spec", "jobs"))
    if isinstance(spec, ExperimentSource):
        spec = {"experiment": spec.to_experiment()}
    if isinstance(experiment, ExperimentSource):
        settings["experiment"] = experiment.to_experiment()
    return load_power_plan(spec or {}, **settings).run(jobs)


def load_power_plan(spec_source: Experiment, **settings: Any) -> PowerPlan:
    """Read and validate a power file, its experiment and its pilot data. `settings` replace the file's keys."""
    keys, source, path = read_settings(spec_source, "The power analysis")
    spec, inline_keys = parse_power_spec(keys, settings, source)
    directory = path.parent if path else Path()
    # Paths are relative to the spec file, or to the working directory if passed as arguments.
    experiment_directory = Path() if "experiment" in settings else directory
    pilot_directory = Path() if "pilot" in settings else directory
    design = _load_experiment(spec, inline_keys, experiment_directory)
    check_stimulus_settings(design)
    model_keys = [key for key in _MODEL_KEYS if inline_keys.get(key)]
    if spec.effect is None:
        check_model_settings(design)
    elif spec.experiment and model_keys:
        reject_setting(model_keys[0], "beside `effect`, which replaces the model's prediction")
    layout = build_layout(design, spec.lexicality, _resolve_counterbalance(spec, design), source)
    variance = get_default_variance(layout.lexicality)
    inputs = [path, *design.inputs] if path else list(design.inputs)
    with use_spec_syntax(spec_source, "pilot"):
        pilot = read_pilot(spec.pilot, pilot_directory, design, layout.trials) if spec.pilot else None
    if pilot:
        variances = estimate_pilot_variance(pilot.trials, f"{source}: pilot", defaults=variance)
        variance = variance.override(variances, "pilot", pilot.lost_trials)
        inputs += pilot.inputs
    specified_variances = {
        name: Interval(estimate=sd**2, low=sd**2, high=sd**2)
        for name, sd in spec.sd.to_dict().items()
        if sd is not None
    }
    variance = variance.override(specified_variances, "sd", spec.lost_trials)
    name = spec.name or (path.stem if path else COMMAND)
    return PowerPlan(name, spec, design, layout, variance, pilot, list(dict.fromkeys(inputs)), source)


def _resolve_counterbalance(spec: PowerSpec, design: Design) -> bool:
    """Return the power file's `counterbalance`, or else the experiment's; True if neither sets it."""
    if "counterbalance" in design.spec.model_fields_set - spec.model_fields_set:
        return design.spec.counterbalance
    return spec.counterbalance


def _load_experiment(spec: PowerSpec, inline_keys: dict[str, Any], directory: Path) -> Design:
    """Load the experiment, with the default model if its own cannot predict the effects in ms."""
    experiment: Experiment = (
        resolve_spec_path(directory, str(spec.experiment))
        if isinstance(spec.experiment, str | Path)
        else spec.experiment or {}
    )
    design = load_design(experiment, None, directory, **inline_keys)
    if spec.effect is not None or predicts_milliseconds(design):
        return design
    if "model" in design.spec.model_fields_set:
        log.warning("The model %s cannot predict these effects in ms, so %s does.", design.model.name, DEFAULT_MODEL)
    return load_design(experiment, None, directory, **inline_keys | {"model": DEFAULT_MODEL})
