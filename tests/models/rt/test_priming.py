"""Patterns of masked priming in people that `scm_rt` must show, on stimuli that it was not fitted to."""

import pandas as pd
import pytest

import scm

PRIME_TYPES = {"identity": "identity", "unrelated": "unrelated"}


def predict_identity_priming(frequency=(5, 100), **settings):
    stimuli = {"count": 60, "length": 6, "frequency": list(frequency)}
    return scm.simulate(stimuli=stimuli, primes=PRIME_TYPES, model="scm_rt", soa=50, **settings).priming.iloc[0]


def predict_effect(pairs):
    """Predict the priming of `prime-target` pairs, against strings of the prime's length with none of its letters."""
    related = pd.DataFrame([pair.split("-") for pair in pairs.split()], columns=["prime", "target"])
    control = related.assign(prime=["zxqvjzxqvjzxqvj"[: len(prime)] for prime in related["prime"]])
    stimuli = pd.concat([related.assign(condition="related"), control.assign(condition="unrelated")])
    return scm.simulate(stimuli, model="scm_rt", soa=42).priming["effect"].item()


@pytest.mark.parametrize(
    "pairs",
    [
        "singer-sing darkness-dark helpful-help walking-walk happily-happy",
        "unfair-fair unhappy-happy misread-read unlock-lock unsafe-safe",
        "bookshop-book teacup-cup rainfall-rain doorbell-bell snowball-snow",
        "darkly-darkness walked-walking helpless-helpful singing-singer kindly-kindness",
    ],
    ids=["suffix", "prefix", "compound", "shared stem"],
)
def test_stem_primes_more_than_an_embedded_word(pairs):
    embedded = "brothel-broth surgeon-surge twinkle-twin stampede-stamp dialog-dial"
    assert predict_effect(pairs) > predict_effect(embedded) + 8


def test_rare_words_gain_more_than_frequent_words():
    assert predict_identity_priming((1, 5))["effect"] > predict_identity_priming((80, 1000))["effect"] + 4


def test_identity_prime_raises_accuracy():
    priming = predict_identity_priming()
    assert 0.005 < priming["accuracy"] - priming["control_accuracy"] < 0.04


@pytest.mark.parametrize("display", ["mask", "blank"])
def test_priming_survives_an_interval_before_the_target(display):
    stimuli = pd.DataFrame({"target": ["garden", "window", "silver"], "prime_duration": 50})
    with_interval, without_interval = (
        scm.simulate(stimuli, primes=PRIME_TYPES, model="scm_rt", **settings).priming["effect"].item()
        for settings in ({display: 50}, {})
    )
    assert with_interval > 0.7 * without_interval > 0


def test_common_short_words_are_accepted():
    trials = scm.simulate(stimuli=["is", "it", "of", "to", "in", "we", "the", "and"], model="scm_rt").trials
    assert trials["accuracy"].min() > 0.9


def test_target_without_its_accent_is_the_word():
    stimuli = pd.DataFrame({"target": ["camión", "camion"], "lexicality": "word"})
    assert scm.simulate(stimuli, model="scm_rt", vocabulary="spanish").trials["rt"].nunique() == 1


def test_interval_is_wider_where_the_population_changes_the_effect():
    def compute_width(**settings):
        priming = predict_identity_priming(**settings)
        return priming["prediction_high"] - priming["prediction_low"]

    default_width = compute_width()
    assert compute_width(parameters={"nondecision_time": 400}) == pytest.approx(default_width)
    assert compute_width(population="megastudy") > 2 * default_width
    assert compute_width(parameters={"caution": 0.9}) > 2 * default_width
