"""The similarity matrices to be tested, grouped into models and classes."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scm.embeddings.stored import load_runs
from scm.errors import InputError, format_list
from scm.io.run_records import read_record
from scm.letters.distances import is_distance_matrix
from scm.letters.matrices import read_matrices
from scm.letters.pairs import PairMatrix, check_array_size
from scm.observations.sources import get_source_name, is_directory, list_data_files, list_paths
from scm.remedies import format_setting

log = logging.getLogger(__name__)

MATRIX_CLASS = "matrix"  # the class of matrices that scm did not train

_RUN_SUFFIX = re.compile(r"(.+?)[ _.-]run[ _-]?(\d+)", re.I)


@dataclass(frozen=True)
class Models:
    runs: pd.DataFrame  # model, model_class and run; then `negated`, or the settings of a trained model
    similarities: PairMatrix  # with a first axis of runs
    paths: list[Path]
    counts: pd.Series | None = None  # character counts in the training corpus

    @property
    def model_of_run(self) -> np.ndarray:
        return pd.factorize(self.runs["model"])[0]

    def to_frame(self) -> pd.DataFrame:
        """Return a DataFrame with one row per model."""
        models = self.runs.drop_duplicates("model").drop(columns=["run", "seed"], errors="ignore")
        return models.assign(n_runs=np.bincount(self.model_of_run)).reset_index(drop=True)

    def compute_median(self, model: str) -> PairMatrix:
        runs = self.similarities.values[(self.runs["model"] == model).to_numpy()]
        return PairMatrix(self.similarities.characters, np.median(runs, axis=0))


class NamedMatrix(NamedTuple):
    matrix: PairMatrix  # as read, before it is symmetrised
    aliases: tuple[str, str]  # the names of its column and of its source


def read_models(source: Any, model_values: str | None = None) -> Models:
    """Read trained embeddings or their directory, a matrix, a directory of matrices, or matrices by name."""
    if hasattr(source, "all_similarities"):  # the result of `scm.train_embeddings`
        counts = source.characters["count"]
        models = Models(source.runs, PairMatrix(list(counts.index), source.all_similarities), [], counts)
    elif is_directory(source) and read_record(Path(source)):
        stored = load_runs(Path(source))
        models = Models(stored.runs, PairMatrix(stored.characters, stored.similarities), stored.paths, stored.counts)
    else:
        return _read_matrix_models(list_data_files(Path(source)) if is_directory(source) else source, model_values)
    if model_values == "distance":
        raise InputError(
            f"{format_setting('model_values', 'distance')} does not apply: trained embeddings hold similarities."
        )
    return models


def read_named_matrices(sources: Any, kind: str) -> tuple[dict[str, NamedMatrix], list[Path]]:
    """The matrices of one source, a list of sources or a mapping of names to sources, and the files read."""
    if isinstance(sources, Mapping):
        named_sources = [(str(name), source) for name, source in sources.items()]
    else:
        source_list = sources if isinstance(sources, list | tuple) else [sources]
        named_sources = [(get_source_name(source, kind), source) for source in source_list]
    prefers_source_name = isinstance(sources, Mapping) or (kind == "model" and len(named_sources) > 1)
    matrices: dict[str, NamedMatrix] = {}
    for source_name, source in named_sources:
        if not isinstance(source, str | Path | pd.DataFrame):
            raise InputError(f"A {kind} should be a path or a DataFrame, not a {type(source).__name__}.")
        columns = read_matrices(source, source_name)
        for column, matrix in columns.items():
            name = source_name if prefers_source_name and len(columns) == 1 else column
            if name in matrices:
                raise InputError(f"More than one {kind} is called {name}. Rename one.")
            matrices[name] = NamedMatrix(matrix, (column, source_name))
    if not matrices:
        raise InputError(f"No {kind} was given.")
    return matrices, list_paths(*(source for _, source in named_sources))


def symmetrize_matrices(matrices: Mapping[str, NamedMatrix]) -> dict[str, PairMatrix]:
    filled = {name: matrix.mirror_triangle() for name, (matrix, _) in matrices.items()}
    if asymmetric := [name for name, matrix in filled.items() if not matrix.is_symmetric()]:
        log.warning("%s: where a pair's two orders differ, their mean is used.", format_list(asymmetric))
    return {name: matrix.symmetrize() for name, matrix in filled.items()}


def _read_matrix_models(sources: Any, model_values: str | None) -> Models:
    matrices, paths = read_named_matrices(sources, "model")
    characters = sorted({character for matrix, _ in matrices.values() for character in matrix.characters})
    check_array_size(len(matrices), "matrices", len(characters) * (len(characters) - 1) // 2, "pairs")
    is_distance = np.full(len(matrices), model_values == "distance") if model_values else _detect_distances(matrices)
    values = np.array([matrix.reindex(characters).values for matrix in symmetrize_matrices(matrices).values()])
    values[is_distance] *= -1
    names = [(match[1], int(match[2])) if (match := _RUN_SUFFIX.fullmatch(name)) else (name, 1) for name in matrices]
    runs = pd.DataFrame(names, columns=["model", "run"]).assign(negated=is_distance)
    runs.insert(1, "model_class", MATRIX_CLASS)
    return Models(runs, PairMatrix(characters, values), paths)


def _detect_distances(matrices: Mapping[str, NamedMatrix]) -> np.ndarray:
    hint = f"Give {format_setting('model_values', 'similarity')} or {format_setting('model_values', 'distance')}."
    is_distance_by_name = {
        name: is_distance_matrix(matrix, aliases, f"The model {name}", hint)
        for name, (matrix, aliases) in matrices.items()
    }
    if distances := [name for name, is_distance in is_distance_by_name.items() if is_distance]:
        log.warning("%s: the values are distances, and are negated to give similarities.", format_list(distances))
    if undetermined := [name for name, is_distance in is_distance_by_name.items() if is_distance is None]:
        log.warning(
            "%s: no diagonal, so the values are read as similarities. For distances, give %s.",
            format_list(undetermined),
            format_setting("model_values", "distance"),
        )
    return np.array(list(is_distance_by_name.values()), dtype=bool)
