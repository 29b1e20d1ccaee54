"""The solvers and the trial order, on synthetic values."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scm.errors import InputError
from scm.planning.design.counterbalancing import assign_sublists, draw_order
from scm.planning.design.matching import Problem, compute_standardized_differences, select_matched

NO_CONFLICTS = np.empty((0, 2), dtype=int)


def test_standardized_difference_is_max_pairwise_cohens_d():
    samples = [np.array([[1.0, 5], [2, 5], [3, 5]]), np.array([[3.0, 5], [5, 5], [7, 5]]), np.array([[2.0, 5], [4, 5]])]
    assert compute_standardized_differences(samples) == pytest.approx([3 / np.sqrt((1 + 4) / 2), 0])


@pytest.mark.parametrize(("method", "counts"), [("item", [20, 20, 20]), ("distribution", [15, 20, 25])])
def test_confounded_pools_are_matched(method, counts):
    rng, groups = np.random.default_rng(1), np.repeat([0, 1, 2], 120)
    values = rng.normal(size=(360, 2)) + 0.5 * groups[:, None]
    indices, _ = select_matched(Problem(values, groups, counts, NO_CONFLICTS), method, 0.05, rng)
    assert [groups[selected].tolist() for selected in indices] == [
        [group] * count for group, count in enumerate(counts)
    ]
    assert compute_standardized_differences([values[selected] for selected in indices]).max() < 0.05
    if method == "item":
        assert np.abs(values[indices[0]] - values[indices[2]]).mean() < 0.25


def test_conflicting_candidates_are_not_both_selected():
    values, groups = np.array([[1.0], [2], [3], [1], [2], [3]]), np.repeat([0, 1], 3)
    problem = Problem(values, groups, [2, 2], np.array([[0, 3]]))
    indices, _ = select_matched(problem, "item", 0.05, np.random.default_rng(1))
    assert [selected.tolist() for selected in indices] == [[1, 2], [4, 5]]
    assert select_matched(problem._replace(counts=[3, 3]), "item", 0.05, np.random.default_rng(1)) is None


@pytest.mark.parametrize("sublist_count", [2, 3, 4])
def test_sublists_have_equal_sizes_and_means(sublist_count):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(120, 3))
    sublists = assign_sublists(values, sublist_count, rng)
    assert set(np.bincount(sublists)) == {120 // sublist_count}
    assert (
        compute_standardized_differences([values[sublists == sublist] for sublist in range(sublist_count)]).max() < 0.05
    )


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 5), st.integers(0, 100))
def test_order_is_a_permutation_within_the_run_limit(word_count, nonword_count, max_run, seed):
    is_word, rng = np.arange(word_count + nonword_count) < word_count, np.random.default_rng(seed)
    if max(word_count, nonword_count) > max_run * (min(word_count, nonword_count) + 1):
        with pytest.raises(InputError, match="max_run"):
            draw_order(is_word, max_run, rng)
    else:
        order = draw_order(is_word, max_run, rng)
        assert sorted(order) == list(range(len(is_word)))
        assert max(len(list(run)) for _, run in groupby(is_word[order])) <= max_run
