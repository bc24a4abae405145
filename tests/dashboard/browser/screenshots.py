"""Takes the README's picture. Usage: python -m tests.dashboard.browser.screenshots"""

from tests.dashboard.browser.driver import chromium, serve, settle
from tests.support import ROOT

if __name__ == "__main__":
    with serve() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{address}/?data=calibrated&fp=5&fn=20&reject=2")
        settle(page)
        page.screenshot(path=ROOT / "docs" / "images" / "explore.png")
