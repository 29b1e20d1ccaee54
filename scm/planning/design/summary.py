"""Descriptive statistics of the match between groups, and between sublists."""

from typing import Literal

import numpy as np
import pandas as pd

from scm.planning.design.matching import compute_standardized_differences


def summarize_variables(
    items: pd.DataFrame, factor: Literal["group", "sublist"], variables: list[str], matched: list[str]
) -> pd.DataFrame:
    """Return each variable's statistics per level of `factor`, with the largest difference between two levels.

    Targets and foils are summarised separately, and sublists within each group.
    """
    strata = ["role"] if factor == "group" else ["role", "group"]
    items = items.assign(role=np.where(items["source"] == "", "target", "foil"))
    tables = []
    for labels, stratum in items.groupby(strata, sort=False):
        for name in variables:
            levels = stratum.dropna(subset=name).groupby(factor, sort=factor == "sublist")[name]
            samples = [values.to_numpy(float)[:, None] for _, values in levels]
            if not samples:
                continue
            table = levels.agg(count="count", mean="mean", sd="std", min="min", max="max").reset_index()
            keys = dict(zip(strata, labels, strict=True))
            keys |= {"variable": name, "matched": name in matched and keys["role"] == "target"}
            difference = compute_standardized_differences(samples)[0] if len(samples) > 1 else np.nan
            tables.append(table.assign(**keys, standardised_difference=difference))
    columns = [*strata, "variable", "matched", factor, "count", "mean", "sd", "min", "max", "standardised_difference"]
    return pd.concat(tables, ignore_index=True)[columns]
