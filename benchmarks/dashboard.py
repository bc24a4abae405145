"""From a slider to the screen, in Chromium; and the server's memory.

python -m benchmarks.dashboard [explore | handle | pages | lessons | size | memory]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import both, report, simulated
from tests.dashboard.browser.driver import chromium, serve, settle, upload

MAIN = "[data-testid=stMain]"
EXPLORE = ".rc-answer, .st-key-chart-roc, .st-key-chart-scores"
OWN_COSTS = "fp=25&fn=40&reject=5"
EXAMPLE = f"data=overconfident&{OWN_COSTS}"


def streamlit(script):
    options = "--server.headless=true --server.address=127.0.0.1 --server.fileWatcherType=none"
    options += " --browser.gatherUsageStats=false --browser.serverAddress=127.0.0.1 --server.port"
    path = str(Path(__file__).parent / script)
    return serve(command=[sys.executable, "-m", "streamlit", "run", path, *options.split()])


# Notes each frame in which the words or the lines of a watched part in view have changed. Its time
# is taken once the browser has painted it.
WATCH = """(watched) => {
  window.redraws = [];
  const isInView = (part) => part.getBoundingClientRect().top < innerHeight - 40;
  const marks = 'p, h2, td, strong, .annotation-text, :is(.trace, .shapelayer) path';
  const drawing = () => [...document.querySelectorAll(watched)].filter(isInView)
    .flatMap((part) => [...part.querySelectorAll(marks)])
    .map((mark) => mark.textContent + mark.getAttribute('d') + mark.getAttribute('transform'))
    .join();
  let shown = drawing(), isDue = false;
  const look = () => {
    isDue = false;
    const now = drawing();
    if (now !== shown) setTimeout(() => window.redraws.push(performance.now()));
    shown = now;
  };
  const all = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(() => (isDue ||= requestAnimationFrame(look))).observe(document.body, all);
  window.happened = {};
  for (const name of ['pointerdown', 'pointerup', 'keydown']) {
    addEventListener(name, (event) => { window.happened[name] = event.timeStamp; }, true);
  }
}"""


class Tab:
    """A page and one of its sliders. A stock one reports on release, a live one on the press."""

    def __init__(self, browser, address, watched, slider, *, is_stock=False):
        self.page = browser.new_page(viewport={"width": 1440, "height": 900})
        self.page.set_default_timeout(60_000)
        self.page.goto(address)
        track = "[data-testid=stSlider] > div" if is_stock else "input[type=range], .rc-handle"
        self.track = self.page.locator(slider).locator(track).first
        self.track.wait_for()
        self.rest(1500)
        self.track.scroll_into_view_if_needed()
        self.page.evaluate(WATCH, watched)
        self.changes, self.reports_on = 0, "pointerup" if is_stock else "pointerdown"
        self.click()  # the thumb may start where the first timed click lands
        self.rest(1500)

    def rest(self, milliseconds):
        """Or this tab's rerun would take time from the next tab's turn."""
        for _ in range(2):
            self.page.wait_for_timeout(milliseconds / 2)
            self.page.wait_for_selector('[data-test-script-state="notRunning"]')

    def point_at(self, position):
        box = self.track.bounding_box()
        self.page.mouse.move(box["x"] + position * box["width"], box["y"] + box["height"] / 2)

    def click(self):
        """Near and far in turn, as a click on the thumb would change nothing."""
        self.point_at(0.35 + 0.3 * (self.changes % 2) + 0.015 * (self.changes % 7))
        self.page.mouse.down()
        self.page.mouse.up()
        return self.reports_on

    def press(self):
        self.page.keyboard.press("ArrowLeft" if self.changes % 2 else "ArrowRight")
        return "keydown"

    def latency(self, change):
        """Seconds from a change of the slider until every watched part shows it."""
        self.changes += 1
        self.page.evaluate("window.redraws = []")
        event = change(self)
        self.page.wait_for_function("window.redraws.length", polling=250)
        self.rest(1000)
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


def median_latencies(tabs, change, rounds=7):
    times = [[tab.latency(change) for tab in tabs] for _ in range(rounds + 1)][1:]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def write_scores(path, rows, seed=0):
    labels, scores = simulated(rows, seed=seed)
    pq.write_table(pa.table({"label": labels, "score": scores}), path)
    return path


def beside_stock_widgets(browser, views, at_most, changes=(Tab.click,), rounds=7):
    """Each view is a name, an address, the parts to watch and where the slider is."""
    with serve() as ours, streamlit("stock_page.py") as stock:
        for name, path, *places in views:
            tabs = [Tab(browser, ours + path, *places)]
            tabs.append(Tab(browser, stock + path, *places, is_stock=True))
            for change in changes:
                live, theirs = median_latencies(tabs, change, rounds)
                work = f"{name}, {change.__name__}: time on stock widgets"
                report(work, live / theirs, at_most=at_most, detail=both(live, theirs))
            if Tab.press in changes:
                report("redraws while dragging", tabs[0].redraws_a_second(), unit="/s")
            for tab in tabs:
                tab.page.close()


def explore(browser, _):
    view = ("Explore", f"/?{EXAMPLE}", EXPLORE, ".st-key-track-fn")
    beside_stock_widgets(browser, [view], 0.3, (Tab.click, Tab.press))


def handle(browser, _):
    with serve() as address:
        places = (".st-key-handle-lower", ".st-key-track-fn")
        tabs = [Tab(browser, f"{address}/?{EXAMPLE}", EXPLORE, place) for place in places]
        first, second = median_latencies(tabs, Tab.press)
        work = "a threshold's handle to redraw: time of a cost slider"
        report(work, first / second, at_most=1.25, detail=both(first, second))
        for tab in tabs:
            tab.page.close()


def pages(browser, _):
    watched = {"Validate": ".st-key-validate-verdict", "Deploy": ".rc-answer"}
    views = [
        (name, f"/{name.lower()}?{EXAMPLE}", parts, ".st-key-track-fn")
        for name, parts in watched.items()
    ]
    beside_stock_widgets(browser, views, 0.5)


def lessons(browser, _):
    watched = "[class*=st-key-chart-], .rc-reading"
    views = [(f"lesson {n}", f"/learn?lesson={n}", watched, MAIN) for n in range(1, 11)]
    beside_stock_widgets(browser, views, 0.5, rounds=3)


def size(browser, folder):
    small, large = (write_scores(folder / f"{rows}.parquet", rows) for rows in (10**3, 10**7))
    with serve(large) as many, serve(small) as few:
        links = (f"{address}/?data=file&{OWN_COSTS}" for address in (many, few))
        tabs = [Tab(browser, link, EXPLORE, ".st-key-track-fn") for link in links]
        first, second = median_latencies(tabs, Tab.click)
        work = "slider to redraw, 1e7 rows: time with 1e3 rows"
        report(work, first / second, at_most=1.5, detail=both(first, second))
        for tab in tabs:
            tab.page.close()


def memory(browser, folder):
    with serve() as address:
        page, used = browser.new_page(), []
        page.goto(f"{address}/?{OWN_COSTS}")
        settle(page)
        for number in range(24):
            rows = 2_000_000 + number
            upload(page, write_scores(folder / f"upload-{number}.parquet", rows, number))
            page.get_by_text(f"{rows:,} cases").first.wait_for()
            settle(page)
            used.append(psutil.Process(address.process.pid).memory_info().rss / 1e6)
        early, late = max(used[:8]), max(used[-8:])
        work = "server memory, last 8 of 24 uploads of 2e6 rows: first 8"
        report(work, late / early, at_most=1.25, detail=f"{late:.0f} MB and {early:.0f} MB")
        page.close()


PARTS = {each.__name__: each for each in (explore, handle, pages, lessons, size, memory)}

if __name__ == "__main__":
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](browser, Path(folder))
