"""Run a cell as a notebook would, without a kernel. The build and the browser share it."""

from __future__ import annotations

import ast
import base64
import builtins
import io
import linecache
import sys
import tokenize
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, TypedDict

from condmean._runtime.magics import remove_ignored_magics

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Namespace = dict[str, object]

MAX_STREAM_LENGTH = 1_000_000  # characters, so that an endless loop cannot exhaust memory
MAX_OUTPUT_COUNT = 1000  # of calls of display in one cell, for the same reason
MAX_FRAME_COUNT = 4

_LAYOUT_TOKENS = {
    tokenize.COMMENT,
    tokenize.NL,
    tokenize.NEWLINE,
    tokenize.DEDENT,
    tokenize.ENDMARKER,
}
_MIME_TYPES = {
    "html": "text/html",
    "latex": "text/latex",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
}
_REPRODUCIBLE_METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


class Output(TypedDict, total=False):
    """An entry of a cell's "outputs" in the notebook format."""

    output_type: str
    name: str  # of a stream
    text: str
    data: dict[str, str]  # of a display, by MIME type
    metadata: dict[str, object]
    ename: str  # of an error
    evalue: str
    traceback: list[str]


class _CapturedStream(io.StringIO):
    """A text buffer that discards writes once it holds ``MAX_STREAM_LENGTH`` characters."""

    def __init__(self, on_write: Callable[[str], object] | None = None) -> None:
        super().__init__()
        self._on_write = on_write

    def write(self, text: str) -> int:
        if self.tell() < MAX_STREAM_LENGTH:
            super().write(text)
            if self._on_write is not None:
                self._on_write(text)
        return len(text)


class _CellOutputs:
    """The outputs of a running cell, in the order in which it printed and displayed them."""

    def __init__(self, formats: Sequence[str], on_print: Callable[[str], object] | None) -> None:
        self.formats = formats
        self.streams = {"stdout": _CapturedStream(on_print), "stderr": _CapturedStream()}
        self.outputs: list[Output] = []
        self._taken_lengths = dict.fromkeys(self.streams, 0)

    def extend(self, outputs: list[Output]) -> None:
        """Append what was printed since the previous call, and then ``outputs``."""
        for name, stream in self.streams.items():
            if text := stream.getvalue()[self._taken_lengths[name] :]:
                self.outputs.append({"output_type": "stream", "name": name, "text": text})
                self._taken_lengths[name] += len(text)
        self.outputs += outputs[: max(0, MAX_OUTPUT_COUNT - len(self.outputs))]


_running_cells: list[_CellOutputs] = []


def display(*values: object) -> None:
    """Add ``values`` to the outputs of the running cell, as Jupyter's built-in does."""
    cell = _running_cells[-1]
    cell.extend([_create_display(_format_value(value, cell.formats)) for value in values])


def show_figures(*, block: bool | None = None) -> None:
    """Add the open figures to the outputs of the running cell, and close them."""
    cell = _running_cells[-1]
    cell.extend(_capture_figures(cell.formats))
    sys.modules["matplotlib.pyplot"].close("all")


def run_cell(
    source: str,
    namespace: Namespace,
    name: str = "cell",
    formats: Sequence[str] = ("svg",),
    on_print: Callable[[str], object] | None = None,
) -> list[Output]:
    """Run a cell, and return what it printed, drew, and returned or raised.

    Parameters
    ----------
    source
        The cell's code.
    namespace
        The global variables, which the cell modifies.
    name
        The cell's name in tracebacks.
    formats
        The formats of figures: "svg", "pdf" or both.
    on_print
        Called with each piece of standard output, as soon as it is written.

    Returns
    -------
    list of dict
        Outputs in the notebook format. An exception that has ``_repr_html_``, such as a false
        check, gives a ``display_data`` output before its ``error`` output.

    Examples
    --------
    >>> run_cell("x = 6\\nx * 7", {})[0]["data"]
    {'text/plain': '42'}
    """
    cell = _CellOutputs(formats, on_print)
    _running_cells.append(cell)
    vars(builtins).setdefault("display", display)
    results: list[Output] = []
    with (
        redirect_stdout(cell.streams["stdout"]),
        redirect_stderr(cell.streams["stderr"]),
        warnings.catch_warnings(),  # resets the registry, so that a rerun repeats its warnings
    ):
        try:
            value = _execute_source(remove_ignored_magics(source), namespace, f"<{name}>")
            results += _capture_figures(formats)
            if value is not None and not type(value).__module__.startswith("matplotlib."):
                results.append(_create_display(_format_value(value, formats)))
        except BaseException as error:  # a cell may call exit()
            results += format_error(error)
        finally:
            _running_cells.pop()
            if "matplotlib.pyplot" in sys.modules:
                sys.modules["matplotlib.pyplot"].close("all")

    cell.extend([])
    return cell.outputs + results


def encode_figure(figure: Figure, form: str, crop: bool = True) -> str:
    """Return ``figure`` as SVG, or as PDF in base 64, with the same bytes every time."""
    import matplotlib

    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "condmean"}):
        figure.savefig(
            buffer,
            format=form,
            bbox_inches="tight" if crop else None,
            metadata=_REPRODUCIBLE_METADATA[form],
        )
    if form == "svg":
        return buffer.getvalue().decode()
    return base64.b64encode(buffer.getvalue()).decode()


def _execute_source(source: str, namespace: Namespace, filename: str) -> object:
    """Run ``source``, and return the value of a final expression that has no semicolon."""
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    module = ast.parse(source, filename)
    last_statement = module.body[-1] if module.body else None
    if not isinstance(last_statement, ast.Expr):
        exec(compile(module, filename, "exec", dont_inherit=True), namespace)
        return None

    module.body.pop()
    exec(compile(module, filename, "exec", dont_inherit=True), namespace)
    expression = ast.Expression(last_statement.value)
    value = eval(compile(expression, filename, "eval", dont_inherit=True), namespace)
    return None if _ends_with_semicolon(source) else value


def _ends_with_semicolon(source: str) -> bool:
    """Return whether the last token of ``source``, comments aside, is a semicolon."""
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    strings = [token.string for token in tokens if token.type not in _LAYOUT_TOKENS]
    return strings[-1] == ";"


def _create_display(data: dict[str, str]) -> Output:
    """Return the output that displays ``data``, a mapping from MIME type to content."""
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _format_value(value: object, formats: Sequence[str]) -> dict[str, str]:
    """Return the representations of ``value`` by MIME type, from its ``_repr_*_`` methods."""
    data = {"text/plain": repr(value)}
    for form in ("html", "latex", *formats):
        method = getattr(type(value), f"_repr_{form}_", None)
        content = method(value) if method else None
        if content:
            data[_MIME_TYPES[form]] = content
    return data


def _capture_figures(formats: Sequence[str]) -> list[Output]:
    """Return one output for each open matplotlib figure."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return []
    outputs = []
    for number in pyplot.get_fignums():
        figure = pyplot.figure(number)
        layout_engine = figure.get_layout_engine()
        data = {}
        for form in formats:
            data[_MIME_TYPES[form]] = encode_figure(figure, form)
            figure.set_layout_engine("none")  # the next format keeps this layout
        figure.set_layout_engine(layout_engine)  # a later cell may save the figure again
        outputs.append(_create_display(data))
    return outputs


def format_error(error: BaseException) -> list[Output]:
    """Return the HTML of ``error``, if it has any, and a traceback limited to cells' frames."""
    frames = []
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename.startswith("<") and frame.line:
            frames.append(f"{frame.filename[1:-1]}, line {frame.lineno}: {frame.line}")

    try:
        description = str(error)
        data = _format_value(error, formats=())
    except Exception:  # the cell defined an exception whose own methods raise
        description = "(the message could not be formatted)"
        data = {}

    error_name = type(error).__name__
    if isinstance(error, SyntaxError):
        message = "".join(traceback.format_exception_only(error)).rstrip()
    else:
        message = f"{error_name}: {description}"
    output: Output = {
        "output_type": "error",
        "ename": error_name,
        "evalue": description,
        "traceback": [*frames[-MAX_FRAME_COUNT:], message],
    }
    if "text/html" in data:
        return [_create_display(data | {"text/plain": description}), output]
    return [output]
