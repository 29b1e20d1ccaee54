"""Terminal output of `scm power`."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from scm.models.effect_errors import INTERVAL_LEVEL
from scm.models.reliability import INTERVAL_COLUMNS, PREDICTION_HIGH, PREDICTION_LOW, PRIME_KIND, UNTESTED
from scm.planning.power.analysis import PowerAnalysis
from scm.planning.power.contrasts import ALL_GROUPS
from scm.planning.power.spec import MAX_PARTICIPANTS
from scm.report.terminal import print_message, print_table

_FORMATS = dict.fromkeys(("power", "ci_low", "ci_high", "power_reduced"), ".0%")
_LABEL_COLUMNS = ["condition", "control", "test", "group", "soa"]


class ContrastRows(NamedTuple):
    """The rows of one contrast in a table of a power analysis."""

    description: str
    rows: pd.DataFrame


def split_contrasts(table: pd.DataFrame) -> list[ContrastRows]:
    """Split `table` by contrast, and describe each by the labels that distinguish it."""
    has_several_soas = table["soa"].nunique() > 1
    contrasts = []
    for (condition, control, test, group, soa), rows in table.groupby(_LABEL_COLUMNS, sort=False):
        parts = []
        if test != "time_difference":
            parts.append(f"{condition} vs {control}")
        if group != ALL_GROUPS:
            parts.append(group)
        if has_several_soas:
            parts.append(f"SOA {soa}")
        contrasts.append(ContrastRows(", ".join(parts), rows))
    return contrasts


def print_power_analysis(analysis: PowerAnalysis, out: Path) -> None:
    """Print the power grid, the standard deviations behind it, and each contrast's smallest sufficient design."""
    settings = analysis.settings
    table = analysis.power
    constant_columns = [name for name in ("test", "group", "soa") if table[name].nunique() == 1]
    if not table[UNTESTED].any():
        constant_columns.append(UNTESTED)
    title = f"Power at alpha = {settings['alpha']:g}, two-sided ({settings['lexicality']} targets)"
    hidden_columns = [*constant_columns, "se", PRIME_KIND, *INTERVAL_COLUMNS]  # the interval is printed per contrast
    print_table(table.drop(columns=hidden_columns, errors="ignore"), title, _FORMATS)
    if analysis.cleaning is not None:
        print_table(analysis.cleaning, "The pilot's trials")
    if analysis.effects is not None and not analysis.effects.empty:
        print_table(analysis.effects.drop(columns=["measure", "se"]), "People's priming in the pilot (ms)")
    if analysis.variance_cleaning is not None:
        print_table(analysis.variance_cleaning, "The pilot's trials for the standard deviations")
    print_table(analysis.variance, "Standard deviations (ms), whose uncertainty gives ci_low and ci_high")
    origin = f"predicted by {settings['predicted_by']}" if settings["predicted_by"] else "as given"
    print_message(
        f"Effects are in ms, {origin}. Lists: {settings['lists']}. Lost trials: {settings['lost_trials']:.1%}."
    )
    if PREDICTION_LOW in table and table[PREDICTION_LOW].notna().any():
        print_message("A prediction interval is for people's effect, from the model's error on held-out studies.")
    if settings["group_difference"] is not None:
        print_message("Differences between groups are tested at group_difference, whatever the groups' own effects.")
    if settings["effect_error"] is not None:
        print_message(f"effect_reduced is {settings['effect_error']:.3g} ms nearer to 0 (effect_error).")
    print_message(f"Smallest design with {100 * settings['target_power']:g}% power:")
    for description, rows in split_contrasts(analysis.sample_size):
        print_message(f"  {description} ({format_effect(rows.iloc[0])}): {_format_smallest_design(rows)}")
    if note := settings["experiment"]["note"]:
        print_message(note)
    print_message(f"Results are in {out}")


def format_effect(row: pd.Series) -> str:
    """Return the effect in a `row` of a power analysis, with its prediction interval if it has one."""
    effect = f"{row['effect']:.1f} ms"
    if pd.isna(row.get(PREDICTION_LOW)):
        return effect
    limits = f"{row[PREDICTION_LOW]:z.0f} to {row[PREDICTION_HIGH]:z.0f}"
    return f"{effect}, {INTERVAL_LEVEL:.0%} prediction interval {limits}"


def _format_smallest_design(rows: pd.DataFrame) -> str:
    if rows["effect"].iloc[0] == 0 and rows["test"].iloc[0].endswith("_difference"):
        return "the groups' effects are equal. To plan for a difference, set `group_difference`"
    if not rows["smallest"].any():
        return f"none with up to {MAX_PARTICIPANTS:,} participants and {rows['items'].max():,} items"
    row = rows[rows["smallest"]].iloc[0]
    design = f"{row['participants']:,} participants and {row['items']:,} items{_format_interval(row)}"
    if "effect_reduced" not in row:
        return design
    reduced = (
        "out of reach" if pd.isna(row["participants_reduced"]) else f"{row['participants_reduced']:,} participants"
    )
    return f"{design}; at {row['effect_reduced']:.1f} ms, {reduced}"


def _format_interval(row: pd.Series) -> str:
    low = row["participants_low"]
    high = row["participants_high"]
    if pd.isna(high):
        return f" (95% interval {low:,} to over {MAX_PARTICIPANTS:,} participants)"
    return "" if low == high else f" (95% interval {low:,} to {high:,} participants)"
