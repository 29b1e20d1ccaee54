"""Build the table of trials from one or more stimulus lists."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.columns.codes import Codes
from scm.columns.labels import merge_labels
from scm.columns.selection import ABSENT, Roles
from scm.columns.similarity import SIMILARITY, create_unused_range_error
from scm.columns.stimuli import find_reference_column
from scm.columns.strings import check_rows, read_strings
from scm.errors import InputError, format_list, format_suggestion
from scm.experiment.spec import TIMING_KEYS, ExperimentSpec
from scm.experiment.timing import add_soa
from scm.io.tables import Table
from scm.lexicon.words import Lexicon
from scm.models.base import Model
from scm.remedies import format_column_setting, format_setting
from scm.stimuli.conditions import check_pooled_conditions
from scm.stimuli.lexicality import find_words
from scm.stimuli.lists import check_trial_count, read_stimuli
from scm.stimuli.similarity import read_trial_similarities

_TRIAL_COLUMNS = ("target", "prime", "condition", "soa", "lexicality", "zipf")
OUTCOME_COLUMNS = ("response", "latency", "correct", "identified", "identified_at")
STOCHASTIC_COLUMNS = ("rt", "rt_sd", "accuracy")


class _ListTrials(NamedTuple):
    trials: pd.DataFrame
    copied_columns: pd.DataFrame  # the list's other columns, with a row per trial
    by: list[str]
    unused_columns: list[str]  # the `copied_columns` without a role; empty unless the list is long
    condition_column: str | None


def build_trials(
    tables: Sequence[Table], spec: ExperimentSpec, lexicon: Lexicon, model: Model, read_similarity: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Build the trials of the stimulus lists, and return them with the names of their grouping columns.

    Without `read_similarity`, a column of similarities of meaning is copied like any other, and is not checked.
    """
    codes = spec.create_codes()
    parts = [_build_list_trials(table, spec, codes, lexicon, model, read_similarity) for table in tables]
    check_trial_count(sum(len(part.trials) for part in parts))
    copied_columns = pd.concat([part.copied_columns for part in parts], ignore_index=True)
    trials = pd.concat([copied_columns, pd.concat([part.trials for part in parts], ignore_index=True)], axis=1)
    by = [*parts[0].by, "trial_type"] if "reference" in parts[0].trials else parts[0].by
    source = format_list(table.source for table in tables)
    codes.reject_unused(source)
    if read_similarity and spec.similarity_range and SIMILARITY not in trials:
        raise create_unused_range_error(f"{source} gives no similarity of meaning for a primed lexical decision")
    if len(parts) > 1:
        trials = trials.assign(**{name: merge_labels(trials[name].fillna("")) for name in ("condition", *by)})
    if (set_keys := [key for key in TIMING_KEYS if getattr(spec, key)]) and not (trials["prime"] != "").any():
        raise InputError(
            f"`{set_keys[0]}` is set, but {source} has no primes. Add `primes`, or name the "
            f"column with {format_column_setting('prime')}. {format_suggestion('prime', tables[0].frame.columns)}"
        )
    unused_columns = dict.fromkeys(name for part in parts for name in part.unused_columns)
    cell_keys = ["condition", "lexicality", "soa", *by]
    check_pooled_conditions(trials, cell_keys, unused_columns, parts[0].condition_column, spec, source)
    return trials, by


def _build_list_trials(
    table: Table, spec: ExperimentSpec, codes: Codes, lexicon: Lexicon, model: Model, read_similarity: bool
) -> _ListTrials:
    """Build the trials of the one stimulus list `table`, and copy its other columns to them."""
    has_reference = spec.create_task().has_reference
    selection = spec.create_roles(**({"soa": spec.soa} if isinstance(spec.soa, str) else {}))
    trials, table_targets, prime_columns = read_stimuli(
        table, spec, selection, codes, lexicon, bool(spec.selection), allow_numbers=has_reference
    )
    roles = dict(selection.resolved_columns)
    reference_column = _find_reference_column(table, spec, selection)
    rows = trials["row"].to_numpy()
    targets = trials["target"].to_numpy(dtype=object)
    if spec.selection:
        is_word = _find_drawn_words(table, spec)[rows]
    else:
        label_table = replace(table, frame=table.frame.drop(columns=prime_columns))
        is_word = find_words(
            label_table, selection, codes, table_targets, model.lexicon, model.has_word, not has_reference
        )[rows]
    target_indices, unique_targets = pd.factorize(targets)
    trials["lexicality"] = np.array(["nonword", "word"], dtype=object)[is_word.astype(int)]
    trials["zipf"] = model.lexicon.get_zipf(unique_targets)[target_indices]
    if reference_column:
        references = read_strings(table, reference_column, lexicon)
        check_rows(table, reference_column, references != "", "is empty")
        trials["reference"] = references[rows]
        trials["trial_type"] = np.where(references[rows] == targets, "same", "different")
    if read_similarity and not has_reference:
        similarities = read_trial_similarities(table, trials, spec, selection)
        if similarities is not None:
            trials[SIMILARITY] = similarities
    other_columns = table.frame.drop(columns=[roles["target"], *prime_columns, *filter(None, [roles.get("prime")])])
    trials, soa_columns = add_soa(trials, replace(table, frame=other_columns), spec, selection, codes)
    rows = trials["row"].to_numpy()

    role_columns = {
        "lexicality": selection.resolved_columns.get("lexicality"),
        "reference": reference_column,
        "soa": next(iter(soa_columns), None),
    }
    roles |= {role: name for role, name in role_columns.items() if name}
    trial_columns = [*_TRIAL_COLUMNS, "reference", "trial_type"] if reference_column else list(_TRIAL_COLUMNS)
    if SIMILARITY in trials:
        trial_columns.append(SIMILARITY)
    reserved_names = [*trial_columns, SIMILARITY] if read_similarity else trial_columns
    copied_names = [name for name in table.frame.columns if name not in prime_columns and roles.get(name) != name]
    output_names = _assign_output_names(table, copied_names, reserved_names, model)
    copied_columns = (
        table.to_typed_frame()[list(output_names)].iloc[rows].rename(columns=output_names).reset_index(drop=True)
    )
    by_columns = dict.fromkeys(map(table.get_column, spec.by))
    by = _resolve_grouping_names(by_columns, roles, prime_columns, output_names)
    for column in by_columns:
        if column != roles["target"] and column in output_names:
            copied_columns[output_names[column]] = merge_labels(table.frame[column])[rows]
    used_columns = {*roles.values(), *soa_columns, *by_columns}
    is_long = "prime" in roles
    unused_columns = [output_name for name, output_name in output_names.items() if is_long and name not in used_columns]
    condition_column = roles.get("condition") if is_long else "condition"
    return _ListTrials(trials[trial_columns], copied_columns, by, unused_columns, condition_column)


def _find_drawn_words(table: Table, spec: ExperimentSpec) -> np.ndarray:
    """Return a mask of the rows that are words, in a `table` that was drawn by the criteria in `spec.selection`."""
    nonword_groups = {group.group or str(number) for number, group in enumerate(spec.selection, 1) if group.nonwords}
    return ~table.frame["group"].isin(nonword_groups).to_numpy()


def _assign_output_names(table: Table, columns: list[str], trial_columns: list[str], model: Model) -> dict[str, str]:
    """Return the output name of each of `columns`: its own, unless a trial column or an outcome has that name."""
    reserved_names = [*trial_columns, *OUTCOME_COLUMNS]
    if "participants" in model.settings:
        reserved_names += STOCHASTIC_COLUMNS
    return {name: table.make_unique_name(name) if name in reserved_names else name for name in columns}


def _resolve_grouping_names(
    by_columns: Iterable[str], roles: Mapping[str, str], prime_columns: Sequence[str], output_names: Mapping[str, str]
) -> list[str]:
    """Return the names that the list's `by_columns` have in the trials. Raise InputError for a column of primes."""
    names = []
    for column in by_columns:
        if column == roles["target"]:
            names.append("target")
        elif column in (roles.get("prime"), *prime_columns):
            raise InputError(f"by: '{column}' holds primes, which differ between a condition and its control.")
        elif column in output_names:  # lexicality, SOA and condition are always grouping keys
            names.append(output_names[column])
    return names


def _find_reference_column(table: Table, spec: ExperimentSpec, roles: Roles) -> str | None:
    if spec.task == "same_different":
        column = roles.find_column(table, "reference")
    elif column := find_reference_column(table, roles, roles.resolved_columns["target"]):
        raise InputError(
            f"{table.source} has references in '{column}', which lexical decision does not display. Set "
            f"{format_setting('task', 'same_different')}, or give {format_column_setting('reference', ABSENT)} to "
            "ignore the column."
        )
    if not column and spec.task == "same_different":
        raise InputError(f"`task: same_different` needs a column `reference` in {table.source}.")
    return column
