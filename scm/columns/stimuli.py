"""Checks that the columns selected for targets, primes and references hold stimuli, and not labels or numbers."""

import numpy as np
import pandas as pd

from scm.columns.labels import (
    CONTROL_LABELS,
    FORM_PRIME_LABELS,
    RELATEDNESS_LABELS,
    is_explicit_lexicality,
    mentions_any,
    parse_lexicality,
)
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.io.numbers import is_numeric_text
from scm.io.tables import Table
from scm.remedies import format_column_setting, format_setting

_MAX_LABEL_COUNT = 8  # a column with more distinct values is not one of labels
_MIN_STRINGS_PER_LABEL = 3
_PRIME_TYPE_LABELS = (*RELATEDNESS_LABELS, *CONTROL_LABELS, *FORM_PRIME_LABELS)


def check_target_column(table: Table, roles: Roles, column: str, allow_numbers: bool = False) -> None:
    """Raise InputError if `column` holds item numbers or a few labels. A column that the user named is accepted."""
    if roles.is_named("target"):
        return
    values = _list_values(table.frame[column])
    is_numeric = bool(values) and all(map(is_numeric_text, values))
    if is_numeric and allow_numbers:
        return
    is_few = len(values) <= _MAX_LABEL_COUNT
    if not (is_numeric or is_few):
        return
    min_count = len(values) if is_numeric else max(_MIN_STRINGS_PER_LABEL * len(values), _MAX_LABEL_COUNT)
    alternatives = _list_string_columns(table, roles, column, min_count)
    is_lexicality = len(values) > 1 and all(map(is_explicit_lexicality, values))
    is_flag = len(values) == 2 and all(parse_lexicality(value) is not None for value in values)
    if not (is_numeric or is_lexicality or (alternatives and (is_flag or len(table.frame) >= min_count))):
        return
    content = "numbers" if is_numeric else "labels"
    raise InputError(
        f"{table.source}: the column '{column}' holds {content} ({format_list(values, 4)}), not the target strings. "
        f"Give {format_column_setting('target', alternatives[0] if alternatives else 'NAME')}. "
        f"If those are the targets, give {format_column_setting('target', column)}."
    )


def find_prime_column(table: Table, roles: Roles, target_column: str) -> str | None:
    """Return the column of primes, or None. One that holds prime types, such as `related`, becomes the condition."""
    column = roles.find_column(table, "prime")
    if column is None or roles.is_named("prime"):
        return column
    values = _list_values(table.frame[column])
    targets = set(_list_values(table.frame[target_column]))
    if not 1 < len(values) <= _MAX_LABEL_COUNT or not targets.isdisjoint(values):
        return column
    is_repeated = len(targets) >= _MIN_STRINGS_PER_LABEL * len(values)
    label_count = sum(mentions_any(value, _PRIME_TYPE_LABELS) for value in values)
    if label_count == len(values) or (is_repeated and label_count):
        roles.reject_column("prime", column, "holds prime types, not primes")
        if not roles.list_candidates(table, "condition"):
            roles.assign_column("condition", column)
        return find_prime_column(table, roles, target_column)
    is_mask = [len(set(value)) == 1 and len(value) > 2 for value in values]  # such as ##### and xxxxx
    if is_repeated and not any(is_mask):
        alternatives = _list_string_columns(table, roles, column, len(targets) // 2 + 1)
        remedy = {"condition": column, "prime": alternatives[0] if alternatives else ABSENT}
        raise InputError(
            f"{table.source}: the column '{column}' has only {len(values)} different values "
            f"({format_list(values, 4)}) for {len(targets):,} targets, so it may hold prime types and not primes. "
            f"Give {format_setting('columns', remedy)}. "
            f"If those are the primes, give {format_column_setting('prime', column)}."
        )
    return column


def find_reference_column(table: Table, roles: Roles, target_column: str) -> str | None:
    """Return the column of the same-different task's references, or None. One of citations or IDs is rejected."""
    column = roles.find_column(table, "reference")
    if column is None or roles.is_named("reference"):
        return column
    references = table.frame[column].str.casefold()
    targets = table.frame[target_column].str.casefold()
    if (references == targets).any():
        return column
    values = _list_values(references)
    is_repeated = targets.nunique() >= _MIN_STRINGS_PER_LABEL * len(values)
    has_digits = any(not value.isalpha() for value in values) and all(map(str.isalpha, _list_values(targets)))
    if is_repeated or has_digits:
        roles.reject_column("reference", column, "no cell equals its target")
        return find_reference_column(table, roles, target_column)
    return column


def check_same_different(table: Table, roles: Roles, is_same: np.ndarray, is_word: np.ndarray | None) -> None:
    """Raise InputError unless the references, which select the task in human data, are those of same-different."""
    if roles.is_named("reference"):
        return
    column = roles.resolved_columns["reference"]
    if not is_same.any():
        problem = "never equals the target"
    elif is_word is not None and not is_same.all() and (is_same == is_word).all():
        problem = "equals the target for just the words, as a column of base words does"
    else:
        return
    raise InputError(
        f"{table.source}: the column '{column}' {problem}, so the task may not be same-different. "
        f"Give {format_column_setting('reference', ABSENT)} for lexical decision. "
        f"For same-different, give {format_column_setting('reference', column)}."
    )


def _list_values(cells: pd.Series) -> list[str]:
    return list(dict.fromkeys(cell.casefold() for cell in cells.unique() if cell))


def _list_string_columns(table: Table, roles: Roles, excluded_column: str, min_count: int) -> list[str]:
    """List the columns without a role that have at least `min_count` distinct letter strings, and little else."""
    role_columns = {column for role in roles.valid_roles for column in roles.list_candidates(table, role)}
    columns = []
    for column, cells in table.frame.items():
        if column == excluded_column or column in role_columns:
            continue
        values = _list_values(cells)
        if len(values) >= min_count and np.mean([value.isalpha() for value in values]) > 0.9:
            columns.append(column)
    return columns
