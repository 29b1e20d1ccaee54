"""Measure the models' error on a corpus of published masked priming effects, for `Model.effect_error`.

Usage: python tools/measure_effect_error.py DATA [MODEL]...

The models keep their default parameters. `scm compare tools/priming_corpus.yaml` refits them in each fold.
"""

import logging
import os
import sys
from pathlib import Path

import numpy as np

from scm.datasets.collection import load_collection
from scm.evaluation.study_predictor import StudyPredictor
from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context
from scm.models.registry import create_model, get_model_class

CORPUS_PATH = Path(__file__).with_name("priming_corpus.yaml")


def predict_corpus_effects(data_directory, model_name):
    """Return the corpus's effects on words in native readers, with the columns `observed` and `predicted`."""
    os.environ["SCM_REFERENCE_DATA"] = str(Path(data_directory).resolve())  # CORPUS_PATH locates its files by this
    corpus = load_collection(CORPUS_PATH)
    models = {
        study: create_model(
            model_name, Context(load_lexicon(study.dataset.get_vocabulary(get_model_class(model_name))))
        )
        for study in corpus.studies
    }
    predictor = StudyPredictor(models, jobs=None)
    predictions = predictor.predict_studies(predictor.model, corpus.studies)
    return corpus.effects.assign(predicted=predictions["effect"]).query("lexicality == 'word'")


def compute_rmse(effects):
    """Return the root-mean-square error of `predict_corpus_effects`, to one decimal."""
    return round(float(np.sqrt(np.mean((effects["predicted"] - effects["observed"]) ** 2))), 1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in sys.argv[2:] or ["scm", "scm_rt", "ltrs"]:
        corpus_effects = predict_corpus_effects(Path(sys.argv[1]), name)
        print(f"{name}: RMSE {compute_rmse(corpus_effects)} over {corpus_effects['predicted'].count()} effects")
