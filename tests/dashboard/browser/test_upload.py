from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.dashboard.browser.driver import (
    chart,
    click,
    click_on,
    serve,
    settle,
    type_number,
    upload,
)
from tests.io.files import workbook

# `score` ranks the classes perfectly. `Modell B` has an AUC of 0.75, and a gap on line 8.
EUROPEAN = (
    "\ufeffErgebnisse\r\n\r\nNr;score;Modell B;label\r\n1;0,1;0,2;nein\r\n2;0,2;0,6;nein\r\n"
    "3;0,8;0,4;ja\r\n4;0,9;0,7;JA\r\n5;0,7;#N/A;ja\r\n"
)


def send(page, name, content):
    data = content.encode() if isinstance(content, str) else content
    upload(page, {"name": name, "mimeType": "text/csv", "buffer": data})


def start(page, address):
    page.goto(address)
    settle(page)
    return page.get_by_test_id("stMain")


def choose(page, label, option):
    click_on(page.get_by_role("combobox", name=label, exact=True))
    click_on(page.get_by_role("option", name=option, exact=True))


def test_a_corrected_european_spreadsheet_survives_a_change_of_page(page, server):
    main = start(page, f"{server}/?way=costs")
    send(page, "ergebnisse.csv", EUROPEAN)
    click_on(main.get_by_text("5 cases. Scores from 'score'"))
    choose(page, "Scores", "Modell B")

    def expect_the_corrected_rows():
        expect(main).to_contain_text("4 cases. Scores from 'Modell B', labels from 'label'")
        expect(chart(page, "roc")).to_contain_text("AUC 0.75")
        click(page, "Details")
        expect(page.get_by_text("Left out 1 row with a missing score: line 8.")).to_be_visible()
        page.keyboard.press("Escape")
        settle(page)

    expect_the_corrected_rows()
    expect(main.get_by_text("Positive class")).to_be_visible()
    type_number(page, "Review cost", 3)
    for title, path in (("Learn", "/learn"), ("Explore", "/")):
        click_on(page.get_by_test_id("stTopNavLink").filter(has_text=title))
        page.wait_for_url(lambda url, path=path: urlsplit(url).path == path)
        settle(page)
    expect_the_corrected_rows()


def test_questions_are_answered_by_a_click_and_text_stays_text(page, server):
    main = start(page, f"{server}/?way=costs")
    rows = [["![](x) label", "**a**", "%{x}"], ["<b>", 0.1, 0.3], ["$x$ :smile:", 0.9, 0.2]]
    send(page, "__<i>__.xlsx", workbook(First=[[0, 0.1], [1, 0.9]], **{"`2`": rows}))
    for answer in ("`2`", "**a**", "<b>"):
        click_on(main.locator("button").filter(has_text=answer))
    expect(main).to_contain_text("__<i>__.xlsx · 2 cases. In the sheet '`2`', scores from '**a**'")
    expect(main).to_contain_text("The AUC is 0.000")
    expect(main).not_to_contain_text("--direction")
    expect(main.get_by_text("Positive class", exact=True)).to_be_hidden()
    assert main.locator("img[src$='x'], .katex").count() == 0


def test_pasted_cells_replace_a_bad_upload(page, server):
    main = start(page, f"{server}/?way=costs")
    send(page, "bad.csv", "label,score\n0,0.1\n1,high\n1,0.7\n")
    expect(main.get_by_role("alert")).to_contain_text("On line 3, the column 'score' holds 'high'")
    click_on(page.get_by_text("Paste cells"))
    click_on(page.get_by_role("button", name="Use these cells"))
    expect(page.get_by_text("There is nothing to use")).to_be_visible()
    page.get_by_role("textbox", name="Cells from a spreadsheet").fill("no\t12%\nyes\t87%\n")
    click_on(page.get_by_role("button", name="Use these cells"))
    expect(main).to_contain_text("Pasted cells · 2 cases")
    expect(page.get_by_test_id("stSidebar")).not_to_contain_text("bad.csv")


def test_the_given_file_opens_and_comes_back_when_an_upload_is_removed(page, tmp_path):
    (tmp_path / "given.csv").write_text("score,positives,negatives\n0.2,1,9\n0.8,7,3\n")
    with serve(tmp_path / "given.csv") as address:
        main = start(page, f"{address}/?way=costs")
        expect(main).to_contain_text("given.csv · 20 cases")
        send(page, "other.csv", EUROPEAN)
        expect(main).to_contain_text("other.csv · 5 cases")
        click_on(page.get_by_role("button", name="Remove other.csv"))
        expect(main).to_contain_text("given.csv · 20 cases")


def test_replacing_an_upload_never_sets_a_prior(page, server):
    main = start(page, f"{server}/?way=costs")
    for negatives in (1, 3, 4, 9):
        send(page, f"{negatives}.csv", "label,score\n1,0.9\n" + "0,0.1\n" * negatives)
        expect(main).to_contain_text(f"{negatives + 1} cases. Scores from")
        click(page, "Costs", "radio")
        type_number(page, "Review cost", negatives)
        prior = page.get_by_role("textbox", name="Prevalence (%)")
        expect(prior).to_have_value("")
        expect(prior).to_have_attribute("placeholder", f"data: {100 / (negatives + 1):g}")
    click_on(page.get_by_role("button", name="Remove 9.csv"))
    expect(main).to_contain_text("Upload scores and true labels")


def test_questions_about_what_a_column_means_have_buttons(page, server):
    main = start(page, f"{server}/?way=costs")
    rows = "0,0,0.9\n0,0,0.8\n1,0,0.6\n0,1,0.55\n1,1,0.7\n1,1,0.95\n1,1,-999\n0,0,0.75\n"
    send(page, "pycaret.csv", "churn,prediction_label,prediction_score\n" + rows)
    for answer in ("Yes, -999", "Yes, prediction_label"):
        click_on(main.locator("button").filter(has_text=answer))
    expect(main).to_contain_text("7 cases. Scores from 'prediction_score' as the confidence")
    expect(chart(page, "roc")).to_contain_text("AUC 0.917")
    send(page, "table.csv", "y,score,n\n0,1,20\n0,2,8\n0,3,1\n1,1,2\n1,2,3\n1,3,18\n")
    click_on(main.locator("button").filter(has_text="No, a row is one case"))
    click_on(main.get_by_text("6 cases.").first)
    click_on(main.get_by_text("More columns and answers"))
    choose(page, "Counts", "n")
    expect(main).to_contain_text("52 cases. Scores from 'score', counts from 'n'")


def test_lines_above_the_table_can_be_skipped_after_a_refusal(page, server):
    main = start(page, f"{server}/?way=costs")
    send(page, "run.csv", "0.83,120,45,7\n" + "0,0.1\n1,0.9\n0,0.6\n1,0.4\n")
    expect(main).to_contain_text("Line 1 has 4 cells")
    type_number(page, "Lines to skip", 1)
    expect(chart(page, "roc")).to_contain_text("AUC 0.75")
