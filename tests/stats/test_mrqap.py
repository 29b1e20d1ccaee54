"""MRQAP against a naive implementation, and its error rates on synthetic data (`pytest -m slow -rP`)."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.spatial.distance import squareform

from scm.letters.pairs import Pairs
from scm.parallel import WorkerPool
from scm.stats.mrqap import Hypothesis, compute_mrqap_p
from scm.stats.regression import fit_ols
from scm.stats.sampling import BlockSampler, draw_permutations


def draw_matrices(rng, count, size):
    """Symmetric, with a main effect of each character."""
    effects = rng.normal(0, 0.7, (count, size, 1))
    noise = np.array([squareform(row) for row in rng.normal(size=(count, size * (size - 1) // 2))])
    return effects + effects.mT + noise


@pytest.mark.parametrize("missing_fraction", [0, 0.3])
@pytest.mark.parametrize(("covariates", "tested"), [([0, 1], [2]), ([1], [0, 2]), ([], [0, 1, 2]), ([2], [0])])
def test_p_equals_naive_double_semi_partialling(covariates, tested, missing_fraction):
    rng, sampler = np.random.default_rng(1), BlockSampler(1, WorkerPool(1))
    *predictors, outcome = draw_matrices(rng, 4, 9)
    predictors = np.array(predictors) * [[[1]], [[1e4]], [[1e-3]]] + predictors[0] / 2e3 + 5
    pairs = Pairs.from_characters(list("ABCDEFGHI")).select(rng.random(36) >= missing_fraction)
    y = outcome[pairs.first, pairs.second]
    design = np.dstack([np.ones((9, 9)), *predictors[covariates]])
    z = design[pairs.first, pairs.second]
    residuals = [x - design @ sm.OLS(x[pairs.first, pairs.second], z).fit().params for x in predictors[tested]]

    def compute_f(labels):
        permuted = [residual[labels[pairs.first], labels[pairs.second]] for residual in residuals]
        return sm.OLS(y, np.column_stack([z, *permuted])).fit().compare_f_test(sm.OLS(y, z).fit())[0]

    permutations = next(sampler.map_blocks("Permutations", 99, lambda rng, size: draw_permutations(rng, size, 9)))
    expected = (1 + np.sum(np.array(list(map(compute_f, permutations))) >= compute_f(np.arange(9)))) / 100
    assert 0.01 < expected < 1  # not at either bound
    assert compute_mrqap_p(predictors, pairs, y, [Hypothesis(covariates, tested)], 99, sampler) == pytest.approx(
        [expected]
    )


@pytest.mark.slow
@pytest.mark.parametrize("design", ["complete", "skewed", "half the times", "half the predictor", "two sets"])
def test_false_positive_rate_is_nominal(design):
    """The outcome depends on two covariates, which correlate with the tested predictor."""
    p_values = []
    for seed in range(2000):
        rng = np.random.default_rng(seed)
        matrices = draw_matrices(rng, 4, 34)
        first, second, tested, error = np.exp(matrices / 2) if design == "skewed" else matrices
        predictors, outcome = np.array([first, second, tested + first + second / 2]), first + second + error
        pairs = Pairs.from_characters(list(map(str, range(34))))
        if design.startswith("half"):
            is_sampled = rng.random(len(pairs)) < 0.5
        else:
            is_sampled = ((pairs.first < 24) & (pairs.second >= 24)) | (design != "two sets")
        if design in ("half the predictor", "two sets"):
            predictors[2, ~squareform(is_sampled)] = np.nan
        pairs = pairs.select(is_sampled)
        y, sampler = outcome[pairs.first, pairs.second], BlockSampler(seed, WorkerPool(1))
        fit = fit_ols(pd.DataFrame(predictors[:, pairs.first, pairs.second].T), y)
        (permutation_p,) = compute_mrqap_p(predictors, pairs, y, [Hypothesis([0, 1], [2])], 99, sampler)
        p_values.append([permutation_p, fit.coefficients["p"][3]])
    permutation_rate, parametric_rate = np.mean(np.array(p_values) <= 0.05, axis=0)
    print(f"{design}: rejected at .05 by permutation {permutation_rate:.1%}, parametric {parametric_rate:.1%}")
    assert 0.01 < permutation_rate < 0.066  # the upper limit of 99.9% of binomial counts
    assert parametric_rate > 0.15
