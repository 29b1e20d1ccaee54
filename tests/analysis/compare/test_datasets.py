import pandas as pd
import pytest

import scm

IDENTITY_EFFECT = 53.7394  # of LTRS at 50 ms


def test_form_priming_gives_the_published_taus():
    scores = scm.compare("form-priming", model=["scm", "ltrs"]).scores.set_index("model")
    assert scores["tau"].to_dict() == pytest.approx({"ltrs": 0.68, "scm": 0.66}, abs=0.015)
    assert scores["vocabulary"].to_dict() == {"ltrs": "english", "scm": "davis2010"}


def test_stochastic_model_has_no_failures_on_condition_data():
    scores = scm.compare("form-priming", model="scm_rt").scores
    assert scores[["failures", "exposure"]].to_numpy().tolist() == [[0, "used in development"]]


@pytest.mark.slow
def test_table4_holds_out_whole_simulations_and_flags_tuned_models():
    result = scm.compare("table4", model=["scm", "seriol"])
    scores = result.scores.set_index("model")
    assert scores.loc["scm", ["n", "r", "rmse"]].tolist() == pytest.approx([61, 0.94, 7.0], rel=0.02)
    assert scores["held_out"].to_dict() == {"scm": False, "seriol": True}
    assert (result.predictions.groupby("simulation")["fold"].nunique() == 1).all()


@pytest.mark.parametrize("extra", [{}, {"control_prime": "xxxxxx"}])
def test_item_effects_are_predicted(vocabulary, extra):
    rows = pd.DataFrame({"prime": ["design", "edsign"], "target": "design", "effect": [50, 20]} | extra)
    predictions = scm.compare(rows, model="ltrs", soa=50, vocabulary=vocabulary).predictions
    assert predictions["predicted"].tolist() == pytest.approx([IDENTITY_EFFECT, 19.3216], abs=0.001)


@pytest.mark.parametrize(
    "rows",
    [
        {"condition": ["123456", "213456"], "effect": [50, 20]},
        {"condition": ["ID", "TL12"], "effect": [50, 20]},
        {"condition": ["identity", "213456", "Control"], "rt": [550, 580, 600]},
    ],
)
def test_conditions_in_notation_get_generated_stimuli(rows):
    result = scm.compare(pd.DataFrame(rows), model=["ltrs", "regression"], soa=50, vocabulary="davis2010")
    priming = result.predictions.query("level == 'priming'").sort_values("observed")
    assert priming["observed"].tolist() == [20, 50]
    assert priming["predicted"].tolist() == pytest.approx([19.3216, IDENTITY_EFFECT], abs=0.001)


@pytest.mark.parametrize(
    "rows",
    [
        {"condition": ["Same"], "effect": [40]},
        {"condition": ["Same", "other"], "target": "DESIGN", "rt": [560, 600]},
    ],
)
def test_experiment_supplies_primes_and_timing(write, vocabulary, rows):
    text = "stimuli: [design]\nprimes: {same: identity, other: unrelated}\ncontrol: other\nsoa: 60\nmask: 10\n"
    result = scm.compare(pd.DataFrame(rows), model="ltrs", experiment=write("e.yaml", text), vocabulary=vocabulary)
    assert result.predictions[["observed", "predicted"]].iloc[0].tolist() == pytest.approx([40, IDENTITY_EFFECT], 1e-4)


def test_assumed_control_and_soa_are_stated(simulate_means, vocabulary):
    means = simulate_means("ltrs").drop(columns="soa").replace({"condition": {"unrelated": "ALD"}})
    result = scm.compare(means, model="ltrs", vocabulary=vocabulary)
    assert result.effects[["control", "soa"]].drop_duplicates().to_numpy().tolist() == [["ALD", 55]]
    notes = " ".join(result.plan.datasets[0].provenance.notes)
    assert "taken as 55 ms" in notes
    assert "The control is 'ALD'" in notes


def test_reference_column_selects_the_same_different_task(vocabulary):
    rows = pd.DataFrame({"reference": ["house", "water"], "prime": "house", "target": "house", "effect": [60, 0]})
    rows = pd.concat([rows, rows.assign(prime="hoxse", effect=[30, 1])])
    result = scm.compare(rows, model=["absolute", "ltrs"], vocabulary=vocabulary)
    assert result.predictions.groupby("trial_type")["raw"].apply(list).to_dict() == {
        "different": [0, 0],
        "same": [1, 0.8],
    }
    assert result.omissions["reason"].tolist() == ["cannot do the task same_different"]


@pytest.mark.slow
def test_vocabulary_is_inferred_from_target_language():
    rows = pd.DataFrame({"target": ["fenêtre", "oiseau", "chaussure"], "lexicality": "word", "rt": [600, 620, 650]})
    assert scm.compare(rows, model="scm").scores["vocabulary"].tolist() == ["french"]
    with pytest.raises(scm.InputError, match="--vocabulary FILE"):
        scm.compare(rows.assign(target=["окно", "птица", "обувь"]), model="scm")


def test_identity_priming_of_angele_et_al(reference):
    exclusions = {"exclude": {"included": 0}, "min_rt": 250, "max_rt": 1800, "outlier_sd": 0}
    effects = scm.compare(reference / "priming/angele_exp1.csv", model="ltrs", **exclusions).effects
    assert effects["observed"].round().tolist() == [23, 40, 3, 0]


@pytest.mark.slow
def test_baselines_on_the_english_lexicon_project(reference):
    scores = scm.compare(reference / "lexical-decision/elp_items.csv", model=["frequency", "regression"]).scores
    times = scores.query("measure == 'rt'")
    assert times["r"].tolist() == pytest.approx([0.76, 0.63, 0.60], abs=0.01)
    assert times["ceiling"].tolist() == pytest.approx([0.89, 0.89, 0.84], abs=0.01)


def test_scores_mark_primes_outside_the_tested_range():
    rows = pd.DataFrame({"prime": ["design", "edsign", "dxsign"], "target": "design", "effect": [50, 20, 25]})
    for soa, expected in ((50, ""), (200, "prime_duration")):
        scores = scm.compare(rows, model="ltrs", soa=soa, vocabulary="davis2010").scores
        assert scores["untested"].tolist() == [expected]


def test_reading_options_do_not_apply_to_built_in_data():
    with pytest.raises(scm.InputError, match="`min_rt` does not apply: the data sets are built in"):
        scm.compare("form-priming", min_rt=200)
