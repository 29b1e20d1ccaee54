"""Pseudowords matched to a list of words: `scm pseudowords`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from scm.columns.roles import list_usual_headers
from scm.columns.strings import check_rows, find_role_column, read_strings
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.results import ResultTable
from scm.io.specs import OneOrMore, Spec
from scm.io.tables import Table, TableSource, read_table
from scm.lexicon.frequency_columns import WORD_NAMES
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.lexicon.words import Lexicon, is_letters
from scm.stimuli.pseudowords import generate_pseudowords

log = logging.getLogger(__name__)

MAX_COUNT = 1_000
MAX_ROW_COUNT = 100_000

_SOURCE_NAMES = (*list_usual_headers(["target"]), *WORD_NAMES, "source")
_COLUMN_HINT = "Name it with --column NAME."


class PseudowordSpec(Spec):
    count: int = Field(ge=1, le=MAX_COUNT)
    vocabulary: VocabularySpec
    screen: OneOrMore[VocabularySpec]
    exclude: OneOrMore[str]
    column: str | None = None
    seed: int = Field(ge=0)


def pseudowords(
    words: str | Iterable[str] | pd.DataFrame = (),
    *,
    file: TableSource | None = None,
    column: str | None = None,
    count: int = 1,
    vocabulary: Any = "english",
    screen: Any = (),
    exclude: str | Sequence[str] = (),
    seed: int = 1,
    jobs: int | None = None,
) -> ResultTable:
    """Generate `count` pseudowords for each of `words`, or for each word in `file`.

    No pseudoword is in `exclude`, or is a word of `vocabulary` or of the vocabularies that `screen` names.
    If generation fails, `pseudoword` is empty and `note` gives the cause.
    """
    settings = {"count": count, "vocabulary": vocabulary, "screen": screen, "exclude": exclude}
    spec = PseudowordSpec.parse(settings | {"column": column, "seed": seed}, "pseudowords")
    lexicon = load_lexicon(spec.vocabulary)
    sources = _read_sources(*_load_source_table(words, file, spec.column), lexicon)
    if len(sources) * spec.count > MAX_ROW_COUNT:
        raise InputError(
            f"{len(sources):,} words with count {spec.count:,} exceed the limit of {MAX_ROW_COUNT:,} pseudowords."
        )
    if unknown_words := [source for source in dict.fromkeys(sources) if not lexicon.is_word(source)]:
        log.warning(
            "These sources are not in the vocabulary %s: %s.", spec.vocabulary.source, format_list(unknown_words)
        )
    screens = [load_lexicon(other) for other in spec.screen]
    excluded = map(lexicon.normalize_string, spec.exclude)
    table = generate_pseudowords(lexicon, sources, spec.count, spec.seed, excluded, screens, jobs)
    is_missing = table["pseudoword"] == ""
    for rows, problem in (
        (table[is_missing], "Too few pseudowords could be made"),
        (table[~is_missing & (table["note"] != "")], "The consonant-vowel structure is approximate"),
    ):
        if len(rows):
            source, note = rows.iloc[0][["source", "note"]]
            log.warning("%s for %s. %s: %s", problem, format_list(rows["source"].unique()), source, note)
    vocabularies = [spec.vocabulary, *spec.screen]
    first_record, *screen_records = (vocabulary.to_record() for vocabulary in vocabularies)
    record = spec.model_dump(exclude={"vocabulary", "screen"}) | {"vocabulary": first_record, "screen": screen_records}
    paths = (file, *(vocabulary.resolve_path(Path()) for vocabulary in vocabularies))
    inputs = [Path(path) for path in paths if isinstance(path, str | Path)]
    return ResultTable.from_frame(table, "pseudowords", dict(sorted(record.items())), inputs)


def _load_source_table(words: Any, file: TableSource | None, column: str | None) -> tuple[Table, str]:
    if isinstance(words, pd.DataFrame) and file is None:
        words, file = (), words
    cells = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    if bool(cells) == (file is not None):
        raise InputError("Give either words or --file.")
    if file is None:
        return Table("The input", read_table(pd.DataFrame({"word": cells})).frame), "word"
    table = read_table(file, [column] if column else ())
    if column:
        return table, table.get_column(column)
    header = table.frame.columns[0]
    if table.frame.shape[1] == 1 and isinstance(file, str | Path) and not matches_header(header, _SOURCE_NAMES):
        log.warning("%s has no known header, so its first row, '%s', is read as a word.", table.source, header)
        first_row = pd.DataFrame({header: [header]}, index=[1], dtype=object)
        return replace(table, frame=pd.concat([first_row, table.frame]).set_axis(["word"], axis=1)), "word"
    if table.frame.shape[1] == 1:
        return table, header
    column = find_role_column(table, "target", None) or table.find_column("the word", _SOURCE_NAMES, _COLUMN_HINT)
    if not column:
        raise InputError(f"{table.source}: which of {format_list(table.frame.columns)} holds the words? {_COLUMN_HINT}")
    return table, column


def _read_sources(table: Table, column: str, lexicon: Lexicon) -> list[str]:
    sources = read_strings(table, column, lexicon).tolist()
    check_rows(table, column, list(map(bool, sources)), "is empty")
    for index, source in enumerate(sources):
        if not is_letters(source):
            raise InputError(f"{table.format_location(index, column)}: '{source}' has characters other than letters.")
    return sources
