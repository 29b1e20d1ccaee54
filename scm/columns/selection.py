"""Selection of the column for each role, by the user's settings, the file format, or the headers."""

from collections.abc import Iterator, Mapping, Sequence

from scm.columns.roles import (
    STIMULUS_ROLES,
    is_tentative_header,
    iterate_header_matches,
    list_usual_headers,
    strip_qualifier,
)
from scm.errors import InputError, format_list, format_suggestion
from scm.io.layout import matches_header, normalize_header
from scm.io.numbers import MISSING
from scm.io.tables import Table
from scm.remedies import format_column_setting, format_setting

ABSENT = "none"  # the column name that declares a role absent, as in --column correct=none

_ROLE_SYNONYMS = {"latency": "rt", "accuracy": "correct", "key": "correct_response"}
_RESPONSE_ROLES = ("correct", "response", "correct_response")


def normalize_role(role: str, valid_roles: Sequence[str], setting: str) -> str:
    """Return the canonical name of a `role` that the user gave in `setting`."""
    name = _ROLE_SYNONYMS.get(role.lower(), role.lower())
    if name not in valid_roles:
        raise InputError(
            f"{format_setting(setting)}: there is no role '{name}' here. {format_suggestion(name, valid_roles)}"
        )
    return name


def is_blank_column(table: Table, column: str, role: str) -> bool:
    """Return whether `column` has no value that `role` could use."""
    if role in STIMULUS_ROLES:
        blank_values = frozenset({""})  # `null` and `?` are stimuli
    elif role == "rt":
        blank_values = MISSING | {"0"}  # E-Prime logs 0 for a component that takes no response
    else:
        blank_values = MISSING
    return all(cell.casefold() in blank_values for cell in table.frame[column].to_numpy())


class Roles:
    """The roles that a kind of table may have, and the column that is selected for each.

    Parameters
    ----------
    valid_roles
        The roles that the caller can use.
    named_columns
        The user's `columns` setting: a column name, or `none`, by role.
    aliases
        A header by role that takes precedence over the role's usual headers. It may introduce a further role.
    """

    def __init__(
        self, valid_roles: Sequence[str], named_columns: Mapping[str, str], aliases: Mapping[str, str] | None = None
    ) -> None:
        self._aliases = dict(aliases or {})
        self.valid_roles = list(dict.fromkeys([*valid_roles, *self._aliases]))
        self._named_columns = {
            normalize_role(role, self.valid_roles, "columns"): column for role, column in named_columns.items()
        }
        self.resolved_columns: dict[str, str] = {}  # the column that was read for each role
        self.rejections: dict[tuple[str, str], str] = {}  # by (role, column): why the values refute the header

    def list_headers(self) -> list[str]:
        """List the names that distinguish the header row from a title above it."""
        return [*list_usual_headers(self.valid_roles), *self._named_columns.values()]

    def is_named(self, role: str) -> bool:
        """Return whether the user named a column for `role`."""
        return role in self._named_columns and not self.is_declared_absent(role)

    def is_declared_absent(self, role: str) -> bool:
        """Return whether the user declared that no column has `role`."""
        return self._named_columns.get(role, "").lower() == ABSENT

    def is_specified(self, role: str) -> bool:
        """Return whether the user named a column for `role`, or declared it absent."""
        return role in self._named_columns

    def assign_column(self, role: str, column: str) -> None:
        """Select `column` for `role`, ahead of the role's usual headers."""
        self._aliases[role] = column

    def reject_column(self, role: str, column: str, reason: str) -> None:
        """Exclude `column` from the candidates for `role`. `reason` is shown to the user."""
        self.rejections[role, column] = reason
        if self.resolved_columns.get(role) == column:
            del self.resolved_columns[role]

    def list_candidates(self, table: Table, role: str, include_blank: bool = False) -> list[str]:
        """List the columns that match `role` with the highest precedence. Blank ones need `include_blank`."""
        if role not in self.valid_roles or self.is_declared_absent(role):
            return []
        columns = table.frame.columns.tolist()
        if name := self._named_columns.get(role):
            return [name] if name in columns else [column for column in columns if matches_header(column, [name])]
        for matches in self._iterate_matches(table, role):
            usable = [column for column in matches if include_blank or not is_blank_column(table, column, role)]
            if usable:
                return usable
        return []

    def list_matches(self, table: Table, role: str) -> list[str]:
        """List the columns whose headers select `role` with any precedence, whatever the user named."""
        return list(dict.fromkeys(column for matches in self._iterate_matches(table, role) for column in matches))

    def list_tentative_columns(self, table: Table, role: str) -> list[str]:
        """List the columns whose headers suggest `role`. The caller must confirm one by its values."""
        if self.is_specified(role):
            return []
        return [column for column in self._list_available_columns(table, role) if is_tentative_header(column, role)]

    def find_column(self, table: Table, role: str) -> str | None:
        """Return the column for `role`, or None. Raise InputError if columns with different values match."""
        if self.is_named(role):
            self.resolved_columns[role] = table.get_column(self._named_columns[role])
            return self.resolved_columns[role]
        candidates = self.list_candidates(table, role)
        if not candidates:
            return None
        if role in _RESPONSE_ROLES:
            candidates = self._select_same_component(table, role, candidates)
        column, *alternatives = candidates
        if not all(_have_equal_values(table, column, alternative) for alternative in alternatives):
            raise InputError(
                f"{table.source}: {role} could be any of the columns {format_list(candidates)}. "
                f"Choose one with {format_column_setting(role)}."
            )
        table.require_visible([column])
        self.resolved_columns[role] = column
        return column

    def require_column(self, table: Table, role: str) -> str:
        """Return the column for `role`, even a blank one, or raise InputError."""
        if column := self.find_column(table, role):
            return column
        if blank_columns := self.list_candidates(table, role, include_blank=True):
            return blank_columns[0]
        raise InputError(
            f"{table.source} has no column for {role}. Name it with {format_column_setting(role)}. "
            f"The columns are: {format_list(table.frame.columns, 30)}."
        )

    def reject_unused(self, source: str) -> None:
        """Raise InputError if the user named a column for a role that was never read."""
        for role in sorted(self._named_columns.keys() - self.resolved_columns.keys()):
            if self.is_named(role):
                setting = format_column_setting(role, self._named_columns[role])
                raise InputError(f"{setting} does not apply to {source}.")

    def _list_available_columns(self, table: Table, role: str) -> list[str]:
        # The column of correct responses may also give the lexicality or the condition.
        named = [name for other_role, name in self._named_columns.items() if other_role != "correct_response"]
        taken_headers = set(map(normalize_header, named))
        return [
            column
            for column in table.frame.columns
            if normalize_header(column) not in taken_headers
            and column not in table.ignored_columns
            and (role, column) not in self.rejections
        ]

    def _iterate_matches(self, table: Table, role: str) -> Iterator[list[str]]:
        if (format_column := table.format_columns.get(role, "")) in table.frame.columns:
            yield [format_column]
        columns = self._list_available_columns(table, role)
        if alias := self._aliases.get(role):
            if alias in table.frame.columns and (role, alias) not in self.rejections:
                yield [alias]
            yield [column for column in columns if matches_header(strip_qualifier(column), [strip_qualifier(alias)])]
        yield from iterate_header_matches(columns, role)

    def _select_same_component(self, table: Table, role: str, candidates: list[str]) -> list[str]:
        """Select the candidates that belong to the response whose time is read."""
        rt_column = self.find_column(table, "rt") or ""
        if not (component := _get_component(rt_column)):
            return candidates
        selected = [column for column in candidates if _get_component(column) == component] or candidates
        if len(selected) == 1 and _get_component(selected[0]) not in ("", component):
            raise InputError(
                f"{table.source}: {selected[0]} may belong to a different response than {rt_column}. "
                f"Give {format_column_setting(role, selected[0])}, or {format_column_setting(role, ABSENT)}."
            )
        return selected


def _get_component(column: str) -> str:
    """Return the component that took a response: `key_resp` in `trials.key_resp.rt`."""
    return strip_qualifier(column).rpartition(".")[0].rpartition(".")[2].casefold()


def _have_equal_values(table: Table, column: str, other_column: str) -> bool:
    """Compare two columns, ignoring letter case and the rows on which `column` is blank.

    PsychoPy writes a response twice, and a format's adapter may blank a timeout in only one of two copies.
    """
    cells = table.frame[column].str.casefold()
    other_cells = table.frame[other_column].str.casefold()
    is_different = cells != other_cells
    is_blank = cells == ""
    return not (is_different & ~is_blank).any() and is_different.mean() < 0.5
