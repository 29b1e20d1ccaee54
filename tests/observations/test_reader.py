"""Kinds of data, filters, accuracy and units."""

import io

import numpy as np
import pandas as pd
import pytest

from scm.errors import InputError
from scm.observations.reader import read_observations

TRIALS = """subject,stage,target,rt,corr
1,training,lemon,"2,4417",maybe
1,main,judge,600.5,1
1,main,table,700.5,0
1,main,horse,too slow,-1
2,main,judge,0.6205,1
2,main,table,0.64,1
2,main,horse,0.1,1
"""
VALID_ROWS = {"exclude": {"stage": "training", "corr": -1}}


@pytest.fixture
def read_text(write):
    return lambda text, **options: read_observations(write("data.csv", text), options)


def test_filtered_rows_are_not_parsed(read_text):
    with pytest.raises(InputError, match=r"row 5, column 'rt': 'too slow'"):
        read_text(TRIALS, exclude={"stage": "training"})
    for options in (VALID_ROWS, {"keep": {"STAGE": "main", "correct": [0, "1.0"]}}):
        assert read_text(TRIALS, **options).cleaning.iloc[1].tolist() == ["Excluded on request", 2, 5]
    assert len(read_text(TRIALS.replace("training", "practice"), exclude={"corr": -1}).rows) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": {"stage": "mian"}}, "`keep`: no row .* has stage=mian. Did you mean 'main'"),
        ({"exclude": {"stag": "main"}}, "no column 'stag'. Did you mean 'stage'"),
        ({"item_table": "items.csv"}, "`item_table` does not apply"),
        ({"min_accuracy": 80}, "min_accuracy: should be less than or equal to 1"),
        (VALID_ROWS | {"columns": {"rt": "time"}}, "no column 'time'"),
        (VALID_ROWS | {"columns": {"response": "target"}}, "no column for target"),
    ],
)
def test_invalid_options_are_rejected(read_text, options, message):
    with pytest.raises(InputError, match=message):
        read_text(TRIALS, **options)


def test_time_unit_is_inferred_for_each_participant(read_text):
    np.testing.assert_array_equal(read_text(TRIALS, **VALID_ROWS).rows["rt"], [600.5, np.nan, 620.5, 640, 100])


def test_small_integer_times_are_read_as_ms(read_text):
    text = "subject,target,rt\n1,judge,12\n1,table,20\n2,judge,600\n2,table,610\n2,horse,620\n"
    assert read_text(text).rows["rt"].tolist() == [12, 20, 600, 610, 620]


def test_aggregate_counts_errors_but_not_anticipations(read_text):
    items = read_text(TRIALS, **VALID_ROWS, min_rt=200).aggregate(["target"])
    assert items.columns.tolist() == ["target", "rt", "rt_sd", "n", "accuracy"]
    np.testing.assert_allclose(items.iloc[:, 1:], [[610.5, 200**0.5, 2, 1], [640, np.nan, 1, 0.5]])


def test_participants_are_excluded_by_accuracy(read_text, caplog):
    assert read_text(TRIALS, **VALID_ROWS, min_accuracy=0.5).participant_count == 2
    observations = read_text(TRIALS, **VALID_ROWS, min_accuracy=0.51)
    assert set(observations.rows["participant"]) == {"2"}
    assert observations.cleaning.iloc[2].tolist() == ["Participants under 51% correct", 2, 3]
    assert "excluded by accuracy: 1 (50.0%)" in caplog.text


@pytest.mark.parametrize(
    ("header", "columns"),
    [("response,corrAns", {}), ("response,correct", {}), ("Taste,Soll", {"response": "Taste", "key": "Soll"})],
)
def test_accuracy_from_response_and_key(read_text, header, columns):
    text = f"subject,target,rt,{header}\n1,judge,500,Y,y\n1,blork,600,n,n\n1,table,550,n,y\n1,frell,,,n\n"
    assert read_text(text, columns=columns).rows["correct"].tolist() == [1, 1, 0, 0]


def test_responses_that_never_equal_a_key_are_rejected(read_text):
    with pytest.raises(InputError, match=r"no value of response \(f, j\) occurs in correct_response \(no, yes\)"):
        read_text("subject,target,rt,response,correct_response\n1,judge,500,j,yes\n1,blork,600,f,no\n")


def test_unscored_trials_have_no_accuracy(read_text):
    observations = read_text("subject,target,rt\n1,judge,500\n1,table,\n")
    assert observations.rows["correct"].tolist() == [1]
    assert observations.aggregate()["accuracy"].isna().all()


@pytest.mark.parametrize(
    "text",
    [
        "target,lexicality,rt,rt_sd,n,accuracy\nnull,word,1023.5,200,30,0.9\nblork,nonword,700,150,20,0.5\n",
        "Word,I_Mean_RT,I_SD,Obs,I_Mean_Accuracy,I_NMG_Mean_RT,NWI_Mean_RT,NWI_SD,NWI_Obs,NWI_Mean_Accuracy\n"
        'null,"1,023.50",200,30,0.9,650,#,#,#,#\nblork,#,#,#,#,#,700,150,20,0.5\n',
        "spelling\tlexicality\trt\tzscore\taccuracy\trt.sd\tzscore.sd\tnobs\n"
        "null\tW\t1023.5\t1\t0.9\t200\t1\t30\nblork\tN\t700\t0\t0.5\t150\t1\t20\n",
        "item;lexicality;ntrials;err;rt;sd;rtz;nused\nnull;W;33;0,1;1023,5;200;1;30\nblork;N;40;0,5;700;150;0;20\n",
        "Word,is_word,RT (s),SD,N,Error\nNULL,1,1.0235,0.2,30,10%\nBLORK,0,0.7,0.15,20,50%\n",
    ],
)
def test_item_means_are_read_from_lexicon_project_headers(read_text, text):
    observations = read_text(text)
    assert observations.kind == "means"
    items = observations.aggregate()
    assert items[["target", "lexicality"]].to_numpy().tolist() == [["blork", "nonword"], ["null", "word"]]
    np.testing.assert_allclose(items.iloc[:, 2:], [[700, 150, 20, 0.5], [1023.5, 200, 30, 0.9]])


def test_one_value_above_1_does_not_turn_proportions_into_percentages(read_text):
    with pytest.raises(InputError, match="row 4, column 'accuracy' should be from 0 to 1"):
        read_text("word,rt,accuracy\njudge,500,0.9\ntable,600,0.8\nTotal,1100,1.7\n")


def test_neighbourhood_size_is_not_a_trial_count(read_text):
    assert "n" not in read_text("word,N,rt\njudge,3,500\ntable,4,600\n").rows


@pytest.mark.parametrize(
    ("header", "values", "kind", "expected"),
    [
        ("Priming (ms)", (40, -3), "effects", [40, -3]),
        ("effect", (0.04, -0.003), "effects", [40, -3]),
        ("human_rank", (1, 2), "ranks", [1, 2]),
        ("mean RT", (560, 600), "means", [560, 600]),
    ],
)
def test_kind_of_condition_table_is_detected(read_text, header, values, kind, expected):
    text = f"Prime type,{header}\nidentity,{values[0]}\nreversed,{values[1]}\n"
    observations = read_text(text)
    assert (observations.kind, observations.aggregate()[observations.measure].tolist()) == (kind, expected)
    with pytest.raises(InputError, match=f"`min_rt` does not apply: .* holds {kind}"):
        read_text(text, min_rt=200)


def test_dataframe_equals_file(read_text):
    from_frame = read_observations(pd.read_csv(io.StringIO(TRIALS)), VALID_ROWS)
    pd.testing.assert_frame_equal(from_frame.rows, read_text(TRIALS, **VALID_ROWS).rows)


def test_default_identifier_in_every_file_does_not_merge_participants(write):
    paths = [write(f"data/{index}.csv", f"subject_nr,target,response_time\n0,judge,60{index}\n") for index in range(3)]
    assert read_observations(paths[0].parent).participant_count == 3


def test_published_priming_effects_from_real_trials(reference):
    options = {"exclude": {"included": 0}, "min_rt": 250, "max_rt": 1800, "outlier_sd": 0}
    observations = read_observations(reference / "priming/angele_exp1.csv", options)
    means = observations.aggregate(["lexicality", "soa", "condition"]).query("lexicality == 'word'")
    means = means.pivot(index="soa", columns="condition", values="rt")
    assert (means["unrelated"] - means["identity"]).round().to_dict() == {33: 22, 50: 41}
    assert observations.participant_count == 77
