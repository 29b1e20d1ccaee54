"""Accuracy of trials and of means."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.labels import is_explicit_lexicality, parse_lexicality
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.io.tables import Table
from scm.observations import cells
from scm.remedies import format_column_setting, format_setting

_FRACTION_PATTERN = r"0?[.,]\d*[1-9]\d*"
_CONVENTIONAL_ERROR_CODES = {"1": {"2", "3"}, "c": {"e", "i"}}  # by the code of a correct response
_MIN_CORRECT_FRACTION = 0.7  # two response keys would each have about half of the trials
_MAX_CODE_COUNT = 4


def confirm_accuracy_column(table: Table, roles: Roles, codes: Codes) -> None:
    """Select a column with a header such as `Score` for accuracy, if no other has it and its values are codes."""
    if list_accuracy_columns(table, roles) or all(
        roles.list_candidates(table, r) for r in ("response", "correct_response")
    ):
        return
    for column in roles.list_tentative_columns(table, "correct"):
        labels = _count_labels(table, column)
        if codes.has_role("correct") or 1 < len(labels) <= _MAX_CODE_COUNT:
            roles.assign_column("correct", column)
            return


def score_trials(
    table: Table, roles: Roles, codes: Codes, find_words: Callable[[], np.ndarray] | None = None
) -> np.ndarray | None:
    """Return 1, 0 or NaN for each trial, or None if the table does not record accuracy.

    The source is a flag, or else the response with the correct response, or else a response of word or nonword with
    the lexicality that `find_words` returns.
    """
    uses_responses = any(roles.is_named(role) or codes.has_role(role) for role in ("response", "correct_response"))
    if not uses_responses and (role := _select_role(table, roles)):
        column = roles.require_column(table, role)
        if roles.is_named(role) or codes.has_role(role) or not _has_response_keys(table, column, roles):
            return _read_flags(table, column, role, codes)
        roles.resolved_columns["correct_response"] = roles.resolved_columns.pop(role)
        return _compare_responses(table, roles.require_column(table, "response"), column, codes)
    if not uses_responses and (roles.is_declared_absent("correct") or not roles.list_candidates(table, "response")):
        return None
    if find_words and not roles.list_candidates(table, "correct_response"):
        scores = _compare_with_lexicality(table, roles, codes, find_words)
        if scores is not None or not uses_responses:
            return scores
    if not (uses_responses or roles.list_candidates(table, "correct_response")):
        return None
    response_column = roles.require_column(table, "response")
    return _compare_responses(table, response_column, roles.require_column(table, "correct_response"), codes)


def read_mean_accuracy(table: Table, roles: Roles) -> np.ndarray | None:
    """Return the proportion correct of each mean. A column of proportions takes precedence over one of flags."""
    if not (role := _select_role(table, roles)):
        return None
    candidates = roles.list_candidates(table, role)
    flag_columns = {column for column in candidates if cells.is_flag_column(table, column, role)}
    if len(flag_columns) < len(candidates):
        table = replace(table, ignored_columns=table.ignored_columns | flag_columns)
    proportions = cells.parse_proportions(table, roles.require_column(table, role), role)
    return proportions if role == "correct" else 1 - proportions


def list_accuracy_columns(table: Table, roles: Roles) -> list[str]:
    """List the candidates for the roles `correct` and `error`."""
    return [column for role in ("correct", "error") for column in roles.list_candidates(table, role)]


def has_fractions(table: Table, column: str) -> bool:
    """Return whether `column` has a value between 0 and 1, as the accuracy of a single trial cannot."""
    return bool(pd.Series(table.frame[column].unique(), dtype=object).str.fullmatch(_FRACTION_PATTERN).any())


def suggest_accuracy_codes(table: Table, column: str) -> dict[str, str]:
    """Return codes for `column` under the assumption that most responses are correct."""
    labels = _count_labels(table, column).index.tolist()
    if len(labels) == 1:  # the column marks one outcome, and is blank for the other
        labels = pd.Series(table.map_cells(column, cells.parse_key)).value_counts().index.tolist()
    return {label: "error" if index else "correct" for index, label in enumerate(labels)}


def suggest_response_codes(responses: np.ndarray, answers: np.ndarray) -> dict[str, str]:
    """Return, for each response key, the one of `answers` that it most often accompanies."""
    pairs = pd.DataFrame({"response": responses, "answer": answers})
    counts = pairs[(pairs != "").all(axis=1)].value_counts().reset_index()
    most_frequent = counts.drop_duplicates("response").head(_MAX_CODE_COUNT)
    return dict(zip(most_frequent["response"], most_frequent["answer"], strict=True))


def _count_labels(table: Table, column: str) -> pd.Series:
    """Count each non-missing cell in lower case, the most frequent first."""
    labels = pd.Series(table.map_cells(column, cells.parse_key))
    return labels[labels != ""].value_counts()


def _select_role(table: Table, roles: Roles) -> str | None:
    named_roles = [role for role in ("error", "correct") if roles.is_named(role)]
    matched_roles = [role for role in ("correct", "error") if roles.list_candidates(table, role)]
    return next(iter(named_roles or matched_roles), None)


def _read_flags(table: Table, column: str, role: str, codes: Codes) -> np.ndarray:
    labels = _count_labels(table, column)
    if not codes.has_role(role) and role == "error" and set(labels.index) in ({"1"}, {"x"}, {"true"}, {"yes"}):
        codes = Codes({role: {labels.index[0]: "error", "": "correct"}}, [role])
    elif not codes.has_role(role) and role == "correct":
        codes = Codes({role: _infer_conventional_codes(labels)}, [role])
    flags = table.map_cells(column, lambda cell: cells.parse_flag(codes.translate_cell(role, cell), role), float)
    if np.isinf(flags).any():
        index = int(np.isinf(flags).argmax())
        if len(labels) <= _MAX_CODE_COUNT:
            setting = format_setting("codes", {role: suggest_accuracy_codes(table, column)})
            remedy = f"Give {setting} if the most frequent value means a correct response."
        else:
            remedy = f"Give each value's meaning with {format_setting('codes', {role: {'CELL': 'MEANING'}})}."
        raise InputError(
            f"{table.format_location(index, column)}: '{table.frame[column].iloc[index]}' is neither 1 nor 0, true "
            f"nor false. {remedy} If another column has the accuracy, name it with {format_column_setting(role)}."
        )
    return flags if role == "correct" else 1 - flags


def _infer_conventional_codes(label_counts: pd.Series) -> dict[str, str]:
    """Return codes in which `1` or `C` is correct and the other values are errors, if it is the usual value."""
    if label_counts.empty or label_counts.iloc[0] < _MIN_CORRECT_FRACTION * label_counts.sum():
        return {}
    usual_label, *other_labels = label_counts.index
    if usual_label not in _CONVENTIONAL_ERROR_CODES or not set(other_labels) <= _CONVENTIONAL_ERROR_CODES[usual_label]:
        return {}
    return {usual_label: "correct"} | dict.fromkeys(other_labels, "error")


def _has_response_keys(table: Table, column: str, roles: Roles) -> bool:
    """Whether `column` holds response keys (such as y and n) rather than accuracy flags."""
    keys = set(_count_labels(table, column).index)
    if keys <= {"0", "1", "true", "false"}:
        return False
    return any(keys <= set(_count_labels(table, name).index) for name in roles.list_candidates(table, "response"))


def _read_keys(table: Table, column: str, role: str, codes: Codes) -> np.ndarray:
    return table.map_cells(column, lambda cell: codes.translate_cell(role, cells.parse_key(cell)).casefold())


def _compare_responses(table: Table, response_column: str, key_column: str, codes: Codes) -> np.ndarray:
    """No response is an error, unless the task is go/no-go: it has one key, and none for the no-go trials."""
    responses = _read_keys(table, response_column, "response", codes)
    keys = _read_keys(table, key_column, "correct_response", codes)
    pressed_keys = set(responses) - {""}
    expected_keys = set(keys) - {""}
    if pressed_keys and expected_keys and pressed_keys.isdisjoint(expected_keys):
        setting = format_setting("codes", {"response": suggest_response_codes(responses, keys)})
        raise InputError(
            f"{table.source}: no value of {response_column} ({format_list(sorted(pressed_keys), 4)}) occurs in "
            f"{key_column} ({format_list(sorted(expected_keys), 4)}). Give {setting} if most responses are correct. "
            f"If these are the wrong columns, name others with "
            f"{format_setting('columns', {'response': 'NAME', 'correct_response': 'NAME'})}."
        )
    is_go_no_go = len(pressed_keys | expected_keys) == 1
    return np.where((keys == "") & (not is_go_no_go), np.nan, responses == keys)


def _compare_with_lexicality(
    table: Table, roles: Roles, codes: Codes, find_words: Callable[[], np.ndarray]
) -> np.ndarray | None:
    """Score responses that are logged or coded as word and nonword; None for any other responses."""
    column = roles.require_column(table, "response")
    responses = _read_keys(table, column, "response", codes)
    labels = set(responses) - {""}
    if not all(map(is_explicit_lexicality, labels)):
        if codes.has_role("response"):
            uncoded = format_list(sorted(label for label in labels if not is_explicit_lexicality(label)))
            raise InputError(
                f"{table.source} has no column for correct_response, so each response must mean word or nonword, but "
                f"'{column}' has {uncoded}. Add these to {format_setting('codes')}, or give "
                f"{format_column_setting('correct', ABSENT)} in place of it."
            )
        del roles.resolved_columns["response"]
        return None
    is_go_no_go = len(labels) == 1
    says_word = np.array([bool(parse_lexicality(response)) for response in responses])
    return ((says_word == find_words()) & (is_go_no_go | (responses != ""))).astype(float)
