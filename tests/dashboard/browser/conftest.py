import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.driver import chromium, serve

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium") and not shutil.which("chromium-browser"):
        pytest.skip("needs Chromium on the PATH; on Debian, run `apt-get install chromium`")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    """The address of a running dashboard. `driver.serve` starts a fresh one."""
    with serve() as address:
        yield address


@pytest.fixture
def page(browser):
    """A tab of 1440×900. The test fails if it asks another host, or if the page breaks."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(60_000)
    tab, addresses, errors = context.new_page(), [], []
    tab.on("request", lambda request: addresses.append(request.url))
    tab.on("websocket", lambda socket: addresses.append(socket.url))
    tab.on("pageerror", lambda error: errors.append(str(error)))
    yield tab
    tracebacks = tab.get_by_test_id("stException").all_inner_texts()
    context.close()
    hosts = {urlsplit(url).hostname for url in addresses if url.startswith(("http", "ws"))}
    assert hosts <= {"127.0.0.1"}
    assert (errors, tracebacks) == ([], [])
