"""The input of `match` and `neighbours`: strings from arguments or from a table."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scm.columns.roles import list_usual_headers
from scm.columns.strings import check_rows, find_role_column, normalize_strings, read_strings
from scm.errors import InputError, format_list, format_suggestion
from scm.io.tables import Table, TableSource, read_table
from scm.lexicon.words import Lexicon, normalize_string

_ROLES = ("prime", "target")


def build_argument_table(**columns: Sequence[str]) -> Table:
    return Table("The input", read_table(pd.DataFrame(columns)).frame)


def read_string_table(source: TableSource, columns: Mapping[str, str]) -> Table:
    for role in columns:
        if role not in _ROLES:
            raise InputError(f"There is no role '{role}'. {format_suggestion(role, _ROLES)}")
    return read_table(source, [*list_usual_headers(["prime"]), *list_usual_headers(["target"]), *columns.values()])


def extract_strings(
    table: Table, role: str, columns: Mapping[str, str], lexicon: Lexicon | None = None, required: bool = True
) -> list[str]:
    """The normalized strings of a role's column; empty if an optional column is absent."""
    hint = f"Name it with --column {role}=NAME."
    column = find_role_column(table, role, columns.get(role))
    if column is None:
        if required:
            raise InputError(
                f"{table.source} has no column '{role}' in its header ({format_list(table.frame.columns)}). {hint}"
            )
        return []
    strings = read_strings(table, column, lexicon) if lexicon else normalize_strings(table, column, normalize_string)
    if role == "target" or not strings.any():  # an empty prime among others is an unprimed trial
        check_rows(table, column, strings != "", "is empty")
    return strings.tolist()


def append_results(table: Table, results: pd.DataFrame) -> pd.DataFrame:
    """The table's columns followed by `results`. An input column whose name collides gets a prefix."""
    inputs = table.to_typed_frame().rename(columns={name: table.make_unique_name(name) for name in results.columns})
    return pd.concat([inputs.reset_index(drop=True), results], axis=1)
