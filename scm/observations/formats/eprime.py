"""E-Prime's table exports, and the text log that it writes beside each .edat file."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from scm.observations.formats.table import DataTable, build_table, format_durations

_TIME_ATTRIBUTE = re.compile(r"(.+\.)?RT", re.I)
_RESPONSE_ATTRIBUTE = re.compile(r".+\.(RT|ACC|C?RESP)")
_STAGE_ATTRIBUTES = ("Procedure", "Running")
_LEVEL_SUFFIX = r"(\[[^\]]*\])?"  # an export writes Running[Trial] where several levels have the attribute
_SIGNATURE = r"Running|Display\.RefreshRate|.+\.(ACC|RTTime|OnsetTime|OnsetToOnsetTime)"
_PRIME_OBJECT = r"(?!.*(mask|blank|fix|isi|post|pre|after))[^.]*prime[^.]*"
_REQUESTED_DURATION = r".*prime.*(dur|duration|time|ms)(?<!onsettime)(?<!rttime)"
_REFRESH_TOLERANCE_MS = 1  # a request of 50 ms is three frames at 60.003 Hz too


def parse_log(text: str, path: Path) -> DataTable:
    """A row per innermost frame with a time. A parent is logged after its children, which inherit its attributes."""
    records: dict[int, dict[str, str]] = {}
    header: dict[str, str] = {}
    pending_rows: list[tuple[int, dict[str, str]]] = []  # (level, row) until the parent frame is parsed
    attributes, level, start_line, is_in_frame = header, 0, 0, False
    for line_number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        name, _, value = map(str.strip, line.partition(":"))
        if line == "*** LogFrame Start ***":
            attributes, start_line, is_in_frame = {}, line_number, True
        elif line == "*** LogFrame End ***":
            is_in_frame = False
            children = [record for child_level, record in pending_rows if child_level > level]
            if not children and any(map(_TIME_ATTRIBUTE.fullmatch, attributes)):
                records[start_line] = attributes
                pending_rows.append((level, attributes))
            for child in children:
                _inherit_attributes(child, attributes, level)
            pending_rows = [frame for frame in pending_rows if frame[0] <= level]
            pending_rows += [(level, record) for record in children]
        elif name == "Level" and value.isdigit() and not is_in_frame:
            level = int(value)
        elif not line.startswith("***") and name:
            attributes[name] = value
    for record in records.values():
        _inherit_attributes(record, header, 0)
    return build_table(path, records)


def _inherit_attributes(record: dict[str, str], parent: dict[str, str], level: int) -> None:
    record_names = set(map(str.casefold, record))
    for name, value in parent.items():
        if name.casefold() not in record_names and not _RESPONSE_ATTRIBUTE.fullmatch(name):
            record[name] = value
        elif name in _STAGE_ATTRIBUTES:
            record[f"{name}[Level {level}]"] = value


def adapt_table(table: DataTable) -> DataTable | None:
    """Declare the prime's real duration and the refresh rate, and ignore the columns that count a list's samples."""
    if not _find_columns(table, _SIGNATURE, ignore_case=False):
        return None
    table = replace(table, ignored_columns=frozenset(_find_list_counters(table)))
    if rate_columns := _find_columns(table, r"Display\w*\.RefreshRate"):
        table = table.assign_role("refresh_rate", rate_columns[0])
    return _assign_prime_duration(table)


def _find_columns(table: DataTable, pattern: str, ignore_case: bool = True) -> list[str]:
    regex = re.compile(f"({pattern}){_LEVEL_SUFFIX}", re.I if ignore_case else 0)
    return list(filter(regex.fullmatch, table.frame.columns))


def _find_list_counters(table: DataTable) -> list[str]:
    """Find the attributes that have a list's name, such as `Practice` or `Words`. They hold its row numbers."""
    list_names = {name for column in _find_columns(table, "Running") for name in table.frame[column].unique()}
    columns = [column for name in list_names - {""} for column in _find_columns(table, re.escape(name))]
    return [column for column in columns if table.frame[column].str.fullmatch(r"\d*|NULL|NA|\?").all()]


def _read_property(table: DataTable, columns: list[str]) -> pd.Series:
    """Return each row's first positive value in `columns`. Procedures may have a prime object each."""
    values = pd.Series(np.nan, table.frame.index)
    for column in columns:
        numbers = table.get_numbers(column)
        values = values.fillna(numbers.where(numbers > 0))
    return values


def _assign_prime_duration(table: DataTable) -> DataTable:
    """Replace the requested duration with the real one.

    A display lasts until the first refresh after its `Duration`, so the E-Prime User's Guide ("Critical Timing")
    advises requesting 10 ms less than intended.
    """
    requested = _read_property(table, _find_columns(table, rf"{_PRIME_OBJECT}\.Duration"))
    measured_columns = _find_columns(table, rf"{_PRIME_OBJECT}\.OnsetToOnsetTime")
    measured = _read_property(table, measured_columns)
    if measured.isna().all():
        measured_columns = []
        measured = _compute_time_to_next_onset(table)
    request_columns = _find_columns(table, _REQUESTED_DURATION)
    request_columns += [name for name in _find_columns(table, "soa") if table.get_numbers(name).equals(requested)]

    if len(measured_columns) == 1:
        table = table.assign_role("measured_duration", measured_columns[0], format_durations(measured))
    elif measured.notna().any():
        table = table.assign_role("measured_duration", "Prime onset to next onset", format_durations(measured))
    elif requested.notna().any() and "refresh_rate" in table.format_columns:
        frame_ms = 1000 / _read_property(table, [table.format_columns["refresh_rate"]])
        displayed = np.ceil((requested - _REFRESH_TOLERANCE_MS) / frame_ms) * frame_ms
        table = table.assign_role("prime_duration", "Prime duration to next refresh", format_durations(displayed))
    else:
        return table
    return replace(table, ignored_columns=table.ignored_columns | set(request_columns))


def _compute_time_to_next_onset(table: DataTable) -> pd.Series:
    """Compute `OnsetToOnsetTime`, which E-Prime 1 does not log, from the objects' onset times."""
    prime_onset = _read_property(table, _find_columns(table, rf"{_PRIME_OBJECT}\.OnsetTime"))
    onset_columns = _find_columns(table, r".+\.OnsetTime")
    delays = pd.DataFrame({name: table.get_numbers(name) - prime_onset for name in onset_columns}, table.frame.index)
    return delays.where(delays > 0).min(axis=1).astype(float)
