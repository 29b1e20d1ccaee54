"""Text that would be misread without an error: encodings, invisible characters, quotation marks and YAML comments."""

import random
import re
import sys
import unicodedata
from itertools import product

import pandas as pd
import pytest
import wordfreq

from scm.errors import InputError
from scm.io.specs import read_yaml
from scm.io.tables import read_table
from scm.io.text import decode_text

WESTERN_LISTS = [
    ["fenêtre", "hôpital", "cœur"],
    ["étoile"],
    ["mädchen", "größe", "tür"],
    ["niño", "país", "canción"],
    ["coração", "irmã"],
    ["città", "perché"],
]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("words", WESTERN_LISTS)
def test_unicode_and_windows_1252_are_read(write, words, encoding):
    path = write("t.csv", "\r\n".join(["target", *words]).encode(encoding))
    assert read_table(path, ["target"]).frame["target"].tolist() == words


@pytest.mark.parametrize("language", ["en", "de", "nl", "fr", "es", "it", "pt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_synthetic_lists_are_decoded(language, encoding):
    words = [word for word in wordfreq.top_n_list(language, 20_000) if re.fullmatch("[a-zß-öø-üœ]{3,}", word)]
    accented_words = [word for word in words if not word.isascii()]
    rng = random.Random(1)
    for word_count, convert_case, ending in product([1, 2, 5, 20] * 5, [str.lower, str.upper], ["", "\n"]):
        text = convert_case("\n".join([*rng.sample(words, word_count - 1), rng.choice(accented_words)])) + ending
        assert decode_text(text.encode(encoding), "list") == text


def test_accent_at_the_end_of_a_long_file_decides_the_encoding(caplog):
    text = "word\n" * 100_000 + "café\n"
    assert decode_text(text.encode(), "list") == text
    assert not caplog.text
    assert decode_text(text.encode("cp1252"), "list") == text
    assert "read as windows-1252" in caplog.text


@pytest.mark.parametrize("content", [bytes(range(256)), b"target\ncaf\xe9\x81s\n", b"target\n" * 100 + b"\0"])
def test_undecodable_content_is_rejected(content):
    with pytest.raises(InputError, match="as UTF-8"):
        decode_text(content, "list")


def test_format_characters_are_removed(write):
    characters = [chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) == "Cf"]
    cells = [f"ca{mark}fe{mark}\u0301" for mark in [*characters, "\ufe0f", "\u034f", "\u3164", "\u2800"]]
    for source in (write("t.csv", "\n".join(["\u200etarget", *cells])), pd.DataFrame({"target": cells})):
        assert read_table(source, ["target"]).frame["target"].tolist() == ["café"] * len(cells)
    assert read_yaml(write("e.yaml", "so\u200ba: 5\u00ad0")) == {"soa": "50"}


def test_repeated_headers_are_dropped_and_counted(write, caplog):
    path = write("t.csv", "word,prime\nword,ward\n\ufeffword,prime\nprime,prime\nWORD,Prime,\n")
    assert read_table(path, ["word"]).frame.to_numpy().tolist() == [["word", "ward"], ["prime", "prime"]]
    assert "left out 2 repeated header rows (row 3, 5)" in caplog.text
    assert read_table(write("t.csv", "word\nsword\nword\n"), ["word"]).frame["word"].tolist() == ["sword", "word"]
    assert read_table(write("t.csv", "word\nSWORD\nword\nCAT"), ["word"]).frame["word"].tolist() == ["SWORD", "CAT"]
    with pytest.raises(InputError, match="row 3 repeats the header with the columns in another order"):
        read_table(write("t.csv", "target,prime\ncat,cot\nprime,target\ndig,dog\n"), ["target"])


def test_quotation_marks_do_not_enclose_rows(write):
    ditto_marks = 'target,remark\ncat,animal\ndog,"\nhen,"\ncow,farm\n'
    with pytest.raises(InputError, match="row 3: a quotation mark"):
        read_table(write("t.csv", ditto_marks), ["target"])
    assert len(read_table(write("t.tsv", ditto_marks.replace(",", "\t")), ["target"]).frame) == 4
    two_line_cell = 'target,remark\ncat,"one line,\nand another"\ndog,\n'
    assert read_table(write("t.csv", two_line_cell), ["target"]).frame["target"].tolist() == ["cat", "dog"]


@pytest.mark.parametrize(
    "line",
    [
        "mask: ########",
        "mask: # # # #",
        "mask:\n  #####",
        "control: #####  # the neutral prime",
        "primes: {neutral: #####, identity: identity}",
        "primes: {neutral: #2345,\n  identity: identity}",
        "primes:\n  first: #2345",
        "stimuli: [storm, #rick,\n  plant]",
        "stimuli:\n- #rick\n- plant",
        "name: Experiment #2",
    ],
)
def test_value_parsed_as_comment_is_rejected(write, line):
    with pytest.raises(InputError, match=r"line [23]: in `.*`, # starts a comment"):
        read_yaml(write("e.yaml", f"seed: 1\n{line}\nsoa: 50"))


@pytest.mark.parametrize("value", ["!!!!!", "&abc", "*****", "%%%%%", "@@@@@"])
def test_unquoted_yaml_indicators_are_rejected(write, value):
    with pytest.raises(InputError, match="quotes"):
        read_yaml(write("e.yaml", f"control: {value}\nsoa: 50"))


def test_ordinary_comments_are_ignored(write):
    text = (
        "#######\nmask: # none yet\n#######\nsoa: 50 #33\nmodel: scm #default\nby: #groups\n- a#1\nc: ['###', # x\n  b]"
    )
    assert read_yaml(write("e.yaml", text)) == {
        "mask": None,
        "soa": "50",
        "model": "scm",
        "by": ["a#1"],
        "c": ["###", "b"],
    }
