"""Terminal output of `scm match`."""

from pathlib import Path

import pandas as pd

from scm.report.terminal import print_message, print_table


def print_pairs(table: pd.DataFrame, output_path: Path | None) -> None:
    """Print the match values of many pairs, or only where they were saved."""
    if output_path:
        print_message(f"The {len(table):,} pairs are in {output_path}")
    else:
        print_table(table, formats=dict.fromkeys(table.columns, ".2f"))


def print_pair(table: pd.DataFrame, letters: pd.DataFrame, phase: int | None) -> None:
    """Print one pair's match under each scheme, and how spatial coding aligns its `letters` at the offset `phase`."""
    values = table.drop(columns=["prime", "target"]).iloc[0]
    title = f"{table['prime'].iloc[0]} against {table['target'].iloc[0]}"
    print_table(pd.DataFrame({"scheme": values.index, "match": values.to_numpy()}), title, {"match": ".2f"})
    if phase is None:
        print_message("They have no letter in common.")
    else:
        print_table(letters, f"Spatial coding: the letters meet at offset {phase}", {"signal": ".2f"})
