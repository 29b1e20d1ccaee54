"""The twenty masked priming simulations, and the rows of Tables 4 and 5 that they give."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from scm.datasets.records import BUILTIN_DIRECTORY
from scm.errors import InputError
from scm.experiment.design import Design, draw_list, load_design
from scm.experiment.simulation import simulate_trials
from scm.experiment.starter import get_bundled_path
from scm.io.specs import read_yaml
from scm.models.base import Model
from scm.parallel import WorkerPool

SIMULATIONS = ("1", "2", "3", "3A", *map(str, range(4, 21)))
BUNDLED_SEED = 1  # the seed of the lists in stimuli/


def load_published_effects() -> pd.DataFrame:
    """Load Tables 4 and 5, with the condition and group that give each row in the experiment files.

    The IA model's row 41 is not legible in the paper, and its rows 43 to 45 are inferred from the printed r.
    """
    dtypes = {"simulation": str, "group": str}
    return pd.read_csv(BUILTIN_DIRECTORY / "table4.csv", dtype=dtypes).fillna({"group": ""})


def resolve_simulation_names(requested: Iterable[object]) -> list[str]:
    """Return the `requested` simulations by their names in SIMULATIONS, in the paper's order."""
    names = {str(name).upper().lstrip("0") for name in requested}
    if unknown := names.difference(SIMULATIONS):
        raise InputError(f"There is no simulation '{min(unknown) or 0}'. Choose from 1 to 20, or 3A.")
    return [name for name in SIMULATIONS if name in names]


def load_simulation(name: str, seed: int = BUNDLED_SEED) -> Design:
    """Load a simulation's experiment. For a `seed` other than BUNDLED_SEED, its list is redrawn from its recipe."""
    width = 3 if name.endswith("A") else 2
    path = get_bundled_path(f"experiments/simulation{name.zfill(width).lower()}.yaml")
    if seed == BUNDLED_SEED:
        return load_design(path)
    return load_design(path, stimuli=_draw_stimuli(Path(read_yaml(path)["stimuli"]).stem, seed), seed=seed)


@cache
def _draw_stimuli(recipe: str, seed: int) -> pd.DataFrame:
    return draw_list(get_bundled_path(f"stimuli/{recipe}.yaml"), seed)


class Simulations:
    """The simulations' designs and published rows, loaded once for any number of models."""

    def __init__(self, names: Iterable[str] = SIMULATIONS, seed: int = BUNDLED_SEED) -> None:
        self.designs = {name: load_simulation(name, seed) for name in names}
        published = load_published_effects()
        self.rows = published[published["simulation"].isin(self.designs)].reset_index(drop=True)

    def simulate_priming(self, model: Model, jobs: int | None = 1, label: str | None = None) -> pd.DataFrame:
        """Simulate every effect of every simulation, with or without a row in the paper."""

        def simulate_design(design: Design) -> pd.DataFrame:
            return design.analysis.compute_priming(simulate_trials(design, model))

        tables = WorkerPool(jobs).map(simulate_design, list(self.designs.values()), label)
        table = pd.concat(dict(zip(self.designs, tables, strict=True)), names=["simulation"]).reset_index(0)
        groups = table.pop("group").fillna("") if "group" in table else ""
        table.insert(2, "group", groups)
        return table.drop(columns=["lexicality", "soa", "items"]).reset_index(drop=True)

    def align_with_rows(self, priming: pd.DataFrame) -> pd.DataFrame:
        """Select the row of `simulate_priming`'s table for each of `rows`."""
        keys = ["simulation", "condition", "group"]
        return self.rows[keys].merge(priming, on=keys, how="left")

    def predict_effects(self, model: Model, jobs: int | None = 1, label: str | None = None) -> np.ndarray:
        """Return `model`'s effect for each of `rows`."""
        return self.align_with_rows(self.simulate_priming(model, jobs, label))["effect"].to_numpy()
