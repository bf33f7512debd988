"""Walk upwards in a doctree, for which Docutils has no method."""

from __future__ import annotations

from collections.abc import Iterator

from docutils import nodes


def iterate_ancestors(node: nodes.Element) -> Iterator[nodes.Element]:
    """Yield ``node``, its parent, and so on up to the root."""
    while node is not None:
        yield node
        node = node.parent
