"""End-to-end tests of `scm design`."""

import dataclasses
import re
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

import scm
from scm.lexicon.vocabulary import load_lexicon

PRIMES = {"identity": "identity", "unrelated": "unrelated"}
GROUP = {"group": "a", "count": 4, "length": 5}
# Synthetic ratings.
NORMS = """Word;Concreteness;AoA;PoS;Length
Table;4,9;4;noun;5
horse;4,8;5;noun;5
apple;4,7;6;noun;5
knife;4,6;12;noun;5
swim;4,5;9;verb;4
truth;1,5;4;noun;5
faith;1,6;5;noun;5
merit;1,7;6;noun;5
theory;1,8;;noun;6
whore;1,2;12;noun;5
blorft;1,9;12;noun;6
"""


def read_csv(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def create_study(**settings):
    return scm.design({"groups": [GROUP], "foils": "none", "practice": 0} | settings)


def compute_cohens_d(items, variable):
    by_group = items.groupby("group")[variable]
    return np.ptp(by_group.mean()) / np.sqrt(by_group.var().mean())


def test_the_documented_design_is_matched_and_counterbalanced(cli, write, root, tmp_path):
    spec = re.search(r"```yaml\n(.*?)```", (root / "docs/design.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    cli("design", write("study.yaml", spec))
    output_directory, lexicon = tmp_path / "results/study", load_lexicon()
    items = read_csv(output_directory / "items.csv")
    words, foils = (items[items["lexicality"] == label] for label in ("word", "nonword"))
    assert items["target"].is_unique and set(items.value_counts(["group", "lexicality"])) == {60}
    for variable in ("length", "n", "old20"):
        assert compute_cohens_d(words, variable) < 0.05
        assert compute_cohens_d(foils, variable) < 0.05
    assert compute_cohens_d(words, "zipf") > 3
    assert read_csv(output_directory / "match.csv").query("variable == 'zipf'")[
        "standardised_difference"
    ].tolist() == pytest.approx([compute_cohens_d(words, "zipf")] * 2)
    sample = words.head(5)
    distances = np.sort(cdist(sample["target"].tolist(), lexicon.words, scorer=Levenshtein.distance), axis=1)
    assert sample["old20"].tolist() == pytest.approx(distances[:, 1:21].mean(axis=1))
    assert foils["source"].tolist() == words["target"].tolist()
    assert foils["length"].tolist() == words["length"].tolist()
    assert not any(map(lexicon.is_attested, foils["target"]))
    assert read_csv(output_directory / "sublists.csv").query("matched")["standardised_difference"].max() < 0.1

    lists = [read_csv(path) for path in sorted((output_directory / "lists").iterdir())]
    assert len(lists) == 2
    for trials in lists:
        assert sorted(trials["target"]) == sorted(items["target"])
        assert trials.value_counts(["group", "lexicality", "condition"]).tolist() == [30] * 8
        assert ((trials["correct_response"] == "yes") == (trials["lexicality"] == "word")).all()
        assert max(len(list(run)) for _, run in groupby(trials["correct_response"])) <= 4
        assert ((trials["prime"] == trials["target"]) == (trials["condition"] == "identity")).all()
    assert pd.concat(lists).value_counts(["target", "condition"]).tolist() == [1] * 480
    practice = read_csv(output_directory / "practice.csv")
    assert practice.value_counts(["lexicality", "condition"]).tolist() == [2] * 4
    assert not set(practice["target"]) & set(items["target"])
    assert (output_directory / "match.png").read_bytes().startswith(b"\x89PNG")
    assert "item by item on length, n, old20" in (output_directory / "report.html").read_text(encoding="utf-8")


def test_output_is_deterministic_for_seed(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        create_study(primes=PRIMES, foils="pseudowords", export="dmdx", seed=seed).save(tmp_path / name)
    first_record, repeated_record, other_seed_record = (
        (tmp_path / name / "run.json").read_bytes() for name in "abc"
    )  # holds every checksum
    assert first_record == repeated_record != other_seed_record
    assert set(read_csv(tmp_path / "a/items.csv")["target"]) != set(read_csv(tmp_path / "c/items.csv")["target"])


def test_word_primes_exclude_targets_and_cover_foils():
    primes = {"neighbour": "word_neighbour", "control": "unrelated_word", "neutral": "####"}
    groups = [{"count": 45, "length": 4, "zipf": [5, 7]}]
    study, lexicon = create_study(groups=groups, primes=primes, foils="pseudowords", practice=6), load_lexicon()
    trials = pd.concat([study.stimuli, study.practice])
    assert not set(trials["prime"]) & set(trials["target"])
    neighbours = study.stimuli.query("condition == 'neighbour'")
    assert len(neighbours) == 90
    assert all(row.prime in lexicon.find_neighbours(row.target) for row in neighbours.itertuples())


def test_soas_are_whole_frames_and_rotate_with_the_conditions(caplog):
    study = create_study(primes=PRIMES, soa=[33.3, 70])
    assert "70 ms was rounded to 67 ms" in caplog.text and "33" not in caplog.text
    assert study.lists.value_counts(["target", "condition", "soa"]).tolist() == [1] * 16
    assert study.lists.value_counts(["list", "condition", "soa"]).tolist() == [1] * 16
    assert set(study.lists["soa"]) == {33, 67}


def test_an_unprimed_design_of_words_and_nonwords_has_one_list():
    groups = [GROUP, {"group": "b", "count": 4, "length": 5, "nonwords": "legal", "neighbours": [0, 9]}]
    study = scm.design(groups=groups, practice=0)
    assert study.lists[["list", "prime", "condition", "soa"]].drop_duplicates().values.tolist() == [
        [1, "", "unprimed", 0]
    ]
    assert study.items["lexicality"].tolist() == ["word"] * 4 + ["nonword"] * 4


def test_groups_with_overlapping_candidates_are_disjoint():
    words = ["table", "horse", "apple", "knife", "truth", "faith"]
    study = create_study(groups=[{"count": 4, "candidates": words}, {"count": 2, "candidates": words[:2]}])
    assert study.items.groupby("group")["target"].agg(set).tolist() == [set(words[2:]), set(words[:2])]


def test_custom_candidates_are_selected_and_matched_by_norms(write, caplog):
    groups = [
        {"group": "concrete", "count": 3, "Concreteness": [4, 5], "pos": "noun"},
        {"group": "abstract", "count": 3, "concreteness": [1, 2]},
    ]
    items = create_study(groups=groups, candidates=str(write("norms.csv", NORMS)), match=["aoa", "length"]).items
    pairs = items.groupby("set")["target"].agg(tuple)
    assert set(pairs) == {("table", "truth"), ("horse", "faith"), ("apple", "merit")}
    assert items.set_index("target").loc["table", ["aoa", "concreteness"]].tolist() == [4, 4.9]
    assert "blorft" in caplog.text and "whore" in caplog.text


def test_exclude_accepts_words_files_and_dataframes(write):
    exclude = ["Table", str(write("used.txt", "horse\napple\nword\nsheep\n")), pd.DataFrame({"target": ["knife"]})]
    candidates = ["table", "horse", "apple", "knife", "truth"]
    assert create_study(groups=[{"count": 1}], candidates=candidates, exclude=exclude).items["target"].item() == "truth"
    with pytest.raises(scm.InputError, match=r"falls short at exclude.*candidates: 5.*exclude: 1"):
        create_study(groups=[{"count": 2}], candidates=candidates, exclude=exclude)


def test_experiment_file_resolves_custom_vocabulary(write, tmp_path):
    write("in/words.csv", "word,per_million\ntable,10\nhorse,20\napple,30\nknife,40\n")
    spec = "vocabulary: words.csv\ngroups: {count: 4}\nfoils: none\npractice: 0\n"
    spec += "primes: {'no': identity, unrelated: unrelated}"
    scm.design(write("in/study.yaml", spec)).save(tmp_path / "out")
    simulation = scm.simulate(tmp_path / "out/experiment.yaml", model="scm")
    assert len(simulation.design.lexicon) == 4
    assert simulation.priming[["condition", "control", "soa"]].values.tolist() == [["no", "unrelated", 50]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"groups": []}, "groups"),
        ({"groups": [{"length": 5}]}, "count is required"),
        ({"groups": [GROUP | {"lenght": 5}]}, "unknown key 'lenght'. Did you mean 'length'"),
        ({"groups": [GROUP | {"n": 1, "neighbours": 2}]}, "twice"),
        ({"groups": [GROUP, GROUP | {"group": "A"}]}, "must differ"),
        ({"groups": [GROUP | {"count": 5}], "primes": PRIMES}, "over 2 lists. Use 4 or 6"),
        ({"groups": [GROUP | {"count": 20_000}]}, "limits are 10,000"),
        ({"groups": [GROUP | {"primes": {"x": "12345"}}, {"count": 4}]}, "group 2 has no prime 'x'"),
        ({"groups": [{"count": 4, "length": [5, 6]}], "primes": {"x": "12435"}}, "notation for each length"),
        ({"groups": [GROUP | {"frequency": [9e4, 1e5]}]}, r"falls short at frequency \[90000, 100000\]"),
        ({"groups": [GROUP, {"count": 2}], "matching": "item"}, "same count"),
        (
            {"groups": [GROUP, {"count": 4, "length": 3}], "match": "length"},
            "cannot be matched on length.*a: .* mean 5",
        ),
        ({"groups": [GROUP | {"nonwords": "legal"}], "match": "zipf"}, "have no zipf"),
        ({"match": ["old21"]}, "Did you mean 'old20'"),
        ({"primes": PRIMES, "control": "unrelatd"}, "Did you mean 'unrelated'"),
        ({"primes": PRIMES, "soa": 5}, "0 frames"),
        ({"soa": 50}, "no `primes`"),
        ({"export": ["eprime"]}, "psychopy"),
        ({"exclude": "missing.csv"}, "missing.csv"),
        ({"exclude": "cat, dog"}, "neither one word nor a file"),
        ({"presentation": {"word_key": "F"}}, "both 'f'"),
        ({"export": "dmdx", "presentation": {"instructions": "a; b"}}, "DMDX cannot display the character ;"),
    ],
)
def test_invalid_input_error_names_cause(settings, message):
    with pytest.raises(scm.InputError, match=message):
        create_study(**settings)


def test_non_numeric_norm_error_names_row_and_column(write):
    path = write("norms.csv", "word,aoa\ntable,4\nhorse,four\n")
    with pytest.raises(scm.InputError, match="row 3, column 'aoa': 'four' is not a number"):
        create_study(groups=[{"count": 1, "aoa": [1, 9]}], norms=path)


def test_rerun_preserves_collected_data_and_edited_lists(write, tmp_path):
    create_study(export="psychopy").save(tmp_path / "out")
    log_path = write("out/psychopy/data/1.csv", "collected")
    create_study(seed=2).save(tmp_path / "out")
    edited = write("out/lists/list_1.csv", "edited")
    with pytest.raises(scm.InputError, match=r"list_1\.csv"):
        create_study(seed=3).save(tmp_path / "out")
    assert (log_path.read_text(), edited.read_text()) == ("collected", "edited")


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"control": "unrelated"}, "control"),
        ({"keep_consonant_vowel": True}, "keep_consonant_vowel"),
        ({"primes": {"a": "identity", "b": "12435"}, "keep_consonant_vowel": True}, "keep_consonant_vowel"),
        ({"primes": PRIMES, "allow_word_primes": True}, "allow_word_primes"),
        ({"primes": PRIMES, "groups": [GROUP | {"primes": PRIMES}]}, "primes"),
        ({"tolerance": 0.1}, "tolerance"),
        ({"match": "n", "matching": "item"}, "matching"),
        ({"screen": "french"}, "screen"),
        ({"groups": [GROUP | {"nonwords": "legal"}], "foils": "pseudowords"}, "foils"),
        ({"max_run": 3}, "max_run"),
        ({"primes": PRIMES, "presentation": {"timeout": 2000}}, "presentation.timeout"),
        ({"presentation": {"refresh_rate": 120}}, "presentation.refresh_rate"),
        ({"norms": pd.DataFrame({"word": ["table"], "aoa": [4]})}, "norms"),
        ({"candidates": ["horse"], "groups": [{"count": 1, "candidates": ["table"]}]}, "candidates"),
    ],
)
def test_setting_without_effect_is_rejected(settings, key):
    with pytest.raises(scm.InputError, match=f"`{key}` has no effect"):
        create_study(**settings)


def test_settings_with_an_effect_are_accepted():
    primes = {"transposed": "12435", "replaced": "12dd5"}
    settings = {"keep_consonant_vowel": True, "allow_word_primes": True, "presentation": {"refresh_rate": 144}}
    assert set(create_study(primes=primes, **settings).lists["soa"]) == {49}


def test_foils_equalize_the_counts_of_words_and_nonwords():
    nonwords = {"group": "c", "count": 6, "length": 5, "nonwords": "legal"}
    settings = {"groups": [GROUP | {"count": 8}, GROUP | {"group": "b"}, nonwords], "primes": PRIMES, "practice": 0}
    study = scm.design(settings)
    assert study.lists.value_counts(["list", "lexicality", "condition"]).tolist() == [6] * 8
    assert study.items.query("source != ''")["group"].value_counts().to_dict() == {"a": 4, "b": 2}
    assert scm.design(settings, foils="none").items["lexicality"].value_counts().tolist() == [12, 6]
    with pytest.raises(scm.InputError, match="4 words and 6 nonwords"):
        scm.design(groups=[GROUP, nonwords])


@pytest.mark.parametrize("name", ["items", "stimuli", "lists", "practice", "match", "sublists"])
def test_edited_table_is_not_saved(tmp_path, name):
    study = create_study(practice=2)
    table = getattr(study, name)
    shortened = dataclasses.replace(study, **{name: table.iloc[1:]})
    table.iloc[0, 0] = "edited"
    for edited in (study, shortened):
        with pytest.raises(scm.InputError, match=f"`{name}` was edited"):
            edited.save(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_column_added_to_items_is_saved(tmp_path):
    study = create_study()
    study.items["rating"] = [1, 2, 3, 4]
    study.save(tmp_path / "out")
    assert read_csv(tmp_path / "out/items.csv")["rating"].tolist() == [1, 2, 3, 4]
