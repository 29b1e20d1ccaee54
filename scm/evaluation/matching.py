"""The choice of the keys on which observations match an experiment's rows, and the matching itself."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.io.tables import TableSource
from scm.observations.context import StudyContext
from scm.observations.dataset import Observations
from scm.observations.options import ObservationSpec
from scm.observations.reader import read_observations
from scm.remedies import format_column_setting

log = logging.getLogger(__name__)

# The values of the column `reason` in missing.csv.
NOT_SIMULATED = "not simulated"
NOT_OBSERVED = "no time from people"
MODEL_ERROR = "model's error or timeout"

STIMULUS_KEYS = ("target", "prime", "reference")
_ITEM_KEYS = (*STIMULUS_KEYS, "soa")


class MatchedRows(NamedTuple):
    """The rows that both tables have, and those that only one has."""

    rows: pd.DataFrame  # the predicted and the observed columns, sorted by the keys
    missing: pd.DataFrame  # the keys of the excluded rows, each with its `reason`


class KeyedObservations(NamedTuple):
    """Observations, and the keys on which they match an experiment's rows."""

    observations: Observations
    keys: list[str]


def read_trial_observations(
    source: TableSource, options: ObservationSpec, trials: pd.DataFrame, context: StudyContext
) -> KeyedObservations:
    """Read the observations of an experiment's `trials`, and select the keys on which to join the two."""
    is_primed = (trials["prime"] != "").any()
    name = str(source) if isinstance(source, str | Path) else "The DataFrame"

    def select_keys(available: list[str]) -> list[str]:
        if "prime" in available and "target" in available and not is_primed:
            raise InputError(
                f"{name} has primes, but the simulation has none. Simulate them, or give "
                f"{format_column_setting('prime', 'none')} to average over them."
            )
        unused = {key for key in available if key not in trials or (key == "group" and trials[key].nunique() == 1)}
        if "target" in available:  # the experiment determines each target's lexicality and group
            unused |= {"lexicality", "group"} | ({"condition"} if not is_primed else set())
        keys = [key for key in available if key not in unused]
        if "target" in keys:  # before the rows are parsed, where a missing key would look like repeated trials
            _check_keys_unique(trials, keys, _ITEM_KEYS, name)
        return keys

    context = replace(context, known_targets=set(trials["target"].unique()), soas=set(trials["soa"].unique()) - {0})
    observations = read_observations(source, options, context, select_keys)
    return KeyedObservations(observations, _select_join_keys(observations, trials))


def _select_join_keys(observations: Observations, trials: pd.DataFrame) -> list[str]:
    """Select the keys of `observations` on which to join them to `trials`. Raise InputError if too few remain."""
    keys = observations.keys
    if observations.measure != "rt":  # effects are compared by condition
        keys = [key for key in keys if key not in STIMULUS_KEYS]
    elif "prime" in keys:  # the prime is more specific than the condition label, which may differ between tables
        keys = [key for key in keys if key != "condition"]
    if "soa" in keys and observations.rows["soa"].nunique() == trials["soa"].nunique() == 1:
        keys = [key for key in keys if key != "soa"]
        if (observed := observations.rows["soa"].iloc[0]) != (simulated := trials["soa"].iloc[0]):
            log.warning("%s has an SOA of %g, but the simulation's is %g.", observations.source, observed, simulated)
    if not set(keys) - {"soa", "lexicality"}:
        raise InputError(f"{observations.source} needs a column `target` or `condition`.")
    return keys


def match_rows(
    observed: pd.DataFrame, predicted: pd.DataFrame, keys: list[str], source: str, distinct_keys: Sequence[str] = ()
) -> MatchedRows:
    """Inner-join `observed` and `predicted` on `keys`.

    Stimuli must be in the vocabulary's spelling; other labels may differ in letter case. Without a target or a
    lexicality among `keys`, all observations are treated as words. The predictions for one observation must not
    differ in prime, condition, group, SOA or any of `distinct_keys`.
    """
    if not {"target", "lexicality"} & set(keys) and predicted["lexicality"].nunique() > 1:
        log.warning("%s has no column for target or lexicality, so all its rows are treated as words.", source)
        predicted = predicted[predicted["lexicality"] == "word"]
    for key in set(keys) - set(_ITEM_KEYS):
        observed = observed.assign(**{key: _match_letter_case(observed[key], predicted[key].unique())})
    merged = predicted.merge(observed, on=keys, how="outer", indicator="side", sort=True)
    roles = _ITEM_KEYS if "target" in keys else ("condition", "soa", "group")
    _check_keys_unique(merged[merged["side"] == "both"], keys, [*distinct_keys, *roles], source)
    is_unmatched = [merged["side"] == "right_only", merged["side"] == "left_only"]
    reasons = np.select(is_unmatched, [NOT_SIMULATED, NOT_OBSERVED], "")
    if (reasons != "").all():
        raise InputError(
            f"{source} has no {' and '.join(keys)} in common with the simulation. It has "
            f"{_format_keys(observed[keys], 3)}; the simulation has {_format_keys(predicted[keys], 3)}."
            + _format_join_hints(keys)
        )
    missing = merged[keys].assign(reason=reasons)[reasons != ""].drop_duplicates().reset_index(drop=True)
    return MatchedRows(merged[reasons == ""].drop(columns="side"), missing)


def report_missing(missing: pd.DataFrame) -> None:
    """Log a warning with the count and first keys of the `missing` rows, for each reason."""
    for reason, rows in missing.groupby("reason"):
        action = "given the model's mean latency" if reason == MODEL_ERROR else "left out"
        log.warning("%d %s (%s): %s.", len(rows), action, reason, _format_keys(rows.drop(columns="reason"), 5))


def _match_letter_case(labels: pd.Series, names: Sequence[str]) -> pd.Series:
    """Replace each of `labels` by the one of `names` that differs from it only in case. An exact match is kept."""
    spellings = {name.casefold(): name for name in names} | {name: name for name in names}
    matches = labels.map(spellings).fillna(labels.str.casefold().map(spellings))
    return matches.fillna(labels).astype(object)


def _check_keys_unique(rows: pd.DataFrame, keys: list[str], roles: Sequence[str], source: str) -> None:
    """Raise InputError if simulated `rows` with the same `keys` differ in one of `roles`."""
    distinct_count = len(rows.drop_duplicates(keys))
    for role in (role for role in roles if role in rows and role not in keys):
        if len(rows.drop_duplicates([*keys, role])) > distinct_count:
            raise InputError(
                f"The simulation has more than one {role} for each {' and '.join(keys)}, so a row of {source} matches "
                f"several results, which differ in {role}. Name its column with {format_column_setting(role)}, "
                f"or simulate only the observed {role}."
            )


def _format_join_hints(keys: Sequence[str]) -> str:
    hints = {
        "prime": f" To join by condition, give {format_column_setting('prime', 'none')}.",
        "soa": f" To average over the observed SOAs, give {format_column_setting('soa', 'none')}.",
    }
    return "".join(hint for key, hint in hints.items() if key in keys)


def _format_keys(keys: pd.DataFrame, max_count: int) -> str:
    return format_list(("/".join(map(str, row)) for row in keys.drop_duplicates().itertuples(index=False)), max_count)
