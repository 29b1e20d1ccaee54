"""Recovery of known parameter values from synthetic observations."""

import numpy as np
import pandas as pd
import pytest

from scm.models.base import Training
from scm.models.rt.component import Parameter, Prior
from scm.models.rt.effect_fit import estimate_from_effects
from scm.models.rt.estimation import MIN_LEXICON_PROJECT_ITEMS, MIN_PRIMING_STUDIES
from scm.models.tasks import Task

SLOPE = Parameter("slope", "A synthetic slope", maximum=1, prior=Prior(mean=0, sd=1))


def predict_effects(model):
    trials = pd.DataFrame({"target": "judge", "prime": ["xxxxx", "judge", "jugde", "judxe", "egduj"], "soa": 60})
    latency = model.predict(trials.assign(lexicality="word"), Task()).latency
    return latency[0] - latency[1:]


def create_items(model, count):
    words = list(model.context.lexicon.words[::11][:count])
    targets = words + [word[::-1] + "q" for word in words]
    items = pd.DataFrame({"target": targets, "prime": "", "soa": 0})
    items["lexicality"] = np.repeat(["word", "nonword"], len(words))
    prediction = model.predict(items, Task())
    return items.assign(rt=prediction.latency, accuracy=prediction.accuracy)


def test_priming_is_refitted_only_on_enough_studies(model):
    def predict_replications(model):  # enough to outweigh the priors
        return np.tile(predict_effects(model), 500)

    effects = predict_replications(model.with_parameters({"shared_letter_priming": 0.7}))
    training = Training(Task(), effects=effects, predict_effects=predict_replications)
    assert model.fit(training._replace(study_count=MIN_PRIMING_STUDIES - 1)) is model
    fitted = model.fit(training._replace(study_count=MIN_PRIMING_STUDIES))
    assert fitted.parameters.shared_letter_priming == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize(
    ("effects", "ses", "expected"),
    [
        ([20, 80, 0], [1, 1, 1], 0.5),
        ([20, 80, 0], [5, 425**0.5, 1], 0.259),  # variances of 50 and 450 with that between studies
        ([20, 80, 0], [5.5, np.nan, 1], 0.5),
        ([300, 300, 0], [1, 1, 1], 1),
    ],
)
def test_effects_are_weighted_by_precision_within_the_parameter_range(start, effects, ses, expected):
    estimates = estimate_from_effects(
        [SLOPE],
        {"slope": start},
        lambda values: values["slope"] * np.array([100, 100, np.nan]),
        np.array(effects),
        np.array(ses),
    )
    assert estimates["slope"] == pytest.approx(expected, abs=0.002)


def test_fit_converges_where_a_clipped_term_hides_the_slope():
    def predict_clipped(values):
        return np.full(20, 5 * values["slope"] + 100 * np.clip(values["slope"] - 0.3, 0, 0.2))

    estimates = estimate_from_effects([SLOPE], {"slope": 0}, predict_clipped, np.full(20, 12.0))
    assert estimates["slope"] == pytest.approx(0.4, abs=0.03)


def test_calibration_to_primed_items_changes_no_priming_effect(model):
    items = create_items(model.with_parameters({"nondecision_time": 400, "caution": 0.3}), 40)
    fitted = model.fit(Training(Task(), items=items.assign(prime="xxxxx", soa=50)))
    assert fitted.parameters.nondecision_time != model.parameters.nondecision_time
    assert predict_effects(fitted) == pytest.approx(predict_effects(model))


@pytest.mark.parametrize("start_caution", [0.01, 0.6, 5])
def test_population_is_recovered_from_few_items(model, start_caution):
    expected = {"nondecision_time": 400, "caution": 0.9, "no_delay": 30}
    items = create_items(model.with_parameters(expected), 30)
    estimates = model.with_parameters({"caution": start_caution}).fit(Training(Task(), items)).parameters.to_dict()
    assert {name: estimates[name] for name in expected} == pytest.approx(expected, rel=0.03)


def test_weight_estimates_do_not_depend_on_the_current_weights(model):
    items = create_items(model.with_parameters({"word_time_length": 20}), MIN_LEXICON_PROJECT_ITEMS // 2)
    training = Training(Task(), items)
    other_model = model.with_parameters({"word_drift_diacritics": 1, "word_time_length": 0})
    assert other_model.fit(training).parameters == model.fit(training).parameters
