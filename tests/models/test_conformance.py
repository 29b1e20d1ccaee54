"""`scm.check_model` accepts every built-in model, and rejects a model that breaks each rule."""

import threading

import numpy as np
import pytest

import scm
from scm.models.base import Model
from scm.models.registry import MODELS, Entry


@pytest.mark.parametrize("name", MODELS)
def test_builtin_model_conforms(name):
    assert scm.check_model(name) is None


class SharedEstimates(scm.Model):
    def fit(self, training):
        SharedEstimates.mean_rt = training.items.rt.mean()

    def predict(self, trials):
        return [self.mean_rt] * len(trials)


class Unpicklable(scm.Model):
    def __init__(self):
        self.lock = threading.Lock()

    def predict(self, trials):
        return trials.soa


class MissingAccuracy(scm.Model):
    measures = ("rt", "accuracy")

    def predict(self, trials):
        return trials.soa


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda trials: [1], "returned 1 values"),
        (lambda trials: [ord(prime[0]) for prime in trials.prime], "IndexError"),
        (lambda trials: scm.Prediction(latency=np.full(len(trials), np.nan)), "a latency for each trial"),
        (lambda trials: np.random.default_rng().random(len(trials)), "the same prediction"),
        (lambda trials: trials.soa - trials.soa.mean(), "must not depend on the other trials"),
        (lambda trials: range(len(trials)), "must not depend on the other trials"),
        (SharedEstimates, "class or global variable"),
        (Unpicklable, "pickling"),
        (MissingAccuracy, "lists accuracy in `measures`"),
        (scm.Model, "define the method predict"),
        (type("Typo", (scm.Model,), {"unit": "msec"}), "`unit` has the unknown value 'msec'"),
        (dict, "must be a subclass of scm.Model"),
    ],
)
def test_broken_rule_is_reported(model, message):
    with pytest.raises(scm.InputError, match=message):
        scm.check_model(model)


def test_builtin_model_must_not_change_the_trials(monkeypatch):
    class ModifyingModel(Model):
        def predict(self, trials, task, jobs=1, label=None):
            trials["soa"] += 1
            return scm.Prediction(latency=np.ones(len(trials)))

    monkeypatch.setitem(MODELS, "modifying", Entry(ModifyingModel))
    with pytest.raises(scm.InputError, match="must not change the trials"):
        scm.check_model("modifying")
