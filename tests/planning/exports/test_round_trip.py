"""Synthetic logs of a design's lists are valid input to `correlate` and `compare` with default options."""

import numpy as np
import pandas as pd
import pytest

import scm
from scm.planning.exports.session import LOG_COLUMNS

PRIMING_MS = 40


@pytest.fixture(scope="module")
def study_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    groups = [{"group": "rare", "count": 6, "zipf": [3, 3.5]}, {"group": "common", "count": 6, "zipf": [5, 6]}]
    primes = {"identity": "identity", "unrelated": "unrelated"}
    scm.design(groups=groups, primes=primes, practice=2, export="dmdx").save(directory)
    scm.simulate(directory / "experiment.yaml").save(directory / "prediction")
    (directory / "logs").mkdir()
    items, rng = pd.read_csv(directory / "dmdx/items.csv", keep_default_na=False), np.random.default_rng(1)
    for participant in range(1, 7):
        number = participant % 2 + 1
        trials = items[items["list"] == number].assign(participant=participant, response="j", correct=1)
        trials["rt"] = 650 - PRIMING_MS * (trials["condition"] == "identity") + 900 * trials["practice"]
        trials["rt"] += rng.uniform(-3, 3, len(trials)).round(2) + 60 * (trials["group"] == "rare")
        trials.assign(measured_prime_ms=50, refresh_rate=60)[LOG_COLUMNS].to_csv(
            directory / f"logs/{participant}.csv", index=False
        )
        with (directory / f"dmdx/list_{number}.azk").open("a") as file:
            file.write(f"\n{'*' * 70}\nSubject {(participant + 1) // 2}, 01/02/2020 10:0{participant}:00 on LAB, ")
            file.write("refresh 16.67ms\n  Item       RT\n")
            file.writelines(f"  {trial.item}  {trial.rt:.2f}\n" for trial in trials.itertuples())
    return directory


@pytest.mark.parametrize("name", ["logs", "dmdx"])
def test_logs_correlate_with_the_prediction(cli, study_directory, name):
    cli("correlate", study_directory / "prediction", study_directory / name, "--out", "out", "--no-report")
    words = pd.read_csv("out/correlations.csv").query("level == 'item' and lexicality == 'word'")
    assert words["n_pairs"].item() == 24
    assert words["r"].item() > 0.6


@pytest.mark.slow
@pytest.mark.parametrize("name", ["logs", "dmdx"])
def test_logs_are_compared_with_every_default_model(study_directory, name):
    scores = scm.compare(study_directory / name).scores
    priming = scores.query("level == 'priming' and lexicality == 'word' and measure == 'effect'")
    assert {"scm_rt", "ltrs"} <= set(priming["model"])
    assert priming["mean_observed"].to_numpy() == pytest.approx(PRIMING_MS, abs=2)
