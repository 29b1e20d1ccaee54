"""Detection of practice trials."""

import re

import numpy as np
import pandas as pd

from scm.columns.roles import PAIR_ROLES, is_tentative_header, strip_qualifier
from scm.columns.selection import Roles
from scm.errors import InputError
from scm.io.layout import normalize_header
from scm.letters.labels import parse_label
from scm.observations import cells
from scm.observations.formats.table import DataTable
from scm.remedies import format_column_setting, format_setting

_PRACTICE = re.compile(r"prac(?!ti[cs](ed|al))|warm.?up", re.I)  # "unpractised" is a condition
# These may also name a condition, a group or a stimulus, so the layout of the trials must confirm them.
_TRAINING = re.compile(
    r"(?<![a-z])(train(?!ed)|familiari[sz]ation|tutorial|demo(?![a-z])|example|(ü|ue?)bung|oefen|entra[iî]nement"
    r"|entrenamiento|pr[aá]c?tica(?!l)|prova(?![a-z])|treino)",
    re.I,
)
_NEGATION = re.compile(r"(no[nt]?|post|after|without)[\W_]?(prac|warm|train)", re.I)
_MAIN_STAGE = re.compile(
    r"(exp(eriment(al)?)?|main|test(ing)?|real|critical|task)([\W_\d]|trial|block|list|proc|$)", re.I
)
_STAGE_PREFIX = "(exp|experiment|trial|test)?"
_STAGE_SUFFIX = "(type|name|label|id)?"
_STAGE_COLUMN = re.compile(f"{_STAGE_PREFIX}(block|phase|part|stage|procedure|running|display){_STAGE_SUFFIX}")
_LABEL_COLUMN = re.compile(f"{_STAGE_PREFIX}(task|condition|type|label){_STAGE_SUFFIX}")
_LOOP_SUFFIX = ".thisN"  # PsychoPy's counter of a loop
_MAX_STAGE_COUNT = 10  # a column with more distinct values may hold "practice" as a stimulus


def find_practice_markers(table: DataTable, roles: Roles) -> np.ndarray:
    """Return what marks each row as practice (a flag, a stage or a PsychoPy loop), or "" for other rows."""
    column = roles.find_column(table, "practice")
    if column:
        markers = _read_practice_column(table, column)
        if markers.any() or roles.is_named("practice"):
            return markers
    stimulus_roles = ("target", "prime", "reference", *PAIR_ROLES)
    stimulus_columns = {name for role in stimulus_roles for name in roles.list_candidates(table, role)}
    trial_keys = pd.DataFrame({role: _get_role_cells(table, roles, role) for role in ("participant", "target")})
    markers = np.full(len(table.frame), "", object)
    for name in table.frame.columns:
        if name.endswith(_LOOP_SUFFIX):
            markers[_find_practice_loop_rows(table, name)] = name
        elif is_tentative_header(name, "practice") and cells.is_flag_column(table, name, "practice"):
            is_marked = cells.parse_flags(table, name, "practice") == 1
            markers[is_marked & _varies_within_participants(is_marked, trial_keys)] = name
        elif name not in stimulus_columns:
            is_marked = _find_practice_labels(table, name, trial_keys)
            markers[is_marked] = f"{name}=" + table.frame[name].to_numpy()[is_marked]
    return markers


def _get_role_cells(table: DataTable, roles: Roles, role: str) -> np.ndarray:
    """Return the cells of the first candidate column for `role`, or empty cells if there is none."""
    columns = roles.list_candidates(table, role)
    return table.frame[columns[0]].to_numpy() if columns else np.full(len(table.frame), "", object)


def _read_practice_column(table: DataTable, column: str) -> np.ndarray:
    """Read flags, labels, or a counter that is empty outside practice, as a loop's or an E-Prime list's is."""
    if not column.endswith(_LOOP_SUFFIX) and cells.is_flag_column(table, column, "practice"):
        return np.where(cells.parse_flags(table, column, "practice") == 1, column, "").astype(object)
    labels = table.map_cells(column, parse_label)
    is_counter = all(label.isdigit() for label in set(labels) - {""}) and (labels == "").any()
    if is_counter or column.endswith(_LOOP_SUFFIX):
        return np.where(labels != "", column, "").astype(object)
    is_marked = table.map_cells(column, lambda cell: _denotes_practice(cell) or _denotes_training(cell), bool)
    if not is_marked.any():
        raise InputError(
            f"{table.source}: column '{column}' holds neither 1 and 0 nor the word practice. Leave the practice rows "
            f"out with {format_setting('exclude', {column: 'VALUE'})}, together with "
            f"{format_column_setting('practice', 'none')}."
        )
    return np.where(is_marked, f"{column}=" + table.frame[column].to_numpy(), "")


def _denotes_practice(text: str) -> bool:
    return bool(_PRACTICE.search(text)) and not _NEGATION.search(text)


def _denotes_training(text: str) -> bool:
    return bool(_TRAINING.search(text)) and not _NEGATION.search(text)


def _find_practice_loop_rows(table: DataTable, column: str) -> np.ndarray:
    """Find the rows inside a PsychoPy loop that is named as practice, or as training if another loop has other rows."""
    if not (_denotes_practice(column) or _denotes_training(column)):
        return np.zeros(len(table.frame), bool)
    is_in_loop = table.map_cells(column, parse_label) != ""
    other_loops = [name for name in table.frame.columns if name.endswith(_LOOP_SUFFIX)]
    has_main_loop = any((table.map_cells(name, parse_label) != "")[~is_in_loop].any() for name in other_loops)
    return is_in_loop & (_denotes_practice(column) or has_main_loop)


def _find_practice_labels(table: DataTable, column: str, trial_keys: pd.DataFrame) -> np.ndarray:
    """Find the rows whose label in `column` denotes practice. `trial_keys` has each row's participant and target."""
    header = normalize_header(strip_qualifier(column))
    is_stage_column = bool(_STAGE_COLUMN.fullmatch(header))
    has_stage_header = is_stage_column or bool(_LABEL_COLUMN.fullmatch(header))
    entries = table.frame[column]
    labels = entries.unique()
    if not has_stage_header and not 1 < len(labels) <= _MAX_STAGE_COUNT:
        return np.zeros(len(entries), bool)

    is_practice = entries.isin(list(filter(_denotes_practice, labels))).to_numpy()
    is_training = entries.isin(list(filter(_denotes_training, labels))).to_numpy() & ~is_practice
    has_main_label = any(map(_MAIN_STAGE.match, labels))
    if is_practice.any() and not has_stage_header:
        has_several_targets = trial_keys["target"][is_practice].nunique() != 1  # otherwise "practice" is a stimulus
        is_label = has_main_label or has_several_targets or _is_initial_block(is_practice, trial_keys)
        if not (is_label and _varies_within_participants(is_practice, trial_keys)):
            is_practice = np.zeros_like(is_practice)
    if is_training.any():
        is_stage = is_stage_column or has_main_label or _is_initial_block(is_training, trial_keys)
        if not (is_stage and _varies_within_participants(is_training, trial_keys)):
            is_training = np.zeros_like(is_training)
    return is_practice | is_training


def _varies_within_participants(is_marked: np.ndarray, trial_keys: pd.DataFrame) -> bool:
    """Return whether marked and unmarked rows have participants in common. Otherwise the label names a group."""
    participants = trial_keys["participant"]
    return bool(participants[is_marked].isin(participants[~is_marked]).any())


def _is_initial_block(is_marked: np.ndarray, trial_keys: pd.DataFrame) -> bool:
    """Return whether the marked rows are a minority that each participant has first, with targets of their own."""
    has_target = (trial_keys["target"] != "").to_numpy()
    is_trial = has_target if has_target.any() else np.ones(len(trial_keys), bool)
    is_main = pd.Series(is_trial & ~is_marked)
    follows_main_trial = is_main.groupby(trial_keys["participant"]).cummax().to_numpy()
    targets = trial_keys["target"]
    recurs_in_main_trials = targets[is_marked & has_target].isin(targets[is_main])
    has_own_targets = recurs_in_main_trials.sum() <= len(recurs_in_main_trials) / 2
    is_minority = (is_marked & is_trial).sum() < is_main.sum()
    is_first = not follows_main_trial[is_marked].any()
    return bool(is_minority and is_first and has_own_targets)
