"""Tables and messages show a user's text literally and in full."""

import pandas as pd

from scm.report.terminal import print_message, print_table


def test_markup_and_emoji_codes_are_printed_literally(capsys):
    text = "[bold]a[/red] :smile:"
    print_table(pd.DataFrame({text: [text]}), title=text)
    print_message(text)
    assert capsys.readouterr().out.count(text) == 4


def test_wide_table_is_not_truncated_on_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    cells = [f"condition {number} " + "x" * 100 for number in range(5)]
    print_table(pd.DataFrame([cells]))
    assert "  ".join(cells) in capsys.readouterr().out


def test_terminal_control_codes_are_removed(capsys):
    print_table(pd.DataFrame({"target": ["a\x1b[2Jb"]}))
    assert "a[2Jb" in capsys.readouterr().out
