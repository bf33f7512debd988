"""Print by name each character of a course that the PDF's fonts lack, such as an emoji."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
lazy from matplotlib import font_manager

from condmean.book.extension.lint import format_advice

logger = logging.getLogger(__name__)

NON_ASCII_PATTERN = re.compile(r"[^\0-\x7f]")


def replace_missing_characters(env: BuildEnvironment, page: str, root: nodes.Node) -> None:
    """Replace the characters under ``root``, and list them in advice on the file of ``page``."""
    _print_advice(env, page, root.astext())
    for text in list(root.findall(nodes.Text)):
        if not text.isascii():
            if isinstance(text.parent, nodes.literal_block):
                text.parent.rawsource = convert_to_printable(text.parent.rawsource)
            text.parent.replace(text, nodes.Text(convert_to_printable(text)))


def replace_on_title_page(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Replace the characters in a course's title and byline, which its front page repeats."""
    if app.builder.format == "latex" and app.config.condmean_course_path:
        [(root_page, file_name, title, author, theme)] = app.config.latex_documents
        texts = map(convert_to_printable, (title, author))
        app.config.latex_documents = [(root_page, file_name, *texts, theme)]


def replace_in_generated_pages(app: Sphinx, doctree: nodes.document, root_page: str) -> None:
    """Replace the characters in a course's front page, assignments, index and list of results."""
    if app.builder.format == "latex" and app.config.condmean_course_path:
        replace_missing_characters(app.env, root_page, doctree)


def convert_to_printable(text: str) -> str:
    """Return ``text`` with a name in brackets for each character that the fonts lack.

    >>> convert_to_printable("π 🎲 雨")
    'π [game die] [U+96E8]'
    """
    return NON_ASCII_PATTERN.sub(lambda match: _convert_character(match[0]), text)


@cache
def _convert_character(character: str) -> str:
    """Return ``character``, its name, or "" for an invisible modifier of an emoji."""
    if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    fallback_font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    if fallback_font.get_char_index(ord(character)):
        return character
    code = f"{ord(character):04X}"
    name = unicodedata.name(character, code)
    return f"[U+{code}]" if name.endswith(code) else f"[{name.lower()}]"


def _print_advice(env: BuildEnvironment, page: str, text: str) -> None:
    """Name the characters of ``text`` that are printed by name, if there are any."""
    characters = sorted(set(NON_ASCII_PATTERN.findall(text)))
    missing = [item for item in characters if _convert_character(item) not in ("", item)]
    if missing:
        message = f"the PDF's fonts lack {' '.join(missing)}, so it prints their names"
        logger.info("%s", format_advice(env, page, None, message))
