"""The power of a contrast with crossed random effects."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scm.stats.power import Interval, SamplingVariance, compute_power, compute_sum_limits


@pytest.mark.parametrize("variance", [SamplingVariance(1e-9, 0.05, 0, 19, 59), SamplingVariance(1e-9, 0, 0.05, 59, 19)])
def test_power_equals_t_test_when_one_variance_dominates(variance):
    """R's power.t.test(n = 20, delta = 0.5, type = "one.sample", strict = TRUE), and with sig.level = 0.01."""
    assert compute_power(0.5, variance, 0.05) == pytest.approx(0.5645044, abs=1e-3)
    assert compute_power(-0.5, variance, 0.01) == pytest.approx(0.2973461, abs=1e-3)


@pytest.mark.parametrize(("participant", "item"), [(0, 0), (0.1, 0.02), (1, 3)])
def test_quadrature_equals_sampled_mean_squares(participant, item):
    rng, dfs = np.random.default_rng(1), np.array([[15], [39]])
    mean_squares = (1 + np.array([[participant], [item]])) * rng.chisquare(dfs, (2, 20_000)) / dfs
    estimated = np.maximum(mean_squares, 1).sum(axis=0) - 1
    df = estimated**2 / (((mean_squares > 1) * mean_squares**2 / dfs).sum(axis=0) + 1 / dfs.prod())
    critical, standard_error = stats.t.isf(0.025, df) * np.sqrt(estimated), np.sqrt(1 + participant + item)
    size, rejection = (
        stats.norm.sf([critical - effect, critical + effect], scale=standard_error).sum(axis=0).mean()
        for effect in (0, 2.5)
    )
    actual = compute_power(2.5, SamplingVariance(1, participant, item, 15, 39), 0.05)
    assert actual == pytest.approx(0.05 + 0.95 * (rejection - size) / (1 - size), abs=0.003)


@given(
    st.floats(0, 1e4),
    st.builds(SamplingVariance, st.floats(1e-6, 1e6), *[st.floats(0, 1e6)] * 2, *[st.floats(1, 1e5)] * 2),
    st.floats(1e-6, 0.5),
)
def test_power_increases_monotonically_from_alpha(effect, variance, alpha):
    null, smaller, larger = compute_power([0, effect, 2 * effect], variance, alpha)
    assert null == alpha
    assert alpha <= smaller <= larger + 1e-12 <= 1 + 1e-12


def test_sum_limits_add_lower_limits_and_squared_upper_margins():
    variances = {"first": Interval(10, 7, 15), "second": Interval(5, 3, 11)}
    assert compute_sum_limits({"first": np.array(1), "second": np.array(2)}, variances) == (7 + 6, 20 + 13)
