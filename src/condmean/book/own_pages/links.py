"""Resolve the links of an instructor's page: to headings, to other pages and to handouts."""

from __future__ import annotations

import html
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import docname_join, logging
from sphinx.util.nodes import make_refnode

from condmean.book.editions.assets import validate_download
from condmean.book.extension import sphinx_compat
from condmean.book.extension.lint import format_advice
from condmean.book.extension.outputs import record_dependency

logger = logging.getLogger(__name__)

URL_ATTRIBUTE_PATTERN = re.compile(
    r"""(?i)(<[a-z][^<>]*?\s(?:src|href|data)\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))"""
)
HTML_ID_PATTERN = re.compile(r"""(?i)\s(?:id|name)\s*=\s*["']?([^\s"'>]+)""")
ANCHORS_KEY = "anchors"  # in env.metadata[page]: the id of each heading, by its simplified text


def resolve_file_links(app: Sphinx, doctree: nodes.document) -> None:
    """Point each link to a file beside the original page at that file, or at its page."""
    page = app.env.docname
    if page not in app.config.condmean_original_paths:
        return
    app.env.metadata[page][ANCHORS_KEY] = _collect_anchors(doctree)
    for link in list(doctree.findall(addnodes.download_reference)):
        if path := _find_file(app.env, link["reftarget"]):
            link["reftarget"] = _get_staged_path(app.env, path)
    for reference in list(doctree.findall(addnodes.pending_xref)):
        if reference["reftype"] == "myst" and reference["refdomain"] is None:
            _resolve_link(app.env, reference)
    for raw in doctree.findall(nodes.raw):
        if raw["format"] == "html":
            _publish_linked_files(app.env, raw)


def _simplify_anchor(text: str) -> str:
    """Return what the anchors of one heading have in common in Jupyter, GitHub and Sphinx."""
    return re.sub(r"[\W_]+", "", unquote(text).lower())


def _collect_anchors(doctree: nodes.document) -> dict[str, str]:
    """Return the ids of the page's headings and HTML elements, by simplified anchor."""
    anchors: dict[str, str] = {}
    for section in doctree.findall(nodes.section):
        if section["ids"] and section.children:
            anchors.setdefault(_simplify_anchor(section[0].astext()), section["ids"][0])
    for raw in doctree.findall(nodes.raw):
        for element_id in HTML_ID_PATTERN.findall(raw.astext()):
            anchors.setdefault(_simplify_anchor(element_id), element_id)
    return anchors


def _find_file(env: BuildEnvironment, target: str) -> Path | None:
    """Return the file that a relative link of the current page names, if it exists."""
    if not target or target.startswith("/") or urlsplit(target).scheme:
        return None
    directory = Path(env.config.condmean_original_paths[env.docname]).parent
    for name in (target, unquote(urlsplit(target).path)):
        if os.path.isfile(directory / name):
            return (directory / name).resolve()
    return None


def _find_page(env: BuildEnvironment, path: Path) -> str | None:
    """Return the name of the page that is built from the file ``path``."""
    for page, original_path in env.config.condmean_original_paths.items():
        if Path(original_path).resolve() == path:
            return str(page)
    return None


def _get_staged_path(env: BuildEnvironment, path: Path) -> str:
    """Return the path of a file from the copy of the current page that Sphinx reads."""
    return Path(os.path.relpath(path, Path(env.doc2path(env.docname)).parent)).as_posix()


def _resolve_link(env: BuildEnvironment, reference: addnodes.pending_xref) -> None:
    """Turn a Markdown link to a file into a download, or into a link to that file's page."""
    target, _, anchor = reference["reftarget"].partition("#")
    path = _find_file(env, target)
    if path is None:
        if re.search(r"\.\w{1,5}$", target) and not target.startswith("/"):
            directory = Path(env.config.condmean_original_paths[env.docname]).parent
            record_dependency(env, directory / target)  # the link works once the file exists
        return
    if page := _find_page(env, path):
        reference.attributes.update(refdomain="doc", reftarget=page, reftargetid=anchor or None)
        return
    content = reference.children if reference.astext() else [nodes.Text(path.name)]
    link = addnodes.download_reference("", "", *content, reftarget=_get_staged_path(env, path))
    link.source = reference.source
    link.line = reference.line
    reference.replace_self(link)


def _publish_linked_files(env: BuildEnvironment, raw: nodes.raw) -> None:
    """Publish the local files that the tags in ``raw`` refer to, and correct their URLs."""
    root_url = "../" * env.docname.count("/")

    def replace_url(match: re.Match[str]) -> str:
        url = html.unescape(match[2] or match[3] or match[4] or "")
        path = _find_file(env, url)
        if path is None:
            return match[0]
        if page := _find_page(env, path):
            return f'{match[1]}"{root_url}{quote(page)}.html"'
        validate_download(env, path, url, raw)
        site_path = sphinx_compat.add_download(env, _get_staged_path(env, path))
        raw["linked_files"] = raw.get("linked_files", {}) | {root_url + quote(site_path): str(path)}
        return f'{match[1]}"{root_url}{quote(site_path)}"'

    raw[:] = [nodes.Text(URL_ATTRIBUTE_PATTERN.sub(replace_url, raw.astext()))]


class ResolveHeadingLinks(SphinxPostTransform):
    """Resolve links in the spelling of Jupyter's anchors. A broken link becomes text."""

    def run(self, **kwargs: object) -> None:
        for reference in list(self.document.findall(addnodes.pending_xref)):
            page = reference.get("refdoc")
            if reference["reftype"] == "myst" and page in self.config.condmean_original_paths:
                self._resolve_reference(reference, page)

    def _resolve_reference(self, reference: addnodes.pending_xref, page: str) -> None:
        """Replace ``reference``, unless MyST can resolve it."""
        target = reference["reftarget"]
        target_page = page
        anchor = target
        if reference["refdomain"] == "doc":
            target_page = target
            anchor = reference.get("reftargetid")
            if target_page in self.env.found_docs and not anchor:
                return
        elif self._is_known_target(target, page):
            return
        anchors = self.env.metadata.get(target_page, {}).get(ANCHORS_KEY, {})
        content: list[nodes.Node] = reference.children
        if not reference.astext():
            content = [nodes.Text(anchor or target)]
        element_id = anchors.get(_simplify_anchor(anchor or ""))
        if element_id and self.app.builder.format == "html":
            reference.replace_self(
                make_refnode(self.app.builder, page, target_page, element_id, content)
            )
            return
        if not element_id and self.app.builder.format == "html":
            message = f"the link to {anchor or target!r} leads nowhere, so it is shown as text"
            logger.info("%s", format_advice(self.env, page, reference.line, message))
        reference.replace_self(nodes.inline("", "", *content))

    def _is_known_target(self, target: str, page: str) -> bool:
        """Return whether ``target`` is a label, or the name of a page as seen from ``page``."""
        if target.lower() in sphinx_compat.get_standard_targets(self.env):
            return True
        return docname_join(page, target) in self.env.found_docs
