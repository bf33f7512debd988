"""Removing solutions, however they are marked. SECRET stands for what must go."""

import json

import pytest

from condmean.book.editions.solution_removal import remove_solutions
from condmean.book.pages import BookError, get_tags, parse_notebook


def create_cell(source, cell_type="code", **metadata):
    cell = {"cell_type": cell_type, "source": source, "metadata": metadata}
    if cell_type == "code":
        cell |= {"outputs": [], "execution_count": None}
    return cell


def format_as_ipynb(cells, **metadata):
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def format_as_markdown(cells):
    parts = ["---\nfile_format: mystnb\n---"]
    for cell in cells:
        metadata = json.dumps(cell["metadata"])
        if cell["cell_type"] == "markdown":
            parts.append(f"+++ {metadata}\n{cell['source']}")
        else:
            directive = f"{cell['cell_type']}-cell"
            parts.append(f"```{{{directive}}}\n---\n{metadata}\n---\n{cell['source']}\n```")
    return "\n\n".join(parts)


@pytest.fixture(params=[".ipynb", ".md"])
def withhold(request, tmp_path):
    """Write cells as a page, and return its non-empty cells after the removal."""

    def remove(*cells):
        path = tmp_path / f"page{request.param}"
        format_page = format_as_ipynb if path.suffix == ".ipynb" else format_as_markdown
        path.write_text(format_page(cells), "utf-8")
        text = remove_solutions(path)
        assert "SECRET" not in text
        return [cell for cell in parse_notebook(text, path).cells if cell.source]

    return remove


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A\n\n```{solution} x\nSECRET\n```\nB", "A B"),
        ("- A\n\n  :::{solution} x\n  SECRET\n  :::\nB", "- A B"),
        ("::::{note}\n:::{solution} x\nSECRET\n:::\n::::", "::::{note} ::::"),
        ("A\r\n:::{solution-start} x\r\n:::\r\nSECRET\r\n:::{solution-end}\r\n:::\r\nB", "A B"),
        ("A\n:::{solution} x\n```{code-cell}\nSECRET\n```\n:::\nB", "A B"),
        ("```md\n:::{solution-start} x\n```", "```md :::{solution-start} x ```"),
        ("A\n:::{admonition} Solution to 2\n:class: dropdown\nSECRET\n:::", "A"),
        ("A\n:::{note}\n---\nclass: solution\n---\nSECRET\n:::", "A"),
        ("A\n:::{note}\n:class: dropdown solution\nSECRET\n:::", "A"),
        (
            ":::{dropdown} Solution of the system\nB\n:::",
            ":::{dropdown} Solution of the system B :::",
        ),
    ],
)
def test_solution_directive_is_removed(tmp_path, text, expected):
    path = tmp_path / "page.md"
    path.write_bytes(text.encode())
    result = remove_solutions(path)
    assert result.split() == expected.split()
    assert result.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("### BEGIN SOLUTION", "### END SOLUTION"),
        ("#BEGIN SOLUTION", "#END SOLUTION"),
        ("# BEGIN SOLUTION NO PROMPT", "# END SOLUTION"),
        ("### begin solution ###", "### End Solution\r"),
        ("# BEGIN_SOLUTION", "# END_SOLUTION"),
        ("### BEGIN\u00a0 SOLUTION", "### END OF SOLUTION"),
        ("# SOLUTION START", "# SOLUTION END"),
        ("y = 'SECRET'  ### BEGIN SOLUTION", "y = 'SECRET'  ### END SOLUTION"),
    ],
)
def test_marked_solution_becomes_an_indented_stub(withhold, begin, end):
    [cell] = withhold(create_cell(f"def f():\n    {begin}\n    return 'SECRET'\n    {end}\nx = 1"))
    assert cell.source == "def f():\n    # YOUR CODE HERE\n    raise NotImplementedError()\nx = 1"


@pytest.mark.parametrize(
    ("cell_type", "source", "expected"),
    [
        ("code", "A\n### BEGIN HIDDEN TESTS\nSECRET\n### END HIDDEN TESTS", "A"),
        ("code", "A\n# begin hidden test\nSECRET\n# end hidden test", "A"),
        ("code", "x = 'SECRET'  # SOLUTION", "# YOUR CODE HERE\nraise NotImplementedError()"),
        ("markdown", "A\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===", "A"),
        ("markdown", "<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->", "YOUR ANSWER HERE"),
        ("markdown", "A<details>\n<summary><b>Solution</b></summary>\nSECRET</details>", "A"),
        (
            "markdown",
            "## Solution\nWe begin solutions here.",
            "## Solution\nWe begin solutions here.",
        ),
    ],
)
def test_other_marked_text_is_removed(withhold, cell_type, source, expected):
    [cell] = withhold(create_cell(source, cell_type))
    assert cell.source == expected


@pytest.mark.parametrize("cell_type", ["code", "markdown", "raw"])
def test_tagged_cell_is_removed(withhold, cell_type):
    tags = ["solution", "Solutions", "exercise_solution", "hidden-tests", "instructor-only"]
    cells = [create_cell("SECRET", cell_type, tags=[tag]) for tag in tags]
    cells += [create_cell("SECRET", cell_type, solution2="hidden")]
    cells += [
        create_cell(tag, cell_type, tags=[tag]) for tag in ("answer", "marking", "resolution")
    ]
    assert [cell.source for cell in withhold(*cells)] == ["answer", "marking", "resolution"]


def test_nbgrader_answer_cell_without_markers_becomes_a_stub(withhold):
    cells = withhold(
        create_cell("SECRET", "markdown", nbgrader={"solution": True}),
        create_cell(
            "SECRET\n# BEGIN HIDDEN TESTS\n# END HIDDEN TESTS", nbgrader={"solution": True}
        ),
        create_cell("assert f()", nbgrader={"solution": False, "grade": True}),
    )
    expected = ["YOUR ANSWER HERE", "# YOUR CODE HERE\nraise NotImplementedError()", "assert f()"]
    assert [cell.source for cell in cells] == expected


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("# BEGIN SOLUTION", "# END SOLUTION"),
        (":::{solution-start} x\n:::", ":::{solution-end}\n:::"),
    ],
)
def test_solution_may_span_cells(withhold, begin, end):
    cells = withhold(
        create_cell(begin, "markdown"),
        create_cell("SECRET"),
        create_cell("SECRET", "markdown"),
        create_cell(end, "markdown"),
        create_cell("public"),
    )
    assert [cell.source for cell in cells if cell.cell_type == "code"] == ["public"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (":::{solution-start} x\n:::\nSECRET", "no solution-end"),
        (":::{solution-strat} x\n:::\nSECRET\n:::{solution-end}\n:::", "no solution-start"),
        ("### BEGIN SOLUTION\nSECRET", "BEGIN SOLUTION has no END SOLUTION"),
        ("### BEGN SOLUTION\nSECRET\n### END SOLUTION", "END SOLUTION has no BEGIN SOLUTION"),
        ("BEGIN SOLUTION\nEND HIDDEN TESTS\nSECRET\nEND SOLUTION", "no BEGIN HIDDEN TESTS"),
    ],
)
def test_unpaired_marker_is_rejected(withhold, source, message):
    with pytest.raises(BookError, match=f"page.*{message}"):
        withhold(create_cell(source, "markdown"))


def test_unpaired_marker_is_reported_at_its_line(tmp_path):
    (tmp_path / "a.md").write_text(
        "# A\n```{code-cell}\n:id: a\n:checks: b\n1\n# END SOLUTION\n```"
    )
    with pytest.raises(BookError, match=r"a\.md:6: END SOLUTION"):
        remove_solutions(tmp_path / "a.md")


def test_only_cells_that_use_a_solution_may_fail(withhold):
    cells = withhold(
        create_cell("import math\nrows = []"),
        create_cell("import math\nanswer = 'SECRET'\nrows.append(1)", tags=["solution"]),
        create_cell("double = 2 * answer"),
        create_cell("double + 1"),
        create_cell("rows[0]"),
        create_cell("It is {eval}`double`.", "markdown"),
        create_cell("The answer is above.", "markdown"),
        create_cell("math.sqrt(-1)"),
    )
    tagged_indices = [i for i, cell in enumerate(cells) if "needs-solution" in get_tags(cell)]
    assert tagged_indices == [1, 2, 3, 4]


def test_other_cells_keep_their_content_and_position(tmp_path):
    metadata = {"id": "plot", "mystnb": {"image": {"alt": "π: a 'line' #1"}}}
    cells = [
        create_cell("# Title", "markdown"),
        create_cell("# BEGIN SOLUTION\nSECRET\n# END SOLUTION"),
        create_cell("SECRET", tags=["solution"]),
        create_cell("print('``')\n\nx", **metadata),
    ]
    for name, format_page in {"a.md": format_as_markdown, "a.ipynb": format_as_ipynb}.items():
        path = tmp_path / name
        path.write_text(format_page(cells), "utf-8")
        before = parse_notebook(format_page(cells), path)
        after = parse_notebook(remove_solutions(path), path)
        assert after.cells[-1].source == before.cells[-1].source
        assert after.cells[-1].metadata == metadata
        for index in (0, -1):
            assert after.metadata.source_map[index] == before.metadata.source_map[index]


def test_stored_outputs_attachments_and_loaded_code_are_removed(tmp_path):
    code = create_cell("x") | {"outputs": [{"output_type": "stream", "name": "", "text": "SECRET"}]}
    text = create_cell("![](attachment:a.png)", "markdown")
    text["attachments"] = {"a.png": {"image/png": "PUBLIC"}, "b.png": {"image/png": "SECRET"}}
    (tmp_path / "a.ipynb").write_text(format_as_ipynb([code, text], widgets={"a": "SECRET"}))
    (tmp_path / "b.py").write_text("PUBLIC\n# BEGIN SOLUTION\nSECRET\n# END SOLUTION")
    (tmp_path / "b.md").write_text("```{code-cell}\n:load: b.py\n```")
    for name in ("a.ipynb", "b.md"):
        result = remove_solutions(tmp_path / name)
        assert "PUBLIC" in result
        assert "SECRET" not in result
