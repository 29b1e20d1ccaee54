"""Neighbourhood statistics and best spatial matches: `scm neighbours`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scm.analysis.strings import (
    append_results,
    build_argument_table,
    extract_strings,
    read_string_table,
    reject_file_settings,
)
from scm.errors import InputError
from scm.io.results import ResultTable
from scm.io.tables import TableSource
from scm.lexicon.distance import find_neighbourhoods, find_transposition_neighbours
from scm.lexicon.morphology import load_morphology
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.lexicon.words import Lexicon
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.presets import resolve_parameters
from scm.remedies import format_setting

MAX_MATCH_COUNT = 100
_MIN_COMPETITOR_MATCH = 0.4  # the paper's criterion for a shared neighbour in the broad sense


def neighbours(
    strings: str | Sequence[str] | pd.DataFrame = (),
    *,
    file: TableSource | None = None,
    prime: str | None = None,
    best: int = 5,
    vocabulary: str | Path | Mapping[str, object] = "english",
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> ResultTable:
    """List the orthographic neighbours of strings, the words that match them best, and their stems and affixes.

    Parameters
    ----------
    strings
        A string, several, or a DataFrame with a column `target`.
    file
        A file of targets instead. It may also have a column of primes.
    prime
        With a prime, each row also names the competitors that prime and target share.
    best
        The number of best-matching words to list.
    vocabulary
        A built-in vocabulary, or a file of words.
    columns, sheet
        The column of the table for "target" and for "prime", and the sheet of a workbook.
    parameters
        Values that replace the defaults of the Spatial Coding Model.
    jobs
        The number of cores to use. The default is all.

    Returns
    -------
    pandas.DataFrame
        A row for each string, and a `save` method.

    Examples
    --------
    >>> table = scm.neighbours(["axle", "blick"])
    """
    if isinstance(strings, pd.DataFrame) and file is None:
        strings, file = (), strings
    if not isinstance(prime, str | None):
        raise InputError("`prime` must be a string. For several, give a DataFrame with the columns target and prime.")
    arguments = [strings] if isinstance(strings, str) else list(strings)
    if bool(arguments) == (file is not None) or (prime is not None and not arguments):
        raise InputError(f"Give strings, with or without {format_setting('prime')}, or give {format_setting('file')}.")
    if not 0 <= best <= MAX_MATCH_COUNT:
        raise InputError(f"{format_setting('best')} should be 0 to {MAX_MATCH_COUNT}, not {best}.")
    vocabulary_spec = VocabularySpec.parse(vocabulary, "vocabulary")
    model_parameters = resolve_parameters("scm", (parameters or {}, format_setting("parameters")))
    lexicon = load_lexicon(vocabulary_spec)
    if file is not None:
        table = read_string_table(file, columns or {}, sheet)
    else:
        reject_file_settings(columns=columns, sheet=sheet)
        table = (
            build_argument_table(target=arguments)
            if prime is None
            else build_argument_table(target=arguments, prime=[prime] * len(arguments))
        )
    targets = extract_strings(table, "target", columns or {}, lexicon)
    primes = extract_strings(table, "prime", columns or {}, lexicon, required=False)

    results = _tabulate_edit_neighbours(lexicon, targets, jobs).join(_tabulate_splits(lexicon, targets))
    if primes:
        results = results.join(_tabulate_splits(lexicon, primes).add_prefix("prime_"))
    if best:
        results["best_matches"] = _format_best_matches(lexicon, model_parameters, list(zip(targets)), best, 0, jobs)
        if primes:
            pairs = list(zip(targets, primes, strict=True))
            results["shared_competitors"] = _format_best_matches(
                lexicon, model_parameters, pairs, best, _MIN_COMPETITOR_MATCH, jobs
            )
    settings = {
        "vocabulary": vocabulary_spec.to_record(),
        "best": best,
        "columns": dict(columns or {}),
        "sheet": sheet,
        "parameters": model_parameters.to_dict(),
    }
    inputs = [Path(path) for path in (file, vocabulary_spec.resolve_path(Path())) if isinstance(path, str | Path)]
    return ResultTable.from_frame(append_results(table, results), "neighbours", settings, inputs)


def _tabulate_edit_neighbours(lexicon: Lexicon, strings: list[str], jobs: int | None) -> pd.DataFrame:
    rows = []
    for string, (old20, one_edit) in zip(strings, find_neighbourhoods(lexicon, strings, jobs), strict=True):
        substitutions = [word for word in one_edit if len(word) == len(string)]
        by_kind = {
            "substitution": substitutions,
            "higher_frequency": [
                word for word in substitutions if lexicon.get_frequency(word) > lexicon.get_frequency(string)
            ],
            "transposition": find_transposition_neighbours(lexicon, string),
            "addition": [word for word in one_edit if len(word) > len(string)],
            "deletion": [word for word in one_edit if len(word) < len(string)],
        }
        counts = {"n" if kind == "substitution" else f"n_{kind}": len(words) for kind, words in by_kind.items()}
        rows.append({"old20": old20} | counts | {kind: " ".join(words) for kind, words in by_kind.items()})
    table = pd.DataFrame(rows)
    table.insert(0, "zipf", lexicon.get_zipf(strings))
    return table


def _tabulate_splits(lexicon: Lexicon, strings: list[str]) -> pd.DataFrame:
    """Tabulate each string's best split into a stem and an affix. The cells are empty if it has none."""
    splits = map(load_morphology(lexicon).find_best_split, strings)
    rows = [
        (split.format_parts(), split.kind, round(split.affix.productivity, 2)) if split else ("", "", np.nan)
        for split in splits
    ]
    return pd.DataFrame(rows, columns=["split", "split_kind", "split_productivity"])


def _format_best_matches(
    lexicon: Lexicon,
    parameters: Parameters,
    rows: Sequence[Sequence[str]],
    max_count: int,
    min_match: float,
    jobs: int | None,
) -> list[str]:
    from scm.models.spatial.best_matches import find_best_matches

    matches = find_best_matches(lexicon, parameters, rows, max_count, min_match, jobs)
    return [" ".join(f"{word}:{value:.2f}" for word, value in words) for words in matches]
