"""`scm correlate`: test a model's similarities or latencies against people's reaction times."""

from pathlib import Path
from typing import Any

import click

from scm.cli import options
from scm.cli.observation_options import add_observation_options, select_specified_options
from scm.cli.options import PATH


@click.command("correlate", short_help="Test a model against people's reaction times.")
@click.argument("model", type=PATH)
@click.argument("rt_file", type=PATH)
@options.out
@add_observation_options
@click.option("--characters", metavar="TEXT", help="Only pairs of these characters; 'paper' for its 34.")
@click.option(
    "--normalise/--no-normalise",
    help="Divide by each participant's mean.  [default: for characters, not for words]",
)
@click.option(
    "--model-values",
    type=click.Choice(["similarity", "distance"]),
    help="What MODEL's matrices hold.  [default: by their diagonal or name]",
)
@click.option("--alpha", type=float, metavar="P", help="Significance level for each class.  [default: 0.05]")
@click.option("--permutations", type=int, metavar="N", help="Label permutations.  [default: 10000]")
@click.option("--bootstraps", type=int, metavar="N", help="Bootstrap samples.  [default: 2000]")
@click.option("--subsamples", type=int, metavar="N", help="Subsamples of participants.  [default: 10000]")
@click.option("--subsample-size", type=int, metavar="N", help="Participants in each.  [default: 30 in 47]")
@click.option(
    "--predictor",
    "predictors",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="A matrix or table of pairs to add to the regression. May be repeated.",
)
@click.option("--without", multiple=True, metavar="NAME", help="Leave out a built-in predictor.")
@click.option("--font", type=PATH, metavar="FILE", help="For pixel overlap.  [default: DejaVu Sans Mono]")
@click.option("--frequencies", type=PATH, metavar="FILE", help="A table of character and count.")
@click.option("--seed", type=int, metavar="N", help="For the random samples.  [default: 1]")
@options.jobs
@click.option("--no-report", is_flag=True, help="Write the tables only, without figures or report.html.")
def run_correlate_command(model: Path, rt_file: Path, out: Path | None, no_report: bool, **settings: Any) -> None:
    """Test MODEL against the reaction times in RT_FILE.

    MODEL is a similarity matrix, a directory of them, or the directory that train-embeddings or simulate wrote.
    RT_FILE holds trials, means or a square matrix, or is a directory with a file per participant.
    """
    from scm.analysis.correlate.analysis import correlate
    from scm.analysis.correlate.results import COMMAND
    from scm.errors import InputError
    from scm.io.results import check_destination
    from scm.observations.sources import get_source_name
    from scm.report import correlate as report

    default_name = f"{get_source_name(model, '')}-vs-{get_source_name(rt_file, '')}"
    out = out or options.reserve_output_directory(default_name, model, rt_file)
    if out.is_dir() and out.resolve() in (model.resolve(), rt_file.resolve()):
        raise InputError(f"{out} is an input, where results would be taken for data. Choose another --out.")
    check_destination(out, COMMAND, report.COMMON_FILES, [model, rt_file])
    results = correlate(model, rt_file, **select_specified_options(settings))
    results.save(out, None if no_report else report.build_report_files(results))
    report.print_results(results, out)
