"""Random samples in blocks. One generator per block makes the draws independent of the worker count."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from scm.parallel import WorkerPool

Result = TypeVar("Result")

_BLOCK_SIZE = 256


class PairIndex(Protocol):
    """Pairs of characters: `first` and `second` index `characters`."""

    @property
    def characters(self) -> list[str]:
        """The distinct characters."""

    @property
    def first(self) -> np.ndarray:
        """The index of each pair's first character."""

    @property
    def second(self) -> np.ndarray:
        """The index of each pair's second character."""


@dataclass(frozen=True)
class BlockSampler:
    """Draws reproducible random samples in parallel, in blocks of a fixed size."""

    seed: int
    workers: WorkerPool

    def map_blocks(
        self, label: str, count: int, function: Callable[[np.random.Generator, int], Result]
    ) -> Iterator[Result]:
        """Call `function(rng, size)` per block, for `count` samples in total. `label` selects the random stream."""

        def run_block(start: int) -> Result:
            rng = np.random.default_rng([self.seed, zlib.crc32(label.encode()), start])
            return function(rng, min(_BLOCK_SIZE, count - start))

        return self.workers.map(run_block, range(0, count, _BLOCK_SIZE), label)


def draw_permutations(rng: np.random.Generator, size: int, item_count: int) -> np.ndarray:
    """Return samples x items: a random permutation of the item indices for each of `size` samples."""
    return rng.permuted(np.tile(np.arange(item_count), (size, 1)), axis=1)


def draw_subsets(rng: np.random.Generator, size: int, item_count: int, subset_size: int) -> np.ndarray:
    """Return samples x items: 1 for each item that is drawn, without replacement."""
    return (draw_permutations(rng, size, item_count) < subset_size).astype(float)


def draw_bootstrap_counts(rng: np.random.Generator, size: int, item_count: int) -> np.ndarray:
    """Return samples x items: how often each item is drawn, with replacement."""
    return rng.multinomial(item_count, np.full(item_count, 1 / item_count), size).astype(float)
