"""`app.py` is both the server and the page's script, so Streamlit's own harness can run it."""

import runpy

import pytest
from streamlit.testing.v1 import AppTest

from tests.support import ROOT


def test_typed_costs_give_the_worked_thresholds():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params["data"] = "lecture"
    app.run()
    for name, value in (("fp", 10), ("fn", 10), ("reject", 3)):
        app.text_input(key=f"box-{name}").set_value(str(value)).run()
    assert not app.exception
    assert any("from 0.2 to below 0.535" in part.proto.body for part in app.get("html"))


def test_a_foreign_origin_makes_the_server_ask_no_other_host(monkeypatch):
    from streamlit import net_util
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    import rejectcore.dashboard.server  # noqa: F401

    asked = []
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, timeout: asked.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    assert (is_url_from_allowed_origins("https://proxy.invalid"), asked) == (False, [])


def test_a_streamlit_that_renames_its_look_up_stops_the_server(monkeypatch):
    from streamlit import net_util

    monkeypatch.delattr(net_util, "get_external_ip")
    with pytest.raises(ImportError, match="may ask another host"):
        runpy.run_path(str(ROOT / "rejectcore" / "dashboard" / "server.py"))
