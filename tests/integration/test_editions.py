"""Editions, courses and their PDFs, built by the command and then searched."""

import base64
import json
import re
import subprocess
import zipfile
from unittest import mock

import nbformat
import pytest
from bs4 import BeautifulSoup
from matplotlib.image import imsave
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

COURSE_TITLE = r"R&D <b>50%</b> of $x_1$ {and} \emph *more* #2"
FIRST_CHAPTER = """
:::{prf:lemma} Early
:label: first-lemma
:no-check: It is a test.
$$
x = 1
$$ (first-eq)
:::

:::{proof-step} Begin
:label: first-step
:no-check: It is a test.
Words.
:::

"""
SECOND_CHAPTER = """
See {prf:ref}`first-lemma`; {prf:ref}`first-step`; {eq}`first-eq`; {numref}`first-fig`;
{numref}`Exercise %s <first-ex>`; {numref}`Chapter %s <ch-first>`; [the start](ch-first).

:::{proof-step} Finish
:label: second-step
:of: first-lemma
:no-check: It is a test.
$$
y = 2
$$ (second-eq)
:::

Here {prf:ref}`second-step` and {eq}`second-eq` are in {numref}`Chapter %s <ch-second>` itself.
"""
EXTERNAL_REFERENCES = (
    "See Lemma 1A; Lemma 1A(a); (1a); Figure 1.1; Exercise 1.1; Chapter 1; the start"
)
INTERNAL_REFERENCES = "Here Lemma 1A(b) and (2a) are in Chapter 2 itself."
OWN_LEMMA = "# Mine\n\n:::{prf:lemma}\n:label: mine\nBy {prf:ref}`first-lemma`.\n:::\n\n"
OWN_CHECK = """import condmean as cm
from condmean import checks
chain = cm.MarkovChain([["1/2", "1/2"], [1, 0]], states=["$5 & up_", "→ 100%"])
checks.exact("$p$ twice", a=cm.power(chain, 2).row("$5 & up_"), b=["3/4", "1/4"])"""


def format_figure(name, title):
    options = f"mystnb: {{image: {{alt: A line.}}, figure: {{name: {name}, caption: A line.}}}}"
    code = f"from condmean import plots\nplots.lines({{'': [1, 2]}}, title={title!r});"
    return f"```{{code-cell}} python\n---\ntags: [figure]\n{options}\n---\n{code}\n```\n\n"


def format_exercise(name, secret, solution_suffix=""):
    """The word that the solution prints is in no source, so only an output can leak it."""
    return f"""
:::{{exercise}} A task
:label: {name}-ex
The {name} question.
:::

:::{{hint}}
:class: dropdown
The {name} hint.
:::

:::{{solution-start}} {name}-ex
:class: dropdown
:::
The answer is {secret}.

```{{code-cell}} python
print("{secret[::-1]}"[::-1] + "printed")
```

{solution_suffix}
:::{{solution-end}}
:::
"""


def create_own_notebook():
    """A lab whose solutions all mention numbat, and whose hidden content mentions dunnart."""
    before_cell, _, after_cell = re.split(r"(?s)(```.*```)", format_exercise("mine", "numbat"))
    function = "def get_name():\n    ### BEGIN SOLUTION\n    return 'numbat1'\n    ### END SOLUTION"
    hidden_test = "### BEGIN HIDDEN TESTS\nassert get_name() == 'numbat1'\n### END HIDDEN TESTS"
    cells = [
        new_markdown_cell(OWN_LEMMA),
        new_code_cell(OWN_CHECK, metadata={"checks": "mine"}),
        new_markdown_cell(before_cell),
        new_code_cell("'numbat2'"),
        new_markdown_cell(after_cell),
        new_code_cell(function),
        new_code_cell(f"print(get_name())\n{hidden_test}"),
        new_code_cell("name = 'numbat3'", metadata={"tags": ["solution"]}),
        new_markdown_cell("It is numbat4.", metadata={"nbgrader": {"solution": True}}),
        new_code_cell(
            "size = len('dunnart')\nprint('dunnart')", metadata={"tags": ["remove-cell"]}
        ),
        new_markdown_cell("A dunnart.", metadata={"tags": ["remove_cell"]}),
        new_code_cell("print('size', size)", outputs=[new_output("stream", text="dunnart")]),
    ]
    widgets = {"application/vnd.jupyter.widget-state+json": {"state": {"dunnart": {}}}}
    return new_notebook(cells=cells, metadata={"widgets": widgets})


def read_all_text(directory):
    """Return, in lower case, the text of every file, archive, embedded image and PDF."""
    contents = []
    for path in directory.rglob("*"):
        if path.suffix == ".pdf":
            contents.append(subprocess.check_output(["pdftotext", path, "-"]))
        elif re.search(r"_static/(live/(runtime|matplotlib)-|mathjax)", path.as_posix()):
            continue  # tens of megabytes, copied unchanged from other packages
        elif path.suffix in (".whl", ".zip"):
            with zipfile.ZipFile(path) as archive:
                contents += map(archive.read, archive.namelist())
        elif path.is_file():
            content = path.read_bytes()
            contents.append(content)
            contents += map(base64.b64decode, re.findall(rb'svg\+xml;base64,([\w+/=]+)"', content))
    return b" ".join(contents).decode(errors="replace").lower()


def read_pdf(book):
    command = ["pdftotext", book.output_directory / "book.pdf", "-"]
    return subprocess.check_output(command, text=True)


def normalize_spaces(text):
    return " ".join(text.split())


def find_words(text, *words):
    """Return those of the words that occur. A failed `in` would print megabytes."""
    return [word for word in words if word in text]


@pytest.fixture
def book(create_book):
    first = FIRST_CHAPTER + format_figure("first-fig", "shown")
    first += format_exercise("first", "quokka", format_figure("first-fig-solved", "quokkadrawn"))
    second = SECOND_CHAPTER + format_exercise("second", "wombat")
    return create_book({"first": first, "second": second})


@pytest.fixture
def tex(require_program):
    for program in ("xelatex", "latexmk", "pdftotext"):
        require_program(program)


def test_student_edition_leaves_nothing_of_the_full_one_before_it(book, tex):
    assert book.build("--pdf"), book.stderr
    assert book.stderr == ""
    secrets = ["quokkaprinted", "quokkadrawn", "wombat"]
    assert find_words(read_all_text(book.output_directory), *secrets) == secrets
    pdf_text = re.sub(r" \(p\. \d+\)", "", normalize_spaces(read_pdf(book)))  # page references
    for phrase in (EXTERNAL_REFERENCES, INTERNAL_REFERENCES, "quokkaprinted"):
        assert phrase in pdf_text

    assert book.build("--edition", "student", "--pdf"), book.stderr
    assert "holds no solutions" in book.stdout
    student_text = read_all_text(book.output_directory)
    assert find_words(student_text, "quokk", "akkouq", "wombat", "tabmow") == []
    assert len(list(book.output_directory.glob("_images/*"))) == 1
    for text in (student_text, normalize_spaces(read_pdf(book)).lower()):
        assert len(find_words(text, "the first question", "the second hint")) == 2

    assert not book.build()
    assert "would publish every solution" in book.stderr


def test_notebooks_follow_the_edition_and_the_course(book, tmp_path):
    assert book.run_command("notebooks", tmp_path), book.stderr
    assert find_words(read_all_text(tmp_path), "quokka")
    course_path = book.source_directory.parent / "course.toml"
    course_path.write_text("title = 'T'\nchapters = [2]")
    assert book.run_command("notebooks", tmp_path, "--course", course_path), book.stderr
    assert [path.name for path in tmp_path.glob("*.ipynb")] == ["02-second.ipynb"]
    assert not book.run_command("notebooks", tmp_path)
    assert find_words(read_all_text(tmp_path), "quokka", "wombat") == []


def test_course_has_its_title_chapters_and_only_released_solutions(book, tex, tmp_path):
    nbformat.write(create_own_notebook(), tmp_path / "my lab.ipynb")
    course_path = tmp_path / "course.toml"
    course_path.write_text(
        f"title = {json.dumps(COURSE_TITLE)}\nown_chapters = ['my lab.ipynb']\n"
        "solutions = ['second']\n[[week]]\ntopic = 'This | that'\nchapters = [2, 'my lab']"
    )
    assert book.build("--course", course_path, "--pdf"), book.stderr
    assert book.stderr == ""
    assert "solutions of these chapters only: 2." in book.stdout
    text = read_all_text(book.output_directory)
    assert find_words(text, "wombatprinted")
    assert find_words(text, "quokka", "numbat", "dunnart", "the first question") == []
    for path in [*book.output_directory.rglob("*.html"), *book.output_directory.glob("*.js")]:
        assert not find_words(path.read_text("utf-8"), "<b>50%"), path

    front_page_path = book.output_directory / "index.html"
    front_page = BeautifulSoup(front_page_path.read_text("utf-8"), "html.parser")
    assert front_page.select_one(".logo__title").text == COURSE_TITLE
    assert front_page.article.h1.text[:-1] == COURSE_TITLE
    assert front_page.select_one("a.btn-pdf-button")["href"] == "book.pdf"
    articles = [front_page.article, book.read_article("second"), book.read_article("own/my lab")]
    expected_phrases = [
        f"{EXTERNAL_REFERENCES} (Chapter 1, not in this copy).",
        COURSE_TITLE,
        INTERNAL_REFERENCES,
        "This | that",
        "other chapters: Lemma 1A (Early).",
        "Lemma 3A",
        "→ 100%",
        "YOUR CODE HERE",
        "size 7",
    ]
    for text in ("".join(article.text for article in articles), read_pdf(book)):
        assert find_words(normalize_spaces(text), *expected_phrases) == expected_phrases

    assert book.build("--course", course_path, "--edition", "full"), book.stderr
    solutions = ["numbat1", "numbat2", "numbat3", "numbat4"]
    assert find_words(read_all_text(book.output_directory), *solutions, "dunnart") == solutions
    assert not (book.output_directory / "book.pdf").exists()
    assert "book.pdf" not in front_page_path.read_text("utf-8")

    assert book.run_command("build", "--course", course_path, "--only", "3"), book.stderr
    assert "This preview holds no solutions." in book.stdout
    preview_text = (book.source_directory / "_build/preview/index.html").read_text("utf-8")
    assert "Solutions are included for these chapters only: 2." in preview_text


def test_own_images_are_found_updated_and_withheld(create_book, tex, skip_tex, tmp_path):
    book = create_book({"one": ""})
    names = ["a/plot.png", "b/plot.png", "a/My plot.v2.JPG", "common.png", "a/answer.png"]
    for index, name in enumerate(names):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        imsave(tmp_path / name, [[[index / 5, 0, 0]] * 9] * 9)
    public_text = "# A\n\n![A.](plot.png) ![B.](<My plot.v2.JPG>)\n\n" + format_figure("a-fig", "A")
    (tmp_path / "a/a.md").write_text(public_text + "![C.](answer.png)")
    (tmp_path / "b/b.md").write_text(
        "# B\n\n![D.](./plot.png)\n\n```{figure} ../common.png\n:alt: E.\nA caption.\n```"
    )
    course_path = tmp_path / "c.toml"
    course_path.write_text("title = 'T'\nown_chapters = ['a/a.md', 'b/b.md']")

    def list_published_images():
        assert book.build("--course", course_path, "--pdf"), book.stderr
        contents = [path.read_bytes() for path in book.output_directory.glob("_images/*")]
        return [name for name in names if (tmp_path / name).read_bytes() in contents]

    assert list_published_images() == names
    (tmp_path / "a/a.md").write_text(public_text + format_exercise("a", "x", "![C.](answer.png)"))
    imsave(tmp_path / "common.png", [[[0, 1.0, 0]] * 9] * 9)
    with skip_tex:
        assert list_published_images() == names[:-1]
    (tmp_path / "common.png").unlink()
    assert not book.build("--course", course_path, "--pdf")
    assert "common.png" in book.stderr


def test_errors_and_irremovable_solutions_in_an_own_chapter_name_its_file(book, tmp_path):
    (book.source_directory / "chapters/key.py").write_text("# BEGIN SOLUTION\n1\n# END SOLUTION")
    (tmp_path / "mine.md").write_text(
        OWN_LEMMA
        + "{prf:ref}`typo`\n\n"
        + "```{eval-rst}\n.. solution:: second-ex\n\n   Words.\n```\n\n"
        + "```{literalinclude} ../key.py\n```\n\n"
        + "{download}`../key.py`"
    )
    course_path = tmp_path / "c.toml"
    course_path.write_text("title = 'T'\nchapters = [2]\nown_chapters = ['mine.md']")
    assert not book.build("--course", course_path)
    own_errors = [line for line in book.stderr.splitlines() if str(tmp_path / "mine.md") in line]
    expected = ["'typo'", "the solution", "included file", "the download"]
    assert find_words("\n".join(own_errors), *expected) == expected, book.stderr
    assert "mine.md:3: Lemma 3A needs a cell" in book.stdout
    assert "mine.md:8: no statement, step or equation has the label 'typo'" in book.stderr
    assert not book.output_directory.exists()


def test_pdf_wraps_tables_keeps_short_cells_whole_and_reports_what_it_cannot_set(create_book, tex):
    def format_cell(name, line_count):
        code = f"# code{name}\n" * line_count + f"print('out' + '{name}')"
        return f"```{{code-cell}} python\n{code}\n```\n\n"

    table = (
        '```{code-cell} python\ncm.show([[1, "lorem " * 70, "more " * 20]], list("nab"))\n```\n\n'
    )
    wide_formula = "$$\n" + " + ".join(["x"] * 80) + "\n$$\n"
    cells = "".join(format_cell(name, 5) for name in "ABCDEFGH") + format_cell("Z", 90)
    book = create_book({"wide": table + wide_formula, "cells": cells})
    assert book.build("--pdf"), book.stderr
    assert book.stderr.count("Overfull") == 1  # the formula
    text = read_pdf(book)
    assert text.count("lorem") == 71
    assert "lorem " * 30 not in text
    for name in "ABCDEFGH":
        [page_text] = [page_text for page_text in text.split("\f") if f"code{name}" in page_text]
        assert f"out{name}" in page_text
    assert text.count("codeZ") == 90

    book.write_chapter("wide", "No font of ours has 雨.")
    assert not book.build("--pdf")
    assert "font" in book.stderr
    assert "雨" in book.stderr


def test_missing_tex_is_reported_with_the_packages_to_install(book, tmp_path):
    with mock.patch.dict("os.environ", PATH=str(tmp_path)):
        assert not book.build("--pdf")
    assert "apt-get install texlive-xetex" in book.stderr
    assert not book.output_directory.exists()
