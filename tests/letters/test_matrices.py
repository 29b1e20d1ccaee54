"""Reading character matrices, and telling distances from similarities."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scm.errors import InputError
from scm.letters import limits, matrices
from scm.letters.distances import is_distance_matrix
from scm.letters.matrices import read_matrices
from scm.letters.pairs import PairMatrix

LABELS = list("bAé7CDEFGH")
COSINES = np.corrcoef(np.random.default_rng(1).normal(size=(10, 6)))
IS_DIAGONAL, IS_LOWER = np.eye(10, dtype=bool), np.tri(10, k=-1, dtype=bool)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",A,B,C\nA,1,.2,.5\nB,.2,1,high\nC,.5,.6,1\n", "row 3, column 'C': 'high' is not a number"),
        (",A,B,C\nA,1,.2,.5\nA,.2,1,.6\nC,.5,.6,1\n", "row 3: the pair A-A is given twice"),
        (",A,B,C\nA,1,.2,.5\n,.2,1,.6\nC,.5,.6,1\n", "row 3: the character is missing"),
        ("A,B,C\n1,.2,.5\n.2,1,.6\n.5,.6,1\n", "first column should name each row's character"),
        ("A,B,C,D\nA\nB,.2\nC,.5,.6\nD,.1,.3,.4\n", "needs a cell above the column of characters"),
        (",A,NA,C\nA,1,.2,.5\nB,.2,1,.6\nC,.5,.6,1\n", "each column's character"),
        (",A,,C,D\nA,1,.2,.5,.1\nB,.2,1,.6,.1\nC,.5,.6,1,.1\nD,.1,.1,.1,1\n", "each column's character"),
        ("character,d1,d2\nA,.1,.2\nB,.3,.4\n", "neither a matrix"),
    ],
)
def test_errors_report_their_location(write, text, message):
    with pytest.raises(InputError, match=f"model.csv.*{message}"):
        read_matrices(write("model.csv", text), "model")


def test_too_many_characters_are_rejected(write, monkeypatch):
    monkeypatch.setattr(limits, "MATRIX_CHARACTERS", 8)
    frame = pd.DataFrame(COSINES, LABELS, LABELS)
    for source in (frame, write("model.csv", frame.to_csv())):
        with pytest.raises(InputError, match="10 different characters"):
            read_matrices(source, "model")


@settings(max_examples=25)
@given(
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
    st.sampled_from(["%.3f", "%.17g", "%e"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_plain_reader_equals_general_reader(tmp_path_factory, separators, quoting, number_format, newline):
    path = tmp_path_factory.getbasetemp() / "plain.csv"
    options = {"quoting": quoting, "float_format": number_format, "lineterminator": newline}
    pd.DataFrame(COSINES * np.arange(1, 11), LABELS, LABELS).to_csv(
        path, sep=separators[0], decimal=separators[1], **options
    )
    actual = matrices._read_plain_matrix(path)
    expected = matrices.parse_square_table(matrices.read_labelled_table(path, LABELS)).to_matrix()
    assert actual.characters == expected.characters
    np.testing.assert_array_equal(actual.values, expected.values)


def test_ambiguous_thousands_separator_is_rejected(write):
    with pytest.raises(InputError, match="decimal or a number of thousands"):
        read_matrices(write("model.csv", ";A;B\nA;850;1,234\nB;1,234;900\n"), "model")


@pytest.mark.parametrize(
    ("values", "name", "expected"),
    [
        (COSINES, "model", False),
        (COSINES - 1, "negated_distances", False),
        (np.where(IS_DIAGONAL, 0, COSINES), "model", False),
        (np.where(IS_DIAGONAL, np.nan, COSINES), "model", False),
        (np.where(IS_DIAGONAL, np.nan, 1 + COSINES), "distributional", None),
        (np.where(IS_DIAGONAL, np.nan, 1 + COSINES), "euclidean_similarity", False),
        (1 - COSINES, "model", True),
        (-COSINES, "model", True),
        (np.where(IS_DIAGONAL, 1.2, 4 - 3 * COSINES), "ratings", True),
        (np.where(IS_LOWER | IS_DIAGONAL, 1 - COSINES, np.nan), "model", True),
        (np.where(IS_LOWER, 1 - COSINES, 0), "RDM", True),
        *[(np.where(IS_LOWER, 1 - COSINES, np.nan), name, True) for name in ("cosDist", "Dissimilarity", "euclidean")],
    ],
)
def test_distance_detection(values, name, expected):
    assert is_distance_matrix(PairMatrix(LABELS, values), [name], "model.csv", "") is expected


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (np.where(IS_LOWER, 1 + COSINES, 0), "model"),
        (1 - COSINES, "similarity"),
        (np.where(IS_DIAGONAL, 0, np.arange(100).reshape(10, 10)), "counts"),
        (np.where(IS_LOWER, COSINES - 1, np.nan), "neg_distance"),
    ],
)
def test_ambiguous_values_are_rejected(values, name):
    with pytest.raises(InputError, match=r"model\.csv .*distances.* Advice"):
        is_distance_matrix(PairMatrix(LABELS, values), [name], "model.csv", "Advice")
