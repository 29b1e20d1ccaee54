"""The within-category against cross-category t-tests."""

import numpy as np
import pytest
from scipy.stats import ttest_ind

from scm.embeddings.categories import build_contrasts, compute_category_tests
from scm.embeddings.characters import PAPER_CHARACTERS
from scm.embeddings.published import get_published_tests
from scm.embeddings.spec import Model

CHARACTERS = list(PAPER_CHARACTERS)


@pytest.fixture
def similarities():
    values = np.random.default_rng(1).normal(size=(3, 62, 62))
    return values + values.swapaxes(1, 2)


def test_degrees_of_freedom_match_paper(similarities):
    assert compute_category_tests(CHARACTERS, similarities)["df"].tolist() == [563, 1844, 1324, 674, 1158, 438]


def test_contrast_masks_select_pairs_by_label():
    characters = "b1aA2yBé,e"

    def list_pairs(mask):
        return {
            "".join(sorted(characters[first_index] + characters[second_index]))
            for first_index, second_index in np.argwhere(mask)
        }

    actual = {
        contrast.name: (list_pairs(contrast.within), list_pairs(contrast.across))
        for contrast in build_contrasts(characters)
    }
    assert actual["digits"][0] == {"12"}
    assert actual["same letter"] == ({"Aa", "Bb"}, {"Ab", "Ae", "Ay", "Ba", "Be", "By"})
    assert actual["vowels"] == ({"ae", "Ae"}, {"ab", "Ab", "be", "Ba", "AB", "Be"})


def test_minimum_t_matches_scipy(similarities):
    table = compute_category_tests(CHARACTERS, similarities)
    for contrast, row in zip(build_contrasts(CHARACTERS), table.itertuples(), strict=True):
        within, across = similarities[:, contrast.within], similarities[:, contrast.across]
        test = ttest_ind(within, across, axis=1, alternative="greater")
        assert (row.t, row.t_max) == pytest.approx((test.statistic.min(), test.statistic.max()))
        assert row.p == pytest.approx(test.pvalue.max())


def test_effect_requires_significance_in_every_run(similarities):
    similarities[:2, 52:, 52:] += 5
    assert compute_category_tests(CHARACTERS, similarities[:2])["effect"][0]
    assert not compute_category_tests(CHARACTERS, similarities)["effect"][0]


def test_characters_without_vectors_are_excluded(similarities):
    similarities[:, 51:], similarities[:, :, 51:] = np.nan, np.nan  # z and the digits
    table = compute_category_tests(CHARACTERS, similarities).set_index("contrast")
    assert table["df"].to_dict() == {"same case": 1273, "same letter": 648, "consonants": 1110, "vowels": 428}


def test_published_values_fall_back_to_best_model_of_class():
    def get_consonant_mean(**settings):
        return get_published_tests(Model(**settings)).set_index("contrast").loc["consonants", "paper_within"]

    assert get_consonant_mean() == get_consonant_mean(method="counts", radius=2) == 0.32
    assert get_consonant_mean(freeze_outputs=True, method="counts") == 0.399
    assert get_consonant_mean(model="randind", method="counts") == 0.657
    assert get_consonant_mean(model="randind", method="counts", radius=3) == 0.82
