import numpy as np
import pandas as pd
import pytest
from pydantic import Field

import scm
from scm.io.specs import Spec
from scm.models.base import Model
from scm.models.prediction import Prediction
from scm.models.registry import MODELS, Entry

EXPERIMENT = {
    "stimuli": ["judge", "chair", "plant"],
    "primes": {"identity": "identity", "partial": "12dd5", "unrelated": "unrelated"},
    "model": "stub",
}


class StubParameters(Spec):
    gain: float = Field(10.0, ge=0)


class StubModel(Model):
    parameter_class = StubParameters

    def predict(self, trials, task, jobs=1, label=None):
        shared = [
            len(set(prime) & set(target)) for prime, target in zip(trials["prime"], trials["target"], strict=True)
        ]
        return Prediction(latency=600 - self.parameters.gain * np.array(shared))


@pytest.fixture(autouse=True)
def register_stub_model(monkeypatch):
    monkeypatch.setitem(MODELS, "stub", Entry(StubModel))


def test_a_registered_model_runs_through_simulate_sweep_and_fit():
    assert scm.simulate(EXPERIMENT).priming["effect"].tolist() == [50, 30]
    assert scm.sweep({"experiment": EXPERIMENT, "grid": {"gain": [1, 2]}})["effect"].tolist() == [5, 3, 10, 6]
    observed = pd.DataFrame({"condition": ["identity", "partial"], "effect": [35, 21]})
    fitted = scm.fit({"experiment": EXPERIMENT, "observed": observed, "parameters": {"gain": [0, 20]}, "folds": 1})
    assert fitted.parameters["gain"] == pytest.approx(7, abs=0.05)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"participants": 3}, "`participants` has no effect on the model stub"),
        ({"population": "megastudy"}, "`population` has no effect"),
        ({"letter_similarity": "visual"}, "`letter_similarity` has no effect"),
        ({"parameters": {"power": 2}}, "unknown key 'power'"),
    ],
)
def test_unsupported_setting_is_rejected(settings, message):
    with pytest.raises(scm.InputError, match=message):
        scm.simulate(EXPERIMENT, **settings)


def test_a_model_without_a_time_course_cannot_be_traced():
    with pytest.raises(scm.InputError, match="no time course"):
        scm.trace("judge", model="stub")


def test_sweep_reports_misidentified_words(caplog):
    experiment = {"stimuli": [{"target": "axle", "prime": "able"}]}
    scm.sweep({"experiment": experiment, "grid": {"identification_waits": [True, False]}})
    assert "at 1 of the grid's points, the model identified another word (axle as able)" in caplog.text
