"""A column of similarities of meaning, from the list to each command's predictions. All lists are synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scm
from scm.errors import InputError
from scm.experiment.design import load_design

SIMILARITY = "semantic_similarity"
TARGETS = ["clean", "corn", "teach", "moth", "farm", "hunt"]
UNRELATED_PRIMES = ["thinker", "banker", "builder", "singer", "sticker", "walker"]


def create_list(**related_cells):
    related = pd.DataFrame({"target": TARGETS, "prime": [f"{target}er" for target in TARGETS], **related_cells})
    unrelated = pd.DataFrame({"target": TARGETS, "prime": UNRELATED_PRIMES})
    return pd.concat([related.assign(condition="related"), unrelated.assign(condition="unrelated")], ignore_index=True)


def create_wide_list(**columns):
    return pd.DataFrame(
        {"target": TARGETS, "related": create_list()["prime"][:6], "unrelated": UNRELATED_PRIMES, **columns}
    )


def load_trials(stimuli, **settings):
    return load_design({"stimuli": stimuli, "model": "scm_rt", **settings}).trials


def simulate_effect(stimuli, **settings):
    return scm.simulate(stimuli, model="scm_rt", jobs=1, **settings).priming["effect"].item()


def create_human_data(**related_cells):
    return create_list(**related_cells).assign(soa=55, rt=[560, 590, 555, 610, 570, 565, 600, 605, 590, 630, 595, 600])


def compare_effect(observed, **settings):
    predictions = scm.compare(observed, models=["scm_rt"], folds=1, jobs=1, **settings).predictions
    return predictions.query("level == 'priming'")["predicted"].item()


@pytest.mark.parametrize(
    ("header", "cells", "settings", "expected"),
    [
        ("LSA", ["0,625", "-0,1", ""], {}, [0.625, 0, np.nan]),
        ("Semantic similarity", ["1", "0.2", "NA"], {}, [1, 0.2, np.nan]),
        ("semantic_relatedness (1-7)", ["7", "2,5", "1"], {"similarity_range": [1, 7]}, [1, 0.25, 0]),
        ("sem_sim", ["80", "0", ""], {"similarity_range": "0-100"}, [0.8, 0, np.nan]),
        ("sem_sim", ["1", "5", "2"], {"similarity_range": [5, 1]}, [1, 0, 0.75]),
        ("semantic_transparency", ["Transparent", "opaque", ""], {}, [1, 0, np.nan]),
        ("similarity", ["0.9", "0.1", "0.5"], {"columns": {SIMILARITY: "similarity"}}, [0.9, 0.1, 0.5]),
    ],
)
def test_scales_are_converted(write, header, cells, settings, expected):
    path = write("list.csv", create_list(**{header: cells * 2}).to_csv(sep=";", index=False))
    np.testing.assert_allclose(load_trials(path, **settings)[SIMILARITY], expected * 2 + [np.nan] * 6)


@pytest.mark.parametrize(
    ("cells", "similarity_range", "message"),
    [
        ([1, 6.5], None, r"row 3, column 'lsa'.* 6.5 is not from -1 to 1.*similarity_range"),
        ([1, 9], [1, 7], "9 is outside"),
        ([0.2, 0.8], [0, 100], "may not be on the scale"),
        (["opaque", "high"], None, "'high' is not a label"),
        (["opaque", "transparent"], [1, 7], "holds labels"),
        (["high", "low"], None, "not a number"),
        ([2, 3], [7], "two different numbers"),
        ([None, None], [1, 7], "has no effect"),
    ],
)
def test_wrong_scale_is_rejected(write, cells, similarity_range, message):
    path = write("list.csv", create_list(lsa=cells * 3).to_csv(index=False))
    with pytest.raises(InputError, match=message):
        load_trials(path, similarity_range=similarity_range)


def test_similarity_increases_priming_and_blanks_change_nothing():
    assert simulate_effect(create_list(lsa=0.9)) > simulate_effect(create_list(lsa=0.1)) + 1
    assert simulate_effect(create_list(lsa=np.nan)) == simulate_effect(create_list())


def test_one_pair_may_have_two_similarities():
    stimuli = pd.DataFrame({"target": "clean", "prime": "cleaner", "condition": ["high", "low"], "lsa": [1, 0]})
    high, low = scm.simulate(stimuli, model="scm_rt", jobs=1).trials["rt"]
    assert high < low


def test_generic_and_ignored_columns_change_nothing(caplog):
    expected = simulate_effect(create_list())
    assert simulate_effect(create_list(similarity=0.9)) == expected
    assert "the column 'similarity' is not used" in caplog.text
    assert simulate_effect(create_list(semantic_similarity=6), columns={SIMILARITY: "none"}) == expected


def test_other_models_copy_the_column_unchecked():
    assert load_trials(create_list(semantic_similarity=6), model="scm")[SIMILARITY][0] == 6
    assert len(scm.compare(create_human_data(lsa=6), models=["ltrs"], folds=1, jobs=1).scores)


@pytest.mark.parametrize(
    ("columns", "settings", "expected"),
    [
        ({"lsa": 0.8}, {}, [0.8, np.nan]),
        ({"related_lsa": 0.8, "LSA unrelated": 0.1}, {}, [0.8, 0.1]),
        ({"x": 0.8, "y": 0.1}, {"columns": {SIMILARITY: {"Related": "x", "unrelated": "y"}}}, [0.8, 0.1]),
    ],
)
def test_wide_list(columns, settings, expected):
    np.testing.assert_allclose(load_trials(create_wide_list(**columns), **settings)[SIMILARITY], expected * 6)


def test_wide_list_rejects_one_column_for_two_prime_types():
    stimuli = create_wide_list(inflected=[f"{target}ing" for target in TARGETS], lsa=0.8)
    with pytest.raises(InputError, match="any of the primes related, inflected"):
        load_trials(stimuli)


def test_generated_primes_and_several_soas():
    stimuli = pd.DataFrame({"target": ["cleaner", "teacher"], "lsa": [0.8, 0.6]})
    trials = load_trials(stimuli, primes={"stem": "12345", "unrelated": "ddddd"}, allow_word_primes=True, soa=[40, 50])
    assert trials.query("condition == 'stem'")[SIMILARITY].tolist() == [0.8, 0.8, 0.6, 0.6]


def test_sweep_and_power_use_the_column():
    experiment = {"stimuli": create_list(lsa=7), "similarity_range": [1, 7]}
    expected = simulate_effect(create_list(lsa=1))
    effects = scm.sweep(experiment=experiment, grid={"model": ["scm", "scm_rt"]}, jobs=1)
    assert effects.query("model == 'scm_rt'")["effect"].item() == pytest.approx(expected)
    assert scm.power(experiment=experiment, jobs=1).power["effect"].iloc[0] == pytest.approx(expected, abs=0.05)


def test_trace_uses_the_similarity():
    high, low = (scm.trace("clean", "cleaner", model="scm_rt", semantic_similarity=value) for value in (1, 0))
    assert high.outcome["rt"] < low.outcome["rt"]
    with pytest.raises(InputError, match="scm_rt"):
        scm.trace("clean", "cleaner", semantic_similarity=1)


def test_fit_reads_the_column_from_data_or_experiment():
    def fit_nondecision_time(stimuli, observed, **settings):
        spec = {"experiment": {"stimuli": stimuli, "model": "scm_rt"}, "observed": observed, **settings}
        fit = scm.fit(spec, parameters={"nondecision_time": [200, 500]}, folds=1, jobs=1)
        return fit.parameters["nondecision_time"]

    expected = fit_nondecision_time(create_list(lsa=[1, 0, 1, 0, 1, 1]), create_human_data())
    assert expected > fit_nondecision_time(create_list(lsa=0), create_human_data())
    observed = create_human_data(lsa=[7, 1, 7, 1, 7, 7]).iloc[::-1]
    assert fit_nondecision_time(create_list(), observed, similarity_range=[1, 7]) == pytest.approx(expected)


def test_compare_reads_the_column_from_effects_by_target():
    def compare_effects(similarity):
        observed = create_list(lsa=similarity, effect=[30, 15, 35, 20, 25, 40]).head(6).assign(soa=55)
        predictions = scm.compare(observed, models=["scm_rt"], folds=1, jobs=1).predictions
        return predictions.query("level == 'item'")["predicted"].mean()

    assert compare_effects(1) > compare_effects(0) + 1


def test_compare_reads_the_column_from_data_or_experiment(cli, write):
    expected = compare_effect(create_human_data(lsa=[1, 1, 1, 1, 1, np.nan]))
    assert expected > compare_effect(create_human_data(lsa=0)) + 1
    ratings = [7, 7, 7, 7, 7, np.nan]
    assert compare_effect(create_human_data(lsa=ratings), similarity_range=[1, 7]) == pytest.approx(expected)
    experiment = {"stimuli": create_list(lsa=ratings), "similarity_range": [1, 7]}
    assert compare_effect(create_human_data(), experiment=experiment) == pytest.approx(expected)
    path = write("means.csv", create_human_data(lsa=ratings).to_csv(index=False))
    assert "--similarity-range 1,7" in " ".join(cli("compare", path, "--model", "scm_rt", status=2).output.split())
    cli("compare", path, "--model", "scm_rt", "--similarity-range", "1,7", "--folds", 1, "--no-report", "--out", "out")
    assert SIMILARITY in Path("out/reading.csv").read_text()


def test_collection_reads_the_column_from_stimuli_or_data(write):
    write("list.csv", create_list(lsa=7).to_csv(index=False))
    write("effects.csv", "condition,effect\nrelated,30\n")
    write("means.csv", create_human_data(lsa=7).to_csv(index=False))
    studies = """
studies:
  - {name: effects, data: effects.csv, stimuli: list.csv, soa: 55, similarity_range: [1, 7]}
  - {name: means, data: means.csv, similarity_range: [1, 7]}
"""
    predictions = scm.compare(write("studies.yaml", studies), models=["scm_rt"], folds=1, jobs=1).predictions
    np.testing.assert_allclose(
        predictions.query("model == 'scm_rt'")["predicted"], simulate_effect(create_list(lsa=1)), atol=0.05
    )
