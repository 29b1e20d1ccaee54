"""A setting that cannot change the results is rejected. All inputs are synthetic."""

import pandas as pd
import pytest

import scm

UNPRIMED = {"stimuli": ["judge", "chair"]}
PRIMED = UNPRIMED | {"primes": {"transposed": "12435", "unrelated": "unrelated"}}


@pytest.mark.parametrize(
    ("experiment", "key"),
    [
        (PRIMED | {"model": "scm_rt", "counterbalance": True}, "counterbalance"),
        (UNPRIMED | {"keep_consonant_vowel": True}, "keep_consonant_vowel"),
        (UNPRIMED | {"primes": {"transposed": "12435"}, "keep_consonant_vowel": True}, "keep_consonant_vowel"),
        (UNPRIMED | {"allow_word_primes": True}, "allow_word_primes"),
        (UNPRIMED | {"sheet": "Items"}, "sheet"),
        ({"stimuli": "list.csv", "sheet": "Items"}, "sheet"),
        (UNPRIMED | {"model": "scm_rt", "letter_similarity": "none"}, "letter_similarity"),
        (PRIMED | {"model": "ltrs", "sandwich": True}, "sandwich"),
        (PRIMED | {"model": "seriol", "mask": 10}, "mask"),
        (PRIMED | {"model": "scm_rt", "parameters": {"same_different_drift": 2}}, "same_different_drift"),
        (PRIMED | {"model": "scm_rt", "parameters": {"item_drift_share": 0.5}}, "item_drift_share"),
    ],
)
def test_simulate_rejects_the_setting(cli, write, experiment, key):
    write("list.csv", "target\njudge\n")
    with pytest.raises(scm.InputError, match=f"`{key}` has no effect"):
        scm.simulate(experiment)


def test_explicit_defaults_are_accepted():
    defaults = {"counterbalance": False, "keep_consonant_vowel": False, "allow_word_primes": False, "sandwich": False}
    defaults |= {"letter_similarity": "visual", "parameters": {"same_different_drift": 3}}
    pd.testing.assert_frame_equal(*(scm.simulate(UNPRIMED | keys, model="scm_rt").trials for keys in ({}, defaults)))


@pytest.mark.parametrize("task", ["lexical_decision", "same_different"])
def test_parameters_declared_unused_change_no_prediction(task):
    rows = pd.DataFrame({"target": ["judge", "jugde", "chair"], "prime": "judge", "condition": "a"})
    rows = rows.assign(reference=["judge", "jugde", "table"]) if task == "same_different" else rows
    design = scm.simulate(rows, model="scm_rt", task=task).design
    changes = dict.fromkeys(design.model.list_unused_parameters(design.task, is_sampled=False), 0.25)
    models = (design.model, design.model.with_parameters(changes))
    pd.testing.assert_frame_equal(*(model.predict(design.trials, design.task).to_frame() for model in models))


def test_seed_override_needs_something_random(cli, write):
    experiment = write("experiment.yaml", "stimuli: [judge]\nseed: 5")
    cli("simulate", experiment)
    assert "`seed` has no effect" in cli("simulate", experiment, "--set", "seed=2", status=2).output


@pytest.mark.parametrize("assignment", ["participants=5", "seed=2", "control=primed"])
def test_trace_rejects_settings_of_whole_experiments(cli, assignment):
    output = cli("trace", "judge", "--prime", "jugde", "--model", "scm_rt", "--set", assignment, status=2).output
    assert "has no effect" in output


@pytest.mark.parametrize(
    ("experiment", "grid", "key"),
    [
        (UNPRIMED, {"seed": [1, 2], "mu": [0.6, 0.7]}, "seed"),
        (PRIMED | {"model": "seriol"}, {"soa": [33, 50]}, "soa"),
        (PRIMED | {"model": "scm_rt"}, {"same_different_drift": [1, 2]}, "same_different_drift"),
        (PRIMED | {"model": "scm_rt", "participants": 5}, {"soa": [33, 50]}, "participants"),
    ],
)
def test_sweep_rejects_a_key_that_changes_nothing(experiment, grid, key):
    with pytest.raises(scm.InputError, match=f"`{key}` has no effect"):
        scm.sweep({"experiment": experiment, "grid": grid})


def test_fit_rejects_a_parameter_that_changes_nothing():
    observed = pd.DataFrame({"target": UNPRIMED["stimuli"], "rt": [600, 640]})
    spec = {"experiment": UNPRIMED, "model": "scm_rt", "observed": observed, "parameters": {"prime_rate": [0.2, 1]}}
    with pytest.raises(scm.InputError, match="`prime_rate` has no effect"):
        scm.fit(spec | {"folds": 1})


@pytest.mark.parametrize("options", [["--models", "ia"], ["--check"]])
def test_reproduce_rejects_options_that_need_table4(cli, options):
    assert "has no effect" in cli("reproduce", "--simulation", "3A", *options, status=2).output
