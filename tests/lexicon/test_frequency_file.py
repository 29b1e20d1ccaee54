"""Reading a user's list of words and frequencies."""

import itertools
import logging

import pytest

import scm
from scm.errors import InputError
from scm.lexicon import frequency_file
from scm.lexicon.vocabulary import load_lexicon

COUNTS = "word,count\nthe,600\nnull,300\nfalse,100\n"
PER_MILLION = {"the": 600_000, "null": 300_000, "false": 100_000}


def get_frequencies(lexicon):
    return {word: lexicon.get_frequency(word) for word in lexicon.words}


@pytest.mark.parametrize(
    "content",
    [
        COUNTS,
        COUNTS + "Total,1000\n",
        "the\t600\nnull\t300\nFALSE\t100\n",
        "Word;Frequency\nThe;200\nthe;400\nnull;300\nfalse;100\nunseen;0\n",
        "My own list\n\nword count\nthe 600\nnull 300\nfalse 100\n",
        "word;per_million\nthe;600000,0\nnull;300000,0\nfalse;100000,0\nice cream;5,5\nwell-to-do;1,5\n",
        "word,zipf\nthe,8.77815125\nnull,8.47712125\nfalse,8\n",
        COUNTS.encode("utf-16"),
    ],
)
def test_list_formats_give_the_same_frequencies(write, content):
    assert get_frequencies(load_lexicon(write("words.txt", content))) == pytest.approx(PER_MILLION)


def test_note_names_excluded_rows(write, caplog):
    load_lexicon(write("words.csv", COUNTS + "The,1\nice cream,5\nunseen,0\na,9\n"))
    for part in ("Summed 1", "'ice cream'", "unseen", "outside 2 to 48 letters: a"):
        assert part in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,frequency\nthe,6.5\ncat,3.2\n", "could be logarithms"),
        ("word,rank\nthe,1\ncat,2\n", "holds the frequencies"),
        ("word\nthe\ncat\n", "no column of frequencies"),
        ("word,count\nthe,5\ncat,-2\n", "row 3"),
    ],
)
def test_ambiguous_list_is_rejected(write, content, message):
    with pytest.raises(InputError, match=message):
        load_lexicon(write("words.csv", content))


def test_alphabet_over_limit_is_rejected(write):
    rows = "".join(f"{chr(0x4E00 + index) * 2},1\n" for index in range(1001))
    with pytest.raises(InputError, match="limit is 1,000"):
        load_lexicon(write("words.csv", "word,count\n" + rows))


def test_subtlex_us_is_read(reference):
    lexicon = load_lexicon(reference / "user-files/subtlex_us.txt")
    assert all(word in lexicon for word in ("null", "false", "what", "no"))
    assert lexicon.get_frequency("the") == pytest.approx(30_000, rel=0.05)


# Synthetic excerpts with the headers of published lists: `lynx` has 2 per million and `goat` 20.
@pytest.mark.parametrize(
    "content",
    [
        "Word,FREQcount,SUBTLWF,Lg10WF,SUBTLCD,Zipf-value\nlynx,102,2.0,2.01,0.5,3.3\ngoat,1020,20.0,3.01,4.5,4.3\n",
        "Spelling,FreqCount,LogFreq(Zipf),LogFreqBNC(Zipf)\nlynx,402,3.301,2.5\ngoat,4020,4.301,4.5\n",
        "Word,FREQcount,FREQlemma,SUBTLEXWF,SUBTLEXCD,Zipf\nlynx,87,99,2.0,1.5,3.3\ngoat,874,990,20.0,9.5,4.3\n",
        "Word,WFfreqcount,SUBTLEX,lgSUBTLEX,Google00pm\nLynx,40,2.0,1.7,7.5\nlynx,11,2.0,1.7,7.5\nGoat,508,20.0,2.7,1.5\n",
        "Word;Freq. count;Freq. per million;Log freq.\nlynx;83;2,0;1,92\ngoat;832;20,0;2,92\n",
        "ortho,cgram,freqlemfilms2,freqfilms2,freqlivres\nlynx,NOM,3.5,2.0,9.5\ngoat,NOM,30.5,15.5,1.5\ngoat,VER,9.5,4.5,1.5\n",
        "Word,Cob,CobMln,CobLog\nlynx,36,2,0.3\ngoat,358,20,1.3\n",
        "spelling,subtlex.frequency,subtlex.frequency.million,lemma.million\nlynx,102,2.0,3.5\ngoat,1020,20.0,25.5\n",
        "word,frequency,zipf\nlynx,102,3.301\ngoat,1020,4.301\n",
        "word,frequency\nlynx,0.000002\ngoat,0.00002\n",
    ],
)
def test_excerpt_uses_its_rate_column(write, content):
    assert get_frequencies(load_lexicon(write("words.csv", content))) == pytest.approx({"lynx": 2, "goat": 20}, 1e-3)


def test_counts_are_scaled_by_a_proportional_rate_column(write):
    path = write("words.csv", "Word,Cob,CobMln\nlynx,5,0\ngoat,360,20\n")
    for setting in ({"source": str(path)}, {"source": str(path), "frequency": "Cob"}):
        assert get_frequencies(load_lexicon(setting)) == pytest.approx({"lynx": 5 / 18, "goat": 20})


def test_counts_use_their_total_unless_corpus_size_is_set(write, caplog):
    source = str(write("words.csv", COUNTS))
    load_lexicon(source)
    assert "Their total, 1,000, is taken as the corpus size" in caplog.text
    assert load_lexicon({"source": source, "corpus_size": 50_000_000}).get_frequency("the") == 12
    with pytest.raises(InputError, match="sums to 1,000"):
        load_lexicon({"source": source, "corpus_size": 50})
    with pytest.raises(InputError, match="applies to counts"):
        load_lexicon({"source": str(write("zipf.csv", "word,zipf\ncat,4.5\n")), "corpus_size": 50})


def test_rates_of_two_corpora_are_ambiguous(write):
    with pytest.raises(InputError, match="which of zipf_books, zipf_films"):
        load_lexicon(write("words.csv", "word,count,zipf_books,zipf_films\ncat,5,4.5,4.1\n"))


def test_large_file_is_cached_by_content_with_its_notes(write, caplog, monkeypatch, tmp_path):
    monkeypatch.setenv("SCM_CACHE_DIR", str(tmp_path / "cache"))
    rows = "".join(f"{''.join(letters)},1\n" for letters in itertools.product("abcdefg", repeat=5))
    path = write("words.csv", f"My title\nword,count\nice cream,1\ncat,7\n{rows}")
    first, first_notes = load_lexicon(path), list(caplog.messages)
    caplog.clear()
    with monkeypatch.context() as patch:
        patch.delattr(frequency_file, "read_word_list")
        assert load_lexicon(path).fingerprint == first.fingerprint
    assert caplog.messages == first_notes and len(first_notes) == 2
    assert {record.levelno for record in caplog.records} == {logging.WARNING}
    path.write_text(path.read_text().replace("cat,7", "cat,8"))
    assert load_lexicon(path).get_frequency("cat") > first.get_frequency("cat")


def test_file_is_screened_by_the_spelling_list_of_its_language(write):
    words = load_lexicon("davis2010").words[5000:5060]
    path = write("words.csv", "word,count\n" + "".join(f"{word},5\n" for word in words))
    lexicon = load_lexicon(path)
    assert (lexicon.language, lexicon.screening_languages) == (None, ("en",))
    assert lexicon.is_listed("trial") and not lexicon.is_word("trial")
    assert lexicon.with_names() is lexicon
    assert not load_lexicon(write("short.csv", COUNTS)).is_listed("trial")
    assert scm.neighbours(words[0], vocabulary=path, best=0)["zipf"].notna().all()
