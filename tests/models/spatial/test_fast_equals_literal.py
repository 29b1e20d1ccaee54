import random

import numpy as np
import pandas as pd
import pytest

from scm.lexicon.vocabulary import load_lexicon
from scm.lexicon.words import Lexicon
from scm.models.rt.parameters import RtParameters
from scm.models.spatial.presets import PRESETS, resolve_parameters
from scm.models.spatial.simulator import Frame, Simulator

PARAMETER_RANGES = {
    "sigma_0": (0, 4),
    "k_sigma": (0, 1),
    "receiver_cutoff": (0, 0.3),
    "freq_scale": (0, 0.1),
    "freq_bias": (0, 4),
    "act_min": (-1, -0.1),
    "decay_cutoff": (0, 1),
    "decay_rate": (0, 3),
    "decay_below_zero": (0, 1),
    "dt": (0.02, 0.2),
    "alpha_fl": (0.005, 0.5),
    "gamma_fl": (0, 1),
    "alpha_lw": (0.05, 1),
    "power": (0.5, 4),
    "gamma_lw": (0, 0.1),
    "gamma_ww": (0.1, 0.6),
    "alpha_ww": (0, 0.7),
    "w_mf": (0, 0.45),
    "gamma_len": (0, 0.2),
    "alpha_wl": (0, 3),
    "mu": (0.3, 0.9),
    "y_global": (0, 1),
    "n_letter": (0, 0.5),
    "lambda": (0, 0.01),
}
SWITCHES = [name for name, value in resolve_parameters().to_dict().items() if isinstance(value, bool)]


def generate_string(word, rng):
    index = rng.randrange(len(word))
    letter = rng.choice("aeionrst#é")
    edits = [
        word,
        word[:index] + letter + word[index + 1 :],
        word[:index] + word[index] + word[index:],
        word[:index] + word[index + 1 :],
        word[: max(index, 2)],
        word[index:],
        word[::2],
        "".join(rng.sample(word, len(word))),
    ]
    return rng.choice(edits)


def generate_trials(lexicon, count, rng):
    """Word and nonword targets, after a preview, a prime and a mask or blank, each of which may be absent."""
    words = rng.choices(lexicon.words, k=count // 2) * 2  # a repeated target reuses its search
    targets = [word if rng.random() < 0.8 else generate_string(word, rng) for word in words]
    frames = [
        Frame(targets, rng.choices([0, 0, 40], k=len(words))),
        Frame([generate_string(word, rng) for word in words], rng.choices([0, 30, 55, 55, 90], k=len(words))),
        Frame(rng.choices(["", "#####"], k=len(words)), rng.choices([0, 0, 0, 15], k=len(words))),
    ]
    return targets, frames


def generate_parameters(rng):
    overrides = {
        name: rng.uniform(*PARAMETER_RANGES[name]) for name in rng.sample(list(PARAMETER_RANGES), rng.randint(1, 8))
    }
    overrides |= {name: rng.random() < 0.5 for name in rng.sample(SWITCHES, 2)}
    return resolve_parameters(rng.choice(["scm", "scm", "ia"]), (overrides | {"max_cycles": 300}, "random"))


def assert_fast_equals_literal(lexicon, parameters, targets, frames):
    simulator = Simulator(lexicon, parameters)
    fast = simulator.run(targets, frames)
    pd.testing.assert_frame_equal(fast, simulator.run_literally(targets, frames))
    return fast


@pytest.fixture(scope="module")
def dense_lexicon():
    """A small lexicon with high neighbourhood density."""
    english = load_lexicon("davis2010")
    return Lexicon.from_frequencies(
        {word: english.get_frequency(word) for word in english.words if set(word) <= set("aeostrnl")}
    )


def test_fast_equals_literal_on_full_vocabulary():
    lexicon = load_lexicon("davis2010")
    outcomes = assert_fast_equals_literal(
        lexicon, resolve_parameters(), *generate_trials(lexicon, 30, random.Random(1))
    )
    assert set(outcomes["response"]) == {"yes", "no"}
    assert outcomes["latency"].nunique() > 15


@pytest.mark.parametrize("model", PRESETS)
def test_fast_equals_literal_for_preset(dense_lexicon, model):
    outcomes = assert_fast_equals_literal(
        dense_lexicon, resolve_parameters(model), *generate_trials(dense_lexicon, 30, random.Random(model))
    )
    assert outcomes["latency"].nunique() > 10


def test_fast_equals_literal_for_random_parameters(dense_lexicon):
    rng = random.Random(2)
    outcomes = pd.concat(
        assert_fast_equals_literal(dense_lexicon, generate_parameters(rng), *generate_trials(dense_lexicon, 8, rng))
        for _ in range(60)
    )
    assert outcomes["response"].value_counts().min() > 20
    assert outcomes["response"].nunique() == 3


def test_fast_equals_literal_when_large_dt_overshoots_zero(dense_lexicon):
    parameters = resolve_parameters("scm", ({"dt": 1, "decay_rate": 4, "freq_bias": 0.1, "max_cycles": 12}, "test"))
    simulator = Simulator(dense_lexicon, parameters)
    assert (simulator.trace(simulator.encode(["qqqq"]))[0].max() > 0).any()
    assert_fast_equals_literal(dense_lexicon, parameters, *generate_trials(dense_lexicon, 10, random.Random(3)))


def test_feedback_to_blank_channels_adds_candidates():
    lexicon = Lexicon.from_frequencies({"the": 1e4, "abcdef": 1e3, "xbcdef": 1e3, "zz": 1})
    candidates = {}
    for gain in (0, 0.3):
        simulator = Simulator(lexicon, resolve_parameters("scm", ({"alpha_wl": gain}, "test")))
        candidates[gain] = set(simulator.trace(simulator.encode(["zzzzzz"], [Frame(["abc"], 90)]))[0])
    assert "xbcdef" in candidates[0.3] - candidates[0]


def test_fast_equals_literal_when_alphabet_exceeds_index_buckets():
    rng = random.Random(4)
    letters = [chr(0x4E00 + index) for index in range(200)]
    lexicon = Lexicon.from_frequencies(
        {"".join(rng.choices(letters[::8] + letters[:9], k=rng.randint(2, 5))): rng.random() for _ in range(600)}
        | {"".join(letters[i : i + 4]): 1 for i in range(196)}
    )
    outcomes = assert_fast_equals_literal(lexicon, resolve_parameters(), *generate_trials(lexicon, 40, rng))
    assert (outcomes["identified"] != "").sum() > 20


def test_latencies_are_independent_of_trial_order_and_jobs():
    lexicon = load_lexicon("davis2010")
    targets, frames = generate_trials(lexicon, 1000, random.Random(5))
    simulator = Simulator(lexicon, resolve_parameters())
    reversed_outcomes = simulator.run(
        targets[::-1], [Frame(f.strings[::-1], f.durations[::-1]) for f in frames], jobs=3
    )
    assert np.array_equal(
        simulator.run(targets, frames, jobs=1)["latency"], reversed_outcomes["latency"][::-1], equal_nan=True
    )


@pytest.mark.parametrize("seed", range(12))
def test_fast_equals_literal_with_letter_weights_and_competitor_cutoff(dense_lexicon, seed):
    rng = random.Random(seed)
    weights = np.random.default_rng(seed).random((256, 256))
    weights *= np.random.default_rng(seed + 100).random((256, 256)) < 0.15
    overrides = generate_parameters(rng).to_dict() if seed % 2 else {}
    simulator = Simulator(
        dense_lexicon,
        RtParameters.parse(overrides | {"min_competitor_zipf": rng.uniform(0, 4)}, "test"),
        lambda displayed, expected: weights[np.ix_(list(map(ord, displayed)), list(map(ord, expected)))],
    )
    trials = generate_trials(dense_lexicon, 24, rng)
    pd.testing.assert_frame_equal(simulator.run(*trials), simulator.run_literally(*trials))


def test_fast_equals_literal_with_references(dense_lexicon):
    targets, frames = generate_trials(dense_lexicon, 60, random.Random(6))
    references = targets[:30] + targets[:29:-1]
    simulator = Simulator(Simulator.create_reference_lexicon(references), resolve_parameters())
    outcomes = simulator.run(targets, frames, references=references)
    pd.testing.assert_frame_equal(outcomes, simulator.run_literally(targets, frames, references))
    assert set(outcomes["response"]) == {"yes", "no"}
