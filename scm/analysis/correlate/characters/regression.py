"""The paper's regressions: the base predictors alone, then with each class's winner added."""

import logging
from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.analysis.correlate.characters.significance import tabulate_significance
from scm.analysis.correlate.settings import Settings
from scm.errors import InputError
from scm.letters.pairs import PairMatrix, Pairs
from scm.remedies import format_setting
from scm.stats.mrqap import compute_mrqap_p
from scm.stats.regression import find_collinear_predictor, fit_ols
from scm.stats.sampling import BlockSampler

log = logging.getLogger(__name__)

BASE = "base"

Terms = tuple[str, ...]


class RegressionTables(NamedTuple):
    coefficients: pd.DataFrame
    fits: pd.DataFrame
    comparisons: pd.DataFrame


class _TestRow(NamedTuple):
    """A row of a table, which tests the regression on `full` against the one on `reduced`."""

    values: dict[str, object]
    full: Terms
    reduced: Terms


def run_regressions(
    pairs: Pairs,
    times: np.ndarray,
    predictors: Mapping[str, PairMatrix],
    class_sizes: Mapping[str, int],
    settings: Settings,
    sampler: BlockSampler,
) -> RegressionTables:
    """`class_sizes` has, for each predictor that is a winner, the number of models that it was selected from.

    Pairs that lack a predictor are excluded.
    """
    design = pd.DataFrame({name: matrix.get_values(pairs) for name, matrix in predictors.items()})
    is_complete = design.notna().all(axis=1).to_numpy()
    design, times = design[is_complete], times[is_complete]
    if len(times) <= len(predictors) + 1:
        log.warning("No regression: %d pairs are too few for %d predictors.", len(times), len(predictors))
        return RegressionTables(pd.DataFrame(), pd.DataFrame(), pd.DataFrame())
    if name := find_collinear_predictor(design):
        raise InputError(
            f"The regression predictor {name} is constant, or collinear with the other predictors. "
            f"Remove one, with {format_setting('without', 'NAME')} if it is built in."
        )
    tables = _fit_regressions(design, times, tuple(class_sizes))

    # Several rows test the same hypothesis. The intercept's row tests none.
    hypotheses = list(dict.fromkeys((row.full, row.reduced) for rows in tables for row in rows if row.full))
    p_values = dict.fromkeys(hypotheses, np.nan)
    if settings.permutations:
        pairs = pairs.select(is_complete)
        matrices = np.array([matrix.reindex(pairs.characters).values for matrix in predictors.values()])
        get_indices = design.columns.get_indexer
        indices = [(get_indices(reduced), get_indices(_subtract_terms(full, reduced))) for full, reduced in hypotheses]
        p = compute_mrqap_p(matrices, pairs, times, indices, settings.permutations, sampler)
        p_values = dict(zip(hypotheses, p, strict=True))

    def build_table(rows: Sequence[_TestRow]) -> pd.DataFrame:
        p = np.array([p_values.get((row.full, row.reduced), np.nan) for row in rows])
        # Bonferroni's correction, because the winners were selected on the same times.
        factors = np.array(
            [prod(class_sizes.get(term, 1) for term in _subtract_terms(*row[1:])) for row in rows], float
        )
        tests = tabulate_significance(p, p * factors, settings, factors / (1 + settings.permutations))
        return pd.DataFrame([row.values for row in rows]).join(tests)

    return RegressionTables(*map(build_table, tables))


def _fit_regressions(design: pd.DataFrame, times: np.ndarray, winners: Terms) -> list[list[_TestRow]]:
    """The rows of each of `RegressionTables`, with their parametric tests."""
    base = _subtract_terms(tuple(design), winners)
    additions = [(), *((winner,) for winner in winners), winners]
    names = {base + added: " + ".join((BASE, *added)) for added in additions if base + added}
    fits = {terms: fit_ols(design[list(terms)], times) for terms in names}
    coefficients, summaries, comparisons = [], [], []
    for terms, fit in fits.items():
        label = {"regression": names[terms]}
        intercept, *slopes = fit.coefficients.to_dict("records")
        coefficients.append(_TestRow(label | intercept, (), ()))
        coefficients += [_TestRow(label | slope, terms, _subtract_terms(terms, (slope["term"],))) for slope in slopes]
        f_test = fit.compute_f_test()._asdict()
        summary = {"n_pairs": fit.sample_size, "r2": f_test.pop("r2_gain"), "adjusted_r2": fit.adjusted_r2}
        summaries.append(_TestRow(label | summary | f_test, terms, ()))
        comparisons += [
            _TestRow(label | {"against": names[reduced]} | fit.compute_f_test(fits[reduced])._asdict(), terms, reduced)
            for reduced in fits
            if set(reduced) < set(terms)
        ]
    return [coefficients, summaries, comparisons]


def _subtract_terms(terms: Terms, excluded: Terms) -> Terms:
    return tuple(term for term in terms if term not in excluded)
