"""Options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)  # the readers check it, so that Python callers get the same messages


def reserve_output_directory(name: str, *sources: Path | str | None) -> Path:
    """Reserve the default --out until the command exits. `sources` are the arguments that identify the study."""
    from scm.io.output_directories import reserve_default_directory

    context = click.get_current_context()
    given_sources = [source for source in sources if source]
    return context.with_resource(reserve_default_directory(name, str(context.command.name), given_sources))


def parse_assignments(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """Parse the values of a repeated NAME=VALUE option into a dictionary, as a Click callback."""
    assignments: dict[str, str] = {}
    for text in values:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise click.BadParameter(f"'{text}' is not of the form {option.metavar}.")
        if name in assignments:
            raise click.BadParameter(f"'{name}' is given twice.")
        assignments[name] = value
    return assignments


out = click.option("--out", type=PATH, metavar="DIR", help="Directory for the results.  [default: results/NAME]")
jobs = click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
overrides = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="NAME=VALUE",
    callback=parse_assignments,
    help="Override a model parameter. May be repeated.",
)
out_file = click.option("--out", type=PATH, metavar="FILE", help="Write the table to this CSV file.")
vocabulary = click.option(
    "--vocabulary", default="english", show_default=True, metavar="NAME|FILE", help="Built in, or your own."
)
sheet = click.option("--sheet", metavar="NAME", help="The worksheet, if the workbook has several.")
columns = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=parse_assignments,
    help="The column for prime or target.",
)
