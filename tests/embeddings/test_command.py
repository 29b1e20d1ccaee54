"""The outputs and errors of `scm train-embeddings`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scm
from scm.embeddings import projection
from scm.embeddings.characters import PAPER_CHARACTERS
from scm.embeddings.stored import load_runs
from scm.errors import InputError

SWEEP = "model: [randind, neural]\nmethod: [sgd, counts]\nposition: basic\nruns: 2\n"
RANDIND_OPTIONS = ("--model", "randind", "--no-report", "--out", "out")


def read_matrix(path):
    return pd.read_csv(path, index_col=0, dtype={"character": str})


def test_default_command_writes_tables_and_figures(cli, corpus, sample_text):
    result = cli("train-embeddings", corpus)
    output_directory = Path("results/corpus-embeddings")
    similarity, vectors = (
        read_matrix(output_directory / "similarity.csv"),
        read_matrix(output_directory / "vectors.csv"),
    )
    assert list(similarity.index) == list(similarity.columns) == list(vectors.index) == list(PAPER_CHARACTERS)
    unit_vectors = vectors.to_numpy() / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert similarity.to_numpy() == pytest.approx(unit_vectors @ unit_vectors.T, abs=1e-8)
    assert f"{len(''.join(sample_text.split())):,} characters" in result.stdout
    assert "> 26.83" in result.stdout
    assert "Unreliable vectors" in result.stderr
    for figure in ("heatmap", "map"):
        assert (output_directory / f"{figure}.png").read_bytes().startswith(b"\x89PNG")
        assert (output_directory / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads((output_directory / "run.json").read_text())["settings"]["method"] == ["sgd"]
    assert not list(output_directory.glob(".scm-resume-*"))


def test_output_depends_on_seed_but_not_on_jobs(cli, corpus, write, read_files):
    sweep = ("train-embeddings", corpus, "--sweep", write("sweep.yaml", SWEEP), "--no-report")
    stdout = cli(*sweep, "--jobs", 1, "--out", "one").stdout
    cli(*sweep, "--jobs", 3, "--out", "three")
    cli(*sweep, "--seed", 2, "--runs", 1, "--out", "other")
    assert read_files("one") == read_files("three")
    assert "least close for the basic position code" in stdout
    stored = load_runs(Path("one"))
    assert (stored.similarities[::2] != load_runs(Path("other")).similarities).any(axis=(1, 2)).all()
    assert stored.counts["e"] == corpus.read_text(encoding="utf-8").count("e")
    for name, runs in stored.runs.groupby("model"):
        mean = stored.similarities[runs.index].mean(axis=0)
        assert read_matrix(f"one/models/{name}/similarity.csv").to_numpy() == pytest.approx(mean, abs=1e-9)


def test_removed_space_remedy_uses_the_syntax_of_the_interface(cli, write, caplog):
    corpus = write("text", "ab ba abba")
    command_result = cli("train-embeddings", corpus, "--model", "randind", "--characters", "a b", "--no-report")
    assert "Spaces are kept only with --word-boundaries." in command_result.stderr
    scm.train_embeddings(corpus, model="randind", characters="a b")
    assert "Spaces are kept only with `word_boundaries=True`." in caplog.text


def test_special_characters_round_trip_as_labels(cli, write):
    characters = " ,\"'=$<é\\"
    corpus = write("text", f"a{characters}b {characters[::-1]}c")
    options = ("--model", "randind", "--word-boundaries", "--characters", characters + "&", "--out", "out")
    cli("train-embeddings", corpus, *options)
    similarity, vectors = read_matrix("out/similarity.csv"), read_matrix("out/vectors.csv")
    assert list(similarity.index) == list(similarity.columns) == list(characters + "&")
    assert "&lt;space&gt;" in Path("out/report.html").read_text(encoding="utf-8")
    loaded = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format("out/vectors.txt")
    assert loaded.index_to_key == ["<space>", *characters[1:]]
    assert np.array_equal(loaded.vectors, vectors.dropna())


@pytest.mark.parametrize("method", ["sgd", "counts"])
def test_absent_character_has_no_vector(cli, write, method):
    corpus = write("text", "ab" * 100 + "c\nd\n")
    options = ("--method", method, "--characters", "abcdZ", "--dimensions", 10, "--no-report", "--out", "out")
    result = cli("train-embeddings", corpus, *options)
    assert read_matrix("out/characters.csv")["status"].tolist() == ["ok", "ok", "rare", "absent", "absent"]
    assert list(read_matrix("out/vectors.csv").dropna(how="all").index) == ["a", "b", "c"]
    assert read_matrix("out/similarity.csv").count().tolist() == [3, 3, 3, 0, 0]
    assert "no context: d, Z." in result.stderr
    assert "Too few of the paper's 62" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["corpus.text"], "Did you mean 'corpus.txt'"),
        (["corpus.txt", "--radius", 0], "radius"),
        (["corpus.txt", "--characters", "αβ"], "fewer than two of the characters"),
        (["corpus.txt", "--rate", 1, "--negatives", 100], "diverged at rate 1"),
        (["corpus.txt", "--umap", "--no-report"], "no effect"),
        (["."], "inside the corpus"),
    ],
)
def test_invalid_input_exits_without_output(cli, corpus, arguments, message):
    assert message in cli("train-embeddings", *arguments, status=2).stderr
    assert not Path("results").exists()


def test_output_collision_with_input_is_rejected_before_training(cli, write):
    corpus = write("out/vectors.txt", "")
    assert "is an input" in cli("train-embeddings", corpus, *RANDIND_OPTIONS, status=2).stderr


def test_rerun_replaces_all_previous_outputs(cli, corpus, write, read_files):
    cli("train-embeddings", corpus, *RANDIND_OPTIONS)
    single_model_files = read_files("out")
    cli("train-embeddings", corpus, "--sweep", write("sweep.yaml", "radius: [1, 2]"), *RANDIND_OPTIONS)
    assert not Path("out/similarity.csv").exists()
    cli("train-embeddings", corpus, *RANDIND_OPTIONS)
    assert read_files("out") == single_model_files


def test_load_runs_rejects_reordered_rows(cli, corpus):
    cli("train-embeddings", corpus, "--runs", 2, *RANDIND_OPTIONS)
    pd.read_csv("out/runs.csv")[::-1].to_csv("out/runs.csv", index=False)
    with pytest.raises(InputError, match="changed after training"):
        load_runs(Path("out"))


def test_classical_scaling_preserves_planar_distances():
    angles = np.array([0, 0.3, 1.5, 4])
    cosines = np.cos(angles[:, None] - angles)
    coordinates = projection.project_similarity(pd.DataFrame(cosines)).to_numpy()
    assert ((coordinates[:, None] - coordinates) ** 2).sum(axis=2) == pytest.approx(2 - 2 * cosines)


def test_umap_separates_synthetic_clusters():
    if not projection.find_spec("umap"):
        pytest.skip("the umap extra is not installed")
    script = """
import numpy as np, pandas as pd
from scm.embeddings.projection import project_similarity
cosines = np.kron(np.eye(2), np.full((10, 10), 0.9)) + 0.1 * np.eye(20)
coordinates = project_similarity(pd.DataFrame(cosines), umap=True)
distances = np.linalg.norm(coordinates.to_numpy()[:, None] - coordinates.to_numpy(), axis=2)
assert coordinates.columns[0].startswith("UMAP") and distances[:10, 10:].mean() > 2 * distances[:10, :10].mean()
"""
    # For 20 points, UMAP is faster without JIT compilation.
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)


def test_umap_without_extra_is_rejected_before_training(cli, monkeypatch):
    monkeypatch.setattr(projection, "find_spec", lambda name: None)
    stderr = cli("train-embeddings", "unread.txt", "--umap", status=2).stderr
    assert "--umap needs umap-learn: install scm with its [umap] extra." in stderr
