"""`scm compare` as a Python call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from scm.analysis.compare.collection_scoring import list_pooled_datasets, score_collection
from scm.analysis.compare.selection import (
    Candidates,
    ModelEntry,
    mark_declared_data,
    mark_declared_studies,
    resolve_candidates,
    select_models,
)
from scm.analysis.compare.sources import load_sources
from scm.datasets.base import LABELS, Dataset, Provenance
from scm.datasets.collection import Collection
from scm.datasets.loading import DatasetSpec, Source
from scm.errors import InputError, format_list
from scm.evaluation.cross_validation import predict_out_of_fold
from scm.evaluation.pooled import COLLECTION_COLUMNS, PooledScorer
from scm.evaluation.scoring import Scorer
from scm.experiment.design import ExperimentSource
from scm.experiment.simulation import Simulation
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.io.specs import OneOrMore, collect_settings, to_list
from scm.io.tables import TableSource
from scm.lexicon.vocabulary import load_lexicon
from scm.lexicon.words import Lexicon
from scm.models.base import Context, Model
from scm.models.registry import create_model

COMMAND = "compare"
KEYS = ("dataset", "level", "lexicality", "measure")
_SCORE_KEYS = ("dataset", "model", *KEYS[1:])
_COLUMNS = {
    "scores": (
        *_SCORE_KEYS,
        *("n", "r", "tau", "rmse", "ci_low", "ci_high", "ceiling", "held_out", "p"),
        *("tau_low", "tau_high", "rmse_low", "rmse_high", "mean_observed", "mean_predicted"),
        *("failures", "fitted", "vocabulary", "exposure", "scaled_rmse", "ceiling_lower_bound", "untested"),
    ),
    "predictions": (*_SCORE_KEYS, *LABELS, "fold", "observed", "predicted", "raw"),
    "tests": (*KEYS, "statistic", "model", "rival", "difference", "ci_low", "ci_high", "p", "p_holm"),
    "effects": (
        *("dataset", "lexicality", "measure", *LABELS),
        *("observed", "observed_low", "observed_high", "interval_over"),
    ),
    "omissions": (*_SCORE_KEYS, "reason"),
}
FILES = tuple(f"{name}.csv" for name in (*_COLUMNS, "reading"))


class CompareSpec(DatasetSpec):
    """The settings of `compare`."""

    models: OneOrMore[Any] = Field(default_factory=list)  # each is a ModelEntry
    predictions: OneOrMore[Any] = Field(default_factory=list)  # each is a path or a DataFrame
    folds: int = Field(5, ge=1, le=100)
    population: str | None = None


@dataclass(frozen=True, repr=False)
class Comparison(PlottableResult):
    """The scores of models against human data, with their predictions and the tests between them."""

    displayed_tables = ("scores",)
    plot_function = "scm.report.compare_page:plot_comparison"

    scores: pd.DataFrame  # sorted by descending r or tau within each data set, level, lexicality and measure
    predictions: pd.DataFrame
    tests: pd.DataFrame
    effects: pd.DataFrame  # observed priming effects
    omissions: pd.DataFrame  # notes on the rows that each model cannot predict
    plan: "ComparisonPlan"

    @property
    def reading(self) -> pd.DataFrame:
        """How each column and code of the users' files was read; empty for built-in data sets."""
        provenances = self.plan.provenances
        tables = [entry.reading.assign(dataset=entry.name) for entry in provenances if entry.reading is not None]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write the tables and the `extra` files to the directory `out`."""
        tables = {f"{name}.csv": getattr(self, name) for name in _COLUMNS}
        if not self.reading.empty:
            tables["reading.csv"] = self.reading
        write_results(Path(out), COMMAND, {**tables, **(extra or {})}, self.plan.to_record(), self.plan.inputs)


@dataclass(frozen=True)
class ComparisonPlan:
    """The data and settings, validated before any model runs."""

    spec: CompareSpec
    datasets: list[Dataset]
    candidates: Candidates
    collections: Sequence[Collection] = ()
    _lexicons: dict[str, Lexicon] = field(default_factory=dict, repr=False)  # so that a file is read once

    @property
    def provenances(self) -> list[Provenance]:
        """The provenance of each collection and its studies, and then of each other data set."""
        provenances = []
        for collection in self.collections:
            provenances += [collection.provenance, *(study.dataset.provenance for study in collection.studies)]
        return [*provenances, *(dataset.provenance for dataset in self.datasets)]

    @property
    def inputs(self) -> list[Path]:
        """The files of the data, of users' models and of the vocabulary."""
        paths = [path for provenance in self.provenances for path in provenance.inputs]
        paths += [path for definition in self.candidates.definitions.values() for path in definition.inputs]
        vocabulary_path = self.spec.vocabulary.resolve_path(Path()) if self.spec.vocabulary else None
        return list(dict.fromkeys([*paths, *filter(None, [vocabulary_path])]))

    def to_record(self) -> dict[str, Any]:
        """Return the settings for run.json, which lists the input files separately."""
        spec = self.spec
        fields = ("name", "citation", "sha256", "notes")
        definitions = self.candidates.definitions.values()
        named_models = [entry for entry in definitions if not (self.candidates.is_default and entry.is_builtin)]
        return spec.model_dump(mode="json", exclude={"item_table", "experiment", "models", "predictions"}) | {
            "models": [entry.name for entry in named_models],
            "model_parameters": {entry.name: dict(entry.preset) for entry in definitions if not entry.is_builtin},
            "vocabulary": spec.vocabulary and spec.vocabulary.to_record(),
            "experiment": spec.experiment.name if isinstance(spec.experiment, Path) else None,
            "datasets": [{name: getattr(entry, name) for name in fields} for entry in self.provenances],
        }

    def run(self, jobs: int | None = None) -> Comparison:
        """Score the models on each collection and data set."""
        scorers: list[Scorer | PooledScorer] = [self._score_collection(entry, jobs) for entry in self.collections]
        scorers += [self._score_dataset(dataset, jobs) for dataset in self.datasets]
        tables = {}
        for name, columns in _COLUMNS.items():
            if self.collections:
                columns = tuple(dict.fromkeys([*columns, *COLLECTION_COLUMNS[name]]))
            table = pd.concat([part for scorer in scorers for part in scorer.tables[name]] or [pd.DataFrame()])
            table = table.reindex(columns=[column for column in columns if column in table or column not in LABELS])
            tables[name] = table.astype({"soa": "Int64"} if "soa" in table else {}).reset_index(drop=True)
        return Comparison(**tables, plan=self)

    def _score_dataset(self, dataset: Dataset, jobs: int | None) -> Scorer:
        spec = self.spec
        scorer = Scorer(dataset, spec.folds, spec.seed)
        selection = select_models(self.candidates, dataset)
        for name, reason in selection.omitted.items():
            scorer.add_omission(name, reason)
        predictions = []
        for name in selection.selected:
            model = self._create_model(name, dataset)
            vocabulary = dataset.get_vocabulary(type(model))
            predictions.append(
                predict_out_of_fold(model, dataset, scorer.folds, jobs, vocabulary.to_record()["source"])
            )
        scorer.score_predictions(predictions)
        return scorer

    def _score_collection(self, collection: Collection, jobs: int | None) -> PooledScorer:
        fold_count = self.spec.folds if "folds" in self.spec.model_fields_set else None
        scorer = PooledScorer(collection, fold_count, self.spec.seed)
        return score_collection(scorer, partial(select_models, self.candidates), self._create_model, jobs)

    def _create_model(self, name: str, dataset: Dataset) -> Model:
        definition = self.candidates.definitions[name]
        model_class = definition.model_class
        vocabulary = dataset.get_vocabulary(model_class)
        vocabulary_key = vocabulary.model_dump_json()
        if vocabulary_key not in self._lexicons:
            self._lexicons[vocabulary_key] = load_lexicon(vocabulary)
        population = self.spec.population if "population" in model_class.settings else None
        return create_model(definition, Context(self._lexicons[vocabulary_key], population))


def plan_comparison(observed: Sequence[Source | Simulation], settings: Mapping[str, Any]) -> ComparisonPlan:
    """Validate `settings`, find the models, and read the `observed` data."""
    spec = CompareSpec.parse(settings, COMMAND)
    candidates = resolve_candidates(spec.models, spec.predictions)
    if not observed:
        raise InputError("Give the observed data: a file, a directory, table4 or form-priming.")
    read_similarity = any(entry.model_class.uses_semantic_similarity() for entry in candidates.definitions.values())
    datasets, collections = load_sources(observed, spec, read_similarity)
    datasets = [mark_declared_data(dataset, candidates) for dataset in datasets]
    collections = [mark_declared_studies(collection, candidates) for collection in collections]
    scored_datasets = [*datasets, *(dataset for entry in collections for dataset in list_pooled_datasets(entry))]
    selections = [select_models(candidates, dataset) for dataset in scored_datasets]
    selected_classes = [candidates.definitions[name].model_class for names, _ in selections for name in names]
    if not selected_classes:
        reasons = format_list((f"{name} {reason}" for name, reason in selections[0].omitted.items()), 3)
        raise InputError(f"No model can predict {scored_datasets[0].provenance.name}: {reasons}.")
    if not any("population" in model_class.settings for model_class in selected_classes):
        spec.reject_options(["population"], "none of the models has this setting")
    return ComparisonPlan(spec, datasets, candidates, collections)


def compare(
    *observed: Source | Simulation | Sequence[Source | Simulation],
    models: ModelEntry | Sequence[ModelEntry] | None = None,
    model: ModelEntry | Sequence[ModelEntry] | None = None,
    predictions: TableSource | Sequence[TableSource] | None = None,
    vocabulary: str | Path | Mapping[str, object] | None = None,
    folds: int | None = None,
    control: str | Mapping[str, str] | None = None,
    soa: int | None = None,
    experiment: str | Path | ExperimentSource | None = None,
    columns: Mapping[str, str] | None = None,
    codes: Mapping[str, Mapping[str, str]] | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    **other_settings: object,
) -> Comparison:
    """Score models against human data, on the same items and folds.

    Parameters
    ----------
    *observed
        Files, directories, DataFrames, a YAML collection of studies, "table4", "form-priming", or a simulation with
        sampled `participants`.
    models, model
        Names, "all", "module:object", functions, or subclasses or instances of `scm.Model`. A dict gives names to
        your own models. The default is every built-in model that suits the data.
    predictions
        Files or DataFrames of another program's latencies, which are scored as well.
    vocabulary
        A built-in vocabulary, or a file of words. The default is that of the words' language.
    folds
        The number of folds for cross-validation. The default is 5, and 1 holds out nothing.
    control
        The control of all conditions, or of each. The default is the unrelated condition.
    soa
        The SOA in ms, for primed data that do not record it.
    experiment
        An experiment file, or the result of `scm.design`, with the stimuli and timing that the data lack.
    columns, codes
        The data's column for each role, and the meaning of each code in such a column.
    seed
        The seed of the folds and the bootstrap.
    jobs
        The number of cores to use. The default is all.
    **other_settings
        `population`, and the other options for reading and cleaning data, such as `min_rt`.

    Returns
    -------
    Comparison
        The tables `scores`, `predictions`, `tests`, `effects` and `omissions`. Nothing is written until its `save`.

    Examples
    --------
    >>> def predict_latency(trials):
    ...     return [-len(set(prime) & set(target)) for prime, target in zip(trials.prime, trials.target)]
    >>> scores = scm.compare("form-priming", models=[predict_latency, "ltrs"]).scores
    """
    settings = collect_settings(locals(), exclude=("observed", "model", "jobs"))
    if model is not None:
        settings["models"] = to_list(model) + to_list(settings.get("models", []))
    if isinstance(experiment, ExperimentSource):
        settings["experiment"] = experiment.to_experiment()
    sources = [source for entry in observed for source in (entry if isinstance(entry, list | tuple) else [entry])]
    return plan_comparison(sources, settings).run(jobs)
