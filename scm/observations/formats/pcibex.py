"""PCIbex's results: a row per event, under comments that name the columns (doc.pcibex.net, "Examining data")."""

import re
from dataclasses import replace
from pathlib import Path
from typing import cast
from urllib.parse import unquote

import pandas as pd

from scm.errors import InputError
from scm.io.layout import matches_header, normalize_header
from scm.observations.formats.table import SESSION_COLUMN, DataTable, build_table

_COLUMN_COMMENT = re.compile(r"#\s*(\d+)\.\s+(.*?)\.?")
_EVENT_COLUMNS = ("PennElementType", "PennElementName", "Parameter", "Value", "EventTime")
_ITEM_HEADERS = ("runid", "ordernumberofitem", "itemnumber")  # normalized; a change in any starts a trial
_RESPONSE_ELEMENTS = ("Key", "Selector")
_TIME_HEADERS = ("rt", "reaction_time", "response_time")
_IBEX_NAMES = {"Time taken to answer": "rt", "Whether or not answer was correct (NULL if N/A)": "correct"}
_PRIME_DURATION = "Prime timer"
_PRIME_NAME = re.compile(r"(?!.*(mask|blank|fix|isi|post|pre|after)).*prime", re.I)
_TARGET_NAME = re.compile(r"(?!.*(mask|blank|fix|prime|pre|post)).*(target|probe|stim|word|item|string)", re.I)
_PRECEDING_NAME = re.compile(r"mask|prime|fix|cross|blank|hash|plus", re.I)  # displays that are not the target
_DEADLINE_NAME = re.compile(r"time.?out|deadline|limit|hurry|max|resp", re.I)

Event = dict[str, str]


def parse_results(text: str, path: Path) -> DataTable:
    """Parse a results file into a row per event.

    A comment such as `# 13. target.` names a column for the rows below it.
    """
    names: dict[int, str] = {}
    records = {}
    separator = max(",;\t", key=text.count)  # a spreadsheet may have saved the file, and padded its comments
    for line_number, padded_line in enumerate(text.split("\n"), start=1):
        line = padded_line.strip().rstrip(separator).strip('"')
        if comment := _COLUMN_COMMENT.fullmatch(line):
            names[int(comment[1])] = _IBEX_NAMES.get(comment[2], comment[2])
        elif line and not line.startswith("#"):
            values = [unquote(value.strip('"')).strip() for value in line.split(separator)]
            record = {names.get(index, f"column {index}"): value for index, value in enumerate(values, start=1)}
            # The time of receipt and the hash of the address identify a session.
            records[line_number] = record | {SESSION_COLUMN: "-".join(values[:2])}
    return build_table(path, records)


def adapt_table(table: DataTable) -> DataTable | None:
    """Merge the events of each PCIbex trial into one row. Return None for any other table.

    The row has `NAME.keys` and `NAME.rt` for each element that took a response.
    """
    frame = table.frame
    if not set(_EVENT_COLUMNS) <= set(frame.columns):
        return None
    if SESSION_COLUMN not in frame:
        frame = frame.assign(**{SESSION_COLUMN: frame.iloc[:, 0] + "-" + frame.iloc[:, 1]})

    variables = frame.loc[frame["PennElementType"] == "Var", "PennElementName"].unique()
    has_times = any(matches_header(name, _TIME_HEADERS) for name in (*frame.columns, *variables))
    records: dict[int, dict[str, str]] = {}
    for events in _split_trials(frame):
        records |= _merge_events(events, has_times)
    if not has_times:
        _require_target_onsets(records, table.source)
    merged = build_table(table.source, records).frame
    event_frame = frame.drop(index=merged.index)
    frame = pd.concat([merged, event_frame]).fillna("").sort_index().astype(object)
    table = replace(table, frame=frame, event_rows=tuple(event_frame.index))
    return table.assign_role("measured_duration", _PRIME_DURATION) if _PRIME_DURATION in frame else table


def _split_trials(frame: pd.DataFrame) -> list[dict[int, Event]]:
    """Return each trial's events, by line number."""
    item_cells = frame[[column for column in frame.columns if normalize_header(column) in _ITEM_HEADERS]]
    is_new_item = (item_cells != item_cells.shift()).any(axis=1)
    is_start_event = (frame["Parameter"] == "_Trial_") & (frame["Value"] == "Start")
    trial_numbers = (is_new_item | is_start_event).cumsum()
    trials: dict[int, dict[int, Event]] = {}
    events = cast(list[Event], frame.to_dict("records"))
    for trial_number, line_number, event in zip(trial_numbers, frame.index, events, strict=True):
        trials.setdefault(trial_number, {})[line_number] = event
    return list(trials.values())


def _merge_events(events: dict[int, Event], has_times: bool) -> dict[int, dict[str, str]]:
    """Merge a trial's events into one record, keyed by the line of its first response, or else of its last event.

    `has_times` is True if the file logs reaction times, which are otherwise computed from the events' times.
    """
    responses = {line: event for line, event in events.items() if event["PennElementType"] in _RESPONSE_ELEMENTS}
    first_line = min(responses, default=max(events))
    record = dict(events[first_line])
    for event in events.values():
        if event["PennElementType"] == "Var":
            record[event["PennElementName"]] = event["Value"]
    timed_events = [event for event in events.values() if event["EventTime"].isdigit()]  # otherwise "Never"
    timed_events.sort(key=_get_time)
    duration = _measure_prime_duration(timed_events)
    if duration is not None:
        record[_PRIME_DURATION] = str(duration)
    for response in reversed(responses.values()):  # an element's first response counts
        name = response["PennElementName"]
        record[f"{name}.keys"] = response["Value"]
        if not has_times and response["EventTime"].isdigit():
            response_time = _get_time(response)
            onset = _find_target_onset([event for event in timed_events if _get_time(event) < response_time])
            record[f"{name}.rt"] = "" if onset is None else str(response_time - onset)
    return {first_line: record}


def _require_target_onsets(records: dict[int, dict[str, str]], source: str) -> None:
    """Raise InputError if the most frequent response element has no time. Instructions need none."""
    times = pd.DataFrame.from_dict(records, orient="index").filter(regex=r"\.rt$")
    if times.empty:
        return
    most_frequent_column = times.count().idxmax()
    lacks_time = times[most_frequent_column].dropna() == ""
    if lacks_time.mean() > 0.5:
        raise InputError(
            f"{source}, line {lacks_time.idxmax()}: the target's onset is not logged, so the response has no "
            "reaction time. Add a column RT to the file. In PCIbex, call .log() on the target's Text element."
        )


def _get_time(event: Event) -> int:
    return int(event["EventTime"])


def _is_timer_event(event: Event, value: str) -> bool:
    return event["PennElementType"] == "Timer" and value in (event["Parameter"], event["Value"])


def _measure_prime_duration(events: list[Event]) -> int | None:
    """Return the time in ms from the start to the end of the prime's timer, if both are logged."""
    prime_events = [event for event in events if _PRIME_NAME.match(event["PennElementName"])]
    starts = [_get_time(event) for event in prime_events if _is_timer_event(event, "Start")]
    ends = [_get_time(event) for event in prime_events if _is_timer_event(event, "End")]
    return ends[0] - starts[0] if starts and ends else None


def _find_target_onset(events: list[Event]) -> int | None:
    """Return when the target appeared, or None if `events`, the events before the response in order, do not tell."""
    displays = [event for event in events if event["Parameter"] == "Print"]
    if targets := [event for event in displays if _TARGET_NAME.match(event["PennElementName"])]:
        return _get_time(targets[-1])
    timers = [event for event in events if event["PennElementType"] == "Timer"]
    for event in timers:  # these timers start with the target, and may end before the response
        name = event["PennElementName"]
        if _is_timer_event(event, "Start") and (_TARGET_NAME.match(name) or _DEADLINE_NAME.search(name)):
            return _get_time(event)
    if displays and not _PRECEDING_NAME.search(displays[-1]["PennElementName"]):
        return _get_time(displays[-1])
    # The target is not logged. It follows the last timer, unless a mask or the prime was displayed after that.
    last_display_time = _get_time(displays[-1]) if displays else 0
    if not timers or _get_time(timers[-1]) <= last_display_time:
        return None
    last_timer = timers[-1]
    if _PRECEDING_NAME.search(last_timer["PennElementName"]):
        is_primed = any(value and matches_header(column, ["prime"]) for column, value in last_timer.items())
        is_prime_logged = any(_PRIME_NAME.match(event["PennElementName"]) for event in events)
        may_precede_prime = is_primed and not is_prime_logged
        if may_precede_prime or not _is_timer_event(last_timer, "End"):
            return None
    return _get_time(last_timer)
