"""`scm fit`: fit a model's parameters to human data."""

from pathlib import Path

import click

from scm.cli import options


@click.command("fit")
@click.argument("spec", type=options.PATH)
@options.out
@options.jobs
@options.scheduler
def run_fit_command(spec: Path, out: Path | None, jobs: int | None, scheduler: str | None) -> None:
    """Fit parameters to human data.

    After an interruption, the same command resumes.
    """
    from scm.analysis.fit.fitting import load_fit
    from scm.analysis.fit.results import COMMAND, FILES
    from scm.io.results import check_destination
    from scm.report.fit import plot_fit, print_fit
    from scm.report.reading import print_reading

    plan = load_fit(spec)
    out = out or options.reserve_output_directory(str(plan.spec.name), spec)
    check_destination(out, COMMAND, [*FILES, "fit.png", "fit.pdf"], plan.inputs)
    print_reading(plan.data.reading)
    result = plan.run(jobs, scheduler, resume_in=out)
    result.save(out, plot_fit(result).to_files("fit"))
    print_fit(result, out)
