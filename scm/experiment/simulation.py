"""`scm simulate` as a Python call."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from scm.errors import InputError, format_list
from scm.experiment.design import Design, Experiment, ExperimentSource, load_design
from scm.experiment.sampling import sample_participants
from scm.experiment.stored_simulation import COMMAND, SimulationSetup, read_simulation
from scm.experiment.summary import append_columns, tabulate_conditions, tabulate_priming
from scm.experiment.unused_settings import check_settings
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.io.specs import collect_settings
from scm.io.tables import TableSource
from scm.models.base import Model, predict_trials
from scm.models.prediction import Prediction
from scm.models.registry import ModelSource
from scm.models.reliability import UNTESTED, flag_untested, format_reasons, report_untested
from scm.models.tasks import TaskName

log = logging.getLogger(__name__)

FILES = ("trials.csv", "conditions.csv", "priming.csv")


@dataclass(frozen=True, repr=False)
class Simulation(PlottableResult):
    """A model's predictions for an experiment, by trial, by condition and as priming effects."""

    displayed_tables = ("priming", "conditions")
    plot_function = "scm.report.simulate_figures:plot_simulation"

    trials: pd.DataFrame
    conditions: pd.DataFrame
    priming: pd.DataFrame
    setup: SimulationSetup
    responses: pd.DataFrame | None = None  # sampled trials, with `participants`
    _design: Design | None = None

    @classmethod
    def load(cls, directory: str | Path) -> Self:
        """Load the result that `scm simulate` or `save` wrote to `directory`, in this release or an earlier one.

        The result has every table, but no `design`: a directory does not hold the model.
        """
        return cls(**read_simulation(Path(directory))._asdict())

    @property
    def design(self) -> Design:
        """The experiment that was run, with its model."""
        if self._design is None:
            raise InputError(
                f"The simulation '{self.setup.name}' was loaded from a directory, which holds only its tables. "
                "Run its experiment with `scm.simulate`."
            )
        return self._design

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write the tables, any `extra` files and a run record to the directory `out`."""
        tables = dict(zip(FILES, (self.trials, self.conditions, self.priming), strict=True))
        if self.responses is not None:
            tables["responses.csv"] = self.responses
        write_results(Path(out), COMMAND, {**tables, **(extra or {})}, self.setup.record, self.setup.inputs)

    def to_experiment(self) -> dict[str, Any]:
        """Return the keys of the experiment, so that `scm.power`, `scm.sweep` and `scm.simulate` can take it."""
        return dict(self.design.settings)

    def __repr__(self) -> str:
        names = [name for name, value in vars(self).items() if isinstance(value, pd.DataFrame)]
        return f"<Simulation '{self.setup.name}' with the tables {', '.join(names)}>"


def simulate(
    experiment: Experiment | ExperimentSource | pd.DataFrame | None = None,
    *,
    stimuli: TableSource | Sequence[object] | Mapping[str, object] | None = None,
    primes: Mapping[str, object] | Sequence[str] | None = None,
    control: str | Mapping[str, str] | None = None,
    by: str | Sequence[str] | None = None,
    soa: int | Sequence[int] | str | None = None,
    model: ModelSource | None = None,
    parameters: Mapping[str, object] | str | None = None,
    vocabulary: str | Path | Mapping[str, object] | None = None,
    task: TaskName | None = None,
    participants: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    **other_settings: object,
) -> Simulation:
    """Predict lexical decision times and masked priming for an experiment.

    Parameters
    ----------
    experiment
        A YAML file's path, a dict of its keys, a DataFrame of stimuli, or the result of `scm.design` or
        `scm.simulate`. The other arguments replace its keys.
    stimuli
        A file, a DataFrame, a list of targets, or criteria by which to draw targets.
    primes
        The rule that makes each condition's primes, such as ``{"transposed": "12435"}``.
    control
        The control of all conditions, or of each. The default is the unrelated condition.
    by
        The columns by which to break down the results.
    soa
        The time from prime onset to target onset in ms, several such times, or the column that holds them.
    model
        A model's name (by default "scm"), or a model of your own.
    parameters
        Values that replace the model's defaults, such as ``fit.parameters``, or a YAML file of them.
    vocabulary
        A built-in vocabulary (by default "english"), or a file of words.
    task
        "lexical_decision" (the default) or "same_different".
    participants
        The number of participants whose single responses are sampled.
    seed
        The seed for drawing targets, primes and responses.
    jobs
        The number of cores to use. The default is all.
    **other_settings
        Any other key of an experiment file, such as `mask`, `sandwich` or `columns`.

    Returns
    -------
    Simulation
        The tables `trials`, `conditions`, `priming` and `responses`. Nothing is written until its `save`.

    Examples
    --------
    >>> primes = {"transposed": "12435", "unrelated": "ddddd"}
    >>> simulation = scm.simulate(stimuli=["judge", "chair"], primes=primes)
    >>> effects = simulation.priming
    """
    settings = collect_settings(locals(), exclude=("experiment", "jobs"))
    if isinstance(experiment, pd.DataFrame):
        experiment = {"stimuli": experiment}
    elif isinstance(experiment, ExperimentSource):
        experiment = experiment.to_experiment()
    design = load_design(experiment or {}, **settings)
    check_settings(design)
    return run_design(design, jobs)


def run_design(design: Design, jobs: int | None = None) -> Simulation:
    """Simulate every trial of `design`, and tabulate the results."""
    responses = sample_participants(design, jobs) if design.spec.participants else None
    prediction = simulate_trials(design, design.model, jobs, "Trials")
    report_misidentifications(find_misidentifications(design.trials, prediction))
    trials = pd.concat([design.trials, prediction.to_frame()], axis=1)
    reasons = format_reasons(flag_untested(design.model, design.trials, design.task))
    report_untested(design.model, reasons)
    setup = SimulationSetup(
        name=design.name,
        unit=design.model.unit,
        controls=design.controls,
        by=design.by,
        lexicon=design.lexicon,
        prime_target_interval=design.task.mask + design.task.blank,
        record=design.to_record(),
        inputs=design.inputs,
    )
    return Simulation(
        trials=append_columns(trials, {UNTESTED: reasons}),
        conditions=tabulate_conditions(design, design.model, prediction),
        priming=tabulate_priming(design, design.model, prediction),
        setup=setup,
        responses=responses,
        _design=design,
    )


def simulate_trials(design: Design, model: Model, jobs: int | None = 1, label: str | None = None) -> Prediction:
    """Predict the outcome of each of `design.trials` with `model`."""
    return predict_trials(model, design.trials, design.task, jobs, label)


def find_misidentifications(trials: pd.DataFrame, prediction: Prediction) -> list[str]:
    """List `axle as able` for each Yes whose time is averaged although another word was identified."""
    if prediction.identified is None:
        return []
    targets = trials["target"].to_numpy(dtype=object)
    identified = prediction.identified
    is_accepted = prediction.correct_flags & (prediction.response == "yes")
    if prediction.is_stochastic:  # a word's `rt` is that of Yes, regardless of `p_yes`
        is_accepted = is_accepted | ((trials["lexicality"] == "word").to_numpy() & ("reference" not in trials))
    is_misidentified = is_accepted & (identified != "") & (identified != targets)
    return (targets[is_misidentified] + " as " + identified[is_misidentified]).tolist()


def report_misidentifications(misidentifications: list[str], scope: str = "") -> None:
    """Log a warning if there are `misidentifications`. `scope` follows the word "trials" in it."""
    if misidentifications:
        log.warning(
            "In %d trials%s the model identified another word (%s). Its Yes still counts as correct.",
            len(misidentifications),
            scope,
            format_list(dict.fromkeys(misidentifications), 3),
        )
