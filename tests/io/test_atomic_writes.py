"""Interrupted and concurrent writes leave one complete run, and never overwrite a user's file."""

import errno
import itertools
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from scm import cache
from scm.errors import InputError
from scm.io.results import check_destination, write_results
from scm.io.run_records import read_record

OLD_FILES = {"a.csv": "old", "b.csv": "old", "only_old/c.csv": "old"}
NEW_FILES = {"a.csv": "new", "b.csv": "new", "only_new.csv": "new"}
DISK_OPERATIONS = ("fsync", "replace", "unlink")


def read_visible_files(directory):
    files = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    return {
        path.as_posix(): (directory / path).read_text()
        for path in files
        if path.parts[0][0] != "." and path.name != "run.json"
    }


def inject_failure(step, raise_failure, patch):
    """Patch `os` so that disk operation number `step` calls `raise_failure` instead."""
    count = itertools.count()

    def wrap_operation(operation):
        return lambda *args, **options: raise_failure() if next(count) == step else operation(*args, **options)

    for name in DISK_OPERATIONS:
        patch(os, name, wrap_operation(getattr(os, name)))


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_interrupt_or_full_disk_at_any_step_leaves_one_complete_run(tmp_path, failure):
    def raise_failure():
        raise failure

    outcomes = []
    for step in range(16):
        write_results(out := tmp_path / str(step), "test", OLD_FILES, {})
        with pytest.MonkeyPatch.context() as patch, pytest.raises((KeyboardInterrupt, InputError)):
            inject_failure(step, raise_failure, patch.setattr)
            write_results(out, "test", NEW_FILES, {})
        outcomes.append(read_visible_files(out))
        assert read_record(out)["outputs"].keys() == read_visible_files(out).keys()
    assert all(files in (OLD_FILES, NEW_FILES) for files in outcomes)
    assert OLD_FILES in outcomes
    assert NEW_FILES in outcomes


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_sigkill_at_any_step_recovers_to_one_complete_run(tmp_path):
    restored = []
    for step in range(18):
        write_results(out := tmp_path / str(step), "test", OLD_FILES, {})
        if not (child := os.fork()):
            inject_failure(step, lambda: os.kill(os.getpid(), 9), setattr)
            write_results(out, "test", NEW_FILES, {})
            os._exit(0)
        os.waitpid(child, 0)
        assert len(set(read_visible_files(out).values())) <= 1
        assert not read_record(out) or read_visible_files(out) in (OLD_FILES, NEW_FILES)
        check_destination(out, "test")
        restored.append(read_visible_files(out))
    assert all(files in (OLD_FILES, NEW_FILES) for files in restored)
    assert restored.count(OLD_FILES) > 3 < restored.count(NEW_FILES)


def test_concurrent_writers_leave_one_complete_run(tmp_path):
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        for write in [pool.submit(write_results, tmp_path, "test", files, {}) for files in [OLD_FILES, NEW_FILES] * 30]:
            write.result()
    assert read_visible_files(tmp_path) in (OLD_FILES, NEW_FILES)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("trials.csv", "is an input"),
        ("priming.csv", "was not written by scm"),
        ("run.json", "was not written by scm"),
    ],
)
def test_output_in_input_directory_preserves_existing_files(cli, write, name, message):
    existing_path = write(name, "target\njudge\n")
    write("exp.yaml", "stimuli: trials.csv" if name == "trials.csv" else "stimuli: [judge]")
    assert message in cli("simulate", "exp.yaml", "--out", ".", status=2).stderr
    assert existing_path.read_text() == "target\njudge\n"


def test_write_results_rejects_modified_files_and_other_command(tmp_path):
    write_results(tmp_path, "test", OLD_FILES, {})
    with pytest.raises(InputError, match="results of `scm test`"):
        write_results(tmp_path, "other", NEW_FILES, {})
    (tmp_path / "a.csv").write_text("my edits")
    with pytest.raises(InputError, match="was changed"):
        write_results(tmp_path, "test", NEW_FILES, {})


def test_init_rejects_existing_file(cli):
    cli("init")
    Path("experiment.yaml").unlink()
    Path("stimuli.csv").write_text("target\nmine\n")
    assert "stimuli.csv already exists" in cli("init", status=2).stderr
    assert not Path("experiment.yaml").exists()


def start_cached_command(directory):
    """Start a command that needs both a cached vocabulary and a cached kernel."""
    command = [sys.executable, "-m", "scm", "neighbours", "axle", "--vocabulary", "davis2010"]
    return subprocess.Popen(
        command, env=os.environ | {"SCM_CACHE_DIR": str(directory)}, stdout=subprocess.PIPE, text=True
    )


def test_cache_tolerates_races_corruption_and_an_unwritable_directory(tmp_path, write):
    processes = [start_cached_command(tmp_path / "cache") for _ in range(2)]
    outputs = [process.communicate()[0] for process in processes]
    entries = list((tmp_path / "cache").iterdir())
    kinds = [entry.name.partition("-")[0] for entry in entries]
    assert len(kinds) == len(set(kinds)) > 1  # no process left a duplicate or a temporary file
    for entry in entries:
        assert cache.read_entry(entry.name, entry.parent)
        entry.write_bytes(entry.read_bytes()[:-1] + b"?")
    later_processes = [start_cached_command(tmp_path / "cache"), start_cached_command(write("a_file", "") / "cache")]
    outputs += [process.communicate()[0] for process in later_processes]
    assert len(set(outputs)) == 1
    assert "able:0.83" in outputs[0]
    assert all(cache.read_entry(entry.name, entry.parent) for entry in entries)
