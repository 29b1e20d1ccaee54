"""The shipped fit against observed data. docs/scm-rt.md says which of these data it was fitted to."""

import pandas as pd
import pytest

import scm


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "vocabulary", "min_r"),
    [
        (
            "elp",
            "english",
            {("word", "rt"): 0.77, ("word", "accuracy"): 0.58, ("nonword", "rt"): 0.61, ("nonword", "accuracy"): 0.3},
        ),
        ("flp", "french", {("word", "rt"): 0.67, ("nonword", "rt"): 0.51}),
    ],
)
def test_held_out_items_of_the_lexicon_projects(reference, name, vocabulary, min_r):
    scores = scm.compare(reference / f"lexical-decision/{name}_items.csv", model="scm_rt", vocabulary=vocabulary).scores
    r = scores.query("level == 'item'").set_index(["lexicality", "measure"])["r"]
    assert {key: r[key] for key, bound in min_r.items() if r[key] < bound} == {}


def test_shipped_weights_predict_english_items_without_refitting(reference):
    items = pd.read_csv(reference / "lexical-decision/elp_items.csv", keep_default_na=False, na_values="")[::8]
    predicted = scm.simulate(items[["target", "lexicality"]], model="scm_rt", population="megastudy").trials
    for lexicality, observed in items.reset_index().groupby("lexicality"):
        rows = predicted.loc[observed.index]
        assert rows["rt"].corr(observed["rt"]) > {"word": 0.75, "nonword": 0.63}[lexicality]
        assert rows["rt"].mean() == pytest.approx(observed["rt"].mean(), abs=15)
        assert rows["accuracy"].mean() == pytest.approx(observed["accuracy"].mean(), abs=0.02)


def test_identity_priming_and_quantiles(reference):
    trials = pd.read_csv(reference / "priming/angele_exp1.csv", keep_default_na=False, na_values="").query(
        "included == 1"
    )
    stimuli = trials[["target", "prime", "condition", "lexicality", "prime_duration"]].drop_duplicates()
    simulation = scm.simulate(stimuli, model="scm_rt", participants=500, counterbalance=True)
    assert simulation.priming["effect"].tolist() == pytest.approx([22, 41, 2, -1], abs=6)
    observed, sampled = (
        table.query("correct == 1 and 250 <= rt <= 1800").groupby("lexicality")["rt"].quantile([0.1, 0.5, 0.9])
        for table in (trials, simulation.responses)
    )
    assert sampled.tolist() == pytest.approx(observed.tolist(), abs=25)


@pytest.mark.slow
def test_priming_in_held_out_studies(root, reference, monkeypatch):
    monkeypatch.setenv("SCM_REFERENCE_DATA", str(reference))
    comparison = scm.compare(root / "tools/priming_studies.yaml", model="scm_rt")
    selection = "model == 'scm_rt' and lexicality == 'word'"
    rmse = comparison.scores.query(f"{selection} and level == 'pooled'").set_index("study")["rmse"]
    assert rmse["corpus"] <= 8.5
    assert rmse["table4"] <= 6.5
    effects = comparison.predictions.query(f"{selection} and study.str.startswith('corpus')")
    means = effects.groupby("group")["predicted"].mean()
    assert means["transparent"] > means["opaque"] > means["orthographic"]
    assert means["low_frequency"] - means["high_frequency"] >= 4
