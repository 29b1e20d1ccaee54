"""Read another program's predictions as models that `compare` can score."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from scm.columns.durations import find_timing_column, parse_milliseconds
from scm.columns.selection import Roles
from scm.columns.strings import check_rows, read_labels, read_strings
from scm.errors import InputError, format_list
from scm.io.numbers import is_numeric_text, round_to_cycles
from scm.io.tables import Table, TableSource, read_table
from scm.models.prediction import Prediction
from scm.models.registry import ModelDefinition, define_user_model
from scm.models.user.interface import UserModel
from scm.models.user.output import format_trial

log = logging.getLogger(__name__)

_STRING_ROLES = ("target", "prime", "reference")
_LABEL_ROLES = ("condition", "lexicality", "group", "participant", "correct", "prime_duration")
_MODEL_HEADERS = ("model", "model_name")
_LATENCY_HEADERS = ("predicted_latency", "predicted_rt", "predicted", "prediction", "latency", "rt")  # by precedence
_DEFAULT_NAME = "predictions"


class TabulatedModel(UserModel):
    """A model that looks up each trial's latency in a table. An empty latency is a failure to respond."""

    def __init__(self, table: Table, key_columns: dict[str, str], latencies: np.ndarray, rows: np.ndarray) -> None:
        """Take the model from the `rows` of `table`, a mask. `key_columns` has the column for each role of a trial."""
        self._table = table
        self._key_columns = key_columns
        self._latencies = latencies
        self._rows = rows
        self.tasks = ["same_different" if "reference" in key_columns else "lexical_decision"]

    def predict(self, trials: pd.DataFrame) -> Prediction:
        """Look up `trials`. Raise InputError if one has no row, so that all models are scored on the same items."""
        is_primed = trials["prime"] != ""
        if "prime" not in self._key_columns and is_primed.any():
            raise InputError(f"the data have primes, but {self._table.source} has no column `prime`.")
        keys = list(self._key_columns)
        trials = trials.assign(soa=trials["soa"].where(is_primed, 0))
        matches = trials[keys].merge(self._read_unique_rows(), on=keys, how="left", indicator="side")
        missing_trials = trials[(matches["side"] == "left_only").to_numpy()].drop_duplicates(keys)
        if len(missing_trials):
            examples = [f"({format_trial(trial)})" for _, trial in missing_trials.head(3).iterrows()]
            raise InputError(
                f"{self._table.source} is missing {len(missing_trials):,} of the stimuli, such as "
                f"{format_list(examples)}. Add their rows, with an empty latency where the model gives none."
            )
        return Prediction(latency=matches["latency"].to_numpy(float))

    def _read_unique_rows(self) -> pd.DataFrame:
        """Read a row for each stimulus. The strings are spelt by the rules of the data's vocabulary."""
        table = self._table
        string_columns = {role: column for role, column in self._key_columns.items() if role in _STRING_ROLES}
        rows = pd.DataFrame(
            {role: read_strings(table, column, self.lexicon) for role, column in string_columns.items()}
        )
        if "soa" in self._key_columns:
            soas = parse_milliseconds(table, self._key_columns["soa"])
            is_unprimed = (rows["prime"] == "").to_numpy()
            check_rows(table, self._key_columns["soa"], is_unprimed | ~np.isnan(soas), "is empty, but has a prime")
            rows["soa"] = round_to_cycles(np.where(is_unprimed, 0, soas)).astype(int)
        keys = list(self._key_columns)
        rows = rows.assign(latency=self._latencies)[self._rows]
        unique_rows = rows.drop_duplicates()
        conflicts = unique_rows[unique_rows.duplicated(keys)]
        if len(conflicts):
            raise InputError(
                f"{table.format_location(conflicts.index[0])} is a duplicate of an earlier row "
                f"({format_trial(conflicts.iloc[0])}), but has another latency. Keep one row for each stimulus."
            )
        return unique_rows


def read_prediction_models(source: TableSource) -> list[ModelDefinition]:
    """Define a model for each value of the column `model` of `source`, or else for each column of latencies."""
    roles = Roles([*_STRING_ROLES, "soa", *_LABEL_ROLES], {})
    table = read_table(source, [*roles.list_headers(), *_MODEL_HEADERS, *_LATENCY_HEADERS])
    key_columns = _find_key_columns(table, roles)
    check_rows(table, key_columns["target"], (table.frame[key_columns["target"]] != "").to_numpy(), "is empty")
    model_column = table.find_column("model", _MODEL_HEADERS)
    identifying_columns = [*key_columns.values(), *([model_column] if model_column else [])]
    numeric_columns = _list_numeric_columns(table, roles, identifying_columns)
    inputs = [] if isinstance(source, pd.DataFrame) else [Path(source)]
    latency_columns = _select_latency_columns(table, numeric_columns, inputs[0].stem if inputs else _DEFAULT_NAME)

    if model_column is None:
        all_rows = np.ones(len(table.frame), bool)
        selections = {name: (column, all_rows) for name, column in latency_columns.items()}
    elif len(latency_columns) == 1:
        (column,) = latency_columns.values()
        names = read_labels(table, model_column)
        selections = {name: (column, names == name) for name in pd.unique(names)}
    else:
        raise InputError(f"{table.source} has a column '{model_column}', so it needs one column named `latency`.")

    repeated_count = table.frame.duplicated(identifying_columns).sum()
    if repeated_count:
        log.warning("%s has %d duplicate rows. Each stimulus counts once.", table.source, repeated_count)
    definitions = []
    for name, (column, rows) in selections.items():
        model = TabulatedModel(table, key_columns, table.parse_numbers(column, missing_ok=True), rows)
        definitions.append(define_user_model(model, name, inputs))
    return definitions


def _find_key_columns(table: Table, roles: Roles) -> dict[str, str]:
    """Find the column for each role that identifies a trial. The `columns` setting describes the human data only."""
    key_columns = {}
    for role in _STRING_ROLES:
        candidates = roles.list_candidates(table, role)
        if len(candidates) > 1:
            raise InputError(f"{table.source}: {role} could be any of the columns {format_list(candidates)}. Keep one.")
        if candidates:
            key_columns[role] = candidates[0]
    if "target" not in key_columns:
        raise InputError(
            f"{table.source} needs a row for each stimulus, with the columns `target`, `latency` and, for primed "
            f"trials, `prime`. Its columns are: {format_list(table.frame.columns, 30)}."
        )
    if "prime" in key_columns and (soa_column := find_timing_column(table, roles, "soa")):
        key_columns["soa"] = soa_column
    return key_columns


def _list_numeric_columns(table: Table, roles: Roles, identifying_columns: list[str]) -> list[str]:
    """List the columns that may hold latencies: those with a number that neither identify nor label a row."""
    label_columns = {column for role in ("soa", *_LABEL_ROLES) for column in roles.list_matches(table, role)}
    excluded_columns = {*identifying_columns, *label_columns, *table.hidden_columns}
    return [
        column
        for column in table.frame.columns
        if column not in excluded_columns and table.frame[column].map(is_numeric_text).any()
    ]


def _select_latency_columns(table: Table, numeric_columns: list[str], default_name: str) -> dict[str, str]:
    """Return the column of latencies by model name: the one with a usual header, or else all `numeric_columns`."""
    for header in _LATENCY_HEADERS:
        if column := table.find_column("latency", [header]):
            if unused_columns := [name for name in numeric_columns if name != column]:
                log.warning(
                    "%s: the predictions are in '%s'. These columns are not scored: %s.",
                    *(table.source, column, format_list(unused_columns)),
                )
            return {default_name: column}
    model_columns = {column: column for column in numeric_columns if not _is_row_index(table, column)}
    if not model_columns:
        raise InputError(f"{table.source} has no column of numbers. Add `latency`, or a column for each model.")
    return model_columns


def _is_row_index(table: Table, column: str) -> bool:
    """Return whether `column` numbers the rows, as R and pandas do by default in a file's first column."""
    cells = table.frame[column].tolist()
    is_first = column == table.frame.columns[0]
    return is_first and any(cells == [str(start + index) for index in range(len(cells))] for start in (0, 1))
