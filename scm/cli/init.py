"""`scm init`: write a starter experiment, or copy the shipped examples."""

from pathlib import Path

import click

from scm.cli import options


@click.command("init")
@click.argument("directory", type=options.PATH, default=".")
@click.option("--examples", is_flag=True, help="Copy the shipped experiments and stimuli instead.")
def run_init_command(directory: Path, examples: bool) -> None:
    """Write a commented experiment and a stimulus list to start from."""
    from scm.experiment.starter import init

    path = init(directory, examples=examples)
    if examples:
        click.echo(f"The examples are in {path} and {path.with_name('stimuli')}.")
    else:
        click.echo(f"Wrote {path} and its stimulus list. Run it with: scm simulate {path}")
