"""Times are joined to similarities by label, never by position."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from scm.analysis.correlate import limits
from scm.errors import InputError

RESAMPLING_OPTIONS = {"permutations": 50, "bootstraps": 50}


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from([1, 1000]))
def test_correlations_are_invariant_to_order_and_unit(analyze, matrix, trials, seed, unit):
    rng = np.random.default_rng(seed)
    rows = trials.sample(frac=1, random_state=rng).assign(rt=lambda rows: rows["rt"] / unit)
    swapped = rng.random(len(rows)) < 0.5
    rows.loc[swapped, ["char1", "char2"]] = rows.loc[swapped, ["char2", "char1"]].to_numpy()
    reordered = matrix.iloc[rng.permutation(9), rng.permutation(9)]
    actual, reference = analyze(reordered, rows, **RESAMPLING_OPTIONS), analyze(matrix, trials, **RESAMPLING_OPTIONS)
    pd.testing.assert_frame_equal(actual.correlations, reference.correlations, check_exact=True)


def test_intervals_resample_participants_and_characters_separately(analyze, matrix, trials):
    duplicated_trials = pd.concat(trials.query("participant == 1").assign(participant=index) for index in range(3))
    row = analyze(matrix, duplicated_trials, bootstraps=200).correlations.iloc[0]
    assert (row.participant_ci_low, row.participant_ci_high) == pytest.approx((row.participant_rho,) * 2)
    assert row.ci_low + 0.05 < row.rho < row.ci_high - 0.05


def test_similarities_are_aligned_with_pairs(matrix, expected):
    assert len(expected.pairs) == 36
    for pair in expected.pairs.itertuples():
        assert pair.model == pytest.approx(matrix.loc[pair.char1, pair.char2])


def test_missing_pairs_are_reported_and_excluded(analyze, matrix, expected, caplog):
    means = expected.pairs[["char1", "char2", "rt"]].query("not (char1 == 'A' and char2 == 'b')")
    model = matrix.drop(index="7", columns="7")
    model.loc["B", "C"] = model.loc["C", "B"] = np.nan
    results = analyze(model, means, permutations=50)

    missing = results.missing.assign(pair=results.missing["char1"] + results.missing["char2"])
    assert missing.groupby("missing_from")["pair"].agg(" ".join).to_dict() == {
        "model": "17 27 7A 7B 7C 7E 7a 7b BC",
        "times": "Ab",
    }
    assert "missing from the times: A-b" in caplog.text
    remaining = expected.pairs[~(expected.pairs["char1"] + expected.pairs["char2"]).isin(missing["pair"])]
    row = results.correlations.iloc[0]
    assert (row.n_pairs, row.rho, row.p) == pytest.approx((26, *spearmanr(remaining["model"], remaining["rt"])))


def test_every_model_is_tested_on_the_same_pairs(analyze, matrix, trials):
    results = analyze({"whole": matrix, "part": matrix.drop(index="a", columns="a")}, trials, subsamples=0)
    assert results.correlations["n_pairs"].tolist() == [28, 28]
    assert results.correlations["rho"].nunique() == 1


def test_labels_are_case_sensitive(analyze, matrix, trials):
    with pytest.raises(InputError, match=r"shares 1 pairs with the model.*case-sensitive"):
        analyze(matrix.loc[list("ABCE"), list("ABCE")].rename(str.lower).rename(str.lower, axis=1), trials)


def test_constant_values_are_rejected(analyze, matrix, trials):
    with pytest.raises(InputError, match="every pair the same value"):
        analyze(matrix * 0 + 1, trials)
    with pytest.raises(InputError, match="every pair has the same time"):
        analyze(matrix, trials.assign(rt=500))


def test_too_many_characters_are_rejected(analyze, matrix):
    labels = [f"c{index}" for index in range(limits.MAX_CHARACTER_COUNT)]
    with pytest.raises(InputError, match=r"301 different characters .* the limit is 300"):
        analyze(matrix, pd.DataFrame({"char1": "A", "char2": labels, "rt": 500}))


def test_too_many_participants_by_pairs_are_rejected_before_allocation(analyze, matrix):
    rows = pd.DataFrame({"participant": range(3000), "char1": "A", "char2": np.arange(3000) % 299, "rt": 500})
    with pytest.raises(InputError, match="3,000 participants by 44,850 stimuli is over the limit"):
        analyze(matrix, rows)
