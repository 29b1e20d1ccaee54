"""Each trial's SOA, from the settings or the list's columns. A contradiction between the two is an error."""

import logging
import re

import numpy as np
import pandas as pd

from scm import limits
from scm.errors import InputError, format_list
from scm.experiment.spec import DEFAULT_SOA, SWITCH_VALUES, ExperimentSpec
from scm.io.layout import normalize_header
from scm.io.numbers import MISSING, is_numeric_text, round_to_cycles
from scm.io.tables import Table
from scm.stimuli.lists import check_trial_count

log = logging.getLogger(__name__)

_DURATION = "(?:dur|duration|time|exposure)"
_UNIT = r"(?:[(\[]?(?:in)?(?:ms|msec|s|sec|cycles)[)\]]?)?"
# Regular expressions for normalized headers.
_HEADER_PATTERNS = {
    "soa": f"(?:(?:prime)?(?:target)?soa|stimulusonsetasynchrony){_UNIT}",
    "prime_duration": rf"(?:prime(?:display|presentation)?{_DURATION}|{_DURATION}prime|prime(?=\W?ms)){_UNIT}",
    "mask": f"(?:(?:back|backward|post)mask|maskpost|mask){_DURATION}?{_UNIT}",
    "blank": f"(?:blank|isi){_DURATION}?{_UNIT}",
    "sandwich": f"(?:sandwich|preview){_DURATION}?{_UNIT}",
    "duration": f"(?:dur|duration|exposure{_DURATION}?){_UNIT}",
    "frames": rf"n?(?:soa|prime{_DURATION}?)[(\[]?(?:in|n)?(?:frames?|ticks)[)\]]?",
}
_MIN_UNMASKED_MS = 200  # a display this long is a forward mask or a target, not a prime or backward mask


def add_soa(trials: pd.DataFrame, table: Table, spec: ExperimentSpec) -> tuple[pd.DataFrame, list[str]]:
    """The trials with a column `soa`, repeated for each listed SOA; and the table's columns that gave the SOA."""
    is_primed = trials["prime"].to_numpy(dtype=object) != ""
    if not is_primed.any():
        return trials.assign(soa=0), []
    rows, isi = trials["row"].to_numpy(), spec.mask + spec.blank
    for key in ("mask", "blank", "sandwich"):
        if column := _find_timing_column(table, key, getattr(spec.columns, key)):
            _check_display_column(table, column, np.unique(rows[is_primed]), key, getattr(spec, key))
    soa, columns = _read_soa(table, spec, rows, is_primed)
    if soa is None:
        values = spec.soa or [DEFAULT_SOA]
        check_trial_count(len(trials) * len(values))
        soa = np.tile(values, len(trials))
        trials = trials.loc[trials.index.repeat(len(values))].reset_index(drop=True) if len(values) > 1 else trials
        is_primed = is_primed.repeat(len(values))
    if isi and (min_soa := soa[is_primed].min()) <= isi:
        raise InputError(f"`mask` + `blank` ({isi} cycles) must be less than the SOA ({min_soa} cycles).")
    return trials.assign(soa=soa), columns


def _find_timing_column(table: Table, role: str, name: str | None) -> str | None:
    if name:
        return None if name.lower() == "none" else table.get_column(name)
    names = _match_headers(table, role)
    if len(names) > 1:  # `mask` may hold the symbols, beside `mask_duration`
        names = [name for name in names if table.frame[name].head(100).map(is_numeric_text).any()] or names
    hint = f"Name it with `columns: {{{role}: ...}}`."
    return table.find_column(f"the {role}", [role] if role in names else names, hint)


def _match_headers(table: Table, role: str) -> list[str]:
    names = (name for name in table.frame if name != "condition")  # avoids compiling the patterns for a typical list
    return [name for name in names if re.fullmatch(_HEADER_PATTERNS[role], normalize_header(name))]


def _read_soa(
    table: Table, spec: ExperimentSpec, rows: np.ndarray, is_primed: np.ndarray
) -> tuple[np.ndarray | None, list[str]]:
    """The SOAs that the list's columns give, or None if it has none; and those columns."""
    soa_name = spec.soa if isinstance(spec.soa, str) else spec.columns.soa
    soa_column = _find_timing_column(table, "soa", soa_name)
    if soa_name and not soa_column:
        return None, []
    duration_column = _find_timing_column(table, "prime_duration", spec.columns.prime_duration)
    columns = list(dict.fromkeys(filter(None, [soa_column, duration_column])))
    if not columns:
        _check_unconvertible_columns(table, spec, rows[is_primed])
        return None, []

    isi, has_setting = spec.mask + spec.blank, isinstance(spec.soa, list)
    soa, *durations = (_parse_cycles(table, column, rows, is_primed, has_setting) for column in columns)
    if not soa_column:
        soa = soa + isi * (soa > 0)
    elif durations and (is_mismatch := is_primed & (np.abs(soa - durations[0] - isi) > 1)).any():  # 1 for rounding
        index = int(np.argmax(is_mismatch))
        raise InputError(
            f"{table.format_location(rows[index])}: '{soa_column}' is {soa[index]} and '{duration_column}' is "
            f"{durations[0][index]}, but `mask` and `blank` sum to {isi}. "
            f"Set them to sum to the difference, {soa[index] - durations[0][index]}."
        )
    values = np.unique(soa[is_primed]).tolist()
    if isinstance(spec.soa, list) and sorted(spec.soa) != values:
        raise InputError(
            f"`soa` is {format_list(spec.soa)}, but the column '{columns[0]}' of {table.source} gives an SOA of "
            f"{format_list(values)}. Remove `soa` to use the column, or write `columns: {{soa: none}}` to ignore it."
        )
    if not has_setting:
        suffix = ", plus the mask and blank" * bool(isi and not soa_column)
        log.warning("%s: the SOA is taken from '%s', in whole cycles%s.", table.source, columns[0], suffix)
    return soa, columns


def _check_unconvertible_columns(table: Table, spec: ExperimentSpec, rows: np.ndarray) -> None:
    """Reject a column that may hold the prime's duration, but whose unit or display is unknown."""
    for column in _match_headers(table, "frames"):
        if not spec.soa or table.frame[column].iloc[rows].nunique() > 1:
            raise InputError(
                f"{table.source}: '{column}' times the prime in screen frames, whose duration is unknown. "
                "Add a column `soa` in ms."
            )
    for column in [] if spec.columns.prime_duration else _match_headers(table, "duration"):
        values = pd.to_numeric(table.frame[column].iloc[rows], errors="coerce")
        if values.between(10, _MIN_UNMASKED_MS - 1).any() and [*values.round().unique()] != spec.soa:
            raise InputError(
                f"{table.source}: '{column}' may be the prime's duration. "
                f"Write `columns: {{prime_duration: {column}}}` to use it, "
                "or `columns: {prime_duration: none}` to ignore it."
            )


def _parse_cycles(
    table: Table, column: str, rows: np.ndarray, is_primed: np.ndarray, allow_seconds: bool
) -> np.ndarray:
    """Parse `column` as whole cycles. Set `allow_seconds` only if the `soa` setting validates the result."""
    values = table.parse_numbers(column, missing_ok=True)[rows]
    if (is_blank := np.isnan(values) & is_primed).any():
        location = table.format_location(rows[np.argmax(is_blank)], column)
        raise InputError(f"{location} is blank, but the trial has a prime. Enter the duration in ms.")
    values = np.nan_to_num(values)
    values = values * 1000 if allow_seconds and values.max() < 1 else values
    is_valid = (values == 0) | ((values >= 1) & (values <= limits.PRIME_CYCLES))
    if not is_valid.all():
        raise InputError(
            f"{table.format_location(rows[np.argmin(is_valid)], column)} should be 0, "
            f"or 1 to {limits.PRIME_CYCLES:,} cycles (a cycle stands for a millisecond)."
        )
    return round_to_cycles(values).astype(np.int64)


def _check_display_column(table: Table, column: str, rows: np.ndarray, key: str, cycles: int) -> None:
    """`mask`, `blank` and `sandwich` apply to every trial, so a column for one must agree with the setting."""
    cells = table.frame[column].iloc[rows].str.lower()
    labels = set(cells)
    is_ambiguous_mask = normalize_header(column).startswith("mask") and "post" not in column.lower()
    if labels <= {*SWITCH_VALUES, "0", "1"}:
        is_displayed = {SWITCH_VALUES.get(label, label == "1") for label in labels}
        is_consistent = is_displayed == {cycles > 0} or (is_ambiguous_mask and len(is_displayed) == 1 and not cycles)
    elif any(map(is_numeric_text, labels)):
        values = np.nan_to_num(table.parse_numbers(column, missing_ok=True)[rows])
        values = round_to_cycles(values * 1000 if values.max() < 1 else values)
        is_consistent = (values == cycles).all() or (is_ambiguous_mask and values.min() >= _MIN_UNMASKED_MS)
    else:  # the symbols to display; an unqualified mask is usually the forward mask, which has no effect
        is_displayed = {label not in MISSING for label in labels}
        is_consistent = is_displayed == {cycles > 0} or (is_ambiguous_mask and len(is_displayed) == 1)
    if not is_consistent:
        raise InputError(
            f"`{key}` is {cycles} for every trial, but the column '{column}' of {table.source} has "
            f"{format_list(map(repr, cells.unique()), 4)}. Set `{key}` to match, with one run for each value, "
            f"or write `columns: {{{key}: none}}` to ignore the column."
        )
