"""Exclusion of participants and trials, with a count for every step."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.observations.options import ObservationSpec
from scm.observations.time_units import TimeUnit, is_standardized
from scm.remedies import format_setting

log = logging.getLogger(__name__)

_MAX_EFFECT_SECONDS = 0.5


class CleaningLog:
    """The number of rows that each step removes."""

    def __init__(self, source: str, row_count: int) -> None:
        self.source = source
        self._remaining = row_count
        self._steps = [("Rows read", 0, row_count)]

    def record(self, step: str, removed_count: int, always_listed: bool = False) -> None:
        """Count the rows that `step` removed, and raise InputError if none remain."""
        self._remaining -= removed_count
        if removed_count or always_listed:
            self._steps.append((step, removed_count, self._remaining))
        if not self._remaining:
            removals = format_list(f"{step}: {count:,}" for step, count, _ in self._steps[1:])
            raise InputError(f"{self.source}: cleaning leaves no rows ({removals}).")

    def to_frame(self) -> pd.DataFrame:
        """Return the table of cleaning.csv."""
        return pd.DataFrame(self._steps, columns=["step", "removed", "remaining"])


class _Responses(NamedTuple):
    """Each trial's unsigned time and its score."""

    rt: pd.Series
    has_time: pd.Series
    correct: pd.Series  # 1, 0, or NaN if the trial is not scored


def _decode_responses(rows: pd.DataFrame) -> _Responses:
    """Separate the times in `rows` from their signs. Without a column `correct`, a positive time is correct."""
    is_negative = rows["rt"] < 0
    rt = rows["rt"].abs()
    # A negative `rt` is an error's time, unless most negative values are one missing-value code, such as -999.
    has_missing_code = rt[is_negative].value_counts().max() > max(is_negative.sum() / 2, 1)
    has_time = (rt > 0) & ~(is_negative & has_missing_code)
    assumed_scores = pd.Series(1.0, rows.index).where(has_time)
    correct = rows.get("correct", assumed_scores).mask(is_negative, 0)
    return _Responses(rt, has_time, correct)


def clean_trials(rows: pd.DataFrame, options: ObservationSpec, cleaning: CleaningLog) -> pd.DataFrame:
    """Apply the exclusions of `options`, and return the trials that count towards accuracy.

    `rt` is NaN in those that do not count towards mean times.
    """
    participants = rows["participant"]
    rt, has_time, correct = _decode_responses(rows)
    is_rt_included = np.ones(len(rows), bool)
    is_accuracy_included = correct.notna()  # a correctly withheld response has no time

    def remove_trials(step: str, is_removed: pd.Series, always_listed: bool = False) -> None:
        cleaning.record(step, int((is_rt_included & is_removed).sum()), always_listed)
        is_rt_included[is_removed] = False

    if options.min_accuracy:
        accuracy = correct.where(is_accuracy_included).groupby(participants).mean()
        excluded = accuracy[accuracy < options.min_accuracy - 1e-9]
        if len(excluded):
            names = format_list((f"{name} ({value:.1%})" for name, value in excluded.items()), 40)
            log.warning("%s: participants excluded by accuracy: %s.", cleaning.source, names)
        remove_trials(
            f"Participants under {options.min_accuracy * 100:g}% correct",
            participants.isin(excluded.index),
            always_listed=True,
        )
        is_accuracy_included &= is_rt_included
    included_participants = set(participants[is_rt_included].unique()) - {""}
    remove_trials("No time", ~has_time)
    if not options.keep_errors:
        remove_trials("Not scored", correct.isna())
        remove_trials("Errors", correct == 0, always_listed="correct" in rows)
    for limit, side, compare in ((options.min_rt, "Under", rt.lt), (options.max_rt, "Over", rt.gt)):
        if limit:
            remove_trials(f"{side} {limit:g} ms", compare(limit), always_listed=True)
            is_accuracy_included &= ~(has_time & compare(limit))
    if options.outlier_sd:
        grouped = rt.where(is_rt_included).groupby(participants)
        # The tolerance retains a time that equals the limit, despite rounding error.
        is_outlier = (rt - grouped.transform("mean")).abs() > options.outlier_sd * grouped.transform("std") + 1e-9
        remove_trials(f"Beyond {options.outlier_sd:g} SD of the participant's mean", is_outlier, always_listed=True)
    if empty_participants := included_participants - set(participants[is_rt_included].unique()):
        log.warning(
            "%s: no trials are left of the participants %s.", cleaning.source, format_list(sorted(empty_participants))
        )
    return rows.assign(rt=rt.where(is_rt_included), correct=correct)[is_accuracy_included | is_rt_included]


def clean_means(rows: pd.DataFrame, cleaning: CleaningLog) -> pd.DataFrame:
    """Drop the means without a value. An item without a correct response has an accuracy but no time."""
    rt = rows["rt"]
    accuracy = rows.get("accuracy", pd.Series(np.nan, rows.index))
    has_time = (rt.notna() if is_standardized(rt) else rt > 0) & (accuracy != 0)
    cleaning.record("No time", int((~has_time).sum()))
    return rows.assign(rt=rt.where(has_time))[has_time | accuracy.notna()]


def clean_contrasts(rows: pd.DataFrame, measure: str, unit: TimeUnit | None, cleaning: CleaningLog) -> pd.DataFrame:
    """Drop rows without `measure`, and convert effects to ms."""
    if unit in ("speed", "log") or (unit and measure == "rank"):
        raise InputError(f"{format_setting('rt_unit', unit)} does not apply: {cleaning.source} holds {measure}s.")
    cleaning.record(f"No {measure}", int(rows[measure].isna().sum()))
    rows = rows.dropna(subset=measure)
    is_small = measure == "effect" and 0 < rows[measure].abs().max() < _MAX_EFFECT_SECONDS
    if unit == "s" or (unit is None and is_small):
        cleaning.record("Converted from seconds", 0, True)
        return rows.assign(effect=(rows["effect"] * 1000).round(9))
    return rows
