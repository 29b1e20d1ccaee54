"""The contrasts of an experiment, and how each variance component enters their standard errors."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scm.errors import InputError, format_list
from scm.experiment.design import Design
from scm.experiment.priming import CellAnalysis
from scm.models.prediction import Prediction
from scm.stats.variance_components import encode_levels

ALL_GROUPS = "all"
MAX_GROUPS = 12
MAX_CONTRASTS = 2_000


@dataclass(frozen=True, eq=False)
class Layout:
    """The analysed trials, and the fraction of participants presented with each."""

    trials: pd.DataFrame  # target, condition, soa, lexicality, group; indexed as in the design
    controls: dict[str, str]
    is_counterbalanced: bool
    is_primed: bool

    @cached_property
    def target_codes(self) -> np.ndarray:
        return pd.factorize(self.trials["target"])[0]

    @cached_property
    def item_cell_codes(self) -> np.ndarray:
        labels = (pd.factorize(self.trials[name])[0] for name in ("condition", "soa", "group"))
        return encode_levels(self.target_codes, *labels)

    @cached_property
    def exposure(self) -> np.ndarray:
        """The proportion of participants who see each trial: 1 / k for a target in k cells of a Latin square."""
        row_counts = np.bincount(self.target_codes)[self.target_codes]
        return 1 / row_counts if self.is_counterbalanced else np.ones(len(self.trials))

    @property
    def item_count(self) -> int:
        return int(self.target_codes.max()) + 1

    @property
    def list_count(self) -> int:
        return round(1 / self.exposure.min())

    @property
    def groups(self) -> list[str]:
        return self.trials["group"].unique().tolist()

    @property
    def lexicality(self) -> str:
        return self.trials["lexicality"].iloc[0]

    def compute_mean_weights(self, mask: ArrayLike) -> np.ndarray:
        """Return each trial's weight in the mean over the trials of `mask`."""
        return self.exposure * np.asarray(mask) / self.exposure[np.asarray(mask)].sum()


@dataclass(frozen=True, eq=False)
class Contrast:
    """A weighted sum of mean times: control minus condition, or the difference of two such effects."""

    test: str  # priming, priming_difference; unprimed: condition, condition_difference, time_difference
    condition: str
    control: str
    group: str
    soa: int
    layout: Layout
    weights: np.ndarray  # by trial; they sum to 0
    prediction: float  # in the unit of the outcomes
    group_weights: dict[str, float]  # the effect as a weighted sum of per-group values

    @property
    def labels(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("condition", "control", "test", "group", "soa")}

    @property
    def compares_groups(self) -> bool:
        return self.test.endswith("_difference")

    @cached_property
    def _item_terms(self) -> tuple[float, float, int, int]:
        """The coefficients of item intercepts and slopes, the item count, and the number of separate item sets."""
        is_used = self.weights != 0
        weights, targets = self.weights[is_used], encode_levels(self.layout.target_codes[is_used])
        cells = encode_levels(self.layout.item_cell_codes[is_used])
        item_weights, cell_weights = np.bincount(targets, weights), np.bincount(cells, weights)
        cell_counts = np.bincount(targets[np.unique(cells, return_index=True)[1]])
        slope = (np.square(cell_weights).sum() - (item_weights**2 / cell_counts).sum()) / 2
        set_count = (1 + self.compares_groups) * (1 + (cell_counts.mean() < 1.5 and self.test != "time_difference"))
        return np.square(item_weights).sum(), max(slope, 0.0), len(item_weights), set_count

    def compute_item_df(self, items: ArrayLike) -> np.ndarray:
        *_, item_count, set_count = self._item_terms
        return np.asarray(items) * item_count / self.layout.item_count - set_count

    def compute_coefficients(
        self, participants: ArrayLike, items: ArrayLike, lost_fraction: float
    ) -> dict[str, np.ndarray]:
        """Return the coefficient of each variance component in the squared standard error."""
        participants, scale = np.broadcast_arrays(participants, np.asarray(items) / self.layout.item_count)
        intercept, slope, *_ = self._item_terms
        return {
            "residual": (self.weights**2 / self.layout.exposure).sum() / (participants * scale * (1 - lost_fraction)),
            "item": intercept / scale,
            "item_slope": slope / scale,
            "participant_slope": self.layout.is_primed / participants,
            "participant_group_slope": (not self.layout.is_primed) / participants,
        }


def build_layout(design: Design, lexicality: str | None, is_counterbalanced: bool, source: object) -> Layout:
    """Build the layout for `lexicality` (default: word). In the same-different task, only `same` trials are used."""
    trials = design.trials
    if design.task.has_reference:
        trials = trials[design.task.is_yes_correct(trials)]
    lexicality = lexicality or ("word" if (trials["lexicality"] == "word").any() else "nonword")
    trials = trials[trials["lexicality"] == lexicality]
    if trials.empty:
        scope = "`same` trials" if design.task.has_reference else "trials"
        raise InputError(f"{source}: the experiment has no {scope} with lexicality '{lexicality}'.")
    columns = [name for name in design.by if name not in ("target", "trial_type")]
    if not design.spec.by and "group" in trials and trials.groupby("target")["group"].nunique().max() == 1:
        columns = ["group"] * (trials["group"].nunique() <= MAX_GROUPS)
    is_primed = bool((trials["prime"] != "").any())
    if not (columns or is_primed or design.controls):
        columns = ["condition"]
    groups = pd.Series([", ".join(map(str, row)) for row in trials[columns].to_numpy()], trials.index)
    if groups.nunique() > MAX_GROUPS:
        raise InputError(
            f"{source}: by: {format_list(columns)} gives {groups.nunique()} groups; the limit is {MAX_GROUPS}."
        )
    labels = trials[["target", "condition", "soa", "lexicality"]]
    labels = labels.assign(group=groups if groups.nunique() > 1 else ALL_GROUPS)
    return Layout(labels, design.controls, is_counterbalanced, is_primed)


def find_contrasts(layout: Layout, outcomes: Prediction, source: object) -> list[Contrast]:
    """Return condition-control contrasts (pooled, per group, per group pair), and group contrasts if unprimed."""
    analyses = [CellAnalysis(layout.trials, layout.controls, by) for by in [[], ["group"]][: len(layout.groups)]]
    tables = [analysis.compute_priming(outcomes) for analysis in analyses]
    if (len(tables[0]) * (1 + len(layout.groups) * (len(layout.groups) + 1) // 2)) > MAX_CONTRASTS:
        raise InputError(f"{source}: the conditions, groups and SOAs give more than {MAX_CONTRASTS:,} contrasts.")
    pooled, *by_group = ([_build_contrast(layout, row) for row in table.to_dict("records")] for table in tables)
    contrasts = []
    for contrast in pooled:
        key = (contrast.condition, contrast.soa)
        group_contrasts = [part for table in by_group for part in table if (part.condition, part.soa) == key]
        # A condition that occurs in one group only has no separate pooled effect.
        contrasts += [contrast] * (len(group_contrasts) != 1) + group_contrasts + list(_subtract_pairs(group_contrasts))
    if len(layout.groups) > 1 and not layout.is_primed:
        contrasts += _compare_group_means(layout, outcomes)
    if not contrasts:
        raise InputError(
            f"{source}: the experiment has no contrast among its {layout.lexicality} targets. Name a `control` among "
            f"the conditions ({format_list(layout.trials['condition'].unique())}), or groups to compare with `by`."
        )
    return contrasts


def _build_contrast(layout: Layout, row: dict[str, Any]) -> Contrast:
    """Build the contrast for a `row` of the priming table."""
    trials = layout.trials
    in_scope = trials["group"] == row.get("group", trials["group"])
    in_condition = in_scope & (trials["condition"] == row["condition"]) & (trials["soa"] == row["soa"])
    in_control = in_scope & (trials["condition"] == row["control"])
    in_control &= trials["soa"] == (row["soa"] if (trials["soa"][in_control] == row["soa"]).any() else 0)
    if row["items"] == "same":
        is_paired = trials["target"].isin(set(trials["target"][in_condition]) & set(trials["target"][in_control]))
        in_condition, in_control = in_condition & is_paired, in_control & is_paired
    condition_weights = layout.compute_mean_weights(in_condition)
    group_weights = pd.Series(condition_weights, trials["group"])[condition_weights > 0].groupby(level=0).sum()
    return Contrast(
        "priming" if layout.is_primed else "condition",
        *(row["condition"], row["control"], row.get("group", ALL_GROUPS), row["soa"], layout),
        layout.compute_mean_weights(in_control) - condition_weights,
        row["effect"],
        group_weights.to_dict(),
    )


def _subtract_pairs(contrasts: list[Contrast]) -> Iterator[Contrast]:
    for first, second in combinations(contrasts, 2):
        yield replace(
            first,
            test=f"{first.test}_difference",
            group=f"{first.group} - {second.group}",
            weights=first.weights - second.weights,
            prediction=first.prediction - second.prediction,
            group_weights={first.group: 1.0, second.group: -1.0},
        )


def _compare_group_means(layout: Layout, outcomes: Prediction) -> Iterator[Contrast]:
    latencies = pd.Series(outcomes.correct_latency).groupby(layout.trials["group"].to_numpy()).mean()
    for first, second in combinations(layout.groups, 2):
        weights = np.subtract(
            *(layout.compute_mean_weights(layout.trials["group"] == name) for name in (first, second))
        )
        prediction, group_weights = latencies[first] - latencies[second], {first: 1.0, second: -1.0}
        yield Contrast(
            "time_difference", second, first, f"{first} - {second}", 0, layout, weights, prediction, group_weights
        )
