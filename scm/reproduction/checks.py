"""Tolerances between reproduced and published results. docs/reproduce.md explains each tolerance."""

import numpy as np
import pandas as pd

ROW_TOLERANCE = 6  # cycles, added to the effect's 95% margin
NEIGHBOURHOOD_ROWS = (1, 2, 4, 8, 23, 24, 25, 26)  # depend on neighbourhoods that the paper does not describe
NEIGHBOURHOOD_ROW_TOLERANCE = 12
MAX_TABLE4_RMSE = 4.2
MIN_HUMAN_CORRELATION = 0.93
MAX_TABLE5_RMSE = 6.5
MAX_IA_RMSE = 8.0
MATCH_TOLERANCE = 0.005
MIN_NEIGHBOUR_CORRELATION = 0.8
MIN_TAU = 0.6


def compute_rmse(actual: pd.Series, published: pd.Series) -> float:
    """Compute the RMSE over the rows where `published` is not NaN; NaN if `actual` lacks one of them."""
    return float(np.sqrt(((actual - published)[published.notna()].to_numpy() ** 2).mean()))


def compute_row_tolerances(table4: pd.DataFrame) -> pd.Series:
    """Compute how far each effect may be from the paper's: a fixed tolerance plus its own 95% margin."""
    base_tolerances = np.where(table4["row"].isin(NEIGHBOURHOOD_ROWS), NEIGHBOURHOOD_ROW_TOLERANCE, ROW_TOLERANCE)
    return base_tolerances + (table4["ci_high"] - table4["effect"]).fillna(0)


def find_table4_failures(table4: pd.DataFrame, is_complete: bool) -> list[str]:
    """Describe each row outside its tolerance, and, if `table4` `is_complete`, each overall score that is."""
    failures = [
        f"Table 4, row {row.row} (Simulation {row.simulation}, {row.label}): the effect is {row.effect:.1f} cycles; "
        f"expected {row.paper_effect} ± {row.tolerance:.1f}."
        for row in table4[~table4["holds"]].itertuples()
    ]
    if not is_complete:
        return failures
    # The comparisons are negated so that NaN fails.
    error = compute_rmse(table4["effect"], table4["paper_effect"])
    if not error <= MAX_TABLE4_RMSE:
        failures.append(f"Table 4: the RMSE against `paper_effect` is {error:.2f}; the maximum is {MAX_TABLE4_RMSE}.")
    r = compute_correlation(table4["effect"], table4["human_effect"])
    if not r >= MIN_HUMAN_CORRELATION:
        failures.append(f"Table 4: r with `human_effect` is {r:.3f}; the minimum is {MIN_HUMAN_CORRELATION}.")
    return failures


def compute_correlation(actual: pd.Series, reference: pd.Series) -> float:
    """Compute Pearson's r over the complete pairs; NaN if either series is constant."""
    has_variance = actual.nunique() > 1 and reference[actual.notna()].nunique() > 1
    return float(actual.corr(reference)) if has_variance else np.nan


def get_model_tolerance(model: str) -> float:
    """Return the largest accepted RMSE, in cycles, between `model` and its column of Table 5."""
    return MAX_IA_RMSE if model == "ia" else MAX_TABLE5_RMSE


def find_benchmark_failures(
    models: pd.DataFrame, table2: pd.DataFrame, benchmarks: pd.DataFrame, nonword_n: pd.DataFrame, tau: float
) -> list[str]:
    """Describe each result outside its tolerance in Tables 2 and 5, the unprimed benchmarks and Form Priming."""
    failures = [
        f"Table 5, {row.model}: the RMSE against the published effects is {row.rmse:.2f}; "
        f"the maximum is {row.tolerance}."
        for row in models.itertuples()
        if not row.holds
    ]
    failures += [
        f"Table 2, {row.stimulus}-{row.template}: the match without and with end-letter marking is "
        f"{row.without_ends:.3f} and {row.with_ends:.3f}; "
        f"expected {row.paper_without_ends:.2f} and {row.paper_with_ends:.2f} ± {MATCH_TOLERANCE}."
        for row in table2.itertuples()
        if not row.holds
    ]
    failures += [
        f"Unprimed, {row.benchmark}: the effect of {row.effect:.1f} cycles "
        f"(95% CI {row.ci_low:.1f} to {row.ci_high:.1f}) does not meet the benchmark's criterion."
        for row in benchmarks.itertuples()
        if not row.holds
    ]
    if not (r := compute_correlation(nonword_n["latency"], nonword_n["neighbours"])) >= MIN_NEIGHBOUR_CORRELATION:
        failures.append(
            f"Figure 7: r of `latency` with `neighbours` is {r:.3f}; the minimum is {MIN_NEIGHBOUR_CORRELATION}."
        )
    if not tau >= MIN_TAU:
        failures.append(f"Form Priming Project: tau with `human_rank` is {tau:.2f}; the minimum is {MIN_TAU}.")
    return failures
