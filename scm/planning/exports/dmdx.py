"""DMDX item files, and the table that gives the labels of each item number."""

import re
import textwrap

import pandas as pd

from scm.errors import InputError
from scm.io.results import Content
from scm.observations.formats.dmdx_items import ITEM_NUMBER_DIGITS, ITEM_TABLE
from scm.planning.exports.session import CAPITAL_SHARP_S, LABEL_COLUMNS, PresentationSpec, Session

# DirectInput scan codes, which `#keyboard` takes on every localisation of Windows.
_FIRST_SCAN_CODE_BY_ROW = {"qwertyuiop": 16, "asdfghjkl": 30, "zxcvbnm": 44, " ": 57}
_SCAN_CODES = {
    key: scan_code
    for keyboard_row, first_code in _FIRST_SCAN_CODE_BY_ROW.items()
    for scan_code, key in enumerate(keyboard_row, start=first_code)
}
_DELIMITER = re.compile('[;"“”]')
_LINE_WIDTH = 56  # characters of 20-point Courier New that fit in 1,024 pixels
_RTF_HEADER = r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fmodern\fcharset0 Courier New;}}\uc1\pard\f0\fs40 "


def build_files(session: Session) -> dict[str, Content]:
    """Return an item file per list, and the item table."""
    lists = {
        number: trials.assign(item=_compute_item_numbers(session, number), list=number, design_id=session.design_id)
        for number, trials in session.lists.items()
    }
    scripts = {f"list_{number}.rtf": _format_script(trials, session.presentation) for number, trials in lists.items()}
    columns = ["item", "list", "trial", *LABEL_COLUMNS, "prime_frames", "design_id"]
    return {**scripts, ITEM_TABLE: pd.concat(lists.values())[columns]}


def _compute_item_numbers(session: Session, list_number: int) -> pd.Series:
    """Concatenate the digits of the design, the list and the trial: an .azk file records nothing else of a trial.

    item = prefix * design_stride + list_number * list_stride + trial, where the strides are powers of 10, and `prefix`
    is the design's identifier reduced to the remaining digits, without a leading zero.
    """
    trials = session.lists[list_number]
    list_stride = 10 ** len(str(len(trials)))
    design_stride = list_stride * 10 ** len(str(len(session.lists)))
    smallest_prefix = 10 ** (ITEM_NUMBER_DIGITS - 1) // design_stride
    prefix_count = 9 * smallest_prefix
    prefix = smallest_prefix + int(session.design_id, 16) % prefix_count
    return prefix * design_stride + list_number * list_stride + trials["trial"]


def _format_script(trials: pd.DataFrame, presentation: PresentationSpec) -> str:
    """Format a list's item file as RTF: the parameter line, then the messages and an item per trial."""
    messages = presentation.get_messages()
    # Under <cr>, a positive delay counts from the previous target's onset, and so has elapsed before the response.
    # A negative one means as soon as possible, plus that many ticks (DMDX help, "Delay Keyword").
    lines = [
        f"<ep> <azk> <n {len(trials)}> <cr> <nfb> <fd 1> <d -2> <t {presentation.timeout:.0f}> "
        f"<vm 1024,768,768,32,{presentation.refresh_rate:.0f}> <dbc 255255255> <dwc 0> <id #keyboard> <umb> "
        f"<mr +#{_SCAN_CODES[' ']}> <mpr +#{_SCAN_CODES[presentation.word_key]}> "
        f"<mnr +#{_SCAN_CODES[presentation.nonword_key]}> <eop>"
    ]
    for _, trial in trials.iterrows():
        if trial["message"]:
            lines.append(_format_message(messages[trial["message"]]))
        lines.append(_format_item(trial))
    lines.append(_format_message(messages["end"]))
    return _RTF_HEADER + "".join(f"{_escape_rtf(line)}\\par\r\n" for line in lines) + "}"


def _format_item(trial: pd.Series) -> str:
    """Format one DMDX item. The target frame starts the RT timer and is displayed until the next item."""
    frames = [(trial.blank_frames, " "), (trial.mask_frames, trial.mask_text), (trial.prime_frames, trial.prime)]
    timed_frames = "".join(f"<fd {count}> {_quote_text(text)} / " for count, text in frames if count)
    response_code = "+" if trial.lexicality == "word" else "-"
    target_text = trial.target_text.replace(CAPITAL_SHARP_S, "SS")  # the capital spelling that Windows-1252 has
    return f"{response_code}{trial['item']} {timed_frames}* {_quote_text(target_text)};"


def _format_message(message: str) -> str:
    """Format an instruction item, whose lines are centred vertically."""
    lines = []
    for paragraph in message.splitlines() or [""]:
        lines += textwrap.wrap(paragraph, _LINE_WIDTH) or [" "]
    first_line_offset = -(len(lines) // 2)
    frames = [f"<ln {offset}> {_quote_text(line)}" for offset, line in enumerate(lines, start=first_line_offset)]
    return f"0 {', '.join(frames)};"


def _quote_text(text: str) -> str:
    if delimiter := _DELIMITER.search(text):
        raise InputError(f"export: DMDX cannot display the character {delimiter[0]} in '{text}'. Remove it.")
    return f'"{text}"'


def _escape_rtf(text: str) -> str:
    return re.sub(r"[\\{}]|[^ -~]", lambda match: _escape_character(match[0]), text)


def _escape_character(character: str) -> str:
    """Return the RTF escape sequence of `character`.

    DMDX reads Windows-1252 by default, and other characters only with its Unicode option.
    """
    if encoded := character.encode("cp1252", errors="ignore"):
        return f"\\'{encoded.hex()}"
    return "".join(f"\\u{unit}?" for unit in memoryview(character.encode("utf-16-le")).cast("h"))
