"""The YAML file of a collection: a record of each study's data, stimuli, vocabulary, timing and citation."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from scm.columns.similarity import SimilarityRange
from scm.errors import InputError, format_list, format_suggestion
from scm.experiment.spec import Cycles, SandwichCycles
from scm.experiment.starter import get_bundled_path
from scm.io.specs import OneOrMore, Spec, read_yaml, resolve_spec_path
from scm.lexicon.vocabulary import VocabularySpec
from scm.models.tasks import TaskName
from scm.observations.options import ObservationSpec

BUILTIN_DIRECTORY = get_bundled_path("experiments/datasets")

_YAML_SUFFIXES = (".yaml", ".yml")
_MERGED_KEYS = ("columns", "codes", "keep", "exclude")  # a study's entries are added to the collection's


def _format_number(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


Label = Annotated[str, BeforeValidator(_format_number), Field(min_length=1)]


class StudySpec(ObservationSpec):
    """One study's keys, which docs/collections.md describes."""

    name: Label
    citation: Label | None = None
    note: str | None = None
    fold: Label | None = None
    contains: OneOrMore[str] = Field(default_factory=list)

    directory: str = "."
    data: str
    se: Annotated[float, Field(gt=0)] | None = None
    stimuli: str | None = None
    experiment: str | dict[str, object] | None = None
    vocabulary: VocabularySpec | None = None
    model_vocabulary: bool = False

    task: TaskName | None = None
    soa: OneOrMore[Cycles] | None = None
    mask: Cycles | None = None
    blank: Cycles | None = None
    sandwich: SandwichCycles | None = None
    control: Label | dict[Label, Label] | None = None
    by: str | None = None
    similarity_range: SimilarityRange | None = None

    @model_validator(mode="after")
    def _check_vocabulary(self) -> Self:
        if self.vocabulary and self.model_vocabulary:
            raise ValueError("give either `vocabulary` or `model_vocabulary`, not both.")
        return self


class _IncludeSpec(Spec):
    include: str
    fold: Label | None = None


class StudyRecord(NamedTuple):
    """A study's keys, and its position in the collection.

    Attributes
    ----------
    name, fold
        As in `spec`, but prefixed with the name of an included collection.
    part
        The name of the included collection, or of the collection itself for its own studies.
    path
        The YAML file that holds the record.
    """

    spec: StudySpec
    name: str
    fold: str
    part: str
    path: Path

    @property
    def directory(self) -> Path:
        """The directory that the record's paths are relative to."""
        expanded = os.path.expandvars(self.spec.directory)
        directory = resolve_spec_path(self.path.parent, expanded)
        if not directory.is_dir():
            remedy = " Set the environment variable that it names." if "$" in expanded else ""
            raise InputError(f"`directory`: {directory} is not a directory.{remedy}")
        return directory

    def resolve_path(self, path_text: str | Path) -> Path:
        """Return the path of a file that the record names."""
        return resolve_spec_path(self.directory, str(path_text))


class CollectionRecord(NamedTuple):
    """The contents of a collection's file, with the studies of the collections that it includes."""

    name: str
    citation: str | None
    studies: list[StudyRecord]


def list_builtin_names() -> list[str]:
    """List the names of the built-in data sets."""
    return sorted(path.stem for path in BUILTIN_DIRECTORY.glob("*.yaml"))


def find_builtin_path(name: str) -> Path | None:
    """Return the YAML file of the built-in data set `name`, or None if there is no such data set."""
    normalized_name = name.lower().replace("_", "-")
    return BUILTIN_DIRECTORY / f"{normalized_name}.yaml" if normalized_name in list_builtin_names() else None


def is_collection_path(source: object) -> bool:
    """Return whether `source` is the path of a YAML file, as opposed to a table of human data."""
    return isinstance(source, str | Path) and Path(source).suffix.lower() in _YAML_SUFFIXES


def read_collection_record(path: Path, including_paths: tuple[Path, ...] = ()) -> CollectionRecord:
    """Read and validate a collection's YAML file. `including_paths` are the files that include it."""
    if path.resolve() in including_paths:
        raise InputError(f"{path} includes itself.")
    settings = {str(key).lower(): value for key, value in read_yaml(path).items()}
    entries = _list_entries(settings.pop("studies", None), path)
    defaults = StudySpec.normalize_keys(settings, path)
    name = str(defaults.pop("name", path.stem))

    studies = []
    has_own_studies = False
    for number, entry in enumerate(entries, start=1):
        source = f"{path}, study {entry.get('name', number)}"
        if "include" in entry:
            studies += _read_included_studies(_IncludeSpec.parse(entry, source), path, including_paths)
        else:
            # A key that is left empty cancels the collection's value.
            study_defaults = {key: value for key, value in defaults.items() if entry.get(key, value) is not None}
            spec = StudySpec.parse(_apply_defaults(StudySpec.normalize_keys(entry, source), study_defaults), source)
            studies.append(StudyRecord(spec, spec.name, spec.fold or spec.name, name, path))
            has_own_studies = True

    if not has_own_studies and (unused_keys := defaults.keys() - {"citation"}):
        raise InputError(f"{path}: `{min(unused_keys)}` has no effect on included collections. Remove it.")
    name_counts = Counter(study.name.casefold() for study in studies)
    if repeated_names := [study_name for study_name, count in name_counts.items() if count > 1]:
        raise InputError(f"{path}: more than one study has the name {format_list(repeated_names, 3)}.")
    return CollectionRecord(name, defaults.get("citation"), studies)


def _list_entries(studies: object, path: Path) -> list[dict[str, object]]:
    """Return the keys of each entry of `studies`, which is a list or a mapping by name."""
    if isinstance(studies, Mapping):
        studies = [_add_name(name, keys) for name, keys in studies.items()]
    if not (isinstance(studies, list) and studies):
        raise InputError(f"{path} needs the key `studies`, with a list of studies that each have `name` and `data`.")
    entries = []
    for number, entry in enumerate(studies, start=1):
        if isinstance(entry, str):
            is_collection = find_builtin_path(entry) or is_collection_path(entry)
            entry = {"include": entry} if is_collection else {"name": entry}
        if not isinstance(entry, Mapping):
            raise InputError(f"{path}, study {number} should hold `key: value` pairs, not {entry!r}.")
        keys = {str(key).lower(): value for key, value in entry.items()}
        data = keys.get("data")
        if isinstance(data, str) and find_builtin_path(data):
            keys["include"] = keys.pop("data")
            keys.pop("name", None)
        elif isinstance(data, str):
            keys.setdefault("name", Path(data).stem)
        entries.append(keys)
    return entries


def _add_name(name: object, keys: object) -> object:
    if keys is None:
        return str(name)
    return {"name": name, **keys} if isinstance(keys, Mapping) and "include" not in keys else keys


def _apply_defaults(keys: dict[str, object], defaults: dict[str, object]) -> dict[str, object]:
    merged = defaults | keys
    for name in _MERGED_KEYS:
        default_entries = defaults.get(name)
        study_entries = keys.get(name)
        if isinstance(default_entries, dict) and isinstance(study_entries, dict):
            merged[name] = default_entries | study_entries
    return merged


def _read_included_studies(spec: _IncludeSpec, path: Path, including_paths: tuple[Path, ...]) -> list[StudyRecord]:
    included_path = find_builtin_path(spec.include) or resolve_spec_path(path.parent, spec.include)
    if not is_collection_path(included_path):
        suggestion = format_suggestion(spec.include, list_builtin_names())
        raise InputError(f"{path}: include: '{spec.include}' is neither a YAML file nor built in. {suggestion}")
    included = read_collection_record(included_path, (*including_paths, path.resolve()))
    return [
        study._replace(
            name=f"{included.name}/{study.name}",
            fold=spec.fold or f"{included.name}/{study.fold}",
            part=included.name,
        )
        for study in included.studies
    ]
