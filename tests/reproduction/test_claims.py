"""The paper's claims for each simulation, in cycles."""

import pytest

from scm.datasets.table4 import Simulations

NULL_EFFECT, CLEAR_EFFECT = 6, 9


@pytest.fixture(scope="module")
def get_effects():
    priming = (study := Simulations()).simulate_priming(study.designs["1"].model, None)

    def select_effects(simulation, *conditions, group=""):
        table = priming[(priming["simulation"] == str(simulation)) & (priming["group"] == group)]
        return table.set_index("condition")["effect"][list(conditions) or slice(None)].tolist()

    return select_effects


def is_decreasing(effects):
    return effects == sorted(set(effects), reverse=True)


def compute_range(effects):
    return max(effects) - min(effects)


def test_1_word_primes_inhibit_rare_targets_most_and_nonword_primes_facilitate(get_effects):
    (rare_word, rare_nonword), (frequent_word, frequent_nonword) = (
        get_effects(1, group="low_frequency"),
        get_effects(1, group="partner"),
    )
    assert rare_word < frequent_word < -CLEAR_EFFECT
    assert min(rare_nonword, frequent_nonword) > CLEAR_EFFECT


def test_2_shared_neighbours_reduce_priming(get_effects):
    shared, unshared = get_effects(2)
    assert unshared > shared + CLEAR_EFFECT


def test_3_two_substitutions_do_not_prime_but_one_with_equal_match_does(get_effects):
    assert max(map(abs, get_effects(3, "initial", "inner", "final"))) < NULL_EFFECT < get_effects(3, "last_letter")[0]


def test_3a_sandwich_priming_restores_priming(get_effects):
    initial, inner, final = get_effects("3A")
    assert inner > max(initial, final) >= min(initial, final) > 2 * CLEAR_EFFECT


def test_4_priming_occurs_with_up_to_two_of_seven_letters_replaced(get_effects):
    assert is_decreasing(get_effects(4))
    assert get_effects(4)[1] > CLEAR_EFFECT > NULL_EFFECT > get_effects(4)[2]


def test_5_sandwich_priming_occurs_with_three_letters_replaced(get_effects):
    assert is_decreasing(get_effects(5))
    assert get_effects(5)[2] > 2 * CLEAR_EFFECT


def test_6_transpositions_prime_less_than_identity_and_least_at_the_end(get_effects):
    assert is_decreasing([*get_effects(6, "identity", "internal", "final"), CLEAR_EFFECT])


def test_7_neighbours_prime_more_than_those_once_removed_at_either_position(get_effects):
    neighbours, removed = get_effects(7)[:2], get_effects(7)[2:]
    assert min(neighbours) > max(removed) + NULL_EFFECT > min(removed) > CLEAR_EFFECT
    assert compute_range(neighbours) < 3


def test_8_a_nonadjacent_transposition_lies_between_one_and_two_replacements(get_effects):
    assert is_decreasing(get_effects(8, "replace_1", "transposed", "replace_2"))


def test_9_interior_transposition_primes_but_full_transposition_does_not(get_effects):
    assert is_decreasing(
        [*get_effects(9, "interior_transposed"), 2 * CLEAR_EFFECT, NULL_EFFECT, *get_effects(9, "all_transposed")]
    )


def test_10_sandwich_priming_occurs_with_all_letters_transposed(get_effects):
    assert get_effects(10)[0] > 2 * CLEAR_EFFECT


def test_11_and_12_reversals_do_not_prime(get_effects):
    assert max(map(abs, get_effects(11) + get_effects(12))) < NULL_EFFECT


def test_13_sandwich_priming_occurs_with_reversals(get_effects):
    halves, interior = get_effects(13)
    assert interior > CLEAR_EFFECT > halves > get_effects(11)[0]


def test_14_each_inserted_letter_reduces_priming_by_11_cycles(get_effects):
    assert is_decreasing([*get_effects(14), CLEAR_EFFECT])
    assert compute_range(get_effects(14)) / 3 == pytest.approx(11, abs=2)


def test_15_priming_is_independent_of_the_inserted_letter(get_effects):
    identity, *insertions = get_effects(15)
    assert compute_range(insertions) < 2
    assert identity > max(insertions) + NULL_EFFECT


def test_16_priming_is_independent_of_deleted_letter_repetition(get_effects):
    effects = get_effects(16, group="repeated") + get_effects(16, group="unrepeated")
    assert min(effects) > 2 * CLEAR_EFFECT
    assert compute_range(effects) < NULL_EFFECT


def test_17_subsets_prime_more_than_substitutions(get_effects):
    assert is_decreasing([*get_effects(17, "subset", "substitution"), NULL_EFFECT])


def test_18_subset_priming_depends_on_letter_order(get_effects):
    assert is_decreasing([*get_effects(18, "subset", "inner_reversed"), 3, abs(get_effects(18, "outer_reversed")[0])])


def test_19_shifted_halves_do_not_prime(get_effects):
    assert abs(get_effects(19)[0]) < 3


def test_20_subsets_prime_from_any_position(get_effects):
    five_letter_effects, four_letter_effects = get_effects(20)[:3], get_effects(20)[3:]
    assert min(five_letter_effects) > max(four_letter_effects) > min(four_letter_effects) > 0
    assert get_effects(20, "last_4")[0] > NULL_EFFECT
