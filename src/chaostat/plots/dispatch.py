"""Which figure belongs to which record."""

from functools import singledispatch
from typing import Any, get_type_hints

from matplotlib.axes import Axes

from chaostat.analysis.record import AnalysisRecord
from chaostat.plots import curves, dynamics, forecasts, ordinal, recurrence, replicates, series


@singledispatch
def draw(record: Any, ax: Axes) -> None:
    raise NotImplementedError(f"{type(record).__name__} has no figure.")


@draw.register
def _analysis(record: AnalysisRecord, ax: Axes) -> None:
    series.attractors(ax, record.excerpt, record.resampled_excerpt, record.plot_delay)
    ax.set_title(f"{record.name}: {record.verdict}", parse_math=False, loc="left")


for _figure in (
    curves.fluctuation,
    curves.multifractal,
    curves.multiscale,
    dynamics.dimension,
    dynamics.divergence,
    dynamics.embedding,
    dynamics.entropy_rate,
    dynamics.false_neighbors,
    dynamics.lyapunov,
    dynamics.spectrum,
    forecasts.denoised,
    forecasts.forecast,
    ordinal.bounds,
    ordinal.distribution,
    ordinal.missing_curve,
    ordinal.network,
    recurrence.poincare,
    recurrence.recurrence_plot,
    recurrence.return_map,
    replicates.interval,
    replicates.ordinal_interval,
    replicates.ordinal_test,
    replicates.rank_test,
):
    draw.register(get_type_hints(_figure)["record"], _figure)
