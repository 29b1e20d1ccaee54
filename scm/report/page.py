"""Build a self-contained HTML report, with all text escaped."""

import base64
from collections.abc import Iterable
from importlib.resources import files

import jinja2
import pandas as pd

import scm
from scm.report.cells import Formats, find_numeric_columns, format_rows
from scm.report.figures import Plot


class Page:
    """An HTML report. Add its blocks in reading order, then call `to_html`."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._blocks: list[dict[str, object]] = []

    def add_heading(self, text: str) -> None:
        """Add a section heading."""
        self._blocks.append({"kind": "heading", "text": text})

    def add_paragraph(self, text: str) -> None:
        """Add a paragraph of plain text."""
        self._blocks.append({"kind": "paragraph", "text": text})

    def add_notice(self, text: str) -> None:
        """Add a highlighted paragraph."""
        self._blocks.append({"kind": "notice", "text": text})

    def add_table(
        self, frame: pd.DataFrame, formats: Formats | None = None, marked: Iterable[bool] | None = None
    ) -> None:
        """Add `frame` as a table, highlighting the rows where `marked` is True."""
        marks = [False] * len(frame) if marked is None else marked
        rows = list(zip(format_rows(frame, formats), marks, strict=True))
        columns = [str(name).replace("_", " ") for name in frame.columns]
        self._blocks.append({"kind": "table", "columns": columns, "numeric": find_numeric_columns(frame), "rows": rows})

    def add_figure(self, plot: Plot, caption: str) -> None:
        """Embed the PNG of `plot`, with `caption`."""
        self._blocks.append({"kind": "figure", "png": base64.b64encode(plot.png).decode(), "text": caption})

    def to_html(self) -> str:
        """Render the blocks as one HTML document."""
        source = (files("scm.report") / "page.html").read_text(encoding="utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return template.render(title=self._title, blocks=self._blocks, version=scm.__version__)
