"""`fit` and `correlate` read human data through one reader and one join."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scm
from scm.analysis.fit.fitting import load_fit
from scm.evaluation.matching import match_rows

TARGETS = ["judge", "table", "horse", "plant", "bread"]
EXPERIMENT = {"stimuli": TARGETS, "vocabulary": "davis2010"}

TRIALS = st.lists(
    st.tuples(
        st.integers(1, 3),
        st.sampled_from(["main", "main", "practice", "pilot"]),
        st.sampled_from([*TARGETS, "JUDGE", "filler", "Press a key"]),
        st.sampled_from([None, 0, -999, -640, 150, 4000]) | st.integers(400, 900),
        st.sampled_from([1, 1, 1, 0, None]),
    ),
    max_size=30,
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "min_rt": st.just(200),
        "max_rt": st.just(850),
        "outlier_sd": st.sampled_from([0, 1.5]),
        "keep_errors": st.booleans(),
        "keep_practice": st.booleans(),
        "min_accuracy": st.just(0.6),
        "exclude": st.just({"block": "pilot"}),
    },
)


@pytest.fixture(scope="module")
def simulation():
    return scm.simulate(EXPERIMENT)


@settings(max_examples=15)
@given(trials=TRIALS, options=OPTIONS)
def test_fit_and_correlate_keep_the_same_trials(simulation, tmp_path_factory, trials, options):
    valid = [(9, block, target, 600 + index, 1) for block in ("main", "pilot") for index, target in enumerate(TARGETS)]
    path = tmp_path_factory.mktemp("data") / "trials.csv"
    pd.DataFrame(valid + trials, columns=["subject", "block", "word", "rt", "acc"]).to_csv(path, index=False)
    correlated = scm.correlate(simulation, path, **options)
    data = load_fit({"experiment": EXPERIMENT, "observed": path, "parameters": {"power": [2, 3]}} | options).data
    pd.testing.assert_frame_equal(data.cleaning, correlated.cleaning)
    fitted = data.labels.assign(rt=data.observed[0]).groupby(["target", "participant"])["rt"].mean()
    assert fitted.groupby("target").mean().tolist() == pytest.approx(correlated.items["rt"].tolist())


def test_join_uses_the_vocabularys_spelling(tmp_path):
    targets = ["Straße", "Fuß", "groß", "Haus", "Tisch"]
    simulation = scm.simulate(stimuli=targets, vocabulary="german")
    simulation.save(tmp_path / "simulation")
    observed = pd.DataFrame({"target": ["STRASSE", *targets[1:]], "rt": [520, 530, 545, 570, 600]})
    for model in (simulation, tmp_path / "simulation"):
        assert scm.correlate(model, observed).items["target"].tolist() == ["fuss", "gross", "haus", "strasse", "tisch"]


def test_join_names_the_reason_for_each_missing_row():
    predicted = pd.DataFrame({"condition": ["a", "b", "c"], "lexicality": "word", "latency": 9})
    observed = pd.DataFrame({"condition": ["A", "b", "d"], "rt": [500, 600, 700]})
    rows, missing = match_rows(observed, predicted, ["condition"], "data.csv")
    assert rows[["condition", "latency", "rt"]].to_numpy().tolist() == [["a", 9, 500], ["b", 9, 600]]
    assert dict(missing.to_numpy()) == {
        "c": "no time from people",
        "d": "not simulated",
    }
