"""The planning tutorial runs as it is written."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest


@pytest.mark.parametrize("language", ["english", pytest.param("french", marks=pytest.mark.slow)])
def test_tutorial_runs_end_to_end(cli, write, root, language):
    text = (root / "docs/planning-tutorial.md").read_text(encoding="utf-8")
    for name, content in re.findall(r"as `(\w+\.yaml)`:\s+```yaml\n(.*?)```", text, re.DOTALL):
        write(name, content.replace("english", language))
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
        cli(*shlex.split(line)[1:])
    assert [name for name in re.findall("`(results/.*?)`", text) if not Path(name).is_file()] == []

    items = pd.read_csv("results/study/items.csv", keep_default_na=False)
    assert items["target"].map(str.isascii).all() == (language == "english")
    assert set(pd.read_csv("results/prediction/trials.csv", keep_default_na=False)["target"]) == set(items["target"])
    priming = pd.read_csv("results/prediction/priming.csv").query("lexicality == 'word'")
    assert priming["group"].tolist() == ["rare", "common"]
    assert priming["effect"].between(10, 80).all()
    assert priming["effect"].is_monotonic_decreasing
    power = (
        pd.read_csv("results/plan/power.csv").query("participants == 20 and items == 80").set_index("group")["power"]
    )
    assert 0.1 < power["rare - common"] < 0.8 < power["all"]
    responses = pd.read_csv("results/rehearsal/responses.csv", keep_default_na=False)
    assert responses.value_counts(["participant", "target"]).tolist() == [1] * (40 * 160)
    scores = pd.read_csv("results/models/scores.csv")
    assert set(scores["model"]) == {"scm_rt", "ltrs", "frequency"}
    assert (
        scores.query("model == 'scm_rt' and level == 'item' and lexicality == 'word' and measure == 'rt'")["r"].item()
        > 0.3
    )
