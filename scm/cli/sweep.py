"""`scm sweep`: run an experiment at every point of a grid of settings."""

from pathlib import Path

import click

from scm.cli import options


@click.command("sweep")
@click.argument("spec", type=options.PATH)
@options.out
@options.jobs
@options.scheduler
def run_sweep_command(spec: Path, out: Path | None, jobs: int | None, scheduler: str | None) -> None:
    """Run an experiment over a grid of parameters, SOAs or models."""
    from scm.analysis.sweep import COMMAND, load_sweep
    from scm.io.results import check_destination, write_results
    from scm.report.sweep import plot_sweep, print_sweep

    sweep = load_sweep(spec)
    out = out or options.reserve_output_directory(sweep.name, spec)
    check_destination(out, COMMAND, ["sweep.csv", "sweep.png", "sweep.pdf"], sweep.inputs)
    table = sweep.run(jobs, scheduler)
    files = {"sweep.csv": table, **plot_sweep(table, list(sweep.points.columns)).to_files("sweep")}
    write_results(out, COMMAND, files, sweep.to_record(), sweep.inputs)
    print_sweep(table, out)
