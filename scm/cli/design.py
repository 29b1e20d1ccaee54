"""`scm design`: make a study's matched, counterbalanced lists."""

from pathlib import Path

import click

from scm.cli import options


@click.command("design")
@click.argument("spec", type=options.PATH)
@options.out
def run_design_command(spec: Path, out: Path | None) -> None:
    """Make matched, counterbalanced lists for the lab.

    SPEC is a YAML file with `groups` of targets, the variables to `match` them on, and their `primes`.
    It can also `export` the study for PsychoPy, DMDX, OpenSesame and jsPsych.
    """
    from scm.io.results import check_destination
    from scm.planning.design.study import COMMAND, design
    from scm.report.design import build_report_files, print_summary

    if out:
        check_destination(out, COMMAND)
    study = design(spec)
    out = out or options.reserve_output_directory(study.name, spec)
    study.save(out, build_report_files(study))
    print_summary(study, out)
