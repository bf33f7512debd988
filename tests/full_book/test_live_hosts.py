"""A real chapter on Debian's nginx with its own configuration, in Chromium and in Firefox."""

import json
import re
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.programs import require_node_package

NGINX_CONFIGURATION = Path("/etc/nginx/nginx.conf")
TEMPORARY_PATH_KINDS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def adapt_configuration(directory, site_directory, port):
    """Change only who runs nginx, where it writes, and which site it serves."""
    text = NGINX_CONFIGURATION.read_text()
    text = re.sub(
        r"(?m)^\s*(user|pid|error_log|access_log|include \S*(conf\.d|modules))\b.*", "", text
    )
    settings = [f"{kind}_temp_path {directory / kind};" for kind in TEMPORARY_PATH_KINDS]
    settings.append("access_log off;")
    settings.append(f'server {{ listen 127.0.0.1:{port}; root "{site_directory}"; }}')
    text, count = re.subn(r"include \S*sites-enabled.*", "\n".join(settings), text)
    assert count == 1 and "include /etc/nginx/mime.types;" in text
    return f"daemon off; master_process off; pid {directory / 'pid'};\n{text}"


@pytest.fixture(scope="module")
def nginx_url(require_program, site_directory, tmp_path_factory):
    executable = require_program("nginx", "/usr/sbin/nginx")
    directory = tmp_path_factory.mktemp("nginx")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    path = directory / "nginx.conf"
    path.write_text(adapt_configuration(directory, site_directory, port))
    with subprocess.Popen([executable, "-c", path, "-e", "stderr"]) as process:
        while not (directory / "pid").exists():  # nginx writes it once it is listening
            assert process.poll() is None, "nginx did not start"
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}/"
        process.terminate()


def test_first_tap_on_run_works_and_code_wraps_on_a_phone(nginx_url, open_live_tab):
    width = 390
    options = {"viewport": {"width": width, "height": 780}, "has_touch": True, "is_mobile": True}
    with open_live_tab(nginx_url, **options) as live:
        cell = live.tab.locator("div.cell:has(.cm-check)", has_text='"4/7"').first
        cell_id = cell.get_attribute("data-cell-id")
        live.edit(cell_id, live.get_code(cell_id).replace('"4/7"', '"4/8"'))
        cell = live.get_cell(cell_id)
        assert cell.locator(".cm-scroller").evaluate("box => box.scrollWidth <= box.clientWidth")

        button = cell.locator(".live-run")
        button.scroll_into_view_if_needed()
        live.tab.evaluate("settled()")
        box = button.bounding_box()
        live.tab.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        cell.locator(".cm-failed .cm-differs").first.wait_for()
        assert live.tab.evaluate("document.documentElement.scrollWidth") == width
        assert live.tab.errors == []


def test_chapter_runs_in_firefox(nginx_url, require_program, site_directory):
    script = Path(__file__).with_name("run_in_firefox.mjs")
    require_node_package("puppeteer-core")
    firefox = require_program("firefox-esr", "firefox")
    command = [
        require_program("node"),
        script,
        firefox,
        f"{nginx_url}chapters/markov/stationary.html",
    ]
    process = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, process.stderr
    report = json.loads(process.stdout)
    has_matplotlib = any(site_directory.glob("_static/live/matplotlib-*"))
    expected_states = {"done"} if has_matplotlib else {"done", "skipped"}
    assert len(report["cells"]) > 10
    assert [cell for cell in report["cells"] if cell["state"] not in expected_states] == []
    assert report["errors"] == []
