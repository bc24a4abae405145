"""While a slider is held, Explore shows what a release would, and never anything older."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import settle, slider, type_number, upload, visit

# Every part's words, and the lines, points and shapes that each chart has really drawn.
PARTS = """() => Object.fromEntries([...document.querySelectorAll('[data-part]')].map((part) => [
  part.dataset.part,
  [...part.querySelectorAll('p, h2, td, strong, .annotation-text, :is(.trace, .shapelayer) path')]
    .map((each) => each.textContent + each.getAttribute('d') + each.getAttribute('transform')),
]))"""
SHOWS = f"""(wanted) => {{
  const shown = ({PARTS})();
  return Object.entries(wanted).every(([key, part]) => `${{shown[key]}}` === `${{part}}`);
}}"""


def hold(page, name, position):
    track = slider(page, name).bounding_box()
    page.mouse.move(track["x"] + position * track["width"], track["y"] + 10)
    page.mouse.down()
    return slider(page, name).get_attribute("aria-valuetext")


def parts_at(page, url):
    """What a link shows in a new tab of the same size."""
    tab = page.context.new_page()
    tab.set_viewport_size(page.viewport_size)
    visit(tab, url)
    parts = tab.evaluate(PARTS)
    tab.close()
    return parts


class Gate:
    """Stands between the page and Streamlit: counts what is asked, and can delay the answers."""

    def __init__(self, page):
        self.asked, self.is_shut, self.delayed = 0, False, []
        page.route_web_socket(re.compile("stream"), self._connect)

    def _connect(self, browser):
        self.browser, server = browser, browser.connect_to_server()

        def ask(message):
            self.asked += 1
            server.send(message)

        browser.on_message(ask)
        server.on_message(
            lambda sent: (self.delayed.append if self.is_shut else browser.send)(sent)
        )

    def click_and_delay(self, page, name):
        """Returns the slider's value once its rerun is asked for. The answer waits for `open`."""
        self.is_shut = True
        value = hold(page, name, 0.6)
        page.mouse.up()
        page.wait_for_function("[...rejectcoreMoves.values()].some((move) => !move.isAhead)")
        return value

    def open(self):
        while self.delayed:
            self.browser.send(self.delayed.pop(0))
        self.is_shut = False


@pytest.mark.parametrize(
    ("query", "name", "setting", "position"),
    [
        ("", "False negative cost", "fn", 0.6),
        ("", "Prior", "sim_prior", 0.4),
        ("data=margin", "Reject cost", "reject", 0.6),  # the band and one of its lines vanish
        ("data=calibrated&max_reject_rate=0.3", "Review at most (%)", "max_reject_rate", 0.3),
    ],
)
def test_a_held_slider_shows_what_its_link_shows_without_a_rerun(
    page, server, query, name, setting, position
):
    gate = Gate(page)
    page.set_viewport_size({"width": 1440, "height": 1400})
    visit(page, f"{server}/?{query}")
    before, asked = page.evaluate(PARTS), gate.asked
    value = float(hold(page, name, position)) / (100 if "%" in name else 1)
    others = [each for each in query.split("&") if not each.startswith(setting)]
    wanted = parts_at(page, f"{server}/?{'&'.join([*others, f'{setting}={value}'])}")
    assert len(wanted) == 6
    assert all(wanted[key] != before[key] for key in ("answer", "roc", "scores"))
    page.wait_for_function(SHOWS, arg=wanted)
    assert gate.asked == asked


def test_a_part_catches_up_when_it_is_scrolled_into_view(page, server):
    visit(page, server)
    before, start = page.evaluate(PARTS), slider(page, "False negative cost").input_value()
    value = hold(page, "False negative cost", 0.6)
    wanted = parts_at(page, f"{server}/?fn={value}")
    page.wait_for_function(SHOWS, arg={"answer": wanted["answer"]})
    assert page.evaluate(PARTS)["reject-cost"] == before["reject-cost"] != wanted["reject-cost"]
    page.get_by_test_id("stMain").evaluate("main => main.scrollBy(0, 500)")
    page.wait_for_function(SHOWS, arg=wanted)

    # Back at its start, the slider leaves no trace on the part that is out of view again.
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    slider(page, "False negative cost").fill(start)
    page.mouse.up()
    page.wait_for_function(SHOWS, arg=before)


def test_a_late_rerun_never_takes_the_page_back(page, server):
    gate = Gate(page)
    visit(page, server)
    first = gate.click_and_delay(page, "False negative cost")
    second = hold(page, "False positive cost", 0.6)
    wanted = parts_at(page, f"{server}/?fn={first}&fp={second}")
    in_view = {key: wanted[key] for key in ("answer", "rules", "roc", "scores")}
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
    expect(page).to_have_url(re.compile(f"fn={first}$"))
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"fp={second}"))
    settle(page)
    assert set(page.evaluate("seen")) == {True}


def test_a_slider_that_is_held_still_through_a_rerun_follows_its_box_afterwards(page, server):
    gate = Gate(page)
    visit(page, server)
    value = gate.click_and_delay(page, "False negative cost")
    page.mouse.down()
    gate.open()
    expect(page).to_have_url(re.compile(f"fn={value}$"))
    page.mouse.up()
    type_number(page, "False negative cost", 77)
    expect(slider(page, "False negative cost")).to_have_attribute("aria-valuetext", "77")


def test_a_second_press_before_the_preview_arrives_loses_no_value(page, server):
    answer, asked = visit(page, server), []
    page.route("**/_preview/*", lambda route: asked.append(route), times=1)
    value = hold(page, "Reject cost", 0.9)
    page.mouse.up()
    page.mouse.down()
    while not asked:
        page.wait_for_timeout(50)
    asked[0].continue_()
    expect(answer).to_contain_text("The costs rule it out")
    page.wait_for_timeout(300)
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"reject={value}$"))


def test_reruns_take_over_where_the_preview_cannot_be_reached(page, server):
    page.route("**/_preview/*", lambda route: route.abort())
    visit(page, server)
    value = hold(page, "False negative cost", 0.6)
    page.wait_for_function(SHOWS, arg=parts_at(page, f"{server}/?fn={value}"))
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"fn={value}$"))


def test_a_key_counts_though_the_page_is_left_at_once(page, server):
    visit(page, server)
    slider(page, "Reject cost").press("ArrowRight")
    page.get_by_role("link", name="Learn").click()
    expect(page).to_have_url(re.compile(r"/learn\?.*reject=6"))


def test_a_name_stays_text_in_a_preview(page, server):
    answer = visit(page, server)
    rows = b"label,<b>risk</b>\n0,0.1\n1,0.3\n0,0.4\n0,0.5\n1,0.6\n1,0.9\n"
    upload(page, {"name": "scores.csv", "mimeType": "text/csv", "buffer": rows})
    expect(answer).to_contain_text("<b>risk</b>")
    hold(page, "Reject cost", 0.9)
    expect(answer).to_contain_text("The costs rule it out")
    expect(answer).to_contain_text("<b>risk</b>")


def test_the_route_answers_only_its_own_tab_and_changes_no_setting(page, server):
    answer = visit(page, server)
    address = page.evaluate("window.rejectcorePreview.address.href")

    def ask(body, at=address):
        return page.request.post(at, data=body if isinstance(body, str) else json.dumps(body))

    dear_review = {"moves": {"reject": 1000}, "parts": ["answer", "none such"]}
    assert list(ask(dear_review).json()) == ["answer"]
    assert "The costs rule it out" in ask(dear_review).json()["answer"]
    assert "The costs rule it out" not in ask({"moves": {}, "parts": ["answer"]}).json()["answer"]
    assert ask(dear_review, at=address + "x").status == 404
    for moves in ({"fp": -1}, {"none such": 1}):
        assert ask({"moves": moves, "parts": []}).status == 204
    bad_moves = ["[]", '{"fp": "1"}', '{"fp": NaN}', '{"fp": null}', f'{{"fp": 1{"0" * 400}}}']
    for body in ["", "[]", "{}", *(f'{{"moves": {moves}, "parts": []}}' for moves in bad_moves)]:
        assert ask(body).status == 400, body

    type_number(page, "False positive cost", 30)
    expect(page).to_have_url(re.compile(r"\?fp=30$"))
    expect(answer).to_contain_text("cases to review: that saves")
    page.get_by_role("link", name="Deploy").click()
    expect(page.get_by_role("button", name="Download the policy")).to_be_visible()
    settle(page)
    assert ask(dear_review).status == 404
