"""The `codes` setting: the meaning of each cell of a column that is coded in a lab's own way."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BeforeValidator

from scm.columns.labels import LEXICALITY_LABELS, parse_lexicality
from scm.columns.selection import normalize_role
from scm.errors import InputError, format_list
from scm.io.layout import format_cell
from scm.io.numbers import is_numeric_text, strip_decimal_zeros
from scm.io.tables import Table
from scm.remedies import format_setting

AnyTable = TypeVar("AnyTable", bound=Table)

_CODED_ROLES = (
    *("lexicality", "condition", "group", "soa", "prime_duration"),
    *("correct", "error", "response", "correct_response", "practice"),
)
_IS_CORRECT_BY_MEANING = {
    **dict.fromkeys(("correct", "right"), True),
    **dict.fromkeys(("error", "incorrect", "wrong", "timeout"), False),
}
_FLAG_BY_MEANING = {**dict.fromkeys(("1", "true", "yes"), "1"), **dict.fromkeys(("0", "false", "no"), "0")}
_EXPECTED_MEANINGS = {
    "lexicality": "word or nonword",
    "correct": "correct or error",
    "error": "correct or error",
    "practice": "practice or main",
    "soa": "a duration in ms",
    "prime_duration": "a duration in ms",
}


def _parse_meanings(value: Any) -> Any:
    """Accept the command line's `1:word,2:nonword` as well as a mapping, whose keys may be numbers."""
    if isinstance(value, Mapping):
        return {format_cell(cell): format_cell(meaning) for cell, meaning in value.items()}
    if not isinstance(value, str):
        return value
    meanings: dict[str, str] = {}
    for entry in value.split(","):
        cell, colon, meaning = (part.strip() for part in entry.rpartition(":"))
        if not (colon and meaning):
            raise ValueError(f"'{entry}' is not of the form CELL:MEANING.")
        if meanings.setdefault(cell, meaning) != meaning:
            raise ValueError(f"the cell '{cell}' has two meanings.")
    return meanings


CodeSettings: TypeAlias = dict[str, Annotated[dict[str, str], BeforeValidator(_parse_meanings)]]


class Codes:
    """Translates the cells of a role's column to the labels that the readers know. Letter case does not matter."""

    def __init__(self, settings: Mapping[str, Mapping[str, str]], valid_roles: Sequence[str]) -> None:
        coded_roles = [role for role in _CODED_ROLES if role in valid_roles]
        self._meanings: dict[str, dict[str, str]] = {}
        for name, meanings in settings.items():
            role = normalize_role(name, coded_roles, "codes")
            self._meanings[role] = {
                _normalize_cell(cell): _normalize_meaning(role, meaning) for cell, meaning in meanings.items()
            }
        self._matched_roles: set[str] = set()

    def has_role(self, role: str) -> bool:
        """Return whether the user gave codes for `role`."""
        return role in self._meanings

    def translate_cell(self, role: str, cell: str) -> str:
        """Return the meaning of `cell`, or `cell` itself if it has no code."""
        meaning = self._meanings.get(role, {}).get(_normalize_cell(cell))
        if meaning is None:
            return cell
        self._matched_roles.add(role)
        return meaning

    def translate_column(self, table: AnyTable, role: str, column: str) -> AnyTable:
        """Return `table` with the meanings in place of the cells of `column`."""
        if not self.has_role(role):
            return table
        frame = table.frame.copy(deep=False)
        frame[column] = table.map_cells(column, lambda cell: self.translate_cell(role, cell))
        return replace(table, frame=frame)

    def reject_unused(self, source: str) -> None:
        """Raise InputError if none of a role's codes occurred, which suggests a mistake in the setting."""
        for role in sorted(self._meanings.keys() - self._matched_roles):
            raise InputError(
                f"{format_setting('codes')}: {source} has no column for {role} with any of the cells "
                f"{format_list(self._meanings[role])}. Correct the cells, or name the column with "
                f"{format_setting('columns', {role: 'NAME'})}."
            )


def _normalize_cell(cell: str) -> str:
    return strip_decimal_zeros(cell).casefold()


def _normalize_meaning(role: str, meaning: str) -> str:
    if role not in _EXPECTED_MEANINGS:
        return meaning
    normalized = _parse_meaning(role, meaning.casefold())
    if normalized is None:
        raise InputError(
            f"{format_setting('codes')}: a code of {role} means {_EXPECTED_MEANINGS[role]}, not '{meaning}'."
        )
    return normalized


def _parse_meaning(role: str, meaning: str) -> str | None:
    if role == "lexicality":
        return LEXICALITY_LABELS.get(parse_lexicality(meaning))
    if role in ("soa", "prime_duration"):
        return meaning if is_numeric_text(meaning) else None
    if role == "practice":
        return {"practice": "1", "main": "0"}.get(meaning, _FLAG_BY_MEANING.get(meaning))
    if meaning in _IS_CORRECT_BY_MEANING:
        is_flag_set = _IS_CORRECT_BY_MEANING[meaning] == (role == "correct")
        return str(int(is_flag_set))
    return _FLAG_BY_MEANING.get(meaning)
