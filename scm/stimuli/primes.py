"""Generate a prime for a target, by notation or by a rule that needs the lexicon."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator

from scm.errors import InputError, format_suggestion
from scm.lexicon.words import Lexicon
from scm.stimuli.notation import KeyedRandom, Pattern, PatternFiller, parse_notation

_FREQUENCY_MATCH_COUNT = 20  # an unrelated word is drawn from this many candidates nearest in frequency


class Item(NamedTuple):
    """A target for which primes are made."""

    target: str
    partner: str | None = None  # the neighbour drawn together with `target`


def _validate_recipe(recipe: str) -> str:
    if recipe.lower() in _RULES:
        return recipe.lower()
    if sum(symbol.isalpha() and symbol not in "dDcv" for symbol in recipe) > 3:
        raise ValueError(f"'{recipe}' is neither notation nor a kind of prime. {format_suggestion(recipe, _RULES)}")
    parse_notation(recipe)
    return recipe


Recipe = Annotated[str, AfterValidator(_validate_recipe)]
PrimeTypes = dict[str, Recipe | dict[int, Recipe]]  # by condition, and optionally by target length

_parse_notation_cached = cache(parse_notation)


def has_letter_positions(recipe: str) -> bool:
    """Return whether `recipe` refers to letter positions, and so depends on the target's length."""
    return recipe not in _RULES and any(pattern.min_target_length for pattern in _parse_notation_cached(recipe))


class PrimeMaker:
    """Makes primes from recipes. A prime depends only on the seed, the condition and its target."""

    def __init__(self, lexicon: Lexicon, seed: int, keep_consonant_vowel: bool, allow_word_primes: bool) -> None:
        self._lexicon = lexicon
        self._seed = seed
        self._filler = PatternFiller(lexicon, keep_consonant_vowel)
        self._allow_word_primes = allow_word_primes

    def make_prime(self, condition: str, recipes: str | dict[int, str], item: Item) -> str | None:
        """Return the prime for `item`, or None if no candidate exists or every candidate is screened out as a word."""
        recipe = recipes if isinstance(recipes, str) else recipes.get(len(item.target))
        if recipe is None:
            raise InputError(
                f"primes.{condition} has no notation for the {len(item.target)} letters of '{item.target}'."
            )
        key = f"{self._seed} {condition} {item.target}"
        if recipe in _RULES:
            candidates = _RULES[recipe](self, item, key)
        else:
            candidates = self._generate_from_notation(condition, recipe, item, key)
        return next(candidates, None)

    def _generate_from_notation(self, condition: str, recipe: str, item: Item, key: str) -> Iterator[str]:
        patterns = _parse_notation_cached(recipe)
        # The key omits `condition`, so that `13245|12435` and `1dd45|12dd5` choose the same position.
        pattern_index = KeyedRandom(f"{self._seed} {item.target}").draw_index(len(patterns)) if len(patterns) > 1 else 0
        pattern = patterns[pattern_index]
        if pattern.min_target_length > len(item.target):
            raise InputError(
                f"primes.{condition}: '{recipe}' needs {pattern.min_target_length} letters, "
                f"which '{item.target}' lacks."
            )
        if pattern.symbols == tuple(range(len(item.target))):
            return self._generate_identity(item, key)
        if self._allow_word_primes and not pattern.is_random:
            return self._filler.generate_candidates(pattern, item.target, key)
        return self._generate_nonwords(pattern, item.target, key)

    def _generate_nonwords(self, pattern: Pattern, target: str, key: str) -> Iterator[str]:
        if len(target) == 1:
            screens = [self._lexicon.is_word]  # spelling lists hold every letter
        elif pattern.is_random:
            # A corpus token (jugde) is the fallback, so that a pattern with few candidates keeps its prime.
            screens = [self._lexicon.is_attested, self._lexicon.is_listed]
        else:
            screens = [self._lexicon.is_listed]
        for is_excluded in screens:
            candidates = self._filler.generate_candidates(pattern, target, key)
            yield from (prime for prime in candidates if prime != target and not is_excluded(prime))

    def _generate_identity(self, item: Item, key: str) -> Iterator[str]:
        yield item.target

    def _generate_unrelated(self, item: Item, key: str) -> Iterator[str]:
        pattern = Pattern(("d",) * len(item.target), min_target_length=0, is_random=True)
        return self._generate_nonwords(pattern, item.target, key)

    def _generate_word_neighbour(self, item: Item, key: str) -> Iterator[str]:
        yield from self._list_word_neighbours(item)

    def _list_word_neighbours(self, item: Item) -> list[str]:
        return [item.partner] if item.partner else list(self._lexicon.find_neighbours(item.target))

    def _generate_unrelated_word(self, item: Item, key: str) -> Iterator[str]:
        """Yield a word with the target's length, none of its letters, and a frequency close to its neighbour's."""
        lexicon = self._lexicon
        block = lexicon.get_length_slice(len(item.target))
        neighbours = self._list_word_neighbours(item)
        frequency = lexicon.get_frequency(neighbours[0] if neighbours else item.target) or 1
        letters = lexicon.letters[block, : len(item.target)]
        unrelated_indices = block.start + np.flatnonzero(~np.isin(letters, lexicon.encode([item.target])).any(axis=1))
        distance = np.abs(np.log(lexicon.per_million[unrelated_indices] / frequency)).round(6)
        nearest_indices = unrelated_indices[np.argsort(distance, kind="stable")[:_FREQUENCY_MATCH_COUNT]]
        if len(nearest_indices):
            yield lexicon.words[nearest_indices[KeyedRandom(key).draw_index(len(nearest_indices))]]

    def _generate_nonword_neighbour(self, item: Item, key: str) -> Iterator[str]:
        """Yield the target with one letter replaced, but not the one in which a drawn partner differs."""
        target, partner = item
        positions = [index for index, letter in enumerate(target) if partner is None or letter == partner[index]]
        return self._generate_substitutions(target, positions, key)

    def _generate_shared_neighbour(self, item: Item, key: str) -> Iterator[str]:
        positions = self._find_neighbour_positions(item.target)
        indices = [index for index in _get_inner_indices(item.target) if index in positions]
        return self._generate_substitutions(item.target, indices, key)

    def _generate_no_shared_neighbour(self, item: Item, key: str) -> Iterator[str]:
        positions = self._find_neighbour_positions(item.target)
        indices = [index for index in _get_inner_indices(item.target) if index not in positions]
        return self._generate_substitutions(item.target, indices, key)

    def _find_neighbour_positions(self, target: str) -> set[int]:
        """Return the positions at which a substitution prime shares a neighbour with `target`."""
        neighbours = self._lexicon.find_neighbours(target)
        return {index for word in neighbours for index, letter in enumerate(target) if letter != word[index]}

    def _generate_substitutions(self, target: str, positions: list[int], key: str) -> Iterator[str]:
        rng = KeyedRandom(key)
        while positions:
            replaced_index = positions.pop(rng.draw_index(len(positions)))
            symbols = tuple("d" if index == replaced_index else index for index in range(len(target)))
            yield from self._generate_nonwords(Pattern(symbols, len(target), is_random=True), target, key)

    def _generate_repeat_deleted(self, item: Item, key: str) -> Iterator[str]:
        """Yield the target without the second occurrence of a repeated letter."""
        return self._generate_deletions(item.target, _find_repeat_indices(item.target), key)

    def _generate_beside_repeat_deleted(self, item: Item, key: str) -> Iterator[str]:
        """Yield the target without an unrepeated inner letter next to the second occurrence of a repeated one."""
        target = item.target
        adjacent_indices = [index + step for index in _find_repeat_indices(target) for step in (-1, 1)]
        unique_indices = [
            index
            for index in adjacent_indices
            if index in _get_inner_indices(target) and target.count(target[index]) == 1
        ]
        return self._generate_deletions(target, unique_indices, key)

    def _generate_deletions(self, target: str, positions: list[int], key: str) -> Iterator[str]:
        rng = KeyedRandom(key)
        while positions:
            deleted_index = positions.pop(rng.draw_index(len(positions)))
            symbols = tuple(index for index in range(len(target)) if index != deleted_index)
            yield from self._generate_nonwords(Pattern(symbols, len(target), is_random=False), target, key)


def _get_inner_indices(word: str) -> range:
    return range(1, len(word) - 1)


def _find_repeat_indices(word: str) -> list[int]:
    return [index for index, letter in enumerate(word) if letter in word[:index]]


_RULES: dict[str, Callable[[PrimeMaker, Item, str], Iterator[str]]] = {
    "identity": PrimeMaker._generate_identity,
    "unrelated": PrimeMaker._generate_unrelated,
    "word_neighbour": PrimeMaker._generate_word_neighbour,
    "unrelated_word": PrimeMaker._generate_unrelated_word,
    "nonword_neighbour": PrimeMaker._generate_nonword_neighbour,
    "shared_neighbour": PrimeMaker._generate_shared_neighbour,
    "no_shared_neighbour": PrimeMaker._generate_no_shared_neighbour,
    "repeat_deleted": PrimeMaker._generate_repeat_deleted,
    "beside_repeat_deleted": PrimeMaker._generate_beside_repeat_deleted,
}
