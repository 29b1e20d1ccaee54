"""Settings as the user must type them, so that the remedy in a message works in the interface that shows it.

One setting has several spellings: `--column rt=Time` on the command line, `columns={"rt": "Time"}` in a Python call,
`"columns": {"rt": "Time"}` in a spec given as a dict, and `columns: {rt: Time}` in a YAML file.
Code that reads settings selects the spelling with `use_syntax`.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

Syntax: TypeAlias = Literal["command", "python", "dict", "yaml"]
SettingValue: TypeAlias = bool | str | float | list[str] | list[int] | Mapping[str, "SettingValue"]

# The command line repeats an option for each entry, so these keys have a singular option name.
_OPTION_NAMES = {
    "parameters": "set",
    "columns": "column",
    "codes": "code",
    "models": "model",
    "predictors": "predictor",
}
_UNQUOTED_ARGUMENT = re.compile(r"[\w.,:=/+@-]+")
_UNQUOTED_YAML = re.compile(r"\w([\w ./+-]*[\w.])?")


class _Interface(NamedTuple):
    syntax: Syntax
    parent_key: str | None


_interface: ContextVar[_Interface] = ContextVar("interface", default=_Interface("python", None))  # noqa: B039


@contextmanager
def use_syntax(syntax: Syntax, parent_key: str | None = None) -> Iterator[None]:
    """Format settings in `syntax` inside the block. `parent_key` is the YAML key under which they are nested."""
    token = _interface.set(_Interface(syntax, parent_key))
    try:
        yield
    finally:
        _interface.reset(token)


def use_spec_syntax(
    spec: object, parent_key: str | None = None, has_keywords: bool = False
) -> AbstractContextManager[None]:
    """Format settings as the keys of `spec`, which is a YAML file's path or a mapping.

    A mapping comes from a Python call, unless it is nested in a YAML file. `has_keywords` says that this call also
    takes the keys as keyword arguments.
    """
    current_syntax = _interface.get().syntax
    if isinstance(spec, str | Path) or current_syntax in ("command", "yaml"):
        return use_syntax("yaml", parent_key)
    return use_syntax("python" if has_keywords and current_syntax == "python" else "dict", parent_key)


def format_setting(key: str, value: SettingValue | None = None) -> str:
    """Return the setting `key` with `value`, or its name alone, in the current syntax. True is a flag.

    >>> with use_syntax("command"):
    ...     format_setting("codes", {"lexicality": {"1": "word", "2": "nonword"}})
    '--code lexicality=1:word,2:nonword'
    """
    syntax, parent_key = _interface.get()
    if syntax == "command":
        return _format_option(key, value)
    if value is None:
        text = f"`{key}`"
    elif syntax in ("python", "dict"):
        literal = "True" if value is True else json.dumps(value, ensure_ascii=False)
        text = f"`{key}={literal}`" if syntax == "python" else f'`"{key}": {literal}`'
    else:
        text = f"`{key}: {_format_yaml(value)}`"
    return f"{text} under `{parent_key}`" if parent_key else text


def format_column_setting(role: str, column: str = "NAME") -> str:
    """Return the setting that assigns `column` to `role`. The column `none` declares the role absent."""
    return format_setting("columns", {role: column})


def _format_option(key: str, value: SettingValue | None) -> str:
    option = "--" + _OPTION_NAMES.get(key, key).replace("_", "-")
    if value is None or value is True:
        return option
    if isinstance(value, list):
        return f"{option} {_quote_argument(','.join(map(str, value)))}"
    if not isinstance(value, Mapping):
        return f"{option} {_quote_argument(str(value))}"
    assignments = (f"{name}={_format_codes(entry)}" for name, entry in value.items())
    return " ".join(f"{option} {_quote_argument(assignment)}" for assignment in assignments)


def _format_codes(value: SettingValue) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{cell}:{meaning}" for cell, meaning in value.items())
    return str(value)


def _quote_argument(text: str) -> str:
    # Double quotes work in POSIX shells, PowerShell and cmd.exe alike.
    return text if _UNQUOTED_ARGUMENT.fullmatch(text) else f'"{text}"'


def _format_yaml(value: SettingValue) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_format_yaml(name)}: {_format_yaml(entry)}" for name, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_format_yaml, value)) + "]"
    if isinstance(value, str) and _UNQUOTED_YAML.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)
