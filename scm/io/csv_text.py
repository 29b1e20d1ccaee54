"""Serialize tables as CSV. Cells that a spreadsheet would evaluate are escaped with an apostrophe."""

import re

import pandas as pd

from scm.io.numbers import is_numeric_text

_FORMULA = re.compile(r"[=+\-@].")
FORMULA_ESCAPE = re.compile(f"^'(?={_FORMULA.pattern})")


def format_csv(frame: pd.DataFrame) -> bytes:
    """Return `frame` as a CSV file, without its index and with floats to 10 significant digits."""
    escaped = pd.DataFrame({index: _prepare_column(column) for index, (_, column) in enumerate(frame.items())})
    header = [_escape_text(str(name)) for name in frame.columns]
    text = escaped.to_csv(index=False, header=header, float_format="%.10g", lineterminator="\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the BOM to detect UTF-8


def _prepare_column(column: pd.Series) -> pd.Series:
    """Return `column` with its text escaped, and without negative zeros."""
    if column.dtype.kind == "f":
        return column + 0.0
    if column.dtype.kind == "O":
        texts = [cell for cell in column.unique().tolist() if isinstance(cell, str)]
        if any(_escape_text(text) != text for text in texts):
            return column.astype(object).map(lambda cell: _escape_text(cell) if isinstance(cell, str) else cell)
    return column


def _escape_text(text: str) -> str:
    # The csv module may not quote a lone carriage return, which would then end the row.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) and not is_numeric_text(text) else text
