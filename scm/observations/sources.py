"""Loading of human data from a file, a directory of logs or a DataFrame, as a table per file."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from scm.errors import InputError, format_list
from scm.io.run_records import read_record
from scm.io.tables import TableSource
from scm.letters.matrices import read_labelled_table
from scm.observations.formats import dmdx, jatos, psychopy
from scm.observations.formats.detection import adapt_table, read_data_file
from scm.observations.formats.sessions import assign_participants
from scm.observations.formats.table import DataTable
from scm.observations.options import ObservationSpec

log = logging.getLogger(__name__)

MAX_FILE_COUNT = 10_000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_DATA_SUFFIXES = (*TABLE_SUFFIXES, ".azk", ".json")
_MIN_COPIED_FRACTION = 0.8  # a workbook with this share of its responses in the logs is a copy of them
_BLANK_BYTES = b"\0\xef\xbb\xbf\xfe\xff \t,;"  # UTF-16 padding, byte order marks, spaces and delimiters


class _Response(NamedTuple):
    target: str
    rt: float


class Sources(NamedTuple):
    """The tables of human data, and the files that they were read from."""

    tables: list[DataTable]
    inputs: list[Path]
    empty_files: list[str]  # names of the files without data rows


def is_directory(source: object) -> bool:
    """Return whether `source` is the path of an existing directory."""
    return isinstance(source, str | Path) and Path(source).is_dir()


def list_paths(*sources: object) -> list[Path]:
    """Return the `sources` that are paths, as Path objects."""
    return [Path(source) for source in sources if isinstance(source, str | Path)]


def get_source_name(source: object, default: str) -> str:
    """Return a directory's name or a file's stem, or `default` if `source` is not a path."""
    if not isinstance(source, str | Path):
        return default
    return Path(source).resolve().name if is_directory(source) else Path(source).stem


def list_data_files(directory: Path, suffixes: Sequence[str] = TABLE_SUFFIXES) -> list[Path]:
    """List the files in `directory` that have one of `suffixes`, and warn of the others.

    Raise InputError if there are none, too many, or two that may hold the same data.
    """
    visible = sorted(path for path in directory.iterdir() if not path.name.startswith((".", "~$")))
    files = [path for path in visible if path.is_file() and path.suffix.lower() in suffixes]
    if not files:
        raise InputError(f"{directory} holds no {format_list(suffixes[:-1])} or {suffixes[-1]} file.")
    if len(files) > MAX_FILE_COUNT:
        raise InputError(f"{directory} holds more than the limit of {MAX_FILE_COUNT:,} files.")
    # jsPsych and OpenSesame can save a session in both forms.
    table_stems = Counter(path.stem for path in files if path.suffix.lower() in TABLE_SUFFIXES)
    files = [path for path in files if path.suffix.lower() != ".json" or path.stem not in table_stems]
    if skipped := sorted(path.name for path in set(visible) - set(files)):
        log.warning("%s: skipped files that are not tables: %s.", directory, format_list(skipped, 3))
    if duplicates := [path.name for path in files if table_stems[path.stem] > 1]:
        raise InputError(f"{directory} may hold the same data twice: {format_list(duplicates)}. Keep one of each.")
    return files


def load_sources(source: TableSource, headers: list[str], options: ObservationSpec) -> Sources:
    """Load the non-empty tables of `source`, with pilot sessions marked and participants identified.

    `headers` are column names that distinguish the header from a title.
    """
    if not isinstance(source, str | Path | pd.DataFrame):
        raise InputError(f"The observations should be a path or a DataFrame, not a {type(source).__name__}.")
    source = _resolve_sampled_responses(source)
    paths = _list_logs(Path(source)) if is_directory(source) else list_paths(source)
    item_tables = dmdx.load_item_tables(paths, options)
    if isinstance(source, pd.DataFrame):
        table = adapt_table(read_labelled_table(source, headers))
        sources = Sources([table], inputs=[], empty_files=[])
    elif is_directory(source):
        log_paths = dmdx.select_data_files(paths) if item_tables else paths
        sources = _load_directory(log_paths, headers, options, item_tables)
    else:
        table = read_data_file(paths[0], headers, options.sheet, item_tables)
        sources = Sources([table], inputs=paths, empty_files=[])
    empty_files = [Path(table.source).name for table in sources.tables if table.frame.empty]
    tables = [table for table in sources.tables if not table.frame.empty]
    if empty_files and not tables:
        raise InputError(f"{source} holds no trials.")
    if not any(map(_is_workbook, paths)):
        options.reject_options(["sheet"], "the observations are not in a workbook")
    tables = psychopy.mark_pilot_sessions(tables, options)
    if all(len(table.invalid_rows.get(jatos.UNFINISHED_STEP, ())) == len(table.frame) for table in tables):
        raise InputError(f"{source} holds no finished session.")
    item_table_paths = item_tables.used_paths if item_tables else []
    return Sources(
        assign_participants(tables, options),
        inputs=sources.inputs + item_table_paths,
        empty_files=sources.empty_files + empty_files,
    )


def _list_logs(directory: Path) -> list[Path]:
    return jatos.list_archive_files(directory) or list_data_files(directory, _DATA_SUFFIXES)


def _resolve_sampled_responses(source: TableSource) -> TableSource:
    """Resolve an output directory of `scm simulate` to its responses.csv; its other tables are predictions."""
    if isinstance(source, pd.DataFrame) or (read_record(Path(source)) or {}).get("command") != "simulate":
        return source
    path = Path(source) / "responses.csv"
    if not path.is_file():
        raise InputError(
            f"{source} holds predictions, but no responses.csv. Simulate with `participants` to sample it."
        )
    return path


def _load_directory(
    paths: list[Path], headers: list[str], options: ObservationSpec, item_tables: dmdx.ItemTables | None
) -> Sources:
    """Read each of a directory's `paths` as a table.

    A file that cannot be parsed is an error, unless it has no rows or its suffix differs from the data files'.
    """
    tables: dict[Path, DataTable] = {}
    failures: dict[Path, InputError] = {}
    for path in paths:
        try:
            tables[path] = read_data_file(path, headers, options.sheet, item_tables)
        except InputError as error:
            failures[path] = error
    for path in _find_other_workbooks(paths, tables, options):
        tables.pop(path, None)
        failures.pop(path, None)
    # A .txt or .json file may be a note or a configuration, unless another file with its suffix holds data.
    unambiguous_suffixes = set(_DATA_SUFFIXES) - {".txt", ".json"}
    data_suffixes = unambiguous_suffixes | {path.suffix for path in tables}
    for path, failure in failures.items():
        lines = [line for line in path.read_bytes().splitlines() if line.strip(_BLANK_BYTES)]
        if not tables or (len(lines) > 1 and path.suffix in data_suffixes):
            raise failure
    return Sources(list(tables.values()), inputs=paths, empty_files=[path.name for path in failures])


def _find_other_workbooks(paths: list[Path], tables: dict[Path, DataTable], options: ObservationSpec) -> list[Path]:
    """Find the workbooks beside text logs that are not further logs, such as conditions files and analyses."""
    workbooks = [path for path in paths if _is_workbook(path)]
    if not workbooks:
        return []
    logs = [table for path, table in tables.items() if not _is_workbook(path) and _list_responses(table, options)]
    if not logs:
        # `sheet` names the logs' sheet, which a conditions file lacks.
        lacks_sheet = [path for path in workbooks if path not in tables and _lacks_sheet(path, options.sheet)]
        others = lacks_sheet if tables else []
    else:
        logged_responses = {response for table in logs for response in _list_responses(table, options)}
        others = [
            path
            for path in workbooks
            if path not in tables or not _is_further_log(tables[path], logs, logged_responses, options)
        ]
    if others:
        names = format_list((path.name for path in others), len(others))
        log.warning("%s: skipped workbooks that are not further logs: %s.", others[0].parent, names)
    return others


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _lacks_sheet(path: Path, sheet: str | None) -> bool:
    from scm.io.workbook import lacks_sheet

    return sheet is not None and lacks_sheet(path, sheet)


def _is_further_log(
    workbook: DataTable, logs: list[DataTable], logged_responses: set[_Response], options: ObservationSpec
) -> bool:
    """Return whether `workbook` has most columns of one of `logs`, and responses that are not copied from them."""
    has_log_columns = any(table.frame.columns.isin(workbook.frame.columns).mean() > 0.5 for table in logs)
    responses = _list_responses(workbook, options)
    copied_count = sum(response in logged_responses for response in responses)
    return has_log_columns and copied_count < _MIN_COPIED_FRACTION * len(responses)


def _list_responses(table: DataTable, options: ObservationSpec) -> list[_Response]:
    """List the target and time of each timed row, rounded as a spreadsheet may have stored it."""
    target_columns = table.list_role_columns("target", options.columns)
    targets = table.frame[target_columns[0]].str.casefold() if target_columns else pd.Series("", table.frame.index)
    responses: list[_Response] = []
    for column in table.list_role_columns("rt", options.columns):
        times = table.get_numbers(column).round(6)
        is_timed = times > 0
        responses += map(_Response, targets[is_timed], times[is_timed])
    return responses
