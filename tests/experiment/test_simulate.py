import getpass
import io
import json
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

import scm

LONG_LIST = """target,prime,condition
judge,jugde,related
judge,xvbyk,unrelated
true,ture,related
true,xvby,unrelated
café,cfaé,related
café,xvby,unrelated
"""
SPEC = "stimuli: list.csv\nvocabulary: {add: [café]}\n"
OUTCOME_COLUMNS = ["target", "prime", "condition", "response", "latency", "identified"]


def read_result(path):
    return pd.read_csv(path, keep_default_na=False)


@pytest.fixture
def run_simulate(cli, write):
    def simulate(stimuli=LONG_LIST, spec=SPEC, *options, status=0):
        write("list.csv", stimuli)
        result = cli("simulate", write("exp.yaml", spec), *options, status=status)
        return result.stderr if status else read_result("results/exp/trials.csv")

    return simulate


def to_workbook(text):
    buffer = io.BytesIO()
    pd.read_csv(io.StringIO(text)).replace({"true": True}).to_excel(buffer, index=False, startrow=2)
    return buffer.getvalue()


def test_run_writes_trials_priming_and_record(run_simulate, tmp_path):
    trials = run_simulate(
        "item,target,prime,condition,response\n007,Judge,jugde,related,m\n008,Judge,xvbyk,unrelated,m\n"
    )
    assert trials[["target", "file_response", "response", "identified"]].iloc[0].tolist() == [
        "judge",
        "m",
        "yes",
        "judge",
    ]
    assert Path("results/exp/trials.csv").read_text().splitlines()[1].startswith("007,")
    assert read_result("results/exp/priming.csv")["effect"].tolist() == [trials["latency"].diff().iloc[1]]
    text = Path("results/exp/run.json").read_text()
    record = json.loads(text)
    assert (record["seed"], record["settings"]["soa"], record["settings"]["parameters"]["gamma_ww"]) == (
        1,
        [55],
        0.34,
    )
    assert [file["name"] for file in record["inputs"]] == ["exp.yaml", "list.csv"]
    assert tmp_path.name not in text
    assert f"/{getpass.getuser()}" not in text


@pytest.mark.parametrize(
    "saved",
    [
        LONG_LIST.replace(",", ";"),
        LONG_LIST.replace(",", "\t").encode("utf-16"),
        LONG_LIST.replace("\n", "\r\n").encode("cp1252"),
        LONG_LIST.replace("\n", "\r").encode("utf-8-sig"),
        LONG_LIST.replace(",", " , "),
        LONG_LIST.replace("target,prime", "TARGET,Prime").replace("judge,", "JUDGE,").replace("true", "TRUE"),
        LONG_LIST.replace("ture,related", "ture,Related"),
        "Experiment 1,,\n\n" + LONG_LIST.replace("\ntrue", "\n,,\ntrue"),
        unicodedata.normalize("NFD", LONG_LIST),
        to_workbook(LONG_LIST),
    ],
    ids=range(10),
)
def test_file_variants_give_the_same_result(run_simulate, saved):
    assert run_simulate(saved)[OUTCOME_COLUMNS].equals(run_simulate()[OUTCOME_COLUMNS])


def test_wide_equals_long(run_simulate):
    wide = "word,related,unrelated\njudge,jugde,xvbyk\ntrue,ture,xvby\ncafé,cfaé,xvby\n"
    assert run_simulate(wide)[OUTCOME_COLUMNS].equals(run_simulate()[OUTCOME_COLUMNS])


def test_target_attribute_column_is_not_parsed_as_primes(run_simulate):
    assert run_simulate("target,dutch,class\njudge,rechter,noun\nchair,stoel,noun\n")["prime"].tolist() == ["", ""]
    assert run_simulate("target,lemma\njudges,judge\n", SPEC + "columns: {primes: []}")["prime"].tolist() == [""]


def test_yaml_parses_keywords_as_strings_and_exponents_as_numbers(run_simulate):
    trials = run_simulate(spec="stimuli: [no, on, null, NA, inf]\nparameters: {lambda: 3e-3, Gamma-WW: 34e-2}\n")
    assert trials["target"].tolist() == ["no", "on", "null", "na", "inf"]
    assert trials["identified"].tolist()[:3] == ["no", "on", "null"]


def test_soa_accepts_scalar_list_or_column_name(run_simulate):
    listed = run_simulate(spec=SPEC + "soa: [20, 60]\n")
    assert listed["soa"].tolist() == [20, 60] * 6
    assert read_result("results/exp/priming.csv")["effect"].diff().iloc[1] > 10
    assert run_simulate(spec=SPEC + "soa: 20\n")["latency"].tolist() == listed["latency"][::2].tolist()
    by_row = run_simulate("target;prime;ms\njudge;jugde;20,0\njudge;jugde;59,9\n", SPEC + "soa: ms\n")
    assert by_row["latency"].tolist() == listed["latency"][:2].tolist()


def test_a_preview_shortens_latency_and_a_mask_or_blank_lengthens_it(run_simulate):
    baseline, sandwich, mask, blank = (
        run_simulate(spec=SPEC + key)["latency"][0] for key in ("", "sandwich: yes", "mask: 20", "blank: 20")
    )
    assert sandwich < baseline < blank < mask


def test_an_empty_prime_is_an_unprimed_trial(run_simulate):
    assert (
        run_simulate("target,prime\njudge,\njudge,judge\n", SPEC + "sandwich: true")["latency"][0]
        == run_simulate("target\njudge\n")["latency"][0]
    )


def test_unknown_words_are_reported_and_scored_as_errors(cli, write):
    write("list.csv", "target,is_word\nzqxwug,TRUE\nblarkz,FALSE\n")
    stderr = cli("simulate", write("exp.yaml", "stimuli: list.csv")).stderr
    assert "count as errors: zqxwug. Add words with `vocabulary: {add" in stderr
    assert read_result("results/exp/trials.csv")["correct"].tolist() == [0, 1]


def test_yes_to_unknown_word_is_excluded_from_means():
    simulation = scm.simulate(stimuli=[{"target": "finanse", "prime": "finance", "is_word": "yes"}])
    assert simulation.trials[["response", "correct"]].iloc[0].tolist() == ["yes", 0]
    assert simulation.conditions["n"].tolist() == [0]


def test_set_overrides_the_file(run_simulate):
    assert run_simulate(
        LONG_LIST, SPEC + "parameters: {dt: 0.1}\nsoa: 9", "--set", "dt=0.05", "--set", "soa=55"
    ).equals(run_simulate())


def test_output_is_independent_of_jobs(cli, root):
    for jobs in (1, 3):
        cli("simulate", root / "experiments/simulation06.yaml", "--jobs", jobs, "--out", jobs, "--report")
    assert {path.name: path.read_bytes() for path in Path("1").iterdir()} == {
        path.name: path.read_bytes() for path in Path("3").iterdir()
    }


def test_user_text_is_escaped_in_every_output(cli, write):
    write("list.csv", "target,prime,condition\nsing,-ing,=A1\nsing,xvby,[/b]<script>$\\x$\n")
    stdout = cli("simulate", write("exp.yaml", "stimuli: list.csv\ncontrol: =a1"), "--report").stdout
    assert "[/b]<script>$\\x$" in stdout
    assert "<script>" not in Path("results/exp/report.html").read_text(encoding="utf-8")
    assert "sing,'-ing,'=A1," in Path("results/exp/trials.csv").read_text()
    assert scm.simulate(stimuli="results/exp/trials.csv").trials["prime"][0] == "-ing"


def test_the_python_call_takes_a_dataframe(run_simulate):
    trials = scm.simulate(stimuli=pd.read_csv(io.StringIO(LONG_LIST)), vocabulary={"add": ["café"]}).trials
    assert trials["latency"].tolist() == run_simulate()["latency"].tolist()


@pytest.mark.parametrize(
    ("stimuli", "spec", "message"),
    [
        (LONG_LIST, "stimulus: list.csv", "Did you mean 'stimuli'?"),
        (LONG_LIST, "stimuli: lsit.csv", "Did you mean 'list.csv'?"),
        (LONG_LIST, SPEC + "columns: {target: targte}", "Did you mean 'target'?"),
        (LONG_LIST, SPEC + "control: unrelted", "Did you mean 'unrelated'?"),
        (LONG_LIST, SPEC + "model: ia_decy", "Did you mean 'ia_decay'?"),
        (
            LONG_LIST,
            SPEC + "parameters: {gama_ww: 1}",
            "exp.yaml: parameters: unknown key 'gama_ww'. Did you mean 'gamma_ww'?",
        ),
        (LONG_LIST, SPEC + "parameters: {gamma_ww: 0,34}", "decimals with a point"),
        (LONG_LIST, SPEC + "parameters: {mu: 7}", "mu: should be less than or equal to 1"),
        (LONG_LIST, "stimuli: list.csv\nvocabulary: englsh", "Did you mean 'english'?"),
        (LONG_LIST, SPEC + "soa: -5", "soa: should be greater"),
        (LONG_LIST, SPEC + "soa: 33, 55", "write several as [33, 55]"),
        (LONG_LIST, SPEC + "soa: 20\nmask: 20", "(20 cycles) must be less than the SOA (20 cycles)"),
        (LONG_LIST, SPEC + "primes: {a: '12345'}", "has its own primes"),
        (LONG_LIST, SPEC + "name: ../up", "cannot name a directory"),
        (LONG_LIST + ",abc,related\n", SPEC, "row 8, column 'target' has no target"),
        (LONG_LIST + "sing,#NAME?,related\n", SPEC, "row 8, column 'prime': '#NAME?' is a spreadsheet's error"),
        (LONG_LIST + "a" * 49 + ",b,related\n", SPEC, "limit of 48 letters"),
        ("target,prime,soa\njudge,jugde,20000\n", SPEC, "row 2, column 'soa'"),
        ("target,lemma\njudges,judge\n", SPEC, "may or may not hold primes"),
        (LONG_LIST + 'sing,"sign\nsong",related\n', SPEC, "holds a line break"),
        ("judge\nchair\n", SPEC, "no column 'target'"),
        ("target,prme\njudge,jugde\n", SPEC + "soa: 50", "prme may or may not hold primes"),
        ("target,prme\njudge,blick\n", SPEC + "soa: 50", "Did you mean 'prme'?"),
    ],
)
def test_invalid_input_is_rejected_before_simulation(run_simulate, stimuli, spec, message):
    assert message in run_simulate(stimuli, spec, status=2)
    assert not Path("results").exists()


def test_one_shared_target_does_not_imply_paired_design(caplog):
    related, unrelated = ["judge", "chair", "plant"], ["judge", "storm", "brick"]
    rows = [{"target": word, "prime": word, "condition": "related"} for word in related]
    rows += [{"target": word, "prime": "xxxxx", "condition": "unrelated"} for word in unrelated]
    assert scm.simulate(stimuli=rows).priming[["n", "items"]].to_numpy().tolist() == [[3, "different"]]
    rows[-1]["target"] = "chair"
    assert scm.simulate(stimuli=rows).priming[["n", "items"]].to_numpy().tolist() == [[2, "same"]]
    assert "no control trial: 1 of related" in caplog.text


@pytest.mark.parametrize("header", ["target,prime,control", "target,related_prime,unrelated_prime"])
def test_two_columns_of_primes_are_a_wide_list(write, header):
    stimuli = write("list.csv", f"{header}\njudge,court,onion\nchair,table,mouse\n")
    assert scm.simulate(stimuli=stimuli).priming["n"].tolist() == [2]


def test_label_word_is_not_parsed_as_header(write):
    stimuli = write("list.csv", "Entry,Lexicality\njudge,word\nblorg,nonword\nchair,word\n")
    with pytest.raises(scm.InputError, match=r"no column 'target' in its header \(Entry"):
        scm.simulate(stimuli=stimuli)


def test_noun_label_is_not_parsed_as_nonword():
    stimuli = pd.DataFrame({"target": ["table", "chair", "write"], "target_type": ["N", "N", "V"]})
    assert scm.simulate(stimuli).trials["correct"].all()


def test_r_row_names_without_header_are_accepted(write):
    stimuli = write("list.txt", '"target"\t"prime"\n"1"\t"judge"\t"jugde"\n"2"\t"chair"\t"chiar"\n')
    assert scm.simulate(stimuli=stimuli).trials["prime"].tolist() == ["jugde", "chiar"]


def test_pandas_and_numpy_values_keep_numeric_types():
    frame = pd.DataFrame({"target": ["judge", "chair"], "rating": [1.5, 2]}, index=[7, 3])
    primes = {"identity": "identity", "unrelated": "unrelated"}
    simulation = scm.simulate(frame, primes=primes, soa=frame.index.to_numpy(), by="target")
    assert simulation.trials["rating"].tolist() == [1.5] * 4 + [2] * 4
    assert simulation.priming["target"].tolist() == ["judge", "judge", "chair", "chair"]
    assert scm.simulate(stimuli=frame["target"]).trials["target"].tolist() == ["judge", "chair"]


def test_starters_use_separate_results_and_reject_other_lengths(cli, write):
    for study in ("a", "my study"):
        cli("init", study)
        cli("simulate", f"{study}/experiment.yaml")
    assert sorted(path.name for path in Path("results").iterdir()) == ["a", "my-study"]
    write("a/stimuli.csv", "target\nbalcony\n")
    assert "no notation for the 7 letters" in cli("simulate", "a/experiment.yaml", status=2).stderr
