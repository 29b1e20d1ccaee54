"""`scm simulate`: run an experiment file through a model."""

from pathlib import Path

import click

from scm.cli import options


@click.command("simulate")
@click.argument("experiment", type=options.PATH)
@options.out
@options.overrides
@options.jobs
@click.option("--report", is_flag=True, help="Also write a plot and an HTML report.")
def run_simulate_command(
    experiment: Path, out: Path | None, overrides: dict[str, str], jobs: int | None, report: bool
) -> None:
    """Predict lexical decision times and masked priming.

    EXPERIMENT is a YAML file; `scm init` writes one to start from. Besides parameters, --set takes soa,
    sandwich, mask, blank, control, model, vocabulary, seed, task, population, participants and letter_similarity.
    """
    from scm.experiment.design import load_design
    from scm.experiment.simulation import COMMAND, FILES, run_design
    from scm.experiment.unused_settings import check_settings
    from scm.io.results import check_destination
    from scm.report.simulate import build_report_files, print_simulation

    design = load_design(experiment, overrides)
    check_settings(design, overrides)
    out = out or options.reserve_output_directory(design.name, experiment)
    check_destination(out, COMMAND, FILES, design.inputs)
    simulation = run_design(design, jobs)
    simulation.save(out, build_report_files(simulation) if report else None)
    print_simulation(simulation, out)
