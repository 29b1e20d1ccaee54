"""Terminal output and HTML report of `scm simulate`."""

from pathlib import Path

import pandas as pd

from scm.experiment.simulation import Simulation
from scm.experiment.summary import MODEL_ERROR
from scm.io.results import Content
from scm.models.effect_errors import INTERVAL_LEVEL
from scm.models.registry import create_model, get_definition
from scm.models.reliability import (
    INTERVAL_COLUMNS,
    PREDICTION_HIGH,
    PREDICTION_LOW,
    PRIME_KIND,
    UNTESTED,
    describe_untested,
)
from scm.report.terminal import print_message, print_table

FORMATS = dict.fromkeys(["accuracy", "control_accuracy"], ".3f")
_LATENCY_TITLE = "Latency of correct responses, in {}"
_PRIMING_TITLE = "Priming in {} (control minus condition)"
_DEFAULT_VALUES = {"lexicality": "word", "errors": 0, "timeouts": 0, "control_errors": 0, "items": "same", UNTESTED: ""}


def print_simulation(simulation: Simulation, out: Path) -> None:
    """Print a simulation's settings, its mean latencies and its priming effects."""
    model = simulation.design.model
    formats = FORMATS | get_time_formats(model.unit)
    print_message(_format_summary(simulation))
    if simulation.design.spec.note:
        print_message(simulation.design.spec.note)
    if "rt" in model.measures or not len(simulation.priming):
        print_table(drop_default_columns(simulation.conditions), _LATENCY_TITLE.format(model.unit), formats)
    if len(simulation.priming):
        print_table(drop_default_columns(simulation.priming), _PRIMING_TITLE.format(model.unit), formats)
        print_message(describe_precision(simulation.priming))
    if simulation.responses is not None:
        print_message(f"responses.csv has {len(simulation.responses):,} synthetic trials.")
    print_message(f"Results are in {out}")


def _format_summary(simulation: Simulation) -> str:
    design = simulation.design
    model = design.model
    defaults = create_model(get_definition(model), model.context).parameters.to_dict()
    overrides = [f"{name} = {value}" for name, value in model.parameters.to_dict().items() if value != defaults[name]]
    parts = [f"{len(simulation.trials):,} trials", f"model {model.name}", *overrides, f"{len(design.lexicon):,} words"]
    soas = simulation.conditions["soa"].unique()
    if len(soas) == 1 and soas[0] > 0:
        parts.append(f"SOA {soas[0]}")
    if design.spec.sandwich:
        parts.append("sandwich priming")
    return f"{design.name}: {', '.join(parts)}."


def drop_default_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns that have their default value in every row, and leave an effect only its prediction interval.

    The interval over items omits the model's error, so it would suggest a precision that the effect lacks.
    """
    if "effect" in table and PREDICTION_LOW in table:
        table = _select_interval_columns(table)
    constant_columns = [
        name for name, value in _DEFAULT_VALUES.items() if name in table and (table[name] == value).all()
    ]
    if table["soa"].nunique() == 1:
        constant_columns.append("soa")
    return table.drop(columns=constant_columns)


def _select_interval_columns(priming: pd.DataFrame) -> pd.DataFrame:
    """Put the prediction interval directly after `effect`, or drop it if it is empty."""
    names = priming.columns.drop(["ci_low", "ci_high", MODEL_ERROR, PRIME_KIND, *INTERVAL_COLUMNS]).tolist()
    if priming[PREDICTION_LOW].notna().any():
        index = names.index("effect") + 1
        names[index:index] = [*INTERVAL_COLUMNS, PRIME_KIND]
    return priming[names]


def get_time_formats(unit: str) -> dict[str, str]:
    """Return the formats of the columns in `unit`. A unit other than time, such as a match, needs more decimals."""
    return {} if unit in ("ms", "cycles") else dict.fromkeys(["latency", "control_latency", "sd", "effect"], "z.3f")


def describe_precision(priming: pd.DataFrame) -> str:
    """Return the sentences that say how far the effects of a `priming` table may be from people's."""
    is_measured = priming[PREDICTION_LOW].notna()
    if not is_measured.any():
        return "How far these effects are from people's has not been measured for this model and these settings."
    text = (
        f"{PREDICTION_LOW} to {PREDICTION_HIGH} is an {INTERVAL_LEVEL:.0%} prediction interval for people's effect, "
        "from the model's error on held-out studies. It is wider for a kind of prime that few studies cover."
    )
    return text if is_measured.all() else f"{text} Where it is empty, the error has not been measured."


def build_report_files(simulation: Simulation) -> dict[str, Content]:
    """Return the HTML report and its figure, of priming or else of latencies, keyed by file name."""
    from scm.report.page import Page  # Matplotlib takes longer to import than most experiments to run
    from scm.report.simulate_figures import plot_latencies, plot_priming

    page = Page(simulation.design.name)
    has_effects = len(simulation.priming) > 0
    model = simulation.design.model
    formats = FORMATS | get_time_formats(model.unit)
    page.add_paragraph(_format_summary(simulation))
    if simulation.design.spec.note:
        page.add_notice(simulation.design.spec.note)
    if untested_notice := describe_untested(model, simulation.trials[UNTESTED]):
        page.add_notice(untested_notice)
    if has_effects:
        plot = plot_priming(simulation.priming, model.unit)
        page.add_heading("Priming")
        page.add_figure(plot, f"{_PRIMING_TITLE.format(model.unit)}. {describe_precision(simulation.priming)}")
        page.add_table(drop_default_columns(simulation.priming), formats)
    page.add_heading("Latency")
    if not has_effects:
        plot = plot_latencies(simulation.conditions, model.unit)
        page.add_figure(plot, f"{_LATENCY_TITLE.format(model.unit)}, with the SD between trials' predictions.")
    page.add_table(drop_default_columns(simulation.conditions), formats)
    page.add_heading("Parameters")
    values = model.parameters.to_dict()
    page.add_table(pd.DataFrame({"parameter": list(values), "value": list(map(str, values.values()))}))
    return {"report.html": page.to_html(), **plot.to_files("priming" if has_effects else "latency")}
