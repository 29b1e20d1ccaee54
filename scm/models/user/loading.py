"""Import a user's model from `module:object` or from an installed package's entry point."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from scm.errors import InputError, format_suggestion
from scm.models.user.errors import translate_model_errors

ENTRY_POINT_GROUP = "scm.models"

_local_module_names: set[str] = set()  # the top-level modules that were imported from a user's directory


class ImportedObject(NamedTuple):
    """The object that a reference names, and the file of its module."""

    value: object
    path: Path | None


def list_entry_points() -> dict[str, list[str]]:
    """Return the `module:object` references that installed packages register, by model name."""
    from importlib.metadata import entry_points  # scanning the packages is slow, so built-in names avoid it

    references: dict[str, list[str]] = {}
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        references.setdefault(entry_point.name, []).append(f"{entry_point.module}:{entry_point.attr or ''}")
    return references


def import_object(reference: str, directories: Sequence[Path]) -> ImportedObject:
    """Import `module:object` or `file.py:object`. A module in one of `directories` precedes an installed one."""
    module_name, _, object_name = reference.rpartition(":")
    if module_name.endswith(".py"):
        file = Path(module_name.replace("\\", "/"))
        directories = [directory / file.parent for directory in directories]
        module_name = file.stem
    if not module_name or not all(part.isidentifier() for part in object_name.split(".")):
        raise InputError(f"model '{reference}' should be module:object, as in my_models:predict_latency.")

    with translate_model_errors(reference, "be imported"):
        module = _import_module(module_name, directories)
    try:
        value = attrgetter(object_name)(module)
    except AttributeError:
        names = [name for name, member in vars(module).items() if callable(member) and not name.startswith("_")]
        suggestion = format_suggestion(object_name, names) if names else ""
        raise InputError(f"model '{reference}': {module_name} has no '{object_name}'. {suggestion}".strip()) from None
    module_file = getattr(module, "__file__", None)
    return ImportedObject(value, Path(module_file) if module_file and Path(module_file).is_file() else None)


def _import_module(name: str, directories: Sequence[Path]) -> ModuleType:
    invalidate_caches()  # the file may be newer than the interpreter
    top_level_name = name.partition(".")[0]
    for directory in directories:
        search_path = str(directory.resolve())
        spec = PathFinder.find_spec(top_level_name, [search_path])
        if spec and (spec.origin or PathFinder.find_spec(top_level_name) is None):
            _unload_namesake(top_level_name, spec.origin)
            return _import_local_module(name, search_path)
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if error.name != top_level_name:
            raise
        raise InputError(f"there is no file {top_level_name}.py, and no installed package of that name.") from None


def _unload_namesake(name: str, origin: str | None) -> None:
    """Unload the module `name` if it came from another directory, since importing would return the wrong model."""
    loaded_file = getattr(sys.modules.get(name), "__file__", None)
    if name not in sys.modules or loaded_file == origin:
        return
    if loaded_file and origin and Path(loaded_file).resolve() == Path(origin).resolve():
        return
    if name not in _local_module_names:
        raise InputError(f"another module named {name} is already imported. Rename your file.")
    for module_name in [key for key in sys.modules if key.partition(".")[0] == name]:
        del sys.modules[module_name]


def _import_local_module(name: str, search_path: str) -> ModuleType:
    sys.path.insert(0, search_path)
    try:
        module = import_module(name)
    finally:
        # Last in the path, the directory still serves the model's later imports, but hides no installed package.
        sys.path.remove(search_path)
        if search_path not in sys.path:
            sys.path.append(search_path)
    top_level_name = name.partition(".")[0]
    _local_module_names.add(top_level_name)
    with suppress(ImportError):  # cloudpickle comes with Dask, whose workers may lack the directory
        import_module("cloudpickle").register_pickle_by_value(sys.modules[top_level_name])
    return module
