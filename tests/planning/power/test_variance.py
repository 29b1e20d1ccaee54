"""Variance components: the estimator, the shipped defaults, and pilots."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from wordfreq import zipf_frequency

import scm
from scm.planning.power.analysis import load_power_plan
from scm.planning.power.variance import DEFAULT_LOST_TRIALS, DEFAULT_SDS, estimate_pilot_variance, get_default_variance

SD = {"residual": 100, "item": 40, "participant_slope": 30, "item_slope": 45, "participant_group_slope": 35}
# lme4 1.1-31, lmer(rt ~ cell + (1 + related || participant) + (1 + related || target)), with related = +-0.5:
# the SDs of the residual, participants, items, participants' slopes and items' slopes.
LME4_SDS = {"angele_exp1": [139.0, 75.9, 38.5, 11.8, 9.1], "viviani_italian": [119.8, 63.7, 53.3, 13.4, 32.9]}


def estimate_sds(trials):
    return {name: np.sqrt(interval) for name, interval in estimate_pilot_variance(trials, "pilot").items()}


def test_balanced_estimates_equal_those_from_anova_mean_squares():
    rng = np.random.default_rng(1)
    shapes = [(8, 10, 2), (8, 1, 1), (1, 10, 1), (8, 1, 2), (1, 10, 2)]
    times = sum(rng.normal(0, 50, shape) for shape in shapes)
    index = pd.MultiIndex.from_product(map(range, times.shape), names=["participant", "target", "condition"])
    variances = estimate_pilot_variance(pd.DataFrame({"rt": times.ravel()}, index).reset_index(), "pilot")

    def sum_interaction_squares(table):
        return np.square(table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()).sum()

    effects = times[..., 0] - times[..., 1]
    residual = (2 * sum_interaction_squares(times.mean(2)) + sum_interaction_squares(effects) / 2) / (2 * 7 * 9)
    assert {name: interval.estimate for name, interval in variances.items()} == pytest.approx(
        {
            "residual": residual,
            "participant": times.mean((1, 2)).var(ddof=1) - residual / 20,
            "item": times.mean((0, 2)).var(ddof=1) - residual / 16,
            "participant_slope": effects.mean(1).var(ddof=1) - 2 * residual / 10,
            "item_slope": effects.mean(0).var(ddof=1) - 2 * residual / 8,
        }
    )


def test_estimates_recover_synthetic_components(create_stimuli, sample_trials):
    stimuli = create_stimuli(90, ("a", "b", "unrelated"), ("rare", "common"))
    trials = sample_trials(stimuli, 90, SD, np.random.default_rng(1), 0.2).query("correct == 1")
    sds = estimate_sds(trials.assign(rt=trials["rt"] + 200 * (trials["group"] == "rare")))
    assert {name: sds[name][0] for name in SD} == pytest.approx(SD, rel=0.25)
    assert sds["residual"][0] == pytest.approx(100, rel=0.03)


def test_zero_slopes_give_nonnegative_estimates_and_open_intervals(create_stimuli, sample_trials):
    rng, sd = np.random.default_rng(1), {"residual": 100, "item": 40}
    estimates = [estimate_sds(sample_trials(create_stimuli(20), 8, sd, rng)) for _ in range(4)]
    slopes = np.array([sds[name] for sds in estimates for name in ("participant_slope", "item_slope")])
    assert slopes[:, 0].min() == 0
    assert (slopes[:, 1] <= slopes[:, 0]).all()
    assert (slopes[:, 2] > slopes[:, 0] + 10).all()


@pytest.mark.parametrize("lexicality", ["word", "nonword"])
def test_default_sds_equal_angele_estimates(angele_trials, lexicality):
    trials = angele_trials[angele_trials["lexicality"] == lexicality]
    assert 1 - trials["usable"].mean() == pytest.approx(DEFAULT_LOST_TRIALS[lexicality], abs=5e-4)
    sds = estimate_sds(trials[trials["usable"]])
    if lexicality == "word":
        zipf = trials["target"].map({target: zipf_frequency(target, "en") for target in trials["target"].unique()})
        sds = estimate_sds(trials.assign(group=zipf > zipf.median())[trials["usable"]]) | sds
    assert len(sds) == 5 + (lexicality == "word")
    for name, estimate in sds.items():
        assert estimate == pytest.approx(DEFAULT_SDS[lexicality][name], abs=0.051), name


def test_pilot_overrides_identifiable_components(create_stimuli, sample_trials, caplog):
    stimuli = create_stimuli(40, (), ("rare", "common"))
    pilot = sample_trials(stimuli, 12, SD, np.random.default_rng(1), 0.2)
    pilot["rt"] += 300 * (pilot["group"] == "rare")
    # The groups come from the experiment where the pilot has no such column.
    analysis = scm.power(
        stimuli=create_stimuli(40, groups=("rare", "common")), effect=20, pilot=pilot.drop(columns="group")
    )
    variance = analysis.variance.set_index("component")
    assert variance.index[variance["source"] != "pilot"].tolist() == ["participant_slope", "item_slope"]
    assert variance.loc["item", "sd"] == pytest.approx(40, abs=12)
    assert analysis.settings["lost_trials"] == pytest.approx(1 - pilot["correct"].mean())
    assert "does not identify participant_slope, item_slope" in caplog.text


def test_pilot_ignores_nonwords_lapses_and_guessing_participants(create_stimuli, sample_trials):
    stimuli, rng = create_stimuli(20), np.random.default_rng(1)
    pilot = sample_trials(stimuli, 8, SD, rng)
    extra_rows = [
        pilot.assign(target=pilot["target"] + "qx", rt=rng.normal(1200, 300, len(pilot))),
        pilot.query("participant == 0").assign(participant=99, correct=[0, 1] * 10),
        pilot.head(1).assign(rt=60_000),
    ]
    baseline, contaminated = (
        scm.power(stimuli=stimuli, effect=20, pilot=rows) for rows in (pilot, pd.concat([pilot, *extra_rows]))
    )
    pd.testing.assert_frame_equal(baseline.variance, contaminated.variance)
    assert contaminated.settings["lost_trials"] == pytest.approx(1 / 161)


def test_pilot_time_limits_count_as_lost_trials(create_stimuli, sample_trials):
    stimuli = create_stimuli(20)
    pilot = sample_trials(stimuli, 8, SD, np.random.default_rng(1))
    analysis = scm.power(stimuli=stimuli, effect=20, pilot={"source": pilot, "max_rt": 1000})
    assert analysis.settings["lost_trials"] == pytest.approx((pilot["rt"] > 1000).mean())


@pytest.mark.slow
def test_power_interval_covers_the_true_power(create_stimuli, sample_trials):
    stimuli, rng = create_stimuli(40), np.random.default_rng(1)
    sd = {"residual": 139, "item": 37.6, "participant_slope": 11.8, "item_slope": 6.8}
    settings = {"stimuli": stimuli, "effect": 12, "participants": 40, "items": 120, "lost_trials": 0}
    plan = load_power_plan(settings, sd=sd)
    true_power = plan.run().power["power"][0]
    defaults = get_default_variance("word")
    rows = []
    for _ in range(100):
        variances = estimate_pilot_variance(sample_trials(stimuli, 12, sd, rng), "pilot", defaults)
        rows.append(replace(plan, variance=plan.variance.override(variances, "pilot", None)).run().power)
    table = pd.concat(rows)
    coverage = ((table["ci_low"] <= true_power) & (true_power <= table["ci_high"])).mean()
    print(f"\ntrue {true_power:.1%}, coverage {coverage:.1%}\n{table[['power', 'ci_low', 'ci_high']].describe()}")
    assert coverage > 0.92
    assert table["ci_low"].min() > 0.1
    assert table["ci_high"].max() < 0.95


@pytest.mark.parametrize("study", LME4_SDS)
def test_estimates_agree_with_lme4(reference, study):
    trials = pd.read_csv(reference / "priming" / f"{study}.csv").rename(columns={"prime_duration": "soa"})
    sds = estimate_sds(trials.query("included == 1 and correct == 1 and lexicality == 'word' and 250 <= rt <= 1800"))
    assert [sd[0] for sd in sds.values()] == pytest.approx(LME4_SDS[study], abs=2.5)


def test_pilot_conditions_ignore_letter_case(create_stimuli, sample_trials):
    stimuli = create_stimuli(10)
    pilot = sample_trials(stimuli, 6, SD, np.random.default_rng(1))
    mixed_case_pilot = pilot.assign(
        condition=pilot["condition"].mask(pilot.index % 3 == 0, pilot["condition"].str.upper())
    )
    pd.testing.assert_frame_equal(
        *(scm.power(stimuli=stimuli, effect=20, pilot=rows).power for rows in (pilot, mixed_case_pilot))
    )
