"""Print messages and tables to standard output, without interpreting markup."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from scm.report.cells import Formats, find_numeric_columns, format_rows

_MAX_ROWS = 100
_CONTROL_CODES = dict.fromkeys([*range(9), *range(11, 32), 127])
_UNLIMITED_WIDTH = 1_000_000  # Rich truncates the cells of a table that is wider than its console


def print_message(message: str = "", style: str = "") -> None:
    """Print `message` literally. `style` is a Rich style such as `bold`, and applies only on a terminal."""
    _create_console().print(_create_text(message), style=style, soft_wrap=True)


def print_table(frame: pd.DataFrame, title: str = "", formats: Formats | None = None) -> None:
    """Print the first rows of `frame` under `title`, and count the rest. Cells are never truncated or wrapped."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, is_numeric in zip(frame.columns, find_numeric_columns(frame), strict=True):
        table.add_column(_create_text(str(name)), justify="right" if is_numeric else "left", no_wrap=True)
    for row in format_rows(frame.head(_MAX_ROWS), formats):
        table.add_row(*map(_create_text, row))
    if title:
        print_message(title, "bold")
    _create_console().print(table)
    if len(frame) > _MAX_ROWS:
        print_message(f"... and {len(frame) - _MAX_ROWS:,} more rows.")


def _create_console() -> Console:
    return Console(width=_UNLIMITED_WIDTH, force_jupyter=False)


def _create_text(text: str) -> Text:
    """Return `text` as literal text: no markup, no emoji codes and no terminal control codes."""
    return Text(text.translate(_CONTROL_CODES))
