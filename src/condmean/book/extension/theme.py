"""The site's style sheets, script and icon, and corrections to the theme's HTML."""

from __future__ import annotations

import html
from pathlib import Path
from typing import Final, Protocol, TypedDict

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from condmean.book.extension import sphinx_compat

STATIC_DIRECTORY = Path(__file__).with_name("static")
ASSET_PRIORITY = 900  # after the theme's own files
NOTATION_LABEL = "ch-notation"
TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


class PathResolver(Protocol):
    """Sphinx's ``pathto``: the URL of a page, or of a file, relative to the current page."""

    def __call__(self, otheruri: str, resource: bool = False) -> str: ...


class AssetFile(Protocol):
    """A style sheet or a script that a page loads."""

    filename: str


class PageContext(TypedDict, total=False):
    """The variables of a page's template that the hooks read or write."""

    # From Sphinx and the theme
    body: str
    title: str
    root_title: str
    pagetitle: str
    docstitle: str
    pathto: PathResolver
    css_files: list[AssetFile]
    script_files: list[AssetFile]
    header_buttons: list[dict[str, str]]
    # From the hooks
    page_settings: dict[str, object]
    notebook: str
    preloaded_fonts: list[str]
    is_long_page: bool


def configure_theme(app: Sphinx, config: Config) -> None:
    """Add the static files that every page loads."""
    config.html_static_path = [*config.html_static_path, str(STATIC_DIRECTORY)]
    for path in sorted(STATIC_DIRECTORY.glob("theme*.css")):
        app.add_css_file(path.name, priority=ASSET_PRIORITY)
    app.add_js_file("loader.js", priority=400, loading_method="defer")  # before the live cells
    for name in ("theme.js", "print.js", "navigation.js", "previews.js"):
        app.add_js_file(name, priority=ASSET_PRIORITY, loading_method="defer")
    config.html_favicon = config.html_favicon or str(STATIC_DIRECTORY / "favicon.svg")
    config.templates_path = [*config.templates_path, str(TEMPLATE_DIRECTORY)]


def add_page_settings(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Create the settings that ``loader.js`` reads. Later hooks add to them."""
    context["page_settings"] = {
        "version": app.config.condmean_code[:8],
        "hasLibraries": bool(app.config.condmean_libraries),
    }


def add_symbols_button(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Link a chapter to the notation page. ``previews.js`` shows the rows that apply to it."""
    target = sphinx_compat.get_standard_targets(app.env).get(NOTATION_LABEL)
    if target and app.config.condmean_chapters.get(page):
        add_header_button(
            context, "Symbols", "Symbols of this chapter", context["pathto"](target[0])
        )


def add_header_button(context: PageContext, text: str, tooltip: str, url: str) -> None:
    """Put a link first in a page's header. With the text "PDF", its class is ``btn-pdf-button``."""
    label = f"{text.lower()}-button"
    button = {"type": "link", "label": label, "text": text, "tooltip": tooltip, "url": url}
    context["header_buttons"].insert(0, button)


def fix_exercise_ids(app: Sphinx, doctree: nodes.document) -> None:
    """Give unique ids to the bodies of exercises and solutions, which otherwise share two."""
    for section in sphinx_compat.find_exercise_bodies(doctree):
        section["classes"] += section["ids"]
        section["ids"] = [f"{section.parent['ids'][0]}-content"]


def fix_aria_attributes(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Let screen readers name a hidden cell by its visible text, and count the citations."""
    if "body" in context:
        body = context["body"].replace(' aria-label="Toggle hidden content"', "")
        context["body"] = body.replace('role="doc-biblioentry"', 'role="listitem"')


def escape_page_titles(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Escape the titles that the theme inserts into the page verbatim."""
    page_title_key: Final = "docstitle" if page == "search" else "pagetitle"
    for key in ("root_title", page_title_key):
        if key in context:
            context[key] = html.escape(context[key])
