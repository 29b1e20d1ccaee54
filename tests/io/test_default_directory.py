"""The default output directory of a study, and saving single-table results."""

import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

import scm
from scm.io.output_directories import reserve_default_directory
from scm.io.results import ResultTable, write_results
from scm.io.run_records import read_record


def run_study(source, content, command="simulate"):
    with reserve_default_directory("study", command, [source]) as output_directory:
        write_results(output_directory, command, {"a.csv": content}, {}, [source])
    return output_directory


@pytest.fixture
def experiment_files(write, tmp_path, monkeypatch):
    """Identical files, as two studies' experiment files often are."""
    paths = [write(f"project/{name}/study.yaml", "stimuli: list.csv") for name in "ab"]
    monkeypatch.chdir(tmp_path / "project")
    return paths


def test_same_study_name_gets_numbered_directory(cli, write, tmp_path):
    write("a/experiment.yaml", "stimuli: [plant]")
    write("b/experiment.yaml", "stimuli: [storm]")
    cli("simulate", "a/experiment.yaml")
    assert "experiment-2" in cli("simulate", "b/experiment.yaml").stderr
    write("a/experiment.yaml", "stimuli: [brick]")
    cli("simulate", tmp_path / "a/experiment.yaml")
    targets = {path.parent.name: pd.read_csv(path)["target"][0] for path in Path("results").glob("*/trials.csv")}
    assert targets == {"experiment": "brick", "experiment-2": "storm"}
    for path in Path("results/experiment-2").iterdir():
        assert tmp_path.name not in path.read_text()


def test_reserved_directory_is_stable_after_other_is_deleted(experiment_files):
    first, second = (run_study(source, "old") for source in experiment_files)
    shutil.rmtree(first)
    assert run_study(experiment_files[1], "new") == second != first


def test_moved_project_reuses_output_directory(experiment_files, tmp_path, monkeypatch):
    output_directory = run_study(experiment_files[0], "old")
    monkeypatch.chdir(shutil.copytree(tmp_path / "project", tmp_path / "moved"))
    assert run_study(Path("a/study.yaml"), "new") == output_directory


def test_concurrent_studies_get_different_directories(experiment_files):
    with reserve_default_directory("study", "simulate", experiment_files[:1]) as output_directory:
        assert run_study(experiment_files[1], "b") != output_directory


def test_output_directory_differs_by_command(experiment_files):
    assert run_study(experiment_files[0], "a") != run_study(experiment_files[0], "b", "sweep")


def test_explicit_save_to_reserved_directory_is_preserved(experiment_files):
    output_directory = run_study(experiment_files[0], "a")
    write_results(output_directory, "simulate", {"a.csv": "b"}, {}, experiment_files[1:])
    assert run_study(experiment_files[0], "a") != output_directory
    assert (output_directory / "a.csv").read_text() == "b"


def test_unmarked_results_are_preserved(experiment_files, write):
    local_source = write("project/study.yaml", "")
    output_directory = Path("results/study")
    write_results(output_directory, "simulate", {"a.csv": "old"}, {}, [local_source])
    assert run_study(experiment_files[0], "other") != output_directory
    assert run_study(local_source, "new") != output_directory
    assert (output_directory / "a.csv").read_text() == "old"


def test_failed_command_removes_reserved_directory(experiment_files):
    with pytest.raises(KeyError), reserve_default_directory("study", "simulate", experiment_files):
        raise KeyError
    assert not Path("results").exists()


def test_result_table_saves_and_slices_to_plain_dataframe(tmp_path):
    frame = pd.DataFrame({"target": ["cat"], "n": [3]})
    table = pickle.loads(pickle.dumps(ResultTable.from_frame(frame, "neighbours", {"best": 5})))
    table.save(tmp_path / "n.csv")
    assert (tmp_path / "n.csv").read_text() == "target,n\ncat,3\n"
    assert read_record(tmp_path, "n.csv.run.json")["settings"] == {"best": 5}
    assert type(table[["n"]]) is pd.DataFrame
    ResultTable.from_frame(frame, "sweep", {}, file_name="sweep.csv").save(tmp_path / "out")
    assert list(read_record(tmp_path / "out")["outputs"]) == ["sweep.csv"]


@pytest.mark.parametrize("arguments", [("match", "jugde", "judge"), ("neighbours", "axle"), ("pseudowords", "axle")])
def test_save_output_equals_command_output(cli, arguments):
    cli(*arguments, "--out", "command/t.csv")
    getattr(scm, arguments[0])(*arguments[1:]).save("call/t.csv")
    for name in ("t.csv", "t.csv.run.json"):
        assert Path("call", name).read_bytes() == Path("command", name).read_bytes()
