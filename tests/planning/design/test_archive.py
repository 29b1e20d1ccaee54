"""A rerun keeps the design that it replaces, and synthetic DMDX logs keep their labels."""

import hashlib
import json
import shutil

import pandas as pd
import pytest

import scm
from scm.observations.reader import read_observations

SPEC = "groups: {count: 6, length: 5}\nprimes: {identity: identity, unrelated: unrelated}\nfoils: none\npractice: 0\n"
PRIMING_MS = 40


def create_study(**settings):
    primes = {"identity": "identity", "unrelated": "unrelated"}
    return scm.design({"groups": {"count": 6}, "primes": primes, "foils": "none", "practice": 0} | settings)


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def append_session(output_directory, path):
    """Log list 1 of the design in `output_directory`, and return its targets."""
    items = pd.read_csv(output_directory / "dmdx/items.csv", keep_default_na=False).query("list == 1")
    times = 600.25 - PRIMING_MS * (items["condition"] == "identity")
    with path.open("a") as file:
        file.write(f"{'*' * 70}\nSubject 1, 01/02/2020 10:00:00 on LAB, refresh 16.67ms\n  Item  RT\n")
        file.writelines(f"{item} {time}\n" for item, time in zip(items["item"], times, strict=True))
    return items["target"].tolist()


def assert_labels(source, targets, **options):
    rows = read_observations(source, options).rows
    assert rows["target"].tolist() == targets
    means = rows.groupby("condition")["rt"].mean()
    assert means["unrelated"] - means["identity"] == PRIMING_MS


def remove_design_id(output_directory):
    """Convert a saved design's item table and run record to the format that had no identifier."""
    path = output_directory / "dmdx/items.csv"
    items = pd.read_csv(path, keep_default_na=False).drop(columns=["design_id", "prime_frames"])
    items.assign(item=10 * items["list"] + items["trial"]).to_csv(path, index=False)
    record = json.loads((output_directory / "run.json").read_text())
    del record["settings"]["design_id"]
    record["outputs"]["dmdx/items.csv"] = hashlib.sha256(path.read_bytes()).hexdigest()
    (output_directory / "run.json").write_text(json.dumps(record))


@pytest.mark.parametrize("options", [[], ["--out", "results/study"]])
def test_command_archives_only_a_changed_design(cli, write, tmp_path, options):
    output_directory = tmp_path / "results/study"
    cli("design", write("study.yaml", SPEC + "export: [dmdx, psychopy]"), *options)
    first_files = read_files(output_directory)
    cli("design", "study.yaml", *options)
    assert read_files(output_directory) == first_files
    cli("design", write("study.yaml", SPEC + "export: dmdx\nseed: 2"), *options)
    design_id = json.loads(first_files["run.json"])["settings"]["design_id"]
    assert read_files(output_directory / "archive" / design_id) == first_files


@pytest.mark.parametrize("has_design_id", [True, False])
@pytest.mark.parametrize("export", [["dmdx"], []])
def test_logs_keep_their_labels_after_reruns(tmp_path, has_design_id, export):
    output_directory, remote_log = tmp_path / "out", tmp_path / "lab.azk"
    create_study(export="dmdx").save(output_directory)
    if not has_design_id:
        remove_design_id(output_directory)
    targets = append_session(output_directory, output_directory / "dmdx/list_1.azk")
    append_session(output_directory, remote_log)
    for seed in (2, 3):
        create_study(export=export, seed=seed).save(output_directory)
    assert_labels(output_directory / "dmdx", targets)
    assert_labels(remote_log, targets, item_table=output_directory / "dmdx/items.csv")


def test_sessions_of_two_designs_in_one_file_get_their_own_labels(tmp_path):
    targets = []
    for seed in (1, 2, 1, 2):
        create_study(export="dmdx", seed=seed).save(tmp_path)
        targets += append_session(tmp_path, tmp_path / "dmdx/list_1.azk")
    assert len(list((tmp_path / "archive").iterdir())) == 2
    assert_labels(tmp_path / "dmdx", targets)


def test_log_beside_a_copy_of_another_item_table_is_rejected(tmp_path):
    create_study(export="dmdx").save(tmp_path / "out")
    append_session(tmp_path / "out", tmp_path / "list_1.azk")
    create_study(export="dmdx", seed=2).save(tmp_path / "out")
    shutil.copy(tmp_path / "out/dmdx/items.csv", tmp_path)
    with pytest.raises(scm.InputError, match="comes from another design"):
        read_observations(tmp_path / "list_1.azk")


def test_design_id_depends_on_what_participants_are_shown():
    design_id = create_study(export="dmdx").design_id
    assert create_study(export="psychopy", name="other").design_id == design_id
    assert create_study(export="dmdx", presentation={"timeout": 2000}).design_id != design_id


def test_archived_experiment_resolves_custom_vocabulary(write, tmp_path):
    vocabulary = write("words.csv", "word,per_million\ntable,10\nhorse,20\napple,30\nknife,40\n")
    first_study, second_study = (create_study(vocabulary=vocabulary, groups={"count": count}) for count in (4, 2))
    first_study.save(tmp_path / "out")
    second_study.save(tmp_path / "out")
    simulation = scm.simulate(tmp_path / "out/archive" / first_study.design_id / "experiment.yaml", model="scm")
    assert set(simulation.trials["target"]) == set(first_study.items["target"])
