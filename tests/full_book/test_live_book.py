"""The real book in Chromium, with no outside request. The tests share one Python start."""

import json
import re

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.browser import open_tab
from tests.support.live_page import LivePage
from tests.support.programs import skip_unless_in_ci
from tests.support.sources import ROOT, list_pages_with_cells

STATIONARY = "chapters/markov/stationary.html"
FAILURE = "chapters/paper/step-6-failure.html"
PROGRESS = "chapters/back/progress.html"
ANSWER_ID = "stationary-ex-shop-answer"
VIEWPORTS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 780}}

RUN_EVERY_NODE = """() => {
    const { nodes, scheduler } = window.livePage;
    for (const node of nodes) node.isInView = () => false;  // so that they run in page order
    scheduler.run(nodes);
}"""
LIST_FAULTS = """cells => cells.flatMap(cell => {
    const { cellId, state } = cell.dataset;
    const messages = [...cell.querySelectorAll(".stderr, .katex-error")].map(el => el.textContent);
    if (state !== "done") messages.push(state, cell.querySelector(".traceback")?.textContent);
    const isDrawn = cell.querySelector(".cell_output img[src^='data:']");
    if (cell.matches(".tag_figure") && !isDrawn) messages.push("not redrawn");
    return messages.length ? [`${cellId}: ${messages.join(" ")}`] : [];
})"""


@pytest.fixture(scope="module")
def shared_tab(launch_browser, site_url):
    """A tab in a browser with the default compilers, since its Python runs for minutes."""
    with launch_browser() as browser, open_tab(browser) as tab:
        yield LivePage(tab).open(site_url + STATIONARY)


@pytest.fixture(params=VIEWPORTS)
def sized_tab(shared_tab, request):
    shared_tab.tab.set_viewport_size(VIEWPORTS[request.param])
    return shared_tab


@pytest.fixture
def _require_matplotlib(site_directory):
    if not any(site_directory.glob("_static/live/matplotlib-*")):
        skip_unless_in_ci("the site has no matplotlib: run `make browser-matplotlib`")


def get_id(cell):
    return cell.first.get_attribute("data-cell-id")


def list_values(live):
    return live.tab.locator(".live-eval").all_text_contents()


def fill_answer(live, answer):
    return live.get_code(ANSWER_ID).replace("answer(...)", f"answer({answer})")


def download(live, role, name):
    with live.tab.expect_download() as pending:
        live.tab.get_by_role(role, name=name).click()
    return pending.value


@pytest.mark.usefixtures("_require_matplotlib")
@pytest.mark.parametrize("name", [page.name for page in list_pages_with_cells()])
def test_every_cell_runs_and_every_figure_is_redrawn(name, site_url, shared_tab):
    live = shared_tab.replace_page(f"{site_url}{name}.html", is_hidden=True)
    book_values = list_values(live)
    live.tab.evaluate(RUN_EVERY_NODE)
    live.wait_until_idle()
    cells = live.tab.locator("div.cell:not(.tag_marking)")
    assert cells.count() > 0
    assert cells.evaluate_all(LIST_FAULTS) == []
    assert list_values(live) == book_values
    assert live.tab.errors == []


def test_warning_invalid_formula_and_exception_are_listed_as_faults(site_url, shared_tab):
    live = shared_tab.replace_page(site_url + STATIONARY)
    cell_id = get_id(live.tab.locator("div.cell"))
    formula = "type('Formula', (), {'_repr_latex_': lambda self: '$x^$'})()"
    live.edit(cell_id, f"import warnings\nwarnings.warn('planted')\ndisplay({formula})\n1 / 0")
    live.tab.evaluate("document.querySelector('article').style.display = 'none'")
    live.tab.evaluate("void livePage.scheduler.run(livePage.nodes.slice(0, 1))")
    live.wait_until_idle()
    [fault] = live.get_cell(cell_id).evaluate_all(LIST_FAULTS)
    for text in ("UserWarning: planted", r"\[x^\]", "failed", "ZeroDivisionError"):
        assert text in fault


@pytest.mark.usefixtures("_require_matplotlib")
def test_slider_redraws_a_figure_whose_code_is_folded(sized_tab, site_url):
    live = sized_tab.replace_page(site_url + STATIONARY)
    cell_id = get_id(live.tab.locator("div.tag_figure:has(.live-controls [type=range])"))
    cell = live.get_cell(cell_id)
    book_picture = cell.locator("img").first.get_attribute("src")
    slider = cell.get_by_role("slider").first
    slider.press("End" if slider.input_value() != slider.get_attribute("max") else "Home")
    live.wait_until_idle()
    assert f"= {slider.input_value()}  # @param" in live.get_code(cell_id)
    assert cell.locator("img").first.get_attribute("src").startswith("data:image/svg")
    assert (live.get_state(cell_id), live.list_stale_ids()) == ("done", [])
    expect(cell.locator("figcaption")).to_be_visible()
    expect(cell.locator(".cell_input")).to_be_hidden()

    live.press(cell_id, "Reset")
    assert cell.locator("img").first.get_attribute("src") == book_picture
    assert live.tab.errors == []


@pytest.mark.usefixtures("_require_matplotlib")
def test_new_seed_updates_the_prose_in_view_first(sized_tab, site_url):
    live = sized_tab.replace_page(site_url + FAILURE)
    book_values = list_values(live)
    seed = live.tab.get_by_role("spinbutton", name="seed").first
    cell_id = seed.evaluate("input => input.closest('div.cell').dataset.cellId")
    live.edit(cell_id, re.sub(r"seed = \d+", "seed = 12345", live.get_code(cell_id)))
    expect(seed).to_have_value("12345")
    live.tab.evaluate("""() => {
        const { nodes, scheduler } = window.livePage;
        const value = nodes.find((node) => node.element.matches(".live-eval[data-stale]"));
        value.element.scrollIntoView({ block: "start" });
        value.showOutputs = function (outputs) {
            Object.getPrototypeOf(this).showOutputs.call(this, outputs);
            const stale = nodes.filter((node) => node.element.matches(".tag_figure[data-stale]"));
            window.staleFigureCount = stale.length;
        };
        scheduler.run(nodes.filter((node) => node.isEdited));
    }""")
    live.wait_until_idle()
    assert live.tab.evaluate("staleFigureCount") > 0
    assert list_values(live) != book_values
    assert live.tab.locator("[data-stale]").count() == 0
    live.press(cell_id, "Reset")
    assert list_values(live) == book_values
    assert live.tab.errors == []


def test_answer_is_marked_whatever_is_edited_above(sized_tab, site_url):
    live = sized_tab.replace_page(site_url + STATIONARY)
    template = live.get_code(ANSWER_ID)
    live.edit(get_id(live.tab.locator("div.cell:not(.tag_figure)")), "while True: pass")
    for answer, verdict in [("[0.5, 0.5]", "wrong"), ('["3/7", "4/7"]', "right")]:
        live.edit(ANSWER_ID, template.replace("answer(...)", f"answer({answer})"))
        live.tab.keyboard.press("Shift+Enter")
        expect(live.get_cell(ANSWER_ID).locator(f".cm-{verdict}")).to_be_visible()
        live.wait_until_idle()


@pytest.mark.parametrize("viewport", VIEWPORTS.values(), ids=VIEWPORTS)
def test_work_survives_a_reload_and_reaches_the_notebook_and_another_browser(
    viewport, site_url, open_live_tab, tmp_path
):
    proof = "Let <b>x</b> cost \\$5 and $x^2 < 1$. $\\href{a}{b}$"
    with open_live_tab(site_url + STATIONARY, viewport=viewport) as live:
        live.tab.evaluate("() => { navigator.storage.persist = async () => (window.asked = true) }")
        code = fill_answer(live, '["3/7", "4/7"]')
        assert live.run(ANSWER_ID, code) == "done"
        assert live.tab.evaluate("window.asked")
        live.tab.get_by_role("textbox", name="Your answer").first.fill(proof)
        live.reload()
        expect(live.get_cell(ANSWER_ID).locator(".cm-right")).to_be_visible()
        assert live.list_stale_ids() == []
        preview = live.tab.locator(".live-preview").first
        expect(preview.locator(".katex")).to_have_count(1)
        expect(preview).to_contain_text("Let <b>x</b> cost $5 and")

        notebook = nbformat.read(download(live, "link", "Download notebook").path(), as_version=4)
        nbformat.validate(notebook)
        sources = [cell.source for cell in notebook.cells]
        assert code in sources
        assert any(r"Let \<b\>x\</b\> cost \$5 and $x^2 < 1$" in source for source in sources)
        assert f"%pip install {site_url}_static/live/condmean-" in sources[0]

        live.edit(ANSWER_ID, code + "  # changed")
        assert live.list_stale_ids() == [ANSWER_ID]
        live.open(site_url + PROGRESS)
        expect(live.tab.locator("[data-status=solved]")).to_contain_text("umbrella")
        expect(live.tab.locator("[data-status=written]")).to_have_count(1)
        download(live, "button", "Export my work").save_as(tmp_path / "work.json")
        assert live.tab.errors == []

    with open_live_tab(site_url + STATIONARY, viewport=viewport) as live:
        live.edit(ANSWER_ID, "newer = 1")
        live.open(site_url + PROGRESS)
        picker = live.tab.locator(".live-progress [type=file]")
        picker.set_input_files(ROOT / "package.json")
        expect(live.tab.locator(".live-import-message")).to_contain_text("not a file of work")
        picker.set_input_files(tmp_path / "work.json")
        expect(live.tab.locator("[data-status=written]")).to_have_count(1)
        assert read_stored_text(live, ANSWER_ID) == "newer = 1"
        live.tab.get_by_role("button", name="Use the file").click()
        assert read_stored_text(live, ANSWER_ID) == code + "  # changed"
        expect(live.tab.locator(".live-history")).to_contain_text("newer = 1")
        assert live.tab.errors == []


def read_stored_text(live, cell_id):
    key = f"condmean-work /course/ {STATIONARY.removesuffix('.html')}#{cell_id}"
    return json.loads(live.tab.evaluate("key => localStorage[key]", key))["text"]


def test_edits_stored_by_version_0_1_open_whole(site_url, live_page):
    """The file is the localStorage of a browser in which version 0.1.0 was edited."""
    storage = json.loads((ROOT / "tests/data/edits-format-1.json").read_bytes())
    edits = [json.loads(value)["code"] for key, value in storage.items() if "condmean" in key]
    live = live_page.open(site_url + PROGRESS)
    live.tab.evaluate("storage => Object.assign(localStorage, storage)", storage)
    live.reload()
    expect(live.tab.locator("[data-status=tried]")).to_contain_text("umbrella")
    assert "condmean-edit" not in live.tab.evaluate("Object.keys(localStorage).join()")

    cells = [("index.html", "check-step-6-chain-law"), (FAILURE, "setup"), (STATIONARY, ANSWER_ID)]
    opened = [live.open(site_url + path).get_code(cell_id) for path, cell_id in cells]
    assert sorted(opened) == sorted(edits)
    assert live.run(ANSWER_ID) == "done"
    expect(live.get_cell(ANSWER_ID).locator(".cm-right")).to_be_visible()
