"""The 28 prime types of the Form Priming Project (Adelman et al., 2014), against their observed ranking."""

import numpy as np
import pandas as pd

from scm.experiment.design import Design, load_design
from scm.experiment.simulation import simulate_trials
from scm.experiment.starter import get_bundled_path
from scm.models.base import Model

SIMULATOR_TAU = 0.66  # tau of Davis's simulator on the original stimuli


def load_form_priming_design(seed: int = 1) -> Design:
    return load_design(get_bundled_path("experiments/form_priming.yaml"), seed=seed)


def run_form_priming(model: Model, seed: int, jobs: int | None = None) -> pd.DataFrame:
    design = load_form_priming_design(seed)
    priming = design.analysis.compute_priming(simulate_trials(design, model, jobs)).set_index("condition")
    notations = design.spec.primes  # ordered by `human_rank`
    table = priming.reindex(notations)[["n", "effect", "ci_low", "ci_high"]].reset_index()
    table.loc[~table["condition"].isin(priming.index), "effect"] = 0.0  # the control
    table.insert(1, "notation", list(notations.values()))
    table.insert(2, "human_rank", np.arange(1, len(table) + 1))
    return table.astype({"n": "Int64"})


def compute_form_priming_tau(table: pd.DataFrame) -> float:
    """Tau-b between `effect` and `human_rank`, which has no ties. scipy.stats takes 0.5 s to import."""
    first, second = np.triu_indices(len(table), 1)
    concordance = np.sign(table["effect"].to_numpy()[first] - table["effect"].to_numpy()[second])
    return float(concordance.sum() / np.sqrt(len(concordance) * (np.count_nonzero(concordance) or 1)))
