"""`scm compare` as a Python call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from scm.analysis.compare.collection_scoring import list_pooled_datasets, score_collection
from scm.analysis.compare.selection import select_models
from scm.analysis.compare.sources import load_sources
from scm.datasets.base import LABELS, Dataset, Provenance
from scm.datasets.collection import Collection
from scm.datasets.loading import DatasetSpec, Source
from scm.errors import InputError, format_list
from scm.evaluation.cross_validation import predict_out_of_fold
from scm.evaluation.pooled import COLLECTION_COLUMNS, PooledScorer
from scm.evaluation.scoring import Scorer
from scm.io.results import Content, write_results
from scm.io.specs import OneOrMore, to_list
from scm.lexicon.vocabulary import load_lexicon
from scm.lexicon.words import Lexicon
from scm.models.base import Context, Model
from scm.models.registry import create_model, get_model_class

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
    models: OneOrMore[str] = Field(default_factory=list)
    folds: int = Field(5, ge=1, le=100)
    population: str | None = None


@dataclass(frozen=True, repr=False)
class Comparison:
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
        tables = {f"{name}.csv": getattr(self, name) for name in _COLUMNS}
        if not self.reading.empty:
            tables["reading.csv"] = self.reading
        write_results(Path(out), COMMAND, {**tables, **(extra or {})}, self.plan.to_record(), self.plan.inputs)

    def __repr__(self) -> str:
        return f"<Comparison with the tables {format_list(_COLUMNS)}>"


@dataclass(frozen=True)
class ComparisonPlan:
    """The data and settings, validated before any model runs."""

    spec: CompareSpec
    datasets: list[Dataset]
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
        paths = [path for provenance in self.provenances for path in provenance.inputs]
        vocabulary_path = self.spec.vocabulary.resolve_path(Path()) if self.spec.vocabulary else None
        return list(dict.fromkeys([*paths, *filter(None, [vocabulary_path])]))

    def to_record(self) -> dict[str, Any]:
        spec, fields = self.spec, ("name", "citation", "sha256", "notes")
        return spec.model_dump(mode="json", exclude={"item_table"}) | {
            "vocabulary": spec.vocabulary and spec.vocabulary.to_record(),
            "experiment": spec.experiment and spec.experiment.name,
            "datasets": [{name: getattr(entry, name) for name in fields} for entry in self.provenances],
        }

    def run(self, jobs: int | None = None) -> Comparison:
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
        names, omitted = select_models(spec.models, dataset)
        for name, reason in omitted.items():
            scorer.add_omission(name, reason)
        predictions = []
        for name in names:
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
        return score_collection(scorer, partial(select_models, self.spec.models), self._create_model, jobs)

    def _create_model(self, name: str, dataset: Dataset) -> Model:
        model_class = get_model_class(name)
        vocabulary = dataset.get_vocabulary(model_class)
        vocabulary_key = vocabulary.model_dump_json()
        if vocabulary_key not in self._lexicons:
            self._lexicons[vocabulary_key] = load_lexicon(vocabulary)
        population = self.spec.population if "population" in model_class.settings else None
        return create_model(name, Context(self._lexicons[vocabulary_key], population))


def plan_comparison(observed: Sequence[Source], settings: Mapping[str, Any]) -> ComparisonPlan:
    spec = CompareSpec.parse(settings, COMMAND)
    if not observed:
        raise InputError("Give the observed data: a file, a directory, table4 or form-priming.")
    datasets, collections = load_sources(observed, spec)
    scored_datasets = [*datasets, *(dataset for entry in collections for dataset in list_pooled_datasets(entry))]
    selections = [select_models(spec.models, dataset) for dataset in scored_datasets]
    if not any(names for names, _ in selections):
        reasons = format_list((f"{name} {reason}" for name, reason in selections[0][1].items()), 3)
        raise InputError(f"No model can predict {scored_datasets[0].provenance.name}: {reasons}.")
    if not any("population" in get_model_class(name).settings for names, _ in selections for name in names):
        spec.reject_options(["population"], "none of the models has this setting")
    return ComparisonPlan(spec, datasets, collections)


def compare(
    *observed: Source | Sequence[Source], model: str | Sequence[str] = (), jobs: int | None = None, **settings: Any
) -> Comparison:
    """Score models against human data: files, directories, DataFrames, "table4" or "form-priming".

    `settings` are `models` (or `model`), `vocabulary`, `columns`, `folds`, `control`, `soa`, `experiment`,
    `population`, `seed`, and the cleaning options of observations, such as `min_rt`. Nothing is written until `save`.
    """
    sources = [source for entry in observed for source in (entry if isinstance(entry, list | tuple) else [entry])]
    settings["models"] = to_list(model) + to_list(settings.get("models") or [])
    return plan_comparison(sources, settings).run(jobs)
