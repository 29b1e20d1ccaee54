"""The `letter_similarity` setting."""

from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list, format_suggestion
from scm.io.specs import resolve_spec_path
from scm.models.base import LetterWeights


def load_letter_similarity(setting: Any, directory: Path) -> tuple[LetterWeights | None, list[Path]]:
    """Load the weights (None for the model's default), and list the files that they were read from."""
    if setting is None:
        return None, []
    from scm.embeddings.stored import load_runs
    from scm.letters.matrices import read_similarity_matrix
    from scm.letters.pairs import PairMatrix
    from scm.letters.similarity import compute_matrix_weights, compute_visual_weights

    builtin_weights = {"visual": compute_visual_weights, "none": compute_identity_weights}
    if isinstance(setting, str) and setting.lower() in builtin_weights:
        return builtin_weights[setting.lower()], []
    if isinstance(setting, pd.DataFrame):
        return partial(compute_matrix_weights, read_similarity_matrix(setting)), []
    if hasattr(setting, "all_similarities"):  # the result of `scm.train_embeddings`
        runs = setting.runs
        matrix = PairMatrix(list(setting.characters.index), setting.all_similarities)
        paths = []
    elif not isinstance(setting, str | Path):
        raise InputError("letter_similarity should be visual, none, a matrix, or the result of train-embeddings.")
    elif (path := resolve_spec_path(directory, str(setting))).is_dir():
        stored = load_runs(path)
        runs = stored.runs
        matrix = PairMatrix(stored.characters, stored.similarities)
        paths = stored.paths
    elif path.suffix or path.exists():
        return partial(compute_matrix_weights, read_similarity_matrix(path)), [path]
    else:
        raise InputError(
            f"letter_similarity: '{setting}' is neither built in nor a file. "
            f"{format_suggestion(str(setting), builtin_weights)}"
        )
    if runs["model"].nunique() > 1:
        raise InputError(
            f"letter_similarity: the embeddings hold several models ({format_list(runs['model'].unique(), 3)}). "
            "Name one model's similarity.csv."
        )
    return partial(compute_matrix_weights, matrix), paths


def compute_identity_weights(displayed: str, expected: str) -> np.ndarray:
    """Return 1 for each pair of a `displayed` and an `expected` letter that are equal, and otherwise 0."""
    return np.equal.outer(np.array(list(displayed)), np.array(list(expected))).astype(float)


def format_letter_similarity(setting: Any) -> str | None:
    """Format `setting` for run.json; a path is reduced to its file name."""
    if isinstance(setting, str | Path):
        return PureWindowsPath(setting).name
    return None if setting is None else "given directly"
