"""`scm simulate` as a Python call."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from scm.errors import format_list
from scm.experiment.design import Design, Experiment, load_design
from scm.experiment.sampling import sample_participants
from scm.experiment.summary import append_columns, tabulate_conditions, tabulate_priming
from scm.experiment.unused_settings import check_settings
from scm.io.results import Content, write_results
from scm.models.base import Model, predict_trials
from scm.models.prediction import Prediction
from scm.models.reliability import UNTESTED, flag_untested, format_reasons, report_untested

log = logging.getLogger(__name__)

COMMAND = "simulate"
FILES = ("trials.csv", "conditions.csv", "priming.csv")


@dataclass(frozen=True, repr=False)
class Simulation:
    trials: pd.DataFrame
    conditions: pd.DataFrame
    priming: pd.DataFrame
    design: Design
    responses: pd.DataFrame | None = None  # sampled trials, with `participants`

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        tables = dict(zip(FILES, (self.trials, self.conditions, self.priming), strict=True))
        if self.responses is not None:
            tables["responses.csv"] = self.responses
        write_results(Path(out), COMMAND, {**tables, **(extra or {})}, self.design.to_record(), self.design.inputs)

    def __repr__(self) -> str:
        names = [name for name, value in vars(self).items() if isinstance(value, pd.DataFrame)]
        return f"<Simulation '{self.design.name}' with the tables {', '.join(names)}>"


def simulate(
    experiment: Experiment | pd.DataFrame | None = None, *, jobs: int | None = None, **settings: Any
) -> Simulation:
    """Run an experiment: a YAML file's path, a mapping of its keys, or those keys as arguments.

    Arguments replace the file's keys, and `stimuli` may be a DataFrame. Nothing is written until `save`.
    """
    if isinstance(experiment, pd.DataFrame):
        experiment = {"stimuli": experiment}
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
    return Simulation(
        append_columns(trials, {UNTESTED: reasons}),
        tabulate_conditions(design, design.model, prediction),
        tabulate_priming(design, design.model, prediction),
        design,
        responses,
    )


def simulate_trials(design: Design, model: Model, jobs: int | None = 1, label: str | None = None) -> Prediction:
    """Predict the outcome of each of `design.trials` with `model`."""
    return predict_trials(model, design.trials, design.task, jobs, label)


def find_misidentifications(trials: pd.DataFrame, prediction: Prediction) -> list[str]:
    """`axle as able`, for each Yes whose time is averaged although another word was identified."""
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
    if misidentifications:
        log.warning(
            "In %d trials%s the model identified another word (%s). Its Yes still counts as correct.",
            *(len(misidentifications), scope, format_list(dict.fromkeys(misidentifications), 3)),
        )
