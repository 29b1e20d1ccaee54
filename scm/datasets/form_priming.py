"""The 28 prime types of the Form Priming Project (Adelman et al., 2014), against their observed ranking."""

import numpy as np
import pandas as pd

from scm.datasets.records import BUILTIN_DIRECTORY
from scm.experiment.design import Design, load_design
from scm.experiment.simulation import simulate_trials
from scm.experiment.starter import get_bundled_path
from scm.models.base import Model

SIMULATOR_TAU = 0.66  # tau of Davis's simulator on the original stimuli


def load_form_priming_design(seed: int = 1) -> Design:
    """Load the experiment of the 28 prime types, with targets drawn by `seed`."""
    return load_design(get_bundled_path("experiments/form_priming.yaml"), seed=seed)


def run_form_priming(model: Model, seed: int, jobs: int | None = None) -> pd.DataFrame:
    """Simulate each prime type's effect, and tabulate it beside its `human_rank`."""
    design = load_form_priming_design(seed)
    priming = design.analysis.compute_priming(simulate_trials(design, model, jobs))
    ranks = pd.read_csv(BUILTIN_DIRECTORY / "form-priming.csv").rename(columns={"rank": "human_rank"})
    ranks.insert(1, "notation", ranks["condition"].map(design.spec.primes))
    table = ranks.merge(priming[["condition", "n", "effect", "ci_low", "ci_high"]], on="condition", how="left")
    is_control = ~table["condition"].isin(priming["condition"])
    table.loc[is_control, "effect"] = 0.0
    return table.astype({"n": "Int64"})


def compute_form_priming_tau(table: pd.DataFrame) -> float:
    """Compute Kendall's tau-b between `effect` and `human_rank`, which has no ties.

    This avoids scipy.stats, which takes 0.5 s to import.
    """
    first, second = np.triu_indices(len(table), 1)
    effects = table["effect"].to_numpy()
    ranks = table["human_rank"].to_numpy()
    concordance = np.sign(effects[first] - effects[second]) * np.sign(ranks[second] - ranks[first])
    untied_count = np.count_nonzero(concordance) or 1
    return float(concordance.sum() / np.sqrt(len(concordance) * untied_count))
