"""Give boxes and equations their names, and resolve the references to them."""

from __future__ import annotations

from collections.abc import Iterable

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

from condmean.book.extension import sphinx_compat
from condmean.book.extension.claim_index import PROOF_KINDS, Claim, ClaimIndex
from condmean.book.pages import matches_page_name

logger = logging.getLogger(__name__)

CLAIM_DOMAINS = ("prf", "math")
LABEL_DOMAINS = (*CLAIM_DOMAINS, "std", "doc", "", None)  # a Markdown link has no domain


def create_reference(label: str) -> pending_xref:
    """Create a reference whose text will be the name of the claim with this label."""
    return pending_xref("", nodes.inline(), refdomain="prf", reftype="ref", reftarget=label)


def create_reference_list(labels: Iterable[str]) -> list[nodes.Node]:
    """Create references separated by commas."""
    children: list[nodes.Node] = []
    for label in labels:
        if children:
            children.append(nodes.Text(", "))
        children.append(create_reference(label))
    return children


class ResolveClaims(SphinxPostTransform):
    """Names are assigned after all pages are read, since a proof may span several pages."""

    def run(self, **kwargs: object) -> None:
        self.index = ClaimIndex.from_environment(self.env, include_omitted=True)
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, nodes.math_block) and node.get("label"):
                node["number"] = self.index.get_name(node["label"]).strip("()")
                node["ids"].insert(0, node["label"])
            elif "claim" in node:
                self._complete_box(node, self.index.claims[node["claim"]])
        for reference in list(self.document.findall(pending_xref)):
            if reference.get("refdomain") in LABEL_DOMAINS:
                self._resolve_reference(reference)

    def _complete_box(self, box: nodes.Element, claim: Claim) -> None:
        """Put the claim's name before the title of its box, and end a proof with a square."""
        title = next(box.findall(nodes.title))
        prefix = nodes.inline("", claim.name, classes=["caption-number"])
        if claim.kind in PROOF_KINDS:
            is_step = claim.kind == "step"
            proof_parts = self.index.steps[claim.parent] if is_step else [claim.label]
            if claim.label == proof_parts[0]:
                prefix += nodes.Text("Proof")
                if box["of"]:
                    prefix += [nodes.Text(" of "), create_reference(box["of"])]
                if is_step:
                    prefix += nodes.Text(". ")
            if is_step:
                prefix += nodes.Text(self.index.get_step_letter(claim))
                title.insert(0, nodes.Text(" "))
            if claim.label == proof_parts[-1]:
                square = nodes.paragraph("", "", nodes.math("", r"\square"), classes=["cm-qed"])
                end_index = len(box) - 1 if claim.is_exempt else len(box)  # before "No check:"
                box.insert(end_index, square)
        title.insert(0, prefix)
        if "optional" in box["classes"]:
            title += [nodes.Text(" "), nodes.inline("", "(optional)", classes=["cm-optional"])]

    def _resolve_reference(self, reference: pending_xref) -> None:
        """Link to a claim, or leave text if the target is omitted. Sphinx resolves the rest."""
        label = reference["reftarget"]
        claim = self.index.claims.get(label)
        content: list[nodes.Node] = []
        if reference.get("refexplicit") or reference.get("reftype") == "term":
            content = list(reference[0].children)
        css_classes = [] if content else ["cm-numbered"]
        if not content:
            content = [nodes.Text(self.index.get_name(label))]

        if reference.get("reftype") == "term":
            claim = None  # terms and labels are separate namespaces
        if claim and claim.page in self.config.condmean_omitted:
            reference.replace_self(nodes.inline("", "", *_format_omitted_target(claim, content)))
        elif claim:
            page = reference.get("refdoc", self.env.docname)
            text = nodes.inline("", "", *content, classes=css_classes)
            reference.replace_self(make_refnode(self.app.builder, page, claim.page, label, text))
        elif self.config.condmean_preview and not self._is_target_built(label):
            logger.info("not found in this preview: %s", label)
            reference.replace_self(nodes.inline("", "", *content))
        elif reference.get("refdomain") in CLAIM_DOMAINS:
            message = "no statement, step or equation has the label %r"
            logger.warning(message, label, location=reference)
            reference.replace_self(content)

    def _is_target_built(self, target: str) -> bool:
        """Return whether ``target`` is a label, a glossary term or a page of this build."""
        if target.lower() in sphinx_compat.get_standard_targets(self.env):
            return True
        return any(matches_page_name(page, target.lstrip("./")) for page in self.env.found_docs)


def _format_omitted_target(claim: Claim, content: list[nodes.Node]) -> list[nodes.Node]:
    """Return the text of a reference to a claim whose page is omitted from this build."""
    text = "".join(node.astext() for node in content)
    if "%s" in text or "{number}" in text:
        number = claim.name.rpartition(" ")[2]
        return [nodes.Text(text.replace("%s", number).replace("{number}", number))]
    if claim.kind == "section" and text != claim.name:
        chapter = f"{claim.name}, " if claim.name else ""
        return [*content, nodes.Text(f" ({chapter}not in this copy)")]
    return content
