"""A synthetic priming study with a known effect, and a user who follows each message's first remedy."""

import ast
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import yaml

WORDS = [
    *("garden", "market", "doctor", "window", "silver", "candle", "bridge", "forest"),
    *("walrus", "tinsel", "quiver", "fodder", "muffin", "pebble", "saddle", "goblet"),
]
NONWORDS = [
    *("garpen", "morket", "dactor", "wintow", "sulver", "condle", "bradge", "furest"),
    *("walrup", "tansel", "quaber", "fidder", "moffin", "pubble", "seddle", "gablet"),
]
UNRELATED_PRIMES = [
    *("switch", "should", "laying", "castle", "bought", "mostly", "output", "living"),
    *("become", "backup", "almost", "lavish", "target", "chairs", "fought", "whisky"),
]


@pytest.fixture(scope="session")
def study():
    """Eight participants on two lists. Priming is exactly 30 ms for words, once the slow errors are left out."""
    rng = np.random.default_rng(0)
    item_offsets = rng.integers(-20, 20, 32) + np.repeat([0, 80, 150, 150], 8)
    # Participants on the same list have opposite noise, which leaves every mean exact.
    noise = np.outer([0, 0, 0, 0, 1, 1, -1, -1], rng.integers(-40, 40, 32))
    rows = []
    for participant, speed in enumerate(rng.integers(520, 640, 8)):
        for index in rng.permutation(32):
            target = (WORDS + NONWORDS)[index]
            is_word = index < 16
            is_related = (index + participant) % 2 == 0
            is_error = participant < 2 and index % 8 < 2  # the same targets on both lists
            says_word = is_word != is_error
            baseline = speed + item_offsets[index] + noise[participant, index]
            rows.append(
                {
                    "participant": participant + 1,
                    "target": target,
                    "prime": target if is_related else UNRELATED_PRIMES[index % 16],
                    "condition": "related" if is_related else "unrelated",
                    "lexicality": "word" if is_word else "nonword",
                    "soa": 50,
                    "rt": baseline - 30 * (is_related and is_word) + 400 * is_error,
                    "correct": int(not is_error),
                    "response": "j" if says_word else "f",
                    "key": "j" if is_word else "f",
                    "list": "AB"[participant % 2],
                    "frequency": "low" if index % 16 >= 8 else "high",
                }
            )
    return pd.DataFrame(rows)


@pytest.fixture(scope="session")
def parse_remedy():
    """Return a function that extracts the settings of a message's first remedy, in any interface's syntax."""

    def parse_first_remedy(message):
        sentence = re.search(r"(?:Give|Name it with|Choose one with) (.*?)(?:\. |\.$|, or | if |, which )", message)[1]
        if sentence.startswith("--"):
            words = shlex.split(sentence)
            return [word for option, value in zip(words, words[1:]) if option[:2] == "--" for word in (option, value)]  # noqa: B905, RUF007
        settings = {}
        for snippet in re.findall(r"`(\w+[=:] ?[^`]+)`", sentence):
            keyword = re.fullmatch(r"(\w+)=(.*)", snippet)
            settings |= {keyword[1]: ast.literal_eval(keyword[2])} if keyword else yaml.load(snippet, yaml.BaseLoader)
        return settings

    return parse_first_remedy
