"""Find a long list's conditions, and reject a list whose conditions would be pooled or lack primes."""

import logging
import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from scm.columns.roles import is_role_header
from scm.columns.strings import check_rows
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.tables import Table
from scm.stimuli.spec import ListSpec

log = logging.getLogger(__name__)

CONTROL_ALIASES = ("unrelated", "unrel", "un", "control", "ctrl", "baseline", "unrelated_prime", "control_prime")

_RELATEDNESS_LABELS = ("related", "rel", "unrelated", "unrel", "identity", "identical", "repetition")
_FORM_PRIME_LABELS = ("id", "tl", "sl", "rl", "transposed", "transposition", "substituted", "substitution", "replaced")
# Column names that may, but need not, refer to the prime type.
_AMBIGUOUS_NAMES = (
    "type",
    "typ",
    "kind",
    "relation",
    "related",
    "is_related",
    "prime_relation",
    "priming",
    "manipulation",
)
_REPLICATION_COLUMN = re.compile(r"list|block|version|session|order|trial|subj|particip", re.IGNORECASE)
_MAX_LABEL_COUNT = 40
_RELATED_SIMILARITY, _UNRELATED_SIMILARITY = 0.65, 0.4  # normalized indel similarity: jugde has 0.8 with judge


def find_condition_column(table: Table, spec: ListSpec, candidates: Collection[str], has_primes: bool) -> str | None:
    """The column that `columns` names; or else one of `candidates` with a known header; or else with known labels."""
    if spec.columns.condition:
        return table.get_column(spec.columns.condition) if spec.columns.has_name("condition") else None
    named_columns = [name for name in candidates if is_role_header(name, "condition")]
    named_columns.sort(key=lambda name: not matches_header(name, ["condition"]))
    matches = [name for name in named_columns if not matches_header(name, spec.by)]
    if has_primes and not matches:
        ungrouped_columns = (name for name in candidates if not matches_header(name, spec.by))
        matches = [
            name for name in ungrouped_columns if _has_relatedness_labels(table.frame[name], spec.get_control_names())
        ]
        if matches:
            log.warning("%s: the conditions are taken from '%s'.", table.source, matches[0])
    if len(matches) > 1 and not has_primes:
        matches = [table.find_column("the condition", ["condition"]) or _reject_ambiguity(table.source, matches)]
    table.require_visible(matches[:1] or named_columns[:1])
    return next(iter(matches or named_columns), None)


def _reject_ambiguity(source: str, columns: list[str]) -> str:
    raise InputError(
        f"{source}: the condition could be any of the columns {format_list(columns)}. "
        "Name it with `columns: {condition: ...}`."
    )


def _has_relatedness_labels(cells: pd.Series, other_labels: Iterable[str]) -> bool:
    counts, expected_labels = cells.value_counts(), [*_RELATEDNESS_LABELS, *other_labels]
    return len(counts) <= _MAX_LABEL_COUNT and any(
        matches_header(str(label), expected_labels) for label in counts.index
    )


def check_blank_primes(
    table: Table, trials: pd.DataFrame, prime_column: str | None, condition_column: str | None
) -> None:
    """A blank prime is an unprimed trial, so it must not occur in a condition that has primes."""
    is_blank = trials["prime"].to_numpy() == ""
    if not (condition_column and is_blank.any()):
        return
    conditions = trials["condition"]
    blank_conditions = conditions[is_blank].unique()
    labels = [*_RELATEDNESS_LABELS, *_FORM_PRIME_LABELS * bool(prime_column)]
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
            "Name it with `columns: {prime: ...}`, or write `columns: {prime: none}` for an unprimed list."
        )


def check_unused_condition_column(table: Table, spec: ListSpec, prime_types: Collection[str]) -> None:
    """In a wide list, and with generated primes, every target occurs with every prime type."""
    if spec.columns.condition and not spec.columns.has_name("condition"):
        return
    used_names = [*spec.by, *prime_types, spec.columns.lexicality or ""]
    for name in table.frame.columns:
        is_named = matches_header(name, [spec.columns.condition or ""])
        if not is_named and (not is_role_header(name, "condition") or matches_header(name, used_names)):
            continue
        if is_named or _has_relatedness_labels(table.frame[name], prime_types):
            raise InputError(
                f"{table.source} assigns conditions in '{name}', but every target would get every prime type "
                f"({format_list(prime_types)}). For that, write `columns: {{condition: none}}`; to analyse the "
                f"column's groups separately, `by: {name}`."
            )
        if table.frame[name].nunique() > 1:
            log.warning("%s: the groups in '%s' are pooled. To separate them, add `by: %s`.", table.source, name, name)


def check_pooled_conditions(
    trials: pd.DataFrame,
    cell_keys: list[str],
    candidates: Iterable[str],
    column: str | None,
    spec: ListSpec,
    source: str,
) -> None:
    """Reject a list in which one of `candidates` distinguishes prime types that the condition `column` pools."""
    candidates, control_names = list(candidates), [*CONTROL_ALIASES, *spec.get_control_names()]
    has_control = any(matches_header(name, control_names) for name in trials["condition"].unique())
    if (has_control and not candidates) or not (trials["prime"] != "").any():
        return
    cell_codes = trials.groupby(cell_keys, sort=False, dropna=False).ngroup().to_numpy()
    conflicts = [name for name in candidates if _splits_conditions(trials, cell_codes, name, has_control)]
    if conflicts:
        pooled_by = f"the conditions in '{column}' pool" if column else "there is no column `condition`, which pools"
        message = (
            f"{source}: {pooled_by} trials that differ in {format_list(map(repr, conflicts))}. Name the column of "
            "prime types with `columns: {condition: ...}`, and any other factor with `by`."
        )
        if not spec.columns.condition:
            raise InputError(message)
        log.warning(message)
    elif not has_control and trials.groupby([cell_codes, "target"], sort=False)["prime"].nunique().max() > 1:
        log.warning("%s: a target's different primes are pooled, as no condition distinguishes them.", source)


def _splits_conditions(trials: pd.DataFrame, cell_codes: np.ndarray, name: str, has_control: bool) -> bool:
    is_named = is_role_header(name, "condition") or matches_header(name, _AMBIGUOUS_NAMES * (not has_control))
    if not is_named and trials[name].nunique() > min(max(len(trials) // 2, 2), _MAX_LABEL_COUNT):
        return False
    frame = trials[["target", "prime"]].assign(cell=cell_codes, label=trials[name].astype(str).str.casefold())
    frame = frame[frame["prime"] != ""].drop_duplicates()
    if frame.groupby("cell")["label"].nunique().max() == 1:
        return False
    if is_named or (not has_control and _has_relatedness_labels(trials[name], CONTROL_ALIASES)):
        return True
    if frame.duplicated(["cell", "target", "prime"]).any():  # the label varies between repetitions of a pair
        return False
    separates_primes = frame.groupby(["cell", "target"])["label"].nunique().max() > 1
    return (separates_primes and not _REPLICATION_COLUMN.search(name)) or _separates_related_primes(frame)


def _separates_related_primes(frame: pd.DataFrame) -> bool:
    """Whether, within some cell, one label's primes resemble their targets and another's do not."""
    from rapidfuzz import distance, process

    similarity = process.cpdist(
        frame["prime"].tolist(), frame["target"].tolist(), scorer=distance.Indel.normalized_similarity
    )
    groups = frame.assign(similarity=similarity).groupby(["cell", "label"])["similarity"].agg(["mean", "size"])
    means = groups.loc[groups["size"] > 1, "mean"].groupby("cell")
    return bool(((means.max() >= _RELATED_SIMILARITY) & (means.min() <= _UNRELATED_SIMILARITY)).any())
