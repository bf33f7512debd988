"""The figures of Step 6: the counterexample's values, the search, and the estimator's failures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.typing import FloatArray, IndexArray
from condmean._core.validation import validate_integer
from condmean.forecast.counterexample.heights import Heights, h
from condmean.forecast.counterexample.matching import near_repeats
from condmean.forecast.processes.skip import Skip
from condmean.plots.estimator import validate_single_run
from condmean.plots.style import BLUE, FAINT, GREEN, GREY, INK, ORANGE, Setting, canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMN_COUNT = 700  # about one for each pixel


def spikes(run: Skip, *, words: bool = True, ax: Axes | None = None, **settings: Setting) -> Axes:
    """Draw the error of every estimate in a run, against n on a logarithmic scale.

    An error is drawn as a spike if its conditional mean is more than 1/4 from the run's median.

    Parameters
    ----------
    run
        One run of :func:`~condmean.skip`.
    words
        Whether to add the two headings that describe the counterexample on the event H.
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
        If ``run`` is not a single run of at least two estimates.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.spikes(cm.skip(cm.examples.counterexample(), 1000, rng=1), words=False)
    """
    validate_single_run(run)
    targets = run.targets
    if len(targets) < 2:
        raise ValueError(f"run must have at least 2 estimates, got {len(targets)}")
    errors = np.abs(run.means - targets)
    n = np.arange(1, len(targets) + 1)
    median_target = np.quantile(targets, 0.5, method="higher")
    is_spike = np.abs(targets - median_target) > 1 / 4

    settings.setdefault("xlabel", "number of estimates, $n$")
    settings.setdefault("ylabel", "error")
    settings.setdefault("xlim", (0.85, 1.15 * len(n)))
    settings.setdefault("ylim", (0, max(0.54, 1.07 * errors.max())))
    with canvas(ax, **settings) as ax:
        ax.set_xscale("log")
        ax.axhline(1 / 2, color=FAINT, linewidth=1, zorder=0)
        ax.vlines(n[is_spike], 0, errors[is_spike], ORANGE, linewidth=0.9, alpha=0.75, zorder=1)
        ax.plot(n[is_spike], errors[is_spike], "o", color=ORANGE, markersize=3.6)
        _draw_envelope(ax, n[~is_spike], errors[~is_spike])
        powers = [10**exponent for exponent in range(len(str(len(n))))]
        ax.set_xticks(powers, [_format_count(power) for power in powers])
        ax.set_yticks([0, 1 / 2, 1], ["0", "1/2", "1"])
        ax.minorticks_off()
        if words:
            _write_heading(ax, "Most errors sink to 0,", BLUE, "left")
            _write_heading(ax, "but the failures never stop.", ORANGE, "right")
    return ax


def search(path: Sequence[int], end: int, j: int, h: Heights = h, ax: Axes | None = None) -> Axes:
    """Draw a path of the counterexample, with a bar under each near-repeat of its prefix.

    The state after a near-repeat is ticked if it completes the match, and crossed if not.

    Parameters
    ----------
    path
        The states of the counterexample's chain.
    end
        The last time of the observed prefix.
    j
        The level of the quantiser.
    h
        The function from states to values.
    ax
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.search([0, 1, 0, 0, 1, 2], end=2, j=2)
    """
    times = [time for time in near_repeats(path, end, j, h) if time + 1 < len(path)]
    limits = {"xlim": (-0.6, len(path) - 0.4), "ylim": (-len(times) - 0.6, 0.6)}
    with canvas(ax, height=1 + 0.42 * len(times), xlabel="time", yticks=[], **limits) as ax:
        for time, state in enumerate(path):
            ax.bar(time, 0.9, 0.9, -0.45, color=(BLUE, 0.3) if time <= end else (GREY, 0.12))
            ax.text(time, -0.04, str(state), ha="center", va="center", color=INK)
        for index, time in enumerate(times):
            y = -1.1 - index
            ax.barh(y, end - 0.1, 0.74, time - end + 0.55, color=BLUE, alpha=0.18)
            ax.text(time + 0.35, y, rf"$\psi_{{{index}}}$", ha="right", va="center")
            if index > 0:
                is_match = h.cell(path[time + 1], j) == h.cell(path[end], j)
                mark, colour = (r"$\checkmark$", BLUE) if is_match else (r"$\times$", ORANGE)
                ax.text(time + 1, y, mark, color=colour, size=17, ha="center", va="center")
        ax.spines["left"].set_visible(False)
        ax.set_xticks(times)
    return ax


def hidden_states(h: Heights, last: int = 6, ax: Axes | None = None) -> Axes:
    """Draw a bar for each state, over the stages n at which the quantiser confuses it with 0.

    Parameters
    ----------
    h
        The function from states to values.
    last
        The last state to draw, from 2 to 12.
    ax
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.hidden_states(cm.h, last=5)
    """
    last = validate_integer(last, "last", minimum=2, maximum=12)
    states = range(2, last + 1)
    last_stages = [h.exponent(i) - 1 for i in states]
    max_stage = last_stages[-1]
    with canvas(ax, height=1 + 0.35 * len(states), xlabel="stage $n$") as ax:
        bars = ax.barh(states, last_stages, 0.6, color=GREEN)
        ax.bar_label(bars, [f"$p(1,{i}) = 1/{2**i}$" for i in states], padding=5, size=12)
        ax.set_yticks(states, [f"$h({i})$" for i in states])
        legible_stages = [stage for stage in last_stages if stage >= max_stage / 16]
        ax.set_xticks([0, *legible_stages])
        ax.set(xlim=(0, 1.4 * max_stage), ylim=(last + 0.6, 1.4))
        ax.tick_params(axis="y", length=0)
    return ax


def _draw_envelope(ax: Axes, n: IndexArray, errors: FloatArray) -> None:
    """Draw the largest error in each column of pixels, which would hide the others anyway."""
    column_starts = np.unique(np.geomspace(1, len(n), _COLUMN_COUNT).astype(np.intp)) - 1
    maxima = np.maximum.reduceat(errors, column_starts)
    ax.fill_between(n[column_starts], maxima, color=BLUE, alpha=0.25, linewidth=0)
    ax.plot(n[column_starts], maxima, color=BLUE, linewidth=1.4, clip_on=False, zorder=3)


def _write_heading(ax: Axes, text: str, colour: str, alignment: str) -> None:
    """Write text above the left or the right corner of the axes."""
    corner = (0, 1) if alignment == "left" else (1, 1)
    style: dict[str, Setting] = {"color": colour, "size": 16, "ha": alignment}
    ax.annotate(text, corner, (0, 7), "axes fraction", "offset points", **style)


def _format_count(count: int) -> str:
    """Format a power of 10 for a tick."""
    return f"{count:,}" if count < 10**6 else f"{count // 10**6} million"
