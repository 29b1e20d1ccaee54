"""Reaction times to pairs of characters: trials, pair means or a square matrix."""

import re
import string
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from scm.columns.roles import PAIR_ROLES, TRIAL_ROLES
from scm.columns.selection import Roles
from scm.errors import InputError, format_list
from scm.io.tables import Table, TableSource
from scm.letters.labels import parse_labels
from scm.letters.matrices import is_square, parse_square_table
from scm.observations import cells
from scm.observations.cleaning import CleaningLog, clean_means
from scm.observations.dataset import Observations
from scm.observations.options import TRIAL_OPTIONS, ObservationSpec
from scm.observations.parsing import parse_observations
from scm.observations.reading import describe_matrix_reading
from scm.observations.table_set import TableSet
from scm.observations.time_units import convert_times
from scm.remedies import format_setting

PAPER_CHARACTERS = string.ascii_uppercase.replace("O", "") + "123456789"

_KEYS = ["char1", "char2"]
_PAIR = re.compile(r"(\S)\s*[-_,;/|]?\s*(\S)")


def read_pair_observations(source: TableSource, options: ObservationSpec, characters: str | None) -> Observations:
    """Read times to pairs of different `characters` (default: any). Means are converted only by `rt_unit`."""
    roles = Roles((*PAIR_ROLES, *TRIAL_ROLES), options.columns)
    data = TableSet(source, roles, options)
    if len(data.tables) == 1 and not options.columns and is_square(data.tables[0]):
        return _read_matrix(data, characters)

    def parse_pairs(table: Table) -> dict[str, np.ndarray]:
        if is_single_column:
            return dict(zip(_KEYS, _split_pairs(table, roles.require_column(table, "pair")), strict=True))
        return {key: parse_labels(table, roles.require_column(table, key)) for key in _KEYS}

    is_single_column = roles.is_named("pair") or (data.has_role("pair") and not any(map(data.has_role, _KEYS)))
    data.apply_filters()
    data.remove_practice()
    data.require_role("pair" if is_single_column else "char1")
    selected = _select_characters(characters, map(parse_pairs, data.tables), data.source)
    data.remove_rows(lambda table: _find_irrelevant_rows(parse_pairs(table), selected))
    data.require_role("rt")
    table = data.combine_tables()
    return parse_observations(data, table, pd.DataFrame(parse_pairs(table), dtype=object), None)


def _read_matrix(data: TableSet, characters: str | None) -> Observations:
    """Read one row per cell, so that a 0 (not tested) is excluded from the mean of a pair's two orders."""
    data.options.reject_options([*TRIAL_OPTIONS, "keep", "exclude", "codes"], f"{data.source} is a matrix of means")
    pairs, means = parse_square_table(data.tables[0])
    rows = pairs.to_frame().assign(rt=means)
    times = convert_times(rows["rt"], None, data.options.rt_unit or "ms")
    rows["rt"] = times.milliseconds
    labels = {key: rows[key].to_numpy(object) for key in _KEYS}
    cleaning = CleaningLog(data.source, len(rows))
    is_kept = np.ones(len(rows), bool)
    for step, mask in _find_irrelevant_rows(labels, _select_characters(characters, [labels], data.source)).items():
        cleaning.record(step, int((mask & is_kept).sum()))
        is_kept &= ~mask
    rows = clean_means(rows[is_kept], cleaning)
    reading = describe_matrix_reading(rows, times.descriptions[0])
    return Observations("means", rows, _KEYS, cleaning.to_frame(), data.source, data.inputs, {}, False, reading)


def _split_pairs(table: Table, column: str) -> tuple[np.ndarray, np.ndarray]:
    """Split cells such as `AB`, `A B` or `A-B` into two characters. Other cells give empty strings."""

    def split_pair(cell: str) -> tuple[str, ...]:
        match = _PAIR.fullmatch(cells.strip_html(cell))
        return match.groups() if match else ("", "")

    first, second = table.map_cells(column, split_pair).T
    if (is_na := table.frame[column].to_numpy() == "NA").any():  # the pair N-A, or R's missing value
        is_na[is_na] = (table.frame[is_na] == "NA").sum(axis=1) > 1
        first[is_na] = second[is_na] = ""
    return first, second


def _select_characters(characters: str | None, labels: Iterable[dict[str, np.ndarray]], source: str) -> set[str] | None:
    if characters is None:
        return None
    text = unicodedata.normalize("NFC", characters)
    selected = set(PAPER_CHARACTERS if text == "paper" else text) - {" "}
    if absent := selected.difference(*(column for table_labels in labels for column in table_labels.values())):
        raise InputError(f"{format_setting('characters')}: {source} has no {format_list(sorted(absent))}.")
    return selected


def _find_irrelevant_rows(labels: dict[str, np.ndarray], selected: set[str] | None) -> dict[str, np.ndarray]:
    first, second = labels.values()
    reasons = {"No pair of characters": (first == "") | (second == "")}
    if selected is not None:
        reasons["Other characters"] = ~(pd.Index(first).isin(selected) & pd.Index(second).isin(selected))
    return reasons | {"Same trials": first == second}
