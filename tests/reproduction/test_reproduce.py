import re
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import scm
from scm.datasets.form_priming import compute_form_priming_tau
from scm.datasets.table4 import Simulations, load_published_effects
from scm.experiment.design import draw_list, load_design
from scm.io.csv_text import format_csv
from scm.io.run_records import read_record
from scm.io.text import compute_sha256
from scm.reproduction.checks import compute_rmse


@pytest.fixture(scope="module")
def full_reproduction():
    return scm.reproduce(models="all")


def test_reproduction_meets_tolerances(full_reproduction):
    assert full_reproduction.failures == []
    assert full_reproduction.table4["row"].tolist() == list(range(1, 62))
    errors = full_reproduction.models.set_index("model")["rmse"]
    assert len(errors) == 11
    assert errors.drop("ia").max() <= 6
    assert errors["ia"] <= 8


def test_the_stored_results_are_current(full_reproduction, root, tmp_path):
    """On failure, run `make results`."""
    full_reproduction.save(tmp_path)
    for name in full_reproduction.get_tables():
        assert (tmp_path / f"{name}.csv").read_bytes() == (root / f"results/paper/{name}.csv").read_bytes(), name


def test_stored_figure_and_table_match_recorded_hashes(root):
    outputs = read_record(root / "results/paper")["outputs"]
    for name in ("figure9.png", "table4.csv"):
        assert compute_sha256(root / "results/paper" / name) == outputs[name]


def test_bundled_lists_equal_regenerated_lists(root):
    """On failure, run `make results`."""
    recipes = list(root.glob("stimuli/*.yaml"))
    assert len(recipes) == 13
    for recipe in recipes:
        assert format_csv(draw_list(recipe, 1)) == recipe.with_suffix(".csv").read_bytes(), recipe.name


def test_table_4_mean_of_five_seeds_meets_tolerances():
    effects = pd.DataFrame(
        [
            study.predict_effects(study.designs["1"].model, None)
            for study in [Simulations(seed=seed) for seed in range(1, 6)]
        ]
    )
    assert not effects.duplicated().any()
    assert effects.mean().corr(load_published_effects()["human"]) >= 0.93
    assert compute_rmse(effects.mean(), load_published_effects()["scm"]) <= 4


def test_tau_equals_scipy(full_reproduction):
    table = full_reproduction.form_priming.round({"effect": 0})  # with ties
    assert compute_form_priming_tau(table) == pytest.approx(
        stats.kendalltau(table["effect"], -table["human_rank"]).statistic
    )


@pytest.mark.parametrize(
    "assignment",
    [
        "alpha_wl=0",
        "gamma_lw=0",
        "gamma_len=0",
        "w_mf=0",
        "position_invariance=false",
        "end_letter_marking=off",
    ],
)
def test_check_fails_when_a_mechanism_is_disabled(assignment):
    assert scm.reproduce(parameters=dict([assignment.split("=")])).failures


def test_a_failed_check_exits_with_1_and_names_the_rows(cli):
    assert "Table 4, row 56" in cli("reproduce", "--simulation", 20, "--check", "--set", "alpha_wl=0", status=1).stderr
    cli("reproduce", "--simulation", 20, "--set", "alpha_wl=0")


def test_the_command_writes_a_self_contained_report(cli):
    assert "reconstructed" in cli("reproduce", "--check").stdout
    page = Path("results/reproduce/report.html").read_text(encoding="utf-8")
    assert "reconstructed" in page
    assert "pseudohomophone" in page
    assert [source[:14] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image/png"] * 2
    assert {"figure7.png", "figure9.pdf", "table4.csv"} <= {path.name for path in Path("results/reproduce").iterdir()}


def test_one_simulation_equals_simulate_on_its_file(cli, root):
    cli("reproduce", "--simulation", "3a")
    cli("simulate", root / "experiments/simulation03a.yaml")
    reproduced, simulated = (
        pd.read_csv(f"results/{name}/priming.csv")["effect"] for name in ("reproduce", "simulation03a")
    )
    assert reproduced.tolist() == simulated.round(3).tolist()
    assert "no simulation '21'" in cli("reproduce", "--simulation", 21, status=2).stderr


def test_published_effects_equal_reference_tables(reference):
    table5 = pd.read_csv(reference / "davis2010/table5.csv")
    pd.testing.assert_frame_equal(load_published_effects()[table5.columns], table5)
    assert (
        load_published_effects()["control_latency"].tolist()
        == pd.read_csv(reference / "davis2010/table4.csv")["model_control"].tolist()
    )


def test_notations_match_project_examples_in_observed_order(reference, root):
    conditions = pd.read_csv(reference / "form-priming-project/conditions.csv").sort_values("human_rank")
    notations = load_design(root / "experiments/form_priming.yaml").spec.primes
    ranks = pd.read_csv(root / "experiments/datasets/form-priming.csv")
    assert ranks.to_numpy().tolist() == conditions[["condition", "human_rank"]].to_numpy().tolist()
    for notation, example in zip(conditions["condition"].map(notations), conditions["prime_for_design"], strict=True):
        pattern = "".join(str("design".find(letter) + 1) for letter in example)
        assert pattern in re.sub("[dDcv]", "0", notation).split("|")
