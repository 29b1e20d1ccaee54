import pandas as pd
import pytest

import scm
from scm.lexicon.accents import restore_accents
from scm.lexicon.words import Lexicon

SYNTHETIC_FREQUENCIES = {"école": 90, "élève": 50, "élevé": 70, "cote": 5, "côté": 300, "año": 200, "über": 400}


@pytest.mark.parametrize(
    ("string", "expected"),
    [
        ("ecole", "école"),
        ("eleve", "élevé"),  # the more frequent of two
        ("élève", "élève"),
        ("cote", "cote"),  # a word itself
        ("ano", "ano"),  # ñ and ü are letters of their own
        ("uber", "uber"),
        ("blick", "blick"),
    ],
)
def test_restore_accents(string, expected):
    assert restore_accents(Lexicon.from_frequencies(SYNTHETIC_FREQUENCIES), string) == expected


@pytest.mark.parametrize("labels", [{}, {"lexicality": "word"}])
@pytest.mark.parametrize(("model", "is_known"), [("scm_rt", True), ("scm", False)])
def test_vocabulary_warning_follows_the_model(write, caplog, labels, model, is_known):
    rows = "".join(f"{word},{frequency}\n" for word, frequency in SYNTHETIC_FREQUENCIES.items())
    vocabulary = write("words.csv", f"word,per_million\n{rows}")
    stimuli = pd.DataFrame({"target": ["ECOLE", "cote"], **labels})
    trials = scm.simulate(stimuli, model=model, vocabulary=vocabulary, jobs=1).trials
    assert ("not in the vocabulary" not in caplog.text) == is_known
    assert trials["lexicality"][0] == ("word" if is_known or labels else "nonword")
