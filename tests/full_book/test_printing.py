"""Pages printed from the browser are whole and light."""

import subprocess

import pytest

from tests.support.browser import open_page

PRINTED_VIEWPORT = {"width": 672, "height": 900}  # A4 without its margins, in CSS pixels
LIST_CLIPPED_ELEMENTS = """() => [...document.querySelectorAll(
    "article :is(pre, .cm-line, table, img, div.math .katex-base)")]
  .filter((element) => element.checkVisibility())
  .filter((element) => element.getBoundingClientRect().right > innerWidth + 1
    || (element.matches("pre") && element.scrollWidth > element.clientWidth + 1))
  .map((element) => element.textContent.slice(0, 60))"""
LIST_TEXT_COLOURS = """() => [...new Set([...document.querySelectorAll("article *")]
  .filter((element) => !element.childElementCount && element.textContent.trim())
  .map((element) => getComputedStyle(element).color))].sort()"""


def open_for_printing(page, url):
    open_page(page, url, PRINTED_VIEWPORT)
    page.emulate_media(media="print")
    page.evaluate("settled()")


@pytest.mark.parametrize("name", ["markov/stationary", "paper/step-5", "back/library-markov"])
def test_printed_page_is_not_clipped_and_has_no_controls(page, site_url, name):
    open_for_printing(page, f"{site_url}chapters/{name}.html")
    assert page.evaluate(LIST_CLIPPED_ELEMENTS) == []
    assert page.locator(":is(button, input, select, textarea, nav):visible").count() == 0
    assert page.locator("h1:visible").count() == 1


def test_dark_theme_prints_as_the_light_one_and_is_restored(page, site_url):
    open_for_printing(page, f"{site_url}chapters/markov/stationary.html")
    light_colours = page.evaluate(LIST_TEXT_COLOURS)
    page.emulate_media(media="screen", color_scheme="dark")
    page.wait_for_function("document.documentElement.dataset.theme === 'dark'")
    page.evaluate("settled()")
    assert page.evaluate(LIST_TEXT_COLOURS) != light_colours

    page.emulate_media(media="print")
    page.evaluate("settled()")
    assert page.evaluate(LIST_TEXT_COLOURS) == light_colours
    assert page.evaluate("getComputedStyle(document.querySelector('figure img')).filter") == "none"
    page.emulate_media(media="screen")
    page.evaluate("settled()")
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"


def test_printout_has_hints_and_solutions_and_whole_figures(
    page, site_url, require_program, tmp_path
):
    open_page(page, f"{site_url}chapters/markov/stationary.html")
    # Text at the top of each figure shows on which page the figure starts.
    figure_count = page.evaluate("""() => [...document.querySelectorAll("article figure")]
      .map((figure, index) => figure.prepend(`Top of figure ${index + 1}.`)).length""")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    command = [require_program("pdftotext"), tmp_path / "page.pdf", "-"]
    output = subprocess.check_output(command, encoding="utf-8")
    texts = [" ".join(text.split()) for text in output.split("\f")]

    assert figure_count > 0
    for number in range(1, figure_count + 1):
        [text] = [text for text in texts if f"Top of figure {number}." in text]
        assert f"Figure 5.{number}" in text
    whole_text = " ".join(texts)
    assert "This is the two-state chain" in whole_text  # a hint
    assert "She gets wet when" in whole_text  # a solution
    for phrase in ("Marking code", ".answer(", "Show code", "Reset"):
        assert phrase not in whole_text
    assert page.locator(".solution-content:visible").count() == 0  # folded again
