"""The kinds of prime, the rule for prediction intervals, and the tool that measures the errors."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest

import scm
from scm.lexicon.vocabulary import load_lexicon
from scm.models.effect_errors import EFFECT_ERRORS_PATH, EffectErrors, KindError, load_effect_errors
from scm.models.prime_kinds import PrimeKind, classify_condition, classify_pairs


@pytest.fixture
def tool(root):
    return runpy.run_path(root / "tools" / "measure_effect_error.py")


@pytest.mark.parametrize(
    ("prime", "target", "expected"),
    [
        ("judge", "judge", "identity"),
        ("cleaner", "clean", "shared_stem"),
        ("corner", "corn", "shared_stem"),
        ("cleaner", "cleanly", "shared_stem"),
        ("axle", "able", "word_form"),
        ("jugde", "judge", "nonword_form"),
        ("egduj", "judge", "nonword_form"),
        ("blcn", "balcony", "nonword_form"),
        ("worms", "clubs", "shared_edge"),
        ("nurse", "doctor", "unrelated_form"),
        ("", "doctor", "unrelated_form"),
    ],
)
def test_pair_is_classified(prime, target, expected):
    assert classify_pairs(load_lexicon(), ((prime, target),)) == (expected,)


@pytest.mark.parametrize(("lexicality", "expected"), [("word", "nonword_form"), ("nonword", "nonword_target")])
def test_condition_has_its_most_frequent_kind(lexicality, expected):
    trials = pd.DataFrame({"prime": ["judge"] * 200 + ["jugde"] * 300, "target": "judge", "lexicality": lexicality})
    assert classify_condition(load_lexicon(), trials) == expected


def test_errors_equal_a_worked_example():
    effects = pd.DataFrame(
        {
            "error": [5, -5, 13],
            "se": [3, 3, 5],
            "prime_kind": ["identity", "identity", "word_form"],
            "cluster": ["a", "b", "a"],
            "lexicality": "word",
        }
    )
    errors = EffectErrors.estimate(effects)
    pooled_variance = (16 + 16 + 144) / 3
    assert errors.rmse == pytest.approx(73**0.5)
    assert errors.kinds["identity"] == pytest.approx((((2 * 16 + 2 * pooled_variance) / 4) ** 0.5, 2))
    assert errors.kinds["word_form"] == pytest.approx((((144 + 2 * pooled_variance) / 3) ** 0.5, 1))
    assert errors.compute_margin("shared_stem") == pytest.approx(1.886 * errors.kinds["word_form"].sd, abs=0.01)


def test_margin_narrows_with_more_studies():
    margins = [KindError(1, study_count).compute_margin() for study_count in (0, 1, 5, 10_000)]
    assert margins == pytest.approx([1.886, 1.638, 1.415, 1.282], abs=0.001)


def test_error_on_nonword_targets_widens_no_interval_on_words():
    errors = EffectErrors(rmse=9, pooled_sd=7, kinds={"nonword_target": KindError(30, 2)})
    assert errors.compute_margin("identity") == pytest.approx(7 * 1.886, abs=0.01)
    assert errors.compute_widest_margin("nonword_target") == pytest.approx(30 * 1.886, abs=0.02)


@pytest.mark.parametrize("name", ["scm_rt", "scm", "ltrs"])
def test_stored_errors_are_widest_without_a_study(name):
    errors = load_effect_errors()[name]
    assert set(errors.kinds) < set(PrimeKind)
    assert 0 < errors.pooled_sd < errors.rmse
    assert all(errors.compute_margin(kind) < errors.compute_widest_margin(kind) for kind in errors.kinds)


def test_coverage_of_synthetic_errors_is_nominal(tool):
    generator = np.random.default_rng(1)
    effects = pd.DataFrame({"cluster": np.repeat(range(40), 50), "se": 5.0, "lexicality": "word"})
    effects["prime_kind"] = generator.choice(["identity", "word_form"], len(effects))
    sds = effects["prime_kind"].map({"identity": 6, "word_form": 12})
    effects["error"] = generator.normal(0, np.hypot(sds, effects["se"]))
    coverages = tool["flag_covered_effects"](effects).groupby(effects["prime_kind"]).mean()
    assert coverages.between(0.76, 0.84).all()


def test_study_does_not_widen_its_own_interval(tool):
    effects = pd.DataFrame(
        {"cluster": ["a", "b"], "error": [5, 100], "se": 1, "lexicality": "word", "prime_kind": "identity"}
    )
    assert tool["flag_covered_effects"](effects).tolist() == [True, False]


@pytest.mark.slow
def test_stored_errors_equal_those_on_the_corpus(tool, reference, tmp_path):
    predictions = scm.compare(tool["CORPUS_PATH"], models=["scm", "ltrs"]).predictions
    summary = tool["write_effect_errors"](predictions, tmp_path / "errors.json")
    assert summary.query("lexicality == 'word'")["coverage"].between(0.7, 0.9).all()
    measured = json.loads((tmp_path / "errors.json").read_bytes())
    stored = json.loads(EFFECT_ERRORS_PATH.read_bytes())
    assert measured == {name: stored[name] for name in ("scm", "ltrs")}
