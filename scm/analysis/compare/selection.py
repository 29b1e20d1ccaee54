"""Select the models that `compare` scores on a data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from scm.analysis.compare.prediction_files import read_prediction_models
from scm.datasets.base import Dataset, get_model_measure
from scm.datasets.collection import Collection
from scm.evaluation.cross_validation import describe_measures
from scm.io.tables import TableSource
from scm.models.registry import MODELS, ModelDefinition, ModelSource, resolve_model

ALL_MODELS = "all"
MAX_VARIANT_STIMULI = 10_000  # each variant requires a full simulation

ModelEntry: TypeAlias = ModelSource | Mapping[str, ModelSource]  # a mapping gives names to users' models


@dataclass(frozen=True)
class Candidates:
    """The models of a comparison, each with a distinct name."""

    definitions: dict[str, ModelDefinition]  # by name
    is_default: bool  # whether the built-in models are there because the user named none


class Selection(NamedTuple):
    """The names of the models that can predict one data set, and the reason for each of the others by name."""

    selected: list[str]
    omitted: dict[str, str]


def resolve_candidates(entries: Sequence[ModelEntry], prediction_files: Sequence[TableSource] = ()) -> Candidates:
    """Find the models of `entries`, or all built-in ones if there is none, and add those in `prediction_files`."""
    definitions = [definition for source in prediction_files for definition in read_prediction_models(source)]
    distinct_entries = {entry if isinstance(entry, str) else id(entry): entry for entry in entries or [ALL_MODELS]}
    for entry in distinct_entries.values():
        if isinstance(entry, Mapping):
            definitions += [resolve_model(source, name=str(name)) for name, source in entry.items()]
        elif isinstance(entry, str) and entry.lower() == ALL_MODELS:
            definitions += map(resolve_model, MODELS)
        else:
            definitions.append(resolve_model(entry))
    return Candidates(_make_names_unique(definitions), is_default=not entries)


def select_models(candidates: Candidates, dataset: Dataset) -> Selection:
    """Divide `candidates` into those that are scored on `dataset` and those that are omitted."""
    measures = {get_model_measure(outcome.measure) for outcome in dataset.outcomes}
    omits_variants = candidates.is_default and dataset.stimulus_count > MAX_VARIANT_STIMULI
    selection = Selection(selected=[], omitted={})
    for definition in candidates.definitions.values():
        model_class = definition.model_class
        if dataset.task.name not in model_class.tasks:
            selection.omitted[definition.name] = f"cannot do the task {dataset.task.name}"
        elif measures.isdisjoint(model_class.measures):
            selection.omitted[definition.name] = describe_measures(model_class)
        elif omits_variants and definition.is_builtin and definition.preset:
            reason = f"a variant, which runs on over {MAX_VARIANT_STIMULI:,} stimuli only if named"
            selection.omitted[definition.name] = reason
        else:
            selection.selected.append(definition.name)
    return selection


def mark_declared_data(dataset: Dataset, candidates: Candidates, collection_name: str = "") -> Dataset:
    """Add to the data set's `known_data` the names by which users' models declare it in their `data_use`."""
    provenance = dataset.provenance
    aliases = {_fold_name(name) for name in (provenance.name, collection_name, *provenance.known_data)}
    definitions = candidates.definitions.values()
    declarations = [definition.model_class.data_use for definition in definitions if not definition.is_builtin]
    declared_names = {name for data_use in declarations for name in data_use.fitted | data_use.development}
    known_data = provenance.known_data | {name for name in declared_names if _fold_name(name) in aliases}
    return replace(dataset, provenance=provenance._replace(known_data=known_data))


def mark_declared_studies(collection: Collection, candidates: Candidates) -> Collection:
    """Apply `mark_declared_data` to each study. A model may declare a study's name, or the collection's."""
    studies = [
        replace(study, dataset=mark_declared_data(study.dataset, candidates, collection.provenance.name))
        for study in collection.studies
    ]
    return replace(collection, studies=studies)


def _fold_name(name: str) -> str:
    return name.casefold().removesuffix(".csv").removesuffix(".xlsx").replace("_", "-")


def _make_names_unique(definitions: Sequence[ModelDefinition]) -> dict[str, ModelDefinition]:
    """Keep each built-in model once, and number a user's model whose name is taken."""
    builtin_names = {definition.name for definition in definitions if definition.is_builtin}
    definitions_by_name: dict[str, ModelDefinition] = {}
    for definition in definitions:
        name = definition.name
        number = 1
        while not definition.is_builtin and (name in builtin_names or name in definitions_by_name):
            number += 1
            name = f"{definition.name}_{number}"
        definitions_by_name.setdefault(name, replace(definition, name=name))
    return definitions_by_name
