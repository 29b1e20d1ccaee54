"""Character and co-occurrence counts, accumulated block by block in 64-bit integers."""

import numpy as np

from scm.embeddings.alphabet import CODE_DTYPE, END_OF_DOCUMENT
from scm.jit import jit_kernel


class CooccurrenceCounter:
    """Counts each character, and each ordered pair of characters at distances up to `radius`."""

    def __init__(self, radius: int) -> None:
        self.radius = radius
        self.document_count = 0
        self.occurrences = np.zeros(0, np.int64)
        self.singleton_counts = np.zeros(0, np.int64)  # one-character documents
        self.pairs = np.zeros((0, radius, 0), np.int64)  # [later character, distance - 1, earlier character]
        self._previous_codes = np.full(max(radius, 2), END_OF_DOCUMENT, CODE_DTYPE)

    def add_block(self, codes: np.ndarray, alphabet_size: int) -> None:
        """Count the next block of the corpus. `alphabet_size` may have grown since the previous block."""
        added_count = alphabet_size - len(self.occurrences)
        if added_count:
            self.occurrences = np.pad(self.occurrences, (0, added_count))
            self.singleton_counts = np.pad(self.singleton_counts, (0, added_count))
            self.pairs = np.pad(self.pairs, [(0, added_count), (0, 0), (0, added_count)])
        codes = np.concatenate([self._previous_codes, codes])
        start = len(self._previous_codes)
        self.document_count += _count_block(codes, start, self.occurrences, self.singleton_counts, self.pairs)
        self._previous_codes = codes[-start:].copy()


@jit_kernel
def _count_block(
    codes: np.ndarray, start: int, occurrences: np.ndarray, singleton_counts: np.ndarray, pairs: np.ndarray
) -> int:
    """Count `codes[start:]`, with earlier codes as context only. Return the number of documents that end."""
    document_count = length = 0  # `length` of the current document within `codes`
    for position in range(len(codes)):
        code = codes[position]
        if position >= start and code == END_OF_DOCUMENT:
            document_count += 1
            if length == 1:
                singleton_counts[codes[position - 1]] += 1
        elif position >= start:
            occurrences[code] += 1
            for distance_index in range(min(length, pairs.shape[1])):
                pairs[code, distance_index, codes[np.uint64(position - 1 - distance_index)]] += 1
        length = 0 if code == END_OF_DOCUMENT else length + 1
    return document_count
