"""A page for each module of the library: highlighted source in which names link to definitions."""

from __future__ import annotations

import ast
import html
import re
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pygments.lexers.python import PythonLexer
from pygments.token import STANDARD_TYPES, Comment, String
from sphinx.application import Sphinx
from sphinx.config import Config

from condmean.book.cache import LIBRARY_DIRECTORY, compute_fingerprint
from condmean.book.extension import sphinx_compat
from condmean.book.extension.claim_index import ClaimIndex
from condmean.book.extension.public_api import SourceLocation
from condmean.book.extension.source_index import SourceIndex, SourceModule
from condmean.book.extension.source_links import (
    SOURCE_DIRECTORY,
    get_reference_entries,
    get_source_page,
)
from condmean.book.extension.theme import PageContext

STAMP_FILENAME = "source-pages"  # holds the fingerprint of the pages that were last written
CLAIM_ROLE_PATTERN = re.compile(r":(?:prf:ref|eq):`([\w-]+)`")
LIST_ITEM_PATTERN = re.compile(r"(-|\d\.) ")
SECTION_UNDERLINE_PATTERN = re.compile(r"\s*-{3,}")  # of a numpy-style docstring section


def configure_source_pages(app: Sphinx, config: Config) -> None:
    """Give the code the width of the table of contents too."""
    config.html_sidebars = config.html_sidebars | {f"{SOURCE_DIRECTORY}/**": []}


def collect_source_pages(app: Sphinx) -> Iterator[tuple[str, PageContext, str]]:
    """Yield the source pages, if the build has a library reference and they are out of date."""
    claim_index = ClaimIndex.from_environment(app.env)
    directory = Path(app.outdir, SOURCE_DIRECTORY)
    stamp_path = Path(app.doctreedir, STAMP_FILENAME)
    fingerprint = _compute_input_fingerprint(app, claim_index)
    if directory.exists() and stamp_path.exists() and stamp_path.read_text() == fingerprint:
        return
    stamp_path.unlink(missing_ok=True)
    shutil.rmtree(directory, ignore_errors=True)
    if not get_reference_entries(app.env):
        return
    source_index = SourceIndex(LIBRARY_DIRECTORY)
    for module in source_index.modules.values():
        if module.definitions or module.imports:
            page = SourcePage(app, module, source_index, claim_index)
            context: PageContext = {"title": f"Source of {module.name}", "body": page.render_body()}
            yield page.name, context, "page.html"
    stamp_path.write_text(fingerprint)


def _compute_input_fingerprint(app: Sphinx, claim_index: ClaimIndex) -> str:
    """Return the fingerprint of the code, the settings and the targets of the pages' links."""
    claims = [claim_index.claims.get(label) for label in _list_cited_labels()]
    return compute_fingerprint(
        app.config.condmean_code,
        sphinx_compat.get_html_settings_hash(app),
        sorted(get_reference_entries(app.env).items()),
        [(claim.label, claim.page, claim_index.get_name(claim.label)) for claim in claims if claim],
    )


@cache
def _list_cited_labels() -> list[str]:
    """Return the labels that the library's docstrings and comments refer to."""
    labels = set()
    for path in LIBRARY_DIRECTORY.rglob("*.py"):
        labels.update(CLAIM_ROLE_PATTERN.findall(path.read_text("utf-8")))
    return sorted(labels)


class SourcePage:
    """Renders one module, as one HTML element for each line so that long lines can wrap."""

    def __init__(
        self, app: Sphinx, module: SourceModule, source_index: SourceIndex, claim_index: ClaimIndex
    ) -> None:
        self.app = app
        self.module = module
        self.name = get_source_page(module.name)
        self.claim_index = claim_index
        self.links = source_index.find_links(module)
        self.lines = module.text.split("\n")

    def render_body(self) -> str:
        """Return the HTML of the page's article."""
        html_lines = self._highlight_lines()
        self._add_reference_links(html_lines)
        anchors = {node.lineno: name for name, node in self.module.definitions.items()}
        folds = dict(self._find_docstring_folds())
        fold_ends = {last_line for last_line, _ in folds.values()}
        prose_lines = self._join_prose_lines(html_lines)
        parts = []
        for number, html_line in enumerate(html_lines, start=1):
            style = f'style="--columns: {self._get_indentation(number)}"'
            if number in folds:
                parts.append(f"<details><summary {style}>{folds[number][1]}</summary>")
            anchor = f' id="{anchors[number]}"' if number in anchors else ""
            if number not in prose_lines:
                parts.append(f'<div class="cm-line" {style}{anchor}>{html_line}</div>')
            elif html_line:
                parts.append(f'<div class="cm-line cm-paragraph" {style}>{html_line}</div>')
            if number in fold_ends:
                parts.append("</details>")
        home_link = self._render_link(self.app.config.root_doc, "", self.app.config.html_title)
        heading = self.module.name.replace(".", ".<wbr>")
        return (
            f'<section class="cm-source"><p class="cm-source-home">{home_link}</p>'
            f'<h1>{heading}</h1><div class="highlight">{"".join(parts)}</div></section>'
        )

    def _get_indentation(self, line_number: int) -> int:
        """Return the number of leading spaces of a line."""
        line = self.lines[line_number - 1]
        return len(line) - len(line.lstrip())

    def _highlight_lines(self) -> list[str]:
        """Return the HTML of each line, without its indentation."""
        html_lines = [""]
        column = 0
        for _, token_type, token_text in PythonLexer().get_tokens_unprocessed(self.module.text):
            for index, text in enumerate(token_text.split("\n")):
                if index > 0:
                    html_lines.append("")
                    column = 0
                column += len(text.encode())
                if not html_lines[-1]:
                    text = text.lstrip()
                if not text:
                    continue
                markup = html.escape(text, quote=False)
                if token_type in String.Doc or token_type in Comment:
                    markup = CLAIM_ROLE_PATTERN.sub(self._render_claim_link, markup)
                if css_class := STANDARD_TYPES.get(token_type):
                    markup = f'<span class="{css_class}">{markup}</span>'
                if location := self.links.get((len(html_lines), column)):
                    page = get_source_page(location.module)
                    markup = self._render_anchor(page, location.qualified_name, markup)
                html_lines[-1] += markup
        return html_lines

    def _add_reference_links(self, html_lines: list[str]) -> None:
        """Start the first line of each public definition with a link to its reference entry."""
        entries_by_location = {}
        for name, (page, location) in get_reference_entries(self.app.env).items():
            entries_by_location[location] = (page, name)
        for qualified_name, node in self.module.definitions.items():
            if entry := entries_by_location.get(SourceLocation(self.module.name, qualified_name)):
                link = self._render_link(*entry, "Reference")
                link = f'<span class="cm-source-link">{link}</span>'
                html_lines[node.lineno - 1] = link + html_lines[node.lineno - 1]

    def _iterate_docstrings(self) -> Iterator[tuple[range, dict[int, str]]]:
        """Yield each docstring's line numbers, and the titles of its sections by line number."""
        for node in [self.module.tree, *self.module.definitions.values()]:
            if not isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
                continue
            if ast.get_docstring(node):
                docstring = node.body[0]
                numbers = range(docstring.lineno, (docstring.end_lineno or docstring.lineno) + 1)
                titles = {}
                for number in numbers:
                    if SECTION_UNDERLINE_PATTERN.fullmatch(self.lines[number - 1]):
                        titles[number - 1] = self.lines[number - 2].strip()
                yield numbers, titles

    def _find_docstring_folds(self) -> Iterator[tuple[int, tuple[int, str]]]:
        """Yield the first line, and the last line and summary, of each docstring's sections."""
        for numbers, titles in self._iterate_docstrings():
            if titles:
                last_line = numbers[-2]  # the closing quotes stay visible
                yield min(titles), (last_line, html.escape(", ".join(titles.values())))

    def _join_prose_lines(self, html_lines: list[str]) -> set[int]:
        """Move each paragraph of a docstring onto its first line, so that a phone can reflow it.

        Return the numbers of the paragraphs' lines. Sections and examples keep their line breaks.
        """
        prose_lines = set()
        for numbers, titles in self._iterate_docstrings():
            first_line = None
            for number in numbers:
                text = self.lines[number - 1].strip()
                if number in titles or text.startswith(">>>"):
                    break
                is_flush = self._get_indentation(number) == self._get_indentation(numbers[0])
                if not is_flush or text in ("", '"""') or LIST_ITEM_PATTERN.match(text):
                    first_line = None
                    continue
                prose_lines.add(number)
                if first_line is None:
                    first_line = number
                else:
                    html_lines[first_line - 1] += f" {html_lines[number - 1]}"
                    html_lines[number - 1] = ""
        return prose_lines

    def _render_claim_link(self, role: re.Match[str]) -> str:
        """Replace a role such as ``:eq:`mw-eq-1``` by a link, if this build has its target."""
        label = role[1]
        claim = self.claim_index.claims.get(label)
        if claim is None:
            return role[0]
        return self._render_link(claim.page, label, self.claim_index.get_name(label))

    def _render_link(self, page: str, anchor: str, text: str) -> str:
        """Return a link whose content is plain text."""
        return self._render_anchor(page, anchor, html.escape(text))

    def _render_anchor(self, page: str, anchor: str, markup: str) -> str:
        """Return a link whose content is HTML."""
        url = self.app.builder.get_relative_uri(self.name, page)
        return f'<a href="{url}#{anchor}">{markup}</a>'
