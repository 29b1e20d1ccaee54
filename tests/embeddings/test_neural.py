"""The neural models' training methods against the literal implementation and each other."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

from scm.embeddings import expected_gradient, literal, neural, sgd
from scm.embeddings.negatives import create_sampler, draw_negative
from scm.embeddings.spec import Model
from scm.embeddings.training import train_embeddings

LINES = ["The cat sat on the mat in 1984", "a", "By 2020 it had left", "no", "Then the rat sat there"] * 3


def ignore_progress(fraction):
    pass


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"position": "basic", "word_boundaries": True},
        {"position": "directional", "radius": 2, "epochs": 3},
        {"position": "proximity", "exponent": 0.75},
        {"negatives": 0},
        {"negatives": 1, "radius": 1, "epochs": 10},
        {"freeze_outputs": True},
        {"dimensions": 7, "negatives": 2},
    ],
    ids=str,
)
def test_sgd_matches_literal_implementation(build_corpus, settings, monkeypatch):
    monkeypatch.setattr(sgd, "_OPERATIONS_PER_SLICE", 200_000)  # so that slices end inside documents
    model = Model(rate=0.2, **settings)  # a high rate gives a large displacement on a short corpus
    corpus = build_corpus("\n".join(LINES), model)
    documents = [line if model.word_boundaries else line.replace(" ", "") for line in LINES]
    reference_vectors = literal.train_neural(documents, corpus, model, seed=3)
    displacement = np.abs(reference_vectors - neural.initialize_network(corpus, model, seed=3).inputs).max()
    assert displacement > (0.03 if model.freeze_outputs else 0.1)
    # The tolerance covers float32 rounding and the logistic lookup table.
    assert np.abs(sgd.train_vectors(corpus, model, 3, ignore_progress) - reference_vectors).max() < 0.002 * displacement


def test_learning_rate_decays_linearly():
    assert [neural.compute_learning_rate(0.05, fraction) for fraction in (0, 0.5, 1)] == pytest.approx(
        [0.05, 0.0250025, 5e-6]
    )


def test_initial_vectors_and_noise_distribution(build_corpus):
    network = neural.initialize_network(build_corpus("a" * 9 + "b" * 4 + "c", Model()), Model(), seed=1)
    assert network.noise_distribution == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    for vectors in (network.inputs, network.outputs):
        assert -0.005 <= vectors.min() < -0.0045 < 0.0045 < vectors.max() <= 0.005


@pytest.mark.parametrize("context", [0, 2, 3])
def test_negative_draws_match_rejection_sampling(context):
    noise_distribution = np.array([0.5, 0.01, 0.29, 0.2])
    sampler = create_sampler(noise_distribution, np.random.default_rng(1))
    draw_counts = np.bincount([draw_negative(sampler, context, draw) for draw in range(10_000)], minlength=4)
    table = np.eye(4)[context].reshape(1, 1, 4)
    expected_counts = expected_gradient.compute_expected_negatives(table, noise_distribution, 10_000).ravel()
    assert draw_counts[context] == expected_counts[context] == 0
    assert expected_counts[1] == pytest.approx(10_000 * 0.01 / (1 - noise_distribution[context]))
    assert chisquare(np.delete(draw_counts, context), np.delete(expected_counts, context)).pvalue > 0.001


@pytest.mark.parametrize(
    "settings", [{}, {"freeze_outputs": True}, {"epochs": 4, "radius": 2}, {"rate": 0.01}], ids=str
)
def test_counts_agrees_with_sgd_across_settings(corpus, correlate_matrices, settings):
    results = train_embeddings(corpus, method=["sgd", "counts"], characters="etaoinsrhldcumfp", **settings)
    assert correlate_matrices(*map(results.similarity, results.models)) > 0.8  # single runs on a small corpus
    sgd_norm, counts_norm = (np.linalg.norm(results.vectors(name)) for name in results.models)
    assert counts_norm == pytest.approx(sgd_norm, rel=0.2)


@pytest.mark.parametrize("settings", [{}, {"negatives": 0}, {"freeze_outputs": True}], ids=str)
def test_counts_stays_finite_on_large_corpus(build_corpus, sample_text, settings):
    model = Model(method="counts", position="directional", dimensions=20, **settings)
    corpus = build_corpus(sample_text, model)
    large_corpus = replace(corpus, pairs=corpus.pairs * 10**6)
    assert np.isfinite(expected_gradient.train_vectors(large_corpus, model, 1, ignore_progress)).all()


def test_counts_is_invariant_to_eigenvector_signs(build_corpus, sample_text, monkeypatch):
    model, eigh = Model(method="counts", dimensions=20), np.linalg.eigh
    corpus = build_corpus(sample_text, model)
    baseline = expected_gradient.train_vectors(corpus, model, 1, ignore_progress)
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: (eigh(matrix)[0], -eigh(matrix)[1]))
    assert expected_gradient.train_vectors(corpus, model, 1, ignore_progress) == pytest.approx(baseline, abs=1e-4)
