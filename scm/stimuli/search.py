"""Search the vocabulary, in a seeded random order, for strings that meet a group's criteria."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from scm.errors import InputError
from scm.lexicon.words import Lexicon
from scm.stimuli.batches import split_batches
from scm.stimuli.criteria import (
    Criterion,
    DrawMethod,
    SelectionSpec,
    format_range,
    has_inner_repeat,
    has_no_repeat,
    is_inflected,
    is_within,
)
from scm.stimuli.nonwords import generate_matched_pseudowords, substitute_letters
from scm.stimuli.primes import Item
from scm.stimuli.suitability import is_offensive, is_ordinary_word
from scm.stimuli.variables import compute_variable

_DEFAULT_MIN_ZIPF = 3
_DEFAULT_MIN_LENGTH = 3
_REPEAT_PREDICATES = {"none": has_no_repeat, "inner": has_inner_repeat}
# The lexical variable that each criterion bounds, in ascending order of computing cost.
_TARGET_VARIABLES = {
    "bigram_frequency": "bigram_frequency",
    "neighbours": "n",
    "higher_frequency_neighbours": "higher_frequency_neighbours",
    "old20": "old20",
}


class _FilterStep(NamedTuple):
    """How many candidates pass a criterion: together with all earlier criteria, and alone if that is known."""

    label: str
    remaining_count: int
    marginal_count: int | None = None

    def format_counts(self) -> str:
        text = f"{self.label}: {self.remaining_count:,}"
        return text if self.marginal_count is None else f"{text} ({self.marginal_count:,} meet it alone)"


class CandidateSearch:
    """An iterable of a group's candidates in random order: a target, and its partner if the group has partners.

    `word_criteria` apply to vocabulary words (a nonword's source), and `target_criteria` to the drawn strings.
    With `has_custom_candidates` the user chose the words, so the default frequency and length limits do not apply.
    """

    def __init__(
        self,
        group: SelectionSpec,
        lexicon: Lexicon,
        seed_key: str,
        has_custom_candidates: bool = False,
        draw_method: DrawMethod = "screened",
    ) -> None:
        self._group = group
        self._lexicon = lexicon
        self._seed_key = seed_key
        self._is_screened = draw_method == "screened"
        self._has_default_criteria = self._is_screened and not has_custom_candidates and lexicon.language is not None
        self._pass_counts: Counter[str] = Counter()
        self._range_masks = self._build_range_masks()
        self.word_criteria = self._build_word_criteria()
        self.target_criteria = self._build_target_criteria()

    def __iter__(self) -> Iterator[list[Item]]:
        rng = random.Random(self._seed_key)
        indices = np.flatnonzero(np.logical_and.reduce([self._lexicon.lengths > 0, *self._range_masks.values()]))
        order = np.argsort([rng.random() for _ in indices])  # only random() is stable across Python versions
        shuffled_words = (self._lexicon.words[index] for index in indices[order])
        strings = self._filter_strings(shuffled_words, self.word_criteria)
        if self._group.nonwords:
            strings = self._generate_nonwords(strings, rng)
        for target in self._filter_strings(strings, self.target_criteria):
            if self._group.partner_frequency is None:
                yield [Item(target)]
            else:
                for partner in self._find_partners(target, self._group.partner_frequency):
                    yield [Item(target, partner), Item(partner, target)]

    def is_presentable(self, string: str) -> bool:
        """Return whether a partner or a prime may be displayed to participants."""
        if not self._is_screened:
            return True
        is_allowed = self._group.allow_offensive or not is_offensive(string, self._lexicon)
        return is_allowed and (string not in self._lexicon or is_ordinary_word(string, self._lexicon))

    def create_shortage_error(self, source: str, name: str, match_count: int) -> InputError:
        """Create the error for an exhausted search, which gives the count that remains after each criterion."""
        steps = self._list_filter_steps()
        short_steps = [step for step in steps if step.remaining_count < self._group.count]
        if not short_steps:
            steps.append(_FilterStep("having every prime, and being no other group's target or prime", match_count))
        failed_step = short_steps[0] if short_steps else steps[-1]
        counts = "; ".join(step.format_counts() for step in steps)
        return InputError(
            f"{source}: only {match_count} targets meet the criteria of group {name}, not {self._group.count}. "
            f"The count falls short at {failed_step.label}. "
            f"Of {len(self._lexicon):,} words, these remain after {counts}."
        )

    def _list_filter_steps(self) -> list[_FilterStep]:
        is_remaining = np.ones(len(self._lexicon), dtype=bool)
        steps = []
        for label, mask in self._range_masks.items():
            is_remaining &= mask
            steps.append(_FilterStep(label, int(is_remaining.sum()), int(mask.sum())))
        for label, evaluate in self.word_criteria:
            steps.append(_FilterStep(label, self._pass_counts[label], sum(evaluate(self._lexicon.words))))
        if self._group.nonwords:
            steps.append(_FilterStep("nonwords", self._pass_counts["nonwords"]))
        return steps + [_FilterStep(label, self._pass_counts[label]) for label, _ in self.target_criteria]

    def _build_range_masks(self) -> dict[str, np.ndarray]:
        """Return, by label, a Boolean mask over the vocabulary for each length or frequency range."""
        group = self._group
        lexicon = self._lexicon
        zipf = (np.log10(lexicon.per_million) + 3).round(3)
        variables = {"length": lexicon.lengths, "frequency": lexicon.per_million, "zipf": zipf}
        masks = {
            format_range(name, bounds): is_within(values, bounds)
            for name, values in variables.items()
            if (bounds := getattr(group, name))
        }
        if self._has_default_criteria and not group.length:
            masks[f"the default length of {_DEFAULT_MIN_LENGTH} or more"] = lexicon.lengths >= _DEFAULT_MIN_LENGTH
        if self._has_default_criteria and not (group.frequency or group.zipf):
            masks[f"the default zipf of {_DEFAULT_MIN_ZIPF} or more"] = zipf >= _DEFAULT_MIN_ZIPF
        return masks

    def _build_word_criteria(self) -> list[Criterion]:
        predicates = {}
        if self._has_default_criteria:
            predicates["no abbreviation or name"] = lambda word: is_ordinary_word(word, self._lexicon)
        if not self._group.inflected:
            predicates["inflected: false"] = lambda word: not is_inflected(word, self._lexicon)
        return [Criterion.from_predicate(label, predicate) for label, predicate in predicates.items()]

    def _build_target_criteria(self) -> list[Criterion]:
        group = self._group
        criteria = []
        if self._is_screened and not group.allow_offensive:
            criteria.append(
                Criterion.from_predicate(
                    "allow_offensive: false", lambda string: not is_offensive(string, self._lexicon)
                )
            )
        if predicate := _REPEAT_PREDICATES.get(group.repeated_letters):
            criteria.append(Criterion.from_predicate(f"repeated_letters: {group.repeated_letters}", predicate))
        for name, variable in _TARGET_VARIABLES.items():
            if bounds := getattr(group, name):
                criteria.append(Criterion.from_range(name, bounds, partial(compute_variable, variable, self._lexicon)))
        return criteria

    def _filter_strings(self, strings: Iterator[str], criteria: list[Criterion]) -> Iterator[str]:
        for batch in split_batches(strings):
            for label, evaluate in criteria:
                batch = list(compress(batch, evaluate(batch)))
                self._pass_counts[label] += len(batch)
            yield from batch

    def _find_partners(self, target: str, frequency_range: tuple[float, float]) -> list[str]:
        min_frequency, max_frequency = frequency_range
        return [
            neighbour
            for neighbour in self._lexicon.find_neighbours(target)
            if (self._group.inflected or not is_inflected(neighbour, self._lexicon))
            and min_frequency <= self._lexicon.get_frequency(neighbour) <= max_frequency
            and self.is_presentable(neighbour)
        ]

    def _generate_nonwords(self, words: Iterator[str], rng: random.Random) -> Iterator[str]:
        if self._group.nonwords == "legal" and self._is_screened:
            nonwords = generate_matched_pseudowords(words, self._lexicon, rng)
        else:
            nonwords = substitute_letters(list(words), self._group, self._lexicon, rng)
        seen = set()
        for nonword in nonwords:
            if nonword not in seen:
                seen.add(nonword)
                self._pass_counts["nonwords"] += 1
                yield nonword
