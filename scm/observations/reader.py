"""Reader of observations on words and nonwords, shared by all commands."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scm.columns.labels import LEXICALITY_LABELS, parse_lexicality
from scm.columns.roles import LABEL_ROLES, SUMMARY_ROLES, TRIAL_ROLES
from scm.columns.selection import Roles
from scm.errors import InputError
from scm.io.numbers import round_to_cycles
from scm.io.tables import TableSource
from scm.letters.labels import parse_label
from scm.lexicon.words import normalize_string
from scm.observations import cells
from scm.observations.dataset import Kind, Observations
from scm.observations.formats.table import DataTable
from scm.observations.options import ObservationSpec
from scm.observations.parsing import parse_observations
from scm.observations.table_set import TableSet

_NON_NULL_ROLES = ("condition", "lexicality", "correct", "correct_response")  # never missing in a trial row


def read_observations(
    source: TableSource,
    options: ObservationSpec | Mapping[str, Any] | None = None,
    normalize: Callable[[str], str] = normalize_string,
    *,
    select_keys: Callable[[list[str]], list[str]] | None = None,
    aliases: Mapping[str, str] | None = None,
    known_targets: Collection[str] = (),
    prefer_effects: bool = False,
) -> Observations:
    """Read and clean a file, a directory with a file per participant, or a DataFrame.

    `normalize` gives the vocabulary's spelling of a stimulus. `select_keys` picks, from the label roles that the
    data have, those to read (default: all). `aliases` gives a column name for a role, which may be a new label role.
    A target with a space or without a letter is a screen of instructions, unless it is in `known_targets`.
    `prefer_effects` applies to a table of conditions that has both times and effects.
    """
    options = options if isinstance(options, ObservationSpec) else ObservationSpec.parse(options or {}, "The options")
    roles = Roles(
        (*LABEL_ROLES, *TRIAL_ROLES, *SUMMARY_ROLES), options.columns, {"soa": "prime_duration", **(aliases or {})}
    )
    data = TableSet(source, roles, options)
    kind = _detect_contrast_kind(data, prefer_effects)
    data.apply_filters()
    label_roles = [role for role in roles.valid_roles if role not in (*TRIAL_ROLES, *SUMMARY_ROLES)]
    primary_key = next(filter(data.has_role, ("target", "condition", *label_roles[len(LABEL_ROLES) :])), "target")
    if kind is None:
        data.remove_practice()
    data.require_role(primary_key)

    parse_key = partial(_parse_key, roles=roles, normalize=normalize, known_targets=known_targets)
    data.remove_rows(lambda table: {f"No {primary_key}": parse_key(table, primary_key) == ""})
    data.require_role("rt" if kind is None else kind.removesuffix("s"))
    keys = [role for role in label_roles if data.has_role(role) and not _is_false_lexicality_match(data, role)]
    keys = select_keys(keys) if select_keys else keys

    def parse_labels(table: DataTable) -> dict[str, np.ndarray]:
        labels = {key: parse_key(table, key) for key in keys}
        if "soa" in labels and "prime" in labels:
            labels["soa"] *= labels["prime"] != ""
        return labels

    observations = parse_observations(data, parse_labels, kind, options.rt_unit)
    if observations.kind == "trials" and "target" not in keys and not roles.is_declared_absent("target"):
        raise InputError(
            f"{data.source} has no column for target. Name it with --column target=NAME, or give "
            "target=none to compare conditions alone."
        )
    return observations


def _detect_contrast_kind(data: TableSet, prefer_effects: bool) -> Kind | None:
    """Return "effects" or "ranks", or None for reaction times (trials or means)."""
    candidates: dict[str, Kind | None] = {"rt": None, "effect": "effects", "rank": "ranks"}
    order = list(candidates)
    if prefer_effects and not (data.has_role("target") or data.has_role("participant")):
        order.insert(0, "effect")
    named = filter(data.roles.is_named, reversed(candidates))
    return candidates[next(named, None) or next(filter(data.has_role, order), "rt")]


def _is_false_lexicality_match(data: TableSet, role: str) -> bool:
    """Whether a column such as `stimulus_type` holds non-lexicality values. It is ignored if targets exist."""
    if role != "lexicality" or data.roles.is_named(role) or not data.has_role("target"):
        return False
    columns = (table.frame[column] for table in data.tables for column in data.roles.list_candidates(table, role))
    return any(parse_lexicality(cell) is None and parse_label(cell) for cells in columns for cell in cells.unique())


def _parse_key(
    table: DataTable, role: str, roles: Roles, normalize: Callable[[str], str], known_targets: Collection[str]
) -> np.ndarray:
    def parse_stimulus(cell: str) -> str:
        text = normalize(cells.strip_html(cell))
        is_string = len(text.split()) == 1 and any(map(str.isalnum, text))
        return text if role != "target" or is_string or text in known_targets else ""

    column = roles.require_column(table, role)
    if role == "soa":
        soas = cells.parse_measurements(table, column)
        return round_to_cycles(soas * 1000 if np.nan_to_num(soas).max() < 1 else soas)  # PsychoPy logs seconds
    if role in ("target", "prime", "reference"):
        return np.where(_find_missing_stimuli(table, column, roles), "", table.map_cells(column, parse_stimulus))
    if role != "lexicality":
        return table.map_cells(column, cells.strip_decimal_zeros)
    labels = table.map_cells(column, lambda cell: LEXICALITY_LABELS.get(parse_lexicality(cell), ""))
    if (is_invalid := (labels == "") & (table.map_cells(column, parse_label) != "")).any():
        raise InputError(
            f"{table.format_location(int(is_invalid.argmax()), column)} is neither word nor nonword. "
            "If all targets are words, give --column lexicality=none."
        )
    return labels


def _find_missing_stimuli(table: DataTable, column: str, roles: Roles) -> np.ndarray:
    """`null` and `NA` are stimuli, unless the row's other labels have them too. R writes NA for no prime."""
    values = table.frame[column].to_numpy()
    is_marker = pd.Index(values, dtype=object).isin(["NA", "null", "NULL", "undefined"])
    if is_marker.any() and column in roles.list_candidates(table, "prime"):
        return values == "NA"
    if is_marker.any():
        label_columns = [name for role in _NON_NULL_ROLES for name in roles.list_candidates(table, role, True)]
        is_marker &= (table.frame[label_columns].to_numpy() == values[:, None]).any(axis=1)
    return is_marker
