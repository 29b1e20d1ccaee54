"""Conversion of filtered text tables to typed, cleaned observations."""

import logging
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from scm.columns.roles import TRIAL_ROLES
from scm.columns.selection import Roles
from scm.errors import InputError, format_list
from scm.letters.labels import parse_label
from scm.observations import accuracy, cells, cleaning
from scm.observations.dataset import MEASURES, Kind, Observations
from scm.observations.formats.table import DataTable
from scm.observations.options import TRIAL_OPTIONS
from scm.observations.table_set import TableSet

log = logging.getLogger(__name__)

LabelParser = Callable[[DataTable], dict[str, np.ndarray]]  # the displayed stimuli of each row, by key

_MAX_COINCIDENT_TIMES = 3  # up to this many distinct times may be equal in two files by chance
_MAX_SESSION_COUNT = 2  # a participant ID in more files than this is treated as a default value


def parse_observations(data: TableSet, parse_labels: LabelParser, kind: Kind | None, unit: str | None) -> Observations:
    """Without `kind`, the tables hold trials or means. `unit` is that of means and effects; None infers it."""
    measure, roles, options = MEASURES[kind or "trials"], data.roles, data.options
    data.require_role(measure)
    data.report_files_without_trials()
    labels = [pd.DataFrame(parse_labels(table), dtype=object) for table in data.tables]
    kind = kind or ("trials" if any(_has_trials(table, data) for table in data.tables) else "means")
    parts = [
        _parse_rows(table, table_labels, kind, data) for table, table_labels in zip(data.tables, labels, strict=True)
    ]
    for table, part in zip(data.tables, parts, strict=True):
        if unshared_columns := sorted(set(part) ^ set(parts[0])):
            first = data.tables[0].source
            raise InputError(f"Only one of {first} and {table.source} has a column for {unshared_columns[0]}.")
    if kind == "trials" and data.is_directory:
        _check_distinct_files(data.tables, parts)
    roles.reject_unused(data.source)
    rows = pd.concat(parts, ignore_index=True)
    has_accuracy = "correct" in rows or "accuracy" in rows or (kind == "trials" and bool((rows["rt"] < 0).any()))
    if kind == "trials":
        if not has_accuracy:
            _report_missing_accuracy(data)
        file_indices = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        rows["rt"] = cleaning.convert_trial_times(rows, file_indices, options.rt_unit, data.source)
        rows = cleaning.clean_trials(rows, options, data.cleaning)
    else:
        options.reject_options(TRIAL_OPTIONS, f"{data.source} holds {kind}, not trials")
        if kind == "means":
            rows = cleaning.clean_means(rows, unit, data.cleaning)
        else:
            rows = cleaning.clean_contrasts(rows, measure, unit, data.cleaning)
    row_numbers = np.concatenate([table.frame.index for table in data.tables])[rows.index].tolist()
    rows = rows.reset_index(drop=True).astype({"soa": int} if "soa" in rows else {})
    provenance = data.cleaning.to_frame(), data.source, data.inputs, roles.resolved_columns
    return Observations(kind, rows, list(labels[0]), *provenance, has_accuracy, row_numbers)


def _report_missing_accuracy(data: TableSet) -> None:
    data.options.reject_options(["min_accuracy"], f"{data.source} has no column for accuracy")
    if not (data.options.keep_errors or data.roles.is_declared_absent("correct")):
        log.warning(
            "%s has no column for accuracy, so every trial counts as correct. Name the column with "
            "--column correct=NAME, or give response=NAME and correct_response=NAME.",
            data.source,
        )


def _has_trials(table: DataTable, data: TableSet) -> bool:
    roles = data.roles
    accuracy_columns = accuracy.list_accuracy_columns(table, roles)
    flag_columns = [column for column in accuracy_columns if cells.is_flag_column(table, column, "correct")]
    has_sd = bool(roles.list_candidates(table, "rt_sd"))
    if data.is_directory or roles.is_declared_absent("participant") or data.has_role("participant"):
        has_fractions = any(accuracy.has_fractions(table, column) for column in accuracy_columns)
        return bool(flag_columns) or not (has_sd or has_fractions)
    if has_sd or len(flag_columns) < len(accuracy_columns):
        return False
    scores = accuracy.score_trials(table, roles)
    has_rt = table.map_cells(roles.require_column(table, "rt"), parse_label) != ""
    stimuli = table.frame[[column for role, column in roles.resolved_columns.items() if role not in TRIAL_ROLES]]
    if stimuli[has_rt if scores is None else has_rt & (scores == 1)].duplicated().any():
        raise InputError(
            f"{table.source} seems to hold trials (stimuli repeat), but has no column for participant. Name it "
            "with --column participant=NAME, or give participant=none for a single participant. The columns "
            f"are: {format_list(table.frame.columns, 30)}."
        )
    return scores is not None


def _parse_rows(table: DataTable, labels: pd.DataFrame, kind: Kind, data: TableSet) -> pd.DataFrame:
    roles, measure = data.roles, MEASURES[kind]
    rows = labels.assign(**{measure: cells.parse_measurements(table, roles.require_column(table, measure))})
    if kind == "trials" or data.has_role("participant") or (data.is_directory and measure != "rt"):
        rows["participant"] = _parse_participants(table, rows[measure].notna().to_numpy(), data)
    if kind == "trials" and (scores := accuracy.score_trials(table, roles)) is not None:
        rows["correct"] = np.where(_find_unscored_frames(rows), np.nan, scores) if table.logs_frames else scores
    elif kind == "means":
        rows = rows.assign(**_parse_summaries(table, roles))
    elif kind != "trials":
        measured = rows.dropna(subset=measure).drop(columns=measure)
        if (repeated := measured.index[measured.duplicated()]).size:
            raise InputError(
                f"{table.format_location(repeated[0])} repeats the {labels.columns[0]} "
                f"'{labels.iloc[repeated[0], 0]}'. Keep one {measure} for each, or leave rows out with "
                "--exclude COLUMN=VALUE."
            )
    return rows


def _find_unscored_frames(rows: pd.DataFrame) -> np.ndarray:
    """Where a trial has a row per frame, only the row with an `rt` is scored; on a timeout, the last."""
    stimuli = rows.drop(columns="rt")
    grouped = rows["rt"].groupby((stimuli != stimuli.shift()).any(axis=1).cumsum())
    is_timeout = (grouped.transform("count") == 0) & (grouped.cumcount(ascending=False) == 0)
    return (rows["rt"].isna() & ~is_timeout).to_numpy()


def _parse_summaries(table: DataTable, roles: Roles) -> dict[str, np.ndarray]:
    summaries = {}
    if column := roles.find_column(table, "rt_sd"):
        summaries["rt_sd"] = cells.parse_measurements(table, column)
    # Without an `rt_sd` column, a column called N is Coltheart's neighbourhood size.
    is_count = summaries or roles.is_named("n") or any(len(name) > 1 for name in roles.list_candidates(table, "n"))
    if is_count and (column := roles.find_column(table, "n")):
        summaries["n"] = cells.parse_measurements(table, column)
    if (proportions := accuracy.read_mean_accuracy(table, roles)) is not None:
        summaries["accuracy"] = proportions
    return summaries


def _parse_participants(table: DataTable, is_measured: np.ndarray, data: TableSet) -> np.ndarray | str:
    column = data.roles.find_column(table, "participant")
    names = table.map_cells(column, parse_label) if column else np.array([""])
    if len(distinct := set(names) - {""}) <= 1 and (data.is_directory or not distinct):
        return distinct.pop() if distinct else Path(table.source).stem
    if (is_unnamed := is_measured & (names == "")).any():
        raise InputError(f"{table.format_location(int(is_unnamed.argmax()), column)}: the participant is missing.")
    return names


def _check_distinct_files(tables: list[DataTable], parts: list[pd.DataFrame]) -> None:
    """Reject a duplicate or merged file, which would count participants twice."""
    first_source: dict[bytes, str] = {}
    for table, part in zip(tables, parts, strict=True):
        for _, times in part["rt"].dropna().groupby(part["participant"]):
            earlier_source = first_source.setdefault(np.sort(times).tobytes(), table.source)
            if earlier_source != table.source and times.nunique() > _MAX_COINCIDENT_TIMES:
                raise InputError(f"{table.source} repeats the times of {earlier_source}. Remove one of the two files.")
    file_counts = Counter(name for part in parts for name in set(part["participant"]) - {""})
    if len(file_counts) == 1 and len(parts) > _MAX_SESSION_COUNT:
        log.warning("Every file has the participant %s, so each file is a separate participant.", *file_counts)
        for table, part in zip(tables, parts, strict=True):
            part["participant"] = Path(table.source).stem
    elif repeated_ids := [name for name, count in file_counts.items() if count > 1]:
        log.warning(
            "Files with the same participant (%s) were joined. If each file is a separate participant, "
            "give --column participant=none.",
            format_list(sorted(repeated_ids)),
        )
