"""Pseudowords matched to a list of words: `scm pseudowords`."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from scm.analysis.strings import build_argument_table, reject_file_settings
from scm.columns.strings import check_rows, read_strings
from scm.columns.word_lists import WordList, read_word_list
from scm.errors import InputError, format_list
from scm.io.results import ResultTable
from scm.io.specs import OneOrMore, Spec
from scm.io.tables import Table, TableSource
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.lexicon.words import Lexicon, is_letters
from scm.remedies import format_setting
from scm.stimuli.pseudowords import generate_pseudowords

log = logging.getLogger(__name__)

MAX_COUNT = 1_000
MAX_ROW_COUNT = 100_000


class PseudowordSpec(Spec):
    count: int = Field(ge=1, le=MAX_COUNT)
    vocabulary: VocabularySpec
    screen: OneOrMore[VocabularySpec]
    exclude: OneOrMore[str]
    column: str | None = None
    sheet: str | None = None
    seed: int = Field(ge=0)


def pseudowords(
    words: str | Iterable[str] | pd.DataFrame = (),
    *,
    file: TableSource | None = None,
    column: str | None = None,
    sheet: str | None = None,
    count: int = 1,
    vocabulary: str | Path | Mapping[str, object] = "english",
    screen: str | Path | Sequence[str | Path | Mapping[str, object]] = (),
    exclude: str | Sequence[str] = (),
    seed: int = 1,
    jobs: int | None = None,
) -> ResultTable:
    """Generate `count` pseudowords for each of `words`, or for each word in `file`.

    Parameters
    ----------
    words
        A word, several, or a DataFrame of them.
    file, column, sheet
        A file of words instead, the column that holds them, and the sheet of a workbook.
    count
        The number of pseudowords for each word.
    vocabulary
        The vocabulary whose spelling the pseudowords follow: a built-in one, or a file of words.
    screen, exclude
        Further vocabularies, and further strings, that no pseudoword may be in.
    seed
        The seed of the random choices.
    jobs
        The number of cores to use. The default is all.

    Returns
    -------
    pandas.DataFrame
        A row for each pseudoword, and a `save` method. If generation fails, `pseudoword` is empty and `note` gives
        the cause.

    Examples
    --------
    >>> foils = scm.pseudowords(["judge", "chair"], count=2)
    """
    settings = {"count": count, "vocabulary": vocabulary, "screen": screen, "exclude": exclude}
    spec = PseudowordSpec.parse(settings | {"column": column, "sheet": sheet, "seed": seed}, "pseudowords")
    lexicon = load_lexicon(spec.vocabulary)
    sources = _read_sources(*_load_word_list(words, file, spec), lexicon)
    if len(sources) * spec.count > MAX_ROW_COUNT:
        raise InputError(
            f"{len(sources):,} words with count {spec.count:,} exceed the limit of {MAX_ROW_COUNT:,} pseudowords."
        )
    if unknown_words := [source for source in dict.fromkeys(sources) if not lexicon.is_word(source)]:
        log.warning(
            "These sources are not in the vocabulary %s: %s.", spec.vocabulary.source, format_list(unknown_words)
        )
    screens = [load_lexicon(other, key="screen") for other in spec.screen]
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


def _load_word_list(words: Any, file: TableSource | None, spec: PseudowordSpec) -> WordList:
    if isinstance(words, pd.DataFrame) and file is None:
        words, file = (), words
    cells = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    if bool(cells) == (file is not None):
        raise InputError(f"Give either words or {format_setting('file')}.")
    if file is None:
        reject_file_settings(column=spec.column, sheet=spec.sheet)
        return WordList(build_argument_table(word=cells), "word")
    return read_word_list(
        file,
        spec.column,
        sheet=spec.sheet,
        column_setting=format_setting("column", "NAME"),
        sheet_setting=format_setting("sheet", "NAME"),
    )


def _read_sources(table: Table, column: str, lexicon: Lexicon) -> list[str]:
    sources = read_strings(table, column, lexicon).tolist()
    check_rows(table, column, list(map(bool, sources)), "is empty")
    for index, source in enumerate(sources):
        if not is_letters(source):
            raise InputError(f"{table.format_location(index, column)}: '{source}' has characters other than letters.")
    return sources
