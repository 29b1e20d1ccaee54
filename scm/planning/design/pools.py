"""Each group's pool of candidate targets, with their primes."""

import logging
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.lexicon.words import Lexicon
from scm.planning.design.spec import DesignSpec, GroupSpec
from scm.planning.design.spelling import Spellings
from scm.planning.design.word_tables import WordTables
from scm.stimuli.criteria import Criterion
from scm.stimuli.primes import Item, PrimeMaker, has_letter_positions
from scm.stimuli.search import CandidateSearch
from scm.stimuli.selection import make_primes
from scm.stimuli.suitability import is_offensive
from scm.stimuli.variables import VARIABLES

log = logging.getLogger(__name__)

_MIN_STEM_LENGTH = 4
_MAX_SUFFIX_LENGTH = 3


class Pool:
    """A random sample of the strings that meet a group's criteria, extended on demand."""

    def __init__(
        self,
        group: GroupSpec,
        spec: DesignSpec,
        tables: WordTables,
        spellings: Spellings,
        excluded: set[str],
        matched: list[str],
    ) -> None:
        self.group = group
        self.name = str(group.group)
        self.lexicality = "nonword" if group.nonwords else "word"
        self.primes: dict[str, dict[str, str]] = {}  # by target, then by condition
        self.is_exhausted = False
        self._recipes = spec.primes | group.primes
        self._spellings = spellings
        self._excluded = excluded
        self._prime_maker = PrimeMaker(tables.lexicon, spec.seed, spec.keep_consonant_vowel, spec.allow_word_primes)
        self.norm_names: list[str] = []  # the numeric norms among the criteria
        self.search = self._create_search(spec, tables, matched)
        self._candidates = self._iterate_candidates()

    def extend_sample(self, size: int) -> None:
        """Sample candidates until the pool has `size` of them, or none remains."""
        self.primes.update(islice(self._candidates, max(size - len(self.primes), 0)))
        self.is_exhausted = len(self.primes) < size
        lengths = sorted(set(map(self._spellings.count_letters, self.primes)))
        for condition, recipe in self._recipes.items():
            if len(lengths) > 1 and isinstance(recipe, str) and has_letter_positions(recipe):
                raise InputError(
                    f"primes.{condition}: the targets of group {self.name} have {format_list(lengths)} letters, and "
                    f"'{recipe}' cannot mean the same for all. Give a notation for each length: "
                    f"{{{lengths[0]}: ..., {lengths[1]}: ...}}."
                )

    def make_primes(self, item: Item) -> dict[str, str] | None:
        """Return the prime of `item` in each condition, or None if one is missing or excluded."""
        spelled_item = item._replace(target=self._spellings.get_spelling(item.target))
        primes = {}
        for condition, recipe in self._recipes.items():
            # A neighbour is looked up in the vocabulary. Other primes derive from the letters that participants see.
            source_item = item if recipe == "word_neighbour" else spelled_item
            made_primes = make_primes(source_item, {condition: recipe}, self._prime_maker, self.search)
            if made_primes is None or made_primes[condition] in self._excluded:
                return None
            primes[condition] = made_primes[condition]
            if self._count_ligatures(primes[condition]) != self._count_ligatures(source_item.target):
                return None  # on the display, the prime would not have the length that its recipe gives
        return primes

    def _count_ligatures(self, word: str) -> int:
        return len(word) - self._spellings.count_letters(word)

    def create_items(self, targets: list[str]) -> pd.DataFrame:
        """Return `targets`, which are in the pool, as an item table."""
        rows = [(target, self.name, self.lexicality, "", self.primes[target]) for target in targets]
        return pd.DataFrame(rows, columns=["target", "group", "lexicality", "source", "primes"])

    def _iterate_candidates(self) -> Iterator[tuple[str, dict[str, str]]]:
        for item, *_ in self.search:  # a partner is only a prime here, never a target
            if item.target in self.primes:
                continue
            primes = self.make_primes(item)
            if primes is not None:
                yield item.target, primes

    def _create_search(self, spec: DesignSpec, tables: WordTables, matched: list[str]) -> CandidateSearch:
        """Create the search for the group's criteria, restricted by the design's candidates, norms and exclusions."""
        group = self.group.model_copy(update={"allow_offensive": True}) if spec.allow_offensive else self.group
        candidates = tables.read_words(group.candidates or spec.candidates, "candidates")
        criteria = []
        if any(map(self._spellings.has_ligature, candidates)) and group.length:
            # The search would count the letters of the vocabulary's form, and not of the real spelling.
            criteria.append(Criterion.from_range("length", group.length, self._count_letters))
            group = group.model_copy(update={"length": None})
        search = CandidateSearch(
            group, tables.lexicon, f"{spec.seed} {self.name}", has_custom_candidates=bool(candidates)
        )
        if candidates:
            criteria.append(Criterion.from_predicate("candidates", set(candidates).__contains__))
            _warn_of_unusable_candidates(candidates, tables.lexicon, group.allow_offensive)
        elif self._spellings:
            # The vocabulary counts a ligature as two letters, which distorts a word's neighbourhood.
            criteria.append(Criterion.from_predicate("no ß or œ", lambda word: not self._spellings.has_ligature(word)))
        criteria += self._create_norm_criteria(tables)
        criteria += self._create_match_criteria(tables, matched)
        search.word_criteria.extend(criteria)
        if self._excluded:
            is_allowed = Criterion.from_predicate("exclude", lambda target: target not in self._excluded)
            search.target_criteria.insert(0, is_allowed)
        return search

    def _count_letters(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._spellings.count_letters(word) for word in words])

    def _create_norm_criteria(self, tables: WordTables) -> list[Criterion]:
        """Create a criterion for each of the group's norms, and add the numeric ones to `norm_names`."""
        key = f"group {self.name}"
        criteria = []
        for norm_key, values in self.group.norms.items():
            name = tables.resolve_name(norm_key, key, GroupSpec.model_fields)
            if name in VARIABLES:
                raise InputError(f"{key}: norms: `{name}` is built in. Write it beside `count`.")
            criteria.append(tables.create_criterion(name, values, key))
            if pd.to_numeric(pd.Series(values), errors="coerce").notna().all():
                self.norm_names.append(name)
        return criteria

    def _create_match_criteria(self, tables: WordTables, matched: list[str]) -> list[Criterion]:
        """Create criteria that require a value of each matched norm. Nonwords have no norms and no frequency."""
        criteria = []
        for name in matched:
            is_norm = name not in VARIABLES
            if self.group.nonwords and (is_norm or name in ("frequency", "zipf")):
                raise InputError(f"match: the nonwords of group {self.name} have no {name}.")
            if is_norm:
                criteria.append(Criterion(f"having a value of {name}", partial(_has_value, tables, name)))
        return criteria


def _has_value(tables: WordTables, variable: str, words: Sequence[str]) -> np.ndarray:
    return ~np.isnan(tables.get_values(variable, words))


def _warn_of_unusable_candidates(candidates: list[str], lexicon: Lexicon, allow_offensive: bool) -> None:
    unknown_words = [word for word in candidates if word not in lexicon]
    if unknown_words:
        log.warning(
            "%d candidates are not in the vocabulary, and were left out: %s. See `vocabulary: {add: [...]}`.",
            len(unknown_words),
            format_list(unknown_words, 5),
        )
    offensive_words = [] if allow_offensive else [word for word in candidates if is_offensive(word, lexicon)]
    if offensive_words:
        log.warning("Left out %s from the candidates; see `allow_offensive`.", format_list(offensive_words, 5))


def partition_pools(pools: list[Pool], rejected: Collection[str]) -> list[list[str]]:
    """Return disjoint candidate lists. A shared string goes to the pool with the fewest candidates per target."""
    pool_indices_by_target: dict[str, list[int]] = {}
    for index, pool in enumerate(pools):
        for target in pool.primes:
            if target not in rejected:
                pool_indices_by_target.setdefault(target, []).append(index)
    assigned_targets: list[set[str]] = [set() for _ in pools]

    def count_candidates_per_target(pool_index: int) -> float:
        return len(assigned_targets[pool_index]) / pools[pool_index].group.count

    # The strings that the fewest pools share are assigned first.
    for target in sorted(pool_indices_by_target, key=lambda target: len(pool_indices_by_target[target])):
        pool_index = min(pool_indices_by_target[target], key=count_candidates_per_target)
        assigned_targets[pool_index].add(target)
    return [
        [target for target in pool.primes if target in targets]
        for pool, targets in zip(pools, assigned_targets, strict=True)
    ]


def find_conflicts(targets: list[str], primes: list[dict[str, str]], stem_exempt: Collection[str]) -> np.ndarray:
    """Return index pairs in which one target is the other's prime, or the other plus a short suffix (walk, walked)."""
    indices = {target: index for index, target in enumerate(targets)}
    pairs: set[tuple[int, int]] = set()
    for index, (target, target_primes) in enumerate(zip(targets, primes, strict=True)):
        stem_lengths = range(max(len(target) - _MAX_SUFFIX_LENGTH, _MIN_STEM_LENGTH), len(target))
        stems = [target[:length] for length in stem_lengths if target not in stem_exempt]
        for string in (*target_primes.values(), *stems):
            if string in indices and indices[string] != index:
                pairs.add((index, indices[string]))
    return np.array(sorted(pairs), dtype=int).reshape(-1, 2)


def collect_strings(items: pd.DataFrame) -> set[str]:
    """Return every target and prime of an item table."""
    strings = set(items["target"])
    for primes in items["primes"]:
        strings.update(primes.values())
    return strings
