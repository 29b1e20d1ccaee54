"""Read a column's cells as letter strings or labels, rejecting what spreadsheets and other programs corrupt."""

import logging
import re
from collections.abc import Callable
from typing import Protocol

import numpy as np
import pandas as pd

from scm import limits
from scm.columns.labels import merge_labels
from scm.errors import InputError, format_list
from scm.io.layout import BooleanText
from scm.io.tables import Table

log = logging.getLogger(__name__)

_ERROR_VALUE = r"#(?:¿?[A-ZÀ-Ü_]{3,}[!?]|N/[ABD]|NV|DIV/0!|¡\w+(?:/0)?!)|Err:\d+"  # in any language of Excel
_MISSING_VALUE_MARKERS = ("NA", "N/A", "n/a", "NaN", "<NA>", "-", "–", ".", "0")  # =B2 gives 0 if B2 is empty
_INVALID_CELLS = {
    _ERROR_VALUE: "is a spreadsheet's error, not a stimulus.",
    r"=[A-Za-z.]+\(.*\)|=[A-Z]{1,2}\d+": "is a formula, not its value. Save the values.",
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?: [\d:]+)?|\d\d?:\d\d(?::\d\d)?|\d\d?[-.] ?[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d": (
        "is a date or time, as Excel makes of some text. Format the column as text, and type the cell again."
    ),
    r'["“”„]\w.*|.*\w["“”]': "has a stray quotation mark.",
    r".*(?:\ufffd|[ÂÃ][\xa0-\xbf]).*": "was corrupted by a wrong encoding. Type it again, and save the file as UTF-8.",
}
_MIXED_SCRIPTS = re.compile("[a-z][\u0370-\u04ff]|[\u0370-\u04ff][a-z]")


class Vocabulary(Protocol):
    """What the readers of strings need of a lexicon."""

    @property
    def language(self) -> str | None:
        """The ISO code of a built-in vocabulary's language."""

    def normalize_string(self, text: str, /) -> str:
        """Return `text` in the vocabulary's spelling."""

    def __contains__(self, word: str, /) -> bool: ...


def check_rows(table: Table, column: str | None, is_valid: np.ndarray | list[bool], problem: str) -> None:
    """Raise InputError for the first row that is not valid, with `problem` after its location."""
    if not np.all(is_valid):
        raise InputError(f"{table.format_location(int(np.argmin(is_valid)), column)} {problem}.")


def read_strings(table: Table, column: str, lexicon: Vocabulary) -> np.ndarray:
    """Read `column` as letter strings in the spelling of `lexicon`. A Boolean cell is accepted only for English."""
    if table.typed and not (lexicon.language == "en" if lexicon.language else "true" in lexicon):
        check_rows(
            table,
            column,
            [not isinstance(cell, BooleanText) for cell in table.frame[column].tolist()],
            "is a Boolean, as Excel makes of words such as vrai or falsch. Type the word again after an apostrophe",
        )
    return normalize_strings(table, column, lexicon.normalize_string)


def read_primes(table: Table, column: str, targets: np.ndarray, lexicon: Vocabulary) -> np.ndarray:
    """Read `column` as primes, rejecting the markers that other programs write for an empty cell."""
    cells = table.frame[column]
    for index in np.flatnonzero(cells.isin(_MISSING_VALUE_MARKERS)).tolist():
        marker = cells.iloc[index]
        if len(marker) != len(targets[index]):
            raise InputError(
                f"{table.format_location(index, column)}: '{marker}' looks like a missing value. "
                "Leave the cell empty for no prime, or write a real prime in lower case."
            )
    return read_strings(table, column, lexicon)


def normalize_strings(table: Table, column: str, normalize_string: Callable[[str], str]) -> np.ndarray:
    """Validate the strings in `column`, and return them normalized by `normalize_string`."""
    codes, cells = pd.factorize(table.frame[column].to_numpy())
    characters = "".join(cells)
    if characters.isascii() and characters.isalpha() and max(map(len, cells)) <= limits.STRING_LETTERS:
        return np.array(list(map(str.lower, cells)), dtype=object)[codes]  # no spelling rule or check applies
    strings = list(map(normalize_string, cells))
    for code, (cell, string) in enumerate(zip(cells, strings, strict=True)):
        if problem := _get_cell_error(cell, string):
            raise InputError(f"{table.format_location(int(np.argmax(codes == code)), column)}: {problem}")
    mixed_script_strings = [string for string in strings if not string.isascii() and _MIXED_SCRIPTS.search(string)]
    if mixed_script_strings:
        log.warning(
            "%s: %s mix Latin with Greek or Cyrillic letters, which do not match.",
            table.source,
            format_list(mixed_script_strings, 5),
        )
    return np.array(strings, dtype=object)[codes]


def _get_cell_error(cell: str, string: str) -> str | None:
    if len(string) > limits.STRING_LETTERS:
        return f"'{string[:20]}...' is longer than the limit of {limits.STRING_LETTERS} letters."
    if string.isalpha() and "Ã" not in cell:  # "Ãª" is alphabetic, but is a corrupted "ê"
        return None
    if not string.isprintable():
        return f"{cell!r} holds a line break or another control character."
    for pattern, problem in _INVALID_CELLS.items():
        if re.fullmatch(pattern, cell):
            return f"'{cell}' {problem}"
    return None


def read_labels(table: Table, column: str) -> np.ndarray:
    """Read `column` as labels, rejecting empty cells and spreadsheet errors."""
    cells = table.frame[column]
    check_rows(table, column, cells.to_numpy() != "", "is empty")
    for label in cells.unique():
        if re.fullmatch(_ERROR_VALUE, label):
            location = table.format_location(int(np.argmax(cells == label)), column)
            raise InputError(f"{location}: '{label}' is a spreadsheet's error, not a label.")
    return merge_labels(cells)
