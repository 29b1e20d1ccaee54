"""Conversion of a filtered text table to typed, cleaned observations."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from scm.columns.roles import TRIAL_ROLES
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.letters.labels import parse_label
from scm.observations import accuracy, accuracy_checks, cells, cleaning, participants, time_units
from scm.observations.combined import CombinedTable
from scm.observations.dataset import MEASURES, Kind, Observations
from scm.observations.options import TRIAL_OPTIONS
from scm.observations.reading import describe_reading
from scm.observations.table_set import TableSet
from scm.remedies import format_column_setting, format_setting

WordFinder = Callable[[], np.ndarray]  # returns whether each row's target is a word; it may load a vocabulary

_OPTIONAL_ROLES = ("participant", "practice", "measured_duration", "refresh_rate")  # a file may lack these


def parse_observations(
    data: TableSet, table: CombinedTable, labels: pd.DataFrame, kind: Kind | None, find_words: WordFinder | None = None
) -> Observations:
    """Parse the measurements of `table`, check them, and clean them.

    Parameters
    ----------
    labels
        The stimuli and conditions of each row of `table`.
    kind
        None if the table holds times, as trials or as means.
    find_words
        Enables the checks for lexical decision and word matching. None for pairs of characters.
    """
    roles = data.roles
    options = data.options
    if kind is None:
        accuracy.confirm_accuracy_column(table, roles, data.codes)
        kind = "trials" if _has_trials(data, table, find_words) else "means"
    if kind != "trials":
        options.reject_options(TRIAL_OPTIONS, f"{data.source} holds {kind}, not trials")
    measure = MEASURES[kind]
    rows = labels.assign(**{measure: cells.parse_measurements(table, roles.require_column(table, measure))})
    if kind == "trials" or roles.list_candidates(table, "participant") or (data.is_directory and measure != "rt"):
        is_measured = rows[measure].notna().to_numpy()
        rows["participant"] = participants.read_participants(table, roles, is_measured, data.is_directory)

    units = None
    if kind == "trials":
        rows, units = _parse_trials(data, table, rows, find_words)
    elif kind == "means":
        rows, units = _parse_means(data, table, rows, find_words)
    else:
        _check_unique_contrasts(table, rows, measure)
    for role, column in roles.resolved_columns.items():
        if role not in _OPTIONAL_ROLES:
            table.require_in_all_files(role, column)
    roles.reject_unused(data.source)
    data.codes.reject_unused(data.source)

    reading = describe_reading(table, roles, rows, units)
    has_accuracy = "correct" in rows or "accuracy" in rows or (kind == "trials" and bool((rows["rt"] < 0).any()))
    if kind == "trials":
        if not has_accuracy:
            options.reject_options(["min_accuracy"], f"{data.source} has no column for accuracy")
        rows = cleaning.clean_trials(rows, options, data.cleaning)
    elif kind == "means":
        rows = cleaning.clean_means(rows, data.cleaning)
    else:
        rows = cleaning.clean_contrasts(rows, measure, options.rt_unit, data.cleaning)
    return Observations(
        kind=kind,
        rows=rows.reset_index(drop=True).astype({"soa": int} if "soa" in rows else {}),
        keys=list(labels),
        cleaning=data.cleaning.to_frame(),
        source=data.source,
        inputs=data.inputs,
        columns=roles.resolved_columns,
        has_accuracy=has_accuracy,
        reading=reading,
        row_numbers=table.frame.index[rows.index].tolist(),
    )


def _has_trials(data: TableSet, table: CombinedTable, find_words: WordFinder | None) -> bool:
    roles = data.roles
    accuracy_columns = accuracy.list_accuracy_columns(table, roles)
    has_codes = data.codes.has_role("correct") or data.codes.has_role("error")
    flag_columns = [
        column for column in accuracy_columns if has_codes or cells.is_flag_column(table, column, "correct")
    ]
    has_sd = bool(roles.list_candidates(table, "rt_sd"))
    if data.is_directory or roles.is_specified("participant") or roles.list_candidates(table, "participant"):
        has_fractions = any(accuracy.has_fractions(table, column) for column in accuracy_columns)
        return bool(flag_columns) or not (has_sd or has_fractions)
    if has_sd or len(flag_columns) < len(accuracy_columns):
        return False
    scores = accuracy.score_trials(table, roles, data.codes, find_words)
    has_rt = table.map_cells(roles.require_column(table, "rt"), parse_label) != ""
    stimulus_columns = {column for role, column in roles.resolved_columns.items() if role not in TRIAL_ROLES}
    stimuli = table.frame[sorted(stimulus_columns)]
    if stimuli[has_rt if scores is None else has_rt & (scores == 1)].duplicated().any():
        raise InputError(
            f"{table.source} seems to hold trials (stimuli repeat), but has no column for participant. Name it "
            f"with {format_column_setting('participant')}, or give {format_column_setting('participant', ABSENT)} "
            f"for a single participant. The columns are: {format_list(table.frame.columns, 30)}."
        )
    return scores is not None


def _parse_trials(
    data: TableSet, table: CombinedTable, rows: pd.DataFrame, find_words: WordFinder | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return `rows` with `rt` in ms and any `correct`, and the unit in which each time was logged."""
    roles = data.roles
    unit = data.options.rt_unit
    if data.is_directory:
        participants.check_distinct_files(table, rows)
    if "target" in rows:
        participants.check_sessions(table, roles, rows)
    scores = accuracy.score_trials(table, roles, data.codes, find_words)
    if scores is not None:
        logs_frames = np.array([file.logs_frames for file in table.files])[table.file_indices]
        if logs_frames.any():
            scores = np.where(logs_frames & _find_unscored_frames(rows), np.nan, scores)
        if find_words and "reference" not in rows:
            accuracy_checks.check_scores(table, roles, data.codes, scores, find_words)
        rows = rows.assign(correct=scores)
        accuracy_checks.check_response_codes(table, data.codes, rows)
    elif find_words and not (rows["rt"] < 0).any():
        accuracy_checks.check_unscored_table(table, roles, rows, find_words)

    values = rows["rt"].mask(_find_logged_timeouts(table, roles, rows["rt"]))
    if unit != "speed":
        time_units.check_signs(values, data.source)
    sessions = rows.groupby([table.file_indices, "participant"]).ngroup().to_numpy()
    times = time_units.convert_times(values, sessions, unit)
    if find_words and unit is None:
        time_units.check_inferred_unit(values.abs(), times, "trials", data.source, roles.resolved_columns["rt"])
    return rows.assign(rt=times.milliseconds), times.descriptions


def _find_unscored_frames(rows: pd.DataFrame) -> np.ndarray:
    """Where a trial has a row per frame, only the row with an `rt` is scored; on a timeout, the last."""
    stimuli = rows.drop(columns="rt")
    grouped = rows["rt"].groupby((stimuli != stimuli.shift()).any(axis=1).cumsum())
    is_timeout = (grouped.transform("count") == 0) & (grouped.cumcount(ascending=False) == 0)
    return (rows["rt"].isna() & ~is_timeout).to_numpy()


def _find_logged_timeouts(table: CombinedTable, roles: Roles, times: pd.Series) -> np.ndarray:
    """Find the trials without a response whose `times` are the deadline, which some programs log as the time."""
    columns = roles.list_candidates(table, "response")
    if len(columns) != 1:
        return np.zeros(len(times), bool)
    has_response = table.map_cells(columns[0], cells.parse_key) != ""
    return ~has_response & (times >= times[has_response].max()).to_numpy()


def _parse_means(
    data: TableSet, table: CombinedTable, rows: pd.DataFrame, find_words: WordFinder | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return `rows` with `rt` in ms and any `rt_sd`, `n` and `accuracy`, and the unit of each mean."""
    roles = data.roles
    unit = data.options.rt_unit or (None if find_words else "ms")  # means for pairs may be in any unit
    times = time_units.convert_times(rows["rt"], None, unit)
    if unit is None:
        time_units.check_inferred_unit(rows["rt"], times, "means", data.source, roles.resolved_columns["rt"])
    rows = rows.assign(rt=times.milliseconds)
    if column := roles.find_column(table, "rt_sd"):
        rows["rt_sd"] = (cells.parse_measurements(table, column) * times.factors).round(9)
    # Without an `rt_sd` column, a column called N is Coltheart's neighbourhood size.
    is_count = (
        "rt_sd" in rows or roles.is_named("n") or any(len(name) > 1 for name in roles.list_candidates(table, "n"))
    )
    if is_count and (column := roles.find_column(table, "n")):
        rows["n"] = cells.parse_measurements(table, column)
    if (proportions := accuracy.read_mean_accuracy(table, roles)) is not None:
        rows["accuracy"] = proportions
    return rows, times.descriptions


def _check_unique_contrasts(table: CombinedTable, rows: pd.DataFrame, measure: str) -> None:
    measured = rows.dropna(subset=measure).drop(columns=measure)
    if (repeated := measured.index[measured.duplicated()]).size:
        raise InputError(
            f"{table.format_location(repeated[0])} repeats the {rows.columns[0]} '{rows.iloc[repeated[0], 0]}'. "
            f"Keep one {measure} for each, or leave rows out with {format_setting('exclude', {'COLUMN': 'VALUE'})}."
        )
