"""Search, previews and the stability of a page, in a small book."""

import re
import shutil
from unittest import mock

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_page

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
FILLER = "\n\n".join(rf"Line {number} has $x_{{{number}}} = \frac12$." for number in range(120))
FIRST_PAGE = rf"""
```{{code-cell}} python
:tags: [figure]
:mystnb: {{image: {{alt: A line.}}, figure: {{name: one-line, caption: A rising line.}}}}
import matplotlib.pyplot as plt
slope = 2  # @param {{type:"slider", min:1, max:3}}
plt.figure(figsize=(4, 1)).gca().plot([0, slope]);
```

## Results

{FILLER}

The quokka is far down, with the fraction $\frac47$.

:::{{prf:definition}} Stationary distribution
:label: one-stationary
A row $\pi$ with

$$ \pi p = \pi $$ (one-balance)
:::

## Exercises

:::{{exercise}} <b>Bold</b> & `<i>`
:label: one-exercise
:class: easy
Prove it.
:::

```{{solution}} one-exercise
:class: dropdown
The numbat knows.
```

{FILLER}

```{{code-cell}} python
:id: tall-output
print(*range(100), sep="\n")
```

See [the second page](ch-two).
"""
SECOND_PAGE = r"""
By {prf:ref}`one-stationary`, {eq}`one-balance`, {numref}`one-line`, {cite:t}`CITATION_KEY` and
{term}`invariant distribution`, the sum $\pi(y) + u$ is known, and $z$ is not.

```{code-cell} python
:tags: [remove-cell]
bilby = 1
```
"""
NOTATION_PAGE = r"""
| Symbol | Meaning | Introduced in |
|---|---|---|
| $\pi$ | A stationary row | {prf:ref}`one-stationary` |
| $u$ | A letter of another chapter | {numref}`Chapter %s <ch-one>` |
| $\gamma$ | An unused letter | {prf:ref}`one-stationary` |

:::{glossary}
stationary distribution
invariant distribution
  A row $\pi$ that does not change. See {prf:ref}`one-stationary`.
:::

```{bibliography}
```
"""


@pytest.fixture(scope="module")
def book(create_book, require_program):
    require_program("npm")
    book = create_book({"one": FIRST_PAGE, "two": None, "notation": NOTATION_PAGE})
    bibliography = (book.source_directory / "references.bib").read_text("utf-8")
    citation_key = re.search(r"@\w+\{(durrett[^,]*),", bibliography, re.IGNORECASE)[1]
    book.write_chapter("two", SECOND_PAGE.replace("CITATION_KEY", citation_key))
    assert book.build(), book.stderr
    return book


@pytest.fixture(scope="module")
def book_url(book, serve_directory):
    return serve_directory(book.output_directory)


@pytest.fixture
def phone(open_live_tab, book_url):
    with open_live_tab(f"{book_url}chapters/two.html", **PHONE) as live:
        yield live.tab
        assert live.tab.errors == []


def get_preview(page):
    return page.locator(".cm-preview:popover-open")


def search_and_open(page, query):
    page.keyboard.press("Control+k")
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")


def test_search_lands_on_the_item_by_keyboard(page, book_url):
    open_page(page, f"{book_url}chapters/two.html")
    page.get_by_role("button", name="Search").press("Enter")
    page.keyboard.type("invariant distributions")
    expect(page.locator(".cm-search-status")).to_have_text(re.compile(r"\d results"))
    expect(page.locator(".cm-search-results a").first.locator(".katex").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/one.html#one-stationary")
    page.evaluate("settled()")
    expect(page.locator("#one-stationary")).to_be_in_viewport(ratio=1)
    assert page.errors == []


def test_search_opens_a_fold_and_finds_a_passage_in_a_long_section(page, book_url):
    open_page(page, f"{book_url}chapters/one.html")
    for query, text in [("numbat", "The numbat"), ("4/7", "The quokka"), ("quoka", None)]:
        search_and_open(page, query)
        expect(page.locator("#pst-search-dialog")).to_be_hidden()
        if text:
            expect(page.locator("article").get_by_text(text)).to_be_in_viewport(ratio=0.9)
    assert page.url.endswith("#results")


def test_search_page_answers_its_query_from_a_file_and_keeps_text_as_text(page, book):
    page.goto(f"{(book.output_directory / 'search.html').as_uri()}?q=Exercise+1.1")
    result = page.locator(".cm-search-results a").first
    expect(result).to_contain_text("Exercise 1.1 Bold & <i>")
    page.get_by_role("searchbox").fill("bilby")  # in a removed cell
    expect(page.locator(".cm-search-status")).to_have_text("Nothing matches “bilby”.")
    assert page.url.endswith("?q=bilby")


def test_search_reports_a_failed_download_and_recovers_with_any_mime_type(page, book, book_url):
    page.route("**/search-index.js*", lambda route: route.abort())
    page.goto(f"{book_url}search.html?q=quokka")
    expect(page.locator(".cm-search-status")).to_contain_text("search-index.js could not be loaded")
    index_path = book.output_directory / "_static/search-index.js"
    response = {"body": index_path.read_bytes(), "content_type": "text/plain"}
    page.route("**/search-index.js*", lambda route: route.fulfill(**response))
    page.get_by_role("searchbox").fill("numbat")
    expect(page.locator(".cm-search-results mark")).to_have_text("numbat")


def test_hover_previews_each_kind_of_reference(page, book_url):
    open_page(page, f"{book_url}chapters/two.html")
    expected_contents = [
        ("one-stationary", ".definition .katex-display"),
        ("one-balance", "div.math .eqno"),
        ("one-line", "figure img"),
        ("notation.html#id", ".citation"),
        ("#term-", "dl dt + dt + dd .katex"),
    ]
    for url_part, selector in expected_contents:
        page.locator(f"article section a[href*='{url_part}']").first.hover()
        expect(get_preview(page).locator(selector)).to_be_in_viewport()
        assert get_preview(page).locator("[id]").count() == 0
        page.mouse.move(1, 1)
        expect(get_preview(page)).to_have_count(0)
    assert page.errors == []


def test_focus_previews_and_escape_returns_to_the_link(page, book_url):
    open_page(page, f"{book_url}chapters/two.html")
    link = page.get_by_role("link", name="Definition 1A")
    link.press("Shift")
    expect(get_preview(page)).to_contain_text("Stationary distribution")
    page.keyboard.press("Tab")
    expect(get_preview(page).locator(".cm-preview-content")).to_be_focused()
    page.keyboard.press("Escape")
    expect(get_preview(page)).to_have_count(0)
    expect(link).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_url("**/one.html#one-stationary")


def test_tap_previews_and_the_preview_leads_to_the_target(phone):
    phone.get_by_role("link", name="Definition 1A").tap()
    expect(get_preview(phone)).to_be_in_viewport(ratio=1)
    assert phone.url.endswith("two.html")
    get_preview(phone).get_by_role("link", name="Open in").tap()
    phone.wait_for_url("**/one.html#one-stationary")


def test_symbols_of_a_formula_and_of_the_chapter_are_explained(phone):
    meanings = get_preview(phone).locator("td:nth-child(2)")
    phone.locator("article span.math").first.tap()
    expect(meanings).to_have_text(["A stationary row"])
    get_preview(phone).get_by_role("button", name="Close").tap()
    expect(get_preview(phone)).to_have_count(0)
    phone.get_by_role("link", name="Symbols").tap()
    expect(meanings).to_have_text(["A stationary row"])


def test_page_does_not_shift_and_its_contents_close_after_a_tap(phone, book_url):
    held_routes = []
    phone.route(re.compile(r"manifest\.json|_images/"), lambda route: held_routes.append(route))
    phone.goto(f"{book_url}chapters/one.html", wait_until="domcontentloaded")
    phone.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
    heading = phone.locator("#results h2")
    top = heading.bounding_box()["y"]
    while len(held_routes) < 2:
        phone.evaluate("new Promise(requestAnimationFrame)")
    for route in held_routes:
        route.continue_()
    phone.wait_for_load_state()
    phone.evaluate("settled()")
    expect(phone.locator(".live-controls input")).to_be_visible()
    assert heading.bounding_box()["y"] == pytest.approx(top, abs=3)

    phone.locator(".secondary-toggle").tap()
    phone.locator("#pst-secondary-sidebar-modal").get_by_role("link", name="Exercises").tap()
    expect(phone.locator("#pst-secondary-sidebar-modal")).to_be_hidden()
    expect(phone.locator("#exercises h2")).to_be_in_viewport()


def test_cell_is_measured_and_its_scrolling_output_focusable_only_once_it_is_near(page, book_url):
    open_page(page, f"{book_url}chapters/one.html")
    cell = page.locator("[data-cell-id=tall-output]")
    assert cell.locator("pre[tabindex]").count() == 0  # the theme's own script would set it
    cell.evaluate("cell => cell.scrollIntoView()")
    expect(cell.locator(".cell_output pre")).to_have_attribute("tabindex", "0")


def test_back_returns_to_the_same_line_below_an_open_fold(page, book_url):
    open_page(page, f"{book_url}chapters/one.html")
    page.get_by_role("button", name="Solution to Exercise 1.1").click()
    paragraph = page.locator("#exercises > p").nth(40)
    paragraph.evaluate("(element) => element.scrollIntoView()")
    page.evaluate("settled()")
    top = paragraph.bounding_box()["y"]
    page.evaluate("document.querySelector('article a[href*=\"two.html\"]').click()")
    page.wait_for_url("**/two.html*")
    page.go_back()
    page.evaluate("settled()")
    assert paragraph.bounding_box()["y"] == pytest.approx(top, abs=2)
    expect(page.locator(".solution-content")).to_be_visible()


def test_site_built_without_node_has_formulas_and_search(page, create_book, serve_directory):
    book = create_book({"one": r"The quokka has $\E X$."})
    find_program = shutil.which
    with mock.patch("shutil.which", lambda name: None if name == "node" else find_program(name)):
        assert book.build(), book.stderr
    assert "KaTeX and MiniSearch are not in this site" in book.stdout
    open_page(page, f"{serve_directory(book.output_directory)}chapters/one.html")
    expect(page.locator("article mjx-container")).to_have_text("EX")
    page.keyboard.press("Control+k")
    page.get_by_role("searchbox").fill("quokka")
    expect(page.locator(".cm-search-results mjx-container")).to_have_text("EX")
    assert page.errors == []
