"""Regression baselines for item times and accuracy. They ignore primes, and predict only after `fit`."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.lexicon.distance import compute_neighbourhood_statistics
from scm.models.base import DataUse, Model, Training
from scm.models.prediction import Prediction
from scm.models.tasks import Task

_RIDGE = 1.0  # on standardized predictors: negligible for a megastudy, and stabilizes a fit to a few items
_MEASURES = ["rt", "accuracy"]


@dataclass(frozen=True, eq=False)
class RegressionModel(Model):
    """A regression on length, OLD20, their squares, the log count of neighbours, and a word's Zipf frequency."""

    coefficients: dict[tuple[str, str], np.ndarray] | None = None  # by lexicality and measure; the intercept is first
    _predictor_cache: dict[str, np.ndarray] = field(default_factory=dict, repr=False)  # shared by fitted copies

    measures = frozenset({"rt", "accuracy"})
    lexicalities: ClassVar[tuple[str, ...]] = ("word", "nonword")
    nonword_predictors: ClassVar[slice] = slice(-5, None)  # those that need no frequency
    data_use = DataUse(development=frozenset({"elp"}))

    def fit(self, training: Training) -> Self:
        """Return a copy with a regression for each lexicality and measure that `training.items` has."""
        if training.items is None:
            return replace(self, coefficients={})
        coefficients = {}
        for lexicality in self.lexicalities:
            items = training.items[training.items["lexicality"] == lexicality]
            for measure in items.columns.intersection(_MEASURES):
                observed = items[items[measure].notna()]
                if len(observed):
                    predictors = self._get_predictors(observed, lexicality, training.jobs)
                    coefficients[lexicality, measure] = _fit_ridge(predictors, observed[measure].to_numpy())
        return replace(self, coefficients=coefficients)

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        """Predict each target's time and accuracy, or NaN where no regression was fitted."""
        if self.coefficients is None:
            raise InputError(f"The model {self.name} must be fitted to observed times. Use it with `scm compare`.")
        predicted = {measure: np.full(len(trials), np.nan) for measure in _MEASURES}
        for (lexicality, measure), coefficients in self.coefficients.items():
            is_selected = (trials["lexicality"] == lexicality).to_numpy()
            if is_selected.any():
                predictors = self._get_predictors(trials[is_selected], lexicality, jobs)
                predicted[measure][is_selected] = coefficients[0] + predictors @ coefficients[1:]
        return Prediction(latency=predicted["rt"], accuracy=predicted["accuracy"].clip(0, 1))

    def _get_predictors(self, items: pd.DataFrame, lexicality: str, jobs: int | None) -> np.ndarray:
        """Return a row of predictors per item, computing those of the targets that are not cached."""
        targets = items["target"].tolist()
        cache = self._predictor_cache
        if uncached_targets := [target for target in dict.fromkeys(targets) if target not in cache]:
            cache.update(zip(uncached_targets, self._compute_predictors(uncached_targets, jobs), strict=True))
        predictors = np.array([cache[target] for target in targets])
        return predictors if lexicality == "word" else predictors[:, self.nonword_predictors]

    def _compute_predictors(self, targets: list[str], jobs: int | None) -> np.ndarray:
        """Return a row per target, centred on typical values so that a predictor's square is not collinear with it."""
        statistics = compute_neighbourhood_statistics(self.lexicon, targets, jobs)
        zipf = self._get_zipf(targets) - 3
        length = np.array(list(map(len, targets))) - 7.0
        old20 = np.nan_to_num(statistics["old20"].to_numpy(float) - 2.5)  # undefined in a vocabulary under 20 words
        log_neighbour_counts = np.log1p(statistics["n_one_edit"].to_numpy(float))
        # wordfreq counts a possessive apart from its stem, which understates its familiarity.
        has_apostrophe = np.array(["'" in target for target in targets])
        word_terms = [zipf, zipf**2, zipf * length, zipf * old20, has_apostrophe, zipf * has_apostrophe]
        return np.column_stack([*word_terms, length, length**2, old20, old20**2, log_neighbour_counts])

    def _get_zipf(self, targets: list[str]) -> np.ndarray:
        """Return Zipf frequencies. A built-in language uses wordfreq, which covers words outside the lexicon."""
        if self.lexicon.language is None:
            return np.nan_to_num(self.lexicon.get_zipf(targets), nan=np.log10(self.lexicon.per_million.min()) + 3)
        import wordfreq

        frequencies = wordfreq.get_frequency_dict(self.lexicon.language, "large")
        min_frequency = min(frequencies.values())
        return np.log10([frequencies.get(target.casefold(), min_frequency) for target in targets]) + 9


class FrequencyModel(RegressionModel):
    """A linear regression on Zipf frequency, for words only."""

    lexicalities = ("word",)
    data_use = DataUse()

    def _compute_predictors(self, targets: list[str], jobs: int | None) -> np.ndarray:
        return self._get_zipf(targets)[:, None]


class FeatureRegressionModel(RegressionModel):
    """Least squares on all the string features of `scm_rt`, without its network time or its diffusion decision."""

    nonword_predictors = slice(None)

    def _compute_predictors(self, targets: list[str], jobs: int | None) -> np.ndarray:
        # Imported here because the other baselines do not need Numba.
        from scm.models.rt.model import ReactionTimeModel
        from scm.models.rt.parameters import RtParameters
        from scm.models.rt.terms import RANGES

        feature_source = ReactionTimeModel(self.name, RtParameters.parse({}, self.name), self.context)
        trials = pd.DataFrame({"target": targets, "prime": "", "soa": 0})
        features = feature_source.create_features(trials, Task(), jobs)
        return np.column_stack([features.get_term(name) for name in [*RANGES, "has_node"]])


def _fit_ridge(predictors: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Return the ridge regression's intercept, followed by its slopes."""
    means = predictors.mean(axis=0)
    sds = predictors.std(axis=0)
    sds[sds < 1e-9] = np.inf  # a constant predictor gets a slope of 0
    z_scores = (predictors - means) / sds
    penalized_products = z_scores.T @ z_scores + _RIDGE * np.eye(len(means))
    slopes = np.linalg.solve(penalized_products, z_scores.T @ (outcome - outcome.mean())) / sds
    return np.append(outcome.mean() - means @ slopes, slopes)
