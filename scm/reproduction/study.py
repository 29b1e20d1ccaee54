"""`scm reproduce` as a Python call."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from scm.datasets.form_priming import compute_form_priming_tau, run_form_priming
from scm.datasets.table4 import BUNDLED_SEED, SIMULATIONS, Simulations, resolve_simulation_names
from scm.errors import InputError
from scm.experiment.unused_settings import reject_setting
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.models.registry import create_model, normalize_model_name
from scm.models.spatial.match import compute_spatial_matches
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.presets import PRESETS
from scm.reproduction import checks
from scm.reproduction.published import MATCH_VALUES, RECONSTRUCTION_NOTE
from scm.reproduction.unprimed import run_unprimed

COMMAND = "reproduce"


@dataclass(repr=False)
class Reproduction(PlottableResult):
    """The reproduced tables of Davis (2010), beside the published values, and the results that miss them."""

    displayed_tables = ("table4", "models", "benchmarks")
    plot_function = "scm.report.reproduce_figures:plot_reproduction"

    settings: dict[str, Any]
    inputs: list[Path]
    table4: pd.DataFrame
    priming: pd.DataFrame  # also the effects without a row in Table 4, such as those of Simulation 3A
    table5: pd.DataFrame = field(default_factory=pd.DataFrame)
    models: pd.DataFrame = field(default_factory=pd.DataFrame)
    table2: pd.DataFrame = field(default_factory=pd.DataFrame)
    benchmarks: pd.DataFrame = field(default_factory=pd.DataFrame)
    nonword_n: pd.DataFrame = field(default_factory=pd.DataFrame)
    form_priming: pd.DataFrame = field(default_factory=pd.DataFrame)
    failures: list[str] = field(default_factory=list)  # results outside their tolerances

    def get_tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that are not empty, by name."""
        return {name: table for name, table in vars(self).items() if isinstance(table, pd.DataFrame) and len(table)}

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write each table that is not empty to the directory `out`, with the files in `extra`."""
        files = {
            f"{name}.csv": table.round(3).assign(stimuli="reconstructed") for name, table in self.get_tables().items()
        }
        for name in ("table2.csv", "table5.csv"):  # Table 2 has the paper's stimuli; Table 5 has only model columns
            if name in files:
                del files[name]["stimuli"]
        write_results(Path(out), COMMAND, {**files, **(extra or {})}, self.settings, self.inputs)

    def __repr__(self) -> str:
        return f"<Reproduction with the tables {', '.join(self.get_tables())}>"


def reproduce(
    simulations: Iterable[int | str] = (),
    *,
    models: str | Iterable[str] = (),
    seed: int = BUNDLED_SEED,
    parameters: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> Reproduction:
    """Rerun Davis (2010): the chosen simulations, or else all of them with the other benchmarks.

    Parameters
    ----------
    simulations
        The numbers of the simulations: 1 to 20, or "3A".
    models
        The models of Table 5 to run as well, or "all".
    seed
        The seed for drawing stimuli. The default gives the shipped lists.
    parameters
        Values that replace those of every model.
    jobs
        The number of cores to use. The default is all.

    Returns
    -------
    Reproduction
        A table for each of the paper's, and the `failures`. Nothing is written until its `save`.

    Examples
    --------
    >>> effects = scm.reproduce([6]).table4
    """
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed should be 0 to {2**32 - 1}, not {seed}.")
    selected_names = resolve_simulation_names([simulations] if isinstance(simulations, int | str) else simulations)
    model_names = _parse_model_names(models)
    study = Simulations(selected_names or SIMULATIONS, seed)
    if model_names and not len(study.rows):
        reject_setting("models", "on simulations without a row in Table 4")
    context = next(iter(study.designs.values())).model.context
    models_by_name = {name: create_model(name, context, (parameters or {}, "--set")) for name in ("scm", *model_names)}
    model = models_by_name["scm"]
    priming = study.simulate_priming(model, jobs, "Simulations")
    settings = {"note": RECONSTRUCTION_NOTE, "seed": seed, "simulations": list(study.designs), "models": model_names}
    inputs = list(dict.fromkeys(path for design in study.designs.values() for path in design.inputs))
    result = Reproduction(
        settings | {"parameters": model.parameters.to_dict()}, inputs, _build_table4(study, priming), priming
    )
    result.failures = checks.find_table4_failures(result.table4, is_complete=not selected_names)

    if model_names and len(study.rows):
        effects = {
            name: result.table4["effect"] if name == "scm" else study.predict_effects(models_by_name[name], jobs, name)
            for name in model_names
        }
        result.table5 = study.rows[["row", "human"]].assign(**effects)
        result.models = _score_models(result.table5, study.rows)
    if not selected_names:
        assert isinstance(model.parameters, Parameters)
        result.table2 = _build_table2(model.parameters)
        result.benchmarks, result.nonword_n = run_unprimed(model, seed)
        result.form_priming = run_form_priming(model, seed, jobs)
        tau = compute_form_priming_tau(result.form_priming)
        result.failures += checks.find_benchmark_failures(
            result.models, result.table2, result.benchmarks, result.nonword_n, tau
        )
    return result


def _parse_model_names(models: str | Iterable[str]) -> list[str]:
    names = [name.strip() for entry in ([models] if isinstance(models, str) else models) for name in entry.split(",")]
    selected_names = PRESETS if "all" in map(str.lower, names) else set(map(normalize_model_name, names))
    if unknown_names := set(selected_names) - PRESETS.keys():
        raise InputError(f"models: {min(unknown_names)} is not a model of Table 5. Score it with `scm compare table4`.")
    return [name for name in PRESETS if name in selected_names]


def _build_table4(study: Simulations, priming: pd.DataFrame) -> pd.DataFrame:
    names = {"human": "human_effect", "scm": "paper_effect", "control_latency": "paper_control_latency"}
    published = study.rows.rename(columns=names)
    simulated = study.align_with_rows(priming)[
        ["effect", "ci_low", "ci_high", "n", "errors", "latency", "control_latency"]
    ]
    table = pd.concat([published[["row", "simulation", "label", "human_effect", "paper_effect"]], simulated], axis=1)
    table["paper_control_latency"] = published["paper_control_latency"]
    table["difference"] = table["effect"] - table["paper_effect"]
    table["tolerance"] = checks.compute_row_tolerances(table)
    return table.assign(holds=table["difference"].abs() <= table["tolerance"])


def _score_models(table5: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    fits = pd.DataFrame(
        {
            "model": name,
            "r_human": checks.compute_correlation(table5[name], table5["human"]),
            "paper_r_human": checks.compute_correlation(published[name], table5["human"]),
            "rmse": checks.compute_rmse(table5[name], published[name]),
            "tolerance": checks.get_model_tolerance(name),
        }
        for name in table5.columns[2:]
    )
    return fits.assign(holds=fits["rmse"] <= fits["tolerance"])


def _build_table2(parameters: Parameters) -> pd.DataFrame:
    table = pd.DataFrame(MATCH_VALUES, columns=["stimulus", "template", "paper_without_ends", "paper_with_ends"])
    is_within_tolerance = True
    for name, marking in (("without_ends", False), ("with_ends", parameters.end_letter_marking)):
        fixed_sigma = parameters.model_copy(update={"sigma_0": 2.0, "k_sigma": 0.0, "end_letter_marking": marking})
        table[name] = compute_spatial_matches(table["stimulus"].tolist(), table["template"].tolist(), fixed_sigma).value
        is_within_tolerance &= (table[name] - table[f"paper_{name}"]).abs() <= checks.MATCH_TOLERANCE
    return table.assign(holds=is_within_tolerance)
