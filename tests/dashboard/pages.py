"""The dashboard in Streamlit's own harness, worked as a user would and without a browser."""

import json
import re
from html import unescape
from urllib.parse import parse_qs, urlencode

from streamlit.testing.v1 import AppTest

from tests.support import ROOT


class Tab:
    def __init__(self, link="", page="explore"):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        self.app.query_params.update(parse_qs(link))
        self.run()
        self.page = "explore"
        if page != "explore":
            self.go(page)

    def run(self):
        self.app.run()
        assert [each.value for each in self.app.exception] == []
        return self

    def go(self, page, **query):
        self.page = page
        self.app.switch_page(f"pages/{page}.py")
        self.app.query_params.clear()
        self.app.query_params.update(query)
        return self.run()

    @property
    def link(self):
        """What the page puts in the address bar."""
        parts = (json.loads(each.proto.json or "{}") for each in self.app.get("bidi_component"))
        (query,) = (part["query"] for part in parts if "query" in part)
        return urlencode({name: each for name, each in query.items() if each}, doseq=True)

    def reloaded(self):
        return Tab(self.link, self.page)

    def upload(self, name, content, label="Or upload your scores"):
        data = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        box = next(each for each in self.app.file_uploader if each.label.startswith(label))
        box.set_value((name, data, "text/csv"))
        return self.run()

    def buttons(self):
        return [plain(each.label) for each in self.app.button]

    def click(self, label):
        self.app.button[self.buttons().index(label)].click()
        return self.run()

    def type(self, name, text):
        self.app.text_input(key=f"box-{name}").set_value(str(text))
        return self.run()

    def box(self, name):
        return self.app.text_input(key=f"box-{name}").value

    def choose(self, label, option):
        box = next(each for each in self.app.selectbox if each.label == label)
        box.select_index(box.options.index(option))
        return self.run()

    def set(self, key, value=True):
        """Opens a section or a tab."""
        self.app.session_state[key] = value
        return self.run()

    def open_sections(self, *keys):
        for key in ("more-settings", *(f"section-{each}" for each in keys)):
            self.app.session_state[key] = True
        return self.run()

    def open_columns(self):
        file = self.app.session_state["desk"].current.file
        self.app.session_state[f"file-{file.id}-further"] = True
        return self.set("file-panel")

    @property
    def markup(self):
        return "".join(
            each.proto.body for each in self.app.get("html") if "<style" not in each.proto.body
        )

    @property
    def text(self):
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", self.markup)).split())

    @property
    def headline(self):
        found = re.search(r"<h2[^>]*>(.*?)</h2>", self.markup)
        return found and unescape(found[1])

    @property
    def titles(self):
        """Of the sections, the file's among them."""
        return [plain(each.label) for each in self.app.expander]

    @property
    def errors(self):
        return [plain(each.value) for each in self.app.error]


def plain(markdown):
    return re.sub(r"\\(.)|\*\*|\u2060", lambda found: found[1] or "", markdown)
