"""Resolve the images of an instructor's page, and keep withheld content out of a site's assets."""

from __future__ import annotations

import os
import zipfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from condmean.book.editions.solution_markers import (
    EMBEDDED_MARKER_PATTERN,
    SOLUTION_COMMENT_PATTERN,
)
from condmean.book.editions.solution_removal import remove_solutions
from condmean.book.extension.sphinx_compat import get_asset_sources
from condmean.book.pages import (
    HIDING_TAGS,
    PAGE_SUFFIXES,
    WRONG_VARIANT_TAG,
    BookError,
    get_tags,
    parse_notebook,
    read_text,
)

MAX_MEMBER_BYTES = 10_000_000  # a larger member of an archive is data, and not a source file

logger = logging.getLogger(__name__)


def resolve_image_paths(app: Sphinx, doctree: nodes.document) -> None:
    """Make the relative image paths of a copied page refer to files beside its original."""
    original_path = app.config.condmean_original_paths.get(app.env.docname)
    if original_path is None:
        return
    copy_directory = Path(app.env.doc2path(app.env.docname)).parent
    for image in doctree.findall(nodes.image):
        uri = image["uri"]
        if not uri.startswith("/") and not urlsplit(uri).scheme:
            image_path = (Path(original_path).parent / unquote(uri)).resolve()
            image["uri"] = Path(os.path.relpath(image_path, copy_directory)).as_posix()


def reject_included_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """Report a marked solution that reached a withheld page through an included file."""
    if app.env.docname not in app.config.condmean_withheld:
        return
    for element in doctree.findall(nodes.TextElement):
        if match := EMBEDDED_MARKER_PATTERN.search(element.astext()):
            message = "%s is in an included file, and cannot be withheld. Move it into the page"
            logger.error(message, match[0], location=element)
            return


def reject_revealing_downloads(app: Sphinx, doctree: nodes.document) -> None:
    """Report a link that would publish a file with hidden cells or withheld solutions."""
    for link in doctree.findall(addnodes.download_reference):
        path = Path(app.env.relfn2path(link["reftarget"], app.env.docname)[1])
        validate_download(app.env, path, link["reftarget"], link)


def validate_download(env: BuildEnvironment, path: Path, url: str, link: nodes.Element) -> None:
    """Log an error at ``link`` if the page that is being read may not publish ``path``."""
    if path.is_file() and has_hidden_content(path, env.docname in env.config.condmean_withheld):
        message = "the download %s has hidden cells or solutions. Link to a copy without them"
        logger.error(message, url, location=link)


def has_hidden_content(path: Path, is_withheld: bool) -> bool:
    """Return whether a file holds anything that the build would not show on a page."""
    if path.suffix not in PAGE_SUFFIXES:
        text = path.read_text("utf-8", "replace")
        return is_withheld and _has_marker(path, text)
    try:
        cells = parse_notebook(read_text(path), path).cells
        public_cells = parse_notebook(remove_solutions(path), path).cells if is_withheld else cells
    except BookError:
        return is_withheld
    if [cell.source for cell in cells] != [cell.source for cell in public_cells]:
        return True
    return any(get_tags(cell) & {*HIDING_TAGS, WRONG_VARIANT_TAG} for cell in cells)


def _has_marker(path: Path, text: str) -> bool:
    """Return whether a file's text, or a member of an archive, has a marked solution."""
    if zipfile.is_zipfile(path):
        with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(path) as archive:
            members = [item for item in archive.infolist() if item.file_size < MAX_MEMBER_BYTES]
            text = "\n".join(archive.read(item).decode(errors="replace") for item in members)
    return bool(EMBEDDED_MARKER_PATTERN.search(text) or SOLUTION_COMMENT_PATTERN.search(text))


def remove_unused_assets(app: Sphinx, error: Exception | None) -> None:
    """Delete the images and downloads that no page uses, such as those of a withheld solution."""
    if error is not None:
        return
    used_paths = {Path(app.outdir, name) for name in get_asset_sources(app.env)}
    for directory_name in ("_images", "_downloads"):
        for path in Path(app.outdir, directory_name).rglob("*"):
            if path.is_file() and path not in used_paths:
                path.unlink()
