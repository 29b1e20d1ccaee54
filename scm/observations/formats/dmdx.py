"""DMDX's .azk files, as "File Format notes" in the DMDX help describes them."""

import logging
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from scm import limits
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.text import read_bytes
from scm.observations.formats.dmdx_items import ITEM_TABLE, ItemTable, ItemTables
from scm.observations.formats.table import DataTable
from scm.observations.options import ObservationSpec
from scm.remedies import format_setting

log = logging.getLogger(__name__)

DISPLAY_ERROR_STEP = "Display error"

_SUBJECT = re.compile(r"Subject (\d+),.*?(?:, ID\s*(.*))?")
_REFRESH_INTERVAL = re.compile(r"refresh (\d+(?:[.,]\d+)?) ?ms", re.IGNORECASE)
_RESPONSE = re.compile(r"(\d+)\s+(-?\d+(?:[.,]\d+)?)(\s.*)?")  # then clock-on time, or *** ABORTED ***
_DISPLAY_ERROR = re.compile(r"!.*\bdisplay error", re.IGNORECASE)
_NAMED_ITEM = re.compile(r"\bitem (\d+)", re.IGNORECASE)
_BLANK_FRAME = re.compile(r'\bframe "\s*"', re.IGNORECASE)
_OTHER_LINE = re.compile(r"$|!|\*+$|Item\s+RT|Subjects incorporated|Data file started")
_SUBJECT_HEADER = re.compile(rb"\*\s+Subject \d+, ")
_HEAD_BYTES = 1000  # the first subject header is within these
_TIMEOUT_STEP_MS = 50  # a multiple of this is a round number


class _Response(NamedTuple):
    item_number: str
    signed_rt: float  # negative for an error; NaN for an aborted item


class _DisplayError(NamedTuple):
    line_number: int
    item_number: str | None
    is_blank_frame: bool


@dataclass
class _Session:
    participant: str
    refresh_interval: float | None  # in ms
    responses: dict[int, _Response] = field(default_factory=dict)  # by line number
    display_errors: list[_DisplayError] = field(default_factory=list)


def select_data_files(paths: list[Path]) -> list[Path]:
    """Select the .azk files, and the .txt files that have a DMDX subject header."""
    return [path for path in paths if path.suffix.lower() == ".azk" or _has_subject_header(path)]


def _has_subject_header(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return False
    head = read_bytes(path, limits.TABLE_BYTES)[:_HEAD_BYTES]
    return bool(_SUBJECT_HEADER.search(head))


def load_item_tables(paths: list[Path], options: ObservationSpec) -> ItemTables | None:
    """Return the item tables for the .azk files among `paths`, or None if there is no such file."""
    data_files = select_data_files(paths)
    if not data_files:
        options.reject_options(["item_table"], "the observations are not DMDX's .azk files")
        return None
    path = options.item_table or data_files[0].with_name(ITEM_TABLE)
    tables = ItemTables(path, is_specified=options.item_table is not None)
    if tables.is_empty:
        raise InputError(
            f"{data_files[0]} is a DMDX file, which records item numbers but no stimuli. Give a table of item numbers "
            f"with {format_setting('item_table', 'FILE')}, or save it beside the data as {ITEM_TABLE}. It needs the "
            "columns item and target, and any of prime, condition and practice."
        )
    return tables


def parse_azk(text: str, path: Path, item_tables: ItemTables) -> DataTable:
    """Parse an .azk file into a row per response, labelled by the item table of its session's design.

    DMDX appends each session to the file of its item file's name, so one file can hold sessions of several designs.
    """
    sessions_by_table = _group_by_item_table(_parse_sessions(text, path), item_tables, path)
    frames = []
    mistimed_rows: set[int] = set()
    for table, sessions in sessions_by_table.items():
        responses = [response for session in sessions for response in session.responses.values()]
        _warn_of_unknown_items(responses, table, path)
        timeout = _infer_timeout(pd.Series([response.signed_rt for response in responses]))
        for session in sessions:
            frames.append(_tabulate_session(session, table, timeout))
            mistimed_rows |= _find_mistimed_rows(session, table)
    frame = pd.concat(frames).sort_index().fillna("") if frames else pd.DataFrame()
    invalid_rows = {DISPLAY_ERROR_STEP: tuple(sorted(mistimed_rows))} if mistimed_rows else {}
    return DataTable(str(path), frame, typed=True, format_columns={"correct": "correct"}, invalid_rows=invalid_rows)


def _group_by_item_table(
    sessions: list[_Session], item_tables: ItemTables, path: Path
) -> dict[ItemTable, list[_Session]]:
    """Group the sessions that have responses by the item table of their design."""
    sessions_by_table: dict[ItemTable, list[_Session]] = {}
    for session in sessions:
        item_numbers = [response.item_number for response in session.responses.values()]
        if item_numbers:
            table = item_tables.select_table(item_numbers, f"{path}, participant {session.participant}")
            sessions_by_table.setdefault(table, []).append(session)
    return sessions_by_table


def _warn_of_unknown_items(responses: list[_Response], table: ItemTable, path: Path) -> None:
    unknown_items = {response.item_number for response in responses} - set(table.labels.index)
    if unknown_items:
        numbers = sorted(int(number or 0) for number in unknown_items)  # item 0 is "" without its leading zeros
        log.warning("%s: the item table lacks the items %s, which are left out.", path, format_list(numbers))


def _parse_sessions(text: str, path: Path) -> list[_Session]:
    sessions: list[_Session] = []
    run_counts: Counter[str] = Counter()
    for line_number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if subject := _SUBJECT.fullmatch(line):
            subject_number, subject_id = subject.groups()
            name = subject_id or f"{path.stem}-{subject_number}"
            run_counts[name] += 1
            participant = name if run_counts[name] == 1 else f"{name} ({run_counts[name]})"
            refresh = _REFRESH_INTERVAL.search(line)
            sessions.append(_Session(participant, _parse_number(refresh[1]) if refresh else None))
        elif sessions and (response := _RESPONSE.fullmatch(line)):
            signed_rt = float("nan") if "ABORTED" in line else _parse_number(response[2])
            sessions[-1].responses[line_number] = _Response(response[1].lstrip("0"), signed_rt)
        elif sessions and _DISPLAY_ERROR.match(line):
            item = _NAMED_ITEM.search(line)
            item_number = item[1].lstrip("0") if item else None
            is_blank_frame = bool(_BLANK_FRAME.search(line))
            sessions[-1].display_errors.append(_DisplayError(line_number, item_number, is_blank_frame))
        elif not _OTHER_LINE.match(line):
            raise InputError(f"{path}, line {line_number}: '{line[:40]}' is not an item number and a time.")
    return sessions


def _parse_number(text: str) -> float:
    return float(text.replace(",", "."))


def _infer_timeout(signed_rts: pd.Series) -> float | None:
    """Return the timeout in ms, whose negative DMDX logs for a trial without a response, or None if none occurred.

    The timeout is the longest time, and a whole number. It is told from a slow error by being a round number, by
    recurring, or by being whole where most times have decimals.
    """
    longest_rt = float(signed_rts.abs().max())
    occurrence_count = (signed_rts == -longest_rt).sum()
    if not (occurrence_count and longest_rt.is_integer()):
        return None
    is_round = longest_rt % _TIMEOUT_STEP_MS == 0
    most_have_decimals = (signed_rts.dropna() % 1 != 0).mean() >= 0.5
    return longest_rt if is_round or occurrence_count > 1 or most_have_decimals else None


def _tabulate_session(session: _Session, table: ItemTable, timeout: float | None) -> pd.DataFrame:
    """Return text cells indexed by line number, with NaN where a value is missing."""
    responses = pd.DataFrame(list(session.responses.values()), index=list(session.responses))
    signed_rts = responses["signed_rt"]
    rts = signed_rts.abs() if timeout is None else signed_rts.abs().mask(signed_rts == -timeout)
    measurements = {"rt": rts, "correct": (signed_rts > 0).astype(float).where(signed_rts.notna())}
    if session.refresh_interval:
        measurements["refresh_rate"] = pd.Series(round(1000 / session.refresh_interval, 2), responses.index)
        if table.prime_frames is not None:
            # Without a display error, DMDX showed the prime for the number of refreshes that the item requested.
            frame_counts = responses["item_number"].map(table.prime_frames)
            measurements["measured_prime_ms"] = frame_counts.where(frame_counts > 0) * session.refresh_interval
    cells = {name: values.map("{:.10g}".format, na_action="ignore") for name, values in measurements.items()}
    frame = pd.DataFrame({"participant": session.participant, "item_number": responses["item_number"], **cells})
    label_columns = [column for column in table.labels if not matches_header(column, frame.columns)]
    return frame.join(table.labels[label_columns], on="item_number").astype(object)


def _find_mistimed_rows(session: _Session, table: ItemTable) -> set[int]:
    """Return the line numbers of the responses to items with a display error.

    An error belongs to the item that it names. An item is displayed before its response is logged, so of several
    responses that qualify it is the next one.
    """
    rows = set()
    for error in session.display_errors:
        if error.is_blank_frame and table.is_exported:
            continue  # the blank is the first frame of an exported item, so only the interval between trials grew
        candidates = [
            row for row, response in session.responses.items() if error.item_number in (None, response.item_number)
        ]
        if later_rows := [row for row in candidates if row > error.line_number]:
            rows.add(later_rows[0])
        elif candidates and error.item_number:
            rows.add(candidates[-1])
    return rows
