"""Gorilla's task data in long format, from Task Builder 1 (zones) or 2 (components)."""

from dataclasses import replace

import pandas as pd

from scm.io.layout import matches_header
from scm.observations.formats.table import DataTable

_TIME_HEADER = "Reaction Time"
_SCREEN_HEADERS = ("Display", "Screen", "Screen Number", "Screen Name")
_TRIAL_HEADERS = (
    "Participant Private ID",
    "Participant Public ID",
    "Tree Node Key",
    "Repeat Key",
    "Trial Number",
    "Spreadsheet Row",
)
_FIRST_ATTEMPT_CELLS = ("", "1", "1.0", "na")
_HEADER_BY_SUFFIX = {"rt": _TIME_HEADER, "corr": "Correct"}  # PsychoPy's suffixes


def adapt_table(table: DataTable) -> DataTable | None:
    """Distinguish the trials in Gorilla's data from its other events. Return None for any other table.

    Every timed event is a row. A trial is its first response, or the timeout of a screen that takes a response.
    """
    events = table.frame
    time_columns = _find_columns(events, _TIME_HEADER)
    if not (time_columns and _find_columns(events, "Zone Type", "Component Name")):
        return None
    is_timeout = _get_cells(events, "Timed Out").isin(["1", "true"])
    is_timeout |= _get_cells(events, "Response Type") == "timedout"
    screen_codes = _number_screens(events)
    is_trial = _find_trial_rows(events, screen_codes, is_timeout)

    frame = events.copy()
    frame.loc[is_timeout, time_columns] = ""
    frame.loc[is_timeout, frame.columns.intersection(["Correct"])] = "0"
    ignored_columns: frozenset[str] = frozenset()
    response_numbers = screen_codes.where(is_trial).groupby(_get_cells(events, "Display")).rank(method="dense")
    if response_numbers.max() > 1:
        ignored_columns = frozenset(_find_columns(frame, *_HEADER_BY_SUFFIX.values()))
        frame = frame.assign(**_split_responses(frame, response_numbers))
    return replace(table, frame=frame, ignored_columns=ignored_columns, event_rows=tuple(frame.index[~is_trial]))


def _find_columns(frame: pd.DataFrame, *headers: str) -> list[str]:
    return [column for column in frame.columns if matches_header(column, headers)]


def _get_cells(frame: pd.DataFrame, header: str) -> pd.Series:
    """Return the case-folded cells under `header`, or empty cells if `frame` has no such column."""
    columns = _find_columns(frame, header)
    return frame[columns[0]].str.casefold() if columns else pd.Series("", frame.index)


def _number_screens(events: pd.DataFrame) -> pd.Series:
    """Return an integer code for each row's screen, in order of first appearance."""
    screen_columns = _find_columns(events, *_SCREEN_HEADERS)
    if not screen_columns:
        return pd.Series(0, events.index)
    codes, _ = pd.MultiIndex.from_frame(events[screen_columns]).factorize()
    return pd.Series(codes, events.index)


def _find_trial_rows(events: pd.DataFrame, screen_codes: pd.Series, is_timeout: pd.Series) -> pd.Series:
    """Return a mask of the rows that are a trial's first response or its timeout."""
    is_response = _get_cells(events, "Zone Type").str.startswith("response")
    is_response |= _get_cells(events, "Response Type") == "response"
    is_response_screen = screen_codes.isin(screen_codes[is_response])
    is_trial = is_response | (is_timeout & is_response_screen)
    if _find_columns(events, "Trial Number"):  # a timeout may also be logged after the response
        key_columns = _find_columns(events, *_TRIAL_HEADERS, *_SCREEN_HEADERS)
        is_trial &= ~events[key_columns].assign(is_trial=is_trial).duplicated()
    return is_trial & _get_cells(events, "Attempt").isin(_FIRST_ATTEMPT_CELLS)


def _split_responses(frame: pd.DataFrame, response_numbers: pd.Series) -> dict[str, pd.Series | str]:
    """Build the columns `responseN.rt` and `responseN.corr`, so that the user can select one response of a display."""
    new_columns: dict[str, pd.Series | str] = {}
    for suffix, header in _HEADER_BY_SUFFIX.items():
        source_columns = _find_columns(frame, header)
        for number in response_numbers.dropna().unique():
            cells = frame[source_columns[0]].where(response_numbers == number, "") if source_columns else ""
            new_columns[f"response{number:.0f}.{suffix}"] = cells
    return new_columns
