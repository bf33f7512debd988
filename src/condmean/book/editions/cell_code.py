"""Parse the Python in a cell of an instructor's page, which may use IPython's syntax."""

from __future__ import annotations

import ast
import re

TIMING_MAGIC_PATTERN = re.compile(r"(?m)^(\s*)%(?:time|timeit|prun)(?: +-\w+(?: *\d+)?)* +")
ESCAPE_PATTERN = re.compile(r"(?m)^(\s*(?:[\w, ]+= *)?)(?:[!?]|%+[a-zA-Z]).*|^(\s*)[\w.]+\?+$")


def remove_magics(code: str) -> str:
    """Return the Python in a cell that may have IPython's magics and shell escapes.

    >>> remove_magics("%time x = 1\\nfiles = !ls")
    'x = 1\\nfiles = None'
    """
    try:
        ast.parse(code)
    except SyntaxError, ValueError:
        return ESCAPE_PATTERN.sub(r"\1\2None", TIMING_MAGIC_PATTERN.sub(r"\1", code))
    return code


def parse_code(code: str) -> ast.Module:
    """Parse the Python in a cell. A cell in another language gives an empty module."""
    try:
        return ast.parse(remove_magics(code))
    except SyntaxError, ValueError:
        return ast.parse("")


def find_strings(tree: ast.AST) -> set[str]:
    """Return the string literals under ``tree``."""
    constants = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    return {value for value in constants if isinstance(value, str)}
