"""What was said about a data set stays with it: through other files, other pages and reloads."""

import random
import re
import sys

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.options import parsed_options
from rejectcore.dashboard import link
from rejectcore.dashboard.naming import LABELS
from rejectcore.dashboard.open_file import OpenFile
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.meaning.choices import CHOICES, COUNTS
from rejectcore.io.meaning.reader import read_cases
from rejectcore.present import answer
from tests.dashboard.pages import Tab
from tests.support import ROOT

pytestmark = pytest.mark.slow
CURRENT = ("current_lower", "current_upper")


def cases(seed, size=300):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, size)
    first, second = (1 / (1 + np.exp(-rng.normal(d * (labels - 0.5)) * d)) for d in (2, 1.2))
    amounts = rng.lognormal(3, 1, size).round(2)
    columns = {"label": labels, "score": first.round(4), "other": second.round(4), "eur": amounts}
    return pd.DataFrame(columns)


FILES = {"a.csv": cases(1), "b.csv": cases(2)}


def at_work(name="a.csv"):
    return Tab().upload(name, FILES[name]).click("Costs")


def test_a_reload_and_the_same_file_give_the_same_answer():
    frame = FILES["a.csv"].assign(loan=np.where(FILES["a.csv"].label, "paid", "lost"))
    tab = Tab().upload("a.csv", frame).click("Costs").open_columns().choose("Scores", "other")
    tab.open_columns().choose("True labels", "loan").click("lost").click("Lower scores")
    tab.open_columns()
    tab.choose("Amount", "eur").type("fn_per_amount", 2)
    tab.open_sections("current").type("current_lower", 0.3)
    tab.open_sections("current").type("current_upper", 0.6)
    assert tab.headline.startswith("Switching from today's")

    again = tab.reloaded().reloaded().upload("renamed.csv", frame)
    assert (again.headline, again.link) == (tab.headline, tab.link)
    assert "score=other" in tab.link


def test_a_link_to_one_file_gives_another_nothing_but_an_offer():
    tab = at_work().type("fn", 90).reloaded().upload("b.csv", FILES["b.csv"])
    assert tab.headline == "What do you know about your decision?"
    assert tab.click("Use my earlier settings").box("fn") == "90"


def test_a_link_takes_the_columns_as_the_flags_do():
    tab = Tab("score=other&label=label&positive=0&direction=lower&fp=5&fn=20&reject=1")
    options = {"score": "other", "positive": 0, "direction": "lower", "label": "label"}
    rule = rc.advise(FILES["a.csv"], fp=5, fn=20, reject=1, **options).policy.rule
    assert f"above {rule.lower}, up to {rule.upper}" in tab.upload("a.csv", FILES["a.csv"]).text

    tab = Tab("score=nosuch").upload("a.csv", FILES["a.csv"])
    assert "There is no column 'nosuch'" in tab.errors[0]
    assert "has an AUC of" in tab.click("Forget my choice of columns").text


def test_the_next_file_gets_nothing_that_was_not_typed_for_it():
    tab = Tab().type("prior", 5).type("fp", 7).upload("a.csv", FILES["a.csv"])
    assert (tab.box("prior"), tab.app.segmented_control(key="way").value) == ("", None)
    tab.click("Costs").open_sections("amount", "current").choose("Amount column", "eur")
    first = tab.type("fn_per_amount", 2).type("current_lower", 0.2).type("current_upper", 0.7).text

    tab.upload("b.csv", FILES["b.csv"]).go("deploy")
    assert "Download the policy" not in tab.buttons()
    assert not re.search("fp=|amount|current", tab.link)
    tab.go("explore").click("Use my earlier settings for a.csv")
    assert (tab.box("fn_per_amount"), tab.headline[:14]) == ("2", "Switching from")
    tab.app.toggle(key="defer").set_value(True)
    assert tab.run().upload("a.csv", FILES["a.csv"]).text == first


def test_costs_per_amount_without_their_column_invent_no_fixed_ones():
    tab = Tab("data=file&way=costs&fn_per_amount=1&reject=2").upload("a.csv", FILES["a.csv"])
    assert (tab.headline, tab.box("fp"), tab.box("fn")) == (None, "0", "0")


def test_nothing_that_counts_is_hidden():
    tab = Tab().set("presets").click("The paper").type("fp", 1).type("fn", 1).type("reject", 0.2)
    assert (tab.box("tp"), tab.box("tn")) == ("-5", "-2")
    given = "max_reject_rate=0.2&cap_confidence=0.8&current_lower=0.15&current_upper=0.75"
    given += "&volume=7000&period=week&reviewer_miss=0.03&rule=chow&size=600&seed=4"
    assert Tab(given).titles[-6:] == [
        "Review capacity: 20%, confidence 80%",
        "Today's thresholds: 0.15 and 0.75",
        "Volume: 7,000 a week",
        "Reviewers who err: 3% misses",
        "Rule: Chow's rule",
        "The simulation: 600 cases, seed 4",
    ]


def test_the_reviewers_rates_are_asked_for_on_the_cases_that_are_reviewed():
    app = Tab().open_sections("reviewers").app
    for name in ("reviewer_miss", "reviewer_false_alarm"):
        assert "on the cases that are reviewed" in app.text_input(key=f"box-{name}").label


def test_every_choice_about_a_file_has_a_control_and_a_place_in_the_link():
    tab = at_work().open_columns()
    labels = {
        each.label for kind in ("selectbox", "text_input", "checkbox") for each in tab.app.get(kind)
    }
    assert {LABELS[name] for name in CHOICES.keys() - {"sheet", "by", *COUNTS}} <= labels
    assert not CHOICES.keys() & link.PARAMETERS.keys()
    tab.choose("Labels were chosen by", "Chance").choose("Weights", "eur")
    file = tab.app.session_state["desk"].current.file
    tab.app.session_state["file-panel"] = True
    tab.set(f"file-{file.id}-further", False)
    assert "More columns and answers: weights eur, labels were chosen by none" in tab.titles
    assert "labelled_by=none" in tab.link


def test_the_options_of_a_reading_read_each_shared_file_alike(shared):
    count = 0
    for path in sorted([*(shared / "files").iterdir(), *(shared / "outputs").iterdir()]):
        file, twin = (OpenFile("id", path.name, path) for _ in range(2))
        if (cases := file.reading().cases) is not None:
            query = link.written_columns(file.options())
            given = {
                name: [each] if isinstance(each, str) else each
                for name, each in query.items()
                if each
            }
            twin.take(link.read(given).columns)
            assert twin.reading().cases.digest == cases.digest, path.name
            count += 1
    assert count > 5


def saved_policy(tmp_path, **options):
    rc.advise(FILES["a.csv"], label="label", **options).policy.save(path := tmp_path / "mine.json")
    return path


def test_the_command_opens_a_file_on_a_policys_columns_and_settings(tmp_path, monkeypatch):
    path = saved_policy(tmp_path, score="other", fp=3, fn=9, reject=1, prior=0.4)
    FILES["a.csv"].to_csv(file := tmp_path / "a.csv", index=False)
    monkeypatch.setattr(sys, "argv", [str(ROOT / "app.py"), str(file), f"--policy={path}"])
    tab, rule = Tab(), rc.Policy.load(path).rule
    assert f"from {rule.lower} to below {rule.upper}" in tab.text
    assert (tab.box("fn"), tab.box("prior")) == ("9", "40")
    again = tab.type("fn", 20).reloaded()
    assert (again.box("fn"), again.headline) == ("20", tab.headline)
    assert "Loaded mine.json" in again.go("deploy").text

    FILES["a.csv"].drop(columns="other").to_csv(file, index=False)
    assert "cannot be read as the data of" in Tab().app.warning[0].value


def test_a_reload_asks_for_a_loaded_policy_and_exports_no_other_in_its_place(tmp_path):
    path = saved_policy(tmp_path, score="other", fp=3, fn=9, reject=1)
    tab = at_work().go("deploy").upload(path.name, path.read_bytes(), "A saved policy")
    again = tab.type("fn", 50).reloaded().upload("a.csv", FILES["a.csv"])
    assert "This page was using mine.json" in again.text
    assert "Download the policy" not in again.buttons()
    assert "“other”" in again.click("Use the rule for the data now open").headline


def test_a_column_chosen_on_deploy_ends_with_its_model():
    tab, new = at_work().go("deploy"), FILES["b.csv"].rename(columns={"score": "first"})
    tab.upload("new.csv", new, "New cases with scores").choose("Scores", "first")
    assert "from 'first'" in tab.text
    tab.set("deploy-use-tab", "SQL")
    next(each for each in tab.app.text_input if each.label.startswith("Score col")).set_value("x")
    assert '"x"' in tab.set("deploy-use-tab", "SQL").app.code[0].value

    tab.open_columns().choose("Scores", "other")
    assert '"x"' not in tab.set("deploy-use-tab", "SQL").app.code[0].value
    rule = rc.advise(FILES["a.csv"], score="other", fp=25, fn=40, reject=5).policy.rule
    reviews = np.count_nonzero(rule.decide(new.other) == -1)
    assert f"{reviews} review" in tab.set("deploy-use-tab", "Decide a file").text


def test_refused_names_stop_every_export_and_a_bad_cell_only_its_own():
    tab = at_work().go("deploy").set("deploy-use-tab", "Spreadsheet")
    next(each for each in tab.app.text_input if each.label.startswith("Cell of")).set_value("?!")
    tab.app.button(key="download-Download the policy").click()
    tab.set("deploy-use-tab", "Spreadsheet")
    assert (len(tab.errors), len(tab.app.get("download_button"))) == (1, 1)

    tab.app.text_input(key="widget-names").set_value("yes, no")
    assert tab.run().app.button(key="download-Download the policy").disabled
    assert not tab.app.code


def test_a_pair_by_hand_is_in_use_only_once_adopted_and_only_on_its_score():
    tab = Tab("data=file&way=targets&sensitivity=0.9&hand_lower=0.25&hand_upper=0.5")
    assert tab.upload("a.csv", FILES["a.csv"]).headline.endswith("and promises nothing.")
    assert "from 0.25 to below 0.5" not in tab.go("deploy").headline
    assert "from 0.25 to below 0.5" in tab.click("Use my own rule").headline
    assert "at least" not in tab.text
    assert "none can be held out" in tab.go("validate").headline
    again = tab.go("explore").reloaded().upload("a.csv", FILES["a.csv"])
    assert again.headline == tab.headline
    assert again.click("Back to the guaranteed rule").headline.startswith("These targets leave")
    assert "hand" not in tab.open_columns().choose("Scores", "other").link


def on_screen(tab):
    """The options of `fit` that the page shows, or None while it asks what the user knows."""
    if (
        tab.open_sections("current", "max_reject_rate").app.segmented_control(key="way").value
        is None
    ):
        return None
    boxes = {
        each.key[4:]: each.value for each in tab.app.text_input if (each.key or "")[:4] == "box-"
    }
    shown = {name: float(text) for name, text in boxes.items() if text}
    shown |= {name: shown[name] / 100 for name in shown.keys() & {"prior", "max_reject_rate"}}
    (reading,) = (title for title in tab.titles if " cases. Scores from" in title)
    shown["score"] = [re.search("Scores from '(.*?)'", reading)[1]]
    if amount := re.search("amounts from '(.*?)'", reading):
        shown["amount"] = amount[1]
    today = [shown.pop(name, None) for name in CURRENT]
    if None not in today and "so they are no baseline" not in tab.text:
        shown["current"] = tuple(today)
    return shown


@pytest.mark.parametrize("seed", range(3))
def test_after_any_steps_the_answer_is_a_fresh_fit_of_what_is_visible(seed):
    """`said` is what was typed for each file, which the page must show and nothing else."""
    rng, name = random.Random(seed), "a.csv"
    tab, said = at_work(), {"a.csv": {}}

    def type_in(box, values):
        said[name][box] = value = rng.choice(values)
        tab.type(box, value)

    for _ in range(14):
        step = rng.choice(["upload", "cost", "limit", "today", "score", "amount", "page", "reload"])
        if step == "upload":
            name = rng.choice([*FILES])
            tab.upload(name, FILES[name])
        elif step == "reload":
            is_set_aside = "so they are no baseline" in tab.text
            tab, said = tab.reloaded().upload(name, FILES[name]), {name: said[name]}
            said[name] = {
                k: v for k, v in said[name].items() if not (is_set_aside and k in CURRENT)
            }
        elif step == "page":
            tab.go(rng.choice(["validate", "deploy", "learn"])).go("explore")
        elif step == "cost":
            type_in(rng.choice(["fp", "fn"]), ["12", "30", "75"])
        elif step == "limit":
            type_in(rng.choice(["prior", "max_reject_rate"]), ["20", "35", ""])
        elif step == "today":
            type_in(CURRENT[0], ["0.2", "0.3"])
            type_in(CURRENT[1], ["0.6", "0.8"])
        else:
            label, options = (
                ("Scores", ["score", "other"]) if step == "score" else ("Amount", ["eur"])
            )
            said[name][step] = rng.choice(options)
            tab.open_columns().choose(label, said[name][step])

        assert (on_screen(tab) is None) == (name not in said), step
        if name not in said:
            tab.click("Costs")
        typed, shown = said.setdefault(name, {}), on_screen(tab)
        assert (shown["score"], shown.get("amount")) == (
            [typed.get("score", "score")],
            typed.get("amount"),
        )
        fixed = ("0", "0") if "amount" in typed else ("25", "40")
        untyped = dict(zip(("fp", "fn"), fixed, strict=True))
        for box in ("fp", "fn", "prior", "max_reject_rate", *CURRENT):
            assert tab.box(box) == typed.get(box, untyped.get(box, "")), (step, box)
        settings, choices = parsed_options(shown)
        content = NamedBytes(name, FILES[name].to_csv(index=False).encode())
        assert tab.headline == answer.headline(analyse(read_cases(content, choices), settings)), (
            step
        )
