"""Collections of studies in `compare`. All effects and trials are synthetic, unless a test uses `reference`."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

import scm
from scm.datasets.collection import load_collection
from scm.errors import InputError
from scm.evaluation.held_out_studies import predict_held_out_studies
from scm.evaluation.study_predictor import StudyPredictor
from scm.io.specs import Spec
from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context, Model
from scm.models.prediction import Prediction

TARGETS = {"english": ["house", "table", "plant"], "spanish": ["perro", "noche", "playa"]}
LANGUAGES = {"a": "english", "b": "spanish", "c": "english", "d": "english"}
EFFECTS = {"a": (40, 20), "b": (30, 26), "c": (52, 10), "d": (36, 22)}  # identity and neighbour
STANDARD_ERRORS = {"a": 2, "b": 4, "c": 8, "d": 4}


def build_stimuli(language):
    return pd.DataFrame(
        {"target": target, "condition": condition, "prime": prime}
        for target in TARGETS[language]
        for condition, prime in {"identity": target, "neighbour": target[:4] + "x", "unrelated": "vzkwq"}.items()
    )


@pytest.fixture
def effects():
    return pd.DataFrame(
        {"study": name, "condition": condition, "control": "unrelated", "effect": effect, "se": STANDARD_ERRORS[name]}
        for name, pair in EFFECTS.items()
        for condition, effect in zip(["identity", "neighbour"], pair, strict=True)
    )


@pytest.fixture
def write_collection(write, effects):
    """Return a function that writes a collection whose studies share one file of effects and one of stimuli."""
    stimuli = pd.concat(build_stimuli(language).assign(study=name) for name, language in LANGUAGES.items())
    write("stimuli.csv", stimuli.to_csv(index=False))

    def write_files(studies=tuple(EFFECTS), effects=effects, **keys):
        write("effects.csv", effects.to_csv(index=False))
        studies = studies if isinstance(studies, dict) else list(studies)
        record = {"data": "effects.csv", "stimuli": "stimuli.csv", "soa": 50, "studies": studies} | keys
        return write("studies.yaml", yaml.safe_dump(record, sort_keys=False).replace(": null", ":"))

    return write_files


def select_predictions(comparison, model):
    return comparison.predictions[comparison.predictions["model"] == model].reset_index(drop=True)


def test_pooled_scores_equal_their_definitions(write_collection):
    comparison = scm.compare(write_collection(), models=["ltrs"])
    rows = select_predictions(comparison, "ltrs")
    score = comparison.scores.query("study == 'all' and model == 'ltrs'").iloc[0]
    weights = 1 / rows["se"] ** 2
    squared_errors = (rows["predicted"] - rows["observed"]) ** 2
    covariances = np.cov(rows["predicted"], rows["observed"], aweights=weights)
    assert score["n"] == 8
    assert score["rmse"] == pytest.approx(np.sqrt(squared_errors.mean()))
    assert score["weighted_rmse"] == pytest.approx(np.sqrt(np.average(squared_errors, weights=weights)))
    assert score["weighted_r"] == pytest.approx(covariances[0, 1] / np.sqrt(covariances.diagonal().prod()))
    assert score["noise_floor"] == pytest.approx(5)
    study_score = comparison.scores.query("study == 'b' and model == 'ltrs'").iloc[0]
    assert study_score["rmse"] == pytest.approx(np.sqrt(squared_errors[rows["study"] == "b"].mean()))
    assert study_score["vocabulary"] == "spanish"
    assert set(comparison.tests["statistic"]) == {"rmse", "weighted_rmse"}


def test_scale_and_baseline_ignore_the_held_out_fold(write_collection, effects):
    studies = [{"name": "a", "fold": "shared"}, "b", {"name": "c", "fold": "shared"}, "d"]
    before = scm.compare(write_collection(studies), models=["spatial"])
    changed_effects = effects.assign(effect=effects["effect"] + 60 * (effects["study"] == "a"))
    after = scm.compare(write_collection(studies, changed_effects), models=["spatial"])
    for model in ("spatial", "training_mean"):
        rows = select_predictions(before, model)
        for column in ("predicted", "predicted_weighted"):
            is_unchanged = np.isclose(rows[column], select_predictions(after, model)[column])
            assert is_unchanged.tolist() == rows["study"].isin(["a", "c"]).tolist()
    assert select_predictions(before, "training_mean")["predicted"][0] == pytest.approx(28.5)


class GainParameters(Spec):
    gain: float = 1


class IdentityModel(Model):
    """Predicts `gain` ms of priming for an identity prime, if the target is in its lexicon."""

    parameter_class = GainParameters
    offset = 0

    def predict(self, trials, task, jobs=1, label=None):
        is_primed = (trials["prime"] == trials["target"]) & trials["target"].map(self.lexicon.is_word)
        return Prediction.from_head_starts((self.parameters.gain + self.offset) * is_primed.to_numpy(float))

    def fit(self, training):
        assert training.study_count == 3
        unit_effects = training.predict_effects(self)
        gain = np.average(training.effects, weights=unit_effects / training.effect_ses**2)
        return self.copy_with_gain(gain)

    def copy_with_gain(self, gain):
        return self.with_parameters({"gain": gain})


class AttributeModel(IdentityModel):
    """Keeps its estimate outside its parameters."""

    def copy_with_gain(self, gain):
        fitted = replace(self)
        fitted.offset = gain - self.parameters.gain
        return fitted


@pytest.mark.parametrize("model_class", [IdentityModel, AttributeModel])
def test_fit_uses_the_other_studies_with_their_own_vocabularies(write_collection, model_class):
    collection = load_collection(write_collection())
    models = {
        study: model_class("identity", GainParameters(), Context(load_lexicon(study.dataset.vocabulary)))
        for study in collection.studies
    }
    table = predict_held_out_studies(collection, StudyPredictor(models, 1), collection.assign_folds(None, 1))
    for row in table[table["condition"] == "identity"].itertuples():
        others = [name for name in EFFECTS if name != row.study]
        weights = [STANDARD_ERRORS[name] ** -2 for name in others]
        assert row.predicted == pytest.approx(np.average([EFFECTS[name][0] for name in others], weights=weights))
    assert set(table["exposure"]) == {"cross-validated"}


def test_fitted_users_model_sees_each_studys_vocabulary(write_collection):
    class KnownIdentity(scm.Model):
        unit = "ms"
        gain = 1.0

        def predict(self, trials):
            return -self.gain * ((trials["prime"] == trials["target"]) & trials["target"].map(self.lexicon.is_word))

        def fit(self, training):
            self.gain = np.average(training.effects, weights=training.predict_effects(self))

    rows = select_predictions(scm.compare(write_collection(), models=[KnownIdentity]), "KnownIdentity")
    identity_effects = np.array([effect for effect, _ in EFFECTS.values()])
    assert rows["predicted"][::2].tolist() == pytest.approx((identity_effects.sum() - identity_effects) / 3)


def test_condition_may_have_several_controls(write_collection, effects):
    extra_effect = pd.DataFrame([{"study": "a", "condition": "identity", "control": "neighbour", "effect": 19}])
    comparison = scm.compare(write_collection(effects=pd.concat([effects, extra_effect])), models=["ltrs"])
    rows = select_predictions(comparison, "ltrs").query("study == 'a'")
    identity, neighbour, difference = rows["predicted"]
    assert difference == pytest.approx(identity - neighbour)
    assert comparison.scores["n_se"][0] == 8


def test_standard_error_header_may_have_a_unit(write_collection, effects):
    collection = load_collection(write_collection(effects=effects.rename(columns={"se": "SE (ms)"})))
    assert collection.effects["se"].tolist() == effects["se"].tolist()


def test_keep_selects_from_both_files_and_studies_may_be_a_mapping(write_collection):
    by_name = scm.compare(write_collection(["a", "b"]), models=["ltrs"])
    studies = {"first": {"keep": {"study": "a"}}, "second": {"keep": {"study": "b"}}}
    by_filter = scm.compare(write_collection(studies), models=["ltrs"])
    assert by_filter.predictions["predicted"].tolist() == by_name.predictions["predicted"].tolist()


def test_trials_give_the_effects_that_they_give_alone(write, write_collection):
    rng = np.random.default_rng(1)
    trials = pd.concat(build_stimuli("english").assign(participant=number) for number in range(8))
    trials["rt"] = rng.normal(600, 15, len(trials)).round() - 40 * (trials["condition"] == "identity")
    path = write("trials.csv", trials.to_csv(index=False))
    own_study = {"name": "own", "data": "trials.csv", "stimuli": None, "soa": 66, "mask": 16}
    collection_path = write_collection(["a", own_study])
    effects = scm.compare(collection_path, models=["scm"]).effects.query("study == 'own'")
    expected = scm.compare(path, models=["ltrs"]).effects
    assert effects["observed"].tolist() == expected["observed"].tolist()
    assert (effects["se"] > 0).all()
    assert load_collection(collection_path).studies[1].dataset.task.mask == 16


def test_each_study_is_simulated_with_its_own_task(write, write_collection):
    stimuli = build_stimuli("english")
    stimuli = pd.concat([stimuli.assign(reference=stimuli["target"]), stimuli.assign(reference="crime")])
    write("matching.csv", stimuli.to_csv(index=False))
    matching_study = {"name": "c", "task": "same_different", "stimuli": "matching.csv"}
    comparison = scm.compare(write_collection(["a", "b", matching_study]), models=["scm"])
    pooled = comparison.scores.query("level == 'pooled' and model == 'scm'")
    assert dict(zip(pooled["study"], pooled["n"], strict=True)) == {
        "all": 6,
        "lexical_decision": 4,
        "same_different": 2,
    }
    simulation = scm.simulate(stimuli, task="same_different", soa=50)
    expected = simulation.priming.query("trial_type == 'same'")["effect"]
    assert select_predictions(comparison, "scm")["predicted"][4:].tolist() == pytest.approx(expected.tolist())


def test_builtin_data_can_be_included_and_exposure_is_by_study(write_collection):
    comparison = scm.compare(write_collection(["a", {"include": "table4"}, "form-priming"]), models=["ltrs"])
    scores = comparison.scores.query("model == 'ltrs'").set_index("study")
    assert scores.loc[["all", "table4", "table4/9b", "a"], "n"].tolist() == [63, 61, 1, 2]
    assert scores.loc[["all", "table4/9b", "a"], "exposure"].tolist() == ["fitted", "fitted", "unseen"]
    alone = scm.compare("table4", "form-priming", models=["ltrs"]).scores
    assert scores.loc["table4", "rmse"] == pytest.approx(alone["rmse"][0])
    assert scores.query("measure == 'rank'")["tau"].item() == pytest.approx(alone["tau"][1])


@pytest.mark.parametrize(
    ("studies", "message"),
    [
        ([], "needs the key `studies`"),
        (["a", "a"], "more than one study has the name a"),
        (["e"], "study e: .* holds the studies a, b"),
        ([{"name": "a", "vocabulry": "english"}], "study a: unknown key 'vocabulry'"),
        (["a", {"name": "copy", "keep": {"study": "a"}}], "same data as the study a"),
        ([{"name": "a", "keep": {"study": "z"}}], "No row of"),
        ([{"name": "a", "data": "absent.csv"}], "absent.csv"),
        (["a", {"include": "studies.yaml"}], "includes itself"),
        (["a", {"include": "table5"}], "Did you mean 'table4'"),
    ],
)
def test_invalid_record_is_rejected(write_collection, studies, message):
    with pytest.raises(InputError, match=message):
        load_collection(write_collection(studies))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("se", 0, "row 2, column 'se'"), ("control", "absent", "absent"), ("effect", None, "row 2")],
)
def test_invalid_effect_is_rejected(write_collection, effects, column, value, message):
    effects.loc[0, column] = value
    with pytest.raises(InputError, match=message):
        load_collection(write_collection(effects=effects))


def test_options_of_single_data_sets_are_rejected(write_collection):
    with pytest.raises(InputError, match="a collection sets it for each study"):
        scm.compare(write_collection(), vocabulary="english")


def test_documented_example_runs(cli, write, root, tmp_path):
    text = (root / "docs/collections.md").read_text(encoding="utf-8")
    for name, content in re.findall(r"as `(\w+\.\w+)`.*?```\w+\n(.*?)```", text, re.DOTALL)[:2]:
        write(name, content)
    output = cli(*re.search(r"^scm (compare .*)", text, re.MULTILINE)[1].split()).output
    assert "68 priming effects" in output
    assert (tmp_path / "results/studies/1_pooled_word.png").is_file()


def test_corpus_gives_the_known_error_and_exposure(root, reference, monkeypatch):
    monkeypatch.setenv("SCM_REFERENCE_DATA", str(reference))
    comparison = scm.compare(root / "tools/priming_corpus.yaml", models=["ltrs"])
    score = comparison.scores.query("study == 'all' and lexicality == 'word' and model == 'ltrs'").iloc[0]
    assert (score["n"], round(score["rmse"], 1)) == (45, 11.7)
    known_data = {entry.name: entry.known_data for entry in comparison.plan.provenances if entry.known_data}
    assert len(known_data) == 12
    assert set(known_data.values()) == {frozenset({"corpus"})}
    masked_study = load_collection(root / "tools/priming_corpus_masks.yaml").studies[1]
    ((trials, task),) = masked_study.dataset.list_stimuli()
    assert set(task.get_prime_durations(trials)) == {50}
