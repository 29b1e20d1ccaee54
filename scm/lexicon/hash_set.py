"""A compact set of strings that stores only their hashes."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

_MEAN_DELTA = 2**14  # hash values per member: the reciprocal of the false-positive rate
_MAX_DELTA = 2**16 - 1


def _hash_string(string: str) -> int:
    return int.from_bytes(blake2b(string.encode(errors="replace"), digest_size=7).digest())


class HashSet:
    """A set of strings in two bytes per member. No false negatives; about 6 false positives in 100,000 lookups."""

    def __init__(self, deltas: np.ndarray) -> None:
        """Decode `deltas`, the differences between the sorted hashes, of which the last is the modulus."""
        self.deltas = deltas
        self._hashes = np.cumsum(deltas, dtype=np.int64)
        self._modulus = int(self._hashes[-1])

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> "HashSet":
        """Build the set of `strings`."""
        hashes = np.fromiter(map(_hash_string, strings), np.int64)
        modulus = _MEAN_DELTA * (len(hashes) + 1)
        deltas: np.ndarray = np.diff(np.sort(hashes % modulus), prepend=0, append=modulus)
        # A delta that overflows 16 bits is preceded by filler entries of _MAX_DELTA.
        ends = np.cumsum(deltas // _MAX_DELTA + 1)
        encoded = np.full(ends[-1], _MAX_DELTA, np.uint16)
        encoded[ends - 1] = deltas % _MAX_DELTA
        return cls(encoded)

    def __contains__(self, string: str) -> bool:
        value = _hash_string(string) % self._modulus
        return bool(self._hashes[self._hashes.searchsorted(value)] == value)
