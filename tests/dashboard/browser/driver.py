"""Starts the dashboard and Chromium, and works the page as a user would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.support import ROOT

STREAMLIT_RUN = (
    sys.executable,
    "-m",
    "streamlit",
    "run",
    str(ROOT / "app.py"),
    "--server.headless=true",
)

# Chromium looks up its maker's hosts at every start unless it is told not to.
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# Streamlit shows nothing between asking for a rerun and its start, so this notes the request as it
# leaves. It is answered once a later run's receipt and last element have arrived.
_RERUN_TAG = BackMsg(rerun_script={}).SerializeToString()[0]
_WATCH_REQUESTS = f"""() => {{
  if (window.isAnswered) return;
  const receipt = () => Number(document.querySelector('.st-key-receipt input')?.value);
  const send = WebSocket.prototype.send;
  let request;
  WebSocket.prototype.send = function (message) {{
    if (message[0] === {_RERUN_TAG}) request = {{ after: receipt() || 0 }};
    return send.call(this, message);
  }};
  addEventListener('rejectcore:drawn', () => request && (request.isDrawn = true));
  window.isAnswered = () => !request || (request.isDrawn && receipt() > request.after);
}}"""
# A widget passes its change on through a render and a task, so the state must last three frames.
_IS_SETTLED = """(calm) => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isDrawn = (place) => {
    const plot = place.querySelector('.rc-chart');
    return plot?.querySelector('.main-svg') && plot.layout?.width === plot.clientWidth;
  };
  const isMoving = (animation) =>
    animation.playState === 'running' && animation.effect.getTiming().iterations !== Infinity;
  const isCalm = window.isAnswered()
    && all('[data-testid="stApp"][data-test-script-state="notRunning"]').length
    && !all('[data-testid="stSkeleton"]').length
    && !window.rejectcoreMoves?.size
    && !window.rejectcoreQueue?.busy
    && (window.rejectcorePreview || !all('.st-key-previewer').length)
    && all('[class*=st-key-chart-]').every((place) => !place.clientWidth || isDrawn(place))
    && !document.getAnimations().some(isMoving)
    && document.fonts.status === 'loaded';
  calm.frames = isCalm ? calm.frames + 1 : 0;
  return calm.frames > 3;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


class Address(str):
    """A server's URL, which also knows its process."""

    process: subprocess.Popen


@contextmanager
def serve(
    *arguments, command=(sys.executable, "-m", "rejectcore", "app", "--no-browser", "--port")
):
    """Runs a fresh server on a free port, from a folder outside the checkout."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [*command, str(port), *map(os.fspath, arguments)], cwd=folder, stdout=subprocess.DEVNULL
        )
        try:
            _await_port(port, process)
            address = Address(f"http://127.0.0.1:{port}")
            address.process = process
            yield address
        finally:
            process.kill()
            process.wait()


def _await_port(port, process):
    for _ in range(900):
        assert process.poll() is None, "the server stopped"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("the server did not start")


def settle(page):
    """Waits until the page has the answer to what it asked, and has drawn it."""
    page.wait_for_selector(".st-key-drawn", state="attached")
    page.evaluate(_WATCH_REQUESTS)
    page.wait_for_function(_IS_SETTLED, arg={"frames": 0})


def next_frame(page):
    """Until the browser has painted, and has run the tasks that were waiting for that."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def until(page, condition):
    """Polls a state of the test's own. Playwright runs its handlers only during a call to it."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the state was never reached"
        next_frame(page)


def visit(page, url):
    """Opens Explore, and returns its answer."""
    page.goto(url)
    settle(page)
    return page.locator(".rc-answer")


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def type_number(page, label, value):
    box = page.locator("input:not([type=range])").and_(page.get_by_label(label, exact=True))
    box.fill(str(value))
    box.press("Enter")
    settle(page)


def click_on(target):
    """Waits for a still page, since a click is lost if its target moves while the button is down.

    Playwright's own `click` is for tests that act before the page has answered.
    """
    target.wait_for()
    settle(target.page)
    target.click()
    settle(target.page)


def click(page, name, role="button"):
    click_on(page.get_by_role(role, name=name, exact=True).first)


def open_section(page, title):
    settle(page)
    if (more := page.locator(".st-key-show-more-settings button")).count():
        click_on(more)
    click_on(page.get_by_test_id("stSidebar").locator("summary").filter(has_text=title))


def link_with(**settings):
    """Matches an address that has at least these parameters."""
    each = (f"(?=.*[?&]{name}={re.escape(str(value))}(&|$))" for name, value in settings.items())
    return re.compile("".join(each))


def upload(page, path):
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(path)


def chart(page, key):
    """The element of `live.chart(key=...)`. In the browser it has `.data` and `.layout`."""
    return page.locator(f".st-key-chart-{key} .rc-chart")
