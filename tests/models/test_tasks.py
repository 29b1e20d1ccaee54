import pandas as pd
import pytest

import scm

GROUPS = [
    {"group": "rare", "count": 40, "length": 5, "frequency": [1, 4]},
    {"group": "common", "count": 40, "length": 5, "frequency": [80, 900]},
    {"group": "nonword", "count": 40, "length": 5, "nonwords": "legal"},
]


@pytest.fixture(scope="module")
def same_different_stimuli():
    trials = scm.simulate(stimuli=GROUPS, primes={"identity": "identity", "unrelated": "unrelated"}).trials
    trials = trials[["target", "prime", "condition", "group"]]
    other_targets = trials.groupby("group")["target"].transform(lambda targets: targets.to_numpy()[::-1])
    return pd.concat([trials.assign(reference=trials["target"]), trials.assign(reference=other_targets)])


@pytest.mark.parametrize("model", ["scm", "scm_rt"])
def test_only_same_trials_are_primed_in_every_group(same_different_stimuli, model):
    simulation = scm.simulate(stimuli=same_different_stimuli, task="same_different", by="group", model=model)
    effects = simulation.priming.pivot_table("effect", "group", "trial_type")
    assert effects["same"].min() > 30
    assert effects["same"].max() - effects["same"].min() < 3
    assert effects["different"].abs().max() < 3
    assert simulation.trials["correct"].mean() > 0.98
    latencies = simulation.conditions.query("trial_type == 'same'").groupby("group")["latency"].mean()
    assert abs(latencies["rare"] - latencies["common"]) < 8


def test_reference_column_and_same_different_task_require_each_other():
    with pytest.raises(scm.InputError, match='task="same_different"'):
        scm.simulate(stimuli=[{"target": "judge", "reference": "judge"}])
    with pytest.raises(scm.InputError, match="reference"):
        scm.simulate(stimuli=["judge"], task="same_different")


def simulate_pairs(pairs, model, **settings):
    stimuli = pd.DataFrame(pairs, columns=["reference", "target"])
    return scm.simulate(stimuli=stimuli, task="same_different", model=model, **settings)


@pytest.mark.parametrize("model", ["scm", "scm_rt"])
def test_references_may_be_single_letters_or_digits_without_vocabulary_warnings(model, caplog):
    trials = simulate_pairs([("a", "A"), ("a", "b"), ("0729", "0729"), ("0729", "0429"), ("7", "7")], model).trials
    assert trials["response"].tolist() == ["yes", "no", "yes", "no", "yes"]
    assert "vocabulary" not in caplog.text


def test_shared_digits_and_shared_letters_lower_accuracy_equally():
    pairs = [("bcdfg", "bchfg"), ("23456", "23856"), ("23456", "78901")]
    letters, digits, unrelated_digits = simulate_pairs(pairs, "scm_rt").trials["accuracy"]
    assert digits == pytest.approx(letters)
    assert digits < unrelated_digits - 0.05


def test_compare_accepts_same_different_data_without_words():
    pairs = [(str(number), str(number + offset)) for number in range(7010, 7400, 37) for offset in (0, 1003)]
    responses = simulate_pairs(pairs, "scm_rt", participants=5).responses.drop(columns="lexicality")
    scores = scm.compare(responses, model="scm_rt", folds=1).scores
    assert scores.query("level == 'item' and measure == 'rt'")["n"].tolist() == [len(pairs)]


def test_single_letters_get_unrelated_primes():
    trials = simulate_pairs([("b", "b"), ("e", "d")], "scm", primes={"unrelated": "unrelated"}).trials
    assert trials["prime"].str.len().tolist() == [1, 1]
    assert (trials["prime"] != trials["target"]).all()
