"""Rewrite the fingerprints of the data that models declare: python tools/build_fingerprints.py DATA_DIRECTORY

The names are those in each model's `data_use`. Run this whenever tools/fit_scm_rt.py reads other data.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from fit_scm_rt import RT_RANGE, flag_training_half

from scm.datasets.fingerprints import FINGERPRINTS_PATH, Records
from scm.datasets.table4 import Simulations


def read_table(path):
    """Read a reference file, in which `null` is a word."""
    return pd.read_csv(path, keep_default_na=False, na_values="")


def list_table4_records(data_directory):
    """Yield each effect and mean time under every name that its condition has in the paper or the experiments."""
    simulations = Simulations()
    published = read_table(data_directory / "davis2010/table4.csv").set_index("row")
    effects = []
    means = []
    for row in simulations.rows.itertuples():
        design = simulations.designs[row.simulation]
        control = design.controls[row.condition]
        times = published.loc[row.row]
        for name in {row.label, times["condition"], *list_condition_names(design, row.condition)}:
            effects.append((name, row.human))
            means.append((name, times["human_critical_ms"]))
        means += [(name, times["human_control_ms"]) for name in list_condition_names(design, control)]
    for variant, records in (("effects", effects), ("means", means)):
        table = pd.DataFrame(records, columns=["condition", "value"])
        yield f"table4.{variant}", Records(table["condition"], pd.to_numeric(table["value"], errors="coerce"))


def list_condition_names(design, condition):
    """Return the condition's name, and its prime notation if it has one."""
    recipe = (design.spec.primes or {}).get(condition)
    return [condition, recipe] if isinstance(recipe, str) else [condition]


def list_trial_records(name, trials, rt_range, groupings):
    """Yield the single trials, and their means by each of `groupings` under the likely exclusions."""
    yield f"{name}.trials", Records(trials["target"], trials["rt"])
    correct = trials[trials["correct"] == 1]
    included = correct[correct["included"] == 1] if "included" in correct else correct
    selections = [correct, included, included[included["rt"].between(*rt_range)]]
    for index, keys in enumerate(groupings):
        means = pd.concat(selection.groupby(keys, as_index=False)["rt"].mean() for selection in selections)
        yield f"{name}.means{index}", Records(means["target"], means["rt"])


def list_records(data_directory):
    """Yield the key and the records of every fingerprint."""
    yield from list_table4_records(data_directory)
    for name in ("elp", "flp"):
        items = read_table(data_directory / f"lexical-decision/{name}_items.csv")
        yield name, Records(items["target"], items["rt"])

    trials = read_table(data_directory / "lexical-decision/transposed_nonwords.csv")
    yield from list_trial_records(
        "geller-training", trials[flag_training_half(trials["base_word"])], (250, 3000), ["target"]
    )

    trials = read_table(data_directory / "priming/angele_exp1.csv")
    mask = np.array(flag_training_half(trials["target"].str.lower()))
    groupings = [["target"], ["target", "condition"], ["target", "condition", "prime_duration"]]
    yield from list_trial_records("angele-training", trials[mask], RT_RANGE, groupings)
    yield from list_trial_records("angele-test", trials[~mask], RT_RANGE, groupings)
    yield from list_trial_records("corpus.angele", trials, RT_RANGE, groupings)

    for name in ("viviani_italian", "derosa2022_exp1"):
        trials = read_table(data_directory / f"priming/{name}.csv")
        yield from list_trial_records(f"corpus.{name}", trials, RT_RANGE, groupings[:2])
    for study, effects in read_table(data_directory / "priming/corpus/effects.csv").groupby("study"):
        yield f"corpus.{study}.effects", Records(effects["condition"], effects["effect"])


if __name__ == "__main__":
    fingerprints = {key: records.build_fingerprint() for key, records in list_records(Path(sys.argv[1]))}
    np.savez_compressed(FINGERPRINTS_PATH, **fingerprints)
