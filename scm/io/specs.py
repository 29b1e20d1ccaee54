"""The base class of validated settings, and its error messages."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from scm.errors import InputError, format_suggestion
from scm.io.yaml_text import read_yaml as read_yaml

Item = TypeVar("Item")

_MAX_FILE_NAME_BYTES = 255
_TYPE_NAME = re.compile(r"str|int|float|bool|constrained-\w+|.*\[.*\]|[A-Z]\w+Spec")


def to_list(value: Any) -> Any:
    """Return the items of a list, tuple, range or array as a list, and any other value as a list of one."""
    value = value.tolist() if hasattr(type(value), "tolist") else value  # a NumPy array or pandas Series
    return list(value) if isinstance(value, list | tuple | range) else [value]


def collect_settings(arguments: Mapping[str, Any], *, exclude: Iterable[str]) -> dict[str, Any]:
    """Return the settings among a call's `arguments`, which are its `locals()` on entry.

    A value of None means that the setting was not given. The keywords in `**other_settings` are included.
    """
    settings = {name: value for name, value in arguments.items() if name not in (*exclude, "other_settings")}
    settings.update(arguments.get("other_settings", {}))
    return {name: value for name, value in settings.items() if value is not None}


OneOrMore = Annotated[list[Item], BeforeValidator(to_list)]


class Spec(BaseModel):
    """Immutable, validated settings. Keys are case-insensitive; a key whose value is None keeps its default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_and_check_keys(cls, values: object) -> object:
        if not isinstance(values, Mapping):
            return values
        valid_names = [field.alias or name for name, field in cls.model_fields.items()]
        settings = {}
        for key, value in values.items():
            name = re.sub(r"[- ]", "_", str(key).lower())
            if name.isdigit():
                raise ValueError(f"unknown key '{key}'. Write decimals with a point, not a comma.")
            if name not in valid_names:
                raise ValueError(f"unknown key '{key}'. {format_suggestion(name, valid_names)}")
            if name in settings:
                raise ValueError(f"'{name}' is given twice.")
            settings[name] = value
        return {name: value for name, value in settings.items() if value is not None}

    @classmethod
    def normalize_keys(cls, values: Mapping[str, Any], source: object) -> dict[str, Any]:
        """Return `values` with canonical keys, for merging with other settings before `parse`."""
        try:
            return cls._normalize_and_check_keys(values)  # type: ignore[operator]
        except ValueError as error:
            raise InputError(f"{source}: {error}") from None

    @classmethod
    def parse(cls, settings: object, source: object) -> Self:
        """Validate `settings`. `source` identifies their origin in error messages."""
        try:
            return cls.model_validate(settings)
        except ValidationError as validation_error:
            raise InputError(_format_validation_error(validation_error, source)) from None

    @classmethod
    def parse_layers(
        cls, defaults: Mapping[str, Any], layers: Iterable[tuple[Mapping[str, Any], object]], source: object
    ) -> Self:
        """Merge each `(overrides, source)` of `layers` into `defaults`, and validate the result."""
        values = cls.normalize_keys(defaults, source)
        sources = []
        for overrides, layer_source in layers:
            values |= cls.normalize_keys(overrides, layer_source)
            if overrides:
                sources.append(str(layer_source))
        return cls.parse(values, " and ".join(sources) or source)

    def to_dict(self) -> dict[str, Any]:
        """Return the settings, keyed by their YAML names."""
        return self.model_dump(by_alias=True)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read and validate the YAML file `path`."""
        return cls.parse(read_yaml(Path(path)), path)


def _format_validation_error(validation_error: ValidationError, source: object) -> str:
    # A union reports an error for each alternative; a validator's own message, or the deepest, says the most.
    error = max(validation_error.errors(), key=lambda error: (error["type"] == "value_error", len(error["loc"])))
    # Omit the type names that pydantic adds to the location of a union's error.
    keys = [key for key in error["loc"] if isinstance(key, str) and not _TYPE_NAME.fullmatch(key)]
    location = f"{source}: {'.'.join(keys)}" if keys else str(source)
    if error["type"] == "value_error":
        return f"{location}: {error['ctx']['error']}"
    if error["input"] is None:
        return f"{location} has no value."
    if error["type"] == "missing":
        return f"{location} is required."
    if error["type"] == "literal_error":
        valid_names = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        return f"{location}: unknown value {error['input']!r}. {format_suggestion(str(error['input']), valid_names)}"
    expected = "should hold `key: value` pairs" if error["type"] in ("model_type", "dict_type") else error["msg"]
    expected = expected.removeprefix("Input ").partition(", unable")[0]
    return f"{location}: {expected}, not {str(error['input'])[:60]!r}."


def resolve_spec_path(spec_directory: Path, path_text: str) -> Path:
    """Resolve `path_text` relative to `spec_directory`, accepting Windows path separators."""
    if "\0" in path_text or max(len(part.encode()) for part in re.split(r"[/\\]", path_text)) > _MAX_FILE_NAME_BYTES:
        raise InputError(f"{path_text[:40]!r} is not a valid file name.")
    # Path.expanduser raises RuntimeError for a name such as ~list.csv.
    return spec_directory / os.path.expanduser(path_text.replace("\\", "/"))  # noqa: PTH111
