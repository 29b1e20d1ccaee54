"""Primes generated from notation and rules, and the targets drawn for them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scm
from scm.errors import InputError
from scm.experiment.design import load_design
from scm.lexicon.vocabulary import load_lexicon
from scm.stimuli.notation import classify_letter


def generate_primes(targets, notation, **settings):
    return load_design({"stimuli": targets, "primes": {"related": notation}, **settings}).trials["prime"].tolist()


def draw_trials(seed=1, prime_types=None, **criteria):
    return load_design({"stimuli": criteria, "seed": seed, "primes": prime_types}).trials


@pytest.mark.parametrize(
    ("target", "notation", "expected"),
    [
        ("judge", "12435", "jugde"),
        ("carton", "1346", "crtn"),
        ("cube", "1#34", "c#be"),
        ("background", "1(10)9", "bdn"),
    ],
)
def test_notation_gives_the_expected_prime(target, notation, expected):
    assert generate_primes([target], notation) == [expected]


def test_foreign_letters_are_absent_from_the_target_and_differ_unless_capital():
    (prime,) = generate_primes(["cabinet"], "123dd45DD67")
    assert prime[:3] + prime[5:7] + prime[9:] == "cabinet"
    assert not set(prime[3:5] + prime[7:9]) & set("cabinet")
    assert prime[3] != prime[4]
    assert prime[7] == prime[8]


def test_a_prime_depends_on_the_seed_and_not_on_other_rows():
    (expected,) = generate_primes(["chair"], "1ddd5")
    assert generate_primes(["judge", "chair"], "1ddd5")[1] == expected
    assert generate_primes(["chair"], "1ddd5", seed=2) != [expected]


def test_generated_primes_are_nonwords(caplog):
    lexicon = load_lexicon()
    assert not set(generate_primes(lexicon.words[lexicon.get_length_slice(4)][:500], "d234")) & lexicon.real_words
    assert generate_primes(["trial", "judge"], "12435") == ["jugde"]
    assert "for trial" in caplog.text
    assert generate_primes(["trial"], "12435", allow_word_primes=True) == ["trail"]


def test_keep_consonant_vowel_preserves_letter_classes():
    targets = ["judge", "chair", "ocean"]
    primes = generate_primes(targets, "1ddd5", keep_consonant_vowel=True)
    for target, prime in zip(targets, primes, strict=True):
        assert all(classify_letter(new) == classify_letter(old) for new, old in zip(prime, target, strict=True))


def test_targets_of_several_lengths_need_a_notation_each():
    with pytest.raises(InputError, match="notation for each length"):
        generate_primes(["judge", "carton"], "12435")
    assert generate_primes(["judge", "carton"], {5: "12435", 6: "124356"}) == ["jugde", "catron"]


@given(st.text("123456789dDcv()0|#%_ x٣²", max_size=9) | st.text(max_size=5))
def test_any_notation_gives_a_prime_or_input_error(notation):
    try:
        generated = generate_primes(["carton"], notation)
    except InputError as error:
        assert "related" in str(error)
    else:
        assert generated[0]


def test_drawn_targets_meet_their_criteria():
    lexicon = load_lexicon()
    criteria = {"count": 30, "length": 5, "frequency": [2, 20], "neighbours": [2, 3], "repeated_letters": "none"}
    targets = draw_trials(**criteria)["target"]
    assert targets.nunique() == 30
    for word in targets:
        assert len(set(word)) == len(word) == 5
        assert 2 <= lexicon.get_frequency(word) <= 20
        assert 2 <= len(lexicon.find_neighbours(word)) <= 3
    assert draw_trials(**criteria)["target"].equals(targets)
    assert not draw_trials(seed=2, **criteria)["target"].equals(targets)


def test_only_shared_neighbour_primes_share_a_neighbour_with_the_target():
    lexicon = load_lexicon()
    prime_types = {name: name for name in ("shared_neighbour", "no_shared_neighbour")}
    for trial in draw_trials(prime_types=prime_types, count=20, length=4).itertuples():
        assert trial.target in lexicon.find_neighbours(trial.prime)
        shared_neighbours = set(lexicon.find_neighbours(trial.prime)) & set(lexicon.find_neighbours(trial.target))
        assert bool(shared_neighbours) == (trial.condition == "shared_neighbour")


def test_drawn_nonwords_get_no_responses():
    trials = scm.simulate(stimuli={"count": 40, "length": 6, "nonwords": "legal"}).trials
    assert set(trials["lexicality"]) == {"nonword"}
    assert (trials["response"] == "no").mean() > 0.85


def test_unsatisfiable_criteria_are_rejected():
    with pytest.raises(InputError, match="only 1 targets"):
        draw_trials(count=5, frequency=[40_000, 90_000])
