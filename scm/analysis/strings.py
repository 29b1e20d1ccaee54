"""The input of `match` and `neighbours`: strings from arguments or from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from scm.columns.roles import list_usual_headers
from scm.columns.selection import Roles
from scm.columns.strings import check_rows, normalize_strings, read_strings
from scm.columns.word_lists import read_word_list
from scm.errors import InputError
from scm.io.tables import Table, TableSource, read_table
from scm.lexicon.words import Lexicon, normalize_string
from scm.remedies import format_column_setting, format_setting

_ROLES = ("prime", "target")


def build_argument_table(**columns: Sequence[str]) -> Table:
    """Build a table of typed strings, which then get the same checks as a file's."""
    return Table("The input", read_table(pd.DataFrame(columns)).frame)


def reject_file_settings(**settings: object) -> None:
    """Raise InputError if any of `settings`, which describe a file, is given for typed strings."""
    for key, value in settings.items():
        if value:
            raise InputError(f"{format_setting(key)} describes a file, but the strings are given directly.")


def read_string_table(source: TableSource, columns: Mapping[str, str], sheet: str | None) -> Table:
    """Read a list of targets, which may also have primes."""
    named_columns = {role.lower(): name for role, name in columns.items()}
    table, target_column = read_word_list(
        source,
        named_columns.get("target"),
        sheet=sheet,
        other_headers=[*list_usual_headers(["prime"]), *columns.values()],
        column_setting=format_column_setting("target"),
        sheet_setting=format_setting("sheet", "NAME"),
    )
    return replace(table, format_columns={"target": target_column})


def extract_strings(
    table: Table, role: str, columns: Mapping[str, str], lexicon: Lexicon | None = None, required: bool = True
) -> list[str]:
    """Return the normalized strings of a role's column, or an empty list if an optional column is absent."""
    roles = Roles(_ROLES, columns)
    if not (required or roles.is_named(role) or roles.list_candidates(table, role, include_blank=True)):
        return []
    column = roles.require_column(table, role)
    strings = read_strings(table, column, lexicon) if lexicon else normalize_strings(table, column, normalize_string)
    if role == "target" or not strings.any():  # an empty prime among others is an unprimed trial
        check_rows(table, column, strings != "", "is empty")
    return strings.tolist()


def append_results(table: Table, results: pd.DataFrame) -> pd.DataFrame:
    """Return the table's columns followed by `results`. An input column whose name collides gets a prefix."""
    inputs = table.to_typed_frame().rename(columns={name: table.make_unique_name(name) for name in results.columns})
    return pd.concat([inputs.reset_index(drop=True), results], axis=1)
