"""The terminal, tables and figures claim no more than a prediction supports. All inputs are synthetic."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import scm
from scm.experiment.simulation import Simulation
from scm.models.effect_errors import load_effect_errors
from scm.report.simulate_figures import plot_priming
from scm.report.sweep import plot_sweep

EXPERIMENT = "stimuli: [judge, chair, vixen]\nprimes: {identity: identity, unrelated: unrelated}\nmodel: scm_rt\n"


def test_error_counts_agree_with_accuracy(write):
    simulation = scm.simulate(write("experiment.yaml", EXPERIMENT))
    for table in (simulation.conditions, simulation.priming):
        assert table["errors"].tolist() == pytest.approx(table.eval("n * (1 - accuracy)").tolist())
    assert simulation.priming["control_errors"].item() > 0


def test_prediction_interval_replaces_the_interval_over_items(cli, write):
    output = cli("simulate", write("experiment.yaml", EXPERIMENT), "--report").output
    for text in (output, Path("results/experiment/report.html").read_text(encoding="utf-8")):
        assert "prediction_low" in text
        assert "80%" in text
        assert "ci_low" not in text
        assert "not tested" not in text
    (row,) = Simulation.load("results/experiment").priming.itertuples()
    errors = load_effect_errors()["scm_rt"]
    margin = errors.compute_margin("identity")
    assert row.prime_kind == "identity"
    assert row.model_error == errors.rmse
    assert [row.prediction_low, row.prediction_high] == pytest.approx(
        [row.effect - margin, row.effect + margin], abs=0.01
    )


def test_semantic_primes_have_the_widest_interval():
    stimuli = pd.DataFrame(
        {
            "target": ["doctor", "bread"],
            "identity": ["doctor", "bread"],
            "related": ["nurse", "toast"],
            "unrelated": ["plush", "onion"],
        }
    )
    stimuli = stimuli.melt("target", var_name="condition", value_name="prime")
    priming = scm.simulate(stimuli, model="scm_rt").priming.set_index("prime_kind")
    widths = priming["prediction_high"] - priming["prediction_low"]
    assert widths["unrelated_form"] == pytest.approx(
        2 * load_effect_errors()["scm_rt"].compute_widest_margin("identity")
    )
    assert widths["unrelated_form"] > widths["identity"]


def test_stored_result_without_intervals_is_plotted(write, tmp_path):
    simulation = scm.simulate(write("experiment.yaml", EXPERIMENT))
    replace(simulation, priming=simulation.priming.loc[:, :"items"]).save(tmp_path / "stored")
    priming = Simulation.load(tmp_path / "stored").priming
    assert "interval" not in plot_priming.__wrapped__(priming, "ms").axes[0].get_xlabel()
    assert "80% prediction interval" in plot_priming.__wrapped__(simulation.priming, "ms").axes[0].get_xlabel()


def test_visible_primes_are_marked_in_every_result(cli, write):
    output = cli("simulate", write("experiment.yaml", EXPERIMENT + "soa: [50, 250]"), "--report").output
    assert "scm_rt was not tested against people on primes that last" in output
    assert "not tested" in Path("results/experiment/report.html").read_text(encoding="utf-8")
    for name in ("trials", "conditions", "priming"):
        table = pd.read_csv(f"results/experiment/{name}.csv")
        assert (table["untested"] == "prime_duration").tolist() == (table["soa"] == 250).tolist()
    assert table["model_error"].isna().tolist() == table["prediction_low"].isna().tolist() == [False, True]


def test_list_column_named_untested_is_kept():
    simulation = scm.simulate(pd.DataFrame({"target": ["judge", "chair"], "untested": ["a", "b"]}), by="untested")
    assert simulation.trials["file_untested"].tolist() == simulation.conditions["file_untested"].tolist() == ["a", "b"]


def test_trace_and_sweep_mark_untested_predictions(cli, write):
    assert "untested: mask" in cli("trace", "judge", "--prime", "jugde", "--mask", 10, "--out", "trace").output
    assert set(pd.read_csv("trace/trace.csv")["untested"]) == {"mask"}
    write("experiment.yaml", EXPERIMENT)
    output = cli("sweep", write("grid.yaml", "experiment: experiment.yaml\ngrid: {soa: [50, 100]}")).output
    assert "not tested" in output
    assert pd.read_csv("results/grid/sweep.csv")["untested"].notna().tolist() == [False, True]


def test_sweep_has_a_panel_for_each_unit(write):
    grid = {"model": ["scm", "ltrs", "binary_open_bigram", "seriol"]}
    table = scm.sweep({"experiment": write("experiment.yaml", EXPERIMENT), "grid": grid})
    assert table["unit"].tolist() == ["cycles", "ms", "match units", "match units"]
    cycles, milliseconds, matches = plot_sweep.__wrapped__(table, ["model"]).axes
    assert "(match units)" in matches.get_ylabel()
    assert matches.get_ylim()[1] < 2 < min(cycles.get_ylim()[1], milliseconds.get_ylim()[1])


@pytest.mark.parametrize(("highest", "warning_count"), [(300, 1), (1500, 0)])
def test_fit_warns_of_an_estimate_on_its_bound(highest, warning_count):
    targets = ["judge", "chair", "house", "water"]
    fit = scm.fit(
        {
            "experiment": {"stimuli": targets, "model": "scm_rt"},
            "observed": pd.DataFrame({"target": targets, "rt": [900, 920, 880, 870]}),
            "parameters": {"nondecision_time": [100, highest]},
            "folds": 1,
        }
    )
    assert sum("on its highest bound" in warning for warning in fit.settings["warnings"]) == warning_count


@pytest.mark.parametrize(
    ("item_count", "slope", "expected"),
    [(4, -1, "is negative"), (4, 1, "So few points"), (30, -1, "the opposite"), (30, 1, "explains")],
)
def test_correlate_claims_explained_variance_only_with_evidence(cli, write, item_count, slope, expected):
    simulation = scm.simulate(stimuli={"count": item_count, "length": 5})
    simulation.save("simulation")
    times = simulation.trials.assign(rt=700 + slope * 3 * simulation.trials["latency"] + simulation.trials.index % 3)
    write("times.csv", times[["target", "rt"]].to_csv(index=False))
    output = cli("correlate", "simulation", "times.csv", "--out", "agreement").output
    assert expected in output
    assert ("explains" in output) == (expected == "explains")
    if slope < 0:
        assert pd.read_csv("agreement/correlations.csv")["r2"].item() == 0
