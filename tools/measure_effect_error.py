"""Measure the models' error on held-out priming studies, and write scm/models/effect_errors.json.

Usage: python tools/measure_effect_error.py DATA [MODEL]...

Only the corpus counts. Table 4 shaped every model, so its small errors would make the intervals too narrow.
"""

import json
import logging
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

import scm
from scm.datasets.collection import load_collection
from scm.lexicon.vocabulary import load_lexicon
from scm.models.effect_errors import EFFECT_ERRORS_PATH, INTERVAL_LEVEL, EffectErrors, load_effect_errors
from scm.models.prime_kinds import classify_condition

CORPUS_PATH = Path(__file__).with_name("priming_corpus.yaml")
STUDIES_PATH = Path(__file__).with_name("priming_studies.yaml")
MODEL_NAMES = ("scm_rt", "scm", "ltrs")

_EFFECT_KEYS = ["study", "lexicality", "group", "condition", "control", "soa"]


def write_effect_errors(predictions, output_path=EFFECT_ERRORS_PATH):
    """Store the errors of those of MODEL_NAMES that are in `predictions`. Other models keep their stored errors.

    `predictions` is that table of `scm.compare(STUDIES_PATH)`, and $SCM_REFERENCE_DATA must be set. Returns a row per
    model and lexicality, with `effect_count`, `rmse` and the intervals' `coverage`.
    """
    records = json.loads(output_path.read_bytes()) if output_path.exists() else {}
    corpus_effects = classify_corpus_effects()
    summaries = []
    for name, rows in predictions[predictions["model"].isin(MODEL_NAMES)].groupby("model", sort=False):
        effects = join_errors(corpus_effects, rows)
        records[name] = _to_record(EffectErrors.estimate(effects))
        effects["is_covered"] = flag_covered_effects(effects)
        for lexicality, group in effects.groupby("lexicality"):
            summaries.append(
                {
                    "model": name,
                    "lexicality": lexicality,
                    "effect_count": len(group),
                    "rmse": np.sqrt(np.mean(group["error"] ** 2)),
                    "coverage": group["is_covered"].mean(),
                }
            )
    output_path.write_text(json.dumps(records, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    load_effect_errors.cache_clear()
    return pd.DataFrame(summaries)


def classify_corpus_effects():
    """Return the corpus's effects, each with its `prime_kind`."""
    corpus = load_collection(CORPUS_PATH)
    kinds = []
    for study in corpus.studies:
        (design,) = study.dataset.designs.values()
        lexicon = load_lexicon(study.dataset.vocabulary)
        keys = [key for key in ("lexicality", *design.by, "condition", "soa") if key in study.effects]
        for _, effect in study.effects.iterrows():
            is_in_condition = (design.trials[keys] == effect[keys]).all(axis=1)
            kinds.append(classify_condition(lexicon, design.trials[is_in_condition]).value)
    return corpus.effects.assign(prime_kind=kinds)


def join_errors(corpus_effects, predictions):
    """Return `corpus_effects` with the `error` of one model's `predictions`, in the unscaled values of `simulate`."""
    predictions = predictions.assign(study=predictions["study"].str.removeprefix("corpus/"))
    predictions = predictions[predictions["study"].isin(corpus_effects["study"])]
    effects = corpus_effects.fillna({"group": ""}).merge(
        predictions.fillna({"group": ""})[[*_EFFECT_KEYS, "raw"]], "left", _EFFECT_KEYS, validate="one_to_one"
    )
    is_incomplete = effects[["raw", "se"]].isna().any(axis=1)
    if is_incomplete.any():
        raise ValueError(f"`raw` or `se` is missing for effects of {sorted(set(effects['study'][is_incomplete]))}.")
    return effects.assign(error=effects["raw"] - effects["observed"])


def flag_covered_effects(effects):
    """Return whether each effect is inside the interval that is estimated without its own cluster of studies.

    The interval is for the true effect, so the observed effect's sampling error is added to it in quadrature.
    """
    margins = pd.Series(np.nan, effects.index)
    for cluster, rows in effects.groupby("cluster"):
        errors = EffectErrors.estimate(effects[effects["cluster"] != cluster])
        margins[rows.index] = rows["prime_kind"].map(errors.compute_margin)
    sampling_margins = ndtri((1 + INTERVAL_LEVEL) / 2) * effects["se"]
    return effects["error"].abs() <= np.hypot(margins, sampling_margins)


def _to_record(errors):
    kinds = {kind: {"sd": round(error.sd, 2), "study_count": error.study_count} for kind, error in errors.kinds.items()}
    return {"rmse": round(errors.rmse, 1), "pooled_sd": round(errors.pooled_sd, 2), "kinds": kinds}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    os.environ["SCM_REFERENCE_DATA"] = str(Path(sys.argv[1]).resolve())  # the collections locate their files by this
    comparison = scm.compare(STUDIES_PATH, models=sys.argv[2:] or list(MODEL_NAMES))
    print(write_effect_errors(comparison.predictions).round(2).to_string(index=False))
