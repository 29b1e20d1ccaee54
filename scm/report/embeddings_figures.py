"""The heat map and the two-dimensional map of a similarity matrix. Fixed layouts avoid a second rendering pass."""

import math
import unicodedata

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scm.embeddings.categories import SEMIVOWELS, VOWELS
from scm.embeddings.characters import format_character
from scm.embeddings.results import Embeddings
from scm.report.figures import COLOURS, GREY, Plot, render_plot

_MAX_LABEL_COUNT = 100
_STYLES = {  # the marker duplicates the colour, for greyscale printing
    "Uppercase consonant": (COLOURS[0], "s"),
    "Lowercase consonant": (COLOURS[5], "o"),
    "Uppercase vowel": (COLOURS[1], "D"),
    "Lowercase vowel": (COLOURS[4], "p"),
    "Other uppercase letter": (COLOURS[3], "s"),
    "Other lowercase letter": (GREY, "o"),
    "Digit": (COLOURS[2], "h"),
    "Other": (COLOURS[6], "8"),
}


def plot_embeddings(results: Embeddings, model: str | None = None) -> Plot:
    """Plot the similarities of `model` as a heat map. The default is the first model."""
    name = model or results.runs["model"].iloc[0]
    return plot_heat_map(results.similarity(name), name)


@render_plot
def plot_heat_map(similarity: pd.DataFrame, title: str) -> Figure:
    """Plot `similarity` as a heat map, in grey where a character has no vector."""
    figure = Figure(figsize=(8, 7.2), constrained_layout=False)
    axes = figure.add_axes((0.09, 0.085, 0.783, 0.87), xticks=[], yticks=[])
    colormap = matplotlib.colormaps["viridis"].with_extremes(bad="lightgrey")
    # The scale always includes 0, so that a collapse of all similarities towards 1 is visible.
    image = axes.imshow(similarity, colormap, vmin=min(0, similarity.min(axis=None)), vmax=1)
    label_step = math.ceil(len(similarity) / _MAX_LABEL_COUNT)
    indices = range(0, len(similarity), label_step)
    font_size = min(9, 420 / len(indices))
    for index in indices:  # Text artists render several times faster than tick labels
        label = _format_label(similarity.index[index])
        axes.text(index, -0.008, label, size=font_size, ha="center", va="top", transform=axes.get_xaxis_transform())
        axes.text(-0.008, index, label, size=font_size, ha="right", va="center", transform=axes.get_yaxis_transform())
    axes.set_title(title)
    axes.set_xlabel("Character", labelpad=18)
    axes.set_ylabel("Character", labelpad=32)
    figure.colorbar(image, figure.add_axes((0.89, 0.22, 0.025, 0.6)), label="Cosine similarity")
    return figure


@render_plot
def plot_category_map(coordinates: pd.DataFrame, title: str) -> Figure:
    """Plot each character at its two `coordinates`, with a marker for its orthographic category."""
    figure = Figure(figsize=(7, 6.4), constrained_layout=False)
    axes = figure.add_axes((0.12, 0.155, 0.86, 0.795))
    categories = np.array([_classify_character(character) for character in coordinates.index])
    for category, (colour, marker) in _STYLES.items():
        members = coordinates[categories == category]
        if len(members):
            x, y = members.to_numpy().T
            axes.scatter(x, y, s=130, c=colour, marker=marker, alpha=0.45, linewidths=0, label=category)
    for character, x, y in coordinates.itertuples():
        axes.text(x, y, _format_label(character), ha="center", va="center_baseline", size=8)
    axes.set(title=title, xlabel=coordinates.columns[0], ylabel=coordinates.columns[1])
    axes.set_aspect("equal", "datalim")
    figure.legend(loc="lower center", ncols=4)
    return figure


def _format_label(character: str) -> str:
    return "␣" if character == " " else format_character(character)


def _classify_character(character: str) -> str:
    """Return the key of `_STYLES` for `character`."""
    if character.isdigit():
        return "Digit"
    if not (character.isupper() or character.islower()):
        return "Other"
    case = "Uppercase" if character.isupper() else "Lowercase"
    base = unicodedata.normalize("NFD", character)[0]
    if not base.isascii() or base in SEMIVOWELS:
        return f"Other {case.lower()} letter"
    return f"{case} {'vowel' if base in VOWELS else 'consonant'}"
