"""Permutation tests for a regression on pairs: MRQAP by double semi-partialling (Dekker et al., 2007).

The tested predictors are residualised on the covariates, the residuals' character labels are permuted, and the
outcome is regressed on them and the covariates. The statistic, the gain in R², is monotone in F.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scm.stats.permutation import compute_permutation_p
from scm.stats.regression import standardize_columns
from scm.stats.sampling import BlockSampler, PairIndex

_CHUNK_VALUES = 200_000  # permuted values held at once: few enough to fit in the CPU cache
_RIDGE = 1e-12  # a permuted predictor can coincide with a covariate


class Hypothesis(NamedTuple):
    """The null hypothesis that the `tested` predictors add nothing to the `covariates`. Both are predictor indices."""

    covariates: Sequence[int]
    tested: Sequence[int]


class _Subspaces(NamedTuple):
    """A hypothesis in the coordinates of the predictors' orthonormal basis. Each column is a vector."""

    tested: np.ndarray  # the residualised tested predictors, in the basis
    covariates: np.ndarray  # the covariates and the intercept, in (basis, outcome, intercept)
    residual: np.ndarray  # the residualised outcome, in (basis, outcome, intercept)


def compute_mrqap_p(
    predictors: np.ndarray,
    pairs: PairIndex,
    outcome: np.ndarray,
    hypotheses: Sequence[Hypothesis],
    permutation_count: int,
    sampler: BlockSampler,
) -> np.ndarray:
    """Return the permutation p of each hypothesis.

    `predictors` is predictors x characters x characters, and `outcome` has a value for each of `pairs`. A
    permutation can map any pair into the sample, so `predictors` should also cover the pairs that have no outcome.
    """
    predictor_count = len(predictors)
    label_count = len(pairs.characters)

    # Every residual is a linear combination of the predictors, so one permuted orthonormal basis serves all tests.
    x = standardize_columns(predictors[:, pairs.first, pairs.second].T)
    basis, loadings = np.linalg.qr(x.values)
    standardized_cells = (_impute_additively(predictors).T - x.mean) / x.norm
    basis_by_cell = standardized_cells.reshape(-1, predictor_count) @ np.linalg.inv(loadings)

    y = standardize_columns(outcome).values
    intercept = np.full(len(y), len(y) ** -0.5)
    unpermuted_columns = np.column_stack([basis, y, intercept])
    subspaces = [_split_basis(loadings, basis.T @ y, hypothesis) for hypothesis in hypotheses]

    def compute_moments(permutations: np.ndarray) -> np.ndarray:
        """Return the products of each permuted basis with itself, and then with the unpermuted columns."""
        cell_indices = permutations[:, pairs.first] * label_count + permutations[:, pairs.second]
        permuted = basis_by_cell.take(cell_indices, axis=0)
        return np.concatenate([permuted.mT @ permuted, permuted.mT @ unpermuted_columns], axis=2)

    def compute_statistics(permutations: np.ndarray) -> np.ndarray:
        chunk_count = 1 + len(permutations) * basis.size // _CHUNK_VALUES
        moments = np.concatenate([compute_moments(chunk) for chunk in np.array_split(permutations, chunk_count)])
        gram, cross_products = np.split(moments, [predictor_count], axis=2)
        gains = [_compute_r2_gain(gram, cross_products, hypothesis) for hypothesis in subspaces]
        return np.array([gains])

    return compute_permutation_p(compute_statistics, label_count, permutation_count, sampler)[0]


def _compute_r2_gain(gram: np.ndarray, cross_products: np.ndarray, subspaces: _Subspaces) -> np.ndarray:
    """Return each permutation's gain in R²: c' inv(V) c.

    c is the covariance of the tested predictors with the residualised outcome, and V is their covariance matrix
    after the covariates are partialled out.
    """
    tested = subspaces.tested
    projection = tested.T @ cross_products @ subspaces.covariates
    covariance = tested.T @ cross_products @ subspaces.residual
    variance = tested.T @ gram @ tested - projection @ projection.mT + _RIDGE * np.eye(tested.shape[1])
    return (covariance.mT @ np.linalg.solve(variance, covariance))[:, 0, 0]


def _split_basis(loadings: np.ndarray, outcome_loadings: np.ndarray, hypothesis: Hypothesis) -> _Subspaces:
    """Split the basis into the span of the covariates, and what the tested predictors add to it."""
    axes = np.linalg.qr(loadings[:, [*hypothesis.covariates, *hypothesis.tested]]).Q
    covariate_axes, tested_axes = np.split(axes, [len(hypothesis.covariates)], axis=1)
    with_intercept = np.pad(covariate_axes, ((0, 2), (0, 1)))
    with_intercept[-1, -1] = 1
    residual = np.append(-covariate_axes @ (covariate_axes.T @ outcome_loadings), [1, 0])
    return _Subspaces(tested_axes, with_intercept, residual[:, None])


def _impute_additively(predictors: np.ndarray) -> np.ndarray:
    """Fill missing pairs from their characters' means, which preserves the dependence of overlapping pairs."""
    is_known = ~np.isnan(predictors).any(axis=0) & ~np.eye(predictors.shape[1], dtype=bool)
    grand_mean = predictors[:, is_known].mean(axis=1)[:, None, None]
    effects = np.where(is_known, predictors - grand_mean, 0).sum(axis=2) / is_known.sum(axis=1)
    return np.where(is_known, predictors, grand_mean + effects[:, :, None] + effects[:, None, :])
