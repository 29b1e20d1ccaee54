import pandas as pd
import pytest

import scm

EXPERIMENT = {
    "stimuli": [{"count": 120, "length": 6, "frequency": [3, 300]}, {"count": 120, "length": 6, "nonwords": "legal"}],
    "primes": {"identity": "identity", "unrelated": "unrelated"},
    "model": "scm_rt",
}


def test_sampled_trials_have_the_predicted_moments():
    # Without item effects, which 120 targets would not average out.
    simulation = scm.simulate(EXPERIMENT, participants=4000, parameters={"item_drift_share": 0, "item_time_sd": 0})
    for lexicality, expected in simulation.trials.groupby("lexicality"):
        sampled = simulation.responses[simulation.responses["lexicality"] == lexicality]
        rt = sampled["rt"][sampled["correct"] == 1]
        assert sampled["correct"].mean() == pytest.approx(expected["accuracy"].mean(), abs=0.005)
        assert rt.mean() == pytest.approx(expected["rt"].mean(), abs=12)
        assert rt.var() == pytest.approx((expected["rt_sd"] ** 2).mean() + expected["rt"].var(), rel=0.12)
        assert rt.skew() > 1


def test_counterbalancing_is_a_latin_square():
    responses = scm.simulate(EXPERIMENT, participants=4, counterbalance=True).responses
    assert set(responses.groupby(["participant", "target"]).size()) == {1}
    assert set(responses.groupby(["target", "condition"]).size()) == {2}
    assert set(responses.groupby(["participant", "lexicality", "condition"]).size()) == {60}


def test_sample_depends_on_seed_but_not_on_jobs():
    experiment = EXPERIMENT | {"stimuli": ["judge", "chair", "blorf"], "participants": 5}
    first, second, other = (
        scm.simulate(experiment, **keys).responses for keys in ({"jobs": 1}, {"jobs": 3}, {"seed": 2})
    )
    pd.testing.assert_frame_equal(first, second)
    assert first["rt"].tolist() != other["rt"].tolist()


def test_response_count_over_limit_is_rejected():
    with pytest.raises(scm.InputError, match="limit of 5,000,000 responses"):
        scm.simulate(EXPERIMENT, participants=1_000_000)


def test_correlate_and_compare_read_saved_responses(tmp_path):
    scm.simulate(EXPERIMENT, participants=40, counterbalance=True).save(tmp_path / "run")
    responses = tmp_path / "run/responses.csv"
    assert scm.correlate(tmp_path / "run", responses).correlations.query("level == 'item'")["r"].max() > 0.4
    scores = scm.compare(responses, model=["scm_rt", "frequency"], soa=None).scores
    word_times = scores.query("level == 'item' and lexicality == 'word' and measure == 'rt'")
    assert word_times.set_index("model")["r"].idxmax() == "scm_rt"


def test_fit_recovers_known_parameters_from_sampled_trials():
    expected = {"caution": 0.7, "shared_letter_priming": 0.7}
    small_experiment = EXPERIMENT | {
        "stimuli": {"count": 60, "length": 6, "frequency": [1, 300]},
        "parameters": {"item_drift_share": 0, "item_time_sd": 0},
    }
    observed = scm.simulate(small_experiment, participants=1500, parameters=expected).responses
    bounds = {"caution": [0.4, 1], "shared_letter_priming": [0, 1]}
    fitted = scm.fit(
        {"experiment": small_experiment, "observed": observed, "parameters": bounds, "folds": 1, "outlier_sd": 0}
    )
    assert fitted.parameters["caution"] == pytest.approx(0.7, abs=0.02)
    assert fitted.parameters["shared_letter_priming"] == pytest.approx(0.7, abs=0.15)
