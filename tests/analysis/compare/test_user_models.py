"""Users' functions, classes, modules, packages and files of predictions. All inputs are synthetic."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import scm

WORDS = ["judge", "chair", "able", "letter", "planet", "cat", "history", "window", "dog", "mountain"]
EXPERIMENT = {"stimuli": ["judge", "chair"], "primes": {"partial": "12dd5", "unrelated": "ddddd"}}
MODULE = """
import scm

def predict_latency(trials):
    return [-len(set(prime) & set(target)) for prime, target in zip(trials.prime, trials.target)]

class SharedLetters(scm.Model):
    unit = "ms"

    class Parameters(scm.Parameters):
        gain: float = 10

    def predict(self, trials):
        return [600 + self.parameters.gain * latency for latency in predict_latency(trials)]
"""


@pytest.fixture(autouse=True)
def restore_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def items():
    return pd.DataFrame({"target": WORDS, "rt": [500 + 20 * len(word) for word in WORDS]})


@pytest.fixture
def effects():
    primes = [word[: 1 + index % 3] + "xq" for index, word in enumerate(WORDS)]
    return pd.DataFrame({"target": WORDS, "prime": primes, "control_prime": "zvvz", "effect": 10 + 7 * np.arange(10)})


def count_letters(trials):
    return trials.target.str.len()


def test_function_is_scored_beside_a_builtin_model():
    def predict_latency(trials):
        return [-len(set(prime) & set(target)) for prime, target in zip(trials.prime, trials.target)]  # noqa: B905

    scores = scm.compare("form-priming", models=[predict_latency, "ltrs"]).scores.set_index("model")
    assert scores["exposure"].to_dict() == {"predict_latency": "unknown", "ltrs": "unseen"}
    assert not scores.loc["predict_latency", "held_out"]
    assert scores.loc["predict_latency", "tau"] > 0


def test_function_gets_the_cross_validated_scale_and_distinct_names(items, tmp_path):
    models = [count_letters, lambda trials: count_letters(trials) / 1000, lambda trials: 7 * count_letters(trials) - 3]
    comparison = scm.compare(items, models=[*models, {"mine": count_letters}])
    assert set(comparison.scores["model"]) == {"count_letters", "lambda", "lambda_2", "mine"}
    assert comparison.scores["rmse"].to_numpy() == pytest.approx(0, abs=1e-6)
    comparison.save(tmp_path)


def test_function_sees_no_observations_and_cannot_change_the_trials(items):
    seen_columns = set()

    def overwrite_trials(trials):
        seen_columns.update(trials.columns)
        latencies = count_letters(trials)
        trials["target"].to_numpy()[:] = "zzz"
        return latencies

    scores = scm.compare(items, models=[overwrite_trials, count_letters]).scores
    scm.simulate(stimuli=items, model=overwrite_trials)
    assert seen_columns == {"target", "prime", "soa", "lexicality"}
    assert scores["r"].to_numpy() == pytest.approx(1)


def test_reordered_series_is_aligned_with_the_trials(items):
    scores = scm.compare(items, models=lambda trials: count_letters(trials).sort_values()).scores
    assert scores["r"].item() == pytest.approx(1)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda trials: [1, 2], "returned 2 values, not one latency for each of the 10 trials"),
        (lambda trials: None, "returned None"),
        (lambda trials: 600, "not one latency"),
        (lambda trials: trials, "returned a DataFrame"),
        (lambda trials: ["600"] * len(trials), "returned the latency '600' for target '.*must be a number"),
        (lambda trials: np.full(len(trials), np.nan), "nan for target .*finite number"),
        (lambda trials: np.ones((len(trials), 2)), "must be a number"),
        (lambda trials: (1 / 0 for _ in trials.target), r"ZeroDivisionError.*test_user_models.py, line"),
        (lambda trials: 1e-12 * count_letters(trials), "lost in rounding"),
        (lambda trials: trials["rt"], "KeyError: 'rt'"),
        (lambda trials: scm.Prediction(latency=[1] * 10, accuracy=[90] * 10), "accuracy 90.0 .*from 0 to 1"),
    ],
)
def test_invalid_output_is_one_error_that_names_the_model(items, function, message):
    with pytest.raises(scm.InputError, match=f"^The model faulty .*{message}"):
        scm.compare(items, models={"faulty": function})


class Memorizer(scm.Model):
    unit = "ms"

    def __init__(self):
        self.times = {}

    def fit(self, training):
        self.times.update(zip(training.items.target, training.items.rt, strict=True))
        training.items["rt"] = 0

    def predict(self, trials):
        return [self.times.get(target, len(self.times)) for target in trials.target]


def test_fit_that_changes_self_is_scored_on_held_out_rows(items):
    model = Memorizer()
    comparison = scm.compare(items, models=model)
    assert set(comparison.predictions["predicted"]) == {8}
    assert sorted(comparison.predictions["observed"]) == sorted(items["rt"])
    assert comparison.scores["exposure"].item() == "cross-validated"
    assert model.times == {}


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        (None, "unknown"),
        (scm.DataUse(), "unseen"),
        (scm.DataUse(fitted=["table4"]), "unseen"),
        (scm.DataUse(fitted=["My-Study"]), "fitted"),
        (scm.DataUse(development="my_study"), "used in development"),
    ],
)
def test_exposure_follows_the_declared_data(items, tmp_path, declaration, expected):
    class Length(scm.Model):
        data_use = declaration

        def fit(self, training):
            return self

        def predict(self, trials):
            return count_letters(trials)

    items.to_csv(tmp_path / "my_study.csv", index=False)
    assert scm.compare(tmp_path / "my_study.csv", models=Length).scores["exposure"].item() == expected


def test_models_are_scored_on_a_collection(write):
    class DeclaredModel(scm.Model):
        data_use = scm.DataUse(fitted=["north"])

        def predict(self, trials):
            return -trials.prime.str.count("[aeiou]")

    effects = {"study": ["north"] * 3 + ["south"] * 3, "condition": ["12345", "1234", "123"] * 2}
    write("effects.csv", pd.DataFrame(effects).assign(effect=[45, 30, 18, 50, 28, 12]).to_csv(index=False))
    studies = write("studies.yaml", "data: effects.csv\nsoa: 50\nstudies: [{name: north}, {name: south}]\n")
    comparison = scm.compare(studies, models=[DeclaredModel, lambda trials: -trials.prime.str.count("[aeiou]")])
    exposures = comparison.scores.set_index(["model", "study"])["exposure"]
    assert exposures["DeclaredModel"].to_dict() == {"all": "fitted", "north": "fitted", "south": "unseen"}
    assert set(exposures["lambda"]) == {"unknown"}
    assert comparison.plot().axes


def test_module_in_the_working_directory_is_scored_and_recorded(cli, write, effects):
    write("own_module.py", MODULE)
    effects.to_csv("effects.csv", index=False)
    models = ["--model", "own_module:predict_latency", "--model", "own_module.py:SharedLetters"]
    cli("compare", "effects.csv", *models, "--out", "out")
    assert set(pd.read_csv("out/scores.csv")["model"]) == {"predict_latency", "SharedLetters"}
    assert "own_module.py" in json.dumps(json.loads(Path("out/run.json").read_text())["inputs"])


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("absent_module:predict", "there is no file absent_module.py"),
        ("own_module:predict_latenzy", "Did you mean 'predict_latency'?"),
        ("own_module.py", "Add its function or class"),
        ("own_module:scm", "not a function or a scm.Model"),
        ("broken_module:predict", "SyntaxError"),
    ],
)
def test_invalid_reference_is_reported(cli, write, reference, message):
    write("own_module.py", MODULE)
    write("broken_module.py", "def predict(:")
    assert message in cli("compare", "form-priming", "--model", reference, status=2).output


def test_module_beside_a_spec_is_simulated_swept_and_fitted(cli, write):
    for directory, gain in (("first", 10), ("second", 4)):
        write(f"{directory}/own_module.py", MODULE.replace("= 10", f"= {gain}"))
        write(f"{directory}/run.yaml", json.dumps(EXPERIMENT | {"model": "own_module:SharedLetters"}))
        cli("simulate", f"{directory}/run.yaml", "--out", f"{directory}/out")
        assert pd.read_csv(f"{directory}/out/priming.csv")["effect"].item() == 3 * gain
    assert scm.sweep(experiment="first/run.yaml", grid={"gain": [1, 2]})["effect"].tolist() == [3, 6]

    write("first/effects.csv", "condition,effect\npartial,21\nidentity,35\n")
    experiment = EXPERIMENT | {"primes": EXPERIMENT["primes"] | {"identity": "identity"}}
    spec = {"experiment": experiment, "model": "own_module:SharedLetters", "observed": "effects.csv", "folds": 1}
    fit = scm.fit(write("first/fit.yaml", json.dumps(spec | {"parameters": {"gain": [0, 20]}})))
    effect = scm.simulate("first/run.yaml", parameters=fit.parameters).priming["effect"].item()
    assert effect == pytest.approx(21, abs=0.2)


def test_separate_package_runs_from_the_command_line_and_on_workers(cli, write, tmp_path, monkeypatch):
    write("site/lab_package/__init__.py", MODULE)
    write("site/lab_package-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: lab-package\nVersion: 1.0\n")
    write("site/lab_package-1.0.dist-info/entry_points.txt", "[scm.models]\nlab_letters = lab_package:SharedLetters\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    cli("compare", "form-priming", "--model", "lab-letters", "--no-report", "--out", "scores")
    assert pd.read_csv("scores/scores.csv")["model"].item() == "lab_letters"

    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        write("specs/unshared_module.py", MODULE.replace("600 +", "600 + 2 *"))  # not on the worker's import path
        grid = {"model": ["lab_letters", "unshared_module:SharedLetters"], "gain": [1, 2]}
        spec = write("specs/sweep.yaml", json.dumps({"experiment": EXPERIMENT, "grid": grid}))
        cli("sweep", spec, "--scheduler", cluster.scheduler_address, "--out", "sweep")
        assert cluster.scheduler.n_tasks >= 4
        assert pd.read_csv("sweep/sweep.csv")["effect"].tolist() == [3, 6, 6, 12]

        write("later_site/uninstalled_package.py", MODULE)
        monkeypatch.syspath_prepend(tmp_path / "later_site")
        experiment = EXPERIMENT | {"model": "uninstalled_package:SharedLetters"}
        with pytest.raises(scm.InputError, match="worker cannot import uninstalled_package"):
            scm.sweep(experiment=experiment, grid={"gain": [1, 2]}, scheduler=cluster.scheduler_address)


def test_builtin_names_do_not_scan_the_installed_packages():
    script = "import scm.models.registry as r; r.list_entry_points = None; print(r.resolve_model('LTRS').name)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "ltrs"


@pytest.fixture
def latencies(effects):
    controls = pd.DataFrame({"target": WORDS, "prime": "zvvz", "latency": 5.0})
    related = effects[["target", "prime"]].assign(latency=5 - effects["effect"] / 100)
    return pd.concat([related, controls], ignore_index=True)


def test_file_of_predictions_is_joined_by_stimulus(cli, effects, latencies):
    effects.to_csv("effects.csv", index=False)
    latencies.assign(target=latencies["target"].str.upper())[::-1].to_csv(
        "rival.csv", sep=";", decimal=",", index=False
    )
    cli("compare", "effects.csv", "--predictions", "rival.csv", "--model", "ltrs", "--no-report", "--out", "out")
    scores = pd.read_csv("out/scores.csv").set_index("model")
    assert set(scores.index) == {"rival", "ltrs"}
    assert scores.loc["rival", ["r", "rmse"]].tolist() == pytest.approx([1, 0], abs=1e-6)
    assert scores.loc["rival", "exposure"] == "unknown"


def test_several_models_may_be_in_columns_or_in_rows(effects, latencies, tmp_path):
    wide = latencies.rename(columns={"latency": "right"}).assign(inverse=-latencies["latency"])
    wide.to_csv(tmp_path / "wide.csv")  # with the row numbers
    long = wide.melt(["target", "prime"], var_name="model", value_name="latency")
    for predictions in (tmp_path / "wide.csv", long):
        scores = scm.compare(effects, predictions=predictions, model="ltrs").scores.set_index("model")
        assert scores["r"].drop("ltrs").to_dict() == pytest.approx({"right": 1, "inverse": -1})


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: table.iloc[1:], "is missing 1 of the stimuli, such as .target 'judge', prime 'jxq'"),
        (lambda table: table.assign(soa=40), "is missing 20 of the stimuli"),
        (lambda table: pd.concat([table, table[:1].assign(latency=1)]), "is a duplicate .*target 'judge'"),
        (lambda table: table.drop(columns="prime"), "has no column `prime`"),
        (lambda table: table.drop(columns="target"), "needs a row for each stimulus"),
        (lambda table: table.assign(latency="slow"), "slow"),
    ],
)
def test_invalid_predictions_are_reported(effects, latencies, edit, message):
    with pytest.raises(scm.InputError, match=message):
        scm.compare(effects, predictions=edit(latencies), model="ltrs")


def test_equal_duplicates_are_reported_and_empty_latencies_are_failures(effects, latencies, caplog):
    latencies.loc[0, "latency"] = np.nan
    scores = scm.compare(effects, predictions=pd.concat([latencies, latencies[3:5]]), model="ltrs").scores
    assert scores.set_index("model").loc["predictions", "failures"] == 1
    assert "2 duplicate rows" in caplog.text
