import re

import pytest
from playwright.sync_api import expect

from rejectcore.paper import findings, storage
from rejectcore.paper.advice import advice, advice_scope
from rejectcore.paper.blended_findings import on_map, on_real, on_synthetic
from rejectcore.paper.claims import claims
from rejectcore.paper.figures.files import write_real
from rejectcore.paper.synthetic import SyntheticSettings, run_synthetic
from tests.dashboard.browser.driver import chart, click, click_on, link_with, settle


def visit(page, server, part=None):
    page.goto(f"{server}/paper")
    settle(page)
    if part:
        click_on(page.get_by_role("tab", name=part))
        page.wait_for_selector(".rc-chart .main-svg")
        settle(page)


def click_at(page, plot, x, y, tip):
    """At a place given in the chart's own units, once this tip shows there."""
    plot.scroll_into_view_if_needed()
    left, top = plot.evaluate(
        """(plot, [x, y]) => {
            const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )
    page.mouse.move(left, top, steps=3)
    expect(plot.locator(".hoverlayer")).to_contain_text(tip)
    page.mouse.click(left, top)


def rerun(page, **numbers):
    click_on(page.get_by_text("Rerun with other settings"))
    for name, value in numbers.items():
        page.get_by_role("textbox", name=name).fill(str(value))
    click_on(page.get_by_role("button", name="Run", exact=True))


def test_it_opens_on_every_claim_with_its_verdict(page, server):
    visit(page, server)
    found = claims(storage.load_synthetic(), storage.load_real(), storage.load_map())
    expect(page.get_by_role("heading", name=findings.headline(found))).to_be_in_viewport()
    for claim in found:
        cells = page.get_by_role("row", name=claim.statement).get_by_role("cell")
        expect(cells).to_have_text([claim.ruling, claim.finding])


def test_a_clicked_cell_opens_in_explore(page, server):
    visit(page, server, "Simulated data")
    click_on(page.get_by_text("1.5 (figure 6)"))
    click_on(page.get_by_text("Uniform noise", exact=True))
    expect(chart(page, "simulated")).to_contain_text("Width of the noise")
    settle(page)
    cell = "distance == 1.5 and noise == 'uniform' and level == 0.8 and rule == 'roc'"
    cost = storage.load_synthetic().costs.query(cell)["mean_cost"].item()
    click_at(page, chart(page, "simulated"), 0.8, 3, tip=f"{cost:.3f}")
    expect(page.get_by_role("row", name="ROC rule")).to_contain_text(f"{cost:.2f}")
    click_on(page.get_by_role("button", name="Open this cell in Explore"))
    expect(chart(page, "roc")).to_be_visible()
    expect(page).to_have_url(link_with(distance=1.5, noise="uniform", level=0.8))

    page.go_back()
    expect(chart(page, "simulated")).to_contain_text("Width of the noise")
    expect(page).to_have_url(f"{server}/paper?tab=simulated")
    page.reload()
    expect(page.get_by_role("tab", name="Simulated data")).to_have_attribute(
        "aria-selected", "true"
    )


def test_the_first_cell_opens_on_a_saving_whatever_was_open_before(page, server):
    page.goto(f"{server}/paper?tab=simulated&data=digits&max_error=0.05")
    settle(page)
    click(page, "Open this cell in Explore")
    expect(page.locator(".rc-answer")).to_contain_text("to review: that saves")
    expect(chart(page, "roc")).to_be_visible()


def test_a_rerun_shows_what_the_library_gives_and_survives_a_visit_to_explore(page, server):
    visit(page, server, "Simulated data")
    rerun(page, **{"Distance": 2, "Cases": 200, "Data sets": 1, "Seed": 7})
    expect(page.get_by_text("1 data set of 200 cases")).to_be_visible()
    settle(page)
    settings = SyntheticSettings(distances=(2.0,), noises=("gaussian",), size=200, seed=7)
    expected = run_synthetic(settings).costs.query("rule == 'chow'")["mean_cost"].tolist()
    assert chart(page, "simulated").evaluate("plot => plot.data[0].y") == pytest.approx(expected)

    click_on(page.get_by_role("button", name="Open this cell in Explore"))
    expect(page).to_have_url(link_with(size=200, level=0.5, seed=7))
    click_on(page.get_by_role("link", name="Back to the paper"))
    expect(page.get_by_text("1 data set of 200 cases")).to_be_visible()


def test_an_impossible_rerun_is_a_sentence_and_keeps_the_chart(page, server):
    visit(page, server, "Simulated data")
    rerun(page, Cases=20, Validation=1)
    expect(page.get_by_role("alert")).to_contain_text("cannot each hold both classes")
    expect(chart(page, "simulated")).to_be_visible()


def test_the_real_data_shows_four_figures_and_what_made_them(page, server):
    visit(page, server, "Real data")
    for dataset in ("Pima", "German", "CMC", "Heart"):
        expect(chart(page, f"real-{dataset}").locator(".scatterlayer .point")).to_have_count(48)
    expect(page.get_by_role("row", name="Platt scaling")).to_be_visible()
    click_on(page.get_by_text("How the shipped results were made"))
    expect(page.get_by_text(storage.load_provenance("real").command)).to_be_visible()


def test_a_click_on_the_map_shows_its_row(page, server):
    visit(page, server, "When each rule wins")
    for sentence in (*advice(storage.load_map()), advice_scope(storage.load_map())):
        expect(page.get_by_text(sentence)).to_be_visible()
    row = storage.load_map().cells.query("distance == 1.5 and kind == 'shifted' and degree == 2")
    tip = re.compile(rf"Shifted \+2, 1,000 cases.*the ROC rule {row['roc'].iloc[3]:.3f}")
    click_at(page, chart(page, "winners"), "1,000", "Shifted +2", tip)
    page.wait_for_function(
        "cost => document.querySelector('.st-key-chart-excess .rc-chart').data[0].y[0] == cost",
        arg=row["chow"].iloc[0].item(),
    )


def test_the_blended_rules_losses_stand_beside_its_wins(page, server):
    visit(page, server)
    click_on(page.get_by_role("tab", name="The blended rule"))
    for contest in (
        on_synthetic(storage.load_synthetic()),
        on_real(storage.load_real()),
        on_map(storage.load_map()),
    ):
        for row in contest.table.rows:
            expect(page.get_by_role("row", name=" ".join(row))).to_be_visible()
        for sentence in (contest.scope, *contest.losses):
            expect(page.get_by_text(sentence)).to_be_visible()


def test_a_written_figure_draws_from_its_folder_alone(page, tmp_path):
    first, _ = write_real(storage.load_real(), tmp_path, "A label")
    page.goto(first.as_uri())
    expect(page.locator(".scatterlayer .point")).to_have_count(96)
