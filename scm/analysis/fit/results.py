"""The result of `fit`, and the conversion of fitted points to its tables."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml

from scm.analysis.fit.data import FitData
from scm.analysis.fit.search import Problem
from scm.errors import format_list
from scm.io.checkpoints import remove_checkpoints
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.models.base import Model
from scm.models.registry import create_model, get_definition
from scm.stats.agreement import compute_scores
from scm.stats.scale import LinearScale

log = logging.getLogger(__name__)

COMMAND = "fit"
_PARAMETER_FILE = "parameters.yaml"
_TABLES = ("estimates", "predictions", "scores", "effects", "cleaning", "reading")
FILES = (_PARAMETER_FILE, *(f"{name}.csv" for name in _TABLES))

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
    effects: pd.DataFrame  # people's priming effects; empty if the data have none
    cleaning: pd.DataFrame
    reading: pd.DataFrame
    measure: str
    fold_key: str
    settings: dict[str, Any]
    inputs: list[Path]

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write the parameters, the tables, any `extra` files and a run record to the directory `out`."""
        header = f"# Use these in an experiment with `parameters: {_PARAMETER_FILE}`.\n"
        files: dict[str, Content] = {_PARAMETER_FILE: header + yaml.safe_dump(self.parameters)}
        for name in _TABLES:
            if len(table := getattr(self, name)):
                files[f"{name}.csv"] = table
        write_results(Path(out), COMMAND, {**files, **(extra or {})}, self.settings, self.inputs)
        remove_checkpoints(Path(out))

    def __repr__(self) -> str:
        return f"<Fit of {format_list(self.estimates['parameter'])} with the tables estimates, predictions, scores>"


class _ScaledPrediction(NamedTuple):
    """The predictions of one set of parameters, in the observed unit."""

    values: np.ndarray  # the measure, with failures imputed
    accuracy: np.ndarray
    is_failure: np.ndarray
    scale: LinearScale | None  # None where the folds have different scales


def summarize_fit(
    problem: Problem, folds: np.ndarray, points: list[np.ndarray], settings: dict[str, Any], inputs: list[Path]
) -> Fit:
    """Tabulate a fit, and log its warnings. `points` has the fit to all observations, then that without each fold."""
    data = problem.data
    all_rows = np.ones(len(folds), bool)
    raw_start = data.predict({}, problem.jobs)
    raw_fitted = problem.predict(points[0])
    scaled = {
        "start": _scale_prediction(problem, raw_start, all_rows),
        "fitted": _scale_prediction(problem, raw_fitted, all_rows),
    }
    if len(points) > 1:
        scaled["held_out"] = _predict_held_out(problem, folds, points[1:])
    has_accuracy = not np.isnan(raw_fitted[1] + data.observed[1]).all()
    scores = _tabulate_scores(data, scaled, has_accuracy)
    estimates = _tabulate_estimates(problem, points)

    start_cost = problem.compute_cost(problem.origin, raw_start, all_rows)
    fitted_cost = problem.compute_cost(problem.origin, raw_fitted, all_rows)
    warnings = [*_describe_deterioration(scores, estimates, fitted_cost > start_cost), *_describe_bounds(estimates)]
    for warning in warnings:
        log.warning(warning)
    fitted_scale = scaled["fitted"].scale or LinearScale()
    return Fit(
        parameters=_list_changed_parameters(data.designs[0].model) | problem.decode_point(points[0]),
        estimates=estimates,
        predictions=_tabulate_predictions(data, folds, scaled, has_accuracy),
        scores=scores,
        effects=data.effects,
        cleaning=data.cleaning,
        reading=data.reading,
        measure="latency" if data.measure == "rt" else data.measure,
        fold_key=data.fold_key,
        settings=settings | fitted_scale._asdict() | {"warnings": warnings},
        inputs=inputs,
    )


def _scale_prediction(problem: Problem, raw: np.ndarray, is_training: np.ndarray) -> _ScaledPrediction:
    imputed = problem.data.impute_prediction(raw)
    scale = problem.estimate_scale(imputed, is_training)
    return _ScaledPrediction(scale.apply(imputed[0]), raw[1], np.isnan(raw[0]), scale)


def _predict_held_out(problem: Problem, folds: np.ndarray, fold_points: list[np.ndarray]) -> _ScaledPrediction:
    """Predict each observation with the parameters and the scale that were fitted without its fold."""
    values = np.full(len(folds), np.nan)
    accuracy = np.full(len(folds), np.nan)
    is_failure = np.zeros(len(folds), bool)
    for fold, point in enumerate(fold_points, start=1):
        is_held_out = folds == fold
        prediction = _scale_prediction(problem, problem.predict(point), ~is_held_out)
        values[is_held_out] = prediction.values[is_held_out]
        accuracy[is_held_out] = prediction.accuracy[is_held_out]
        is_failure[is_held_out] = prediction.is_failure[is_held_out]
    return _ScaledPrediction(values, accuracy, is_failure, scale=None)


def _tabulate_predictions(
    data: FitData, folds: np.ndarray, scaled: dict[str, _ScaledPrediction], has_accuracy: bool
) -> pd.DataFrame:
    table = data.labels.assign(observed=data.observed[0], fold=folds)
    table = table.assign(**{name: prediction.values for name, prediction in scaled.items()})
    if not has_accuracy:
        return table.dropna(subset="observed").reset_index(drop=True)
    accuracies = {f"{name}_accuracy": prediction.accuracy for name, prediction in scaled.items()}
    return table.assign(observed_accuracy=data.observed[1], **accuracies)


def _tabulate_scores(data: FitData, scaled: dict[str, _ScaledPrediction], has_accuracy: bool) -> pd.DataFrame:
    observed_values, observed_accuracy = data.observed
    rows = []
    for name, prediction in scaled.items():
        row = {"predictions": name} | compute_scores(prediction.values, observed_values)._asdict()
        if prediction.scale:
            row |= prediction.scale._asdict()
        if has_accuracy:
            accuracy_scores = compute_scores(prediction.accuracy, observed_accuracy)._asdict()
            row |= {f"{statistic}_accuracy": value for statistic, value in accuracy_scores.items()}
        failure_count = np.count_nonzero(prediction.is_failure & ~np.isnan(observed_values))
        rows.append({**row, "failures": failure_count})
    return pd.DataFrame(rows)


def _tabulate_estimates(problem: Problem, points: list[np.ndarray]) -> pd.DataFrame:
    estimates = pd.DataFrame(problem.bounds.values(), columns=["lowest", "highest"])
    estimates.insert(0, "parameter", list(problem.bounds))
    estimates["start"] = np.array(list(problem.start_values.values()), float)
    for fold, point in enumerate(points):
        estimates[f"fold_{fold}" if fold else "fitted"] = list(problem.decode_point(point).values())
    return estimates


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
    """List the parameter overrides from the preset or the experiment."""
    defaults = create_model(get_definition(model), model.context).parameters.to_dict()
    preset = get_definition(model).preset
    return {
        name: value for name, value in model.parameters.to_dict().items() if value != defaults[name] or name in preset
    }
