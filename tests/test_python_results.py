"""Results in Python: as arguments of the next call, as figures, and in a notebook. All inputs are synthetic."""

import doctest
import inspect
import re

import pandas as pd
import pytest
from matplotlib.figure import Figure

import scm

PRIMES = {"transposed": "12435", "unrelated": "ddddd"}


@pytest.fixture(scope="module")
def study():
    return scm.design(groups={"count": 8, "length": 5}, primes=PRIMES, soa=50)


def test_study_is_simulated_like_its_saved_experiment(study, tmp_path):
    study.save(tmp_path)
    pd.testing.assert_frame_equal(scm.simulate(study).priming, scm.simulate(tmp_path / "experiment.yaml").priming)
    assert set(scm.simulate(study, soa=30).priming["soa"]) == {30}


def test_study_and_simulation_have_the_power_of_the_saved_experiment(study, tmp_path):
    study.save(tmp_path)
    expected = scm.power(experiment=tmp_path / "experiment.yaml", participants=20).power
    pd.testing.assert_frame_equal(scm.power(study, participants=20).power, expected)
    pd.testing.assert_frame_equal(scm.power(experiment=study, participants=20).power, expected)
    pd.testing.assert_frame_equal(scm.power(scm.simulate(study), participants=20).power, expected)


def test_simulation_keeps_the_files_of_its_experiment(tmp_path):
    (tmp_path / "list.csv").write_text("target\njudge\nchair\n")
    (tmp_path / "words.csv").write_text("word,frequency\njudge,20\nchair,30\nchain,10\n")
    (tmp_path / "values.yaml").write_text("gamma_ww: 0.3\n")
    (tmp_path / "run.yaml").write_text("stimuli: list.csv\nvocabulary: words.csv\nparameters: values.yaml\n")
    simulation = scm.simulate(tmp_path / "run.yaml", primes=PRIMES)
    repeated = scm.simulate(simulation)
    pd.testing.assert_frame_equal(repeated.trials, simulation.trials)
    assert repeated.design.model.parameters.gamma_ww == 0.3


@pytest.mark.parametrize(
    "create_result",
    [
        lambda study: study,
        lambda study: scm.simulate(study),
        lambda study: scm.simulate(stimuli=["judge", "chair"]),
        lambda study: scm.power(study, effect=30),
        lambda study: scm.trace("axle", "able"),
        lambda study: scm.reproduce([6]),
        lambda study: scm.train_embeddings("the quick brown fox jumps over the lazy dog " * 50, model="randind"),
    ],
)
def test_result_has_a_figure_and_a_notebook_view(create_result, study):
    result = create_result(study)
    figure = result.plot()
    assert isinstance(figure, Figure) and figure.axes
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert "<table" in result._repr_html_()


def test_notebook_view_escapes_names_and_labels():
    primes = {"<i>swap</i>": "12435", "unrelated": "ddddd"}
    html = scm.simulate(stimuli=["judge", "chair"], primes=primes, name="a&b")._repr_html_()
    assert "&lt;i&gt;swap" in html and "<i>" not in html
    assert "a&amp;b" in html


def test_sampled_responses_are_compared_like_their_saved_file(study, tmp_path):
    simulation = scm.simulate(study, participants=8, mask=10)
    simulation.save(tmp_path / "simulation")
    study.save(tmp_path / "study")
    experiment = tmp_path / "study" / "experiment.yaml"
    experiment.write_text(experiment.read_text() + "mask: 10\n")
    expected = scm.compare(tmp_path / "simulation" / "responses.csv", model="ltrs", experiment=experiment)
    comparison = scm.compare(simulation, model="ltrs")
    for name in ("effects", "scores"):
        actual_table, expected_table = (
            getattr(result, name).drop(columns="dataset") for result in (comparison, expected)
        )
        pd.testing.assert_frame_equal(actual_table, expected_table, atol=0.01)
    assert comparison.plan.datasets[0].task.mask == 10
    assert isinstance(comparison.plot(), Figure) and "<table" in comparison._repr_html_()
    comparison.save(tmp_path / "comparison")


def test_simulation_without_participants_is_not_observed_data(study):
    with pytest.raises(scm.InputError, match=r"no sampled responses.*participants=40"):
        scm.compare(scm.simulate(study))


def test_sweep_takes_a_simulation_and_keeps_the_plots_of_pandas(study):
    simulation = scm.simulate(study, participants=2)
    table = scm.sweep(simulation, grid={"soa": [30, 50]})
    assert table.query("soa == 50")["effect"].tolist() == simulation.priming["effect"].tolist()
    assert isinstance(table.plot(), Figure)
    assert table.plot(x="soa", y="effect", ax=Figure().subplots()).get_xlabel() == "soa"
    assert table.plot.scatter("soa", "effect", ax=Figure().subplots()).get_ylabel() == "effect"


def test_match_plots_one_pair():
    assert isinstance(scm.match("jugde", "judge").plot(), Figure)


@pytest.mark.parametrize("name", [name for name in scm.__all__ if name.islower() and name not in ("fit", "correlate")])
def test_call_documents_its_parameters_and_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = getattr(scm, name)
    docstring = inspect.getdoc(function)
    headings = " ".join(re.findall(r"^([*\w, ]+)\n    ", docstring, re.MULTILINE))
    assert set(inspect.signature(function).parameters) <= set(re.findall(r"\w+", headings))
    source = "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
    assert f"scm.{name}(" in source
    exec(source, {"scm": scm})


def test_every_export_is_visible_to_type_checkers():
    assert set(re.findall(r" as (\w+)$", inspect.getsource(scm), re.MULTILINE)) == set(scm.__all__)
