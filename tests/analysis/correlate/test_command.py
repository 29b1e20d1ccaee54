"""`scm correlate` from end to end."""

import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from scm.analysis.correlate import limits
from scm.analysis.correlate.settings import Settings
from scm.analysis.correlate.synthetic import generate_model_grid
from scm.cli.correlate import run_correlate_command

FAST_OPTIONS = ("--permutations", 600, "--bootstraps", 600)
NO_REPORT_OPTIONS = (*FAST_OPTIONS, "--no-report")


@pytest.fixture
def input_paths(write, matrix, trials):
    return write("model.csv", matrix.to_csv()), write("times.csv", trials.to_csv(index=False))


def read_outputs(directory):
    return {path.name: path.read_bytes() for path in directory.glob("[!.]*")}


def test_command_writes_tables_figures_and_report(cli, input_paths, expected, tmp_path):
    output_text = cli("correlate", *input_paths).stdout
    output_directory = tmp_path / "results/model-vs-times"
    columns = ["rho", "p", "n_pairs", "participant_rho", "ceiling_low", "ceiling_high"]
    written = pd.read_csv(output_directory / "correlations.csv")
    assert list(written)[:7] == ["model", *columns]
    pd.testing.assert_frame_equal(written[columns], expected.correlations[columns])
    assert {"correlations.png", "correlations.pdf", "scatter.png", "scatter.pdf"} < read_outputs(
        output_directory
    ).keys()
    page = (output_directory / "report.html").read_text(encoding="utf-8")
    rho = f"ρ = {written['rho'][0]:.3f}".replace("0.", ".")
    assert rho in output_text
    assert rho in page
    assert [source[:10] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image"] * 2
    record = (output_directory / "run.json").read_text()
    assert [entry["name"] for entry in json.loads(record)["inputs"]] == ["model.csv", "times.csv"]
    assert str(tmp_path) not in record + page


def test_sweep_output_is_independent_of_jobs(cli, input_paths, matrix, store_training, tmp_path):
    design = product(["randind", "neural"], ["basic", "positional"], [2, 3], [1, 2])
    runs = pd.DataFrame(design, columns=["model_class", "position", "radius", "run"])
    runs["model"] = runs["model_class"] + "-" + runs["position"] + runs["radius"].astype(str)
    directory = store_training(list(matrix), generate_model_grid(list(matrix), 8, 2, seed=1), **runs)
    for jobs in (1, 3):
        cli("correlate", directory, input_paths[1], *FAST_OPTIONS, "--subsamples", 600, "--jobs", jobs, "--out", jobs)
    cli("correlate", directory, input_paths[1], *NO_REPORT_OPTIONS, "--subsamples", 600, "--seed", 2, "--out", "other")
    first = read_outputs(tmp_path / "1")
    assert first == read_outputs(tmp_path / "3")
    assert first["reliability.csv"] != read_outputs(tmp_path / "other")["reliability.csv"]

    models = pd.read_csv(tmp_path / "1/correlations.csv")
    assert models["bonferroni_threshold"].eq(0.05 / 4).all()
    assert models["winner"].equals(models["rho"] == models.groupby("model_class")["rho"].transform("max"))
    assert pd.read_csv(tmp_path / "1/reliability.csv")["subsample_size"].eq(3).all()
    comparisons = pd.read_csv(tmp_path / "1/regression_comparisons.csv")
    assert comparisons["against"].tolist() == ["base", "base", "base", "base + randind", "base + neural"]


def test_model_names_are_escaped(cli, write, input_paths, expected, tmp_path):
    name = "=[red]<script>$x^$"
    pairs = expected.pairs[["char1", "char2"]].assign(**{name: expected.pairs["model"]})
    output_text = cli(
        "correlate", write("pairs.csv", pairs.to_csv()), input_paths[1], *FAST_OPTIONS, "--out", "out"
    ).stdout
    assert name in output_text
    assert pd.read_csv(tmp_path / "out/correlations.csv")["model"].item() == f"'{name}"
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_options_are_passed_to_the_analysis(cli, write, input_paths, analyze, matrix, trials, tmp_path):
    renamed = write("renamed.csv", trials.rename(columns={"rt": "Zeit"}).to_csv())
    options = ["--column", "rt=zeit", "--exclude", "participant=1", "--exclude", "participant=2"]
    cli("correlate", input_paths[0], renamed, *options, "--no-normalise", *NO_REPORT_OPTIONS, "--out", "out")
    expected = analyze(matrix, trials[trials["participant"] > 2], normalise=False)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out/pairs.csv")["rt"], expected.pairs["rt"])


def test_failed_run_preserves_previous_results(cli, input_paths, write, tmp_path):
    cli("correlate", *input_paths, *NO_REPORT_OPTIONS, "--out", "out")
    previous_outputs = read_outputs(tmp_path / "out")
    failed = cli("correlate", input_paths[0], write("bad.csv", "char1,char2\nA,B\n"), "--out", "out", status=2)
    assert "bad.csv has no column for rt" in failed.stderr
    assert read_outputs(tmp_path / "out") == previous_outputs


def test_output_directory_with_inputs_is_rejected(cli, input_paths, write):
    times = write("data/pairs.csv", input_paths[1].read_bytes())
    for source in (times, times.parent):
        message = cli("correlate", input_paths[0], source, *NO_REPORT_OPTIONS, "--out", times.parent, status=2).stderr
        assert "is an input" in message
        assert read_outputs(times.parent) == {"pairs.csv": input_paths[1].read_bytes()}


def test_manual_has_every_option_and_limit(root):
    manual = "".join((root / f"docs/{name}.md").read_text(encoding="utf-8") for name in ("correlate", "data"))
    assert Settings.model_fields.keys() < {option.name for option in run_correlate_command.params}
    assert [
        command_option.opts[0]
        for command_option in run_correlate_command.params
        if command_option.opts[0].startswith("--") and command_option.opts[0] not in manual
    ] == []
    assert [name for name, value in vars(limits).items() if name.isupper() and f"{value:,}" not in manual] == []
