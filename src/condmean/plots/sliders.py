"""A slider over figures that are drawn in advance, so that it works without Python."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from condmean._runtime.runner import encode_figure
from condmean.plots.style import get_root_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_FRAME_COUNT = 60


@dataclass(frozen=True)
class _Frame:
    """The figure for one value of a slider."""

    value: str
    alt_text: str
    figure: Figure

    def format_html(self, is_visible: bool) -> str:
        """Return the figure as an image element."""
        svg = encode_figure(self.figure, "svg", crop=False)
        data = base64.b64encode(svg.encode()).decode()
        hidden = "" if is_visible else " hidden"
        return (
            f'<img src="data:image/svg+xml;base64,{data}" alt="{escape(self.alt_text)}" '
            f'data-value="{escape(self.value)}"{hidden}>'
        )


@dataclass(frozen=True, repr=False)
class Frames:
    """The frames of a slider. Without the site's script, only the still frame is visible."""

    label: str
    frames: list[_Frame]
    still_frame: _Frame

    def __repr__(self) -> str:
        return self.still_frame.alt_text

    def _repr_svg_(self) -> str:
        return encode_figure(self.still_frame.figure, "svg")

    def _repr_pdf_(self) -> str:
        return encode_figure(self.still_frame.figure, "pdf")

    def _repr_html_(self) -> str:
        images = "".join(frame.format_html(frame is self.still_frame) for frame in self.frames)
        return f'<div class="cm-frames" data-label="{escape(self.label)}">{images}</div>'


def frames[Value](
    draw: Callable[[Value], Axes],
    values: Iterable[Value],
    label: str,
    *,
    still: Value | None = None,
) -> Frames:
    """Create a slider through the figures that ``draw`` makes.

    Parameters
    ----------
    draw
        A function from a value to axes. Their label, or else their title, is the alt text.
    values
        The values of the slider: at most 60.
    label
        The name of the slider.
    still
        The initial value, by default the last. Print and notebooks show only its figure.

    Returns
    -------
    Frames
        The slider, which is displayed if it ends a cell.

    Raises
    ------
    ValueError
        If there are too many values, ``still`` is not one of them, or a figure has no alt text.

    Examples
    --------
    >>> from condmean import plots
    >>> plots.frames(lambda n: plots.bars({"": [1, n]}, title=f"1 beside {n}"), [2, 3], "height")
    1 beside 3
    """
    values = list(values)
    if not 0 < len(values) <= _MAX_FRAME_COUNT:
        raise ValueError(f"values must give 1 to {_MAX_FRAME_COUNT} frames, got {len(values):,}")
    if still is not None and still not in values:
        raise ValueError(f"still must be one of the values, got {still!r}")
    drawn_frames = [_capture_frame(value, draw(value)) for value in values]
    still_index = -1 if still is None else values.index(still)
    return Frames(label, drawn_frames, drawn_frames[still_index])


def _capture_frame(value: object, ax: Axes) -> _Frame:
    """Take a figure out of pyplot's list, so that it is not also displayed on its own."""
    from matplotlib import pyplot

    figure = get_root_figure(ax)
    pyplot.close(figure)
    alt_text = str(ax.get_label() or ax.get_title("left"))
    if not alt_text:
        raise ValueError(f"the frame for {value!r} has no alt text: give it a title")
    return _Frame(str(value), alt_text, figure)
