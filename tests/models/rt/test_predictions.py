import re

import numpy as np
import pandas as pd
import pytest

import scm
from scm.lexicon.vocabulary import load_lexicon

PRIME_TYPES = {"identity": "identity", "unrelated": "unrelated"}


def predict_trials(targets, primes="", **settings):
    return scm.simulate(stimuli=pd.DataFrame({"target": targets, "prime": primes}), model="scm_rt", **settings).trials


def draw_words(vocabulary, pattern, count=80):
    lexicon = load_lexicon(vocabulary)
    frequent = (lexicon.words[index] for index in np.flatnonzero(lexicon.per_million > 2))
    words = [word for word in frequent if 6 <= len(word) <= 8 and re.search(pattern, word)]
    return np.random.default_rng(1).choice(words, count, replace=False).tolist()


def compute_mean_rt(targets, letters, replacements, **settings):
    primes = [word[0] + word[1:-1].translate(str.maketrans(letters, replacements)) + word[-1] for word in targets]
    return predict_trials(targets, primes, soa=50, **settings)["rt"].mean()


def test_frequency_length_and_lexicality_effects():
    rt = predict_trials(["house", "hovel", "administration", "hosle"]).set_index("target")["rt"]
    assert rt["house"] + 40 < min(rt["hovel"], rt["administration"], rt["hosle"])


def test_the_lexicality_column_only_selects_the_correct_response():
    rows = [{"target": "blorf", "lexicality": label} for label in ("word", "nonword")]
    assert scm.simulate(stimuli=rows, model="scm_rt").trials["accuracy"].sum() == pytest.approx(1)


def test_a_prediction_does_not_depend_on_other_rows_or_on_jobs():
    single_row = predict_trials(["london"], ["lodnon"], jobs=1)
    several_rows = predict_trials(["xylophonist", "london", "blorf"], ["a", "lodnon", "bl0rf"], jobs=3)
    columns = ["rt", "rt_sd", "accuracy"]
    assert several_rows.loc[1, columns].tolist() == pytest.approx(single_row.loc[0, columns].tolist(), rel=1e-12)
    assert single_row["identified"].item() == "london"


def test_extreme_strings_get_plausible_predictions():
    trials = predict_trials(["q", "x" * 48, "qzjxqzjx", "日本語", "ab" * 24, "the"])
    assert trials["rt"].between(350, 1500).all()
    assert trials["accuracy"].between(0.5, 1).all()


def test_lookalike_digit_priming_is_close_to_identity_priming():
    targets = draw_words("english", r"^.[^aei]*[aei].*[aei].")
    identity, lookalike, other = (compute_mean_rt(targets, "aei", replacement) for replacement in ("aei", "431", "627"))
    assert identity < lookalike < identity + 8
    assert lookalike + 20 < other
    assert compute_mean_rt(targets, "aei", "431", letter_similarity="none") == pytest.approx(
        compute_mean_rt(targets, "aei", "627", letter_similarity="none")
    )


@pytest.mark.parametrize(
    ("vocabulary", "letter", "lookalike", "other"),
    [("english", "i", "j", "g"), ("spanish", "j", "i", "a"), ("spanish", "á", "a", "e"), ("spanish", "ñ", "n", "s")],
)
def test_a_lookalike_letter_primes_more_than_another(vocabulary, letter, lookalike, other):
    targets = draw_words(vocabulary, f".{letter}.", 40)
    lookalike_rt, other_rt = (
        compute_mean_rt(targets, letter, replacement, vocabulary=vocabulary) for replacement in (lookalike, other)
    )
    assert lookalike_rt + 5 < other_rt


@pytest.mark.parametrize(("letter", "marked", "other"), [("e", "é", "á"), ("n", "ñ", "s")])
def test_added_diacritic_primes_like_a_substituted_letter(letter, marked, other):
    targets = draw_words("spanish", f".{letter}.")
    rts = [compute_mean_rt(targets, letter, replacement, vocabulary="spanish") for replacement in (marked, other)]
    assert rts[0] == pytest.approx(rts[1], abs=3)


def test_letter_similarity_from_a_matrix_is_asymmetric(write):
    matrix = write("weights.csv", ",k,u\nk,1,0.9\nu,0,1\n")
    graded, unweighted = (
        predict_trials(["judge", "token"], ["jkdge", "touen"], letter_similarity=setting)["rt"]
        for setting in (matrix, "none")
    )
    assert (unweighted - graded)[0] > 5
    assert (unweighted - graded)[1] == pytest.approx(0, abs=0.5)


def test_letter_similarity_from_embeddings_or_their_directory(tmp_path):
    corpus = " ".join(load_lexicon("davis2010").words[::7])
    embeddings = scm.train_embeddings([corpus], model="randind")
    embeddings.save(tmp_path / "embeddings")
    targets, primes = ["judge", "chair", "plant"], ["jadge", "choir", "plent"]
    learned, stored, unweighted = (
        predict_trials(targets, primes, letter_similarity=setting)["rt"].tolist()
        for setting in (embeddings, tmp_path / "embeddings", "none")
    )
    assert learned == stored != unweighted


def test_transposed_nonwords_are_slower_with_twice_the_errors():
    words = [word for word in draw_words("english", "^.{7,}$", 150) if len(set(word[2:5])) == 3]
    transposed = predict_trials([word[:2] + word[3] + word[2] + word[4:] for word in words]).query(
        "lexicality == 'nonword'"
    )
    replaced = scm.simulate(stimuli=words, primes={"two": {7: "12dd567", 8: "12dd5678"}}, keep_consonant_vowel=True)
    replaced = predict_trials(replaced.trials["prime"])
    assert transposed["rt"].mean() > replaced["rt"].mean() + 20
    assert 1 - transposed["accuracy"].mean() > 2 * (1 - replaced["accuracy"].mean())


def test_slower_population_gains_more_from_a_prime():
    priming, megastudy = (
        scm.simulate(stimuli=["judge", "chair"], primes=PRIME_TYPES, model="scm_rt", population=name).priming
        for name in ("priming", "megastudy")
    )
    assert 0 < priming["effect"].item() < megastudy["effect"].item()
    assert priming["control_latency"].item() < megastudy["control_latency"].item()
    with pytest.raises(scm.InputError, match="Did you mean 'megastudy'"):
        scm.simulate(stimuli=["judge"], model="scm_rt", population="megastudi")


def test_unfitted_language_is_reported(caplog):
    predict_trials(["maison"], vocabulary="french")
    assert "no fit of its own" not in caplog.text
    predict_trials(["casa"], vocabulary="spanish")
    assert "no fit of its own" in caplog.text


def test_trace_and_report_are_in_milliseconds(cli, write):
    assert "correct, at" in cli("trace", "axle", "--prime", "able", "--model", "scm_rt", "--out", "trace").stdout
    proportions = pd.read_csv("trace/trace.csv").query("node == 'yes'")["activity"]
    assert proportions.is_monotonic_increasing
    assert 0.5 < proportions.iloc[-1] < 1
    spec = write("e.yaml", "stimuli: [judge, chair]\nmodel: scm_rt\nprimes: {identity: identity, unrelated: unrelated}")
    assert "Priming in ms" in cli("simulate", spec, "--report").stdout


@pytest.mark.parametrize("soa", [50, 100, 200])
def test_a_prime_that_is_identified_instead_of_the_target_gives_no_head_start(soa):
    targets, neighbours = ["lorry", "baked", "pasted", "clans"], ["sorry", "based", "posted", "class"]
    primed, unprimed = predict_trials(targets, neighbours, soa=soa), predict_trials(targets)
    is_misidentified = primed["identified"] != targets
    assert is_misidentified.any() and (primed["rt"] >= unprimed["rt"])[is_misidentified].all()
