"""The page's choice of a rule, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from tests.support import ROOT


@pytest.mark.slow
def test_a_link_adopts_the_pair_and_validate_leads_back_to_the_table():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update(data="payments", way="costs", rule="roc", fn_per_amount="1")

    def shown():
        assert not app.exception
        return "".join(part.proto.body for part in app.get("html"))

    app.run()
    assert "Best single pair (in use)" in shown()
    app.switch_page("pages/validate.py").run()
    app.segmented_control(key="validate-rule").set_value("blended").run()
    app.switch_page("pages/explore.py").run()
    assert "Table by amount (in use)" in shown()
