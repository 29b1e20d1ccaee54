"""`scm train-embeddings`: learn character embeddings from a corpus."""

import re
from pathlib import Path
from typing import Any

import click

from scm.cli import options
from scm.cli.options import PATH
from scm.errors import InputError

_COMMAND_NAME = "train-embeddings"
_TABLE_FILE_NAMES = ("similarity.csv", "vectors.csv", "vectors.txt", "categories.csv", "characters.csv", "runs.csv")
_REPORT_FILE_NAMES = ("report.html", "heatmap.png", "heatmap.pdf", "map.png", "map.pdf")
_OUTPUT_FILE_NAMES = (*_TABLE_FILE_NAMES, "similarities.npy", *_REPORT_FILE_NAMES)


def _create_choice(*names: str) -> click.Choice:
    return click.Choice(names, case_sensitive=False)


@click.command(_COMMAND_NAME, short_help="Learn character embeddings from a corpus.")
@click.argument("corpus", type=PATH)
@options.out
@click.option("--model", type=_create_choice("randind", "neural"), help="The class of model.  [default: neural]")
@click.option(
    "--position",
    type=_create_choice("basic", "directional", "positional", "proximity"),
    help="The position code.  [default: positional]",
)
@click.option("--radius", type=int, metavar="N", help="Characters on each side.  [default: 5]")
@click.option("--word-boundaries/--no-word-boundaries", default=None, help="Keep spaces.  [default: no]")
@click.option(
    "--method",
    type=_create_choice("sgd", "counts"),
    help="For neural models: the paper's method, or a quick approximation.  [default: sgd]",
)
@click.option("--dimensions", type=int, metavar="N", help="Vector length.  [default: 100]")
@click.option("--negatives", type=int, metavar="N", help="Negative samples per context.  [default: 5]")
@click.option("--exponent", type=float, metavar="X", help="Exponent of the noise distribution.  [default: 0.5]")
@click.option("--rate", type=float, metavar="X", help="Initial learning rate.  [default: 0.05]")
@click.option("--epochs", type=int, metavar="N", help="Passes over the corpus.  [default: 1]")
@click.option("--freeze-outputs/--no-freeze-outputs", default=None, help="Train input vectors only.  [default: no]")
@click.option("--runs", type=int, metavar="N", help="Runs per model.  [default: 1]")
@click.option("--seed", type=int, metavar="N", help="Seed of the first run.  [default: 1]")
@click.option("--sweep", type=PATH, metavar="SPEC.yaml", help="A grid of settings; options override it.")
@click.option(
    "--characters",
    metavar="TEXT",
    help="Characters to report, or 'all'.  [default: A-Z, a-z, 0-9 and the language's other letters]",
)
@click.option(
    "--documents",
    type=_create_choice("lines", "files"),
    help="The unit of text that is one document.  [default: a file's lines, a directory's files]",
)
@click.option("--encoding", metavar="NAME", help="For a corpus that is not Unicode, such as cp1251.")
@options.jobs
@options.scheduler
@click.option("--umap", is_flag=True, help="Draw the map by UMAP, as the paper does. Needs the umap extra.")
@click.option("--no-report", is_flag=True, help="Write the tables only, without figures or report.html.")
def run_train_embeddings_command(
    corpus: Path, out: Path | None, sweep: Path | None, umap: bool, no_report: bool, **settings: Any
) -> None:
    """Train the character models of Schubert, Cohen and Fischer-Baum (2020) on CORPUS.

    CORPUS is a text file with a document per line, or a directory of files; either may be compressed. An
    interrupted grid resumes when the same command is run again.
    """
    from scm.embeddings.projection import require_umap
    from scm.embeddings.training import train_embeddings
    from scm.io.results import check_destination
    from scm.report.embeddings import print_summary

    name_suffix = _get_stem(sweep) if sweep else "embeddings"
    out = out or options.reserve_output_directory(f"{_get_stem(corpus)}-{name_suffix}", corpus, sweep)
    if corpus.is_dir() and out.resolve().is_relative_to(corpus.resolve()):
        raise InputError(f"{out} is inside the corpus, and would be read as text. Choose another --out.")
    if umap and no_report:
        raise InputError("--umap has no effect with --no-report, which draws no map.")
    if umap:
        require_umap()
    check_destination(out, _COMMAND_NAME, _OUTPUT_FILE_NAMES, [corpus, sweep] if sweep else [corpus])
    results = train_embeddings(corpus, sweep, resume_in=out, **settings)
    if no_report:
        results.save(out)
    else:
        from scm.report.embeddings_page import build_report_files  # imports matplotlib, which is slow

        results.save(out, build_report_files(results, umap))
    print_summary(results, out)


def _get_stem(path: Path) -> str:
    """Return the name without text and archive suffixes: `books.v2` for `books.v2.txt.gz`."""
    return re.sub(r"(\.(txt|text|csv|tsv|ya?ml|gz|bz2|xz|zip|tar|tgz))+$", "", path.resolve().name, flags=re.I)
