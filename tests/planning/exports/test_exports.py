"""Each export presents the lists as text, in whole frames, and its synthetic log reads back without options."""

import json
import math
import re
import shlex
import textwrap
from types import SimpleNamespace
from urllib.parse import unquote
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scm
from scm.observations.options import ObservationSpec
from scm.observations.reader import read_observations
from scm.planning.exports.escaping import encode_cell

LABELS = ["target", "prime", "condition", "lexicality", "group", "soa"]
TIMING_COLUMNS = ["measured_prime_ms", "refresh_rate", "design_id"]
INSTRUCTIONS = "</script> {1/0} [x] 100% l'été \\ ж\n__end__"


@pytest.fixture(scope="module")
def study():
    return scm.design(
        vocabulary={"add": ["café"]},
        groups=[
            {"group": "[1+1]", "count": 2, "candidates": ["null", "none"]},
            {"group": "{1/0} </script> é \\n %41", "count": 2, "candidates": ["infinity", "café"]},
        ],
        primes={"=1+1": "identity", "1": "<&{"},
        control="1",
        soa=33,
        practice=2,
        presentation={"refresh_rate": 120, "block_size": 4, "instructions": INSTRUCTIONS},
        export=["psychopy", "dmdx", "opensesame", "jspsych"],
    )


@pytest.fixture(scope="module")
def output_directory(study, tmp_path_factory):
    study.save(directory := tmp_path_factory.mktemp("study"))
    return directory


def get_expected_rows(study, list_number):
    return study.lists.loc[study.lists["list"] == list_number, LABELS].values.tolist()


def read_log(path):
    return read_observations(path, ObservationSpec()).rows


@given(st.text() | st.sampled_from(["nan", "NULL", "None", "Infinity", "-1", "1e3", "#N/A", "NA", "True", "[1]", "=1"]))
def test_encoded_cells_decode_and_are_not_converted(text):
    encoded = encode_cell(text)
    assert unquote(encoded) == text
    assert not re.search(r"""[\[{="'\\,\n]""", encoded)
    assert encoded.lower() not in ("null", "none", "na", "true")
    with pytest.raises(ValueError, match="could not convert"):
        float(encoded)


def test_psychopy_code_decodes_the_conditions_and_logs_each_trial(study, output_directory, tmp_path):
    root = ElementTree.parse(output_directory / "psychopy/experiment.psyexp").getroot()
    # PsychoPy stores a line break as the text of its character reference.
    code = {
        param.get("name"): param.get("val").replace("&#10;", "\n")
        for param in root.iterfind(".//CodeComponent/Param[@valType='extendedCode']")
    }
    namespace = {"expInfo": {"frameRate": 119.9}}
    exec(code["Begin Experiment"], namespace)
    assert namespace["message_texts"]["instructions"] == INSTRUCTIONS
    with pytest.raises(RuntimeError, match="display runs at 60 Hz"):
        exec(code["Begin Experiment"], {"expInfo": {"frameRate": 60}})
    with pytest.raises(RuntimeError, match="refresh rate is unstable"):
        exec(code["Begin Experiment"], {"expInfo": {"frameRate": None}})
    assert root.find("Settings/Param[@name='runMode']").get("val") == "1"
    namespace["prime_display"] = SimpleNamespace(tStartRefresh=10.0)
    namespace["target_display"] = SimpleNamespace(tStartRefresh=10.0334)

    conditions = pd.read_csv(output_directory / "psychopy/list_2.csv")  # with type inference, as PsychoPy reads it
    assert conditions[["blank_frames", "mask_frames", "prime_frames"]].drop_duplicates().values.tolist() == [
        [60, 60, 4]
    ]
    rows = conditions.astype(object).where(conditions.notna(), None).to_dict("records")
    for row in rows:
        decision = SimpleNamespace(keys="j", rt=0.5 + row["trial"] / 1000)
        namespace |= {"thisTrial": row, "thisExp": SimpleNamespace(addData=row.__setitem__), "decision": decision}
        exec(code["Begin Routine"] + code["End Routine"], namespace)
    assert [row["message"] for row in rows] == ["instructions", "", "pause", "", "", "", "pause", "", "", ""]
    assert {tuple(map(row.get, TIMING_COLUMNS)) for row in rows} == {(33.4, 119.9, study.design_id)}
    pd.DataFrame([*rows, {}]).assign(participant=1).to_csv(tmp_path / "log.csv", index=False)
    log = read_log(tmp_path / "log.csv")
    assert log[LABELS].values.tolist() == get_expected_rows(study, 2)
    assert (log["correct"] == (log["lexicality"] == "word")).all()
    assert log["rt"].dropna().between(503, 510).all()


def test_opensesame_script_presents_and_logs_each_trial(study, output_directory, write):
    script = (output_directory / "opensesame/experiment.osexp").read_text(encoding="utf-8")
    initialize, prepare, run, _ = map(textwrap.dedent, re.findall(r"\t___\w+__\n(.*?)\t__end__\n", script, re.DOTALL))
    cycles, events, lines = {}, [], []
    for line in script.partition("define loop list_2")[2].splitlines():
        if line.startswith("\tsetcycle"):
            _, index, name, value = shlex.split(line)
            cycles.setdefault(index, {})[name] = int(value) if value.isdigit() else value

    display = SimpleNamespace(time=0, refresh_interval=1000 / 60)

    def show_texts(texts):
        events.append("\n".join(texts))
        display.time = (math.floor(display.time / display.refresh_interval + 1e-6) + 1) * display.refresh_interval
        return display.time

    def sleep(duration):
        events.append(round(duration * 120 / 1000, 3))
        display.time += duration

    def create_canvas(**style):
        texts = []
        return SimpleNamespace(text=lambda text, y: texts.append(text), show=lambda: show_texts(texts))

    namespace = {
        "subject_nr": 4,
        "Canvas": create_canvas,
        "Keyboard": lambda **settings: SimpleNamespace(flush=lambda: None, get_key=lambda: ("J", display.time + 600)),
        "clock": SimpleNamespace(sleep=sleep),
        "log": SimpleNamespace(write=lines.append),
    }
    with pytest.raises(RuntimeError, match="display runs at 60 Hz"):
        exec(initialize, namespace)
    display.refresh_interval = 1000 / 120
    exec(initialize, namespace)
    events.clear()
    for variables in cycles.values():
        namespace |= variables | {"var": variables}
        exec(prepare + run, namespace)
    first = study.practice.iloc[0]
    assert namespace["list_number"] == 2
    assert events[:8] == [INSTRUCTIONS, "", 59.5, "#" * len(first.target), 59.5, first.prime, 3.5, first.target.upper()]
    path = write("log.csv", "\n".join(lines))
    assert pd.read_csv(path)[TIMING_COLUMNS].drop_duplicates().values.tolist() == [[33.33, 120, study.design_id]]
    log = read_log(path)
    assert log[LABELS].values.tolist() == get_expected_rows(study, 2)
    assert log["rt"].dropna().tolist() == [600] * 4


def test_jspsych_page_embeds_the_lists_as_json(study, output_directory, tmp_path):
    page = (output_directory / "jspsych/index.html").read_text(encoding="utf-8")
    assert page.count("</script>") == 3
    lists, messages, columns = (
        json.loads(re.search(f"const {name} = (.*);", page)[1]) for name in ("LISTS", "MESSAGES", "LOG_COLUMNS")
    )
    assert messages["instructions"] == INSTRUCTIONS
    trials = pd.DataFrame(lists["1"])
    assert set(trials["prime_frames"]) == {4}
    assert trials["correct_key"].tolist() == trials["lexicality"].map({"word": "j", "nonword": "f"}).tolist()
    responses = {"participant": "a", "list": 1, "response": "j", "rt": 600, "correct": 1, "measured_prime_ms": 33.4}
    assert f'const DESIGN_ID = "{study.design_id}"' in page
    trials.assign(**responses, refresh_rate=120, design_id=study.design_id)[columns].to_csv(
        tmp_path / "log.csv", index=False
    )
    assert read_log(tmp_path / "log.csv")[LABELS].values.tolist() == get_expected_rows(study, 1)


def test_dmdx_item_numbers_identify_the_trials_of_an_azk_file(study, output_directory):
    rtf = (output_directory / "dmdx/list_2.rtf").read_text(encoding="ascii")
    assert rtf.count("{") == rtf.count("}") == 3 and r"\u1078?" in rtf
    text = re.sub(r"\\'(..)", lambda match: bytes.fromhex(match[1]).decode("cp1252"), rtf)
    items = re.findall(r'([+-])(\d+) <fd 60> " " / <fd 60> "#+" / <fd 4> "(.*?)" / \* "(.*?)";', text)
    assert [(response_code, prime, target) for response_code, _, prime, target in items[2:]] == [
        ("+" if lexicality == "word" else "-", prime, target.upper())
        for target, prime, _, lexicality, *_ in get_expected_rows(study, 2)
    ]
    assert "<cr>" in text and re.findall(r"<d (.*?)>", text) == ["-2"]
    assert "<n 10>" in text and "<mpr +#36> <mnr +#33>" in text
    header = "*" * 70 + "\nSubject 1, 01/02/2020 10:00:00 on LAB, refresh 8.33ms\n  Item       RT\n"
    path = output_directory / "dmdx/list_2.azk"
    path.write_text(
        header + "".join(f"  {number}  {response_code}600.00\n".replace("+", "") for response_code, number, *_ in items)
    )
    log = read_log(path)
    assert log[LABELS].values.tolist() == get_expected_rows(study, 2)
    assert (log["correct"] == (log["lexicality"] == "word")).all()
