"""A pair's superposition, as in Figure 4 of Davis (2010)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scm.lexicon.words import normalize_string
from scm.models.spatial.coding import compute_receiver_signal
from scm.models.spatial.parameters import Parameters
from scm.report.figures import COLOURS, GREY, render_plot

_POINTS_PER_POSITION = 100
_MARGIN_POSITIONS = 4  # plotted beyond the extreme offsets


@render_plot
def plot_superposition(prime: str, letters: pd.DataFrame, phase: int | None, parameters: Parameters) -> Figure:
    """Plot each matched letter's signal around its offset, their sum, and the resonating `phase`."""
    figure = Figure(figsize=(5, 3.4))
    axes = figure.subplots()
    prime = normalize_string(prime)
    matched = letters.dropna(subset="offset")
    offsets = matched["offset"].to_numpy(dtype=int)
    first_point = _POINTS_PER_POSITION * (offsets.min(initial=0) - _MARGIN_POSITIONS)
    last_point = _POINTS_PER_POSITION * (offsets.max(initial=0) + _MARGIN_POSITIONS)
    phases = np.arange(first_point, last_point + 1) / _POINTS_PER_POSITION
    curves = compute_receiver_signal(parameters.to_constants(), len(prime), phases - offsets[:, None])
    for index, (offset, group) in enumerate(matched.groupby("offset")):
        label = None if index else "One letter's signal"
        axes.plot(phases, curves[np.argmax(offsets == offset)], color=COLOURS[0], linewidth=1, label=label)
        axes.annotate(
            " ".join(group["letter"]),
            (offset, 1),
            (0, 4),
            textcoords="offset points",
            ha="center",
            color=COLOURS[0],
        )
    axes.plot(phases, curves.sum(axis=0), color=COLOURS[1], linewidth=2, label="Superposition")
    if phase is not None:
        axes.vlines(phase, 1.5, max(letters["signal"].sum(), 1.5), GREY, ":", label="Resonating phase")
    axes.set(
        xlabel="Position in the prime minus position in the target",
        ylabel="Signal",
        ylim=(0, len(letters) + 0.3),
    )
    axes.set_title(f"{prime} against {''.join(letters['letter']).upper()}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper right")
    return figure
