"""Compile numerical code with Numba, and keep the machine code in scm's disk cache.

A kernel is called from Python, and a routine from kernels and other routines. Nothing is compiled with fastmath,
because the cycle in which an activity crosses a threshold must be the same on every machine.
"""

import hashlib
import inspect
import logging
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache as memoize
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType, FunctionType, ModuleType
from typing import ParamSpec, TypeVar

import numba
import numpy as np
from numba.extending import register_jitable

from scm import cache

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Signature = tuple[numba.types.Type, ...]

_KERNEL_OPTIONS = {"nogil": True, "error_model": "numpy"}
_compilation_lock = threading.Lock()


def jit_routine(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let compiled code call `function`. A call from Python runs it uncompiled."""
    return register_jitable(error_model="numpy")(function)


def jit_inline(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let compiled code call `function`, and inline every call. A call from Python runs it uncompiled."""
    return register_jitable(error_model="numpy", forceinline=True)(function)


def jit_function(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` for calls from both Python and compiled code, without a disk cache."""
    return numba.njit(function, **_KERNEL_OPTIONS)


def jit_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` for calls from Python with positional arguments. It runs without the GIL.

    The machine code for each combination of argument types is loaded from the disk cache, or compiled, on first use.
    """
    compiled: dict[Signature, Callable[Arguments, Result]] = {}

    @wraps(function)
    def call_kernel(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        signature = tuple(map(numba.typeof, arguments))
        if signature not in compiled:
            with _compilation_lock:
                if signature not in compiled:
                    compiled[signature] = _load_kernel(function, signature)
        return compiled[signature](*arguments, **keywords)

    return function if numba.config.DISABLE_JIT else call_kernel


def _load_kernel(function: Callable[Arguments, Result], signature: Signature) -> Callable[Arguments, Result]:
    """Load or compile `function` for `signature`.

    Numba's own cache misses an edit to a callee in another file, and loads damaged machine code. So Numba sees only
    a temporary directory, whose files are stored as one checksummed entry of `scm.cache`.
    """
    key = compute_cache_key(function, signature)
    entry = cache.read_entry(key)
    if entry is None:
        _report_compilation()
    stored_files = pickle.loads(entry) if entry else {}

    with suppress(OSError), TemporaryDirectory(prefix="scm-kernel-", ignore_cleanup_errors=True) as root:
        with _use_cache_directory(root):
            kernel = numba.njit(function, cache=True, **_KERNEL_OPTIONS)
        # Numba creates one subdirectory, unless the user has configured another cache locator.
        for directory in Path(root).iterdir():
            for name, content in stored_files.items():
                (directory / name).write_bytes(content)
            kernel.compile(signature)
            files = {path.name: path.read_bytes() for path in directory.iterdir()}
            if files != stored_files:
                cache.write_entry(key, pickle.dumps(files))
            kernel.disable_compile()
            return kernel
    return jit_function(function)


@contextmanager
def _use_cache_directory(directory: str) -> Iterator[None]:
    """Make the functions that Numba wraps in this context cache in `directory`, then restore its configuration."""
    user_directory = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = directory
    try:
        yield
    finally:
        numba.config.CACHE_DIR = user_directory


@memoize
def _report_compilation() -> None:
    log.info("Compiling for this machine, which takes up to a minute. Later runs reuse the result.")


def compute_cache_key(function: Callable[..., object], signature: Signature) -> str:
    """Compute the name of a kernel's cache entry from everything that its machine code depends on.

    The processor is left out, because Numba keeps a version for each processor within the entry.
    """
    environment = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK, str(signature))
    digest = hashlib.sha256(repr(environment).encode())
    digest.update(_read_source(__file__))
    for description in _describe_dependency(function, set()):
        digest.update(description)
    return f"{function.__name__}-{digest.hexdigest()[:24]}"


def _describe_dependency(value: object, visited: set[FunctionType]) -> Iterator[bytes]:
    """Yield the value of a constant, the fields of a named tuple, or the source of a function and of all it uses."""
    if isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, int | float | str | np.generic):
        yield repr(value).encode()
    elif isinstance(value, tuple):
        for item in value:
            yield from _describe_dependency(item, visited)
    elif isinstance(value, type):
        yield repr(getattr(value, "_fields", value.__name__)).encode()
    elif callable(value):
        function = inspect.unwrap(value)
        if isinstance(function, FunctionType) and function not in visited:
            visited.add(function)
            yield _read_source(function.__code__.co_filename)
            yield from _describe_code(function.__code__)
            for dependency in _find_globals(function):
                yield from _describe_dependency(dependency, visited)


def _describe_code(code: CodeType) -> Iterator[bytes]:
    """Yield the bytecode that will be compiled, which differs from the source file if that changed after its import."""
    yield code.co_code + repr(code.co_names).encode()
    yield from _describe_dependency(code.co_consts, set())


def _find_globals(function: FunctionType) -> list[object]:
    """Find the globals that `function` names, and the attributes that it names of modules in its own package."""
    names = _find_names(function.__code__)
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    package = function.__module__.partition(".")[0]
    modules = [value for value in values if isinstance(value, ModuleType) and value.__name__.startswith(package)]
    return values + [vars(module)[name] for module in modules for name in names if name in vars(module)]


def _find_names(code: CodeType) -> list[str]:
    """Find the global and attribute names in `code`, including those in nested functions and comprehensions."""
    nested_code = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for nested in nested_code for name in _find_names(nested))]


@memoize
def _read_source(path: str) -> bytes:
    return Path(path).read_bytes()
