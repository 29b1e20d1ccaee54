"""Assign a stimulus list's similarities of meaning to its trials."""

import logging
import re

import numpy as np
import pandas as pd

from scm.columns.labels import CONTROL_LABELS, mentions_any
from scm.columns.roles import is_role_header
from scm.columns.selection import ABSENT, Roles
from scm.columns.similarity import SIMILARITY, find_similarity_column, read_similarities
from scm.errors import InputError, format_list, format_suggestion
from scm.io.layout import matches_header, normalize_header
from scm.io.tables import Table
from scm.remedies import format_column_setting, format_setting
from scm.stimuli.spec import ListSpec

log = logging.getLogger(__name__)


def read_trial_similarities(table: Table, trials: pd.DataFrame, spec: ListSpec, roles: Roles) -> np.ndarray | None:
    """Return the similarity from 0 to 1 (NaN if unknown) of each of `trials`, or None if the list gives none.

    `trials` has the columns of `Stimuli.trials`.
    """
    is_primed = (trials["prime"] != "").to_numpy()
    if not is_primed.any():
        return None
    columns = _find_columns_by_condition(table, trials[is_primed], spec, roles)
    if not columns:
        return None
    similarities = np.full(len(trials), np.nan)
    rows = trials["row"].to_numpy()
    values = {column: read_similarities(table, column, spec.similarity_range) for column in columns.values()}
    for condition, column in columns.items():
        is_selected = is_primed & (trials["condition"] == condition).to_numpy()
        similarities[is_selected] = values[column][rows[is_selected]]
    if not spec.columns.semantic_similarity and list(values) != [SIMILARITY]:
        log.warning("%s: the similarity of meaning is taken from %s.", table.source, format_list(map(repr, values)))
    return similarities


def _find_columns_by_condition(table: Table, trials: pd.DataFrame, spec: ListSpec, roles: Roles) -> dict[str, str]:
    conditions = trials["condition"].unique().tolist()
    setting = spec.columns.semantic_similarity
    if isinstance(setting, dict):
        return {_match_condition(name, conditions): table.get_column(column) for name, column in setting.items()}
    has_row_per_pair = trials.groupby("row")["condition"].nunique().max() == 1
    if not (has_row_per_pair or setting) and (columns := _find_qualified_columns(table, conditions)):
        return columns
    column = find_similarity_column(table, roles)
    if column is None:
        return {}
    if has_row_per_pair:
        return dict.fromkeys(conditions, column)

    controls = list(spec.control.values()) if isinstance(spec.control, dict) else spec.get_control_names()
    candidates = [
        condition
        for condition in trials.loc[trials["prime"] != trials["target"], "condition"].unique()
        if not (matches_header(condition, controls) or mentions_any(condition, CONTROL_LABELS))
    ]
    if len(candidates) > 1:
        raise InputError(
            f"{table.source}: the similarities in '{column}' could be those of any of the primes "
            f"{format_list(candidates)}. Give each condition's column, as in "
            f"{format_setting('columns', {SIMILARITY: {candidates[0]: column}})}, "
            f"or ignore it with {format_column_setting(SIMILARITY, ABSENT)}."
        )
    return dict.fromkeys(candidates, column)


def _match_condition(name: str, conditions: list[str]) -> str:
    for condition in conditions:
        if matches_header(condition, [name]):
            return condition
    raise InputError(
        f"columns: {SIMILARITY}: the list has no primed condition '{name}'. {format_suggestion(name, conditions)}"
    )


def _find_qualified_columns(table: Table, conditions: list[str]) -> dict[str, str]:
    """Find each condition's column by a header that contains its name, such as `related_lsa` or `LSA (related)`."""
    columns = {}
    for condition in conditions:
        name = re.escape(normalize_header(condition))
        remainders = {column: re.subn(f"^{name}|{name}$", "", normalize_header(column)) for column in table.frame}
        headers = [column for column, (text, count) in remainders.items() if count and is_role_header(text, SIMILARITY)]
        hint = f"Choose one with {format_setting('columns', {SIMILARITY: {condition: 'NAME'}})}."
        if column := table.find_column(SIMILARITY, headers, hint):
            columns[condition] = column
    return columns
