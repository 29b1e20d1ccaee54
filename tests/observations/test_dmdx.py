"""Synthetic .azk files: display errors, timeouts, and sessions that the item table does not describe."""

import pytest

from scm.errors import InputError
from scm.observations.options import ObservationSpec
from scm.observations.reader import read_observations
from scm.observations.sources import load_sources

WORDS = ["table", "judge", "lemon", "fenêtre", "garden", "silver"]
HAND_MADE_TABLE = "item,target\n" + "".join(f"{number},{word}\n" for number, word in enumerate(WORDS, start=1))
EXPORTED_TABLE = """item,list,trial,target,prime,condition,lexicality,group,soa,practice,prime_frames,design_id
123456711,1,1,table,table,identity,word,a,50,0,3,d01
123456712,1,2,judge,xopsw,unrelated,word,a,50,0,3,d01
123456713,1,3,lemon,,unprimed,word,a,0,0,0,d01
"""


def format_session(*lines, refresh="16.67"):
    header = ["*" * 70, f"Subject 1, 01/02/2020 10:00:00 on LAB, refresh {refresh}ms", "  Item       RT"]
    return "\r\n".join([*header, *lines, ""])


def format_error(item_number, frame="TABLE"):
    return f'!  Display error at msec 812.40, tick 49 in item {item_number}, frame "{frame}"\r\n!    2 ticks late'


def parse_file(path):
    return load_sources(path, [], ObservationSpec()).tables[0]


def list_invalid_targets(path):
    table = parse_file(path)
    return table.frame.loc[list(table.invalid_rows.get("Display error", ())), "target"].tolist()


@pytest.mark.parametrize(
    ("separator", "encoding", "set_case"),
    [(",", "utf-8", str.lower), (";", "utf-8-sig", str.upper), ("\t", "utf-16", str.title)],
)
def test_display_errors_are_excluded_and_counted(write, separator, encoding, set_case):
    write("items.csv", set_case(HAND_MADE_TABLE).replace(",", separator).encode(encoding))
    lines = [format_error(1), "1 500.10", format_error(2), "2 510.20", "3 520.30", "4 530.40", "5 -1750.00", "6 540.50"]
    observations = read_observations(write("data.azk", format_session(*lines).encode(encoding)), {"keep_errors": True})
    assert observations.measured_rows[["target", "rt"]].to_numpy().tolist() == [
        ["lemon", 520.3],
        ["fenêtre", 530.4],
        ["silver", 540.5],
    ]
    assert ["Display error", 2] in observations.cleaning.iloc[:, :2].to_numpy().tolist()


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["1 500", format_error(1), "2 500"], ["table"]),
        ([format_error(0), "1 500", "2 500"], []),
        (["1 500", "! Display error at msec 3.1", "2 500"], ["judge"]),
        (["1 500", format_error(2), format_error(2), "2 500", "2 500"], ["judge"]),
        ([format_error(1, frame=" "), "1 500"], ["table"]),
    ],
)
def test_display_error_belongs_to_the_named_item_of_its_session(write, lines, expected):
    write("items.csv", HAND_MADE_TABLE)
    assert list_invalid_targets(write("data.azk", format_session(*lines) + format_session("1 5", "2 5"))) == expected


def test_late_blank_before_an_exported_trial_is_no_error(write):
    write("items.csv", EXPORTED_TABLE)
    lines = [format_error(123456711, frame=" "), "123456711 500", format_error(123456712), "123456712 500"]
    assert list_invalid_targets(write("data.azk", format_session(*lines))) == ["judge"]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["500", "600", "-1750.00"], ["500", "600", ""]),
        (["500", "-1234.00", "-1234.00"], ["500", "", ""]),
        (["500,25", "600,75", "-1234,00"], ["500.25", "600.75", ""]),
        (["500", "600", "-1234"], ["500", "600", "1234"]),
        (["500.25", "-600.00", "-812.25"], ["500.25", "600", "812.25"]),
    ],
)
def test_timeout_has_no_time(write, times, expected):
    write("items.csv", HAND_MADE_TABLE)
    lines = [f"{number} {time}" for number, time in enumerate(times, start=1)]
    assert parse_file(write("data.azk", format_session(*lines))).frame["rt"].tolist() == expected


def test_prime_duration_is_computed_from_the_logged_refresh_interval(write):
    write("items.csv", EXPORTED_TABLE)
    frame = parse_file(write("data.azk", format_session("123456711 500", "123456713 500", refresh="10.00"))).frame
    assert frame[["measured_prime_ms", "refresh_rate"]].to_numpy().tolist() == [["30", "100"], ["", "100"]]


@pytest.mark.parametrize(
    ("table", "item_number"), [(EXPORTED_TABLE, 765432111), (EXPORTED_TABLE, 11), (HAND_MADE_TABLE, 123456711)]
)
def test_session_of_another_design_is_rejected(write, table, item_number):
    write("items.csv", table)
    with pytest.raises(InputError, match=r"comes from another design.*item_table"):
        parse_file(write("data.azk", format_session(f"{item_number} 500")))


def test_item_numbers_of_two_designs_need_an_item_table(write):
    write("study/dmdx/items.csv", EXPORTED_TABLE)
    other = write("study/archive/d02/dmdx/items.csv", EXPORTED_TABLE.replace("d01", "d02").replace("table", "horse"))
    path = write("study/dmdx/list_1.azk", format_session("123456711 500"))
    with pytest.raises(InputError, match="several designs"):
        parse_file(path)
    assert read_observations(path, {"item_table": other}).rows["target"].tolist() == ["horse"]
