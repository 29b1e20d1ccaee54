"""A collection: several studies, each with its own vocabulary and task, whose priming effects are pooled."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from scm.datasets.base import Dataset, Outcome, Provenance, select_labels
from scm.datasets.conditions import ConditionDataset
from scm.datasets.loading import DatasetSpec, read_dataset
from scm.datasets.published import has_published_results, load_published_results
from scm.datasets.records import StudyRecord, read_collection_record
from scm.datasets.study_files import StudyFiles
from scm.errors import InputError
from scm.io.text import compute_sha256
from scm.models.tasks import Task
from scm.remedies import use_syntax
from scm.stats.cross_validation import assign_folds

_NORMAL_95_PERCENT_LIMIT = 1.959964
_DISPLAY_KEYS = ("mask", "blank", "sandwich")


@dataclass(frozen=True, eq=False)
class Study:
    """A study that has priming effects in ms.

    Attributes
    ----------
    outcome
        The priming effects of `dataset`.
    effects
        The rows of `outcome` that are scored, with `observed` and `se` (NaN if unknown) in ms.
    positions
        The position of each of `effects` in `outcome.rows`.
    """

    record: StudyRecord
    dataset: Dataset
    outcome: Outcome
    effects: pd.DataFrame
    positions: np.ndarray


@dataclass(frozen=True, eq=False)
class Collection:
    """The studies of a YAML file.

    Attributes
    ----------
    studies
        The studies that are pooled.
    unpooled_datasets
        The studies without priming effects in ms, such as ranks and unprimed times. Each is scored by itself.
    """

    provenance: Provenance
    studies: list[Study]
    unpooled_datasets: list[Dataset]

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Every study's effects, with its name as `study`, its `part`, its `task` and its fold's name as `cluster`."""
        tables = [
            study.effects.assign(
                study=study.record.name,
                part=study.record.part,
                task=study.dataset.task.name,
                cluster=study.record.fold,
            )
            for study in self.studies
        ]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each effect's weight, 1 / se ** 2. An unknown `se` counts as the median of the known ones."""
        standard_errors = self.effects["se"]
        if standard_errors.isna().all():
            return np.ones(len(standard_errors))
        return 1 / standard_errors.fillna(standard_errors.median()).to_numpy(float) ** 2

    def assign_folds(self, fold_count: int | None, seed: int) -> np.ndarray:
        """Return each effect's fold, from 1. Without `fold_count`, each study or shared `fold` is held out alone."""
        clusters = self.effects["cluster"]
        if fold_count is None:
            return 1 + pd.factorize(clusters.str.casefold())[0]
        return assign_folds(clusters, fold_count, seed)


def load_collection(path: Path) -> Collection:
    """Load every study of the YAML file at `path`."""
    collection_record = read_collection_record(path)
    studies = []
    unpooled_datasets = []
    names_by_data: dict[tuple[Path, str], str] = {}
    for record in collection_record.studies:
        try:
            with use_syntax("yaml"):
                files = StudyFiles(record)
                _reject_repeated_data(files, names_by_data)
                dataset = _load_study_dataset(files)
            study = _create_study(record, dataset)
        except InputError as error:
            raise InputError(f"{record.path}, study {record.spec.name}: {error}") from None
        if study:
            studies.append(study)
        else:
            unpooled_datasets.append(dataset)

    provenances = [study.dataset.provenance for study in studies]
    checksums = [compute_sha256(path), *(provenance.sha256 for provenance in provenances)]
    provenance = Provenance(
        name=collection_record.name,
        citation=collection_record.citation or f"{len(studies)} studies from {path.name}",
        sha256=hashlib.sha256("".join(checksums).encode()).hexdigest(),
        inputs=[path, *(input_path for provenance in provenances for input_path in provenance.inputs)],
    )
    return Collection(provenance, studies, unpooled_datasets)


def _reject_repeated_data(files: StudyFiles, names_by_data: dict[tuple[Path, str], str]) -> None:
    """Reject a study that reads the same rows as an earlier one, since it would then be trained on itself."""
    key = (files.data_path.resolve(), files.options.model_dump_json())
    first_name = names_by_data.setdefault(key, files.record.name)
    if first_name != files.record.name:
        raise InputError(f"it has the same data as the study {first_name}. Select each study's rows with `keep`.")


def _load_study_dataset(files: StudyFiles) -> Dataset:
    record = files.record
    spec = record.spec
    dataset = load_published_results(files) if has_published_results(files) else _load_observations(files)
    provenance = dataset.provenance._replace(
        name=record.name,
        citation=spec.citation or dataset.provenance.citation,
        inputs=[*files.inputs, *dataset.provenance.inputs],
        notes=[*filter(None, [spec.note]), *dataset.provenance.notes],
        known_data=dataset.provenance.known_data.union(spec.contains),
    )
    vocabulary = None if spec.model_vocabulary else files.get_vocabulary() or dataset.vocabulary
    if vocabulary and (vocabulary_path := vocabulary.resolve_path(Path())):
        provenance = provenance._replace(inputs=[*provenance.inputs, vocabulary_path])
    return replace(dataset, provenance=provenance, vocabulary=vocabulary)


def _load_observations(files: StudyFiles) -> Dataset:
    """Load trials, means, or effects by target or participant."""
    spec = files.record.spec
    options = files.options
    settings = {name: getattr(options, name) for name in options.model_fields_set}
    if files.is_similarity_in_data:
        settings["similarity_range"] = spec.similarity_range
    if files.has_experiment:
        notes: list[str] = []
        design = files.load_design({}, notes)
        settings["vocabulary"] = files.get_vocabulary() or design.spec.vocabulary
        dataset = read_dataset(files.data_path, DatasetSpec.parse(settings, "its keys"), design)
        return replace(dataset, provenance=dataset.provenance._replace(notes=[*notes, *dataset.provenance.notes]))

    if spec.soa and len(spec.soa) > 1:
        raise InputError("`soa` takes one value, unless the study has `stimuli` or `experiment`.")
    settings |= {"vocabulary": files.get_vocabulary(), "control": spec.control, "soa": spec.soa and spec.soa[0]}
    task = Task(**spec.model_dump(include=set(_DISPLAY_KEYS), exclude_none=True))
    dataset = read_dataset(files.data_path, DatasetSpec.parse(settings, "its keys"), None, task.mask + task.blank)
    if isinstance(dataset, ConditionDataset) and task != Task():
        raise InputError("`mask`, `blank` and `sandwich` need `stimuli` or `experiment`, as the data have no targets.")
    if spec.task and spec.task != dataset.task.name:
        raise InputError(f"`task` is {spec.task}, but only data with a column `reference` are of same_different.")
    for trials, _ in dataset.list_stimuli():
        if (task.get_prime_durations(trials)[trials["prime"] != ""] <= 0).any():
            raise InputError("`mask` and `blank` leave no time for the prime. `soa` includes all three durations.")
    return replace(dataset, task=replace(task, name=dataset.task.name))


def _create_study(record: StudyRecord, dataset: Dataset) -> Study | None:
    """Return the study of `dataset`, or None if it has no priming effects in ms."""
    outcome = dataset.find_outcome("priming")
    if outcome is None or outcome.measure != "effect":
        if record.spec.se or record.spec.fold:
            raise InputError("`se` and `fold` have no effect, because the data have no priming effects in ms.")
        return None

    effects = select_labels(outcome.rows).join(outcome.rows.filter(regex="^observed|^se$|^interval_over$"))
    is_scored = effects["observed"].notna()
    if "se" not in effects:
        effects["se"] = dataset.rows.get("se", np.nan) if len(dataset.rows) == len(effects) else np.nan
    if record.spec.se:
        effects["se"] = effects["se"].fillna(record.spec.se)
    effects["se"] = effects["se"].where(effects["se"] > 0)
    margins = _NORMAL_95_PERCENT_LIMIT * effects["se"]
    for column, limits in (
        ("observed_low", effects["observed"] - margins),
        ("observed_high", effects["observed"] + margins),
    ):
        effects[column] = effects[column].fillna(limits) if column in effects else limits

    if isinstance(dataset, ConditionDataset) and "effect" in dataset.rows:
        effects["control"] = dataset.list_controls()
        is_scored &= effects["control"] != ""  # a control's effect against itself is 0 in every model
    if not is_scored.any():
        raise InputError("none of its conditions has a control. Give `control`.")
    return Study(record, dataset, outcome, effects[is_scored], np.flatnonzero(is_scored))
