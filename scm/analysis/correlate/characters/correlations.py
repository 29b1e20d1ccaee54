"""Spearman's rho by run, its median by model, the best model of each class, and subsample reliability."""

import numpy as np
import pandas as pd

from scm.analysis.correlate.characters.matching import MatchedPairs
from scm.analysis.correlate.characters.models import Models
from scm.analysis.correlate.characters.significance import tabulate_significance
from scm.analysis.correlate.settings import PARTICIPANT_OPTIONS, Settings
from scm.errors import InputError
from scm.letters.pairs import Pairs, check_array_size
from scm.remedies import format_setting
from scm.stats.ceiling import compute_noise_ceiling
from scm.stats.permutation import LabelPermutationTest, PermutationPValues
from scm.stats.resampling import Resampler
from scm.stats.sampling import BlockSampler
from scm.stats.spearman import RankedRuns, compute_correlation_p
from scm.stats.summaries import PercentileInterval, compute_group_maxima, compute_group_medians, compute_nanmean

_SUBSAMPLE_FRACTION = 30 / 47  # as in Schubert et al. (2020)


class CorrelationAnalysis:
    """The correlations of a set of models with one set of times, as tables by run and by model."""

    def __init__(self, models: Models, data: MatchedPairs, settings: Settings, sampler: BlockSampler) -> None:
        self._models = models
        self._data = data
        self._settings = settings
        self._sampler = sampler
        self._model_table = models.to_frame()
        self._class_of_model = pd.factorize(self._model_table["model_class"])[0]
        ranked_runs = RankedRuns(data.similarities)
        self._resampler = Resampler(ranked_runs, models.model_of_run, sampler)
        self._run_rho = ranked_runs.compute_spearman(data.means[None])[:, 0]
        self._participant_rho = ranked_runs.compute_spearman(data.times)  # runs x participants
        self._has_participants = len(data.times) > 1

    def tabulate_runs(self) -> pd.DataFrame:
        """Return each run's rho with the mean times, its parametric p, and its mean rho with single participants."""
        participant_rho = compute_nanmean(self._participant_rho.T) if self._has_participants else np.nan
        p = compute_correlation_p(self._run_rho, len(self._data.pairs))
        return self._models.runs.assign(rho=self._run_rho, p=p, participant_rho=participant_rho)

    def tabulate_models(self) -> pd.DataFrame:
        """Return each model's median rho with its tests and intervals, and whether it is its class's winner."""
        run_values = self.tabulate_runs()[["rho", "participant_rho"]].to_numpy()
        rho, participant_rho = compute_group_medians(run_values, self._models.model_of_run).T
        p = compute_correlation_p(rho, len(self._data.pairs))
        class_sizes = np.bincount(self._class_of_model)[self._class_of_model]
        threshold = self._settings.alpha / class_sizes
        ceiling = compute_noise_ceiling(self._data.times)
        check_array_size(len(self._model_table), "models", self._settings.bootstraps, "bootstrap samples")
        character_interval = self._bootstrap_characters()
        participant_interval = self._bootstrap_participants()
        columns = {
            "model": self._model_table["model"],
            "rho": rho,
            "p": p,
            "n_pairs": len(self._data.pairs),
            "participant_rho": participant_rho,
            "ceiling_low": ceiling.low,
            "ceiling_high": ceiling.high,
            "winner": rho == compute_group_maxima(rho, self._class_of_model),
            "bonferroni_threshold": threshold,
            **self._run_permutation_test(),
            "significant_parametric": p < threshold,
            "ci_low": character_interval.low,
            "ci_high": character_interval.high,
            "participant_ci_low": participant_interval.low,
            "participant_ci_high": participant_interval.high,
        }
        return pd.DataFrame(columns).join(self._model_table.drop(columns="model"))

    def compute_reliability(self) -> pd.DataFrame:
        """Return how often each model is its class's best in subsamples of the participants.

        The table is empty if no class has several models, or there are no participants to subsample.
        """
        settings = self._settings
        participant_count = len(self._data.times)
        if not self._has_participants:
            settings.reject_options(PARTICIPANT_OPTIONS, "the times are not those of several participants")
        if not settings.subsamples:
            settings.reject_options(["subsample_size"], "there are no subsamples")
        is_requested = np.bincount(self._class_of_model).max() > 1 or settings.list_specified(PARTICIPANT_OPTIONS)
        if not (self._has_participants and is_requested and settings.subsamples):
            return pd.DataFrame()
        size = settings.subsample_size or round(participant_count * _SUBSAMPLE_FRACTION)
        if size >= participant_count:
            raise InputError(
                f"{format_setting('subsample_size')} ({size}) must be less than the {participant_count} participants."
            )
        wins = self._resampler.count_wins(self._data.times, self._class_of_model, settings.subsamples, size)
        return self._model_table[["model", "model_class"]].assign(
            wins=wins, share=wins / settings.subsamples, subsamples=settings.subsamples, subsample_size=size
        )

    def _bootstrap_characters(self) -> PercentileInterval:
        if not self._settings.bootstraps:
            return PercentileInterval(self._create_missing_column(), self._create_missing_column())
        return self._resampler.bootstrap_characters(self._data.pairs, self._data.means, self._settings.bootstraps)

    def _bootstrap_participants(self) -> PercentileInterval:
        if not (self._settings.bootstraps and self._has_participants):
            return PercentileInterval(self._create_missing_column(), self._create_missing_column())
        return self._resampler.bootstrap_participants(self._participant_rho, self._settings.bootstraps)

    def _run_permutation_test(self) -> pd.DataFrame:
        permutation_count = self._settings.permutations
        if permutation_count:
            all_pairs = Pairs.from_characters(self._data.pairs.characters)
            similarities = self._models.similarities.get_values(all_pairs)
            test = LabelPermutationTest(similarities, self._data.pairs, self._data.means)
            p = test.compute_p_values(self._models.model_of_run, self._class_of_model, permutation_count, self._sampler)
        else:
            p = PermutationPValues(self._create_missing_column(), self._create_missing_column())
        return tabulate_significance(p.uncorrected, p.corrected, self._settings, 1 / (1 + permutation_count))

    def _create_missing_column(self) -> np.ndarray:
        return np.full(len(self._model_table), np.nan)
