"""Refit `scm_rt` to the reference data, and rewrite scm/models/rt/fits.json.

    python tools/fit_scm_rt.py DATA_DIRECTORY [STAGE...]

Each stage starts from the result of the one before. No stage reads the Form Priming ranks.
"""

import json
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from measure_effect_error import compute_rmse, predict_corpus_effects
from scipy.optimize import least_squares

from scm.datasets.table4 import SIMULATIONS, Simulations
from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context, Training
from scm.models.registry import create_model
from scm.models.rt import response
from scm.models.rt.estimation import PRIMING_PRIORS, ItemFit
from scm.models.rt.parameters import FITS, FITS_PATH
from scm.models.tasks import Task

POPULATION_PARAMETERS = list(FITS["populations"]["priming"])
QUANTILES, RT_RANGE = (0.1, 0.3, 0.5, 0.7, 0.9), (250, 1800)


def build_model(vocabulary="english", population="megastudy"):
    return create_model("scm_rt", Context(load_lexicon(vocabulary), population), (FITS["shared"], "fits"))


def read_items(path, model):
    items = pd.read_csv(path, keep_default_na=False, na_values="")
    return items.assign(target=items["target"].map(model.lexicon.normalize_string), prime="", soa=0)


def fit_table4(data_directory):
    simulations = Simulations([name for name in SIMULATIONS if name != "3A"])
    effects = simulations.rows["human"].to_numpy(float)
    training = Training(
        Task(),
        effects=effects,
        predict_effects=lambda model: simulations.predict_effects(model, None),
        study_count=len(simulations.designs),
    )
    fitted = build_model().fit(training).parameters
    FITS["shared"] |= {name: getattr(fitted, name) for name in PRIMING_PRIORS}


def measure_effect_error(data_directory):
    """Store the RMSE on the corpus of published priming effects, which `scm simulate` and `scm power` report."""
    FITS["effect_error"] = compute_rmse(predict_corpus_effects(data_directory, "scm_rt"))


def fit_lexicon_project(path, vocabulary, scalar_names):
    model = build_model(vocabulary)
    items = read_items(path, model)
    item_fit = ItemFit(model.encode(items, Task(), None), items, Task().is_yes_correct(items))
    values = item_fit.estimate_weights(model.parameters, scalar_names)
    scalars = {name: values.pop(name) for name in scalar_names}
    FITS["languages"][model.lexicon.language] = values
    return scalars


def fit_english(data_directory):
    scalars = fit_lexicon_project(
        data_directory / "lexical-decision/elp_items.csv", "english", ["drift_sd", "nondecision_time", "caution"]
    )
    FITS["shared"]["drift_sd"] = scalars.pop("drift_sd")
    FITS["populations"]["megastudy"] |= scalars


def fit_french(data_directory):
    fit_lexicon_project(data_directory / "lexical-decision/flp_items.csv", "french", [])


def is_training(strings):
    """Return a mask that selects a fixed half of `strings` by CRC-32 parity."""
    return [zlib.crc32(string.encode()) % 2 == 0 for string in strings]


def read_transposition_items(data_directory):
    trials = pd.read_csv(data_directory / "lexical-decision/transposed_nonwords.csv")
    trials = trials[trials["rt"].between(250, 3000)].assign(rt=trials["rt"].where(trials["correct"] == 1))
    labels = ["target", "base_word", "condition", "lexicality"]
    items = trials.groupby(labels, as_index=False).agg(rt=("rt", "mean"), accuracy=("correct", "mean"))
    return items.assign(prime="", soa=0, is_training=is_training(items["base_word"]))


def fit_transposition(data_directory):
    """Fit `transposition_drift`, with study-specific population parameters that are then discarded."""
    items, model = read_transposition_items(data_directory).query("is_training"), build_model()
    encoding = model.encode(items, Task())
    drift, time = model.with_parameters({"transposition_drift": 0}).compute_inputs(encoding, items, Task())
    transposition = encoding.terms[["transposition"]].to_numpy()[encoding.trials["target"]]
    blocks = (transposition, ["transposition_drift"]), (transposition[:, :0], [])
    item_fit = ItemFit(encoding, items, Task().is_yes_correct(items))
    values = item_fit.minimize_residuals(
        model.parameters, drift, time, blocks, ["nondecision_time", "no_delay", "caution"]
    )
    FITS["shared"]["transposition_drift"] = values["transposition_drift"]


def read_priming_trials(data_directory):
    """Read Angele et al.'s trials, with `is_training` for a fixed half of the targets."""
    trials = pd.read_csv(data_directory / "priming/angele_exp1.csv", keep_default_na=False, na_values="")
    trials = trials.query("included == 1").rename(columns={"prime_duration": "soa"}).reset_index(drop=True)
    targets = trials["target"].str.lower()
    return trials.assign(target=targets, is_training=is_training(targets))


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
    trials, model = (
        read_priming_trials(data_directory).query("is_training"),
        build_model(population="priming").copy_with({}),
    )
    encoding = model.encode(trials, Task(), None)
    drift, time = model.compute_inputs(encoding, trials, Task())
    items, participants = encoding.trials["target"].to_numpy(), pd.factorize(trials["participant"])[0]
    observed, names = summarize_trials(trials), [*POPULATION_PARAMETERS, "item_drift_share", "item_time_sd"]
    scales = np.array(
        [-50 if name == "no_delay" else 30 if "time" in name or name == "nondecision_sd" else 0.2 for name in names]
    )

    def compute_residuals(point):
        parameters = model.with_parameters(dict(zip(names, point * scales, strict=True))).parameters
        summaries = []
        for seed in range(replicate_count):
            is_yes, rt = response.sample_responses(parameters, drift, time, items, participants, seed)
            summaries.append(summarize_trials(trials.assign(rt=rt, correct=is_yes == (trials["lexicality"] == "word"))))
        residuals = np.mean(summaries, axis=0) - observed.to_numpy()
        return residuals * np.abs(residuals)  # a quartic loss, which penalizes the largest residual

    start = np.array([getattr(model.parameters, name) for name in names]) / scales
    upper = [4 if scale < 1 else 30 for scale in scales]
    result = least_squares(compute_residuals, start.clip(0.1), bounds=(0.01, upper), diff_step=0.05, max_nfev=8)
    print(pd.DataFrame({"observed": observed, "residual": np.sign(result.fun) * np.abs(result.fun) ** 0.5}).round(1))
    values = {name: float(f"{value:.3g}") for name, value in zip(names, result.x * scales, strict=True)}
    FITS["populations"]["priming"] = {name: values.pop(name) for name in POPULATION_PARAMETERS}
    FITS["shared"] |= values


STAGES = {
    "table4": fit_table4,
    "english": fit_english,
    "transposition": fit_transposition,
    "french": fit_french,
    "priming": fit_priming_population,
    "error": measure_effect_error,
}

if __name__ == "__main__":
    for stage in sys.argv[2:] or ["table4", "english", "transposition", "english", "french", "priming", "error"]:
        STAGES[stage](Path(sys.argv[1]))
        FITS_PATH.write_text(json.dumps(FITS, indent=1) + "\n", newline="\n")
