"""Load the human data that `compare` is given: single data sets, and collections of studies."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scm.datasets.base import Dataset, Provenance
from scm.datasets.collection import Collection, load_collection
from scm.datasets.loading import DatasetSpec, Source, load_dataset
from scm.datasets.records import is_collection_path
from scm.errors import InputError
from scm.experiment.simulation import Simulation
from scm.observations.options import ObservationSpec
from scm.remedies import format_setting

_READING_OPTIONS = (*ObservationSpec.model_fields, "control", "soa", "experiment", "similarity_range")


class LoadedSources(NamedTuple):
    """The data sets that are scored by themselves, and the collections that have studies to pool."""

    datasets: list[Dataset]
    collections: list[Collection]


def load_sources(sources: Sequence[Source | Simulation], spec: DatasetSpec, read_similarity: bool) -> LoadedSources:
    """Load `sources` under distinct names, and reject the options of `spec` that apply to none of them.

    `read_similarity` is whether any model uses the similarity of meaning.
    """
    datasets: list[Dataset] = []
    names: set[str] = set()
    collection_paths = []
    for source in sources:
        if isinstance(source, Simulation):
            datasets.append(_load_sampled_responses(source, spec, names, read_similarity))
        elif is_collection_path(source):
            collection_paths.append(Path(source))
        else:
            datasets.append(load_dataset(source, spec, names, read_similarity))
        names.update(dataset.provenance.name for dataset in datasets)
    if all(dataset.provenance.identifier for dataset in datasets):
        reason = "a collection sets it for each study" if collection_paths else "the data sets are built in"
        spec.reject_options(_READING_OPTIONS if datasets else [*_READING_OPTIONS, "vocabulary"], reason)

    collections = []
    for collection in map(load_collection, collection_paths):
        if collection.studies:
            collections.append(replace(collection, provenance=_reserve_name(collection.provenance, names)))
        for dataset in collection.unpooled_datasets:
            datasets.append(replace(dataset, provenance=_reserve_name(dataset.provenance, names)))
    return LoadedSources(datasets, collections)


def _load_sampled_responses(
    simulation: Simulation, spec: DatasetSpec, existing_names: set[str], read_similarity: bool
) -> Dataset:
    """Read a simulation's responses as human data, with the timing, controls and vocabulary of its experiment."""
    if simulation.responses is None:
        raise InputError(
            f"The simulation has no sampled responses. Simulate with {format_setting('model', 'scm_rt')} and "
            f"{format_setting('participants', 40)}, or give its trials as {format_setting('predictions')}."
        )
    spec.reject_options(["experiment"], "a simulation has its own")
    simulation_spec = spec.model_copy(update={"experiment": simulation.to_experiment()})
    return load_dataset(simulation.responses, simulation_spec, existing_names, read_similarity)


def _reserve_name(provenance: Provenance, names: set[str]) -> Provenance:
    """Return `provenance` with a name that is not in `names`, and add that name to them."""
    name = provenance.name
    number = 1
    while name in names:
        number += 1
        name = f"{provenance.name}_{number}"
    names.add(name)
    return provenance._replace(name=name)
