"""Checks that the column read as accuracy is one, and that no column of accuracy was missed."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.labels import LEXICALITY_LABELS
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.io.tables import Table
from scm.observations import cells
from scm.observations.accuracy import suggest_accuracy_codes, suggest_response_codes
from scm.remedies import format_column_setting, format_setting

_MIN_TRIAL_COUNT = 8  # fewer trials show nothing about a column
_MIN_CLASS_TRIAL_COUNT = 4
_MAX_FLOOR_ACCURACY = 0.25  # far below guessing
_MAX_REVERSED_ACCURACY = 0.4
_MIN_MAJORITY_FRACTION = 0.6
_MAX_FLAG_LABEL_COUNT = 3


def check_scores(
    table: Table, roles: Roles, codes: Codes, scores: np.ndarray, find_words: Callable[[], np.ndarray]
) -> None:
    """Raise InputError if the accuracy flags copy the lexicality, or are reversed. The user's codes are accepted."""
    role = next((role for role in ("correct", "error") if role in roles.resolved_columns), None)
    is_scored = ~np.isnan(scores)
    if role is None or codes.has_role(role) or is_scored.sum() < _MIN_TRIAL_COUNT:
        return
    if (scores == 0).sum() < _MIN_CLASS_TRIAL_COUNT:
        return
    column = roles.resolved_columns[role]
    if table.format_columns.get(role) == column or _has_single_response(table, roles):
        return
    is_word = find_words()
    by_lexicality = pd.Series(scores).groupby(is_word).agg(["mean", "count"])
    accuracies = by_lexicality.loc[by_lexicality["count"] >= _MIN_CLASS_TRIAL_COUNT, "mean"]
    if accuracies.min() <= _MAX_FLOOR_ACCURACY and accuracies.max() >= 1 - _MAX_FLOOR_ACCURACY:
        stated_codes = {
            label: "correct" if score else "error"
            for label, score in zip(table.frame[column][is_scored], scores[is_scored], strict=True)
        }
        raise InputError(
            f"{table.source}: '{column}' makes {1 - accuracies.min():.0%} of the "
            f"{LEXICALITY_LABELS[bool(accuracies.idxmin())]}s errors, so it holds an answer, not the accuracy. "
            f"{_format_answer_remedy(table, roles, column, is_word)} "
            f"If it is the accuracy, give {format_setting('codes', {role: stated_codes})}."
        )
    if np.nanmean(scores) <= _MAX_REVERSED_ACCURACY:
        raise InputError(
            f"{table.source}: by '{column}', only {np.nanmean(scores):.0%} of the responses are correct. Give "
            f"{format_setting('codes', {role: suggest_accuracy_codes(table, column)})} if its codes are reversed, "
            "or the opposite codes if they are not."
        )


def check_unscored_table(
    table: Table, roles: Roles, trials: pd.DataFrame, find_words: Callable[[], np.ndarray]
) -> None:
    """Raise InputError if a table without accuracy has responses, or a column that varies as accuracy does."""
    if roles.is_specified("correct"):
        return
    alternative = f"If every trial is to count as correct, give {format_column_setting('correct', ABSENT)}."
    for column in [
        *roles.list_candidates(table, "response"),
        *_list_response_like_columns(table, roles, trials, find_words),
    ]:
        responses = table.map_cells(column, cells.parse_key)
        meanings = suggest_response_codes(responses, np.where(find_words(), "word", "nonword"))
        if len(meanings) > 1:
            remedy = format_setting("codes", {"response": meanings})
            if column not in roles.list_candidates(table, "response"):
                remedy = f"{format_column_setting('response', column)} and {remedy}"
            raise InputError(
                f"{table.source} has responses in '{column}', but no column for accuracy or the correct response. "
                f"Give {remedy} to score them. {alternative}"
            )
    role_columns = set(roles.resolved_columns.values())
    for column in table.frame.columns:
        if column not in role_columns and _varies_as_accuracy(table, column, trials):
            meanings = suggest_accuracy_codes(table, column)
            raise InputError(
                f"{table.source} has no column for accuracy, but '{column}' ({format_list(meanings)}) may be one. Give "
                f"{format_column_setting('correct', column)} and {format_setting('codes', {'correct': meanings})} "
                f"if it is. {alternative}"
            )


def _has_single_response(table: Table, roles: Roles) -> bool:
    """Whether every trial has the same response, which does make the accuracy a copy of the lexicality."""
    response_counts = {table.frame[column].nunique() for column in roles.list_candidates(table, "response")}
    return response_counts == {1}


def _format_answer_remedy(table: Table, roles: Roles, column: str, is_word: np.ndarray) -> str:
    answers = table.map_cells(column, cells.parse_key)
    if response_columns := roles.list_candidates(table, "response"):
        meanings = suggest_response_codes(table.map_cells(response_columns[0], cells.parse_key), answers)
        return (
            f"Give {format_column_setting('correct_response', column)} and "
            f"{format_setting('codes', {'response': meanings})} to score the responses."
        )
    meanings = suggest_response_codes(answers, np.where(is_word, "word", "nonword"))
    return (
        f"Give {format_column_setting('response', column)} and {format_setting('codes', {'response': meanings})} if it "
        f"is the participant's answer, or {format_column_setting('correct', ABSENT)} if it is the correct one."
    )


def check_response_codes(table: Table, codes: Codes, trials: pd.DataFrame) -> None:
    """Raise InputError if the codes of the response keys are reversed for some participants."""
    if not codes.has_role("response"):
        return
    by_participant = trials.groupby("participant")["correct"].agg(["mean", "count"])
    is_reversed = (by_participant["mean"] <= _MAX_FLOOR_ACCURACY) & (by_participant["count"] >= _MIN_TRIAL_COUNT)
    if is_reversed.any():
        raise InputError(
            f"{table.source}: by the codes of the responses, the participants "
            f"{format_list(by_participant.index[is_reversed])} are wrong on most trials, so their keys may be swapped. "
            "Add a column of accuracy or of the correct response to the data, or leave them out with "
            f"{format_setting('exclude', {'participant': 'ID'})}."
        )


def _read_varying_labels(table: Table, column: str, trials: pd.DataFrame) -> pd.Series | None:
    """Return the labels of the timed trials, if they are few and vary within participants and stimuli."""
    if table.frame[column].head(1000).nunique() > _MAX_FLAG_LABEL_COUNT:
        return None
    labels = pd.Series(table.map_cells(column, cells.parse_key)).where(trials["rt"].notna().to_numpy())
    if not 1 < labels.nunique() <= _MAX_FLAG_LABEL_COUNT:
        return None
    stimulus_keys = [trials[key] for key in ("target", "prime", "condition") if key in trials]
    varies_within_participants = labels.groupby(trials["participant"]).nunique().max() > 1
    return labels if varies_within_participants and labels.groupby(stimulus_keys).nunique().max() > 1 else None


def _varies_as_accuracy(table: Table, column: str, trials: pd.DataFrame) -> bool:
    labels = _read_varying_labels(table, column, trials)
    return labels is not None and labels.value_counts(normalize=True).iloc[0] >= _MIN_MAJORITY_FRACTION


def _list_response_like_columns(
    table: Table, roles: Roles, trials: pd.DataFrame, find_words: Callable[[], np.ndarray]
) -> list[str]:
    """List the columns without a role whose labels mostly, but not always, follow the lexicality."""
    columns = []
    for column in table.frame.columns.difference(list(roles.resolved_columns.values()), sort=False):
        labels = _read_varying_labels(table, column, trials)
        if labels is None:
            continue
        fractions = pd.crosstab(find_words(), labels, normalize="index")
        if fractions.idxmax(axis=1).nunique() == 2 and fractions.max(axis=1).min() >= 1 - _MAX_FLOOR_ACCURACY:
            columns.append(column)
    return columns
