"""Columns that time the prime: their unit, their range, and their agreement with each other."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm import limits
from scm.columns.codes import Codes
from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError, format_list
from scm.io.numbers import is_numeric_text
from scm.io.tables import Table
from scm.remedies import format_column_setting, format_setting

DEFAULT_REFRESH_RATE = 60
MIN_UNMASKED_MS = 200  # a display this long is a forward mask or a target, not a prime or a backward mask

_MIN_PRIME_MS = 10
_MAX_FRAME_COUNT = 15  # a column with a value under _MIN_PRIME_MS and none above this counts frames


class Durations(NamedTuple):
    """A column's duration for each row, in ms. It is 0 on an unprimed row without one."""

    column: str
    milliseconds: np.ndarray


def find_timing_column(table: Table, roles: Roles, role: str) -> str | None:
    """Return the column for a timing `role`. One of numbers is preferred: `mask` may hold the symbols."""
    columns = roles.list_matches(table, role)
    numeric_columns = [column for column in columns if table.frame[column].head(100).map(is_numeric_text).any()]
    if numeric_columns and not roles.is_specified(role):
        for column in set(columns) - set(numeric_columns):
            roles.reject_column(role, column, "holds no durations")
    return roles.find_column(table, role)


def parse_milliseconds(table: Table, column: str) -> np.ndarray:
    """Parse `column` as ms, with NaN for a missing value. A column whose median is under 1 is in seconds."""
    cells = table.map_cells(column, lambda cell: cell.lower().removesuffix("ms").strip())
    values = table.parse_cells(cells.tolist(), column, missing_ok=True)
    positive_values = values[values > 0]
    is_seconds = len(positive_values) > 0 and np.median(positive_values) < 1
    return (values * 1000).round(6) if is_seconds else values


def read_durations(table: Table, roles: Roles, codes: Codes, role: str, is_primed: np.ndarray) -> Durations | None:
    """Read the column for `role` (`soa` or `prime_duration`), or return None if the table has none.

    `soa: none` also ignores a column of prime durations, unless the user names it.
    """
    if roles.is_declared_absent("soa") and not roles.is_named(role):
        return None
    column = find_timing_column(table, roles, role)
    if column is None:
        return None
    table_of_meanings = codes.translate_column(table, role, column)
    labels = [cell for cell in table_of_meanings.frame[column][is_primed].unique() if cell]
    if labels and not any(character.isdigit() for label in labels for character in label):
        setting = format_setting("codes", {role: dict.fromkeys(labels[:4], "MS")})
        raise InputError(f"{table.source}: '{column}' holds labels, not durations. Give {setting}, with each one's ms.")
    values = parse_milliseconds(table_of_meanings, column)
    if (is_blank := np.isnan(values) & is_primed).any():
        location = table.format_location(int(is_blank.argmax()), column)
        raise InputError(f"{location} is blank, but the trial has a prime. Enter the duration in ms.")
    values = np.where(is_primed | (values >= 1), np.nan_to_num(values), 0)
    is_valid = (values == 0) | ((values >= 1) & (values <= limits.PRIME_CYCLES))
    if not is_valid.all():
        location = table.format_location(int(is_valid.argmin()), column)
        raise InputError(f"{location} should be 0, or from 1 to {limits.PRIME_CYCLES:,} ms.")
    durations = values[is_primed & (values > 0)]
    is_too_short = len(durations) > 0 and durations.min() < _MIN_PRIME_MS and durations.max() <= _MAX_FRAME_COUNT
    if is_too_short and not codes.has_role(role):
        raise _create_frames_error(table, column, role, is_primed, "is too short for ms, and may count screen frames")
    return Durations(column, values)


def check_unconverted_columns(table: Table, roles: Roles, is_primed: np.ndarray, soas: Collection[int]) -> None:
    """Reject a column that may time the prime, but whose unit or display is unknown.

    Call this if no column gives the SOA. `soas` are those that the settings state; they make one frame count harmless.
    """
    if roles.is_declared_absent("soa"):
        return
    for column in roles.list_candidates(table, "prime_frames"):
        if not soas or table.frame[column][is_primed].nunique() > 1:
            raise _create_frames_error(table, column, "prime_duration", is_primed, "times the prime in screen frames")
    for column in roles.list_tentative_columns(table, "prime_duration"):
        values = pd.to_numeric(table.frame[column][is_primed], errors="coerce")
        if values.between(_MIN_PRIME_MS, MIN_UNMASKED_MS - 1).any() and set(values.round()) != set(soas):
            raise InputError(
                f"{table.source}: '{column}' may be the prime's duration. "
                f"Give {format_column_setting('prime_duration', column)} to use it. "
                f"To ignore it, give {format_column_setting('prime_duration', ABSENT)}."
            )


def _create_frames_error(table: Table, column: str, role: str, is_primed: np.ndarray, problem: str) -> InputError:
    cells = [cell for cell in table.frame[column][is_primed].unique() if is_numeric_text(cell)]
    durations = {cell: round(float(cell.replace(",", ".")) * 1000 / DEFAULT_REFRESH_RATE) for cell in sorted(cells)}
    return InputError(
        f"{table.source}: '{column}' ({format_list(cells, 4)}) {problem}, whose duration depends on the display. "
        f"Give {format_column_setting(role, column)} and {format_setting('codes', {role: durations})} for "
        f"{DEFAULT_REFRESH_RATE} Hz, or the durations in ms that your display gave."
    )
