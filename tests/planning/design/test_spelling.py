"""Participants see ß and œ, which the built-in vocabularies write as ss and oe."""

import pandas as pd
import pytest

import scm
from scm.lexicon.builtin import load_ligature_spellings

PRIMES = {"identity": "identity", "unrelated": "unrelated"}


@pytest.mark.parametrize(
    ("vocabulary", "candidates", "capitals"),
    [
        ("german", ["größe", "Maße", "strasse", "wasser"], {"GRÖẞE", "MAẞE", "STRAẞE", "WASSER"}),
        ("french", ["cœur", "SŒUR", "boeuf", "moelle"], {"CŒUR", "SŒUR", "BŒUF", "MOELLE"}),
    ],
)
def test_lists_and_exports_have_real_spellings_and_logs_join(tmp_path, vocabulary, candidates, capitals):
    groups = {"count": 4, "candidates": candidates}
    study = scm.design(vocabulary=vocabulary, groups=groups, primes=PRIMES, practice=0, export=["psychopy", "dmdx"])
    study.save(tmp_path)
    words = study.lists.query("lexicality == 'word'")
    assert set(words["target"]) == set(map(str.lower, capitals)) == set(study.items["source"]) - {""}
    assert set(words.query("condition == 'identity'")["prime"]) == set(words["target"])
    assert (words["prime"].str.len() == words["target"].str.len()).all()
    assert (study.items["length"] == study.items["target"].str.len()).all()
    foils = study.items.query("source != ''")
    assert (foils["length"] == foils["source"].str.len()).all()
    assert capitals <= set(pd.read_csv(tmp_path / "psychopy/list_1.csv")["target_text"])
    assert "\\u" not in (tmp_path / "dmdx/list_1.rtf").read_text().replace("\\uc1", "")  # needs no Unicode option

    log = words.assign(participant=words["list"], rt=[500 + 10 * index for index in range(8)], correct=1)
    scores = scm.compare(log.drop(columns="correct_response"), models=["frequency"], vocabulary=vocabulary).scores
    assert scores.query("level == 'item' and measure == 'rt'")["n"].max() == 8


@pytest.mark.parametrize(
    ("content", "encoding"), [("word,aoa\nmaße,4\ngrüße,5\n", "utf-8"), ("WORD;AOA\nMAẞE;4\nGRÜSSE;5\n", "utf-16")]
)
def test_file_of_candidates_keeps_its_spellings(write, content, encoding):
    path = write("words.csv", content.encode(encoding))
    groups = {"count": 2, "length": [4, 5], "primes": {"transposed": {4: "1324", 5: "12435"}}}
    study = scm.design(vocabulary="german", groups=groups, candidates=path, foils="none", practice=0)
    assert dict(study.stimuli[["target", "prime"]].to_numpy()) == {"maße": "mßae", "grüße": "grßüe"}


def test_drawn_targets_and_primes_are_never_misspelled():
    groups = {"count": 100, "length": [5, 6], "zipf": [4.5, 7]}
    primes = {"neighbour": "word_neighbour", "unrelated": "unrelated_word"}
    study = scm.design(vocabulary="german", groups=groups, primes=primes, foils="none")
    trials = pd.concat([study.stimuli, study.practice])
    assert load_ligature_spellings("de").keys().isdisjoint([*trials["target"], *trials["prime"]])
    assert (trials["prime"].str.len() == trials["target"].str.len()).all()
