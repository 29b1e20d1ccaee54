"""Shrink the estimate of a variance towards a log-normal prior. A less precise estimate is shrunk more."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from scm.stats.power import Interval

_QUANTILES = (0.5, 0.025, 0.975)  # in the order of Interval's fields
_GRID = np.linspace(-10, 10, 20_001)  # in SDs of the prior


class VariancePrior(NamedTuple):
    """The distribution of a variance over studies: log(variance) ~ N(log(median), log_sd²)."""

    median: float
    log_sd: float

    def update_with_mean_square(self, mean_square: float, noise: float, df: float) -> Interval:
        """Return the posterior median and 95% interval, given mean_square ~ (variance + noise) * chi²(df) / df."""
        variances = self.median * np.exp(self.log_sd * _GRID)
        expected = variances + noise
        log_likelihood = -df / 2 * (np.log(expected) + mean_square / expected)
        log_posterior = log_likelihood - _GRID**2 / 2
        cumulative = np.cumsum(np.exp(log_posterior - log_posterior.max()))
        quantile_indices = np.searchsorted(cumulative, np.multiply(_QUANTILES, cumulative[-1]))
        return Interval(*variances[quantile_indices])

    def update_with_interval(self, interval: Interval) -> Interval:
        """Return the posterior median and 95% interval, given an `interval` that is symmetric in log(variance)."""
        standard_error = np.log(interval.high / interval.estimate) / ndtri(0.975)
        data_weight = self.log_sd**2 / (self.log_sd**2 + standard_error**2)
        log_median = data_weight * np.log(interval.estimate) + (1 - data_weight) * np.log(self.median)
        return Interval(*np.exp(log_median + ndtri(_QUANTILES) * standard_error * np.sqrt(data_weight)))
