"""Holds sliders, reads what the page has drawn, and delays Streamlit's answers."""

import re

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.dashboard.browser.driver import slider, until, visit

# Every part's words, and the lines, points and shapes that each chart has really drawn. A legend
# beside a plot keeps the most room that it ever took, so there x is in the data's units.
PARTS = """() => Object.fromEntries([...document.querySelectorAll('[data-part]')].map((part) => {
  const marks = 'p, h2, td, strong, .annotation-text, :is(.trace, .shapelayer) path';
  const drawn = [...part.querySelectorAll(marks)]
    .map((each) => each.textContent + each.getAttribute('d') + each.getAttribute('transform'));
  if (!(part.layout?.legend?.x > 1)) return [part.dataset.part, drawn];
  const heights = drawn.map((each) => each.replace(/-?[0-9.]+,/g, ''));
  const across = [...part.data.map(({ x }) => x), part.layout.shapes ?? []];
  return [part.dataset.part, [...heights, JSON.stringify(across)]];
}))"""
SHOWS = f"""(wanted) => {{
  const shown = ({PARTS})();
  return Object.entries(wanted).every(([key, part]) => `${{shown[key]}}` === `${{part}}`);
}}"""


def point_on(page, name, position):
    track = slider(page, name).bounding_box()
    return track["x"] + position * track["width"], track["y"] + 10


def hold(page, name, position):
    """Presses on a slider's track, and returns its new value."""
    page.mouse.move(*point_on(page, name, position))
    page.mouse.down()
    return slider(page, name).get_attribute("aria-valuetext")


def drag(page, name, pixels):
    """Takes a threshold's handle, moves it sideways, and keeps hold of it."""
    slider(page, name).scroll_into_view_if_needed()
    grip = slider(page, name).bounding_box()
    x, y = grip["x"] + grip["width"] / 2, grip["y"] + grip["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + pixels, y, steps=3)
    return slider(page, name).get_attribute("aria-valuenow")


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
        self.asked, self.finished, self.is_shut, self.delayed = 0, 0, False, []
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

    def click_and_delay(self, page, name, position=0.6):
        """Returns the slider's value once its rerun is asked for. The answer waits for `open`."""
        self.is_shut = True
        value = hold(page, name, position)
        page.mouse.up()
        page.wait_for_function("[...rejectcoreMoves.values()].some((move) => !move.isAhead)")
        return value

    def await_end_of_run(self, page):
        """Until the server has finished one more run than when this last returned."""

        def finished():
            return sum(
                ForwardMsg.FromString(sent).HasField("script_finished") for sent in self.delayed
            )

        until(page, lambda: finished() > self.finished)
        self.finished = finished()

    def open(self):
        while self.delayed:
            self.browser.send(self.delayed.pop(0))
        self.is_shut = False
