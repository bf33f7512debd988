"""Time live cells in Chromium, on a site that has been built.

python benchmarks/live.py cells [SITE]      the slowest cells, apart from the loading of packages
python benchmarks/live.py controls [SITE]   from a move of each slider to its cell's result
python benchmarks/live.py start [SITE]      from a click to a first result, beside two baselines

`--page NAME ...` limits the first two to the pages whose names end so.
`start` needs npm, and `pip install jupyterlite-core==0.8.8 jupyterlite-pyodide-kernel==0.8.8`.
"""

import argparse
import hashlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import numpy as np
from playwright.sync_api import sync_playwright

from condmean.book.export.live.assets import LIVE_DIRECTORY
from condmean.book.export.live.runtime import PYODIDE, PYTHON_VERSION, RECIPE, WHEEL_PLATFORM
from condmean.book.server import create_server

REPEAT_COUNT = 3
JUPYTERLITE_PACKAGES = (
    "micropip ipython jedi parso asttokens decorator executing matplotlib-inline "
    "prompt-toolkit pure-eval pygments six stack-data traitlets wcwidth"
)
IMPORTS = {"numpy": "import numpy, condmean", "numpy and sympy": "import numpy, sympy, condmean"}
IS_IDLE = "!document.querySelector('[data-busy]')"
HAS_RESULT = "selector => document.querySelector(selector)?.textContent.trim() === '42'"
LIST_DURATIONS = "performance.getEntriesByType('measure').map(item => [item.name, item.duration])"
# This starts the page as live.js would, but with a Python that has imported the packages.
RUN_EVERY_CELL = """async ([manifest, pageName]) => {
    const importModule = path => import(manifest.baseUrl + manifest.app + path);
    const { startPage } = await importModule("page/page.js");
    const { PythonClient } = await importModule("python/client.js");
    const { WorkStore } = await importModule("work/store.js");
    const python = new PythonClient(manifest);
    const loadSeconds = {};
    async function timeCall(name, method, argument) {
        const start = performance.now();
        await python.call(method, argument);
        loadSeconds[name] = (performance.now() - start) / 1000;
    }
    await timeCall("Python, numpy and condmean", "start", []);
    for (const name of ["sympy", "matplotlib.pyplot"]) {
        const code = `import ${name}`;
        await timeCall(name, "run", { depth: 0, name, code, original: code });
    }
    const { nodes, scheduler } = startPage(manifest, pageName, new WorkStore("/"), python);
    for (const node of nodes) node.isInView = () => false;  // so that each runs once, in order
    scheduler.run(nodes);
    return loadSeconds;
}"""
MOVE_SLIDER = """async slider => {
    const cell = slider.closest("div.cell");
    cell.scrollIntoView({ behavior: "instant" });
    if (slider.valueAsNumber > Number(slider.min)) slider.stepDown();
    else slider.stepUp();
    const start = performance.now();
    slider.dispatchEvent(new Event("input"));
    while (cell.dataset.state === "busy") await new Promise(resolve => setTimeout(resolve, 5));
    return (performance.now() - start) / 1000;
}"""
RUN_WORKER = """source => new Promise(resolve => {
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    new Worker(url, { type: "module" }).onmessage = () => resolve();
})"""
BARE_PYODIDE_SOURCE = """
const { loadPyodide } = await import("%(url)spyodide/pyodide.mjs");
const pyodide = await loadPyodide({ packages: %(packages)s });
postMessage(pyodide.runPython("%(code)s; 6 * 7"));
"""


@contextmanager
def open_tab():
    """Open a tab with an empty cache, in a browser that resolves no host but loopback."""
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])
        tab = browser.new_page()
        tab.set_default_timeout(600_000)
        yield tab


def serve_directory(directory):
    server = create_server(directory, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def read_manifest(site_directory, page_suffixes):
    """Serve the site, and return its URL and its manifest with only the selected pages."""
    url = serve_directory(site_directory)
    manifest = json.loads((site_directory / LIVE_DIRECTORY / "manifest.json").read_bytes())
    pages = [name for name in manifest["pages"] if name.endswith(tuple(page_suffixes))]
    return url, manifest | {"baseUrl": f"{url}{LIVE_DIRECTORY}/", "pages": pages}


def time_cells(site_directory, page_suffixes):
    url, manifest = read_manifest(site_directory, page_suffixes)
    rows = []
    load_times = []
    with open_tab() as tab:
        tab.route("**/live.js*", lambda route: route.abort())
        for name in manifest["pages"]:
            tab.goto(f"{url}{name}.html")
            load_times.append(tab.evaluate(RUN_EVERY_CELL, [manifest, name]))
            tab.wait_for_function(IS_IDLE, polling=200)
            for cell_id, milliseconds in dict(tab.evaluate(LIST_DURATIONS)).items():
                rows.append((milliseconds / 1000, f"{name}: {cell_id}"))
            for cell in tab.locator("[data-state=failed], [data-state=stopped]").all():
                print(f"failed: {name}: {cell.get_attribute('data-cell-id')}", flush=True)
    for package in load_times[0]:
        seconds = statistics.median(times[package] for times in load_times)
        print(f"{seconds:6.2f} s  loading {package}, once for a page")
    for seconds, location in sorted(rows, reverse=True)[:20]:
        print(f"{seconds:6.2f} s  {location}")


def time_controls(site_directory, page_suffixes):
    url, manifest = read_manifest(site_directory, page_suffixes)
    with open_tab() as tab:
        for name in manifest["pages"]:
            tab.goto(f"{url}{name}.html")
            tab.wait_for_selector("html[data-live-loaded]")
            for cell in tab.locator("div.cell:has(.live-controls [type=range])").all():
                slider = cell.locator(".live-controls [type=range]").first
                slider.evaluate(MOVE_SLIDER)  # loads Python, and runs the cells above
                seconds = statistics.median(
                    slider.evaluate(MOVE_SLIDER) for _ in range(REPEAT_COUNT)
                )
                print(f"{seconds:6.2f} s  {name}: {cell.get_attribute('data-cell-id')}", flush=True)
                tab.wait_for_function(IS_IDLE, polling=200)


def install_baselines(directory, site_directory):
    """Install Pyodide as npm has it, with the same wheels, and a JupyterLite that uses it."""

    def run_command(*command):
        subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)

    npm_options = ["--ignore-scripts", "--prefix", "."]
    run_command(shutil.which("npm"), "install", *npm_options, f"pyodide@{PYODIDE}")
    pyodide_directory = (directory / "node_modules/pyodide").rename(directory / "pyodide")
    lock_path = pyodide_directory / "pyodide-lock.json"
    lock = json.loads(lock_path.read_bytes())
    packages = lock["packages"]

    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--dest", pyodide_directory]
    pip += ["--platform", WHEEL_PLATFORM, "--python-version", PYTHON_VERSION]
    run_command(*pip, "-r", RECIPE / "wheels.txt")
    pins = [f"{name}=={packages[name]['version']}" for name in JUPYTERLITE_PACKAGES.split()]
    run_command(*pip, *pins)
    run_command(*pip, "--dest", "pypi", "comm")  # or JupyterLite would ask PyPI for it
    shutil.copy(next((site_directory / LIVE_DIRECTORY).glob("*.whl")), pyodide_directory)

    packages["condmean"] = packages["mpmath"] | {"name": "condmean", "imports": ["condmean"]}
    for wheel in pyodide_directory.glob("*.whl"):
        name, version, *_ = wheel.name.lower().split("-")
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        entry = packages[name.replace("_", "-")]
        entry.update(file_name=wheel.name, version=version, sha256=digest)
    lock_path.write_text(json.dumps(lock))
    shutil.copytree(pyodide_directory, directory / "static/pyodide")  # where JupyterLite looks
    options = ["--apps", "repl", "--output-dir", "lite"]
    run_command(sys.executable, "-m", "jupyterlite_core", "build", *options)


# Each scenario prepares a tab, yields, and then does the part that is timed.


def run_in_book(tab, url, code):
    tab.goto(f"{url}chapters/markov/stationary.html")
    cell = tab.locator("div.cell:not(.tag_figure)").first
    cell.get_by_role("textbox").focus()
    cell.locator(".cm-content").fill(f"{code}; 6 * 7")
    yield
    cell.locator(".live-run").evaluate("button => button.click()")
    tab.wait_for_function(HAS_RESULT, arg="div.cell:not(.tag_figure) .cell_output", polling=50)


def run_in_bare_pyodide(tab, url, code):
    tab.goto(url)
    packages = json.dumps(code.removeprefix("import ").split(", "))
    yield
    tab.evaluate(RUN_WORKER, BARE_PYODIDE_SOURCE % {"url": url, "packages": packages, "code": code})


def run_in_jupyterlite(tab, url, code):
    yield
    tab.goto(f"{url}lite/repl/index.html?kernel=python&code={quote(code + '; 6 * 7')}")
    tab.wait_for_function(HAS_RESULT, arg=".jp-OutputArea-output", polling=50)


def read_clocks(tab):
    """Return the time, and the processor time of the whole browser, in seconds."""
    session = tab.context.browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    return np.array([time.perf_counter(), sum(item["cpuTime"] for item in processes)])


def time_scenario(scenario, url, code):
    with open_tab() as tab:
        steps = scenario(tab, url, code)
        next(steps)
        start = read_clocks(tab)
        next(steps, None)
        return read_clocks(tab) - start


def time_start(site_directory):
    with tempfile.TemporaryDirectory() as directory:
        install_baselines(Path(directory), site_directory)
        baseline_url = serve_directory(Path(directory))
        scenarios = [
            (run_in_book, serve_directory(site_directory)),
            (run_in_bare_pyodide, baseline_url),
            (run_in_jupyterlite, baseline_url),
        ]
        print("| First result with | Seconds of | Ours | Bare Pyodide | JupyterLite |")
        print("|---" * 5 + "|")
        for label, code in IMPORTS.items():
            times = []
            for _ in range(REPEAT_COUNT):
                times.append([time_scenario(scenario, url, code) for scenario, url in scenarios])
            for clock, row in zip(["clock", "processor"], np.min(times, axis=0).T, strict=True):
                print(f"| {label} | {clock} |", *(f"{value:.1f} |" for value in row), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=["cells", "controls", "start"])
    parser.add_argument("site", nargs="?", type=Path, default="_build/site")
    parser.add_argument("--page", nargs="+", default=[""], dest="page_suffixes")
    options = parser.parse_args()
    if not (options.site / LIVE_DIRECTORY / "manifest.json").exists():
        parser.error(f"{options.site} holds no site: run `condmean build` first")
    if options.task == "start":
        time_start(options.site.resolve())
    else:
        time_pages = time_cells if options.task == "cells" else time_controls
        time_pages(options.site.resolve(), options.page_suffixes)
