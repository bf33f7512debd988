"""The whole book's site, and servers on loopback."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from filelock import FileLock
from selectolax.lexbor import LexborHTMLParser

from condmean.book.server import create_server
from tests.support.sources import PAGES, ROOT


def parse_page(path):
    """Return the tree of an HTML file. BeautifulSoup takes fifty times as long."""
    return LexborHTMLParser(path.read_text("utf-8"))


def select_in_articles(site_directory, selector):
    """Yield the page's name and each element of its article that matches `selector`."""
    for page in PAGES:
        tree = parse_page(site_directory / f"{page.name}.html")
        for element in tree.css(f"article :is({selector})"):
            yield page.name, element


@pytest.fixture(scope="session")
def site_directory(tmp_path_factory, worker_id):
    """The whole book, built once for all workers, with its PDF if TeX is installed.

    CONDMEAN_SITE names a site to use instead. The build's standard error is saved beside the
    site, with the suffix .log.
    """
    if prebuilt_site := os.environ.get("CONDMEAN_SITE"):
        return Path(prebuilt_site).resolve()
    output_directory = ROOT / "_build" / "tested-site"
    log_path = output_directory.with_suffix(".log")
    run_directory = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        run_directory = run_directory.parent
    status_path = run_directory / "site-exit-status.txt"
    with FileLock(status_path.with_suffix(".lock")):
        if not status_path.exists():
            command = [sys.executable, "-m", "condmean", "build", "--edition", "full"]
            command += ["--output", output_directory]
            if shutil.which("xelatex") and shutil.which("latexmk"):
                command.append("--pdf")
            process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
            log_path.parent.mkdir(exist_ok=True)
            log_path.write_text(process.stderr)
            status_path.write_text(str(process.returncode))
    if status_path.read_text() != "0":
        pytest.fail(f"The build failed.\n{log_path.read_text()}", pytrace=False)
    return output_directory


@pytest.fixture(scope="session")
def serve_directory(tmp_path_factory):
    """Serve a directory on loopback under a sub-path, and return its URL, ending in a slash."""

    def start_server(directory):
        root = tmp_path_factory.mktemp("server")
        (root / "course").symlink_to(directory)
        server = servers.enter_context(create_server(root, 0))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/course/"

    with ExitStack() as servers:
        yield start_server


@pytest.fixture(scope="session")
def site_url(serve_directory, site_directory):
    return serve_directory(site_directory)
