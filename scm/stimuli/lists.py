"""Convert a stimulus list (long, wide, or targets alone) to one row per trial."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm import limits
from scm.columns.codes import Codes
from scm.columns.conditions import find_condition_column
from scm.columns.roles import is_role_header
from scm.columns.selection import ABSENT, Roles
from scm.columns.stimuli import check_target_column, find_prime_column
from scm.columns.strings import check_rows, read_labels, read_primes, read_strings
from scm.errors import InputError, format_list
from scm.io.numbers import is_numeric_text
from scm.io.tables import Table
from scm.lexicon.words import Lexicon
from scm.remedies import format_column_setting
from scm.stimuli.conditions import check_blank_primes, check_unused_condition_column
from scm.stimuli.primes import Item, PrimeMaker, PrimeTypes, has_letter_positions
from scm.stimuli.spec import ListSpec
from scm.stimuli.wide import find_prime_columns

log = logging.getLogger(__name__)


class Stimuli(NamedTuple):
    """The trials of a stimulus list, with the targets and prime columns that they came from."""

    trials: pd.DataFrame  # `row` (the index in the table), `target`, `prime` and `condition`
    targets: np.ndarray  # for each row of the table
    prime_columns: list[str]  # empty unless the list is wide


def read_stimuli(
    table: Table,
    spec: ListSpec,
    roles: Roles,
    codes: Codes,
    lexicon: Lexicon,
    is_drawn: bool = False,
    allow_numbers: bool = False,
) -> Stimuli:
    """Read a list of any shape. The columns that are used are recorded in `roles`.

    `is_drawn` marks the output of `draw_stimuli`, whose columns after `target` and `group` are all primes.
    """
    target_column = _find_target_column(table, roles)
    targets = read_strings(table, target_column, lexicon)
    check_rows(table, target_column, targets != "", "has no target")
    is_text = [allow_numbers or string.isalpha() or not is_numeric_text(string) for string in targets.tolist()]
    check_rows(table, target_column, is_text, "is a number, not a letter string")
    check_target_column(table, roles, target_column, allow_numbers)

    prime_column = None if spec.columns.primes or is_drawn else _find_prime_column(table, roles, target_column)
    if is_drawn:
        prime_columns = [name for name in table.frame.columns if name not in ("target", "group")]
    else:
        prime_columns = find_prime_columns(table, spec, target_column, prime_column, targets)
        existing_columns = prime_columns or ([prime_column] if prime_column else [])
        if spec.primes and existing_columns:
            raise InputError(
                f"{table.source} has its own primes in {format_list(map(repr, existing_columns))}, "
                "so leave out `primes`."
            )
    if not (prime_columns or spec.primes):
        return _read_long_list(table, spec, roles, codes, lexicon, targets)
    prime_types = prime_columns or list(spec.primes)
    check_trial_count(len(targets) * len(prime_types))
    check_unused_condition_column(table, spec, prime_types)
    if prime_columns:
        primes = {name: read_primes(table, name, targets, lexicon) for name in prime_columns}
        _check_empty_cells(table, primes, is_drawn)
    else:
        primes = _generate_primes(targets, spec.primes, spec.create_prime_maker(lexicon))
    roles.resolved_columns.pop("prime", None)  # in a wide list, it is one of `prime_columns`
    return Stimuli(_stack_primes(targets, primes), targets, prime_columns)


def _find_target_column(table: Table, roles: Roles) -> str:
    if column := roles.find_column(table, "target"):
        return column
    raise InputError(
        f"{table.source} has no column 'target' in its header ({format_list(table.frame.columns)}). "
        f"Add a header, or name the column with {format_column_setting('target')}."
    )


def _find_prime_column(table: Table, roles: Roles, target_column: str) -> str | None:
    column = find_prime_column(table, roles, target_column)
    label_columns = [name for role, name in roles.rejections if role == "prime"]
    if column is None and label_columns:
        labels = format_list(table.frame[label_columns[0]].unique(), 4)
        raise InputError(
            f"{table.source}: the column '{label_columns[0]}' holds conditions ({labels}), so the list has no primes "
            f"to simulate. Name their column with {format_column_setting('prime')}, or give "
            f"{format_column_setting('prime', ABSENT)} to run the targets without them."
        )
    return column


def _read_long_list(
    table: Table, spec: ListSpec, roles: Roles, codes: Codes, lexicon: Lexicon, targets: np.ndarray
) -> Stimuli:
    prime_column = roles.resolved_columns.get("prime")
    primes = (
        read_primes(table, prime_column, targets, lexicon) if prime_column else np.full(len(targets), "", dtype=object)
    )
    condition_column = find_condition_column(table, roles, bool(prime_column), spec.get_control_names(), spec.by)
    if condition_column:
        if not (spec.columns.condition or is_role_header(condition_column, "condition")):
            log.warning("%s: the conditions are taken from '%s'.", table.source, condition_column)
        conditions = read_labels(codes.translate_column(table, "condition", condition_column), condition_column)
    else:
        conditions = np.where(primes == "", "unprimed", "primed").astype(object)
    trials = pd.DataFrame({"row": np.arange(len(targets)), "target": targets, "prime": primes, "condition": conditions})
    if prime_column or not spec.columns.prime:  # `prime: none` declares an unprimed list
        check_blank_primes(table, trials, prime_column, condition_column)
    return Stimuli(trials, targets, [])


def _check_empty_cells(table: Table, primes: dict[str, np.ndarray], is_drawn: bool) -> None:
    if empty_columns := [name for name in primes if not primes[name].any()]:
        raise InputError(f"{table.source}: the column '{empty_columns[0]}' has no primes.")
    empty_cells = [(row, name) for name in primes for row in np.flatnonzero(primes[name] == "").tolist()]
    if empty_cells and not is_drawn:  # drawn groups may have different prime types
        suffix = f", and {len(empty_cells) - 1:,} more" if len(empty_cells) > 1 else ""
        log.warning("An empty cell gives no trial: %s%s.", table.format_location(*empty_cells[0]), suffix)


def _generate_primes(targets: np.ndarray, prime_types: PrimeTypes, maker: PrimeMaker) -> dict[str, np.ndarray]:
    codes, unique_targets = pd.factorize(targets)
    lengths = sorted(set(map(len, unique_targets)))
    primes = {}
    for condition, recipe in prime_types.items():
        if len(lengths) > 1 and isinstance(recipe, str) and has_letter_positions(recipe):
            raise InputError(
                f"primes.{condition}: the targets have {format_list(lengths)} letters, and '{recipe}' cannot "
                f"mean the same for all. Give a notation for each length: {{{lengths[0]}: ..., {lengths[1]}: ...}}."
            )
        generated_primes = np.array(
            [maker.make_prime(condition, recipe, Item(target)) or "" for target in unique_targets], object
        )
        failed_targets = unique_targets[generated_primes == ""]
        if len(failed_targets):
            message = (
                f"No {condition} prime, and so no such trial, for {format_list(failed_targets)}: there is none, "
                "or it is the target or another word (see `allow_word_primes`)."
            )
            if len(failed_targets) == len(unique_targets):
                raise InputError(message)
            log.warning(message)
        primes[condition] = generated_primes[codes]
    return primes


def _stack_primes(targets: np.ndarray, primes: dict[str, np.ndarray]) -> pd.DataFrame:
    grid = np.column_stack(list(primes.values()))
    rows, columns = np.nonzero(grid != "")
    conditions = np.array(list(primes), dtype=object)[columns]
    return pd.DataFrame({"row": rows, "target": targets[rows], "prime": grid[rows, columns], "condition": conditions})


def check_trial_count(trial_count: int) -> None:
    """Raise InputError if `trial_count` is above `limits.TRIALS`."""
    if trial_count > limits.TRIALS:
        raise InputError(f"The experiment has {trial_count:,} trials; the limit is {limits.TRIALS:,}.")
