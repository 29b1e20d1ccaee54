"""The table that shows a user how their data were read, which commands print and save as reading.csv."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scm.columns.selection import Roles
from scm.io.tables import Table

COLUMNS = ["role", "column", "value", "meaning", "count"]

_COUNTED_ROLES = ("participant", "target", "prime", "reference", "char1", "char2", "condition")
_MAX_CODE_COUNT = 40


def describe_reading(table: Table, roles: Roles, rows: pd.DataFrame, units: np.ndarray | None) -> pd.DataFrame:
    """Build the table of each role's column, the meaning and count of each code, and the columns that were refused.

    Parameters
    ----------
    rows
        The parsed value of each role, for each row of `table`.
    units
        The unit of each row's time, or None if there are no times.
    """
    columns = roles.resolved_columns
    entries: list[tuple[str, str, str, str, int | None]] = []
    for role in (role for role in _COUNTED_ROLES if role in rows):
        default_column = "(file name)" if role == "participant" else columns.get("pair", "")
        count = rows[role][rows[role] != ""].nunique()
        entries.append(
            (
                role,
                columns.get(role, default_column),
                "",
                "characters" if role in ("char1", "char2") else f"{role}s",
                count,
            )
        )
    listed_columns = {entry[1] for entry in entries}

    for role, (column, meanings) in _list_meanings(columns, rows).items():
        pairs = pd.DataFrame({"value": table.frame[column].to_numpy(), "meaning": meanings})
        if pairs["value"].nunique() > _MAX_CODE_COUNT:
            pairs["value"] = ""
        counts = pairs.groupby(["value", "meaning"]).size().head(_MAX_CODE_COUNT)
        entries += [(role, column, value, meaning, count) for (value, meaning), count in counts.items()]
        listed_columns.add(column)
    if units is not None:
        counts = pd.Series(units)[rows["rt"].notna().to_numpy()].value_counts()
        entries += [("rt", columns["rt"], "", unit, count) for unit, count in counts.items()]
        listed_columns.add(columns["rt"])
    entries += [(role, column, "", "", None) for role, column in columns.items() if column not in listed_columns]

    if "participant" in rows and "rt" in rows and not {"correct", "accuracy"} & set(rows):
        entries.append(("correct", "", "", "not recorded, so every trial counts as correct", len(rows)))
    if "target" in rows and "lexicality" not in rows:
        entries.append(("lexicality", "", "", "not recorded, so the vocabulary decides", None))
    entries += [(role, column, "", f"not used: {reason}", None) for (role, column), reason in roles.rejections.items()]
    return pd.DataFrame(entries, columns=COLUMNS).astype({"count": "Int64"})


def describe_matrix_reading(rows: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Build the table for a square matrix of means, whose `rows` have `char1`, `char2` and `rt`."""
    entries = [
        ("char1", "(row labels)", "", "characters", rows["char1"].nunique()),
        ("char2", "(header)", "", "characters", rows["char2"].nunique()),
        ("rt", "(cells)", "", unit, rows["rt"].count()),
    ]
    return pd.DataFrame(entries, columns=COLUMNS).astype({"count": "Int64"})


def mark_controls(reading: pd.DataFrame, controls: Mapping[str, str]) -> pd.DataFrame:
    """Return `reading` with each condition's control added to its meaning. Letter case does not matter."""
    descriptions = {control.casefold(): "a control" for control in controls.values()}
    descriptions |= {condition.casefold(): f"compared with {control}" for condition, control in controls.items()}
    suffixes = reading["meaning"].str.casefold().map(descriptions)
    is_marked = (reading["role"] == "condition") & (reading["value"] != "") & suffixes.notna()
    return reading.assign(meaning=reading["meaning"].mask(is_marked, reading["meaning"] + ", " + suffixes.fillna("")))


def _list_meanings(columns: Mapping[str, str], rows: pd.DataFrame) -> dict[str, tuple[str, np.ndarray]]:
    """Return the column of each coded role, and the meaning of its cell on each row."""
    meanings = {}
    for role in ("condition", "lexicality", "group"):
        if role in rows and role in columns:
            meanings[role] = (columns[role], rows[role].replace("", "not stated").to_numpy(object))
    timing_role = next((role for role in ("soa", "prime_duration", "measured_duration") if role in columns), None)
    if "soa" in rows and timing_role:
        descriptions = {soa: f"SOA of {soa:g} ms" if soa else "unprimed" for soa in rows["soa"].unique()}
        meanings[timing_role] = (columns[timing_role], rows["soa"].map(descriptions).to_numpy(object))
    accuracy_role = next((role for role in ("correct", "error", "response") if role in columns), None)
    if "correct" in rows and accuracy_role:
        scores = rows["correct"].map({1: "correct", 0: "error"}).astype(object).fillna("not scored")
        meanings[accuracy_role] = (columns[accuracy_role], scores.to_numpy(object))
    return meanings
