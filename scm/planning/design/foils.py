"""Generate a pseudoword foil for each word, with the same prime types."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.words import Lexicon
from scm.planning.design.matching import select_alternatives
from scm.planning.design.pools import Pool, collect_strings
from scm.planning.design.spelling import Spellings
from scm.stimuli.primes import Item
from scm.stimuli.pseudowords import generate_pseudowords
from scm.stimuli.variables import compute_variable

_MATCHABLE_VARIABLES = ("n", "old20", "bigram_frequency")
_ALTERNATIVE_COUNT = 3  # candidate foils per word, for matching the foils between groups
_RETRY_COUNTS = (8, 40)  # pseudowords per word that still has no foil


class GeneratedFoils(NamedTuple):
    """The foils of a set of words."""

    foils: pd.DataFrame  # an item table, in the order of the source words
    unpaired_words: list[str]  # for which no foil was found


class FoilGenerator:
    """Generates foils that are in none of the `screen` vocabularies, and matches them within `tolerance`."""

    def __init__(
        self, lexicon: Lexicon, spellings: Spellings, screen: Sequence[Lexicon], seed: int, tolerance: float
    ) -> None:
        self._lexicon = lexicon
        self._spellings = spellings
        self._screen = screen
        self._seed = seed
        self._tolerance = tolerance

    def generate_foils(
        self, targets: pd.DataFrame, pools: list[Pool], excluded: set[str], matched_variables: Sequence[str] = ()
    ) -> GeneratedFoils:
        """Generate a foil for each word of `targets`, with the groups' foils matched on `matched_variables`."""
        words = targets[targets["lexicality"] == "word"]
        has_several_groups = words["group"].nunique() > 1
        matched_variables = [name for name in matched_variables if has_several_groups and name in _MATCHABLE_VARIABLES]
        alternative_count = _ALTERNATIVE_COUNT if matched_variables else 1
        foils = self._generate_alternatives(targets, pools, excluded, alternative_count)
        paired_words = set(foils["source"])
        if matched_variables and paired_words:
            foils = foils[self._match_alternatives(foils, matched_variables)]
        index_by_word = {word: index for index, word in enumerate(words["target"])}
        return GeneratedFoils(
            foils.sort_values("source", key=lambda sources: sources.map(index_by_word)),
            unpaired_words=[word for word in index_by_word if word not in paired_words],
        )

    def _generate_alternatives(
        self, targets: pd.DataFrame, pools: list[Pool], excluded: set[str], alternative_count: int
    ) -> pd.DataFrame:
        """Return an item table of up to `alternative_count` foils per word, each with a prime in every condition."""
        pool_by_group = {pool.name: pool for pool in pools}
        row_by_word = {row["target"]: row for row in targets.to_dict("records") if row["lexicality"] == "word"}
        used_targets = set(targets["target"])
        used_strings = excluded | collect_strings(targets)
        rows = []
        foil_counts: Counter[str] = Counter()
        for pseudoword_count in (alternative_count, *_RETRY_COUNTS):
            word_by_spelling = {
                self._spellings.get_spelling(word): word for word in row_by_word if not foil_counts[word]
            }
            if not word_by_spelling:
                break
            generated = generate_pseudowords(
                self._lexicon, list(word_by_spelling), pseudoword_count, self._seed, used_strings, self._screen
            )
            for word, foil in zip(generated["source"].map(word_by_spelling), generated["pseudoword"], strict=True):
                if not foil or foil in used_strings or foil_counts[word] == alternative_count:
                    continue
                word_row = row_by_word[word]
                pool = pool_by_group[word_row["group"]]
                primes = pool.make_primes(Item(foil)) if pool.search.is_presentable(foil) else None
                if primes is None or not used_targets.isdisjoint(primes.values()):
                    continue
                rows.append(word_row | {"target": foil, "lexicality": "nonword", "source": word, "primes": primes})
                foil_counts[word] += 1
                used_targets.add(foil)
                used_strings.update([foil, *primes.values()])
        return pd.DataFrame(rows, columns=targets.columns)

    def _match_alternatives(self, foils: pd.DataFrame, matched_variables: list[str]) -> np.ndarray:
        """Return a mask that selects one of the alternative `foils` of each word."""

        def compute_values(strings: pd.Series) -> np.ndarray:
            columns = [compute_variable(name, self._lexicon, strings.tolist()) for name in matched_variables]
            return np.column_stack(columns)

        source_codes, _ = pd.factorize(foils["source"])
        group_codes, _ = pd.factorize(foils["group"])
        return select_alternatives(
            compute_values(foils["target"]), compute_values(foils["source"]), source_codes, group_codes, self._tolerance
        )
