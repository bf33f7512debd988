"""The library reference, which autodoc and napoleon generate from the docstrings.

The package that defines an object decides its page, and the module decides its section.
"""

from __future__ import annotations

import inspect
import pkgutil
import sys
from collections import defaultdict

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from condmean.book.extension.docstring_formulas import convert_docstring_formulas
from condmean.book.extension.public_api import (
    LIBRARY_PACKAGE,
    REEXPORTED_PACKAGES,
    PublicObject,
    find_source_location,
    list_public_objects,
)
from condmean.book.extension.source_links import create_source_link

DEFAULT_TOPIC = "other"
CAPITALIZED_WORDS = {"csv": "CSV", "markov": "Markov"}  # in names of modules


def configure_autodoc(app: Sphinx, config: Config) -> None:
    """Show signatures as a caller writes them; the docstrings give the types."""
    config.autodoc_typehints = "none"
    config.autodoc_preserve_defaults = True
    config.autodoc_member_order = "bysource"
    config.default_role = "literal"
    config.napoleon_google_docstring = False
    config.napoleon_use_ivar = True
    config.napoleon_use_param = False
    config.napoleon_use_rtype = False


def skip_class_member(
    app: Sphinx, owner_type: str, name: str, member: object, skip: bool, options: object
) -> bool:
    """Document only the methods and properties of a class; its docstring lists the attributes."""
    return skip or find_source_location(member) is None


def group_by_module(topic: str) -> dict[str, list[PublicObject]]:
    """Return the public objects of one page of the reference, by module and in source order."""
    groups = defaultdict(list)
    for public_object in list_public_objects():
        package = public_object.module.removeprefix(f"{LIBRARY_PACKAGE}.").partition(".")[0]
        object_topic = package if package in REEXPORTED_PACKAGES else DEFAULT_TOPIC
        if object_topic == topic:
            groups[public_object.module].append(public_object)
    for public_objects in groups.values():
        public_objects.sort(key=_get_line_number)
    return {module: groups[module] for module in sorted(groups, key=_get_module_sort_key)}


def _get_line_number(public_object: PublicObject) -> int:
    """Return the line on which a function or class is defined, and 0 for a constant."""
    value = public_object.value
    if inspect.isclass(value):
        return int(vars(value)["__firstlineno__"])
    if inspect.isfunction(value):
        return int(inspect.unwrap(value).__code__.co_firstlineno)
    return 0


def _get_module_sort_key(module: str) -> tuple[bool, list[str], str]:
    """Sort public modules before private ones, and a package's modules before its subpackages."""
    *packages, basename = module.split(".")
    return "._" in module, packages, basename


def _get_module_summary(module: str) -> str:
    """Return the first paragraph of a module's docstring, on one line."""
    docstring = inspect.getdoc(sys.modules[module]) or ""
    return " ".join(docstring.partition("\n\n")[0].split())


def _get_module_title(module: str) -> str:
    """Turn a name such as ``condmean.markov.countable.balance`` into "Countable: balance"."""
    parts = module.split(".")[1:]
    if len(parts) > 1 and parts[0] in (*REEXPORTED_PACKAGES, "_core"):
        parts = parts[1:]
    words = ": ".join(parts).replace("_", " ").split()
    title = " ".join(CAPITALIZED_WORDS.get(word, word) for word in words)
    return title[0].upper() + title[1:] if title else LIBRARY_PACKAGE


class TopicDirective(SphinxDirective):
    """A directive whose argument is "markov", "forecast" or "other"."""

    required_arguments = 1

    def get_modules(self) -> dict[str, list[PublicObject]]:
        """Return the public objects of the directive's topic, by module."""
        topics = (*REEXPORTED_PACKAGES, DEFAULT_TOPIC)
        if self.arguments[0] not in topics:
            raise self.error(f"the topic must be one of {topics}, got {self.arguments[0]!r}")
        modules = {}
        for module, public_objects in group_by_module(self.arguments[0]).items():
            unused_names = self.config.condmean_unused_names
            if used_objects := [item for item in public_objects if item.name not in unused_names]:
                modules[module] = used_objects
        return modules

    def parse_rst(self, text: str) -> list[nodes.Node]:
        """Parse reStructuredText, the markup of the docstrings, within a Markdown page."""
        return self.parse_text_to_nodes(f"~~~~~~{{eval-rst}}\n{text}\n~~~~~~")


class LibraryIndex(TopicDirective):
    """The names of one topic, grouped by module, each linked to its entry in the reference."""

    def run(self) -> list[nodes.Node]:
        definition_list = nodes.definition_list(classes=["cm-library-index"])
        for module, public_objects in self.get_modules().items():
            names = nodes.paragraph()
            for public_object in public_objects:
                if names.children:
                    names += nodes.Text(", ")
                text = nodes.literal("", public_object.name.removeprefix(f"{LIBRARY_PACKAGE}."))
                reference = addnodes.pending_xref(
                    "", text, refdomain="py", reftype="obj", reftarget=public_object.name
                )
                names += nodes.inline("", "", reference, ids=[public_object.name])
            term = nodes.term("", _get_module_title(module))
            definition = nodes.definition("", *self.parse_rst(_get_module_summary(module)), names)
            convert_docstring_formulas(definition)
            definition_list += nodes.definition_list_item("", term, definition)
        return [definition_list]


class LibraryReference(TopicDirective):
    """The entries of one topic, with a section for each module."""

    def run(self) -> list[nodes.Node]:
        sections: list[nodes.Node] = []
        for module, public_objects in self.get_modules().items():
            section = nodes.section(ids=[nodes.make_id(f"module-{module}")])
            section += nodes.title("", _get_module_title(module))
            entries = [_format_entry(public_object) for public_object in public_objects]
            section += self.parse_rst("\n\n".join([_get_module_summary(module), *entries]))
            for signature in section.findall(addnodes.desc_signature):
                self._link_to_source(signature)
            convert_docstring_formulas(section)
            sections.append(section)
        return sections

    def _link_to_source(self, signature: addnodes.desc_signature) -> None:
        """Link an entry to its source, and record the location for the links from cells."""
        name = f"{signature['module']}.{signature['fullname']}"
        location = find_source_location(pkgutil.resolve_name(name))
        self.env.metadata[self.env.docname].setdefault("source_locations", {})[name] = location
        if location:
            text = nodes.inline("", "Source", classes=["cm-source-link"])
            signature += addnodes.only("", create_source_link(text, name), expr="html")


def _format_entry(public_object: PublicObject) -> str:
    """Return the reStructuredText directive that documents an object."""
    name = public_object.name
    if find_source_location(public_object.value) is None:
        namespace, _, basename = name.rpartition(".")
        directive = f".. py:data:: {basename}\n   :module: {namespace}"
        value_type = type(public_object.value)
        if find_source_location(value_type):
            return f"{directive}\n\n   An instance of :class:`{value_type.__name__}`."
        return directive
    if not inspect.isclass(public_object.value):
        return f".. autofunction:: {name}"
    return f".. autoclass:: {name}\n   :members:"
