"""CPU time of one fit of `scm_rt`'s weights, by optimiser: python benchmarks/optimiser.py DATA_DIRECTORY.

`scm compare` makes one such fit in each fold. All optimisers start from the English weights and get the same
derivatives. A plain Levenberg-Marquardt loop is the baseline for what a hand-written optimiser could gain.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from timing import print_markdown

from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context
from scm.models.registry import create_model
from scm.models.rt.estimation import create_weight_fit
from scm.models.rt.fits import DEFAULT_LANGUAGE, FITS
from scm.models.tasks import Task

TOLERANCE = 1e-4  # the relative decrease of the cost at which a search stops


def run_shipped_optimiser(item_fit, start):
    """Minimise with SciPy's `trust-exact` method, on the normal equations."""
    estimates = item_fit.estimate_parameters(dict(zip(item_fit.names, start, strict=True)))
    return np.array(list(estimates.values()))


def run_least_squares(item_fit, start):
    """Minimise with SciPy's `least_squares`, which factorises the whole Jacobian."""

    def compute_jacobian(point):
        blocks = item_fit.compute_jacobian_blocks(point, item_fit.compute_residuals(point))
        return np.concatenate([slopes[:, :, None] * terms for terms, slopes in blocks], axis=2).reshape(-1, len(point))

    def compute_residuals(point):
        return item_fit.compute_residuals(point).ravel()

    return least_squares(compute_residuals, start, compute_jacobian, x_scale="jac", ftol=TOLERANCE).x


def run_levenberg_marquardt(item_fit, start):
    """Minimise with a hand-written loop on the normal equations."""
    point = start
    cost = item_fit.compute_cost(point)
    damping = 1e-6
    while True:
        gradient, hessian = item_fit.compute_normal_equations(point)
        while True:
            candidate = point - np.linalg.solve(hessian + np.diag(damping * hessian.diagonal() + 1e-9), gradient)
            candidate_cost = item_fit.compute_cost(candidate)
            if candidate_cost <= cost:
                break
            damping *= 10
        if cost - candidate_cost <= TOLERANCE * cost:
            return candidate
        point = candidate
        cost = candidate_cost
        damping /= 10


OPTIMISERS = {
    "SciPy `minimize`, as shipped": run_shipped_optimiser,
    "SciPy `least_squares`": run_least_squares,
    "Hand-written Levenberg-Marquardt": run_levenberg_marquardt,
}


def measure_optimisers(data_directory):
    """Yield a row for each lexicon project and optimiser."""
    for vocabulary, file_name in (("english", "elp_items.csv"), ("french", "flp_items.csv")):
        context = Context(load_lexicon(vocabulary), "megastudy")
        model = create_model("scm_rt", context).with_parameters(FITS["languages"][DEFAULT_LANGUAGE])
        items = pd.read_csv(data_directory / "lexical-decision" / file_name, keep_default_na=False, na_values="")
        items = items.assign(target=items["target"].map(model.lexicon.normalize_string), prime="", soa=0)
        item_fit = create_weight_fit(model, model.create_features(items, Task(), None), items, ["nondecision_time"])
        values = model.parameters.to_dict()
        start = np.array([values[name] for name in item_fit.names])
        for name, run_optimiser in OPTIMISERS.items():
            start_time = time.process_time()
            point = run_optimiser(item_fit, start)
            seconds = time.process_time() - start_time
            yield vocabulary, f"{len(items):,}", name, f"{seconds:.2f}", f"{item_fit.compute_cost(point):.2f}"


if __name__ == "__main__":
    print_markdown(("Vocabulary", "Items", "Optimiser", "CPU, s", "Final cost"), measure_optimisers(Path(sys.argv[1])))
