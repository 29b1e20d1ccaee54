"""Words that are displayed without their accents, as capitals often are in French, Italian and Spanish."""

from functools import lru_cache

import numpy as np

from scm.lexicon.words import Lexicon

# Acute, grave and circumflex accents only. A letter such as ñ or ü is never replaced by the plain one.
_UNACCENTED_LETTERS = str.maketrans("áàâéèêíìîóòôúùû", "aaaeeeiiiooouuu")


def restore_accents(lexicon: Lexicon, string: str) -> str:
    """Return the most frequent word that is `string` with accents, or `string` if it is a word or there is none."""
    if string in lexicon:
        return string
    return _index_accented_words(lexicon).get(string, string)


@lru_cache(maxsize=8)
def _index_accented_words(lexicon: Lexicon) -> dict[str, str]:
    indices = [index for index, word in enumerate(lexicon.words) if not word.isascii()]
    order = np.argsort(lexicon.per_million[indices], kind="stable")  # the most frequent word is entered last
    words = [lexicon.words[indices[position]] for position in order.tolist()]
    return {word.translate(_UNACCENTED_LETTERS): word for word in words}
