"""The paper's analysis from end to end: read, match, correlate, regress."""

import numpy as np
import pandas as pd

from scm.analysis.correlate.characters.correlations import CorrelationAnalysis
from scm.analysis.correlate.characters.matching import match_pairs
from scm.analysis.correlate.characters.models import MATRIX_CLASS, ModelSource, read_models
from scm.analysis.correlate.characters.predictors import build_base_predictors
from scm.analysis.correlate.characters.regression import run_regressions
from scm.analysis.correlate.results import CharacterResults
from scm.analysis.correlate.settings import Settings
from scm.errors import InputError
from scm.io.tables import TableSource
from scm.observations.pairs import read_pair_observations
from scm.parallel import WorkerPool
from scm.stats.sampling import BlockSampler


def correlate_characters(model: ModelSource, rts: TableSource, settings: Settings) -> CharacterResults:
    """Correlate the similarities in `model` with the times in `rts`, and add each class's best to a regression."""
    models = read_models(model, settings.model_values)
    observations = read_pair_observations(rts, settings, settings.characters)
    are_trials = observations.kind == "trials"
    is_normalized = are_trials and settings.normalise is not False
    if is_normalized:
        observations = observations.normalize_by_participant()
    data = match_pairs(observations.measured_rows, models, observations.source)
    base_predictors = build_base_predictors(data.pairs, models.counts, settings)

    sampler = BlockSampler(settings.seed, WorkerPool(settings.jobs))
    analysis = CorrelationAnalysis(models, data, settings, sampler)
    reliability = analysis.compute_reliability()
    correlations = analysis.tabulate_models()

    # In the regression, a class's winner has the name of its class.
    terms = correlations["model_class"].replace(MATRIX_CLASS, "model")
    winner_names = correlations["model"][correlations["winner"]]
    winners = winner_names.groupby(terms, sort=False).first().to_dict()
    if name_collisions := winners.keys() & base_predictors.matrices.keys():
        raise InputError(f"A predictor cannot be called {name_collisions.pop()}, the model's term. Rename it.")
    predictors = base_predictors.matrices | {term: models.compute_median(name) for term, name in winners.items()}
    class_sizes = {term: int((terms == term).sum()) for term in winners}
    regressions = run_regressions(data.pairs, data.means, predictors, class_sizes, settings, sampler)

    sources = base_predictors.sources | {term: f"The model {name}" for term, name in winners.items()}
    participant_counts = (~np.isnan(data.times)).sum(axis=0) if are_trials else np.nan
    pairs = data.pairs.to_frame().assign(rt=data.means, n_participants=participant_counts)
    predictor_values = pd.DataFrame({name: matrix.get_values(data.pairs) for name, matrix in predictors.items()})
    return CharacterResults(
        correlations=correlations,
        cleaning=observations.cleaning,
        reading=observations.reading,
        missing=data.missing,
        runs=analysis.tabulate_runs(),
        reliability=reliability,
        pairs=pairs.join(predictor_values),
        predictors=pd.DataFrame(sources.items(), columns=["predictor", "source"]),
        regression=regressions.coefficients,
        regression_fits=regressions.fits,
        regression_comparisons=regressions.comparisons,
        winners=winners,
        participants=len(data.times) if are_trials else 0,
        normalized=is_normalized,
        columns=observations.columns,
        settings=settings,
        inputs=[*models.paths, *observations.inputs, *base_predictors.paths],
    )
