"""The affix learner, on a synthetic word list and on the built-in vocabularies."""

import pytest

import scm
from scm.lexicon import morphology
from scm.lexicon.morphology import load_morphology
from scm.lexicon.vocabulary import load_lexicon
from scm.lexicon.words import Lexicon

STEMS = ["dark", "kind", "calm", "bold", "happy", "drum", "bake", "tea", "cup"]
SUFFIXED_WORDS = ["darkness", "kindness", "calmness", "happiness", "drumming", "baking", "calming"]
PREFIXED_WORDS = ["unkind", "unhappy", "uncalm"]
OTHER_WORDS = ["harness", "uncle", "boldly", "darkly", "teacup"]
FREQUENCIES = dict.fromkeys(STEMS, 100.0) | dict.fromkeys(SUFFIXED_WORDS + PREFIXED_WORDS + OTHER_WORDS, 5.0)


@pytest.fixture
def lexicon(tmp_path, monkeypatch):
    monkeypatch.setenv("SCM_CACHE_DIR", str(tmp_path / "cache"))
    load_morphology.cache_clear()
    return Lexicon.from_frequencies(FREQUENCIES)


def test_affix_counts_and_reliabilities_equal_worked_values(lexicon):
    learned = load_morphology(lexicon)
    # Five words end in -ness, and all but harness have a stem. Smoothing adds 5 to the denominator.
    assert learned.suffixes["ness"] == (4, pytest.approx(4 / (5 + 5)))
    # Four words begin with un-, and all but uncle have a stem.
    assert learned.prefixes["un"] == (3, pytest.approx(3 / (4 + 5), abs=1e-4))
    assert "ly" not in learned.suffixes  # two words are too few


@pytest.mark.parametrize(
    ("string", "parts", "kind"),
    [
        ("darkness", "dark + ness", "suffix"),
        ("boldness", "bold + ness", "suffix"),  # a nonword in this vocabulary
        ("happiness", "happy + ness", "suffix"),
        ("drumming", "drum + ing", "suffix"),
        ("baking", "bake + ing", "suffix"),
        ("unkind", "un + kind", "prefix"),
        ("teacup", "tea + cup", "compound"),
    ],
)
def test_best_split(lexicon, string, parts, kind):
    split = load_morphology(lexicon).find_best_split(string)
    assert (split.format_parts(), split.kind) == (parts, kind)


@pytest.mark.parametrize("string", ["", "dark", "harness", "uncle", "nessdark", "darkun"])
def test_string_without_stem_and_affix_has_no_split(lexicon, string):
    assert load_morphology(lexicon).find_best_split(string) is None


def test_both_constituents_of_a_compound_are_stems(lexicon):
    assert {split.stem for split in load_morphology(lexicon).list_splits("teacup")} == {"tea", "cup"}


def test_cached_affixes_equal_fresh_ones(lexicon, monkeypatch):
    fresh = load_morphology(lexicon)
    load_morphology.cache_clear()
    monkeypatch.delattr(morphology, "_learn_affixes")
    cached = load_morphology(lexicon)
    assert cached is not fresh
    assert (cached.suffixes, cached.prefixes) == (fresh.suffixes, fresh.prefixes)
    assert cached.list_splits("unkindness") == fresh.list_splits("unkindness")


def test_cache_distinguishes_frequencies(lexicon):
    assert "ness" in load_morphology(lexicon).suffixes
    rare_stem_lexicon = Lexicon.from_frequencies(FREQUENCIES | dict.fromkeys(STEMS, 0.01))
    assert "ness" not in load_morphology(rare_stem_lexicon).suffixes


@pytest.mark.parametrize(
    ("vocabulary", "suffixes", "prefixes"),
    [
        ("english", "ness less ful ing er", "un over mis"),
        ("french", "ment eur ait", "re sur dé"),
        ("german", "heit los lich ung", "un ver"),
        ("dutch", "heid je loos ing", "on ver"),
        ("spanish", "mente dor", "des sobre"),
        ("italian", "mente issimo", "ri sotto"),
        ("portuguese", "mente dor", "des sobre"),
    ],
)
def test_well_known_affixes_are_more_reliable_than_chance_endings(vocabulary, suffixes, prefixes):
    learned = load_morphology(load_lexicon(vocabulary))
    affixes = {f"-{text}": learned.suffixes[text] for text in suffixes.split()}
    affixes |= {f"{text}-": learned.prefixes[text] for text in prefixes.split()}
    assert [name for name, affix in affixes.items() if affix.word_count < 15 or affix.reliability < 0.25] == []


def test_neighbours_shows_splits_from_a_user_word_list(lexicon, write):
    rows = "".join(f"{word},{frequency}\n" for word, frequency in FREQUENCIES.items())
    path = write("words.csv", f"word,per_million\n{rows}")
    table = scm.neighbours(["boldness", "teacup", "harness"], prime="unkind", best=0, vocabulary=path)
    assert table["split"].tolist() == ["bold + ness", "tea + cup", ""]
    assert table["split_kind"].tolist() == ["suffix", "compound", ""]
    assert table["split_productivity"].isna().tolist() == [False, False, True]
    assert set(table["prime_split"]) == {"un + kind"}


def test_neighbours_prints_the_split(cli):
    assert "clean + er (suffix" in cli("neighbours", "cleaner", "--best", 0).output
