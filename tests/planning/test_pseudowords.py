import random
from pathlib import Path

import pandas as pd
import pytest

import scm
from scm.errors import InputError
from scm.lexicon.vocabulary import load_lexicon
from scm.stimuli.pseudowords.spelling_model import SpellingModel
from scm.stimuli.pseudowords.structure import compute_structures

SCOWL_DIRECTORY = Path("/usr/share/dict/scowl")


def sample_words(name, count):
    lexicon = load_lexicon(name)
    pairs = zip(lexicon.words, lexicon.per_million, strict=True)
    return random.Random(1).sample([word for word, frequency in pairs if frequency >= 1 and len(word) > 2], count)


def collect_trigrams(words):
    text = f" {'  '.join(words)} "
    return {text[start : start + 3] for start in range(len(text) - 2)}


def assert_pseudowords_match_sources(name, count):
    lexicon, table = load_lexicon(name), scm.pseudowords(sample_words(name, count), vocabulary=name)
    pseudowords = table["pseudoword"].tolist()
    assert len(set(pseudowords)) == count and list(map(len, pseudowords)) == table["source"].str.len().tolist()
    assert not any(map(lexicon.is_attested, pseudowords))
    assert collect_trigrams(pseudowords) <= collect_trigrams(lexicon.words)
    exact = table[table["note"] == ""]
    actual, expected = (
        compute_structures(exact[column].tolist(), lexicon.language) for column in ("pseudoword", "source")
    )
    assert actual == expected and len(exact) >= 0.98 * count
    actual, expected = (
        scm.neighbours(table[column].tolist(), vocabulary=name, best=0) for column in ("pseudoword", "source")
    )
    assert table["old20"].tolist() == actual["old20"].tolist() and table["n"].tolist() == actual["n"].tolist()
    return pseudowords, (actual[["old20", "n"]] - expected[["old20", "n"]]).mean()


@pytest.mark.parametrize(
    ("word", "language", "expected"),
    [
        ("strange", "en", "CCCVCCE"),
        ("table", "en", "CVCCV"),
        ("baked", "en", "CVCEC"),
        ("wanted", "en", "CVCCVC"),
        ("she", "en", "CCV"),
        ("yearly", "en", "CVVCCV"),
        ("queen", "en", "CCVVC"),
        ("élèves", "fr", "VCVCEC"),
        ("noche", "es", "CVCCV"),
        ("слово", None, "CCVCV"),
    ],
)
def test_structure_of_known_words(word, language, expected):
    assert compute_structures([word], language) == [expected]


def test_model_rejects_illegal_clusters_and_word_like_strings():
    model = SpellingModel(load_lexicon("davis2010"))
    assert model.has_legal_clusters("shred", "CCCVC", 1) and not model.has_legal_clusters("shbed", "CCCVC", 1)
    assert all(map(model.is_affixed_word, ["childs", "bringed", "runned", "unchair"]))
    assert model.is_compound("catchair") and not (model.is_affixed_word("drilk") or model.is_compound("drilkent"))


def test_english_pseudowords_match_their_sources():
    _, differences = assert_pseudowords_match_sources("english", 200)
    assert abs(differences["old20"]) < 0.15 and abs(differences["n"]) < 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["english", "dutch", "french", "german", "italian", "portuguese", "spanish"])
def test_thousand_pseudowords_match_their_sources(name):
    pseudowords, differences = assert_pseudowords_match_sources(name, 1000)
    print(name, differences.round(2).to_dict())
    assert abs(differences["old20"]) < (0.15 if name == "english" else 0.2)
    assert abs(differences["n"]) < (1 if name == "english" else 1.5)
    if name == "english" and SCOWL_DIRECTORY.is_dir():
        entries = {entry for path in SCOWL_DIRECTORY.iterdir() for entry in path.read_text("utf-8").lower().split()}
        assert entries.isdisjoint(pseudowords)


def test_output_depends_on_seed_but_not_on_jobs():
    words = ["table", "garden", "table"]
    table = scm.pseudowords(words, count=3, jobs=1)
    assert table["source"].tolist() == [word for word in words for _ in range(3)] and table["pseudoword"].is_unique
    assert table.equals(scm.pseudowords(words, count=3, jobs=2))
    assert not table.equals(scm.pseudowords(words, count=3, seed=2))


def test_excluded_strings_and_second_vocabulary_are_avoided(write):
    first, second, third = scm.pseudowords("garden", count=3)["pseudoword"]
    path = write("other.csv", f"word,count\n{second},1\n{third},1\n")
    table = scm.pseudowords("garden", count=3, exclude=first.upper(), screen=path)
    assert table["pseudoword"].all() and not table["pseudoword"].isin([first, second, third]).any()


def test_screen_excludes_words_of_second_language():
    words, french = ["lame", "mare", "pile", "rose"], load_lexicon("french")
    assert any(map(french.is_listed, scm.pseudowords(words, count=10)["pseudoword"]))
    assert not any(map(french.is_listed, scm.pseudowords(words, count=10, screen="french")["pseudoword"]))


def test_custom_vocabulary_in_another_script(write):
    words = ["малина", "калина", "карета", "работа", "ракета", "машина", "галета", "рутина"]
    path = write("words.csv", "word,count\n" + "".join(f"{word},5\n" for word in words))
    (pseudoword,) = scm.pseudowords("малина", vocabulary=path)["pseudoword"]
    assert (
        len(pseudoword) == 6 and pseudoword not in words and collect_trigrams([pseudoword]) <= collect_trigrams(words)
    )


def test_generation_failure_returns_empty_row_with_note(write, caplog):
    table = scm.pseudowords("cat", vocabulary=write("words.csv", "word,count\ncat,5\ndog,5\n"))
    assert table["pseudoword"].tolist() == [""] and "2 were words" in table["note"].item()
    assert "Too few pseudowords could be made for cat" in caplog.text


@pytest.mark.parametrize(
    "content", ["Garden\nword\nnull\n", "Item\nGarden\nword\nnull\n", "id;Word\n1;Garden\n2;word\n3;null\n"]
)
def test_command_reads_lists_with_and_without_header(cli, write, content):
    cli("pseudowords", "--file", write("list.txt", content), "--out", "out.csv")
    table = pd.read_csv("out.csv", keep_default_na=False)
    assert list(table.columns[:4]) == ["source", "pseudoword", "old20", "n"]
    assert table["source"].tolist() == ["garden", "word", "null"]
    assert table["pseudoword"].tolist() == scm.pseudowords(table["source"])["pseudoword"].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either words or `file`"),
        ({"words": "ice cream"}, "characters other than letters"),
        ({"words": ["cat", ""]}, "is empty"),
        ({"words": "cat", "count": 0}, "count"),
        ({"words": ["cat"] * 101, "count": 1000}, "limit of 100,000"),
        ({"words": "cat", "screen": "frensh"}, "french"),
        ({"words": pd.DataFrame({"a": ["cat"], "b": ["dog"]})}, 'column="NAME"'),
    ],
)
def test_invalid_input_is_rejected(arguments, message):
    with pytest.raises(InputError, match=message):
        scm.pseudowords(**arguments)
