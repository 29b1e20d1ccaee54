"""Effects and noise ceilings on synthetic trials whose participants differ widely in speed."""

import numpy as np
import pandas as pd
import pytest

import scm
from scm.stats.ceiling import compute_noise_ceiling


def build_counterbalanced_trials(means, list_sizes):
    """Give each participant one of two conditions for each target, with that item's mean time plus a speed."""
    means = means[means["condition"].isin(["identity", "unrelated"])]
    participants = pd.DataFrame({"list": np.repeat([0, 1], list_sizes)}).reset_index(names="participant")
    trials = means.assign(item=pd.factorize(means["target"])[0]).merge(participants, how="cross")
    trials = trials[(trials["item"] + trials["list"]) % 2 == (trials["condition"] == "identity")]
    trials = trials.assign(rt=trials["rt"] + 25 * trials["participant"] + 60 * (trials["item"] % 2), correct=1)
    return trials.drop(columns=["item", "list"])


def test_unequal_lists_bias_neither_people_nor_the_model(simulate_means, vocabulary):
    means = simulate_means("scm")
    trials = build_counterbalanced_trials(means, (9, 2))
    settings = {"model": "scm", "vocabulary": vocabulary}
    selection = "level == 'priming' and condition == 'identity'"
    expected = scm.compare(means, **settings).predictions.query(selection)[["observed", "predicted"]]
    actual = scm.compare(trials, outlier_sd=0, **settings).predictions.query(selection)[["observed", "predicted"]]
    assert actual.to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("kind", ["trials", "means", "effects"])
def test_interval_widens_when_participants_differ_in_their_effect(simulate_means, vocabulary, kind):
    rows = simulate_means("ltrs").query("condition in ['identity', 'unrelated']")
    rows = rows.merge(pd.DataFrame({"participant": range(10)}), how="cross")
    rows["rt"] -= (rows["condition"] == "identity") * np.where(rows["participant"] % 2, 30, -30)
    if kind == "means":
        rows = rows.groupby(["participant", "condition", "soa"], as_index=False)["rt"].mean()
    elif kind == "effects":
        rows = rows.query("condition == 'identity'").assign(effect=lambda table: 600 - table.pop("rt"))
    settings = (
        {"vocabulary": "davis2010", "columns": {"target": "none"}} if kind == "means" else {"vocabulary": vocabulary}
    )
    effect = scm.compare(rows, model="ltrs", **settings).effects.iloc[0]
    margin_over_participants = 2.262 * 10  # t(9) times the standard error
    assert effect["observed_high"] - effect["observed"] == pytest.approx(margin_over_participants, rel=0.03)
    assert effect["interval_over"].startswith("participants")


def simulate_nested_trials(items, speed_sd):
    """Four groups of four participants, each with its own quarter of the items."""
    rng = np.random.default_rng(0)
    trials = items[["target", "rt"]].assign(list=np.arange(len(items)) % 4)
    trials = trials.merge(pd.DataFrame({"participant": range(16), "list": np.arange(16) % 4})).drop(columns="list")
    speeds = speed_sd * rng.uniform(0, 12**0.5, 16)
    return trials.assign(rt=trials["rt"] + speeds[trials["participant"]] + rng.normal(0, 60, len(trials)), correct=1)


@pytest.mark.parametrize("speed_sd", [0, 200])
def test_ceiling_from_trials_is_independent_of_participant_speeds(items, vocabulary, speed_sd):
    scores = scm.compare(simulate_nested_trials(items, speed_sd), model="frequency", vocabulary=vocabulary).scores
    expected = np.sqrt(items["rt"].var() / (items["rt"].var() + 60**2 / 4))
    assert scores.query("measure == 'rt'")["ceiling"].item() == pytest.approx(expected, abs=0.03)


def test_item_sds_of_a_small_study_give_only_a_lower_bound(items, vocabulary):
    scores = scm.compare(items, model="frequency", vocabulary=vocabulary).scores
    assert scores[["ceiling", "ceiling_lower_bound"]].notna().to_numpy().tolist() == [[False, True]]


def test_ceiling_of_correlate_is_independent_of_participant_speeds():
    rng = np.random.default_rng(0)
    times = rng.normal(600, 40, 50) + rng.normal(0, 40, (12, 50))
    times[rng.random(times.shape) < 0.5] = np.nan
    assert compute_noise_ceiling(times + rng.uniform(0, 500, (12, 1))) == pytest.approx(compute_noise_ceiling(times))
