"""The columns that report a permutation test."""

import numpy as np
import pandas as pd

from scm.analysis.correlate.settings import Settings


def tabulate_significance(
    p: np.ndarray, corrected_p: np.ndarray, settings: Settings, min_corrected_p: np.ndarray | float
) -> pd.DataFrame:
    """Return the columns significant, p_permutation and p_permutation_corrected.

    `significant` is missing where no test was run, or where too few permutations were drawn to decide it.

    `min_corrected_p` is the value of `corrected_p` if no permutation reaches the observed statistic.
    """
    is_undecided = (corrected_p > settings.alpha) & np.isclose(corrected_p, min_corrected_p)
    corrected_p = np.where(is_undecided, np.nan, np.minimum(corrected_p, 1))
    significant = pd.Series(corrected_p <= settings.alpha)
    if np.isnan(corrected_p).any():
        significant = significant.astype("boolean").mask(np.isnan(corrected_p))
    return pd.DataFrame({"significant": significant, "p_permutation": p, "p_permutation_corrected": corrected_p})
