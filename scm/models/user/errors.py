"""Report an exception in a user's code as one error that names the model."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import scm
from scm.errors import InputError


class ModelError(InputError):
    """A user's model failed, or broke a rule. The message names the model."""


@contextmanager
def translate_model_errors(name: str, action: str) -> Iterator[None]:
    """Turn an exception in the block into a ModelError. `action` completes "The model `name` could not ..."."""
    try:
        yield
    except ModelError:
        raise
    except InputError as error:
        raise ModelError(f"The model {name} could not {action}: {error}") from error
    except (Exception, SystemExit) as error:
        description = f"{type(error).__name__}: {error}{_format_location(error)}"
        raise ModelError(f"The model {name} could not {action}. {description}") from error


def _format_location(error: BaseException) -> str:
    """Format the innermost line of the traceback that belongs neither to scm nor to a library."""
    library_directories = [str(Path(scm.__file__).parent), sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        is_library = any(path.is_relative_to(directory) for directory in library_directories)
        if not is_library and path.suffix == ".py":
            return f" ({path.name}, line {frame.lineno})"
    return ""
