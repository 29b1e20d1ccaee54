"""Each trial's SOA, from the settings or the list's columns. A contradiction between the two is an error."""

import logging

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.durations import (
    MIN_UNMASKED_MS,
    check_unconverted_columns,
    find_timing_column,
    parse_milliseconds,
    read_durations,
)
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.experiment.spec import DEFAULT_SOA, SWITCH_VALUES, ExperimentSpec
from scm.io.layout import normalize_header
from scm.io.numbers import MISSING, is_numeric_text, round_to_cycles
from scm.io.tables import Table
from scm.remedies import format_column_setting
from scm.stimuli.lists import check_trial_count

log = logging.getLogger(__name__)


def add_soa(
    trials: pd.DataFrame, table: Table, spec: ExperimentSpec, roles: Roles, codes: Codes
) -> tuple[pd.DataFrame, list[str]]:
    """Add the column `soa`, repeating the trials for each listed SOA. Also list the columns that gave the SOA."""
    is_primed = trials["prime"].to_numpy(dtype=object) != ""
    if not is_primed.any():
        return trials.assign(soa=0), []
    rows = trials["row"].to_numpy()
    isi = spec.mask + spec.blank  # the interval between the prime's offset and the target
    for key in ("mask", "blank", "sandwich"):
        if column := find_timing_column(table, roles, key):
            _check_display_column(table, column, np.unique(rows[is_primed]), key, getattr(spec, key))
    soa, columns = _read_soa(table, spec, roles, codes, rows, is_primed)
    if soa is None:
        values = spec.soa or [DEFAULT_SOA]
        check_trial_count(len(trials) * len(values))
        soa = np.tile(values, len(trials))
        trials = trials.loc[trials.index.repeat(len(values))].reset_index(drop=True) if len(values) > 1 else trials
        is_primed = is_primed.repeat(len(values))
    if isi and (min_soa := soa[is_primed].min()) <= isi:
        raise InputError(f"`mask` + `blank` ({isi} cycles) must be less than the SOA ({min_soa} cycles).")
    return trials.assign(soa=soa), columns


def _read_soa(
    table: Table, spec: ExperimentSpec, roles: Roles, codes: Codes, rows: np.ndarray, is_primed: np.ndarray
) -> tuple[np.ndarray | None, list[str]]:
    """Read each trial's SOA from the list's columns (None if it has none), and list those columns."""
    is_primed_row = np.isin(np.arange(len(table.frame)), rows[is_primed])
    soa_column = read_durations(table, roles, codes, "soa", is_primed_row)
    duration_column = read_durations(table, roles, codes, "prime_duration", is_primed_row)
    timing_columns = {entry.column: entry.milliseconds for entry in (soa_column, duration_column) if entry}
    if not timing_columns:
        check_unconverted_columns(table, roles, is_primed_row, spec.soa if isinstance(spec.soa, list) else ())
        return None, []

    isi = spec.mask + spec.blank
    columns = list(timing_columns)
    soa, *durations = (round_to_cycles(values[rows]).astype(np.int64) for values in timing_columns.values())
    if not soa_column:
        soa = soa + isi * (soa > 0)
    elif durations and (is_mismatch := is_primed & (np.abs(soa - durations[0] - isi) > 1)).any():  # 1 for rounding
        index = int(np.argmax(is_mismatch))
        raise InputError(
            f"{table.format_location(rows[index])}: '{columns[0]}' is {soa[index]} and '{columns[1]}' is "
            f"{durations[0][index]}, but `mask` and `blank` sum to {isi}. "
            f"Set them to sum to the difference, {soa[index] - durations[0][index]}."
        )
    values = np.unique(soa[is_primed]).tolist()
    if isinstance(spec.soa, list) and sorted(spec.soa) != values:
        raise InputError(
            f"`soa` is {format_list(spec.soa)}, but the column '{columns[0]}' of {table.source} gives an SOA of "
            f"{format_list(values)}. Remove `soa` to use the column, or give "
            f"{format_column_setting('soa', ABSENT)} to ignore it."
        )
    if not isinstance(spec.soa, list):
        suffix = ", plus the mask and blank" if isi and not soa_column else ""
        log.warning("%s: the SOA is taken from '%s', in whole cycles%s.", table.source, columns[0], suffix)
    return soa, columns


def _check_display_column(table: Table, column: str, rows: np.ndarray, key: str, cycles: int) -> None:
    """Reject a column for `mask`, `blank` or `sandwich` that contradicts the setting, which applies to all trials."""
    cells = table.frame[column].iloc[rows].str.lower()
    labels = set(cells)
    is_ambiguous_mask = normalize_header(column).startswith("mask") and "post" not in column.lower()
    if labels <= {*SWITCH_VALUES, "0", "1"}:
        is_displayed = {SWITCH_VALUES.get(label, label == "1") for label in labels}
        is_consistent = is_displayed == {cycles > 0} or (is_ambiguous_mask and len(is_displayed) == 1 and not cycles)
    elif any(map(is_numeric_text, labels)):
        values = round_to_cycles(parse_milliseconds(table, column)[rows])
        is_consistent = (values == cycles).all() or (is_ambiguous_mask and values.min() >= MIN_UNMASKED_MS)
    else:  # the symbols to display; an unqualified mask is usually the forward mask, which has no effect
        is_displayed = {label not in MISSING for label in labels}
        is_consistent = is_displayed == {cycles > 0} or (is_ambiguous_mask and len(is_displayed) == 1)
    if not is_consistent:
        raise InputError(
            f"`{key}` is {cycles} for every trial, but the column '{column}' of {table.source} has "
            f"{format_list(map(repr, cells.unique()), 4)}. Set `{key}` to match, with one run for each value, "
            f"or give {format_column_setting(key, ABSENT)} to ignore the column."
        )
