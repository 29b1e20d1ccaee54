"""Terminal output of `scm pseudowords`."""

from pathlib import Path

import pandas as pd

from scm.report.terminal import print_message, print_table


def print_pseudowords(table: pd.DataFrame, output_path: Path | None) -> None:
    """Print the pseudowords, and compare their mean neighbourhood with that of their source words."""
    measures = ["old20", "source_old20", "n", "source_n"]
    columns = ["source", "pseudoword", *measures]
    print_table(table[columns], formats={"old20": ".2f", "source_old20": ".2f"})
    generated = table[table["pseudoword"] != ""]
    if len(generated) > 1:
        means = generated[measures].astype(float).mean()
        print_message(
            f"Mean OLD20 is {means['old20']:.2f} (sources {means['source_old20']:.2f}), "
            f"and mean N is {means['n']:.1f} (sources {means['source_n']:.1f})."
        )
    print_message(f"The {len(table):,} rows are in {output_path}" if output_path else "Add --out FILE to save them.")
