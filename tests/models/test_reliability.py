"""The marks on predictions outside a model's validated range, and the models' measured errors."""

import numpy as np
import pandas as pd
import pytest

from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context
from scm.models.effect_errors import EffectErrors, KindError, load_effect_errors
from scm.models.registry import create_model
from scm.models.reliability import compute_prediction_margin, flag_untested, format_reasons, get_effect_errors
from scm.models.tasks import Task


@pytest.mark.parametrize(
    ("model", "soa", "task", "expected"),
    [
        ("scm_rt", 50, Task(), ["", ""]),
        ("scm_rt", 200, Task(), ["prime_duration", ""]),
        ("scm", 17, Task(), ["prime_duration", ""]),
        ("scm", 100, Task(mask=30, blank=20), ["mask, blank", ""]),
        ("scm_rt", 100, Task(mask=50), ["", ""]),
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


def test_effect_errors_apply_only_to_the_measured_parameters():
    context = Context(load_lexicon())
    model = create_model("scm_rt", context)
    assert get_effect_errors(model.with_parameters({"nondecision_time": 400})) == load_effect_errors()["scm_rt"]
    assert get_effect_errors(model.with_parameters({"gamma_ww": 0.123})) is None
    assert get_effect_errors(create_model("ia", context)) is None


# Student's t at 0.9 is 1.886 with 2 df, 1.533 with 4 df and 1.415 with 7 df.
@pytest.mark.parametrize(
    ("task", "label", "control_kind", "expected"),
    [
        (Task(), "", "unrelated_form", 4 * 1.415),
        (Task(), "", "word_form", 10 * 1.533),
        (Task(mask=20), "", "unrelated_form", 10 * 1.886),
        (Task(sandwich=40), "", "unrelated_form", 10 * 1.886),
        (Task(), "language", "unrelated_form", 10 * 1.886),
        (Task(), "prime_duration, language", "unrelated_form", np.nan),
    ],
)
def test_margin_depends_on_the_control_and_the_display(task, label, control_kind, expected):
    errors = EffectErrors(rmse=9, pooled_sd=7, kinds={"identity": KindError(4, 5), "word_form": KindError(10, 2)})
    margin = compute_prediction_margin(errors, task, label, "identity", control_kind)
    assert margin == pytest.approx(expected, abs=0.01, nan_ok=True)
