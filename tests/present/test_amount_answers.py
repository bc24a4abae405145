"""What users are told where costs grow with an amount, alone and with every other option."""

import html
import json
import re
import shlex

import numpy as np
import pytest

import rejectcore as rc
from rejectcore.io.meaning.money import Amounts
from tests.samples.amounts import advised, decided, fitted, flags, losses, payments, written

CASES = payments(900)
BROKEN = re.compile(r"\b(nan|inf|None)\b(?!')|Traceback")  # SQL quotes its words for a gap


def with_more(frame):
    rows = np.arange(len(frame))
    return frame.assign(
        who=rows // 3,
        n=1 + rows % 2,
        w=1 + rows % 3 / 2,
        country=np.take(["DE", "<b>FR</b>", "US"], rows % 3),
        noisy=(frame.score + np.random.default_rng(0).random(len(frame))) / 2,
        called=(frame.score > 0.5).astype(int),
        sure=np.maximum(frame.score, 1 - frame.score),
        falling=-frame.score,
    )


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["€1.234,50", "€12,00", "€1.200", ""], [1234.5, 12, 1200, np.nan]),
        (["$1,200", "$0.99", "$1,234,567.80", "n/a"], [1200, 0.99, 1234567.8, np.nan]),
        (["1 234,50 €", "12 EUR", "CHF 1'250.-"], [1234.5, 12, 1250]),
        (["($45.00)", "-$3", "$-3", "45,00-"], [-45, -3, -3, -45]),
        (["1,200", "1,200.50"], [1200, 1200.5]),
        (["1.200", "1.200,50"], [1200, 1200.5]),
        (["₹1,23,456", "1e3"], [123456, 1000]),
    ],
)
def test_amounts_are_read_as_people_write_them(texts, numbers):
    np.testing.assert_array_equal(Amounts().of(texts), numbers)


@pytest.mark.parametrize("text", ["12k", "$3M", "1,2,3", "ten", "1,200"])
def test_an_amount_is_never_guessed(text):
    with pytest.raises(rc.InputError, match=re.escape(text)):
        Amounts().of(["5", text])


@pytest.mark.parametrize("style", ["${:,.2f}", "€{:_.2f}"])
def test_a_file_of_money_gives_the_answer_of_plain_numbers(command, tmp_path, style):
    plain = CASES.assign(amount=(10 * CASES.amount).round(2))
    texts = plain.amount.map(style.format)
    if "€" in style:
        texts = texts.str.replace(".", ",").str.replace("_", ".")
    found = fitted(command, written(plain.assign(amount=texts), tmp_path))
    assert found == fitted(command, written(plain, tmp_path))


def test_a_refund_is_named_with_the_choices(command, tmp_path):
    frame = CASES.copy()
    frame.loc[10, "amount"] = -20
    done = command("fit", written(frame, tmp_path), *flags())
    assert done.code == 2
    assert all(words in done.err for words in ("ine 12", "refunds", "without the sign"))


def test_an_amount_given_as_a_weight_points_here(command, tmp_path):
    costs = ("--fp", 5, "--fn", 50, "--reject", 2, "--label", "fraud", "--score", "score")
    for frame in (CASES, CASES.assign(amount=CASES.amount.map("${}".format))):
        done = command("fit", written(frame, tmp_path), *costs, "--weight", "amount")
        assert "--amount" in done.err


def test_where_the_table_gains_nothing_the_pair_is_advised(command, tmp_path):
    path = written(CASES.assign(amount=55), tmp_path)
    found = fitted(command, path)
    assert (found["rule"], "Use one pair at any amount" in found["headline"]) == ("roc", True)
    plain = rc.blended_rule(rc.roc(CASES.fraud, CASES.score), rc.Costs(fp=7.5, fn=55, reject=3))
    assert advised(path).rule == plain
    for each in (found, fitted(command, path, rule="blended")):
        assert "every amount gets the same thresholds" in " ".join(each["notes"])


def test_where_review_is_cheapest_at_any_amount_all_is_reviewed_at_a_sure_cost(command, tmp_path):
    dear = {"fp": 1000, "fn": 1e5, "reject": 0.01}
    found = fitted(command, written(CASES, tmp_path), **dear)
    assert (found["rule"], found["rules"]["roc"]["reject_rate"]) == ("roc", pytest.approx(1))
    assert [found["held_out"][end] for end in ("low", "high")] == pytest.approx([0.01, 0.01])


def test_a_rate_in_percent_gets_a_caution_with_the_share(command, tmp_path):
    path = written(CASES, tmp_path)
    assert "--fn-per-amount 0.6" in " ".join(fitted(command, path, fn_per_amount=60)["notes"])
    assert "times the amount" not in " ".join(fitted(command, path, fn_per_amount=2)["notes"])


def test_a_few_large_cases_keep_the_table_and_make_its_saving_unreliable(command, tmp_path):
    frame = CASES.copy()
    frame.loc[frame.index[frame.fraud == 1][:2], "amount"] = 1e6
    found = fitted(command, path := written(frame, tmp_path))
    assert (found["rule"], found["held_out"]["reliable"]) == ("blended", False)
    for name in ("fit", "compare"):
        said = command(name, path, *flags()).out
        assert "The saving is unreliable" in said
        assert "95% interval" not in said
    assert fitted(command, written(CASES, tmp_path))["held_out"]["reliable"]


def test_missing_amounts_that_fill_the_cap_lead_to_the_pair(command, tmp_path):
    frame = CASES.assign(amount=CASES.amount.mask(CASES.index % 5 == 0))
    found = fitted(command, written(frame, tmp_path), max_reject_rate=0.1)
    assert (found["rule"], found["rules"]["roc"]["exceeds_cap"]) == ("roc", False)
    assert "20% of cases have no amount" in " ".join(found["notes"])


def test_a_sure_cap_leaves_room(command, tmp_path):
    found = fitted(command, written(CASES, tmp_path), max_reject_rate=0.1, cap_confidence=0.95)
    assert 0.06 < found["rules"]["blended"]["reject_rate"] < 0.09


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"max_reject_rate": 0.1, "cap_confidence": 0.9, "prior": 0.05, "volume": 5000},
        {"current": (0.01, 0.9), "max_reject_rate": 0.1, "reviewer_miss": 0.2, "currency": "€"},
        {"current": (0.3, 0.5), "max_reject_rate": 0.2, "rule": "current"},
        {"rule": "roc", "group": "who", "by": "country"},
        {"score": "falling", "direction": "lower", "weight": "w", "max_reject_rate": 0},
        {"score": "sure", "predicted": "called", "missing": -999, "count": "n"},
        {"reject": 1e6, "tn_per_amount": -0.03},
        {"reject": 0, "fp": None},
    ],
    ids=lambda options: ",".join(options),
)
def test_options_hold_together_from_the_fit_to_the_refit(command, tmp_path, options):
    old, policy = written(with_more(payments(400)), tmp_path), tmp_path / "policy.json"
    new = written(with_more(payments(400, seed=1)), tmp_path, "new.csv")
    sampling = ["--prior", options["prior"]] if "prior" in options else []
    for arguments in (
        ("fit", old, *flags(**options), "--save", policy),
        ("compare", old, *flags(**options | {"rule": None, "by": None})),
        ("apply", policy, new, "-o", tmp_path / "out.csv"),
        ("sql", policy),
        ("check", policy, new, "--by", "country", *sampling),
        ("refit", policy, new),
        ("refit", policy, new, "--json"),
    ):
        done = command(*arguments)
        assert done.code in (0, 1 if arguments[0] == "check" else 0), done.err
        assert "--json" in arguments or not BROKEN.search(done.out + done.err), done.out
    assert rc.Policy.load(policy).to_json() == policy.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("more", "without", "said"),
    [
        (["--sensitivity", 0.9], [], "leave out --sensitivity"),
        (["--defer"], [], "leave out --defer"),
        (["--rule", "chow"], [], "--rule blended for the table"),
        (["--rule", "current"], [], "no current thresholds"),
        (["--score", "noisy"], [], "rejectcore compare"),
        (["--cost-ranges"], [], "leave out --cost-ranges"),
        (["--tp", 5], [], "--fn at least as large as --tp"),
        ([], ["amount"], "choose their column with --amount"),
        ([], ["reject"], "add --reject"),
        ([], ["fn_per_amount"], "raise --fn or --fn-per-amount"),
        ([], ["fn_per_amount", "fp_per_amount"], "such as --fn-per-amount 1"),
    ],
)
def test_what_cannot_go_together_gets_its_cause_and_fix(command, tmp_path, more, without, said):
    path = written(with_more(CASES), tmp_path)
    done = command("fit", path, *flags(**dict.fromkeys(without)), *more)
    assert (done.code, said in " ".join(done.err.split())) == (2, True), done.err


def test_too_few_cases_claim_no_saving(command, tmp_path):
    few = CASES.groupby("fraud").head(4)
    found = fitted(command, written(few, tmp_path))
    assert (found["held_out"], "saves" in found["headline"]) == (None, False)
    assert "too few cases" in " ".join(found["notes"])


def test_compare_finds_the_better_model(command, tmp_path):
    path = written(with_more(CASES), tmp_path)
    done = command("compare", path, *flags(score="noisy"), "--score", "score", "--json")
    models = json.loads(done.out)["models"]
    assert models["ranking"] == ["score", "noisy"]
    assert models["scores"]["noisy"]["over_cheapest"]["low"] > 0


def test_a_groups_cost_takes_each_case_at_its_own_amount(command, tmp_path):
    frame, policy = with_more(CASES), tmp_path / "policy.json"
    frame.loc[frame.country == "US", "amount"] *= 5
    path = written(frame, tmp_path)
    found = fitted(command, path, by="country", save=str(policy))
    checked = json.loads(command("check", policy, path, "--by", "country", "--json").out)
    paid = frame.assign(cost=losses(decided(rc.Policy.load(policy).rule, frame), frame))
    for said in (found, checked):
        costs = {each["value"]: each["cost"]["estimate"] for each in said["by"]}
        assert costs == pytest.approx(paid.groupby("country").cost.mean().to_dict())


@pytest.mark.slow
def test_check_sees_fraud_move_to_large_amounts(command, tmp_path):
    policy, same = tmp_path / "policy.json", payments(4000, seed=1)
    fitted(command, written(payments(4000), tmp_path), save=str(policy))
    dearer = same.assign(amount=same.amount * np.where(same.fraud, 4, 1))
    for frame, code in ((same, 0), (same[["score", "amount"]], 0), (dearer, 1)):
        done = command("check", policy, path := written(frame, tmp_path), "--json")
        assert done.code == code, done.out + done.err
    (cost,) = (each for each in json.loads(done.out)["findings"] if each["measure"] == "cost")
    due = losses(decided(rc.Policy.load(policy).rule, dearer), dearer).mean()
    assert cost["observed"] == pytest.approx(due)
    command("refit", policy, path, "--save", tmp_path / "new.json")
    assert rc.Policy.load(tmp_path / "new.json").rule == advised(path).rule
    done = command("check", policy, written(same[["score", "fraud"]], tmp_path))
    assert (done.code, "--amount" in done.err) == (2, True)


def test_advice_shows_the_table_and_keeps_names_as_text():
    frame = with_more(CASES).rename(columns={"amount": "<i>eur</i>"})
    advice = advised(frame, amount="<i>eur</i>", by="country")
    assert f"{advice.rule.rules[-1].lower}" in repr(advice)
    assert "&lt;i&gt;eur" in advice._repr_html_()
    assert "<i>" not in advice._repr_html_() + advice.figures["amounts"].layout.xaxis.title.text
    assert [*advice.figures] == ["amounts", "by"]
    assert advice.to_frame().adopted.to_dict() == {"blended": True, "roc": False}


@pytest.mark.parametrize("sign", [1, -1])
def test_the_picture_paints_each_case_in_the_zone_that_decides_it(sign):
    frame = CASES.assign(score=sign * CASES.score)
    advice = advised(frame, direction="higher" if sign > 0 else "lower")
    figure = advice.figures["amounts"]
    x, y = (np.concatenate([trace[axis] for trace in figure.data[:2]]) for axis in "xy")
    is_inside = (y > y.min()) & (y < y.max()) & (x > x.min())
    painted = np.full(len(x), 9)
    for code, shape in zip((0, -1, 1)[::sign], figure.layout.shapes, strict=False):
        corners = np.array([each.split(",") for each in shape.path[1:-1].split("L")], float)
        # Every edge is level or upright, so a ray going up crosses only level ones.
        crossed = sum(
            (min(x0, x1) <= x) & (x < max(x0, x1)) & ((y < y0) if sign > 0 else (y <= y0))
            for (x0, y0), (x1, _) in zip(corners, np.roll(corners, -1, axis=0), strict=True)
        )
        painted[crossed % 2 == 1] = code
    np.testing.assert_array_equal(painted[is_inside], advice.rule.decide(y, x)[is_inside])


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"by": "country", "current": (0.1, 0.5)}, {"rule": "roc"}])
def test_the_report_has_the_thresholds_and_its_command_makes_it_again(
    command, tmp_path, monkeypatch, options
):
    monkeypatch.chdir(tmp_path)
    written(with_more(CASES), tmp_path)
    assert command("report", "cases.csv", *flags(**options), "-o", "first.html").code == 0
    page = (tmp_path / "first.html").read_text(encoding="utf-8")
    markup = re.sub(r"<(script|style)>.*?</\1>", "", page, flags=re.DOTALL)
    text, found = re.sub(r"<[^>]*>", " ", markup), fitted(command, "cases.csv", **options)
    assert not BROKEN.search(text)
    assert "<b>FR" not in markup
    assert "2 + 0.1 × amount" in text
    rule = found["rules"][found["rule"]]
    assert f" {rule.get('bands', [rule])[-1]['lower']} " in text
    line = html.unescape(re.search(r"<code>rejectcore (.*?)</code>", page, re.DOTALL)[1])
    command(*shlex.split(line.replace("\\\n", "")))
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page
