"""The choice of each observed condition's control.

Assumptions are appended to `notes`, which are included in every output.
"""

from collections.abc import Mapping

import pandas as pd

from scm.columns.controls import ControlSetting, find_named_controls, find_unrelated_controls, parse_controls
from scm.errors import format_list
from scm.remedies import format_setting


def select_controls(
    rows: pd.DataFrame, setting: ControlSetting | None, source: str, notes: list[str]
) -> dict[str, str]:
    """Map each condition to its control: by `setting`, by the conditions' names, or by the least similar primes."""
    if setting is not None:
        return parse_controls(setting, rows, source)
    if rows["condition"].nunique() < 2:
        return {}
    controls = find_named_controls(rows, source)
    unpaired_rows = rows[~rows["condition"].isin([*controls, *controls.values()])]
    if (unpaired_rows["prime"] == "").all():
        return controls
    if unrelated_controls := find_unrelated_controls(unpaired_rows, source):
        controls |= unrelated_controls
        names = format_list(map(repr, dict.fromkeys(unrelated_controls.values())))
        notes.append(
            f"The control is {names}, whose primes share the fewest letters; set it with {format_setting('control')}."
        )
    elif controls:
        notes.append(f"These conditions have no control: {format_list(unpaired_rows['condition'].unique())}.")
    else:
        notes.append(
            f"No condition has unrelated primes. For priming effects, give {format_setting('control', 'NAME')}."
        )
    return controls


def select_experiment_controls(controls: Mapping[str, str], rows: pd.DataFrame) -> dict[str, str]:
    """Select the pairs of an experiment's `controls` that `rows` have, in the spelling of `rows`."""
    spellings = {name.casefold(): name for name in rows["condition"].unique()}
    return {
        spellings[condition.casefold()]: spellings[control.casefold()]
        for condition, control in controls.items()
        if condition.casefold() in spellings and control.casefold() in spellings
    }
