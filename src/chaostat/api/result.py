"""What every public result can do besides holding its record."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Drawable:
    """Gives `.plot()` and a display in notebooks."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the result on `ax`, or on a new Matplotlib figure, and return the axes.

        >>> import chaostat as cs
        >>> from matplotlib.figure import Figure
        >>> patterns = cs.ordinal_distribution(cs.systems.logistic(1000))
        >>> patterns.plot(Figure().subplots()).get_ylabel()
        'probability'
        """
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.subplots(layout="constrained")[1]
        self._draw(ax)
        return ax

    def _draw(self, ax: Axes) -> None:
        from chaostat.plots.dispatch import draw

        draw(self, ax)

    def _repr_html_(self) -> str:
        from chaostat.report.notebook import display

        return display(repr(self), self._draw)


class Result(Drawable):
    """Mixed into a frozen record from a lower layer: `class Public(Record, Result)`."""

    @classmethod
    def of(cls, record: Any) -> Self:
        return cls(**{field.name: getattr(record, field.name) for field in fields(record)})
