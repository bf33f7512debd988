"""Make an incremental build give the same pages and the same warnings as a fresh build."""

from __future__ import annotations

import json
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from condmean.book.extension import sphinx_compat
from condmean.book.extension.claim_index import ClaimIndex

EVERY_PAGE = ""  # a pseudo-label that all pages use, for such values as the titles in the menu
UNFINISHED_MARKER = "unfinished"
LATE_STYLE_SHEET_PATTERNS = ("mystnb.*.css", "proof.css", "exercise.css")

_failed_pages: set[str] = set()  # those that the previous build processed, if it had errors
_processed_pages: set[str] = set()


def mark_build_started(app: Sphinx, config: Config) -> None:
    """Discard the state of an interrupted build, and note the pages of one that had errors."""
    marker = Path(app.doctreedir, UNFINISHED_MARKER)
    _failed_pages.clear()
    _processed_pages.clear()
    if marker.exists():
        try:
            _failed_pages.update(json.loads(marker.read_bytes()))
        except ValueError:  # it is empty
            sphinx_compat.discard_environment(app)
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.write_bytes(b"")


def remove_late_style_sheets(app: Sphinx) -> None:
    """Delete the files that extensions copy last, or only a rebuild would see and hash them."""
    for pattern in LATE_STYLE_SHEET_PATTERNS:
        for path in Path(app.outdir, "_static").glob(pattern):
            path.unlink()


def find_failed_pages(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    """Return the pages that a failed build processed, whose warnings Sphinx would not repeat."""
    return sorted(_failed_pages & env.found_docs)


def record_written_page(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Note that this build writes ``page``. It writes every page that it has read."""
    _processed_pages.add(page)


def mark_build_finished(app: Sphinx, error: Exception | None) -> None:
    """Remove the marker of :func:`mark_build_started`, or list in it the pages to check again."""
    marker = Path(app.doctreedir, UNFINISHED_MARKER)
    if error is None and sphinx_compat.get_warning_count(app) == 0:
        marker.unlink()
    elif error is None and app.builder.format == "html" and _processed_pages:
        marker.write_text(json.dumps(sorted(_processed_pages)))


def record_used_labels(app: Sphinx, doctree: nodes.document) -> None:
    """Store the labels whose targets affect this page's HTML."""
    metadata = app.env.metadata[app.env.docname]
    labels = {EVERY_PAGE}
    for reference in doctree.findall(pending_xref):
        labels.add(reference["reftarget"])
    for claim in metadata["claims"]:
        labels.add(claim.label)
        labels.add(claim.parent or claim.label)
    metadata["labels"] = {label.lower() for label in labels}


def release_doctree(app: Sphinx, doctree: nodes.document) -> None:
    """Keep the page's doctree out of the environment, which every build loads and saves."""
    sphinx_compat.trim_exercise_registry(app.env, app.env.docname)


def find_stale_pages(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Return the pages that use a label whose target has changed since the previous build."""
    targets = _describe_targets(env)
    previous_targets = vars(env).get("condmean_targets", set())
    vars(env)["condmean_targets"] = targets
    changed_labels = {label.lower() for label, _ in targets ^ previous_targets}
    return [page for page in env.found_docs if changed_labels & env.metadata[page]["labels"]]


def find_stale_maps(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Return the pages with a map, if a claim or its cells changed in more than line numbers."""
    index = ClaimIndex.from_environment(env)
    claims = [replace(claim, line=None) for claim in index.entries]
    cells = [replace(cell, line=None) for cell in index.cells if cell.labels]
    if vars(env).get("condmean_map_inputs") == (claims, cells):
        return []
    vars(env)["condmean_map_inputs"] = (claims, cells)
    return [page for page, metadata in env.metadata.items() if "has_map" in metadata]


def _describe_targets(env: BuildEnvironment) -> set[tuple[str, Hashable]]:
    """Return (label, value) pairs for everything that a reference to each label displays."""
    index = ClaimIndex.from_environment(env, include_omitted=True)
    targets: set[tuple[str, Hashable]] = set(sphinx_compat.get_standard_targets(env).items())
    for label, claim in index.claims.items():
        targets.add((label, (index.get_name(label), claim.page)))
    for steps in index.steps.values():
        targets.add((steps[-1], "last step"))
    for page in env.found_docs:
        targets.update(sphinx_compat.get_element_numbers(env, page).items())
        targets.add((EVERY_PAGE, (page, sphinx_compat.get_page_title(env, page))))
        for name in env.metadata[page].get("source_locations", ()):
            targets.add((EVERY_PAGE, name))
    return targets
