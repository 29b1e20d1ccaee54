"""Reader of observations on words and nonwords, shared by all commands."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scm.columns.roles import LABEL_ROLES, ROLES, SUMMARY_ROLES, TIMING_ROLES, TRIAL_ROLES
from scm.columns.selection import ABSENT, Roles
from scm.columns.similarity import SIMILARITY, create_unused_range_error, find_similarity_column, read_similarities
from scm.errors import InputError
from scm.io.tables import Table, TableSource
from scm.observations.context import StudyContext
from scm.observations.dataset import MEASURES, Kind, Observations
from scm.observations.formats.table import DataTable
from scm.observations.labels import LabelReader, parse_stimuli
from scm.observations.options import ObservationSpec
from scm.observations.parsing import parse_observations
from scm.observations.table_set import TableSet
from scm.remedies import format_column_setting

_VALID_ROLES = (*LABEL_ROLES, *TIMING_ROLES, *TRIAL_ROLES, *SUMMARY_ROLES, SIMILARITY)
_MAX_MISSING_PRIME_FRACTION = 0.25
_MISTIMED_STEP = "Prime mistimed by half a frame or more"


def read_observations(
    source: TableSource,
    options: ObservationSpec | Mapping[str, Any] | None = None,
    context: StudyContext | None = None,
    select_keys: Callable[[list[str]], list[str]] | None = None,
) -> Observations:
    """Read, check and clean a file, a directory with a file per participant, or a DataFrame.

    `select_keys` picks, from the labels that the data have, those that identify a row of the result (default: all).
    """
    options = options if isinstance(options, ObservationSpec) else ObservationSpec.parse(options or {}, "The options")
    context = context or StudyContext()
    roles = Roles(_VALID_ROLES, options.columns, context.aliases)
    data = TableSet(source, roles, options)
    kind = _detect_contrast_kind(data, context.prefer_effects)
    data.apply_filters()
    if kind is None:
        data.remove_practice()
    _remove_rows_without_stimulus(data, context)
    data.require_role(MEASURES[kind or "trials"])

    table = data.combine_tables()
    label_reader = LabelReader(data, table, context)
    labels, is_mistimed = label_reader.read_labels()
    data.cleaning.record(_MISTIMED_STEP, int(is_mistimed.sum()))
    lacks_prime = _find_missing_primes(labels) & ~is_mistimed
    data.cleaning.record("No prime, in a condition that has primes", int(lacks_prime.sum()))
    is_kept = ~(is_mistimed | lacks_prime)
    keys = select_keys(list(labels)) if select_keys else list(labels)
    similarities = _read_pair_similarities(table, roles, labels, context) if context.read_similarity else None
    observations = parse_observations(
        data,
        table.select_rows(is_kept),
        labels[is_kept].reset_index(drop=True),
        kind,
        lambda: label_reader.find_words()[is_kept],
    )
    if observations.kind == "trials" and "target" not in keys and not roles.is_declared_absent("target"):
        raise InputError(
            f"{data.source} has no column for target. Name it with {format_column_setting('target')}, or give "
            f"{format_column_setting('target', ABSENT)} to compare conditions alone."
        )
    if similarities is not None:
        observations = replace(observations, rows=observations.rows.join(similarities, on=similarities.index.names))
    return observations.select_keys(keys)


def _read_pair_similarities(
    table: Table, roles: Roles, labels: pd.DataFrame, context: StudyContext
) -> pd.Series | None:
    """Return the mean similarity of meaning, indexed by target and by prime or condition. None without a column."""
    keys = [key for key in ("target", "prime", "condition") if key in labels]
    has_pairs = "target" in keys and len(keys) > 1
    column = find_similarity_column(table, roles) if has_pairs else None
    if column is None:
        if context.similarity_range:
            raise create_unused_range_error(f"{table.source} has no column for the similarity of meaning")
        return None
    values = read_similarities(table, column, context.similarity_range)
    return labels[keys].assign(**{SIMILARITY: values}).groupby(keys)[SIMILARITY].mean()


def _find_missing_primes(labels: pd.DataFrame) -> np.ndarray:
    """Find the blank primes among the primes of one condition and lexicality, which are no unprimed trials."""
    if not {"prime", "condition"} <= set(labels):
        return np.zeros(len(labels), bool)
    is_blank = labels["prime"] == ""
    blank_fractions = is_blank.groupby([labels[key] for key in ("condition", "lexicality") if key in labels]).transform(
        "mean"
    )
    return (is_blank & (blank_fractions < _MAX_MISSING_PRIME_FRACTION)).to_numpy()


def _detect_contrast_kind(data: TableSet, prefer_effects: bool) -> Kind | None:
    """Return "effects" or "ranks", or None for reaction times (trials or means)."""
    candidates: dict[str, Kind | None] = {"rt": None, "effect": "effects", "rank": "ranks"}
    order = list(candidates)
    if prefer_effects and not (data.has_role("target") or data.has_role("participant")):
        order.insert(0, "effect")
    named = filter(data.roles.is_named, reversed(candidates))
    return candidates[next(named, None) or next(filter(data.has_role, order), "rt")]


def _remove_rows_without_stimulus(data: TableSet, context: StudyContext) -> None:
    """Remove instruction screens and the like: rows without a target, or in a table of conditions, without one."""
    extra_roles = [role for role in data.roles.valid_roles if role not in ROLES]
    role = next(filter(data.has_role, ("target", "condition", *extra_roles)), "target")
    data.require_role(role)

    def find_empty_rows(table: DataTable) -> dict[str, np.ndarray]:
        column = data.roles.require_column(table, role)
        if role == "target":
            return {"No target": parse_stimuli(table, data.roles, role, column, context) == ""}
        return {f"No {role}": table.frame[column].to_numpy() == ""}

    data.remove_rows(find_empty_rows)
