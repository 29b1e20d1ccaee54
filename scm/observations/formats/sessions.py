"""Identification of participants in the formats that delimit their sessions."""

import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd

from scm.errors import InputError
from scm.io.layout import matches_header
from scm.letters.labels import parse_label
from scm.observations.formats import jatos
from scm.observations.formats.table import SESSION_COLUMN, DataTable
from scm.observations.options import ObservationSpec
from scm.remedies import format_column_setting

log = logging.getLogger(__name__)

_OPENSESAME_NUMBER = "subject_nr"  # OSWeb draws it from a short list, to counterbalance
_MAX_REPEATED_FRACTION = 0.25  # of targets that another session with the same identifier also has


def assign_participants(tables: list[DataTable], options: ObservationSpec) -> list[DataTable]:
    """Make each session a participant, unless a logged identifier tells people apart."""
    tables = list(tables)
    session_table_indices = []
    for index, table in enumerate(tables):
        sessions = _get_sessions(table)
        if sessions is not None:
            tables[index] = replace(table, frame=table.frame.assign(**{SESSION_COLUMN: sessions.astype(object)}))
            session_table_indices.append(index)
    if not session_table_indices or "participant" in map(str.lower, options.columns):
        return tables
    trials = pd.concat([_tabulate_trials(tables[index], options) for index in session_table_indices])
    if not _has_usable_identifiers(trials):
        for index in session_table_indices:
            tables[index] = tables[index].assign_role("participant", SESSION_COLUMN)
    return tables


def _get_sessions(table: DataTable) -> pd.Series | None:
    """Return each row's session, or None if the format of `table` does not delimit sessions."""
    frame = table.frame
    path = Path(table.source)
    if result_id := jatos.get_result_id(path):
        return pd.Series(result_id, frame.index)
    default = frame[SESSION_COLUMN] if SESSION_COLUMN in frame else pd.Series(path.stem, frame.index)
    for column in frame.columns:
        if matches_header(column, [jatos.RESULT_ID, "jatosResultId"]):
            return frame[column].where(frame[column] != "", default)
    # In a table of unknown origin, `run_id` may number the blocks of one session.
    is_web_log = table.is_json or table.logs_frames or "PennElementType" in frame
    if (SESSION_COLUMN in frame and is_web_log) or (_OPENSESAME_NUMBER in frame and table.is_json):
        return default
    if {_OPENSESAME_NUMBER, "datetime"} <= set(frame.columns):  # merged logs; `datetime` is the session's start
        sessions = frame[_OPENSESAME_NUMBER] + " " + frame["datetime"]
        if frame[_OPENSESAME_NUMBER].nunique() < sessions.nunique() < len(frame) / 2:
            return sessions
    return None


def _tabulate_trials(table: DataTable, options: ObservationSpec) -> pd.DataFrame:
    """Return the session, logged identifier and target of each valid trial."""
    frame = table.frame
    identifiers = [name for name in table.list_role_columns("participant", options.columns) if name != SESSION_COLUMN]
    targets = table.list_role_columns("target", options.columns)
    trials = pd.DataFrame(
        {
            "source": table.source,
            "is_online": table.is_json or any(matches_header(name, [jatos.RESULT_ID]) for name in frame.columns),
            "session": frame[SESSION_COLUMN],
            "column": identifiers[0] if identifiers else "",
            "identifier": frame[identifiers[0]].map(parse_label) if identifiers else "",
            "target": frame[targets[0]].map(parse_label) if targets else "",
        }
    )
    unusable_rows = set(table.event_rows).union(*table.invalid_rows.values())
    return trials[~frame.index.isin(unusable_rows)]


def _has_usable_identifiers(trials: pd.DataFrame) -> bool:
    """Return whether the logged identifiers name people. Raise InputError if they could name people or lists."""
    if (trials["target"] != "").any():
        trials = trials[trials["target"] != ""]
    if trials.empty or (trials["identifier"] == "").any():
        return False
    identifier_count = trials["identifier"].nunique()
    session_count = len(trials[["identifier", "session"]].drop_duplicates())
    if identifier_count == session_count:
        return True
    column = trials["column"].iloc[0]
    is_counterbalancing_number = column == _OPENSESAME_NUMBER and trials["is_online"].any()
    # A few people restart, and some studies submit each block as a session.
    presentations = trials[["identifier", "session", "target"]].drop_duplicates()
    repeated_fraction = presentations.duplicated(["identifier", "target"]).mean()
    if repeated_fraction < _MAX_REPEATED_FRACTION and not is_counterbalancing_number:
        return True
    if is_counterbalancing_number or identifier_count == 1:
        log.warning("Several sessions have the same %s, so each session is a separate participant.", column)
        return False
    raise InputError(
        f"{trials['source'].iloc[0]}: {session_count} sessions have only {identifier_count} values of '{column}'. "
        f"If each session is another person, give {format_column_setting('participant', SESSION_COLUMN)}. "
        f"If people took part more than once, give {format_column_setting('participant', column)}."
    )
