"""Each trial's SOA in human data, and the trials on which the display failed to deliver it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.durations import (
    DEFAULT_REFRESH_RATE,
    MIN_UNMASKED_MS,
    Durations,
    check_unconverted_columns,
    find_timing_column,
    parse_milliseconds,
    read_durations,
)
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError
from scm.io.numbers import is_numeric_text, round_to_cycles
from scm.io.tables import Table
from scm.observations.context import StudyContext
from scm.remedies import format_column_setting, format_setting

_MAX_JITTER_MS = 3  # intended durations differ by a frame, which is at least 4 ms
_MIN_ON_TIME_FRACTION = 0.1  # below it, the intended duration is wrong rather than the trials
_MIN_PEAK_RATIO = 0.5  # a measured duration this frequent, relative to the mode, was intended
_MIN_NOMINAL_PEAK_RATIO = 0.15  # the same for a column whose header names intended durations
_MIN_DETERMINED_FRACTION = 0.8
_MIN_LEVEL_TRIAL_COUNT = 3
_REFRESH_RATES = (24, 1000)


class Timing(NamedTuple):
    """The timing of each row. `soas` is None if no column gives them."""

    soas: np.ndarray | None
    is_mistimed: np.ndarray


def read_timing(table: Table, roles: Roles, codes: Codes, primes: np.ndarray | None, context: StudyContext) -> Timing:
    """Read the SOAs, and find the primes whose logged duration is wrong by half a frame or more.

    `primes` is None if the data do not record them; any row with a duration then counts as primed.
    """
    is_primed = _find_timed_rows(table, roles) if primes is None else primes != ""
    interval = context.prime_target_interval
    soa = read_durations(table, roles, codes, "soa", is_primed)
    duration = read_durations(table, roles, codes, "prime_duration", is_primed)
    measured = _read_measured_durations(table, roles, is_primed)
    frame_ms = 1000 / _read_refresh_rates(table, roles) if is_primed.any() else np.ones(len(is_primed))
    min_peak_ratio = _MIN_PEAK_RATIO if measured else _MIN_NOMINAL_PEAK_RATIO
    if measured is None and duration and _has_jitter(duration.milliseconds[is_primed]):
        measured = duration
        duration = None
    elif measured is None and soa and _has_jitter(soa.milliseconds[is_primed]):
        measured = soa._replace(milliseconds=soa.milliseconds - (interval or 0))
        soa = None
    if interval == 0 and is_primed.any():
        _check_no_interval_column(table, roles, is_primed)

    if duration is None and measured and (soa is None or interval is None):
        durations = np.where(is_primed, measured.milliseconds, np.nan)
        factors = [
            table.frame[column].to_numpy()
            for role in ("target", "participant")
            for column in roles.list_candidates(table, role)[:1]
        ]
        duration = Durations(measured.column, _estimate_intended(durations, frame_ms, min_peak_ratio, factors))
    if soa and duration and interval is not None:
        _check_interval(table, soa, duration, is_primed, interval)
    if soa:
        soas = soa.milliseconds
    elif duration:
        soas = duration.milliseconds + (interval or 0) * (duration.milliseconds > 0)
    else:
        if is_primed.any():
            check_unconverted_columns(table, roles, is_primed, context.soas)
        return Timing(None, np.zeros(len(is_primed), bool))

    is_mistimed = np.zeros(len(is_primed), bool)
    if measured:
        intended = duration.milliseconds if duration else soas - (interval or 0)
        is_mistimed = _find_mistimed_rows(table, measured, intended, frame_ms, is_primed)
    is_named = roles.is_named("prime_duration") or roles.is_named("measured_duration")
    is_ignored = roles.is_declared_absent("soa") and not is_named
    return Timing(None if is_ignored else round_to_cycles(soas) * is_primed, is_mistimed)


def _find_timed_rows(table: Table, roles: Roles) -> np.ndarray:
    columns = [
        column
        for role in ("soa", "prime_duration", "measured_duration")
        for column in roles.list_candidates(table, role)
    ]
    return table.map_cells(columns[0], is_numeric_text, bool) if columns else np.zeros(len(table.frame), bool)


def _read_measured_durations(table: Table, roles: Roles, is_primed: np.ndarray) -> Durations | None:
    column = roles.find_column(table, "measured_duration")
    if column is None:
        return None
    values = parse_milliseconds(table, column)
    return Durations(column, values) if np.isfinite(values[is_primed]).any() else None


def _read_refresh_rates(table: Table, roles: Roles) -> np.ndarray:
    """Return the logged rate in Hz, or the default where it is missing or implausible."""
    rates = np.full(len(table.frame), float(DEFAULT_REFRESH_RATE))
    if column := roles.find_column(table, "refresh_rate"):
        cells = [cell if is_numeric_text(cell) else "" for cell in table.frame[column].tolist()]
        logged = table.parse_cells([cell.replace(",", ".").partition(".")[0] for cell in cells], column, True)
        rates = np.where((logged >= _REFRESH_RATES[0]) & (logged <= _REFRESH_RATES[1]), logged, rates)
    return rates


def _has_jitter(milliseconds: np.ndarray) -> bool:
    """Whether some durations are too similar to be different conditions, so that the column logs real times."""
    return bool((np.diff(np.unique(round_to_cycles(milliseconds))) <= _MAX_JITTER_MS).any())


def _estimate_intended(
    measured: np.ndarray, frame_ms: np.ndarray, min_peak_ratio: float, factors: list[np.ndarray]
) -> np.ndarray:
    """For each row, the nearest of the intended durations, around which the `measured` ones cluster.

    A cluster was intended if its size is over `min_peak_ratio` of the largest, or if one of `factors` determines it.
    """
    values = np.sort(measured[np.isfinite(measured)])
    half_frame = float(np.median(frame_ms)) / 2
    peaks: list[float] = []
    mode_count = 0
    while len(values):
        starts = np.searchsorted(values, values - half_frame, "right")
        stops = np.searchsorted(values, values + half_frame, "left")
        densest = int(np.argmax(stops - starts))
        cluster = values[starts[densest] : stops[densest]]
        values = np.delete(values, slice(starts[densest], stops[densest]))
        mode_count = mode_count or len(cluster)
        is_frequent = len(cluster) > min_peak_ratio * mode_count
        if not is_frequent and len(cluster) < _MIN_LEVEL_TRIAL_COUNT:
            break
        in_cluster = pd.Series((measured >= cluster[0]) & (measured <= cluster[-1]))
        if is_frequent or any(_is_determined(in_cluster, levels) for levels in factors):
            peaks.append(float(np.median(cluster)))
    distances = np.abs(np.nan_to_num(measured, nan=peaks[0])[:, None] - peaks)
    return np.array(peaks)[distances.argmin(axis=1)]


def _is_determined(in_cluster: pd.Series, levels: np.ndarray) -> bool:
    """Whether the rows `in_cluster` are nearly all the rows of their `levels`, which display faults are not."""
    by_level = in_cluster.groupby(levels)
    is_regular = (by_level.transform("mean") >= _MIN_DETERMINED_FRACTION) & (
        by_level.transform("size") >= _MIN_LEVEL_TRIAL_COUNT
    )
    return bool(is_regular[in_cluster].mean() >= _MIN_DETERMINED_FRACTION)


def _find_mistimed_rows(
    table: Table, measured: Durations, intended: np.ndarray, frame_ms: np.ndarray, is_primed: np.ndarray
) -> np.ndarray:
    is_logged = is_primed & np.isfinite(measured.milliseconds)
    is_mistimed = is_logged & (np.abs(measured.milliseconds - intended) >= frame_ms / 2)
    if 1 - is_mistimed.sum() / is_logged.sum() < _MIN_ON_TIME_FRACTION:
        raise InputError(
            f"{table.source}: '{measured.column}' logs primes of about "
            f"{np.median(measured.milliseconds[is_logged]):.0f} ms, where {np.median(intended[is_logged]):.0f} ms "
            f"were intended. Give {format_setting('columns', {'soa': ABSENT, 'measured_duration': measured.column})} "
            "to use the logged durations. If a mask or a blank "
            "followed the prime, state it in the experiment. If the column is not the prime's duration, give "
            f"{format_column_setting('measured_duration', ABSENT)}."
        )
    return is_mistimed


def _check_interval(table: Table, soa: Durations, duration: Durations, is_primed: np.ndarray, interval: int) -> None:
    differences = soa.milliseconds - duration.milliseconds
    is_mismatch = is_primed & (np.abs(differences - interval) > 1)  # 1 for rounding
    if is_mismatch.any():
        index = int(is_mismatch.argmax())
        raise InputError(
            f"{table.format_location(index)}: '{soa.column}' is {soa.milliseconds[index]:g} and '{duration.column}' "
            f"is {duration.milliseconds[index]:g}, but the mask and blank after the prime are taken to last "
            f"{interval} ms. Give {format_setting('columns', {'soa': ABSENT, 'prime_duration': duration.column})} "
            "to go by the prime's duration. To simulate "
            f"the interval too, use an experiment whose `mask` and `blank` sum to {differences[index]:g}."
        )


def _check_no_interval_column(table: Table, roles: Roles, is_primed: np.ndarray) -> None:
    """Reject a logged backward mask or blank, which the simulation would lack."""
    for role in ("mask", "blank"):
        candidates = roles.list_candidates(table, role)
        if not any(table.frame[column].head(100).map(is_numeric_text).all() for column in candidates):
            continue
        column = find_timing_column(table, roles, role) or candidates[0]
        durations = parse_milliseconds(table, column)[is_primed]
        if (durations > 1).any() and np.nanmax(durations) < MIN_UNMASKED_MS:
            raise InputError(
                f"{table.source}: '{column}' logs a {role} of up to {np.nanmax(durations):g} ms. "
                f"Give {format_column_setting(role, ABSENT)} to ignore it. To simulate it between prime and target, "
                f"use an experiment that sets `{role}`."
            )
        del roles.resolved_columns[role]
