import numpy as np
import pandas as pd
import pytest
from scipy import stats

from scm.stats.agreement import Agreement, compute_ceiling
from scm.stats.cross_validation import apply_linear_scale, assign_folds


def build_agreement(observed, *predictions, clusters=None):
    values = np.array(predictions)
    return Agreement(observed, values, values, pd.Series(range(len(observed)) if clusters is None else clusters), 1)


def test_scores_and_intervals_agree_with_scipy():
    x, noise = np.random.default_rng(0).normal(size=(2, 150))
    y = (x + noise).round(1)
    scores, expected = build_agreement(x, y).summarize_models().iloc[0], stats.pearsonr(x, y)
    assert scores[["r", "tau", "rmse"]].tolist() == pytest.approx(
        [expected.statistic, stats.kendalltau(x, y).statistic, np.sqrt(np.mean((x - y) ** 2))]
    )
    assert scores[["ci_low", "ci_high"]].tolist() == pytest.approx(expected.confidence_interval(), abs=0.03)
    tau = stats.bootstrap((x, y), lambda a, b: stats.kendalltau(a, b)[0], paired=True, n_resamples=300, rng=1)
    assert scores[["tau_low", "tau_high"]].tolist() == pytest.approx(tau.confidence_interval, abs=0.03)


def test_repeated_rows_of_a_cluster_do_not_narrow_the_interval():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    single = build_agreement(x, y).summarize_models()
    repeated = build_agreement(x.repeat(10), y.repeat(10), clusters=np.arange(40).repeat(10)).summarize_models()
    assert repeated["rmse_low"].item() == pytest.approx(single["rmse_low"].item())
    assert repeated["ci_high"].item() == pytest.approx(single["ci_high"].item(), abs=0.05)


def test_paired_test_is_significant_only_for_different_models():
    x, first, second = np.random.default_rng(0).normal(size=(3, 100))
    tests = build_agreement(x, x + first / 3, x + second, x + second, np.ones(100)).test_pairs("r")
    assert tests[["model", "rival"]].to_numpy().tolist() == [[0, 1], [0, 2], [1, 2]]
    assert tests["p_holm"].tolist() == pytest.approx([3 * tests["p"][0], 3 * tests["p"][0], 1], rel=1e-6, abs=0)
    assert tests["p_holm"][0] < 0.001


@pytest.mark.parametrize("row_count", [5, 30])
def test_false_positive_rates_do_not_exceed_alpha(row_count):
    agreement = build_agreement(*np.random.default_rng(0).normal(size=(201, row_count)))
    assert (agreement.summarize_models()["p"] < 0.05).mean() <= 0.05


def test_ceiling_is_the_correlation_with_true_values():
    true_values, first, second = np.random.default_rng(0).normal(size=(3, 5000))
    expected = np.corrcoef(true_values, true_values + (first + second) / 2)[0, 1]
    assert compute_ceiling([(true_values + first, true_values + second)]) == pytest.approx(expected, abs=0.01)
    assert np.isnan(compute_ceiling([]))


def test_folds_group_rows_by_unit_independent_of_row_order():
    clusters = pd.Series(list("aabbccddee"))
    folds = assign_folds(clusters, 5, 1)
    assert folds[::2].tolist() == folds[1::2].tolist() == assign_folds(clusters[::-1], 5, 1)[::-2].tolist()
    assert sorted(set(folds)) == [1, 2, 3, 4, 5]


def test_linear_scale_is_fitted_without_the_test_fold():
    x = np.arange(6.0)
    observed = np.append(10 + 2 * x[:5], 1000)
    assert apply_linear_scale(x, observed, np.arange(6))[5] == pytest.approx(20)
    assert np.isnan(apply_linear_scale(x[:3], observed[:3], np.arange(3))).all()
