"""Grids of models: their settings, seeds, checkpoints and workers."""

import threading

import numpy as np
import pytest

from scm.embeddings import training
from scm.embeddings.spec import Model, TrainingSpec
from scm.embeddings.training import train_embeddings
from scm.errors import InputError

GRID = {"model": ["randind", "neural"], "method": ["sgd", "counts"], "dimensions": 10, "radius": 2, "runs": 2}


@pytest.fixture
def trained_runs(monkeypatch):
    """Record each run that is trained, and raise KeyboardInterrupt after `interrupt_after` runs."""

    class RunLog(list):
        interrupt_after = None

    runs, train_run = RunLog(), training._train_run

    def record_run(*arguments):
        if len(runs) == runs.interrupt_after:
            raise KeyboardInterrupt
        runs.append(arguments[-1])
        return train_run(*arguments)

    monkeypatch.setattr(training, "_train_run", record_run)
    return runs


def test_default_model_is_best_neural_model():
    assert [model.name for model in TrainingSpec().list_models()] == ["neural-positional-r5-nospaces-sgd"]


def test_shipped_grid_has_80_models_and_10_seeds(root):
    spec = TrainingSpec.load(root / "experiments" / "embedding_grid.yaml")
    assert len({model.name for model in spec.list_models()}) == 80
    assert len(set(spec.generate_seeds())) == 10


def test_shipped_grid_uses_paper_training_unless_overridden(root):
    def list_methods(**options):
        spec = TrainingSpec.resolve(root / "experiments" / "embedding_grid.yaml", options)
        return {(model.model, model.method) for model in spec.list_models()}

    assert list_methods() == {("randind", "counts"), ("neural", "sgd")}
    assert list_methods(method="counts") == {("randind", "counts"), ("neural", "counts")}
    assert list_methods(model="randind") == {("randind", "counts")}


def test_unused_settings_do_not_duplicate_models():
    spec = TrainingSpec(model=["randind", "neural"], negatives=[0, 5], exponent=[0.5, 1])
    assert [model.name.partition("nospaces")[2] for model in spec.list_models()] == [
        "",
        "-sgd-negatives0",
        "-sgd",
        "-sgd-exponent1.0",
    ]


def test_options_override_utf16_sweep_file(write):
    text = "Position: [Basic]\r\nword-boundaries: yes\r\nradius: 2\r\ncharacters: 01\xa023\r\n"
    spec = TrainingSpec.resolve(write("sweep.yaml", text.encode("utf-16")), {"radius": 3, "model": None})
    assert spec.list_models() == [Model(position="basic", word_boundaries=True, radius=3)]
    assert spec.characters == "01 23"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("radious: 3", "Did you mean 'radius'"),
        ("position: positonal", "Did you mean 'positional'"),
        ("radius: [2, 51]", "radius.*50"),
        ("radius: [2, 2]", "each only once"),
        ("radius: []", "at least one value"),
        ("rate: 0,05", "rate"),
        ("runs: 5001\nradius: [1, 2]", "10,002 runs are more than the limit"),
        ("model: randind\nnegatives: 3", "negatives has no effect on RandInd"),
        ("model: randind\nmethod: sgd", "sgd is for neural models"),
        ("model: randind\ndimensions: 9", "at least 10 dimensions"),
        ("characters: a, b, c", "',' is given twice"),
        ("encoding: hex", "unknown encoding"),
    ],
)
def test_invalid_sweep_error_names_key(write, text, message):
    with pytest.raises(InputError, match=rf"sweep\.yaml.*{message}"):
        TrainingSpec.resolve(write("sweep.yaml", text), {})


def test_result_size_limit_is_checked_before_training(corpus, trained_runs):
    with pytest.raises(InputError, match="more than the limit of 100,000,000"):
        train_embeddings(corpus, runs=10_000)
    assert not trained_runs


def test_grid_run_is_reproducible_from_seed(corpus):
    grid = train_embeddings(corpus, **GRID | {"radius": [2, 3], "word_boundaries": [True, False]})
    assert len(np.unique(grid.all_similarities, axis=0)) == len(grid.runs) == 24
    for run in grid.runs.query("run == 2 and radius == 2 and not word_boundaries").itertuples():
        options = {"model": run.model_class, "method": run.method, "seed": run.seed}
        single_run = train_embeddings(corpus, radius=2, dimensions=10, **options)
        assert single_run.vectors().equals(grid.vectors(run.model, run=2))


def test_grid_supports_mixed_dimensions(corpus):
    grid = train_embeddings(corpus, model="randind", dimensions=[10, 30])
    for name, size in zip(grid.models, [10, 30], strict=True):
        vectors = grid.vectors(name).to_numpy()
        unit_vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        assert vectors.shape == (62, size)
        assert grid.similarity(name).to_numpy() == pytest.approx(unit_vectors @ unit_vectors.T)
    with pytest.raises(InputError, match="must name one of the trained models"):
        grid.similarity()


def test_interrupted_grid_resumes(corpus, tmp_path, trained_runs):
    trained_runs.interrupt_after = 4
    with pytest.raises(KeyboardInterrupt):
        train_embeddings(corpus, jobs=1, resume_in=tmp_path, **GRID)
    trained_runs.interrupt_after = None
    next(tmp_path.glob(".scm-resume-*/*")).write_bytes(b"damaged")
    resumed = train_embeddings(corpus, jobs=1, resume_in=tmp_path, **GRID)
    assert len(trained_runs) == 4 + 2 + 1
    assert np.array_equal(resumed.all_vectors, train_embeddings(corpus, **GRID).all_vectors)


@pytest.mark.parametrize(
    ("text", "options"),
    [("abd\ncab", {}), ("abc\ncab", {"documents": "files"}), ("abc\ncab", {"characters": "ba"})],
)
def test_changed_input_invalidates_checkpoints(write, tmp_path, trained_runs, text, options):
    train_embeddings(write("text", "abc\ncab"), resume_in=tmp_path, characters="ab")
    train_embeddings(write("text", text), resume_in=tmp_path, **{"characters": "ab"} | options)
    assert len(trained_runs) == 2


def test_interrupt_cancels_other_threads(corpus, monkeypatch):
    train_run, started, cancelled = training._train_run, threading.Event(), threading.Event()

    def interrupt_first_run(corpora, reported, report_progress, run):
        if run[1] == 1:
            assert started.wait(10)
            raise KeyboardInterrupt
        started.set()
        try:
            return train_run(corpora, reported, report_progress, run)
        except KeyboardInterrupt:
            cancelled.set()

    monkeypatch.setattr(training, "_train_run", interrupt_first_run)
    with pytest.raises(KeyboardInterrupt):
        train_embeddings(corpus, jobs=2, runs=2, epochs=1000)
    assert cancelled.wait(10)


def test_dask_cluster_equals_local_result(corpus):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = train_embeddings(corpus, scheduler=cluster.scheduler_address, **GRID)
        assert cluster.scheduler.n_tasks >= 6
    assert np.array_equal(remote.all_vectors, train_embeddings(corpus, **GRID).all_vectors)
