"""A link that was copied from the release opens the same answer."""

import pytest

from tests.release import links
from tests.release.record import frozen
from tests.release.upgrade import upgraded_link

SHOWN = frozen("links")


@pytest.mark.slow
@pytest.mark.parametrize("link", SHOWN)
def test_a_link_shows_the_same_thresholds_and_shares(link):
    """A missing rule is the page's, so this names the one that the release took."""
    rule = "" if "rule=" in link or "sensitivity=" in link else "&rule=roc"
    zones = links.figures(
        upgraded_link(link + rule), r'<div class="rc-zones">.*?<div class="rc-figures'
    )
    assert len(zones) >= 3
    assert set(zones) <= set(SHOWN[link])


def test_a_link_keeps_its_volume_period_and_currency():
    (link,) = (each for each in SHOWN if "currency=" in each)
    assert {"559", "29,551", "EUR", "week"} <= set(SHOWN[link]) & set(links.figures(link))


def test_a_link_to_a_file_asks_for_it():
    app = links.opened("data=file")
    assert [box.value for box in app.selectbox if box.label == "Data"] == ["file"]
    assert not any('class="rc-answer"' in part for part in links.markup(app))


def test_a_link_opens_its_lesson():
    app = links.opened("lesson=7", page="learn")
    assert any("<h1>" in part and "hull" in part.split("</h1>")[0] for part in links.markup(app))
