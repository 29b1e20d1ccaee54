"""Simulated lexical decisions against observed ones."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import pearsonr, spearmanr

from scm.analysis.correlate.analysis import correlate
from scm.errors import InputError
from scm.io.results import write_results

PRIMING = {"unrelated": 0, "identity": 50, "transposed": 35, "substituted": 15, "reversed": 4}
WORDS = ["null", "true", "café", "trial", "house", "plant", "storm", "brick"]
NONWORDS = ["blork", "snarp", "frell", "trisk"]


@pytest.fixture(scope="module")
def simulated():
    """Synthetic trials in the format of `scm simulate`. Row 0 is a model error."""
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(product(WORDS + NONWORDS, PRIMING), columns=["target", "condition"])
    is_word = rows["target"].isin(WORDS)
    zipf = rows["target"].map(dict(zip(WORDS, rng.uniform(2, 6, len(WORDS)).round(2), strict=True)))
    latency = (170 - 8 * zipf - rows["condition"].map(PRIMING)).fillna(220) + rng.normal(0, 6, len(rows))
    return rows.assign(
        prime=rows["condition"].str[:2] + rows["target"],
        soa=55,
        latency=latency.round(),
        lexicality=np.where(is_word, "word", "nonword"),
        correct=(rows.index > 0).astype(int),
        zipf=zipf,
    )


@pytest.fixture(scope="module")
def simulation(simulated, tmp_path_factory):
    directory = tmp_path_factory.mktemp("simulation")
    effects = {"condition": list(PRIMING)[1:], "control": "unrelated", "effect": list(PRIMING.values())[1:]}
    priming = pd.DataFrame(effects | {"lexicality": "word", "soa": 55, "items": "same"})
    conditions = simulated[["condition", "lexicality", "soa"]].drop_duplicates()
    files = {"trials.csv": simulated, "conditions.csv": conditions, "priming.csv": priming}
    write_results(directory, "simulate", files, {})
    return directory


@pytest.fixture(scope="module")
def items(simulated):
    """Observed times, with the expected `latency`: the model's error has the mean of its target's other primes."""
    items = simulated.assign(rt=400 + simulated["latency"] + np.random.default_rng(2).normal(0, 15, 60).round())
    items.loc[0, "latency"] = items["latency"][1 : len(PRIMING)].mean()
    return items


def get_correlation_row(results, name, lexicality="word"):
    return results.correlations.set_index(["level", "lexicality"]).sort_index().loc[name, lexicality]


def test_item_level_equals_scipy_and_statsmodels(simulation, items):
    observed = items[["target", "prime", "rt"]].assign(target=items["target"].str.upper())[::-1]
    results = correlate(simulation, observed)
    for lexicality, rows in items.groupby("lexicality"):
        actual, r = get_correlation_row(results, "item", lexicality), pearsonr(rows["latency"], rows["rt"])
        assert actual[["n_pairs", "rho", "p", "r", "r_p", "r_ci_low", "r_ci_high"]].tolist() == pytest.approx(
            [len(rows), *spearmanr(rows["latency"], rows["rt"]), *r, *r.confidence_interval()]
        )
    formulas = ("rt ~ zipf", "rt ~ zipf + condition", "rt ~ zipf + condition + latency")
    frequency_fit, baseline, full_fit = (smf.ols(formula, items).fit() for formula in formulas)
    assert get_correlation_row(results, "item")[["frequency_r2", "r2_gain", "gain_p"]].tolist() == pytest.approx(
        [frequency_fit.rsquared, full_fit.rsquared - baseline.rsquared, full_fit.compare_f_test(baseline)[1]]
    )
    assert results.missing.to_numpy().tolist() == [["null", "unnull", "model's error or timeout"]]


def test_predicted_and_observed_means_use_the_same_items(simulation, items):
    results = correlate(simulation, items[["target", "condition", "rt"]])
    wide = items.query("lexicality == 'word'").pivot(index="target", columns="condition")
    means = [wide[side].mean() for side in ("latency", "rt")]
    effects = [wide[side].rsub(wide[side]["unrelated"], axis=0).mean().drop("unrelated") for side in ("latency", "rt")]
    assert get_correlation_row(results, "condition")["r"] == pytest.approx(pearsonr(*means).statistic)
    assert get_correlation_row(results, "priming")["r"] == pytest.approx(pearsonr(*effects).statistic)
    identity = results.conditions.query("lexicality == 'word' and condition == 'identity'")
    assert identity["human_effect"].item() == pytest.approx(effects[1]["identity"])


def test_trials_are_cleaned_and_give_a_ceiling(simulation, items, write):
    noise = np.random.default_rng(3).uniform(-30, 30, (6, len(items)))
    trials = pd.concat(items.assign(subject=n, rt=items["rt"] + offsets, acc=1) for n, offsets in enumerate(noise))
    errors = trials.head(10).assign(rt=300, acc=0)
    rows = pd.concat([trials, errors]).assign(stimulus=lambda rows: "<p>" + rows["target"] + "</p>")
    path = write("ldt.csv", rows.to_csv(columns=["subject", "stimulus", "prime", "rt", "acc"]))
    actual = get_correlation_row(correlate(simulation, path, outlier_sd=0), "item")
    words = items.query("lexicality == 'word'")
    times = words["rt"].to_numpy() + noise[:, words.index]
    assert actual["r"] == pytest.approx(pearsonr(words["latency"], times.mean(axis=0)).statistic)
    assert actual["participant_rho"] == pytest.approx(
        np.mean([spearmanr(words["latency"], effect)[0] for effect in times])
    )
    assert 0.5 < actual["ceiling_low"] < actual["ceiling_high"] < 1


def test_published_priming_effects(simulation):
    observed = pd.DataFrame(
        {"Prime type": ["Reversed", "Identity", "Transposed", "Suffix"], "Priming": [-3, 42, 30, 9]}
    )
    results = correlate(simulation, observed)
    assert get_correlation_row(results, "priming")["r"] == pytest.approx(pearsonr([4, 50, 35], [-3, 42, 30]).statistic)
    assert dict(results.missing.to_numpy()) == {
        "Suffix": "not simulated",
        "substituted": "no time from people",
    }


def test_published_condition_means(simulation):
    results = correlate(simulation, pd.DataFrame({"condition": list(PRIMING), "rt": [600, 560, 570, 590, 603]}))
    assert get_correlation_row(results, "priming")["r"] == pytest.approx(pearsonr([50, 35, 15, 4], [40, 30, 10, -3])[0])
    assert get_correlation_row(results, "condition")["n_pairs"] == 5


def test_word_without_zipf_is_excluded_only_from_r2_gain(simulated, items):
    model = simulated.assign(zipf=simulated["zipf"].mask(simulated["target"] == "brick"))
    actual = get_correlation_row(correlate(model, items[["target", "prime", "rt"]]), "item")
    frequency_fit = smf.ols("rt ~ zipf", items.query("target != 'brick'")).fit()
    assert actual[["n_pairs", "frequency_n", "frequency_r2"]].tolist() == pytest.approx(
        [40, 35, frequency_fit.rsquared]
    )


def test_soa_is_a_join_key(simulated, items):
    two_soas = pd.concat([simulated, simulated.assign(soa=20, latency=150)])
    with pytest.raises(InputError, match="more than one soa"):
        correlate(two_soas, items[["target", "prime", "rt"]])
    actual = get_correlation_row(correlate(two_soas, items[["target", "prime", "soa", "rt"]]), "item")
    assert actual["r"] == get_correlation_row(correlate(simulated, items[["target", "prime", "rt"]]), "item")["r"]


def test_incomparable_inputs_are_rejected(simulation, items):
    with pytest.raises(InputError, match="more than one prime for each target"):
        correlate(simulation, items.groupby("target")[["rt"]].mean())
    with pytest.raises(InputError, match=r"To join by condition, give `columns=..prime.: .none"):
        correlate(simulation, items[["target", "condition", "rt"]].assign(prime=items["condition"]))
    with pytest.raises(InputError, match="`permutations` does not apply"):
        correlate(simulation, items, permutations=10)


def test_lexicality_is_a_join_key_without_targets(simulation):
    words = pd.DataFrame({"condition": ["reversed", "identity", "transposed"], "effect": [-3, 42, 30]})
    observed = pd.concat([words.assign(lexicality="Word"), words.assign(lexicality="pseudoword", effect=1)])
    assert correlate(simulation, observed).conditions["human_effect"].tolist() == [42, -3, 30]
    with pytest.raises(InputError, match="row 4 repeats the condition 'reversed'"):
        correlate(simulation, observed.drop(columns="lexicality"))
    means = correlate(simulation, observed.rename(columns={"effect": "rt"}).eval("rt = rt + 500")).conditions
    assert means.groupby("lexicality")["rt"].max().to_dict() == {"nonword": 501, "word": 542}


def test_instruction_rows_are_excluded_from_participant_means(simulation, items):
    trials = items[["target", "prime", "rt"]].assign(subject=1, rt=items["rt"].mask(items.index == 5, 2000))
    screens = pd.DataFrame({"target": ["<p>Press any key.</p>"], "subject": 1, "rt": 60_000})
    with_screens, without_screens = (correlate(simulation, rows) for rows in (pd.concat([screens, trials]), trials))
    pd.testing.assert_frame_equal(with_screens.items, without_screens.items)
    assert with_screens.cleaning["removed"].tolist() == [0, 1, 1]


def test_soa_mismatch_is_reported(simulation, items, caplog):
    correlate(simulation, items[["target", "prime", "rt"]].assign(soa=250))
    assert "an SOA of 250, but the simulation's is 55" in caplog.text


def test_r2_gain_excludes_condition_effects(simulated):
    words = simulated[1:].query("lexicality == 'word'")
    noise = np.random.default_rng(4).normal(0, 5, len(words))
    observed = words[["target", "prime"]].assign(rt=700 - 9 * words["zipf"] - words["condition"].map(PRIMING) + noise)
    row = get_correlation_row(correlate(simulated, observed), "item")
    assert row["r2"] - row["frequency_r2"] > 0.5
    assert row["r2_gain"] < 0.01


@pytest.mark.parametrize(("effects", "p"), [([50, 35, 15, 4], 2 / 24), ([35, 50, 15, 4], 8 / 24)])
def test_p_is_exact_for_four_points(simulation, effects, p):
    row = get_correlation_row(
        correlate(simulation, pd.DataFrame({"condition": list(PRIMING)[1:], "effect": effects})), "priming"
    )
    assert row["p"] == pytest.approx(p)
    assert row["r_p"] > 0.01


def test_ranks_include_the_control(simulation):
    row = get_correlation_row(
        correlate(simulation, pd.DataFrame({"condition": list(PRIMING), "rank": [5, 1, 2, 3, 4]})), "priming"
    )
    assert row[["n_pairs", "rho"]].tolist() == pytest.approx([5, 1])


def test_results_can_be_saved(simulation, items, tmp_path):
    results = correlate(simulation, items[["target", "prime", "rt"]])
    results.save(tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/correlations.csv")["r"].tolist() == pytest.approx(
        list(results.correlations["r"])
    )
