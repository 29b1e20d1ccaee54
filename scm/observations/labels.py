"""The stimuli and conditions of each row of human data on words, read through the checks of `scm.columns`."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
import pandas as pd

from scm.columns import stimuli
from scm.columns.conditions import create_pooling_error, find_condition_column, find_pooled_columns
from scm.columns.groups import find_group_column
from scm.columns.labels import LEXICALITY_LABELS, merge_labels
from scm.columns.lexicality import find_lexicality_coding
from scm.columns.roles import ROLES, STIMULUS_ROLES, SUMMARY_ROLES, TRIAL_ROLES
from scm.columns.selection import Roles
from scm.io.numbers import strip_decimal_zeros
from scm.io.tables import Table
from scm.lexicon.detection import detect_vocabulary
from scm.lexicon.vocabulary import load_lexicon
from scm.lexicon.words import Lexicon
from scm.observations import cells
from scm.observations.combined import CombinedTable
from scm.observations.context import StudyContext
from scm.observations.table_set import TableSet
from scm.observations.timing import read_timing
from scm.remedies import format_column_setting

_KEY_ORDER = ("target", "prime", "reference", "condition", "lexicality", "group", "soa")
_NON_NULL_ROLES = ("condition", "lexicality", "correct", "correct_response")  # never missing in a trial row
_MISSING_MARKERS = ("NA", "null", "NULL", "undefined")


class LabelReader:
    """Reads the labels of `table`. Each step uses the columns that the earlier ones selected."""

    def __init__(self, data: TableSet, table: CombinedTable, context: StudyContext) -> None:
        self._roles = data.roles
        self._codes = data.codes
        self._is_directory = data.is_directory
        self._table = table
        self._context = context
        self._labels: dict[str, np.ndarray] = {}

    def read_labels(self) -> tuple[pd.DataFrame, np.ndarray]:
        """Return a column for each label that the data have, and whether each row's prime was mistimed."""
        self._read_stimuli()
        self._read_conditions()
        self._read_lexicality()
        self._read_groups()
        timing = read_timing(self._table, self._roles, self._codes, self._labels.get("prime"), self._context)
        if timing.soas is not None:
            self._labels["soa"] = timing.soas
        extra_roles = [role for role in self._roles.valid_roles if role not in ROLES]
        for role in extra_roles:
            if column := self._roles.find_column(self._table, role):
                self._labels[role] = self._read_label_cells(role, column)
        keys = [key for key in (*_KEY_ORDER, *extra_roles) if key in self._labels]
        labels = pd.DataFrame({key: self._labels[key] for key in keys}, dtype=object)
        labels = labels.astype({"soa": float} if "soa" in labels else {})
        if "reference" in labels:
            is_word = (labels["lexicality"] == "word").to_numpy() if "lexicality" in labels else self.find_words()
            is_same = (labels["reference"] == labels["target"]).to_numpy()
            stimuli.check_same_different(self._table, self._roles, is_same, is_word)
        self._check_pooling(labels)
        return labels, timing.is_mistimed

    def find_words(self) -> np.ndarray:
        """Return whether each row's target is a word: by its label, or else by the vocabulary."""
        row_count = len(self._table.frame)
        lexicalities = self._labels.get("lexicality", np.full(row_count, "", object))
        is_word = lexicalities != "nonword"
        if "target" in self._labels:
            is_unlabelled = lexicalities == ""
            is_word[is_unlabelled] = list(map(self._is_known, self._labels["target"][is_unlabelled]))
        return is_word

    @cached_property
    def _lexicon(self) -> Lexicon:
        return self._context.lexicon or load_lexicon(detect_vocabulary(pd.unique(self._labels["target"])))

    @cached_property
    def _is_known(self) -> Callable[[str], bool]:
        return cache(lambda target: self._lexicon.is_word(self._lexicon.normalize_string(target)))

    def _read_stimuli(self) -> None:
        table = self._table
        roles = self._roles
        target_column = roles.find_column(table, "target")
        if target_column is None:
            return
        columns = {
            "target": target_column,
            "prime": stimuli.find_prime_column(table, roles, target_column),
            "reference": stimuli.find_reference_column(table, roles, target_column),
        }
        for role, column in columns.items():
            if column:
                self._labels[role] = parse_stimuli(table, roles, role, column, self._context)
        if not set(self._labels["target"]) <= set(self._context.known_targets):
            allow_numbers = self._context.allow_item_numbers or "reference" in self._labels
            stimuli.check_target_column(table, roles, target_column, allow_numbers)

    def _read_conditions(self) -> None:
        has_primes = "prime" in self._labels
        if column := find_condition_column(self._table, self._roles, has_primes, self._context.control_names):
            self._labels["condition"] = self._read_label_cells("condition", column)

    def _read_lexicality(self) -> None:
        targets = self._labels.get("target")
        if coding := find_lexicality_coding(self._table, self._roles, self._codes, targets, self._is_known):
            self._labels["lexicality"] = self._table.map_cells(
                coding.column, lambda cell: LEXICALITY_LABELS.get(coding.is_word_by_label.get(cell), "")
            )

    def _read_groups(self) -> None:
        table = self._table
        roles = self._roles
        if not (roles.list_candidates(table, "group") or roles.is_named("group")):
            return
        sessions = table.file_indices if self._is_directory else None
        if participant_column := roles.find_column(table, "participant"):
            sessions = table.frame.groupby([table.file_indices, participant_column]).ngroup().to_numpy()
        if column := find_group_column(table, roles, pd.DataFrame(self._labels), sessions):
            self._labels["group"] = self._read_label_cells("group", column)

    def _read_label_cells(self, role: str, column: str) -> np.ndarray:
        labels = self._table.map_cells(column, lambda cell: self._codes.translate_cell(role, strip_decimal_zeros(cell)))
        return merge_labels(pd.Series(labels, dtype=object))

    def _check_pooling(self, labels: pd.DataFrame) -> None:
        table = self._table
        roles = self._roles
        if "prime" not in labels or roles.is_specified("condition"):
            return
        used_columns = set(roles.resolved_columns.values()) | table.ignored_columns
        for role in (*TRIAL_ROLES, *SUMMARY_ROLES, *STIMULUS_ROLES):
            used_columns.update(roles.list_matches(table, role))
        used_columns -= {column for role, column in roles.rejections if role == "prime"} - {
            *roles.resolved_columns.values()
        }
        other_columns = table.frame[[column for column in table.frame.columns if column not in used_columns]]
        trials = labels.assign(condition=labels.get("condition", ""))
        cell_keys = [key for key in trials.columns if key not in STIMULUS_ROLES]
        if pooled_columns := find_pooled_columns(trials, cell_keys, other_columns, self._context.control_names):
            raise create_pooling_error(
                table.source,
                roles.resolved_columns.get("condition"),
                pooled_columns,
                lambda column: format_column_setting("group", column),
            )


def parse_stimuli(table: Table, roles: Roles, role: str, column: str, context: StudyContext) -> np.ndarray:
    """Return the normalized strings of `column`. A target with a space or without a letter is an instruction: ""."""

    def parse_stimulus(cell: str) -> str:
        text = context.normalize(cells.strip_html(cell))
        is_string = len(text.split()) == 1 and any(map(str.isalnum, text))
        return text if role != "target" or is_string or text in context.known_targets else ""

    return np.where(_find_missing_stimuli(table, roles, role, column), "", table.map_cells(column, parse_stimulus))


def _find_missing_stimuli(table: Table, roles: Roles, role: str, column: str) -> np.ndarray:
    """`null` and `NA` are stimuli, unless the row's other labels have them too. R writes NA for no prime."""
    values = table.frame[column].to_numpy()
    if role == "prime":
        return values == "NA"
    is_marker = pd.Index(values, dtype=object).isin(_MISSING_MARKERS)
    if is_marker.any():
        label_columns = [name for other in _NON_NULL_ROLES for name in roles.list_candidates(table, other, True)]
        is_marker &= (table.frame[label_columns].to_numpy() == values[:, None]).any(axis=1)
    return is_marker
