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
from scm.columns.selection import ABSENT
from scm.columns.similarity import SIMILARITY
from scm.datasets.failures import impute_failures
from scm.datasets.table4 import SIMULATIONS, Simulations
from scm.errors import InputError, format_list
from scm.evaluation.join import STIMULUS_INDEX, Join, append_control_rows, join_group_labels, join_observations
from scm.evaluation.matching import NOT_SIMULATED, read_trial_observations, report_missing
from scm.experiment.design import Design
from scm.experiment.simulation import simulate_trials
from scm.io.tables import TableSource
from scm.models.registry import create_model
from scm.observations.context import StudyContext
from scm.observations.dataset import Observations
from scm.remedies import format_column_setting

ParameterValues: TypeAlias = Mapping[str, float]


@dataclass(frozen=True, repr=False)
class FitData:
    """The observations that a fit minimises its error on, and the function that predicts them.

    `observed` and the result of `predict` have two rows, `measure` and accuracy, with NaN if missing.
    """

    labels: pd.DataFrame
    observed: np.ndarray
    measure: str  # rt, effect or rank
    fold_key: str  # the column of `labels` that groups rows into folds
    predict: Callable[[ParameterValues, int], np.ndarray]  # (parameter values, jobs)
    designs: list[Design]
    cleaning: pd.DataFrame
    inputs: list[Path]
    reading: pd.DataFrame
    join: Join | None = None  # None for built-in observations

    @property
    def effects(self) -> pd.DataFrame:
        """People's priming effects in a user's file."""
        return self.join.dataset.effects if self.join else pd.DataFrame()

    def impute_prediction(self, predicted: np.ndarray) -> np.ndarray:
        """Return a result of `predict` with its failures imputed, as they are for every command's scores."""
        if self.join is None:
            rows = pd.DataFrame({"lexicality": ["word"] * len(self.labels)})
            row_indices = np.arange(len(rows))
        else:
            rows = self.join.dataset.rows
            row_indices = self.join.observation_rows[self.join.is_joined]
        row_values = np.full(len(rows), np.nan)
        row_values[row_indices] = predicted[0]
        imputed = impute_failures(pd.Series(row_values), rows).to_numpy()
        return np.array([imputed[row_indices], predicted[1]])


def load_table4(spec: FitSpec) -> FitData:
    """Load the 61 human priming effects that Davis (2010) simulated."""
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
    """Read the human data in `source`, and join them with the experiments `designs`."""
    trials = _stack_labels(designs, [design.trials for design in designs])
    observations, keys = read_trial_observations(source, spec, trials, _create_context(designs, spec))
    if len(designs) > 1 and "experiment" not in keys:
        raise InputError(f"{observations.source} needs a column `experiment` with the experiment names.")
    join = _join_experiments(observations, keys, designs, trials)
    if "target" not in keys:
        _check_conditions_known(join)
    if SIMILARITY in observations.rows:
        designs = _copy_similarities(join, designs)
    report_missing(join.missing[join.missing["reason"] == NOT_SIMULATED])

    rows = observations.rows[join.is_joined].reset_index(drop=True)
    if rows[observations.measure].count() < 2:
        raise InputError(f"{observations.source} has fewer than 2 values of {observations.measure}.")
    observed = _append_nan_accuracy(rows[observations.measure])
    if observations.has_accuracy:
        observed[1] = rows["correct" if observations.kind == "trials" else "accuracy"]
    labels = rows.filter(["participant", *observations.keys])

    is_trimmed = observations.kind == "trials" and any((spec.outlier_sd, spec.min_rt, spec.max_rt, spec.keep_errors))
    can_sample = "participants" in designs[0].model.settings
    trimming = spec.model_copy(update={"observed": None}) if is_trimmed and can_sample else None
    return FitData(
        labels=labels,
        observed=observed,
        measure=observations.measure,
        fold_key=_select_fold_key(labels, keys),
        predict=partial(predict_observations, designs, trimming, join),
        designs=designs,
        cleaning=observations.cleaning,
        inputs=observations.inputs,
        reading=observations.reading,
        join=join,
    )


def _copy_similarities(join: Join, designs: list[Design]) -> list[Design]:
    """Return `designs` with the observations' similarities of meaning, which replace any of their own."""
    observations = join.observations
    if observations.measure != "rt" or "target" not in join.keys:
        raise InputError(
            f"{observations.source} is matched to the experiment by condition, so its similarities of meaning cannot "
            f"be used. Add them to the experiment's list, or give {format_column_setting(SIMILARITY, ABSENT)}."
        )
    stimulus_means = join.dataset.rows.groupby(STIMULUS_INDEX)[SIMILARITY].mean()
    trial_counts = [len(design.trials) for design in designs]
    similarities = np.full(sum(trial_counts), np.nan)
    similarities[join.prediction_indices] = stimulus_means.reindex(join.stimulus_indices)
    return [
        replace(design, trials=design.trials.assign(**{SIMILARITY: values}))
        for design, values in zip(designs, np.split(similarities, np.cumsum(trial_counts)[:-1]), strict=True)
    ]


def _create_context(designs: list[Design], spec: FitSpec) -> StudyContext:
    lexicon = designs[0].lexicon
    intervals = {design.task.mask + design.task.blank for design in designs}
    is_requested = bool(spec.similarity_range) or SIMILARITY in map(str.lower, spec.columns)
    is_in_designs = any(SIMILARITY in design.trials for design in designs)
    return StudyContext(
        read_similarity=is_requested or (designs[0].model.uses_semantic_similarity() and not is_in_designs),
        similarity_range=spec.similarity_range,
        lexicon=lexicon,
        normalize=lexicon.normalize_string,
        aliases=_list_aliases(designs, needs_experiment=len(designs) > 1 or "experiment" in spec.columns),
        prime_target_interval=intervals.pop() if len(intervals) == 1 else None,
        prefer_effects=True,
    )


def _join_experiments(observations: Observations, keys: list[str], designs: list[Design], trials: pd.DataFrame) -> Join:
    """Join times with the experiments' `trials`, and effects or ranks with their contrasts."""
    if observations.measure == "rt":
        experiment_rows = trials
        if "target" in keys:
            groups = [label for design in designs for label in join_group_labels(design.trials, design.by)]
            experiment_rows = trials.assign(group=groups)
        elif "group" not in keys:  # condition means average over the groups that their keys do not distinguish
            by_keys = [key for key in keys if key not in (*LABEL_ROLES, "experiment")]
            experiment_rows = trials.assign(group=join_group_labels(trials, by_keys))
        distinct_keys = []
    else:
        contrasts = [_list_contrasts(design, observations.measure) for design in designs]
        experiment_rows = _stack_labels(designs, contrasts)
        distinct_keys = list(experiment_rows.columns)
    if experiment_rows.empty:
        raise InputError(f"{observations.source} holds priming effects, but the experiment has no control condition.")
    columns = dict.fromkeys([*keys, *distinct_keys, *LABEL_ROLES, "control"])
    if "experiment" not in keys:
        columns.pop("experiment", None)
    return join_observations(observations, keys, experiment_rows.filter(list(columns)), distinct_keys)


def _select_fold_key(labels: pd.DataFrame, keys: list[str]) -> str:
    """Select the key whose values are held out together: the first that varies, of experiment, target and the rest."""
    for key in ("experiment", "target", "condition", *keys):
        if key in keys and labels[key].nunique() > 1:
            return key
    return keys[-1]


def _get_key_name(by_column: str) -> str:
    """Return the key for a grouping column, whose name may also be that of a role, as `n` is."""
    return f"file_{by_column}" if by_column in (*TRIAL_ROLES, *SUMMARY_ROLES, "control") else by_column


def _list_aliases(designs: list[Design], needs_experiment: bool) -> dict[str, str]:
    """List the headers that the observations may take from the experiments: their column names and `by` columns."""
    spec = designs[0].spec
    names = {role: spec.soa if role == "soa" else getattr(spec.columns, role, None) for role in LABEL_ROLES}
    if needs_experiment:
        names["experiment"] = "experiment"
    aliases = {_get_key_name(name): name for design in designs for name in design.by}
    return aliases | {role: name for role, name in names.items() if isinstance(name, str)}


def _stack_labels(designs: list[Design], tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the labels of each design's table, adding its `experiment`, `group` and `control`."""
    parts = []
    for design, table in zip(designs, tables, strict=True):
        part = table.filter([*LABEL_ROLES, *design.by]).rename(columns=_get_key_name)
        part["group"] = table["group"] if "group" in table else join_group_labels(table, design.by)
        part["experiment"] = design.name
        part["control"] = table["condition"].map(design.controls).astype(object)
        parts.append(part.astype({"group": str}))
    return pd.concat(parts, ignore_index=True).fillna("")


def _list_contrasts(design: Design, measure: str) -> pd.DataFrame:
    """List the cell labels of the design's contrasts; for ranks, append those of the controls."""
    cells = design.analysis.get_contrast_labels()
    if measure != "rank":
        return cells
    contrasts = cells.assign(control=cells["condition"].map(design.controls))
    return append_control_rows(contrasts, list(cells.columns))[cells.columns]


def _check_conditions_known(join: Join) -> None:
    """Reject a row of a table of conditions that the experiment lacks, unless it is a control's effect of 0."""
    observations = join.observations
    is_unknown = ~join.is_joined & (observations.rows[observations.measure] != 0).to_numpy()
    unknown_indices = np.flatnonzero(is_unknown)
    if observations.kind == "trials" or not unknown_indices.size:
        return
    first_index = unknown_indices[0]
    other_rows = f", or for {len(unknown_indices) - 1:,} more rows" if len(unknown_indices) > 1 else ""
    raise InputError(
        f"{observations.source}, row {observations.row_numbers[first_index]}: the experiment has no "
        f"{observations.measure} for {format_list(observations.rows[join.keys].iloc[first_index])}{other_rows}. "
        "Correct the row, or use `exclude`."
    )


def predict_observations(
    designs: list[Design], trimming: FitSpec | None, join: Join, values: ParameterValues, jobs: int
) -> np.ndarray:
    """Predict the measure and the accuracy of each joined observation, with the parameter `values`.

    `trimming` has the cleaning options whose effect on mean times is predicted too. A failure is NaN.
    """
    measure = join.observations.measure
    parts = []
    for design in designs:
        model = design.model.with_parameters(values)
        prediction = simulate_trials(design, model, jobs)
        if trimming:
            shift = estimate_trimming_shift(design, model, prediction.latency, trimming, jobs)
            prediction = replace(prediction, latency=prediction.latency + shift)
        if measure != "rt":
            effects = design.analysis.compute_priming(prediction)["effect"].to_numpy()
            if measure == "rank":  # 1 is the largest effect, and the controls' effects are 0
                effects = np.pad(-effects, (0, len(_list_contrasts(design, measure)) - len(effects)))
            parts.append(_append_nan_accuracy(effects))
        elif prediction.accuracy is not None:
            parts.append(np.array([prediction.correct_latency, prediction.accuracy]))
        else:
            parts.append(_append_nan_accuracy(prediction.correct_latency))
    row_values = join.align_predictions(pd.DataFrame(np.hstack(parts).T)).to_numpy()
    return row_values[join.observation_rows[join.is_joined]].T
