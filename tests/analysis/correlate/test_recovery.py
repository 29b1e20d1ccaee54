"""Synthetic experiments of the paper's size, with known effects. `pytest -rP` prints the docs' figures."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, spearmanr

from scm.analysis.correlate.characters.correlations import CorrelationAnalysis
from scm.analysis.correlate.characters.matching import match_pairs
from scm.analysis.correlate.characters.models import read_models
from scm.analysis.correlate.characters.predictors import build_base_predictors
from scm.analysis.correlate.settings import Settings
from scm.analysis.correlate.synthetic import PAPER_PAIRS, generate_model_grid, simulate_same_different
from scm.embeddings.results import compute_cosines
from scm.letters.pairs import PairMatrix, Pairs
from scm.observations.pairs import read_pair_observations
from scm.parallel import WorkerPool
from scm.stats.resampling import Resampler
from scm.stats.sampling import BlockSampler
from scm.stats.spearman import RankedRuns

CHARACTERS = PAPER_PAIRS.characters
WEIGHTS = pd.Series(
    {
        "pixel_overlap": 0.08,
        "feature_overlap": 0.06,
        "name_overlap": 0.04,
        "frequency_difference": -0.004,
        "neural": 0.1,
    }
)
EXPERIMENT_COUNT = 20


def assert_near_rate(outcomes, rate):
    """Assert that the sum of `outcomes` is in the 99.9% binomial interval for `rate`."""
    low, high = binom.interval(0.999, np.size(outcomes), rate)
    assert low <= np.sum(outcomes) <= high


@pytest.fixture(scope="module")
def synthetic_study(store_training):
    """The paper's 80 models of 10 runs, and experiments that are each generated from a different neural model."""
    similarities = generate_model_grid(CHARACTERS, 80, 10, seed=1)
    names, classes = [f"m{n}" for n in range(80)], ["randind", "neural"]
    directory = store_training(
        CHARACTERS, similarities, model=np.repeat(names, 10), model_class=np.repeat(classes, 400)
    )
    counts = pd.Series(np.arange(len(CHARACTERS)) ** 2, CHARACTERS)
    matrices = build_base_predictors(PAPER_PAIRS, counts, Settings()).matrices
    base = pd.DataFrame({name: matrix.get_values(PAPER_PAIRS) for name, matrix in matrices.items()})
    medians = np.median(PairMatrix(CHARACTERS, similarities).get_values(PAPER_PAIRS).reshape(80, 10, -1), axis=1)
    experiments = {}
    for model in range(40, 40 + EXPERIMENT_COUNT):
        effect = (base.assign(neural=medians[model]) @ WEIGHTS).to_numpy()
        experiments[names[model]] = simulate_same_different(PAPER_PAIRS, effect - effect.mean(), 47, model, repeats=0)
    return directory, experiments


def get_estimates(results, column):
    return results.regression.set_index(["regression", "term"]).loc["base + neural"][column][WEIGHTS.index]


def test_generating_model_ranks_first_and_weights_are_recovered(analyze, synthetic_study):
    directory, experiments = synthetic_study
    results = [analyze(directory, trials, subsamples=100) for trials in experiments.values()]
    assert [result.winners["neural"] for result in results] == list(experiments)
    for name, result in zip(experiments, results, strict=True):
        assert result.reliability.query("model_class == 'neural'").nlargest(1, "wins")["model"].item() == name
    ratios = pd.DataFrame([get_estimates(result, "b") / WEIGHTS for result in results])
    print("Mean b over the true weight, with the paper's cleaning:", ratios.mean().round(2).to_dict())
    assert ratios.mean().between(0.8, 1.1).all()  # trimming a skewed tail shrinks every effect


def test_weights_are_unbiased_without_outlier_removal(analyze, synthetic_study):
    directory, experiments = synthetic_study
    results = [analyze(directory, trials, subsamples=0, outlier_sd=0) for trials in experiments.values()]
    b, se = (pd.DataFrame([get_estimates(result, column) for result in results]) for column in ("b", "se"))
    z = (b - WEIGHTS) / se.to_numpy()
    covered = z.abs().to_numpy() < 1.96
    print("Mean b over the true weight:", (b / WEIGHTS).mean().round(2).to_dict())
    print(f"95% intervals that contain the true weight: {covered.sum()} of {covered.size}")
    assert (z.mean().abs() < 3.5 / EXPERIMENT_COUNT**0.5).all()
    assert_near_rate(covered, 0.95)


def test_false_positive_rate_is_nominal(store_training):
    tables = []
    for seed in range(10):
        rng = np.random.default_rng([seed, 1])
        # On both sides characters have main effects, which inflate the parametric test's false-positive rate.
        character_effects = rng.normal(0, 0.02, len(CHARACTERS))
        effect = character_effects[PAPER_PAIRS.first] + character_effects[PAPER_PAIRS.second]
        unrelated = compute_cosines(rng.normal(0.5, 1, (200, len(CHARACTERS), 20)))
        directory = store_training(CHARACTERS, unrelated, model=range(200), model_class=np.arange(200) // 4)
        trials = simulate_same_different(PAPER_PAIRS, effect, 47, seed, repeats=0)
        # The correlations alone: the regression would add the winners of all 50 classes.
        settings, grid = Settings(permutations=1999, bootstraps=0), read_models(directory)
        rows = read_pair_observations(trials, settings, None).normalize_by_participant().measured_rows
        data, sampler = match_pairs(rows, grid, "trials"), BlockSampler(seed, WorkerPool(1))
        tables.append(CorrelationAnalysis(grid, data, settings, sampler).tabulate_models())
    models = pd.concat(tables, keys=range(10), names=["experiment", "row"])
    uncorrected, parametric = models["p_permutation"] <= 0.05, models["p"] <= 0.05
    families = models.groupby(["experiment", "model_class"])["significant"].any()
    print(f"Rejected at .05: {uncorrected.mean():.1%}; corrected {families.mean():.1%}; p {parametric.mean():.1%}")
    assert_near_rate(uncorrected, 0.05)
    assert_near_rate(families, 0.05)
    assert parametric.mean() > 0.2


def test_interval_over_characters_covers_the_population_rho():
    rng, population = np.random.default_rng(1), [chr(code) for code in range(0x100, 0x100 + 600)]
    vectors = rng.normal(0.5, 1, (600, 20))
    model_pair = PairMatrix(
        population, compute_cosines(np.array([vectors, vectors + rng.normal(0, 1.5, vectors.shape)]))
    )
    population_rho = spearmanr(*model_pair.get_values(Pairs.from_characters(population))).statistic
    covered = []
    for seed in range(300):
        pairs = Pairs.from_characters(sorted(rng.choice(population, 34, replace=False)))
        model, times = model_pair.get_values(pairs)
        resampling = Resampler(RankedRuns(model[None]), np.zeros(1, int), BlockSampler(seed, WorkerPool(1)))
        interval = resampling.bootstrap_characters(pairs, times, 256)
        low = interval.low[0]
        high = interval.high[0]
        covered.append(low <= population_rho <= high)
    print(f"95% intervals that contain rho = {population_rho:.2f}: {sum(covered)} of {len(covered)}")
    assert 0.92 < np.mean(covered) < 1
