"""Read and format `run.json`, the record of a run's command, settings, inputs, outputs and package versions."""

import hashlib
import json
import platform
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import scm
from scm.io.text import compute_sha256

RECORD = "run.json"
FORMAT_VERSION = 1

_RECORDED_PACKAGES = ("numba", "numpy", "pandas", "scipy", "wordfreq")


def read_record(directory: Path, name: str = RECORD) -> dict[str, Any] | None:
    """Return the parsed run record in `directory`, or None if it is missing or was not written by scm."""
    try:
        record = json.loads((directory / name).read_bytes())
    except (OSError, ValueError):
        return None
    is_scm_record = isinstance(record, dict) and record.get("program") == "scm"
    return record if is_scm_record and isinstance(record.get("outputs"), dict) else None


def format_record(
    command: str, settings: Mapping[str, object], inputs: Sequence[Path], outputs: Mapping[str, bytes]
) -> bytes:
    """Return the run record of `command`, with the SHA-256 digest of each input and output file."""
    versions = {"scm": scm.__version__, "python": platform.python_version()}
    versions |= {package: _get_version(package) for package in _RECORDED_PACKAGES}
    record = {
        "program": "scm",
        "format": FORMAT_VERSION,
        "command": command,
        "seed": settings.get("seed"),
        "settings": settings,
        # Base names only: a path would disclose the user name.
        "inputs": [{"name": path.name, "sha256": compute_sha256(path)} for path in inputs],
        "outputs": {name: hashlib.sha256(data).hexdigest() for name, data in outputs.items()},
        "versions": versions,
    }
    return (json.dumps(record, indent=2) + "\n").encode()


def _get_version(package: str) -> str:
    """Return the version of `package`, from the imported module if possible: parsing metadata is slower."""
    return getattr(sys.modules.get(package), "__version__", None) or version(package)
