"""Format a table's values for the terminal and for HTML."""

from collections.abc import Mapping

import pandas as pd

Formats = Mapping[str, str]  # a format spec, such as ".3f", by column; the default for floats is ".1f"


def format_rows(frame: pd.DataFrame, formats: Formats | None = None) -> list[list[str]]:
    """Return the cells of `frame` as text, row by row. Missing values are empty, and Booleans are yes or no."""
    specs = [(formats or {}).get(name, ".1f") for name in frame.columns]
    return [list(map(_format_value, row, specs)) for row in frame.itertuples(index=False)]


def find_numeric_columns(frame: pd.DataFrame) -> list[bool]:
    """Return whether each column of `frame` holds numbers, and so is right-aligned."""
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def _format_value(value: object, spec: str) -> str:
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    return format(value, spec) if pd.api.types.is_float(value) else str(value)
