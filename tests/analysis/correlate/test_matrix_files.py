"""Similarity matrices in the supported file formats."""

import csv
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scm.analysis.correlate.characters.models import read_models
from scm.errors import InputError

LOWER_TRIANGLE = np.tri(9, dtype=bool)


def to_long_format(matrix):
    return matrix.stack().rename_axis(["char1", "char2"]).rename("similarity").reset_index()


FORMATTERS = {
    "plain": lambda frame: frame.to_csv(),
    "semicolons and decimal commas": lambda frame: frame.to_csv(sep=";", decimal=",", index_label="character"),
    "UTF-16 with tabs": lambda frame: frame.to_csv(sep="\t").encode("utf-16"),
    "reordered columns": lambda frame: frame.iloc[:, [3, 8, 0, 5, 1, 7, 2, 6, 4]].to_csv(),
    "reordered columns of a triangle": lambda frame: frame.where(LOWER_TRIANGLE, 0).iloc[:, ::-1].to_csv(),
    "a column of remarks": lambda frame: frame.assign(remarks=["check", "", "2", *"      "]).to_csv(),
    "unnamed remarks among the columns": lambda frame: (
        frame.assign(**{"": "ok"}).iloc[:, [0, 9, *range(1, 9)]].to_csv()
    ),
    "labels in the last column": lambda frame: frame.assign(character=frame.index).to_csv(index=False),
    "remarks before the labels": lambda frame: frame.reset_index().set_axis(["ok"] * 9).to_csv(index_label="remarks"),
    "reordered columns without a corner": lambda frame: frame.iloc[:, ::-1].to_csv(index_label=False),
    "a row per pair with a numeric remark": lambda frame: (
        to_long_format(frame).assign(note=["2", *["ok"] * 80]).to_csv()
    ),
    "a column of means": lambda frame: frame.assign(mean=frame.mean()).to_csv(),
    "a title": lambda frame: "Cosines of model 3\n\n" + frame.to_csv(),
    "a blank upper half": lambda frame: frame.where(LOWER_TRIANGLE).to_csv(),
    "zeros in the lower half": lambda frame: frame.where(LOWER_TRIANGLE.T, 0).to_csv(),
    "a trimmed triangle with zeros": lambda frame: frame.where(LOWER_TRIANGLE, 0).iloc[1:, :-1].to_csv(),
    "R's write.table": lambda frame: frame.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "R's names for digits": lambda frame: frame.rename(
        columns=lambda character: "X" * character.isdigit() + character
    ).to_csv(),
    "R's header without a corner": lambda frame: frame.to_csv(sep="\t", index_label=False),
    "R's quotation marks": lambda frame: frame.to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "the space among the characters": lambda frame: (
        frame.reindex([" ", *frame], columns=[" ", *frame]).fillna(0.5).to_csv()
    ),
    "a row per pair": lambda frame: to_long_format(frame).assign(note="checked").to_csv(),
    "a row per pair in one order": lambda frame: to_long_format(frame).query("char1 > char2").to_csv(index=False),
}


@pytest.mark.parametrize("format_name", FORMATTERS)
def test_file_formats_give_the_same_results(analyze, matrix, trials, write, assert_matches_baseline, format_name):
    assert_matches_baseline(analyze(write("model.csv", FORMATTERS[format_name](matrix)), trials))


def test_workbook_with_numeric_labels_is_read(analyze, matrix, trials, tmp_path, assert_matches_baseline):
    numbered = {digit: int(digit) for digit in "127"}
    with pd.ExcelWriter(tmp_path / "model.xlsx") as workbook:
        pd.DataFrame({"Notes": ["Cosines"]}).to_excel(workbook, sheet_name="About", index=False)
        matrix.rename(index=numbered, columns=numbered).to_excel(workbook, sheet_name="Model")
    assert_matches_baseline(analyze(tmp_path / "model.xlsx", trials))


def test_two_orders_of_a_pair_are_averaged_with_a_warning(write, caplog):
    models = read_models(write("model.csv", ",A,B,C\nA,1,.2,.5\nB,.4,1,.6\nC,.5,.6,1\n"))
    assert models.similarities.values[0, 0].tolist() == pytest.approx([1, 0.3, 0.5])
    assert "their mean is used" in caplog.text


def test_files_with_run_suffixes_are_grouped_into_one_model(analyze, matrix, trials, write):
    for name, values in {"a_run1": matrix, "a_run2": -matrix, "a_run3": matrix, "b": matrix.abs()}.items():
        directory = write(f"models/{name}.csv", values.to_csv()).parent
    results = analyze(directory, trials, subsamples=20, model_values="similarity")
    models = results.correlations.set_index("model")
    assert models["n_runs"].to_dict() == {"a": 3, "b": 1}
    assert models["rho"]["a"] == results.runs["rho"][0] == -results.runs["rho"][1]
    assert results.pairs["model"][0] == pytest.approx(matrix.loc["1", "2"])  # the median, not the mean
    assert models["bonferroni_threshold"].tolist() == [0.025, 0.025]


@given(st.lists(st.lists(st.sampled_from(["", *"AB7", "X7", ".5", "NA", "char1", "char2"]), max_size=4), max_size=4))
def test_arbitrary_cells_give_a_matrix_or_an_input_error(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(",".join, rows)))
    with suppress(InputError):
        values = read_models(path).similarities.values
        np.testing.assert_array_equal(values, values.mT)


def test_pandas_index_column_is_ignored(matrix, write):
    table = pd.read_csv(write("pairs.csv", to_long_format(matrix).to_csv()))
    assert read_models(table).runs["model"].tolist() == ["similarity"]


def test_tables_of_pairs_in_a_directory_are_named_after_their_files(matrix, write):
    files = [write(f"models/{name}.csv", to_long_format(matrix).to_csv()) for name in "ab"]
    assert read_models(files[0].parent).runs["model"].tolist() == ["a", "b"]


def test_dataframe_with_reordered_columns_and_remarks(analyze, matrix, trials, assert_matches_baseline, caplog):
    assert_matches_baseline(analyze(matrix.iloc[:, ::-1].assign(remarks="checked"), trials))
    assert "ignored: remarks" in caplog.text


def test_distances_are_ranked_as_their_similarities(analyze, matrix, trials, expected, caplog):
    pairs = to_long_format(1 - matrix).query("char1 < char2")
    models = {"square": 1 - matrix, "named": pairs.rename(columns={"similarity": "distance"}), "cosines": matrix}
    table = analyze(models, trials, subsamples=0).correlations
    assert table["rho"].tolist() == pytest.approx([expected.correlations["rho"][0]] * 3)
    assert table["negated"].tolist() == [True, True, False]
    assert "square, named: the values are distances" in caplog.text


def test_model_values_resolves_an_ambiguous_matrix(analyze, matrix, trials, expected):
    triangle = (1 - matrix).where(LOWER_TRIANGLE, 0).round(12)
    with pytest.raises(InputError, match=r"model_values=.similarity.` or `model_values=.distance"):
        analyze(triangle, trials)
    rho = [analyze(triangle, trials, model_values=kind).correlations["rho"][0] for kind in ("distance", "similarity")]
    assert rho == pytest.approx(expected.correlations["rho"][0] * np.array([1, -1]))
