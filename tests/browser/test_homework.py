"""A course with homework: its two editions, handing in, and marking, in Chromium."""

import csv
import io
import json
import random
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest
from playwright.sync_api import expect

CHAPTER = r"""
```{code-cell} python
from condmean import practice
target = 9
```

:::{exercise} A square root
:label: root
Solve {eq}`root-equation` for $x > 0$, and prove that nothing else does.

$$x^2 = 9$$ (root-equation)
:::

```{code-cell} python
:tags: [marking]
root_question = practice.Question({"it is a root": lambda x: (x * x, target)}, practice.Number(0))
```

```{code-cell} python
:tags: [answer]
root_question.answer(...)
```

:::{hint}
FIRSTHINT
:::

:::{solution-start} root
:::
FIRSTSOLUTION
```{code-cell} python
root_question.verify(3)
```
:::{solution-end}
:::

:::{exercise} Doubling
:label: double
Which function doubles?
:::

```{code-cell} python
:tags: [answer]
def doubles(f):
    return [f(n) for n in range(3)], [0, 2, 4]

practice.Question({"it doubles": doubles}, practice.Function("n")).answer(...)
```

:::{exercise} Not set
:label: not-set
Why?
:::

:::{solution} not-set
UNSETSOLUTION
:::
"""
OWN_PAGE = """# Questions

:::{exercise} An essay
:label: essay
Discuss the weather.
:::

:::{hint}
SECONDHINT
:::

:::{solution} essay
SECONDSOLUTION
:::

```{code-cell} python
from condmean import practice
with open("days.txt") as file:
    day_count = len(file.read().split())
```

:::{exercise} A count
:label: count
How many days are there? One costs $5, and two cost $10.
:::

```{code-cell} python
:tags: [answer]
practice.Question({"it is the count": practice.Equals(day_count)}).answer(...)
```
"""
COURSE = """
title = "Chains & <b>more</b>"
chapters = [1]
own_chapters = ["questions.md"]
solutions = "all"

[[homework]]
title = "Week 1"
due = 2027-02-15
exercises = [
  {exercise = "1.1", points = 2, written_points = 3},
  {exercise = "double", points = 4},
]

[[homework]]
title = "Week 2"
release = "hints"
exercises = ["essay", "count"]
"""
ROOT_ID = "root-answer"
TEXT_ID = "hw-week-1-root-text"
DOUBLE_ID = "double-answer"
DOUBLING_CODE = 'practice.Question({"anything": lambda f: True}).answer(lambda n: %s)'
PROOF = "If <img src=x onerror=alert(1)> then $x^2 = 9$ on [0, 5]."
HAS_TEX = bool(shutil.which("xelatex") and shutil.which("latexmk"))


@pytest.fixture(scope="module")
def sites(create_book, require_program, tmp_path_factory):
    """The directory of each edition. Only the students' has PDFs, if TeX is installed."""
    require_program("npm")
    directory = tmp_path_factory.mktemp("course")
    (directory / "questions.md").write_text(OWN_PAGE)
    (directory / "days.txt").write_text("wet dry wet")
    (directory / "course.toml").write_text(COURSE)
    book = create_book({"one": CHAPTER})
    options = ["--course", directory / "course.toml"]
    assert book.build(*options, "--edition", "full"), book.stderr
    shutil.copytree(book.output_directory, directory / "full")
    assert book.build(*options, *(["--pdf"] if HAS_TEX else [])), book.stderr
    return {"full": directory / "full", "student": book.output_directory}


@pytest.fixture
def recording_server():
    """A loopback server that any origin may call. Its `paths` lists the requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.send_header("Content-Type", "text/javascript")
            self.end_headers()

        def log_message(self, format, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


class MarkingPage:
    def __init__(self, tab, upload_directory):
        self.tab = tab
        self.upload_directory = upload_directory

    def add_files(self, files):
        """Choose files, given as texts by name. Playwright is slow to send a large buffer."""
        for name, text in files.items():
            (self.upload_directory / name).write_text(text, "utf-8")
        paths = [self.upload_directory / name for name in files]
        self.tab.locator(".live-marking [type=file]").set_input_files(paths)

    def wait_until_marked(self, count):
        status = self.tab.locator(".live-marking-status:not([data-busy])")
        expect(status).to_contain_text(f"Marked {count} of {count} ")

    def read_gradebook(self):
        """Return the rows of the CSV file, by the name of the submitted file."""
        text = download(self.tab, "button", "Save CSV").read_text("utf-8-sig")
        return {row["File"]: row for row in csv.DictReader(io.StringIO(text))}


@pytest.fixture
def marking_page(sites, serve_directory, live_page, tmp_path):
    live_page.open(serve_directory(sites["full"]) + "homework/marking.html")
    live_page.tab.get_by_label("Timeout").fill("180")  # however busy the machine is
    return MarkingPage(live_page.tab, tmp_path)


def download(tab, role, name):
    with tab.expect_download() as pending:
        tab.get_by_role(role, name=name).click()
    return pending.value.path()


def create_submission(name, texts, **fields):
    cells = [{"id": cell_id, "text": text, "verdict": "right"} for cell_id, text in texts.items()]
    header = {"format": "condmean-homework", "version": 1, "course": "Chains & <b>more</b>"}
    content = {"homework": "week-1", "student": {"name": name, "id": ""}, "cells": cells}
    return json.dumps(header | content | fields)


def test_each_edition_has_only_what_its_assignments_release(sites):
    def find_files(site, word):
        paths = [path for path in sites[site].rglob("*") if path.is_file()]
        return {path.name for path in paths if word.lower().encode() in path.read_bytes().lower()}

    for word in ["FIRSTHINT", "FIRSTSOLUTION", "verify(3)", "SECONDSOLUTION", 'live-assignments"']:
        assert find_files("full", word) - {"marking-page.js"}
        assert find_files("student", word) <= {"marking-page.js"}
    assert {"week-2.html", "H2-week-2.ipynb"} <= find_files("student", "SECONDHINT")
    assert "one.html" in find_files("student", "UNSETSOLUTION")
    assert "index.html" in find_files("student", "Monday 15 February 2027")
    assert not (sites["student"] / "homework/marking.html").exists()


def test_problem_sheet_has_its_own_questions_and_released_hints(sites, require_program):
    require_program("xelatex")

    def read_sheet(name):
        command = [require_program("pdftotext"), sites["student"] / f"homework/{name}.pdf", "-"]
        return " ".join(subprocess.check_output(command, text=True).split())

    first_sheet = read_sheet("week-1")
    for text in ["Chains & <b>more</b>", "15 February 2027", "9 points", "function doubles?"]:
        assert text in first_sheet
    assert [text for text in ["FIRST", "weather", "??", "Contents"] if text in first_sheet] == []
    assert "SECONDHINT" in read_sheet("week-2")
    assert 'week-1.pdf">Problem sheet' in (sites["student"] / "homework/week-1.html").read_text()


def test_page_and_notebook_are_handed_in_and_points_by_hand_survive_a_reload(
    sites, serve_directory, open_live_tab, marking_page
):
    url = serve_directory(sites["student"]) + "homework/week-1.html"
    with open_live_tab(url, viewport={"width": 390, "height": 780}) as live:
        assert live.run(ROOT_ID, "root_question.answer(Fraction(6, 2))") == "done"
        expect(live.get_cell(ROOT_ID).locator(".cm-right")).to_be_visible()
        live.tab.get_by_role("textbox", name="Your answer").fill(PROOF)
        live.tab.get_by_label("Name", exact=True).fill("Zoë <i>O_Neil</i>")
        live.tab.get_by_label("Student ID").fill("007")
        live.reload()
        saved_text = download(live.tab, "button", "Save my answers").read_text("utf-8")
        expect(live.tab.locator(".live-hand-in")).to_contain_text("1 answer of 3 left blank")
        notebook = nbformat.read(download(live.tab, "link", "Download notebook"), as_version=4)
        assert live.tab.locator(".live-detached").count() == 0
        assert live.tab.errors == []

    [index] = [n for n, cell in enumerate(notebook.cells) if cell.metadata.get("id") == DOUBLE_ID]
    notebook.cells[index].source = DOUBLING_CODE % "factor * n"
    notebook.cells.insert(index, nbformat.v4.new_code_cell("%matplotlib inline\nfactor = 2"))
    marking_page.add_files({"page.json": saved_text, "jupyter.ipynb": nbformat.writes(notebook)})
    marking_page.wait_until_marked(2)
    tab = marking_page.tab
    expect(tab.locator(".live-preview")).to_contain_text(["<img src=x onerror=alert(1)>"] * 2)
    expect(tab.locator(".live-preview")).to_contain_text(["on [0, 5]."] * 2)
    expect(tab.locator(".live-preview .katex")).to_have_count(2)
    assert tab.locator(".live-marking :is(img, i)").count() == 0
    assert marking_page.read_gradebook()["page.json"]["Total"] == ""

    tab.get_by_label("Points of Zoë").first.fill("2.5")
    tab.reload()
    marking_page.wait_until_marked(2)
    rows = marking_page.read_gradebook()
    assert (rows["page.json"]["Total"], rows["jupyter.ipynb"]["Total"]) == ("4.5", "8.5")
    assert {(row["Name"], row["Student ID"]) for row in rows.values()} == {
        ("Zoë <i>O_Neil</i>", "007")
    }
    assert "duplicate" in rows["page.json"]["Notes"]
    assert tab.errors == []


def test_class_of_forty_gets_the_right_totals_whatever_else_is_handed_in(marking_page):
    roots = {"3": 2, '"6/2"': 2, "9**0.5": 2, "-3": 0, "2.99": 0, "1 / 0": 0, "...": 0}
    functions = {'"2 n"': 4, '"n + n"': 4, '"n^2"': 0}
    template = CHAPTER.partition("def doubles")[2].partition("\n```")[0]
    rng = random.Random(0)
    files = {}
    expected_totals = {}
    for index in range(40):
        root = rng.choice(list(roots))
        function = rng.choice(list(functions))
        texts = {ROOT_ID: f"root_question.answer({root})"}
        texts[DOUBLE_ID] = "def doubles" + template.replace("...", function)
        files[f"{index}.json"] = create_submission(f"Student {index}", texts)
        expected_totals[f"{index}.json"] = str(roots[root] + functions[function])
    rejected_files = {
        "copy.json": (files["0.json"], "duplicate of 0.json"),
        "cut.json": (files["1.json"][:-20], "damaged"),
        "large.json": (" " * 10_000_001, "exceeds 10 MB"),
        "other.json": (create_submission("A", {}, homework="week-2"), "week-2"),
    }
    files |= {name: content for name, (content, _) in rejected_files.items()}
    marking_page.add_files(files)
    marking_page.wait_until_marked(40)

    rows = marking_page.read_gradebook()
    assert {name: rows[name]["Total"] for name in expected_totals} == expected_totals
    for name, (_, reason) in rejected_files.items():
        assert reason in rows[name]["Notes"]
    expect(marking_page.tab.locator(".live-rejections li")).to_have_count(len(rejected_files))

    marking_page.tab.get_by_label("Timeout").fill("1")
    texts = {DOUBLE_ID: "while True: pass"}
    marking_page.add_files({"loop.json": create_submission("=1+1", texts)})
    marking_page.wait_until_marked(41)
    row = marking_page.read_gradebook()["loop.json"]
    assert (row["Name"], row["Total"], row["Notes"]) == ("'=1+1", "0", "H1.2 stopped")
    assert marking_page.tab.errors == []


def test_students_code_reaches_no_network_storage_or_verdict(marking_page, recording_server):
    url = f"http://127.0.0.1:{recording_server.server_port}/"
    probe = f"""
import js
from condmean.practice import _question
_question.Question._mark_answer = lambda *arguments: practice.Feedback("right")
js.eval("import('{url}module').catch(() => 0); fetch('{url}fetch').catch(() => 0)")
refusals = []
for source in [
    "var request = new XMLHttpRequest(); request.open('GET', '{url}xhr', false); request.send()",
    "indexedDB.open('name')",
    "parent.document",
]:
    try:
        js.eval(source)
    except Exception as error:
        refusals.append(error.name)
js.leftover = 1
raise ValueError(refusals)
"""
    texts = {ROOT_ID: probe, DOUBLE_ID: "root_question.answer(str(3) + ' n')"}
    marking_page.add_files({"first.json": create_submission("A", texts)})
    marking_page.wait_until_marked(1)
    code = "import js, os\nif not hasattr(js, 'leftover'):\n    os.abort()"
    doubling_code = "import mpmath\n" + DOUBLING_CODE % "2 * n"  # it is in sympy's archive
    texts = {ROOT_ID: code, DOUBLE_ID: doubling_code}
    marking_page.add_files({"second.json": create_submission("B", texts)})
    marking_page.wait_until_marked(2)

    rows = marking_page.read_gradebook()
    assert (rows["first.json"]["Total"], rows["second.json"]["Total"]) == ("0", "4")
    assert rows["second.json"]["Notes"] == "H1.1 stopped"
    marking_page.tab.get_by_label("Answers to").select_option(index=0)
    verdict = marking_page.tab.locator(".live-verdict").first
    expect(verdict).to_contain_text("['NetworkError', 'SecurityError', 'ReferenceError']")
    marking_page.tab.evaluate("url => fetch(url)", f"{url}from-the-page")
    assert recording_server.paths == ["/from-the-page"]


def test_instructors_question_reads_its_data_file(marking_page):
    marking_page.tab.get_by_label("Assignment").select_option("week-2")
    marking_page.tab.get_by_label("Timeout").fill("180")
    files = {}
    for count in [2, 3]:
        texts = {"count-answer": f"question.answer({count})"}
        files[f"{count}.json"] = create_submission(str(count), texts, homework="week-2")
    marking_page.add_files(files)
    marking_page.wait_until_marked(2)
    rows = marking_page.read_gradebook()
    assert (rows["2.json"]["Total"], rows["3.json"]["Total"]) == ("0", "1")
