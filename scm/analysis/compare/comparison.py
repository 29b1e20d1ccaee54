"""`scm compare` as a Python call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from scm.analysis.compare.selection import select_models
from scm.datasets.base import LABELS, Dataset
from scm.datasets.loading import DatasetSpec, Source, load_dataset
from scm.errors import InputError, format_list
from scm.evaluation.cross_validation import predict_out_of_fold
from scm.evaluation.scoring import Scorer
from scm.io.results import Content, write_results
from scm.io.specs import OneOrMore, to_list
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.models.base import Context
from scm.models.registry import create_model, get_model_class
from scm.observations.options import ObservationSpec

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
        provenances = [dataset.provenance for dataset in self.plan.datasets]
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

    @property
    def inputs(self) -> list[Path]:
        paths = [path for dataset in self.datasets for path in dataset.provenance.inputs]
        vocabulary_path = self.spec.vocabulary.resolve_path(Path()) if self.spec.vocabulary else None
        return list(dict.fromkeys([*paths, *filter(None, [vocabulary_path])]))

    def to_record(self) -> dict[str, Any]:
        spec, fields = self.spec, ("name", "citation", "sha256", "notes")
        return spec.model_dump(mode="json", exclude={"item_table"}) | {
            "vocabulary": spec.vocabulary and spec.vocabulary.to_record(),
            "experiment": spec.experiment and spec.experiment.name,
            "datasets": [{name: getattr(dataset.provenance, name) for name in fields} for dataset in self.datasets],
        }

    def run(self, jobs: int | None = None) -> Comparison:
        scorers = [self._score_dataset(dataset, jobs) for dataset in self.datasets]
        tables = {}
        for name, columns in _COLUMNS.items():
            table = pd.concat([part for scorer in scorers for part in scorer.tables[name]] or [pd.DataFrame()])
            table = table.reindex(columns=[column for column in columns if column in table or column not in LABELS])
            tables[name] = table.astype({"soa": "Int64"} if "soa" in table else {}).reset_index(drop=True)
        return Comparison(**tables, plan=self)

    def _score_dataset(self, dataset: Dataset, jobs: int | None) -> Scorer:
        spec, load_cached_lexicon = (
            self.spec,
            cache(lambda text: load_lexicon(VocabularySpec.model_validate_json(text))),
        )
        scorer = Scorer(dataset, spec.folds, spec.seed)
        names, omitted = select_models(spec.models, dataset)
        for name, reason in omitted.items():
            scorer.add_omission(name, reason)
        predictions = []
        for name in names:
            model_class = get_model_class(name)
            vocabulary = dataset.vocabulary or VocabularySpec.parse(model_class.published_vocabulary or {}, name)
            population = spec.population if "population" in model_class.settings else None
            model = create_model(name, Context(load_cached_lexicon(vocabulary.model_dump_json()), population))
            predictions.append(
                predict_out_of_fold(model, dataset, scorer.folds, jobs, vocabulary.to_record()["source"])
            )
        scorer.score_predictions(predictions)
        return scorer


def plan_comparison(observed: Sequence[Source], settings: Mapping[str, Any]) -> ComparisonPlan:
    spec = CompareSpec.parse(settings, COMMAND)
    if not observed:
        raise InputError("Give the observed data: a file, a directory, table4 or form-priming.")
    datasets: list[Dataset] = []
    for source in observed:
        datasets.append(load_dataset(source, spec, {dataset.provenance.name for dataset in datasets}))
    if all(dataset.provenance.identifier for dataset in datasets):
        spec.reject_options(
            [*ObservationSpec.model_fields, "control", "soa", "experiment"], "the data sets are built in"
        )
    selections = [select_models(spec.models, dataset) for dataset in datasets]
    if not any(names for names, _ in selections):
        reasons = format_list((f"{name} {reason}" for name, reason in selections[0][1].items()), 3)
        raise InputError(f"No model can predict {datasets[0].provenance.name}: {reasons}.")
    if not any("population" in get_model_class(name).settings for names, _ in selections for name in names):
        spec.reject_options(["population"], "none of the models has this setting")
    return ComparisonPlan(spec, datasets)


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
