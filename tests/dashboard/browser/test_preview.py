"""While a slider is held, Explore shows what a release would, and never anything older."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.driver import (
    chart,
    click_on,
    link_with,
    open_section,
    settle,
    slider,
    type_number,
    upload,
    visit,
)
from tests.dashboard.browser.sliders import PARTS, SHOWS, Gate, hold, parts_at, point_on


@pytest.mark.parametrize(
    ("query", "name", "setting", "position"),
    [
        ("fn=40", "False negative cost", "fn", 0.6),
        ("fn=40", "Prevalence", "sim_prior", 0.4),
        ("data=margin", "Review cost", "reject", 0.6),  # the band and one of its lines vanish
        ("data=calibrated&max_reject_rate=0.3", "Review capacity", "max_reject_rate", 0.3),
    ],
)
def test_a_held_slider_shows_what_its_link_shows_without_a_rerun(
    page, server, query, name, setting, position
):
    gate = Gate(page)
    page.set_viewport_size({"width": 1440, "height": 1400})
    visit(page, f"{server}/?{query}")
    if name == "Review capacity":
        open_section(page, name)
    before, asked = page.evaluate(PARTS), gate.asked
    value = float(hold(page, name, position)) / (1 if "cost" in name else 100)
    others = [each for each in query.split("&") if not each.startswith(setting)]
    wanted = parts_at(page, f"{server}/?{'&'.join([*others, f'{setting}={value}'])}")
    assert len(wanted) == 6
    assert all(wanted[key] != before[key] for key in ("answer", "roc", "scores"))
    page.wait_for_function(SHOWS, arg=wanted)
    assert gate.asked == asked


def test_a_part_catches_up_when_it_is_scrolled_into_view(page, server):
    page.set_viewport_size({"width": 1440, "height": 720})
    visit(page, server + "/?fn=40")
    before, start = page.evaluate(PARTS), slider(page, "False negative cost").input_value()
    value = hold(page, "False negative cost", 0.6)
    wanted = parts_at(page, f"{server}/?fn={value}")
    page.wait_for_function(SHOWS, arg={"answer": wanted["answer"]})
    assert page.evaluate(PARTS)["outcomes"] == before["outcomes"] != wanted["outcomes"]
    page.get_by_test_id("stMain").evaluate("main => main.scrollBy(0, 500)")
    page.wait_for_function(SHOWS, arg=wanted)

    # Back at its start, the slider leaves no trace on the part that is out of view again.
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    slider(page, "False negative cost").fill(start)
    page.mouse.up()
    page.wait_for_function(SHOWS, arg=before)


def test_a_late_rerun_never_takes_the_page_back(page, server):
    gate = Gate(page)
    visit(page, server + "/?fn=40")
    first = gate.click_and_delay(page, "False negative cost")
    second = hold(page, "False positive cost", 0.6)
    wanted = parts_at(page, f"{server}/?fn={first}&fp={second}")
    in_view = {key: wanted[key] for key in ("answer", "rule-costs", "roc")}
    page.wait_for_function(SHOWS, arg=in_view)

    page.evaluate(
        f"""(wanted) => {{
          window.seen = [];
          const look = () => {{ seen.push(({SHOWS})(wanted)); requestAnimationFrame(look); }};
          look();
        }}""",
        in_view,
    )
    gate.open()
    expect(page).to_have_url(link_with(fn=first))
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"fp={second}"))
    settle(page)
    assert set(page.evaluate("seen")) == {True}


def test_an_impossible_step_gets_its_sentence_over_a_page_that_stays(page, server):
    visit(page, server)
    plot = chart(page, "roc").element_handle()
    hold(page, "False positive cost", 0.01)
    expect(page.get_by_role("alert")).to_contain_text("must be above the true negative cost")
    expect(chart(page, "roc")).to_have_css("opacity", "0.2")
    page.mouse.move(*point_on(page, "False positive cost", 0.5))
    expect(page.get_by_role("alert")).to_have_count(0)
    assert plot.evaluate("plot => plot.isConnected && getComputedStyle(plot).opacity") == "1"

    page.mouse.move(*point_on(page, "False positive cost", 0.01))
    page.mouse.up()
    expect(page).to_have_url(link_with(fp=0))
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(1)
    expect(chart(page, "roc")).to_have_count(0)


def test_reruns_take_over_where_the_preview_cannot_be_reached(page, server):
    page.route("**/_preview/*", lambda route: route.abort())
    visit(page, server)
    value = hold(page, "False negative cost", 0.6)
    page.wait_for_function(SHOWS, arg=parts_at(page, f"{server}/?fn={value}"))
    page.mouse.up()
    expect(page).to_have_url(link_with(fn=value))


def test_a_name_stays_text_in_a_preview(page, server):
    answer = visit(page, server + "/deploy?way=costs")
    rows = b"label,<b>risk</b>\n0,0.1\n1,0.3\n0,0.4\n0,0.5\n1,0.6\n1,0.9\n"
    upload(page, {"name": "scores.csv", "mimeType": "text/csv", "buffer": rows})
    expect(answer).to_contain_text("<b>risk</b>")
    settle(page)
    hold(page, "Review cost", 0.9)
    expect(answer).to_contain_text("The costs rule out review")
    expect(answer).to_contain_text("<b>risk</b>")


def test_the_route_answers_only_its_own_tab_and_changes_no_setting(page, server):
    answer = visit(page, server)
    address = page.evaluate("window.rejectcorePreview.address.href")

    def ask(body, at=address):
        return page.request.post(at, data=body if isinstance(body, str) else json.dumps(body))

    dear_review = {"moves": {"reject": 1000}, "parts": ["answer", "none such"]}
    assert list(ask(dear_review).json()["parts"]) == ["answer"]
    assert "The costs rule out review" in ask(dear_review).text()
    assert "cases to review: that saves" in ask({"moves": {}, "parts": ["answer"]}).text()
    assert ask(dear_review, at=address + "x").status == 404
    assert ask({"moves": {"none such": 1}, "parts": []}).status == 404
    bad_moves = ["[]", '{"fp": "1"}', '{"fp": NaN}', '{"fp": null}', f'{{"fp": 1{"0" * 400}}}']
    for body in ["", "[]", "{}", *(f'{{"moves": {moves}, "parts": []}}' for moves in bad_moves)]:
        assert ask(body).status == 400, body

    type_number(page, "False positive cost", 30)
    expect(page).to_have_url(link_with(fp=30, reject=5))
    expect(answer).to_contain_text("cases to review: that saves")
    click_on(page.get_by_role("link", name="Paper"))
    expect(page.get_by_role("tab", name="Claims")).to_be_visible()
    settle(page)
    assert ask(dear_review).status == 404
