"""A result that is one table, and whose command also draws a figure."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pandas.plotting import PlotAccessor

from scm.io.results import ResultTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class PlottableTable(ResultTable):
    """A DataFrame whose `plot()` returns the command's figure. With arguments, `plot` is that of pandas."""

    _metadata: ClassVar[list[str]] = [*ResultTable._metadata, "_draw_figure"]

    def attach_figure(self, draw_figure: Callable[[], "Figure"] | None) -> Self:
        """Make `plot()` call `draw_figure`, unless it is None, and return this table."""
        self._draw_figure = draw_figure
        return self

    @property
    def plot(self) -> PlotAccessor:
        """Draw the command's figure, or with arguments any of pandas' plots."""
        return PlotAccessor(self) if self._draw_figure is None else _FigureAccessor(self)


class _FigureAccessor(PlotAccessor):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments or options:
            return super().__call__(*arguments, **options)
        return self._parent._draw_figure()
