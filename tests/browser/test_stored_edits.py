"""A reader's edits, across reloads, tabs and changes to the book."""

from playwright.sync_api import expect

from tests.support.live_chapter import OTHER_ROWS, PAGE_PATH
from tests.support.live_page import LivePage


def test_reset_all_asks_and_its_undo_survives_a_reload_and_reaches_other_tabs(live_page, page_url):
    live = live_page.open(page_url)
    original = live.get_code("rows")
    live.edit("rows", OTHER_ROWS)
    live.reload()
    assert live.get_code("rows") == OTHER_ROWS
    assert {"rows", "check"} <= set(live.list_stale_ids())
    expect(live.tab.locator(".live-eval[data-stale]").first).to_be_visible()

    live.press_in_toolbar("Reset all")  # Playwright dismisses the confirmation
    assert live.get_code("rows") == OTHER_ROWS
    live.tab.once("dialog", lambda dialog: dialog.accept())
    live.press_in_toolbar("Reset all")
    assert (live.get_code("rows"), live.list_stale_ids()) == (original, [])

    other = LivePage(live.tab.context.new_page()).open(page_url)
    other.press("rows", "Undo reset")
    expect(live.get_cell("rows").locator(".cell_input pre")).to_have_text(OTHER_ROWS)


def test_edit_follows_its_id_or_its_code_or_is_listed(site_copy, serve_directory, live_page):
    live = live_page.open(serve_directory(site_copy) + PAGE_PATH)
    live.edit("check", "same_id = 1")
    live.edit("draw", "same_code = 1")
    live.edit("rows", "<b>detached</b>")
    path = site_copy / PAGE_PATH
    html = path.read_text("utf-8").replace("17/48", "34/96").replace("3/4", "6/8")
    path.write_text(html.replace('"draw"', '"sample"').replace('"rows"', '"matrix"'), "utf-8")
    live.reload()
    assert (live.get_code("check"), live.get_code("sample")) == ("same_id = 1", "same_code = 1")
    expect(live.get_cell("check")).to_contain_text("The book has changed this cell")
    expect(live.tab.locator(".live-detached")).to_contain_text("<b>detached</b>")


def test_format_1_edit_of_an_instructors_page_finds_its_cell(live_page, page_url):
    live = live_page.open(page_url)
    entry = [f"condmean-edit /course/chapters/one 1/1 {live.get_code('rows')}", OTHER_ROWS]
    script = "([key, code]) => localStorage.setItem(key, JSON.stringify({ version: 1, code }))"
    live.tab.evaluate(script, entry)
    live.reload()
    assert live.get_code("rows") == OTHER_ROWS


def test_page_says_when_the_browser_refuses_to_store(live_page, page_url):
    live_page.tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    live = live_page.open(page_url)
    live.edit("rows", OTHER_ROWS)
    expect(live.get_cell("rows")).to_contain_text("will not keep your edit")
