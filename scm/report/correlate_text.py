"""The results of `scm correlate` as sentences for a Results section."""

from collections.abc import Iterator

import pandas as pd

from scm.analysis.correlate.characters.regression import BASE
from scm.analysis.correlate.results import CharacterResults, Results
from scm.errors import format_list

# Section titles.
CORRELATIONS = "Correlations"
RELIABILITY = "Reliability"
REGRESSION = "Multiple regression"
CLASS_LABELS = {"randind": "Vector accumulation", "neural": "Neural embedding"}

_ALPHA = 0.05
_MIN_POINTS_FOR_VARIANCE = 10  # with fewer, an unrelated predictor's expected R², 1 / (n - 1), exceeds .11
_THREE_DECIMAL_COLUMNS = """rho participant_rho ceiling_low ceiling_high ci_low ci_high beta r r2 adjusted_r2 r2_gain
    frequency_r2 combined_r2 r_ci_low r_ci_high"""
FORMATS = {
    **dict.fromkeys(_THREE_DECIMAL_COLUMNS.split(), ".3f"),
    **dict.fromkeys(["p", "p_parametric", "p_permutation", "p_permutation_corrected", "gain_p"], ".2g"),
    **dict.fromkeys(["t", "f", "vif"], ".2f"),
    **dict.fromkeys(["b", "se"], "#.3g"),
    "share": ".1%",
    "soa": "g",
}


def build_summary_table(results: Results) -> pd.DataFrame:
    """Return the principal columns of the correlations."""
    if isinstance(results, CharacterResults):
        columns = ["model", "rho", "ci_low", "ci_high", "p_permutation", "p_permutation_corrected", "significant"]
        return format_test_columns(results.correlations[[*columns, "participant_rho", "p"]])
    columns = ["level", "lexicality", "n_pairs", "r", "r_ci_low", "r_ci_high", "rho", "p", "frequency_r2", "r2_gain"]
    return results.correlations[columns].dropna(axis=1, how="all").rename(columns={"n_pairs": "n"})


def format_test_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Rename `p` to `p_parametric`, and drop empty or redundant columns."""
    if table["p_permutation_corrected"].equals(table["p_permutation"]):
        table = table.drop(columns="p_permutation_corrected")
    return table.dropna(axis=1, how="all").rename(columns={"p": "p_parametric"})


def describe_results(results: Results) -> dict[str, list[str]]:
    """Return lists of paragraphs, keyed by section title."""
    if not isinstance(results, CharacterResults):
        return {CORRELATIONS: [_describe_level(row) for _, row in results.correlations.iterrows()]}
    winners = results.correlations[results.correlations["winner"]]
    winner_paragraphs = [_describe_winner(row, results) for _, row in winners.iterrows()]
    return {
        CORRELATIONS: [*_describe_negation(results), *winner_paragraphs],
        RELIABILITY: list(_describe_reliability(results)),
        REGRESSION: list(_describe_regressions(results)),
    }


def _describe_negation(results: CharacterResults) -> Iterator[str]:
    if "negated" in results.runs and results.runs["negated"].any():
        models = results.runs["model"][results.runs["negated"]].unique()
        yield f"Distances were negated to give similarities: {format_list(models)}."


def _describe_winner(row: pd.Series, results: CharacterResults) -> str:
    """Describe the correlation, test and noise ceiling of the model in `row`."""
    class_size = (results.correlations["model_class"] == row.model_class).sum()
    kind = f"{CLASS_LABELS[row.model_class].lower()} models" if row.model_class in CLASS_LABELS else "models"
    subject = f"Of the {class_size} {kind}, the best is {row.model}. It" if class_size > 1 else row.model
    text = f"{subject} correlates with the mean times of {row.n_pairs:,} pairs at ρ = {_format_decimal(row.rho)}"
    if row.n_runs > 1:
        text += f", the median of {row.n_runs} runs"
    text += _format_interval(row.ci_low, row.ci_high)
    if row.rho < 0:
        text += ". The correlation is negative: pairs that the model finds more similar have shorter times"
    return f"{text}. {_describe_test(row, class_size)}{_describe_ceiling(row)}"


def _describe_test(row: pd.Series, class_size: int = 1) -> str:
    """Describe the permutation test in `row`, whose model was selected from `class_size` models."""
    if pd.isna(row.p_permutation):
        return "Significance was not tested, because --permutations is 0."
    text = f"Permuting the characters' labels gives {_format_p(row.p_permutation)}"
    if pd.isna(row.significant):
        return f"{text}; more --permutations are needed to decide significance."
    if class_size > 1:
        text += f", or {_format_p(row.p_permutation_corrected)} corrected for {class_size} models"
    return f"{text}, which is {'' if row.significant else 'not '}significant."


def _describe_ceiling(row: pd.Series) -> str:
    """Compare the correlation with single participants in `row` with the noise ceiling, if both exist."""
    if pd.isna(row.participant_rho) or pd.isna(row.ceiling_low):
        return ""
    if row.participant_rho < row.ceiling_low:
        relation = "below"
    elif row.participant_rho > row.ceiling_high:
        relation = "above"
    else:
        relation = "within"
    return (
        f" Its mean correlation with single participants, ρ = {_format_decimal(row.participant_rho)}, is {relation} "
        f"the noise ceiling of {_format_decimal(row.ceiling_low)} to {_format_decimal(row.ceiling_high)}."
    )


def _describe_reliability(results: CharacterResults) -> Iterator[str]:
    if results.reliability.empty:
        return
    for row in results.reliability[results.correlations["winner"]].itertuples():
        yield (
            f"{row.model} is the best of its class in {row.wins:,} of {row.subsamples:,} subsamples of "
            f"{row.subsample_size} of the {results.participants} participants ({row.share:.1%})."
        )


def _describe_regressions(results: CharacterResults) -> Iterator[str]:
    models = results.correlations
    class_sizes = models.groupby("model_class")["model"].transform("size").set_axis(models["model"])
    for _, fit in results.regression_fits.iterrows():
        adjusted_r2 = f"adjusted R² = {_format_decimal(fit.adjusted_r2)}"
        added_term = fit.regression.removeprefix(f"{BASE} + ")
        if added_term == BASE:
            yield f"The base regression, without a model, has {adjusted_r2}. {_describe_test(fit)}"
        elif model := results.winners.get(added_term):
            term = results.regression.set_index(["regression", "term"]).loc[fit.regression].loc[added_term]
            yield (
                f"Added to the base predictors, {model} has b = {term.b:#.3g} and β = {term.beta:.2f}, for "
                f"{adjusted_r2}. {_describe_test(term, class_sizes[model])}"
            )


def _describe_level(row: pd.Series) -> str:
    """Describe the correlation in `row`, for one level and lexicality of a word analysis."""
    points = {"item": "items", "condition": "condition means", "priming": "priming effects"}[row.level]
    text = (
        f"Over {row.n_pairs:,} {points} ({row.lexicality}s), the model correlates with people at "
        f"r = {_format_decimal(row.r)}{_format_interval(row.r_ci_low, row.r_ci_high)}, {_format_p(row.r_p)}. "
        f"{_interpret_correlation(row)}"
    )
    if pd.notna(row.r2_gain) and row.frequency_n >= _MIN_POINTS_FOR_VARIANCE:
        subset = f" among the {row.frequency_n:,.0f} items that have one" if row.frequency_n < row.n_pairs else ""
        gain = f"adds {row.r2_gain:.3f} to R²" if row.gain_p < _ALPHA else "adds nothing significant"
        text += (
            f" Log frequency alone has R² = {_format_decimal(row.frequency_r2)}{subset}; beyond it and any "
            f"condition means, the model {gain}, {_format_p(row.gain_p)}."
        )
    return text + _describe_ceiling(row)


def _interpret_correlation(row: pd.Series) -> str:
    """Claim explained variance only for a correlation that is positive, significant and based on enough points."""
    if row.n_pairs < _MIN_POINTS_FOR_VARIANCE:
        direction = "The correlation is negative, against the model's prediction. " if row.r < 0 else ""
        return f"{direction}So few points do not show how well the model predicts people."
    if row.r_p >= _ALPHA:
        return "This is not significant, so these data do not show that the model predicts people."
    if row.r < 0:
        return "The correlation is negative: people show the opposite of the model's prediction."
    return f"After a linear rescaling, the model explains {row.r2:.0%} of the variance."


def _format_interval(low: float, high: float) -> str:
    return "" if pd.isna(low) else f" (95% CI {_format_decimal(low)} to {_format_decimal(high)})"


def _format_decimal(value: float) -> str:
    """Format `value` (at most 1 in magnitude) in APA style, without a leading zero."""
    return f"{value:.3f}".replace("0.", ".", 1)


def _format_p(value: float) -> str:
    if value < 0.001:
        return "p < .001"
    if value > 0.999:
        return "p > .999"
    return f"p = {_format_decimal(value)}"
