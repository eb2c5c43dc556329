"""Times a report in headless Chromium: python docs/time_report.py REPORT.html"""

import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
NEXT_FRAME = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
CLICK = f"""([selector, index]) => {{
    const elements = document.querySelectorAll(selector);
    elements[index % elements.length].dispatchEvent(new MouseEvent("click", {{ bubbles: true }}));
    return {NEXT_FRAME};
}}"""
TARGETS = ["#topic-list [data-topic]", "#map [data-topic]", "#topic-list .combine"]
TARGETS += ["#charts .year", "[data-trend]", "[data-count]", ".similar summary", "[data-zoom]"]

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read_clocks() -> tuple[float, float]:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return time.perf_counter(), next(m["value"] for m in metrics if m["name"] == "ThreadTime")

    def time_actions(name: str, actions: list[Callable[[], object]]) -> None:
        """Prints the wall time of `actions`, and the CPU time of the page's main thread."""
        times = []
        for action in actions:
            start = read_clocks()
            action()
            times.append([1000 * (b - a) for a, b in zip(start, read_clocks(), strict=True)])
        wall, cpu = (f"{median(t):5.0f} (max {max(t):5.0f})" for t in zip(*times, strict=True))
        print(f"{name:26} wall ms {wall}   CPU ms {cpu}")

    url = Path(sys.argv[1]).resolve().as_uri()
    time_actions("open", [lambda: (page.goto(url), page.evaluate(NEXT_FRAME))])
    wait_for_index = partial(page.evaluate, "papers.forEach(getSearchText)")
    time_actions("search index (background)", [wait_for_index])
    for selector in TARGETS:
        page.evaluate(CLICK, ["#reset", 0])
        time_actions(selector, [partial(page.evaluate, CLICK, [selector, n]) for n in range(1, 8)])
