from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scm
from scm.models.base import Model
from scm.models.prediction import Prediction
from scm.models.registry import MODELS, Entry


@dataclass(frozen=True, eq=False)
class MemorizingModel(Model):
    """Exact on the targets that it was fitted to, and constant on all others."""

    times: dict | None = None
    measures = frozenset({"rt"})

    def fit(self, training):
        return replace(self, times=dict(zip(training.items["target"], training.items["rt"], strict=True)))

    def predict(self, trials, task, jobs=1, label=None):
        return Prediction(latency=trials["target"].map(self.times).fillna(500.0).to_numpy(float))


@pytest.mark.parametrize(("model", "ms_per_unit"), [("scm", 1), ("ltrs", 1), ("seriol", 60), ("absolute", 60)])
def test_generating_model_ranks_first(simulate_means, vocabulary, model, ms_per_unit):
    models = ["scm", "ltrs", "seriol", "absolute", "overlap"]
    scores = scm.compare(simulate_means(model, ms_per_unit), models=models, vocabulary=vocabulary).scores
    best = scores[scores["level"] == "priming"].iloc[0]
    assert (best["model"], best["n"]) == (model, 8)
    assert best["r"] > 0.99
    assert best["rmse"] < 2


@pytest.mark.parametrize(("folds", "is_held_out"), [(5, True), (1, False)])
def test_held_out_rows_are_not_passed_to_fit(simulate_means, vocabulary, monkeypatch, folds, is_held_out):
    monkeypatch.setitem(MODELS, "memorizing", Entry(MemorizingModel))
    result = scm.compare(simulate_means("ltrs"), model=["memorizing", "scm"], vocabulary=vocabulary, folds=folds)
    predictions = result.predictions.query("level == 'item' and model == 'memorizing'")
    assert (predictions["predicted"] == 500).tolist() == [is_held_out] * len(predictions)
    assert (predictions.groupby("target")["fold"].nunique() == 1).all()
    assert result.scores.query("level == 'item'")["held_out"].tolist() == [is_held_out] * 2


def test_baselines_reach_the_ceiling_of_a_frequency_effect(items, vocabulary):
    scores = scm.compare(items, model=["frequency", "regression", "feature_regression"], vocabulary=vocabulary).scores
    assert scores["r"].tolist() == pytest.approx(scores["ceiling_lower_bound"].tolist(), abs=0.03)
    assert scores["rmse"].tolist() == pytest.approx([20, 20, 20], abs=2)


def test_scaled_rmse_gives_every_model_the_same_calibration(simulate_means, vocabulary):
    result = scm.compare(simulate_means("ltrs", 2), model=["ltrs", "seriol"], vocabulary=vocabulary)
    scores = result.scores.query("level == 'priming'").set_index("model")
    assert scores.loc["ltrs", "scaled_rmse"] < 2 < 10 < scores.loc["ltrs", "rmse"]
    assert scores.loc["seriol", "scaled_rmse"] == pytest.approx(scores.loc["seriol", "rmse"])
    assert "scaled_rmse" in set(result.tests["statistic"])


def test_failed_items_are_imputed_with_the_mean(items, vocabulary):
    unknown = pd.DataFrame({"target": ["zyzzyva", "quokka"], "lexicality": "word", "rt": 1500})
    result = scm.compare(pd.concat([items[:50], unknown]), model=["scm", "frequency"], vocabulary=vocabulary)
    assert result.scores.set_index("model")[["n", "failures"]].to_dict("index") == {
        "frequency": {"n": 52, "failures": 0},
        "scm": {"n": 52, "failures": 2},
    }
    raw = result.predictions.query("model == 'scm'").set_index("target")["raw"]
    assert raw["quokka"] == pytest.approx(raw.drop(unknown["target"]).mean())


def test_unpredictable_rows_are_listed_and_not_scored(items, vocabulary):
    nonwords = items[:20].assign(lexicality="nonword", target=[items["target"][0], *items["target"][1:20] + "q"])
    result = scm.compare(pd.concat([items, nonwords]), model=["frequency", "ltrs"], vocabulary=vocabulary)
    assert result.scores[["model", "lexicality"]].to_numpy().tolist() == [["frequency", "word"]]
    assert result.omissions.set_index("model")["reason"].to_dict() == {
        "ltrs": "predicts only priming",
        "frequency": "no prediction for these nonwords",
    }


def test_interval_of_a_balanced_effect_is_the_paired_t_interval(simulate_means, vocabulary):
    means = simulate_means("ltrs")
    effect = scm.compare(means, model="ltrs", vocabulary=vocabulary).effects.set_index("condition").loc["identity"]
    times = means.pivot_table("rt", "target", "condition")
    expected = stats.ttest_rel(times["unrelated"], times["identity"]).confidence_interval()
    assert effect[["observed_low", "observed_high"]].tolist() == pytest.approx(expected)


def test_ceiling_from_trials_equals_that_from_their_means(items, vocabulary):
    trials = items[["target", "rt"]].merge(pd.DataFrame({"participant": range(20)}), how="cross").assign(correct=1)
    trials["rt"] += np.random.default_rng(0).normal(0, 100, len(trials))
    means = trials.groupby("target", as_index=False)["rt"].agg(rt="mean", rt_sd="std", n="count")
    scores = scm.compare(trials, means, model="frequency", vocabulary=vocabulary).scores
    ceilings = scores.query("measure == 'rt'").set_index("dataset")
    expected = ceilings.loc["observed_2", "ceiling_lower_bound"]  # exact, since these participants have one speed
    assert ceilings.loc["observed", "ceiling"] == pytest.approx(expected, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("level", ["item", "priming"])
def test_false_positive_rate_on_shuffled_times_is_at_most_alpha(items, simulate_means, vocabulary, level):
    data = items[:100] if level == "item" else simulate_means("ltrs")
    models = ["scm", "frequency", "regression"] if level == "item" else ["scm", "ltrs", "seriol"]
    rng = np.random.default_rng(0)
    shuffles = [data.assign(rt=rng.permutation(data["rt"])) for _ in range(200)]
    scores = scm.compare(shuffles, models=models, vocabulary=vocabulary).scores.query("level == @level")
    for is_significant in (scores["p"] < 0.05, scores["ci_low"] > 0):
        assert is_significant.groupby(scores["model"]).mean().max() <= 0.05
