"""Graded letter weights, built in and from a user's matrix."""

import runpy
import string

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from scm.errors import InputError
from scm.letters.matrices import read_similarity_matrix
from scm.letters.pairs import PairMatrix
from scm.letters.similarity import VISUAL_WEIGHTS, compute_matrix_weights, compute_visual_weights

LETTERS = string.ascii_lowercase
SYMBOLS = LETTERS + string.digits


def get_weight(displayed, expected):
    return compute_visual_weights(displayed, expected).item()


@pytest.fixture(scope="module")
def cosines():
    characters = sorted(string.ascii_letters + string.digits + ".")
    return PairMatrix(characters, np.corrcoef(np.random.default_rng(1).normal(size=(len(characters), 20))))


@pytest.mark.parametrize("pair", ["aá", "nñ", "eê", "êế", "oø", "oǿ", "lł", "dđ", "ıi", "αά", "её", "ий", "гґ", "かが"])
def test_unmarked_letter_matches_marked_letter_in_one_direction(pair):
    assert get_weight(*pair) == 0.9
    assert get_weight(*pair[::-1]) == 0


@pytest.mark.parametrize("pair", ["4a", "3e", "1i", "1l", "0o", "5s", "7t", "8b", "4α", "0о"])
def test_digit_substitutions(pair):
    assert get_weight(*pair) == 0.9


@pytest.mark.parametrize("pair", ["ji", "ij", "uv", "ce", "nh", "νυ", "шщ"])
def test_lookalike_letters(pair):
    assert 0.4 <= get_weight(*pair) <= 0.8


@pytest.mark.parametrize("pair", ["6a", "2e", "7i", "gi", "aj", "eá", "sñ", "éè", "가각", "#a"])
def test_dissimilar_symbols_have_zero_weight(pair):
    assert get_weight(*pair) == 0


def test_larger_glyph_area_lowers_the_weight():
    assert get_weight("h", "n") < get_weight("n", "h")


@pytest.mark.parametrize("alphabet", [LETTERS, "αβγδεζηθικλμνξοπρστυφχψω", "абвгдежзиклмнопрстуфхцчшщъыьэюя", "אבג"])
def test_visual_weights_are_sparse(alphabet):
    weights = compute_visual_weights(alphabet + string.digits, alphabet)
    np.testing.assert_array_equal(weights == 1, np.eye(*weights.shape))
    assert weights.min() == 0
    assert ((weights > 0) & (weights < 1)).sum(axis=1).max() <= 3


@pytest.mark.slow
def test_shipped_table_matches_its_script(root):
    lines = runpy.run_path(root / "tools/derive_letter_weights.py")["format_table"]().splitlines()
    derived = {tuple(line.split()[:2]) for line in lines}
    shipped = {tuple(line.split()[:2]) for line in VISUAL_WEIGHTS.read_text(encoding="utf-8").splitlines()}
    assert len(derived & shipped) > 0.95 * len(derived | shipped)  # rendering differs between FreeType versions


def test_lookalikes_are_slow_to_discriminate_in_visual_search(reference):
    trials = pd.read_csv(reference / "characters/search_rts.csv", dtype={"char1": str, "char2": str})
    trials = trials[trials[["char1", "char2"]].isin(list(LETTERS)).all(axis=1) & (trials["rt_ms"] >= 300)]
    times = trials.groupby(["char1", "char2"])["rt_ms"].median()
    weights = compute_visual_weights(LETTERS, LETTERS)
    weights = pd.DataFrame(weights + weights.T, list(LETTERS), list(LETTERS)).stack()[times.index]
    percentile = times.rank(pct=True)[weights > 0].mean()
    rho = spearmanr(weights, times).statistic
    print(f"{(weights > 0).sum()} of {len(times)} pairs; mean percentile {percentile:.0%}; rho {rho:.2f}")
    assert percentile > 0.75


def test_dense_matrix_maps_to_sparse_weights():
    values = np.random.default_rng(1).uniform(1, 2, (26, 26))
    values[0, 1:5] = 7, 6, 5, 4  # displayed a, expected b to e
    weights = compute_matrix_weights(PairMatrix(list(LETTERS.upper()), values), SYMBOLS, LETTERS)
    threshold = np.quantile(values[~np.eye(26, dtype=bool)], 0.9)
    expected = 0.4 + 0.4 * (np.array([7, 6, 5]) - threshold) / (7 - threshold)
    assert weights[0, :5] == pytest.approx([1, *expected, 0])
    assert weights[1, 0] < 0.5
    assert not weights[26:].any()


@settings(max_examples=10)
@given(st.lists(st.sampled_from(SYMBOLS), min_size=1, unique=True), st.integers(1, 26))
def test_matrix_weights_do_not_depend_on_other_symbols_or_scale(cosines, displayed, letter_count):
    complete = compute_matrix_weights(cosines, SYMBOLS, LETTERS)
    rescaled = PairMatrix(cosines.characters, np.array([3 * cosines.values + 4] * 2))
    actual = compute_matrix_weights(rescaled, "".join(displayed), LETTERS[:letter_count])
    np.testing.assert_allclose(actual, complete[[SYMBOLS.index(symbol) for symbol in displayed], :letter_count])
    assert 0 < ((complete > 0) & (complete < 1)).sum(axis=1).max() <= 3


def test_triangles_distances_and_margins_give_the_same_weights(cosines):
    frame = pd.DataFrame(cosines.values, cosines.characters, cosines.characters)
    expected = compute_matrix_weights(cosines, SYMBOLS, LETTERS)
    with_totals = frame.assign(Total=50).T.assign(Total=50)
    for variant in (frame.where(np.tri(len(frame), dtype=bool)), 1 - frame, with_totals):
        np.testing.assert_allclose(compute_matrix_weights(read_similarity_matrix(variant), SYMBOLS, LETTERS), expected)


@pytest.mark.parametrize(
    "text", ["shown,expected,weight\nj,i,0.25\n4,A,1\n", ",4,a,i,j\n4,0,1,0,0\na,0,0,0,0\ni,0,0,0,0\nj,0,0,.25,0\n"]
)
def test_sparse_weights_are_unchanged_and_not_symmetrized(write, text):
    weights = compute_matrix_weights(read_similarity_matrix(write("letters.csv", text)), "4ijz", "aijz")
    assert weights.tolist() == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0.25, 1, 0], [0, 0, 0, 1]]


def test_visual_weights_round_trip_through_a_matrix():
    weights = compute_visual_weights(SYMBOLS, LETTERS + "éè")
    matrix = read_similarity_matrix(pd.DataFrame(weights, list(SYMBOLS), list(LETTERS + "éè")))
    np.testing.assert_array_equal(compute_matrix_weights(matrix, SYMBOLS, LETTERS + "éè"), weights)


def test_matrix_of_another_script_is_rejected(cosines):
    with pytest.raises(InputError, match="no value for any of the letters α, β"):
        compute_matrix_weights(cosines, "α", "αβ")
