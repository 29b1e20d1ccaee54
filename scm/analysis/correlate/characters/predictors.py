"""The base regression's predictors: four built-in predictors, and custom ones."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.analysis.correlate.characters.models import LoadedMatrices, read_named_matrices, symmetrize_matrices
from scm.analysis.correlate.settings import Settings
from scm.errors import InputError, format_list
from scm.letters.frequency import ENGLISH_COUNTS, compute_frequency_difference, read_counts
from scm.letters.names import compute_name_overlap
from scm.letters.pairs import PairMatrix, Pairs, format_pairs
from scm.letters.pixels import compute_pixel_overlap, load_font
from scm.letters.shapes import compute_shape_overlap
from scm.observations.sources import get_source_name, list_paths
from scm.stats.regression import has_variance

log = logging.getLogger(__name__)

_OPTIONS_BY_PREDICTOR = {"pixel_overlap": ["font"], "frequency_difference": ["frequencies"]}
_RESERVED_NAMES = {"char1", "char2", "rt", "n_participants", "intercept"}


class Predictors(NamedTuple):
    """The base predictors' matrices, a description of each one's source, and the files that were read."""

    matrices: dict[str, PairMatrix]
    sources: dict[str, str]  # includes the built-in predictors that could not be used
    paths: list[Path]


class _BuiltinPredictor(NamedTuple):
    name: str
    matrix: PairMatrix
    source: str


def build_base_predictors(pairs: Pairs, corpus_counts: pd.Series | None, settings: Settings) -> Predictors:
    """Return the built-in predictors that cover `pairs`, and the custom ones, which replace any of the same name."""
    custom = LoadedMatrices({}, [])
    if settings.predictors is not None:
        custom = read_named_matrices(settings.predictors, "predictor")
    matrices = {}
    sources = {}
    for name, matrix, source in _iterate_builtin_predictors(pairs.characters, corpus_counts, settings):
        options = _OPTIONS_BY_PREDICTOR.get(name, [])
        if name in settings.without or name in custom.matrices:
            settings.reject_options(options, f"the built-in {name} is not used")
        elif reason := _find_exclusion_reason(matrix, pairs):
            settings.reject_options(options, f"with it, {name} {reason}")
            log.warning("The regression leaves out %s, which %s.", name, reason)
            sources[name] = f"Left out: it {reason}"
        else:
            matrices[name] = matrix
            sources[name] = source
    for name, matrix in symmetrize_matrices(custom.matrices).items():
        _check_custom_predictor(name, matrix, pairs)
        matrices[name] = matrix
        sources[name] = "Supplied by the user"
    return Predictors(matrices, sources, custom.paths + list_paths(settings.font, settings.frequencies))


def _iterate_builtin_predictors(
    characters: list[str], corpus_counts: pd.Series | None, settings: Settings
) -> Iterator[_BuiltinPredictor]:
    font = load_font(settings.font)
    font_family = font.getname()[0]
    yield _BuiltinPredictor("pixel_overlap", compute_pixel_overlap(characters, font), f"Rendered in {font_family}")
    yield _BuiltinPredictor(
        "feature_overlap", compute_shape_overlap(), "Model-labelled visual features, not the paper's"
    )
    yield _BuiltinPredictor(
        "name_overlap", compute_name_overlap(), "Model-labelled features of American English names, not the paper's"
    )
    if settings.frequencies is not None:
        counts = read_counts(settings.frequencies)
        source = get_source_name(settings.frequencies, "a DataFrame")
    elif corpus_counts is not None:
        counts = corpus_counts
        source = "the training corpus"
    else:
        counts = read_counts(ENGLISH_COUNTS)
        source = "the State of the Union addresses, 1790 to 2020"
    yield _BuiltinPredictor(
        "frequency_difference", compute_frequency_difference(counts, characters), f"Counts from {source}"
    )


def _find_exclusion_reason(matrix: PairMatrix, pairs: Pairs) -> str | None:
    if missing := [character for character in pairs.characters if character not in matrix.characters]:
        return f"has no values for {format_list(missing)}"
    return None if has_variance(matrix.get_values(pairs)) else "does not vary over these pairs"


def _check_custom_predictor(name: str, matrix: PairMatrix, pairs: Pairs) -> None:
    if name in _RESERVED_NAMES:
        raise InputError(f"A predictor cannot be called {name}. Rename or remove that column.")
    missing = pairs.to_frame()[np.isnan(matrix.get_values(pairs))]
    if len(missing) == len(pairs):
        raise InputError(f"The predictor {name} has none of the pairs, such as {format_pairs(missing[:3])}.")
    if len(missing):
        log.warning("The regression leaves out the pairs that %s lacks: %s.", name, format_pairs(missing))
