"""The spellings that participants see, where a built-in vocabulary writes ß as ss or œ as oe."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from scm.columns.word_lists import read_word_list
from scm.lexicon.builtin import load_ligature_spellings
from scm.lexicon.languages import LIGATURES
from scm.lexicon.words import Lexicon, normalize_string
from scm.planning.design.spec import DesignSpec


class Spellings:
    """Maps the vocabulary's form of a word (grösse) to its real spelling (größe).

    The dictionary accepts both Masse and Maße, so a ligature in the user's own words takes precedence.
    `table_paths` are the files of words that `spec` names.
    """

    def __init__(self, spec: DesignSpec, lexicon: Lexicon, table_paths: list[Path]) -> None:
        self._spellings = dict(load_ligature_spellings(lexicon.language))
        if lexicon.language in LIGATURES:
            ligature, _ = LIGATURES[lexicon.language]
            user_words = map(normalize_string, _iterate_user_words(spec, table_paths))
            self._spellings |= {lexicon.normalize_string(word): word for word in user_words if ligature in word}

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def has_ligature(self, word: str) -> bool:
        """Return whether the real spelling of `word` has ß or œ."""
        return word in self._spellings

    def get_spelling(self, word: str) -> str:
        """Return the real spelling of `word`, which is in the vocabulary's form."""
        return self._spellings.get(word, word)

    def count_letters(self, word: str) -> int:
        """Return the number of letters that participants see of `word`."""
        return len(self.get_spelling(word))

    def respell_items(self, items: pd.DataFrame) -> pd.DataFrame:
        """Return `items` with the real spelling of each target, source word and prime."""
        primes = [
            {condition: self.get_spelling(prime) for condition, prime in item_primes.items()}
            for item_primes in items["primes"]
        ]
        return items.assign(
            target=items["target"].map(self.get_spelling), source=items["source"].map(self.get_spelling), primes=primes
        )


def _iterate_user_words(spec: DesignSpec, table_paths: list[Path]) -> Iterator[str]:
    """Yield the added words, the candidates, and the words of the user's tables, as they are written."""
    yield from spec.vocabulary.add
    sources = list(spec.candidates)
    for group in spec.groups:
        sources += group.candidates
    yield from (source for source in sources if isinstance(source, str))
    frames = [source for source in sources if isinstance(source, pd.DataFrame)]
    for table_source in (*frames, *table_paths):
        yield from read_word_list(table_source).get_cells()
