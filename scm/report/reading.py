"""The terminal table of how human data were read."""

import pandas as pd

from scm.report.terminal import print_table


def print_reading(reading: pd.DataFrame | None, source: str = "the data") -> None:
    """Print `reading`, unless the command read no human data."""
    if reading is not None and not reading.empty:
        print_table(reading, f"How {source} were read")
