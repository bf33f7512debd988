"""Each page on a phone, and for readers who use a keyboard, a screen reader or the dark theme."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_page, open_tab
from tests.support.programs import require_node_package
from tests.support.sources import PAGES

PAGE_NAMES = [page.name for page in PAGES]
SOURCE_PAGE = "_modules/condmean/markov/stationary"
PHONE_VIEWPORT = {"width": 360, "height": 700}
DESKTOP_VIEWPORT = {"width": 1400, "height": 700}
FITS_VIEWPORT = "document.documentElement.scrollWidth <= innerWidth"
LIST_UNRENDERED_FORMULAS = """[...document.querySelectorAll("article .math")]
  .filter((formula) => !formula.querySelector(".katex math"))
  .map((formula) => formula.textContent)"""
UNFOLD_ALL = """async () => {
  delete document.documentElement.dataset.lazyLayout;
  for (const button of document.querySelectorAll(".toggle-hidden .toggle-button")) button.click();
  for (const details of document.querySelectorAll("article details")) details.open = true;
  await settled();
}"""
PLANT_FAULTS = """() => {
  const formula = document.querySelector("article p > span.math").outerHTML;
  const sentence = "This sentence is longer than its link.";
  document.querySelector("article section").insertAdjacentHTML("beforeend", `
    <style>
      [data-theme=light] #pale { color: #ddd }
      [data-theme=dark] #dim { background: #bbb }
      #plain { color: color-mix(in srgb, currentcolor 90%, blue) !important }
      #plain { text-decoration: none !important }
      #unnamed .katex-mathml { display: none }
    </style>
    <p>${sentence} <a href="#">A link</a></p>
    <p>${sentence} <a href="#" id="plain">A link</a></p>
    <p id="pale">${sentence}</p>
    <p id="dim">${sentence}</p>
    <div><a href="#" id="unnamed">${formula}</a></div>
    <button></button>`);
}"""
AUDIT = Path(__file__).with_name("audit.js").read_text("utf-8")


def audit_page(page):
    """Return axe-core's serious violations. Colours that passed on an earlier page are skipped."""
    result = page.evaluate(AUDIT, list(page.passed_appearances))
    if not result["violations"]:
        page.passed_appearances.update(result["appearances"])
    return result["violations"]


@pytest.fixture(scope="module")
def shared_tab(browser):
    axe_path = require_node_package("axe-core") / "axe.min.js"
    with open_tab(browser) as tab:
        tab.add_init_script(path=axe_path)
        tab.passed_appearances = set()
        yield tab


@pytest.fixture
def page(shared_tab):
    """The same tab for every test, since a new one must load fonts and compile scripts again."""
    shared_tab.goto("about:blank")
    shared_tab.mouse.move(0, 0)
    shared_tab.set_viewport_size(DESKTOP_VIEWPORT)
    shared_tab.errors.clear()
    return shared_tab


@pytest.mark.parametrize("name", [*PAGE_NAMES, SOURCE_PAGE])
def test_page_is_typeset_fits_a_phone_and_is_accessible(shared_tab, site_url, name):
    page = shared_tab
    page.errors.clear()
    open_page(page, f"{site_url}{name}.html", PHONE_VIEWPORT)
    assert page.evaluate(LIST_UNRENDERED_FORMULAS) == []
    assert page.evaluate(FITS_VIEWPORT)
    page.evaluate(UNFOLD_ALL)
    assert page.evaluate(FITS_VIEWPORT)
    assert page.errors == []
    assert audit_page(page) == []


def test_sidebars_are_accessible(page, site_url):
    open_page(page, site_url)
    assert audit_page(page) == []


def test_open_editor_is_accessible(page, site_url):
    open_page(page, site_url)
    cell = page.locator("div.cell:has(.cm-check)").first
    cell.get_by_role("textbox").focus()
    expect(cell.locator(".cm-content")).to_be_focused()
    assert audit_page(page) == []


def test_map_opens_on_direct_neighbours_and_stays_accessible_when_expanded(page, site_url):
    open_page(page, f"{site_url}chapters/back/map.html#mw-thm-part-3", PHONE_VIEWPORT)
    cited_names = page.locator(".cm-selected .cm-map-rests-on a").all_text_contents()
    node_names = page.locator(".cm-map-dependencies strong").all_text_contents()
    assert sorted(node_names) == sorted(cited_names)

    # Follow the last dependency as deep as it goes.
    selector = ".cm-map-dependencies .cm-map-expand"
    while page.locator(selector).last.get_attribute("aria-expanded") == "false":
        page.locator(selector).last.click()
    assert page.locator(".cm-map-tree .cm-map-tree .cm-map-tree").count() > 0
    assert page.evaluate(FITS_VIEWPORT)
    assert audit_page(page) == []


def test_audit_detects_faults_in_the_last_of_many_similar_elements(page, site_url):
    open_page(page, f"{site_url}chapters/markov/rain-lab.html")
    page.evaluate(PLANT_FAULTS)
    page.evaluate(UNFOLD_ALL)  # as for every page
    rules = {violation.partition(":")[0] for violation in audit_page(page)}
    assert rules == {
        "light button-name",
        "light link-name",
        "light color-contrast",
        "dark color-contrast",
        "light link-in-text-block",
        "dark link-in-text-block",
    }


def test_audit_detects_a_low_contrast_token(page, site_url):
    open_page(page, f"{site_url}{SOURCE_PAGE}.html")
    page.add_style_tag(content=".highlight .k { color: #ddd !important }")
    assert any(violation.startswith("light color-contrast") for violation in audit_page(page))


def test_solution_unfolds_and_wide_formula_scrolls_by_keyboard(page, site_url):
    url = f"{site_url}chapters/markov/chains.html#exercises"
    open_page(page, url, {"width": 240, "height": 700})  # as at a high zoom
    solution = page.locator(".solution-content").first
    expect(solution).to_be_hidden()
    page.get_by_role("button", name="Solution to Exercise 1.1").first.press("Enter")
    expect(solution).to_be_visible()
    page.evaluate("settled()")
    formula = page.locator("div.math[tabindex='0']:visible").first
    formula.press("ArrowRight")
    expect(formula).not_to_have_js_property("scrollLeft", 0)


@pytest.mark.parametrize("viewport", [PHONE_VIEWPORT, DESKTOP_VIEWPORT], ids=["phone", "desktop"])
def test_search_is_within_reach_at_the_end_of_a_late_chapter(page, site_url, viewport):
    open_page(page, f"{site_url}chapters/paper/remarks.html#exercises", viewport)
    expect(page.get_by_role("button", name="Search")).to_be_in_viewport()  # there is only one


def test_search_results_and_previews_are_accessible(page, site_url):
    open_page(page, f"{site_url}search.html?q=4/7", PHONE_VIEWPORT)
    page.locator(".cm-search-results mark .katex").first.wait_for()
    assert audit_page(page) == []
    open_page(page, f"{site_url}chapters/back/notation.html")
    page.locator("article td a").first.hover()
    page.locator(".cm-preview .katex").first.wait_for()
    assert audit_page(page) == []


def test_menu_and_next_link_work_on_a_phone(page, site_url):
    open_page(page, site_url, PHONE_VIEWPORT)
    page.locator(".primary-toggle:visible").click()
    page.evaluate("settled()")
    page.locator(f".bd-sidenav a[href$='{PAGE_NAMES[1]}.html']:visible").click()
    page.wait_for_url(f"{site_url}{PAGE_NAMES[1]}.html")
    page.evaluate("settled()")
    page.locator("a.right-next").click()
    page.wait_for_url(f"{site_url}{PAGE_NAMES[2]}.html")
    assert page.errors == []
