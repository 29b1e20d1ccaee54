"""The category tests of Schubert, Cohen and Fischer-Baum (2020), Results, from the TASA corpus."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from scm.embeddings.spec import Model

BEST_NEURAL = Model()
BEST_RANDIND = Model(model="randind", position="basic", method="counts")


class _PublishedTest(NamedTuple):
    within: float  # mean similarity
    across: float
    t: str  # for its two best models, the paper gives a bound over ten runs


_PUBLISHED_TESTS = {
    BEST_NEURAL: {
        "digits": _PublishedTest(0.89, 0.20, "> 26.83"),
        "letters": _PublishedTest(0.26, 0.20, "> 2.16"),
        "same case": _PublishedTest(0.41, 0.13, "> 20.63"),
        "same letter": _PublishedTest(0.33, 0.13, "> 5.59"),
        "consonants": _PublishedTest(0.32, 0.13, "> 12.22"),
        "vowels": _PublishedTest(0.32, 0.13, "> 4.53"),
    },
    BEST_RANDIND: {
        "digits": _PublishedTest(0.90, 0.40, "> 30.08"),
        "letters": _PublishedTest(0.84, 0.40, "> 69.76"),
        "same case": _PublishedTest(0.91, 0.80, "> 11.68"),
        "same letter": _PublishedTest(0.82, 0.80, "< 0.8"),
        "consonants": _PublishedTest(0.82, 0.84, "< -2.73"),
        "vowels": _PublishedTest(0.85, 0.84, "< 1.03"),
    },
    replace(BEST_NEURAL, freeze_outputs=True): {
        "same letter": _PublishedTest(0.384, 0.215, "6.01"),
        "consonants": _PublishedTest(0.399, 0.227, "14.79"),
        "vowels": _PublishedTest(0.449, 0.227, "8.04"),
    },
    replace(BEST_RANDIND, position="positional"): {
        "same letter": _PublishedTest(0.566, 0.547, "0.83"),
        "consonants": _PublishedTest(0.657, 0.676, "-1.69"),
        "vowels": _PublishedTest(0.706, 0.676, "1.03"),
    },
}


def to_paper_method(model: Model) -> Model:
    """Return `model` with the paper's training method."""
    return replace(model, method="sgd") if model.model == "neural" else model


def get_published_tests(model: Model) -> pd.DataFrame:
    """Return the paper's values for `model`, or else for its best model of the same class."""
    paper_model = to_paper_method(model)
    if paper_model not in _PUBLISHED_TESTS:
        paper_model = BEST_NEURAL if model.model == "neural" else BEST_RANDIND
    rows = [(contrast, *values, paper_model.name) for contrast, values in _PUBLISHED_TESTS[paper_model].items()]
    return pd.DataFrame(rows, columns=["contrast", "paper_within", "paper_across", "paper_t", "paper_model"])
