"""Each row's participant, and the checks that there are as many participants as sessions."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.letters.labels import parse_label
from scm.observations.combined import CombinedTable
from scm.remedies import format_column_setting

_MAX_COINCIDENT_TIMES = 3  # up to this many distinct times may be equal in two files by chance
_MAX_SHARED_ID_FILES = 2  # one participant ID in more files than this, and in all, is a program's default
_MIN_REPEATED_FRACTION = 0.4  # of trials whose target the participant has seen; two sessions give a half
_MAX_SESSION_REPEATED_FRACTION = 0.1
_MIN_SESSION_TRIAL_COUNT = 4
_REPETITION_HEADER = re.compile("block|trial|rep|cycle|count|this|order|running|procedure|phase", re.IGNORECASE)


def read_participants(table: CombinedTable, roles: Roles, is_measured: np.ndarray, is_directory: bool) -> np.ndarray:
    """Return each row's participant: the logged ID, or else the name of its file."""
    column = roles.find_column(table, "participant")
    names = table.map_cells(column, parse_label) if column else np.full(len(table.frame), "", object)
    file_names = np.array([Path(file.source).stem for file in table.files], object)
    if len(set(file_names)) < len(file_names):
        file_names = np.array([file.source for file in table.files], object)
    by_file = pd.Series(names, dtype=object).where(names != "").groupby(table.file_indices)
    id_counts = by_file.transform("nunique").to_numpy()
    if is_directory:  # some programs log the ID on one row only
        names = np.where(id_counts == 1, by_file.transform("first").to_numpy(object), names)
    is_default_id = (
        len(table.files) > _MAX_SHARED_ID_FILES and len(set(names)) == 1 and not roles.is_named("participant")
    )
    if is_default_id and column:
        roles.reject_column("participant", column, "has one value in every file, so each file is a participant")
    names = np.where((id_counts == 0) | is_default_id, file_names[table.file_indices], names)
    if (is_unnamed := is_measured & (names == "")).any():
        raise InputError(f"{table.format_location(int(is_unnamed.argmax()), column)}: the participant is missing.")
    return names


def check_distinct_files(table: CombinedTable, trials: pd.DataFrame) -> None:
    """Reject a duplicate or merged file, which would count participants twice."""
    first_sources: dict[bytes, str] = {}
    for (file_index, _), times in trials["rt"].groupby([table.file_indices, trials["participant"]]):
        source = table.files[file_index].source
        earlier_source = first_sources.setdefault(np.sort(times.dropna()).tobytes(), source)
        if earlier_source != source and times.nunique() > _MAX_COINCIDENT_TIMES:
            raise InputError(f"{source} repeats the times of {earlier_source}. Remove one of the two files.")


def check_sessions(table: CombinedTable, roles: Roles, trials: pd.DataFrame) -> None:
    """Raise InputError if one ID covers several runs through the targets, each in its own file or with its own label.

    A column that the user named is accepted.
    """
    column = roles.resolved_columns.get("participant")
    if column is None or roles.is_specified("participant"):
        return
    is_measured = trials["rt"].notna().to_numpy()
    participants = trials["participant"].to_numpy(object)[is_measured]
    targets = trials["target"].to_numpy(object)[is_measured]
    repeated_fractions = _compute_repeated_fractions(participants, targets)
    shared_ids = repeated_fractions.index[repeated_fractions >= _MIN_REPEATED_FRACTION]
    if shared_ids.empty:
        return
    is_shared = np.isin(participants, shared_ids)
    rows = np.flatnonzero(is_measured)[is_shared]
    problem = f"{table.source}: '{column}' gives the same ID ({format_list(shared_ids, 4)}) to several sessions"
    confirmation = f"If they are sessions of the same people, give {format_column_setting('participant', column)}."
    files = pd.Series(table.file_indices[rows]).astype(str) + "/" + participants[is_shared]
    if _is_session_label(files.to_numpy(object), participants[is_shared], targets[is_shared]):
        remedy = format_column_setting("participant", ABSENT)
        raise InputError(f"{problem}, in different files. Give {remedy} if each file is a participant. {confirmation}")
    role_columns = set(roles.resolved_columns.values())
    for name, cells in table.frame.items():
        if name in role_columns or _REPETITION_HEADER.search(name):
            continue
        if _is_session_label(cells.to_numpy()[is_measured], participants, targets):
            remedy = format_column_setting("participant", name)
            raise InputError(
                f"{problem}, which differ in '{name}'. Give {remedy} if each is a participant. {confirmation}"
            )


def _compute_repeated_fractions(sessions: np.ndarray, targets: np.ndarray) -> pd.Series:
    return pd.DataFrame({"session": sessions, "target": targets}).duplicated().groupby(sessions).mean()


def _is_session_label(labels: np.ndarray, participants: np.ndarray, targets: np.ndarray) -> bool:
    """Whether `labels` split participants into contiguous runs, in each of which the targets hardly repeat."""
    run_count = 1 + int(((labels[1:] != labels[:-1]) | (participants[1:] != participants[:-1])).sum())
    if len(labels) < _MIN_SESSION_TRIAL_COUNT * run_count or len(set(labels)) != run_count:
        return False
    is_split = run_count > len(set(participants))
    return is_split and _compute_repeated_fractions(labels, targets).mean() <= _MAX_SESSION_REPEATED_FRACTION
