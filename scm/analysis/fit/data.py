"""The observations of a fit, and the model's prediction for each of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from scm.analysis.fit.spec import FitSpec
from scm.analysis.fit.trimming import estimate_trimming_shift
from scm.columns.roles import LABEL_ROLES, SUMMARY_ROLES, TRIAL_ROLES
from scm.datasets.table4 import SIMULATIONS, Simulations
from scm.errors import InputError, format_list
from scm.evaluation.join import NOT_SIMULATED, join_predictions, read_trial_observations, report_missing
from scm.experiment.design import Design
from scm.experiment.simulation import simulate_trials
from scm.io.tables import TableSource
from scm.models.registry import create_model
from scm.observations.context import StudyContext
from scm.observations.dataset import Observations

ParameterValues: TypeAlias = Mapping[str, float]


@dataclass(frozen=True, repr=False)
class FitData:
    """`observed` and the result of `predict` have two rows, `measure` and accuracy, with NaN if missing."""

    labels: pd.DataFrame
    observed: np.ndarray
    measure: str  # latency, effect or rank
    fold_key: str  # the column of `labels` that groups rows into folds
    predict: Callable[[ParameterValues, int], np.ndarray]  # (parameter values, jobs)
    designs: list[Design]
    cleaning: pd.DataFrame
    inputs: list[Path]
    reading: pd.DataFrame


def load_table4(spec: FitSpec) -> FitData:
    """The 61 human priming effects that Davis (2010) simulated."""
    simulations = Simulations([name for name in SIMULATIONS if name != "3A"], spec.seed)
    designs = list(simulations.designs.values())
    if spec.model:
        designs = [replace(design, model=create_model(spec.model, design.model.context)) for design in designs]
    labels, observed = simulations.rows[["row", "simulation", "label"]], _append_nan_accuracy(simulations.rows["human"])
    predict = partial(_predict_table4, simulations, designs[0])
    return FitData(labels, observed, "effect", "simulation", predict, designs, pd.DataFrame(), [], pd.DataFrame())


def _predict_table4(simulations: Simulations, design: Design, values: ParameterValues, jobs: int) -> np.ndarray:
    return _append_nan_accuracy(simulations.predict_effects(design.model.with_parameters(values), jobs))


def _append_nan_accuracy(values: np.ndarray | pd.Series) -> np.ndarray:
    return np.array([values, np.full(len(values), np.nan)], float)


def load_observed(source: TableSource, designs: list[Design], spec: FitSpec) -> FitData:
    trials = _stack_labels(designs, [design.trials for design in designs])
    aliases = _list_aliases(designs, needs_experiment=len(designs) > 1 or "experiment" in spec.columns)
    lexicon = designs[0].lexicon
    intervals = {design.task.mask + design.task.blank for design in designs}
    context = StudyContext(
        lexicon=lexicon,
        normalize=lexicon.normalize_string,
        aliases=aliases,
        prime_target_interval=intervals.pop() if len(intervals) == 1 else None,
        prefer_effects=True,
    )
    observations, keys = read_trial_observations(source, spec, trials, context)
    if len(designs) > 1 and "experiment" not in keys:
        raise InputError(f"{observations.source} needs a column `experiment` with the experiment names.")
    measure = "latency" if observations.measure == "rt" else observations.measure
    if measure == "latency":
        predicted, distinct_keys = trials.drop(columns=[] if "group" in keys else ["group"]), []
    else:
        predicted = _stack_labels(designs, [_list_contrasts(design, measure) for design in designs])
        distinct_keys = list(predicted.columns)
    if predicted.empty:
        raise InputError(f"{observations.source} holds priming effects, but the experiment has no control condition.")

    stimuli = observations.rows.groupby(keys)
    observed = stimuli.size().index.to_frame(index=False).reset_index(names="stimulus index")
    predicted = predicted.filter([*keys, *distinct_keys, *LABEL_ROLES]).reset_index(names="row index")
    pairs, missing = join_predictions(observed, predicted, keys, observations.source, distinct_keys)
    pair_indices = pairs[["row index", "stimulus index"]].to_numpy(int).T
    stimulus_indices = stimuli.ngroup().to_numpy()
    is_joined = np.isin(stimulus_indices, pair_indices[1])
    if "target" not in keys:
        _check_conditions_known(observations, keys, is_joined, measure)
    report_missing(missing[missing["reason"] == NOT_SIMULATED])

    rows = observations.rows[is_joined].reset_index(drop=True)
    if rows[observations.measure].count() < 2:
        raise InputError(f"{observations.source} has fewer than 2 values of {observations.measure}.")
    values = _append_nan_accuracy(rows[observations.measure])
    if observations.has_accuracy:
        values[1] = rows["correct" if observations.kind == "trials" else "accuracy"]
    labels = rows.filter(["participant", *observations.keys])
    varying_keys = (key for key in ("experiment", "target", "condition", *keys) if key in keys)
    fold_key = next((key for key in varying_keys if labels[key].nunique() > 1), keys[-1])
    is_trimmed = observations.kind == "trials" and any((spec.outlier_sd, spec.min_rt, spec.max_rt, spec.keep_errors))
    can_sample = "participants" in designs[0].model.settings
    trimming = spec.model_copy(update={"observed": None}) if is_trimmed and can_sample else None
    predict = partial(predict_observations, designs, measure, trimming, pair_indices, stimulus_indices[is_joined])
    return FitData(
        labels,
        values,
        measure,
        fold_key,
        predict,
        designs,
        observations.cleaning,
        observations.inputs,
        observations.reading,
    )


def _get_key_name(by_column: str) -> str:
    """A grouping column may have the name of a role, as `n` does."""
    return f"file_{by_column}" if by_column in (*TRIAL_ROLES, *SUMMARY_ROLES) else by_column


def _list_aliases(designs: list[Design], needs_experiment: bool) -> dict[str, str]:
    """The observations may use the experiment's column names, and may have its `by` columns."""
    spec = designs[0].spec
    names = {role: spec.soa if role == "soa" else getattr(spec.columns, role, None) for role in LABEL_ROLES}
    names |= {"experiment": "experiment"} if needs_experiment else {}
    aliases = {_get_key_name(name): name for design in designs for name in design.by}
    return aliases | {role: name for role, name in names.items() if isinstance(name, str)}


def _stack_labels(designs: list[Design], tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The designs' rows in one table, each with its `experiment`, and its `by` values joined as its `group`."""
    parts = []
    for design, table in zip(designs, tables, strict=True):
        groups = table.get("group", list(map("/".join, table[design.by].astype(str).to_numpy())))
        part = table.filter([*LABEL_ROLES, *design.by]).rename(columns=_get_key_name)
        parts.append(part.assign(group=groups, experiment=design.name).astype({"group": str}))
    return pd.concat(parts, ignore_index=True).fillna("")


def _list_contrasts(design: Design, measure: str) -> pd.DataFrame:
    """List the contrast labels; for ranks, append the control conditions."""
    contrasts = design.analysis.get_contrast_labels()
    controls = contrasts.assign(condition=contrasts["condition"].map(design.controls))
    return pd.concat([contrasts, controls]).drop_duplicates() if measure == "rank" else contrasts


def _check_conditions_known(observations: Observations, keys: list[str], is_joined: np.ndarray, measure: str) -> None:
    """In a table of conditions, a row that the experiment lacks is probably misspelt. A control's effect is 0."""
    is_unknown = ~is_joined & (observations.rows[observations.measure] != 0).to_numpy()
    if observations.kind != "trials" and (unknown := np.flatnonzero(is_unknown)).size:
        raise InputError(
            f"{observations.source}, row {observations.row_numbers[unknown[0]]}: the experiment has no {measure} "
            f"for {format_list(observations.rows[keys].iloc[unknown[0]])}"
            f"{f', or for {len(unknown) - 1:,} more rows' * (len(unknown) > 1)}. Correct the row, or use `exclude`."
        )


def predict_observations(
    designs: list[Design],
    measure: str,
    trimming: FitSpec | None,
    pair_indices: np.ndarray,
    stimulus_indices: np.ndarray,
    values: ParameterValues,
    jobs: int,
) -> np.ndarray:
    """`pair_indices` pairs each predicted row with its stimulus; `stimulus_indices` has each observation's."""
    parts = []
    for design in designs:
        model = design.model.with_parameters(values)
        prediction = simulate_trials(design, model, jobs)
        if trimming:
            shift = estimate_trimming_shift(design, model, prediction.latency, trimming, jobs)
            prediction = replace(prediction, latency=prediction.latency + shift)
        if measure != "latency":
            effects = design.analysis.compute_priming(prediction)["effect"].to_numpy()
            if measure == "rank":  # 1 is the largest effect
                effects = np.pad(-effects, (0, len(_list_contrasts(design, measure)) - len(effects)))
            parts.append(_append_nan_accuracy(effects))
        elif prediction.accuracy is not None:  # a stochastic model predicts a correct latency at any accuracy
            parts.append(np.array([prediction.latency, prediction.accuracy]))
        else:
            parts.append(_append_nan_accuracy(prediction.correct_latency))
    row_indices, paired_stimuli = pair_indices
    means = pd.DataFrame(np.hstack(parts)[:, row_indices].T).groupby(paired_stimuli).mean()
    return means.loc[stimulus_indices].to_numpy().T
