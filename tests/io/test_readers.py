"""Tables, numbers and YAML: parsing, error messages, and arbitrary input."""

import contextlib
import io

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from scm.errors import InputError
from scm.experiment.design import load_design
from scm.experiment.spec import ExperimentSpec
from scm.io.csv_text import format_csv
from scm.io.numbers import parse_numbers
from scm.io.specs import read_yaml
from scm.io.tables import read_table

with_shared_directory = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1.234,5", "7"], [1234.5, 7]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1 234", "−3", "1e-3"], [1234, -3, 0.001]),
        (["0.512", "1.234"], [0.512, 1.234]),
        (["NA", "", "4"], [np.nan, np.nan, 4]),
    ],
)
def test_numbers_are_parsed_in_any_locale(cells, expected):
    assert np.array_equal(parse_numbers(cells, str, missing_ok=True), expected, equal_nan=True)


@pytest.mark.parametrize("cells", [["1,234", "850"], ["1.234", "850"], ["inf"], ["1,5", "2.5"], ["NA"]])
def test_ambiguous_or_missing_numbers_are_rejected(cells):
    with pytest.raises(InputError):
        parse_numbers(cells, str)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("target,prime\n", "no rows"),
        ("target,rt\ncat,512\ndog,512,5\n", "row 3 has 3 cells"),
        ('target,prime\ncat,"cot\ndog,dig\n', "row 2: a quotation mark"),
        ("target,target\na,b\n", "more than one column"),
        (b"\x89PNG\0\0\0", "not a text file"),
        (b"PK\x03\x04 cut short", "cannot be read as an xlsx"),
        (b"\xd0\xcf\x11\xe0", "cannot be read as an xlsx or xls"),
    ],
)
def test_malformed_table_error_names_the_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write("t.csv", content), ["target"])


def test_ambiguous_workbook_requires_sheet_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as workbook:
        for name in ("one", "two"):
            pd.DataFrame({"target": [name]}).to_excel(workbook, sheet_name=name, index=False)
    with pytest.raises(InputError, match="several sheets"):
        read_table(tmp_path / "t.xlsx", ["target"])
    assert read_table(tmp_path / "t.xlsx", ["target"], sheet="two").frame["target"].tolist() == ["two"]


def test_r_matrix_export_is_read(write):
    assert read_table(write("m.txt", '"a"\t"b"\n"a"\t1\t2\n"b"\t2\t1\n')).frame["b"].tolist() == ["2", "1"]


def test_eprime_export_is_read(reference):
    frame = read_table(reference / "user-files/eprime_export.txt", ["Subject"]).frame
    assert frame.columns[0] == "ExperimentName"
    assert frame["Subject"].nunique() == 1


@with_shared_directory
@given(
    st.lists(
        st.text("ab=+-@é,;\"' 1", min_size=1, max_size=6).map(str.strip).filter(lambda text: text and text[0] != "'"),
        min_size=1,
        max_size=5,
    )
)
def test_csv_round_trip(write, cells):
    content = format_csv(pd.DataFrame({"target": cells, "prime": "x"}))
    assert read_table(write("t.csv", content), ["target"]).frame["target"].tolist() == cells
    written_cells = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)["target"]
    assert not written_cells.str.match(r"[=@].|[+-][a-z=]").any()


def test_csv_escapes_formulas_but_not_numbers():
    frame = pd.DataFrame({"=name": ["-ing", "-1", "a\rb"], "value": [1 / 3, -0.0, np.nan]})
    assert format_csv(frame) == b"'=name,value\n'-ing,0.3333333333\n-1,0\n\"a\nb\",\n"


def test_csv_has_a_bom_only_with_non_ascii_text():
    assert format_csv(pd.DataFrame({"target": ["cafe"]})) == b"target\ncafe\n"
    assert format_csv(pd.DataFrame({"target": ["café"]})) == "target\ncafé\n".encode("utf-8-sig")


table_fragments = st.sampled_from(
    [
        "target",
        "prime",
        "soa",
        "cat",
        "1,5",
        "é",
        ",",
        ";",
        "\t",
        " ",
        '"',
        "\n",
        "\r",
        "sep=",
        "\ufeff",
        "\0",
        "is_word",
        "condition",
    ]
)


@with_shared_directory
@given(
    st.binary(max_size=60)
    | st.lists(table_fragments, max_size=25).map("".join)
    | st.lists(table_fragments, max_size=12).map(lambda rest: "target,prime\ncat," + "".join(rest))
)
@example('sep="\ntarget\ncat')
def test_any_table_gives_trials_or_input_error(write, content):
    try:
        assert len(load_design({"stimuli": write("t.csv", content)}).trials)
    except InputError as error:
        assert "t.csv" in str(error)


scalars = st.sampled_from(
    [
        "",
        "no",
        "0",
        "5",
        "-1",
        "1e400",
        "nan",
        "judge",
        "12345",
        "english",
        "ia",
        "a/b",
        "~x",
        "\0",
        "x" * 300,
        None,
    ]
)
keys = st.sampled_from(
    [
        *ExperimentSpec.model_fields,
        "target",
        "prime",
        "count",
        "length",
        "add",
        "remove",
        "mu",
        "5",
        "source",
        "nonwords",
    ]
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=4,
)


@with_shared_directory
@given(st.dictionaries(st.sampled_from(list(ExperimentSpec.model_fields)), values, max_size=2))
def test_any_spec_gives_trials_or_input_error(write, changes):
    with contextlib.suppress(InputError):
        assert len(load_design(write("e.yaml", yaml.safe_dump({"stimuli": ["judge"]} | changes))).trials)


@with_shared_directory
@given(st.text("a: -[]{}&*!|>'\"%@`#,?<\n\t\\é", max_size=30))
def test_any_yaml_gives_a_mapping_or_input_error(write, text):
    try:
        assert isinstance(read_yaml(write("e.yaml", text)), dict)
    except InputError as error:
        assert "e.yaml" in str(error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", "line 2: 'a' is given twice"),
        ("a:\n\tb: 1", "line 2: YAML does not allow a tab"),
        ('a: "C:\\Users"', "backslash"),
    ],
)
def test_yaml_syntax_error_names_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_yaml(write("e.yaml", text))
