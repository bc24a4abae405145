"""Takes the manual's pictures of charts, in Chromium. Run: python -m scripts.pictures"""

import warnings
from typing import Any

import rejectcore as rc
from rejectcore.locations import DATA_FOLDER
from tests.dashboard.browser.driver import chromium
from tests.support import ROOT

LOANS: dict[str, Any] = {
    **{"fp": 5, "fn": 20, "reject": 2, "max_reject_rate": 0.2},
    **{"labelled_by": "score", "mature_until": "2025-09-22", "time": "date"},
}
ROUTING: dict[str, Any] = {"defer": True, "max_error": 0.03, "fallback": "large_model"}
# Each picture's file of cases, options, chart and height.
CHARTS = {
    "lender-labels": ("loans.csv", LOANS, "labels", 260),
    "lender-timeline": ("loans.csv", LOANS, "timeline", 460),
    "routing": ("digit_routing.csv", ROUTING, "routing", 360),
    "routing-errors": ("digit_routing.csv", ROUTING, "fallback", 320),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    with chromium() as browser:
        for name, (file, options, chart, height) in CHARTS.items():
            figure = rc.advise(DATA_FOLDER / file, **options).figures[chart]
            figure.update_layout(width=800, height=height)
            page = browser.new_page()
            page.set_content(figure.to_html(config={"displayModeBar": False}))
            page.locator(".plot-container .svg-container").screenshot(
                path=ROOT / "docs" / "images" / f"{name}.png"
            )
