"""The one rule for a model's failures: the stimuli for which it has no latency of a correct response."""

import pandas as pd


def impute_failures(values: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """Replace each NaN of `values` with the mean of the same target's other rows, or else of its lexicality's.

    A failure is thus scored as a prediction that carries no information, and people's data are the same for every
    model. `rows` has the index of `values`, a column `lexicality`, and optionally `target`. A value remains NaN only
    if its whole lexicality is NaN.
    """
    if not values.hasnans:
        return values
    imputed = values
    if "target" in rows:
        imputed = imputed.fillna(values.groupby([rows["target"], rows["lexicality"]]).transform("mean"))
    return imputed.fillna(values.groupby(rows["lexicality"]).transform("mean"))
