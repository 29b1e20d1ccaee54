"""`scm trace`: record the network's activity in each cycle of one trial."""

from pathlib import Path
from typing import Any

import click

from scm.cli import options


@click.command("trace")
@click.argument("target")
@click.option("--prime", metavar="STRING", help="Displayed before the target.")
@click.option("--reference", metavar="STRING", help="Run the same-different task against this string.")
@click.option("--soa", type=int, metavar="CYCLES", help="From prime onset to target onset.  [default: 55]")
@click.option("--sandwich", is_flag=True, help="Display the target for 40 cycles before the prime.")
@click.option("--mask", type=int, metavar="CYCLES", help="End the SOA with a mask.")
@click.option("--blank", type=int, metavar="CYCLES", help="End the SOA with a blank.")
@click.option("--semantic-similarity", type=float, metavar="0..1", help="Of prime and target, for scm_rt.")
@click.option("--model", metavar="NAME", help="scm_rt, or a model of Table 5.  [default: scm]")
@options.vocabulary
@click.option("--competitors", type=int, default=5, show_default=True, metavar="N", help="Other words to follow.")
@options.out
@options.overrides
def run_trace_command(target: str, prime: str | None, out: Path | None, **settings: Any) -> None:
    """Follow one trial, cycle by cycle."""
    from scm.analysis.trace import trace
    from scm.report.trace import format_directory_name, plot_trace, print_trace

    traced_trial = trace(target, prime, **settings)
    strings = [string.lower() for string in (target, prime) if string]
    out = out or options.reserve_output_directory(format_directory_name(traced_trial), *strings)
    traced_trial.save(out, plot_trace(traced_trial).to_files("trace"))
    print_trace(traced_trial, out)
