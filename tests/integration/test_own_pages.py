"""A course of ordinary teaching notebooks, built once with its PDF, and run in the browser."""

import base64
import io
import json
import re
import shutil
import subprocess
from contextlib import chdir

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from PIL import Image

COURSE = """title = "Chains 雨 🎲"
instructor = "Dr. *Example* <b> 李"
contact = "https://example.edu/office"
term = "Spring 2027"
description = 'Fees are $5 or $10. Read the [notes](notes.txt) on $\\pi$.'
paper_size = "letter"
chapters = "1-2"

[[page]]
file = "syllabus.md"
after = "start"

[[page]]
file = "labs/lab.ipynb"
after = 1

[[page]]
file = "Übung 2.ipynb"
after = 1
number = "L2"

[[week]]
date = 2027-01-11
topic = '**Bold** and $P(A|B)$'
chapters = [1, "lab"]

[[homework]]
title = "Sheet 云"
exercises = ["task"]
"""
SYLLABUS = r"""Office hours
------------

#### Costs

The gambler starts with $5 and stops at $10, winning with probability $p$. See
[grading](#Grading-Policy), the [notes](notes.txt), [the lab](labs/lab.ipynb#Data),
[nothing](absent.pdf) and https://example.edu/course.

## Grading Policy

- [x] Homework
- [ ] ~~Quiz~~ Exam ✅

![](diagram.svg) ![Badge](https://example.edu/badge.svg)

:::{prf:definition} Snow 雪
Words.
:::

```mermaid
graph LR
```

---
"""
FORMULAS = r"""# Two states

$\newcommand{\Prob}{\mathbb{P}} \newcommand{\norm}[1]{\lVert#1\rVert}$
$$\DeclareMathOperator{\tr}{tr}$$
Let $ x_1 = \Prob(X \lt 1) $ and \(\tr \norm{x}\), as in \eqref{balance}.
\begin{align*}
x_1 &= \tfrac12 x_1 \\
1 &= x_1
\end{align*}
Then
$$
a = b
- c
$$
and \[ y = 2 \] too.

\begin{equation}\label{balance} \pi P = \pi \end{equation}

$$\begin{eqnarray} u &=& v \\ w &=& z \end{eqnarray}$$

| Event | Probability |
|---|---|
| conditional | $\Prob(A|B)$ |

# Second part

<div class="alert alert-info"><b>Remember</b> that $\Prob \le 1$.
<center><img src="dot.gif" width="30"></center></div>

![image.png](attachment:image.png)
"""
SOLUTION = (
    "### BEGIN SOLUTION\nkey = np.loadtxt('marks.txt', ndmin=1)\nnp.savetxt('result.txt', key)\n"
    "if not os.path.exists('cached.txt'): np.savetxt(fname='cached.txt', X=key)\n"
    "shutil.copy('marks.txt', 'cop' + 'ied.txt')\n!cp marks.txt ../moved.txt\n"
    "### END SOLUTION"
)


def encode_image(image_format):
    buffer = io.BytesIO()
    Image.new("RGB", (30, 20), "teal").save(buffer, image_format)
    return buffer.getvalue()


def create_code(cell_id, code, *tags):
    return new_code_cell(code, id=cell_id, metadata={"tags": list(tags)})


def write_course(directory):
    """Write the course's files. The number 7001 is only in files that must stay unpublished."""
    (directory / "labs/data").mkdir(parents=True)
    files = {
        "course.toml": COURSE,
        "syllabus.md": "\ufeff" + SYLLABUS.replace("\n", "\r\n"),
        "notes.txt": "A handout.",
        "diagram.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">'
        '<circle cx="10" cy="10" r="9"/></svg>',
        "labs/data/counts.csv": "3,1\n1,2\n",
        "labs/helpers.py": "def add_up(counts):\n    return int(counts.sum())\n",
    }
    for name in ("marks.txt", "result.txt", "unnamed.txt", "private.txt", "cached.txt"):
        files[f"labs/{name}"] = "7001\n"
    for name, text in files.items():
        (directory / name).write_bytes(text.encode())
    (directory / "dot.gif").write_bytes(encode_image("gif"))

    imports = "%matplotlib inline\nimport numpy as np\n"
    load = "counts = np.loadtxt('data/' + 'counts.csv', delimiter=',')  # not 'unnamed.txt'\n"
    plot = "import matplotlib.pyplot as plt\nplt.plot(counts[0])\nplt.show()"
    lab = [
        create_code("imports", imports + "import pandas as pd"),
        new_markdown_cell("## Data\n\nText.\n\n## More"),
        create_code("load", f"from helpers import add_up\n{load}display(add_up(counts))"),
        create_code("warning", "np.log(np.array([0.0, 1.0]))"),
        create_code("plot", plot, "remove-input"),
        create_code("table", "pd.DataFrame(counts, columns=['dry', 'wet'])"),
        create_code("hidden", "size = len(open('private.txt').read())", "remove-cell"),
        create_code("after-hidden", "size"),
        create_code("modules", "import os, shutil"),
        create_code("solution", SOLUTION),
        create_code("uses-solution", "np.save('saved', key)"),
        create_code("after-solution", "print(np.loadtxt('result.txt'))"),
        create_code("reads-cached", "print(np.loadtxt('cached.txt'))"),
        create_code("reads-saved", "saved = np.load('sav' + 'ed.npy')"),
        create_code("shows-saved", "saved"),
        new_markdown_cell("It is {eval}`open('copied.txt').read()`."),
        create_code("independent", "print('rows:', len(counts))"),
    ]
    nbformat.write(new_notebook(cells=lab), directory / "labs/lab.ipynb")

    attachments = {"image.png": {"image/png": base64.b64encode(encode_image("png")).decode()}}
    rich_output = (
        "from IPython.display import HTML, Latex, Markdown, Math\n"
        "display(HTML('<table><tr><th>heads</th></tr><tr><td>0.25</td></tr></table>'))\n"
        r"display(Markdown('**Mean** $\\mu$'), Math(r'\Prob^2'), Latex(r'So $x^2$ grows'))"
    )
    exercise = [
        new_raw_cell("---\ntitle: Ignored\n---"),
        new_markdown_cell(FORMULAS, attachments=attachments),
        create_code("shell", "!echo from the shell\n%time total = 6 * 7"),
        create_code("capture", "%%capture text\nprint('captured')"),
        create_code("rich", rich_output),
        create_code("raises", "1 / 0", "raises-exception"),
        new_raw_cell("raw <text>"),
        create_code("other-page", "!cat moved.txt"),
    ]
    metadata = {"colab": {"name": "x"}, "kernelspec": {"name": "conda-env", "display_name": "C"}}
    nbformat.write(new_notebook(cells=exercise, metadata=metadata), directory / "Übung 2.ipynb")


@pytest.fixture(scope="module")
def book(create_book, tmp_path_factory):
    book = create_book({"one": "", "two": ":::{exercise}\n:label: task\nWords.\n:::"})
    book.course_directory = tmp_path_factory.mktemp("course")
    write_course(book.course_directory)
    options = ["--pdf"] if shutil.which("latexmk") else []
    assert book.build("--course", book.course_directory / "course.toml", *options), book.stderr
    return book


def list_formulas(article):
    return [" ".join(tex.text.split()) for tex in article.select("annotation")]


def test_front_page_shows_the_settings_as_markdown_and_pages_keep_their_positions(book):
    soup = BeautifulSoup((book.output_directory / "index.html").read_bytes(), "html.parser")
    for phrase in ("Dr. Example <b>", "Spring 2027", "$5 or $10", "11 January 2027"):
        assert phrase in soup.article.text
    assert list_formulas(soup.article) == [r"\pi", "P(A|B)"]
    assert soup.article.select_one('a[href="https://example.edu/office"]')
    assert soup.article.select_one("td strong").text == "Bold"
    titles = [link.text.strip() for link in soup.select(".bd-sidenav .toctree-l1 > a")]
    assert titles[1:] == [
        "Syllabus",
        "A book",
        "1. one",
        "Lab",
        "L2. Two states",
        "H1. Sheet 云",
        "2. two",
    ]


def test_syllabus_keeps_prices_links_and_lists(book):
    article = book.read_article("own/syllabus")
    assert "starts with $5 and stops at $10" in article.text
    assert list_formulas(article) == ["p"]
    urls = {link.text: link["href"] for link in article.select("a")}
    assert urls["grading"] == "#grading-policy"
    assert urls["the lab"] == "lab.html#data"
    assert "https://example.edu/course" in urls
    handout = book.output_directory / "chapters/own" / urls["notes"]
    assert handout.read_text() == "A handout."
    assert article.s.text == "Quiz"
    assert "'absent.pdf' leads nowhere" in book.stdout


def test_formulas_are_typeset_in_every_notation(book):
    article = book.read_article("own/Übung 2")
    formulas = " ; ".join(list_formulas(article))
    for tex in (
        r"\mathbb{P}(X < 1)",
        r"\operatorname{tr}",
        "a = b - c",
        "y = 2",
        "(A|B)",
        r"\le 1",
    ):
        assert tex in formulas
    for formula in article.select(".math"):
        formula.extract()
    for cell in article.select(".cell_input"):
        cell.extract()
    assert "\\" not in article.text
    assert len(article.select("h1")) == 1
    for phrase in ("from the shell", "heads", "ZeroDivisionError", "raw <text>"):
        assert phrase in article.text
    for image in article.select("img"):
        assert (book.output_directory / "chapters/own" / image["src"]).is_file()


def test_only_the_files_of_visible_cells_are_published(book):
    names = {path.name for path in book.output_directory.glob("_downloads/*/*")}
    assert names == {"notes.txt", "dot.gif", "counts.csv", "helpers.py"}
    article = book.read_article("own/lab")
    assert "RuntimeWarning" in article.text
    assert "lab.ipynb, cell 1: the cell cannot run in the browser, because it imports pandas" in (
        book.stdout
    )
    static_cells = article.select("div.cell:has(.live-static-note)")
    assert [cell["data-cell-id"] for cell in static_cells] == ["imports", "table", "after-hidden"]


def test_no_file_that_a_solution_wrote_is_shown(book):
    for name in ("labs/saved.npy", "labs/copied.txt", "moved.txt"):
        assert (book.course_directory / name).exists()
    for page in ("own/lab", "own/Übung 2"):
        assert not re.search(r"7\.?001", book.read_article(page).text)
    assert "rows: 2" in book.read_article("own/lab").text


def test_downloaded_notebook_brings_its_data_and_images(book, tmp_path):
    notebook = nbformat.read(book.output_directory / "_notebooks/00-lab.ipynb", as_version=4)
    with chdir(tmp_path):
        exec(notebook.cells[1].source, {})
    assert (tmp_path / "data/counts.csv").read_text() == "3,1\n1,2\n"
    assert (tmp_path / "helpers.py").exists()
    text = json.dumps(nbformat.read(book.output_directory / "_notebooks/L2-Übung 2.ipynb", 4))
    assert "data:image/png;base64" in text


def test_pdf_has_the_text_of_html_and_the_paper_size(book, require_program):
    require_program("latexmk")
    path = book.output_directory / "book.pdf"
    assert "letter" in subprocess.check_output([require_program("pdfinfo"), path], text=True)
    text = " ".join(subprocess.check_output(["pdftotext", path, "-"], text=True).split())
    for phrase in ("Dr. Example <b>", "Remember that", "heads", "0.25", "$5 and stops", "wet"):
        assert phrase in text


def test_pdf_names_the_characters_that_its_fonts_lack(book, require_program):
    require_program("latexmk")
    command = [require_program("pdftotext"), book.output_directory / "book.pdf", "-"]
    text = " ".join(subprocess.check_output(command, text=True).split())
    assert text.startswith("Chains [U+96E8] [game die]")
    for phrase in ("<b> [U+674E]", "Sheet [U+4E91]", "Snow [U+96EA]", "[white heavy check mark]"):
        assert phrase in text
    assert re.search("course.toml: the PDF's fonts lack .*李 雨 .*🎲", book.stdout)


def test_live_cell_reads_the_data_file_and_the_module(book, serve_directory, live_page):
    live_page.open(serve_directory(book.output_directory) + "chapters/own/lab.html")
    code = "from helpers import add_up\n"
    code += "display(2 * add_up(np.loadtxt('data/counts.csv', delimiter=',')))"
    live_page.run("load", code)
    assert live_page.get_output("load") == "14"
    assert live_page.get_cell("table").get_by_role("button", name="Run").count() == 0


def test_all_errors_of_a_notebook_are_reported_at_once(create_book, tmp_path):
    book = create_book({"one": ""})
    check = "from condmean import checks\nchecks.exact('one', a=1, b=2)"
    sources = ["1 / 0", check, "%nonsense", "import os; os._exit(1)"]
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources))), tmp_path / "lab.ipynb")
    (tmp_path / "c.toml").write_text("title = 'T'\nown_chapters = ['lab.ipynb']")
    assert not book.build("--course", tmp_path / "c.toml")
    for number in range(1, 5):
        assert f"lab.ipynb, cell {number}: " in book.stderr
    assert "Correct the claim" in book.stderr
