"""Extract the claims and the cells from a page's doctree."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docutils import nodes
from nbformat import NotebookNode
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx_exercise.nodes import is_exercise_node, solution_node

from condmean.book.extension import sphinx_compat
from condmean.book.extension.calls import ImportTracker
from condmean.book.extension.claim_index import (
    PROOF_KINDS,
    RESULT_KINDS,
    Cell,
    ChapterNumber,
    Claim,
    ClaimNamer,
)
from condmean.book.extension.traversal import iterate_ancestors

CHECK_BADGE_PATTERN = re.compile(r'class="[^"]*\bcm-check\b.*?class="cm-badge">(\w+)', re.DOTALL)


def record_claims_and_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Store a page's claims and cells in its metadata, which Sphinx persists and purges."""
    page = app.env.docname
    claims = list(_extract_claims(page, app.config.condmean_chapters[page], doctree))
    cells = list(_extract_cells(page, doctree))
    _pair_steps_with_next_cells(doctree, cells)
    app.env.metadata[page].update(claims=claims, cells=cells)


def parse_checked_labels(cell_metadata: NotebookNode) -> list[str]:
    """Return the labels in a cell's option ``checks``, which is a list or a string."""
    labels = cell_metadata.get("checks") or []
    if isinstance(labels, str):
        return labels.replace(",", " ").split()
    return list(labels)


def _extract_claims(
    page: str, chapter_number: ChapterNumber, doctree: nodes.document
) -> Iterator[Claim]:
    """Yield a page's claims in reading order, with the statements and equations named."""
    namer = ClaimNamer(chapter_number)
    last_result = None
    for node in doctree.findall(nodes.Element):
        if isinstance(node, nodes.math_block) and node.get("label"):
            label = node["label"]
            name = namer.assign_name(label, "equation")
            yield Claim(label, "equation", page, node.line, name, parent=_find_box_label(node))
        elif "claim" in node and node["kind"] in PROOF_KINDS:
            yield _extract_proof(page, node, last_result)
        elif "claim" in node:
            claim = _create_claim(page, node)
            claim.name = namer.assign_name(claim.label, claim.kind)
            claim.title = claim.title[1:-1]  # sphinx-proof adds parentheses
            if claim.kind in RESULT_KINDS:
                last_result = claim.label
            yield claim


def _create_claim(page: str, box: nodes.Element) -> Claim:
    """Create the unnamed claim of a box. Formulas in its title are put between dollar signs."""
    title = ""
    for text in box[0].findall(nodes.Text):
        is_formula = isinstance(text.parent, nodes.math)
        title += f"${text}$" if is_formula else text.replace("$", r"\$")
    return Claim(
        box["claim"], box["kind"], page, box.line, title=title.strip(), is_exempt=box["is_exempt"]
    )


def _extract_proof(page: str, box: nodes.Element, last_result: str | None) -> Claim:
    """Create the claim of a proof or step, which by default proves ``last_result``."""
    claim = _create_claim(page, box)
    if claim.kind == "proof" and not box["of"] and _is_in_solution(box):
        claim.parent = claim.label  # it proves only the exercise
    else:
        claim.parent = box["of"] or last_result
        claim.cited_labels = [reference["reftarget"] for reference in box.findall(pending_xref)]
    return claim


def _extract_cells(page: str, doctree: nodes.document) -> Iterator[Cell]:
    """Yield a page's code cells in reading order."""
    imports = ImportTracker()
    for number, node in enumerate(sphinx_compat.find_cell_nodes(doctree), start=1):
        metadata = sphinx_compat.get_cell_metadata(node)
        code_node = sphinx_compat.find_cell_input(node)
        output_html = "".join(raw.astext() for raw in node.findall(nodes.raw))
        badge = CHECK_BADGE_PATTERN.search(output_html)
        yield Cell(
            anchor=f"cell-{number}",
            page=page,
            line=node.line,
            tags=list(metadata.get("tags", [])),
            checked_labels=parse_checked_labels(metadata),
            library_names=imports.find_library_names(code_node.astext() if code_node else ""),
            implementations=dict(metadata.get("implementations", {})),
            check_kind=badge[1].lower() if badge else None,
            in_solution=_is_in_solution(node),
        )


def _pair_steps_with_next_cells(doctree: nodes.document, cells: list[Cell]) -> None:
    """Pair a step that no cell names with the next cell, unless a box or heading intervenes."""
    cells_by_node = dict(zip(sphinx_compat.find_cell_nodes(doctree), cells, strict=True))
    named_labels: set[str] = set()
    for cell in cells:
        if cell.role != "probe":
            named_labels.update(cell.checked_labels)
    unpaired_step = None
    for node in doctree.findall(nodes.Element):
        if "claim" in node or isinstance(node, nodes.section) or is_exercise_node(node):
            unpaired_step = None
        if node.get("kind") == "step":
            if not node["is_exempt"] and node["claim"] not in named_labels:
                unpaired_step = node["claim"]
        elif isinstance(node, nodes.container) and node in cells_by_node:
            cell = cells_by_node[node]
            if cell.role != "probe" and "marking" not in cell.tags:
                cell.paired_step = unpaired_step
                unpaired_step = None


def _find_box_label(node: nodes.Element) -> str | None:
    """Return the label of the innermost statement, proof or step that contains ``node``."""
    for ancestor in iterate_ancestors(node):
        if "claim" in ancestor:
            return str(ancestor["claim"])
    return None


def _is_in_solution(node: nodes.Element) -> bool:
    """Return whether ``node`` is part of an exercise's solution."""
    return any(isinstance(ancestor, solution_node) for ancestor in iterate_ancestors(node))
