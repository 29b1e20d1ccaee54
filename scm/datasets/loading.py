"""Load a data set from a built-in name or an observations source."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pydantic import Field

from scm import limits
from scm.columns.similarity import SIMILARITY, SimilarityRange
from scm.datasets.aggregation import aggregate_observations
from scm.datasets.base import Dataset, Provenance, join_labels
from scm.datasets.builtin import load_builtin_dataset
from scm.datasets.conditions import ConditionDataset, check_cells
from scm.datasets.control_selection import select_controls, select_experiment_controls
from scm.datasets.fingerprints import Records, identify_known_data
from scm.datasets.items import ItemDataset, PairDataset
from scm.datasets.outcomes import build_outcomes
from scm.datasets.records import find_builtin_path, is_collection_path, list_builtin_names
from scm.datasets.stimulus_completion import complete_control_primes, complete_stimuli, copy_stimuli
from scm.datasets.stimulus_generation import generate_design
from scm.datasets.vocabulary_selection import select_vocabulary
from scm.errors import InputError, format_suggestion
from scm.experiment.design import Design, load_design, load_design_for_any_model
from scm.experiment.spec import Seed
from scm.io.csv_text import format_csv
from scm.io.text import compute_sha256
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.models.tasks import Task
from scm.observations.context import StudyContext
from scm.observations.dataset import Observations
from scm.observations.options import ObservationSpec
from scm.observations.reader import read_observations
from scm.observations.reading import mark_controls
from scm.remedies import format_column_setting, format_setting

Source: TypeAlias = str | Path | pd.DataFrame

_STIMULUS_KEYS = (
    "target",
    "prime",
    "control_prime",
    "reference",
    "trial_type",
    "group",
    "condition",
    "lexicality",
    "soa",
)


class DatasetSpec(ObservationSpec):
    """The options for reading observations, and the facts about their study that the data may omit."""

    vocabulary: VocabularySpec | None = None
    control: str | dict[str, str] | None = None
    soa: int | None = Field(None, ge=1, le=limits.PRIME_CYCLES)
    experiment: Path | dict[str, Any] | None = None  # a YAML file, or its keys
    similarity_range: SimilarityRange | None = None
    seed: Seed = 1


def load_dataset(
    source: Source, spec: DatasetSpec, existing_names: Collection[str] = (), read_similarity: bool = True
) -> Dataset:
    """Load a built-in data set by name, or read and clean a user's file, directory or DataFrame.

    The data set's name gets a numeric suffix if it is one of `existing_names`. `read_similarity` is false if no model
    uses the similarity of meaning, whose column is then not checked.
    """
    if not isinstance(source, Source):
        raise InputError(f"Observed data should be a path or a DataFrame, not a {type(source).__name__}.")
    if isinstance(source, str) and (builtin_path := find_builtin_path(source)):
        dataset: Dataset = load_builtin_dataset(builtin_path, spec.vocabulary)
    elif is_collection_path(source):
        raise InputError(f"{source} is a collection of studies, which only `compare` reads. Give one study's data.")
    elif isinstance(source, str) and not (Path(source).suffix or Path(source).exists()):
        suggestion = format_suggestion(source, list_builtin_names())
        raise InputError(f"'{source}' is neither a file, a directory nor a built-in data set. {suggestion}")
    else:
        load_experiment = load_design_for_any_model if read_similarity else load_design
        design = load_experiment(spec.experiment) if spec.experiment else None
        dataset = read_dataset(
            Path(source) if isinstance(source, str) else source, spec, design, read_similarity=read_similarity
        )
    name = dataset.provenance.name
    candidates = [name, *(f"{name}_{number}" for number in range(2, len(existing_names) + 2))]
    unique_name = next(candidate for candidate in candidates if candidate not in existing_names)
    return replace(dataset, provenance=dataset.provenance._replace(name=unique_name))


def read_dataset(
    source: Path | pd.DataFrame,
    spec: DatasetSpec,
    design: Design | None = None,
    prime_target_interval: int = 0,
    read_similarity: bool = True,
) -> Dataset:
    """Read and clean a user's data. Without a `design`, `prime_target_interval` is their mask and blank in ms."""
    context = _create_context(spec, design, prime_target_interval)
    is_in_design = design is not None and SIMILARITY in design.trials
    if spec.similarity_range or SIMILARITY in map(str.lower, spec.columns) or (read_similarity and not is_in_design):
        context = replace(context, read_similarity=True, similarity_range=spec.similarity_range)
    observations = read_observations(source, spec, context)
    if isinstance(source, Path):
        name, origin = source.resolve().stem, source.resolve().name
        digests = [compute_sha256(path) for path in observations.inputs]
    else:
        name, origin, digests = "observed", "a DataFrame", [hashlib.sha256(format_csv(observations.rows)).hexdigest()]
    checksum = digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    steps = observations.cleaning
    removals = [f"{step}: {count:,}" for step, count in zip(steps["step"], steps["removed"], strict=True) if count]
    notes = []
    if removals:
        notes.append(f"Of {steps['remaining'].iloc[0]:,} rows, these are left out. {'; '.join(removals)}.")
    inputs = [*observations.inputs, *(design.inputs if design else ())]
    provenance = Provenance(name, f"{observations.kind} from {origin}", checksum, inputs, notes=notes)
    provenance = provenance._replace(known_data=_identify_observations(observations), reading=observations.reading)
    build_dataset = _build_item_dataset if "target" in observations.keys else _build_condition_dataset
    return build_dataset(observations, spec, design, provenance, notes)


def _identify_observations(observations: Observations) -> frozenset[str]:
    """Return the names of the data sets that shaped a model and that `observations` contain a part of."""
    rows = observations.rows
    stimulus_columns = [name for name in ("target", "condition") if name in rows]
    if not stimulus_columns:
        return frozenset()
    return identify_known_data(Records(rows[stimulus_columns[0]], rows[observations.measure]))


def _create_context(spec: DatasetSpec, design: Design | None, prime_target_interval: int) -> StudyContext:
    control_names = [*spec.control, *spec.control.values()] if isinstance(spec.control, dict) else [spec.control or ""]
    context = StudyContext(
        lexicon=load_lexicon(spec.vocabulary) if spec.vocabulary else None,
        aliases={"control_prime": "control_prime"},
        control_names=[name for name in control_names if name],
        soas=[spec.soa] if spec.soa else [],
        prefer_effects=True,
        prime_target_interval=prime_target_interval,
    )
    if design is None:
        return context
    return replace(
        context,
        lexicon=context.lexicon or design.lexicon,
        known_targets=set(design.trials["target"]),
        soas=context.soas or set(design.trials["soa"]) - {0},
        prime_target_interval=design.task.mask + design.task.blank,
    )


def _build_item_dataset(
    observations: Observations, spec: DatasetSpec, design: Design | None, provenance: Provenance, notes: list[str]
) -> Dataset:
    """Build the data set of observations that name their targets."""
    source = observations.source
    vocabulary = select_vocabulary(observations.rows, spec.vocabulary or _get_vocabulary(design), source, notes)
    lexicon = load_lexicon(vocabulary)
    labelled_rows = copy_stimuli(observations.rows, design, source) if design else observations.rows
    labelled_rows = complete_stimuli(labelled_rows, lexicon, spec.soa, source, notes)
    keys = [name for name in _STIMULUS_KEYS if name in labelled_rows]
    rows, measurements = aggregate_observations(replace(observations, rows=labelled_rows), keys)

    row_controls = None
    if observations.measure != "rt":
        rows = complete_control_primes(rows, lexicon, spec.seed, source, notes)
    elif controls := _resolve_controls(rows, spec, design, source, notes):
        provenance = provenance._replace(reading=mark_controls(observations.reading, controls))
        row_controls = rows["condition"].map(controls)

    clusters = rows["target"]
    task = design.task if design else Task()
    fields: dict[str, Any] = {
        "provenance": provenance,
        "rows": rows,
        "clusters": clusters,
        "outcomes": build_outcomes(rows, clusters, measurements, row_controls),
        "vocabulary": vocabulary,
        "task": replace(task, name="same_different" if "reference" in rows else "lexical_decision"),
        "measurements": measurements if "participant" in measurements else None,
        "cleaning": observations.cleaning,
    }
    if observations.measure != "rt":
        return PairDataset(stimulus_count=2 * len(rows), **fields)
    trials = measurements.drop(columns="accuracy") if observations.kind == "trials" else None
    return ItemDataset(stimulus_count=len(rows), trials=trials, **fields)


def _resolve_controls(
    rows: pd.DataFrame, spec: DatasetSpec, design: Design | None, source: str, notes: list[str]
) -> dict[str, str]:
    """Map each condition to its control: by `spec.control`, or else by the experiment, or else by the data."""
    if "condition" in rows:
        if design and spec.control is None and (controls := select_experiment_controls(design.controls, rows)):
            return controls
        return select_controls(rows, spec.control, source, notes)
    if spec.control:
        raise InputError(
            f"{format_setting('control')} does not apply: {source} has no conditions. "
            f"Give {format_column_setting('condition')}."
        )
    if (rows["prime"] != "").any():
        notes.append(f"Priming is not scored without conditions; name them with {format_column_setting('condition')}.")
    return {}


def _build_condition_dataset(
    observations: Observations, spec: DatasetSpec, design: Design | None, provenance: Provenance, notes: list[str]
) -> Dataset:
    """Build the data set of observations by condition, for which `design` or generated stimuli are simulated."""
    if "condition" not in observations.keys:
        raise InputError(f"{observations.source} has no column for target or condition.")
    keys = [key for key in observations.keys if key in ("group", "condition", "lexicality", "soa")]
    rows, measurements = aggregate_observations(observations, keys)
    rows["lexicality"] = rows["lexicality"].replace("", "word") if "lexicality" in rows else "word"
    vocabulary = spec.vocabulary or _get_vocabulary(design) or VocabularySpec()
    settings = {"control": spec.control, "soa": spec.soa, "seed": spec.seed, "vocabulary": vocabulary}
    if design:
        spec.reject_options(["control", "soa"], "the experiment defines the conditions of these data")
    design = design or generate_design(rows, settings, observations.source, notes)
    check_cells(rows, design, observations.source)
    clusters = join_labels(rows)
    controls = rows["condition"].map(select_experiment_controls(design.controls, rows))
    cells = rows.assign(soa=rows.get("soa", design.trials["soa"].max())) if "rt" in rows else rows
    outcomes = build_outcomes(cells, clusters, measurements, controls)
    return ConditionDataset(
        provenance=provenance,
        rows=rows,
        clusters=clusters,
        outcomes=outcomes,
        stimulus_count=len(design.trials),
        vocabulary=vocabulary,
        task=design.task,
        designs={"": design},
        measurements=measurements if "participant" in measurements else None,
        cleaning=observations.cleaning,
    )


def _get_vocabulary(design: Design | None) -> VocabularySpec | None:
    """Return the experiment's vocabulary, with a path that is valid outside its directory."""
    return None if design is None else design.settings.get("vocabulary", design.spec.vocabulary)
