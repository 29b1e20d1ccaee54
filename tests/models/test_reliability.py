"""The marks on predictions outside a model's validated range, and the models' measured errors."""

import runpy

import numpy as np
import pandas as pd
import pytest

from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context
from scm.models.registry import create_model
from scm.models.reliability import flag_untested, format_reasons, get_effect_error
from scm.models.tasks import Task


@pytest.mark.parametrize(
    ("model", "soa", "task", "expected"),
    [
        ("scm_rt", 50, Task(), ["", ""]),
        ("scm_rt", 200, Task(), ["prime_duration", ""]),
        ("scm", 17, Task(), ["prime_duration", ""]),
        ("scm_rt", 100, Task(mask=30, blank=20), ["mask, blank", ""]),
        ("scm_rt", 50, Task(sandwich=40), ["", ""]),
        ("scm_rt", 50, Task(sandwich=100), ["sandwich", ""]),
        ("ltrs", 50, Task(sandwich=40), ["sandwich", ""]),
        ("seriol", 50, Task("same_different"), ["task", "task"]),
        ("regression", 200, Task(), ["", ""]),
    ],
)
def test_trials_outside_the_range_are_labelled(model, soa, task, expected):
    trials = pd.DataFrame({"target": "judge", "prime": ["jugde", ""], "soa": soa})
    flags = flag_untested(create_model(model, Context(load_lexicon())), trials, task)
    assert format_reasons(flags).tolist() == expected


@pytest.mark.parametrize(("vocabulary", "untested_measure"), [("french", "effect"), ("spanish", "rt")])
def test_languages_are_validated_by_measure(vocabulary, untested_measure):
    model = create_model("scm_rt", Context(load_lexicon(vocabulary)))
    trials = pd.DataFrame({"target": ["animal"], "prime": "animal", "soa": 50})
    for measure in ("rt", "effect"):
        assert flag_untested(model, trials, Task(), [measure])["language"].item() == (measure == untested_measure)


def test_effect_error_applies_only_to_the_measured_parameters():
    context = Context(load_lexicon())
    model = create_model("scm_rt", context)
    assert get_effect_error(model.with_parameters({"nondecision_time": 400})) == model.effect_error
    assert np.isnan(get_effect_error(model.with_parameters({"power": 3})))
    assert np.isnan(get_effect_error(create_model("ia", context)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scm", "scm_rt", "ltrs"])
def test_effect_error_equals_the_rmse_on_the_corpus(root, reference, name):
    tool = runpy.run_path(root / "tools" / "measure_effect_error.py")
    effects = tool["predict_corpus_effects"](reference, name)
    assert effects["predicted"].count() == 45
    assert tool["compute_rmse"](effects) == create_model(name, Context(load_lexicon())).effect_error
