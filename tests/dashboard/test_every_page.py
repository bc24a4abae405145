"""Explore, Validate and Deploy answer for every task and every way in, without a browser."""

from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from tests.support import ROOT

LINKS = {
    "costs": "data=calibrated&way=costs&max_reject_rate=0.15&current_lower=0.2&current_upper=0.7",
    "targets": "data=calibrated&way=targets&sensitivity=0.95",
    "capacity": "data=calibrated&way=capacity&max_reject_rate=0.2",
    "a row of the menu": "data=calibrated&way=capacity&max_reject_rate=0.2&miss_weight=5",
    "amounts": "data=payments&way=costs&fn_per_amount=1",
    "deferring to a target": "data=digits",
    "deferring by costs": "data=digits&way=costs",
    "deferring within a capacity": "data=digits&way=capacity&max_reject_rate=0.2",
}


@pytest.mark.slow
@pytest.mark.parametrize("link", LINKS)
def test_each_page_has_a_headline_and_no_error(link):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update(parse_qsl(LINKS[link]))
    for page in ("explore", "validate", "deploy"):
        app.switch_page(f"pages/{page}.py").run()
        assert [each.value for each in (*app.exception, *app.error)] == [], page
        assert any("<h2" in part.proto.body for part in app.get("html")), page
