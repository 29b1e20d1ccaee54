"""Ordinary least squares with an intercept, and the F test between nested fits.

Importing statsmodels takes longer than a small analysis does, so it serves as the reference in the tests.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtr

_COLLINEARITY_TOLERANCE = 1e-6  # minimum residual norm of a standardised predictor, given the preceding ones
_MIN_RELATIVE_RANGE = 1e-12  # a smaller range is rounding error


class Standardized(NamedTuple):
    """Columns with mean 0 and norm 1: values = (original - mean) / norm."""

    values: np.ndarray
    mean: np.ndarray
    norm: np.ndarray


class FTest(NamedTuple):
    """A test of the gain in R² between nested fits: F = (r2_gain / df1) / ((1 - R²) / df2)."""

    r2_gain: float
    f: float
    df1: int
    df2: int
    p: float


@dataclass(frozen=True)
class OlsFit:
    """A fitted regression: its table of coefficients, and the variance that it leaves unexplained."""

    coefficients: pd.DataFrame  # term, b, se, t, p, beta, vif
    residual_fraction: float  # 1 - R²
    sample_size: int
    residual_df: int

    @property
    def r2(self) -> float:
        """The fraction of the outcome's variance that the predictors explain."""
        return 1 - self.residual_fraction

    @property
    def adjusted_r2(self) -> float:
        """R² adjusted for the number of predictors: 1 - (1 - R²) * (n - 1) / residual_df."""
        return 1 - self.residual_fraction * (self.sample_size - 1) / self.residual_df

    def compute_f_test(self, reduced: "OlsFit | None" = None) -> FTest:
        """Test this fit against one with a subset of its predictors; by default, against the intercept alone."""
        reduced_fraction = reduced.residual_fraction if reduced else 1.0
        reduced_df = reduced.residual_df if reduced else self.sample_size - 1
        r2_gain = max(reduced_fraction - self.residual_fraction, 0)
        df1 = reduced_df - self.residual_df
        df2 = self.residual_df
        f = r2_gain / df1 / (self.residual_fraction / df2) if self.residual_fraction else np.inf
        return FTest(r2_gain, f, df1, df2, fdtrc(df1, df2, f))


def fit_ols(predictors: pd.DataFrame, outcome: np.ndarray) -> OlsFit:
    """Fit outcome = intercept + predictors @ slopes by least squares.

    The columns are standardised first, so that predictors of very different scales lose no precision. With X = QR,
    the standardised coefficients are beta = inv(R) Q'y, and the variance inflation factors are diag(inv(X'X)).
    """
    x = standardize_columns(predictors.to_numpy(float))
    y = standardize_columns(outcome)
    q, r = np.linalg.qr(x.values)
    r_inverse = np.linalg.inv(r)
    beta = r_inverse @ (q.T @ y.values)
    vif = np.sum(r_inverse**2, axis=1)
    residual_fraction = float(np.sum((y.values - x.values @ beta) ** 2))
    sample_size = len(outcome)
    residual_df = sample_size - len(beta) - 1

    slopes = beta * y.norm / x.norm
    intercept = y.mean - x.mean @ slopes
    estimates = np.append(intercept, slopes)
    leverage_at_zero = 1 / sample_size + np.sum((x.mean / x.norm @ r_inverse) ** 2)
    relative_variances = np.append(leverage_at_zero, vif / x.norm**2)
    standard_errors = y.norm * np.sqrt(residual_fraction / residual_df * relative_variances)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = estimates / standard_errors
    columns = {
        "term": ["intercept", *predictors],
        "b": estimates,
        "se": standard_errors,
        "t": t,
        "p": 2 * stdtr(residual_df, -np.abs(t)),
        "beta": np.append(np.nan, beta),
        "vif": np.append(np.nan, vif),
    }
    return OlsFit(pd.DataFrame(columns), residual_fraction, sample_size, residual_df)


def has_variance(values: np.ndarray) -> bool:
    """Return whether `values` differ by more than rounding error."""
    return bool(np.ptp(values) > _MIN_RELATIVE_RANGE * np.abs(values).max())


def find_collinear_predictor(predictors: pd.DataFrame) -> str | None:
    """Return the first predictor that is constant, or a linear combination of the preceding ones."""
    for name, values in predictors.items():
        if not has_variance(values.to_numpy()):
            return name
    standardized = standardize_columns(predictors.to_numpy(float)).values
    residual_norms = np.abs(np.diag(np.linalg.qr(standardized, mode="r")))
    collinear_names = predictors.columns[residual_norms < _COLLINEARITY_TOLERANCE]
    return collinear_names[0] if len(collinear_names) else None


def standardize_columns(values: np.ndarray) -> Standardized:
    """Centre each column of `values`, and scale it to norm 1."""
    mean = values.mean(axis=0)
    norm = np.linalg.norm(values - mean, axis=0)
    return Standardized((values - mean) / norm, mean, norm)
