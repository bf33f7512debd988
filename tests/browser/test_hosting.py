"""Live cells on hosts that cache, lack a file, or do not hold Python."""

import hashlib
import json
import os
import shutil
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from condmean.book.export.live.assets import LIVE_DIRECTORY
from tests.support.browser import BROWSER_TIMEOUT_MS
from tests.support.live_chapter import PAGE_PATH
from tests.support.live_page import LivePage

FAKE_PYPLOT = """
numbers = []
get_fignums = numbers.copy
def close(which):
    numbers.clear()
class figure:
    def __init__(self, number=1):
        numbers[:] = [number]
    get_layout_engine = set_layout_engine = lambda *arguments: None
    def savefig(self, file, **options):
        file.write('<svg xmlns="http://www.w3.org/2000/svg" width="77"><!--π--></svg>'.encode())
"""


def update_manifest(site_directory, **changes):
    path = site_directory / LIVE_DIRECTORY / "manifest.json"
    manifest = json.loads(path.read_bytes()) | changes
    path.write_text(json.dumps(manifest))
    return manifest


class MinimalHandler(SimpleHTTPRequestHandler):
    """A host that knows three suffixes, refuses HEAD, and lets everything be cached."""

    def guess_type(self, path):
        types = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
        return types.get(path.rpartition(".")[2], "text/plain")

    def do_HEAD(self):
        self.send_error(405)

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()

    def log_message(self, format, *arguments):
        pass


@pytest.fixture
def minimal_host_url(site_copy):
    handler = partial(MinimalHandler, directory=site_copy)
    with ExitStack() as stack:
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        stack.callback(server.shutdown)
        yield f"http://127.0.0.1:{server.server_port}/"


def republish(site_directory):
    """Change the version and every hashed path, as a build with a new runtime does."""
    directory = site_directory / LIVE_DIRECTORY
    old = update_manifest(site_directory)
    (directory / old["app"]).rename(directory / "app-new")
    (directory / old["runtime"]).rename(directory / "runtime-new")
    paths = {"app": "app-new/", "library": "app-new/condmean.zip", "runtime": "runtime-new/"}
    update_manifest(site_directory, version="new", **paths)
    page_path = site_directory / PAGE_PATH
    page_path.write_text(page_path.read_text("utf-8").replace(old["version"], "new"), "utf-8")
    modified = page_path.stat().st_mtime + 10  # Last-Modified has a resolution of one second
    os.utime(page_path, (modified, modified))


def test_cached_page_runs_after_republishing_on_a_minimal_host(
    site_copy, minimal_host_url, browser
):
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(BROWSER_TIMEOUT_MS)
        live = LivePage(context.new_page())
        urls = []
        context.on("request", lambda request: urls.append(request.url))
        live.tab.goto(minimal_host_url + PAGE_PATH)
        live.edit("options", "6 * 7")
        assert [url for url in urls if url.endswith((".wasm", ".zip"))] == []

        republish(site_copy)
        live.tab.keyboard.press("Shift+Enter")
        expect(live.get_status("options")).to_contain_text("Reload the page")

        live.tab.goto(minimal_host_url + "index.html")
        live.tab.goto(minimal_host_url + PAGE_PATH, wait_until="commit")
        live.tab.wait_for_selector(
            "html[data-live-loaded] script[data-version=new]", state="attached"
        )
        assert live.tab.evaluate("performance.getEntriesByType('navigation')[0].type") == "reload"
        live.edit("imports", "import math")
        live.press("imports", "Run")
        expect(live.get_status("imports")).to_have_text("Done.")
        assert [url for url in urls if url.endswith("sympy.zip")] == []
        live.press_in_toolbar("Run all")
        expect(live.get_cell("options").locator(".cell_output")).to_have_text("42")


@pytest.mark.parametrize(
    ("pattern", "content", "expected"),
    [
        ("pyodide.asm.wasm", None, "pyodide.asm.wasm is missing"),
        ("pyodide.asm.wasm", "<html>Not found</html>", "Python could not be loaded"),
        ("python_stdlib.zip", None, "python_stdlib.zip is missing"),
        ("worker.js", None, "Python could not start"),
    ],
)
def test_failed_download_is_reported(live, pattern, content, expected):
    def respond(route):
        route.fulfill(status=404 if content is None else 200, body=content or "")

    live.tab.evaluate("python.stop('')")
    with live.tab.context.route(f"**/{pattern}", respond):
        assert live.run("rows") == "stopped"
    expect(live.get_status("rows")).to_contain_text(expected)


@pytest.mark.parametrize("pattern", ["manifest.json*", "graph.js"])
def test_page_says_why_the_cells_cannot_start(live_page, page_url, pattern):
    live_page.tab.route(f"**/{pattern}", lambda route: route.fulfill(status=404))
    live_page.open(page_url)
    expect(live_page.tab.locator(".live-page")).to_contain_text("The cells cannot start")


def test_opened_as_a_file_the_page_says_how_to_run_cells(live_book, page):
    page.goto((live_book.output_directory / PAGE_PATH).as_uri())
    expect(page.locator(".live-page")).to_contain_text("condmean serve")
    expect(page.locator(".cell_input pre").first).to_be_visible()
    assert page.errors == []


def pin_package(lock_path, name, path, dependencies):
    lock = json.loads(lock_path.read_bytes())
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    lock["packages"][name].update(file_name=path.name, sha256=digest, depends=dependencies)
    lock_path.write_text(json.dumps(lock))


def test_matplotlib_comes_from_a_mirror_if_its_hash_matches(site_copy, serve_directory, live_page):
    """The wheel is a fake of a few lines: tests/full_book draws with the real matplotlib."""
    wheel = site_copy / "mirror/matplotlib-1-py3-none-any.whl"
    wheel.parent.mkdir()
    with ZipFile(wheel, "w") as archive:
        archive.writestr(
            "matplotlib/__init__.py", "from contextlib import nullcontext as rc_context"
        )
        archive.writestr("matplotlib/pyplot.py", FAKE_PYPLOT)
        archive.writestr("matplotlib-1.dist-info/METADATA", "Name: matplotlib\nVersion: 1\n")
    runtime = update_manifest(site_copy, distribution="mirror/")["runtime"]
    lock_path = site_copy / LIVE_DIRECTORY / runtime / "pyodide-lock.json"
    pin_package(lock_path, "matplotlib", wheel, ["numpy"])
    content = wheel.read_bytes()

    wheel.write_bytes(content + b"modified")
    live = live_page.open(serve_directory(site_copy) + PAGE_PATH)
    assert live.run("figure", "import matplotlib.pyplot as plt\nplt.figure();") == "skipped"
    wheel.write_bytes(content)
    assert live.run("figure") == "done"
    assert "The caption." in live.get_output("figure")
    assert live.get_cell("figure").locator("img").evaluate("image => image.naturalWidth") == 77
    assert live.tab.errors == []  # the mirror was not asked for a second numpy


def test_without_npm_the_site_falls_back_on_the_distribution(
    live_book, create_book, serve_directory, live_page, monkeypatch
):
    bare = create_book({"one": "```{code-cell} python\n:id: only\npass\n```"})
    (bare.cache_directory / "runtimes").unlink()
    monkeypatch.setenv("CONDMEAN_PYODIDE_URL", "mirror")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert bare.build(), bare.stderr
    assert "npm is not installed" in bare.stdout + bare.stderr
    assert not list(bare.output_directory.rglob("*.wasm"))

    [runtime] = (live_book.output_directory / LIVE_DIRECTORY).glob("runtime-*")
    mirror = shutil.copytree(runtime, bare.output_directory / "mirror")
    for name in ("numpy", "sympy"):
        pin_package(mirror / "pyodide-lock.json", name, mirror / f"{name}.zip", [])
    live = live_page.open(serve_directory(bare.output_directory) + PAGE_PATH)
    assert live.run("only", "import sympy\nprint(sympy.factorint(12))") == "done"
    assert live.get_output("only") == "{2: 2, 3: 1}"
    assert live.tab.errors == []


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no address 127.0.0.2")
@pytest.mark.parametrize("host", ["localhost", "127.0.0.2"])
def test_browser_of_the_tests_reaches_no_other_host(page, tmp_path, host):
    """The other host is a server of this test, which would answer."""
    with ThreadingHTTPServer((host, 0), partial(MinimalHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        url = f"http://{host}:{server.server_port}/"
        with page.expect_event("requestfailed") as failure:
            page.evaluate("url => { new Image().src = url }", url)
        server.shutdown()
    assert failure.value.failure == "net::ERR_NAME_NOT_RESOLVED"
    assert page.errors == [f"outside request: {url}"]
