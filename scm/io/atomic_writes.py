"""Write files so that an interruption leaves either the old content or the new, never a mix."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from scm.errors import InputError
from scm.io.run_records import RECORD

LOCK_FILE = ".scm-lock"
_STAGING_DIRECTORY = ".scm-incoming"
# Exists once every new file is staged, and lists the names of the files to delete.
_COMMIT_MARKER = ".scm-ready"
# Exists once those files are deleted, so that a resumed commit does not delete new files of the same names.
_CLEARED_MARKER = ".scm-cleared"


def write_atomically(files: Mapping[Path, bytes]) -> None:
    """Write `files`, which share one directory, each by an atomic rename."""
    directory = next(iter(files)).parent
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory, prefix=".scm-") as staging_directory:
        for path, data in files.items():
            _write_synced(Path(staging_directory, path.name), data)
        for path in files:
            Path(staging_directory, path.name).replace(path)


def replace_files(directory: Path, files: Mapping[str, bytes], obsolete_names: Sequence[str]) -> None:
    """Delete `obsolete_names` from `directory` and write `files`, as one transaction.

    The caller must hold `lock_directory(directory)`.
    """
    staging_directory = directory / _STAGING_DIRECTORY
    try:
        for name, data in files.items():
            _write_synced(staging_directory / name, data)
        _write_synced(staging_directory / _COMMIT_MARKER, json.dumps(obsolete_names).encode())
        (staging_directory / _COMMIT_MARKER).replace(directory / _COMMIT_MARKER)  # the commit point
        _finish_transaction(directory)
    except BaseException:  # includes KeyboardInterrupt
        _finish_transaction(directory)
        raise


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Hold the write lock of `directory`, after recovering from any writer that was killed."""
    from filelock import FileLock

    with translate_os_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
        with FileLock(directory / LOCK_FILE):
            _finish_transaction(directory)
            yield


@contextmanager
def translate_os_errors(destination: Path) -> Iterator[None]:
    """Turn an OSError into an InputError that names `destination`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {destination}: {error.strerror or error}.") from None


def is_inside(path: Path, directory: Path) -> bool:
    """Return whether `path` is in `directory` once links and `..` are resolved."""
    return path.resolve().is_relative_to(directory.resolve())


def _finish_transaction(directory: Path) -> None:
    """Commit a fully staged transaction, or roll back a partial one. Idempotent, and safe to interrupt.

    All obsolete files are deleted before any new one is moved in, so two runs never mix.
    """
    commit_marker = directory / _COMMIT_MARKER
    cleared_marker = directory / _CLEARED_MARKER
    if commit_marker.exists():
        if not cleared_marker.exists():
            _delete_files(directory, json.loads(commit_marker.read_bytes()))
            cleared_marker.touch()
        _move_staged_files(directory)
        commit_marker.unlink()
    cleared_marker.unlink(missing_ok=True)
    shutil.rmtree(directory / _STAGING_DIRECTORY, ignore_errors=True)


def _delete_files(directory: Path, names: Sequence[str]) -> None:
    """Delete the files `names`, and the subdirectories that this leaves empty."""
    for name in names:
        path = directory / name
        if is_inside(path, directory):
            path.unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs(path.parent)


def _move_staged_files(directory: Path) -> None:
    """Move the staged files into `directory`, the run record last, so that a directory that has one is complete."""
    staging_directory = directory / _STAGING_DIRECTORY
    staged_paths = [path for path in staging_directory.rglob("*") if path.is_file()]
    for path in sorted(staged_paths, key=lambda path: path == staging_directory / RECORD):
        destination = directory / path.relative_to(staging_directory)
        destination.parent.mkdir(parents=True, exist_ok=True)
        path.replace(destination)


def _write_synced(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
