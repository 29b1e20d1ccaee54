"""The agreement statistics of docs/model.md, with the vocabulary `davis2010`."""

import argparse
import logging
from pathlib import Path

import pandas as pd
from timing import print_markdown

import scm
from scm.datasets.table4 import Simulations, load_published_effects
from scm.lexicon.vocabulary import load_lexicon
from scm.reproduction.checks import compute_rmse

VOCABULARY = "davis2010"
ALTERNATIVE_VALUES = {
    "receiver_cutoff": (0, 0.1),
    "decay_delay": (0, 8),
    "decay_below_zero": (0, 1),
    "alpha_wl": (0,),
    "identification_waits": (False,),
}
CONTROL = "ALD-ARB"
CORRECT_YES_QUERY = "response == 'yes' and correct == 1"
MAX_UNLISTED_RESIDUAL = 3.5  # cycles


def compare_with_simulator(data_directory: Path, model: str, parameters: dict) -> list[str]:
    """A table row: agreement of `model` with Davis's simulator on the trials to which both respond Yes."""
    stimuli = data_directory / "form-priming-project/trials.csv"
    trials = scm.simulate(stimuli=stimuli, soa=50, model=model, parameters=parameters, vocabulary=VOCABULARY).trials
    shared_trials = trials.query(f"{CORRECT_YES_QUERY} and {model}_response == 'yes'")
    actual, reference = (
        shared_trials.pivot(index="target", columns="condition", values=column).astype(float)
        for column in ("latency", f"{model}_cycles")
    )
    actual_priming, reference_priming = (
        latencies.rsub(latencies[CONTROL], axis=0).drop(columns=CONTROL).stack() for latencies in (actual, reference)
    )
    return [
        f"{model} {parameters or ''}",
        f"{actual.mean().mean():.1f} / {reference.mean().mean():.1f}",
        f"{compute_rmse(actual.mean(), reference.mean()):.2f}",
        f"{actual.mean().corr(reference.mean()):.3f}",
        f"{actual_priming.corr(reference_priming):.3f}",
    ]


def print_simulator_agreement(data_directory: Path) -> None:
    overrides = [{name: value} for name, values in ALTERNATIVE_VALUES.items() for value in values]
    configurations = [("scm", {}), *(("scm", parameters) for parameters in overrides), ("ia", {})]
    print_markdown(
        ["Against Davis's simulator", "Latency, actual / reference", "RMSE of conditions", "r", "r, item priming"],
        (compare_with_simulator(data_directory, model, parameters) for model, parameters in configurations),
    )


def print_table4_agreement() -> None:
    published, studies = load_published_effects(), [Simulations(seed=seed) for seed in range(1, 6)]
    for identification_waits in (False, True):
        model = studies[0].designs["1"].model.with_parameters({"identification_waits": identification_waits})
        effects = pd.DataFrame([study.predict_effects(model, jobs=None) for study in studies]).mean()
        r, rmse = effects.corr(published["human"]), compute_rmse(effects, published["scm"])
        print(f"\nTable 4 over five seeds, identification_waits {identification_waits}: r = {r:.3f}, RMSE {rmse:.2f}")
    rows = published[["row", "label", "scm"]].assign(actual=effects, residual=effects - published["scm"]).round(1)
    print(rows[rows["residual"].abs() > MAX_UNLISTED_RESIDUAL].to_string(index=False))
    print(f"Median residual: {rows['residual'].median()}")


def print_monosyllable_agreement(data_directory: Path) -> None:
    stimuli = data_directory / "lexical-decision/monosyllables.csv"
    trials = scm.simulate(stimuli=stimuli, vocabulary=VOCABULARY).trials.query(CORRECT_YES_QUERY)
    observed = pd.to_numeric(trials["lexical_decision_ms"])
    model_r, frequency_r = (abs(observed.corr(trials[column])) for column in ("latency", "zipf"))
    print(f"\n{len(trials):,} monosyllables: r = {model_r:.3f}; log frequency alone, {frequency_r:.3f}")


def print_identification_accuracy() -> None:
    stimuli = pd.DataFrame({"target": load_lexicon(VOCABULARY).words})
    trials = scm.simulate(stimuli=stimuli, vocabulary=VOCABULARY).trials
    misidentified = trials.loc[trials["identified"] != trials["target"], "target"]
    print(f"Correctly identified: {1 - len(misidentified) / len(trials):.2%}; except {', '.join(misidentified)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, metavar="DATA", help="the directory of reference data")
    data_directory = parser.parse_args().data_directory
    logging.disable(logging.WARNING)
    print_simulator_agreement(data_directory)
    print_table4_agreement()
    print_monosyllable_agreement(data_directory)
    print_identification_accuracy()


if __name__ == "__main__":
    main()
