"""Matched sublists, the Latin square over them, and the order of trials."""

import math

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.planning.design.matching import compute_z_scores
from scm.planning.design.spec import DesignCell

TRIAL_COLUMNS = ["target", "prime", "condition", "lexicality", "group", "correct_response", "soa"]

_VARIANCE_WEIGHT = 0.1  # weight of the squared z-scores, which balance the sublists' variances
_MAX_SWAP_CANDIDATES = 400  # per sublist
_MAX_SWAPS = 50  # per sublist
_CHANGE_DECIMALS = 9  # smaller differences between swaps are rounding error


def assign_sublists(values: np.ndarray, sublist_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return a sublist index per row of `values`: equal sizes, with means equalised by greedy pairwise swaps."""
    scores = compute_z_scores(values)
    features = np.hstack([scores, _VARIANCE_WEIGHT * compute_z_scores(scores**2)])
    sublists = rng.permutation(len(values)) % sublist_count
    for _ in range(_MAX_SWAPS * sublist_count):
        sublist_sums = np.eye(sublist_count)[sublists].T @ features
        rows = np.sort(rng.permutation(len(values))[: 2 * _MAX_SWAP_CANDIDATES])
        # Half the change in the sum of squared sublist sums if rows i and j are exchanged:
        # |f_i - f_j|^2 - (f_i - f_j) . (S_i - S_j), where f is a row's features and S its sublist's sum.
        products = features[rows] @ (features[rows] - sublist_sums[sublists[rows]]).T
        change = products.diagonal()[:, None] + products.diagonal() - products - products.T
        is_same_sublist = sublists[rows, None] == sublists[rows]
        change[is_same_sublist] = 0
        if change.min() > -(10**-_CHANGE_DECIMALS):
            break
        best_swap = np.unravel_index(change.round(_CHANGE_DECIMALS).argmin(), change.shape)
        swapped_rows = rows[list(best_swap)]
        sublists[swapped_rows] = sublists[swapped_rows[::-1]]
    return sublists


def draw_order(is_word: np.ndarray, max_run: int, rng: np.random.Generator) -> np.ndarray:
    """Return a permutation in which at most `max_run` consecutive trials have the same correct response."""
    nonword_queue = rng.permutation(np.flatnonzero(~is_word)).tolist()
    word_queue = rng.permutation(np.flatnonzero(is_word)).tolist()
    if not (word_queue and nonword_queue):
        return np.array(nonword_queue + word_queue, dtype=int)
    _check_max_run(len(word_queue), len(nonword_queue), max_run)
    queue_by_is_word = {False: nonword_queue, True: word_queue}
    order: list[int] = []
    previous_is_word = None
    run_length = 0
    while word_queue or nonword_queue:
        next_is_word = rng.random() * (len(word_queue) + len(nonword_queue)) < len(word_queue)
        if not _can_complete_order(
            run_length=run_length + 1 if next_is_word == previous_is_word else 1,
            same_count=len(queue_by_is_word[next_is_word]) - 1,
            other_count=len(queue_by_is_word[not next_is_word]),
            max_run=max_run,
        ):
            next_is_word = not next_is_word
        run_length = run_length + 1 if next_is_word == previous_is_word else 1
        previous_is_word = next_is_word
        order.append(queue_by_is_word[next_is_word].pop())
    return np.array(order)


def _check_max_run(word_count: int, nonword_count: int, max_run: int) -> None:
    """Raise InputError if no order exists. The n trials of the rarer response separate at most n + 1 runs."""
    max_run_count = min(word_count, nonword_count) + 1
    required_run = math.ceil(max(word_count, nonword_count) / max_run_count)
    if required_run > max_run:
        raise InputError(
            f"max_run: {word_count} words and {nonword_count} nonwords cannot be ordered in runs of at most "
            f"{max_run}. Raise it to {required_run}."
        )


def _can_complete_order(run_length: int, same_count: int, other_count: int, max_run: int) -> bool:
    """Return whether the remaining trials can follow a run of `run_length` without exceeding `max_run`.

    `same_count` of them have the run's response, and `other_count` the opposite one.
    """
    run_capacity = max_run - run_length
    same_trials_fit = same_count <= run_capacity + max_run * other_count
    other_trials_fit = other_count <= max_run * (same_count + 1)
    return run_capacity >= 0 and same_trials_fit and other_trials_fit


def build_list(items: pd.DataFrame, cells: list[DesignCell], rotation: int) -> pd.DataFrame:
    """Build row `rotation` of the Latin square, in which sublist s has the cell (s - 1 + rotation) mod len(cells)."""
    assigned_cells = [cells[(sublist - 1 + rotation) % len(cells)] for sublist in items["sublist"]]
    conditions = [cell.condition for cell in assigned_cells]
    trials = items.assign(
        prime=[primes.get(condition, "") for primes, condition in zip(items["primes"], conditions, strict=True)],
        condition=conditions,
        soa=np.array([cell.soa for cell in assigned_cells], dtype=int),
        correct_response=items["lexicality"].map({"word": "yes", "nonword": "no"}),
    )
    return trials[TRIAL_COLUMNS].reset_index(drop=True)
