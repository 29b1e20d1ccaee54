"""The similarity matrices to be tested, grouped into models and classes."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd

from scm.embeddings.stored import load_runs
from scm.errors import InputError, format_list
from scm.io.run_records import read_record
from scm.io.tables import TableSource
from scm.letters.distances import is_distance_matrix
from scm.letters.matrices import read_matrices
from scm.letters.pairs import PairMatrix, check_array_size
from scm.observations.sources import get_source_name, list_data_files, list_paths
from scm.remedies import format_setting

log = logging.getLogger(__name__)

MATRIX_CLASS = "matrix"  # the class of matrices that scm did not train

_RUN_SUFFIX = re.compile(r"(.+?)[ _.-]run[ _-]?(\d+)", re.I)


@runtime_checkable
class TrainedEmbeddings(Protocol):
    """The parts of a result of `scm.train_embeddings` that the analysis reads."""

    @property
    def runs(self) -> pd.DataFrame:
        """One row per run."""

    @property
    def characters(self) -> pd.DataFrame:
        """The `count` of each character in the corpus."""

    @property
    def all_similarities(self) -> np.ndarray:
        """One matrix per run."""


MatrixSources: TypeAlias = TableSource | Sequence[TableSource] | Mapping[str, TableSource]
ModelSource: TypeAlias = TrainedEmbeddings | MatrixSources


@dataclass(frozen=True)
class Models:
    """The similarity matrix of every run of every model."""

    runs: pd.DataFrame  # model, model_class and run; then `negated`, or the settings of a trained model
    similarities: PairMatrix  # with a first axis of runs
    paths: list[Path]
    counts: pd.Series | None = None  # character counts in the training corpus

    @property
    def model_of_run(self) -> np.ndarray:
        """The index of each run's model, in the order of `to_frame`."""
        return pd.factorize(self.runs["model"])[0]

    def to_frame(self) -> pd.DataFrame:
        """Return a DataFrame with one row per model."""
        models = self.runs.drop_duplicates("model").drop(columns=["run", "seed"], errors="ignore")
        return models.assign(n_runs=np.bincount(self.model_of_run)).reset_index(drop=True)

    def compute_median(self, model: str) -> PairMatrix:
        """Return each pair's median similarity over the runs of `model`."""
        runs = self.similarities.values[(self.runs["model"] == model).to_numpy()]
        return PairMatrix(self.similarities.characters, np.median(runs, axis=0))


class NamedMatrix(NamedTuple):
    """A matrix from a user's file, with the names that may show whether it holds distances."""

    matrix: PairMatrix  # as read, before it is symmetrised
    aliases: tuple[str, str]  # the names of its column and of its source


class LoadedMatrices(NamedTuple):
    """Matrices by name, and the files from which they were read."""

    matrices: dict[str, NamedMatrix]
    paths: list[Path]


class _RunName(NamedTuple):
    model: str
    run: int


def read_models(source: ModelSource, model_values: str | None = None) -> Models:
    """Read trained embeddings or their directory, a matrix, a directory of matrices, or matrices by name."""
    if isinstance(source, TrainedEmbeddings):
        counts = source.characters["count"]
        models = Models(source.runs, PairMatrix(list(counts.index), source.all_similarities), [], counts)
    elif isinstance(source, str | Path) and Path(source).is_dir():
        directory = Path(source)
        if not read_record(directory):
            return _read_matrix_models(list_data_files(directory), model_values)
        stored = load_runs(directory)
        models = Models(stored.runs, PairMatrix(stored.characters, stored.similarities), stored.paths, stored.counts)
    else:
        return _read_matrix_models(source, model_values)
    if model_values == "distance":
        raise InputError(
            f"{format_setting('model_values', 'distance')} does not apply: trained embeddings hold similarities."
        )
    return models


def read_named_matrices(sources: MatrixSources, kind: str) -> LoadedMatrices:
    """Read one source, a list of sources, or a mapping of names to sources. `kind` is "model" or "predictor"."""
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
    return LoadedMatrices(matrices, list_paths(*(source for _, source in named_sources)))


def symmetrize_matrices(matrices: Mapping[str, NamedMatrix]) -> dict[str, PairMatrix]:
    """Give both orders of each pair one value, with a warning where that takes a mean."""
    filled = {name: named.matrix.mirror_triangle() for name, named in matrices.items()}
    if asymmetric := [name for name, matrix in filled.items() if not matrix.is_symmetric()]:
        log.warning("%s: where a pair's two orders differ, their mean is used.", format_list(asymmetric))
    return {name: matrix.symmetrize() for name, matrix in filled.items()}


def _read_matrix_models(sources: MatrixSources, model_values: str | None) -> Models:
    """Read matrices as runs over the union of their characters, and negate those that hold distances."""
    matrices, paths = read_named_matrices(sources, "model")
    characters = sorted({character for named in matrices.values() for character in named.matrix.characters})
    check_array_size(len(matrices), "matrices", len(characters) * (len(characters) - 1) // 2, "pairs")
    is_distance = np.full(len(matrices), model_values == "distance") if model_values else _detect_distances(matrices)
    values = np.array([matrix.reindex(characters).values for matrix in symmetrize_matrices(matrices).values()])
    values[is_distance] *= -1
    runs = pd.DataFrame([_parse_run_name(name) for name in matrices]).assign(negated=is_distance)
    runs.insert(1, "model_class", MATRIX_CLASS)
    return Models(runs, PairMatrix(characters, values), paths)


def _parse_run_name(name: str) -> _RunName:
    """Split a name such as `cnn_run2`. A name without a run number is run 1."""
    match = _RUN_SUFFIX.fullmatch(name)
    return _RunName(match[1], int(match[2])) if match else _RunName(name, 1)


def _detect_distances(matrices: Mapping[str, NamedMatrix]) -> np.ndarray:
    """Return whether each matrix holds distances, and log how each was interpreted."""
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
