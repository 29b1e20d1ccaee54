"""Write results atomically, overwriting only unmodified files that scm wrote."""

import hashlib
import itertools
import json
import logging
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias

import pandas as pd

import scm
from scm.errors import InputError
from scm.io.csv_text import format_csv
from scm.io.text import compute_sha256

log = logging.getLogger(__name__)

Content: TypeAlias = pd.DataFrame | str | bytes

RECORD = "run.json"
FORMAT_VERSION = 1

_PACKAGES = ("numba", "numpy", "pandas", "scipy", "wordfreq")
_LOCK_FILE, _STAGING_DIRECTORY, _CLEARED_MARKER, _COMMIT_MARKER = (
    ".scm-lock",
    ".scm-incoming",
    ".scm-cleared",
    ".scm-ready",
)
_STUDY_MARKER = ".scm-study"


class ResultTable(pd.DataFrame):
    """The result of a call that returns one table. A table derived from it is a plain DataFrame."""

    _metadata: ClassVar[list[str]] = ["_provenance"]

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        command: str,
        settings: Mapping[str, Any],
        inputs: Sequence[Path] = (),
        file_name: str | None = None,
    ) -> Self:
        """With `file_name`, `save` takes a directory and writes that file in it; otherwise it takes a CSV path."""
        table = cls(frame)
        table._provenance = command, settings, inputs, file_name
        return table

    def save(self, out: str | Path) -> None:
        """Write the table and its run record, as the command's `--out` does."""
        command, settings, inputs, file_name = self._provenance
        if file_name:
            write_results(Path(out), command, {file_name: self}, settings, inputs)
        else:
            write_file(Path(out), command, self, settings, inputs)


@contextmanager
def reserve_default_directory(
    name: str, command: str, sources: Sequence[Path | str], inputs: Sequence[Path] = ()
) -> Iterator[Path]:
    """Yield `results/NAME`, or `results/NAME-2`, `-3`, ... if another study has reserved it.

    A study is identified by `command` and by the paths (or typed strings) in `sources`, not by their content, so
    an edited experiment replaces its own results. A marker file holds a hash of that identity and of `run.json`.
    Results without a marker belong to the study if they were made from the same `inputs`, the files that it reads.
    """
    study_id = _compute_study_id(command, sources)
    preferred_path = Path("results", name)
    numbered_paths = (Path("results", f"{name}-{number}") for number in itertools.count(2))
    reserved_paths = sorted(
        path
        for path in preferred_path.parent.glob("*")
        if name in (path.name, path.name.rpartition("-")[0]) and _read_marker(path)[0] == study_id
    )
    candidates = itertools.chain(reserved_paths, [preferred_path], numbered_paths)
    out = next(path for path in candidates if _is_available(path, study_id, command, sources, inputs))
    if out != preferred_path:
        log.warning("%s is reserved for another study, so these results go to %s.", preferred_path, out)
    new_directories = [path for path in (out, out.parent) if not path.exists()]
    with suppress(OSError):  # an unwritable directory is reported by `check_destination`
        _write_marker(out, study_id)
    try:
        yield out
    finally:
        with suppress(OSError):
            _write_marker(out, study_id)
            if new_directories and {path.name for path in out.iterdir()} <= {_STUDY_MARKER, _LOCK_FILE}:
                shutil.rmtree(out)  # the command failed before it wrote anything
                for path in new_directories[1:]:
                    path.rmdir()


def _compute_study_id(command: str, sources: Sequence[Path | str]) -> str:
    """Hash `command` and `sources`. Paths in the working directory are made relative, so a project can be moved."""
    root = Path().resolve()
    resolved = [source.resolve() if isinstance(source, Path) else source for source in sources]
    keys = [
        path.relative_to(root).as_posix() if isinstance(path, Path) and path.is_relative_to(root) else str(path)
        for path in resolved
    ]
    return hashlib.sha256(json.dumps([command, *keys]).encode()).hexdigest()


def _read_marker(out: Path) -> tuple[str, str]:
    """Return the study ID and the `run.json` digest from the marker in `out`, or two empty strings."""
    with suppress(OSError, ValueError):
        study_id, _, record_digest = (out / _STUDY_MARKER).read_text().partition(" ")
        return study_id, record_digest
    return "", ""


def _write_marker(out: Path, study_id: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / _STUDY_MARKER).write_text(f"{study_id} {compute_sha256(out / RECORD) if read_record(out) else ''}")


def _is_available(
    out: Path, study_id: str, command: str, sources: Sequence[Path | str], inputs: Sequence[Path]
) -> bool:
    owner_id, record_digest = _read_marker(out)
    if owner_id not in ("", study_id):
        return False
    if not (record := read_record(out)) or compute_sha256(out / RECORD) == record_digest:
        return True
    if record.get("command") != command:
        return False
    # Written by --out, `save` or version 0.1, so only the inputs' base names and digests are known.
    recorded_files = {(entry["name"], entry["sha256"]) for entry in record.get("inputs", ())}
    recorded_names = {name for name, _ in recorded_files}
    if all(_is_identified_by_name(source.resolve(), recorded_names) for source in sources if isinstance(source, Path)):
        return True
    files = {(path.name, compute_sha256(path)) for path in inputs if path.is_file()}
    return not owner_id and bool(files) and files == recorded_files


def _is_identified_by_name(source: Path, recorded_names: set[str]) -> bool:
    """Return whether `recorded_names` identify `source`: a file in the working directory, or a local directory."""
    if source.is_dir():
        is_local = source.parent in (Path().resolve(), Path("results").resolve())
        return is_local and any((source / name).is_file() for name in recorded_names)
    return source in {Path(name).resolve() for name in recorded_names}


def check_destination(out: Path, command: str, names: Iterable[str] = (), inputs: Sequence[Path] = ()) -> None:
    """Raise InputError if `write_results` would reject `out`. Call before the computation."""
    if out.exists():
        with _lock_directory(out):
            _find_replaceable_files(out, command, names, inputs)
    else:
        parent = next(directory for directory in out.absolute().parents if directory.exists())
        if not (parent.is_dir() and os.access(parent, os.W_OK)):
            raise InputError(f"Cannot create {out}: {parent} is not a writable directory. Choose another --out.")


def write_results(
    out: Path,
    command: str,
    files: Mapping[str, Content],
    settings: Mapping[str, Any],
    inputs: Sequence[Path] = (),
    before_replace: Callable[[], None] | None = None,
) -> None:
    """Replace the previous run in `out` with `files` (names may contain `/`) and their `run.json`.

    `before_replace` is called under the directory's lock, once the previous run is known to be replaceable.
    """
    with _lock_directory(out):
        obsolete_names = _find_replaceable_files(out, command, files, inputs)
        if before_replace:
            before_replace()
        staging_directory = out / _STAGING_DIRECTORY
        try:
            outputs = {name: _write_synced(staging_directory / name, content) for name, content in files.items()}
            _write_synced(staging_directory / RECORD, _format_record(command, settings, inputs, outputs))
            _write_synced(staging_directory / _COMMIT_MARKER, json.dumps(obsolete_names))
            (staging_directory / _COMMIT_MARKER).replace(out / _COMMIT_MARKER)  # the commit point
            _commit_staged_files(out)
        except BaseException:  # includes KeyboardInterrupt: complete the commit, or roll back
            _commit_staged_files(out)
            raise


def read_record(directory: Path, name: str = RECORD) -> dict[str, Any] | None:
    """Return the parsed run record in `directory`, or None if it is missing or was not written by scm."""
    try:
        record = json.loads((directory / name).read_bytes())
    except (OSError, ValueError):
        return None
    is_scm_record = isinstance(record, dict) and record.get("program") == "scm"
    return record if is_scm_record and isinstance(record.get("outputs"), dict) else None


def write_file(
    path: Path, command: str, content: Content, settings: Mapping[str, Any], inputs: Sequence[Path] = ()
) -> None:
    """Write a single-file result to `path`, and its run record to `path`.run.json."""
    data, record_path = encode_content(content), path.with_name(f"{path.name}.{RECORD}") if path.name else path
    with _translate_os_errors(path):
        if path.is_dir() or path.suffix.lower() in (".xlsx", ".xls", ".tsv"):
            raise InputError(f"{path} is not the name of a CSV file. Choose another --out.")
        _reject_input_path(path, inputs)
        record, digest = read_record(path.parent, record_path.name), hashlib.sha256(data).hexdigest()
        if path.exists() and compute_sha256(path) not in (
            digest,
            *(record["outputs"].values() if record else ()),
        ):
            raise _create_overwrite_error(path, is_modified=bool(record))
        if record_path.exists() and not record:
            raise _create_overwrite_error(record_path, is_modified=False)
        _write_atomically({path: data, record_path: _format_record(command, settings, inputs, {path.name: digest})})


def create_files(files: Mapping[Path, bytes]) -> None:
    """Create files for the user to edit. An existing file must be identical, and is never replaced."""
    with _translate_os_errors(next(iter(files))):
        if conflicts := [path for path, data in files.items() if path.exists() and path.read_bytes() != data]:
            raise InputError(f"{conflicts[0]} already exists, and is not overwritten. Name another directory.")
        for path, data in files.items():
            if not path.exists():
                _write_atomically({path: data})


def _write_atomically(files: Mapping[Path, Content]) -> None:
    """Write files of one directory, each by an atomic rename."""
    directory = next(iter(files)).parent
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory, prefix=".scm-") as staging_directory:
        for path, content in files.items():
            _write_synced(Path(staging_directory, path.name), content)
        for path in files:
            Path(staging_directory, path.name).replace(path)


def _reject_input_path(path: Path, inputs: Sequence[Path]) -> None:
    if path.resolve() in {input_path.resolve() for input_path in inputs}:
        raise InputError(f"{path} is an input of this run, and is not overwritten. Choose another --out.")


def _create_overwrite_error(path: Path, is_modified: bool) -> InputError:
    reason = "was changed after scm wrote it" if is_modified else "was not written by scm"
    return InputError(f"{path} {reason}, and is not overwritten. Move it or choose another --out.")


@contextmanager
def _translate_os_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}.") from None


@contextmanager
def _lock_directory(out: Path) -> Iterator[None]:
    """Hold the directory's write lock, after recovering from any writer that was killed."""
    from filelock import FileLock

    with _translate_os_errors(out):
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / _LOCK_FILE):
            _commit_staged_files(out)
            yield


def _find_replaceable_files(out: Path, command: str, names: Iterable[str], inputs: Sequence[Path]) -> list[str]:
    """Return the names of the previous run's files. Raise InputError if a file must not be overwritten."""
    record = read_record(out)
    if record and record.get("command") != command:
        raise InputError(f"{out} holds the results of `scm {record.get('command')}`. Choose another --out.")
    digests = record["outputs"] if record else {}
    existing_names = [name for name in digests if (out / name).is_file() and _is_inside(out / name, out)]
    replaceable_names = [RECORD] * bool(record) + [
        name for name in existing_names if compute_sha256(out / name) == digests[name]
    ]
    for name in dict.fromkeys([*replaceable_names, *existing_names, RECORD, *names]):
        path = out / name
        if path.exists():
            _reject_input_path(path, inputs)
            if name not in replaceable_names:
                raise _create_overwrite_error(path, is_modified=name in digests)
        if name in replaceable_names:
            path.open("ab").close()  # fails before the commit if Excel has locked the file on Windows
    return replaceable_names


def _is_inside(path: Path, directory: Path) -> bool:
    return path.resolve().is_relative_to(directory.resolve())


def _commit_staged_files(out: Path) -> None:
    """Commit a fully staged run, or roll back a partial one. Idempotent, and safe to interrupt.

    All old files are deleted before any new one is moved in, so two runs never mix. `run.json` is deleted
    first and moved in last, so a directory that has one is complete.
    """
    staging_directory, cleared_marker, commit_marker = (
        out / _STAGING_DIRECTORY,
        out / _CLEARED_MARKER,
        out / _COMMIT_MARKER,
    )
    if commit_marker.exists():
        if not cleared_marker.exists():
            for name in json.loads(commit_marker.read_bytes()):
                if _is_inside(out / name, out):
                    (out / name).unlink(missing_ok=True)
                    with suppress(OSError):
                        os.removedirs((out / name).parent)
            cleared_marker.touch()
        staged_paths = [path for path in staging_directory.rglob("*") if path.is_file()]
        for path in sorted(staged_paths, key=lambda path: path == staging_directory / RECORD):
            destination = out / path.relative_to(staging_directory)
            destination.parent.mkdir(parents=True, exist_ok=True)
            path.replace(destination)
        commit_marker.unlink()
    cleared_marker.unlink(missing_ok=True)
    shutil.rmtree(staging_directory, ignore_errors=True)


def encode_content(content: Content) -> bytes:
    """Return the bytes that are written for `content`."""
    if isinstance(content, pd.DataFrame):
        return format_csv(content)
    return content.encode() if isinstance(content, str) else content


def _write_synced(path: Path, content: Content) -> str:
    data = encode_content(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return hashlib.sha256(data).hexdigest()


def _get_version(package: str) -> str:
    """Return the version of `package`, from the imported module if possible: parsing metadata is slower."""
    return getattr(sys.modules.get(package), "__version__", None) or version(package)


def _format_record(command: str, settings: Mapping[str, Any], inputs: Sequence[Path], outputs: dict[str, str]) -> str:
    record = {
        "program": "scm",
        "format": FORMAT_VERSION,
        "command": command,
        "seed": settings.get("seed"),
        "settings": settings,
        # Base names only: a path would disclose the user name.
        "inputs": [{"name": path.name, "sha256": compute_sha256(path)} for path in inputs],
        "outputs": outputs,
        "versions": {"scm": scm.__version__, "python": platform.python_version()}
        | {package: _get_version(package) for package in _PACKAGES},
    }
    return json.dumps(record, indent=2) + "\n"
