from pathlib import Path

import pandas as pd
import pytest

import scm


@pytest.mark.parametrize("settings", [{}, {"sandwich": True, "mask": 10, "blank": 5}, {"model": "ia"}, {"soa": 0}])
def test_trace_latency_equals_simulate(settings):
    traced = scm.trace("axle", "able", **settings)
    latency = scm.simulate(stimuli=[{"target": "axle", "prime": "able"}], **settings).trials["latency"][0]
    yes = traced.activity.query("kind == 'decision' and node == 'yes'").set_index("cycle")["activity"]
    assert traced.outcome["latency"] == latency == yes.index[-1] == (yes > 0.8).idxmax()
    assert traced.onsets.iloc[-1].tolist() == [0, "axle"]


def test_command_traces_competitor_inhibition(cli):
    assert "unprimed: Yes at" in cli("trace", "axle", "--prime", "able").stdout
    table = pd.read_csv("results/trace-able-axle/trace.csv")
    assert table.groupby("stimulus")["cycle"].min().to_dict() == {"able": -54, "axle": 1}
    at_60 = table.query("cycle == 60").groupby("kind")["activity"].max()
    assert at_60["competitor"] > at_60["unprimed target"] > 1.5 * at_60["target"]
    assert Path("results/trace-able-axle/trace.png").exists()


@pytest.mark.parametrize(
    "arguments",
    [["qqqq"], ["yes", "--prime", "no/#"], ["judge", "--set", "max_cycles=3", "--competitors", "0"]],
)
def test_command_traces_nonwords_symbols_and_timeouts(cli, arguments):
    assert arguments[0].upper() in cli("trace", *arguments).stdout
    assert len(list(Path("results").glob("*/trace.pdf"))) == 1


def test_command_names_the_reference(cli):
    assert "TABLE, with the reference cable: No" in cli("trace", "table", "--reference", "cable").stdout


@pytest.mark.parametrize("mask", [0, 20])
def test_trace_shows_the_stem(cli, mask):
    arguments = ["--prime", "cleaner", "--model", "scm_rt", "--soa", 50 + mask, "--mask", mask, "--out", "out"]
    assert "clean (stem)" in cli("trace", "clean", *arguments).output
    activity = pd.read_csv("out/trace.csv").query("node == 'clean'").pivot_table("activity", "cycle", "kind")
    assert activity["stem"].first_valid_index() == 1 - 50 - mask
    assert activity.loc[0, "stem"] > activity.loc[0, "target"]
    assert activity.loc[-mask:0, "stem"].nunique() == 1


def test_figure_shows_the_stem():
    figure = scm.trace("clean", "cleaner", model="scm_rt").plot()
    assert "clean (as the prime's stem)" in [line.get_label() for line in figure.axes[0].lines]
