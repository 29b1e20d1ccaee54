from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scm
from scm.analysis.fit import data

EXPERIMENT = {
    "vocabulary": "davis2010",
    "stimuli": {"count": 20, "length": 6, "repeated_letters": "none"},
    "primes": {"near": "124356", "far": "125436", "one": "12d456", "two": "12dd56", "unrelated": "dddddd"},
}
TRUE_PARAMETERS = {"k_sigma": 0.4, "gamma_lw": 0.02}
BOUNDS = {"k_sigma": [0, 1], "gamma_lw": [0, 0.1]}


@pytest.fixture(scope="module")
def synthetic_simulation():
    return scm.simulate(EXPERIMENT, parameters=TRUE_PARAMETERS)


@pytest.fixture(scope="module")
def effect_spec(synthetic_simulation):
    return {
        "experiment": EXPERIMENT,
        "observed": synthetic_simulation.priming,
        "parameters": BOUNDS,
        "folds": 2,
        "evaluations": 12,
    }


def assert_recovered(fitted):
    for name, (lowest, highest) in BOUNDS.items():
        assert fitted.parameters[name] == pytest.approx(TRUE_PARAMETERS[name], abs=0.04 * (highest - lowest))


def test_narrow_prior_constrains_parameters_to_start(effect_spec):
    assert scm.fit(effect_spec | {"folds": 1, "prior": 0.01}).parameters == pytest.approx(
        {"k_sigma": 0.24, "gamma_lw": 0.04}, rel=0.05
    )


def test_known_parameters_are_recovered_from_effects(effect_spec):
    fitted = scm.fit(effect_spec | {"folds": 1, "evaluations": None})
    assert_recovered(fitted)
    assert "held_out" not in fitted.predictions


def test_parameters_are_recovered_from_noisy_milliseconds_with_items_held_out(synthetic_simulation):
    observed = synthetic_simulation.trials[["target", "condition"]].assign(
        RT=300 + 3 * synthetic_simulation.trials["latency"] + np.random.default_rng(1).normal(0, 2, 100)
    )
    fitted = scm.fit(
        {
            "experiment": EXPERIMENT,
            "observed": observed.sample(frac=1, random_state=1),
            "parameters": BOUNDS,
            "folds": 3,
        }
    )
    assert_recovered(fitted)
    assert (fitted.predictions.groupby("target")["fold"].nunique() == 1).all()
    rmse = fitted.scores.set_index("predictions")["rmse"]
    assert rmse["held_out"] < 4 < rmse["start"]


def test_held_out_prediction_is_independent_of_its_observation(effect_spec):
    perturbed = effect_spec["observed"].assign(effect=effect_spec["observed"]["effect"] + [30, 0, 0, 0])
    before, after = (
        scm.fit(effect_spec | {"observed": observed}).predictions["held_out"]
        for observed in (effect_spec["observed"], perturbed)
    )
    assert before[0] == after[0]
    assert not before.equals(after)


def test_an_interrupted_fit_resumes(effect_spec, tmp_path, monkeypatch):
    uninterrupted, predict, calls = scm.fit(effect_spec), data.predict_observations, []

    def count_calls(*arguments):
        calls.append(1)
        if len(calls) == 30:
            raise KeyboardInterrupt
        return predict(*arguments)

    monkeypatch.setattr(data, "predict_observations", count_calls)
    with pytest.raises(KeyboardInterrupt):
        scm.fit(effect_spec, jobs=1, resume_in=tmp_path)
    resumed = scm.fit(effect_spec, jobs=1, resume_in=tmp_path)
    assert len(calls) < 30 + 20
    assert resumed.estimates.equals(uninterrupted.estimates)


def test_a_cluster_gives_the_same_fit(effect_spec, cluster):
    assert scm.fit(effect_spec, scheduler=cluster.scheduler_address).estimates.equals(scm.fit(effect_spec).estimates)


def test_simulate_accepts_the_parameter_file(cli, write):
    experiment = "stimuli: [judge, chair, plant]\nprimes: {near: '12435', one: 12d45, unrelated: ddddd}\n"
    write("exp.yaml", experiment)
    write("observed.csv", "Condition;Effect\nNear;25,5\none;30\n")
    cli(
        "fit",
        write("fit.yaml", "experiment: exp.yaml\nobserved: observed.csv\nparameters: {k_sigma: [0, 1]}\n"),
    )
    cli("simulate", write("again.yaml", experiment + "parameters: results/fit/parameters.yaml\n"))
    fitted = pd.read_csv("results/fit/predictions.csv")["fitted"]
    assert pd.read_csv("results/again/priming.csv")["effect"].tolist() == fitted.tolist()
    assert not list(Path("results/fit").glob(".scm-resume*"))


def test_table_4_holds_out_whole_simulations():
    fitted = scm.fit(
        {"experiment": "table4", "parameters": {"power": [2, 3]}, "folds": 2, "samples": 0, "evaluations": 2}
    )
    assert (fitted.predictions.groupby("simulation")["fold"].nunique() == 1).all()
    assert fitted.scores["n"].tolist() == [61] * 3
    assert fitted.scores["form_priming_tau"][0] > 0.6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parameters": {"mu": [0.9, 0.5]}}, "lowest, highest"),
        ({"parameters": {"mu": [0.5, 2]}}, "mu: should be less"),
        ({"parameters": {"fixed_length": [0, 1]}}, "switch"),
        ({"observed": None}, "give a file as `observed`"),
        (
            {"observed": pd.DataFrame({"condition": ["near", "nowhere"], "effect": [1, 2]})},
            "row 2: the experiment has no effect for nowhere",
        ),
        (
            {
                "observed": pd.DataFrame({"condition": ["near", "far"], "effect": [1, 2]}),
                "experiment": EXPERIMENT | {"soa": [30, 50]},
            },
            "several",
        ),
    ],
)
def test_invalid_specs_are_rejected(effect_spec, change, message):
    with pytest.raises(scm.InputError, match=message):
        scm.fit(effect_spec | change)


def test_observations_are_joined_only_to_matching_trials():
    rows = [
        (word, prime, kind) for word in ("judge", "chair", "blorg") for prime, kind in ((word, "id"), ("xxxxx", "un"))
    ]
    stimuli = pd.DataFrame(rows, columns=["target", "prime", "Type"])
    experiment = {"stimuli": stimuli, "columns": {"condition": "Type"}, "soa": [20, 50]}
    trials = scm.simulate(experiment).trials.rename(columns={"soa": "prime_duration", "latency": "rt"})

    def sum_errors(observed):
        spec = {"experiment": experiment, "observed": observed, "parameters": {"power": [2, 3]}, "rt_unit": "ms"}
        predictions = scm.fit(spec | {"folds": 1, "samples": 0, "evaluations": 1, "scale": "none"}).predictions
        return (predictions["start"] - predictions["observed"]).abs().sum()

    items = trials.query("correct == 1")[["target", "Type", "prime_duration", "rt"]]
    assert sum_errors(pd.concat([items.assign(**{"key.corr": 1}), items.assign(rt=900, **{"key.corr": 0})])) == 0
    assert (
        sum_errors(items.query("target != 'blorg'").groupby(["Type", "prime_duration"], as_index=False)["rt"].mean())
        == 0
    )
    for column, differing in (("Type", "prime"), ("prime_duration", "soa")):
        with pytest.raises(scm.InputError, match=f"differ in {differing}"):
            sum_errors(items.drop(columns=column))


@pytest.mark.parametrize("error", ["0", "0.0", "no", "Incorrect", "FALSCH", "wrong", "timeout"])
def test_every_error_marker_excludes_its_row(error):
    targets = ["judge", "chair", "plant"]
    observed = pd.DataFrame({"target": targets, "rt": [500, 520, 2000], "accuracy": ["1", "0.9", error]})
    spec = {"experiment": {"stimuli": targets}, "observed": observed, "parameters": {"power": [2, 3]}}
    fit = scm.fit(spec | {"folds": 1, "samples": 0, "evaluations": 1})
    assert fit.predictions["observed"].tolist() == [500, 520]
