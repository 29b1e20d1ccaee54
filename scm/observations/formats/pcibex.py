"""PCIbex's results: a row per event, under comments that name the columns (doc.pcibex.net, "Examining data")."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pandas as pd

from scm.errors import InputError
from scm.io.layout import matches_header, normalize_header
from scm.observations.formats.table import SESSION_COLUMN, DataTable, build_table

_COLUMN_COMMENT = re.compile(r"#\s*(\d+)\.\s+(.*?)\.?")
_EVENT_COLUMNS = ("PennElementType", "PennElementName", "Parameter", "Value", "EventTime")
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
    """A comment such as `# 13. target.` names a column for the rows below it."""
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
    """Each trial's events become one row, with `NAME.keys` and `NAME.rt` for each element that took a response."""
    frame = table.frame
    if not set(_EVENT_COLUMNS) <= set(frame.columns):
        return None
    if SESSION_COLUMN not in frame:
        frame = frame.assign(**{SESSION_COLUMN: frame.iloc[:, 0] + "-" + frame.iloc[:, 1]})
    is_start = (frame["Parameter"] == "_Trial_") & (frame["Value"] == "Start")
    item_columns = [c for c in frame.columns if normalize_header(c) in ("runid", "ordernumberofitem", "itemnumber")]
    is_start |= (frame[item_columns] != frame[item_columns].shift()).any(axis=1)
    trials: dict[int, dict[int, dict]] = {}
    for trial, line_number, event in zip(is_start.cumsum(), frame.index, frame.to_dict("records"), strict=True):
        trials.setdefault(trial, {})[line_number] = event
    variables = frame.loc[frame["PennElementType"] == "Var", "PennElementName"].unique()
    has_times = any(matches_header(name, _TIME_HEADERS) for name in (*frame.columns, *variables))
    records: dict[int, dict[str, str]] = {}
    for events in trials.values():
        records |= _merge_events(events, has_times)
    if not has_times:
        _require_target_onsets(records, table.source)
    merged = build_table(table.source, records).frame
    event_frame = frame.drop(index=merged.index)
    frame = pd.concat([merged, event_frame]).fillna("").sort_index().astype(object)
    table = replace(table, frame=frame, event_rows=tuple(event_frame.index))
    return table.assign_role("measured_duration", _PRIME_DURATION) if _PRIME_DURATION in frame else table


def _merge_events(events: dict[int, Event], has_times: bool) -> dict[int, dict[str, str]]:
    """The trial as one record under the line number of its first response, or of its last event if it has none."""
    responses = {line: event for line, event in events.items() if event["PennElementType"] in _RESPONSE_ELEMENTS}
    first_line = min(responses, default=max(events))
    record = dict(events[first_line])
    for event in events.values():
        if event["PennElementType"] == "Var":
            record[event["PennElementName"]] = event["Value"]
    timed_events = [event for event in events.values() if event["EventTime"].isdigit()]  # otherwise "Never"
    timed_events.sort(key=_get_time)
    if (duration := _measure_prime_duration(timed_events)) is not None:
        record[_PRIME_DURATION] = str(duration)
    for response in reversed(responses.values()):  # an element's first response counts
        name = response["PennElementName"]
        record[f"{name}.keys"] = response["Value"]
        if not has_times and response["EventTime"].isdigit():
            onset = _find_target_onset([event for event in timed_events if _get_time(event) < _get_time(response)])
            record[f"{name}.rt"] = "" if onset is None else str(_get_time(response) - onset)
    return {first_line: record}


def _require_target_onsets(records: dict[int, dict[str, str]], source: str) -> None:
    """Raise InputError if the most frequent response element has no time. Instructions need none."""
    times = pd.DataFrame.from_dict(records, orient="index").filter(regex=r"\.rt$")
    if times.empty:
        return
    main_times = times[times.count().idxmax()].dropna()
    if (main_times == "").mean() > 0.5:
        raise InputError(
            f"{source}, line {(main_times == '').idxmax()}: the target's onset is not logged, so the response has no "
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
    is_primed = any(value and matches_header(column, ["prime"]) for column, value in timers[-1].items())
    is_prime_logged = any(_PRIME_NAME.match(event["PennElementName"]) for event in events)
    if _PRECEDING_NAME.search(timers[-1]["PennElementName"]):
        may_precede_prime = is_primed and not is_prime_logged
        if may_precede_prime or not _is_timer_event(timers[-1], "End"):
            return None
    return _get_time(timers[-1])
