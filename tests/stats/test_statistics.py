"""The optimized statistics against SciPy, statsmodels and naive loops."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import squareform
from scipy.stats import rankdata, spearmanr
from statsmodels.stats.outliers_influence import variance_inflation_factor

from scm.letters.pairs import PairMatrix, Pairs
from scm.parallel import WorkerPool
from scm.stats.ceiling import compute_noise_ceiling
from scm.stats.permutation import LabelPermutationTest
from scm.stats.ranks import compute_centred_ranks
from scm.stats.regression import find_collinear_predictor, fit_ols
from scm.stats.resampling import Resampler
from scm.stats.sampling import BlockSampler, draw_bootstrap_counts, draw_subsets
from scm.stats.spearman import RankedRuns, compute_correlation_p
from scm.stats.summaries import compute_group_medians

pytestmark = pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning")

SAMPLER = BlockSampler(1, WorkerPool(2))
TIED_VALUES = st.integers(-4, 4).map(float)


def compute_reference_rho(x, y):
    is_complete = ~np.isnan(x + y)
    return spearmanr(x[is_complete], y[is_complete]).statistic if is_complete.sum() >= 3 else np.nan


def draw_incomplete_normal(rng, shape, missing_fraction):
    return np.where(rng.random(shape) < missing_fraction, np.nan, rng.normal(size=shape))


def test_centred_ranks_handle_ties_and_nan():
    assert compute_centred_ranks(np.array([[30, 10, np.nan, 30, 20]])).tolist() == [[1, -1.5, 0, 1, -0.5]]


def test_means_that_differ_only_by_rounding_are_tied():
    assert compute_centred_ranks(np.array([[0.1 + 0.2, 0.3, 0.3000001]])).tolist() == [[-0.5, -0.5, 1]]


@given(
    arrays(float, (2, 12), elements=TIED_VALUES, fill=st.nothing()),
    arrays(float, (3, 12), elements=TIED_VALUES | st.just(np.nan), fill=st.nothing()),
    st.none() | arrays(int, (3, 12), elements=st.integers(1, 3)),
)
def test_spearman_equals_scipy_with_ties_missing_values_and_repeats(runs, samples, weights):
    repeats = np.ones((3, 12), int) if weights is None else weights
    expected = np.full((len(runs), len(samples)), np.nan)
    for column, (sample, counts) in enumerate(zip(samples, repeats, strict=True)):
        if np.isfinite(sample).sum() >= 3:
            expected[:, column] = [compute_reference_rho(run.repeat(counts), sample.repeat(counts)) for run in runs]
    assert_allclose(RankedRuns(runs).compute_spearman(samples, weights), expected, atol=1e-12)


def test_p_equals_scipy():
    x, y = np.random.default_rng(1).normal(size=(2, 40))
    expected = spearmanr(x, x + 2 * y)
    assert compute_correlation_p(expected.statistic, 40) == pytest.approx(expected.pvalue, rel=1e-9)


def test_median_of_models_with_interleaved_runs_and_unequal_run_counts():
    values = np.array([[1.0], [50], [2], [9], [70], [5]])
    assert compute_group_medians(values, np.array([0, 1, 0, 0, 1, 2])).tolist() == [[2], [60], [5]]


@pytest.mark.parametrize("missing_fraction", [0, 0.2])
def test_ceiling_equals_its_definition(missing_fraction):
    rng = np.random.default_rng(2)
    times = draw_incomplete_normal(rng, (7, 41), missing_fraction) + rng.normal(size=41)
    ranks = pd.DataFrame(rankdata(times, axis=1, nan_policy="omit") - 0.5)
    ranks = ranks.div(ranks.count(axis=1), axis=0)
    low = np.mean(
        [compute_reference_rho(row, ranks.drop(index).mean().round(12).to_numpy()) for index, row in enumerate(times)]
    )
    high = np.mean([compute_reference_rho(row, ranks.mean().round(12).to_numpy()) for row in times])
    assert compute_noise_ceiling(times) == pytest.approx((low, high), abs=1e-12)
    assert 0.3 < low < high


def test_least_squares_equals_statsmodels():
    rng = np.random.default_rng(3)
    x = pd.DataFrame(rng.normal(size=(60, 4)) @ rng.random((4, 4)) * [1, 1e4, 1e-3, 1] + 5)
    y = x[0].to_numpy() + rng.normal(size=60)
    design = sm.add_constant(x.to_numpy())
    full, reduced = sm.OLS(y, design).fit(), sm.OLS(y, design[:, :3]).fit()
    actual = fit_ols(x, y)
    expected = np.column_stack([full.params, full.bse, full.tvalues, full.pvalues])
    assert_allclose(actual.coefficients[["b", "se", "t", "p"]], expected, rtol=1e-7)
    assert_allclose(
        actual.coefficients["vif"][1:], [variance_inflation_factor(design, index) for index in (1, 2, 3, 4)]
    )
    overall, nested = actual.compute_f_test(), actual.compute_f_test(fit_ols(x[[0, 1]], y))
    assert (actual.adjusted_r2, overall.f, overall.p) == pytest.approx((full.rsquared_adj, full.fvalue, full.f_pvalue))
    assert (nested.f, nested.p, nested.df1) == pytest.approx(full.compare_f_test(reduced))


def test_collinear_predictors_are_detected():
    a, b = np.random.default_rng(4).normal(size=(2, 20))
    assert find_collinear_predictor(pd.DataFrame({"a": a, "b": b})) is None
    assert find_collinear_predictor(pd.DataFrame({"a": a, "b": b, "sum": 3 + a - 2 * b})) == "sum"
    assert find_collinear_predictor(pd.DataFrame({"a": a, "constant": 0.1})) == "constant"


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize("missing_fraction", [0, 0.4])
def test_wins_equal_a_loop_over_scipy(missing_fraction):
    rng = np.random.default_rng(5)
    runs, times = rng.normal(size=(12, 30)), draw_incomplete_normal(rng, (8, 30), missing_fraction)
    resampler = Resampler(RankedRuns(runs), np.arange(4).repeat(3), SAMPLER)
    expected = np.zeros(4)
    (samples,) = SAMPLER.map_blocks("Subsamples", 40, lambda rng, size: draw_subsets(rng, size, 8, 3))
    for counts in samples:
        assert counts.sum() == 3
        means = np.nanmean(times[counts == 1], axis=0)
        rho = np.reshape([compute_reference_rho(run, means) for run in runs], (2, 2, 3))  # classes x models x runs
        medians = np.median(rho, axis=2).round(12)
        expected += (medians == medians.max(axis=1, keepdims=True)).ravel()
    assert_array_equal(resampler.count_wins(times, np.array([0, 0, 1, 1]), 40, 3), expected)
    assert expected.all()


def test_character_bootstrap_equals_a_loop_over_scipy():
    pairs = Pairs.from_characters(list("ABCDEFGHIJ"))
    run, means = np.random.default_rng(6).normal(size=(2, len(pairs)))
    pair_index = np.full((10, 10), -1)
    pair_index[pairs.first, pairs.second] = np.arange(len(pairs))
    expected = []
    (samples,) = SAMPLER.map_blocks("Character bootstrap", 100, lambda rng, size: draw_bootstrap_counts(rng, size, 10))
    for counts in samples:
        characters = np.arange(10).repeat(counts.astype(int))
        indices = pair_index[np.ix_(characters, characters)]
        expected.append(compute_reference_rho(run[indices[indices >= 0]], means[indices[indices >= 0]]))
    resampler = Resampler(RankedRuns(run[None]), np.zeros(1, int), SAMPLER)
    interval = resampler.bootstrap_characters(pairs, means, 100)
    assert_allclose([interval.low[0], interval.high[0]], np.percentile(expected, [2.5, 97.5]))


def test_participant_bootstrap_approximates_the_normal_interval():
    participant_values = np.random.default_rng(7).normal(0.2, 0.1, (1, 200))
    interval = Resampler(None, np.zeros(1, int), SAMPLER).bootstrap_participants(participant_values, 4000)
    assert_allclose(
        [interval.low[0], interval.high[0]],
        participant_values.mean() + np.array([-1.96, 1.96]) * participant_values.std() / 200**0.5,
        atol=0.001,
    )


@pytest.mark.parametrize("missing_time_count", [0, 3])
def test_permutation_p_approximates_exhaustive_enumeration(missing_time_count):
    characters, rng = list("ABCDEF"), np.random.default_rng(8)
    all_pairs = Pairs.from_characters(characters)
    pairs = all_pairs.select(np.arange(15) >= missing_time_count)
    grid, times = rng.normal(size=(5, 15)), rng.normal(size=len(pairs))
    ranks = np.array([squareform(rankdata(model)) for model in grid])
    relabelled = (PairMatrix(list(names), ranks).get_values(pairs) for names in permutations(characters))
    magnitudes = np.abs([np.corrcoef(rankdata(times), values)[0, 1:] for values in relabelled])
    observed = magnitudes[0] - 1e-12
    exact = [(null >= observed).mean(axis=0) for null in (magnitudes, magnitudes.max(axis=1, keepdims=True))]
    p = LabelPermutationTest(grid, pairs, times).compute_p_values(np.arange(5), np.zeros(5, int), 20_000, SAMPLER)
    assert_allclose(p, exact, atol=4 * 0.5 / 20_000**0.5)
    assert np.ptp(exact[0]) > 0.2
