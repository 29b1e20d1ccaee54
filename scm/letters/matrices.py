"""Read a value for each ordered pair of characters, from a square matrix or a table with a row per pair."""

import logging
import re
import string
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.columns.roles import list_usual_headers
from scm.errors import InputError, format_list
from scm.io.numbers import MISSING, is_numeric_text, parse_numbers
from scm.io.tables import Table, TableSource, read_table
from scm.io.text import read_bytes
from scm.letters import limits
from scm.letters.distances import is_distance_matrix
from scm.letters.labels import parse_label, parse_labels
from scm.letters.pairs import PairMatrix, Pairs, encode_pairs
from scm.limits import TABLE_BYTES

log = logging.getLogger(__name__)

_CHAR1_NAMES = (*list_usual_headers(["char1"]), "shown", "prime")
_CHAR2_NAMES = (*list_usual_headers(["char2"]), "expected", "target")
_UNNAMED_COLUMN = re.compile(r"column \d+")  # as `read_table` names it
_PLAIN_HEADER = re.compile(r"\w*([,;\t])[^\W_](\1[^\W_])+")


class PairValues(NamedTuple):
    """A table's values, with each pair in the order in which it was written."""

    pairs: Pairs
    values: np.ndarray

    def to_matrix(self) -> PairMatrix:
        """Return the values as a matrix, with NaN for each pair that the table lacks."""
        size = len(self.pairs.characters)
        values = np.full((size, size), np.nan)
        values[self.pairs.first, self.pairs.second] = self.values
        return PairMatrix(self.pairs.characters, values)


def read_similarity_matrix(source: TableSource) -> PairMatrix:
    """Read one matrix without symmetrising it: rows (or `char1`) are the displayed symbols. Negate distances."""
    is_frame = isinstance(source, pd.DataFrame)
    label = "The DataFrame" if is_frame else str(source)
    matrices = read_matrices(source, "" if is_frame else Path(source).stem)
    if len(matrices) > 1:
        raise InputError(f"{label} has several columns of values: {format_list(matrices)}. Keep one.")
    name, matrix = matrices.popitem()
    if not is_distance_matrix(matrix, [name], label, "Give similarities, with the highest value on the diagonal."):
        return matrix
    log.warning("%s holds distances, which are negated.", label)
    return PairMatrix(matrix.characters, -matrix.values)


def read_matrices(source: TableSource, name: str) -> dict[str, PairMatrix]:
    """Read a square matrix under `name`, or each numeric column of a table of pairs under its own name."""
    if not isinstance(source, pd.DataFrame) and (matrix := _read_plain_matrix(Path(source))):
        return {name: matrix}
    table = read_labelled_table(source, [*_CHAR1_NAMES, *_CHAR2_NAMES, *string.ascii_letters])
    if is_square(table):
        return {name: parse_square_table(table).to_matrix()}
    char1 = table.find_column("char1", _CHAR1_NAMES)
    char2 = table.find_column("char2", _CHAR2_NAMES)
    # An unnamed first column holds the row numbers that pandas and R write.
    other_columns = [column for column in table.frame.columns if column not in (char1, char2, "column 1")]
    numeric_columns = [column for column in other_columns if _is_numeric_column(table, column)]
    if not (char1 and char2 and numeric_columns):
        raise InputError(
            f"{table.source} is neither a matrix, with characters in its first row and first column, nor a "
            f"table of char1, char2 and a value. Its columns are: {format_list(table.frame.columns)}."
        )
    _warn_ignored_columns(table, [column for column in other_columns if column not in numeric_columns])
    pairs = _encode_rows(table, parse_labels(table, char1), parse_labels(table, char2), np.arange(len(table.frame)))
    return {
        column: PairValues(pairs, table.parse_numbers(column, missing_ok=True)).to_matrix()
        for column in numeric_columns
    }


def read_labelled_table(source: TableSource, expect: Iterable[str], sheet: str | None = None) -> Table:
    """Read a table as `read_table` does, but keep a DataFrame's index where it holds labels."""
    if isinstance(source, pd.DataFrame):
        if _has_character_index(source):
            source = source.reset_index(names="row label")
        elif any(source.index.names) and not set(source.index.names) & set(source.columns):
            source = source.reset_index()
    return read_table(source, expect, sheet=sheet)


def is_square(table: Table) -> bool:
    """Return whether the header, like one of the columns, holds characters."""
    names = table.frame.columns
    label_column = _find_label_column(table)
    return len(names) > 2 and _are_character_columns(names.drop(label_column), table.frame[label_column])


def parse_square_table(table: Table) -> PairValues:
    """Parse a table that has characters in its header and in one column.

    Rows and columns may be in any order. Columns that are not characters, such as remarks, are ignored.
    """
    label_column = _find_label_column(table)
    row_labels = parse_labels(table, label_column)
    if set(row_labels) == set(table.frame.columns):  # every value would be one column away from its label
        raise InputError(f"{table.source}: the header needs a cell above the column of characters.")
    labels = _label_columns(table, table.frame.columns.drop(label_column), row_labels)
    names = list(labels)
    column_labels = np.array(list(labels.values()), dtype=object)
    if " " in column_labels:
        row_labels[row_labels == ""] = " "
    if set(row_labels).isdisjoint(column_labels) and any(len(label) > 1 for label in row_labels):
        raise InputError(f"{table.source}: the first column should name each row's character.")
    if "" in column_labels or not names:
        raise InputError(f"{table.source}: the header should name each column's character.")
    encode_pairs(row_labels, column_labels, table.source, limits.MATRIX_CHARACTERS)  # checks the limit before parsing

    rows, columns = np.divmod(np.arange(len(row_labels) * len(names)), len(names))
    values = parse_numbers(
        table.frame[names].to_numpy().ravel().tolist(),
        lambda index: table.format_location(rows[index], names[columns[index]]),
        missing_ok=True,
        typed=table.typed,
    )
    return PairValues(_encode_rows(table, row_labels[rows], column_labels[columns], rows), values)


def _read_plain_matrix(path: Path) -> PairMatrix | None:
    """Read a complete matrix with single-character labels quickly; return None for any other file.

    `read_table` takes over ten times as long, which dominates the analysis of a directory of matrices.
    """
    try:
        header, *lines = read_bytes(path, TABLE_BYTES).decode("utf-8-sig").replace('"', "").splitlines()
        match = _PLAIN_HEADER.fullmatch(header)
        if not match:
            return None
        separator = match[1]
        characters = header.split(separator)[1:]
        if [line[:2] for line in lines] != [character + separator for character in characters]:
            return None
        cells = [line[2:] if separator == "," else line[2:].replace(",", ".") for line in lines]
        values = np.loadtxt(cells, delimiter=separator, comments=None) if all(cells) else np.empty(0)
    except ValueError:
        return None
    size = len(set(characters))
    if values.shape != (size, size) or size > limits.MATRIX_CHARACTERS or not np.isfinite(values).all():
        return None
    has_fraction = ((np.abs(values) < 1) & (values != 0)).any()  # otherwise 1.234 could be a thousands group
    order = np.argsort(characters)
    return PairMatrix(sorted(characters), values[np.ix_(order, order)]) if has_fraction else None


def _has_character_index(frame: pd.DataFrame) -> bool:
    """Return whether the index of `frame` labels the rows of a square matrix."""
    row_labels = [str(label) for label in frame.index]
    column_labels = [str(label) for label in frame.columns]
    if set(row_labels) == set(column_labels):
        return True
    return frame.index.inferred_type == "string" and _are_character_columns(column_labels, row_labels)


def _are_character_columns(names: Iterable[str], row_labels: Iterable[str]) -> bool:
    """Return whether all `names` are single characters, or most of them occur in `row_labels`."""
    names = list(names)
    known_labels = set(row_labels)
    return all(len(name) == 1 for name in names) or sum(name in known_labels for name in names) > len(names) / 2


def _find_label_column(table: Table) -> str:
    """Return the column that repeats most of the header's characters; by default, the first."""
    names = table.frame.columns
    characters = {name for name in names if len(name) == 1}
    if len(characters) > len(names) / 2:
        for name in names:
            if name not in characters and len(characters.intersection(table.frame[name])) > len(characters) / 2:
                return name
    return names[0]


def _label_columns(table: Table, names: pd.Index, row_labels: np.ndarray) -> dict[str, str]:
    """Return the character of each column that has one, by the column's name."""
    known_labels = set(row_labels)
    has_digraphs = any(len(label) > 1 for label in known_labels)
    labels = {}
    for name in names:
        # R renames the column `7` to `X7`.
        is_renamed = name not in known_labels and name[0] == "X" and name[1:] in known_labels
        label = name[1:] if is_renamed else parse_label(name)
        if len(label) <= 1 or label in known_labels:
            labels[name] = label
        elif _is_numeric_column(table, name):
            if _UNNAMED_COLUMN.fullmatch(name):  # the label of the space is stripped from its row and its column
                labels[name] = " " if "" in known_labels else ""
            elif has_digraphs:
                labels[name] = label
    _warn_ignored_columns(table, [name for name in names if name not in labels])
    return labels


def _is_numeric_column(table: Table, column: str) -> bool:
    """Return whether at least half of the non-missing cells of `column` are numeric."""
    cells = [cell for cell in table.frame[column] if cell.casefold() not in MISSING]
    numeric_count = sum(map(is_numeric_text, cells))
    return numeric_count > 0 and numeric_count >= len(cells) / 2


def _warn_ignored_columns(table: Table, columns: list[str]) -> None:
    if columns:
        log.warning("%s: columns that hold no values of pairs are ignored: %s.", table.source, format_list(columns))


def _encode_rows(table: Table, char1: np.ndarray, char2: np.ndarray, row_indices: np.ndarray) -> Pairs:
    """Return the pairs, rejecting missing labels and duplicates. `row_indices` locates each pair in `table`."""
    is_unlabelled = (char1 == "") | (char2 == "")
    if is_unlabelled.any():
        raise InputError(f"{table.format_location(row_indices[is_unlabelled.argmax()])}: the character is missing.")
    pairs = encode_pairs(char1, char2, table.source, limits.MATRIX_CHARACTERS)
    is_duplicate = pd.Index(pairs.first * len(pairs.characters) + pairs.second).duplicated()
    if is_duplicate.any():
        index = is_duplicate.argmax()
        location = table.format_location(row_indices[index])
        raise InputError(f"{location}: the pair {char1[index]}-{char2[index]} is given twice.")
    return pairs
