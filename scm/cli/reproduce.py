"""`scm reproduce`: rerun the simulations of Davis (2010)."""

from pathlib import Path

import click

from scm.cli import options
from scm.errors import InputError

_EXIT_FAILED_CHECK = 1


@click.command("reproduce")
@options.out
@click.option(
    "--simulation",
    "simulations",
    multiple=True,
    metavar="N",
    help="Only this one: 1 to 20, or 3A. May be repeated.",
)
@click.option("--models", multiple=True, metavar="all|NAME", help="Also run models of Table 5. May be repeated.")
@click.option("--seed", type=int, default=1, metavar="N", help="Draw fresh stimuli.  [default: 1, the shipped lists]")
@click.option("--check", is_flag=True, help="Exit with 1 if a result leaves its tolerance of the published one.")
@options.overrides
@options.jobs
@click.pass_context
def run_reproduce_command(
    context: click.Context,
    out: Path | None,
    simulations: tuple[str, ...],
    models: tuple[str, ...],
    seed: int,
    check: bool,
    overrides: dict[str, str],
    jobs: int | None,
) -> None:
    """Rerun the simulations of Davis (2010), and compare them with the paper."""
    from scm.io.results import check_destination
    from scm.report.reproduce import build_report_files, print_reproduction
    from scm.reproduction.study import COMMAND, reproduce

    out = out or options.reserve_output_directory(COMMAND)
    check_destination(out, COMMAND, ["table4.csv", "report.html"])
    result = reproduce(simulations, models=models, seed=seed, parameters=overrides, jobs=jobs)
    if check and result.table4.empty:
        raise InputError("--check has no effect on simulations without a row in Table 4. Remove it.")
    result.save(out, build_report_files(result))
    print_reproduction(result, out)
    if check and result.failures:
        click.echo("\n".join(["Check failed:", *result.failures]), err=True)
        context.exit(_EXIT_FAILED_CHECK)
