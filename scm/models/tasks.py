"""Task definitions: the frames of a trial and its correct response."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

TaskName: TypeAlias = Literal["lexical_decision", "same_different"]
Strings: TypeAlias = Sequence[str] | np.ndarray


class Frame(NamedTuple):
    """One display before the target: its string in each trial, and its duration in cycles."""

    strings: Strings
    durations: Sequence[int] | np.ndarray | int


@dataclass(frozen=True)
class Task:
    """A task, with the durations in ms of the displays around the prime.

    Its trials have `target`, `prime` ("" for none), `soa` and `lexicality`; same-different adds `reference`.
    `sandwich` is a preview of the target before the prime, and `mask` and `blank` follow the prime.
    """

    name: TaskName = "lexical_decision"
    sandwich: int = 0
    mask: int = 0
    blank: int = 0

    @property
    def has_reference(self) -> bool:
        """Whether each trial compares its target with a reference."""
        return self.name == "same_different"

    def get_references(self, trials: pd.DataFrame) -> np.ndarray | None:
        """Return each trial's reference, or None if the task has no references."""
        return trials["reference"].to_numpy(dtype=object) if self.has_reference else None

    def is_yes_correct(self, trials: pd.DataFrame) -> np.ndarray:
        """Return whether Yes is correct in each trial. It means "word" or "same"."""
        if self.has_reference:
            return (trials["reference"] == trials["target"]).to_numpy(dtype=bool)
        return (trials["lexicality"] == "word").to_numpy(dtype=bool)

    def get_prime_durations(self, trials: pd.DataFrame) -> np.ndarray:
        """Return each trial's SOA minus `mask` and `blank`, or 0 if it has no prime."""
        return np.where(trials["prime"] != "", trials["soa"].to_numpy() - self.mask - self.blank, 0)

    def build_frames(self, trials: pd.DataFrame) -> list[Frame]:
        """Build the frames before the target: its preview, then the prime, mask and blank, which share the SOA."""
        targets = trials["target"].to_numpy(dtype=object)
        primes = trials["prime"].to_numpy(dtype=object)
        is_primed = primes != ""
        frames = [Frame(targets, np.where(is_primed, self.sandwich, 0))] if self.sandwich else []
        frames.append(Frame(primes, self.get_prime_durations(trials)))
        if self.mask:
            masks = ["#" * max(len(prime), len(target)) for prime, target in zip(primes, targets, strict=True)]
            frames.append(Frame(masks, np.where(is_primed, self.mask, 0)))
        if self.blank:
            frames.append(Frame([""] * len(targets), np.where(is_primed, self.blank, 0)))
        return frames
