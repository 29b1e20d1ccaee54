"""The result of `train_embeddings`, and the tables that it writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scm.embeddings.categories import compute_category_tests
from scm.embeddings.characters import format_character
from scm.embeddings.published import get_published_tests
from scm.embeddings.spec import Model, SettingValue, TrainingSpec
from scm.embeddings.stored import COMMAND, build_run_files
from scm.errors import InputError, format_list, format_suggestion
from scm.io.checkpoints import Checkpoints
from scm.io.display import PlottableResult, draw_figure
from scm.io.results import Content, write_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Embeddings(PlottableResult):
    """Every run of every model. All values of a character without a vector are NaN."""

    displayed_tables = ("categories", "corpus")
    plot_function = "scm.report.embeddings_figures:plot_embeddings"

    spec: TrainingSpec
    corpus: pd.DataFrame  # document and character counts for each value of word_boundaries
    characters: pd.DataFrame  # count and status of each reported character
    all_vectors: np.ndarray  # runs x characters x dimensions, padded with NaN to the largest model's dimensions
    inputs: list[Path]
    checkpoints: Checkpoints

    @cached_property
    def models(self) -> dict[str, Model]:
        """The settings of each model, by its name."""
        return {model.name: model for model in self.spec.list_models()}

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row per run, with its settings and seed. Settings that do not apply to a model are empty."""
        seeds = self.spec.generate_seeds()
        rows = []
        for name, model in self.models.items():
            settings: dict[str, SettingValue] = {"model": name, "model_class": model.model}
            settings |= {key: value for key, value in model.get_settings().items() if key != "model"}
            rows += [settings | {"run": run, "seed": seed} for run, seed in enumerate(seeds, 1)]
        runs = pd.DataFrame(rows)
        return runs[[*runs.columns.drop(["run", "seed"]), "run", "seed"]]

    @cached_property
    def all_similarities(self) -> np.ndarray:
        """Cosines, with one matrix per row of `runs`."""
        return np.array([compute_cosines(vectors) for vectors in self.all_vectors])

    @cached_property
    def categories(self) -> pd.DataFrame:
        """Each model's category tests and the paper's values. `t` and `p` are from the run with the smallest t."""
        tables = {}
        for name, model in self.models.items():
            tests = compute_category_tests(self.characters.index, self.all_similarities[self._get_run_slice(name)])
            tables[name] = tests.merge(get_published_tests(model), how="left", on="contrast")
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)

    def similarity(self, model: str | None = None, run: int | None = None) -> pd.DataFrame:
        """Return the cosines of `run`, or their mean over all runs. `model` is required only for a grid."""
        labels = self.characters.index
        cosines = self.all_similarities[self._get_run_slice(model, run)].mean(axis=0)
        return pd.DataFrame(cosines, labels, list(labels))

    def vectors(self, model: str | None = None, run: int = 1) -> pd.DataFrame:
        """Return the vectors of `run`. Different runs have unrelated axes, so they cannot be averaged."""
        name = self._resolve_model_name(model)
        values = self.all_vectors[self._get_run_slice(name, run)][0, :, : self.models[name].dimensions]
        columns = [f"d{index + 1}" for index in range(values.shape[1])]
        return pd.DataFrame(values, self.characters.index, columns)

    def plot(self, model: str | None = None) -> "Figure":
        """Draw the similarities of `model` as a heat map. The default is the first model."""
        return draw_figure(self.plot_function, self, model)

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write the tables and any `extra` files to the directory `out`, which `scm correlate` can read."""
        files = build_run_files(self.runs, self.all_similarities)
        files |= {"characters.csv": self.characters.reset_index(), "categories.csv": self.categories}
        for name in self.models:
            prefix = self.get_file_prefix(name)
            vectors = self.vectors(name)
            files[f"{prefix}similarity.csv"] = self.similarity(name).reset_index()
            files[f"{prefix}vectors.csv"] = vectors.reset_index()
            files[f"{prefix}vectors.txt"] = _format_word2vec(vectors.dropna())
        settings = self.spec.model_dump() | {
            "characters": list(self.characters.index),
            "counts": self.characters["count"].tolist(),
            "corpus": self.corpus.to_dict("records"),
        }
        write_results(Path(out), COMMAND, {**files, **(extra or {})}, settings, self.inputs)
        self.checkpoints.clear()

    def get_file_prefix(self, model: str) -> str:
        """Return the subdirectory for the files of `model`, which is empty unless there are several models."""
        return f"models/{model}/" if len(self.models) > 1 else ""

    def __repr__(self) -> str:
        return f"<Embeddings of {format_list(self.models, 3)} with the tables runs, categories, characters, corpus>"

    def _resolve_model_name(self, model: str | None) -> str:
        if model is None and len(self.models) == 1:
            return next(iter(self.models))
        if model not in self.models:
            raise InputError(
                f"model must name one of the trained models. {format_suggestion(model or '', self.models)}"
            )
        return model

    def _get_run_slice(self, model: str | None, run: int | None = None) -> slice:
        """Return the rows of `runs` that belong to `model`, or only that of `run`, which counts from 1."""
        start = list(self.models).index(self._resolve_model_name(model)) * self.spec.runs
        if run is None:
            return slice(start, start + self.spec.runs)
        if not 1 <= run <= self.spec.runs:
            raise InputError(f"run must be from 1 to {self.spec.runs}, not {run}.")
        return slice(start + run - 1, start + run)


def _format_word2vec(vectors: pd.DataFrame) -> str:
    """Return `vectors` in word2vec's text format: a line with the shape, then a line per character."""
    lines = [f"{len(vectors)} {len(vectors.columns)}"]
    for character, values in zip(vectors.index, vectors.to_numpy().tolist(), strict=True):
        lines.append(" ".join([format_character(character), *(f"{value:.10g}" for value in values)]))
    return "\n".join(lines) + "\n"


def compute_cosines(vectors: np.ndarray) -> np.ndarray:
    """Return pairwise cosines, of shape (..., n, n), for `vectors` of shape (..., n, dimensions)."""
    values = np.nan_to_num(vectors)
    with np.errstate(invalid="ignore"):
        unit_vectors = values / np.linalg.norm(values, axis=-1, keepdims=True)
    return np.einsum("...id,...jd->...ij", unit_vectors, unit_vectors).clip(-1, 1)  # BLAS varies with thread count
