"""Turn drawn words into nonword targets."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import tee

from scm.lexicon.words import Lexicon
from scm.stimuli.batches import split_batches
from scm.stimuli.criteria import SelectionSpec
from scm.stimuli.notation import classify_letter

_ATTEMPTS_PER_WORD = 20


def generate_matched_pseudowords(words: Iterator[str], lexicon: Lexicon, rng: random.Random) -> Iterator[str]:
    """Yield one pseudoword per source word, and then further ones for groups with narrow criteria."""
    from scm.stimuli.pseudowords import generate_pseudowords  # most experiments draw no nonwords

    for count, sources in zip((1, _ATTEMPTS_PER_WORD), tee(words), strict=True):
        for batch in split_batches(sources):
            generated = generate_pseudowords(lexicon, batch, count, seed=int(rng.random() * 2**32))
            yield from filter(None, generated["pseudoword"])


def substitute_letters(words: list[str], group: SelectionSpec, lexicon: Lexicon, rng: random.Random) -> Iterator[str]:
    """Yield `words` with one letter substituted, or two if the result must have no neighbour.

    A legal result keeps the consonant-vowel pattern, and each of its trigrams, boundaries included, occurs in a
    word (drilk). An illegal result ends in a bigram that ends no word (glazb).
    """
    attested_trigrams = _collect_attested_trigrams(lexicon)
    is_legal = group.nonwords == "legal"
    substitution_count = 2 if group.neighbours == (0, 0) else 1
    for _ in range(_ATTEMPTS_PER_WORD):
        for word in words:
            string = word
            for substitution_index in range(substitution_count):
                replaces_last_letter = not is_legal and substitution_index == 0
                index = len(word) - 1 if replaces_last_letter else int(rng.random() * len(word))
                letter = lexicon.alphabet[int(rng.random() * len(lexicon.alphabet))]
                string = string[:index] + letter + string[index + 1 :]
            if is_legal:
                has_same_pattern = [*map(classify_letter, string)] == [*map(classify_letter, word)]
                is_valid = has_same_pattern and _extract_trigrams(string) <= attested_trigrams
            else:
                is_valid = f"{string[-2:]} " not in attested_trigrams
            if is_valid and not lexicon.is_attested(string):
                yield string


@lru_cache(maxsize=1)
def _collect_attested_trigrams(lexicon: Lexicon) -> set[str]:
    return _extract_trigrams("  ".join(lexicon.words))


def _extract_trigrams(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[start : start + 3] for start in range(len(word))}
