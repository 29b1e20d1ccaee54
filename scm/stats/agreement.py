"""Agreement statistics of several models on the same observations, from one shared cluster bootstrap."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtr

from scm.stats.summaries import compute_percentile_interval

RESAMPLE_COUNT = 2000
MIN_INTERVAL_CLUSTERS = 4
MAX_TAU_INTERVAL_ROWS = 200  # a resampled tau takes quadratic time
_MIN_CORRELATION_ROWS = 3
_MAX_CORRELATION = 0.9999  # keeps Fisher's z finite
_MAX_CLUSTERS = 1000  # more are merged at random, which leaves the bootstrap's variance unchanged in expectation


class Scores(NamedTuple):
    """The agreement of predictions with `n` observations: Pearson's r and the root-mean-square error."""

    n: int
    r: float
    rmse: float


def compute_scores(predicted: np.ndarray, observed: np.ndarray) -> Scores:
    """Score the rows where neither array is NaN. r is NaN for fewer than three rows, or if either is constant."""
    is_complete = ~np.isnan(predicted + observed)
    predicted = predicted[is_complete]
    observed = observed[is_complete]
    if not len(observed):
        return Scores(0, np.nan, np.nan)
    has_correlation = len(observed) >= _MIN_CORRELATION_ROWS and np.ptp(predicted) and np.ptp(observed)
    r = np.corrcoef(predicted, observed)[0, 1] if has_correlation else np.nan
    return Scores(len(observed), float(r), float(np.sqrt(np.mean((predicted - observed) ** 2))))


class Agreement:
    """The `Scores` of several models, with tau, intervals and paired tests from a bootstrap over `clusters`.

    `ordinal` (models x rows) gives r and tau, and `predicted`, in the unit of `observed`, gives the RMSE.
    `row_weights` weight the rows in r and the RMSE, but not in tau.
    """

    def __init__(
        self,
        observed: np.ndarray,
        ordinal: np.ndarray,
        predicted: np.ndarray,
        clusters: pd.Series,
        seed: int,
        row_weights: np.ndarray | None = None,
    ) -> None:
        from scipy.stats import kendalltau

        rng = np.random.default_rng(seed)
        self._row_weights = np.ones(len(observed)) if row_weights is None else row_weights
        codes, unique_clusters = pd.factorize(clusters, sort=True)
        self._cluster_count = count = min(len(unique_clusters), _MAX_CLUSTERS)
        self._clusters = (rng.permutation(len(unique_clusters)) % count)[codes]
        resample_count = RESAMPLE_COUNT if count >= MIN_INTERVAL_CLUSTERS else 0
        # Row 0 of the weights is the original sample.
        self._weights = np.vstack([np.ones(count), rng.multinomial(count, np.full(count, 1 / count), resample_count)])
        with np.errstate(invalid="ignore", divide="ignore"):
            self._samples = {
                "r": np.array([self._resample_r(observed, values) for values in ordinal]),
                "tau": np.array([self._resample_tau(observed, values) for values in ordinal]),
                "rmse": np.sqrt([self._resample_mean((values - observed) ** 2) for values in predicted]),
            }
        for index, values in enumerate(ordinal):
            is_defined = not np.isnan(self._samples["r"][index, 0])
            self._samples["tau"][index, 0] = kendalltau(observed, values).statistic if is_defined else np.nan

    def summarize_models(self) -> pd.DataFrame:
        """Return r, tau and rmse with 95% intervals, and `p`.

        `p` is twice the one-sided probability of no positive correlation.
        The percentile bootstrap is too narrow for few rows, so the interval of r also covers Fisher's.
        """
        table = pd.DataFrame({name: samples[:, 0] for name, samples in self._samples.items()})
        for name, prefix in (("r", "ci"), ("tau", "tau"), ("rmse", "rmse")):
            table[f"{prefix}_low"], table[f"{prefix}_high"] = compute_percentile_interval(self._samples[name][:, 1:])
        r_samples = self._samples["r"][:, 1:]
        precision = np.sqrt(max(len(self._clusters) - 3, 1))
        with np.errstate(invalid="ignore", divide="ignore"):
            z = np.arctanh(table["r"])
            margin = ndtri(0.975) / precision
            p_bootstrap = (1 + (r_samples <= 0).sum(axis=1)) / (1 + np.isfinite(r_samples).sum(axis=1))
        table["ci_low"] = np.minimum(table["ci_low"], np.tanh(z - margin))
        table["ci_high"] = np.maximum(table["ci_high"], np.tanh(z + margin))
        p = np.minimum(2 * np.maximum(p_bootstrap, ndtr(-z * precision)), 1)
        return table.assign(p=p.where(table["ci_low"].notna()))

    def test_pairs(self, statistic: str) -> pd.DataFrame:
        """Test the difference in `statistic` (first minus second) for each pair of model indices, by a paired t test.

        The test uses the bootstrap's standard error, on Fisher's z for a correlation. `p_holm` is adjusted for all
        the pairs.
        """
        samples = self._samples[statistic]
        count = self._cluster_count
        testable = np.flatnonzero(np.isfinite(samples).sum(axis=1) > RESAMPLE_COUNT // 2)
        first, second = np.array(list(combinations(testable, 2)), int).reshape(-1, 2).T
        stabilized = samples if statistic == "rmse" else np.arctanh(samples.clip(-_MAX_CORRELATION, _MAX_CORRELATION))
        contrasts = (stabilized[first] - stabilized[second]).round(12)
        standard_errors = pd.DataFrame(contrasts[:, 1:].T).std().to_numpy(float) * np.sqrt(count / max(count - 1, 1))
        p = 2 * stdtr(count - 1, -np.abs(contrasts[:, 0]) / np.maximum(standard_errors, 1e-12))
        order = np.argsort(p)
        p_holm = np.empty(len(p))
        p_holm[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
        differences = samples[first] - samples[second]
        low, high = compute_percentile_interval(differences[:, 1:])
        columns = {"model": first, "rival": second, "difference": differences[:, 0], "ci_low": low, "ci_high": high}
        return pd.DataFrame(columns | {"p": p, "p_holm": p_holm})

    def _resample_mean(self, values: np.ndarray) -> np.ndarray:
        totals = self._weights @ np.bincount(self._clusters, self._row_weights * values)
        return totals / (self._weights @ np.bincount(self._clusters, self._row_weights))

    def _resample_r(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if len(x) < _MIN_CORRELATION_ROWS or not (np.ptp(x) and np.ptp(y)):
            return np.full(len(self._weights), np.nan)
        x, y = ((values - values.mean()) / values.std() for values in (x, y))
        mean_x, mean_y, xx, yy, xy = map(self._resample_mean, (x, y, x * x, y * y, x * y))
        variances = (xx - mean_x**2) * (yy - mean_y**2)
        return np.where(variances > 1e-12, (xy - mean_x * mean_y) / np.sqrt(variances), np.nan).clip(-1, 1)

    def _resample_tau(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Compute Kendall's tau-b for each bootstrap sample."""
        if len(x) > MAX_TAU_INTERVAL_ROWS:
            return np.full(len(self._weights), np.nan)
        weights = self._weights[:, self._clusters]
        signs_x = np.sign(x[:, None] - x)
        signs_y = np.sign(y[:, None] - y)
        concordance, untied_x, untied_y = (
            (weights @ pairs * weights).sum(axis=1) for pairs in (signs_x * signs_y, signs_x**2, signs_y**2)
        )
        return concordance / np.sqrt(untied_x * untied_y)


def compute_ceiling(halves: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Compute the noise ceiling of r: the square root of the Spearman-Brown split-half reliability."""
    correlations = []
    for first, second in halves:
        is_complete = ~np.isnan(first + second)
        first, second = first[is_complete], second[is_complete]
        if len(first) >= MIN_INTERVAL_CLUSTERS and np.ptp(first) and np.ptp(second):
            correlations.append(np.corrcoef(first, second)[0, 1])
    r = np.maximum(np.mean(correlations), 0) if correlations else np.nan
    return float(np.sqrt(2 * r / (1 + r)))
