"""Typeset the formulas of the library reference, which docstrings write in plain Unicode."""

from __future__ import annotations

import re
import unicodedata
from itertools import groupby

from docutils import nodes
from docutils.utils.math.unichar2tex import uni2tex_table

# A subscript on one letter, a power, a character outside ASCII, or a call such as p(x, y).
FORMULA_PATTERN = re.compile(r"\b[A-Za-z]_(\w\b|\{)|\^|[^\x00-\x7f]|\b[A-Za-z]\*?\(")
CODE_PATTERN = re.compile(r"""["'$\\%#&~@]|^\{.*:|\w\.[a-z]""")
# In prose: one letter with a subscript, such as X_0 or X_{t+1}, or a power, such as 10^8.
SYMBOL_PATTERN = re.compile(r"(?<!\w)([^\W\d_]_(?:\{[^{}]*\}|[A-Za-z0-9]+\b)|(?:\d+|\[\w\])\^\w+)")
WORD_PATTERN = re.compile(r"[A-Za-z]{2,}\w*")
TOKEN_PATTERN = re.compile(rf"{WORD_PATTERN.pattern}|[_^][A-Za-z0-9]+|\.{{2,3}}|.\u0302?", re.ASCII)
PROSE_NODE_TYPES = (nodes.paragraph, nodes.inline)  # Sphinx wraps the text of a field in an inline
CLOSING_BRACKETS = {"(": ")", "{": "}"}
SCRIPT_OPERATORS = {"<sub>": "_", "<super>": "^"}  # by Unicode's decomposition tag
OPERATOR_NAMES = frozenset({"det", "exp", "log", "max", "min"})
REPLACEMENTS = {
    "{": r"\{",
    "}": r"\}",
    "|": r"|",
    "..": r"\ldots ",
    "...": r"\ldots ",
    "Σ": r"\sum ",
    "√": r"\surd ",
    "·": r"\cdot ",
    "log2": r"\log_2 ",
}


def convert_docstring_formulas(entry: nodes.Element) -> None:
    """Typeset the symbols in the prose of ``entry``, and its literals that are not code."""
    for text_node in list(entry.findall(nodes.Text)):
        if type(text_node.parent) in PROSE_NODE_TYPES:
            text_node.parent.replace(text_node, _split_symbols(text_node))
    for literal in list(entry.findall(nodes.literal)):
        text = " ".join(literal.astext().split())
        if FORMULA_PATTERN.search(text) and not CODE_PATTERN.search(text):
            latex = convert_to_latex(text)
            literal.parent.replace(literal, nodes.math(latex, latex))


def _split_symbols(text: nodes.Text) -> list[nodes.Node]:
    """Split prose into plain text and formulas."""
    parts: list[nodes.Node] = []
    for index, part in enumerate(SYMBOL_PATTERN.split(text.astext())):
        is_symbol = index % 2 == 1
        parts.append(nodes.math("", convert_to_latex(part)) if is_symbol else nodes.Text(part))
    return parts


def convert_to_latex(formula: str) -> str:
    """Translate a formula from plain Unicode.

    >>> convert_to_latex("P_x(V_A<V_B)"), convert_to_latex("2⁻ⁱ+2^(-k)")
    ('P_{x}(V_{A}<V_{B})', '2^{-i}+2^{-k}')
    """
    formula = _expand_script_characters(formula).replace(" | ", "\N{DIVIDES}")
    latex = ""
    position = 0
    while match := TOKEN_PATTERN.match(formula, position):
        token = match[0]
        position = match.end()
        if token in ("_", "^") and formula[position : position + 1] in CLOSING_BRACKETS:
            end = _find_closing_bracket(formula, position)
            latex += f"{token}{{{convert_to_latex(formula[position + 1 : end])}}}"
            position = end + 1
        else:
            latex += _convert_token(token)
    return latex


def _convert_token(token: str) -> str:
    """Translate a word, a subscript or superscript without brackets, or one character."""
    if token in REPLACEMENTS:
        return REPLACEMENTS[token]
    if token in OPERATOR_NAMES:
        return f"\\{token} "
    if token[0] in "_^":
        return f"{token[0]}{{{convert_to_latex(token[1:])}}}"
    if WORD_PATTERN.fullmatch(token):
        name = token.replace("_", r"\_")
        return rf"\operatorname{{{name}}}"
    if token.endswith("\N{COMBINING CIRCUMFLEX ACCENT}"):
        return rf"\hat{{{_convert_token(token[0])}}}"
    return token if token.isascii() else uni2tex_table.get(ord(token), token)


def _expand_script_characters(formula: str) -> str:
    """Rewrite each run of subscript or superscript characters, such as ⁻¹, as ``^{-1}``."""

    def get_operator(character: str) -> str | None:
        return SCRIPT_OPERATORS.get(unicodedata.decomposition(character).partition(" ")[0])

    expanded = ""
    for operator, characters in groupby(formula, get_operator):
        text = "".join(characters)
        if operator:
            script = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
            text = f"{operator}{{{script}}}"
        expanded += text
    return expanded


def _find_closing_bracket(formula: str, start: int) -> int:
    """Return the index of the bracket that closes the one at ``start``, or the formula's length."""
    opening = formula[start]
    depth = 0
    for index in range(start, len(formula)):
        if formula[index] == opening:
            depth += 1
        elif formula[index] == CLOSING_BRACKETS[opening]:
            depth -= 1
        if depth == 0:
            return index
    return len(formula)
