"""Co-occurrence counts, position codes and RandInd."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scm.embeddings import literal, randind
from scm.embeddings.corpus import Corpus
from scm.embeddings.positions import create_permutations
from scm.embeddings.spec import Model

POSITIONS = ["basic", "directional", "positional", "proximity"]
RANDIND = Model(model="randind", method="counts")

texts = st.text("abcé字😀,  \t\n\n", max_size=80).map(lambda text: f"{text}\nzy")
models = st.builds(
    replace,
    st.just(RANDIND),
    position=st.sampled_from(POSITIONS),
    radius=st.integers(1, 7),
    word_boundaries=st.booleans(),
    dimensions=st.sampled_from([10, 100]),
)


def split_documents(text, model):
    return [(" " * model.word_boundaries).join(line.split()) for line in text.split("\n") if line.strip()]


@given(texts, models, st.integers(1, 30), st.integers(0, 99))
def test_randind_from_counts_equals_sliding_window_sum(build_corpus, text, model, block_size, seed):
    corpus = build_corpus(text, model, block_size)
    expected = literal.train_randind(split_documents(text, model), corpus, model, seed)
    assert expected.any()
    assert np.array_equal(randind.train_vectors(corpus, model, seed), expected)


@given(texts, models, st.integers(1, 30))
def test_document_and_character_counts_are_exact(build_corpus, text, model, block_size):
    corpus, lines = build_corpus(text, model, block_size), split_documents(text, model)
    joined = "".join(lines)
    assert corpus.document_count == len(lines)
    assert corpus.alphabet == sorted(set(joined))
    assert corpus.occurrences.tolist() == [joined.count(character) for character in corpus.alphabet]
    with_context = "".join(line for line in lines if len(line) > 1)
    assert corpus.has_context.tolist() == [character in with_context for character in corpus.alphabet]


def test_count_table_matches_paper_figure_1(build_corpus):
    corpus = build_corpus("brown\nfox", replace(RANDIND, radius=2))
    window = corpus.get_count_table(2)[corpus.alphabet.index("o")]
    contexts = [{corpus.alphabet[index] for index in np.flatnonzero(offset)} for offset in window]
    assert contexts == [{"b"}, {"r", "f"}, {"w", "x"}, {"n"}]


def test_count_table_slices_to_smaller_radius(build_corpus, sample_text):
    large_radius_corpus, small_radius_corpus = (
        build_corpus(sample_text, replace(RANDIND, radius=radius)) for radius in (6, 2)
    )
    assert np.array_equal(large_radius_corpus.get_count_table(2), small_radius_corpus.get_count_table(2))


def test_counts_are_exact_beyond_float32_precision():
    count = 2**40 + 1
    pairs = np.array([[[0, 0]], [[count, 0]]])
    corpus = Corpus(["a", "b"], 1, np.array([count, count]), np.ones(2, bool), pairs, None, "")
    vectors = randind.train_vectors(corpus, replace(RANDIND, radius=1), seed=1)
    assert set(vectors.ravel()) == {-count, 0, count}
    assert (vectors > 0).sum(axis=1).tolist() == (vectors < 0).sum(axis=1).tolist() == [5, 5]


@pytest.mark.parametrize(("position", "distinct_count"), list(zip(POSITIONS, [1, 2, 10, 10], strict=True)))
def test_position_codes_are_permutations(position, distinct_count):
    permutations = create_permutations(Model(position=position), np.random.default_rng(1))
    assert (np.sort(permutations) == np.arange(100)).all()
    assert len(np.unique(permutations, axis=0)) == distinct_count


def test_proximity_swaps_13_pairs_per_offset():
    permutations = create_permutations(Model(position="proximity"), np.random.default_rng(1))
    changed_counts = (permutations[1:] != permutations[:-1]).sum(axis=1).tolist()
    assert changed_counts.pop(4) > 90  # from offset -1 to +1
    assert changed_counts == [26] * 8
