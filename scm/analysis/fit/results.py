"""The result of `fit`, and the conversion of fitted points to its tables."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from scm.analysis.fit.search import Problem
from scm.errors import format_list
from scm.io.checkpoints import remove_checkpoints
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.models.base import Model
from scm.models.registry import create_model, get_definition

log = logging.getLogger(__name__)

COMMAND = "fit"
FILES = ("parameters.yaml", "estimates.csv", "predictions.csv", "scores.csv", "cleaning.csv", "reading.csv")

_BOUND_TOLERANCE = 0.005  # as a fraction of a parameter's range; the search stops at steps of 0.002


@dataclass(frozen=True, repr=False)
class Fit(PlottableResult):
    """Fitted parameters, with the predictions and scores before and after the fit."""

    displayed_tables = ("estimates", "scores")
    plot_function = "scm.report.fit:plot_fit"

    parameters: dict[str, Any]  # those that differ from the model's defaults, fitted to all observations
    estimates: pd.DataFrame  # each parameter's bounds, start and fitted value, and its value in each fold
    predictions: pd.DataFrame
    scores: pd.DataFrame
    cleaning: pd.DataFrame
    reading: pd.DataFrame
    measure: str
    fold_key: str
    settings: dict[str, Any]
    inputs: list[Path]

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        header = f"# Use these in an experiment with `parameters: {FILES[0]}`.\n"
        contents = (header + yaml.safe_dump(self.parameters), self.estimates, self.predictions, self.scores)
        files = {
            name: table
            for name, table in zip(FILES, (*contents, self.cleaning, self.reading), strict=True)
            if len(table)
        }
        write_results(Path(out), COMMAND, {**files, **(extra or {})}, self.settings, self.inputs)
        remove_checkpoints(Path(out))

    def __repr__(self) -> str:
        return f"<Fit of {format_list(self.estimates['parameter'])} with the tables estimates, predictions, scores>"


def summarize_fit(
    problem: Problem, folds: np.ndarray, points: list[np.ndarray], settings: dict[str, Any], inputs: list[Path]
) -> Fit:
    """`points` has the fit to all observations, and then the fit without each fold."""
    data, all_rows_mask = problem.data, np.ones(len(folds), bool)
    raw = {"start": data.predict({}, problem.jobs), "fitted": problem.predict(points[0])}
    scales = {name: problem.estimate_scale(values, all_rows_mask) for name, values in raw.items()}
    scaled = {name: np.array([scales[name].apply(values[0]), values[1]]) for name, values in raw.items()}
    for fold, point in enumerate(points[1:], start=1):
        values, is_held_out = problem.predict(point), folds == fold
        held_out = np.array([problem.estimate_scale(values, ~is_held_out).apply(values[0]), values[1]])
        scaled.setdefault("held_out", held_out)[:, is_held_out] = held_out[:, is_held_out]

    predictions = data.labels.assign(observed=data.observed[0], fold=folds, **{k: v[0] for k, v in scaled.items()})
    scores = pd.DataFrame({"predictions": k, **_compute_scores(v[0], data.observed[0])} for k, v in scaled.items())
    scores = scores.join(pd.DataFrame(scales.values()))
    if np.isnan(raw["fitted"][1] + data.observed[1]).all():
        predictions = predictions.dropna(subset="observed").reset_index(drop=True)
    else:
        accuracies = {"observed": data.observed} | scaled
        predictions = predictions.assign(**{f"{name}_accuracy": values[1] for name, values in accuracies.items()})
        accuracy_scores = pd.DataFrame(_compute_scores(values[1], data.observed[1]) for values in scaled.values())
        scores = scores.join(accuracy_scores.add_suffix("_accuracy"))

    estimates = pd.DataFrame(problem.bounds.values(), columns=["lowest", "highest"])
    estimates.insert(0, "parameter", list(problem.bounds))
    estimates["start"] = np.array(list(problem.start_values.values()), float)
    for fold, point in enumerate(points):
        estimates[f"fold_{fold}" if fold else "fitted"] = list(problem.decode_point(point).values())

    start_cost, fitted_cost = (problem.compute_cost(problem.origin, values, all_rows_mask) for values in raw.values())
    warnings = [*_describe_deterioration(scores, estimates, fitted_cost > start_cost), *_describe_bounds(estimates)]
    for warning in warnings:
        log.warning(warning)
    parameters = _list_changed_parameters(data.designs[0].model) | problem.decode_point(points[0])
    settings = settings | scales["fitted"]._asdict() | {"warnings": warnings}
    return Fit(
        parameters,
        estimates,
        predictions,
        scores,
        data.cleaning,
        data.reading,
        data.measure,
        data.fold_key,
        settings,
        inputs,
    )


def _compute_scores(predicted: np.ndarray, observed: np.ndarray) -> dict[str, float]:
    pairs = pd.DataFrame({"predicted": predicted, "observed": observed}).dropna()
    squared_errors = (pairs["predicted"] - pairs["observed"]) ** 2
    return {"n": len(pairs), "r": pairs.corr().to_numpy()[0, 1], "rmse": np.sqrt(squared_errors.mean())}


def _describe_deterioration(scores: pd.DataFrame, estimates: pd.DataFrame, has_higher_cost: bool) -> Iterator[str]:
    """Yield a warning if the fitted or held-out error exceeds that of the starting parameters."""
    start, fitted, *held_out = scores.itertuples()
    if has_higher_cost or fitted.rmse > start.rmse * (1 + 1e-9):
        out_of_bounds = estimates.query("start < lowest or start > highest")["parameter"]
        cause = "The cost function also includes response errors and accuracy, which improved."
        if has_higher_cost:
            cause = f"The bounds exclude the starting value of {format_list(out_of_bounds)}; widen them."
        yield (
            f"The fit is worse than the starting parameters: RMSE {fitted.rmse:.4g} over {fitted.n:,} observations, "
            f"against {start.rmse:.4g} over {start.n:,}. {cause}"
        )
    elif held_out and held_out[0].rmse > start.rmse * (1 + 1e-9):
        yield (
            f"On held-out observations the fit is worse than the starting parameters: RMSE {held_out[0].rmse:.4g} "
            f"against {start.rmse:.4g}. Fit fewer parameters, or set a `prior`."
        )


def _describe_bounds(estimates: pd.DataFrame) -> Iterator[str]:
    """Yield a warning for each estimate that its bound, and not the data, determined."""
    for row in estimates.itertuples():
        for side, bound in (("lowest", row.lowest), ("highest", row.highest)):
            if abs(row.fitted - bound) <= _BOUND_TOLERANCE * (row.highest - row.lowest):
                yield (
                    f"The estimate of {row.parameter} is on its {side} bound, {bound:g}, so the best value may lie "
                    "beyond it. Widen the bounds if the parameter's range allows."
                )


def _list_changed_parameters(model: Model) -> dict[str, Any]:
    """The parameter overrides from the preset or the experiment."""
    defaults = create_model(get_definition(model), model.context).parameters.to_dict()
    preset = get_definition(model).preset
    return {
        name: value for name, value in model.parameters.to_dict().items() if value != defaults[name] or name in preset
    }
