"""Synthetic logs with the sessions, pilots, practice and timing of lab programs."""

import json

import pandas as pd
import pytest

from scm.errors import InputError
from scm.observations.formats.detection import read_data_file
from scm.observations.reader import read_observations

TARGETS = ["plant", "house", "chair", "stone", "cloud", "brush"]
PRACTICE_TARGETS = ["apple", "grape"]


def list_trials(session, **fields):
    return [
        {"target": target, "rt": 500 + 20 * index + session, "correct": 1} | fields
        for index, target in enumerate(TARGETS)
    ]


def get_removed_counts(observations):
    return {step: count for step, count in observations.cleaning[["step", "removed"]].to_numpy() if count}


def count_participants(source, **options):
    return read_observations(source, options).rows["participant"].nunique()


@pytest.fixture(params=[(",", "utf-8", str), (";", "cp1252", str.title), ("\t", "utf-16", str.upper)])
def write_table(request, write):
    """Return a function that writes rows with one of three separators, encodings and letter cases of the cells."""
    separator, encoding, convert_case = request.param

    def write_rows(name, rows):
        frame = pd.DataFrame(rows, dtype=object).map(lambda cell: convert_case(cell) if isinstance(cell, str) else cell)
        return write(name, frame.to_csv(index=False, sep=separator).encode(encoding))

    return write_rows


@pytest.fixture(params=["utf-8", "utf-16"])
def write_text(request, write):
    return lambda name, text: write(name, text.encode(request.param))


def write_workbook(path, **sheets):
    path.parent.mkdir(exist_ok=True)
    with pd.ExcelWriter(path) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, index=False)


def test_workbooks_beside_logs_are_read_only_if_they_are_further_logs(write_table, caplog):
    logs = [list_trials(session, participant=session) for session in (1, 2, 3)]
    write_table("data/1.csv", logs[0])
    directory = write_table("data/2.csv", logs[1]).parent
    write_workbook(directory / "3.xlsx", log=logs[2])
    write_workbook(directory / "conditions.xlsx", items={"target": TARGETS})
    write_workbook(directory / "analysis.xlsx", first=logs[0], second=logs[1])
    write_workbook(directory / "merged.xlsx", trials=logs[0] + logs[1])
    write_workbook(directory / "means.xlsx", means={"target": TARGETS, "rt": 555.5})
    assert len(read_observations(directory).rows) == 18
    assert "not further logs: analysis.xlsx, conditions.xlsx, means.xlsx, merged.xlsx." in caplog.text


def test_sheet_applies_to_the_workbooks_that_have_it(tmp_path):
    for session in (1, 2):
        write_workbook(tmp_path / f"data/{session}.xlsx", first=list_trials(9), second=list_trials(session))
    write_workbook(tmp_path / "data/conditions.xlsx", items={"target": TARGETS})
    with pytest.raises(InputError, match='sheet="NAME"'):
        read_observations(tmp_path / "data")
    assert read_observations(tmp_path / "data", {"sheet": "second"}).rows["rt"].mean() == 551.5


def test_opensesame_timeout_does_not_separate_equal_time_columns(write):
    rows = [trial | {"response_time": trial["rt"]} for trial in list_trials(0, subject_nr=1, response="j")]
    rows[0] |= {"response": "None", "correct": 0}
    for separator in ",;":
        path = write("data.csv", pd.DataFrame(rows).to_csv(index=False, sep=separator))
        assert read_observations(path).rows["rt"].mean() == 560


def format_eprime_log(trials, **header):
    lines = ["*** Header Start ***", *(f"{name}: {value}" for name, value in header.items()), "*** Header End ***"]
    for trial in trials:
        attributes = [f"{name}: {value}" for name, value in trial.items()]
        lines += ["Level: 2", "*** LogFrame Start ***", *attributes, "*** LogFrame End ***"]
    return "\r\n".join(lines)


def list_eprime_trials(list_name, targets, fields=None):
    return [
        {list_name: number, "Running": list_name, "Word": target, "Probe.ACC": 1, "Probe.RT": 500 + number}
        | (fields or {})
        for number, target in enumerate(targets, start=1)
    ]


@pytest.mark.parametrize("list_name", ["Practice", "PRACTICE", "PracList", "Training"])
def test_eprime_list_counters_have_no_role(write_text, write, list_name):
    trials = list_eprime_trials(list_name, PRACTICE_TARGETS) + list_eprime_trials("Target", TARGETS)
    export = pd.DataFrame(trials, dtype=object).assign(Subject=1).to_csv(index=False, sep="\t")
    for path in (write_text("log.txt", format_eprime_log(trials, Subject=1)), write("export.txt", export)):
        assert read_observations(path).rows["target"].tolist() == TARGETS


def read_role_cells(path, role):
    table = read_data_file(path, [], None, None)
    return set(table.frame[table.list_role_columns(role)[0]]) - {""}


@pytest.mark.parametrize(
    ("timing", "role"),
    [
        ({"Prime.OnsetToOnsetTime": 50}, "measured_duration"),
        ({"PrimeText.OnsetTime": 9000, "Probe.OnsetTime": 9050, "Mask.OnsetTime": 8500}, "measured_duration"),
        ({}, "prime_duration"),
    ],
)
def test_eprime_duration_is_the_displayed_one(write_text, write, timing, role):
    trials = list_eprime_trials("Main", TARGETS, {"Prime": "xxxxx", "Prime.Duration": 40, "PrimeDur": 40} | timing)
    header = {"Subject": 1, "Display.RefreshRate": "60.000"}
    export = pd.DataFrame(trials).assign(**header).to_csv(index=False, sep=";")
    for path in (write_text("log.txt", format_eprime_log(trials, **header)), write("export.csv", export)):
        assert read_role_cells(path, role) == {"50"}
        assert read_role_cells(path, "refresh_rate") == {"60.000"}


def format_osweb_session(session, **fields):
    trials = list_trials(session, subject_nr=session % 2, **fields)
    return json.dumps({"data": trials, "context": {"jatosStudyResultId": 70 + session}})


def format_unfinished_session():
    return "[" + "".join(json.dumps(trial) + ",\n" for trial in list_trials(50, subject_nr=0)[:3])


def test_osweb_sessions_are_participants(write_text, write_table):
    sessions = [format_osweb_session(session) for session in range(5)]
    merged = write_text("results.txt", "\n".join(sessions))
    files = [write_text(f"data/{number}.txt", text) for number, text in enumerate(sessions)]
    rows = [row for n in range(5) for row in list_trials(n, subject_nr=n % 2, jatosStudyResultId=n)]
    for source in (merged, files[0].parent, write_table("converted.csv", rows)):
        assert count_participants(source) == 5
    assert count_participants(merged, columns={"participant": "subject_nr"}) == 2


@pytest.mark.parametrize("index", [0, 1, 3])
@pytest.mark.parametrize(
    "fragment", [format_unfinished_session(), format_unfinished_session()[1:], "[", format_osweb_session(8)[:45]]
)
def test_unfinished_session_is_excluded_and_reported(write_text, caplog, index, fragment):
    sessions = [format_osweb_session(session) for session in range(3)]
    sessions.insert(index, fragment)
    observations = read_observations(write_text("results.txt", "\n".join(sessions)))
    assert observations.rows.groupby("participant").size().tolist() == [6, 6, 6]
    assert f"unfinished: session {index + 1} (line {index + 1})" in caplog.text


def test_json_without_a_valid_session_is_rejected(write):
    with pytest.raises(InputError, match="no finished session"):
        read_observations(write("results.txt", format_unfinished_session()))
    with pytest.raises(InputError, match="not valid JSON"):
        read_observations(write("results.txt", format_osweb_session(1).replace('"rt":', '"rt"', 1)))


def test_jatos_archive_has_a_participant_per_study_result(write_text, write, tmp_path):
    write("archive/results/metadata.json", '{"data": []}')
    for session in range(3):
        directory = f"archive/results/study_result_{session}"
        write(f"{directory}/comp-result_{2 * session}/data.txt", '{"consent": true}')
        write_text(f"{directory}/comp-result_{2 * session + 1}/data.txt", format_osweb_session(session))
    write("archive/results/study_result_3/comp-result_7/data.txt", format_unfinished_session())
    observations = read_observations(tmp_path / "archive")
    assert observations.rows["participant"].unique().tolist() == ["0", "1", "2"]
    assert get_removed_counts(observations)["Unfinished sessions"] == 3
    with pytest.raises(InputError, match="Unpack it"):
        read_observations(write("results.jrzip", b"PK\x03\x04"))


def test_identifier_shared_by_many_sessions_requires_participant_column(write):
    path = write("results.txt", "\n".join(json.dumps(list_trials(n, subject=n % 2)) for n in range(6)))
    with pytest.raises(InputError, match="6 sessions have only 2 values of 'subject'"):
        read_observations(path)
    assert count_participants(path, columns={"participant": "run_id"}) == 6
    assert count_participants(path, columns={"participant": "subject"}) == 2


def test_blocks_that_are_submitted_separately_are_one_participant(write):
    blocks = [list_trials(n, subject=n)[start : start + 3] for n in range(2) for start in (0, 3)]
    assert count_participants(write("results.txt", "\n".join(map(json.dumps, blocks)))) == 2


def list_psychopy_rows(session, is_pilot):
    rows = list_trials(session, participant=session)
    return [rows[0] | {"piloting": str(is_pilot)}, *rows[1:]]


def test_psychopy_pilot_sessions_are_excluded(write_table, caplog):
    sessions = [list_psychopy_rows(session, is_pilot=session == 1) for session in range(3)]
    paths = [write_table(f"data/{session}.csv", rows) for session, rows in enumerate(sessions)]
    for source in (paths[0].parent, write_table("merged.csv", [row for rows in sessions for row in rows])):
        observations = read_observations(source)
        assert observations.rows["participant"].unique().tolist() == ["0", "2"]
        assert get_removed_counts(observations) == {"Pilot sessions": 6}
        assert count_participants(source, keep={"run_mode": ["pilot", "run"]}) == 3
    assert "pilot mode are left out: 1.csv" in caplog.text


def test_study_that_ran_wholly_in_pilot_mode_is_read(write_table):
    paths = [write_table(f"data/{session}.csv", list_psychopy_rows(session, is_pilot=True)) for session in range(2)]
    assert count_participants(paths[0].parent) == 2


def test_psychopy_prime_duration_is_that_of_its_component(write_table):
    timing = {"prime_text.started": 10.5, "prime_text.stopped": 10.55, "frameRate": 60}
    assert read_role_cells(write_table("log.csv", list_trials(1, **timing)), "measured_duration") == {"50"}


PCIBEX_EVENTS = {
    "mask": ["Text,mask,Print,NA,0"],
    "mask timer": ["Timer,maskTimer,Start,Start,0", "Timer,maskTimer,End,End,500"],
    "prime": ["Text,prime,Print,NA,500"],
    "prime timer": ["Timer,PrimeTimer,Start,Start,500", "Timer,PrimeTimer,End,End,550"],
    "target": ["Text,target,Print,NA,550"],
    "deadline": ["Timer,timeout,Start,Start,550"],
    "warning": ["Text,faster,Print,NA,900"],
}


def format_pcibex_results(event_names):
    names = ["Results reception time", "MD5 hash of participant's IP address", "Order number of item"]
    names += ["PennElementType", "PennElementName", "Parameter", "Value", "EventTime", "Expected", "prime", "target"]
    lines = ["# Columns below this comment are as follows:", *(f"# {n}. {name}." for n, name in enumerate(names, 1))]
    for number, target in enumerate(TARGETS):
        events = ["PennController,1,_Trial_,Start,0", *(event for name in event_names for event in PCIBEX_EVENTS[name])]
        events.append(f"Key,answer,PressedKey,{'J' if number else 'F'},1150")
        lines += [f"1,hash,{number},{event},j,{target},{target}" for event in events]
    return "\n".join(lines)


@pytest.mark.parametrize(
    "event_names",
    [
        ["mask", "prime timer"],
        ["mask", "mask timer", "prime", "prime timer"],
        ["mask", "prime", "deadline"],
        ["mask", "target", "warning"],
    ],
)
def test_pcibex_times_run_from_the_target(write_text, event_names):
    rows = read_observations(write_text("results.csv", format_pcibex_results(event_names))).rows
    assert rows["correct"].tolist() == [0, 1, 1, 1, 1, 1]
    assert rows["rt"].dropna().tolist() == [600] * 5


@pytest.mark.parametrize("separator", ",;\t")
def test_pcibex_prime_timer_is_the_measured_duration(write, separator):
    lines = format_pcibex_results(["mask", "prime timer"]).splitlines()
    padded_lines = [line + "," * (10 - line.count(",")) for line in lines]
    path = write("results.csv", "\n".join(padded_lines).replace(",", separator))
    assert read_role_cells(path, "measured_duration") == {"50"}
    assert read_observations(path).rows["rt"].mean() == 600


@pytest.mark.parametrize("event_names", [[], ["mask"], ["mask", "mask timer"], ["mask timer", "prime"]])
def test_pcibex_results_without_the_target_onset_are_rejected(write, event_names):
    with pytest.raises(InputError, match="target's onset is not logged"):
        read_observations(write("results.csv", format_pcibex_results(event_names)))


@pytest.mark.parametrize(
    ("column", "practice_label", "main_label"),
    [
        ("Item_type", "prac", "exp"),
        ("Item_type", "training", "exp"),
        ("kind", "practice_2", "noun"),
        ("kind", "warm-up", "noun"),
        ("kind", "training", "noun"),
        ("Durchgang", "Übung", "eins"),
        ("phase", "familiarisation", "A"),
        ("practice", 7, ""),
    ],
)
def test_practice_labels_are_excluded(write_table, column, practice_label, main_label):
    rows = []
    for session in (1, 2):
        fields = {"participant": session, "rt": 900, "correct": 1, column: practice_label}
        rows += [fields | {"target": target} for target in PRACTICE_TARGETS]
        rows += list_trials(session, participant=session, **{column: main_label})
    assert read_observations(write_table("data.csv", rows)).rows["target"].tolist() == TARGETS * 2


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("condition", ["training", "novel"] * 6),
        ("condition", (["training"] * 3 + ["novel"] * 3) * 2),
        ("condition", ["practised", "unpractised"] * 6),
        ("treatment", ["training"] * 6 + ["test"] * 6),
        ("treatment", ["practice"] * 6 + ["rest"] * 6),
        ("associate", ["seed", "home", "practice", "rock", "train", "comb"] * 2),
    ],
)
def test_conditions_groups_and_stimuli_are_not_practice(column, labels):
    trials = pd.DataFrame(list_trials(1, participant=1) + list_trials(2, participant=2))
    assert len(read_observations(trials.assign(**{column: labels})).rows) == 12
