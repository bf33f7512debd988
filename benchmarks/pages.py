"""Measure how chapters open in Chromium, at phone width and with the CPU throttled four times.

python benchmarks/pages.py SITE [BASELINE_SITE] [--page chapters/paper/step-4 ...]

Task time is the main thread's CPU time, which other processes disturb least. Throttling is a busy
wait on that thread, so it is included.
"""

import argparse
import re
import shutil
import statistics
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from condmean.book.server import create_server

DEFAULT_PAGES = ["chapters/markov/chains", "chapters/paper/step-4"]
PHONE_VIEWPORT = {"width": 390, "height": 800}
COLUMNS = ["Main thread, s", "Blocked, s", "Layout shift", "Download, MB"]
OBSERVE = """
window.totals = { blocked: 0, shift: 0 };
new PerformanceObserver((list) => {
  for (const task of list.getEntries()) totals.blocked += (task.duration - 50) / 1000;
}).observe({ type: "longtask" });
new PerformanceObserver((list) => {
  for (const shift of list.getEntries()) totals.shift += shift.value;
}).observe({ type: "layout-shift" });
"""
WAIT_UNTIL_IDLE = """async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  while (!document.querySelector(".live-bar")) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await new Promise(requestIdleCallback);
  const bytes = performance.getEntries().reduce((sum, file) => sum + (file.transferSize ?? 0), 0);
  return [totals.blocked, totals.shift, bytes / 1e6];
}"""


@contextmanager
def serve_site(directory):
    """Yield the URL at which `directory` is served."""
    with create_server(directory, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def measure_page(browser, url, throttling_rate):
    """Open `url` with an empty cache, and return the values of `COLUMNS`."""
    with browser.new_context(viewport=PHONE_VIEWPORT) as context:
        context.set_default_timeout(300_000)
        context.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
        context.add_init_script(OBSERVE)
        tab = context.new_page()
        session = context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        session.send("Emulation.setCPUThrottlingRate", {"rate": throttling_rate})
        tab.goto(url)
        values = tab.evaluate(WAIT_UNTIL_IDLE)
        metrics = session.send("Performance.getMetrics")["metrics"]
        task_seconds = next(item["value"] for item in metrics if item["name"] == "TaskDuration")
        return [task_seconds, *values]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--page", nargs="+", default=DEFAULT_PAGES, dest="pages")
    parser.add_argument("--repeat-count", type=int, default=3)
    parser.add_argument("--throttling-rate", type=int, default=4)
    options = parser.parse_args()
    print("| Page | Site |", " | ".join(COLUMNS), "|\n" + "|---" * (len(COLUMNS) + 2) + "|")
    with sync_playwright() as playwright, ExitStack() as servers:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        urls = {site: servers.enter_context(serve_site(site)) for site in options.sites}
        for page in options.pages:
            samples = {site: [] for site in urls}
            for _ in range(options.repeat_count):  # interleaved, so that load affects sites alike
                for site, url in urls.items():
                    row = measure_page(browser, f"{url}{page}.html", options.throttling_rate)
                    samples[site].append(row)
            for site, rows in samples.items():
                medians = [statistics.median(column) for column in zip(*rows, strict=True)]
                cells = " | ".join(f"{median:.3f}" for median in medians)
                print(f"| {Path(page).stem} | {site.name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
