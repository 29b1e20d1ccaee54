"""Every command that reads human data reports the same trials and the same effects. All data are synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import scm
from scm.experiment.simulation import Simulation
from scm.stats.scale import fit_scale

WORDS = ["judge", "storm", "plant", "brick", "house", "world", "light", "money", "chair", "bread", "water"]
UNLISTED_WORD = "snarp"  # labelled as a word, so the model fails on all of its trials
EFFECTS = {"identity": 40, "partial": 15, "unrelated": 0}
LIST_SIZES = (9, 4, 2)
QUICK_FIT = {"parameters": {"power": [2, 3]}, "folds": 1, "samples": 0, "evaluations": 1}


@pytest.fixture(scope="module")
def stimuli():
    rows = []
    for target in [*WORDS, UNLISTED_WORD]:
        primes = {"identity": target, "partial": target[:3] + "xz", "unrelated": "qzvxq"}
        rows += [(target, prime, condition) for condition, prime in primes.items()]
    return pd.DataFrame(rows, columns=["target", "prime", "condition"]).assign(lexicality="word")


@pytest.fixture(scope="module")
def trials(stimuli):
    """A Latin square with unequal lists, whose participants differ in speed, and with errors and outliers."""
    rng = np.random.default_rng(1)
    target_indices, condition_indices = np.divmod(stimuli.index, len(EFFECTS))
    target_times = rng.normal(600, 40, len(WORDS) + 1)[target_indices]
    expected_times = target_times - stimuli["condition"].map(EFFECTS)
    sessions = []
    for participant, list_index in enumerate(np.repeat(range(len(LIST_SIZES)), LIST_SIZES)):
        times = expected_times + 60 * list_index + rng.normal(0, 30) + rng.normal(0, 25, len(stimuli))
        is_presented = (target_indices + list_index) % len(EFFECTS) == condition_indices
        sessions.append(stimuli.assign(participant=participant, rt=times.round())[is_presented])
    table = pd.concat(sessions, ignore_index=True)
    table.loc[table.index % 37 == 5, "rt"] += 900
    return table.assign(correct=(table.index % 13 != 0).astype(int))


@pytest.fixture(scope="module")
def simulation(stimuli):
    return scm.simulate(stimuli=stimuli)


def test_all_commands_report_the_same_trials_and_effects(cli, write, stimuli, trials):
    write("stimuli.csv", stimuli.to_csv(index=False))
    write("data.csv", trials.to_csv(index=False))
    write("experiment.yaml", "stimuli: stimuli.csv\n")
    fit_keys = "parameters: {power: [2, 3]}\nfolds: 1\nsamples: 0\nevaluations: 1\n"
    write("fit.yaml", f"experiment: experiment.yaml\nobserved: data.csv\n{fit_keys}")
    write("power.yaml", "experiment: experiment.yaml\npilot: data.csv\neffect: 20\n")
    cli("simulate", "experiment.yaml", "--out", "simulation")
    cli("compare", "data.csv", "--model", "scm", "--out", "compare")
    cli("correlate", "simulation", "data.csv", "--no-report", "--out", "correlate")
    cli("fit", "fit.yaml", "--out", "fit")
    cli("power", "power.yaml", "--out", "power")

    columns = ["condition", "control", "observed", "observed_low", "observed_high"]
    expected_effects = pd.read_csv("compare/effects.csv")[columns]
    expected_cleaning = pd.read_csv("correlate/cleaning.csv")
    assert expected_effects["condition"].tolist() == ["identity", "partial"]
    assert expected_cleaning["removed"].tolist() == [0, 14, 5]
    for command in ("correlate", "fit", "power"):
        pd.testing.assert_frame_equal(pd.read_csv(f"{command}/effects.csv")[columns], expected_effects)
        pd.testing.assert_frame_equal(pd.read_csv(f"{command}/cleaning.csv"), expected_cleaning)
    compared_dataset = scm.compare("data.csv", models="ltrs").plan.datasets[0]
    pd.testing.assert_frame_equal(compared_dataset.cleaning, expected_cleaning)
    human_effects = pd.read_csv("correlate/conditions.csv")["human_effect"].dropna()
    assert human_effects.tolist() == pytest.approx(expected_effects["observed"].tolist())


def test_effect_equals_least_squares_with_participants_and_items(simulation, trials):
    usable = trials.query("correct == 1 and rt < 1200 and condition != 'partial'")
    expected = smf.ols("rt ~ condition + C(participant) + target", usable).fit().params["condition[T.unrelated]"]
    data = trials.query("condition != 'partial'")
    assert scm.correlate(simulation, data, max_rt=1200, outlier_sd=0).effects["observed"].item() == pytest.approx(
        expected
    )


def test_all_commands_impute_failures_and_give_the_same_scores(simulation, stimuli, trials):
    means = trials.query("correct == 1").groupby(["target", "prime", "condition", "lexicality"], as_index=False)
    means = means["rt"].mean()
    compared = scm.compare(means, models="scm", folds=1).scores.set_index(["level", "measure"]).sort_index()
    correlated = scm.correlate(simulation, means)
    fitted = scm.fit(experiment={"stimuli": stimuli}, observed=means, **QUICK_FIT).scores.iloc[0]

    expected = compared.loc["item", "rt"]
    correlations = correlated.correlations.set_index("level")
    assert expected["failures"] == fitted["failures"] == correlated.items["imputed"].sum() == len(EFFECTS)
    assert fitted[["n", "r", "rmse"]].tolist() == pytest.approx(expected[["n", "r", "rmse"]].tolist())
    assert correlations.loc["item", ["n_pairs", "r"]].tolist() == pytest.approx(expected[["n", "r"]].tolist())
    assert correlations.loc["condition", "r"] == pytest.approx(compared.loc[("condition", "rt"), "r"])


def test_contrast_between_items_is_noted_for_human_data(trials, caplog):
    is_first_half = trials["target"].isin(WORDS[:6])
    between_items = trials[trials["condition"] == np.where(is_first_half, "identity", "unrelated")]
    dataset = scm.compare(between_items, models="ltrs").plan.datasets[0]
    assert dataset.effects["items"].tolist() == ["different"]
    assert "the effect is between items" in caplog.text


def test_each_experiment_of_a_fit_has_its_own_controls(stimuli, trials):
    experiments = [
        {"name": "first", "stimuli": stimuli, "control": {"identity": "unrelated"}},
        {"name": "second", "stimuli": stimuli, "control": {"identity": "partial"}},
    ]
    observed = pd.concat([trials.assign(experiment="first"), trials.assign(experiment="second")])
    effects = scm.fit(experiment=experiments, observed=observed, **QUICK_FIT).effects
    assert effects[["experiment", "control"]].to_numpy().tolist() == [["first", "unrelated"], ["second", "partial"]]


def test_scale_gives_no_credit_for_reversed_predictions():
    assert fit_scale(np.array([3.0, 2, 1]), np.array([10.0, 20, 30])) == (0, 20)


def test_loaded_simulation_equals_the_saved_one(simulation, tmp_path):
    simulation.save(tmp_path / "simulation")
    loaded = Simulation.load(tmp_path / "simulation")
    assert (loaded.setup.controls, loaded.setup.unit) == (simulation.design.controls, "cycles")
    for name in ("trials", "conditions", "priming"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(simulation, name), check_dtype=False)
    with pytest.raises(scm.InputError, match="loaded from a directory"):
        loaded.to_experiment()
    with pytest.raises(scm.InputError, match="is not a result of `scm simulate`"):
        Simulation.load(tmp_path)


def test_simulation_of_release_0_1_0_loads(root):
    loaded = Simulation.load(root / Path("tests/compatibility/synthetic_study_0_1_0/results/swap"))
    assert loaded.priming["effect"].tolist() == [24.75, 10.75]
    assert loaded.setup.prime_target_interval == 12
