"""The result tables of an experiment, with what a reader needs in order to judge each prediction."""

import numpy as np
import pandas as pd

from scm.experiment.design import Design
from scm.models.base import Model
from scm.models.prediction import Prediction
from scm.models.prime_kinds import classify_condition
from scm.models.reliability import (
    PREDICTION_HIGH,
    PREDICTION_LOW,
    PRIME_KIND,
    UNTESTED,
    compute_prediction_margin,
    flag_untested,
    format_reasons,
    get_effect_errors,
)

MODEL_ERROR = "model_error"


def tabulate_conditions(design: Design, model: Model, prediction: Prediction) -> pd.DataFrame:
    """Return the table of conditions.csv for `model`'s `prediction` of `design.trials`."""
    table = design.analysis.summarize_conditions(prediction)
    if prediction.is_stochastic:
        table["errors"] = _count_expected_errors(design, prediction)
    flag_counts = design.analysis.sum_by_cell(flag_untested(model, design.trials, design.task))
    return append_columns(table, {UNTESTED: format_reasons(flag_counts > 0)})


def tabulate_priming(design: Design, model: Model, prediction: Prediction) -> pd.DataFrame:
    """Return the table of priming.csv for `model`'s `prediction` of `design.trials`."""
    table = design.analysis.compute_priming(prediction)
    cells, control_cells = design.analysis.get_contrast_cells()
    if prediction.is_stochastic:
        error_counts = _count_expected_errors(design, prediction)
        table = table.assign(errors=error_counts[cells], control_errors=error_counts[control_cells])
    is_primed = (design.trials["prime"] != "").any()
    flags = flag_untested(model, design.trials, design.task, ["effect" if is_primed else "rt"])
    flag_counts = design.analysis.sum_by_cell(flags)
    reasons = format_reasons(flag_counts.iloc[cells] + flag_counts.to_numpy()[control_cells] > 0)
    errors = get_effect_errors(model) if is_primed else None
    kinds = np.full(len(table), "", dtype=object)
    margins = np.full(len(table), np.nan)
    if is_primed and len(table):
        cell_trials = design.analysis.split_by_cell(design.trials[["lexicality", "prime", "target"]])
        cell_kinds = [classify_condition(design.lexicon, trials) for trials in cell_trials]
        for row, (cell, control_cell) in enumerate(zip(cells, control_cells, strict=True)):
            kinds[row] = cell_kinds[cell].value
            margins[row] = compute_prediction_margin(
                errors, design.task, reasons[row], cell_kinds[cell], cell_kinds[control_cell]
            )
    effects = table["effect"].to_numpy(float)
    columns = {
        # The RMSE was measured on priming effects inside the validated range, and says nothing about others.
        MODEL_ERROR: np.where(reasons == "", errors.rmse if errors else np.nan, np.nan),
        PRIME_KIND: kinds,
        PREDICTION_LOW: effects - margins,
        PREDICTION_HIGH: effects + margins,
        UNTESTED: reasons,
    }
    return append_columns(table, columns)


def append_columns(table: pd.DataFrame, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Return `table` with `columns`. A column of the stimulus list with the same name gets the prefix `file_`."""
    for name in table.columns.intersection(list(columns)):
        new_name = f"file_{name}"
        while new_name in table:
            new_name = f"file_{new_name}"
        table = table.rename(columns={name: new_name})
    return table.assign(**columns)


def _count_expected_errors(design: Design, prediction: Prediction) -> np.ndarray:
    """Sum each cell's error probabilities, including those of trials whose likelier response is correct."""
    return design.analysis.sum_by_cell(pd.DataFrame({"errors": 1 - prediction.expected_accuracy}))["errors"].to_numpy()
