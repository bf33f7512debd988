"""Let a page be laid out once: declare its fonts and image sizes, and drop the unused files."""

from __future__ import annotations

import base64
import io
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import imagesize
from docutils import nodes
from sphinx.application import Sphinx

from condmean.book.extension import sphinx_compat
from condmean.book.extension.theme import PageContext

MIN_LONG_PAGE_SPAN_COUNT = 3000
UNSIZED_IMAGE_PATTERN = re.compile(r'<img (?![^>]*\s(?:width|style)=)(?=[^>]*?\bsrc="([^"]*)")')
# Each font, and a pattern for the markup that needs it. A font that is requested only once the
# page is laid out makes the browser compute every style again.
FONT_PATTERNS = {
    "fonts/source-serif.woff2": "",
    "fonts/source-sans.woff2": "",
    "fonts/source-serif-italic.woff2": "<em>|proof-step|proof-body",
    "fonts/source-code.woff2": "<pre|<code",
    "katex/fonts/KaTeX_Main-Regular.woff2": '"katex"',
    "katex/fonts/KaTeX_Main-Bold.woff2": 'mord mathbf|mord textbf"',
    "katex/fonts/KaTeX_Math-Italic.woff2": "mord mathnormal",
    "katex/fonts/KaTeX_AMS-Regular.woff2": ' mathbb"| amsrm"',
    "katex/fonts/KaTeX_Caligraphic-Regular.woff2": "mord mathcal",
    "katex/fonts/KaTeX_Size1-Regular.woff2": "delimsizing size1|small-op",
    "katex/fonts/KaTeX_Size2-Regular.woff2": "delimsizing size2|large-op",
    "katex/fonts/KaTeX_Size3-Regular.woff2": "delimsizing size3",
    "katex/fonts/KaTeX_Size4-Regular.woff2": "delimsizing size4",
}
DESIGN_CLASS_PATTERN = re.compile(r'class="[^"]*\bsd-')
DESIGN_FILE_PATTERN = re.compile(r"_static/(sphinx-design|design-tabs)\.")
THEME_SCRIPT_PATH = "_static/scripts/pydata-sphinx-theme.js"
# The last statement of that script, which calls its function addTabStopsToScrollableElements.
TAB_STOP_CALL_PATTERN = re.compile(
    r'"complete"===document\.readyState\?(\w+)\(\):window\.addEventListener\("load",\1\)'
)
# Files that Sphinx and the theme copy to _static/, and that no page loads.
UNUSED_FILE_PATTERNS = [
    "*webpack-macros.html",
    "language_data.js",
    "locales",
    "scripts/*.map",
    "scripts/fontawesome.js*",
    "searchtools.js",
    "styles/*.map",
    "vendor/fontawesome/webfonts/*.ttf",
]


def add_image_sizes(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Give each image its width and height, so that its space is reserved before it loads."""
    image_paths = sphinx_compat.get_asset_sources(app.env)

    def add_size(match: re.Match[str]) -> str:
        header, _, data = match[1].partition(";base64,")
        name = unquote(header).lstrip("./")
        if not data and name not in image_paths:
            return match[0]
        try:
            content = base64.b64decode(data) if data else image_paths[name].read_bytes()
            width, height = imagesize.get(io.BytesIO(content))
        except OSError, ValueError:  # such as an SVG that has no size of its own
            return match[0]
        if width <= 0 or height <= 0:
            return match[0]
        return f'<img width="{round(width)}" height="{round(height)}" '

    if "body" in context:
        context["body"] = UNSIZED_IMAGE_PATTERN.sub(add_size, context["body"])


def describe_page_loading(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Tell the template which fonts to preload, and whether to defer the page's layout."""
    body = context.get("body", "")
    paths = [path for path, pattern in FONT_PATTERNS.items() if re.search(pattern, body)]
    has_katex = bool(app.config.condmean_libraries)
    context["preloaded_fonts"] = [path for path in paths if has_katex or "katex" not in path]
    context["is_long_page"] = body.count("<span") >= MIN_LONG_PAGE_SPAN_COUNT


def omit_unused_design_files(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Load sphinx-design's style sheet and script only in a page that has its cards or tabs."""
    if DESIGN_CLASS_PATTERN.search(context.get("body", "")):
        return
    for key in ("css_files", "script_files"):
        files = context[key]
        context[key] = [file for file in files if not DESIGN_FILE_PATTERN.match(str(file.filename))]


def disable_theme_tab_stops(app: Sphinx, error: Exception | None) -> None:
    """Stop the theme from measuring every code block, which lays out the whole page.

    ``theme.js`` makes scrollable blocks focusable instead, as each is laid out.
    """
    path = Path(app.outdir, THEME_SCRIPT_PATH)
    if path.is_file():
        script, match_count = TAB_STOP_CALL_PATTERN.subn("null", path.read_text("utf-8"))
        if match_count:
            path.write_text(script, "utf-8")


def remove_unused_files(app: Sphinx, error: Exception | None) -> None:
    """Delete the static files that no page loads."""
    for pattern in UNUSED_FILE_PATTERNS:
        for path in Path(app.outdir, "_static").glob(pattern):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
