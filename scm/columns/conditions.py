"""The column of prime types, and the check that no other column separates the primes inside one condition."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from scm.columns.labels import CONTROL_LABELS, RELATEDNESS_LABELS, mentions_any
from scm.columns.roles import is_role_header, is_tentative_header
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.tables import Table
from scm.remedies import format_column_setting

_REPLICATION_HEADER = re.compile(r"list|block|version|session|order|trial|subj|particip", re.IGNORECASE)
_MAX_LABEL_COUNT = 40
RELATED_SIMILARITY = 0.65  # jugde has 0.8 with judge
_UNRELATED_SIMILARITY = 0.4


def find_condition_column(
    table: Table, roles: Roles, has_primes: bool, control_names: Iterable[str] = (), factors: Collection[str] = ()
) -> str | None:
    """Return the column of conditions: by the setting, by its header, or else by labels such as `unrelated`.

    Parameters
    ----------
    control_names
        Further labels that identify the column, because the user's `control` mentions them.
    factors
        Columns that the user analyses as groups. One is the condition only if no other column is.
    """
    if roles.is_specified("condition"):
        return roles.find_column(table, "condition")
    header_matches = roles.list_candidates(table, "condition")
    for column in table.frame.columns:
        if matches_header(column, factors) and is_role_header(column, "condition"):
            roles.reject_column("condition", column, "is a grouping factor")
    candidates = roles.list_candidates(table, "condition")
    if not has_primes and candidates:
        return roles.find_column(table, "condition")
    if has_primes and not candidates:
        stimulus_columns = set(roles.resolved_columns.values())
        candidates = [
            column
            for column, cells in table.frame.items()
            if column not in stimulus_columns
            and not matches_header(column, factors)
            and has_relatedness_labels(cells, control_names)
        ]
        candidates = candidates or _confirm_tentative_columns(table, roles, factors)
    # Of several candidates the first is taken; `check_pooled_conditions` stops if the others disagree with it.
    selected = next(iter(candidates or header_matches), None)
    if selected:
        table.require_visible([selected])
        roles.resolved_columns["condition"] = selected
    return selected


def _confirm_tentative_columns(table: Table, roles: Roles, factors: Collection[str]) -> list[str]:
    """List the columns with a header such as `Type` whose labels separate related from unrelated primes."""
    stimuli = pd.DataFrame(
        {role: table.frame[roles.resolved_columns[role]].str.casefold() for role in ("target", "prime")}
    )
    return [
        column
        for column in roles.list_tentative_columns(table, "condition")
        if not matches_header(column, factors)
        and _separates_related_primes(stimuli.assign(cell=0, label=table.frame[column].to_numpy()).drop_duplicates())
    ]


def has_relatedness_labels(cells: pd.Series, other_labels: Iterable[str] = ()) -> bool:
    """Return whether `cells` are a few labels, one of which is like `related` or in `other_labels`."""
    labels = cells.astype(str).unique()
    other_labels = list(other_labels)
    return len(labels) <= _MAX_LABEL_COUNT and any(
        mentions_any(label, RELATEDNESS_LABELS) or matches_header(label, other_labels) for label in labels
    )


def find_pooled_columns(
    trials: pd.DataFrame, cell_keys: Sequence[str], other_columns: pd.DataFrame, control_names: Iterable[str] = ()
) -> list[str]:
    """List the `other_columns` that distinguish prime types which one condition pools, the most likely first.

    Parameters
    ----------
    trials
        The columns `target`, `prime` and `cell_keys`, which include `condition`.
    other_columns
        The table's columns without a role, with a row for each of `trials`.
    """
    if other_columns.columns.empty or not (trials["prime"] != "").any():
        return []
    control_names = list(control_names)
    has_control = any(
        mentions_any(name, CONTROL_LABELS) or matches_header(name, control_names)
        for name in trials["condition"].unique()
    )
    cell_indices = trials.groupby(list(cell_keys), sort=False, dropna=False).ngroup().to_numpy()
    stimuli = trials[["target", "prime"]].assign(cell=cell_indices)
    pooled = [name for name, cells in other_columns.items() if _splits_conditions(stimuli, cells, has_control)]
    return sorted(
        pooled,
        key=lambda name: (not has_relatedness_labels(other_columns[name]), not is_role_header(name, "condition")),
    )


def create_pooling_error(
    source: str, column: str | None, pooled_columns: Sequence[str], format_factor_setting: Callable[[str], str]
) -> InputError:
    """Create the error for the result of `find_pooled_columns`.

    `format_factor_setting` returns the setting that analyses the levels of a column separately.
    """
    differing = format_list(map(repr, pooled_columns))
    remedy = f"Give {format_column_setting('condition', pooled_columns[0])} if that column has the prime types."
    if column is None:
        return InputError(
            f"{source}: there is no column `condition`, which pools trials that differ in {differing}. {remedy} "
            f"To pool them, give {format_column_setting('condition', ABSENT)}."
        )
    return InputError(
        f"{source}: the conditions in '{column}' pool trials that differ in {differing}. {remedy} "
        f"Add {format_factor_setting(column)} to keep the levels of '{column}' apart. "
        f"To pool them, give {format_column_setting('condition', column)}."
    )


def compute_similarity(primes: Sequence[str], targets: Sequence[str]) -> np.ndarray:
    """Return each prime's normalized indel similarity to its target: 1 if identical, 0 without a shared letter."""
    from rapidfuzz import distance, process

    return process.cpdist(list(primes), list(targets), scorer=distance.Indel.normalized_similarity)


def _splits_conditions(stimuli: pd.DataFrame, cells: pd.Series, has_control: bool) -> bool:
    name = str(cells.name)
    has_header = is_role_header(name, "condition") or (not has_control and is_tentative_header(name, "condition"))
    label_count = cells.nunique()
    if label_count < 2 or (not has_header and label_count > min(max(len(cells) // 2, 2), _MAX_LABEL_COUNT)):
        return False
    frame = stimuli.assign(label=cells.astype(str).str.casefold().to_numpy())
    frame = frame[frame["prime"] != ""].drop_duplicates()
    if frame.groupby("cell")["label"].nunique().max() == 1:
        return False
    if frame.duplicated(["cell", "target", "prime"]).any():  # the label varies between repetitions of a pair
        return False
    if has_header or (not has_control and has_relatedness_labels(cells, CONTROL_LABELS)):
        return True
    separates_primes = frame.groupby(["cell", "target"])["label"].nunique().max() > 1
    return (separates_primes and not _REPLICATION_HEADER.search(name)) or _separates_related_primes(frame)


def _separates_related_primes(frame: pd.DataFrame) -> bool:
    """Whether, within some cell, one label's primes resemble their targets and another's do not."""
    similarities = frame.assign(similarity=compute_similarity(frame["prime"], frame["target"]))
    groups = similarities.groupby(["cell", "label"])["similarity"].agg(["mean", "size"])
    means = groups.loc[groups["size"] > 1, "mean"].groupby("cell")
    return bool(((means.max() >= RELATED_SIMILARITY) & (means.min() <= _UNRELATED_SIMILARITY)).any())
