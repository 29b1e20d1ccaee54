import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest

import scm
from scm.analysis.compare import selection


def test_command_writes_tables_report_and_provenance(cli, write, simulate_means, vocabulary):
    path = write("means.csv", simulate_means("ltrs").replace({"condition": {"two": "<b>"}}).to_csv(index=False))
    output = cli(
        "compare", path, "--model", "seriol", "--model", "ltrs", "--vocabulary", vocabulary, "--out", "a"
    ).stdout
    assert output.index(" ltrs ") < output.index(" seriol ")
    header = "dataset,model,level,lexicality,measure,n,r,tau,rmse,ci_low,ci_high,ceiling,held_out,"
    assert Path("a/scores.csv").read_text().startswith(header)
    assert len(pd.read_csv("a/predictions.csv")) == 16
    page = Path("a/report.html").read_text(encoding="utf-8")
    assert (page.count("<img"), "<b>" in page, "&lt;b&gt;" in page) == (2, False, True)
    dataset = json.loads(Path("a/run.json").read_text())["settings"]["datasets"][0]
    assert dataset["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()


def test_results_are_independent_of_jobs_and_row_order(cli, write, items, vocabulary):
    options = ["--model", "scm", "--model", "regression", "--vocabulary", vocabulary, "--no-report"]
    for jobs, rows in ((1, items), (2, items[::-1])):
        cli("compare", write("items.csv", rows.to_csv(index=False)), *options, "--jobs", jobs, "--out", jobs)
    for name in ("scores.csv", "predictions.csv", "tests.csv"):
        assert Path("1", name).read_bytes() == Path("2", name).read_bytes()


def test_variants_run_on_many_stimuli_only_on_request(items, vocabulary, monkeypatch):
    dataset = scm.compare(items, model="frequency", vocabulary=vocabulary).plan.datasets[0]

    def list_selected(entries):
        return set(selection.select_models(selection.resolve_candidates(entries), dataset).selected)

    assert {"scm", "ia", "regression"} <= list_selected([])
    monkeypatch.setattr(selection, "MAX_VARIANT_STIMULI", 10)
    assert list_selected([]) & {"scm", "ia"} == {"scm"}
    assert "ia" in list_selected(["all"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("word,rt\nhouse,500\n", ["--model", "ltrz"], "Did you mean 'ltrs'?"),
        ("word,rt\nhouse,500\n", ["--model", "ltrs"], "ltrs predicts only priming"),
        ("word,rt\nhouse,500\n", ["--folds", 0], "folds"),
        ("word,rt\nhouse,500\n", ["--control", "x"], "has no conditions"),
        ("word,rt\nhouse,500\n", ["--model", "frequency", "--population", "x"], "--population does not apply"),
        (f"word,rt\n{'a' * 49},500\n", [], "over 48 letters"),
        ("word,effect\nhouse,30\n", [], "no primes"),
        ("condition,effect\nsemantic,30\n", [], "--experiment FILE"),
    ],
)
def test_invalid_input_is_rejected_without_output(cli, write, vocabulary, content, options, message):
    path = write("data.csv", content)
    assert message in cli("compare", path, *options, "--vocabulary", vocabulary, "--out", "out", status=2).stderr
    assert not Path("out").exists()


def test_misspelt_dataset_is_rejected_with_suggestion(cli):
    assert "Did you mean 'table4'?" in cli("compare", "tabel4", status=2).stderr


def test_simulate_rejects_unfitted_baseline(vocabulary):
    with pytest.raises(scm.InputError, match="must be fitted"):
        scm.simulate(stimuli=["house"], model="regression", vocabulary=vocabulary)
