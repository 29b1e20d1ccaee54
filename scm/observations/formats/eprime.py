"""E-Prime's table exports, and the text log that it writes beside each .edat file."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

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


class _LogFrame(NamedTuple):
    """The attributes between a LogFrame Start line and its End line."""

    level: int  # of nesting: 1 is the session
    line_number: int
    attributes: dict[str, str]


class _Log(NamedTuple):
    header: dict[str, str]
    frames: list[_LogFrame]


def parse_log(text: str, path: Path) -> DataTable:
    """Parse a text log into a row for each innermost frame that has a reaction time.

    A parent frame is logged after its children, which inherit its attributes.
    """
    parsed_log = _split_frames(text)
    records: dict[int, dict[str, str]] = {}
    # Each pending frame is a row, at the level of the last ancestor that it has inherited from.
    pending_frames: list[_LogFrame] = []
    for frame in parsed_log.frames:
        children = [child for child in pending_frames if child.level > frame.level]
        pending_frames = [other for other in pending_frames if other.level <= frame.level]
        for child in children:
            _inherit_attributes(child.attributes, frame.attributes, frame.level)
            pending_frames.append(child._replace(level=frame.level))
        has_time = any(_TIME_ATTRIBUTE.fullmatch(name) for name in frame.attributes)
        if has_time and not children:
            records[frame.line_number] = frame.attributes
            pending_frames.append(frame)
    for record in records.values():
        _inherit_attributes(record, parsed_log.header, level=0)
    return build_table(path, records)


def _split_frames(text: str) -> _Log:
    """Split a text log into its header and its complete frames, in the order of the file."""
    header: dict[str, str] = {}
    frames = []
    attributes = header  # receives the `name: value` lines
    level = 0
    start_line_number = 0
    is_in_frame = False
    for line_number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        name, _, value = map(str.strip, line.partition(":"))
        if line == "*** LogFrame Start ***":
            attributes = {}
            start_line_number = line_number
            is_in_frame = True
        elif line == "*** LogFrame End ***":
            frames.append(_LogFrame(level, start_line_number, attributes))
            is_in_frame = False
        elif name == "Level" and value.isdigit() and not is_in_frame:
            level = int(value)
        elif name and not line.startswith("***"):
            attributes[name] = value
    return _Log(header, frames)


def _inherit_attributes(record: dict[str, str], parent: dict[str, str], level: int) -> None:
    """Copy to `record` the attributes of `parent` that it lacks, except responses. `level` is the parent's."""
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
        # displayed = ceil((requested - tolerance) / frame) * frame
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
