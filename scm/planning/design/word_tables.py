"""The user's candidates, exclusions and norms."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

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


class WordTables:
    """Reads each source once, and looks up variables in the lexicon or in the sources' other columns."""

    def __init__(self, lexicon: Lexicon, base_directory: Path) -> None:
        self.lexicon = lexicon
        self.paths: list[Path] = []
        self._base_directory = base_directory
        self._tables: dict[Path | int, tuple[Table, str, list[str]]] = {}
        self._columns: dict[tuple[str, bool], pd.Series] = {}

    def read_words(self, sources: Sequence[Any], key: str, has_norms: bool = True) -> list[str]:
        """Read `sources` (words, paths or DataFrames). Unless `has_norms`, a table's other columns are ignored."""
        words = []
        for source in sources:
            if isinstance(source, str) and key != "norms" and not re.search(r"[./\\]", source):
                if not is_letters(re.sub("['’-]", "", word := self.lexicon.normalize_string(source))):
                    raise InputError(f"{key}: '{source}' is neither one word nor a file. Write a list as [a, b].")
                words.append(word)
            elif isinstance(source, str | Path | pd.DataFrame):
                path = (
                    None if isinstance(source, pd.DataFrame) else resolve_spec_path(self._base_directory, str(source))
                )
                entry = self._tables.get(path or id(source)) or self._read_table(path or source)
                if has_norms:
                    self._tables[path or id(source)] = entry
                words += entry[2]
            else:
                raise InputError(f"{key}: give words or file names, not {str(source)[:60]!r}.")
        return list(dict.fromkeys(filter(None, words)))

    def _read_table(self, source: Path | pd.DataFrame) -> tuple[Table, str, list[str]]:
        word_list = read_word_list(source)
        if isinstance(source, Path):
            self.paths.append(source)
        return word_list.table, word_list.word_column, list(map(self.lexicon.normalize_string, word_list.get_cells()))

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
        for name, entries in self._list_columns().items():
            table, column, _ = entries[0]
            if (builtin := _BUILTIN_NAMES.get(normalize_header(column))) in used_names and builtin != "length":
                log.warning(
                    "`%s` is computed from the vocabulary. The column of %s is `%s`.", builtin, table.source, name
                )

    def _list_columns(self) -> dict[str, list[tuple[Table, str, list[str]]]]:
        columns: dict[str, list[tuple[Table, str, list[str]]]] = {}
        spellings: dict[str, str] = {}
        for table, word_column, words in self._tables.values():
            for column in table.frame.columns.drop(word_column):
                is_reserved = normalize_header(column) in (*_BUILTIN_NAMES, *_RESERVED_NAMES)
                name = f"file_{column.lower()}" if is_reserved else column.lower()
                columns.setdefault(spellings.setdefault(normalize_header(name), name), []).append(
                    (table, column, words)
                )
        return columns

    def _get_column(self, name: str, is_numeric: bool) -> pd.Series:
        """Return the column `name`, indexed by word. Duplicate words are averaged if `is_numeric`, or else kept."""
        if (name, is_numeric) not in self._columns:
            parts = [
                pd.Series(table.parse_numbers(column, True) if is_numeric else table.frame[column].tolist(), words)
                for table, column, words in self._list_columns()[name]
            ]
            values = pd.concat(parts).dropna()
            if is_numeric:
                by_word = values.groupby(level=0)
                if len(ambiguous_words := (distinct_counts := by_word.nunique()).index[distinct_counts > 1]):
                    log.warning(
                        "%s has several values, which were averaged, for %s.", name, format_list(ambiguous_words, 5)
                    )
                values = by_word.mean()
            self._columns[name, is_numeric] = values
        return self._columns[name, is_numeric]
