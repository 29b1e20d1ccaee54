"""JSON that holds lists of trials, as jsPsych and OSWeb store it in JATOS, and JATOS's results archive."""

import json
import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scm.errors import InputError, format_list
from scm.io.layout import format_cell
from scm.observations.formats.table import SESSION_COLUMN, DataTable, build_table

log = logging.getLogger(__name__)

RESULT_ID = "jatosStudyResultId"
ARCHIVE_SUFFIXES = (".jrzip", ".zip")
UNFINISHED_STEP = "Unfinished sessions"

_SESSION_START = re.compile(r'^(\[|\{\s*"(data|trials|context)"\s*:\s*[\[{])', re.M)
_STUDY_RESULT = re.compile(r"study_result_(\d+)")
_MAX_ARCHIVE_DEPTH = 2  # an archive may be unpacked into a subdirectory of its own name

_MAX_RESULT_DEPTH = 3  # an upload is in study_result_ID/comp-result_ID/files/
_NON_SPACE = re.compile(r"\S")

_JsonObject = dict[str, object]


class _Session(NamedTuple):
    trials: list[_JsonObject]
    line_number: int
    is_finished: bool = True


def list_archive_files(directory: Path) -> list[Path]:
    """List the data of an unpacked results archive, which are in `study_result_ID/comp-result_ID/`."""
    for depth in range(_MAX_ARCHIVE_DEPTH + 1):
        components = sorted(directory.glob("*/" * depth + "study_result_*/comp?result_*"))
        paths = [path for component in components for path in _list_component_files(component)]
        if paths:
            return paths
    return []


def _list_component_files(component: Path) -> list[Path]:
    """List the component's submitted data or, if it has none, the tables that it uploaded."""
    submitted = component / "data.txt"
    if submitted.is_file() and submitted.stat().st_size:
        return [submitted]
    return sorted(path for path in component.glob("files/*") if path.suffix.lower() in (".csv", ".json", ".txt"))


def get_result_id(path: Path) -> str | None:
    """Return the ID of the study result that `path` belongs to, if it is in an archive."""
    for directory_name in reversed(path.parent.parts[-_MAX_RESULT_DEPTH:]):
        if match := _STUDY_RESULT.fullmatch(directory_name):
            return match[1]
    return None


def parse_json(text: str, path: Path) -> DataTable:
    """Parse one JSON document, or concatenated documents with one session each.

    OSWeb appends each trial to an open list, and replaces it with a complete document when the session ends.
    """
    sessions = _split_sessions(text, path)
    is_json_lines = all(len(session.trials) == 1 and session.is_finished for session in sessions)
    if is_json_lines:
        sessions = [_Session([session.trials[0] for session in sessions], line_number=1)]
    records: list[dict[str, str]] = []
    unfinished_rows: list[int] = []
    for number, session in enumerate(sessions, start=1):
        identifier = {SESSION_COLUMN: f"{path.stem}-{number}"} if len(sessions) > 1 else {}
        for trial in session.trials:
            records.append(identifier | {name: format_cell(value) for name, value in trial.items()})
            if not session.is_finished:
                unfinished_rows.append(len(records))
    unfinished_names = [
        f"session {number} (line {session.line_number})"
        for number, session in enumerate(sessions, start=1)
        if not session.is_finished
    ]
    table = replace(build_table(path, records), is_json=True)
    if not unfinished_names:
        return table
    log.warning("%s: left out as unfinished: %s.", path, format_list(unfinished_names, len(unfinished_names)))
    return replace(table, invalid_rows={UNFINISHED_STEP: tuple(unfinished_rows)})


def _split_sessions(text: str, path: Path) -> list[_Session]:
    sessions: list[_Session] = []
    decoder = json.JSONDecoder()
    start = end = 0  # the bounds of the latest document in `text`
    line_number = 1
    while first_character := _NON_SPACE.search(text, end):
        line_number += text.count("\n", start, first_character.start())
        start = first_character.start()
        try:
            document, end = decoder.raw_decode(text, start)
            if text.startswith(",", end):  # the first trial of a list without brackets
                raise json.JSONDecodeError("Extra data", text, end)
            sessions += [_Session(trials, line_number) for trials in _list_trial_lists(document)]
        except (ValueError, RecursionError) as error:
            next_session = _SESSION_START.search(text, start + 1)
            end = next_session.start() if next_session else len(text)
            trials = _parse_unfinished_session(text[start:end])
            if trials is None:
                raise InputError(f"{path} is not valid JSON: {error}.") from None
            sessions.append(_Session(trials, line_number, is_finished=False))
    return sessions


def _parse_unfinished_session(fragment: str) -> list[_JsonObject] | None:
    """Return the trials that can be recovered from truncated JSON, or None if `fragment` has another fault."""
    open_list = "[" + fragment.removeprefix("[").rstrip().removesuffix(",")
    try:
        return [trial for trials in _list_trial_lists(json.loads(open_list + "]")) for trial in trials]
    except json.JSONDecodeError as error:
        is_truncated = error.pos >= len(open_list) or error.msg.startswith("Unterminated string")
        return [] if is_truncated else None
    except (ValueError, RecursionError):
        return None


def _list_trial_lists(document: object) -> list[list[_JsonObject]]:
    """List the trials of each session in `document`, which is a trial, a session, or a list of either."""
    if isinstance(document, dict):
        trials = _get_trials(document)
        if trials is None:
            return [[document]]
        session_fields = _get_session_fields(document)
        return [_add_fields(trial_list, session_fields) for trial_list in _list_trial_lists(trials)]
    if not isinstance(document, list):
        return []
    objects = [element for element in document if isinstance(element, dict) and element]
    if objects and all(map(_is_session, objects)):
        return [trial_list for session in objects for trial_list in _list_trial_lists(session)]
    sublists = [element for element in document if isinstance(element, list)]
    nested_trial_lists = [trial_list for sublist in sublists for trial_list in _list_trial_lists(sublist)]
    return nested_trial_lists or [objects]


def _is_session(json_object: _JsonObject) -> bool:
    """Return whether the object holds trials. A jsPsych trial, which has a `trial_type`, may hold other `data`."""
    return _get_trials(json_object) is not None and "trial_type" not in json_object


def _get_session_fields(session: _JsonObject) -> _JsonObject:
    """Return the fields that each trial of `session` inherits: its scalars and its JATOS result ID."""
    fields = {name: value for name, value in session.items() if not isinstance(value, list | dict)}
    context = session.get("context")
    if isinstance(context, dict) and RESULT_ID in context:
        fields[RESULT_ID] = context[RESULT_ID]
    return fields


def _add_fields(trials: list[_JsonObject], fields: _JsonObject) -> list[_JsonObject]:
    return [fields | trial for trial in trials]


def _get_trials(json_object: _JsonObject) -> list[object] | None:
    for key in ("trials", "data"):
        value = json_object.get(key)
        if isinstance(value, list):
            return value
    return None
