"""Results stored by release 0.1.0 (`run.json` format 1) can be read and reproduced, and a rerun preserves them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import scm
from scm.io.run_records import read_record

# Written by commit 1b320d0 with `scm simulate study/experiment.yaml` and `scm correlate results/swap times.csv`.
# The times are synthetic: rt = 400 + 2 * latency.
RELEASED_DIRECTORY = Path(__file__).parent / "synthetic_study_0_1_0"


@pytest.fixture(autouse=True)
def copy_released_study(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED_DIRECTORY, tmp_path, dirs_exist_ok=True))


def read_result_versions():
    return {
        path.parent.name: read_record(path.parent)["versions"]["scm"] for path in Path("results").glob("*/run.json")
    }


def test_correlate_reads_stored_simulation():
    actual = scm.correlate("results/swap", "times.csv").correlations.set_index("level")
    assert actual.loc["item", ["n_pairs", "r"]].tolist() == pytest.approx([12, 1])


def test_davis2010_reproduces_stored_primes_latencies_and_effects():
    scm.simulate("study/experiment.yaml", vocabulary="davis2010").save("actual")
    for name in ("trials.csv", "conditions.csv", "priming.csv"):
        expected = pd.read_csv(Path("results/swap", name))
        pd.testing.assert_frame_equal(pd.read_csv(Path("actual", name))[expected.columns], expected)


def test_rerun_preserves_stored_results_and_writes_the_same_columns(cli):
    stored_files = {path: path.read_bytes() for path in Path("results").glob("*/*.csv")}
    cli("simulate", "study/experiment.yaml")
    cli("correlate", "results/swap", "times.csv", "--no-report")
    assert read_result_versions() == {
        "swap": "0.1.0",
        "swap-2": scm.__version__,
        "swap-vs-times": "0.1.0",
        "swap-vs-times-2": scm.__version__,
    }
    assert len(stored_files) == 7
    for path, content in stored_files.items():
        assert path.read_bytes() == content
        rerun_path = Path(f"{path.parent}-2", path.name)
        assert set(pd.read_csv(path)) <= set(pd.read_csv(rerun_path)), path
