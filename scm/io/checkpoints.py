"""Checkpoints of a long run, stored in its output directory so that it can resume."""

import hashlib
import io
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

import scm
from scm import cache
from scm.parallel import Task, WorkerPool

_PREFIX = ".scm-resume-"


class Checkpoints:
    """A key-value store of arrays. `identity` encodes their inputs; checkpoints with another identity are deleted."""

    def __init__(self, out: Path | None, identity: str) -> None:
        self._directory: Path | None = None  # without an output directory, nothing is stored
        if out:
            self._directory = out / (_PREFIX + _hash_key(f"{scm.__version__} {identity}"))
            remove_checkpoints(out, retained=self._directory)

    def load(self, key: str) -> np.ndarray | None:
        """Return the array stored under `key`, or None if there is none."""
        if not self._directory:
            return None
        stored = cache.read_entry(_hash_key(key), self._directory)
        return np.load(io.BytesIO(stored)) if stored else None

    def save(self, key: str, value: np.ndarray) -> None:
        """Store `value` under `key`."""
        if self._directory:
            buffer = io.BytesIO()
            np.save(buffer, value)
            cache.write_entry(_hash_key(key), buffer.getvalue(), self._directory)

    def map(
        self, workers: WorkerPool, function: Callable[[Task], np.ndarray], tasks: Sequence[Task], label: str
    ) -> list[np.ndarray]:
        """Map `function` over `tasks`, reusing stored results. `label` prefixes the checkpoint keys."""
        stored = ((index, self.load(f"{label} {index}")) for index in range(len(tasks)))
        results = {index: result for index, result in stored if result is not None}
        pending_indices = [index for index in range(len(tasks)) if index not in results]
        pending_tasks = [tasks[index] for index in pending_indices]
        for index, result in zip(pending_indices, workers.map(function, pending_tasks, label), strict=True):
            self.save(f"{label} {index}", result)
            results[index] = result
        return [results[index] for index in range(len(tasks))]

    def clear(self) -> None:
        """Delete the checkpoints. Call after the results are written."""
        if self._directory:
            remove_checkpoints(self._directory.parent)


def remove_checkpoints(out: Path, retained: Path | None = None) -> None:
    """Delete every checkpoint directory in `out` except `retained`."""
    for directory in set(out.glob(f"{_PREFIX}*")) - {retained}:
        shutil.rmtree(directory, ignore_errors=True)


def _hash_key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
