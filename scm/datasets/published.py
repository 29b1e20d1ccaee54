"""A study's table of published results: a priming effect or rank for each condition, with its control and SE."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from scm.columns.roles import match_headers, strip_qualifier
from scm.columns.selection import ABSENT
from scm.datasets.base import Provenance, build_row_outcomes, join_labels
from scm.datasets.conditions import ConditionDataset, check_cells
from scm.datasets.fingerprints import Records, identify_known_data
from scm.datasets.stimulus_generation import generate_design
from scm.datasets.study_files import StudyFiles, is_prime_duration
from scm.errors import InputError, format_list
from scm.experiment.design import Design, load_design
from scm.experiment.spec import DEFAULT_SOA
from scm.io.csv_text import format_csv
from scm.io.layout import matches_header
from scm.io.tables import Table
from scm.lexicon.vocabulary import VocabularySpec
from scm.observations.context import StudyContext
from scm.observations.dataset import Observations
from scm.observations.reader import read_observations

# The roles that only a table of published results has, with the headers of each.
_HEADERS = {
    "control": ("control", "control_condition"),
    "trial_type": ("trial_type",),
    "se": ("se", "se_ms", "sem", "standard_error", "std_error", "effect_se"),
}
_CONTRAST_ROLES = ("control", "trial_type")  # a condition may have an effect for each combination of these


def has_published_results(files: StudyFiles) -> bool:
    """Return whether the study's data are effects or ranks by condition, as opposed to by target or participant."""
    if files.data is None:
        return False
    named_columns = files.options.columns
    headers = files.data.frame.columns

    def has_role(role: str) -> bool:
        return named_columns[role] != ABSENT if role in named_columns else bool(match_headers(headers, role))

    is_by_condition = not (has_role("target") or has_role("participant"))
    return is_by_condition and "rt" not in named_columns and (has_role("effect") or has_role("rank"))


def load_published_results(files: StudyFiles) -> ConditionDataset:
    """Load a study for which `has_published_results` is true. Its rows keep the order of the file."""
    record = files.record
    notes: list[str] = []
    rows, reading = _read_rows(files)
    measure = "effect" if "effect" in rows else "rank"
    known_data = identify_known_data(Records(rows["condition"], rows[measure]))

    rows["lexicality"] = rows["lexicality"].replace("", "word") if "lexicality" in rows else "word"
    if "soa" in rows and record.spec.soa and is_prime_duration(rows["soa"], record.spec):
        rows["soa"] = record.spec.soa[0]
    design = _load_study_design(files, rows, notes)
    if design.task.has_reference and "trial_type" not in rows:
        notes.append("Without a column trial_type, the effects are taken to be those of Same trials.")
        rows["trial_type"] = "same"
    check_cells(rows, design, str(files.data_path))

    clusters = join_labels(rows)
    provenance = Provenance(
        name=record.name,
        citation=f"{measure}s from {files.data_path.name}",
        sha256=hashlib.sha256(format_csv(rows)).hexdigest(),
        inputs=[files.data_path, *design.inputs],
        notes=notes,
        known_data=known_data,
        reading=reading,
    )
    return ConditionDataset(
        provenance=provenance,
        rows=rows,
        clusters=clusters,
        outcomes=build_row_outcomes("priming", rows, clusters),
        stimulus_count=len(design.trials),
        vocabulary=design.spec.vocabulary,
        task=design.task,
        designs={"": design},
    )


def _read_rows(files: StudyFiles) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the study's labelled results, and the table that says how each column was read."""
    table = files.data
    assert table is not None
    columns = _find_columns(table, files.options.columns)
    parts = list(_read_contrasts(files, table, [columns[role] for role in _CONTRAST_ROLES if role in columns]))
    rows = pd.concat([part.rows.set_axis(list(part.row_numbers)) for part in parts]).sort_index()
    if len(blank_numbers := table.frame.index.difference(rows.dropna(subset=parts[0].measure).index)):
        raise InputError(
            f"{table.source}, row {blank_numbers[0]} has no condition or no {parts[0].measure}. "
            "Complete it, or leave it out with `exclude`."
        )
    if "group" in rows:
        rows["group"] = rows["group"].fillna("")
    for role in _CONTRAST_ROLES:
        if role in columns:
            rows[role] = table.frame[columns[role]]
    if "se" in columns:
        rows["se"] = _parse_standard_errors(table, columns["se"])
    own_reading = pd.DataFrame({"role": list(columns), "column": list(columns.values())})
    reading = pd.concat([*(part.reading for part in parts), own_reading], ignore_index=True).drop_duplicates()
    return rows.reset_index(drop=True), reading


def _find_columns(table: Table, named_columns: dict[str, str]) -> dict[str, str]:
    columns = {}
    for role, headers in _HEADERS.items():
        if role not in named_columns:
            with_units = [name for name in table.frame.columns if matches_header(strip_qualifier(name), headers)]
            column = table.find_column(role, [*headers, *with_units])
        else:
            column = None if named_columns[role] == ABSENT else table.get_column(named_columns[role])
        if column:
            columns[role] = column
    return columns


def _read_contrasts(files: StudyFiles, table: Table, contrast_columns: list[str]) -> Iterator[Observations]:
    """Read the rows of each control and trial type apart, because the reader rejects a repeated condition."""
    options = files.options
    reader_columns = {role: column for role, column in options.columns.items() if role not in _HEADERS}
    contrasts = table.frame[contrast_columns].drop_duplicates().to_dict("records") if contrast_columns else [{}]
    for contrast in contrasts:
        keep = options.keep | {column: [cell] for column, cell in contrast.items()}
        contrast_options = options.model_copy(update={"columns": reader_columns, "keep": keep})
        yield read_observations(files.data_path, contrast_options, StudyContext(prefer_effects=True))


def _parse_standard_errors(table: Table, column: str) -> np.ndarray:
    standard_errors = table.parse_numbers(column, missing_ok=True)
    if len(invalid_indices := np.flatnonzero(standard_errors <= 0)):
        location = table.format_location(invalid_indices[0], column)
        raise InputError(f"{location}: a standard error must be above 0. Leave the cell empty if it is unknown.")
    return standard_errors


def _load_study_design(files: StudyFiles, rows: pd.DataFrame, notes: list[str]) -> Design:
    """Load the study's experiment, with the controls, SOAs and groups of `rows` where the record gives none."""
    inferred_keys: dict[str, object] = {}
    if "control" in rows:
        rows["control"] = rows["control"].mask(rows["control"].str.casefold() == rows["condition"].str.casefold(), "")
        contrasts = rows[rows["control"] != ""]
        inferred_keys["control"] = dict(zip(contrasts["condition"], contrasts["control"], strict=True)) or None
    if not files.has_experiment:
        return _generate_study_design(files, rows, inferred_keys.get("control"), notes)

    if "soa" in rows:
        inferred_keys["soa"] = sorted(set(rows["soa"].tolist()))
    if "group" in rows and files.stimuli is not None:
        inferred_keys["by"] = files.stimuli.find_column("group", ["group"])
    design = files.load_design(inferred_keys, notes)
    if design.spec.soa is None and "soa" not in rows and set(design.trials["soa"]) - {0} == {DEFAULT_SOA}:
        notes.append(f"The SOA is {DEFAULT_SOA} ms, which is the default; set it with `soa`.")
    if "control" in rows:
        conditions = design.trials["condition"].unique()
        known_names = {"", *(name.casefold() for name in conditions)}
        if unknown_names := [name for name in rows["control"].unique() if name.casefold() not in known_names]:
            raise InputError(f"The stimuli lack the control '{unknown_names[0]}'. They have {format_list(conditions)}.")
    return design


def _generate_study_design(files: StudyFiles, rows: pd.DataFrame, controls: object, notes: list[str]) -> Design:
    """Generate stimuli for conditions that are named in prime notation."""
    spec = files.record.spec
    if spec.task == "same_different":
        raise InputError("`task: same_different` needs `stimuli` or `experiment`, with the references.")
    if spec.similarity_range:
        raise InputError("`similarity_range` needs `stimuli` or `experiment`, with the ratings.")
    vocabulary = files.get_vocabulary() or VocabularySpec()
    conditions = rows
    if "control" in rows:
        conditions = pd.concat([rows, rows[rows["control"] != ""].assign(condition=rows["control"])])
    settings = {"control": spec.control or controls, "soa": spec.soa, "seed": 1, "vocabulary": vocabulary}
    design = generate_design(conditions, settings, str(files.data_path), notes)
    if timing := spec.model_dump(include={"mask", "blank", "sandwich"}, exclude_none=True):
        keys = {name: getattr(design.spec, name) for name in design.spec.model_fields_set}
        return load_design(keys | timing)
    return design
