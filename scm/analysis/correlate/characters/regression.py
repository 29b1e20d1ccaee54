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
from scm.stats.mrqap import Hypothesis, compute_mrqap_p
from scm.stats.regression import OlsFit, find_collinear_predictor, fit_ols
from scm.stats.sampling import BlockSampler

log = logging.getLogger(__name__)

BASE = "base"

Terms = tuple[str, ...]


class RegressionTables(NamedTuple):
    """The regressions' results: a row per coefficient, per fit, and per comparison of nested fits."""

    coefficients: pd.DataFrame
    fits: pd.DataFrame
    comparisons: pd.DataFrame


class _NestedTest(NamedTuple):
    """The test of the regression on `full` against the one on `reduced`."""

    full: Terms
    reduced: Terms

    @property
    def tested_terms(self) -> Terms:
        return _subtract_terms(self.full, self.reduced)


_NO_TEST = _NestedTest((), ())  # for an intercept


class _TestRow(NamedTuple):
    """A row of a table, and the test that it reports."""

    values: dict[str, object]
    test: _NestedTest


class _TableRows(NamedTuple):
    """The rows of each of `RegressionTables`, with only their parametric tests."""

    coefficients: list[_TestRow]
    fits: list[_TestRow]
    comparisons: list[_TestRow]


def run_regressions(
    pairs: Pairs,
    times: np.ndarray,
    predictors: Mapping[str, PairMatrix],
    class_sizes: Mapping[str, int],
    settings: Settings,
    sampler: BlockSampler,
) -> RegressionTables:
    """Regress `times` on the base predictors, then with each winner, and then with all winners.

    `class_sizes` has, for each predictor that is a winner, the number of models that it was selected from.

    Pairs that lack a predictor are excluded.
    """
    design = pd.DataFrame({name: matrix.get_values(pairs) for name, matrix in predictors.items()})
    is_complete = design.notna().all(axis=1).to_numpy()
    design = design[is_complete]
    times = times[is_complete]
    if len(times) <= len(predictors) + 1:
        log.warning("No regression: %d pairs are too few for %d predictors.", len(times), len(predictors))
        return RegressionTables(pd.DataFrame(), pd.DataFrame(), pd.DataFrame())
    if name := find_collinear_predictor(design):
        raise InputError(
            f"The regression predictor {name} is constant, or collinear with the other predictors. "
            f"Remove one, with {format_setting('without', 'NAME')} if it is built in."
        )
    rows = _fit_regressions(design, times, tuple(class_sizes))

    all_rows = [*rows.coefficients, *rows.fits, *rows.comparisons]
    tests = list(dict.fromkeys(row.test for row in all_rows if row.test != _NO_TEST))  # rows can share a test
    p_values = {}
    if settings.permutations:
        pairs = pairs.select(is_complete)
        matrices = np.array([matrix.reindex(pairs.characters).values for matrix in predictors.values()])
        get_indices = design.columns.get_indexer
        hypotheses = [Hypothesis(get_indices(test.reduced), get_indices(test.tested_terms)) for test in tests]
        p = compute_mrqap_p(matrices, pairs, times, hypotheses, settings.permutations, sampler)
        p_values = dict(zip(tests, p, strict=True))
    return RegressionTables(*(_build_table(table_rows, p_values, class_sizes, settings) for table_rows in rows))


def _build_table(
    rows: Sequence[_TestRow], p_values: Mapping[_NestedTest, float], class_sizes: Mapping[str, int], settings: Settings
) -> pd.DataFrame:
    """Return `rows` with the columns of their permutation tests.

    The winners were selected on the same times, so p has Bonferroni's correction for the number of candidates.
    """
    p = np.array([p_values.get(row.test, np.nan) for row in rows])
    candidate_counts = np.array([_count_candidates(row.test, class_sizes) for row in rows], float)
    min_corrected_p = candidate_counts / (1 + settings.permutations)
    significance = tabulate_significance(p, p * candidate_counts, settings, min_corrected_p)
    return pd.DataFrame([row.values for row in rows]).join(significance)


def _count_candidates(test: _NestedTest, class_sizes: Mapping[str, int]) -> int:
    """Return the number of combinations of models from which the tested terms were selected."""
    return prod(class_sizes.get(term, 1) for term in test.tested_terms)


def _fit_regressions(design: pd.DataFrame, times: np.ndarray, winners: Terms) -> _TableRows:
    """Fit the base regression and its extensions, and compare each with those that are nested in it."""
    base = _subtract_terms(tuple(design), winners)
    additions = [(), *((winner,) for winner in winners), winners]
    names = {base + added: " + ".join((BASE, *added)) for added in additions if base + added}
    fits = {terms: fit_ols(design[list(terms)], times) for terms in names}

    rows = _TableRows([], [], [])
    for terms, fit in fits.items():
        rows.coefficients.extend(_list_coefficient_rows(names[terms], terms, fit))
        rows.fits.append(_build_fit_row(names[terms], terms, fit))
        for reduced_terms, reduced_fit in fits.items():
            if set(reduced_terms) < set(terms):
                f_test = fit.compute_f_test(reduced_fit)
                values = {"regression": names[terms], "against": names[reduced_terms], **f_test._asdict()}
                rows.comparisons.append(_TestRow(values, _NestedTest(terms, reduced_terms)))
    return rows


def _list_coefficient_rows(name: str, terms: Terms, fit: OlsFit) -> list[_TestRow]:
    """Return a row for the intercept, and one for each slope, which is tested against the fit without its term."""
    intercept, *slopes = fit.coefficients.to_dict("records")
    rows = [_TestRow({"regression": name, **intercept}, _NO_TEST)]
    for slope in slopes:
        other_terms = _subtract_terms(terms, (slope["term"],))
        rows.append(_TestRow({"regression": name, **slope}, _NestedTest(terms, other_terms)))
    return rows


def _build_fit_row(name: str, terms: Terms, fit: OlsFit) -> _TestRow:
    """Return the row that tests the whole regression against the intercept alone."""
    f_test = fit.compute_f_test()
    values: dict[str, object] = {
        "regression": name,
        "n_pairs": fit.sample_size,
        "r2": f_test.r2_gain,
        "adjusted_r2": fit.adjusted_r2,
        "f": f_test.f,
        "df1": f_test.df1,
        "df2": f_test.df2,
        "p": f_test.p,
    }
    return _TestRow(values, _NestedTest(terms, reduced=()))


def _subtract_terms(terms: Terms, excluded: Terms) -> Terms:
    return tuple(term for term in terms if term not in excluded)
