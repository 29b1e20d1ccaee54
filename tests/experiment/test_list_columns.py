"""A list's columns are used, or InputError is raised: none is silently overridden, ignored or pooled."""

import io
from pathlib import Path

import pandas as pd
import pytest

import scm
from scm.errors import InputError
from scm.experiment.design import load_design

PAIRS = {"target": ["storm", "brick"] * 2, "prime": ["sotrm", "birck", "julep", "vague"]}
RELATEDNESS = ["related", "related", "unrelated", "unrelated"]
PRIME_TYPES = {"identity": "identity", "unrelated": "unrelated"}


def load_trials(columns, /, **settings):
    stimuli = (
        pd.read_csv(io.StringIO(columns), dtype=str, na_filter=False)
        if isinstance(columns, str)
        else pd.DataFrame(columns)
    )
    return load_design({"stimuli": stimuli, **settings}).trials


def load_primed_trials(extra_columns, **settings):
    return load_trials(PAIRS | {"condition": RELATEDNESS} | extra_columns, **settings)


@pytest.mark.parametrize("name", ["SOA", "soa_ms", "SOA (ms)", "PrimeDur", "prime time", "prime_ms"])
def test_an_soa_column_is_used_and_a_contradicting_setting_is_rejected(name):
    column = {name: [33, 67, 33, 67]}
    for soa in (None, [67, 33]):
        assert load_primed_trials(column, soa=soa)["soa"].tolist() == column[name]
    for soa in (55, 33, [33, 67, 100]):
        with pytest.raises(InputError, match="gives an SOA of 33, 67"):
            load_primed_trials(column, soa=soa)
    assert set(load_primed_trials(column, soa=55, columns={"soa": "none"})["soa"]) == {55}


@pytest.mark.parametrize(
    ("columns", "settings", "expected_soa"),
    [
        ({"prime_duration": 50}, {"mask": 16}, 66),
        ({"prime_duration": 50, "mask_duration": 16}, {"mask": 16, "soa": 66}, 66),
        ({"prime_duration": 50, "soa": 83}, {"blank": 33}, 83),
        ({"prime_duration": 0.05}, {"soa": 50}, 50),
        ({"duration": 2000}, {}, 55),
        ({"prime_frames": 3}, {"soa": 50}, 50),
        ({"mask": "#####", "mask_duration": 500}, {}, 55),
        ({"mask": "#####"}, {}, 55),
        ({"sandwich": "yes"}, {"sandwich": True}, 55),
        ({"isi": [0, 20, 0, 20]}, {"columns": {"blank": "none"}}, 55),
    ],
)
def test_consistent_timing_columns_are_accepted(columns, settings, expected_soa):
    assert set(load_primed_trials(columns, **settings)["soa"]) == {expected_soa}


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"prime_duration": 50, "soa": 100}, {}, "'soa' is 100 and 'prime_duration' is 50"),
        ({"prime_duration": 50}, {"soa": 50, "mask": 16}, "gives an SOA of 66"),
        ({"mask": 16}, {}, "`mask` is 0 for every trial"),
        ({"mask_ms": [16, 33, 16, 33]}, {"mask": 16}, "'mask_ms'"),
        ({"mask": ["#####", "", "#####", ""]}, {}, "column 'mask'"),
        ({"backward_mask": "#####"}, {}, "'backward_mask'"),
        ({"ISI": 20}, {"blank": 10}, "`blank` is 10"),
        ({"sandwich": ["yes", "no"] * 2}, {}, "`sandwich` is 0"),
        ({"prime_frames": [2, 3] * 2}, {"soa": 50}, "screen frames"),
        ({"duration": [33, 67] * 2}, {}, "may be the prime's duration"),
        ({"soa": [50, None, 50, 50]}, {}, "row 2, column 'soa' is blank"),
        ({}, {"mask": "#####"}, "the mask's duration"),
        ({"Ref": "storm"}, {}, "references in 'Ref'"),
        ({}, {"task": "same_different"}, "needs a column `reference`"),
    ],
)
def test_contradicting_columns_and_settings_are_rejected(columns, settings, message):
    with pytest.raises(InputError, match=message):
        load_primed_trials(columns, **settings)


@pytest.mark.parametrize(
    ("columns", "settings"),
    [({"target": ["storm"]}, {"primes": PRIME_TYPES}), ({"target": ["storm"], "control": ["julep"]}, {})],
)
def test_a_reference_column_is_not_ignored_in_any_list_shape(columns, settings):
    with pytest.raises(InputError, match='task="same_different"'):
        load_trials(columns | {"reference": ["brick"]}, **settings)
    trials = load_trials(columns | {"reference": ["brick"]}, task="same_different", **settings)
    assert set(trials["trial_type"]) == {"different"}


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        ({"Kind": RELATEDNESS}, {}),
        ({"condition": RELATEDNESS, "relatedness": [1, 1, 0, 0]}, {}),
        ({"condition": "low", "prime_type": RELATEDNESS}, {"by": "condition"}),
        ({"condition": "low", "prime_type": RELATEDNESS}, {"columns": {"condition": "prime_type"}}),
        ({"condition": RELATEDNESS, "list": ["A", "B", "B", "A"], "frequency": ["low", "high"] * 2}, {}),
    ],
)
def test_the_condition_column_is_found(columns, settings):
    assert load_trials(PAIRS | columns, **settings)["condition"].tolist() == RELATEDNESS


BETWEEN_ITEMS = {"target": ["storm", "brick", "plant", "house"]}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"condition": ["low", "high"] * 2, "PrimeType": RELATEDNESS},
            "'condition' pool trials that differ in 'PrimeType'",
        ),
        ({"condition": ["low", "high"] * 2, "Kind": RELATEDNESS}, "differ in 'Kind'"),
        ({"condition": RELATEDNESS, "prime_type": ["TL", "SUB"] * 2}, "differ in 'prime_type'"),
        ({"Bedingung": ["verwandt"] * 2 + ["neutral"] * 2}, "no column `condition`.*'Bedingung'"),
        ({"Type": ["a", "b"] * 2, **BETWEEN_ITEMS}, "differ in 'Type'"),
        ({"code": [1, 1, 2, 2], **BETWEEN_ITEMS}, "differ in 'code'"),
        ({"condition": "low", "is_related": [1, 1, 0, 0], **BETWEEN_ITEMS}, "differ in 'is_related'"),
    ],
)
def test_pooled_conditions_are_rejected(columns, message):
    with pytest.raises(InputError, match=message):
        load_trials(PAIRS | columns)


def test_pooling_without_a_distinguishing_column_is_reported(caplog):
    assert set(load_trials(PAIRS)["condition"]) == {"primed"}
    assert "different primes are pooled" in caplog.text


@pytest.mark.parametrize(
    ("primes", "conditions", "message"),
    [
        (["sotrm", "", "julep", "vague"], ["TL", "TL", "DS", "DS"], "row 2, column 'prime' is blank, but 'TL'"),
        (["sotrm", "birck", "\u200b", ""], RELATEDNESS, "row 3, column 'prime' is blank"),
        (["", "", "julep", "vague"], ["TL", "TL", "DS", "DS"], "row 1, column 'prime' is blank"),
        (["sotrm", "birck", "NA", "vague"], RELATEDNESS, "'NA' looks like a missing value"),
        (["sotrm", '"birck', "julep", "vague"], RELATEDNESS, "stray quotation mark"),
        (["sotrm", "=LOWER(A3)", "julep", "vague"], RELATEDNESS, "is a formula"),
        (["sotrm", "#WERT!", "julep", "vague"], RELATEDNESS, "spreadsheet's error"),
        (["sotrm", "cafÃ©", "julep", "vague"], RELATEDNESS, "wrong encoding"),
        (["sotrm", "bi\x9drck", "julep", "vague"], RELATEDNESS, "control character"),
    ],
)
def test_missing_or_corrupt_primes_are_rejected(primes, conditions, message):
    with pytest.raises(InputError, match=message):
        load_primed_trials({"prime": primes, "condition": conditions})


def test_primed_conditions_need_a_prime_column():
    columns = {"target": PAIRS["target"], "condition": RELATEDNESS}
    with pytest.raises(InputError, match="condition 'related' but no column `prime`"):
        load_trials(columns)
    assert set(load_trials(columns, columns={"prime": "none"})["prime"]) == {""}


def test_look_alike_letters_of_another_script_are_reported(caplog):
    load_primed_trials({"prime": ["st\N{CYRILLIC SMALL LETTER O}rm", "brick", "julep", "vague"]})
    assert "mix Latin with Greek or Cyrillic" in caplog.text


def test_a_condition_may_have_no_primes_and_primes_may_have_symbols():
    primes = ["#####", "b%1ck", "", ""]
    assert load_primed_trials({"prime": primes, "condition": ["a", "a", "b", "b"]})["prime"].tolist() == primes


def test_generated_primes_do_not_override_list_columns(caplog):
    with pytest.raises(InputError, match="has its own primes in 'related', 'unrelated'"):
        load_trials("target,related,unrelated\nstorm,sotrm,julep", primes=PRIME_TYPES)
    with pytest.raises(InputError, match="assigns conditions in 'condition'"):
        load_trials("target,condition\nstorm,identity\nbrick,unrelated", primes=PRIME_TYPES)
    assert len(load_trials("target,lemma,condition\nstorms,storm,low\nbricks,brick,high", primes=PRIME_TYPES)) == 4
    assert 'add `by="condition"`' in caplog.text


def test_wide_primes_with_digits_are_found_and_identifiers_are_not():
    trials = load_trials(
        "id,target,count,image,digits,mask,other_digits,number,unrelated\n"
        "item01,garden,123456,garden.png,g4rd3n,g_rd_n,p1ll0w,736251,pillow\n"
        "item02,castle,1234.5,castle.png,c45713,c_s_le,w1nd0w,918273,window"
    )
    assert trials["condition"].unique().tolist() == ["digits", "mask", "other_digits", "number", "unrelated"]


@pytest.mark.parametrize("header", ["target,leet,length", "target,prime,prime2"])
def test_possible_prime_columns_are_not_ignored(header):
    with pytest.raises(InputError, match="may or may not hold primes"):
        load_trials(f"{header}\nhouse,h0u53,chair")


def test_a_lexicality_column_is_found_by_its_labels_and_checked():
    targets = {"target": ["storm", "brick", "plant", "zqwug", "blorp", "flirp"]}
    labels = ["word"] * 4 + ["nonword"] * 2
    assert load_trials(targets | {"kind": labels})["lexicality"].tolist() == labels
    with pytest.raises(InputError, match="1 means a word"):
        load_trials(targets | {"lexicality": [0, 0, 0, 1, 1, 1]})


def test_several_files_are_read_as_one_list(cli, write):
    pd.DataFrame(PAIRS | {"Condition": RELATEDNESS, "Band": "low"}).to_excel("a.xlsx", index=False)
    write("b.csv", "word;band;Related;Unrelated\nplant;LOW;palnt;mouse\n")
    cli("simulate", write("e.yaml", "stimuli: [a.xlsx, b.csv]\nby: band"))
    trials = pd.read_csv("results/e/trials.csv")
    assert trials["stimulus_file"].tolist() == ["a.xlsx"] * 4 + ["b.csv"] * 2
    assert pd.read_csv("results/e/priming.csv")[["Band", "n"]].to_numpy().tolist() == [["low", 3]]
    assert scm.simulate(stimuli=["a.xlsx", Path("b.csv")]).design.to_record()["stimuli"] == ["a.xlsx", "b.csv"]
    for stimuli, message in [
        ("a.xlsx, storm", "not both"),
        ("b.csv, ./b.csv", "once"),
        ("a.xlsx, c.csv", "no such file"),
    ]:
        assert message in cli("simulate", write("e.yaml", f"stimuli: [{stimuli}]"), status=2).stderr


def test_files_that_are_conditions_are_not_pooled(write):
    paths = [write("near.csv", "target,prime\nstorm,sotrm\n"), write("far.csv", "target,prime\nstorm,julep\n")]
    with pytest.raises(InputError, match="differ in 'stimulus_file'"):
        load_design({"stimuli": paths})
    assert (
        load_design({"stimuli": paths, "columns": {"condition": "stimulus_file"}}).trials["condition"][1] == "far.csv"
    )


def test_starter_uses_soa_column(cli, write):
    cli("init")
    write("stimuli.csv", "target,SOA\nstorm,33\nbrick,67\n")
    assert set(load_design("experiment.yaml").trials["soa"]) == {33, 67}
