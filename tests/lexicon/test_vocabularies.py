"""The built-in vocabularies, their edits, and the lexicon's lookups."""

import numpy as np
import pandas as pd
import pytest

import scm
from scm.datasets.table4 import Simulations
from scm.errors import InputError
from scm.experiment.design import load_design
from scm.lexicon import builtin
from scm.lexicon.hash_set import HashSet
from scm.lexicon.languages import DATA_DIRECTORY, strip_accents
from scm.lexicon.vocabulary import load_lexicon
from scm.lexicon.words import Lexicon

# By vocabulary: words, and then misspellings, fragments and names. Model-labelled.
PROBES = {
    "english": ("colour color internationalization desiccate", "london freind teh nvidia cs"),
    "english-gb": ("colour organise organize", "color london"),
    "english-us": ("color organize", "colour organise"),
    "dutch": ("ideeën efficiënt verantwoordelijkheden", "l'eau ideeen efficient financiele prive reeel amsterdam"),
    "french": ("élève mangeaient coeur", "aujourd'hui etre qu jusqu deja tres ecole francais maitre gout nvidia"),
    "german": ("mädchen stein gegangen geschwindigkeiten", "straße fur uber konnen madchen zuruck tur nvidia peter"),
    "italian": ("perché città parlavano", "perche perchè piu citta gia universita dell quest roma"),
    "portuguese": ("coração também falávamos", "nao voce tambem facil entao coracao nvidia"),
    "spanish": ("niño fácil hablábamos", "1 facil musica tambien aqui despues arbol cancion madrid nvidia"),
}


@pytest.mark.parametrize("name", PROBES)
def test_builtin_vocabulary_has_expected_size_and_no_misspellings(name):
    lexicon, (present, absent) = load_lexicon(name), map(str.split, PROBES[name])
    assert len(lexicon) > 80_000 and lexicon.lengths[0] == 2 and lexicon.lengths[-1] > 20
    assert [word for word in present if word not in lexicon] == []
    assert [word for word in absent if word in lexicon] == []
    assert scm.simulate(stimuli=[present[0].upper()], vocabulary=name).trials["identified"].tolist() == present[:1]


def test_davis2010_is_frozen():
    lexicon = load_lexicon("davis2010")
    assert (len(lexicon), lexicon.lengths[0], lexicon.lengths[-1]) == (30_605, 2, 10)
    assert lexicon.fingerprint.startswith("1354ead31799")  # of `english` in version 0.1.0
    assert lexicon.with_names() is lexicon
    assert lexicon.is_listed("information") and not lexicon.is_attested("london")


@pytest.mark.parametrize(("name", "target", "word"), [("german", "Straße", "strasse"), ("french", "CŒUR", "coeur")])
def test_stimuli_follow_the_vocabulary_spelling(name, target, word):
    assert scm.simulate(stimuli=[target], vocabulary=name).trials["identified"].tolist() == [word]


def test_length_limits_additions_and_removals_apply_with_and_without_names():
    lexicon = load_lexicon({"min_length": 3, "max_length": 12, "add": {"Wug": 5}, "remove": ["cat", "Boston"]})
    for variant in (lexicon, lexicon.with_names()):
        assert [word in variant for word in ("of", "information", "cat", "boston")] == [False, True, False, False]
        assert variant.get_frequency("wug") == 5 and variant.lengths[-1] == 12
    assert lexicon.is_word("cat") and lexicon.is_word("london") and "london" not in lexicon
    assert all(lexicon.normalize_string(text) in lexicon.with_names() for text in ("London", "don’t", "abbey's"))


def test_adding_a_rare_word_does_not_change_other_latencies():
    targets = ["house", "brisk", "gloat"]
    baseline, extended = (
        scm.simulate(stimuli=targets, vocabulary=vocabulary).trials["latency"].tolist()
        for vocabulary in ("davis2010", {"source": "davis2010", "add": {"quixotry": 0.001}})
    )
    assert baseline == extended


def test_derived_arrays_equal_their_definitions():
    lexicon = load_lexicon("davis2010")
    assert np.array_equal(lexicon.letters, lexicon.encode(lexicon.words))
    assert lexicon.lengths.tolist() == list(map(len, lexicon.words))


@pytest.mark.parametrize(
    ("name", "string", "expected"),
    [
        ("english", "shane", (True, True, True)),
        ("english", "zymurgies", (False, True, True)),  # only in SCOWL's larger lists
        ("english", "freind", (False, False, True)),  # a corpus token, which a transposition may give
        ("english", "drilk", (False, False, False)),
        ("french", "etre", (False, False, True)),
        ("french", "vidangeassiez", (False, True, True)),
        ("italian", "infortunisti", (False, False, True)),  # screened by its prefix
    ],
)
def test_screening_distinguishes_words_listed_and_attested_strings(name, string, expected):
    lexicon = load_lexicon(name)
    assert (lexicon.is_word(string), lexicon.is_listed(string), lexicon.is_attested(string)) == expected


def test_hash_set_has_no_false_negatives_and_few_false_positives():
    members = [f"member{index}" for index in range(5000)]
    hash_set = HashSet(HashSet.from_strings(members).deltas)
    assert all(member in hash_set for member in members)
    assert sum(f"other{index}" in hash_set for index in range(30_000)) <= 8  # 2 are expected


def test_masks_reject_other_wordfreq_data():
    with pytest.raises(InputError, match="Install wordfreq"):
        builtin._apply_masks(DATA_DIRECTORY / "fr-masks.npz", {"de": 1.0})


@pytest.mark.parametrize("name", ["dutch", "french", "german", "italian", "portuguese", "spanish"])
def test_accentless_primes_facilitate(name):
    lexicon = load_lexicon(name)
    accented = [word for word in lexicon.words[lexicon.get_length_slice(7)] if not word.isascii()][:20]
    rows = [(word, strip_accents(word), "accentless") for word in accented]
    rows += [(word, "xkwqxkw", "unrelated") for word in accented]
    stimuli = pd.DataFrame(rows, columns=["target", "prime", "condition"])
    assert scm.simulate(stimuli=stimuli, vocabulary=name, control="unrelated").priming["effect"].item() > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("project", "name", "min_word_accuracy", "min_nonword_accuracy"),
    [("elp", "english", 0.97, 0.90), ("flp", "french", 0.95, 0.85)],
)
def test_lexicon_project_accuracy(reference, project, name, min_word_accuracy, min_nonword_accuracy):
    items = pd.read_csv(reference / f"lexical-decision/{project}_items.csv", keep_default_na=False, na_values=[""])
    items = items[(items["accuracy"] >= 0.8) & items["target"].str.islower() & items["target"].str.isalpha()]
    trials = scm.simulate(stimuli=items[["target", "lexicality"]], vocabulary=name).trials
    accuracy = trials.groupby("lexicality")["correct"].mean()
    print(accuracy)
    assert accuracy["word"] >= min_word_accuracy and accuracy["nonword"] >= min_nonword_accuracy


@pytest.mark.slow
def test_table4_correlates_with_human_effects_under_the_default_vocabulary():
    study = Simulations()
    study.designs = {
        name: load_design(design.inputs[0], vocabulary="english") for name, design in study.designs.items()
    }
    design = study.designs["1"]
    assert design.lexicon.name == "english"
    correlation = study.rows["human"].corr(pd.Series(study.predict_effects(design.model)))
    print(correlation)
    assert correlation >= 0.93


def test_text_search_equals_index_lookup():
    lexicon = Lexicon.from_frequencies({"a": 1, "at": 2, "an": 3, "cat": 1, "été": 2, "cart": 5, "catalogue": 1})
    strings = [*lexicon.words, "", "ca", "art", "carts", "catalogues"]
    assert [lexicon.find_index(string) for string in strings] == [lexicon.index.get(string, -1) for string in strings]
