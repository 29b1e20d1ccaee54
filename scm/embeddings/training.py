"""The Python API of `scm train-embeddings`."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from threading import Event
from typing import TypeAlias

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scm.embeddings import expected_gradient, limits, randind, sgd
from scm.embeddings.characters import build_character_table
from scm.embeddings.corpus import Corpus, read_corpus
from scm.embeddings.corpus_input import open_corpus
from scm.embeddings.results import Embeddings
from scm.embeddings.spec import Model, TrainingSpec
from scm.errors import InputError
from scm.io.checkpoints import Checkpoints
from scm.io.specs import collect_settings
from scm.parallel import WorkerPool, create_progress_bar, open_worker_pool
from scm.remedies import format_setting

log = logging.getLogger(__name__)

Run: TypeAlias = tuple[Model, int]  # a model and a seed
ProgressCallback: TypeAlias = Callable[[float], object]


def train_embeddings(
    corpus: str | Path | Iterable[str | Path],
    sweep: str | Path | None = None,
    *,
    model: str | Sequence[str] | None = None,
    position: str | Sequence[str] | None = None,
    radius: int | Sequence[int] | None = None,
    word_boundaries: bool | Sequence[bool] | None = None,
    dimensions: int | Sequence[int] | None = None,
    runs: int | None = None,
    characters: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume_in: str | Path | None = None,
    **other_settings: object,
) -> Embeddings:
    """Train character embeddings: by default one run of the paper's best neural model.

    A list of values for a setting trains a grid of models.

    Parameters
    ----------
    corpus
        A path, a string of text with one document per line, or a list of texts or of paths.
    sweep
        A YAML file of settings. The other arguments replace its keys.
    model
        "neural" or "randind".
    position
        How a context character's position is coded: "basic", "directional", "positional" or "proximity".
    radius
        The number of context characters on each side.
    word_boundaries
        Whether spaces count as characters.
    dimensions
        The length of the vectors.
    runs
        The number of runs of each model, each with its own seed.
    characters
        The characters to report, as one string, or "all".
    seed
        The seed from which those of the runs are derived.
    jobs, scheduler
        The number of cores to use (by default all), and the address of a Dask scheduler.
    resume_in
        A directory for checkpoints of finished runs. Without it, nothing is written until `save`.
    **other_settings
        Any other option of the command, such as `method`, `negatives` or `encoding`.

    Returns
    -------
    Embeddings
        The methods `similarity` and `vectors`, and the tables `runs`, `categories` and `characters`.

    Examples
    --------
    >>> text = "the quick brown fox jumps over the lazy dog " * 100
    >>> similarity = scm.train_embeddings(text, model="randind", radius=2).similarity()
    """
    options = collect_settings(locals(), exclude=("corpus", "sweep", "jobs", "scheduler", "resume_in"))
    spec = TrainingSpec.resolve(sweep, options)
    stream = open_corpus(corpus, spec.documents, spec.encoding)
    models = spec.list_models()
    planned_runs = list(product(models, spec.generate_seeds()))
    with open_worker_pool(jobs, scheduler) as workers:
        corpora = read_corpus(stream.blocks, models, stream.name)
        character_table = build_character_table(corpora, spec.characters, stream.name)
        reported_characters = list(character_table.index)
        vectors = _allocate_vectors(len(planned_runs), len(reported_characters), max(spec.dimensions))
        corpus_digest = corpora[models[0].word_boundaries].digest  # the same with and without word boundaries
        input_key = f"{corpus_digest} {reported_characters}"
        checkpoints = Checkpoints(None if resume_in is None else Path(resume_in), input_key)
        train_run = partial(_train_run, corpora, reported_characters)
        trained_runs = _train_with_checkpoints(train_run, planned_runs, checkpoints, workers, is_remote=bool(scheduler))
        for run_index, values in trained_runs:
            vectors[run_index, :, : values.shape[1]] = values
    inputs = stream.files if sweep is None else [*stream.files, Path(sweep)]
    return Embeddings(spec, _build_size_table(corpora), character_table, vectors, inputs, checkpoints)


def _allocate_vectors(run_count: int, character_count: int, dimensions: int) -> np.ndarray:
    """Return an array of NaN for all runs' vectors, after checking that they and their cosines are within the limit."""
    value_count = run_count * character_count * (character_count + dimensions)
    if value_count > limits.MAX_RESULT_VALUES:
        raise InputError(
            f"{run_count:,} runs of {character_count:,} characters give {value_count:,} values, more than the limit "
            f"of {limits.MAX_RESULT_VALUES:,}. Use fewer runs, or select fewer "
            f"characters with {format_setting('characters')}."
        )
    return np.full((run_count, character_count, dimensions), np.nan)


def _train_with_checkpoints(
    train_run: Callable[[ProgressCallback, Run], np.ndarray],
    runs: list[Run],
    checkpoints: Checkpoints,
    workers: WorkerPool,
    is_remote: bool,
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each run's index and vectors, from its checkpoint if one exists."""
    pending_runs = {}
    for index, run in enumerate(runs):
        vectors = checkpoints.load(repr(run))
        if vectors is None:
            pending_runs[index] = run
        else:
            yield index, vectors
    if finished_count := len(runs) - len(pending_runs):
        log.warning("Resuming: %d of %d runs were already finished.", finished_count, len(runs))
    # Remote workers cannot report partial progress. Multithreaded BLAS would change the summation order.
    with _track_progress(len(pending_runs)) as report_progress, threadpool_limits(1):
        callback = _ignore_progress if is_remote else report_progress
        results = workers.map(partial(train_run, callback), list(pending_runs.values()))
        for (index, run), vectors in zip(pending_runs.items(), results, strict=True):
            checkpoints.save(repr(run), vectors)
            report_progress(1 if is_remote else 0)
            yield index, vectors


@contextmanager
def _track_progress(run_count: int) -> Iterator[ProgressCallback]:
    """Yield a progress callback. After the context exits, the callback raises, which cancels worker threads."""
    cancelled = Event()

    def report_progress(fraction: float) -> None:
        if cancelled.is_set():
            raise KeyboardInterrupt
        progress_bar.update(min(fraction, run_count - progress_bar.n))

    with create_progress_bar("Training", run_count) as progress_bar:
        progress_bar.bar_format = "{l_bar}{bar}| {n:.1f}/{total} runs [{elapsed}<{remaining}]"
        try:
            yield report_progress
        finally:
            cancelled.set()


def _ignore_progress(fraction: float) -> None:
    pass


def _train_run(
    corpora: dict[bool, Corpus], reported_characters: list[str], report_progress: ProgressCallback, run: Run
) -> np.ndarray:
    """Train one run, and return a vector for each of `reported_characters`; NaN for one that has no context."""
    model, seed = run
    corpus = corpora[model.word_boundaries]
    if model.model == "randind":
        vectors = randind.train_vectors(corpus, model, seed)
        report_progress(1)
    else:
        trainer = sgd if model.method == "sgd" else expected_gradient
        vectors = trainer.train_vectors(corpus, model, seed, report_progress)
    if not np.isfinite(vectors).all():
        raise InputError(f"Training of {model.name} diverged at rate {model.rate}. Use a lower rate.")
    trained_vectors = pd.DataFrame(vectors, corpus.alphabet)[corpus.has_context]
    return trained_vectors.reindex(reported_characters).to_numpy(float)


def _build_size_table(corpora: dict[bool, Corpus]) -> pd.DataFrame:
    rows = [
        (word_boundaries, corpus.document_count, corpus.occurrences.sum(), len(corpus.alphabet))
        for word_boundaries, corpus in corpora.items()
    ]
    return pd.DataFrame(rows, columns=["word_boundaries", "documents", "characters", "alphabet"])
