"""The `corpus` argument as text or as several paths, and the characters that are reported by default."""

from pathlib import Path

import pandas as pd
import pytest

from scm.embeddings import corpus_input
from scm.embeddings.characters import PAPER_CHARACTERS
from scm.embeddings.training import train_embeddings
from scm.errors import InputError

LINES = ["Le cafe\u0301 a fermé, déjà.", "Über 12 Äpfel", "the end"]
FRENCH = "Ça va, le garçon a été à l'école près de la forêt. " + "Il est parti dans la nuit avec son chien. " * 10


def train_randind(corpus, **options):
    return train_embeddings(corpus, **{"model": "randind", "characters": "all", "word_boundaries": True} | options)


@pytest.fixture
def expected(write):
    return train_randind(write("expected.txt", "\n".join(LINES))).vectors()


@pytest.mark.parametrize("convert", [list, tuple, iter, pd.Series, "\n".join, "\r\n".join])
def test_texts_equal_file_with_one_document_per_line(convert, expected, monkeypatch):
    monkeypatch.setattr(corpus_input, "BLOCK_SIZE", 5)
    assert train_randind(convert(LINES)).vectors().equals(expected)


def test_list_item_is_one_document_unless_documents_is_lines(expected):
    texts = [line.replace(" ", "\n", 1) for line in LINES]
    assert train_randind(texts).vectors().equals(expected)
    assert train_randind(texts, documents="lines").corpus["documents"].item() == 6


def test_long_string_without_line_break_is_text():
    assert train_randind("and/or " * 1000).characters["count"]["/"] == 1000


@pytest.mark.parametrize("convert", [str, Path])
def test_list_of_paths_reads_each_file_as_one_document(write, expected, convert):
    paths = [write(f"part{index}", line.replace(" ", "\n", 1)) for index, line in enumerate(LINES)]
    results = train_randind([convert(path) for path in paths])
    assert results.vectors().equals(expected)
    assert results.inputs == paths


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ("the cat sat", "no such file or directory.*pass it in a list"),
        ("a\0b", "no such file or directory"),
        ("missing.txt", r"missing\.txt: no such file"),
        (["missing.txt", "other.txt"], r"missing\.txt: no such file"),
        ("", "no such file or directory"),
        ([], "contains no text"),
        ([["the", "cat"]], r"corpus\[0\] must be a string or a path, not list"),
        (pd.Series(["the cat", None]), r"corpus\[1\] must be a string"),
        (pd.DataFrame({"text": LINES}), "not DataFrame"),
        (b"the cat\n", "not bytes"),
        (None, "not NoneType"),
        (["caf\udce9"], r"U\+DCE9"),
    ],
)
def test_invalid_corpus_raises_input_error(corpus, message):
    with pytest.raises(InputError, match=message):
        train_randind(corpus)


def test_french_corpus_reports_its_accented_letters_in_both_cases():
    characters = train_randind([FRENCH] * 100 + ["Zoë"], characters=None).characters
    assert "".join(characters.index) == PAPER_CHARACTERS + "Çàçèéê"


def test_english_corpus_with_loanwords_reports_62_characters(sample_text, caplog):
    characters = train_randind([sample_text + "café " * 10] * 10, characters=None).characters
    assert "".join(characters.index) == PAPER_CHARACTERS
    assert "only if `characters` names them: é" in caplog.text
