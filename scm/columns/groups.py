"""The check that a column of groups describes the stimuli, and is not a counterbalancing list."""

import numpy as np
import pandas as pd

from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError
from scm.io.tables import Table
from scm.remedies import format_column_setting

_MIN_CROSSING_FRACTION = 0.2  # of targets; lists may also have fillers of their own


def find_group_column(table: Table, roles: Roles, trials: pd.DataFrame, sessions: np.ndarray | None) -> str | None:
    """Return the column of stimulus groups, or None. One that assigns participants to lists is rejected.

    Parameters
    ----------
    trials
        The `target` and any `condition` of each row of `table`.
    sessions
        An index of the participant of each row, or None for means.
    """
    column = roles.find_column(table, "group")
    if column is None or "target" not in trials:
        return column
    rows = trials.filter(["target", "condition"]).assign(group=table.frame[column].str.casefold().to_numpy())
    group_counts = rows.groupby("target")["group"].nunique()
    if (group_counts > 1).mean() < _MIN_CROSSING_FRACTION:
        return column
    rotates_conditions = "condition" in rows and _rotates_conditions(rows)
    if roles.is_named("group"):
        if rotates_conditions:
            raise InputError(
                f"{table.source}: '{column}' is a counterbalancing list: each of its levels has a target in one "
                "condition only, so an effect within a level would compare different targets. "
                f"Give {format_column_setting('group', ABSENT)}."
            )
        return column
    is_participant_property = sessions is not None and rows["group"].groupby(sessions).nunique().max() == 1
    if rotates_conditions or is_participant_property:
        content = "counterbalancing lists" if rotates_conditions else "groups of participants"
        roles.reject_column("group", column, f"holds {content}, which are pooled")
        return None
    return column


def _rotates_conditions(rows: pd.DataFrame) -> bool:
    """Whether targets have several conditions, but a single one within each group, as in a Latin square."""
    has_several_conditions = (rows.groupby("target")["condition"].nunique() > 1).any()
    return bool(has_several_conditions and rows.groupby(["group", "target"])["condition"].nunique().max() == 1)
