"""The files of a results directory that other commands read. docs/embeddings.md describes the format."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.io.results import Content
from scm.io.run_records import FORMAT_VERSION, RECORD, read_record
from scm.io.text import compute_sha256

COMMAND = "train-embeddings"
RUNS = "runs.csv"
SIMILARITIES = "similarities.npy"

_COLUMNS = {
    "model": str,
    "model_class": str,
    "position": str,
    "radius": int,
    "word_boundaries": bool,
    "method": str,
    "run": int,
    "seed": int,
}


@dataclass(frozen=True)
class StoredRuns:
    """The similarity matrices of a saved training, with each run's settings."""

    characters: list[str]
    runs: pd.DataFrame  # one row per run
    similarities: np.ndarray  # runs x characters x characters; NaN where a character has no vector
    paths: list[Path]  # of the files that were read
    counts: pd.Series  # corpus count of each of `characters`


def build_run_files(runs: pd.DataFrame, similarities: np.ndarray) -> dict[str, Content]:
    """Return the files that `load_runs` reads. It also needs `characters` and `counts` in the run record."""
    buffer = io.BytesIO()
    np.save(buffer, similarities)
    return {RUNS: runs, SIMILARITIES: buffer.getvalue()}


def load_runs(directory: Path) -> StoredRuns:
    """Load every run from a directory that `scm train-embeddings` or `Embeddings.save` wrote."""
    record = read_record(directory)
    if record is None or record.get("command") != COMMAND:
        raise InputError(f"{directory} is not a directory of `scm {COMMAND}` results: it lacks their {RECORD}.")
    if record.get("format") != FORMAT_VERSION:
        raise InputError(f"{directory} is in a format that this version of scm does not support. Upgrade scm.")
    # Rows and matrices are matched by index, so a table that was sorted and saved again must be rejected.
    for path in (directory / RUNS, directory / SIMILARITIES):
        if not path.is_file() or compute_sha256(path) != record["outputs"].get(path.name):
            raise InputError(f"{path} is missing or was changed after training. Restore it or train again.")
    try:
        characters = list(record["settings"]["characters"])
        counts = pd.Series(record["settings"]["counts"], characters, dtype=int)
        runs = pd.read_csv(directory / RUNS, dtype=_COLUMNS)
        similarities = np.load(directory / SIMILARITIES)
        if similarities.shape != (len(runs), len(characters), len(characters)):
            raise ValueError("the matrix shape does not match the run and character counts")
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{directory} is damaged ({error}). Restore it or train again.") from None
    paths = [directory / name for name in (RECORD, RUNS, SIMILARITIES)]
    return StoredRuns(characters, runs, similarities, paths, counts)
