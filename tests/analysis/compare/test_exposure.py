"""Whether a score's data were unseen, cross-validated, used in development or fitted."""

import zlib

import numpy as np
import pandas as pd
import pytest

import scm
from scm.datasets.fingerprints import Records, identify_known_data
from scm.datasets.table4 import load_published_effects


@pytest.fixture
def read_reference(reference):
    return lambda name: pd.read_csv(reference / name, keep_default_na=False, na_values="")


def get_exposures(observed, models, **settings):
    scores = scm.compare(observed, models=models, **settings).scores
    assert (scores["held_out"] == scores["exposure"].isin(["unseen", "cross-validated"])).all()
    return dict(zip(scores["model"], scores["exposure"], strict=True))


def identify_rows(rows):
    return identify_known_data(Records(rows["target"], rows["rt"]))


def test_fingerprint_matches_parts_of_synthetic_records_but_hides_their_values(items):
    fingerprint = Records(items["target"], items["rt"]).build_fingerprint()
    part = items.sample(8, random_state=0)
    assert Records(part["target"].str.upper(), part["rt"].round()).matches_fingerprint(fingerprint)
    assert not Records(items["target"], items["rt"] + 15).matches_fingerprint(fingerprint)
    assert np.unpackbits(fingerprint).mean() > 0.03  # the fraction of arbitrary values that match


@pytest.mark.parametrize(
    ("folds", "expected"),
    [
        (5, {"scm_rt": "unseen", "scm": "unseen", "feature_regression": "cross-validated"}),
        (1, {"scm_rt": "fitted", "scm": "fitted", "feature_regression": "fitted"}),
    ],
)
def test_new_data_are_held_out_unless_there_is_one_fold(items, vocabulary, folds, expected):
    assert get_exposures(items[:60], list(expected), vocabulary=vocabulary, folds=folds) == expected


def test_effects_of_table4_are_recognised_in_a_file(root):
    effects = load_published_effects().query("simulation == '14'")[["condition", "human"]]
    effects = effects.rename(columns={"human": "effect"})
    experiment = root / "experiments/simulation14.yaml"
    assert get_exposures(effects, ["scm", "scm_rt"], experiment=experiment) == {"scm": "fitted", "scm_rt": "fitted"}
    replication = effects.assign(effect=effects["effect"] + 4)
    assert get_exposures(replication, ["scm"], experiment=experiment) == {"scm": "unseen"}


def test_part_of_the_english_items_is_recognised_in_another_format(cli, write, read_reference):
    items = read_reference("lexical-decision/elp_items.csv").query("lexicality == 'word'").sample(30, random_state=0)
    table = pd.DataFrame({"Word": items["target"].str.upper(), "Mean_RT": items["rt"].round()})
    path = write("mine.csv", table.to_csv(sep=";", index=False))
    models = ["--model", "scm_rt", "--model", "regression", "--model", "frequency"]
    output = cli("compare", path, *models, "--out", "out", "--no-report").stdout
    scores = pd.read_csv("out/scores.csv").query("measure == 'rt' and lexicality == 'word'").set_index("model")
    assert scores.loc["scm_rt", ["exposure", "held_out", "fitted"]].tolist() == ["fitted", False, "by its authors"]
    assert scores.loc[["regression", "frequency"], "exposure"].tolist() == ["used in development", "cross-validated"]
    assert "used in development" in output


@pytest.mark.parametrize(("row_count", "expected"), [(100, "fitted"), (3000, "cross-validated")])
def test_french_items_are_held_out_only_if_the_weights_are_refitted(read_reference, row_count, expected):
    items = read_reference("lexical-decision/flp_items.csv").sample(row_count, random_state=0)
    assert get_exposures(items, ["scm_rt"], vocabulary="french") == {"scm_rt": expected}


def test_trials_are_recognised_by_the_half_that_was_fitted(read_reference):
    trials = read_reference("priming/angele_exp1.csv")
    is_training = trials["target"].str.lower().map(lambda target: zlib.crc32(target.encode()) % 2 == 0)
    assert identify_rows(trials[trials["participant"] == 5]) == {"angele-training", "angele-test", "corpus"}
    assert identify_rows(trials[~is_training]) == {"angele-test", "corpus"}
    means = trials.query("correct == 1").groupby(["target", "condition"], as_index=False)["rt"].mean()
    assert "angele-training" in identify_rows(means)
    assert identify_rows(read_reference("lexical-decision/transposed_nonwords.csv")) == {"geller-training"}


def test_known_items_are_recognised_among_new_ones(read_reference):
    items = read_reference("lexical-decision/elp_items.csv").sample(1000, random_state=0)
    assert identify_rows(items.assign(rt=items["rt"] + 30 * (np.arange(1000) >= 100))) == {"elp"}


@pytest.mark.parametrize("name", ["lexical-decision/elp_items.csv", "priming/angele_exp1.csv"])
@pytest.mark.parametrize("row_count", [20, 500, 40_000])
def test_synthetic_replication_with_the_same_stimuli_is_not_recognised(read_reference, name, row_count):
    rows = read_reference(name).sample(row_count, random_state=0)
    assert not identify_rows(rows.assign(rt=rows["rt"] + np.random.default_rng(0).normal(0, 40, row_count)))


def test_another_study_of_the_same_words_is_not_recognised(read_reference):
    words = read_reference("lexical-decision/monosyllables.csv")
    assert not identify_known_data(Records(words["word"], words["lexical_decision_ms"]))
