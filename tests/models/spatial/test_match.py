import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scm.models.spatial.coding import NO_RECEIVER
from scm.models.spatial.match import compute_spatial_matches
from scm.models.spatial.parameters import Parameters
from scm.reproduction.published import MATCH_VALUES

strings = st.text("abcde", min_size=1, max_size=12)


def compute_match(stimulus, template, cutoff=0, **overrides):
    value, phase, receivers = compute_spatial_matches([stimulus], [template], Parameters(**overrides), cutoff)
    return value[0], phase[0], receivers[0].tolist()


def compute_fixed_sigma_match(stimulus, template, end_letter_marking=True):
    return compute_match(stimulus, template, sigma_0=2, k_sigma=0, end_letter_marking=end_letter_marking)


@pytest.mark.parametrize(("stimulus", "template", "without_ends", "with_ends"), MATCH_VALUES)
def test_match_values_equal_table_2(stimulus, template, without_ends, with_ends):
    assert round(compute_fixed_sigma_match(stimulus, template, end_letter_marking=False)[0], 2) == without_ends
    assert round(compute_fixed_sigma_match(stimulus, template)[0], 2) == with_ends


@pytest.mark.parametrize(
    ("stimulus", "template", "value"),
    [
        ("snawdcih", "sandwich", 0.76),
        ("asdniwhc", "sandwich", 0.45),
        ("baonmrla", "banner", 0.625),
        ("cetupmor", "computer", 0.52),
        ("bleon", "baron", 5 / 7),
        ("rval", "interval", 0.5),
    ],
)
def test_match_values_equal_paper_examples(stimulus, template, value):
    assert compute_fixed_sigma_match(stimulus, template)[0] == pytest.approx(value, abs=0.0051)


def test_repeated_stimulus_letter_is_assigned_at_resonating_phase():
    assert compute_fixed_sigma_match("pitstop", "stop", end_letter_marking=False) == (1, 3, [3, 4, 5, 6])


def test_repeated_letters_are_assigned_to_distinct_banks():
    assert compute_match("stoop", "stoop") == (1, 0, [0, 1, 2, 3, 4])


def test_single_letter_is_assigned_to_one_bank():
    value, phase, receivers = compute_fixed_sigma_match("stop", "stoop", end_letter_marking=False)
    assert (round(value, 2), phase, receivers) == (0.72, 0, [0, 1, 2, NO_RECEIVER, 3])


def test_embedded_word_matches_only_with_position_invariance():
    assert compute_match("wildcat", "cat", end_letter_marking=False) == (1, 4, [4, 5, 6])
    assert compute_match("wildcat", "cat", end_letter_marking=False, position_invariance=False)[0] < 0.01


@pytest.mark.parametrize(
    ("stimulus", "template", "mismatch"),
    [("judge", "judge", 0), ("jugde", "judge", 0), ("eudgj", "judge", 2), ("wildcat", "cat", 0)],
)
def test_unassigned_bank_count(stimulus, template, mismatch):
    receivers = compute_match(stimulus, template, cutoff=Parameters().receiver_cutoff)[2]
    assert receivers.count(NO_RECEIVER) == mismatch


def test_symbols_and_accented_letters_are_mismatches():
    assert compute_match("c#be", "cube")[0] == compute_match("cxbe", "cube")[0] == compute_match("cübe", "cube")[0] < 1


def test_max_length_strings_match_at_extreme_phases():
    word = "abcdefghijklmnopqrstuvwxyzáéíóúàèìòùâêîôûäëïöüãõ"
    assert compute_match(word, word)[0] == 1
    assert compute_match(word[-1] + "#" * 47, word)[1] == -47
    assert compute_match("#" * 47 + word[0], word)[1] == 47


@given(strings, strings)
def test_receiver_assignment_is_injective_and_preserves_letters(stimulus, template):
    value, _, receivers = compute_match(stimulus, template)
    positions_by_bank = {bank: position for bank, position in enumerate(receivers) if position != NO_RECEIVER}
    assert len(set(positions_by_bank.values())) == len(positions_by_bank)
    assert all(stimulus[position] == template[bank] for bank, position in positions_by_bank.items())
    assert 0 <= value <= 1


@given(strings, strings)
def test_match_value_equals_sum_of_receiver_signals(stimulus, template):
    value, phase, receivers = compute_fixed_sigma_match(stimulus, template, end_letter_marking=False)
    distances = np.array(
        [position - bank - phase for bank, position in enumerate(receivers) if position != NO_RECEIVER]
    )
    assert value == pytest.approx(np.exp(-(distances**2) / 2).sum() / len(template))


@given(strings, strings, st.integers(0, 9))
def test_match_without_end_letters_is_shift_invariant(stimulus, template, shift):
    assert (
        compute_fixed_sigma_match("#" * shift + stimulus, template, False)[0]
        == compute_fixed_sigma_match(stimulus, template, False)[0]
    )
