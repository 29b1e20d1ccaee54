"""Choose the output directory of a command that was given no `--out`, so that two studies never share one."""

import hashlib
import itertools
import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from scm.io.atomic_writes import LOCK_FILE
from scm.io.run_records import RECORD, read_record
from scm.io.text import compute_sha256

log = logging.getLogger(__name__)

_RESULTS_DIRECTORY = Path("results")
_MARKER_FILE = ".scm-study"


class _Marker(NamedTuple):
    """The study that owns a directory, and the digest of the run record that it left there. Either may be empty."""

    study_id: str = ""
    record_digest: str = ""


@contextmanager
def reserve_default_directory(name: str, command: str, sources: Sequence[Path | str]) -> Iterator[Path]:
    """Yield `results/NAME`, or `results/NAME-2`, `-3`, ... if that belongs to another study.

    A study is identified by `command` and by the paths (or typed strings) in `sources`, not by their content, so
    an edited experiment replaces its own results. Results that the study did not write through this function,
    such as those of `--out` or `save`, are never chosen for replacement.
    """
    study_id = _compute_study_id(command, sources)
    output_directory = _find_available_directory(name, study_id)
    if output_directory != _RESULTS_DIRECTORY / name:
        log.warning(
            "%s holds another study or run, so these results go to %s.", _RESULTS_DIRECTORY / name, output_directory
        )
    is_new = not output_directory.exists()
    is_parent_new = not output_directory.parent.exists()
    with suppress(OSError):  # an unwritable directory is reported by `check_destination`
        _write_marker(output_directory, study_id)
    try:
        yield output_directory
    finally:
        with suppress(OSError):
            _write_marker(output_directory, study_id)
            is_empty = {path.name for path in output_directory.iterdir()} <= {_MARKER_FILE, LOCK_FILE}
            if is_new and is_empty:  # the command failed before it wrote anything
                shutil.rmtree(output_directory)
                if is_parent_new:
                    output_directory.parent.rmdir()


def _find_available_directory(name: str, study_id: str) -> Path:
    """Return a directory that the study already owns, or else the first one that is free."""
    for path in sorted(_RESULTS_DIRECTORY.glob("*")):
        has_name = name in (path.name, path.name.rpartition("-")[0])
        if has_name and _read_marker(path).study_id == study_id and _is_available(path, study_id):
            return path
    path = _RESULTS_DIRECTORY / name
    numbers = itertools.count(2)
    while not _is_available(path, study_id):
        path = _RESULTS_DIRECTORY / f"{name}-{next(numbers)}"
    return path


def _is_available(directory: Path, study_id: str) -> bool:
    """Return whether no other study has reserved `directory`, and any results in it are this study's last run."""
    marker = _read_marker(directory)
    if marker.study_id not in ("", study_id):
        return False
    return _compute_record_digest(directory) in ("", marker.record_digest)


def _compute_study_id(command: str, sources: Sequence[Path | str]) -> str:
    keys = [_format_source_path(source) if isinstance(source, Path) else source for source in sources]
    return hashlib.sha256(json.dumps([command, *keys]).encode()).hexdigest()


def _format_source_path(source: Path) -> str:
    """Return `source` relative to the working directory if it is inside it, so that a project can be moved."""
    working_directory = Path().resolve()
    path = source.resolve()
    return path.relative_to(working_directory).as_posix() if path.is_relative_to(working_directory) else str(path)


def _compute_record_digest(directory: Path) -> str:
    return compute_sha256(directory / RECORD) if read_record(directory) else ""


def _read_marker(directory: Path) -> _Marker:
    try:
        study_id, _, record_digest = (directory / _MARKER_FILE).read_text().partition(" ")
    except (OSError, ValueError):
        return _Marker()
    return _Marker(study_id, record_digest)


def _write_marker(directory: Path, study_id: str) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    (directory / _MARKER_FILE).write_text(f"{study_id} {_compute_record_digest(directory)}")
