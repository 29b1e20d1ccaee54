"""Small pilots, untested predictions, effects of groups, and settings without effect. All inputs are synthetic."""

import numpy as np
import pytest

import scm

DEFAULT_SD = {"residual": 139, "item": 38.6, "participant_slope": 11.8, "item_slope": 6.8}
EXPERIMENT = {"stimuli": ["table", "chair", "house", "water"], "primes": {"same": "identity", "unrelated": "unrelated"}}


def test_small_pilots_give_sample_sizes_near_the_true_one(create_stimuli, sample_trials):
    settings = {"stimuli": create_stimuli(80), "effect": 20, "participants": 40, "lost_trials": 0}
    expected = scm.power(**settings, sd=DEFAULT_SD).sample_size["participants"].item()
    rng = np.random.default_rng(1)
    for _ in range(8):
        pilot = sample_trials(settings["stimuli"], 6, DEFAULT_SD, rng)
        row = scm.power(**settings, pilot=pilot).sample_size.iloc[0]
        assert expected / 2 <= row["participants"] <= expected * 2
        assert row["participants_low"] < row["participants"] < row["participants_high"]
        assert row["participants_low"] <= expected <= row["participants_high"]


def test_large_pilot_outweighs_the_defaults(create_stimuli, sample_trials):
    stimuli = create_stimuli(120)
    sd = {"residual": 80, "item": 60, "participant_slope": 40, "item_slope": 45}
    pilot = sample_trials(stimuli, 80, sd, np.random.default_rng(1))
    estimates = scm.power(stimuli=stimuli, effect=20, pilot=pilot).variance.set_index("component")["sd"]
    assert estimates[list(sd)].to_dict() == pytest.approx(sd, rel=0.2)


@pytest.mark.parametrize(
    "settings", [{"soa": 200}, {"soa": [50, 120]}, {"soa": 150, "mask": 100}, {"soa": 150, "blank": 100}]
)
def test_untested_prediction_requires_an_effect(settings):
    with pytest.raises(scm.InputError, match=r"not tested against people.*`effect: 20`"):
        scm.power(experiment=EXPERIMENT | settings)
    assert not scm.power(experiment=EXPERIMENT | settings, effect=20).power["untested"].any()


def test_priming_in_an_untested_language_is_marked(caplog):
    analysis = scm.power(experiment=EXPERIMENT | {"stimuli": ["table", "chien", "route"], "vocabulary": "french"})
    assert set(analysis.sample_size["untested"]) == {"language"}
    assert "not tested against people" in caplog.text


def test_one_effect_for_all_groups_implies_no_difference(cli, write, create_stimuli):
    write("list.csv", create_stimuli(12, groups=("rare", "common")).to_csv(index=False))
    output = cli("power", write("plan.yaml", "stimuli: list.csv\neffect: {related: 25}")).output
    assert "rare - common (0.0 ms): the groups' effects are equal" in output
    assert "95% interval" in output


def test_one_effect_is_the_difference_of_two_unprimed_groups_only(create_stimuli):
    assert set(scm.power(stimuli=create_stimuli(12, (), ("a", "b")), effect=25).power["effect"]) == {25}
    stimuli = create_stimuli(12, (), ("a", "b", "c"))
    with pytest.raises(scm.InputError, match="3 groups cannot all differ by 25 ms"):
        scm.power(stimuli=stimuli, effect=25)
    assert set(scm.power(stimuli=stimuli, group_difference=25).power["effect"]) == {25}
    with pytest.raises(scm.InputError, match="`effect` has no effect beside `group_difference`"):
        scm.power(stimuli=stimuli, effect=25, group_difference=10)


@pytest.mark.parametrize(
    ("in_experiment", "in_plan", "list_count"), [(None, None, 2), (False, None, 1), (False, True, 2), (True, False, 1)]
)
def test_counterbalance_comes_from_the_plan_or_else_the_experiment(in_experiment, in_plan, list_count):
    analysis = scm.power(experiment=EXPERIMENT | {"counterbalance": in_experiment}, counterbalance=in_plan, effect=20)
    assert analysis.settings["lists"] == list_count


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"effect": 20, "sd": {"item": 80}}, "sd"),
        ({"effect": 20, "parameters": {"power": 3}}, "parameters"),
        ({"model": "ltrs", "sandwich": True}, "sandwich"),
    ],
)
def test_setting_without_effect_is_rejected(settings, key):
    with pytest.raises(scm.InputError, match=f"`{key}` has no effect"):
        scm.power(experiment=EXPERIMENT, **settings)
