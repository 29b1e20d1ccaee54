"""Detection of practice trials."""

import re

import numpy as np

from scm.columns.roles import PAIR_ROLES, strip_qualifier
from scm.columns.selection import Roles
from scm.errors import InputError
from scm.io.layout import normalize_header
from scm.letters.labels import parse_label
from scm.observations import cells
from scm.observations.formats.table import DataTable

_PRACTICE = re.compile(r"prac(?!ti[cs](ed|al))|warm.?up", re.I)  # "unpractised" is a condition
_NOT_PRACTICE = re.compile(r"(no[nt]?|post|after|without)[\W_]?(prac|warm)", re.I)
_STAGE_COLUMN = re.compile(
    r"(exp|experiment|trial|test)?(block|phase|part|stage|task|procedure|running|condition|type|display|label)"
    r"(type|name|label|id)?"
)
_MAX_STAGE_COUNT = 10  # a column with more distinct values may hold "practice" as a stimulus


def find_practice_markers(table: DataTable, roles: Roles) -> np.ndarray:
    """For each row, its practice marker (a flag, a stage or a PsychoPy loop), or ""."""
    column = roles.find_column(table, "practice")
    if column and cells.is_flag_column(table, column, "practice"):
        return np.where(cells.parse_flags(table, column, "practice") == 1, column, "")
    stimulus_roles = ("target", "prime", "reference", *PAIR_ROLES)
    stimulus_columns = {name for role in stimulus_roles for name in roles.list_candidates(table, role)}
    markers = np.full(len(table.frame), "", object)
    for name in [column] if column else table.frame.columns:
        if name.endswith(".thisN") and (column or _denotes_practice(name)):
            markers[table.map_cells(name, parse_label) != ""] = name
        elif column or _is_stage_column(table, name, name in stimulus_columns):
            is_marked = table.map_cells(name, _denotes_practice, bool)
            markers[is_marked] = f"{name}=" + table.frame[name].to_numpy()[is_marked]
    if column and not markers.any():
        raise InputError(
            f"{table.source}: column '{column}' holds neither 1 and 0 nor the word practice. "
            "Give --column practice=none, and leave rows out with --exclude COLUMN=VALUE."
        )
    return markers


def _denotes_practice(text: str) -> bool:
    return bool(_PRACTICE.search(text)) and not _NOT_PRACTICE.search(text)


def _is_stage_column(table: DataTable, column: str, holds_stimuli: bool) -> bool:
    if _STAGE_COLUMN.fullmatch(normalize_header(strip_qualifier(column))):
        return True
    values = () if holds_stimuli else table.frame[column].unique()
    return 1 < len(values) <= _MAX_STAGE_COUNT and "practice" in map(str.lower, values)
