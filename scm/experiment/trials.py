"""Build the table of trials from one or more stimulus lists."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.columns.labels import merge_labels
from scm.columns.strings import check_rows, find_role_column, read_strings
from scm.errors import InputError, format_list, format_suggestion
from scm.experiment.spec import TIMING_KEYS, ExperimentSpec
from scm.experiment.timing import add_soa
from scm.io.tables import Table
from scm.lexicon.words import Lexicon
from scm.models.base import Model
from scm.stimuli.conditions import check_pooled_conditions
from scm.stimuli.lexicality import find_words
from scm.stimuli.lists import check_trial_count, read_stimuli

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
    tables: Sequence[Table], spec: ExperimentSpec, lexicon: Lexicon, model: Model
) -> tuple[pd.DataFrame, list[str]]:
    """The trials, and the names of their grouping columns."""
    parts = [_build_list_trials(table, spec, lexicon, model) for table in tables]
    check_trial_count(sum(len(part.trials) for part in parts))
    copied_columns = pd.concat([part.copied_columns for part in parts], ignore_index=True)
    trials = pd.concat([copied_columns, pd.concat([part.trials for part in parts], ignore_index=True)], axis=1)
    by, source = parts[0].by + ["trial_type"] * ("reference" in parts[0].trials), format_list(t.source for t in tables)
    if len(parts) > 1:
        trials = trials.assign(**{name: merge_labels(trials[name].fillna("")) for name in ("condition", *by)})
    if (set_keys := [key for key in TIMING_KEYS if getattr(spec, key)]) and not (trials["prime"] != "").any():
        raise InputError(
            f"`{set_keys[0]}` is set, but {source} has no primes. Add `primes`, or name the "
            f"column with `columns: {{prime: ...}}`. {format_suggestion('prime', tables[0].frame.columns)}"
        )
    unused_columns = dict.fromkeys(name for part in parts for name in part.unused_columns)
    cell_keys = ["condition", "lexicality", "soa", *by]
    check_pooled_conditions(trials, cell_keys, unused_columns, parts[0].condition_column, spec, source)
    return trials, by


def _build_list_trials(table: Table, spec: ExperimentSpec, lexicon: Lexicon, model: Model) -> _ListTrials:
    has_reference = spec.create_task().has_reference
    trials, roles, prime_columns = read_stimuli(table, spec, lexicon, bool(spec.selection), allow_numbers=has_reference)
    rows, targets = trials["row"].to_numpy(), trials["target"].to_numpy(dtype=object)
    if spec.selection:
        nonword_groups = {
            group.group or str(number) for number, group in enumerate(spec.selection, 1) if group.nonwords
        }
        is_word, lexicality_column = ~table.frame["group"].isin(nonword_groups).to_numpy()[rows], None
    else:
        is_word, lexicality_column = find_words(
            table, rows, targets, spec.columns.lexicality, model.lexicon, report_unknown=not has_reference
        )
    codes, unique_targets = pd.factorize(targets)
    trials["lexicality"] = np.array(["nonword", "word"], dtype=object)[is_word.astype(int)]
    trials["zipf"] = model.lexicon.get_zipf(unique_targets)[codes]
    if reference_column := _find_reference_column(table, spec):
        references = read_strings(table, reference_column, lexicon)
        check_rows(table, reference_column, references != "", "is empty")
        trials["reference"] = references[rows]
        trials["trial_type"] = np.where(references[rows] == targets, "same", "different")
    other_columns = table.frame.drop(columns=[roles["target"], *prime_columns, *filter(None, [roles.get("prime")])])
    trials, soa_columns = add_soa(trials, replace(table, frame=other_columns), spec)
    rows = trials["row"].to_numpy()

    role_columns = {
        "lexicality": lexicality_column,
        "reference": reference_column,
        "soa": next(iter(soa_columns), None),
    }
    roles |= {role: name for role, name in role_columns.items() if name}
    trial_columns = _TRIAL_COLUMNS + ("reference", "trial_type") * bool(reference_column)
    reserved_names = trial_columns + OUTCOME_COLUMNS + STOCHASTIC_COLUMNS * ("participants" in model.settings)
    output_names = {
        name: table.make_unique_name(name) if name in reserved_names else name
        for name in table.frame.columns
        if name not in prime_columns and roles.get(name) != name
    }
    copied_columns = (
        table.to_typed_frame()[list(output_names)].iloc[rows].rename(columns=output_names).reset_index(drop=True)
    )
    by, by_columns = [], dict.fromkeys(map(table.get_column, spec.by))
    for column in by_columns:
        if column == roles["target"]:
            by.append("target")
        elif column in (roles.get("prime"), *prime_columns):
            raise InputError(f"by: '{column}' holds primes, which differ between a condition and its control.")
        elif column in output_names:  # lexicality, SOA and condition are always grouping keys
            by.append(output_names[column])
            copied_columns[output_names[column]] = merge_labels(table.frame[column])[rows]
    used_columns = {*roles.values(), *soa_columns, *by_columns}
    is_long = "prime" in roles
    unused_columns = [output_name for name, output_name in output_names.items() if is_long and name not in used_columns]
    condition_column = roles.get("condition") if is_long else "condition"
    return _ListTrials(trials[list(trial_columns)], copied_columns, by, unused_columns, condition_column)


def _find_reference_column(table: Table, spec: ExperimentSpec) -> str | None:
    column = find_role_column(table, "reference", spec.columns.reference)
    if column and spec.task != "same_different":
        raise InputError(
            f"{table.source} has references in '{column}', which lexical decision does not display. "
            "Set `task: same_different`, or write `columns: {reference: none}` to ignore the column."
        )
    if not column and spec.task == "same_different":
        raise InputError(f"`task: same_different` needs a column `reference` in {table.source}.")
    return column
