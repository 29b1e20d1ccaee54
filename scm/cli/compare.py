"""`scm compare`."""

from pathlib import Path
from typing import Any

import click

from scm.cli import options
from scm.cli.observation_options import add_observation_options, select_specified_options


def _parse_controls(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | dict[str, str]:
    return (
        values[0] if len(values) == 1 and "=" not in values[0] else options.parse_assignments(context, option, values)
    )


@click.command("compare", short_help="Score models against people, beside their rivals.")
@click.argument("observed", nargs=-1, required=True)
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME|MODULE:OBJECT|all",
    help="Built in, installed, or your own. May be repeated.  [default: those that suit the data]",
)
@click.option(
    "--predictions",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="Another program's latencies, to score as well. May be repeated.",
)
@click.option("--vocabulary", metavar="NAME|FILE", help="Built in, or your own.  [default: the words' language]")
@click.option("--folds", type=int, metavar="N", help="For cross-validation; 1 holds out nothing.  [default: 5]")
@options.out
@click.option(
    "--control",
    multiple=True,
    metavar="[CONDITION=]CONTROL",
    callback=_parse_controls,
    help="The control of all conditions, or of each.  [default: the unrelated one]",
)
@click.option("--soa", type=int, metavar="MS", help="For primed data that do not record it.  [default: 55]")
@click.option(
    "--experiment", type=options.PATH, metavar="FILE", help="Supplies the stimuli and timing that the data lack."
)
@click.option(
    "--similarity-range", metavar="LOW,HIGH", help="The scale of the data's ratings of similarity of meaning."
)
@click.option("--population", metavar="NAME", help="For the models that have this setting.")
@add_observation_options
@click.option("--seed", type=int, metavar="N", help="For the folds and the bootstrap.  [default: 1]")
@options.jobs
@click.option("--no-report", is_flag=True, help="Write the tables only, without figures or report.html.")
def run_compare_command(
    observed: tuple[str, ...], out: Path | None, jobs: int | None, no_report: bool, **settings: Any
) -> None:
    """Score models against the human data in OBSERVED, on the same items and folds.

    OBSERVED is a file or directory of trials, item means, condition means, effects or ranks; a YAML file that
    lists several studies; or a built-in data set, table4 or form-priming.
    """
    from scm.analysis.compare.comparison import COMMAND, FILES, plan_comparison
    from scm.errors import InputError
    from scm.io.results import check_destination
    from scm.report.compare import print_comparison
    from scm.report.reading import print_reading

    plan = plan_comparison(observed, select_specified_options(settings))
    out = out or options.reserve_output_directory(f"compare-{plan.provenances[0].name}", *observed)
    if out.resolve() in (Path(source).resolve() for source in observed if Path(source).is_dir()) and plan.inputs:
        raise InputError(f"{out} is an input, where results would be taken for data. Choose another --out.")
    check_destination(out, COMMAND, [*FILES, "report.html"], plan.inputs)
    for dataset in plan.datasets:
        print_reading(dataset.provenance.reading, f"the data of '{dataset.provenance.name}'")
    comparison, report_files = plan.run(jobs), {}
    if not no_report:
        from scm.report.compare_page import render_report

        report_files = render_report(comparison)
    comparison.save(out, report_files)
    print_comparison(comparison, out)
