"""Selection of a file's reader by its content."""

import re
from pathlib import Path

from scm import limits
from scm.errors import InputError
from scm.io.tables import Table, read_table
from scm.io.text import decode_text, read_bytes
from scm.observations.formats import dmdx, elp, eprime, gorilla, jatos, jspsych, opensesame, pcibex, psychopy
from scm.observations.formats.table import DataTable
from scm.remedies import format_setting

_HEAD_BYTES = 4096
_TEXT_PARSERS = (
    (re.compile(rb"\A\W*\*\*\* Header Start \*\*\*"), eprime.parse_log),
    (re.compile(rb'^[\x80-\xff"]*# Columns below this comment', re.M | re.I), pcibex.parse_results),
    (re.compile(rb'\A[\s\x80-\xff]*(\[[\s\[]*(\]|\{|\Z)|\{\s*")'), jatos.parse_json),
)
_ADAPTERS = (
    pcibex.adapt_table,
    gorilla.adapt_table,
    opensesame.adapt_table,
    jspsych.adapt_table,
    eprime.adapt_table,
    psychopy.adapt_table,
    elp.adapt_table,
)


def read_data_file(path: Path, headers: list[str], sheet: str | None, item_tables: dmdx.ItemTables | None) -> DataTable:
    """Read a file of human data with the reader for its format.

    `headers` are column names that distinguish the header row from a title. `item_tables` is given for DMDX files only.
    """
    content = read_bytes(path, limits.TABLE_BYTES)
    if path.suffix.lower() in jatos.ARCHIVE_SUFFIXES:
        raise InputError(f"{path} is a zip archive. Unpack it, and give the directory.")
    if item_tables is not None:
        return dmdx.parse_azk(decode_text(content, path), path, item_tables)
    head = content[:_HEAD_BYTES].replace(b"\0", b"")  # also matches UTF-16
    for signature, parse in _TEXT_PARSERS:
        if signature.search(head):
            return adapt_table(parse(decode_text(content, path), path))
    return adapt_table(read_table(path, headers, sheet=sheet, sheet_setting=format_setting("sheet", "NAME")))


def adapt_table(table: Table) -> DataTable:
    """Apply the conventions of the program that wrote `table`, if it is a known one.

    Each adapter recognises its program by the column names, and returns None for any other table.
    """
    data_table = DataTable(**vars(table))
    if table.frame.empty:
        return data_table
    for adapt in _ADAPTERS:
        adapted_table = adapt(data_table)
        if adapted_table is not None:
            return adapted_table
    return data_table
