"""`scm match`: compute the match values of primes and targets under each coding scheme."""

from pathlib import Path

import click

from scm.cli import options


@click.command("match")
@click.argument("prime", required=False)
@click.argument("target", required=False)
@click.option("--pairs", type=options.PATH, metavar="FILE", help="A table with the columns prime and target.")
@options.out_file
@click.option("--scheme", "schemes", multiple=True, metavar="NAME|all", help="May be repeated.  [default: all]")
@click.option("--plot", type=options.PATH, metavar="FILE", help="Draw one pair's superposition, as .png or .pdf.")
@options.columns
@options.sheet
@options.overrides
def run_match_command(
    prime: str | None,
    target: str | None,
    pairs: Path | None,
    out: Path | None,
    schemes: tuple[str, ...],
    plot: Path | None,
    columns: dict[str, str],
    sheet: str | None,
    overrides: dict[str, str],
) -> None:
    """How well PRIME matches TARGET, under spatial coding and its rivals.

    The schemes are spatial, spatial_without_ends, absolute, binary_open_bigram, overlap_open_bigram, seriol,
    seriol_calculator and overlap.
    """
    from scm.analysis.match import compute_alignment, match
    from scm.errors import InputError
    from scm.io.results import write_file
    from scm.models.spatial.presets import resolve_parameters
    from scm.report import match as report

    if plot and (pairs or plot.suffix.lower() not in (".png", ".pdf")):
        raise InputError("--plot draws one typed pair, into a file that ends in .png or .pdf.")
    table = match(prime, target, pairs=pairs, schemes=schemes, columns=columns, sheet=sheet, parameters=overrides)
    parameters = resolve_parameters("scm", (overrides, "--set"))
    settings = {"parameters": parameters.to_dict(), "columns": columns}
    if out:
        table.save(out)
    if not (prime and target):
        report.print_pairs(table, out)
        return
    letters, phase = compute_alignment(prime, target, parameters)
    if plot:
        from scm.report.match_figure import plot_superposition

        figure = plot_superposition(prime, letters, phase, parameters)
        write_file(plot, "match", figure.pdf if plot.suffix.lower() == ".pdf" else figure.png, settings)
    report.print_pair(table, letters, phase)
