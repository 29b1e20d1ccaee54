import pytest
import yaml

from scm.remedies import format_column_setting, format_setting, use_syntax

CODES = {"lexicality": {"1": "word", "2": "nonword"}}


@pytest.mark.parametrize(
    ("syntax", "expected"),
    [
        ("command", "--code lexicality=1:word,2:nonword"),
        ("python", '`codes={"lexicality": {"1": "word", "2": "nonword"}}`'),
        ("yaml", "`codes: {lexicality: {1: word, 2: nonword}}`"),
    ],
)
def test_setting_is_formatted_in_each_syntax(syntax, expected):
    with use_syntax(syntax):
        assert format_setting("codes", CODES) == expected


def test_argument_with_a_space_is_quoted():
    with use_syntax("command"):
        assert format_column_setting("rt", "RT (ms)") == '--column "rt=RT (ms)"'
        assert format_setting("keep_practice", True) == "--keep-practice"


@pytest.mark.parametrize("column", ["RT (ms)", "a: b", "#", "x, y", "[Trial]", "größe", "-", ""])
def test_yaml_setting_parses_to_its_value(column):
    with use_syntax("yaml"):
        text = format_column_setting("rt", column)
    assert yaml.load(text.strip("`"), yaml.BaseLoader) == {"columns": {"rt": column}}


def test_nested_setting_names_its_parent_key():
    with use_syntax("yaml", "pilot"):
        assert format_setting("sheet", "Data") == "`sheet: Data` under `pilot`"
    assert format_setting("sheet", "Data") == '`sheet="Data"`'
