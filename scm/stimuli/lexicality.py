"""Determine each target's lexicality, which defines the correct response."""

import logging
from collections.abc import Callable

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.lexicality import find_lexicality_coding
from scm.columns.selection import Roles
from scm.columns.strings import check_rows, read_labels
from scm.errors import format_list
from scm.io.tables import Table
from scm.lexicon.words import Lexicon

log = logging.getLogger(__name__)

_ADD_HINT = "Add words with `vocabulary: {add: [...]}`."
_REMOVE_HINT = "Take them out with `vocabulary: {remove: [...]}`."


def find_words(
    table: Table,
    roles: Roles,
    codes: Codes,
    targets: np.ndarray,
    lexicon: Lexicon,
    has_word: Callable[[str], bool],
    report_unknown: bool,
) -> np.ndarray:
    """Return whether the target of each row of `table` is a word: by the list's labels, or else by `lexicon`.

    `has_word` is `Model.has_word`. `report_unknown` is for tasks whose response depends on the vocabulary.
    """

    def is_real_word(string: str) -> bool:
        return has_word(string) or lexicon.is_word(string)

    target_indices, unique_targets = pd.factorize(targets)
    is_known = np.array([has_word(target) for target in unique_targets])[target_indices]
    if coding := find_lexicality_coding(table, roles, codes, targets, lexicon.is_word):
        column = coding.column
        read_labels(table, column)  # rejects empty cells and spreadsheet errors
        check_rows(table, column, table.frame[column].isin(coding.is_word_by_label).to_numpy(), "is a missing value")
        is_word = table.map_cells(column, coding.is_word_by_label.__getitem__, bool)
        if report_unknown:
            description = f"are nonwords by '{column}', but are in the vocabulary"
            _report_targets(table, description, targets[is_known & ~is_word], _REMOVE_HINT)
    else:
        is_word = is_known if is_known.all() else np.array(list(map(is_real_word, unique_targets)))[target_indices]
        if report_unknown:
            description = "targets are not in the vocabulary, and count as nonwords"
            _report_targets(table, description, targets[~is_word], _ADD_HINT)
    if report_unknown:
        description = "words are not in the vocabulary, and count as errors"
        _report_targets(table, description, targets[is_word & ~is_known], _ADD_HINT)
    return is_word


def _report_targets(table: Table, description: str, targets: np.ndarray, hint: str) -> None:
    if len(targets):
        log.warning("%s: these %s: %s. %s", table.source, description, format_list(pd.unique(targets), 20), hint)
