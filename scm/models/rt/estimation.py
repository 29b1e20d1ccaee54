"""Which parameters of `scm_rt` a set of observations can estimate, for the shipped fits and cross-validation alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from scm.models.base import Training
from scm.models.rt.effect_fit import estimate_from_effects
from scm.models.rt.features import TrialFeatures
from scm.models.rt.fits import DEFAULT_LANGUAGE, FITS
from scm.models.rt.item_fit import ItemFit, Predictors, list_observed_measures
from scm.models.rt.mechanisms.target import LexicalEvidence, TargetEncoding, WeightedTerms
from scm.models.rt.parameters import DECLARED_PARAMETERS

if TYPE_CHECKING:
    from scm.models.rt.model import ReactionTimeModel

MIN_PRIMING_STUDIES = 5  # with fewer, the estimates would absorb the differences between laboratories
MIN_LEXICON_PROJECT_ITEMS = 2000


def estimate_parameters(model: "ReactionTimeModel", training: Training) -> dict[str, float]:
    """Return the estimates that `training` supports, by name. The result is empty if it supports none.

    The effects of many studies estimate the priming parameters, and many unprimed items estimate the weights.
    Other items estimate only the population's speed and caution.
    """
    predict_effects = training.predict_effects
    if training.effects is not None and predict_effects and training.study_count >= MIN_PRIMING_STUDIES:
        return estimate_from_effects(
            DECLARED_PARAMETERS,
            start=model.parameters.to_dict(),
            predict_effects=lambda values: predict_effects(model.with_parameters(values)),
            effects=training.effects,
            effect_ses=training.effect_ses,
        )

    items = training.items
    if items is None or "rt" not in list_observed_measures(items):
        return {}
    features = model.create_features(items, training.task, training.jobs)
    is_unprimed = not training.task.has_reference and (items["prime"] == "").all()
    if not is_unprimed or len(items) < MIN_LEXICON_PROJECT_ITEMS:
        return _estimate_population(model, features, items)

    population = {} if model.context.population else FITS["populations"]["megastudy"]
    # Every language starts from the same weights, because its shipped ones may have been fitted to held-out items.
    start_model = model.with_parameters(population | FITS["languages"][DEFAULT_LANGUAGE])
    item_fit = create_weight_fit(start_model, features, items, ["nondecision_time"])
    return population | item_fit.estimate_parameters(start_model.parameters.to_dict())


def create_weight_fit(
    model: "ReactionTimeModel", features: TrialFeatures, items: pd.DataFrame, response_names: Sequence[str]
) -> ItemFit:
    """Create the problem of estimating all weights of drift and encoding time, and `response_names`, from `items`."""
    drift_predictors = _create_predictors(LexicalEvidence, features)
    time_predictors = _create_predictors(TargetEncoding, features)
    unweighted_model = model.with_parameters(dict.fromkeys(drift_predictors.names + time_predictors.names, 0.0))
    return ItemFit(
        items,
        is_yes_correct=features.task.is_yes_correct(items),
        fixed_input=unweighted_model.compute_decision_input(features),
        response_stage=model.response_stage,
        response_names=response_names,
        drift_predictors=drift_predictors,
        time_predictors=time_predictors,
    )


def _create_predictors(mechanism: type[WeightedTerms], features: TrialFeatures) -> Predictors:
    return Predictors(mechanism.list_weight_names(), mechanism.build_design_matrix(features)[features.target_indices])


def _estimate_population(model: "ReactionTimeModel", features: TrialFeatures, items: pd.DataFrame) -> dict[str, float]:
    """Estimate `nondecision_time`, and also `caution` and `no_delay` if `items` can identify them.

    `caution` scales priming effects, and item means determine it poorly, so primed items leave it as it is.
    """
    is_yes_correct = features.task.is_yes_correct(items)
    names = ["nondecision_time"]
    if len(list_observed_measures(items)) > 1 and (items["prime"] == "").all():
        names.append("caution")
    if is_yes_correct.any() and not is_yes_correct.all():
        names.append("no_delay")
    item_fit = ItemFit(items, is_yes_correct, model.compute_decision_input(features), model.response_stage, names)
    return item_fit.estimate_parameters(model.parameters.to_dict())
