"""The criteria by which targets are drawn: a group's settings, and the tests that they put to strings."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from scm import limits
from scm.io.specs import Spec
from scm.lexicon.words import Lexicon
from scm.stimuli.primes import PrimeTypes

# `unscreened` is how the stimuli of the reproduction of Davis (2010) are drawn: any word of the vocabulary may be a
# target or a prime, even another target's, and a legal nonword is a word with a letter replaced.
DrawMethod: TypeAlias = Literal["screened", "unscreened"]


def _parse_range(value: object) -> object:
    if isinstance(value, list | tuple) and len(value) != 2:
        raise ValueError(f"give one number or [lowest, highest], not {len(value)} values.")
    return value if isinstance(value, list | tuple) else (value, value)


def _validate_range(bounds: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= bounds[0] <= bounds[1]:
        raise ValueError(f"expected 0 <= lowest <= highest, not [{bounds[0]:g}, {bounds[1]:g}].")
    return bounds


Range = Annotated[tuple[float, float], BeforeValidator(_parse_range), AfterValidator(_validate_range)]


class SelectionSpec(Spec):
    """The criteria for one group of targets. Ranges are inclusive; frequencies are per million."""

    count: int = Field(ge=1, le=limits.VOCABULARY_WORDS)
    group: str | None = None
    length: Range | None = None
    frequency: Range | None = None
    zipf: Range | None = None
    neighbours: Range | None = None
    higher_frequency_neighbours: Range | None = None
    old20: Range | None = None
    bigram_frequency: Range | None = None
    repeated_letters: Literal["any", "none", "inner"] = "any"
    inflected: bool = True
    allow_offensive: bool = False
    partner_frequency: Range | None = None
    nonwords: Literal["legal", "illegal"] | None = None
    primes: PrimeTypes = Field(default_factory=dict)


class Criterion(NamedTuple):
    """A test of a batch of strings, with the label that names it when too few strings pass."""

    label: str
    evaluate: Callable[[Sequence[str]], Iterable[bool]]

    @classmethod
    def from_predicate(cls, label: str, predicate: Callable[[str], bool]) -> "Criterion":
        """Create a criterion that tests each string with `predicate`."""
        return cls(label, lambda strings: map(predicate, strings))

    @classmethod
    def from_range(
        cls, name: str, bounds: Sequence[float], get_values: Callable[[Sequence[str]], np.ndarray]
    ) -> "Criterion":
        """Create a criterion that the variable `name`, as computed by `get_values`, is within `bounds`."""
        return cls(format_range(name, bounds), lambda strings: is_within(get_values(strings), bounds))


def format_range(name: str, bounds: Sequence[float]) -> str:
    """Return the label of a range criterion, such as `length [4, 6]`."""
    return f"{name} [{bounds[0]:g}, {bounds[1]:g}]"


def is_within(values: np.ndarray, bounds: Sequence[float]) -> np.ndarray:
    """Return whether each of `values` is in the inclusive range `bounds`."""
    return (bounds[0] <= values) & (values <= bounds[1])


def has_no_repeat(word: str) -> bool:
    """Return whether every letter of `word` occurs once."""
    return len(set(word)) == len(word)


def has_inner_repeat(word: str) -> bool:
    """Return whether exactly one letter of `word` occurs twice, neither at an end nor in adjacent positions."""
    repeated_indices = [index for index, letter in enumerate(word) if word.count(letter) > 1]
    if len(repeated_indices) != 2:
        return False
    first, second = repeated_indices
    return first > 0 and second < len(word) - 1 and second - first > 1


def is_inflected(word: str, lexicon: Lexicon) -> bool:
    """Return whether `word` is another word plus a regular English suffix."""
    for suffix in ("s", "es", "ed", "ing"):
        stem = word.removesuffix(suffix)
        if stem != word and not word.endswith("ss"):
            variants = (stem + "e", re.sub("i$", "y", stem), re.sub(r"(.)\1$", r"\1", stem))
            bases = (stem,) if suffix == "s" else (stem, *variants)
            if any(len(base) > 2 and base in lexicon for base in bases):
                return True
    return False
