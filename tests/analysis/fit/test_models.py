"""Fits of models other than `scm`, and the warnings and outputs of a fit."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scm
from scm.analysis.fit.fitting import load_fit
from scm.analysis.fit.spec import FitSpec
from scm.io.checkpoints import Checkpoints
from scm.io.specs import Spec
from scm.models.base import Model
from scm.models.prediction import Prediction
from scm.models.registry import MODELS, Entry

TARGETS = ["cat", "bird", "horse", "garden", "kitchen", "mountain"]
LENGTHS = np.array(list(map(len, TARGETS)))


class LengthParameters(Spec):
    base: float = 400.0
    per_letter: float = 20.0
    lapse: float = 0.1


class LengthModel(Model):
    parameter_class = LengthParameters

    def predict(self, trials, task, jobs=1, label=None):
        rt = self.parameters.base + self.parameters.per_letter * trials["target"].str.len().to_numpy()
        accuracy = np.full(len(rt), 1 - self.parameters.lapse)
        return Prediction(latency=rt, latency_sd=np.ones(len(rt)), accuracy=accuracy)


@pytest.fixture
def spec(monkeypatch):
    monkeypatch.setitem(MODELS, "length", Entry(LengthModel))
    return {
        "experiment": {"stimuli": TARGETS, "model": "length", "vocabulary": "davis2010"},
        "observed": pd.DataFrame({"target": TARGETS, "rt": 400 + 20 * LENGTHS}),
        "folds": 1,
    }


def test_times_in_seconds_and_accuracy_are_both_fitted(spec):
    trials = pd.DataFrame({"participant": np.repeat([1, 2, 3, 4], 6), "target": TARGETS * 4})
    trials["rt"] = (400 + 35 * np.tile(LENGTHS, 4) + np.repeat([-20, 0, 20, 500], 6)) / 1000
    trials["correct"] = trials["participant"] < 4
    fit = scm.fit(spec | {"observed": trials, "parameters": {"per_letter": [0, 50], "lapse": [0, 0.4]}})
    assert fit.parameters == pytest.approx({"per_letter": 35, "lapse": 0.25}, rel=0.02)
    assert fit.scores.loc[1, ["n", "n_accuracy", "slope", "intercept"]].tolist() == [18, 24, 1, 0]


def test_slope_and_intercept_are_written(spec, tmp_path):
    observed = spec["observed"].assign(rt=100 + 1.5 * spec["observed"]["rt"])
    scm.fit(spec | {"observed": observed, "parameters": {"lapse": [0, 0.4]}, "scale": "linear"}).save(tmp_path)
    settings = json.loads((tmp_path / "run.json").read_text())["settings"]
    for written in (pd.read_csv(tmp_path / "scores.csv").iloc[1], settings):
        assert [written["slope"], written["intercept"]] == pytest.approx([1.5, 100])


def test_fit_worse_than_its_start_is_reported(spec, caplog):
    assert scm.fit(spec | {"parameters": {"per_letter": [0, 50]}}).settings["warnings"] == []
    fit = scm.fit(spec | {"parameters": {"per_letter": [30, 50]}})
    assert "worse than the starting parameters" in caplog.text
    assert "exclude the starting value of per_letter" in fit.settings["warnings"][0]


def test_held_out_score_worse_than_the_start_is_reported(spec, caplog):
    observed = spec["observed"].assign(rt=spec["observed"]["rt"] + [30, -30, 30, -30, 30, -30])
    scm.fit(spec | {"observed": observed, "parameters": {"base": [300, 500]}, "folds": 6, "evaluations": 8})
    assert "On held-out observations the fit is worse" in caplog.text


def test_ltrs_is_recovered_from_effects_and_fits_ranks():
    primes = {"identity": "12345", "transposed": "13245", "substituted": "1dd45", "unrelated": "ddddd"}
    experiment = {"stimuli": ["judge", "chair"], "primes": primes, "model": "ltrs", "vocabulary": "davis2010"}
    effects = scm.simulate(experiment, parameters={"omega": 15}).priming
    spec = {"experiment": experiment, "parameters": {"omega": [0, 60]}, "folds": 1, "evaluations": 10}
    assert scm.fit(spec | {"observed": effects}).parameters == pytest.approx({"omega": 15}, abs=0.1)
    ranks = pd.DataFrame({"condition": list(primes), "rank": [1, 2, 3, 4]})
    assert scm.fit(spec | {"observed": ranks}).predictions["fitted"].is_monotonic_increasing


def test_misidentifications_are_reported(write, caplog):
    vocabulary = write("words.csv", "word,per_million\nable,9000\naxle,0.4\njudge,50\n")
    stimuli = pd.DataFrame({"target": ["axle", "judge"], "prime": ["able", "judge"]})
    experiment = {"stimuli": stimuli, "vocabulary": str(vocabulary), "soa": 200}
    observed = pd.DataFrame({"target": ["axle", "judge"], "rt": [700, 500]})
    scm.fit(
        {
            "experiment": experiment,
            "observed": observed,
            "parameters": {"y_id": [0.5, 1.5]},
            "evaluations": 1,
            "samples": 0,
        }
    )
    assert "with the fitted parameters the model identified another word (axle as able)" in caplog.text


def test_checkpoints_of_other_data_are_removed(tmp_path):
    Checkpoints(tmp_path, "old data").save("key", np.ones(1))
    assert Checkpoints(tmp_path, "old data").load("key") == 1
    assert Checkpoints(tmp_path, "new data").load("key") is None
    assert not list(tmp_path.iterdir())


def test_the_manual_has_every_key_and_its_example_runs(cli, write, root):
    manual = (root / "docs/fit.md").read_text(encoding="utf-8")
    assert [key for key in FitSpec.model_fields if f"`{key}`" not in manual] == []
    write("observed.csv", "condition,effect\nidentity,45\ntransposed,30\nsubstituted,8\n")
    cli("init")
    example = manual.split("```yaml\n")[1].split("```")[0]
    cli("fit", write("fit.yaml", example + "folds: 1\nsamples: 0\nevaluations: 1\n"))
    assert Path("results/fit/fit.png").is_file()


def test_scm_rt_predicts_the_mean_of_cleaned_trials():
    experiment = {"model": "scm_rt", "stimuli": TARGETS, "parameters": {"item_drift_share": 0, "item_time_sd": 0}}
    simulation = scm.simulate(experiment, participants=3000)
    spec = {"experiment": experiment, "observed": simulation.responses, "parameters": {"caution": [0.3, 1]}}
    data = load_fit(spec | {"max_rt": 700, "outlier_sd": 0}).data
    observed_mean = np.nanmean(data.observed[0])
    assert simulation.trials["rt"].mean() - observed_mean > 20
    assert data.predict({}, 1)[0].mean() == pytest.approx(observed_mean, abs=10)


@pytest.mark.slow
def test_scm_rt_parameters_are_recovered_from_sampled_trials():
    true_parameters, bounds = (
        {"caution": 0.71, "nondecision_time": 281},
        {"caution": [0.3, 1.1], "nondecision_time": [70, 420]},
    )
    stimuli = [{"count": 60, "length": 5}, {"count": 60, "length": 5, "nonwords": "legal"}]
    estimates = []
    for seed in range(1, 5):
        experiment = {"model": "scm_rt", "stimuli": stimuli, "seed": seed}
        observed = scm.simulate(experiment, participants=200, parameters=true_parameters).responses
        fit = scm.fit({"experiment": experiment, "observed": observed, "parameters": bounds, "folds": 1})
        estimates.append(fit.parameters)
    print(pd.DataFrame(estimates).agg(["mean", "std"]))
    assert pd.DataFrame(estimates).mean().to_dict() == pytest.approx(true_parameters, rel=0.06)
