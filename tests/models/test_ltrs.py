import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import norm

import scm
from scm.lexicon.words import Lexicon
from scm.models.base import Context
from scm.models.ltrs import compute_head_start_literally
from scm.models.registry import create_model
from scm.models.tasks import Task

MODEL = create_model("ltrs", Context(Lexicon.from_frequencies({"design": 1.0})))


def predict_head_starts(primes, targets, soa=50, model=MODEL, task=None):
    trials = pd.DataFrame({"prime": primes, "target": targets, "soa": soa})
    return -model.predict(trials, task or Task()).latency


def test_effects_equal_simulator_output(reference):
    rows = pd.read_csv(reference / "form-priming-project/ltrs.csv")
    related, control = (predict_head_starts(rows[name], rows["target"]) for name in ("prime", "control_prime"))
    assert np.abs(related - control - rows["effect"]).max() < 0.001


@given(st.text("abc#", min_size=1, max_size=5), st.text("abc", min_size=1, max_size=7), st.integers(1, 200))
@example("banana", "bananas", 50)
def test_fast_equals_literal(prime, target, soa):
    expected = compute_head_start_literally(MODEL.parameters, prime, target, soa)
    assert predict_head_starts([prime], [target], soa)[0] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("soa", [5, 50, 1000])
@pytest.mark.parametrize("overrides", [{}, {"lambda": 1, "sigma": 2}, {"b": 5}])
def test_quadrature_equals_adaptive_integration(soa, overrides):
    """An unrelated prime is consistent only while all its letters are unseen, so S(t) = exp(-b t)."""
    model = MODEL.with_parameters(overrides)
    parameters = model.parameters
    exposure = norm(soa - parameters.alpha, parameters.sigma)
    expected = quad(
        lambda t: np.exp(-parameters.b * t) * (exposure.sf(t) + parameters.omega * exposure.pdf(t)),
        0,
        25 / parameters.b,
    )[0]
    assert predict_head_starts(["xyz"], ["cat"], soa, model)[0] == pytest.approx(expected, abs=1e-3)


def test_identity_head_start_is_independent_of_spelling():
    words = ["a", "design", "a" * 48, "ab" * 24, "abaab" * 9]
    assert np.ptp(predict_head_starts(words, words)) < 1e-8


def test_mask_shortens_the_prime_and_unprimed_trials_have_no_head_start():
    masked = predict_head_starts(["desgin", ""], "design", 60, task=Task(mask=10))
    assert masked.tolist() == [predict_head_starts(["desgin"], "design")[0], 0]


def test_simulate_gives_effects_in_ms():
    primes = {"identity": "identity", "unrelated": "unrelated"}
    priming = scm.simulate(stimuli=["design", "planet"], primes=primes, soa=50, model="ltrs").priming
    assert priming["effect"].item() == pytest.approx(53.7394, abs=0.001)
