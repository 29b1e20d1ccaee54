"""Detect the prime columns of a wide list, which has a row per target and a column per prime type."""

import logging
import re

import numpy as np
import pandas as pd

from scm.columns.labels import CONTROL_LABELS, parse_lexicality
from scm.columns.roles import is_role_header, is_tentative_header
from scm.columns.similarity import SIMILARITY
from scm.errors import InputError, format_list
from scm.io.layout import matches_header
from scm.io.numbers import is_numeric_text
from scm.io.tables import Table
from scm.remedies import format_setting
from scm.stimuli.spec import ListSpec

log = logging.getLogger(__name__)

_SAMPLE_ROW_COUNT = 500
_MIN_SIMILAR_COLUMNS = 3  # two could be a lemma column and a pronunciation column
_MIN_SHARED_FRACTION = 0.55  # the mean proportion at which a column resembles the targets
_NON_LETTER = r"[\d\s_./]"


def find_prime_columns(
    table: Table, spec: ListSpec, target_column: str, prime_column: str | None, targets: np.ndarray
) -> list[str]:
    """Return the columns that `columns.primes` names, or else those whose headers and contents show primes."""
    if "primes" in spec.columns.model_fields_set:
        return list(dict.fromkeys(map(table.get_column, spec.columns.primes)))
    sample = table.frame.head(_SAMPLE_ROW_COUNT)
    targets = targets[:_SAMPLE_ROW_COUNT]
    if prime_column and (spec.columns.prime or any(_is_condition_column(sample[name]) for name in sample)):
        return []
    controls = [*spec.get_control_names(), *CONTROL_LABELS]
    excluded_names = [target_column, *spec.by, *spec.columns.get_names()]
    candidates = [
        name
        for name in sample
        if not (matches_header(name, excluded_names) or _is_condition_column(sample[name]) or _has_other_role(name))
    ]
    # As in `target, prime, control`, the column `prime` may be one of several.
    other_prime_columns = [
        name
        for name in candidates
        if name != prime_column
        and (matches_header(name, controls) or re.search(r"prime\W?\d|unrel|control", name, re.I))
    ]
    if prime_column and not any(
        _is_prime_candidate(sample[name], targets, is_control=False) for name in other_prime_columns
    ):
        return []
    columns = [
        name for name in candidates if _is_prime_candidate(sample[name], targets, matches_header(name, controls))
    ]
    similar_columns = [name for name in columns if _resembles_targets(sample[name], targets)]
    has_control_column = any(matches_header(name, controls) for name in columns)
    has_related_and_unrelated_columns = _MIN_SIMILAR_COLUMNS <= len(similar_columns) < len(columns)
    if has_control_column or has_related_and_unrelated_columns:
        table.require_visible(columns)
        skipped_columns = [name for name in candidates if name not in columns]
        suffix = f", and not {format_list(skipped_columns)}" if skipped_columns else ""
        if not spec.primes:
            log.warning(
                "%s: took the columns %s for primes%s. %s",
                table.source,
                format_list(columns, 40),
                suffix,
                _format_hint(),
            )
        return columns
    if (similar_columns and not spec.primes) or any("prime" in name.lower() for name in columns):
        raise InputError(f"{table.source}: {format_list(columns, 40)} may or may not hold primes. {_format_hint()}")
    return []


def _format_hint() -> str:
    return f"To choose, give {format_setting('columns', {'primes': ['NAME']})}, with [] for none."


def _is_condition_column(cells: pd.Series) -> bool:
    """Return whether `cells` name conditions. `related` does if it holds flags, but not if it holds primes."""
    name = str(cells.name)
    if matches_header(name, ["related"]):
        return all(is_numeric_text(cell) or parse_lexicality(cell) is not None for cell in cells.unique())
    return is_role_header(name, "condition")


def _has_other_role(name: str) -> bool:
    return (
        is_role_header(name, "reference")
        or is_role_header(name, SIMILARITY)
        or is_role_header(name, "lexicality")
        or is_tentative_header(name, "lexicality")
    )


def _is_prime_candidate(cells: pd.Series, targets: np.ndarray, is_control: bool) -> bool:
    is_filled = (cells != "").to_numpy()
    cells = cells[is_filled]
    targets = targets[is_filled]
    if cells.empty:
        return False
    if cells.str.fullmatch(r"(\W|[xX_])\1+").all():  # masks such as #####
        return True
    if cells.str.contains(_NON_LETTER).mean() < 0.5:
        return is_control or cells.nunique() > len(set(targets)) / 2
    # Primes such as m4t3r14l have about the target's length; identifiers, numbers and file names seldom do.
    length_differences = np.abs(cells.str.len().to_numpy() - np.array(list(map(len, targets))))
    if np.mean(length_differences <= 1) < 0.9:
        return False
    stems = cells.str.replace(r"[\d.,-]", "", regex=True)  # item01 and item02 have one stem
    has_varied_stems = stems.nunique() > max(len(set(targets)) / 2, 1)
    is_digit_string = cells.str.isdecimal().all() and not length_differences.any()
    is_digit_prime = is_digit_string and np.ptp([int(cell) for cell in cells]) > 10 * len(cells)  # not serial numbers
    return is_control or has_varied_stems or is_digit_prime or _resembles_targets(cells, targets)


def _resembles_targets(cells: pd.Series, targets: np.ndarray) -> bool:
    fractions = [
        _compute_shared_fraction(cell.lower(), target) for cell, target in zip(cells, targets, strict=True) if cell
    ]
    return sum(fractions) > _MIN_SHARED_FRACTION * len(fractions)


def _compute_shared_fraction(cell: str, target: str) -> float:
    """Return the fraction of the target's letters in `cell`; 1 if digits or symbols merely replace some of them."""
    letters = [(displayed, letter) for displayed, letter in zip(cell, target, strict=False) if displayed.isalpha()]
    if len(cell) == len(target) and letters and all(displayed == letter for displayed, letter in letters):
        return 1
    return len(set(cell) & set(target)) / len(set(target))
