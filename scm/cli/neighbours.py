"""`scm neighbours`: report the orthographic neighbours of letter strings."""

from pathlib import Path

import click

from scm.cli import options


@click.command("neighbours")
@click.argument("strings", nargs=-1, metavar="[STRING]...")
@click.option("--file", type=options.PATH, metavar="FILE", help="A list of strings, perhaps with a column prime.")
@click.option("--prime", metavar="STRING", help="Also name the competitors that it shares with each string.")
@click.option("--best", type=int, default=5, show_default=True, metavar="N", help="Best-matching words to name.")
@options.out_file
@options.vocabulary
@options.columns
@options.sheet
@options.overrides
@options.jobs
def run_neighbours_command(
    strings: tuple[str, ...],
    file: Path | None,
    prime: str | None,
    best: int,
    out: Path | None,
    vocabulary: str,
    columns: dict[str, str],
    sheet: str | None,
    overrides: dict[str, str],
    jobs: int | None,
) -> None:
    """Count and name the neighbours of words or nonwords."""
    from scm.analysis.neighbours import neighbours
    from scm.report.neighbours import print_neighbours

    table = neighbours(
        strings,
        file=file,
        prime=prime,
        best=best,
        vocabulary=vocabulary,
        columns=columns,
        sheet=sheet,
        parameters=overrides,
        jobs=jobs,
    )
    if out:
        table.save(out)
    print_neighbours(table, print_word_lists=bool(strings), output_path=out)
