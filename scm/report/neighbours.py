"""Terminal output of `scm neighbours`."""

from pathlib import Path

import pandas as pd

from scm.report.terminal import print_message, print_table

_WORD_LIST_COLUMNS = (
    "substitution",
    "higher_frequency",
    "transposition",
    "addition",
    "deletion",
    "best_matches",
    "shared_competitors",
)
_SPLIT_COLUMNS = ("split", "prime_split")


def print_neighbours(table: pd.DataFrame, print_word_lists: bool, output_path: Path | None) -> None:
    """Print each string's neighbourhood statistics and, if `print_word_lists`, the neighbours themselves."""
    list_columns = [name for name in _WORD_LIST_COLUMNS if name in table]
    split_columns = [name for name in _SPLIT_COLUMNS if name in table and f"{name}_kind" in table]
    hidden_columns = [f"{name}_{suffix}" for name in split_columns for suffix in ("kind", "productivity")]
    if print_word_lists:
        hidden_columns += split_columns
    if print_word_lists or not output_path:
        print_table(table.drop(columns=[*list_columns, *hidden_columns]), formats={"zipf": ".2f", "old20": ".2f"})
    if print_word_lists:
        for _, row in table.iterrows():
            print_message(row["target"])
            for name in split_columns:
                if row[name]:
                    label = name.replace("_", " ") + ":"
                    details = f"{row[f'{name}_kind']}, productivity {row[f'{name}_productivity']:.2f}"
                    print_message(f"  {label:<20}{row[name]} ({details})")
            for name in list_columns:
                if row[name]:
                    label = name.replace("_", " ") + ":"
                    print_message(f"  {label:<20}{row[name]}")
    if output_path:
        print_message(f"The {len(table):,} rows are in {output_path}")
    elif not print_word_lists:
        print_message("Add --out FILE for the neighbours themselves.")
