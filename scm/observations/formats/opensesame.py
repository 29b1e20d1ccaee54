"""OpenSesame's and OSWeb's logs, which by default hold every variable of the experiment."""

from dataclasses import replace

import pandas as pd

from scm.columns.roles import is_role_header
from scm.observations.formats.table import DataTable

_RUNNING_AVERAGES = frozenset({"acc", "accuracy", "avg_rt"})
_SIGNATURE_COLUMNS = frozenset({"subject_nr", "avg_rt", "total_responses"})
_TIME_VARIABLE = "response_time"
_ALIAS_BY_VARIABLE = {_TIME_VARIABLE: "rt", "correct": "corr", "response": "keys"}  # PsychoPy's suffixes
_MIN_UPDATED_FRACTION = 1 / 3  # of rows; an item that responds less often shows instructions


def adapt_table(table: DataTable) -> DataTable | None:
    """Clear the times of timeouts in an OpenSesame log, and separate its responses. Return None for any other table.

    Each response item logs `response_time_ITEM`, and `response_time` belongs to the trial's last response. Where a
    trial has several, each item gets the columns `ITEM.rt`, `ITEM.corr` and `ITEM.keys`, which the user can select.
    """
    columns = set(table.frame.columns)
    # A suffix is "_ITEM", or "" for the last response.
    suffixes = [name.removeprefix(_TIME_VARIABLE) for name in table.frame if name.startswith(_TIME_VARIABLE)]
    if not (suffixes and _SIGNATURE_COLUMNS & columns):
        return None
    ignored_columns = set(_RUNNING_AVERAGES) if {"correct", "avg_rt"} & columns else set()
    trial_suffixes = [suffix for suffix in suffixes if suffix and _is_trial_item(table.frame, suffix)]
    frame = _clear_timeouts(table.frame, suffixes)
    if "" not in suffixes or any(_precedes_last_response(table.frame, suffix) for suffix in trial_suffixes):
        ignored_columns.update(_ALIAS_BY_VARIABLE)
        frame = _add_item_aliases(frame, trial_suffixes)
    return replace(table, frame=frame, ignored_columns=frozenset(ignored_columns))


def _find_updated_rows(times: pd.Series) -> pd.Series:
    """Return a mask of the rows that differ from the previous one. A variable keeps its value until it is set."""
    return times != times.shift().bfill()


def _is_trial_item(frame: pd.DataFrame, suffix: str) -> bool:
    updated_fraction = _find_updated_rows(frame[_TIME_VARIABLE + suffix]).mean()
    return bool(updated_fraction >= _MIN_UPDATED_FRACTION)


def _precedes_last_response(frame: pd.DataFrame, suffix: str) -> bool:
    """Return whether, in any trial, another response followed that of the item with `suffix`."""
    item_times = frame[_TIME_VARIABLE + suffix]
    differs_from_last = item_times != frame[_TIME_VARIABLE]
    return bool((differs_from_last & _find_updated_rows(item_times)).any())


def _clear_timeouts(frame: pd.DataFrame, suffixes: list[str]) -> pd.DataFrame:
    """Empty the time, and the columns that copy it, where the response is None: the logged time is the timeout."""
    cleared = frame.copy()
    for suffix in suffixes:
        if f"response{suffix}" not in frame:
            continue
        time_column = _TIME_VARIABLE + suffix
        copies = [name for name in frame if is_role_header(name, "rt") and frame[name].equals(frame[time_column])]
        is_timeout = frame[f"response{suffix}"].str.casefold() == "none"
        cleared.loc[is_timeout, list({time_column, *copies})] = ""
    return cleared


def _add_item_aliases(frame: pd.DataFrame, suffixes: list[str]) -> pd.DataFrame:
    """Add the columns `ITEM.rt`, `ITEM.corr` and `ITEM.keys` for the item of each suffix."""
    aliases = {}
    for suffix in suffixes:
        item_name = suffix[1:]
        for variable, alias in _ALIAS_BY_VARIABLE.items():
            if variable + suffix in frame:
                aliases[f"{item_name}.{alias}"] = frame[variable + suffix]
    return frame.assign(**aliases)
