"""Agreement statistics of predicted and observed values, at one level of analysis."""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtri

from scm.analysis.correlate.words.predictions import CELL
from scm.stats.agreement import compute_scores
from scm.stats.ceiling import compute_noise_ceiling
from scm.stats.ranks import compute_centred_ranks
from scm.stats.regression import find_collinear_predictor, fit_ols, has_variance
from scm.stats.spearman import MIN_SAMPLE_SIZE, compute_correlation_p, compute_spearman
from scm.stats.summaries import compute_nanmean

COLUMNS = [
    *("model", "level", "lexicality", "n_pairs", "rho", "p", "r", "r_ci_low", "r_ci_high", "r_p", "r2"),
    *("frequency_n", "frequency_r2", "combined_r2", "r2_gain", "gain_p"),
    *("participant_rho", "ceiling_low", "ceiling_high", "baseline_r2"),
]
_MAX_EXACT_COUNT = 8  # 40,320 permutations


def compute_agreement(predicted: np.ndarray, observed: np.ndarray) -> dict[str, float]:
    """Return the correlation statistics, or {} if the correlation is undefined."""
    count = len(predicted)
    if count < MIN_SAMPLE_SIZE or not (has_variance(predicted) and has_variance(observed)):
        return {}
    rho = compute_spearman(predicted, observed)
    r = compute_scores(predicted, observed).r
    # Student's t gives 0 for a perfect correlation, but 2 of the n! permutations give one.
    min_p = 2 * math.exp(-math.lgamma(count + 1))
    p = _compute_exact_p(predicted, observed) if count <= _MAX_EXACT_COUNT else compute_correlation_p(rho, count)
    is_perfect = abs(r) > 1 - 1e-12
    r_p = min_p if is_perfect else compute_correlation_p(r, count)
    # A prediction in the wrong direction explains no variance.
    statistics = {"n_pairs": count, "rho": rho, "p": max(p, min_p), "r": r, "r_p": r_p, "r2": max(r, 0) ** 2}
    if count > 3 and not is_perfect:  # Fisher's interval
        low, high = np.tanh(np.arctanh(r) + ndtri([0.025, 0.975]) / np.sqrt(count - 3))
        statistics |= {"r_ci_low": low, "r_ci_high": high}
    return statistics


def _compute_exact_p(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return the fraction of all permutations of `observed` whose |rho| is at least the observed |rho|."""
    from scipy.stats import permutation_test

    predicted_ranks, observed_ranks = compute_centred_ranks(np.array([predicted, observed], float))
    test = permutation_test(
        [observed_ranks],
        lambda ranks, axis: np.abs(ranks @ predicted_ranks),
        permutation_type="pairings",
        n_resamples=np.inf,
        alternative="greater",
    )
    return float(test.pvalue)


def compute_gain_over_frequency(items: pd.DataFrame) -> dict[str, float]:
    """Compute the variance that latency explains beyond log frequency (a model input) and the condition means."""
    items_with_zipf = items.dropna(subset="zipf")  # the model may respond Yes to a word outside its lexicon
    times = items_with_zipf["rt"].to_numpy()
    if len(items_with_zipf) <= 3 or not (has_variance(times) and has_variance(items_with_zipf["zipf"].to_numpy())):
        return {}
    statistics = {"frequency_n": len(items_with_zipf), "frequency_r2": fit_ols(items_with_zipf[["zipf"]], times).r2}
    cells = items_with_zipf.groupby(CELL).ngroup()
    if len(items_with_zipf) <= cells.max() + 3:
        return statistics
    predictors = pd.get_dummies(cells, drop_first=True, dtype=float).join(items_with_zipf[["zipf", "latency"]])
    if find_collinear_predictor(predictors) is not None:
        return statistics
    baseline = fit_ols(predictors.drop(columns="latency"), times)
    combined = fit_ols(predictors, times)
    if combined.coefficients.set_index("term").loc["latency", "b"] < 0:  # a reversed prediction is no gain
        combined_fit = {"combined_r2": baseline.r2, "r2_gain": 0.0, "gain_p": 1.0}
        return statistics | {"baseline_r2": baseline.r2} | combined_fit
    test = combined.compute_f_test(baseline)
    fits = {"baseline_r2": baseline.r2, "combined_r2": combined.r2}
    return statistics | fits | {"r2_gain": test.r2_gain, "gain_p": test.p}


def compute_participant_agreement(predicted: np.ndarray, times: np.ndarray) -> dict[str, float]:
    """Compute the mean correlation with one participant, and its ceiling. `times` is participants x items."""
    if len(times) < 2:
        return {}
    correlations = np.array([[compute_spearman(predicted, participant_times)] for participant_times in times])
    low, high = compute_noise_ceiling(times)
    return {"participant_rho": compute_nanmean(correlations)[0], "ceiling_low": low, "ceiling_high": high}
