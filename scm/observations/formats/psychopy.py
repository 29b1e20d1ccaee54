"""PsychoPy's and Pavlovia's logs."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from scm.errors import format_list
from scm.io.layout import matches_header
from scm.observations.formats.table import DataTable, format_durations
from scm.observations.options import ObservationSpec

log = logging.getLogger(__name__)

_RUN_MODE = "run_mode"
_PILOT_FLAGS = ("true", "1", "1.0", "wahr", "vrai", "waar", "verdadero")  # a spreadsheet translates Booleans
_PRIME_ONSET = re.compile(
    r"(?!.*(mask|blank|fix|isi|post|pre|after|prac|trial|target))(?P<name>.*prime.*)\.started", re.I
)


def adapt_table(table: DataTable) -> DataTable | None:
    """Declare the refresh rate, and the prime's real duration where its component's start and stop are logged."""
    columns = table.frame.columns
    if not (columns.isin(["frameRate", "psychopyVersion"]).any() or columns.str.endswith(".started").any()):
        return None
    if "frameRate" in columns:
        table = table.assign_role("refresh_rate", "frameRate")
    if table.list_role_columns("measured_duration"):
        return table
    for name in reversed(_list_timed_primes(columns)):  # a routine precedes its components, which time the display
        durations = 1000 * (table.get_numbers(f"{name}.stopped") - table.get_numbers(f"{name}.started"))
        if durations.notna().any():
            return table.assign_role("measured_duration", f"{name}.stopped - started", format_durations(durations))
    return table


def _list_timed_primes(columns: pd.Index) -> list[str]:
    """List the routines and components that are named as a prime, and whose start and stop are both logged."""
    matches = [_PRIME_ONSET.fullmatch(column) for column in columns]
    names = [match["name"] for match in matches if match]
    return [name for name in names if f"{name}.stopped" in columns]


def mark_pilot_sessions(tables: list[DataTable], options: ObservationSpec) -> list[DataTable]:
    """Mark the rows of sessions in pilot mode as invalid, unless all are, or `options.keep` selects by `run_mode`."""
    pilot_masks = [_find_pilot_rows(table) for table in tables]
    if not any(mask.any() for mask in pilot_masks):
        return tables
    tables_with_masks = list(zip(tables, pilot_masks, strict=True))
    if any(matches_header(column, [_RUN_MODE]) for column in options.keep):
        return [
            replace(table, frame=table.frame.assign(**{_RUN_MODE: mask.map({True: "pilot", False: "run"})}))
            for table, mask in tables_with_masks
        ]
    session_masks = [
        mask for table, mask in tables_with_masks if table.list_role_columns("rt", options.columns) or mask.any()
    ]
    if all(mask.all() for mask in session_masks):
        log.warning("Every session was run in PsychoPy's pilot mode, so all are read.")
        return tables
    names = [Path(table.source).name for table, mask in tables_with_masks if mask.any()]
    log.warning("Sessions that were run in PsychoPy's pilot mode are left out: %s.", format_list(names, len(names)))
    return [
        replace(table, invalid_rows={**table.invalid_rows, "Pilot sessions": tuple(mask.index[mask])})
        for table, mask in tables_with_masks
    ]


def _find_pilot_rows(table: DataTable) -> pd.Series:
    """Return a mask of the rows of sessions that ran in pilot mode.

    PsychoPy logs `piloting` on the first row of a session only.
    """
    frame = table.frame
    flag_columns = [column for column in frame.columns if matches_header(column, ["piloting"])]
    if not flag_columns:
        return pd.Series(False, frame.index)
    cells = frame[flag_columns[0]].str.casefold()
    flags = cells.isin(_PILOT_FLAGS).astype(float).mask(cells.isin(["", "na"]))
    session_columns = [column for column in frame.columns if matches_header(column, ["participant", "date"])]
    sessions = [frame[column] for column in session_columns] or [pd.Series(0, frame.index)]
    return flags.groupby(sessions).transform(lambda values: values.ffill().bfill()) == 1
