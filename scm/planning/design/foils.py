"""Generate a pseudoword foil for each word, with the same prime types."""

from collections import Counter
from collections.abc import Sequence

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


class FoilGenerator:
    def __init__(
        self, lexicon: Lexicon, spellings: Spellings, screen: Sequence[Lexicon], seed: int, tolerance: float
    ) -> None:
        self._lexicon, self._screen, self._seed, self._tolerance = lexicon, screen, seed, tolerance
        self._spellings = spellings

    def generate_foils(
        self, targets: pd.DataFrame, pools: list[Pool], excluded: set[str], matched_variables: Sequence[str] = ()
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return the foils as an item table, and the words of `targets` without a foil."""
        words = targets[targets["lexicality"] == "word"]
        matched_variables = [
            name for name in matched_variables if name in _MATCHABLE_VARIABLES and words["group"].nunique() > 1
        ]
        alternative_count = _ALTERNATIVE_COUNT if matched_variables else 1
        pools_by_name = {pool.name: pool for pool in pools}
        word_rows = {row["target"]: row for row in words.to_dict("records")}
        used_targets, used_strings = set(targets["target"]), excluded | collect_strings(targets)
        rows, foil_counts, pending_words = [], Counter[str](), list(word_rows)
        for count in (alternative_count, *_RETRY_COUNTS):
            if not pending_words:
                break
            words_by_spelling = {self._spellings.get_spelling(word): word for word in pending_words}
            generated = generate_pseudowords(
                self._lexicon, list(words_by_spelling), count, self._seed, used_strings, self._screen
            )
            for source, foil in zip(generated["source"].map(words_by_spelling), generated["pseudoword"], strict=True):
                pool = pools_by_name[word_rows[source]["group"]]
                if not foil or foil in used_strings or foil_counts[source] == alternative_count:
                    continue
                primes = pool.make_primes(Item(foil)) if pool.search.is_presentable(foil) else None
                if primes is not None and used_targets.isdisjoint(primes.values()):
                    rows.append(
                        word_rows[source]
                        | {"target": foil, "lexicality": "nonword", "source": source, "primes": primes}
                    )
                    foil_counts[source] += 1
                    used_targets.add(foil)
                    used_strings.update([foil, *primes.values()])
            pending_words = [word for word in pending_words if not foil_counts[word]]
        foils = pd.DataFrame(rows, columns=targets.columns)
        if matched_variables and rows:
            foils = foils[self._match_alternatives(foils, matched_variables)]
        word_indices = {word: index for index, word in enumerate(word_rows)}
        return foils.sort_values("source", key=lambda sources: sources.map(word_indices)), pending_words

    def _match_alternatives(self, foils: pd.DataFrame, matched_variables: list[str]) -> np.ndarray:
        values, source_values = (
            np.column_stack(
                [compute_variable(name, self._lexicon, foils[column].tolist()) for name in matched_variables]
            )
            for column in ("target", "source")
        )
        sources, groups = (pd.factorize(foils[column])[0] for column in ("source", "group"))
        return select_alternatives(values, source_values, sources, groups, self._tolerance)
