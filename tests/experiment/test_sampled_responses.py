"""The output of `scm_rt` as the input of other commands."""

import pytest

import scm

STIMULI = [{"target": target, "group": str(len(target))} for target in ("table", "house", "garden", "window", "doctor")]


def test_a_simulation_directory_is_read_as_its_responses(tmp_path):
    simulation = scm.simulate(stimuli=STIMULI, model="scm_rt", participants=4)
    simulation.save(tmp_path / "sampled")
    assert scm.correlate(simulation, tmp_path / "sampled").cleaning["remaining"][0] == 4 * len(STIMULI)


def test_a_simulation_directory_without_responses_is_rejected(tmp_path):
    scm.simulate(stimuli=STIMULI).save(tmp_path / "predicted")
    with pytest.raises(scm.InputError, match=r"no responses\.csv"):
        scm.compare(tmp_path / "predicted")


def test_responses_keep_the_group_without_by():
    responses = scm.simulate(stimuli=STIMULI, model="scm_rt", participants=1).responses
    assert responses["group"].astype(int).tolist() == [5, 5, 6, 6, 6]


def test_misidentification_is_reported_when_no_is_the_likelier_response(caplog):
    stimuli = [{"target": "abaft", "prime": "about"}]
    trials = scm.simulate(stimuli=stimuli, model="scm_rt", population="megastudy", soa=200).trials
    assert trials["response"].item() == "no"
    assert "abaft as about" in caplog.text


def test_calibration_by_fold_changes_rmse_but_not_correlation():
    simulation = scm.simulate(stimuli=STIMULI, model="scm_rt", participants=20)
    comparison = scm.compare(simulation.responses, model="scm_rt")
    rows = comparison.predictions.query("level == 'item' and measure == 'rt'").merge(simulation.trials, on="target")
    score = comparison.scores.query("level == 'item' and measure == 'rt'").iloc[0]
    assert score["r"] == pytest.approx(rows["observed"].corr(rows["rt"]))
    assert score["rmse"] == pytest.approx(((rows["observed"] - rows["predicted"]) ** 2).mean() ** 0.5)
    assert (rows["predicted"] - rows["rt"]).std() > 1
