import numpy as np
import pandas as pd
import pytest

from scm.models.rt.mechanisms.access import SharedLetterPriming
from scm.models.rt.mechanisms.decision import DecisionPriming, LengthScaling
from scm.models.rt.mechanisms.morphology import StemPriming
from scm.models.rt.parameters import DECLARED_PARAMETERS
from scm.models.rt.response import DecisionInput
from scm.models.tasks import Task

TRIALS = pd.DataFrame(
    {
        "target": ["judge", "judge", "judge", "judge", "blorf"],
        "prime": ["egduj", "egduj", "egduj", "egdxx", "blorf"],
        "soa": [33, 50, 100, 50, 50],
        "lexicality": ["word"] * 4 + ["nonword"],
    }
)


def test_parameter_names_are_unique():
    names = [parameter.name for parameter in DECLARED_PARAMETERS]
    assert len(names) == len(set(names))


def test_shared_letter_priming_follows_its_equation(model):
    features = model.create_features(TRIALS, Task())
    decision_input = SharedLetterPriming(rate=0.5).update_input(DecisionInput.create_zeros(len(TRIALS)), features)
    assert decision_input.head_start == pytest.approx([0, 5, 10, 5 * 0.6**3, 0])


def test_head_start_is_scaled_by_length_and_divided_between_access_and_drift(model):
    trials = pd.DataFrame({"target": ["cat", "garden", "international"], "prime": "", "soa": 0})
    features = model.create_features(trials, Task())
    initial = DecisionInput.create_zeros(3)._replace(head_start=np.full(3, 60.0))
    scaled = LengthScaling(exponent=1).update_input(initial, features)
    assert scaled.head_start == pytest.approx([30, 60, 100])
    applied = DecisionPriming(access_share=0.5, drift_rate=2).update_input(scaled, features)
    assert applied.access_time == pytest.approx([-15, -30, -50])
    assert applied.drift == pytest.approx([0.6, 1.2, 2])


def test_stem_share_follows_its_equation(model):
    trials = pd.DataFrame(
        {
            "prime": ["cleaner", "cleaner", "cleaner", "table", "blorfer"],
            "target": ["clean", "clean", "cleaning", "clean", "blorf"],
            "soa": 50,
            "semantic_similarity": [1, 0, 1, 1, 1],
        }
    )
    mechanism = StemPriming(productivity_weight=0, threshold=-0.5, similarity_weight=0.6)
    assert mechanism.compute_shares(model.create_features(trials, Task())) == pytest.approx([0.8, 0.2, 0.64, 0, 0])


def test_features_have_every_column_except_lexicality(model):
    features = model.create_features(TRIALS.assign(rating=1), Task())
    assert list(features.trials) == ["target", "prime", "soa", "rating"]


def test_network_can_be_rerun_with_other_primes(model):
    features = model.create_features(TRIALS, Task())
    identity_run = features.rerun_network(features.trials.assign(prime=TRIALS["target"]))
    assert np.sign(features.network_run.latency - identity_run.latency).tolist() == [1, 1, 1, 1, 0]


@pytest.mark.parametrize("task", [Task(), Task("same_different")])
def test_unused_parameters_change_no_prediction(model, task):
    trials = TRIALS.assign(reference="judge")
    values = model.parameters.to_dict()
    changes = {name: values[name] / 2 for name in model.list_unused_parameters(task, is_sampled=False)}
    assert len(changes) > 1
    actual = model.with_parameters(changes).predict(trials, task)
    pd.testing.assert_frame_equal(actual.to_frame(), model.predict(trials, task).to_frame())
