"""Reject a list whose conditions would be pooled, ignored or without primes."""

import logging
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from scm.columns.conditions import create_pooling_error, find_pooled_columns, has_relatedness_labels
from scm.columns.labels import CONTROL_LABELS, FORM_PRIME_LABELS, RELATEDNESS_LABELS, mentions_any
from scm.columns.roles import is_role_header
from scm.columns.selection import ABSENT
from scm.columns.strings import check_rows
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.tables import Table
from scm.remedies import format_column_setting, format_setting
from scm.stimuli.spec import ListSpec

log = logging.getLogger(__name__)


def check_blank_primes(
    table: Table, trials: pd.DataFrame, prime_column: str | None, condition_column: str | None
) -> None:
    """Raise InputError if a condition that has primes has a blank one, which would be an unprimed trial."""
    is_blank = trials["prime"].to_numpy() == ""
    if not (condition_column and is_blank.any()):
        return
    conditions = trials["condition"]
    blank_conditions = conditions[is_blank].unique()
    labels = RELATEDNESS_LABELS + FORM_PRIME_LABELS if prime_column else RELATEDNESS_LABELS
    primed_conditions = {*conditions[~is_blank], *(name for name in blank_conditions if matches_header(name, labels))}
    is_valid = ~(is_blank & conditions.isin(primed_conditions).to_numpy())
    condition = conditions.iloc[int(np.argmin(is_valid))]
    if prime_column:
        problem = f"is blank, but '{condition}' is a primed condition. Give unprimed trials a condition of their own"
        check_rows(table, prime_column, is_valid, problem)
        log.warning(
            "%s: the primes of %s are blank, so those trials are unprimed.", table.source, format_list(blank_conditions)
        )
    elif not is_valid.all():
        raise InputError(
            f"{table.source} has the condition '{condition}' but no column `prime`. "
            f"Name it with {format_column_setting('prime')}, or give {format_column_setting('prime', ABSENT)} for an "
            "unprimed list."
        )


def check_unused_condition_column(table: Table, spec: ListSpec, prime_types: Collection[str]) -> None:
    """Raise InputError if a column assigns conditions although every target occurs with every prime type.

    That is so in a wide list, and with generated primes.
    """
    if spec.columns.condition and not spec.columns.has_name("condition"):
        return
    used_names = [*spec.by, *prime_types, spec.columns.lexicality or ""]
    for name in table.frame.columns:
        is_named = matches_header(name, [spec.columns.condition or ""])
        if not is_named and (not is_role_header(name, "condition") or matches_header(name, used_names)):
            continue
        if is_named or has_relatedness_labels(table.frame[name], prime_types):
            raise InputError(
                f"{table.source} assigns conditions in '{name}', but every target would get every prime type "
                f"({format_list(prime_types)}). For that, give {format_column_setting('condition', ABSENT)}; to "
                f"analyse the column's groups separately, {format_setting('by', name)}."
            )
        if table.frame[name].nunique() > 1:
            log.warning(
                "%s: the groups in '%s' are pooled. To separate them, add %s.",
                table.source,
                name,
                format_setting("by", name),
            )


def check_pooled_conditions(
    trials: pd.DataFrame,
    cell_keys: list[str],
    candidates: Iterable[str],
    column: str | None,
    spec: ListSpec,
    source: str,
) -> None:
    """Reject a list in which one of `candidates` distinguishes prime types that the condition `column` pools."""
    if not (trials["prime"] != "").any():
        return
    control_names = spec.get_control_names()
    if pooled_columns := find_pooled_columns(trials, cell_keys, trials[list(candidates)], control_names):
        if not spec.columns.condition:
            raise create_pooling_error(source, column, pooled_columns, lambda name: format_setting("by", name))
        log.warning("%s: the conditions pool trials that differ in %s.", source, format_list(map(repr, pooled_columns)))
        return
    conditions = trials["condition"].unique()
    if any(mentions_any(name, CONTROL_LABELS) or matches_header(name, control_names) for name in conditions):
        return
    keys = list(dict.fromkeys([*cell_keys, "target"]))
    prime_counts = trials.groupby(keys, sort=False, dropna=False)["prime"].nunique()
    if prime_counts.max() > 1:
        log.warning("%s: a target's different primes are pooled, as no condition distinguishes them.", source)
