"""Determine each target's lexicality, which defines the correct response."""

import logging

import numpy as np
import pandas as pd

from scm.columns.labels import parse_lexicality
from scm.columns.strings import find_role_column, read_labels
from scm.errors import InputError, format_list
from scm.io.tables import Table
from scm.lexicon.words import Lexicon

log = logging.getLogger(__name__)

_ADD_HINT = "Add words with `vocabulary: {add: [...]}`."
_REMOVE_HINT = "Take them out with `vocabulary: {remove: [...]}`."


def find_words(
    table: Table, rows: np.ndarray, targets: np.ndarray, column_name: str | None, lexicon: Lexicon, report_unknown: bool
) -> tuple[np.ndarray, str | None]:
    """For each trial, whether its target is a word; and the lexicality column, if there is one.

    `report_unknown` is for tasks whose response depends on the vocabulary.
    """
    codes, unique_targets = pd.factorize(targets)
    is_known = np.array([target in lexicon for target in unique_targets])[codes]
    column = find_role_column(table, "lexicality", column_name)
    if not column_name and not (column and _is_lexicality_column(table.frame[column].iloc[rows], is_known)):
        column = _find_column_by_labels(table, rows, is_known)
    if column:
        labels = read_labels(table, column)[rows]
        _check_coding(table, column, labels == "1", is_known)
        is_word = _parse_labels(labels, is_known)
        conflict = f"are nonwords by '{column}', but are in the vocabulary", targets[is_known & ~is_word], _REMOVE_HINT
    else:
        is_word = is_known if is_known.all() else np.array(list(map(lexicon.is_word, unique_targets)))[codes]
        conflict = "targets are not in the vocabulary, and count as nonwords", targets[~is_word], _ADD_HINT
    if report_unknown:
        _report_targets(table, *conflict)
        description = "words are not in the vocabulary, and count as errors"
        _report_targets(table, description, targets[is_word & ~is_known], _ADD_HINT)
    return is_word, column


def _is_lexicality_column(labels: pd.Series, is_known: np.ndarray) -> bool:
    """Whether `labels` encode lexicality. In a column such as `target_type`, N may mean noun."""
    is_word_by_label = {label: parse_lexicality(label) for label in labels.unique()}
    is_nonword = labels.isin(
        [label for label, is_word_label in is_word_by_label.items() if is_word_label is False]
    ).to_numpy()
    is_contradicted = "type" in str(labels.name).lower() and 2 * is_known[is_nonword].sum() > is_nonword.sum()
    return set(is_word_by_label.values()) != {None} and not is_contradicted


def _find_column_by_labels(table: Table, rows: np.ndarray, is_known: np.ndarray) -> str | None:
    """The first column whose labels all parse as `word` or `nonword` and mostly agree with `is_known`, or None."""
    for name, cells in table.frame.items():
        if "prime" in name.lower() or parse_lexicality(cells.iloc[0]) is None:
            continue
        is_word_by_label = {label: parse_lexicality(label) for label in cells.unique()}
        is_explicit = any("word" in label.lower() or label.lower() in ("nw", "pw") for label in is_word_by_label)
        if is_explicit and set(is_word_by_label.values()) == {True, False}:
            is_word = cells.map(is_word_by_label).to_numpy(dtype=bool)[rows]
            is_target_property = cells.iloc[rows][is_known].map(is_word_by_label).mean() >= 0.75
            if is_target_property and np.mean(is_word == is_known) >= 0.7:
                table.require_visible([name])
                return name
    return None


def _parse_labels(labels: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """A user-defined label, such as `low`, means a word if most of its targets are known."""
    codes, unique_labels = pd.factorize(labels)
    is_word = np.bincount(codes, is_known) > np.bincount(codes) / 2
    for code, label in enumerate(unique_labels):
        if (is_word_label := parse_lexicality(label)) is not None:
            is_word[code] = is_word_label
    return is_word[codes]


def _check_coding(table: Table, column: str, is_coded_one: np.ndarray, is_known: np.ndarray) -> None:
    """Reject a numeric coding in which 1 denotes nonwords."""
    if (
        1 < is_coded_one.sum() < len(is_known)
        and is_known[is_coded_one].mean() < 0.2 < 0.8 < is_known[~is_coded_one].mean()
    ):
        raise InputError(
            f"{table.source}: in '{column}', 1 means a word, but those targets are not in the "
            "vocabulary and the others are. Write `word` and `nonword` in the column."
        )


def _report_targets(table: Table, description: str, targets: np.ndarray, hint: str) -> None:
    if len(targets):
        log.warning("%s: these %s: %s. %s", table.source, description, format_list(pd.unique(targets), 20), hint)
