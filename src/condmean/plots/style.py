"""The style of the book's figures.

Figures are drawn for a white page on a transparent background. The site's dark mode inverts their
lightness and keeps their hues. matplotlib is imported only when something is drawn.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from condmean._core.typing import FloatArray, State

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.typing import RcKeyType

type Setting = Any
"""A value that is passed on to matplotlib, whose type depends on its keyword."""

INK = "#23262b"
GREY = "#6b7078"
FAINT = "#d9dbde"
BLUE = "#1c5ba6"
ORANGE = "#cf5a12"
GREEN = "#2f9482"
WINE = "#7d1f4d"
GOLD = "#9c8a55"
COLOURS = (BLUE, ORANGE, GREEN, WINE, GOLD, GREY)

POINTS_PER_INCH = 72
WIDTH_INCHES = 5.8  # the text is still legible when a phone scales the figure down

# The first two come with matplotlib. The others, where installed, supply further scripts.
_FONT_NAMES = (
    *("STIXGeneral", "DejaVu Sans", "Noto Sans CJK JP", "Droid Sans Fallback", "FreeSerif"),
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)

_RC_PARAMS: dict[RcKeyType, Setting] = {
    "font.size": 14,
    "mathtext.fontset": "cm",
    "text.color": INK,
    "figure.facecolor": "none",
    "figure.constrained_layout.use": True,
    "axes.facecolor": "none",
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.7,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 14,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.xmargin": 0.02,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.7,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 13,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.25,
}


def panels(
    n: int, *, stacked: bool = False, height: float | None = None, **options: Setting
) -> list[Axes]:
    """Create a figure of several panels.

    Parameters
    ----------
    n
        The number of panels.
    stacked
        Whether the panels stand one above another, rather than side by side.
    height
        The height of the whole figure, in inches.
    **options
        Passed to matplotlib's ``subplots``, such as ``sharex`` and ``height_ratios``.

    Returns
    -------
    list of Axes
        The axes of each panel.

    Examples
    --------
    >>> from condmean import plots
    >>> left, right = plots.panels(2, sharey=True)
    """
    from matplotlib import pyplot

    shape = (n, 1) if stacked else (1, n)
    default_height = 0.5 + 1.7 * n if stacked else 2.9
    size = (WIDTH_INCHES, height or default_height)
    # This starts Jupyter's backend, whose settings the style would otherwise undo.
    pyplot.draw_if_interactive()  # type: ignore[no-untyped-call]
    with _apply_style():
        _, grid = pyplot.subplots(*shape, figsize=size, squeeze=False, **options)
        fonts = pyplot.rcParams["font.family"]
        for ax in grid.flat:
            # Ticks are created at rendering time, when the style no longer applies.
            ax.tick_params(
                which="both", color=GREY, labelcolor=INK, labelsize=13, labelfontfamily=fonts
            )
    return list(grid.flat)


@contextmanager
def canvas(ax: Axes | None = None, **settings: Setting) -> Iterator[Axes]:
    """Draw in the book's style, leaving matplotlib's global settings unchanged.

    Parameters
    ----------
    ax
        The axes to draw on. By default a new figure is created.
    **settings
        ``height`` is the height of a new figure, in inches. The others, such as ``title``,
        ``xlabel`` and ``ylim``, are passed to ``ax.set`` when the ``with`` block ends.

    Yields
    ------
    Axes
        The axes to draw on.

    Examples
    --------
    >>> from condmean import plots
    >>> with plots.canvas(xlabel="$n$") as ax:
    ...     _ = ax.plot([1, 4, 9], color=plots.ORANGE)
    """
    height = settings.pop("height", 3.0)
    if ax is None:
        (ax,) = panels(1, height=height)
    with _apply_style():
        yield ax
        ax.set(**settings)
        _move_title_above_legend(ax)


def legend(ax: Axes) -> None:
    """Add a legend above the axes, where it hides no data, in as few rows as fit.

    Parameters
    ----------
    ax
        Axes whose lines and bars have labels.

    Examples
    --------
    >>> from condmean import plots
    >>> with plots.canvas() as ax:
    ...     _ = ax.plot([1, 4, 9], label="squares")
    ...     plots.legend(ax)
    """
    handles, names = ax.get_legend_handles_labels()
    for column_count in range(len(names), 0, -1):
        box = ax.legend(
            handles,
            names,
            ncols=column_count,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            borderaxespad=0,
        )
        if box.get_window_extent().width <= 1.08 * ax.bbox.width:
            return


def literal(label: State) -> str:
    r"""Escape a state's label, so that matplotlib shows it as typed and never as TeX.

    Parameters
    ----------
    label
        Any label.

    Returns
    -------
    str
        Text for matplotlib. A negative number gets a true minus sign.

    Examples
    --------
    >>> from condmean import plots
    >>> print(plots.literal("$5 to $10"))
    \$5 to \$10
    """
    if isinstance(label, Real):
        return str(label).replace("-", "\N{MINUS SIGN}")
    return str(label).replace("$", r"\$")


def get_size_in_points(ax: Axes) -> FloatArray:
    """Return the width and height of the axes, in points."""
    return np.asarray(POINTS_PER_INCH * np.array(ax.bbox.size) / ax.figure.dpi)


def get_root_figure(ax: Axes) -> Figure:
    """Return the figure of the axes, even if they are in a subfigure."""
    return cast("Figure", ax.get_figure(root=True))


def get_colour(series_index: int) -> str:
    """Return the colour of a figure's series with this index."""
    return COLOURS[series_index % len(COLOURS)]


def _apply_style() -> AbstractContextManager[None]:
    """Return a context in which matplotlib uses the book's fonts, colours and sizes."""
    import matplotlib
    from cycler import cycler
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    fonts = [name for name in _FONT_NAMES if name in installed]
    colours = cycler(color=COLOURS)
    return matplotlib.rc_context(_RC_PARAMS | {"font.family": fonts, "axes.prop_cycle": colours})


def _move_title_above_legend(ax: Axes) -> None:
    """Raise the title if the legend occupies its position."""
    title = ax.get_title("left")
    legend_artist = ax.get_legend()
    if not title or legend_artist is None:
        return
    box = legend_artist.get_window_extent()
    if box.y0 >= ax.bbox.y1 - 1:
        ax.set_title(title, pad=6 + POINTS_PER_INCH * box.height / ax.figure.dpi)
