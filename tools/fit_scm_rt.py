"""Refit `scm_rt` to the reference data, and rewrite scm/models/rt/fits.json.

    python tools/fit_scm_rt.py DATA_DIRECTORY [STAGE...]

Each stage starts from the result of the one before. No stage reads the Form Priming ranks.
"""

import json
import os
import sys
import zlib
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq, least_squares

from scm.datasets.collection import load_collection
from scm.evaluation.study_predictor import StudyPredictor
from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context, Training
from scm.models.registry import create_model
from scm.models.rt.estimation import create_weight_fit
from scm.models.rt.fits import FITS, FITS_PATH
from scm.models.rt.item_fit import ItemFit, Predictors
from scm.models.rt.model import ReactionTimeModel
from scm.models.rt.parameters import DECLARED_PARAMETERS
from scm.models.tasks import Task

POPULATION_PARAMETERS = [name for name in FITS["populations"]["priming"] if name != "word_drift_offset"]
QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
RT_RANGE = (250, 1800)
# The search for the `priming` population is over each parameter divided by its scale.
MOMENT_FIT_SCALES = {
    "no_delay": -50,
    "nondecision_time": 30,
    "caution": 0.2,
    "nondecision_sd": 30,
    "participant_time_sd": 30,
    "participant_caution_sd": 0.2,
    "item_drift_share": 0.2,
    "item_time_sd": 30,
}


def build_model(vocabulary="english", population="megastudy"):
    """Create the model with the values that the earlier stages stored in `FITS`."""
    return create_model("scm_rt", Context(load_lexicon(vocabulary), population), (FITS["shared"], "fits"))


def read_items(path, model):
    """Read a lexicon project's item means as unprimed trials."""
    items = pd.read_csv(path, keep_default_na=False, na_values="")
    return items.assign(target=items["target"].map(model.lexicon.normalize_string), prime="", soa=0)


def fit_effects(data_directory):
    """Fit the parameters that have a prior to the corpus's effects and to Table 4."""
    collection = load_studies(data_directory, "priming_studies.yaml")
    predictor = create_predictor(collection, partial(build_model, population="priming"))
    training = Training(
        Task(),
        effects=collection.effects["observed"].to_numpy(float),
        effect_ses=collection.effects["se"].to_numpy(float),
        predict_effects=lambda model: predictor.predict_studies(model, collection.studies)["effect"].to_numpy(),
        study_count=len(collection.studies),
    )
    fitted = predictor.model.fit(training).parameters.to_dict()
    FITS["shared"] |= {parameter.name: fitted[parameter.name] for parameter in DECLARED_PARAMETERS if parameter.prior}


def load_studies(data_directory, file_name):
    """Load one of the collections beside this file."""
    os.environ["SCM_REFERENCE_DATA"] = str(data_directory.resolve())  # the collections locate their files by this
    return load_collection(Path(__file__).with_name(file_name))


def create_predictor(collection, build_study_model):
    """Create the predictor of `collection`, with one model from `build_study_model` for each vocabulary."""
    build_cached_model = cache(build_study_model)
    vocabularies = {study: study.dataset.get_vocabulary(ReactionTimeModel).source for study in collection.studies}
    return StudyPredictor({study: build_cached_model(name) for study, name in vocabularies.items()}, jobs=None)


def fit_word_accuracy(data_directory):
    """Set the `priming` population's `word_drift_offset` to give the corpus's mean accuracy after control primes."""
    directory = data_directory / "priming/corpus"
    effects = pd.read_csv(directory / "effects.csv").dropna(subset="control_accuracy").fillna({"group": ""})
    effects = effects.query("lexicality == 'word'").assign(condition=effects["control"])
    stimuli = pd.read_csv(directory / "stimuli.csv", keep_default_na=False)
    keys = ["study", "lexicality", "group", "soa", "condition"]
    controls = effects[[*keys, "control_accuracy"]].reset_index(names="effect").merge(stimuli, on=keys)
    build_cached_model = cache(partial(build_model, population="priming"))
    parts = [
        (
            build_cached_model(study.dataset.vocabulary.source),
            controls[controls["study"] == study.dataset.provenance.name],
        )
        for study in load_studies(data_directory, "priming_corpus.yaml").studies
    ]

    def compute_accuracy_error(offset):
        errors = []
        for model, trials in parts:
            if len(trials):
                prediction = model.with_parameters({"word_drift_offset": offset}).predict(trials, Task(), None)
                errors.append((prediction.accuracy - trials["control_accuracy"]).groupby(trials["effect"]).mean())
        return pd.concat(errors).mean()

    FITS["populations"]["priming"]["word_drift_offset"] = round(brentq(compute_accuracy_error, -2, 4, xtol=0.005), 2)


def fit_lexicon_project(path, vocabulary, response_names):
    """Store the weights for `vocabulary`'s language, and return the estimates of `response_names`."""
    model = build_model(vocabulary)
    items = read_items(path, model)
    item_fit = create_weight_fit(model, model.create_features(items, Task(), None), items, response_names)
    values = item_fit.estimate_parameters(model.parameters.to_dict())
    response_values = {name: values.pop(name) for name in response_names}
    FITS["languages"][model.lexicon.language] = values
    return response_values


def fit_english(data_directory):
    """Fit the English weights, `drift_sd` and the `megastudy` population to the English Lexicon Project."""
    response_values = fit_lexicon_project(
        data_directory / "lexical-decision/elp_items.csv", "english", ["drift_sd", "nondecision_time", "caution"]
    )
    FITS["shared"]["drift_sd"] = response_values.pop("drift_sd")
    FITS["populations"]["megastudy"] |= response_values


def fit_french(data_directory):
    """Fit the French weights to the French Lexicon Project, under the same population."""
    fit_lexicon_project(data_directory / "lexical-decision/flp_items.csv", "french", [])


def flag_training_half(strings):
    """Return a mask that selects a fixed half of `strings` by CRC-32 parity."""
    return [zlib.crc32(string.encode()) % 2 == 0 for string in strings]


def read_transposition_items(data_directory):
    """Read the item means of transposed and replaced nonwords, with `is_training` for half of the base words."""
    trials = pd.read_csv(data_directory / "lexical-decision/transposed_nonwords.csv")
    trials = trials[trials["rt"].between(250, 3000)].assign(rt=trials["rt"].where(trials["correct"] == 1))
    labels = ["target", "base_word", "condition", "lexicality"]
    items = trials.groupby(labels, as_index=False).agg(rt=("rt", "mean"), accuracy=("correct", "mean"))
    return items.assign(prime="", soa=0, is_training=flag_training_half(items["base_word"]))


def fit_transposition(data_directory):
    """Fit `transposition_drift`, with study-specific population parameters that are then discarded."""
    items = read_transposition_items(data_directory).query("is_training")
    model = build_model()
    features = model.create_features(items, Task())
    item_fit = ItemFit(
        items,
        is_yes_correct=Task().is_yes_correct(items),
        fixed_input=model.with_parameters({"transposition_drift": 0}).compute_decision_input(features),
        response_stage=model.response_stage,
        response_names=["nondecision_time", "no_delay", "caution"],
        drift_predictors=Predictors(["transposition_drift"], features.get_term("transposition")[:, None]),
    )
    values = item_fit.estimate_parameters(model.parameters.to_dict())
    FITS["shared"]["transposition_drift"] = values["transposition_drift"]


def read_priming_trials(data_directory):
    """Read Angele et al.'s trials, with `is_training` for a fixed half of the targets."""
    trials = pd.read_csv(data_directory / "priming/angele_exp1.csv", keep_default_na=False, na_values="")
    trials = trials.query("included == 1").rename(columns={"prime_duration": "soa"}).reset_index(drop=True)
    targets = trials["target"].str.lower()
    return trials.assign(target=targets, is_training=flag_training_half(targets))


def summarize_trials(trials):
    """Return RT quantiles, accuracy, and participant and item SDs, each scaled to be comparable to ms."""
    trials = trials[trials["rt"].between(*RT_RANGE)]
    correct = trials[trials["correct"] == 1]
    by_participant = correct.groupby("participant")["rt"]
    centred = correct["rt"] - by_participant.transform("mean")
    item_keys = [correct["lexicality"], correct["target"]]
    return pd.concat(
        {
            "quantile": correct.groupby("lexicality")["rt"].quantile(np.array(QUANTILES)).droplevel(1),
            "accuracy": 500 * trials.groupby("lexicality")["correct"].mean(),
            "participant": pd.Series({"mean_sd": by_participant.mean().std(), "sd_sd": by_participant.std().std()}),
            "within": centred.groupby(correct["lexicality"]).std(),
            "item_rt": centred.groupby(item_keys).mean().groupby("lexicality").std(),
            "item_accuracy": 300
            * trials.groupby(["lexicality", "target"])["correct"].mean().groupby("lexicality").std(),
        }
    )


def fit_priming_population(data_directory, replicate_count=12):
    """Fit the `priming` population by the method of simulated moments, with common random numbers."""
    trials = read_priming_trials(data_directory).query("is_training")
    model = build_model(population="priming")
    features = model.create_features(trials, Task(), None)
    decision_input = model.compute_decision_input(features)
    participants = pd.factorize(trials["participant"])[0]
    observed = summarize_trials(trials)
    names = list(MOMENT_FIT_SCALES)
    scales = np.array(list(MOMENT_FIT_SCALES.values()))

    def compute_residuals(point):
        response_stage = model.with_parameters(dict(zip(names, point * scales, strict=True))).response_stage
        summaries = []
        for seed in range(replicate_count):
            is_yes, rt = response_stage.sample_responses(decision_input, features.target_indices, participants, seed)
            summaries.append(summarize_trials(trials.assign(rt=rt, correct=is_yes == (trials["lexicality"] == "word"))))
        residuals = np.mean(summaries, axis=0) - observed.to_numpy()
        return residuals * np.abs(residuals)  # a quartic loss, which penalizes the largest residual

    start = np.array([getattr(model.parameters, name) for name in names]) / scales
    upper = [4 if scale < 1 else 30 for scale in scales]
    result = least_squares(compute_residuals, start.clip(0.1), bounds=(0.01, upper), diff_step=0.05, max_nfev=8)
    print(pd.DataFrame({"observed": observed, "residual": np.sign(result.fun) * np.abs(result.fun) ** 0.5}).round(1))
    values = {name: float(f"{value:.3g}") for name, value in zip(names, result.x * scales, strict=True)}
    FITS["populations"]["priming"] |= {name: values.pop(name) for name in POPULATION_PARAMETERS}
    FITS["shared"] |= values


STAGES = {
    "effects": fit_effects,
    "accuracy": fit_word_accuracy,
    "english": fit_english,
    "transposition": fit_transposition,
    "french": fit_french,
    "priming": fit_priming_population,
}
DEFAULT_STAGES = ["english", "transposition", "english", "french", *["accuracy", "priming", "effects"] * 2]

if __name__ == "__main__":
    for stage in sys.argv[2:] or DEFAULT_STAGES:
        STAGES[stage](Path(sys.argv[1]))
        FITS_PATH.write_text(json.dumps(FITS, indent=1) + "\n", newline="\n")
