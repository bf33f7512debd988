"""The figure of the impossibility theorem: forecasts against the adversary's hazard rates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from condmean.plots._data import Values, convert_to_floats
from condmean.plots.style import BLUE, INK, ORANGE, Setting, canvas, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMN_HALF_WIDTH = 0.36  # of the forecasts for one age
_BAR_HALF_WIDTH = 0.42
_LARGE_ERROR = 1 / 4


def draw_forecast_errors(
    forecasts: Sequence[Values], means: Values, *, ax: Axes | None = None, **settings: Setting
) -> Axes:
    """Draw a column of forecasts for each age, with a bar at the true conditional mean.

    A forecast is drawn as a cross if its error is at least 1/4. The label of each column gives the
    percentage of crosses.

    Parameters
    ----------
    forecasts
        For each age 0, 1, ..., the forecasts on several paths.
    means
        The conditional mean at each age.
    ax
        The axes to draw on. By default a new figure is created.
    **settings
        Passed to :func:`~condmean.plots.canvas`, such as ``title``, ``xlabel`` and ``ylim``.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If the numbers of ages differ, an age has no forecast, or a forecast is not finite.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.draw_forecast_errors([[0.5, 0.7], [0.4, 0.9]], [0.75, 0.25])
    """
    true_means = convert_to_floats(means)
    columns = [convert_to_floats(column) for column in forecasts]
    if len(columns) != len(true_means) or not columns:
        raise ValueError(
            f"forecasts has {len(columns)} ages and means has {len(true_means)}: "
            "give the same positive number of each"
        )

    positions = []
    is_failure = []
    labels = []
    for age, column in enumerate(columns):
        if len(column) == 0 or not np.isfinite(column).all():
            raise ValueError(f"forecasts[{age}] must hold one or more finite numbers")
        positions.append(age + _COLUMN_HALF_WIDTH * np.linspace(-1, 1, len(column)))
        is_failure.append(np.abs(column - true_means[age]) >= _LARGE_ERROR)
        labels.append(f"{age}\n{is_failure[age].mean():.0%}")
    x = np.concatenate(positions)
    y = np.concatenate(columns)
    failed = np.concatenate(is_failure)

    settings.setdefault("xlabel", "zeros in a row, $k$")
    settings.setdefault("ylabel", "forecast")
    settings.setdefault("ylim", (min(0, y.min()) - 0.05, max(1, y.max()) + 0.05))
    with canvas(ax, **settings) as ax:
        ages = np.arange(len(columns))
        bar_ends = (ages - _BAR_HALF_WIDTH, ages + _BAR_HALF_WIDTH)
        ax.hlines(true_means, *bar_ends, INK, linewidth=2.5, label="true mean")
        ax.plot(x[failed], y[failed], "x", color=ORANGE, markersize=5, label="large error")
        ax.plot(x[~failed], y[~failed], "o", color=BLUE, markersize=3.5, label="small error")
        ax.set_xticks(ages, labels)
        legend(ax)
    return ax
