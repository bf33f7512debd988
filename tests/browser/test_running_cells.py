"""Running live cells: their state, their dependents, their controls and their outputs."""

import pytest
from playwright.sync_api import expect

import condmean as cm
from tests.support.live_chapter import OTHER_ROWS


def list_values(live):
    return live.tab.locator(".live-eval").all_inner_texts()


def test_cell_starts_from_the_state_that_the_cells_above_leave(live):
    book_output = live.get_output("draw")
    for _ in range(2):  # the figure above consumes random numbers, and so does the cell itself
        assert live.run("draw") == "done"
        assert live.get_output("draw") == book_output
    assert live.run("options", "rows[0].reverse(); del checks; extra = 1") == "done"
    assert live.run("check") == "done"
    assert live.run("draw", "extra") == "failed"
    assert live.get_output("draw").splitlines() == [
        "cell 6, line 1: extra",
        "NameError: name 'extra' is not defined",
    ]
    expect(live.get_cell("draw").locator(".live-number")).to_have_text("Cell 6")
    assert live.tab.errors == []


def test_edit_reruns_its_dependents_only_and_reset_restores_the_book(live):
    book_check = live.get_output("check")
    live.edit("rows", OTHER_ROWS)
    assert {"rows", "check", "draw"} <= set(live.list_stale_ids())
    assert "new-answer" not in live.list_stale_ids()
    assert live.run("rows") == "done"
    states = [live.get_state(name) for name in ("figure", "check", "draw", "options")]
    assert states == ["", "failed", "done", ""]
    assert (live.list_stale_ids(), list_values(live)) == ([], ["1/2", "1"])
    expect(live.get_cell("check").locator(".cm-failed .cm-differs .katex").last).to_be_visible()
    expect(live.get_cell("check").locator(".traceback")).to_be_hidden()

    live.press("rows", "Reset")
    assert (live.get_state("check"), list_values(live)) == ("", ["3/4", "1"])
    expect(live.get_cell("check").locator(".cm-check:not(.cm-failed)")).to_contain_text(
        book_check.split()[0], ignore_case=True
    )
    assert live.tab.errors == []


def test_error_blocks_its_dependents_and_leaves_them_stale(live):
    assert live.run("rows", "rows = [") == "failed"
    assert "SyntaxError" in live.get_output("rows")
    expect(live.get_status("check")).to_have_text("Not run: there is an error in cell 3.")
    assert live.run("draw") == "blocked"
    assert live.list_stale_ids() == ["check", "draw"]
    assert live.run("options") == "done"
    assert live.run("rows", OTHER_ROWS) == "done"
    assert live.list_stale_ids() == []


def test_mutation_through_an_alias_and_a_deleted_draw_reach_later_cells(live):
    code = live.get_code("rows")
    live.run("rows", f"{code}\nfirst = rows[0]")
    live.run("check", "first[0] = 'changed'\nweather = cm.MarkovChain([[1]])")
    assert list_values(live) == ["changed", "1"]
    book_number = live.get_output("draw").split()[1]
    assert live.run("figure", "pass") == "done"
    assert live.get_output("draw").split()[1] != book_number


def test_consumed_iterator_is_replayed_and_a_library_setting_is_undone(live):
    live.run("rows", live.get_code("rows") + "\nnumbers = iter([1, 2])")
    for _ in range(2):
        live.run("options", "next(numbers)")
        assert live.get_output("options") == "1"
    live.run("options", "np.set_printoptions(precision=1)\nprint(np.array([1 / 3]))")
    assert live.get_output("options") == "[0.3]"
    live.run("options", "print(np.array([1 / 3]))")
    assert live.get_output("options") == "[0.33333333]"


def test_controls_edit_the_code_and_follow_it(live):
    cell = live.get_cell("options")
    cell.get_by_label("name").select_option("wet")
    cell.get_by_label("is_loud").check()
    expect(cell.locator(".cell_output")).to_have_text("WET")
    assert live.get_code("options").startswith('name = "wet"  # @param ["dry", "wet"]\n')
    live.edit("options", "name = 'fog'  # @param ['dry', 'wet']")
    expect(cell.get_by_role("combobox")).to_have_value("'fog'")
    expect(cell.get_by_role("checkbox")).to_have_count(0)


def test_without_matplotlib_a_figure_stays_stale_and_the_rest_follows(live):
    picture = live.get_cell("figure").locator("img").get_attribute("src")
    book_output = live.get_output("draw")
    live.press("imports", "Draw another")
    live.wait_until_idle()
    expect(live.get_status("figure")).to_contain_text("matplotlib could not be downloaded")
    assert live.get_cell("figure").locator("img").get_attribute("src") == picture
    assert live.list_stale_ids() == ["figure"]
    assert live.get_output("draw") != book_output
    assert f"seed = {list_values(live)[1]}  # @param" in live.get_code("imports")


def test_attempts_disturb_no_other_cell_and_marking_needs_no_other_cell(live):
    code = live.get_code("old-answer")
    for attempt, verdict in [("5", "wrong"), ("-2", "right")]:
        assert live.run("old-answer", code.replace("...", attempt)) == "done"
        expect(live.get_cell("old-answer").locator(f".cm-{verdict}")).to_be_visible()
    live.edit("old-answer", "while True: pass")
    assert live.run("old-solution") == "done"
    assert live.run("imports", "practice = None\n1 / 0") == "failed"
    assert live.run("new-answer", "square_question.answer(3)") == "done"
    expect(live.get_cell("new-answer").locator(".cm-right")).to_be_visible()
    expect(live.get_cell("new-marking").get_by_role("textbox", include_hidden=True)).to_have_count(
        0
    )


def test_marking_an_answer_keeps_the_state_of_the_page(live):
    assert live.run("draw") == "done"
    book_output = live.get_output("draw")
    assert live.run("new-answer", "square_question.answer(3)") == "done"
    live.tab.evaluate("performance.clearMeasures()")
    assert live.run("draw") == "done"
    assert live.get_output("draw") == book_output
    assert live.tab.evaluate("performance.getEntriesByType('measure').map(run => run.name)") == [
        "draw"
    ]


def test_stop_keeps_what_was_printed_and_a_crash_is_reported(live):
    live.edit("rows", "n = 0\nwhile True: print(n := n + 1)")
    live.press("rows", "Run")
    expect(live.get_cell("rows").locator(".cell_output")).to_contain_text("1000")
    live.edit("options", "'typed meanwhile'")
    live.press_in_toolbar("Stop")
    expect(live.get_status("rows")).to_have_text("Stopped.")
    assert live.get_output("rows").startswith("1\n2\n3\n")
    assert live.get_cell("rows").locator(".cell_output").bounding_box()["height"] < 500
    assert {"rows", "check", "options"} <= set(live.list_stale_ids())
    assert live.run("rows", "import os; os.abort()") == "stopped"
    expect(live.get_status("rows")).to_contain_text("Python crashed")
    live.press("rows", "Reset")
    live.press_in_toolbar("Run all")
    live.wait_until_idle()
    assert live.get_output("options") == "'typed meanwhile'"
    assert live.tab.locator("div.cell[data-state=done]").count() == 11


def test_printed_text_stays_text_and_is_truncated(live):
    text = r"<b>bold</b> \(x\) $y$"
    assert live.run("options", f"print(r'{text}')\nraise ValueError(r'{text}')") == "failed"
    assert live.get_output("options").count(text) == 3
    assert live.get_cell("options").locator(".cell_output :is(b, .katex)").count() == 0
    assert live.run("options", "list(range(10**6))") == "done"
    assert live.get_output("options").endswith("(the rest is not shown)")


def choose_file(live, name, content):
    """Choose a file in the control of the cell `upload`, which then runs."""
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    live.get_cell("upload").locator("input[type=file]").set_input_files(file)


def test_chosen_file_reaches_python_and_is_neither_sent_nor_stored(
    open_live_tab, page_url, tmp_path
):
    name = """<b>Höhe "1" #2.csv"""
    series = [1000.5 + index % 3 for index in range(200)]
    rows = [f"{index};{value}".replace(".", ",") for index, value in enumerate(series)]
    with open_live_tab(page_url) as live:
        requests = []
        live.tab.context.on("request", lambda request: requests.append(request))
        output = live.get_cell("upload").locator(".cell_output")
        status = live.get_cell("upload").locator(".live-file-status")

        choose_file(live, name, "\r\n".join(["\ufeffTag;Wert", *rows]).encode())
        expect(output).to_contain_text("1002.")
        expected = cm.predict_series(series).next_value
        assert float(live.get_output("upload")) == pytest.approx(expected, abs=1e-6)
        expect(status).to_have_text(name)

        choose_file(live, name, b"x\n1\nNA\n3\n")  # the same name, with other contents
        expect(output).to_contain_text("line 3 has a missing value")
        large_path = tmp_path / "large.csv"  # Playwright is slow to send a large buffer
        large_path.write_bytes(bytes(20_000_001))
        live.get_cell("upload").locator("input[type=file]").set_input_files(large_path)
        expect(status).to_contain_text("over 20 MB")

        assert {(request.method, request.post_data) for request in requests} == {("GET", None)}
        assert not any("csv" in request.url for request in requests)
        assert "1000,5" not in live.tab.evaluate("JSON.stringify(localStorage)")
        live.reload()
        expect(status).to_contain_text("again: files are not saved")
