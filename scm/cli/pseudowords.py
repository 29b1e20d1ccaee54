"""`scm pseudowords`: generate nonwords that are matched to words."""

from pathlib import Path
from typing import Any

import click

from scm.cli import options


@click.command("pseudowords")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--file", type=options.PATH, metavar="FILE", help="One word per line, or a table with a column word.")
@click.option("--column", metavar="NAME", help="The file's column of words.")
@options.sheet
@click.option("--count", type=int, default=1, show_default=True, metavar="N", help="Pseudowords per word.")
@options.vocabulary
@click.option("--screen", multiple=True, metavar="NAME|FILE", help="Also avoid this vocabulary. May be repeated.")
@click.option("--exclude", multiple=True, metavar="STRING", help="Never produce this string. May be repeated.")
@click.option("--seed", type=int, default=1, show_default=True, metavar="N", help="Seed of the random choices.")
@options.out_file
@options.jobs
def run_pseudowords_command(
    words: tuple[str, ...], file: Path | None, out: Path | None, jobs: int | None, **settings: Any
) -> None:
    """Make pronounceable nonwords matched to words."""
    from scm.planning.pseudowords import pseudowords
    from scm.report.pseudowords import print_pseudowords

    table = pseudowords(words, file=file, jobs=jobs, **settings)
    if out:
        table.save(out)
    print_pseudowords(table, out)
