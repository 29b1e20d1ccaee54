"""Load a data set from a built-in name or an observations source."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pydantic import Field

from scm import limits
from scm.datasets import inference
from scm.datasets.base import Dataset, Provenance, build_row_outcomes, join_labels
from scm.datasets.builtin import BUILTIN_DATASETS
from scm.datasets.cells import CellMeans
from scm.datasets.conditions import ConditionDataset, check_cells
from scm.datasets.fingerprints import Records, identify_known_data
from scm.datasets.items import ItemDataset, PairDataset
from scm.errors import InputError, format_suggestion
from scm.experiment.design import Design, load_design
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
    vocabulary: VocabularySpec | None = None
    control: str | dict[str, str] | None = None
    soa: int | None = Field(None, ge=1, le=limits.PRIME_CYCLES)
    experiment: Path | None = None
    seed: Seed = 1


def load_dataset(source: Source, spec: DatasetSpec, existing_names: Collection[str] = ()) -> Dataset:
    """The data set's name differs from `existing_names`."""
    if not isinstance(source, Source):
        raise InputError(f"Observed data should be a path or a DataFrame, not a {type(source).__name__}.")
    builtin_name = source.lower().replace("_", "-") if isinstance(source, str) else None
    if builtin_name in BUILTIN_DATASETS:
        dataset: Dataset = BUILTIN_DATASETS[builtin_name](spec.vocabulary)
    elif isinstance(source, str) and not (Path(source).suffix or Path(source).exists()):
        suggestion = format_suggestion(source, BUILTIN_DATASETS)
        raise InputError(f"'{source}' is neither a file, a directory nor a built-in data set. {suggestion}")
    else:
        dataset = _read_dataset(Path(source) if isinstance(source, str) else source, spec)
    name = dataset.provenance.name
    candidates = [name, *(f"{name}_{number}" for number in range(2, len(existing_names) + 2))]
    unique_name = next(candidate for candidate in candidates if candidate not in existing_names)
    return replace(dataset, provenance=dataset.provenance._replace(name=unique_name))


def _read_dataset(source: Path | pd.DataFrame, spec: DatasetSpec) -> Dataset:
    design = load_design(spec.experiment) if spec.experiment else None
    observations = read_observations(source, spec, _create_context(spec, design))
    if isinstance(source, Path):
        name, origin = source.resolve().stem, source.resolve().name
        digests = [compute_sha256(path) for path in observations.inputs]
    else:
        name, origin, digests = "observed", "a DataFrame", [hashlib.sha256(format_csv(observations.rows)).hexdigest()]
    checksum = digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    steps = observations.cleaning
    removals = [f"{step}: {count:,}" for step, count in zip(steps["step"], steps["removed"], strict=True) if count]
    notes = [f"Of {steps['remaining'].iloc[0]:,} rows, these are left out. {'; '.join(removals)}."] * bool(removals)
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


def _create_context(spec: DatasetSpec, design: Design | None) -> StudyContext:
    control_names = [*spec.control, *spec.control.values()] if isinstance(spec.control, dict) else [spec.control or ""]
    context = StudyContext(
        lexicon=load_lexicon(spec.vocabulary) if spec.vocabulary else None,
        aliases={"control_prime": "control_prime"},
        control_names=[name for name in control_names if name],
        soas=[spec.soa] if spec.soa else [],
        prefer_effects=True,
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
    source, specified_vocabulary = observations.source, spec.vocabulary or _get_vocabulary(design, spec)
    vocabulary = inference.select_vocabulary(observations.rows, specified_vocabulary, source, notes)
    lexicon, unaggregated_rows = load_lexicon(vocabulary), observations.rows
    if design:
        unaggregated_rows = inference.copy_stimuli(unaggregated_rows, design, source)
    unaggregated_rows = inference.complete_stimuli(unaggregated_rows, lexicon, spec.soa, source, notes)
    keys = [name for name in _STIMULUS_KEYS if name in unaggregated_rows]
    rows = _aggregate_observations(replace(observations, rows=unaggregated_rows), keys)
    units = rows["target"]
    task = replace(
        design.task if design else Task(), name="same_different" if "reference" in rows else "lexical_decision"
    )
    common_fields: dict[str, Any] = {"provenance": provenance, "units": units, "vocabulary": vocabulary, "task": task}
    outcomes = build_row_outcomes("item", rows, units)
    measurements = _index_measurements(unaggregated_rows, rows[keys])
    if "participant" in measurements:
        common_fields["measurements"] = measurements
    if observations.measure != "rt":
        rows = inference.complete_control_primes(rows, lexicon, spec.seed, source, notes)
        if "effect" in rows and "condition" in rows and rows["condition"].duplicated().any():
            outcomes += CellMeans(rows, "effect", measurements).build_mean_effect_outcomes()
        return PairDataset(rows=rows, outcomes=outcomes, stimulus_count=2 * len(rows), **common_fields)
    trials = measurements.drop(columns="accuracy") if observations.kind == "trials" else None
    if "condition" in rows:
        experiment_controls = _select_observed_controls(design, rows) if design and spec.control is None else {}
        controls = experiment_controls or inference.select_controls(rows, spec.control, source, notes)
        common_fields["provenance"] = provenance._replace(reading=mark_controls(observations.reading, controls))
        cell_means = {name: CellMeans(rows, name, measurements) for name in ("rt", "accuracy") if name in rows}
        outcomes += [outcome for means in cell_means.values() for outcome in means.build_mean_outcomes()]
        outcomes += cell_means["rt"].build_priming_outcomes(controls)
    elif spec.control:
        raise InputError(
            f"{format_setting('control')} does not apply: {source} has no conditions. "
            f"Give {format_column_setting('condition')}."
        )
    elif (rows["prime"] != "").any():
        notes.append(f"Priming is not scored without conditions; name them with {format_column_setting('condition')}.")
    return ItemDataset(rows=rows, outcomes=outcomes, stimulus_count=len(rows), trials=trials, **common_fields)


def _build_condition_dataset(
    observations: Observations, spec: DatasetSpec, design: Design | None, provenance: Provenance, notes: list[str]
) -> Dataset:
    if "condition" not in observations.keys:
        raise InputError(f"{observations.source} has no column for target or condition.")
    keys = [key for key in observations.keys if key in ("group", "condition", "lexicality", "soa")]
    rows = _aggregate_observations(observations, keys)
    measurements = _index_measurements(observations.rows, rows[keys])
    rows["lexicality"] = rows["lexicality"].replace("", "word") if "lexicality" in rows else "word"
    vocabulary = spec.vocabulary or _get_vocabulary(design, spec) or VocabularySpec()
    settings = {"control": spec.control, "soa": spec.soa, "seed": spec.seed, "vocabulary": vocabulary}
    if design:
        spec.reject_options(["control", "soa"], "the experiment defines the conditions of these data")
    design = design or inference.generate_design(rows, settings, observations.source, notes)
    check_cells(rows, design, observations.source)
    units = join_labels(rows)
    outcomes = build_row_outcomes("condition" if observations.measure == "rt" else "priming", rows, units)
    if "rt" in rows:
        controls = _select_observed_controls(design, rows)
        cells = rows.assign(target="", soa=rows.get("soa", design.trials["soa"].max()))
        outcomes += CellMeans(cells, "rt", measurements).build_priming_outcomes(controls)
    return ConditionDataset(
        provenance=provenance,
        rows=rows,
        units=units,
        outcomes=outcomes,
        stimulus_count=len(design.trials),
        vocabulary=vocabulary,
        task=design.task,
        designs={"": design},
        measurements=measurements if "participant" in measurements else None,
    )


def _select_observed_controls(design: Design, rows: pd.DataFrame) -> dict[str, str]:
    """Select the experiment's pairs of condition and control that `rows` have, in the spelling of `rows`."""
    labels = {name.casefold(): name for name in rows["condition"].unique()}
    pairs = ((labels.get(name.casefold()), labels.get(control.casefold())) for name, control in design.controls.items())
    return {condition: control for condition, control in pairs if condition and control}


def _index_measurements(unaggregated_rows: pd.DataFrame, row_keys: pd.DataFrame) -> pd.DataFrame:
    """Return `unaggregated_rows` with the index of the `row` that averages each, and a trial's `accuracy`."""
    measurements = unaggregated_rows.merge(row_keys.reset_index(names="row"), on=list(row_keys))
    return measurements.assign(accuracy=measurements["correct"]) if "correct" in measurements else measurements


def _aggregate_observations(observations: Observations, keys: list[str]) -> pd.DataFrame:
    """Aggregate by `keys`, and drop the columns that are all NaN."""
    return observations.aggregate(keys).dropna(axis=1, how="all")


def _get_vocabulary(design: Design | None, spec: DatasetSpec) -> VocabularySpec | None:
    """The experiment's vocabulary, with a path that is valid outside its directory."""
    if design is None or spec.experiment is None:
        return None
    vocabulary = design.spec.vocabulary
    path = vocabulary.resolve_path(spec.experiment.parent)
    return vocabulary.model_copy(update={"source": str(path)}) if path else vocabulary
