"""The column that says which targets are words, and the meaning of its labels, confirmed by a vocabulary."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.labels import LEXICALITY_LABELS, is_explicit_lexicality, mentions_nonwords, parse_lexicality
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.io.numbers import MISSING, strip_decimal_zeros
from scm.io.tables import Table
from scm.remedies import format_column_setting, format_setting

_MAX_LABEL_COUNT = 40
_SAMPLE_TARGET_COUNT = 200  # per label; enough to tell words from nonwords
_MAX_MIXED_FRACTION = 0.25  # of targets that occur under both meanings
_UNCERTAIN_FRACTIONS = (0.4, 0.6)  # of a label's targets that are in the vocabulary
_CONTRADICTING_FRACTION = 0.8
_MIN_CONTRADICTING_COUNTS = {"implicit": 3, "explicit": 5}


class LexicalityCoding(NamedTuple):
    """A column, and whether each of its labels means a word. A missing value has no entry."""

    column: str
    is_word_by_label: dict[str, bool]


def find_lexicality_coding(
    table: Table, roles: Roles, codes: Codes, targets: np.ndarray | None, is_known: Callable[[str], bool]
) -> LexicalityCoding | None:
    """Select the lexicality column and decode it, or return None if the table has none.

    Parameters
    ----------
    targets
        The target of each row of `table`; None for a table of conditions.
    is_known
        Whether the vocabulary has a string.
    """
    if column := roles.find_column(table, "lexicality"):
        labels = _LabelledTargets(table, column, codes, targets, is_known)
        labels.check_coding()
        return LexicalityCoding(column, labels.is_word_by_label)
    if roles.is_declared_absent("lexicality"):
        return None
    tentative_columns = roles.list_tentative_columns(table, "lexicality")
    for column in dict.fromkeys([*tentative_columns, *_list_other_candidates(table, roles, targets)]):
        labels = _LabelledTargets(table, column, codes, targets, is_known)
        if labels.is_confirmed(is_tentative=column in tentative_columns):
            table.require_visible([column])
            roles.resolved_columns["lexicality"] = column
            return LexicalityCoding(column, labels.is_word_by_label)
        if column in tentative_columns:
            roles.reject_column("lexicality", column, "does not separate words from nonwords")
    return None


def _list_other_candidates(table: Table, roles: Roles, targets: np.ndarray | None) -> Iterable[str]:
    """Yield the columns with a label such as `nonword`, and then those of the correct response."""
    if targets is None:
        return
    stimulus_columns = {roles.resolved_columns.get(role) for role in ("target", "prime", "reference")}
    response_columns = roles.list_candidates(table, "response")
    for column, cells in table.frame.items():
        if column in stimulus_columns or column in response_columns or "prime" in column.lower():
            continue
        if cells.head(1000).nunique() <= _MAX_LABEL_COUNT and any(map(mentions_nonwords, cells.unique())):
            yield column
    if "reference" not in roles.resolved_columns:
        yield from roles.list_candidates(table, "correct_response")


class _LabelledTargets:
    """The distinct pairs of target and label of one candidate column."""

    def __init__(
        self, table: Table, column: str, codes: Codes, targets: np.ndarray | None, is_known: Callable[[str], bool]
    ) -> None:
        self._table = table
        self._column = column
        self._is_known = is_known
        self._is_coded = codes.has_role("lexicality")
        self._has_targets = targets is not None
        pairs = pd.DataFrame({"label": table.frame[column].to_numpy(), "target": "" if targets is None else targets})
        pairs = pairs.drop_duplicates()
        self._labels = [label for label in pairs["label"].unique() if label.casefold() not in MISSING]
        self._pairs = pairs[pairs["label"].isin(self._labels)]
        self._meanings = {label: codes.translate_cell("lexicality", label) for label in self._labels}
        self._stated = {label: _parse_meaning(meaning) for label, meaning in self._meanings.items()}
        numbers = {strip_decimal_zeros(meaning): label for label, meaning in self._meanings.items()}
        if "2" in numbers:  # levels of a factor, among which 1 and 0 are not true and false
            self._stated |= {numbers[number]: None for number in ("0", "1") if number in numbers}

    @cached_property
    def is_word_by_label(self) -> dict[str, bool]:
        """A label of the user's own, such as `low` or `2`, means a word if most of its targets are known."""
        return {
            label: bool(self._known_fractions[label] > 0.5) if is_word is None else is_word
            for label, is_word in self._stated.items()
        }

    def check_coding(self) -> None:
        """Raise InputError if a label's meaning is unknown, or if the targets contradict it."""
        own_labels = [label for label, is_word in self._stated.items() if is_word is None]
        if len(self._labels) > _MAX_LABEL_COUNT:
            raise self._create_column_error(f"has {len(self._labels):,} different labels")
        if own_labels and not self._has_targets:
            raise self._create_coding_error(f"'{own_labels[0]}' is neither word nor nonword")
        if not self._has_targets:
            return
        low, high = _UNCERTAIN_FRACTIONS
        for label in own_labels:
            if self._is_coded or low <= self._known_fractions[label] <= high:
                raise self._create_coding_error(f"'{label}' is neither word nor nonword")
        if self._is_mixed():
            raise self._create_column_error("gives the same targets as words and as nonwords")
        if not self._is_coded and (label := self._find_contradicted_label()):
            meaning = "a word" if self._stated[label] else "a nonword"
            evidence = "not in" if self._stated[label] else "in"
            raise self._create_coding_error(f"{label} means {meaning}, but its targets are {evidence} the vocabulary")

    def is_confirmed(self, is_tentative: bool) -> bool:
        """Return whether the values show a column without a lexicality header to give the targets' lexicality."""
        if not 0 < len(self._labels) <= _MAX_LABEL_COUNT:
            return False
        is_explicit = all(map(is_explicit_lexicality, self._meanings.values()))
        if not self._has_targets:
            return None not in self._stated.values()
        if self._is_mixed():
            return False
        if is_tentative and is_explicit:
            return self._find_contradicted_label() is None
        if set(self.is_word_by_label.values()) != {True, False}:
            return False
        max_nonword_fraction = 0.5 if any(map(mentions_nonwords, self._meanings.values())) else _UNCERTAIN_FRACTIONS[0]
        return all(
            self._known_fractions[label] > _UNCERTAIN_FRACTIONS[1]
            if is_word
            else self._known_fractions[label] <= max_nonword_fraction
            for label, is_word in self.is_word_by_label.items()
        )

    @cached_property
    def _known_fractions(self) -> dict[str, float]:
        fractions = {}
        for label, targets in self._pairs.groupby("label")["target"]:
            sample = targets.iloc[:: len(targets) // _SAMPLE_TARGET_COUNT + 1]
            fractions[label] = float(np.mean([self._is_known(target) for target in sample])) if self._has_targets else 0
        return fractions

    def _is_mixed(self) -> bool:
        meaning_counts = self._pairs["label"].map(self.is_word_by_label).groupby(self._pairs["target"]).nunique()
        return bool((meaning_counts > 1).sum() > max(_MAX_MIXED_FRACTION * len(meaning_counts), 1))

    def _find_contradicted_label(self) -> str | None:
        """Find a label that states one lexicality while the vocabulary gives its targets the other."""
        fractions = self._known_fractions
        target_counts = self._pairs["label"].value_counts()
        has_known_label = max(fractions.values(), default=0) >= _CONTRADICTING_FRACTION
        for label, is_word in sorted(self._stated.items(), key=lambda entry: not entry[1]):
            if is_word is None:
                continue
            if is_word:
                # Rare words may be unknown, so another label must show that the vocabulary knows these stimuli.
                is_reversed = any(
                    fraction >= _CONTRADICTING_FRACTION and not self._stated[other]
                    for other, fraction in fractions.items()
                )
                is_contradicted = has_known_label and is_reversed and fractions[label] < _UNCERTAIN_FRACTIONS[0]
                min_count = 2
            else:
                is_contradicted = fractions[label] >= _CONTRADICTING_FRACTION
                min_count = _MIN_CONTRADICTING_COUNTS["explicit" if mentions_nonwords(label) else "implicit"]
            if is_contradicted and target_counts[label] >= min_count:
                return label
        return None

    def _create_coding_error(self, problem: str) -> InputError:
        fractions = self._known_fractions
        if self._has_targets and len(set(fractions.values())) > 1:
            threshold = max(0.5, (max(fractions.values()) + min(fractions.values())) / 2)
            meanings = {label: LEXICALITY_LABELS[fractions[label] >= threshold] for label in self._labels}
            remedy = f"Give {format_setting('codes', {'lexicality': meanings})}, which agrees with the vocabulary."
        else:
            meanings = {label: LEXICALITY_LABELS.get(is_word, "MEANING") for label, is_word in self._stated.items()}
            remedy = f"Give {format_setting('codes', {'lexicality': meanings})}; a meaning is word or nonword."
        return InputError(
            f"{self._table.source}: in the column '{self._column}', {problem}. {remedy} "
            f"If the column does not describe the targets, give {format_column_setting('lexicality', ABSENT)}."
        )

    def _create_column_error(self, problem: str) -> InputError:
        return InputError(
            f"{self._table.source}: the column '{self._column}' {problem} ({format_list(self._labels, 4)}), so it "
            f"is not the targets' lexicality. Give {format_column_setting('lexicality', ABSENT)}. "
            f"If another column has it, give {format_column_setting('lexicality')}."
        )


def _parse_meaning(label: str) -> bool | None:
    return False if mentions_nonwords(label) else parse_lexicality(label)
