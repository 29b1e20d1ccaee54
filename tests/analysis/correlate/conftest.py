"""A small synthetic study of characters, and its baseline results."""

import numpy as np
import pandas as pd
import pytest

from scm.analysis.correlate.analysis import correlate
from scm.analysis.correlate.synthetic import simulate_same_different
from scm.embeddings.stored import COMMAND, build_run_files
from scm.io.results import write_results
from scm.letters.pairs import PairMatrix, Pairs

CHARACTERS = sorted("ABCEab127")


@pytest.fixture(scope="session")
def matrix():
    """Similarities of nine characters: both cases of two letters, and digits."""
    return pd.DataFrame(np.corrcoef(np.random.default_rng(0).normal(size=(9, 12))), CHARACTERS, CHARACTERS)


@pytest.fixture(scope="session")
def trials(matrix):
    """Five synthetic participants whose times increase with the similarity in `matrix`."""
    pairs = Pairs.from_characters(CHARACTERS)
    return simulate_same_different(
        pairs, 0.2 * PairMatrix(CHARACTERS, matrix.to_numpy()).get_values(pairs), 5, seed=0, repeats=1
    )


@pytest.fixture(scope="session")
def analyze():
    """`correlate` without the resampling, unless `options` enables it."""
    return lambda model, rts, **options: correlate(model, rts, **{"permutations": 0, "bootstraps": 0} | options)


@pytest.fixture(scope="session")
def expected(analyze, matrix, trials):
    return analyze(matrix, trials)


@pytest.fixture(scope="session")
def assert_matches_baseline(expected):
    """Checks that other forms of `matrix` and `trials` gave the same numbers."""

    def assert_equal_tables(results):
        for name in ("correlations", "pairs", "regression"):
            actual, reference = (getattr(result, name).select_dtypes("number") for result in (results, expected))
            pd.testing.assert_frame_equal(actual, reference, rtol=1e-8)

    return assert_equal_tables


@pytest.fixture(scope="session")
def store_training(tmp_path_factory):
    """Stores synthetic runs as `scm train-embeddings` would. `columns` describe each run."""

    def store_runs(characters, similarities, **columns):
        defaults = {"model_class": "neural", "position": "basic", "radius": 2, "word_boundaries": False}
        runs = pd.DataFrame({"model": None} | defaults | {"method": "sgd", "run": 1, "seed": 1} | columns)
        directory = tmp_path_factory.mktemp("sweep")
        settings = {"characters": characters, "counts": [index**2 for index in range(len(characters))]}
        write_results(directory, COMMAND, build_run_files(runs, similarities), settings)
        return directory

    return store_runs
