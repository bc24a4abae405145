"""From a slider to the screen, in Chromium; and the server's memory as uploads are replaced."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import both, report, simulated
from tests.browser.driver import chromium, serve, settle, upload


def streamlit(script):
    options = "--server.headless=true --server.address=127.0.0.1 --server.fileWatcherType=none"
    options += " --browser.gatherUsageStats=false --browser.serverAddress=127.0.0.1 --server.port"
    path = str(Path(__file__).with_name(script))
    return serve(command=[sys.executable, "-m", "streamlit", "run", path, *options.split()])


# Notes each frame in which the ROC chart's labels or the score chart's zones have changed. Its time
# is taken once the browser has painted it.
WATCH = """() => {
  window.redraws = [];
  const drawing = () => {
    const [roc, scores] = document.querySelectorAll('.js-plotly-plot');
    const label = roc?.querySelector('.annotation-text')?.textContent;
    const zones = [...(scores?.querySelectorAll('.shapelayer path') ?? [])];
    return label && zones.length ? label + zones.map((zone) => zone.getAttribute('d')) : null;
  };
  let shown = drawing();
  const look = () => {
    const now = drawing();
    if (now !== null && now !== shown) {
      shown = now;
      setTimeout(() => window.redraws.push(performance.now()));
    }
    requestAnimationFrame(look);
  };
  look();
  window.happened = {};
  for (const name of ['pointerdown', 'pointerup', 'keydown']) {
    addEventListener(name, (event) => { window.happened[name] = event.timeStamp; }, true);
  }
}"""


class Tab:
    def __init__(self, browser, address, track, reports_on="pointerup"):
        self.page = browser.new_page(viewport={"width": 1440, "height": 900})
        self.page.set_default_timeout(60_000)
        self.page.goto(address)
        self.page.wait_for_selector(".annotation-text")
        self.page.wait_for_timeout(2000)
        self.page.evaluate(WATCH)
        self.box = self.page.locator(track).first.bounding_box()
        self.changes, self.reports_on = 0, reports_on

    def point_at(self, position):
        box = self.box
        self.page.mouse.move(box["x"] + position * box["width"], box["y"] + box["height"] / 2)

    def click(self):
        self.point_at(0.35 + 0.25 * (self.changes % 2) + 0.015 * (self.changes % 7))
        self.page.mouse.down()
        self.page.mouse.up()
        return self.reports_on

    def press(self):
        self.page.keyboard.press("ArrowLeft" if self.changes % 2 else "ArrowRight")
        return "keydown"

    def latency(self, change):
        """Seconds from a change of the slider until both charts in view show it."""
        self.changes += 1
        self.page.evaluate("window.redraws = []")
        event = change(self)
        self.page.wait_for_timeout(1300)
        self.page.wait_for_function("window.redraws.length")
        # Or this tab's rerun would take time from the next tab's turn.
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')
        return self.page.evaluate(f"window.redraws.at(-1) - window.happened.{event}") / 1000

    def redraws_a_second(self, seconds=5):
        self.point_at(0.35)
        self.page.mouse.down()
        self.page.evaluate("window.redraws = []")
        start = time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            self.point_at(0.35 + 0.6 * abs(elapsed % 2 - 1))
            time.sleep(0.02)
        redraws = self.page.evaluate("window.redraws.length")
        self.page.mouse.up()
        return redraws / seconds


def live_tab(browser, address):
    return Tab(
        browser, address, "input[type=range][aria-label='False negative cost']", "pointerdown"
    )


def median_latencies(tabs, change):
    rounds = [[tab.latency(change) for tab in tabs] for _ in range(13)][2:]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def write_scores(path, rows, seed=0):
    labels, scores = simulated(rows, seed=seed)
    pq.write_table(pa.table({"label": labels, "score": scores}), path)
    return path


def beside_stock_widgets(browser):
    with serve() as ours, streamlit("stock_page.py") as same, streamlit("bare_page.py") as bare:
        tabs = [
            live_tab(browser, ours),
            Tab(browser, same, "[data-testid=stSlider] > div >> nth=1"),
            Tab(browser, bare, "[data-testid=stSlider] > div"),
        ]
        for way, change in (("click", Tab.click), ("key", Tab.press)):
            live, *others = median_latencies(tabs, change)
            for page, theirs in zip(("the same", "a bare"), others, strict=True):
                work = f"{way} to redraw: time of stock widgets on {page} page"
                report(work, live / theirs, at_most=0.5, detail=both(live, theirs))
        report("redraws while dragging", tabs[0].redraws_a_second(), at_least=10, unit="/s")
        for tab in tabs:
            tab.page.close()


def by_size(browser, folder):
    small, large = (write_scores(folder / f"{rows}.parquet", rows) for rows in (10**3, 10**7))
    with serve(large) as many, serve(small) as few:
        tabs = [live_tab(browser, address) for address in (many, few)]
        first, second = median_latencies(tabs, Tab.click)
        report(
            "slider to redraw, 1e7 rows: time with 1e3 rows",
            first / second,
            at_most=1.5,
            detail=both(first, second),
        )
        for tab in tabs:
            tab.page.close()


def replaced_uploads(browser, folder):
    with serve() as address:
        page, memory = live_tab(browser, address).page, []
        for number in range(24):
            rows = 2_000_000 + number
            upload(page, write_scores(folder / f"upload-{number}.parquet", rows, number))
            page.get_by_text(f"({rows:,} cases)").wait_for()
            settle(page)
            memory.append(psutil.Process(address.process.pid).memory_info().rss / 1e6)
        early, late = max(memory[:8]), max(memory[-8:])
        report(
            "server memory, last 8 of 24 uploads of 2e6 rows: first 8",
            late / early,
            at_most=1.25,
            detail=f"{late:.0f} MB and {early:.0f} MB",
        )
        page.close()


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        beside_stock_widgets(browser)
        by_size(browser, Path(folder))
        replaced_uploads(browser, Path(folder))


if __name__ == "__main__":
    main()
