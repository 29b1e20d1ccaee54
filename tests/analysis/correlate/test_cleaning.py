"""The exclusion and normalization of trials in `scm correlate`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from scm.errors import InputError


def get_removed_counts(results):
    return dict(zip(results.cleaning["step"], results.cleaning["removed"], strict=True))


def test_default_cleaning_matches_paper(trials, expected):
    different_trials = trials[trials["char1"] != trials["char2"]]
    correct_trials = different_trials[different_trials["correct"] == 1]
    z_scores = correct_trials.groupby("participant")["rt"].transform(lambda rt: (rt - rt.mean()) / rt.std())
    retained = correct_trials[z_scores.abs() <= 2.5]
    scaled = retained["rt"] / retained.groupby("participant")["rt"].transform("mean")
    means = scaled.groupby(list(np.sort(retained[["char1", "char2"]].to_numpy(str)).T)).mean()
    assert_allclose(expected.pairs.set_index(["char1", "char2"])["rt"], means)
    assert list(get_removed_counts(expected).values()) == [
        0,
        45,
        len(different_trials) - len(correct_trials),
        len(correct_trials) - len(retained),
        0,
    ]
    assert expected.cleaning["remaining"].iloc[-1] == len(retained) < len(correct_trials) < len(different_trials)


def test_excluded_trials_do_not_widen_the_outlier_limit(analyze, matrix, trials, assert_matches_baseline):
    unused = (trials["char1"] == trials["char2"]) | (trials["correct"] == 0)
    assert_matches_baseline(analyze(matrix, trials.assign(rt=trials["rt"].mask(unused, 5000))))


@pytest.fixture
def small_trials():
    rows = [
        (1, "A", "B", 400, 1),
        (1, "B", "A", 600, 1),
        (1, "A", "C", 200, 1),
        (1, "B", "C", 900, 0),
        (1, "B", "C", 700, 1),
        (2, "A", "B", 800, 1),
        (2, "A", "C", 450, 1),
        (2, "B", "C", None, 0),
        (2, "B", "C", 0, 0),
        (2, "B", "C", 500, None),
    ]
    return pd.DataFrame(rows, columns=["participant", "char1", "char2", "rt", "correct"])


@pytest.mark.parametrize(
    ("options", "means", "removed"),
    [
        ({}, [650, 325, 700], {"No time": 2, "Not scored": 1, "Errors": 1}),
        ({"keep_errors": True}, [650, 325, 650], {"No time": 2}),
        ({"min_rt": 400, "max_rt": 700}, [500, 450, 700], {"Under 400 ms": 1, "Over 700 ms": 1}),
        ({"exclude": {"participant": 2}}, [500, 200, 700], {"Excluded on request": 5}),
    ],
)
def test_cleaning_options_give_expected_means(analyze, matrix, small_trials, options, means, removed):
    results = analyze(matrix, small_trials, normalise=False, **options)
    assert results.pairs["rt"].tolist() == means  # a participant's repeats are averaged first
    assert removed.items() <= get_removed_counts(results).items()
    assert results.cleaning["removed"].sum() + results.cleaning["remaining"].iloc[-1] == len(small_trials)


def test_missing_value_code_is_excluded_from_times(analyze, matrix, small_trials):
    coded = small_trials.assign(rt=small_trials["rt"].where(small_trials["rt"] > 0, -999))
    assert analyze(matrix, coded, normalise=False, keep_errors=True).pairs["rt"].tolist() == [650, 325, 650]


def test_participant_without_remaining_trials_is_logged(analyze, matrix, trials, caplog):
    results = analyze(matrix, trials.assign(correct=trials["correct"] * (trials["participant"] != 3)))
    assert results.participants == 4
    assert "no trials are left of the participants 3" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_rt": 5000}, "cleaning leaves no rows .*Under 5000 ms"),
        ({"min_rt": 500, "max_rt": 400}, "less than max_rt"),
        ({"exclude": {"participant": "9"}}, "no row .* has participant=9"),
        ({"characters": "ABZ"}, "has no Z"),
        ({"outlier": 3}, "Did you mean 'outlier_sd'"),
        ({"subsample_size": 5}, r"`subsample_size` \(5\) must be less than the 5 participants"),
        ({"permutations": 10**9}, "less than or equal to 100000"),
        ({"sheet": "Data"}, "`sheet` does not apply"),
    ],
)
def test_invalid_options_are_rejected(analyze, matrix, trials, options, message):
    with pytest.raises(InputError, match=message):
        analyze(matrix, trials, **options)
