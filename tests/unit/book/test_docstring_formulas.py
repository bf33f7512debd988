"""The formulas of docstrings are typeset, and their code is not."""

import pytest
from docutils import nodes

from condmean.book.extension.docstring_formulas import convert_docstring_formulas


def convert_literal(text):
    paragraph = nodes.paragraph("", "", nodes.literal("", text))
    convert_docstring_formulas(paragraph)
    return paragraph[0]


def test_symbols_in_prose_are_typeset():
    paragraph = nodes.paragraph("", "From X_0 to λ_{n-1}, at most 10^8, with up_to.")
    convert_docstring_formulas(paragraph)
    formulas = [node.astext() for node in paragraph.findall(nodes.math)]
    assert formulas == ["X_{0}", r"\lambda _{n-1}", "10^{8}"]
    assert paragraph.astext().endswith(", with up_to.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P_x(V_A < V_B)", "P_{x}(V_{A} < V_{B})"),
        ("X_{λ_{n-1}}", r"X_{\lambda _{n-1}}"),
        ("T_y^k", "T_{y}^{k}"),
        ("2^(-exponent(i))", r"2^{-\operatorname{exponent}(i)}"),
        ("2⁻ᵏ⁻¹ xₙ₋₁", "2^{-k-1} x_{n-1}"),
        ("p̂(x, y)", r"\hat{p}(x, y)"),
        ("min{n ≥ 0}", r"\min \{n \geq  0\}"),
        ("P(A | B)", r"P(A\mid B)"),
        ("2^(unclosed", r"2^{\operatorname{unclosed}}"),
    ],
)
def test_formula_is_typeset(text, expected):
    node = convert_literal(text)
    assert isinstance(node, nodes.math)
    assert node.astext() == expected


@pytest.mark.parametrize(
    "text",
    ["m.to_pandas()", "conditional_mean(past)", "p @ p", '"é"', "{outcome: E(f | given)}", "x_max"],
)
def test_code_stays_literal(text):
    assert isinstance(convert_literal(text), nodes.literal)
