"""The contrasts of an experiment, and how each variance component enters their standard errors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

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

_MIN_PAIRED_CELL_COUNT = 1.5  # with fewer cells per target on average, condition and control have separate targets


@dataclass(frozen=True, eq=False)
class Layout:
    """The analysed trials, and the fraction of participants presented with each."""

    trials: pd.DataFrame  # target, condition, soa, lexicality, group; indexed as in the design
    controls: dict[str, str]
    is_counterbalanced: bool
    is_primed: bool

    @cached_property
    def target_codes(self) -> np.ndarray:
        """An integer code for each trial's target."""
        return pd.factorize(self.trials["target"])[0]

    @cached_property
    def item_cell_codes(self) -> np.ndarray:
        """An integer code for each trial's combination of target, condition, SOA and group."""
        labels = (pd.factorize(self.trials[name])[0] for name in ("condition", "soa", "group"))
        return encode_levels(self.target_codes, *labels)

    @cached_property
    def exposure(self) -> np.ndarray:
        """The proportion of participants who see each trial: 1 / k for a target in k cells of a Latin square."""
        row_counts = np.bincount(self.target_codes)[self.target_codes]
        return 1 / row_counts if self.is_counterbalanced else np.ones(len(self.trials))

    @property
    def item_count(self) -> int:
        """The number of distinct targets."""
        return int(self.target_codes.max()) + 1

    @property
    def list_count(self) -> int:
        """The number of lists in the Latin square, or 1 without counterbalancing."""
        return round(1 / self.exposure.min())

    @property
    def groups(self) -> list[str]:
        """The names of the groups of targets, in order of first appearance."""
        return self.trials["group"].unique().tolist()

    @property
    def lexicality(self) -> str:
        """The lexicality of every analysed target: word or nonword."""
        return self.trials["lexicality"].iloc[0]

    def compute_mean_weights(self, mask: ArrayLike) -> np.ndarray:
        """Return each trial's weight in the mean over the trials of `mask`."""
        return self.exposure * np.asarray(mask) / self.exposure[np.asarray(mask)].sum()


class _ItemTerms(NamedTuple):
    """How the sampling of the experiment's own targets enters a contrast's variance and degrees of freedom."""

    intercept_coefficient: float
    slope_coefficient: float
    item_count: int  # of the targets in the contrast
    set_count: int  # of the separate sets of targets, each of which costs a degree of freedom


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
    def labels(self) -> dict[str, str | int]:
        """The columns that identify the contrast in a table."""
        return {name: getattr(self, name) for name in ("condition", "control", "test", "group", "soa")}

    @property
    def compares_groups(self) -> bool:
        """Whether the contrast is a difference between two groups of targets."""
        return self.test.endswith("_difference")

    @cached_property
    def _item_terms(self) -> _ItemTerms:
        """The items' part of the variance, for target i with the weight w_ic in each of its k_i cells c.

        With W_i = sum_c w_ic, the intercepts' coefficient is sum_i W_i^2, and the slopes' is
        sum_i (sum_c w_ic^2 - W_i^2 / k_i) / 2. A slope's variance is that of a difference of two cells, hence the 2.
        """
        is_used = self.weights != 0
        weights = self.weights[is_used]
        targets = encode_levels(self.layout.target_codes[is_used])
        cells = encode_levels(self.layout.item_cell_codes[is_used])
        item_weights = np.bincount(targets, weights)
        cell_weights = np.bincount(cells, weights)
        _, first_trial_of_cell = np.unique(cells, return_index=True)
        cell_counts = np.bincount(targets[first_trial_of_cell])
        slope_coefficient = (np.square(cell_weights).sum() - (item_weights**2 / cell_counts).sum()) / 2
        has_separate_controls = cell_counts.mean() < _MIN_PAIRED_CELL_COUNT and self.test != "time_difference"
        sets_per_group = 2 if has_separate_controls else 1
        group_count = 2 if self.compares_groups else 1
        return _ItemTerms(
            intercept_coefficient=np.square(item_weights).sum(),
            slope_coefficient=max(slope_coefficient, 0.0),
            item_count=len(item_weights),
            set_count=group_count * sets_per_group,
        )

    def compute_item_df(self, items: ArrayLike) -> np.ndarray:
        """Return the items' degrees of freedom in a study of `items` targets: those in the contrast, minus its sets."""
        terms = self._item_terms
        return np.asarray(items) * terms.item_count / self.layout.item_count - terms.set_count

    def compute_coefficients(
        self, participants: ArrayLike, items: ArrayLike, lost_fraction: float
    ) -> dict[str, np.ndarray]:
        """Return each variance component's coefficient in SE^2 = sum(coefficient * variance).

        The residual's is sum(weight^2 / exposure) / (participants * item_scale * (1 - lost_fraction)), where
        item_scale is `items` divided by the experiment's own number of targets.
        """
        participants, item_scale = np.broadcast_arrays(participants, np.asarray(items) / self.layout.item_count)
        squared_weight_sum = (self.weights**2 / self.layout.exposure).sum()
        participant_coefficient = 1 / participants
        zeros = np.zeros_like(participant_coefficient)
        return {
            "residual": squared_weight_sum / (participants * item_scale * (1 - lost_fraction)),
            "item": self._item_terms.intercept_coefficient / item_scale,
            "item_slope": self._item_terms.slope_coefficient / item_scale,
            "participant_slope": participant_coefficient if self.layout.is_primed else zeros,
            "participant_group_slope": zeros if self.layout.is_primed else participant_coefficient,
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
        columns = ["group"] if trials["group"].nunique() <= MAX_GROUPS else []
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
    group_count = len(layout.groups)
    pooled_effects = CellAnalysis(layout.trials, layout.controls, []).compute_priming(outcomes)
    max_contrasts_per_effect = 1 + group_count + math.comb(group_count, 2)
    if len(pooled_effects) * max_contrasts_per_effect > MAX_CONTRASTS:
        raise InputError(f"{source}: the conditions, groups and SOAs give more than {MAX_CONTRASTS:,} contrasts.")
    all_group_contrasts = []
    if group_count > 1:
        group_effects = CellAnalysis(layout.trials, layout.controls, ["group"]).compute_priming(outcomes)
        all_group_contrasts = [_build_contrast(layout, row) for _, row in group_effects.iterrows()]
    contrasts = []
    for _, row in pooled_effects.iterrows():
        pooled = _build_contrast(layout, row)
        group_contrasts = [
            contrast
            for contrast in all_group_contrasts
            if contrast.condition == pooled.condition and contrast.soa == pooled.soa
        ]
        if len(group_contrasts) != 1:  # a condition that occurs in one group only has no separate pooled effect
            contrasts.append(pooled)
        contrasts += group_contrasts
        contrasts += _subtract_pairs(group_contrasts)
    if len(layout.groups) > 1 and not layout.is_primed:
        contrasts += _compare_group_means(layout, outcomes)
    if not contrasts:
        raise InputError(
            f"{source}: the experiment has no contrast among its {layout.lexicality} targets. Name a `control` among "
            f"the conditions ({format_list(layout.trials['condition'].unique())}), or groups to compare with `by`."
        )
    return contrasts


def _build_contrast(layout: Layout, row: pd.Series) -> Contrast:
    """Build the contrast for a `row` of the priming table."""
    trials = layout.trials
    in_scope = trials["group"] == row["group"] if "group" in row else pd.Series(True, trials.index)
    in_condition = in_scope & (trials["condition"] == row["condition"]) & (trials["soa"] == row["soa"])
    in_control = in_scope & (trials["condition"] == row["control"])
    has_control_at_soa = (trials["soa"][in_control] == row["soa"]).any()
    control_soa = row["soa"] if has_control_at_soa else 0  # an unprimed control serves every SOA
    in_control &= trials["soa"] == control_soa
    if row["items"] == "same":
        paired_targets = set(trials["target"][in_condition]) & set(trials["target"][in_control])
        is_paired = trials["target"].isin(paired_targets)
        in_condition &= is_paired
        in_control &= is_paired
    condition_weights = layout.compute_mean_weights(in_condition)
    group_weights = pd.Series(condition_weights, trials["group"])[condition_weights > 0].groupby(level=0).sum()
    return Contrast(
        test="priming" if layout.is_primed else "condition",
        condition=row["condition"],
        control=row["control"],
        group=row.get("group", ALL_GROUPS),
        soa=row["soa"],
        layout=layout,
        weights=layout.compute_mean_weights(in_control) - condition_weights,
        prediction=row["effect"],
        group_weights=group_weights.to_dict(),
    )


def _subtract_pairs(contrasts: list[Contrast]) -> Iterator[Contrast]:
    """Yield the difference between each two groups' `contrasts`."""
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
    """Yield the difference between each two groups' mean times."""
    latencies = pd.Series(outcomes.correct_latency).groupby(layout.trials["group"].to_numpy()).mean()
    for first, second in combinations(layout.groups, 2):
        first_weights = layout.compute_mean_weights(layout.trials["group"] == first)
        second_weights = layout.compute_mean_weights(layout.trials["group"] == second)
        yield Contrast(
            test="time_difference",
            condition=second,
            control=first,
            group=f"{first} - {second}",
            soa=0,
            layout=layout,
            weights=first_weights - second_weights,
            prediction=latencies[first] - latencies[second],
            group_weights={first: 1.0, second: -1.0},
        )
