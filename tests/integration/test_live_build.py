"""What the build writes for live cells and notebooks, on small books."""

import json
import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from condmean.book.cache import get_cache_directory
from condmean.book.export.live import runtime
from condmean.book.export.live.page_data import hash_code
from condmean.book.export.live.wheel import build_wheel
from condmean.book.export.notebooks.files import export_notebooks
from condmean.book.extension.macros import DEFINITIONS
from condmean.book.pages import list_pages

CHAPTERS = {
    "one": r"""
:::{prf:theorem} Halves
:label: durrett-thm-1-19
:no-check: It is too plain.
For \$5 or <b\> or a\*b\*c, $\P(A) \le \Pr(B)$ and

$$
\E X
- 1 = 0
$$ (mw-eq-5)
:::

Twice 21 is {eval}`2 * 21`, a tag is {eval}`"<i>*"`, and $x = {eval}`1 + 2`$.

```{code-cell} python
:tags: [remove-input]
hidden = 1
```
""",
    "two": "See {prf:ref}`durrett-thm-1-19`, {eq}`mw-eq-5` and [the start](../index.md).",
    "three": """
```{code-cell} python
pass
```

```{code-cell} python
pass
```

:::{exercise} Roots of $x^2$
:label: roots
:class: easy
Which number?
:::

```{code-cell} python
:id: roots-marking
:tags: [marking]
from condmean import practice
question = practice.Question({"its square is 4": lambda x: (x * x, 4)})
```

```{code-cell} python
:tags: [answer]
question.answer(...)
```

:::{hint}
:class: dropdown
Think.
:::

:::{solution-start} roots
:class: dropdown
:::
```{code-cell} python
question.verify(-2)
```
:::{solution-end}
:::
""",
}


def read_prose(path):
    cells = nbformat.read(path, as_version=4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def render_prose(path):
    """Return a notebook's prose as a plain Markdown parser with dollar signs reads it."""
    parser = MarkdownIt().use(dollarmath_plugin)
    html = parser.render(read_prose(path).replace(f"${DEFINITIONS}$", ""))
    return BeautifulSoup(html, "html.parser")


@pytest.fixture(scope="module")
def book(create_book):
    book = create_book(CHAPTERS)
    assert book.build(), book.stderr
    return book


def test_notebook_has_the_sites_numbers_macros_values_and_links(book, tmp_path):
    pages = list_pages(book.source_directory)
    assert export_notebooks(book.output_directory, pages, tmp_path) == []
    one = render_prose(tmp_path / "01-one.ipynb")
    assert one.blockquote.strong.text == "Theorem 1.19 (Halves)"
    assert "For $5 or <b> or a*b*c," in one.text
    assert "Twice 21 is 42, a tag is <i>*," in one.text
    assert [formula.text.strip() for formula in one.select(".math")] == [
        r"\mathbb{P}(A) \le \Pr(B)",
        r"\mathbb{E} X - 1 = 0 \tag{5}",
        "x = 3",
    ]
    two = render_prose(tmp_path / "02-two.ipynb")
    assert {link.text: link["href"] for link in two.select("a[href]")} == {
        "the library's wheel": f"./{build_wheel().file_name}",
        "Theorem 1.19": "01-one.ipynb#durrett-thm-1-19",
        "(5)": "01-one.ipynb#mw-eq-5",
    }
    assert "and the start." in two.text


def test_notebook_collapses_marking_code_and_never_runs_a_solution(book):
    path = book.output_directory / "_notebooks/03-three.ipynb"
    cells = {cell.id: cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"}
    assert cells["roots-marking"].metadata.jupyter.source_hidden
    assert cells["roots-marking"].source.startswith("# @title")
    assert not any("verify" in cell.source for cell in cells.values())
    assert "question.verify(-2)" in render_prose(path).select("details")[-1].code.text


def test_cell_without_an_id_gets_one_from_its_exercise_or_its_code(book):
    cell_ids = [cell["data-cell-id"] for cell in book.read_article("three").select("div.cell")]
    twin_id = f"code-{hash_code('pass')}"
    assert cell_ids[1:5] == [twin_id, f"{twin_id}-2", "roots-marking", "roots-answer"]
    pages = json.loads((book.output_directory / "_static/live/exercises.json").read_bytes())
    [exercise] = pages[-1]["exercises"]
    assert exercise["title"] == r"Exercise 3.1 (Roots of \(x^2\))"
    assert exercise["ids"] == ["roots-answer"]


def test_duplicate_or_malformed_id_fails_the_build(create_book):
    cells = [f"```{{code-cell}} python\n:id: {name}\npass\n```\n" for name in ("a", "a", "b c")]
    book = create_book({"one": "\n".join(cells)})
    assert not book.build()
    assert "two cells of this page have the id 'a'" in book.stderr
    assert "got 'b c'" in book.stderr


def test_notebooks_command_updates_its_own_copies_and_keeps_the_readers(create_book, tmp_path):
    book = create_book({"one": "Old.", "two": "Old.", "three": "Old."})
    one, two, three = (tmp_path / f"{name}.ipynb" for name in ("01-one", "02-two", "03-three"))
    three.write_text("there first")
    assert book.run_command("notebooks", tmp_path), book.stderr
    two.write_text("my work")
    for name in ("one", "two", "three"):
        book.write_chapter(name, "New.")
    assert book.run_command("notebooks", tmp_path), book.stderr
    assert "New." in read_prose(one)
    assert (two.read_text(), three.read_text()) == ("my work", "there first")
    assert re.findall(r"\d\d-\w+\.ipynb", book.stdout) == [two.name, three.name]


def test_download_with_the_wrong_hash_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "install_npm_packages", lambda directory: None)
    recipe = shutil.copytree(runtime.RECIPE, tmp_path / "recipe")
    (recipe / "wheels.txt").write_text(f"mpmath==1.3.0 --hash=sha256:{'0' * 64}\n")
    monkeypatch.setattr(runtime, "RECIPE", recipe)
    monkeypatch.setenv("CONDMEAN_CACHE", str(tmp_path / "cache"))
    with pytest.raises(runtime.RuntimeUnavailableError, match="DO NOT MATCH THE HASHES"):
        runtime.get_runtime_directory()
    assert [path for path in get_cache_directory("runtimes").iterdir() if path.is_dir()] == []


def test_matplotlib_wheel_with_the_wrong_hash_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("CONDMEAN_CACHE", str(tmp_path))
    assert runtime.get_matplotlib_archive(tmp_path) is None
    directory = get_cache_directory("browser-matplotlib") / runtime.PYODIDE
    directory.mkdir()
    (directory / "a.whl").write_bytes(b"damaged")
    (directory / "packages.json").write_text(json.dumps([{"file_name": "a.whl", "sha256": "0"}]))
    with pytest.raises(runtime.RuntimeUnavailableError, match=r"hash of .*a\.whl"):
        runtime.get_matplotlib_archive(tmp_path)
