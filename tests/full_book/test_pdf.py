"""The whole book's PDF, as its reader uses it: the index, the references and the page breaks."""

import csv
import os
import re
import subprocess
from collections import defaultdict

import pytest

from tests.support.site import select_in_articles

RESULT_NAME = r"(?:Theorem|Lemma|Proposition|Corollary|Definition|Remark) (?:1\.\d+|S?\d+[A-Z])"
TEXT_BLOCK_TOP = 92  # points from the top of an A4 page
TEXT_BLOCK_HEIGHT = 658
MAX_GAP_FRACTION = 0.25
TSV_WORD_LEVEL = "5"


@pytest.fixture(scope="module")
def pdf_path(site_directory, require_program):
    for program in ("xelatex", "latexmk", "pdfimages", "pdftohtml", "pdftotext"):
        require_program(program)
    path = site_directory / "book.pdf"
    if os.environ.get("CONDMEAN_SITE") and not path.exists():
        pytest.skip("CONDMEAN_SITE was built without --pdf")
    return path


@pytest.fixture(scope="module")
def texts(pdf_path):
    """The text of each page of the file on one line, in the order of typesetting."""
    output = subprocess.check_output(["pdftotext", "-raw", pdf_path, "-"], encoding="utf-8")
    return [" ".join(text.split()) for text in output.split("\f")[:-1]]


@pytest.fixture(scope="module")
def pages(texts):
    """The texts after the front matter, by their printed page numbers."""
    first_index = next(index for index, text in enumerate(texts) if "Watch a stream" in text)
    return dict(enumerate(texts[first_index:], start=1))


def measure_text_extents(pdf_path):
    """Return the top of the highest word and the bottom of the lowest, by page of the file."""
    output = subprocess.check_output(["pdftotext", "-tsv", pdf_path, "-"], encoding="utf-8")
    edges = defaultdict(list)
    for row in csv.DictReader(output.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        if row["level"] == TSV_WORD_LEVEL:
            top = float(row["top"])
            edges[int(row["page_num"])] += [top, top + float(row["height"])]
    return {number: (min(values), max(values)) for number, values in edges.items()}


def read_from_heading(pages, heading):
    """Return the text from the last page that starts a chapter with this heading to the end."""
    start = max(
        number
        for number, text in pages.items()
        if text.startswith(heading) and text.endswith(f" {number}")
    )
    return " ".join(text for number, text in pages.items() if number >= start)


@pytest.fixture(scope="module")
def result_pages(pages):
    """The page numbers in the list of results, by name and in its order."""
    text = read_from_heading(pages, "List of results")
    lines = re.findall(rf"({RESULT_NAME}) .*?(?:\. ?)+ ?(\d+)", text)
    return {name: int(number) for name, number in lines}


def test_typesetting_reports_no_overfull_box_and_no_link_without_a_target(pdf_path):
    log_path = pdf_path.parent.with_suffix(".log")
    if os.environ.get("CONDMEAN_SITE") and not log_path.exists():
        pytest.skip("CONDMEAN_SITE has no log of its build")
    assert log_path.read_text() == ""


def test_figures_are_vector_graphics_except_the_ising_grids(pdf_path):
    raster_images = subprocess.check_output(["pdfimages", "-list", pdf_path], text=True)
    for row in raster_images.splitlines()[2:]:
        assert row.split()[3:5] == ["32", "32"], row


def test_every_number_of_the_site_is_printed(site_directory, texts):
    text = re.sub(r" \(p\. ?\d+\)", "", " ".join(texts))  # only the PDF has page references
    assert text.count("??") == 0
    numbers = []
    for page_name, element in select_in_articles(site_directory, ".caption-number, .eqno"):
        numbers.append((page_name, " ".join(element.text().split()).rstrip("#")))
    assert ("chapters/markov/convergence", "Theorem 1.19") in numbers
    assert [(page_name, number) for page_name, number in numbers if number not in text] == []


def test_list_of_results_is_in_numerical_order_with_the_right_pages(pages, result_pages):
    numbers = [name.split()[1] for name in result_pages]
    assert numbers[:30] == [f"1.{number}" for number in range(1, 31)]
    assert numbers.index("2A") < numbers.index("19A") < numbers.index("19B") < numbers.index("S1A")
    assert [name for name, number in result_pages.items() if f"{name} (" not in pages[number]] == []


def test_references_give_the_page_of_their_target(pages, result_pages):
    references = re.findall(rf"({RESULT_NAME}) \(p\. ?(\d+)\)", " ".join(pages.values()))
    assert len(references) > 300
    assert [(name, page) for name, page in references if int(page) != result_pages[name]] == []


@pytest.mark.parametrize(
    ("entry", "expected_text"),
    [
        ("steady-state distribution", "Definition 5B (Stationary distribution)"),
        ("Kac’s lemma", "(Kac’s lemma)"),
        ("birth and death chain", "irth and death"),
        ("doubly stochastic", "(Doubly stochastic)"),
        ("recurrent_classes", "condmean.recurrent_classes("),
        ("diagram (plots)", "condmean.plots.diagram("),
    ],
)
def test_index_leads_to_the_definition(pages, entry, expected_text):
    index = read_from_heading(pages, "Index")
    numbers = re.search(rf"(?:\d|\b[A-Z]) {re.escape(entry)}((?:, \d+)+)", index)[1].split(", ")[1:]
    assert numbers == sorted(set(numbers), key=int)
    assert any(expected_text in pages[int(number)] for number in numbers)


def test_sections_are_numbered(pages):
    assert re.search(r"\b5\.\d+ Exercises Exercise 5\.1", " ".join(pages.values()))


def test_questions_are_printed_without_their_machinery(pages):
    text = " ".join(pages.values()).partition("Map of the proofs")[0]
    for phrase in (
        "Marking code",
        ".answer(",
        ".verify(",
        "in place of the dots",
        "draw_problem",
        "drill number",
        "@param",
        "Your progress",
    ):
        assert phrase not in text
    drill = re.search(r"\(Drill: the extinction probability\)(.*?)(Exercise|Hints)", text)[1]
    assert "children" in drill.partition("by hand.")[2]  # the default problem follows the task


def test_answers_are_printed_without_python_quotes(pages):
    text = " ".join(pages.values())
    assert "Answer: 37/256" in text
    assert "Answer: [3/4, 1/4, 1/4]" in text


def test_no_page_starts_with_the_end_of_a_proof_or_the_footer_of_a_cell(pdf_path):
    output = subprocess.check_output(["pdftotext", "-layout", pdf_path, "-"], encoding="utf-8")
    # The first line of a page is its running head.
    pattern = r"\f.*\n\s*((?:Checks |Demonstrates |Illustrates |\N{WHITE SQUARE}).*)"
    assert re.findall(pattern, output) == []


def test_reference_has_no_raw_subscripts(pages):
    text = " ".join(pages.values()).partition("condmean.MarkovChain(")[2]
    assert "exit_probability(" in text
    subscripts = re.findall(r"\b[PEXVT]_[{xyAn]\S*", text)
    assert [match for match in subscripts if "$" not in match] == []  # an example may quote TeX


def test_code_is_nine_points(pdf_path, texts):
    number = next(number for number, text in enumerate(texts, 1) if "import numpy" in text)
    command = ["pdftohtml", "-q", "-xml", "-i", "-stdout", "-zoom", "1"]
    command += ["-f", str(number), "-l", str(number), pdf_path]
    output = subprocess.check_output(command, encoding="utf-8")
    font_id = re.search(r'font="(\d+)"><b>import</b>', output)[1]
    assert f'<fontspec id="{font_id}" size="9" ' in output


def test_only_the_end_of_a_chapter_leaves_a_large_gap(pdf_path, texts):
    extents = measure_text_extents(pdf_path)
    gap_fractions = {}
    for number in range(2, len(texts)):
        _, bottom = extents[number]
        next_top, _ = extents[number + 1]
        if next_top < TEXT_BLOCK_TOP - 10:  # only the pages inside a chapter have a running head
            gap_fractions[number] = 1 - (bottom - TEXT_BLOCK_TOP) / TEXT_BLOCK_HEIGHT
    assert len(gap_fractions) > len(texts) / 2
    assert {number: gap for number, gap in gap_fractions.items() if gap > MAX_GAP_FRACTION} == {}
