"""The built-in and custom predictors of the base regression."""

from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

from scm.errors import InputError


def list_base_terms(results):
    return results.regression.query("regression == 'base'")["term"].tolist()[1:]


def test_custom_counts_override_the_training_corpus(analyze, matrix, trials, store_training):
    directory = store_training(list(matrix), matrix.to_numpy()[None], model=["m"])  # counts 0, 1, 4, ... 64
    assert analyze(directory, trials).pairs["frequency_difference"][0] == pytest.approx(100 / 204)
    custom = pd.DataFrame({"character": list(matrix), "count": [30, 10, *[5] * 6, 30]})
    assert analyze(directory, trials, frequencies=custom).pairs["frequency_difference"][0] == 20


def test_custom_font_is_rendered(analyze, matrix, trials, expected, write):
    results = analyze(matrix, trials, font=Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf"))
    assert results.predictors["source"][0] == "Rendered in DejaVu Serif"
    assert not np.allclose(results.pairs["pixel_overlap"], expected.pairs["pixel_overlap"])
    with pytest.raises(InputError, match="cannot be read as a TrueType"):
        analyze(matrix, trials, font=write("font.ttf", "not a font"))


def test_custom_predictors_are_added_or_replace_built_in_ones(analyze, matrix, trials, expected):
    custom = expected.pairs[["char2", "char1"]].set_axis(["char1", "char2"], axis=1)
    custom[["name_overlap", "rating"]] = np.random.default_rng(1).random((36, 2))
    results = analyze(matrix, trials, predictors=custom[:0:-1], without="pixel_overlap")
    assert list_base_terms(results) == ["feature_overlap", "frequency_difference", "name_overlap", "rating"]
    np.testing.assert_array_equal(results.pairs["name_overlap"], [np.nan, *custom["name_overlap"][1:]])
    assert results.regression_fits["n_pairs"].tolist() == [35, 35]


def test_collinear_predictor_is_rejected(analyze, matrix, trials):
    with pytest.raises(InputError, match="predictor model is constant, or collinear"):
        analyze(matrix, trials, predictors={"copy": 2 * matrix})


def test_greek_characters_use_only_applicable_predictors(analyze, matrix, trials, expected, caplog):
    greek = dict(zip(matrix, "αβγδεζηθι", strict=True))
    results = analyze(matrix.rename(index=greek, columns=greek), trials.replace(greek))
    assert results.correlations["rho"][0] == expected.correlations["rho"][0]
    assert list_base_terms(results) == ["pixel_overlap"]
    assert "leaves out name_overlap, which has no values for α" in caplog.text
