"""`scm power`: estimate the numbers of participants and items that a study needs."""

from pathlib import Path

import click

from scm.cli import options


@click.command("power")
@click.argument("spec", type=options.PATH)
@options.out
@options.jobs
def run_power_command(spec: Path, out: Path | None, jobs: int | None) -> None:
    """Find how many participants and items a study needs.

    SPEC is a YAML file that names an `experiment`, and perhaps `participants`, `items`, `effect`, `pilot` and
    `target_power`.
    """
    from scm.io.results import check_destination
    from scm.planning.power.analysis import COMMAND, FILES, load_power_plan
    from scm.report.power import print_power_analysis
    from scm.report.power_figure import plot_power_curves
    from scm.report.reading import print_reading

    plan = load_power_plan(spec)
    out = out or options.reserve_output_directory(plan.name, spec)
    check_destination(out, COMMAND, [*FILES, "power.png", "power.pdf"], plan.inputs)
    if plan.pilot:
        print_reading(plan.pilot.reading, "the pilot data")
    analysis = plan.run(jobs)
    analysis.save(out, plot_power_curves(analysis).to_files("power"))
    print_power_analysis(analysis, out)
