"""The options of every command that reads human data. Their names are the fields of `ObservationSpec`."""

from collections.abc import Callable
from typing import Any

import click

from scm.cli.options import PATH, parse_assignments


def _parse_filters(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]]:
    """Parse repeated COLUMN=VALUE options into lists of values by column. VALUE may be empty."""
    filters: dict[str, list[str]] = {}
    for text in values:
        column, equals, value = (part.strip() for part in text.partition("="))
        if not (column and equals):
            raise click.BadParameter(f"'{text}' is not of the form {option.metavar}.")
        filters.setdefault(column, []).append(value)
    return filters


_FILTER_ARGUMENTS: dict[str, Any] = {"multiple": True, "metavar": "COLUMN=VALUE", "callback": _parse_filters}
_OPTIONS = (
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=parse_assignments,
        help="The column that has a role, such as rt=Stimulus.RT; NAME may be none. May be repeated.",
    ),
    click.option(
        "--code",
        "codes",
        multiple=True,
        metavar="ROLE=CELL:MEANING,...",
        callback=parse_assignments,
        help="What a column's cells mean, such as lexicality=1:word,2:nonword. May be repeated.",
    ),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet that holds the data."),
    click.option(
        "--item-table", type=PATH, metavar="FILE", help="DMDX's item numbers and their stimuli.  [default: items.csv]"
    ),
    click.option("--keep", **_FILTER_ARGUMENTS, help="Read only the rows with this value. May be repeated."),
    click.option("--exclude", **_FILTER_ARGUMENTS, help="Leave out the rows with this value. May be repeated."),
    click.option("--keep-errors", is_flag=True, help="Analyse wrong responses too."),
    click.option("--keep-practice", is_flag=True, help="Analyse practice trials too."),
    click.option("--min-accuracy", type=float, metavar="P", help="Leave out less accurate participants, as in 0.8."),
    click.option("--min-rt", type=float, metavar="MS", help="Leave out faster trials."),
    click.option("--max-rt", type=float, metavar="MS", help="Leave out slower trials."),
    click.option(
        "--rt-unit",
        type=click.Choice(["ms", "s", "speed", "log"]),
        help="speed is 1000/RT, and log is ln(ms).  [default: ms or s, by the median]",
    ),
    click.option("--outlier-sd", type=float, metavar="SD", help="Outlier limit; 0 keeps all.  [default: 2.5]"),
)


def add_observation_options(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate `command` with the options for reading and cleaning human data."""
    for add_option in reversed(_OPTIONS):  # Click lists the last option that was added first
        command = add_option(command)
    return command


def select_specified_options(values: dict[str, Any]) -> dict[str, Any]:
    """Return the `values` set on the command line, so that unused defaults raise no error."""
    get_source = click.get_current_context().get_parameter_source
    return {name: value for name, value in values.items() if get_source(name) == click.core.ParameterSource.COMMANDLINE}
