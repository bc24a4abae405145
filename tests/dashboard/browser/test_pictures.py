"""A chart on a log axis, and as a file."""

import numpy as np
import pytest
from PIL import Image

from tests.dashboard.browser.driver import chart, click_on, settle, visit
from tests.dashboard.browser.sliders import hold, point_on
from tests.dashboard.browser.test_chart import zoom_in

PRIOR = "Prevalence"
_CLIPPED = """() => {
  const whole = document.documentElement.getBoundingClientRect();
  return [...document.querySelectorAll('text')].filter((text) => {
    const { left, right, top, bottom, width } = text.getBoundingClientRect();
    const isOut = left < 0 || top < 0 || right > whole.right || bottom > whole.bottom;
    return width && (isOut || text.closest('[clip-path]'));
  }).map((text) => text.textContent);
}"""


def saved(page, key, kind, folder):
    chart(page, key).hover()
    with page.expect_download() as download:
        click_on(chart(page, key).get_by_label(f"Download as {kind.upper()}"))
    download.value.save_as(path := folder / f"{key}.{kind}")
    return path


def test_a_picture_is_for_print_even_from_a_dark_phone(page, server, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    visit(page, server)
    legend = chart(page, "roc").locator(".legendtext").all_text_contents()
    with Image.open(saved(page, "roc", "png", tmp_path)) as png:
        assert png.info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert 2100 <= png.width < 2300
        grey = np.asarray(png.convert("L"))
    assert min(edge.min() for edge in (grey[:9], grey[-9:], grey[:, :9], grey[:, -9:])) == 255
    assert grey[-150:].min() < 80  # the axis's title

    svg = saved(page, "roc", "svg", tmp_path).read_text("utf-8")
    page.route("**/roc.svg", lambda route: route.fulfill(body=svg, content_type="image/svg+xml"))
    page.goto(f"{server}/roc.svg")
    assert page.locator(".legendtext").all_text_contents() == legend
    assert page.evaluate(_CLIPPED) == []


def test_a_zoom_shows_the_same_rates_when_the_axis_changes(page, server):
    visit(page, server)
    plot = chart(page, "roc").element_handle()
    linear = zoom_in(page, "roc")
    tpr = plot.evaluate("plot => plot.layout.yaxis.range")
    hold(page, PRIOR, 0.5)
    for position, scale, wanted in ((0.1, "log", np.log10(linear)), (0.6, "linear", linear)):
        page.mouse.move(*point_on(page, PRIOR, position))
        page.wait_for_function(
            "([plot, scale]) => plot.layout.xaxis.type === scale", arg=[plot, scale]
        )
        assert plot.evaluate("plot => plot.layout.xaxis.range") == pytest.approx(wanted)
        assert plot.evaluate("plot => plot.layout.yaxis.range") == tpr
        assert len(plot.query_selector_all(".xtick")) >= 2
    page.mouse.up()
    settle(page)
