"""Give the HTML and images of an instructor's page a form that TeX can print."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

from docutils import nodes
from docutils.core import publish_doctree
from myst_parser.parsers.docutils_ import Parser
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform
lazy import resvg_py
lazy from PIL import Image

from condmean.book.own_pages.characters import replace_missing_characters
from condmean.book.own_pages.elements import HTML_BLOCK_KEY
from condmean.book.own_pages.notebook import convert_html

PRINTABLE_SUFFIXES = {".pdf", ".png", ".jpg", ".jpeg"}
SVG_ZOOM = 3  # an SVG file is printed as a bitmap with this many pixels for each of its own
CSS_PIXELS_PER_INCH = 96
TAG_COMMANDS = {
    "b": r"\textbf",
    "strong": r"\textbf",
    "i": r"\emph",
    "em": r"\emph",
    "u": r"\underline",
    "code": r"\texttt",
    "sub": r"\textsubscript",
    "sup": r"\textsuperscript",
    "s": r"\cmstrike",
    "del": r"\cmstrike",
}
# Strikethrough is printed by this module, and Markdown ignores a repeated definition of a link.
SUPPRESSED_WARNINGS = ["myst.strikethrough", "myst.duplicate_def"]
PREAMBLE = r"""
\usepackage{braket, cancel, mathtools}
\providecommand\mathscr{\mathcal}
\protected\def\cmstrike#1{\leavevmode\sbox0{#1}\ifdim\wd0>\linewidth[deleted: #1]\else
  \rlap{\rule[0.5ex]{\wd0}{0.5pt}}\usebox0\fi}
"""


def configure_print(app: Sphinx, config: Config) -> None:
    """Load the TeX that an instructor's pages may need, and drop warnings that do not apply."""
    if config.condmean_original_paths:
        preamble = config.latex_elements.get("preamble", "") + PREAMBLE
        config.latex_elements = config.latex_elements | {"preamble": preamble}
        config.suppress_warnings = [*config.suppress_warnings, *SUPPRESSED_WARNINGS]


class PrepareForPrint(SphinxPostTransform):
    """Runs after MyST-NB has selected each output's form, and before Sphinx converts images."""

    formats = ("latex",)

    def run(self, **kwargs: object) -> None:
        pages = {page["docname"]: page for page in self.document.findall(addnodes.start_of_file)}
        for name, page in pages.items():
            if name in self.config.condmean_original_paths:
                self._prepare_page(page)
                replace_missing_characters(self.env, name, page)
        # The front page's own text, which the other pages follow inside its sections.
        if self.config.root_doc in self.config.condmean_original_paths:
            for node in list(_find_front_page_parts(self.document)):
                self._prepare_page(node)

    def _prepare_page(self, page: nodes.Node) -> None:
        """Convert everything under ``page``."""
        for parent in list(page.findall(nodes.Element)):
            if isinstance(parent, nodes.TextElement):
                _convert_inline_tags(parent)
            else:
                _convert_html_blocks(parent)
        for image in list(page.findall(nodes.image)):
            self._convert_image(image)

    def _convert_image(self, image: nodes.image) -> None:
        """Convert an image to PNG if TeX cannot read it. One on another host becomes a link."""
        uri = image["uri"]
        if urlsplit(uri).scheme in ("http", "https"):
            text = f"[Image: {image.get('alt') or 'online'}]"
            is_linked = isinstance(image.parent, nodes.reference)
            link = nodes.inline("", text) if is_linked else nodes.reference("", text, refuri=uri)
            is_inline = isinstance(image.parent, nodes.TextElement)
            image.parent.replace(image, link if is_inline else nodes.paragraph("", "", link))
            return
        path = Path(self.env.srcdir, uri)
        if uri.startswith("data:") or not path.is_file():
            return
        if path.suffix.lower() not in PRINTABLE_SUFFIXES:
            path = _convert_to_png(path, Path(self.app.doctreedir))
        image["uri"] = str(path)
        image["candidates"] = {"*": str(path)}
        self.env.images.add_file(self.config.root_doc, str(path))


def _find_front_page_parts(root: nodes.Node) -> Iterator[nodes.Node]:
    """Yield the largest subtrees of ``root`` that hold no other page."""
    if next(root.findall(addnodes.start_of_file), None) is None:
        yield root
    elif not isinstance(root, addnodes.start_of_file):
        for child in root.children:
            yield from _find_front_page_parts(child)


def _convert_to_png(path: Path, directory: Path) -> Path:
    """Write a copy of an SVG file, or of the first frame of a bitmap, into ``directory``."""
    png_path = directory / f"{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}.png"
    resolution = CSS_PIXELS_PER_INCH
    if path.suffix.lower() == ".svg":
        resolution *= SVG_ZOOM
        content = resvg_py.svg_to_bytes(svg_path=str(path), zoom=SVG_ZOOM, dpi=CSS_PIXELS_PER_INCH)
        png_path.write_bytes(bytes(content))
        path = png_path
    with Image.open(path) as bitmap:
        converted = bitmap.convert("RGBA")
    converted.save(png_path, dpi=(resolution, resolution))
    return png_path


def _convert_inline_tags(parent: nodes.Element) -> None:
    """Replace pairs of tags such as ``<b>`` and ``</b>``, and line breaks, by LaTeX."""
    open_tags: list[tuple[str, nodes.raw]] = []
    for child in list(parent.children):
        if not isinstance(child, nodes.raw) or child["format"] != "html":
            continue
        match = re.match(r"<(/?)(\w+)", child.astext().lower())
        if match is None:
            continue
        is_closing, name = match.groups()
        following = child.next_node(descend=False, siblings=True)
        if isinstance(following, nodes.raw) and following.astext() == "\\\\\n":
            continue  # MyST gives Markdown's own line break in both formats
        if name == "br" and isinstance(parent, nodes.paragraph):
            parent.replace(child, nodes.raw("", r"\leavevmode\newline{}", format="latex"))
        elif name in TAG_COMMANDS and not is_closing:
            open_tags.append((name, child))
        elif open_tags and is_closing and open_tags[-1][0] == name:
            opening = nodes.raw("", TAG_COMMANDS[name] + "{", format="latex")
            parent.replace(open_tags.pop()[1], opening)
            parent.replace(child, nodes.raw("", "}", format="latex"))


def _convert_html_blocks(parent: nodes.Element) -> None:
    """Replace each run of HTML among the children of ``parent`` by its text, tables and images."""
    children: list[nodes.Node] = []
    for is_html, group in groupby(parent.children, _is_in_html_block):
        pieces = list(group)
        children += _convert_html_block(pieces) if is_html else pieces
    parent[:] = children


def _is_in_html_block(node: nodes.Node) -> bool:
    """Return whether ``node`` is a piece of a block of HTML."""
    return isinstance(node, nodes.Element) and HTML_BLOCK_KEY in node


def _convert_html_block(pieces: list[nodes.Node]) -> list[nodes.Node]:
    """Return ordinary nodes for the raw HTML and the formulas in ``pieces``."""
    html = ""
    formulas: list[nodes.Node] = []
    linked_files: dict[str, str] = {}
    for piece in pieces:
        if isinstance(piece, nodes.raw):
            html += piece.astext().replace("$", r"\$")
            linked_files |= piece.get("linked_files", {})
        else:
            html += f"${len(formulas)}$"
            formulas.append(piece)
    markdown = re.sub(r"(?m)^#+ (.*)", r"**\1**", convert_html(html))
    settings = {"myst_enable_extensions": ["dollarmath"], "report_level": 5}
    document = publish_doctree(markdown, parser=Parser(), settings_overrides=settings)
    for placeholder in list(document.findall(nodes.math)):
        placeholder.parent.replace(placeholder, formulas[int(placeholder.astext())])
    for image in document.findall(nodes.image):
        image["uri"] = linked_files.get(image["uri"], image["uri"])
        image["candidates"] = {"*": image["uri"]}
    for reference in list(document.findall(nodes.reference)):
        if not urlsplit(reference.get("refuri", "")).scheme:
            reference.parent.replace(reference, reference.children)
    for node in list(document.findall(nodes.Element)):
        if isinstance(node, nodes.system_message | nodes.transition):
            node.parent.remove(node)
    return list(document.children)
