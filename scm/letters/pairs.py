"""Pairs of characters and matrices over them. Values are joined by label, never by position."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.letters import limits

_SYMMETRY_TOLERANCE = 1e-6  # relative


@dataclass(frozen=True)
class Pairs:
    """A sequence of pairs of characters: `first` and `second` index the sorted `characters`."""

    characters: list[str]
    first: np.ndarray
    second: np.ndarray

    @classmethod
    def from_characters(cls, characters: list[str]) -> "Pairs":
        """Return each unordered pair once, with first < second."""
        return cls(characters, *np.triu_indices(len(characters), k=1))

    def __len__(self) -> int:
        return len(self.first)

    def select(self, mask: np.ndarray) -> "Pairs":
        """Return the pairs selected by `mask`, with unused characters dropped."""
        used_codes, codes = np.unique([self.first[mask], self.second[mask]], return_inverse=True)
        return Pairs([self.characters[code] for code in used_codes], *codes.reshape(2, -1))

    def to_frame(self) -> pd.DataFrame:
        """Return a row per pair, with the columns char1 and char2."""
        labels = np.array(self.characters, dtype=object)
        return pd.DataFrame({"char1": labels[self.first], "char2": labels[self.second]})


@dataclass(frozen=True)
class PairMatrix:
    """A value for each ordered pair, NaN where it is missing. `values` may have a leading axis of runs."""

    characters: list[str]
    values: np.ndarray  # ... x characters x characters

    def get_values(self, pairs: Pairs) -> np.ndarray:
        """Return the value of each of `pairs`; NaN if the matrix lacks one of its characters."""
        indices = pd.Index(self.characters).get_indexer(pairs.characters)
        first = indices[pairs.first]
        second = indices[pairs.second]
        return np.where((first < 0) | (second < 0), np.nan, self.values[..., first, second])

    def reindex(self, characters: list[str]) -> "PairMatrix":
        """Return the values for `characters`, in their order; NaN for one that the matrix lacks."""
        if characters == self.characters:
            return self
        first, second = np.indices((len(characters),) * 2)
        return PairMatrix(characters, self.get_values(Pairs(characters, first, second)))

    def is_triangular(self) -> bool:
        """Return whether every pair is missing or 0 in at least one of its two orders."""
        nonzero = np.abs(self.values) > 0
        return np.count_nonzero(nonzero & nonzero.T) == np.count_nonzero(nonzero.diagonal())

    def is_symmetric(self) -> bool:
        """Return whether `values` equals its transpose, ignoring NaN."""
        return not (np.abs(self.values - self.values.T) > _SYMMETRY_TOLERANCE * np.abs(self.values)).any()

    def mirror_triangle(self) -> "PairMatrix":
        """Fill the unused half of a triangular matrix, whether it is blank or 0."""
        if not self.is_triangular():
            return self
        is_unused = np.isnan(self.values) | (np.abs(self.values.T) > 0)
        return PairMatrix(self.characters, np.where(is_unused, self.values.T, self.values))

    def symmetrize(self) -> "PairMatrix":
        """Return each pair's value in either order, or the mean of the two."""
        values = self.values
        return PairMatrix(self.characters, (np.fmin(values, values.T) + np.fmax(values, values.T)) / 2)


def encode_pairs(char1: np.ndarray, char2: np.ndarray, source: object, max_characters: int) -> Pairs:
    """Convert two arrays of labels to `Pairs`. `source` names them in the error for over `max_characters`."""
    codes, characters = pd.factorize(np.concatenate([char1, char2], dtype=object), sort=True)
    if len(characters) > max_characters:
        raise InputError(
            f"{source} has {len(characters):,} different characters ({format_list(characters, 5)}); "
            f"the limit is {max_characters:,}."
        )
    return Pairs(list(characters), codes[: len(char1)], codes[len(char1) :])


def format_pairs(frame: pd.DataFrame) -> str:
    """List the pairs in the columns char1 and char2 for a message, as in `a-b, a-c`."""
    return format_list(frame["char1"] + "-" + frame["char2"])


def check_array_size(row_count: int, row_name: str, column_count: int, column_name: str) -> None:
    """Raise InputError if `row_count` x `column_count` exceeds the limit. The names label the counts in it."""
    if row_count * column_count > limits.ARRAY_VALUES:
        raise InputError(
            f"{row_count:,} {row_name} by {column_count:,} {column_name} is over the limit of "
            f"{limits.ARRAY_VALUES:,} values."
        )
