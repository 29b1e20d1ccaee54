"""Detection of column roles from the headers of experiment programs, lexicon projects and users' tables."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from scm.errors import InputError, format_list, format_suggestion
from scm.io.layout import normalize_header
from scm.letters.labels import CHAR1_COLUMNS, CHAR2_COLUMNS
from scm.lexicon import status
from scm.observations.cells import is_blank_column
from scm.observations.formats.table import DataTable

ABSENT = "none"  # as in --column correct=none

LABEL_ROLES = ("target", "prime", "reference", "condition", "lexicality", "group", "soa")
PAIR_ROLES = ("char1", "char2", "pair")
TRIAL_ROLES = ("participant", "rt", "correct", "error", "response", "correct_response", "practice")
SUMMARY_ROLES = ("effect", "rank", "rt_sd", "n")

_ALIASES = {"latency": "rt", "accuracy": "correct", "key": "correct_response"}

# Each role's patterns for a normalized header, in order of precedence.
_PATTERNS = {
    "participant": [
        "(participant|subject|subj?)(id|n[or]|num|number|code)?|pid|pp[tn]?|vpn?",
        "participantprivateid",
        "participantpublicid|prolific(p?id)|workerid",
        "runid|jatosresultid",
    ],
    "char1": ["|".join(CHAR1_COLUMNS)],
    "char2": ["|".join(CHAR2_COLUMNS)],
    "pair": ["(char|letter)?pair", "stim(ulus)?"],
    "target": ["target(s|word|string)?", "words?", "spelling|string", "stim(ulus|uli)?", "item"],
    "prime": ["prime(s|word|string)?"],
    "reference": ["reference|referent"],
    "condition": ["cond(itions?)?|prime(type|condition)", "relatedness"],
    "lexicality": ["lexicality", "|".join(map(normalize_header, status.COLUMN_NAMES))],
    "group": ["group"],
    "soa": ["soa", "primeduration"],
    "rt": [
        "imeanrt",
        "nwimeanrt",
        "rt(s|ms|sec|mean)?|meanrt|(reaction|response)time|latency|<rt>",
        "lexicaldecision(ms|rt|time)|rtlexdec|ldt?rt",
    ],
    "correct": ["imeanaccuracy", "nwimeanaccuracy", "(is|p|prop|percent|%)?correct|(mean)?acc(uracy)?|corr|<correct>"],
    "error": ["(is|percent|%)?err(or)?(rate)?"],
    "response": ["resp(onse)?|keypress(ed)?|<response>"],
    "correct_response": ["(correct|corr|expected)(resp(onse)?|key|ans(wer)?)|cresp", "<correct_response>", "answer"],
    "practice": ["(is)?practi[cs]e"],
    "effect": ["(priming|effect|primingeffect)(ms)?"],
    "rank": ["(human)?rank"],
    "rt_sd": ["isd", "nwisd", "rtsd|sdrt", "sd"],
    "n": ["obs", "nwiobs", "nused", "n(trials|obs)", "n"],
}
# E-Prime and PsychoPy prefix the name of the object that took the response.
_COMPOUND_NAMES = {
    "<rt>": re.compile(r"(?!prev).+[._ ]rt", re.I),
    "<correct>": re.compile(r"(?!prev).+[._ ](acc|corr)", re.I),
    "<response>": re.compile(r".+\.(resp|keys)", re.I),
    "<correct_response>": re.compile(r".+\.cresp", re.I),
}
_QUALIFIER = re.compile(r"^Spreadsheet[:.]+\s*|\s*[\[(][^\])]*[\])]$")  # Spreadsheet: word, Procedure[Trial], RT (ms)
_COMMON_HEADERS = """participant subject subject_id subject_nr pid target word spelling item stimulus prime condition
    pair rt rt_ms mean_rt latency reaction_time response_time correct accuracy effect priming
    prime_type rank"""


def strip_qualifier(column: str) -> str:
    return _QUALIFIER.sub("", column)


@cache
def _matches_pattern(column: str, pattern: str) -> bool:
    name = strip_qualifier(column)
    compounds = (regex for placeholder, regex in _COMPOUND_NAMES.items() if placeholder in pattern)
    return bool(re.fullmatch(pattern, normalize_header(name))) or any(regex.fullmatch(name) for regex in compounds)


def _get_component(column: str) -> str:
    """The object that took a response: `key_resp` in `trials.key_resp.rt`."""
    return strip_qualifier(column).rpartition(".")[0].rpartition(".")[2].casefold()


class Roles:
    """The roles that a kind of file may have, and the columns that the user has named for them.

    `aliases` gives column names that take precedence over the default patterns, and may introduce further roles.
    """

    def __init__(
        self, valid_roles: Sequence[str], named_columns: Mapping[str, str], aliases: Mapping[str, str] | None = None
    ) -> None:
        self._aliases = dict(aliases or {})
        self.valid_roles = list(dict.fromkeys([*valid_roles, *self._aliases]))
        self.resolved_columns: dict[str, str] = {}  # the column found for each role, for the report
        self._named_columns = {
            _ALIASES.get(role.lower(), role.lower()): column for role, column in named_columns.items()
        }
        for role in self._named_columns:
            if role not in self.valid_roles:
                raise InputError(
                    f"--column: there is no role '{role}' here. {format_suggestion(role, self.valid_roles)}"
                )

    def list_headers(self) -> list[str]:
        """Names that distinguish the header from a title above it."""
        return [*_COMMON_HEADERS.split(), *CHAR1_COLUMNS, *CHAR2_COLUMNS, *self._named_columns.values()]

    def is_named(self, role: str) -> bool:
        return role in self._named_columns and not self.is_declared_absent(role)

    def is_declared_absent(self, role: str) -> bool:
        return self._named_columns.get(role, "").lower() == ABSENT

    def list_candidates(self, table: DataTable, role: str, include_blank: bool = False) -> list[str]:
        """List the columns that match `role`. Blank columns are skipped unless `include_blank` is set."""
        if role not in self.valid_roles or self.is_declared_absent(role):
            return []
        columns = table.frame.columns.tolist()
        if name := self._named_columns.get(role):
            return [name] if name in columns else [c for c in columns if normalize_header(c) == normalize_header(name)]
        if (format_column := table.format_columns.get(role)) in columns:
            return [format_column]
        assigned = {
            normalize_header(name) for other, name in self._named_columns.items() if other != "correct_response"
        }
        unassigned_columns = [
            c for c in columns if normalize_header(c) not in assigned and c not in table.ignored_columns
        ]
        alias = [re.escape(normalize_header(strip_qualifier(self._aliases[role])))] if role in self._aliases else []
        for pattern in (*alias, *_PATTERNS.get(role, ())):
            matches = (column for column in unassigned_columns if _matches_pattern(column, pattern))
            if column_names := [
                column for column in matches if include_blank or not is_blank_column(table, column, role)
            ]:
                return column_names
        return []

    def find_column(self, table: DataTable, role: str) -> str | None:
        column_names = (
            [table.get_column(self._named_columns[role])] if self.is_named(role) else self.list_candidates(table, role)
        )
        if not column_names:
            return None
        if role in ("correct", "response", "correct_response") and not self.is_named(role):
            column_names = self._select_same_component(table, role, column_names)
        # PsychoPy writes a response twice, with and without the loop's name as a prefix.
        if any(not table.frame[name].equals(table.frame[column_names[0]]) for name in column_names[1:]):
            raise InputError(
                f"{table.source}: {role} could be any of the columns {format_list(column_names)}. "
                f"Choose one with --column {role}=NAME."
            )
        self.resolved_columns[role] = column_names[0]
        return column_names[0]

    def require_column(self, table: DataTable, role: str) -> str:
        if column := self.find_column(table, role) or next(iter(self.list_candidates(table, role, True)), None):
            return column
        raise InputError(
            f"{table.source} has no column for {role}. Name it with --column {role}=NAME. "
            f"The columns are: {format_list(table.frame.columns, 30)}."
        )

    def reject_unused(self, source: str) -> None:
        for role in sorted(self._named_columns.keys() - self.resolved_columns.keys()):
            if self.is_named(role):
                raise InputError(f"--column {role}={self._named_columns[role]} does not apply to {source}.")

    def _select_same_component(self, table: DataTable, role: str, candidates: list[str]) -> list[str]:
        """The candidates that belong to the response whose time is read."""
        rt_column = self.find_column(table, "rt") or ""
        if not (component := _get_component(rt_column)):
            return candidates
        column_names = [name for name in candidates if _get_component(name) == component] or candidates
        if len(column_names) == 1 and _get_component(column_names[0]) not in ("", component):
            raise InputError(
                f"{table.source}: {column_names[0]} may belong to a different response than {rt_column}. "
                f"Give --column {role}={column_names[0]} or {role}=none."
            )
        return column_names
