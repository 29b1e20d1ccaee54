"""The base classes of results: how they appear in a terminal and a notebook, and how they are plotted."""

from html import escape
from pkgutil import resolve_name
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from scm.errors import format_list

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DISPLAYED_ROWS = 30


class Result:
    """The base class of what the calls of `scm` return. Every public DataFrame attribute is one of its tables."""

    # The attributes that a notebook shows, of those that have rows. By default it shows the first table.
    displayed_tables: ClassVar[tuple[str, ...]] = ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with the tables {format_list(self._list_table_names(), 20)}>"

    def _repr_html_(self) -> str:
        """Render the summary line and `displayed_tables` for a notebook, with all text escaped."""
        parts = [f"<p><strong>{escape(repr(self).removeprefix('<').removesuffix('>'))}</strong></p>"]
        for name in self.displayed_tables or self._list_table_names()[:1]:
            table = getattr(self, name)
            if table is not None and len(table):
                parts.append(f"<p><code>.{name}</code></p>")
                parts.append(_render_table(table))
        return "\n".join(parts)

    def _list_table_names(self) -> list[str]:
        tables = [name for name, value in vars(self).items() if isinstance(value, pd.DataFrame)]
        return [name for name in tables if not name.startswith("_")]


class PlottableResult(Result):
    """A result whose command draws a figure."""

    # The `module:function` of `scm.report` that plots the result. It is named rather than imported, because that
    # layer is above the results, and because Matplotlib takes longer to import than most experiments take to run.
    plot_function: ClassVar[str]

    def plot(self) -> "Figure":
        """Draw the command's main figure. A notebook displays it, and its `savefig` writes it to a file."""
        return draw_figure(self.plot_function, self)


def draw_figure(plot_function: str, *arguments: object) -> "Figure":
    """Call the `module:function` of `scm.report` that `plot_function` names, and return its Matplotlib figure."""
    return resolve_name(plot_function)(*arguments).to_figure()


def _render_table(table: pd.DataFrame) -> str:
    filled_columns = table.loc[:, (table.notna() & table.ne("")).any()]
    return filled_columns.to_html(
        index=table.index.name is not None,
        max_rows=MAX_DISPLAYED_ROWS,
        na_rep="",
        float_format="{:.4g}".format,
        escape=True,
        classes=["tex2jax_ignore", "mathjax_ignore"],  # a label such as $1 is not a formula
    )
