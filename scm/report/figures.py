"""The shared figure style: colour-blind-safe, with literal labels and deterministic output."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, ParamSpec

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

Arguments = ParamSpec("Arguments")

# Okabe and Ito's palette, without its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#777777"
MARKERS = "os^Dv<>"

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals require embedded TrueType
    "savefig.dpi": 200,
    "text.parse_math": False,  # a condition may be called $1
}


@dataclass(frozen=True)
class Plot:
    """A rendered figure."""

    png: bytes
    pdf: bytes
    figure: Figure

    def to_figure(self) -> Figure:
        """Return the Matplotlib figure, which a notebook displays even if pyplot was never imported."""
        self.figure._repr_png_ = partial(_render_preview, self.figure)  # type: ignore[attr-defined]
        return self.figure

    def to_files(self, stem: str) -> dict[str, bytes]:
        """Return the PNG and the PDF, keyed by file names with `stem`."""
        return {f"{stem}.png": self.png, f"{stem}.pdf": self.pdf}


def render_plot(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Plot]:
    """Decorate a function that draws a `Figure`, so that it is drawn in the shared style and rendered."""

    @wraps(draw)
    def draw_and_render(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Plot:
        with _apply_style():
            figure = draw(*args, **kwargs)
            png = io.BytesIO()
            pdf = io.BytesIO()
            figure.savefig(png, format="png", metadata={"Software": None})
            figure.set_layout_engine("none")  # reuse the layout computed for the PNG
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return Plot(png.getvalue(), pdf.getvalue(), figure)

    return draw_and_render


def truncate_label(label: object, max_length: int = 45) -> str:
    """Truncate user text to `max_length` characters, for an axis or legend."""
    text = str(label)
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def _render_preview(figure: Figure) -> bytes:
    png = io.BytesIO()
    with _apply_style():
        figure.savefig(png, format="png", dpi=figure.dpi)
    return png.getvalue()


@contextmanager
def _apply_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a missing glyph is visible in the figure
        yield
