"""The built-in data sets, which are the collections in experiments/datasets."""

import hashlib
from pathlib import Path

import pandas as pd

from scm.datasets.base import Provenance, build_row_outcomes
from scm.datasets.conditions import ConditionDataset
from scm.datasets.published import load_published_results
from scm.datasets.records import read_collection_record
from scm.datasets.study_files import StudyFiles
from scm.io.csv_text import format_csv
from scm.lexicon.vocabulary import VocabularySpec
from scm.models.tasks import Task


def load_builtin_dataset(path: Path, vocabulary: VocabularySpec | None) -> ConditionDataset:
    """Load the built-in collection at `path` as one data set. Without `vocabulary`, each model uses its own.

    The studies of one fold form a `simulation`, and share their experiment.
    """
    collection = read_collection_record(path)
    designs = {}
    tables = []
    for record in collection.studies:
        study = load_published_results(StudyFiles(record))
        designs[record.fold] = study.designs[""]
        tables.append(study.rows.assign(simulation=record.fold))
    rows = pd.concat(tables, ignore_index=True).fillna({"group": ""})
    has_simulations = len(designs) > 1
    labels = ["simulation", "group", "condition"] if has_simulations else ["condition"]
    rows = rows.filter([*labels, "effect", "rank", "lexicality"])
    clusters = rows[labels[0]]

    specs = [record.spec for record in collection.studies]
    provenance = Provenance(
        name=collection.name,
        citation=collection.citation or collection.name,
        sha256=hashlib.sha256(format_csv(rows.drop(columns="lexicality"))).hexdigest(),
        identifier=collection.name,
        notes=list(dict.fromkeys(spec.note for spec in specs if spec.note)),
        known_data=frozenset(name for spec in specs for name in spec.contains),
    )
    return ConditionDataset(
        provenance=provenance,
        rows=rows,
        clusters=clusters,
        outcomes=build_row_outcomes("priming", rows, clusters),
        stimulus_count=sum(len(design.trials) for design in designs.values()),
        vocabulary=vocabulary,
        task=Task(),
        designs=designs,
    )
