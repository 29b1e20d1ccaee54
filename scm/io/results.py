"""Save a command's results with their run record, overwriting only unmodified files that scm wrote."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, Self, TypeAlias

import pandas as pd

from scm.errors import InputError
from scm.io.atomic_writes import is_inside, lock_directory, replace_files, translate_os_errors, write_atomically
from scm.io.csv_text import format_csv
from scm.io.run_records import RECORD, format_record, read_record
from scm.io.text import compute_sha256
from scm.remedies import format_setting

Content: TypeAlias = pd.DataFrame | str | bytes


class _Provenance(NamedTuple):
    """The arguments of `ResultTable.from_frame` that `save` needs."""

    command: str
    settings: Mapping[str, object]
    inputs: Sequence[Path]
    file_name: str | None


class ResultTable(pd.DataFrame):
    """The result of a call that returns one table. A table derived from it is a plain DataFrame."""

    _metadata: ClassVar[list[str]] = ["_provenance"]

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        command: str,
        settings: Mapping[str, object],
        inputs: Sequence[Path] = (),
        file_name: str | None = None,
    ) -> Self:
        """Attach to `frame` what its run record needs.

        With `file_name`, `save` takes a directory and writes that file in it; otherwise it takes a CSV path.
        """
        table = cls(frame)
        table._provenance = _Provenance(command, settings, inputs, file_name)
        return table

    def save(self, out: str | Path) -> None:
        """Write the table and its run record, as the command's `--out` does."""
        command, settings, inputs, file_name = self._provenance
        if file_name:
            write_results(Path(out), command, {file_name: self}, settings, inputs)
        else:
            write_file(Path(out), command, self, settings, inputs)


def check_destination(out: Path, command: str, names: Iterable[str] = (), inputs: Sequence[Path] = ()) -> None:
    """Raise InputError if `write_results` would reject `out`. Call before the computation."""
    if out.exists():
        with lock_directory(out):
            _find_replaceable_files(out, command, names, inputs)
        return
    ancestor = out.absolute()
    while not ancestor.exists() and ancestor != ancestor.parent:
        ancestor = ancestor.parent
    if not (ancestor.is_dir() and os.access(ancestor, os.W_OK)):
        raise InputError(
            f"Cannot create {out}: {ancestor} is not a writable directory. Choose another {format_setting('out')}."
        )


def write_results(
    out: Path,
    command: str,
    files: Mapping[str, Content],
    settings: Mapping[str, object],
    inputs: Sequence[Path] = (),
    before_replace: Callable[[], None] | None = None,
) -> None:
    """Replace the previous run in `out` with `files` (names may contain `/`) and their `run.json`.

    `before_replace` is called under the directory's lock, once the previous run is known to be replaceable.
    """
    with lock_directory(out):
        obsolete_names = _find_replaceable_files(out, command, files, inputs)
        if before_replace:
            before_replace()
        outputs = {name: encode_content(content) for name, content in files.items()}
        record = format_record(command, settings, inputs, outputs)
        replace_files(out, outputs | {RECORD: record}, obsolete_names)


def write_file(
    path: Path, command: str, content: Content, settings: Mapping[str, object], inputs: Sequence[Path] = ()
) -> None:
    """Write a single-file result to `path`, and its run record to `path`.run.json."""
    with translate_os_errors(path):
        if path.is_dir() or path.suffix.lower() in (".xlsx", ".xls", ".tsv"):
            raise InputError(f"{path} is not the name of a CSV file. Choose another {format_setting('out')}.")
        _reject_input_path(path, inputs)
        data = encode_content(content)
        record_path = path.with_name(f"{path.name}.{RECORD}")
        previous_record = read_record(path.parent, record_path.name)
        recorded_digests = previous_record["outputs"].values() if previous_record else ()
        if path.exists() and path.read_bytes() != data and compute_sha256(path) not in recorded_digests:
            raise _create_overwrite_error(path, is_modified=bool(previous_record))
        if record_path.exists() and not previous_record:
            raise _create_overwrite_error(record_path, is_modified=False)
        write_atomically({path: data, record_path: format_record(command, settings, inputs, {path.name: data})})


def create_files(files: Mapping[Path, bytes]) -> None:
    """Create files for the user to edit. An existing file must be identical, and is never replaced."""
    for path, data in files.items():
        with translate_os_errors(path):
            if path.exists() and path.read_bytes() != data:
                raise InputError(f"{path} already exists, and is not overwritten. Name another directory.")
    for path, data in files.items():
        with translate_os_errors(path):
            if not path.exists():
                write_atomically({path: data})


def encode_content(content: Content) -> bytes:
    """Return the bytes that are written for `content`."""
    if isinstance(content, pd.DataFrame):
        return format_csv(content)
    return content.encode() if isinstance(content, str) else content


def _find_replaceable_files(out: Path, command: str, names: Iterable[str], inputs: Sequence[Path]) -> list[str]:
    """Return the names of the previous run's files. Raise InputError if a file must not be overwritten.

    The run record is listed first, so that it is deleted first: a directory that has one is complete.
    """
    record = read_record(out)
    if record and record.get("command") != command:
        raise InputError(
            f"{out} holds the results of `scm {record.get('command')}`. Choose another {format_setting('out')}."
        )
    digests = record["outputs"] if record else {}
    existing_names = [name for name in digests if (out / name).is_file() and is_inside(out / name, out)]
    unmodified_names = [name for name in existing_names if compute_sha256(out / name) == digests[name]]
    replaceable_names = [RECORD, *unmodified_names] if record else []
    for name in dict.fromkeys([*replaceable_names, *existing_names, RECORD, *names]):
        path = out / name
        if not path.exists():
            continue
        _reject_input_path(path, inputs)
        if name not in replaceable_names:
            raise _create_overwrite_error(path, is_modified=name in digests)
        path.open("ab").close()  # fails before the commit if Excel has locked the file on Windows
    return replaceable_names


def _reject_input_path(path: Path, inputs: Sequence[Path]) -> None:
    if path.resolve() in {input_path.resolve() for input_path in inputs}:
        raise InputError(
            f"{path} is an input of this run, and is not overwritten. Choose another {format_setting('out')}."
        )


def _create_overwrite_error(path: Path, is_modified: bool) -> InputError:
    reason = "was changed after scm wrote it" if is_modified else "was not written by scm"
    return InputError(f"{path} {reason}, and is not overwritten. Move it or choose another {format_setting('out')}.")
