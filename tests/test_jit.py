import os
import re
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import scm
from scm import bits, jit
from scm.embeddings import sgd, simd
from scm.models.spatial import equations, fast

SYNTHETIC_MODULES = {
    "constants.py": "SCALE = 2\n",
    "callee.py": """
from scm.jit import jit_inline
from synthetic.constants import SCALE

@jit_inline
def scale_value(value):
    return SCALE * value
""",
    "kernel.py": """
from scm.jit import jit_kernel
from synthetic import callee

@jit_kernel
def compute_value(value):
    return callee.scale_value(value) + 1
""",
}
SCRIPT = """
from synthetic.kernel import compute_value

print(compute_value(10))
"""


@pytest.fixture
def package(tmp_path):
    directory = tmp_path / "synthetic"
    directory.mkdir()
    for name, source in SYNTHETIC_MODULES.items():
        (directory / name).write_text(source)
    return directory


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("SCM_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def run_kernel(package):
    search_path = os.pathsep.join([str(package.parent), str(Path(scm.__file__).parent.parent)])
    environment = os.environ | {"PYTHONPATH": search_path, "NUMBA_DEBUG_CACHE": "1"}
    command = [sys.executable, "-B", "-c", SCRIPT]
    output = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    origin = "loaded" if "data loaded" in output else "compiled"
    return f"{output.split()[-1]} {origin}"


def add_one(value):
    return value + 1


def test_kernel_is_recompiled_only_after_a_callee_or_constant_changes(package, cache_directory):
    assert run_kernel(package) == "21 compiled"
    assert run_kernel(package) == "21 loaded"
    (package / "callee.py").write_text(SYNTHETIC_MODULES["callee.py"].replace("*", "+"))
    assert run_kernel(package) == "13 compiled"
    (package / "constants.py").write_text("SCALE = 3\n")
    assert run_kernel(package) == "14 compiled"
    assert len(list(cache_directory.iterdir())) == 3
    assert {path.name for path in package.iterdir()} == set(SYNTHETIC_MODULES)  # so an install may be read-only


def test_corrupt_entry_is_rebuilt(package, cache_directory):
    run_kernel(package)
    (entry,) = cache_directory.iterdir()
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 0xFF
    entry.write_bytes(content)
    assert run_kernel(package) == "21 compiled"
    assert run_kernel(package) == "21 loaded"


def test_kernel_runs_without_a_writable_cache_directory(cache_directory):
    cache_directory.write_text("a file, so the directory cannot be created")
    assert jit.jit_kernel(add_one)(1) == 2


def test_kernel_runs_without_a_temporary_directory(cache_directory, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    assert jit.jit_kernel(add_one)(1) == 2


def test_each_signature_has_its_own_entry(cache_directory):
    kernel = jit.jit_kernel(add_one)
    assert [kernel(1), kernel(0.5), kernel(2)] == [2, 1.5, 3]
    assert len(list(cache_directory.iterdir())) == 2


def test_numba_configuration_is_unchanged(cache_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "user"))
    jit.jit_kernel(add_one)(1)
    assert str(tmp_path / "user") == numba.config.CACHE_DIR
    assert not (tmp_path / "user").exists()


@pytest.mark.parametrize(
    ("kernel", "module", "name", "value"),
    [
        (fast.run_trials, equations, "FEATURE_COUNT", 15),
        (fast.run_trials, sys.modules["scm.models.decision.race"], "YES", 5),
        (sgd._train_slice, sgd, "_LOGISTIC", np.zeros(3)),
        (sgd._train_slice, sgd, "_MAX_SCORE", np.float32(6)),
        (sgd._train_slice, simd, "_LANE_COUNT", 4),
        (sgd._train_slice, sys.modules["scm.embeddings.neural"], "FINAL_RATE_FRACTION", 0.5),
    ],
)
def test_cache_key_covers_the_constants_that_callees_read(monkeypatch, kernel, module, name, value):
    original_key = jit.compute_cache_key(kernel, ())
    monkeypatch.setattr(module, name, value)
    assert jit.compute_cache_key(kernel, ()) != original_key


@pytest.mark.parametrize(
    ("kernel", "module_name"),
    [
        (fast.run_trials, "scm.models.decision.race"),
        (fast.run_trials, bits.__name__),
        (sgd._train_slice, "scm.embeddings.negatives"),
    ],
)
def test_cache_key_covers_the_source_of_callees(monkeypatch, kernel, module_name):
    original_key = jit.compute_cache_key(kernel, ())
    edited_path = sys.modules[module_name].__file__
    monkeypatch.setattr(jit, "_read_source", lambda path: b"" if path == edited_path else Path(path).read_bytes())
    assert jit.compute_cache_key(kernel, ()) != original_key


def test_source_uses_no_private_numba_api():
    private_api = re.compile(r"numba\.(core|cpython|np)\b|\b_nrt\b|no_cpython_wrapper")
    paths = Path(scm.__file__).parent.rglob("*.py")
    assert [path.name for path in paths if private_api.search(path.read_text(encoding="utf-8"))] == []
