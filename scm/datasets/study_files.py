"""One study's part of the files that its record names: the rows of its data, and the experiment of its stimuli."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.columns.roles import is_role_header, list_usual_headers, match_headers
from scm.columns.similarity import SIMILARITY
from scm.datasets.records import StudyRecord, StudySpec
from scm.errors import InputError, format_list, format_suggestion
from scm.experiment.design import Design, load_design_for_any_model, make_vocabulary_absolute, read_settings
from scm.experiment.spec import TIMING_KEYS, ExperimentSpec
from scm.io.layout import format_cell
from scm.io.numbers import strip_decimal_zeros
from scm.io.specs import resolve_spec_path
from scm.io.tables import Table, read_table
from scm.lexicon.detection import detect_vocabulary
from scm.lexicon.vocabulary import VocabularySpec
from scm.observations.options import ObservationSpec

_STUDY_COLUMN = "study"
_EXPERIMENT_KEYS = ("task", *TIMING_KEYS, "control")


class _Filters(NamedTuple):
    """The values of `keep` and `exclude`, by column."""

    keep: dict[str, list[object]]
    exclude: dict[str, list[object]]


class StudyFiles:
    """The tables of one study, without the rows of other studies that share its files.

    Attributes
    ----------
    data
        The study's rows of the data file. None if the data are not a plain table, such as a directory of logs.
    options
        The options that make `read_observations` read the same rows.
    stimuli
        The study's rows of the stimulus list, if it has one.
    """

    def __init__(self, record: StudyRecord) -> None:
        self.record = record
        spec = record.spec
        self.data_path = record.resolve_path(spec.data)
        self._experiment_path = record.resolve_path(spec.experiment) if isinstance(spec.experiment, str) else None
        self._experiment_directory = self._experiment_path.parent if self._experiment_path else record.directory
        self._experiment_keys = self._read_experiment_keys()
        self._stimuli_path = self._find_stimuli_path()

        all_data = self._read_data_table()
        self._all_stimuli = self._read_stimuli_table()
        data_filters = self._select_data_filters(all_data)
        self.data = None if all_data is None else _filter_rows(all_data, data_filters)
        self.stimuli = None
        if self._all_stimuli is not None:
            self.stimuli = _filter_rows(self._all_stimuli, self._select_stimulus_filters(self._all_stimuli))
        self.options = self._create_options(data_filters)

    @property
    def has_experiment(self) -> bool:
        """Whether the record gives the stimuli apart from the data."""
        return bool(self.record.spec.stimuli or self.record.spec.experiment)

    @property
    def is_similarity_in_data(self) -> bool:
        """Whether the record's `similarity_range` describes a column of the data, as opposed to the stimuli."""
        if not self.has_experiment or SIMILARITY in self.record.spec.columns:
            return True
        return _has_similarity_column(self.data) and not _has_similarity_column(self.stimuli)

    @property
    def inputs(self) -> list[Path]:
        """The record's file, and its experiment file and stimulus list if it has them."""
        return [path for path in (self.record.path, self._experiment_path, self._stimuli_path) if path]

    def get_vocabulary(self) -> VocabularySpec | None:
        """Return the vocabulary that the record or its experiment names, with an absolute path for a file."""
        if vocabulary := self.record.spec.vocabulary:
            return make_vocabulary_absolute(vocabulary, self.record.directory)
        if "vocabulary" in self._experiment_keys:
            vocabulary = VocabularySpec.parse(self._experiment_keys["vocabulary"], "vocabulary")
            return make_vocabulary_absolute(vocabulary, self._experiment_directory)
        return None

    def load_design(self, inferred_keys: Mapping[str, object], notes: list[str]) -> Design:
        """Load the study's experiment. `inferred_keys` apply where neither it nor the record has the key."""
        spec = self.record.spec
        keys = {**inferred_keys, **self._experiment_keys}
        keys |= spec.model_dump(include=set(_EXPERIMENT_KEYS), exclude_none=True)
        if spec.similarity_range and not self.is_similarity_in_data:
            keys["similarity_range"] = spec.similarity_range
        keys["vocabulary"] = self.get_vocabulary() or self._detect_vocabulary(notes)
        if self.stimuli is not None:
            keys["stimuli"] = self.stimuli
            keys.pop("sheet", None)  # it has been read
            if soa_columns := match_headers(self.stimuli.frame.columns, "soa"):
                soas = pd.to_numeric(self.stimuli.frame[soa_columns[0]], errors="coerce")
                if is_prime_duration(soas, spec):
                    keys["stimuli"] = replace(self.stimuli, frame=self.stimuli.frame.drop(columns=soa_columns))
                elif not spec.soa or set(soas) == set(spec.soa):
                    keys["soa"] = self._experiment_keys.get("soa")
            if spec.by and self.stimuli.find_column("by", [spec.by]):
                keys["by"] = spec.by
        elif spec.by:
            keys["by"] = spec.by
        design = load_design_for_any_model(keys, self._experiment_directory)
        return _rename_group_column(design, spec.by)

    def _read_experiment_keys(self) -> dict[str, object]:
        experiment = self._experiment_path or self.record.spec.experiment or {}
        keys, source, _ = read_settings(experiment, "experiment")
        return ExperimentSpec.normalize_keys(keys, source)

    def _find_stimuli_path(self) -> Path | None:
        if self.record.spec.stimuli:
            return self.record.resolve_path(self.record.spec.stimuli)
        stimuli = self._experiment_keys.get("stimuli")
        return resolve_spec_path(self._experiment_directory, stimuli) if isinstance(stimuli, str) else None

    def _read_data_table(self) -> Table | None:
        spec = self.record.spec
        headers = [*list_usual_headers(["target", "condition", "rt", "effect", "rank"]), *spec.columns.values()]
        try:
            return read_table(self.data_path, headers, sheet=spec.sheet)
        except InputError:
            return None  # `read_observations` reads the other formats, and reports a file that is really invalid

    def _read_stimuli_table(self) -> Table | None:
        if self._stimuli_path is None:
            return None
        sheet = self._experiment_keys.get("sheet")
        headers = list_usual_headers(["target", "prime"])
        return read_table(self._stimuli_path, headers, sheet=None if sheet is None else str(sheet))

    def _select_data_filters(self, data: Table | None) -> _Filters:
        """Select every filter but those whose column only the stimulus list has."""

        def applies_to_data(column: str) -> bool:
            return data is None or _has_column(data, column) or not _has_column(self._all_stimuli, column)

        spec = self.record.spec
        keep = {column: values for column, values in spec.keep.items() if applies_to_data(column)}
        exclude = {column: values for column, values in spec.exclude.items() if applies_to_data(column)}
        return _add_study_filter(_Filters(keep, exclude), data, spec.name)

    def _select_stimulus_filters(self, stimuli: Table) -> _Filters:
        """Select the filters whose column `stimuli` has. All conditions stay, since an effect needs its control."""

        def applies_to_stimuli(column: str) -> bool:
            return _has_column(stimuli, column) and not is_role_header(column, "condition")

        spec = self.record.spec
        keep = {column: values for column, values in spec.keep.items() if applies_to_stimuli(column)}
        exclude = {column: values for column, values in spec.exclude.items() if applies_to_stimuli(column)}
        return _add_study_filter(_Filters(keep, exclude), stimuli, spec.name)

    def _create_options(self, filters: _Filters) -> ObservationSpec:
        spec = self.record.spec
        options = {name: getattr(spec, name) for name in spec.list_specified(ObservationSpec.model_fields)}
        options |= filters._asdict()
        if spec.item_table:
            options["item_table"] = self.record.resolve_path(spec.item_table)
        if spec.by and (self.data is None or _has_column(self.data, spec.by) or not _has_column(self.data, "group")):
            options["columns"] = {"group": spec.by} | spec.columns
        return ObservationSpec.parse(options, spec.name)

    def _detect_vocabulary(self, notes: list[str]) -> VocabularySpec:
        target_columns = [] if self.stimuli is None else match_headers(self.stimuli.frame.columns, "target")
        if self.stimuli is None or not target_columns:
            return VocabularySpec()
        vocabulary = detect_vocabulary(self.stimuli.frame[target_columns[0]].unique().tolist())
        if vocabulary != VocabularySpec():
            notes.append(f"The vocabulary is {vocabulary.source}, which lists most targets; set it with `vocabulary`.")
        return vocabulary


def is_prime_duration(soas: pd.Series, spec: StudySpec) -> bool:
    """Return whether a file's `soas` are the prime's duration: the record's `soa` less its `mask` and `blank`."""
    interval = (spec.mask or 0) + (spec.blank or 0)
    return interval > 0 and len(spec.soa or []) == 1 and set(soas + interval) == set(spec.soa or [])


def _has_similarity_column(table: Table | None) -> bool:
    return table is not None and bool(match_headers(table.frame.columns, SIMILARITY))


def _has_column(table: Table | None, name: str) -> bool:
    return table is not None and table.find_column(name, [name]) is not None


def _add_study_filter(filters: _Filters, table: Table | None, study_name: str) -> _Filters:
    """Select `study_name` in a table whose column `study` still has several values after `filters`."""
    if table is None or not _has_column(table, _STUDY_COLUMN) or _STUDY_COLUMN in map(str.lower, filters.keep):
        return filters
    names = _filter_rows(table, filters).frame[table.get_column(_STUDY_COLUMN)].unique().tolist()
    if len(names) == 1:
        return filters
    if study_name not in names:
        raise InputError(
            f"{table.source} holds the studies {format_list(names, 5)}. Use one as `name`, or select rows with "
            f"`keep: {{{_STUDY_COLUMN}: NAME}}`. {format_suggestion(study_name, names)}"
        )
    return filters._replace(keep=filters.keep | {_STUDY_COLUMN: [study_name]})


def _filter_rows(table: Table, filters: _Filters) -> Table:
    """Return the rows that pass the filters whose column `table` has, or `table` itself if all do."""
    is_selected = np.ones(len(table.frame), bool)
    for is_kept, values_by_column in ((True, filters.keep), (False, filters.exclude)):
        for column, values in values_by_column.items():
            if _has_column(table, column):
                cells = table.map_cells(table.get_column(column), strip_decimal_zeros)
                texts = [strip_decimal_zeros(format_cell(value)) for value in values]
                is_selected &= np.isin(cells, texts) == is_kept
    if is_selected.all():
        return table
    if not is_selected.any():
        kept = format_list(f"{column}={format_list(values)}" for column, values in filters.keep.items())
        raise InputError(f"No row of {table.source} passes `keep` ({kept}) and `exclude`.")
    return replace(table, frame=table.frame[is_selected])


def _rename_group_column(design: Design, by: str | None) -> Design:
    """Name the experiment's grouping column `group`, as the human data's is."""
    columns = [name for name in design.by if by and name.casefold() == by.casefold() and name != "group"]
    if not columns:
        return design
    trials = design.trials.assign(group=design.trials[columns[0]])
    other_columns = [name for name in design.by if name not in (columns[0], "group")]
    return replace(design, trials=trials, by=["group", *other_columns])
