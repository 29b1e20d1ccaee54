"""One model's predictions for the studies of a collection, each with its own vocabulary and task."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from scm.datasets.collection import Study
from scm.datasets.failures import impute_failures
from scm.models.base import Model
from scm.parallel import WorkerPool

_DECIMALS = 9  # equal predictions must tie, whatever their order of summation


class StudyPredictor:
    """Applies any candidate, such as a fitted copy of `model`, to each study's own vocabulary.

    Parameters
    ----------
    default_models
        By study, the model with the defaults for that study's vocabulary.
    jobs
        The number of cores to use.

    Attributes
    ----------
    model
        The model that is fitted: that of the first study.
    """

    def __init__(self, default_models: Mapping[Study, Model], jobs: int | None) -> None:
        self.default_models = default_models
        self.model, *_ = default_models.values()
        self.jobs = jobs
        # Every fold starts its fit from the same parameters, so the folds share many predictions.
        self._cache: dict[tuple[Study, str], pd.DataFrame] = {}

    def predict_studies(self, candidate: Model, studies: Sequence[Study]) -> pd.DataFrame:
        """Return `effect` and the count of `failures` in its study, for each effect of `studies` in order."""
        changes = self.find_changed_parameters(candidate)
        # Estimates outside `parameters` cannot be compared, so a candidate that has them is never cached.
        cache = {} if _get_extra_attributes(candidate) else self._cache
        key = repr(changes)
        pending_studies = [study for study in studies if (study, key) not in cache]
        pool = WorkerPool(self.jobs)
        jobs_per_study = pool.get_jobs_per_task(max(len(pending_studies), 1))

        # Studies with one vocabulary share a default model, and so the copy and whatever that precomputes.
        default_models = dict.fromkeys(self.default_models[study] for study in pending_studies)
        copies = {default: _transfer_estimates(candidate, changes, default) for default in default_models}

        def predict_study(study: Study) -> pd.DataFrame:
            return _predict_study(copies[self.default_models[study]], study, jobs_per_study)

        if pending_studies:
            for study, table in zip(pending_studies, pool.map(predict_study, pending_studies), strict=True):
                cache[study, key] = table
        table = pd.concat([cache[study, key] for study in studies], ignore_index=True)
        return table.assign(effect=impute_failures(table["effect"], table))

    def find_changed_parameters(self, candidate: Model) -> dict[str, object]:
        """Return the parameters in which `candidate` differs from `model`."""
        defaults = self.model.parameters.to_dict()
        return {name: value for name, value in candidate.parameters.to_dict().items() if value != defaults[name]}


def _transfer_estimates(candidate: Model, changes: Mapping[str, object], default_model: Model) -> Model:
    """Copy `candidate` to `default_model`'s lexicon. Parameters outside `changes` keep that lexicon's defaults."""
    if candidate.context is default_model.context:
        return candidate
    updated_model = default_model.with_parameters(changes)
    extra_attributes = _get_extra_attributes(candidate)
    if not extra_attributes:
        return updated_model  # it may share the default model's cache
    copy = replace(candidate, context=default_model.context, parameters=updated_model.parameters)
    for name, value in extra_attributes.items():
        vars(copy).setdefault(name, value)  # `replace` copies only the fields of a dataclass
    return copy


def _get_extra_attributes(model: Model) -> dict[str, object]:
    """Return the attributes that a subclass adds, other than caches: cached properties and fields without `init`."""
    cache_names = [field.name for field in fields(model) if not field.init]
    return {
        name: value
        for name, value in vars(model).items()
        if name not in ("name", "parameters", "context", *cache_names)
        and not isinstance(getattr(type(model), name, None), cached_property)
    }


def _predict_study(model: Model, study: Study, jobs: int) -> pd.DataFrame:
    rows = study.dataset.rows
    values = study.dataset.predict(model, np.ones(len(rows), bool), jobs)
    effects = np.asarray(study.outcome.aggregate(values), float)[study.positions].round(_DECIMALS)
    lexicalities = study.effects["lexicality"]
    failure_counts = values["failures"].groupby(rows["lexicality"]).sum()
    columns = {"effect": effects, "lexicality": lexicalities, "failures": lexicalities.map(failure_counts)}
    return pd.DataFrame(columns)
