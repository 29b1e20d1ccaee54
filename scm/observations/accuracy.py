"""Accuracy of trials and of means."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scm.columns.selection import Roles
from scm.errors import InputError, format_list
from scm.observations import cells
from scm.observations.formats.table import DataTable

_FRACTION_PATTERN = r"0?[.,]\d*[1-9]\d*"


def score_trials(table: DataTable, roles: Roles) -> np.ndarray | None:
    """1, 0 or NaN for each trial: from a flag, or from the response and the correct response."""
    if not (roles.is_named("response") or roles.is_named("correct_response")):
        if role := _select_role(table, roles):
            column = roles.require_column(table, role)
            if not roles.is_named(role) and _has_response_keys(table, column, roles):
                roles.resolved_columns["correct_response"] = roles.resolved_columns.pop(role)
                return _compare_responses(table, roles.require_column(table, "response"), column)
            flags = cells.parse_flags(table, column, role)
            return flags if role == "correct" else 1 - flags
        has_response_columns = all(roles.list_candidates(table, role) for role in ("response", "correct_response"))
        if roles.is_declared_absent("correct") or not has_response_columns:
            return None
    return _compare_responses(table, *(roles.require_column(table, role) for role in ("response", "correct_response")))


def read_mean_accuracy(table: DataTable, roles: Roles) -> np.ndarray | None:
    """The proportion correct of each mean. A column of proportions takes precedence over one of flags."""
    if not (role := _select_role(table, roles)):
        return None
    candidates = roles.list_candidates(table, role)
    flag_columns = {column for column in candidates if cells.is_flag_column(table, column, role)}
    if len(flag_columns) < len(candidates):
        table = replace(table, ignored_columns=table.ignored_columns | flag_columns)
    proportions = cells.parse_proportions(table, roles.require_column(table, role), role)
    return proportions if role == "correct" else 1 - proportions


def list_accuracy_columns(table: DataTable, roles: Roles) -> list[str]:
    return [column for role in ("correct", "error") for column in roles.list_candidates(table, role)]


def has_fractions(table: DataTable, column: str) -> bool:
    return bool(pd.Series(table.frame[column].unique(), dtype=object).str.fullmatch(_FRACTION_PATTERN).any())


def _select_role(table: DataTable, roles: Roles) -> str | None:
    named = (role for role in ("error", "correct") if roles.is_named(role))
    return next(named, None) or next((r for r in ("correct", "error") if roles.list_candidates(table, r)), None)


def _has_response_keys(table: DataTable, column: str, roles: Roles) -> bool:
    """Whether `column` holds response keys (such as y and n) rather than accuracy flags."""
    keys = set(map(cells.parse_key, table.frame[column].unique())) - {""}
    responses = (set(map(cells.parse_key, table.frame[c].unique())) for c in roles.list_candidates(table, "response"))
    return not keys <= {"0", "1", "true", "false"} and any(keys <= pressed_keys for pressed_keys in responses)


def _compare_responses(table: DataTable, response_column: str, key_column: str) -> np.ndarray:
    """A trial without a response is an error."""
    responses, keys = (table.map_cells(column, cells.parse_key) for column in (response_column, key_column))
    if (pressed_keys := set(responses) - {""}) and len(set(keys) - {""}) > 0 and pressed_keys.isdisjoint(keys):
        raise InputError(
            f"{table.source}: no value of {response_column} ({format_list(sorted(pressed_keys), 4)}) occurs in "
            f"{key_column} ({format_list(sorted(set(keys) - {''}), 4)}). Name the columns with --column "
            "response=NAME and correct_response=NAME, or give correct=none."
        )
    return np.where(keys == "", np.nan, responses == keys)
