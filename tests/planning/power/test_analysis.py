"""Contrasts, effects, sample sizes and the command."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scm
from scm.models.effect_errors import load_effect_errors

SD = {"residual": 100, "item": 40, "participant_slope": 20, "item_slope": 10, "participant_group_slope": 30}
SETTINGS = {"participants": 24, "effect": 15, "sd": SD, "lost_trials": 0}
GROUPS = ("rare", "common")
EXPERIMENT = """
stimuli: [table, chair, house, water, light, plant]
primes: {identity: identity, unrelated: unrelated}
soa: 50
"""


def compute_grid(stimuli, **settings):
    return scm.power(stimuli=stimuli, **SETTINGS | settings).power


def test_two_condition_power_matches_westfall_formula(create_stimuli):
    """Uses large slope SDs. Westfall's slope variances are those of half the effect."""
    row = compute_grid(create_stimuli(48), effect=40, sd=SD | {"participant_slope": 60, "item_slope": 80}).iloc[0]
    noncentrality = 40 / (2 * np.sqrt(100**2 / (24 * 48) + 40**2 / 48 + 30**2 / 24))
    # Variance of the effect: 34.7 residual + 150 participant + 133.3 item.
    df = 318**2 / (184.7**2 / 23 + 168**2 / 47 + 34.7**2 / (23 * 47))
    expected = stats.nct.sf(stats.t.isf(0.025, df), df, [noncentrality, -noncentrality]).sum()
    assert row["se"] == pytest.approx(40 / noncentrality)
    assert row["power"] == pytest.approx(expected, abs=0.002)
    assert row["ci_low"] == pytest.approx(row["power"]) == row["ci_high"]


@pytest.mark.parametrize(
    ("conditions", "settings", "trials_per_cell"),
    [
        (("a", "b", "c", "unrelated"), {}, 24 * 48 / 4),
        (("a", "unrelated"), {"soa": [33, 50, 67]}, 24 * 48 / 6),
        (("a", "unrelated"), {"lost_trials": "25%"}, 24 * 48 / 2 * 0.75),
        (("a", "b", "unrelated"), {"counterbalance": False}, 24 * 48),
    ],
)
def test_residual_variance_depends_on_the_trials_per_cell(create_stimuli, conditions, settings, trials_per_cell):
    table = compute_grid(create_stimuli(12, conditions), items=48, **settings)
    assert len(table) == (len(conditions) - 1) * len(settings.get("soa", [55]))
    assert np.allclose(table["se"] ** 2, 2 * 100**2 / trials_per_cell + 20**2 / 24 + 10**2 / 48)


def test_between_item_conditions_include_item_variance(create_stimuli):
    stimuli = create_stimuli(48, ()).assign(prime="zzzzz", condition=["a"] * 16 + ["unrelated"] * 32)
    expected = (100**2 / 24 + 40**2) * (1 / 16 + 1 / 32) + 20**2 / 24
    assert compute_grid(stimuli)["se"].item() ** 2 == pytest.approx(expected)


def test_unprimed_control_is_shared_by_the_soas(create_stimuli):
    stimuli = create_stimuli(48, ("a", "b", "control"))
    stimuli["soa"] = stimuli["condition"].map({"a": 33, "b": 50, "control": 0})
    table = compute_grid(stimuli.assign(prime=stimuli["prime"].where(stimuli["soa"] > 0, "")))
    assert table["soa"].tolist() == [33, 50]
    assert np.allclose(table["se"] ** 2, 2 * 100**2 / (24 * 16) + 20**2 / 24 + 10**2 / 48)


def test_groups_yield_pooled_simple_and_interaction_contrasts(create_stimuli):
    table = compute_grid(create_stimuli(48, groups=GROUPS), effect={"related": {"rare": 30, "Common": 10}})
    assert table["group"].tolist() == ["all", "rare", "common", "rare - common"]
    assert table["effect"].tolist() == pytest.approx([20, 30, 10, 20])
    pooled = 4 * 100**2 / (24 * 48) + 10**2 / 48
    assert np.allclose(table["se"] ** 2, pooled * np.array([1, 2, 2, 4]) + 20**2 / 24)


@pytest.mark.parametrize("column", ["group", "condition"])
def test_unprimed_groups_yield_time_difference_contrast(create_stimuli, column):
    stimuli = create_stimuli(48, (), GROUPS).rename(columns={"group": column})
    table = compute_grid(stimuli, effect={"rare": 650, "common": 610})
    assert table[["test", "group", "effect"]].values.tolist() == [["time_difference", "rare - common", 40]]
    assert table["se"].item() ** 2 == pytest.approx((100**2 / 24 + 40**2) * 4 / 48 + 30**2 / 24)


def test_specified_effects_apply_by_condition_soa_and_difference(create_stimuli):
    stimuli = create_stimuli(12, ("a", "b", "unrelated"))
    assert compute_grid(stimuli, soa=[33, 50], effect={"a": {33: 5, 50: 9}, "b": -7})["effect"].tolist() == [
        5,
        -7,
        9,
        -7,
    ]
    grouped = create_stimuli(12, groups=GROUPS)
    assert compute_grid(grouped)["effect"].tolist() == [15, 15, 15, 0]
    assert compute_grid(grouped, group_difference=8)["effect"].tolist() == [15, 15, 15, 8]


def test_nonwords_are_analyzed_separately_with_nonword_defaults(create_stimuli):
    words = create_stimuli(12)
    stimuli = pd.concat([words, words.head(16).assign(target=words["target"] + "qx")])
    default, nonwords = (scm.power(stimuli=stimuli, effect=15, lexicality=name) for name in (None, "nonword"))
    pd.testing.assert_frame_equal(default.power, scm.power(stimuli=words, effect=15).power)
    assert (nonwords.settings["items"], nonwords.variance["sd"][0]) == ([8], 157.2)


@pytest.mark.parametrize("alpha", [0.05, 0.005])
def test_zero_effect_gives_alpha(create_stimuli, alpha):
    analysis = scm.power(stimuli=create_stimuli(12), effect=0, alpha=alpha)
    assert np.allclose(analysis.power[["power", "ci_low", "ci_high"]], alpha)
    assert analysis.sample_size["participants"].isna().all()
    assert not analysis.sample_size["smallest"].any()


def test_sample_size_is_smallest_list_multiple_with_target_power(create_stimuli):
    stimuli, items = create_stimuli(12, ("a", "b", "unrelated")), [3, 60, 240]
    analysis = scm.power(stimuli=stimuli, effect=15, items=items, participants=range(3, 400, 3), target_power=0.9)
    sufficient = analysis.power.query("condition == 'a' and power >= 0.9").groupby("items")["participants"].min()
    sample_size = analysis.sample_size.query("condition == 'a'").set_index("items")
    assert sample_size["participants"].dropna().to_dict() == sufficient.to_dict()
    assert sample_size.index[sample_size["smallest"]].tolist() == [(sufficient * sufficient.index).idxmin()]
    assert (analysis.curve.query("items > 3").groupby(["condition", "items"])["power"].diff().dropna() > -1e-9).all()
    assert analysis.power.eval("ci_low <= power <= ci_high").all()


def test_predicted_effect_matches_simulate_and_is_reduced_by_effect_error(write):
    rmse = load_effect_errors()["ltrs"].rmse
    experiment = write("experiment.yaml", EXPERIMENT + "model: ltrs")
    effect = scm.simulate(experiment).priming["effect"].item()
    table = scm.power(experiment=experiment, items=20).power
    assert np.allclose(table[["effect", "effect_reduced"]], [effect, effect - rmse])
    expected = scm.power(experiment=experiment, items=20, effect=effect - rmse).power
    assert np.allclose(table["power_reduced"], expected["power"])
    assert "power_reduced" not in expected


def test_predicted_effects_have_the_intervals_of_simulate(cli, write):
    rows = [
        "clean,cleaner,widowed,derived",
        "hunt,hunter,cloudy,derived",
        "able,axle,door,form",
        "salad,ballad,minute,form",
    ]
    write("stimuli.csv", "\n".join(["target,related,unrelated,group", *rows]))
    experiment = {"stimuli": "stimuli.csv", "by": "group", "model": "scm_rt"}
    columns = ["prediction_low", "prediction_high"]
    expected = scm.simulate(experiment).priming.set_index("group")
    analysis = scm.power(experiment=experiment, items=40, participants=20)
    for table in (analysis.power, analysis.sample_size):
        table = table.set_index("group")
        assert np.allclose(table.loc[expected.index, columns], expected[columns])
        assert table.loc["derived - form", "prime_kind"] == "shared_stem - word_form"
        margins = table["prediction_high"] - table["effect"]
        assert margins["derived - form"] == pytest.approx(np.hypot(margins["derived"], margins["form"]))
    assert "80% prediction interval" in cli("power", write("plan.yaml", f"experiment: {experiment}")).output
    assert "prediction_low" not in scm.power(experiment=experiment, items=40, effect=20).power


def test_model_in_cycles_falls_back_to_scm_rt(write, caplog):
    experiment = write("experiment.yaml", EXPERIMENT + "model: scm")
    analysis, simulation = scm.power(experiment=experiment), scm.simulate(experiment, model="scm_rt")
    assert np.allclose(analysis.power["effect"], simulation.priming["effect"].item())
    assert np.allclose(analysis.power.eval("effect - effect_reduced"), load_effect_errors()["scm_rt"].rmse)
    assert "The model scm cannot predict these effects in ms, so scm_rt does." in caplog.text


def test_scm_rt_predicts_the_time_difference_of_unprimed_groups():
    stimuli = pd.DataFrame({"target": ["vixen", "abbot", "house", "water"], "group": np.repeat(GROUPS, 2)})
    times = scm.simulate(stimuli, model="scm_rt").trials.groupby("group")["rt"].mean()
    assert times["rare"] > times["common"]
    assert np.allclose(scm.power(stimuli=stimuli, model="ltrs").power["effect"], times["rare"] - times["common"])


def test_same_different_task_uses_the_same_trials(create_stimuli):
    stimuli = create_stimuli(12)
    stimuli["reference"] = stimuli["target"].where(stimuli.index < 16, "zebra")
    table = compute_grid(stimuli, task="same_different", model="scm_rt")
    pd.testing.assert_frame_equal(table, compute_grid(create_stimuli(8)))


@pytest.mark.parametrize(("effect", "expected"), [(-15, -5), (4, 0)])
def test_effect_error_moves_the_effect_toward_zero(create_stimuli, effect, expected):
    assert compute_grid(create_stimuli(12), effect=effect, effect_error=10)["effect_reduced"].item() == expected


def test_command_writes_tables_and_figure(cli, write, tmp_path, create_stimuli, sample_trials):
    write("study/experiment.yaml", EXPERIMENT)
    pilot = sample_trials(create_stimuli(20), 6, SD, np.random.default_rng(1))
    for participant, trials in pilot.groupby("participant"):
        write(f"study/pilot/{participant}.csv", trials.to_csv(index=False))
    keys = "experiment: experiment.yaml\nparticipants: [20, 40, 80]\nitems: [60, 120]\neffect: 40\npilot: pilot/\n"
    spec = write("study/plan.yaml", keys + "effect_error: 5\ntarget_power: 0.8")
    assert "Smallest design with 80% power:\n  identity vs unrelated (40.0 ms): " in cli("power", spec).output
    output_directory = tmp_path / "results" / "plan"
    table = pd.read_csv(output_directory / "power.csv")
    assert {"condition", "control", "participants", "items", "effect", "power", "ci_low", "ci_high"} <= set(table)
    assert len(table) == 6
    assert (output_directory / "power.png").read_bytes().startswith(b"\x89PNG")
    assert len(json.loads((output_directory / "run.json").read_text())["inputs"]) == 8
    scm.power(spec).save(tmp_path / "python")
    assert (tmp_path / "python" / "power.csv").read_bytes() == (output_directory / "power.csv").read_bytes()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"participants": "[1, 20]"}, "participants: should be greater than or equal to 2"),
        ({"participants": "[]"}, "participants: give at least one number"),
        ({"items": "20.5"}, "items: should be a valid integer"),
        ({"items": "[2]", "by": "group", "stimuli": "groups.csv"}, "leave no degrees of freedom"),
        ({"items": list(range(2, 1500))}, "the limit is 50,000"),
        ({"target_power": "80"}, "target_power: should be less than 1"),
        ({"target_power": "0.01"}, "greater than alpha"),
        ({"lost_trials": "1"}, "lost_trials"),
        ({"efect": "3"}, "Did you mean 'effect'?"),
        ({"effect": "large"}, "effect: should be a valid number"),
        ({"effect": "[10, 20]"}, "effect: should be a valid number"),
        ({"effect": "{identity: nan}"}, "effect.identity: should be a finite number"),
        ({"effect": "{identiy: 3}"}, "Did you mean 'identity'?"),
        ({"effect": "{unrelated: 0}"}, "no value for the condition 'identity'"),
        ({"effect": "{identity: 600, unrelated: 630}"}, "'unrelated' is the control"),
        ({"effect": "{identity: 3, 50: 4}"}, "not a mixture"),
        ({"group_difference": "5"}, "compares no groups"),
        ({"sd": "{residual: 0}"}, "sd.residual"),
        ({"lexicality": "nonword"}, "no trials with lexicality 'nonword'"),
        ({"primes": "{identity: identity}"}, "has no contrast"),
        ({"experiment": ""}, "experiment is required"),
        ({"experiment": "missing.yaml"}, "missing.yaml"),
        ({"pilot": "missing.csv"}, "missing.csv"),
        ({"pilot": "[a.csv, b.csv]"}, "one file or directory"),
        ({"pilot": "means.csv"}, "should hold single trials"),
        ({"pilot": "single.csv"}, "no residual variance can be estimated"),
    ],
)
def test_invalid_input_prints_one_error_without_output(cli, write, tmp_path, keys, message):
    write("experiment.yaml", EXPERIMENT)
    write("groups.csv", "target,group\ntable,a\nchair,a\nhouse,b\nwater,b\n")
    write("means.csv", "target,rt\ntable,600\nchair,620\n")
    write("single.csv", "participant,target,rt,correct\n1,table,600,1\n1,chair,620,1\n")
    keys = {"experiment": "experiment.yaml", "effect": 12} | keys
    output = cli(
        "power", write("plan.yaml", "".join(f"{key}: {value}\n" for key, value in keys.items())), status=2
    ).output
    assert message in output
    assert output.count("Error:") == 1
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_standard_error_equals_sd_of_simulated_effects(create_stimuli, sample_trials):
    """Three conditions at two SOAs: a Latin square of six cells."""
    stimuli, rng = create_stimuli(24, ("a", "b", "unrelated")), np.random.default_rng(1)
    rows, sd = stimuli.merge(pd.DataFrame({"soa": [33, 50]}), "cross"), SD | {"participant_slope": 60, "item_slope": 80}
    means = [sample_trials(rows, 12, sd, rng).groupby(["condition", "soa"])["rt"].mean() for _ in range(300)]
    # Every difference between two of the cells has the same variance.
    simulated = np.sqrt(2 * np.var(means, axis=1, ddof=1).mean())
    assert np.allclose(compute_grid(stimuli, soa=[33, 50], participants=12, sd=sd)["se"], simulated, rtol=0.05)
