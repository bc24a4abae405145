"""Takes every picture of the manual, in Chromium.

    python -m scripts.pictures [NAME ...]

Each picture shows the cases and the settings of the page that it stands on.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image
from playwright.sync_api import Browser

import rejectcore as rc
from rejectcore.locations import DATA_FOLDER
from tests.dashboard.browser.driver import chromium, settle
from tests.support import ROOT

PORT = 8650


def charts() -> dict[str, tuple[dict[str, Any], str, int]]:
    """For each picture: the options of `advise`, the chart's name and its height."""
    credit = {"data": DATA_FOLDER / "credit_scores.csv", "score": "logistic"}
    credit_costs = {"fp": 5, "fn": 20, "reject": 2}
    marker: dict[str, Any] = {"data": DATA_FOLDER / "marker_derivation.csv", "score": "marker"}
    second_cohort = {
        "data": DATA_FOLDER / "marker_validation.csv",
        "policy": rc.advise(**marker, sensitivity=0.9, specificity=0.9).policy,
    }
    payments = {
        "data": pd.read_csv(DATA_FOLDER / "payments.csv").query("date < '2025-12-01'"),
        **{"amount": "amount", "fn_per_amount": 1, "fp": 5, "fp_per_amount": 0.1, "reject": 2},
        **{"currency": "€", "max_reject_rate": 0.05},
    }
    digits = {"data": DATA_FOLDER / "digit_probabilities.csv", "defer": True, "max_error": 0.02}
    loans = {
        **{"data": DATA_FOLDER / "loans.csv", **credit_costs, "max_reject_rate": 0.2},
        **{"labelled_by": "score", "mature_until": "2025-09-22", "time": "date"},
    }
    routing = {
        "data": DATA_FOLDER / "digit_routing.csv",
        **{"defer": True, "max_error": 0.03, "fallback": "large_model"},
    }
    return {
        "costs": (credit | credit_costs, "scores", 320),
        "targets": (marker | {"sensitivity": 0.95, "specificity": 0.9}, "scores", 320),
        "evaluate": (second_cohort, "decision-curve", 380),
        "payments": (payments, "amounts", 400),
        "defer": (digits, "error", 380),
        "lender-labels": (loans, "labels", 260),
        "lender-timeline": (loans, "timeline", 460),
        "routing": (routing, "routing", 360),
        "routing-errors": (routing, "fallback", 320),
    }


def chart_picture(browser: Browser, options: dict[str, Any], chart: str, height: int) -> bytes:
    figure = rc.advise(**options).figures[chart]
    figure.update_layout(width=800, height=height, margin={"t": 36})
    if options.get("score") == "marker" and chart == "scores":
        figure.update_xaxes(range=[0, 110])  # a few very high values would squeeze the zones
    with browser.new_page() as page:
        page.set_content(figure.to_html(config={"displayModeBar": False}))
        return page.locator(".plot-container .svg-container").screenshot()


def dashboard_picture(browser: Browser) -> bytes:
    advice = rc.advise(DATA_FOLDER / "credit_scores.csv", score="logistic", fp=5, fn=20, reject=2)
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.set_default_timeout(120_000)
        page.goto(advice.dashboard(port=PORT, open_browser=False))
        settle(page)  # type: ignore[no-untyped-call]
        return page.screenshot()


def check_picture(browser: Browser) -> bytes:
    """The top of the page that `check --report` writes for the guide's March."""
    with tempfile.TemporaryDirectory() as folder:
        for month, seed, power in (("january", 0, 1), ("march", 2, 2)):
            labels, scores = rc.GaussianScenario(size=3000, prior=0.1, seed=seed).sample()
            cases = pd.DataFrame({"label": labels, "score": scores**power})
            cases.to_csv(Path(folder, f"{month}.csv"), index=False)
        advice = rc.advise(Path(folder, "january.csv"), fp=25, fn=100, reject=4)
        advice.policy.save(Path(folder, "policy.json"))
        check = ["check", "policy.json", "march.csv", "--report", "check.html"]
        # It exits 1, since March has drifted.
        command = [sys.executable, "-m", "rejectcore", *check]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False)
        report = Path(folder, "check.html").read_text(encoding="utf-8")
    with browser.new_page(viewport={"width": 900, "height": 496}) as page:
        page.set_content(report)
        return page.screenshot()


def save(name: str, picture: bytes) -> None:
    """With 256 colours, which makes the file about a third of the size."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    # The commonest colours stay as they are, or the zones' pale tints would merge.
    commonest = Counter(zip(*(band.tobytes() for band in image.split()), strict=True))
    kept = [level for colour, _ in commonest.most_common(64) for level in colour]
    palette = image.quantize(192, method=Image.Quantize.MAXCOVERAGE)
    palette.putpalette(kept + (palette.getpalette() or [])[: 3 * 192])
    small = image.quantize(palette=palette, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    takers: dict[str, Callable[[Browser], bytes]] = {
        name: partial(chart_picture, options=options, chart=chart, height=height)
        for name, (options, chart, height) in charts().items()
    }
    takers |= {"later": check_picture, "explore": dashboard_picture}
    parser = argparse.ArgumentParser(description="Takes the manual's pictures.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(takers)}")
    names = parser.parse_args().names or list(takers)
    if unknown := [name for name in names if name not in takers]:
        parser.error(f"there is no picture {unknown[0]!r}; choose from {', '.join(takers)}")
    with chromium() as browser:
        for name in names:
            save(name, takers[name](browser))
