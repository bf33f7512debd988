"""The figures of Steps 1 to 5 of the paper's proof."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.typing import Number
from condmean._core.validation import validate_integer
from condmean.forecast._series import convert_to_fractions, parse_series
from condmean.forecast.processes.skip import Skip
from condmean.forecast.proof.limit_past import limit_past
from condmean.forecast.proof.periodic import Periodic
from condmean.forecast.stopping_times import backward_times, stopping_times
from condmean.plots._annotations import use_integer_ticks
from condmean.plots.estimator import validate_single_run
from condmean.plots.style import BLUE, FAINT, GREY, INK, ORANGE, Setting, canvas, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type Point = tuple[float, float]


def wheel(
    values: Sequence[Number],
    time: Callable[[Periodic], int],
    *,
    ax: Axes | None = None,
    **settings: Setting,
) -> Axes:
    """Draw one period of a periodic process on a circle, and where a random time sends each phase.

    An arrow leads from each initial phase to the phase at ``time``. A phase is shaded if some arrow
    ends there, so all are shaded exactly when the shift by ``time`` preserves the distribution.

    Parameters
    ----------
    values
        One period, drawn clockwise.
    time
        A function from a periodic path to a time.
    ax
        The axes to draw on. By default a new figure is created.
    **settings
        Passed to :func:`~condmean.plots.canvas`, such as ``title``, ``xlabel`` and ``ylim``.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.wheel([0, 0, 1], lambda X: X.time(2))
    """
    path = Periodic(tuple(convert_to_fractions(values)))
    period = len(path.period)
    final_phases = [(phase + time(path.shifted(phase))) % period for phase in range(period)]
    angles = 2 * np.pi * np.arange(period) / period
    points = list(zip(np.sin(angles), np.cos(angles), strict=True))

    defaults = {"xlim": (-1.4, 1.4), "ylim": (-1.4, 1.25), "aspect": "equal"}
    with canvas(ax, **defaults | settings) as ax:
        ax.axis("off")
        arc_angles = np.linspace(angles + 0.17, angles + 2 * np.pi / period - 0.17)
        ax.plot(np.sin(arc_angles), np.cos(arc_angles), color=FAINT, linewidth=1, zorder=0)
        for phase, final_phase in enumerate(final_phases):
            x, y = points[phase]
            fill, edge = ((BLUE, 0.2), BLUE) if phase in final_phases else ("none", GREY)
            ax.plot(x, y, "o", markersize=22, markerfacecolor=fill, markeredgecolor=edge)
            ax.text(x, y, str(path[phase]), ha="center", va="center_baseline", size=13)
            if final_phase == phase:
                ax.text(1.3 * x, 1.3 * y, "↻", ha="center", va="center", color=ORANGE, size=17)
            else:
                is_next_phase = final_phase == (phase + 1) % period
                bend = 0.45 if is_next_phase else 0.15
                _draw_arrow(ax, points[phase], points[final_phase], ORANGE, bend, gap=11)
    return ax


def two_searches(word: Sequence[Number], *, ax: Axes | None = None) -> Axes:
    """Draw a word, with its stopping times above it and its backward times below it.

    Parameters
    ----------
    word
        A short series. The backward times are counted from its last value.
    ax
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.two_searches([0, 1, 0, 0, 1, 0])
    """
    values = convert_to_fractions(word)
    last_time = len(values) - 1
    backward = [last_time + time for time in backward_times(values)]
    with canvas(ax, height=2.5, xlim=(-0.9, last_time + 0.9), ylim=(-2.6, 2.6)) as ax:
        ax.axis("off")
        for time, value in enumerate(values):
            ax.text(time, 0, str(value), ha="center", va="center_baseline", size=16)
        _draw_times(ax, stopping_times(values), r"\lambda", BLUE, last_time, side=1)
        _draw_times(ax, backward, r"\hat\lambda", ORANGE, last_time, side=-1)
    return ax


def nested_cells(series: Sequence[Number], rows: int = 6, *, ax: Axes | None = None) -> Axes:
    """Draw the nested dyadic intervals that contain the series at its stopping times.

    Row j shows the value at ``λ_j`` in its interval of level j + 1, magnified to full width.

    Parameters
    ----------
    series
        The observed values.
    rows
        The largest number of intervals to draw.
    ax
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.nested_cells(cm.examples.ruler(4), rows=3)
    """
    rows = validate_integer(rows, "rows", minimum=1)
    intervals = limit_past(series)[:rows]
    row_count = len(intervals)
    times = stopping_times(series)[:row_count]
    values = parse_series(series)
    limits = {"xlim": (-0.2, 1.2), "ylim": (row_count - 0.6, -0.4)}
    with canvas(ax, height=0.4 + 0.52 * row_count, xticks=[], **limits) as ax:
        ax.set_yticks(range(row_count), [f"$j = {j}$" for j in range(row_count)])
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        for j, (outer, inner) in enumerate(pairwise(intervals)):
            left = float((inner.left - outer.left) / outer.width)
            xs = [left, left + 0.5, 1, 0]
            ys = [j, j, j + 1, j + 1]
            ax.fill(xs, ys, color=BLUE, alpha=0.13, linewidth=0)
        for j, interval in enumerate(intervals):
            ax.plot([0, 1], [j, j], color=BLUE, linewidth=2)
            ax.plot(0, j, "o", color=BLUE, markersize=6)
            ax.plot(1, j, "o", color=BLUE, markerfacecolor="white", markersize=6)
            ax.text(-0.03, j, str(interval.left), ha="right", va="center", size=13)
            ax.text(1.03, j, str(interval.right), ha="left", va="center", size=13)
            relative_position = (values[times[j]] - interval.left) / interval.width
            ax.plot(float(relative_position), j, "D", color=ORANGE, markersize=7)
    return ax


def squeeze(
    run: Skip, ranges: Sequence[Sequence[Number]], *, ax: Axes | None = None, **settings: Setting
) -> Axes:
    """Draw the conditional means given the exact and the quantised past, inside their bounds.

    Parameters
    ----------
    run
        One run of :func:`~condmean.skip`.
    ranges
        For each stopping time, the least and the greatest possible conditional mean.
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
        If ``run`` is not a single run, or ``ranges`` does not have one pair for each estimate.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.squeeze(cm.skip(cm.examples.halves(), 2, rng=1), [(0.25, 0.75)] * 2)
    """
    validate_single_run(run)
    bounds = np.array(ranges, dtype=float)
    if bounds.shape != (len(run.targets), 2):
        raise ValueError(
            f"ranges must have a pair (least, greatest) for each of the {len(run.targets)} "
            f"estimates of run, got shape {bounds.shape}"
        )
    lower, upper = bounds.T
    j = np.arange(1, len(bounds) + 1)
    settings.setdefault("xlabel", "$j$")
    with canvas(ax, **settings) as ax:
        ax.bar(j, upper - lower, 0.7, lower, color=(BLUE, 0.2), label="range of $e$")
        marker: dict[str, Setting] = {"color": INK, "markersize": 13, "markeredgewidth": 1.6}
        ax.plot(j, run.quantized_targets, "_", label="quantised", **marker)
        ax.plot(j, run.targets, "o", color=ORANGE, label="exact")
        ax.use_sticky_edges = False
        use_integer_ticks(ax)
        panel = ax.get_subplotspec()
        if panel is None or panel.is_first_row():
            legend(ax)
    return ax


def _draw_times(
    ax: Axes, times: Sequence[int], symbol: str, colour: str, last_time: int, side: int
) -> None:
    """Name the times above (``side=1``) or below (``side=-1``) a word, and join them by arrows."""
    for n, time in enumerate(times):
        ax.text(time, 0.8 * side, f"${symbol}_{{{n}}}$", ha="center", va="center", color=colour)
    for start, end in pairwise(times):
        length = abs(end - start)
        bend = min(0.6, 0.15 * last_time / length)
        _draw_arrow(ax, (start, 1.2 * side), (end, 1.2 * side), colour, -bend, gap=2)
        label_height = 1.65 + 5 * bend * length / (last_time + 1.8)
        midpoint = (start + end) / 2
        ax.text(midpoint, label_height * side, str(length), ha="center", va="center", color=GREY)


def _draw_arrow(ax: Axes, start: Point, end: Point, colour: str, bend: float, gap: float) -> None:
    """Draw a curved arrow that stops ``gap`` points short of each end."""
    properties = {
        "arrowstyle": "-|>",
        "connectionstyle": f"arc3,rad={bend}",
        "color": colour,
        "linewidth": 1.2,
        "shrinkA": gap,
        "shrinkB": gap,
    }
    ax.annotate("", end, start, arrowprops=properties)
