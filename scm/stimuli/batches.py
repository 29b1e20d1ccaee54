"""Split a lazy sequence of strings into batches, for functions that are faster on many strings at once."""

from collections.abc import Iterator
from itertools import islice

_MIN_BATCH_SIZE = 16
_MAX_BATCH_SIZE = 256


def split_batches(strings: Iterator[str]) -> Iterator[list[str]]:
    """Yield batches of doubling size, so that a small draw evaluates few strings."""
    size = _MIN_BATCH_SIZE
    while batch := list(islice(strings, size)):
        yield batch
        size = min(2 * size, _MAX_BATCH_SIZE)
