"""Add the toolbar, the data and the scripts to a page's HTML."""

from __future__ import annotations

import json
import re
from html import escape

from docutils import nodes
from sphinx.application import Sphinx

from condmean.book.export.live.assets import compute_live_version
from condmean.book.export.live.page_data import PageData, convert_id_classes, get_page_data
from condmean.book.extension.theme import PageContext

# The toolbar goes before the first match of the first pattern that has one.
TOOLBAR_POSITION_PATTERNS = (
    re.compile(r'<div class="cell (?![^"]*tag_figure)'),  # not above an opening picture
    re.compile(r'<div class="(cell|exercise)[ "]'),
    re.compile(r"\Z"),
)
CELL_CODE_PATTERN = re.compile(
    r'(<div class="cell_input [^>]*>\s*<div [^>]*><div class="highlight"><pre>)(.*?)(?=</pre>)',
    re.DOTALL,
)
# One line of Pygments' HTML: opening tags, indentation, and the rest.
LINE_PATTERN = re.compile(r"((?:<span[^>]*>(?:</span>)?)*)( *)(.*\n)")


def add_cell_ids(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Give the page's cells and values their ``data-`` attributes."""
    if get_page_data(app.env, page):
        context["body"] = convert_id_classes(context["body"])


def inject_live_assets(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Link a page that has anything live to the scripts, and give it its toolbar."""
    data = get_page_data(app.env, page)
    if data is None:
        return
    attributes = {"data-version": compute_live_version(), "data-page": page}
    app.add_js_file("live/live.js", 500, "defer", **attributes)
    app.add_css_file("live/live.css", priority=950)
    if data.is_progress_page or data.is_marking_page:
        return

    body = CELL_CODE_PATTERN.sub(_wrap_code_lines, context["body"])
    matches = (pattern.search(body) for pattern in TOOLBAR_POSITION_PATTERNS)
    index = next(match for match in matches if match).start()
    has_sheet = data.is_homework_page and app.config.condmean_pdf
    sheet_url = context["pathto"](f"{page}.pdf", resource=True) if has_sheet else None
    toolbar = _render_toolbar(context.get("notebook"), sheet_url)
    context["body"] = body[:index] + toolbar + body[index:] + _render_data(data)


def _wrap_code_lines(code_match: re.Match[str]) -> str:
    """Give each line of a cell an element that states its indentation, as the editor does."""

    def wrap_line(line_match: re.Match[str]) -> str:
        tags, spaces, rest = line_match.groups()
        if not spaces:
            return f'<span class="cm-line">{tags}{rest}</span>'
        content = f'{tags}<span class="cm-indentation">{spaces}</span>{rest}'
        return f'<span class="cm-line" style="--indentation:{len(spaces)}ch">{content}</span>'

    return code_match[1] + LINE_PATTERN.sub(wrap_line, code_match[2])


def _render_toolbar(notebook_url: str | None, sheet_url: str | None) -> str:
    """Return the toolbar as it is without scripts."""
    link = (
        f'<a download href="{escape(notebook_url)}">Download notebook</a>' if notebook_url else ""
    )
    if sheet_url:
        link += f'<a href="{escape(sheet_url)}">Problem sheet (PDF)</a>'
    return f'<div class="live-page">{link}</div>'


def _render_data(data: PageData) -> str:
    """Return the element from which the scripts read ``data``."""
    content: dict[str, object] = {
        "nodes": data.nodes,
        "exercises": [item.to_json() for item in data.exercises],
    }
    if data.files:
        content["files"] = {"directory": data.files.directory, "sitePaths": data.files.site_paths}
    text = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" class="live-data">{text}</script>'
