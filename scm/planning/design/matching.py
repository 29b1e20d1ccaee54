"""Select a subset of each candidate pool, so that the subsets agree on the matched variables.

Item matching pairs the pools by linear assignment; both methods then select by mixed-integer programming.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp
from scipy.spatial.distance import cdist

Method = Literal["item", "distribution"]

_BLOCK_SIZE = 1000  # rows of one assignment problem, whose cost is cubic
_MAX_DISTANCE = 1.5  # in SDs; a cap stops an unmatchable candidate from displacing good pairs
_EQUIVALENT_DISTANCE = 0.1  # closer sets cost the same, so that modal values are not over-selected
_QUANTILES = (0.2, 0.5, 0.8)
_MEAN_PENALTY = 300  # per SD beyond the allowance, relative to a total cost of about 1
_SHAPE_PENALTY = 2  # per unit of difference between cumulative proportions
_MIN_SHAPE_ALLOWANCE = 0.04
_ALLOWANCE_FRACTION = 0.5  # of the tolerance, because the selected words' SD is below the pools'
_EXTRA_UNIT_COUNT = 100
_MAX_ATTEMPTS = 4
_OFFSET_GAIN = 1.5
_INFEASIBLE_DIFFERENCE = 1  # no retry above this standardised difference
_COST_JITTER = 1.1  # costs are multiplied by a random factor up to this, which breaks ties
_MIN_SD = 1e-12  # a smaller SD is rounding error
_MIN_RELAXED_VALUE = 1e-6  # the linear relaxation does not use a unit with a smaller value
_SOLVER_OPTIONS = {"mip_rel_gap": 0.3, "node_limit": 20, "presolve": False}  # a time limit is nondeterministic


class Problem(NamedTuple):
    """The candidates from which matched groups are to be selected."""

    values: np.ndarray  # candidates by matched variables
    groups: np.ndarray  # each candidate's group index; the candidates of a group are in random order
    counts: Sequence[int]  # per group
    conflicts: np.ndarray  # pairs of candidates that must not both be selected


class Selection(NamedTuple):
    """The selected candidates, and how well their groups are matched."""

    indices: list[np.ndarray]  # per group; with item matching, equal positions in the groups form a matched set
    differences: np.ndarray  # per variable, the largest standardised difference between two groups


class _Units(NamedTuple):
    """What the solver's binary variables select: matched sets, or single candidates."""

    members: np.ndarray  # a row of candidate indices per unit
    distances: np.ndarray  # per unit, the mean distance in SDs from its anchor candidate to its other members


class _Constraint(NamedTuple):
    """lower <= matrix @ x <= upper, for the selection vector x."""

    matrix: sparse.csr_array
    lower: int | Sequence[int]
    upper: int | Sequence[int]


def compute_standardized_differences(samples: Sequence[np.ndarray]) -> np.ndarray:
    """Return, per variable, the largest absolute Cohen's d between any two samples (rows are items).

    d = |mean_1 - mean_2| / sqrt((SS_1 + SS_2) / (n_1 + n_2 - 2)), where SS is a sample's sum of squared deviations.
    """
    max_differences = np.zeros(samples[0].shape[1])
    for first, second in combinations(samples, 2):
        sum_of_squares = len(first) * first.var(axis=0) + len(second) * second.var(axis=0)
        pooled_sd = np.sqrt(sum_of_squares / max(len(first) + len(second) - 2, 1))
        difference = np.abs(first.mean(axis=0) - second.mean(axis=0)).round(12)
        with np.errstate(divide="ignore", invalid="ignore"):
            max_differences = np.maximum(max_differences, np.where(difference == 0, 0, difference / pooled_sd))
    return max_differences


def compute_z_scores(values: np.ndarray) -> np.ndarray:
    """Return (value - mean) / SD for each column of `values`. A constant column gives zeros."""
    return (values - values.mean(axis=0)) / _compute_scales(values)


def _compute_scales(values: np.ndarray) -> np.ndarray:
    """Return each column's SD, or 1 for a constant column."""
    sd = values.std(axis=0)
    return np.where(sd > _MIN_SD, sd, 1)


def select_matched(problem: Problem, method: Method, tolerance: float, rng: np.random.Generator) -> Selection | None:
    """Select each group's candidates so that the groups' standardised differences are below `tolerance`.

    The closest selection is returned even if it exceeds `tolerance`. Return None if the conflicts allow none.
    """
    scores = compute_z_scores(problem.values)
    group_count = len(problem.counts)
    variable_count = scores.shape[1]
    features = scores if method == "item" else _append_quantile_indicators(scores)
    offsets = np.zeros((group_count, variable_count))
    sd_ratios = np.ones(variable_count)  # the selected candidates' SD, relative to the pools'
    selections = []
    for _ in range(_MAX_ATTEMPTS):
        if method == "item":
            units = _assign_sets(scores + offsets[problem.groups], problem.groups, group_count)
        else:
            units = _Units(members=np.arange(len(scores))[:, None], distances=np.zeros(len(scores)))
        costs = np.maximum(units.distances, _EQUIVALENT_DISTANCE) * rng.uniform(1, _COST_JITTER, len(units.members))
        mean_allowances = _ALLOWANCE_FRACTION * tolerance * sd_ratios
        selected = _select_units(problem, units.members, costs, features, mean_allowances)
        if selected is None:
            break
        indices = [selected[problem.groups[selected] == group] for group in range(group_count)]
        differences = compute_standardized_differences([problem.values[group_indices] for group_indices in indices])
        selections.append(Selection(indices, differences))
        if (differences < tolerance).all() or differences.max() > _INFEASIBLE_DIFFERENCE:
            break
        # Nearest neighbours inherit part of the pools' difference; pairing on shifted scores cancels it.
        means = np.array([scores[group_indices].mean(axis=0) for group_indices in indices])
        offsets += _OFFSET_GAIN * (means - means.mean(axis=0))
        sd_ratios = np.minimum(scores[selected].std(axis=0), 1)
    return min(selections, key=lambda selection: selection.differences.max(initial=0), default=None)


def _append_quantile_indicators(scores: np.ndarray) -> np.ndarray:
    """Append the columns `score <= quantile`. Groups with equal means of these have distributions of one shape."""
    cutoffs = np.quantile(scores, _QUANTILES, axis=0)
    indicators = [scores <= cutoff for cutoff in cutoffs]
    return np.hstack([scores, *indicators])


def _select_units(
    problem: Problem, units: np.ndarray, costs: np.ndarray, features: np.ndarray, mean_allowances: np.ndarray
) -> np.ndarray | None:
    """Return the selected units' candidate indices. `features` holds z-scores, then quantile indicators."""
    unit_count, unit_size = units.shape
    unit_indices = np.arange(unit_count).repeat(unit_size)
    # incidence[candidate, unit] and memberships[group, candidate] are 1 where the candidate belongs.
    incidence = sparse.csr_array((np.ones(units.size), (units.ravel(), unit_indices)), (len(features), unit_count))
    memberships = np.eye(len(problem.counts))[problem.groups].T
    mean_weights = memberships / np.array(problem.counts)[:, None]
    differences = _build_contrasts(features, mean_weights) @ incidence

    group_sizes = sparse.csr_array(memberships @ incidence)
    conflict_sums = incidence[problem.conflicts[:, 0]] + incidence[problem.conflicts[:, 1]]
    constraints = [
        _Constraint(group_sizes, lower=problem.counts, upper=problem.counts),
        _Constraint(conflict_sums, lower=0, upper=1),
    ]

    mean_count = len(mean_allowances)
    shape_count = features.shape[1] - mean_count
    shape_allowance = max(1 / min(problem.counts), _MIN_SHAPE_ALLOWANCE)
    allowances = np.concatenate([mean_allowances, np.full(shape_count, shape_allowance)])
    penalties = np.repeat([_MEAN_PENALTY, _SHAPE_PENALTY], [mean_count, shape_count])
    selected_count = sum(problem.counts) // unit_size
    lowest_total_cost = np.sort(costs)[:selected_count].sum()
    is_selected = _solve_selection(
        costs / lowest_total_cost,
        constraints,
        differences,
        np.resize(allowances, len(differences)),  # repeated for each pair of groups
        np.resize(penalties, len(differences)),
    )
    return None if is_selected is None else units[is_selected].ravel()


def select_alternatives(
    values: np.ndarray, source_values: np.ndarray, sources: np.ndarray, groups: np.ndarray, tolerance: float
) -> np.ndarray:
    """Return a mask that selects one row per source, close to `source_values` and with matched group means."""
    sd = _compute_scales(values)
    costs = np.linalg.norm((values - source_values) / sd, axis=1) + _EQUIVALENT_DISTANCE
    incidence = sparse.csr_array((np.ones(len(sources)), (sources, np.arange(len(sources)))))
    weights = [(groups == group) / len(set(sources[groups == group])) for group in np.unique(groups)]
    differences = _build_contrasts(values / sd, weights)
    allowances = np.full(len(differences), _ALLOWANCE_FRACTION * tolerance)
    penalties = np.full(len(differences), _MEAN_PENALTY)
    source_count = incidence.shape[0]
    costs *= len(sources) / (costs.sum() * source_count)  # so that a selection costs about 1
    one_per_source = _Constraint(incidence, lower=1, upper=1)
    is_selected = _solve_selection(costs, [one_per_source], differences, allowances, penalties)
    assert is_selected is not None  # the slack makes every choice feasible
    return is_selected


def _build_contrasts(features: np.ndarray, weights: Iterable[np.ndarray]) -> np.ndarray:
    """Return a matrix that maps a selection vector to the mean difference per group pair and feature."""
    contrasts = [features.T * (first - second) for first, second in combinations(weights, 2)]
    return np.vstack([np.empty((0, len(features))), *contrasts])


def _assign_sets(scores: np.ndarray, groups: np.ndarray, group_count: int) -> _Units:
    """Form disjoint sets of one candidate per group, each around an anchor from the smallest pool."""
    pools = [np.flatnonzero(groups == group) for group in range(group_count)]
    anchors = min(pools, key=len)
    block_count = math.ceil(len(anchors) / _BLOCK_SIZE)
    sets = np.empty((len(anchors), group_count), dtype=int)
    for group, pool in enumerate(pools):
        if pool is anchors:
            sets[:, group] = anchors
            continue
        for block_index in range(block_count):
            block = slice(block_index, None, block_count)
            sets[block, group] = _assign_partners(scores, anchors[block], pool[block])
    distances = np.linalg.norm(scores[sets] - scores[anchors, None], axis=2)
    return _Units(sets, distances.sum(axis=1) / max(group_count - 1, 1))


def _assign_partners(scores: np.ndarray, anchors: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Return a different one of `candidates` for each of `anchors`, with the least total distance."""
    distances = cdist(scores[anchors], scores[candidates])
    capped_distances = np.minimum(distances, _MAX_DISTANCE + distances / 100)  # the slope keeps their order
    _, partner_positions = linear_sum_assignment(capped_distances)
    return candidates[partner_positions]


def _solve_selection(
    costs: np.ndarray,
    constraints: list[_Constraint],
    differences: np.ndarray,
    allowances: np.ndarray,
    penalties: np.ndarray,
) -> np.ndarray | None:
    """Minimise costs @ x + penalties @ slack, subject to |differences @ x| <= allowances + slack, for binary x.

    Branching is restricted to the units that the linear relaxation uses, and the lowest-cost unused units.
    """
    unit_count = len(costs)
    difference_count = len(differences)
    # The variables are x, then each difference's part within its allowance, and its two slacks:
    # differences @ x + allowed_part + positive_slack - negative_slack = 0.
    identity = sparse.eye_array(difference_count)
    zeros = np.zeros(difference_count)
    blocks = [[sparse.csr_array(differences), identity, identity, -identity]]
    row_lower = [zeros]
    row_upper = [zeros]
    for constraint in constraints:
        row_count = constraint.matrix.shape[0]
        blocks.append([constraint.matrix, None, None, None])
        row_lower.append(np.broadcast_to(constraint.lower, row_count))
        row_upper.append(np.broadcast_to(constraint.upper, row_count))
    matrix = sparse.block_array(blocks, format="csc")
    objective = np.concatenate([costs, zeros, penalties, penalties])
    lower = np.concatenate([np.zeros(unit_count), -allowances, zeros, zeros])
    upper = np.concatenate([np.ones(unit_count), allowances, np.full(2 * difference_count, np.inf)])

    def solve_columns(columns: np.ndarray, is_integer: bool) -> np.ndarray | None:
        return milp(
            objective[columns],
            constraints=LinearConstraint(matrix[:, columns], np.concatenate(row_lower), np.concatenate(row_upper)),
            integrality=(columns < unit_count) & is_integer,
            bounds=Bounds(lower[columns], upper[columns]),
            options=dict(_SOLVER_OPTIONS),
        ).x

    all_columns = np.arange(len(objective))
    relaxed = solve_columns(all_columns, is_integer=False)
    if relaxed is None:
        return None
    is_unused = (all_columns < unit_count) & (relaxed < _MIN_RELAXED_VALUE)
    unused_by_cost = all_columns[is_unused][np.argsort(objective[is_unused], kind="stable")]
    restricted_columns = np.delete(all_columns, unused_by_cost[_EXTRA_UNIT_COUNT:])
    for columns in (restricted_columns, all_columns):
        solution = solve_columns(columns, is_integer=True)
        if solution is not None:
            return np.isin(all_columns[:unit_count], columns[solution > 0.5])
    return None
