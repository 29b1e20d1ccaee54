"""The criteria and the default screening of drawn targets."""

import numpy as np
import pandas as pd
import pytest

from scm.errors import InputError
from scm.experiment.design import load_design
from scm.lexicon.builtin import VOCABULARIES
from scm.lexicon.distance import compute_neighbourhood_statistics
from scm.lexicon.vocabulary import load_lexicon
from scm.lexicon.words import Lexicon
from scm.stimuli.criteria import SelectionSpec
from scm.stimuli.primes import PrimeMaker
from scm.stimuli.search import CandidateSearch
from scm.stimuli.selection import draw_stimuli
from scm.stimuli.suitability import is_offensive
from scm.stimuli.variables import compute_variable


def draw_targets(vocabulary="english", primes=None, **criteria):
    lexicon = load_lexicon(vocabulary)
    return draw_stimuli([SelectionSpec(**criteria)], primes or {}, lexicon, PrimeMaker(lexicon, 1, False, False), 1)


def collect_candidates(**criteria):
    return {items[0].target for items in CandidateSearch(SelectionSpec(count=1, **criteria), load_lexicon(), "1")}


def test_bigram_frequency_is_the_mean_token_count():
    lexicon = Lexicon.from_frequencies({"aba": 10, "ab": 1, "bab": 100})
    # ab: 10 + 1 + 100; ba: 10 + 100; the other pairs do not occur.
    actual = compute_variable("bigram_frequency", lexicon, ["ab", "aba", "abz", "a", "bb"])
    assert actual.tolist() == [111, 110.5, 55.5, 0, 0]


def test_zipf_old20_and_bigram_frequency_restrict_the_draw():
    targets = draw_targets(count=15, zipf=(4, 4.5), old20=(2, 2.5), bigram_frequency=(1e4, 2e4))["target"].tolist()
    lexicon = load_lexicon()
    assert pd.Series(lexicon.get_zipf(targets)).between(4, 4.5).all()
    assert compute_neighbourhood_statistics(lexicon, targets)["old20"].between(2, 2.5).all()
    assert pd.Series(compute_variable("bigram_frequency", lexicon, targets)).between(1e4, 2e4).all()


def test_default_draws_are_familiar_and_inoffensive():
    candidates = collect_candidates(length=(3, 4))
    assert {"cat", "bass", "gym", "lamp"} <= candidates
    assert not candidates & {"fuck", "shit", "nth", "mph", "etc", "prof", "john", "wont", "hmm"}
    assert load_lexicon().get_zipf(candidates).min() == 3
    assert "shit" in collect_candidates(length=4, allow_offensive=True)
    assert "lope" in collect_candidates(length=4, zipf=(1, 3)) - candidates


def test_every_built_in_language_has_an_offensive_list():
    probes = {
        "en": ("fucking", "class"),
        "fr": ("salopes", "culture"),
        "de": ("scheisse", "marsch"),
        "nl": ("klootzak", "kunst"),
        "es": ("putas", "disputa"),
        "it": ("stronzo", "figura"),
        "pt": ("caralho", "custo"),
    }
    assert probes.keys() == {vocabulary.language for vocabulary in VOCABULARIES.values()}
    for language, words in probes.items():
        for lexicon_language in (language, None):
            lexicon = Lexicon([], np.array([]), language=lexicon_language)
            assert [is_offensive(word, lexicon) for word in words] == [True, False], words


def test_no_drawn_target_is_the_prime_of_another():
    stimuli = draw_targets(count=150, length=3, zipf=(3.5, 7), primes={"related": "word_neighbour"})
    assert not set(stimuli["target"]) & set(stimuli["related"])


def test_legal_nonwords_are_distinct_pseudowords_that_meet_the_criteria():
    targets = draw_targets(count=20, length=6, nonwords="legal", neighbours=(1, 3))["target"]
    lexicon = load_lexicon()
    assert targets.is_unique and set(targets.str.len()) == {6}
    assert not any(map(lexicon.is_attested, targets))
    assert all(1 <= len(lexicon.find_neighbours(target)) <= 3 for target in targets)


def test_too_few_candidates_error_names_criterion_and_counts(write):
    path = write("words.csv", "word,per_million\ncat,1\ncot,2\ncut,3\ndog,4\nhorse,2\n")
    with pytest.raises(InputError) as error:
        draw_targets(path, count=2, length=3, frequency=(2, 4), neighbours=0)
    assert "only 1 targets" in str(error.value)
    assert "falls short at neighbours [0, 0]" in str(error.value)
    assert "length [3, 3]: 4 (4 meet it alone); frequency [2, 4]: 3 (4 meet it alone)" in str(error.value)


def test_american_spellings_are_drawn_from_the_american_vocabulary():
    search = CandidateSearch(SelectionSpec(count=1, length=5), load_lexicon("english-us"), "1")
    candidates = {items[0].target for items in search}
    assert {"color", "table"} <= candidates
    assert "brent" not in candidates


@pytest.mark.parametrize("vocabulary", ["davis2010", "english"])
def test_draw_method_decides_the_screening_in_every_vocabulary(vocabulary):
    def compute_min_zipf(**settings):
        design = load_design({"stimuli": {"count": 60}, "vocabulary": vocabulary} | settings)
        return load_lexicon(vocabulary).get_zipf(design.trials["target"]).min()

    assert compute_min_zipf() >= 3
    assert compute_min_zipf(draw_method="unscreened") < 3


def test_draw_method_without_criteria_is_rejected():
    with pytest.raises(InputError, match="`draw_method` applies only"):
        load_design({"stimuli": ["plant"], "draw_method": "unscreened"})


def test_recipe_accepts_a_list_that_overrides_its_criteria(root):
    design = load_design(root / "experiments/form_priming.yaml", stimuli=["design"])
    assert set(design.trials["target"]) == {"design"}
