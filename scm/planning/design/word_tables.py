"""The user's candidates, exclusions and norms."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.columns.word_lists import read_word_list
from scm.errors import InputError, format_list, format_suggestion
from scm.io.layout import normalize_header
from scm.io.specs import resolve_spec_path
from scm.io.tables import Table
from scm.lexicon.words import Lexicon, is_letters
from scm.stimuli.criteria import Criterion
from scm.stimuli.variables import VARIABLES, compute_variable

log = logging.getLogger(__name__)

_BUILTIN_NAMES = {normalize_header(name): name for name in VARIABLES} | {"neighbours": "n"}
_RESERVED_NAMES = ("target", "group", "lexicality", "set", "sublist", "source", "primes")


_FILE_NAME_CHARACTER = re.compile(r"[./\\]")
_WORD_PUNCTUATION = re.compile("['’-]")


class _WordTable(NamedTuple):
    table: Table
    word_column: str
    words: list[str]  # normalized, one per row


class _NormColumn(NamedTuple):
    table: Table
    header: str
    words: list[str]  # normalized, one per row

    def read_values(self, is_numeric: bool) -> pd.Series:
        values = self.table.parse_numbers(self.header, True) if is_numeric else self.table.frame[self.header].tolist()
        return pd.Series(values, self.words)


class WordTables:
    """Reads each source once, and looks up variables in the lexicon or in the sources' other columns."""

    def __init__(self, lexicon: Lexicon, base_directory: Path) -> None:
        self.lexicon = lexicon
        self.paths: list[Path] = []
        self._base_directory = base_directory
        self._tables: dict[Path | int, _WordTable] = {}  # by path, or by a DataFrame's id
        self._columns: dict[tuple[str, bool], pd.Series] = {}  # by the arguments of `_get_column`

    def read_words(self, sources: Sequence[object], key: str, has_norms: bool = True) -> list[str]:
        """Return the distinct words of `sources` (words, paths or DataFrames), which the design's `key` lists.

        If `has_norms`, a table's other columns become available as variables.
        """
        words = []
        for source in sources:
            if isinstance(source, pd.DataFrame):
                words += self._load_table(source, has_norms).words
            elif isinstance(source, str) and key != "norms" and not _FILE_NAME_CHARACTER.search(source):
                words.append(self._parse_word(source, key))
            elif isinstance(source, str | Path):
                path = resolve_spec_path(self._base_directory, str(source))
                words += self._load_table(path, has_norms).words
            else:
                raise InputError(f"{key}: give words or file names, not {str(source)[:60]!r}.")
        return list(dict.fromkeys(word for word in words if word))

    def _parse_word(self, text: str, key: str) -> str:
        word = self.lexicon.normalize_string(text)
        if not is_letters(_WORD_PUNCTUATION.sub("", word)):
            raise InputError(f"{key}: '{text}' is neither one word nor a file. Write a list as [a, b].")
        return word

    def _load_table(self, source: Path | pd.DataFrame, has_norms: bool) -> _WordTable:
        cache_key = source if isinstance(source, Path) else id(source)
        if cache_key in self._tables:
            return self._tables[cache_key]
        word_list = read_word_list(source)
        if isinstance(source, Path):
            self.paths.append(source)
        words = [self.lexicon.normalize_string(cell) for cell in word_list.get_cells()]
        word_table = _WordTable(word_list.table, word_list.word_column, words)
        if has_norms:
            self._tables[cache_key] = word_table
        return word_table

    def resolve_name(self, name: str, key: str, alternatives: Iterable[str] = VARIABLES) -> str:
        """Return the result column name of the variable `name`."""
        columns = {normalize_header(column): column for column in self._list_columns()}
        if resolved := (columns | _BUILTIN_NAMES).get(normalize_header(name)):
            return resolved
        raise InputError(f"{key}: unknown key '{name}'. {format_suggestion(name, [*alternatives, *columns.values()])}")

    def get_values(self, name: str, strings: Sequence[str]) -> np.ndarray:
        """Return the values of the variable `name` for `strings`, with NaN where missing."""
        if name in VARIABLES:
            return compute_variable(name, self.lexicon, strings)
        return self._get_column(name, is_numeric=True).reindex(strings).to_numpy(dtype=float)

    def create_criterion(self, name: str, values: list[str | float], key: str) -> Criterion:
        """Create a range criterion if `values` are numeric, or else a label membership criterion."""
        bounds = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce").tolist()
        if np.isnan(bounds).any():
            labels = {str(value).casefold() for value in values}
            column = self._get_column(name, is_numeric=False)
            words = set(column.index[column.str.casefold().isin(labels)])
            return Criterion.from_predicate(f"{name} [{format_list(values)}]", words.__contains__)
        if len(bounds) not in (1, 2) or bounds[0] > bounds[-1]:
            raise InputError(f"{key}: {name}: give one number, or [lowest, highest], not [{format_list(values)}].")
        return Criterion.from_range(name, (bounds[0], bounds[-1]), lambda strings: self.get_values(name, strings))

    def warn_shadowed_columns(self, used_names: list[str]) -> None:
        """Warn where one of the built-in variables `used_names` is also the header of a column, which is not used."""
        for name, columns in self._list_columns().items():
            column = columns[0]
            builtin_name = _BUILTIN_NAMES.get(normalize_header(column.header))
            if builtin_name in used_names and builtin_name != "length":
                source = column.table.source
                log.warning(
                    "`%s` is computed from the vocabulary. The column of %s is `%s`.", builtin_name, source, name
                )

    def _list_columns(self) -> dict[str, list[_NormColumn]]:
        """Group the tables' columns by variable name. A header that is a reserved name gets the prefix `file_`."""
        columns: dict[str, list[_NormColumn]] = {}
        first_spellings: dict[str, str] = {}  # by normalized name
        for table, word_column, words in self._tables.values():
            for header in table.frame.columns.drop(word_column):
                is_reserved = normalize_header(header) in (*_BUILTIN_NAMES, *_RESERVED_NAMES)
                spelling = f"file_{header.lower()}" if is_reserved else header.lower()
                name = first_spellings.setdefault(normalize_header(spelling), spelling)
                columns.setdefault(name, []).append(_NormColumn(table, header, words))
        return columns

    def _get_column(self, name: str, is_numeric: bool) -> pd.Series:
        """Return the column `name`, indexed by word. Duplicate words are averaged if `is_numeric`, or else kept."""
        if (name, is_numeric) not in self._columns:
            values = pd.concat([column.read_values(is_numeric) for column in self._list_columns()[name]]).dropna()
            if is_numeric:
                values = _average_duplicates(values, name)
            self._columns[name, is_numeric] = values
        return self._columns[name, is_numeric]


def _average_duplicates(values: pd.Series, name: str) -> pd.Series:
    """Return each word's mean value of the variable `name`, and warn of the words whose values differ."""
    values_by_word = values.groupby(level=0)
    distinct_counts = values_by_word.nunique()
    ambiguous_words = distinct_counts.index[distinct_counts > 1]
    if len(ambiguous_words):
        log.warning("%s has several values, which were averaged, for %s.", name, format_list(ambiguous_words, 5))
    return values_by_word.mean()
