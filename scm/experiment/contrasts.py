"""Contrasts of a condition with its control, for a model's trials and for people's alike.

A cell is a condition within a stratum and an SOA. A stratum is a lexicality, and a group if the study has groups.
"""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.errors import format_list

log = logging.getLogger(__name__)


class Contrast(NamedTuple):
    """A cell and its control's cell, with the targets on which the two are compared."""

    cell: int
    control_cell: int
    target_indices: np.ndarray  # into the cell's targets
    control_target_indices: np.ndarray  # into the control cell's targets; in the same order if `is_paired`
    is_paired: bool  # otherwise the contrast is between items

    @property
    def items_label(self) -> str:
        """The value of the output column `items`."""
        return "same" if self.is_paired else "different"


def find_contrasts(cells: pd.DataFrame, controls: pd.Series, targets: Sequence[np.ndarray]) -> list[Contrast]:
    """Pair each cell with its control at the same SOA, or else with its unprimed control.

    A warning is logged for a missing control, for targets without a control trial, and for contrasts between items.

    Parameters
    ----------
    cells
        A row for each cell: the columns of its stratum, then `soa`, then `condition`.
    controls
        The name of each cell's control condition; empty or NaN if it has none.
    targets
        Each cell's distinct targets, as integer codes.
    """
    cell_indices = {labels: index for index, labels in enumerate(cells.itertuples(index=False, name=None))}
    contrasts = []
    missing_controls = []
    unmatched_targets = []
    for (labels, cell), control in zip(cell_indices.items(), controls, strict=True):
        if pd.isna(control) or not control:
            continue
        *stratum, soa, condition = labels
        unprimed_control_cell = cell_indices.get((*stratum, 0, control))
        control_cell = cell_indices.get((*stratum, soa, control), unprimed_control_cell)
        if control_cell is None:
            missing_controls.append(f"{condition} ({format_list([*filter(None, map(str, stratum)), f'SOA {soa}'])})")
            continue
        contrast = _match_targets(cell, control_cell, targets)
        contrasts.append(contrast)
        if unmatched_count := len(targets[cell]) - len(contrast.target_indices):
            unmatched_targets.append(f"{unmatched_count} of {condition}")

    if unmatched_targets:
        log.warning("Effects leave out the targets that have no control trial: %s.", format_list(unmatched_targets, 5))
    if missing_controls:
        log.warning("No effect can be given for %s: its control has no such trials.", format_list(missing_controls, 3))
    if not all(contrast.is_paired for contrast in contrasts):
        log.warning("Where a condition and its control have mostly other targets, the effect is between items.")
    return contrasts


def _match_targets(cell: int, control_cell: int, targets: Sequence[np.ndarray]) -> Contrast:
    """Pair the targets of two cells, if at least half of the smaller cell's targets are shared."""
    target_count = len(targets[cell])
    control_target_count = len(targets[control_cell])
    shared_targets, indices, control_indices = np.intersect1d(
        targets[cell], targets[control_cell], assume_unique=True, return_indices=True
    )
    if 2 * len(shared_targets) >= min(target_count, control_target_count):
        return Contrast(cell, control_cell, indices, control_indices, is_paired=True)
    return Contrast(cell, control_cell, np.arange(target_count), np.arange(control_target_count), is_paired=False)
