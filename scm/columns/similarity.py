"""The similarity of meaning of a prime and its target, converted from the user's scale to one from 0 to 1."""

import logging
import re
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import AfterValidator, BeforeValidator

from scm.columns.selection import ABSENT, Roles
from scm.errors import InputError
from scm.io.layout import normalize_header
from scm.io.numbers import MISSING
from scm.io.tables import Table
from scm.remedies import format_column_setting, format_setting

log = logging.getLogger(__name__)

SIMILARITY = "semantic_similarity"  # the role, and the column of trials that models read
RANGE_SETTING = "similarity_range"

_SIMILARITY_BY_LABEL = {
    "transparent": 1.0,
    **dict.fromkeys(("semitransparent", "quasitransparent", "partiallytransparent"), 0.5),
    **dict.fromkeys(("opaque", "form", "orthographic", "unrelated", "control"), 0.0),
}
_COSINE_LIMIT = 1 + 1e-6  # a cosine in single precision may exceed 1
_MIN_RANGE_FRACTION = 0.1


def _split_range(value: object) -> object:
    """Accept the command line's `1,7` and `1-7` as well as a list."""
    return re.split(r"\s*,\s*|(?<=\d)\s*-\s*", value.strip("[] ")) if isinstance(value, str) else value


def _check_range(endpoints: list[float]) -> list[float]:
    if len(endpoints) != 2 or endpoints[0] == endpoints[1]:
        raise ValueError("give two different numbers: the ratings of unrelated and of identical meanings.")
    return endpoints


SimilarityRange: TypeAlias = Annotated[list[float], BeforeValidator(_split_range), AfterValidator(_check_range)]


def find_similarity_column(table: Table, roles: Roles) -> str | None:
    """Return the column of similarities, or None. A generic header such as `similarity` is reported, but not used."""
    column = roles.find_column(table, SIMILARITY)
    if column is None and (generic_columns := roles.list_tentative_columns(table, SIMILARITY)):
        log.warning(
            "%s: the column '%s' is not used. If it is the similarity of meaning of prime and target, give %s.",
            table.source,
            generic_columns[0],
            format_column_setting(SIMILARITY, generic_columns[0]),
        )
    return column


def read_similarities(table: Table, column: str, similarity_range: SimilarityRange | None) -> np.ndarray:
    """Return each row's similarity from 0 to 1, or NaN for a missing value.

    `similarity_range` holds the ratings that become 0 and 1. Without it, the cells must be labels such as `opaque`,
    or numbers from -1 to 1, of which the negative ones become 0.
    """
    if any(normalize_header(cell) in _SIMILARITY_BY_LABEL for cell in table.frame[column].unique()):
        if similarity_range:
            raise create_unused_range_error(f"the column '{column}' of {table.source} holds labels")
        return _read_labels(table, column)
    try:
        values = table.parse_numbers(column, missing_ok=True)
    except InputError as error:
        raise InputError(f"{error} {_format_ignore_hint()}") from None
    if similarity_range:
        return _rescale_ratings(table, column, values, similarity_range)
    if (is_outside := np.abs(values) > _COSINE_LIMIT).any():
        index = int(is_outside.argmax())
        raise InputError(
            f"{table.format_location(index, column)}: the similarity {values[index]:g} is not from -1 to 1. Give the "
            f"two ends of the rating scale, as in {format_setting(RANGE_SETTING, [1, 7])}. {_format_ignore_hint()}"
        )
    return values.clip(0, 1)


def create_unused_range_error(reason: str) -> InputError:
    """Create the error for a `similarity_range` without effect. `reason` completes "because ..."."""
    return InputError(
        f"{format_setting(RANGE_SETTING)} has no effect, because {reason}. "
        f"Remove it, or name a column of ratings with {format_column_setting(SIMILARITY)}."
    )


def _read_labels(table: Table, column: str) -> np.ndarray:
    def parse_label(cell: str) -> float:
        return np.nan if cell.casefold() in MISSING else _SIMILARITY_BY_LABEL.get(normalize_header(cell), np.inf)

    values = table.map_cells(column, parse_label, float)
    if (is_invalid := np.isinf(values)).any():
        index = int(is_invalid.argmax())
        raise InputError(
            f"{table.format_location(index, column)}: '{table.frame[column].iloc[index]}' is not a label of "
            f"similarity. Write transparent, semi-transparent or opaque, or leave the cell empty. "
            f"{_format_ignore_hint()}"
        )
    return values


def _rescale_ratings(table: Table, column: str, ratings: np.ndarray, similarity_range: SimilarityRange) -> np.ndarray:
    unrelated_rating, identical_rating = similarity_range
    values = (ratings - unrelated_rating) / (identical_rating - unrelated_rating)
    setting = f"{format_setting(RANGE_SETTING)} ({unrelated_rating:g} to {identical_rating:g})"
    if (is_outside := (values < 0) | (values > 1)).any():
        index = int(is_outside.argmax())
        raise InputError(
            f"{table.format_location(index, column)}: the similarity {ratings[index]:g} is outside {setting}. "
            "Correct one of them, or leave the cell empty if the similarity is unknown."
        )
    known_ratings = np.unique(ratings[~np.isnan(ratings)])
    if len(known_ratings) < 2:
        return values
    description = f"{table.source}: the column '{column}' has only values from {known_ratings[0]:g} to "
    description += f"{known_ratings[-1]:g}, which may not be on the scale of {setting}."
    if np.abs(known_ratings).max() <= 1 < np.abs(similarity_range).max() and (known_ratings % 1).any():
        raise InputError(f"{description} Remove that setting for cosines or proportions.")
    if np.nanmax(values) <= _MIN_RANGE_FRACTION:
        log.warning("%s", description)
    return values


def _format_ignore_hint() -> str:
    return f"To ignore the column, give {format_column_setting(SIMILARITY, ABSENT)}."
