import re

import pytest
from playwright.sync_api import expect

from rejectcore.learn import exercise
from rejectcore.learn.page.course import LESSONS
from rejectcore.present.syllabus import TITLES
from tests.dashboard.browser.driver import (
    chart,
    click_on,
    link_with,
    serve,
    settle,
    type_number,
    upload,
)
from tests.dashboard.browser.sliders import PARTS, SHOWS, Gate, hold
from tests.support import ROOT


def open_lesson(page, server, number, query=""):
    page.goto(f"{server}/learn?lesson={number}{query}")
    arrive(page, number)


def arrive(page, number):
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{number} {TITLES[number]}")
    page.wait_for_selector(f".st-key-lesson-body-{number} .st-key-onward")
    settle(page)


def reading(page):
    return page.locator(".rc-reading")


def button(page, name):
    return page.locator("button:not(.modebar-btn):visible", has_text=name)


def link(page, name):
    return page.get_by_role("link", name=name).locator("visible=true").first


def pictures(page):
    return page.locator(".rc-chart").evaluate_all(
        "charts => JSON.stringify(charts.map(chart => chart.data))"
    )


def click_point(page, key, x, y):
    plot = chart(page, key)
    left, top = plot.evaluate(
        """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )
    page.mouse.move(left, top)
    expect(plot.locator(".hovertext")).to_be_visible()
    page.mouse.click(left, top)


@pytest.fixture(scope="module")
def fresh_server(browser):
    """One whose first visitor follows a lesson's link."""
    with serve() as address:
        yield address


@pytest.mark.parametrize("number", sorted(TITLES, reverse=True))
def test_a_lesson_opens_from_its_link_fits_a_projector_and_follows_its_slider(
    page, fresh_server, number
):
    page.set_viewport_size({"width": 1280, "height": 720})
    open_lesson(page, fresh_server, number)
    for part in page.locator(".rc-case, .rc-idea, input[type=range], .rc-reading, .rc-chart").all():
        expect(part).to_be_in_viewport(ratio=1)
    words, picture = reading(page).inner_text(), pictures(page)

    track = page.locator("input[type=range]").first.bounding_box()
    page.mouse.move(track["x"] + 0.1 * track["width"], track["y"] + track["height"] / 2)
    page.mouse.down()
    expect(reading(page)).not_to_have_text(words)  # while the slider is still held
    page.mouse.up()
    settle(page)
    assert pictures(page) != picture

    click_on(button(page, "Reset"))
    expect(reading(page)).to_have_text(words)
    page.set_viewport_size({"width": 800, "height": 900})
    settle(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_held_slider_moves_the_charts_and_the_words_without_a_rerun(page, server):
    gate = Gate(page)
    open_lesson(page, server, 7)
    before = page.evaluate(PARTS)
    asked = gate.asked
    miss = hold(page, "Cost of a miss", 0.8)
    expect(chart(page, "lesson-7-costs")).to_contain_text(f"miss {miss};")
    expect(chart(page, "lesson-7-hull")).to_contain_text(f"miss {miss};")
    held = page.evaluate(PARTS)
    assert len(held) == 4  # two charts, the sentence and the formula
    assert all(held[key] != before[key] for key in held if key != "lesson-7-wide")
    expect(page.locator(".rc-formula")).to_contain_text(f"0.25 × {miss}")
    assert gate.asked == asked

    page.mouse.up()
    expect(page.get_by_role("textbox", name="Cost of a miss")).to_have_value(miss)
    settle(page)
    assert page.evaluate(SHOWS, held)


def test_on_a_phone_the_slider_stays_in_view_with_its_chart(page, server):
    page.set_viewport_size({"width": 390, "height": 800})
    open_lesson(page, server, 9)
    click_on(page.get_by_text("3 ROC"))
    plot = chart(page, "lesson-9-lines")
    expect(plot).to_contain_text("lines on the hull")
    settle(page)
    plot.evaluate("plot => plot.scrollIntoView({block: 'end'})")
    for part in (plot, page.get_by_role("slider")):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_right_wrong_and_unreadable_answers_get_different_feedback(page, server):
    open_lesson(page, server, 1)
    card = page.locator(".st-key-exercise-1")
    question, feedback = card.locator(".rc-question"), card.locator(".rc-feedback")

    def reply(text):
        card.get_by_role("textbox").fill(text)
        card.get_by_role("textbox").press("Enter")

    asked = question.inner_text()
    _, fp, _, tn = map(int, re.findall(r"\d+", asked))
    reply("0.99")
    expect(feedback).to_contain_text(exercise.draw(LESSONS[1].QUESTIONS[0], 0).hint)
    reply("<b>x</b>")
    expect(feedback).to_contain_text("not a number")
    reply(f"{fp}/{fp + tn}")
    expect(feedback).to_contain_text("Right.")

    click_on(button(card, "Another one"))
    expect(question).not_to_have_text(asked)
    expect(feedback).to_have_count(0)
    expect(card.get_by_role("textbox")).to_have_value("")
    _, fp, _, tn = map(int, re.findall(r"\d+", question.inner_text()))
    click_on(button(card, "Show the working"))
    expect(feedback).to_contain_text(f"{fp} / {fp + tn}")


def test_moving_between_lessons_keeps_the_upload_the_settings_and_each_lessons_place(
    page, server, tmp_path
):
    file = tmp_path / "mine.csv"
    file.write_text("label,my_score\n" + "".join(f"{n % 2},{n / 40}\n" for n in range(40)))
    page.goto(f"{server}/?reject=7")
    settle(page)
    upload(page, file)
    expect(page.locator(".rc-answer")).to_contain_text("my_score")
    click_on(button(page, "Details"))
    click_on(link(page, "Lesson 9"))
    arrive(page, 9)
    click_on(page.get_by_text("3 ROC"))
    type_number(page, "Cost of a review", "4,0")
    expect(reading(page)).to_contain_text("reviews 7 cases")

    click_on(link(page, "On to lesson 10"))
    arrive(page, 10)
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
    click_on(link(page, "Previous"))
    arrive(page, 9)
    expect(reading(page)).to_contain_text("reviews 7 cases")
    click_on(button(page, "All lessons"))
    click_on(link(page, TITLES[2]))
    arrive(page, 2)
    click_on(link(page, "Next"))
    arrive(page, 3)
    assert "lesson=3" in page.url
    page.go_back()
    arrive(page, 2)

    click_on(link(page, "Explore"))
    expect(page.locator(".rc-answer")).to_contain_text("my_score")
    expect(page.get_by_role("textbox", name="Review cost", exact=True)).to_have_value("7")
    assert "lesson" not in page.url


def test_explore_finds_the_same_rule_as_the_lesson(page, server):
    open_lesson(page, server, 9)
    click_on(button(page, "Open in Explore"))
    expect(page.locator(".rc-answer")).to_contain_text("from 0.2 to below 0.535")
    click_on(link(page, "Back to lesson 9"))
    arrive(page, 9)


@pytest.mark.parametrize("number", [3, 9])
def test_a_lessons_example_opens_on_its_rule(page, server, number):
    open_lesson(page, server, number)
    click_on(button(page, "Open in Explore"))
    expect(page.locator(".rc-answer h2")).to_contain_text("on these 20 cases, the rule costs")
    expect(page.get_by_test_id("stMain")).not_to_contain_text("earn nothing")


def test_an_example_leaves_the_users_work_as_it_was_and_has_two_ways_back(page, server):
    work = {"fp": 9, "max_reject_rate": 0.3, "volume": 700, "current_lower": 0.2}
    query = "&".join(f"{name}={value}" for name, value in work.items())
    page.goto(f"{server}/?data=file&way=costs&current_upper=0.6&{query}")
    settle(page)
    upload(page, ROOT / "data" / "lecture_cases.csv")
    answer = page.locator(".rc-answer")
    expect(answer).to_contain_text("today's thresholds")
    settle(page)
    own = answer.inner_text()

    def open_example():
        click_on(button(page, "Open in Explore"))
        expect(answer).to_contain_text("Send nothing to review")
        expect(page).to_have_url(link_with(example=7, data="file", **work))
        settle(page)

    click_on(button(page, "Details"))
    click_on(link(page, "Lesson 7"))
    arrive(page, 7)
    open_example()
    expect(page.get_by_role("textbox", name="False negative cost")).to_have_value("4")
    page.go_back()
    arrive(page, 7)
    open_example()
    click_on(button(page, "Back to my work"))
    expect(answer).to_have_text(own, use_inner_text=True)
    expect(page).not_to_have_url(re.compile("example|prior|lesson"))

    click_on(link(page, "Learn"))
    arrive(page, 7)
    open_example()
    page.reload()
    expect(page.get_by_text("cannot hold the example from lesson 7")).to_be_visible()
    expect(page.get_by_text("Upload scores and true labels")).to_be_visible()
    click_on(link(page, "Back to lesson 7"))
    arrive(page, 7)
    expect(page).to_have_url(link_with(lesson=7, **work))


def test_the_cases_can_be_edited_tied_and_picked_on_the_curve(page, server):
    open_lesson(page, server, 3)
    click_point(page, "lesson-3-curve", 0.5, 0.8)
    expect(page.locator(".rc-latest td").first).to_have_text("13")
    click_on(button(page, "Give cases"))
    expect(reading(page)).to_contain_text("3 steps up and 2 to the right")
    expect(page.locator(".rc-latest")).to_have_count(5)

    click_on(page.get_by_text("Edit the cases", exact=True))
    grid = page.get_by_test_id("data-grid-canvas")
    expect(grid).to_be_visible()
    settle(page)
    box = grid.bounding_box()
    page.mouse.dblclick(box["x"] + 0.85 * box["width"], box["y"] + box["height"] - 12)
    cell = page.locator("#portal textarea")
    cell.fill("0,95")
    cell.press("Enter")
    expect(reading(page)).to_contain_text("(0.4,")  # the last negative now comes first
    click_on(page.get_by_text("Edit the cases", exact=True))
    expect(page.locator(".rc-walk tbody td").first).to_have_text("20")
    click_on(button(page, "Reset"))
    expect(page.locator(".rc-walk tbody td").first).to_have_text("1")


def test_a_click_places_the_classifier_and_more_cases_rule_out_luck(page, server):
    open_lesson(page, server, 2)
    expect(reading(page)).to_contain_text("could be luck")
    click_on(page.get_by_text("500", exact=True))
    expect(reading(page)).to_contain_text("Better than guessing")
    settle(page)
    click_point(page, "lesson-2-space", 0.6, 0.15)
    expect(reading(page)).to_contain_text("negate it")
    expect(page.locator(".rc-facts").last).to_contain_text("TPR 0.85")


def test_the_glaucoma_example_takes_four_steps(page, server):
    open_lesson(page, server, 8)
    for step, words, charts in (
        ("2 Try", "count", 1),
        ("3 Trace", "point", 2),
        ("4 Ch", "slope", 2),
    ):
        click_on(page.get_by_text(step))
        expect(reading(page)).to_contain_text(words)
        expect(page.locator(".rc-chart .main-svg:first-child")).to_have_count(charts)


def test_a_bad_link_or_number_gets_a_sentence_and_the_lesson_goes_on(page, server):
    page.goto(f"{server}/learn?lesson=11")
    arrive(page, 1)
    expect(page.get_by_role("alert")).to_contain_text("no lesson")
    type_number(page, "Threshold", 5)
    expect(page.get_by_role("alert").last).to_contain_text("give a number from 0 to 1")
    expect(reading(page)).to_contain_text("At 0.5 ")


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<svg"), ("png", b"\x89PNG")])
def test_a_chart_downloads_for_slides(page, server, kind, start):
    open_lesson(page, server, 5)
    plot = chart(page, "lesson-5-pairs")
    plot.hover()
    with page.expect_download() as download:
        click_on(plot.get_by_label(f"Download as {kind.upper()}"))
    assert download.value.suggested_filename == f"lesson-5-pairs.{kind}"
    assert download.value.path().read_bytes().startswith(start)
