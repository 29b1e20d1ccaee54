"""The `scm` command. Each subcommand imports its implementation lazily, to keep `--help` fast."""

import gc
import io
import logging
import os
import sys
from importlib import import_module

import click

import scm
from scm.errors import InputError
from scm.remedies import use_syntax

_COMMANDS_BY_SECTION = {
    "Predict": ("init", "simulate", "trace", "sweep"),
    "Plan a study": ("design", "power", "pseudowords", "neighbours", "match"),
    "Test models against people": ("compare", "correlate", "fit", "reproduce"),
    "Learn letter similarity": ("train-embeddings",),
}
_COMMANDS = [name for names in _COMMANDS_BY_SECTION.values() for name in names]
_EXIT_INVALID_INPUT = 2
_EXIT_INTERRUPTED = 130
_NAME_COLUMN_WIDTH = 16
_SHORT_HELP_WIDTH = 78


class _NoteHandler(logging.Handler):
    """Prints each distinct log message once, as a note on stderr."""

    def __init__(self) -> None:
        super().__init__()
        self._printed_messages: set[str] = set()  # a sweep may read one file many times

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._printed_messages:
            self._printed_messages.add(message)
            click.echo(f"Note: {message}", err=True)


def _load_command(name: str) -> click.Command:
    """Import the subcommand `name`, which is the function `run_<name>_command` of the module `scm.cli.<name>`."""
    identifier = name.replace("-", "_")
    module = import_module(f"scm.cli.{identifier}")
    command: click.Command = getattr(module, f"run_{identifier}_command")
    return command


class _LazyGroup(click.Group):
    """Imports subcommands on demand, lists them by section, and converts their errors to exit statuses."""

    def list_commands(self, context: click.Context) -> list[str]:
        return _COMMANDS

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for section, names in _COMMANDS_BY_SECTION.items():
            rows = [
                (name.ljust(_NAME_COLUMN_WIDTH), _load_command(name).get_short_help_str(_SHORT_HELP_WIDTH))
                for name in names
            ]
            with formatter.section(section):
                formatter.write_dl(rows)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return _load_command(name) if name in _COMMANDS else None

    def invoke(self, context: click.Context) -> object:
        logger = logging.getLogger("scm")
        handler = _NoteHandler()
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            with use_syntax("command"):
                return super().invoke(context)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            context.exit(_EXIT_INVALID_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            context.exit(_EXIT_INTERRUPTED)
        finally:
            logger.removeHandler(handler)
            logger.setLevel(logging.NOTSET)


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(scm.__version__, prog_name="scm")
def main() -> None:
    """Predict reading experiments, plan them, and test models against people."""


def run() -> None:
    """Run `main` as the program's entry point, with settings that suit a short-lived process."""
    # Tasks already run in threads; BLAS threads would oversubscribe the cores and make sums depend on --jobs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # plugin discovery reads all package metadata
    gc.set_threshold(600_000, 50, 50)  # garbage collection during the pandas and Numba imports costs 0.1 s
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows pipe cannot encode every letter
    try:
        main(prog_name="scm")
    except SystemExit as exit_request:
        if exit_request.code == _EXIT_INTERRUPTED:  # a normal exit would wait for the threads that are inside a kernel
            sys.stdout.flush()
            os._exit(_EXIT_INTERRUPTED)
        raise
    finally:
        gc.freeze()  # skips the garbage collection at exit, which costs 0.1 s
