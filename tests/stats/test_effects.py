"""The estimator of people's effects, on synthetic studies with a known effect."""

import time

import numpy as np
import pytest
from scipy import stats

from scm.stats.effects import estimate_effect

TRUE_EFFECT = 30


def simulate_study(rng, list_sizes, item_count, participant_effect_sd, design="counterbalanced", noise=1.0):
    """Return the arguments of `estimate_effect`. `noise` scales all variation except that of the intercepts."""
    lists = np.repeat(np.arange(len(list_sizes)), list_sizes)
    participants, items = np.indices((len(lists), item_count)).reshape(2, -1)
    conditions = {
        "counterbalanced": (lists[participants] + items) % len(list_sizes),
        "between items": items % 2,
        "between participants": lists[participants],
    }[design]
    is_control = conditions == 0
    participant_effects = rng.normal(0, participant_effect_sd, len(lists))[participants]
    effects = TRUE_EFFECT + noise * (participant_effects + rng.normal(0, 15, item_count)[items])
    intercepts = 600 + rng.normal(0, 80, len(lists))[participants] + rng.normal(0, 40, item_count)[items]
    residual_scales = rng.lognormal(0, 0.25, len(lists))[participants]
    residuals = residual_scales * (rng.normal(0, 45, len(items)) + rng.exponential(90, len(items)))
    times = intercepts + (is_control - 0.5) * effects + noise * residuals
    error_rates = rng.beta(1, 9, item_count)[items]
    times[rng.random(len(times)) < error_rates] = np.nan
    # 1 (True) is the control, 0 (False) the condition, and any higher label a further condition.
    return times + 20 * (conditions > 1), np.where(conditions > 1, conditions, is_control), participants, items


def measure_coverage(study_count, *design):
    rng = np.random.default_rng(0)
    effects = [estimate_effect(*simulate_study(rng, *design)) for _ in range(study_count)]
    return np.mean([effect.ci_low < TRUE_EFFECT < effect.ci_high for effect in effects])


@pytest.mark.parametrize("participant_effect_sd", [10, 30])
def test_interval_covers_the_true_effect(participant_effect_sd):
    assert 0.93 <= measure_coverage(600, (10, 10), 40, participant_effect_sd) <= 0.97


@pytest.mark.slow
@pytest.mark.parametrize("participant_effect_sd", [10, 30])
@pytest.mark.parametrize(
    ("list_sizes", "item_count", "design"),
    [
        ((6, 6), 40, "counterbalanced"),
        ((20, 20), 120, "counterbalanced"),
        ((25, 5), 80, "counterbalanced"),
        ((10, 8, 6, 4), 120, "counterbalanced"),
        ((10, 9, 20, 0), 120, "counterbalanced"),
        ((24,), 60, "between items"),
        ((16, 10), 60, "between participants"),
    ],
)
def test_interval_covers_the_true_effect_in_each_design(list_sizes, item_count, design, participant_effect_sd):
    assert 0.93 <= measure_coverage(1500, list_sizes, item_count, participant_effect_sd, design) <= 0.97


@pytest.mark.parametrize("list_sizes", [(20, 3), (9, 1), (7, 2, 4), (8, 3, 12, 0)])
def test_item_and_participant_differences_do_not_bias_unequal_lists(list_sizes):
    """The estimator is linear, so it is unbiased if it is exact without noise."""
    times, conditions, *labels = simulate_study(np.random.default_rng(1), list_sizes, 24, 0, noise=0)
    trial_mean_difference = np.nanmean(times[conditions == 1]) - np.nanmean(times[conditions == 0])
    assert abs(trial_mean_difference - TRUE_EFFECT) > 1
    assert estimate_effect(times, conditions, *labels).estimate == pytest.approx(TRUE_EFFECT)


def test_weights_reproduce_the_estimate():
    times, *design = simulate_study(np.random.default_rng(0), (5, 3), 20, 10)
    effect = estimate_effect(times, *design)
    assert effect.weights @ np.nan_to_num(times) == pytest.approx(effect.estimate)
    assert effect.interval_over == "participants and items"


@pytest.mark.parametrize("factor", ["items", "participants"])
@pytest.mark.parametrize("is_paired", [True, False])
def test_one_factor_gives_the_t_interval(factor, is_paired):
    rng = np.random.default_rng(0)
    condition = rng.normal(600, 20, 12)
    control = rng.normal(630, 50, 12 if is_paired else 7)
    is_control = np.arange(12 + len(control)) >= 12
    labels = {"participants": np.zeros(len(is_control)), "items": np.zeros(len(is_control))}
    labels[factor] = np.arange(len(is_control)) % (12 if is_paired else 100)
    effect = estimate_effect(np.concatenate([condition, control]), is_control, **labels)
    expected = (
        stats.ttest_rel(control, condition) if is_paired else stats.ttest_ind(control, condition, equal_var=False)
    )
    assert (effect.ci_low, effect.ci_high) == pytest.approx(expected.confidence_interval())
    assert effect.interval_over == factor


def test_one_participant_per_condition_gives_no_interval():
    effect = estimate_effect(*simulate_study(np.random.default_rng(0), (1, 1), 20, 10, "between participants"))
    assert np.isfinite(effect.estimate)
    assert np.isnan(effect.ci_low)


def test_condition_without_usable_trials_gives_no_estimate():
    effect = estimate_effect(np.array([500, np.nan]), np.array([True, False]), np.zeros(2), np.zeros(2))
    assert np.isnan(effect.estimate)


def test_further_conditions_narrow_the_interval_if_a_list_is_missing():
    study = simulate_study(np.random.default_rng(0), (10, 10, 0), 60, 10, noise=0.2)
    joint = estimate_effect(*study)
    pair_only = estimate_effect(*(array[study[1] < 2] for array in study))
    assert joint.se < pair_only.se
    assert all(effect.ci_low < TRUE_EFFECT < effect.ci_high for effect in (joint, pair_only))


def test_large_study_takes_seconds_at_most():
    study = simulate_study(np.random.default_rng(0), (500, 500), 200, 30)
    start = time.process_time()
    effect = estimate_effect(*study)
    assert time.process_time() - start < 5
    assert effect.estimate == pytest.approx(TRUE_EFFECT, abs=5)
