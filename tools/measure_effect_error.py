"""Measure the models' error on a corpus of published masked priming effects, for `Model.effect_error`.

Usage: python tools/measure_effect_error.py DATA [MODEL]...
"""

import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import scm

VOCABULARIES = {  # by the prefix of a study's name; the other studies are English
    "viviani": "italian",
    "derosa": "italian",
    "perea": "spanish",
    "dimitropoulou": "spanish",
}
SECOND_LANGUAGE_STUDIES = ["dimitropoulou2011_exp1a", "dimitropoulou2011_exp3a"]


def predict_corpus_effects(data_directory, model):
    """Return the corpus's effects on words in native readers, with the column `predicted`."""
    effects, stimuli = (
        pd.read_csv(data_directory / "priming" / "corpus" / name, keep_default_na=False).query("lexicality == 'word'")
        for name in ("effects.csv", "stimuli.csv")
    )
    effects = effects[~effects["study"].isin(SECOND_LANGUAGE_STUDIES)]
    tables = []
    for study, study_effects in effects.groupby("study"):
        vocabulary = next((name for prefix, name in VOCABULARIES.items() if study.startswith(prefix)), "english")
        trials = stimuli[stimuli["study"] == study].drop(columns="study")
        priming = scm.simulate(
            trials.assign(group=trials["group"].replace("", "all")),
            model=model,
            vocabulary=vocabulary,
            by="group",
            control=dict(zip(study_effects["condition"], study_effects["control"], strict=True)),
        ).priming
        keys = ["group", "condition", "soa"]
        predictions = priming[keys].assign(predicted=priming["effect"])
        tables.append(study_effects.assign(group=study_effects["group"].replace("", "all")).merge(predictions, on=keys))
    return pd.concat(tables, ignore_index=True)


def compute_rmse(effects):
    """Return the root-mean-square error of `predict_corpus_effects`, to one decimal."""
    return round(float(np.sqrt(np.mean((effects["predicted"] - effects["effect"]) ** 2))), 1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for model_name in sys.argv[2:] or ["scm", "scm_rt", "ltrs"]:
        corpus_effects = predict_corpus_effects(Path(sys.argv[1]), model_name)
        print(f"{model_name}: RMSE {compute_rmse(corpus_effects)} over {corpus_effects['predicted'].count()} effects")
