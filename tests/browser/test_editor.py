"""A cell's editor, which opens when the reader starts to edit."""

import pytest
from playwright.sync_api import expect


def find_code_box(cell, text):
    """Return the rectangle of the first `text` in the code that `cell` displays."""
    script = """(cell, text) => {
        const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes(text));
        const start = walker.currentNode.data.indexOf(text);
        const range = new Range();
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + text.length);
        return range.getBoundingClientRect().toJSON();
    }"""
    return cell.evaluate(script, text)


@pytest.mark.parametrize(
    ("gesture", "expected"),
    [
        ("click", "print(len(weather.abstates)"),
        ("tap", "print(len(weather.abstates)"),
        ("drag", "print(len(weather.ab)"),
        ("tab", "abprint(len(weather.states)"),
    ],
)
def test_editor_opens_on_intent_and_keeps_the_position_and_every_key(
    open_live_tab, page_url, gesture, expected
):
    with open_live_tab(page_url, has_touch=True) as live:
        tab = live.tab
        held_routes = []
        tab.route("**/runtime-*/editor.js", lambda route: held_routes.append(route))
        cell = live.get_cell("draw")
        cell.evaluate("cell => cell.scrollIntoView({ block: 'center' })")
        tab.evaluate("settled()")
        assert (held_routes, tab.locator(".live-editor :is(.cm-editor, textarea)").count()) == (
            [],
            0,
        )

        box = find_code_box(cell, "states")
        start = (box["left"] + 1, box["top"] + box["height"] / 2)
        if gesture == "click":
            tab.mouse.click(*start)
        elif gesture == "tap":
            tab.touchscreen.tap(*start)
        elif gesture == "drag":
            tab.mouse.move(*start)
            tab.mouse.down()
            tab.mouse.move(box["right"] - 1, start[1])
            tab.mouse.up()
        else:
            cell.get_by_role("button", name="Run").focus()
            while not cell.locator("textarea").count():  # the copy button comes first
                tab.keyboard.press("Shift+Tab")
        tab.keyboard.type("a")  # CodeMirror has not arrived
        while not held_routes:
            tab.evaluate("new Promise(requestAnimationFrame)")
        held_routes[0].continue_()
        expect(cell.locator(".cm-content")).to_be_focused()
        tab.keyboard.type("b")
        assert live.get_code("draw").startswith(expected)
        assert tab.errors == []


def test_wrapped_code_hangs_below_its_indentation_and_stays_put_in_the_editor(
    open_live_tab, page_url
):
    with open_live_tab(page_url, viewport={"width": 360, "height": 700}) as live:
        cell = live.get_cell("upload")
        cell.scroll_into_view_if_needed()
        lines = cell.locator(".cm-line:visible")
        script = """line => {
            const range = new Range();
            range.selectNodeContents(line);
            const boxes = [...range.getClientRects()].filter(box => box.width);
            const lastRow = boxes.filter(box => box.top === boxes.at(-1).top);
            return { left: lastRow[0].left, height: line.offsetHeight };
        }"""
        before = lines.last.evaluate(script)
        assert before["left"] > find_code_box(lines.last, "print")["left"]
        cell.get_by_role("textbox").focus()
        expect(cell.locator(".cm-content")).to_be_focused()
        assert lines.last.evaluate(script) == pytest.approx(before, abs=1)


def test_editor_highlights_indents_and_releases_the_focus(live):
    live.edit("draw", "if True")
    expect(live.get_cell("draw").locator(".cm-content")).to_be_focused()
    live.tab.keyboard.type(":\npass")
    assert live.get_code("draw") == "if True:\n    pass"
    editor = live.get_cell("draw").get_by_role("textbox")
    expect(editor.locator(".k").first).to_have_text("if")
    live.tab.keyboard.press("Tab")
    expect(editor).not_to_be_focused()
