"""Make Markdown that was written for Jupyter mean the same to MyST, keeping its line numbers.

MyST's options do most of this. None of them tells a price from a formula, reads ``\\(...\\)``, or
finds a displayed formula inside a paragraph before its lines are parsed as Markdown.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from docutils import nodes
from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin
from sphinx.util.docutils import SphinxRole

from condmean.book.pages import normalize_newlines

MYST_EXTENSIONS = {"amsmath", "html_image", "linkify", "strikethrough", "tasklist"}
MYST_OPTIONS = {"heading_anchors": 6, "linkify_fuzzy_links": False, "fence_as_directive": ["math"]}
FORMULA_ROLE_NAME = "encoded-formula"
MARKDOWN_DIRECTIVE_PATTERN = re.compile(r"\s*\{(?!code|math|raw|eval-rst|literalinclude)")
AMSMATH_START_PATTERN = re.compile(r"\\begin\{(align|alignat|equation|gather|multline)\*?\}")
TOKEN_PATTERN = re.compile(
    r"""
      (?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n))+?(?<!`)(?P=ticks)(?!`)  # inline code
    | <!--.*?--> | </?[a-zA-Z][\w-]*(?:\s+[\w-]+=(?:"[^"]*"|'[^']*'))+\s*/?>  # a comment or a tag
    | \]\([^()\s]*\) | https?://[^\s$]*                                    # a link's destination
    | \$\$(?P<display>.+?)\$\$
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\})
    | (?P<definition>\\(?:(?:re)?newcommand|DeclareMathOperator)\b[^\n]*\})
    | (?P<reference>\\(?:eq)?ref\{[^{}\n]*\})
    | (?P<slashes>\\\\?)\((?P<parenthesized>(?:[^\n]|\n(?!\s*\n))+?)(?P=slashes)\)
    | (?P<brackets>\\\\?)\[(?P<bracketed>(?:[^\n]|\n(?!\s*\n))+?)(?P=brackets)\]
    | (?P<escaped_dollar>\\\\\$)(?=\d) | \\.
    | \$(?P<inline>(?:\\.|[^$\\`\n]|\n(?!\s*\n))+)\$
    | (?P<unpaired_dollar>\$)(?=[ ]?\d)  # it could pair with a formula that we rewrite
    """,
    re.VERBOSE | re.DOTALL,
)
INLINE_GROUPS = ("inline", "parenthesized", "definition", "reference")
TEX_SYNTAX_PATTERN = re.compile(r"[\\^_{}=<>+]")

block_parser = MarkdownIt().use(colon_fence_plugin).disable("inline")


class Span(NamedTuple):
    """A formula, or a dollar sign that is text."""

    kind: Literal["inline", "display", "dollar"]
    start: int
    end: int
    tex: str = ""


class FormulaRole(SphinxRole):
    """A formula in hexadecimal, which Markdown cannot mistake for a list or a table's column."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        """Return the formula's node."""
        kind, _, tex = bytes.fromhex(self.text).decode().partition(" ")
        node = create_formula(tex.strip(), is_display=kind == "display")
        self.set_source_info(node)
        return [node], []


def create_formula(tex: str, is_display: bool) -> nodes.Element:
    """Return the node of a formula."""
    if is_display:
        return nodes.math_block(tex, tex, nowrap=False, number=None)
    return nodes.math(tex, tex)


def find_spans(text: str, verbatim_ranges: list[range]) -> Iterator[Span]:
    """Yield the formulas and the literal dollar signs of ``text``, outside ``verbatim_ranges``."""
    position = 0
    while match := TOKEN_PATTERN.search(text, position):
        start, position = match.span()
        if verbatim := next((item for item in verbatim_ranges if start in item), None):
            position = verbatim.stop
        elif match["inline"] and _is_price(match):
            position = start + 1
            yield Span("dollar", start, position)
        elif match["escaped_dollar"] or match["unpaired_dollar"]:
            yield Span("dollar", start, position)
        elif tex := match["display"] or match["environment"]:
            yield Span("display", start, position, tex)
        elif tex := match["bracketed"]:
            if TEX_SYNTAX_PATTERN.search(tex) or tex[0].isspace():  # not as in "see \[1\]"
                yield Span("display", start, position, tex)
        elif tex := next(filter(None, match.group(*INLINE_GROUPS)), None):
            yield Span("inline", start, position, tex)


def _is_price(match: re.Match[str]) -> bool:
    """Return whether the first of two dollar signs is a currency symbol, and not a delimiter."""
    content = match["inline"]
    before = match.string[max(0, match.start() - 1) : match.start()]
    after = match.string[match.end() :]
    is_prose = not TEX_SYNTAX_PATTERN.search(content)
    if before.isdigit() and re.match(r"[\s.,;:)]", content) and is_prose:  # 5$ or 10$
        return True
    starts_with_amount = bool(re.match(r" ?[-−.]?\d", content))
    if starts_with_amount and is_prose and re.match(r"\d", after):  # $5-$10
        return True
    if starts_with_amount and re.search(r"\s[a-z]{2,}\s", content) and re.match(r" \d", after):
        return is_prose  # $ 5 or $ 10
    # The second sign follows a space and precedes a word, so it opens a formula or a price.
    is_second_opening = re.search(r"[\s(][*_]*\Z", content) and re.match(r"[^\s.,;:!?)*|]", after)
    return bool(is_second_opening) and not content[0].isspace() and (starts_with_amount or is_prose)


def normalize_markdown(text: str) -> str:
    """Escape the prices in ``text``, and write its formulas as MyST reads them.

    >>> print(normalize_markdown(r"Bet $5 or $10 with probability \\(p\\)."))
    Bet \\$5 or \\$10 with probability $p$.
    """
    text = normalize_newlines(text)
    line_offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    verbatim_ranges = [
        range(line_offsets[lines.start], line_offsets[lines.stop])
        for lines in _find_verbatim_lines(text, line_offset=0)
    ]
    parts = []
    position = 0
    for span in find_spans(text, verbatim_ranges):
        parts += [text[position : span.start], _format_span(span, text)]
        position = span.end
    return "".join(parts) + text[position:]


def _find_verbatim_lines(text: str, line_offset: int) -> Iterator[range]:
    """Yield the lines of code and of HTML blocks, and those of the fences of directives."""
    for token in block_parser.parse(text):
        if token.map is None:
            continue
        lines = range(line_offset + token.map[0], line_offset + token.map[1])
        is_fence = token.type in ("fence", "colon_fence")
        if is_fence and MARKDOWN_DIRECTIVE_PATTERN.match(token.info):
            if token.type == "fence":  # or its backticks would be taken for inline code
                yield from (lines[:1], lines[-1:])
            yield from _find_verbatim_lines(token.content, lines.start + 1)
        elif is_fence or token.type in ("code_block", "html_block"):
            yield lines


def _format_span(span: Span, text: str) -> str:
    """Return the MyST for one span of ``text``."""
    if span.kind == "dollar":
        return r"\$"
    source = text[span.start : span.end]
    if span.kind == "inline" and not re.search(r"[|\n$]", span.tex):
        return source if source.startswith("$") else f"${span.tex}$"
    if span.kind == "display" and _is_block(span, text):
        if source.startswith("$$"):
            return source
        if AMSMATH_START_PATTERN.match(source) and "\n\n" not in source:
            return remove_equation_numbers(source)
    tex = span.tex
    if text.startswith("|", text.rfind("\n", 0, span.start) + 1):  # a table escapes its bars
        tex = tex.replace(r"\|", "|")
    if re.match(r"\s*>", text[text.rfind("\n", 0, span.start) + 1 :]):
        tex = re.sub(r"\n[ \t]*(> ?)+", "\n", tex)  # the markers of a block quote
    padding = "\n20" * source.count("\n")  # one space for each line
    return f"{{{FORMULA_ROLE_NAME}}}`{f'{span.kind} {tex}'.encode().hex()}{padding}`"


def _is_block(span: Span, text: str) -> bool:
    """Return whether a displayed formula has lines of its own, and continues no paragraph."""
    before = text[: span.start]
    after = text[span.end :]
    if re.match(r"[ \t]*\([^()\s]+\)[ \t]*(\n|\Z)", after) and re.search(
        r"(\A|\n)[ \t>]*\Z", before
    ):
        return True  # it has a label
    starts_block = re.search(r"(\A|\n[ \t]*\n)\s*?[ ]{0,3}\Z", before[-200:])
    return bool(starts_block and re.match(r"[ \t]*(\n|\Z)", after))


def remove_equation_numbers(tex: str) -> str:
    """Select the starred form of each environment, since Jupyter numbers no equation."""
    names = "align|alignat|eqnarray|equation|flalign|gather|multline"
    return re.sub(rf"\\(begin|end)\{{({names})\}}", r"\\\1{\2*}", tex)
