"""One synthetic experiment, as each program logs it. Every form must give the same trials."""

import json
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from scm.errors import InputError
from scm.observations.reader import read_observations


class Trial(NamedTuple):
    item: int
    target: str
    prime: str
    condition: str
    lexicality: str
    correct_response: str
    practice: int
    response: str | None
    rt: int | None

    @property
    def correct(self):
        return int(self.response == self.correct_response)

    @property
    def labels(self):
        return dict(zip(self._fields[1:6], self[1:6], strict=True))


PARTICIPANTS = (1, 2, 3)


def list_trials(participant):
    """A practice trial, three correct responses, an error and a timeout."""
    offset = 7 * participant
    return [
        Trial(901, "LEMON", "lemon", "identity", "word", "j", 1, "j", 1500 + offset),
        Trial(1, "JUDGE", "judge", "identity", "word", "j", 0, "j", 507 + offset),
        Trial(2, "NULL", "park", "unrelated", "word", "j", 0, "j", 1234 + offset),
        Trial(3, "CAFÉ", "café", "identity", "word", "j", 0, "f", 480 + offset),
        Trial(4, "BLORK", "snarp", "unrelated", "nonword", "f", 0, None, None),
        Trial(5, "FRELL", "frell", "identity", "nonword", "f", 0, "f", 700 + offset),
    ]


def to_csv(rows, **options):
    return pd.DataFrame(rows, dtype=object).to_csv(index=False, **options)


def format_log_psychopy(participant):
    rows = [{"welcome.keys": "space", "welcome.rt": 12.5}]
    for index, trial in enumerate(list_trials(participant)):
        loop, key = ("practice_loop", "prac_resp") if trial.practice else ("trials", "key_resp")
        response = {"keys": trial.response or "None", "corr": trial.correct, "rt": trial.rt and trial.rt / 1000}
        columns = {f"{prefix}{key}.{name}": value for name, value in response.items() for prefix in ("", f"{loop}.")}
        rows.append(trial.labels | {f"{loop}.thisN": index, "target.started": 3.5 * index} | columns)
    return {f"{participant}_ldt.csv": "\ufeff" + to_csv([row | {"participant": participant, "": ""} for row in rows])}


def format_log_pavlovia(participant):
    """All keys are stored, nothing is scored, and the participant's field was left empty."""
    rows = [
        trial.labels
        | {"practice": trial.practice, "participant": "", "resp.rt": trial.rt and f"[{trial.rt / 1000}, 2.9]"}
        | {"resp.keys": trial.response and f"['{trial.response}', 'f']"}
        for trial in list_trials(participant)
    ]
    return {f"{participant}.csv": to_csv(rows), f"{participant}.log.gz": b"\x1f\x8b"}


def list_opensesame_rows(participant):
    return [
        trial.labels
        | {"acc": 66.7, "accuracy": 66.7, "avg_rt": 612.5, "subject_nr": participant, "response_time_welcome": 9100}
        | {"practice": "yes" if trial.practice else "no"}
        | {f"response{item}": trial.response or "None" for item in ("", "_keyboard")}
        | {f"response_time{item}": trial.rt or 2000 for item in ("", "_keyboard")}
        | {f"correct{item}": trial.correct for item in ("", "_keyboard")}
        for trial in list_trials(participant)
    ]


def format_log_opensesame(participant):
    return {f"subject-{participant}.csv": to_csv(list_opensesame_rows(participant), quoting=1)}


def format_log_osweb(participant):
    return {f"{participant}.txt": json.dumps({"data": list_opensesame_rows(participant), "context": {}})}


def list_jspsych_rows(participant, key_name="response"):
    rows = [{"stimulus": "<p>Press any key.</p>", "rt": 8000, key_name: " "}]
    for trial in list_trials(participant):
        data = trial.labels | {"task": "practice" if trial.practice else "main"}
        rows += [data | {"stimulus": frame, "rt": None, key_name: None} for frame in ("#####", trial.prime)]
        key = ord(trial.response.upper()) if trial.response and key_name == "key_press" else trial.response
        rows.append(data | {"stimulus": f"<p>{trial.target}</p>", "rt": trial.rt, key_name: key})
    return [row | {"trial_type": "html-keyboard-response", "trial_index": index} for index, row in enumerate(rows)]


def format_log_jspsych_csv(participant):
    return {f"{participant}.csv": to_csv(list_jspsych_rows(participant, "key_press"), na_rep="null")}


def format_log_jspsych_json(participant):
    return {f"{participant}.json": json.dumps(list_jspsych_rows(participant), indent=1)}


def list_gorilla_rows(participant):
    rows = [{"Trial Number": "BEGIN TASK"}]
    for number, trial in enumerate(list_trials(participant), start=1):
        trial_fields = trial.labels | {"Trial Number": number, "display": "Practice" if trial.practice else "Trial"}
        time_limit = {"Zone Type": "timelimit_screen", "Timed Out": 1, "Correct": 0}
        rows.append(trial_fields | time_limit | {"Screen Number": 1, "Reaction Time": 50.1})
        response = {"Zone Type": "response_keyboard_single", "Attempt": 1, "Response": trial.response}
        response |= {"Reaction Time": trial.rt, "Correct": trial.correct, "Screen Number": 2}
        rows.append(trial_fields | (response if trial.rt else time_limit | {"Screen Number": 2, "Reaction Time": 2000}))
        if trial.rt and not trial.correct:
            rows.append(trial_fields | response | {"Attempt": 2, "Correct": 1, "Reaction Time": 900})
    identifiers = {"Event Index": 1, "Participant Public ID": "BLINDED", "Participant Private ID": participant}
    return [identifiers | row for row in rows]


def format_log_gorilla_1(participant):
    return {f"{participant}.csv": to_csv(list_gorilla_rows(participant)) + "END OF FILE\n"}


def format_log_gorilla_2(participant):
    frame = pd.DataFrame(list_gorilla_rows(participant), dtype=object)
    response_types = frame.pop("Zone Type").map(
        {"timelimit_screen": "timedOut", "response_keyboard_single": "response"}
    )
    names = {name: f"Spreadsheet: {name}" for name in Trial._fields} | {"Screen Number": "Screen", "display": "Display"}
    frame = frame.drop(columns=["Timed Out", "Attempt"]).rename(columns=names)
    return {f"{participant}.csv": to_csv(frame.assign(**{"Response Type": response_types, "Component Name": "Keys"}))}


def format_log_pcibex(participant, logs_times=False):
    names = ["Results reception time", "MD5 hash of participant's IP address", "Controller name"]
    names += ["Order number of item", "Inner element number", "Label", "Latin Square Group", "PennElementType"]
    names += ["PennElementName", "Parameter", "Value", "EventTime", "Comments"]
    lines = ["#", "# Results on a day", "#", "# Columns below this comment are as follows:"]
    lines += [f"# {number}. {name}." for number, name in enumerate(names, start=1)]
    session = f"160000000{participant},same_address,PennController"
    lines += [f"{session},0,0,welcome,NULL,{event},NULL" for event in ("P,0,_Trial_,Start,1", "Key,go,PressedKey, ,9")]
    logged = ["target", "prime", "condition", "lexicality", "correct", *["RT"] * logs_times, "Comments"]
    lines += [f"# {number}. {name}." for number, name in enumerate(logged, start=13)]
    for trial in list_trials(participant):
        onset = 10_000 * trial.item
        key = f"{trial.response.upper()},{onset + trial.rt}" if trial.rt else "NA,Never"
        events = [f"PennController,1,_Trial_,Start,{onset - 550}", f"Text,prime,Print,NA,{onset - 50}"]
        events += [f"Text,target,Print,NA,{onset}"] * (not logs_times) + [f"Key,answer,PressedKey,{key}"]
        values = ",".join([*trial.labels.values(), *[str(trial.rt or "NULL")] * logs_times])
        start = f"{session},{trial.item},0,{'practice' if trial.practice else 'experiment'},NULL"
        lines += [f"{start},{event},{values},NULL" for event in (*events, f"P,1,_Trial_,End,{onset + 2500}")]
    return {f"results_{participant}.csv": "\n".join(lines)}


def format_log_pcibex_with_times(participant):
    return format_log_pcibex(participant, logs_times=True)


def list_eprime_attributes(trial):
    response = {"Probe.ACC": trial.correct, "Probe.RT": trial.rt or 0, "Probe.RESP": trial.response or ""}
    return {"Procedure": "TrialProc", **trial.labels, "Mask.RT": 0, "Probe.RTTime": 99_000, **response}


def format_log_eprime_text(participant):
    def format_frame(level, attributes):
        lines = [f"{name}: {value}" for name, value in attributes.items()]
        lines = [f"Level: {level}", "*** LogFrame Start ***", *lines, "*** LogFrame End ***"]
        return ["\t" * (level - 1) + line for line in lines]

    lines = ["*** Header Start ***", "LevelName: Session", f"Subject: {participant}", "Group: 1", "*** Header End ***"]
    trials = list_trials(participant)
    for procedure, block in (("PracProc", trials[:1]), ("BlockProc", trials[1:])):
        for trial in block:
            lines += format_frame(4, {"Procedure": "MaskProc"}) * 2 + format_frame(3, list_eprime_attributes(trial))
        lines += format_frame(2, {"Procedure": procedure, "Break.RT": 5000})
    text = "\r\n".join(lines + format_frame(1, {"Experiment": "ldt"}))
    return {f"ldt-{participant}-1.txt": text.encode("utf-16"), f"ldt-{participant}-1.edat2": b"\xd0\xcf"}


def format_log_eprime_export(participant):
    rows = [
        {"Subject": participant, "Running[Block]": "PracList" if trial.practice else "BlockList"}
        | list_eprime_attributes(trial)
        for trial in list_trials(participant)
    ]
    return {f"{participant}.txt": ("ldt.edat2\n" + to_csv(rows, sep="\t")).encode("utf-16")}


def format_log_dmdx(participant):
    lines = ["", "Subjects incorporated to date: 001", "Data file started on machine LAB", "", "*" * 70]
    lines += ["Subject 1, 01/02/2020 10:00:00 on LAB, refresh 16.67ms", "  Item       RT       COT"]
    for trial in list_trials(participant):
        lines.append(f"{trial.item:6} {(trial.rt or 2000) * (1 if trial.correct else -1):9.2f} {trial.item:9.2f}")
        lines.append("!  Display error at msec 4521.2, tick 271 in item 0")
    items = [{"item": trial.item, **trial.labels, "practice": trial.practice} for trial in list_trials(0)]
    return {f"list_{participant}.azk": "\r\n".join(lines), "items.csv": to_csv(items), "notes.txt": "a, b\n"}


LOG_FORMATTERS = [function for name, function in list(globals().items()) if name.startswith("format_log_")]


def assert_expected_trials(observations):
    trials = [trial for participant in PARTICIPANTS for trial in list_trials(participant) if not trial.practice]
    expected = pd.DataFrame(trials).assign(correct=[trial.correct for trial in trials])
    rows = observations.rows
    assert rows["target"].tolist() == expected["target"].str.lower().tolist()
    for column in ("prime", "condition", "lexicality", "correct"):
        assert rows[column].tolist() == expected[column].tolist()
    np.testing.assert_array_equal(rows["rt"], expected["rt"].where(expected["correct"] == 1))
    assert rows.groupby("participant").size().tolist() == [5, 5, 5]
    steps = observations.cleaning
    assert steps["remaining"].iloc[0] - steps["removed"].sum() == rows["rt"].count() == 9


@pytest.fixture
def write_logs(write):
    def write_directory(format_log):
        paths = [
            write(f"data/{name}", content)
            for participant in PARTICIPANTS
            for name, content in format_log(participant).items()
        ]
        return paths[0].parent

    return write_directory


@pytest.mark.parametrize("format_log", LOG_FORMATTERS)
def test_each_format_gives_the_same_trials(write_logs, format_log):
    assert_expected_trials(read_observations(write_logs(format_log)))


@pytest.mark.parametrize("format_log", [format_log_pcibex, format_log_jspsych_json, format_log_osweb])
def test_concatenated_sessions_give_the_same_trials(write, format_log):
    texts = [next(iter(format_log(participant).values())) for participant in PARTICIPANTS]
    assert_expected_trials(read_observations(write("results.txt", "\n".join(texts))))


@pytest.mark.parametrize(
    "format_log", [format_log_psychopy, format_log_opensesame, format_log_jspsych_csv, format_log_gorilla_1]
)
def test_files_without_trials_are_named_in_one_warning(write_logs, write, caplog, format_log):
    directory, lines = write_logs(format_log), next(iter(format_log(9).values())).splitlines(keepends=True)
    contents = {"empty.csv": "", "bom.csv": "\ufeff\n", "header.csv": lines[0], "quit.csv": "".join(lines[:2])}
    for name, content in (contents | {"none.json": "[]", "readme.txt": "Run in May.\nSee a, b, c.\n"}).items():
        write(f"data/{name}", content)
    assert_expected_trials(read_observations(directory))
    assert "left out: bom.csv, empty.csv, header.csv, none.json, quit.csv, readme.txt." in caplog.text


def test_malformed_file_in_directory_raises_input_error(write_logs, write):
    directory = write_logs(format_log_psychopy)
    write("data/damaged.csv", "target,rt\njudge,0.5\ntable,0,6\n")
    with pytest.raises(InputError, match=r"damaged\.csv, row 3"):
        read_observations(directory)


def test_opensesame_trial_with_two_responses_requires_rt_column(write_logs):
    def format_log_with_rating(participant):
        rating = {"correct": "undefined", "correct_rating": "undefined"}
        times = [dict.fromkeys(("response_time", "response_time_rating"), 300 + index) for index in range(6)]
        rows = [row | rating | rt for row, rt in zip(list_opensesame_rows(participant), times, strict=True)]
        return {f"{participant}.csv": to_csv(rows)}

    directory = write_logs(format_log_with_rating)
    with pytest.raises(InputError, match=r"rt could be any of the columns keyboard\.rt, rating\.rt"):
        read_observations(directory)
    for name in ("keyboard.rt", "response_time_keyboard"):
        assert_expected_trials(read_observations(directory, {"columns": {"rt": name}}))


def test_gorilla_display_with_two_responses_requires_rt_column(write_logs):
    def format_log_with_rating(participant):
        rating = {"Screen Number": 3, "Zone Type": "response_slider", "Reaction Time": 333, "Timed Out": ""}
        rows = list_gorilla_rows(participant)
        return {f"{participant}.csv": to_csv(rows + [row | rating for row in rows if row.get("Screen Number") == 1])}

    directory = write_logs(format_log_with_rating)
    with pytest.raises(InputError, match=r"rt could be any of the columns response1\.rt, response2\.rt"):
        read_observations(directory)
    for options in ({"columns": {"rt": "response1.rt"}}, {"keep": {"Screen Number": 2}}):
        assert_expected_trials(read_observations(directory, options))


AZK_TEXT = """
Subjects incorporated to date: 002
**********
Subject 1, 01/02/2020 10:00:00 on LAB, refresh 16.67ms, ID ab
  Item       RT
     1    600.25
     2   -627.75
     7    500.00
**********
Subject 2, 01/02/2020 11:00:00 on LAB, refresh 16.67ms, ID ab
  Item       RT
     1    640.00 *** ABORTED ***
     2    650.50
     3  -4000.00
"""


def test_dmdx_requires_item_table(write, caplog):
    path = write("data.azk", AZK_TEXT)
    for source in (path, write("renamed.txt", AZK_TEXT)):
        with pytest.raises(InputError, match="table of item numbers with `item_table="):
            read_observations(source)
    items = write("stimuli.csv", "Item No;Word\n+001;judge\n+002;table\n-003;blork\n")
    observations = read_observations(path, {"item_table": items, "keep_errors": True})
    assert observations.measured_rows[["participant", "target", "rt", "correct"]].to_numpy().tolist() == [
        ["ab", "judge", 600.25, 1],
        ["ab", "table", 627.75, 0],
        ["ab (2)", "table", 650.5, 1],
    ]
    assert observations.inputs == [path, items]
    assert "lacks the items 7" in caplog.text
    with pytest.raises(InputError, match="item 1 is described twice"):
        read_observations(path, {"item_table": write("twice.csv", "item,target\n1,judge\n1,table\n")})
    with pytest.raises(InputError, match="line 16: 'x 1' is not an item number"):
        read_observations(write("data.azk", AZK_TEXT + "\nx 1"), {"item_table": items})


def test_real_eprime_export_is_parsed(reference):
    path, columns = reference / "user-files/eprime_export.txt", {"target": "Procedure[Block]"}
    with pytest.raises(InputError, match=r"rt could be any of the columns TestButton2\.RT"):
        read_observations(path, {"columns": columns})
    options = {"columns": columns | {"rt": "Crave.RT"}, "keep_errors": True}
    with pytest.raises(InputError, match="only 25% of the responses are correct"):  # a rating has no correct response
        read_observations(path, options)
    observations = read_observations(path, options | {"codes": {"correct": "1:correct,0:error"}})
    assert {"rt": "Crave.RT", "participant": "Subject", "correct": "Crave.ACC"}.items() <= observations.columns.items()
    assert observations.rows.loc[0, ["participant", "rt", "correct"]].tolist() == ["PILOT", 9469, 0]
    assert observations.cleaning.set_index("step")["removed"]["No time"] > 0
