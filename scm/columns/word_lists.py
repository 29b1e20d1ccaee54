"""The one reader of word lists: vocabularies, norms, candidates, exclusions, and the input of small commands."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm import limits
from scm.columns.roles import is_role_header, iterate_header_matches, list_usual_headers
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.numbers import is_numeric_text
from scm.io.tables import Table, TableSource, read_table

log = logging.getLogger(__name__)

_SAMPLE_ROW_COUNT = 200
_UNNAMED_COLUMN = re.compile(r"column \d+")
_TOTAL_LABEL = re.compile(r"((grand )?total[ei]?s?|totaal|sum|summe|somme|suma|somma|soma|gesamt)?:?", re.I)
_MIN_UNLABELLED_TOTAL_ROWS = 3  # in a shorter column, a value may equal the sum by chance
_OTHER_TEXT_ROLES = ("prime", "reference", "condition", "lexicality", "group", "participant")


class WordList(NamedTuple):
    """A table with a row per word, and the name of its column of words."""

    table: Table
    word_column: str

    def get_cells(self) -> list[str]:
        """Return the words as the file spells them."""
        return self.table.frame[self.word_column].tolist()


def read_word_list(
    source: TableSource,
    column: str | None = None,
    *,
    sheet: str | None = None,
    other_headers: Iterable[str] = (),
    column_setting: str | None = None,
    sheet_setting: str | None = None,
) -> WordList:
    """Read a list of words, with or without a header, a title, a total row or further columns.

    Parameters
    ----------
    source
        A text file, a workbook or a DataFrame.
    column, sheet
        The user's names for the column of words and the worksheet.
    other_headers
        Headers of further columns that the caller reads, which help to tell the header row from a title.
    column_setting, sheet_setting
        How the user gives `column` and `sheet`, for messages; None where the interface has no such setting.
    """
    headers = [*list_usual_headers(["target"]), *other_headers, *filter(None, [column])]
    table = read_table(
        source,
        headers,
        sheet=sheet,
        sheet_setting=sheet_setting,
        header_optional=True,
        stack_blocks=True,
        max_rows=limits.VOCABULARY_WORDS,
    )
    if not has_header(table) and not isinstance(source, pd.DataFrame):
        recover_header = _recover_plain_header if table.frame.shape[1] == 1 else _recover_numeric_header
        table = recover_header(table, column)
    word_column = table.get_column(column) if column else _find_word_column(table, column_setting)
    if not has_header(table) and not column:
        table = replace(table, frame=table.frame.rename(columns={word_column: "word"}))
        word_column = "word"
    return WordList(_drop_total_row(table, word_column), word_column)


def is_unnamed_column(column: str) -> bool:
    """Return whether `column` is the name that `read_table` gives to a column without a header."""
    return bool(_UNNAMED_COLUMN.fullmatch(column))


def is_numeric_column(table: Table, column: str) -> bool:
    """Return whether most of the first cells of `column` that are not empty are numbers."""
    cells = [cell for cell in table.frame[column].iloc[:_SAMPLE_ROW_COUNT] if cell]
    return 2 * sum(map(is_numeric_text, cells)) > len(cells)


def has_header(table: Table) -> bool:
    """Return whether any column of `table` has a name of its own."""
    return not all(map(is_unnamed_column, table.frame.columns))


def _recover_plain_header(table: Table, column: str | None) -> Table:
    """Remove the title of a one-column list, and make its first cell the header if it is one."""
    is_phrase = table.frame.iloc[:_SAMPLE_ROW_COUNT, 0].str.contains(r"[\s_:]").to_numpy()
    title_row_count = int(is_phrase.argmin())
    if _is_word_header(table.frame.iloc[0, 0], column):
        return _promote_first_row(table)
    if title_row_count and not is_phrase[title_row_count:].any():
        log.warning(
            "%s: the text above row %d was taken for a title.", table.source, table.frame.index[title_row_count]
        )
        return replace(table, frame=table.frame.iloc[title_row_count:])
    if not column:
        log.warning("%s has no known header, so its first row, '%s', is a word.", table.source, table.frame.iloc[0, 0])
    return table


def _recover_numeric_header(table: Table, column: str | None) -> Table:
    """Make the first row the header if it is one despite its numbers: `word,note,2020` is, but `word,500` is not."""
    first_row = table.frame.iloc[0]
    if not any(_is_word_header(cell, column) for cell in first_row):
        return table
    body = replace(table, frame=table.frame.iloc[1:])
    has_other_types = any(is_numeric_text(cell) != is_numeric_column(body, name) for name, cell in first_row.items())
    text_count = sum(not is_numeric_text(cell) for cell in first_row)
    return _promote_first_row(table) if first_row.is_unique and (has_other_types or text_count > 1) else table


def _is_word_header(cell: str, column: str | None) -> bool:
    return matches_header(cell, [column]) if column else is_role_header(cell, "target")


def _promote_first_row(table: Table) -> Table:
    headers = [cell or name for name, cell in table.frame.iloc[0].items()]
    if len(table.frame) == 1:
        raise InputError(f"{table.source} has a header ({format_list(headers)}) but no rows.")
    return replace(table, frame=table.frame.iloc[1:].set_axis(headers, axis=1))


def _find_word_column(table: Table, column_setting: str | None) -> str:
    """Select the column whose header means "word" or, under any other header, the only column of text."""
    columns = list(table.frame.columns)
    text_columns = [name for name in columns if (table.frame[name] != "").any() and not is_numeric_column(table, name)]
    header_matches = list(iterate_header_matches(columns, "target"))
    text_matches = [names for matches in header_matches if (names := [c for c in matches if c in text_columns])]
    if text_matches:
        candidates = [name for name in text_matches[0] if matches_header(name, ["word"])] or text_matches[0]
    else:
        candidates = [
            name for name in text_columns if not any(is_role_header(name, role) for role in _OTHER_TEXT_ROLES)
        ]
        if header_matches and not matches_header(header_matches[0][0], ["item"]):  # strings of digits
            candidates = header_matches[0]
    if len(candidates) > 1:  # some lists repeat the word in lower case
        spellings = table.frame[candidates].map(str.casefold)
        candidates = candidates[:1] if spellings.eq(spellings.iloc[:, 0], axis=0).all(axis=None) else candidates
    if len(candidates) != 1:
        remedy = f"Name it with {column_setting}, or give" if column_setting else "Give"
        raise InputError(
            f"{table.source}: which of {format_list(candidates or columns)} holds the words? "
            f"{remedy} that column alone the header 'word', in a row above the first word."
        )
    table.require_visible(candidates)
    return candidates[0]


def _drop_total_row(table: Table, word_column: str) -> Table:
    """Drop a last row that sums the others. `total` is also a word, so the numbers must confirm it."""
    if len(table.frame) < 3:
        return table
    last_row = table.frame.iloc[-1]
    is_labelled = bool(_TOTAL_LABEL.fullmatch(last_row[word_column]))
    columns = [name for name in table.frame.columns.drop(word_column) if re.search(r"\d", last_row[name])]
    are_sums = (_ends_with_sum(table, name, is_labelled) for name in columns)
    if not columns or not (any(are_sums) if is_labelled else all(are_sums)):
        return table
    log.warning("%s is the sum of the rows above, and was left out.", table.format_location(len(table.frame) - 1))
    raw_numbers = None if table.raw_numbers is None else table.raw_numbers.iloc[:-1]
    return replace(table, frame=table.frame.iloc[:-1], raw_numbers=raw_numbers)


def _ends_with_sum(table: Table, column: str, is_labelled: bool) -> bool:
    try:
        values = table.parse_numbers(column, missing_ok=True)
    except InputError:  # a column of text
        return False
    if not is_labelled and np.count_nonzero(values[:-1] > 0) < _MIN_UNLABELLED_TOTAL_ROWS:
        return False
    return bool(values[-1] > 0 and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4))
