"""The held-out error of `scm_rt` without each priming mechanism: python benchmarks/priming_ablation.py DATA_DIRECTORY.

Each variant is fitted to all studies, and then linearised in its parameters, so that the refit without each study
needs no further simulation. `scm compare tools/priming_studies.yaml` gives the exact figures of the whole model.
"""

import logging
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
from timing import print_markdown

from scm.datasets.collection import load_collection
from scm.evaluation.study_predictor import StudyPredictor
from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context
from scm.models.registry import create_model
from scm.models.rt.effect_fit import estimate_from_effects
from scm.models.rt.model import ReactionTimeModel
from scm.models.rt.parameters import DECLARED_PARAMETERS

STUDIES_PATH = Path(__file__).parent.parent / "tools/priming_studies.yaml"
FIXED_VALUES = {
    "Nothing": {},
    "Stems": {"affix_productivity_weight": 0, "stem_threshold": 0},
    "Priming of the decision": {"drift_priming": 0, "access_priming": 1},
    "Scaling by length": {"length_exponent": 0},
    "Shared letters": {"shared_letter_priming": 0},
    "The refit of `power`": {"power": 2.5},
}
DIFFERENCE_STEP = 0.125  # in prior SDs


def create_predictor(collection):
    """Create the predictor of `collection`, with one model for each vocabulary."""

    @cache
    def build_model(vocabulary):
        return create_model("scm_rt", Context(load_lexicon(vocabulary)))

    vocabularies = {study: study.dataset.get_vocabulary(ReactionTimeModel).source for study in collection.studies}
    return StudyPredictor({study: build_model(name) for study, name in vocabularies.items()}, jobs=None)


def predict_held_out_effects(collection, predictor, fixed_values):
    """Predict each fold's effects from a fit to the other folds, with `fixed_values` left out of the fit."""

    def predict_effects(values):
        candidate = predictor.model.with_parameters(values | fixed_values)
        return predictor.predict_studies(candidate, collection.studies)["effect"].to_numpy()

    free = [parameter for parameter in DECLARED_PARAMETERS if parameter.prior and parameter.name not in fixed_values]
    observed = collection.effects["observed"].to_numpy(float)
    ses = collection.effects["se"].to_numpy(float)
    optimum = estimate_from_effects(free, predictor.model.parameters.to_dict(), predict_effects, observed, ses)
    fitted_effects = predict_effects(optimum)
    steps = {parameter.name: DIFFERENCE_STEP * parameter.prior.sd for parameter in free}
    slopes = {
        name: (predict_effects(optimum | {name: round(optimum[name] + step, 4)}) - fitted_effects) / step
        for name, step in steps.items()
    }

    def predict_linearly(values):
        return fitted_effects + sum(slope * (values[name] - optimum[name]) for name, slope in slopes.items())

    folds = collection.assign_folds(None, seed=1)
    predicted = np.empty(len(observed))
    for fold in np.unique(folds):
        is_held_out = folds == fold
        values = estimate_from_effects(free, optimum, predict_linearly, np.where(is_held_out, np.nan, observed), ses)
        predicted[is_held_out] = predict_linearly(values)[is_held_out]
    return predicted


def score_variants():
    """Yield each variant's RMSE on the corpus and on Table 4, and its interaction of priming with frequency."""
    collection = load_collection(STUDIES_PATH)
    predictor = create_predictor(collection)
    for name, fixed_values in FIXED_VALUES.items():
        effects = collection.effects.assign(predicted=predict_held_out_effects(collection, predictor, fixed_values))
        effects = effects.query("lexicality == 'word'")
        is_corpus = effects["study"].str.startswith("corpus")
        squared_errors = (effects["predicted"] - effects["observed"]) ** 2
        means = effects[is_corpus].groupby("group")["predicted"].mean()
        yield (
            name,
            f"{squared_errors[is_corpus].mean() ** 0.5:.2f}",
            f"{squared_errors[~is_corpus].mean() ** 0.5:.2f}",
            f"{means['low_frequency'] - means['high_frequency']:z.1f}",
        )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    os.environ["SCM_REFERENCE_DATA"] = str(Path(sys.argv[1]).resolve())  # the collection locates its files by this
    header = ("Without", "Corpus", "Table 4", "Rare less frequent words")
    print_markdown(header, score_variants())
