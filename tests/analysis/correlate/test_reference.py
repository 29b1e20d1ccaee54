"""Real reaction times, and matrices from the authors' participant_times program."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

from scm.observations.pairs import PAPER_CHARACTERS


@pytest.fixture(scope="module")
def matrices(reference):
    return sorted((reference / "characters").glob("semantic_vectors_*.csv"))


@pytest.fixture(scope="module")
def results(analyze, reference, matrices):
    times = reference / "characters/search_rts.csv"
    return analyze(matrices, times, characters="paper", min_rt=300, outlier_sd=0, subsamples=0)


def test_noise_ceiling_equals_rsatoolbox(results):
    row = results.correlations.iloc[0]
    print(f"Ceiling: {row.ceiling_low:.4f} to {row.ceiling_high:.4f}")
    assert (row.n_pairs, results.participants) == (561, 16)
    assert (row.ceiling_low, row.ceiling_high) == pytest.approx((0.385, 0.491), abs=0.001)


def test_correlations_equal_those_of_pandas_and_scipy(reference, matrices, results):
    rows = pd.read_csv(reference / "characters/search_rts.csv", dtype={"char1": str, "char2": str})
    rows = rows[rows[["char1", "char2"]].isin(list(PAPER_CHARACTERS)).all(axis=1) & (rows["rt_ms"] >= 300)]
    scaled = rows["rt_ms"] / rows.groupby("participant")["rt_ms"].transform("mean")
    times = rows.assign(rt=scaled).pivot_table("rt", ["char1", "char2"], "participant").round(12)
    reference_results = []
    for path in matrices:
        model = pd.read_csv(path, index_col=0).stack()[times.index]
        participant_rho = [
            spearmanr(model, participant_times, nan_policy="omit").statistic for _, participant_times in times.items()
        ]
        reference_results.append([*spearmanr(model, times.mean(axis=1)), np.mean(participant_rho)])
    actual = results.runs[["rho", "p", "participant_rho"]].to_numpy()
    print(f"Largest difference from SciPy: {np.abs(actual - reference_results).max():.0e}")
    assert_allclose(actual, reference_results, rtol=1e-9)
    two_runs = results.correlations.set_index("model").loc["semantic_vectors_earp_positional"]
    assert (two_runs["n_runs"], two_runs["rho"]) == pytest.approx(
        (2, np.mean([reference_results[1][0], reference_results[2][0]]))
    )


def test_regressions_equal_those_of_statsmodels(results):
    base = "rt ~ pixel_overlap + feature_overlap + name_overlap + frequency_difference"
    reference_results = [smf.ols(formula, results.pairs).fit() for formula in (base, base + " + model")]
    expected = np.vstack([np.column_stack([f.params, f.bse, f.tvalues, f.pvalues]) for f in reference_results])
    actual = results.regression[["b", "se", "t", "p"]].to_numpy()
    print(f"Largest relative difference from statsmodels: {np.abs(actual / expected - 1).max():.0e}")
    assert_allclose(actual, expected, rtol=1e-9)
    fits = results.regression_fits[["adjusted_r2", "f", "df2"]]
    assert_allclose(fits, [[f.rsquared_adj, f.fvalue, f.df_resid] for f in reference_results])
    assert_allclose(
        results.regression_comparisons[["f", "p", "df1"]], [reference_results[1].compare_f_test(reference_results[0])]
    )


def test_model_labelled_visual_features_predict_search_times(results):
    rho = results.pairs.drop(columns=["char1", "char2", "n_participants"]).corr("spearman")["rt"]
    print("Correlations with the times:", rho.round(2).to_dict())
    assert min(rho["feature_overlap"], rho["pixel_overlap"]) > 0.3
