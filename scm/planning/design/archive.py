"""Keep a copy of a saved design before another one replaces it, so that its logs can always be labelled."""

import hashlib
import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import get_args

import yaml

from scm.io.results import Content, create_files, encode_content
from scm.io.run_records import RECORD, read_record
from scm.lexicon.builtin import VOCABULARIES
from scm.observations.formats.dmdx_items import ARCHIVE_DIRECTORY
from scm.planning.exports import Program
from scm.planning.exports.session import compute_design_id

log = logging.getLogger(__name__)

EXPERIMENT_FILE = "experiment.yaml"

# The files and directories that participants are run from.
_PRESENTED_PATHS = ("lists", "practice.csv", *get_args(Program))


def archive_previous_design(output_directory: Path, new_files: Mapping[str, Content]) -> None:
    """Copy the design in `output_directory` to `archive/ID`, if `new_files` change or omit a list or an export."""
    record = read_record(output_directory)
    if record is None:
        return
    files = _read_outputs(output_directory, record["outputs"])
    presented_names = [name for name in files if PurePosixPath(name).parts[0] in _PRESENTED_PATHS]
    if all(name in new_files and encode_content(new_files[name]) == files[name] for name in presented_names):
        return
    # A design that was saved without an identifier is named after its files.
    design_id = record["settings"].get("design_id") or compute_design_id(files[name] for name in presented_names)
    if EXPERIMENT_FILE in files:
        files[EXPERIMENT_FILE] = _relocate_vocabulary(files[EXPERIMENT_FILE])
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    files[RECORD] = (json.dumps(record | {"outputs": digests}, indent=2) + "\n").encode()
    directory = _select_directory(output_directory / ARCHIVE_DIRECTORY, design_id, files)
    create_files({directory / name: content for name, content in files.items()})
    log.warning("The previous design, with its lists and exports, is kept in %s.", directory)


def _read_outputs(output_directory: Path, names: Iterable[str]) -> dict[str, bytes]:
    """Read the files `names`, omitting any that were deleted or lie outside `output_directory`."""
    root = output_directory.resolve()
    paths = {name: (root / name).resolve() for name in names}
    return {name: path.read_bytes() for name, path in paths.items() if path.is_relative_to(root) and path.is_file()}


def _relocate_vocabulary(experiment: bytes) -> bytes:
    """Adjust a relative vocabulary path in `experiment` for a directory two levels deeper."""
    settings = yaml.safe_load(experiment)
    vocabulary = settings["vocabulary"]
    source = vocabulary["source"] if isinstance(vocabulary, dict) else vocabulary
    if source.lower() in VOCABULARIES or PureWindowsPath(source).anchor:
        return experiment
    source = f"../../{source}"
    settings["vocabulary"] = vocabulary | {"source": source} if isinstance(vocabulary, dict) else source
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode()


def _select_directory(archive: Path, design_id: str, files: Mapping[str, bytes]) -> Path:
    """Return the first of `design_id`, `design_id-2`, ... in which no existing file differs from `files`."""

    def has_conflict(directory: Path) -> bool:
        existing_names = (name for name in files if (directory / name).exists())
        return any((directory / name).read_bytes() != files[name] for name in existing_names)

    directory = archive / design_id
    number = 1
    while has_conflict(directory):
        number += 1
        directory = archive / f"{design_id}-{number}"
    return directory
