"""Whatever is said about the adopted rule is true of it, for any mix of settings."""

import json
import re
from html import unescape
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.io.meaning.examples import example_cases
from tests.release import links
from tests.support import case_weights, row_costs

TARGETS = {"sensitivity": 0.9, "specificity": 0.85, "npv": 0.8, "ppv": 0.5}


def drawn_settings(generator):
    """As flags or link parameters, by name."""
    way, given = generator.choice(["costs", "costs", "targets", "both", "capacity"]), {}
    rules = []
    if way in ("costs", "both"):
        given |= {"fp": 5, "fn": generator.choice([4, 20]), "reject": generator.choice([0.5, 1.5])}
        rules += ["blended", "roc", "chow", "calibrated", "no_reject"]
    if way in ("targets", "both"):
        given |= {name: TARGETS[name] for name in generator.choice(list(TARGETS), 2)}
        rules += ["guaranteed"] * 2
    if way == "capacity" or generator.random() < 0.5:
        given["max_reject_rate"] = generator.choice([0.05, 0.3])
    if way == "capacity":
        given["miss_weight"] = 2
        rules += ["capacity"] * 2
    if not given.keys() & {"npv", "ppv"} and generator.random() < 0.4:
        given["prior"] = 0.1
    if generator.random() < 0.4:
        given["current"] = (0.2, 0.6)
        rules += ["current"]
    if generator.random() < 0.5:
        given["volume"] = 10_000
    return given | {"rule": str(generator.choice(rules))}


class Truth:
    """One rule on the rows, by brute force."""

    def __init__(self, rule, frame, given):
        self.rule, self.given, self.labels = rule, given, frame.label.to_numpy(bool)
        self.shares = case_weights(self.labels, frame.get("weight"), given.get("prior"))
        self.zones = (
            1 * (frame.score.to_numpy() >= rule.lower) + (frame.score >= rule.upper).to_numpy()
        )
        self.table = np.array(
            [
                [self.shares[(self.labels == c) & (self.zones == z)].sum() for z in range(3)]
                for c in (0, 1)
            ]
        )
        self.noun = "the weight" if "weight" in frame else "cases"
        self.count = given.get("volume", len(frame))

    def measure(self, name):
        negatives, positives = self.table
        wrong, whole = {
            "sensitivity": (positives[0], positives.sum()),
            "specificity": (negatives[2], negatives.sum()),
            "npv": (positives[0], self.table[:, 0].sum()),
            "ppv": (negatives[2], self.table[:, 2].sum()),
        }[name.lower()]
        return 1 - wrong / (whole or 1)

    def check(self, text, *, is_whole=True):
        text, given = " ".join(text.split()), self.given
        reviewed, cap = self.table[:, 1].sum(), given.get("max_reject_rate", 1)
        assert not re.search(r"\b(inf(?! Theory)|nan)\b", text, re.IGNORECASE)
        promised = re.findall(
            r"(Sensitivity|Specificity|NPV|PPV):? (?:is )?at least ([\d.]+)%", text
        )
        assert not promised or given["rule"] == "guaranteed"
        for name, target in promised:
            assert float(target) / 100 == pytest.approx(given[name.lower()])
            assert self.measure(name) >= given[name.lower()]
        if given.keys() & TARGETS and given["rule"] != "guaranteed":
            reached = re.search(
                r"not guaranteed by [^.]*\. On the fitting data, that gives (\w+) ([\d.]+)%", text
            )
            assert reached or not is_whole
            assert not reached or float(reached[2]) == pytest.approx(
                100 * self.measure(reached[1]), abs=0.051
            )
        by_row = r"If each row is one case, the rule sends ([\d.]+)% of cases"
        for share in re.findall(by_row, text):
            rows = case_weights(self.labels, prior=given.get("prior"))
            assert float(share) == pytest.approx(100 * rows[self.zones == 1].sum(), abs=0.051)
        for verb, share, noun in re.findall(
            r"(Send|rule sends|targets leave) ([\d.]+)% of (cases|the weight)",
            re.sub(by_row, "", text),
        ):
            assert (float(share), noun) == (pytest.approx(100 * reviewed, abs=0.051), self.noun)
            assert verb != "Send" or reviewed <= cap + 1e-12
        if reviewed > cap + 1e-12 and is_whole:
            assert re.search(r"is exceeded by|over the cap of|cannot both hold", text)
        if "can both hold" in text and given["rule"] == "guaranteed":
            assert reviewed <= cap + 1e-12
        for noun, count in re.findall(
            r"(Misses|Reviews) (?:a month|in [\d,]+ cases)(?:, by weight)?:? (\d[\d,.]*)", text
        ):
            share = self.table[1, 0] if noun == "Misses" else reviewed
            assert float(count.replace(",", "")) == pytest.approx(share * self.count, abs=0.51)
        if "fp" not in given:
            assert not re.search(r"\b(saves?|saving|cost a)\b", text, re.IGNORECASE)


def plain(html):
    return unescape(re.sub(r"<(script|style|pre)\b.*?</\1>|<[^>]*>", " ", html, flags=re.DOTALL))


def flags_of(given):
    pairs = (
        (f"--{name.replace('_', '-')}", *np.atleast_1d(value)) for name, value in given.items()
    )
    return [part for pair in pairs for part in pair]


def saved_unless_over_its_cap(fitted, path, truth):
    if truth.table[:, 1].sum() > truth.given.get("max_reject_rate", 1) + 1e-9:
        assert (fitted.code, path.exists()) == (2, False)
        assert "cannot become a policy" in fitted.err
        return None
    assert fitted.code == 0, fitted.err
    policy = rc.Policy.load(path)
    assert policy.rule == truth.rule
    assert policy.expected.fitted.table(policy.expected.prior) == pytest.approx(truth.table)
    return policy


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 40))]
)
def test_the_terminal_the_policy_and_the_report(command, tmp_path, seed):
    generator = np.random.default_rng(seed)
    given = drawn_settings(generator)
    labels, scores = rc.GaussianScenario(size=500, prior=0.3, level=0.02, seed=seed).sample()
    frame, file = pd.DataFrame({"label": 1 * labels, "score": scores.round(3)}), tmp_path / "c.csv"
    flags = flags_of(given)
    if not given.keys() & {"npv", "ppv"} and generator.random() < 0.4:
        is_plain = bool(given.keys() & TARGETS)  # one weight a class
        frame["weight"] = 3 - 2 * labels if is_plain else generator.uniform(1, 5, 500)
        flags += ["--weight", "weight"]
    frame.to_csv(file, index=False)
    fitted = command("fit", file, *flags, "--save", tmp_path / "policy.json")
    found = json.loads(command("fit", file, *flags, "--json").out)
    adopted = found["rules"][found["rule"]]
    truth = Truth(rc.Rule(float(adopted["lower"]), float(adopted["upper"])), frame, given)
    policy = saved_unless_over_its_cap(fitted, tmp_path / "policy.json", truth)
    truth.check(fitted.out)
    truth.check(plain(command("report", file, *flags, "-o", "-").out))
    truth.check(" ".join([found["headline"], *found["notes"]]))
    assert np.array(adopted["table"]) == pytest.approx(truth.table)
    holds = [part["holds"] for part in (found["targets"] or {}).values() if isinstance(part, dict)]
    assert not any(holds) or given["rule"] == "guaranteed"
    if "fp" in given:
        costs = rc.Costs(**found["costs"])
        paid = row_costs(truth.labels, costs)[np.arange(500), truth.zones]
        assert adopted["cost"] == pytest.approx(truth.shares @ paid)
        others = flags_of({name: value for name, value in given.items() if name != "rule"})
        compared = json.loads(
            command("compare", file, *others, *flags[len(flags_of(given)) :], "--json").out
        )
        check_the_saving(found["held_out"], compared["rules"], given)
        if policy:
            assert policy.expected.held_out_cost.mean == pytest.approx(found["held_out"]["cost"])


def check_the_saving(held_out, rules, given):
    baselines = {"no_reject": rules["no_reject"]["cost"]}
    if "max_reject_rate" not in given:
        baselines["review_all"] = given["reject"]
    if "current" in given and given["rule"] != "current":
        baselines = {"current": rules["current"]["cost"]}
    name = min(baselines, key=baselines.get)
    assert held_out["cost"] == pytest.approx(rules[given["rule"]]["cost"])
    assert held_out["baseline"]["rule"] == name
    assert held_out["baseline"]["saving"] == pytest.approx(baselines[name] - held_out["cost"])


@pytest.mark.parametrize(
    "seed", [100, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(101, 112))]
)
def test_explore_and_deploy(command, tmp_path, seed):
    given, cases = drawn_settings(np.random.default_rng(seed)), example_cases("calibrated")
    frame, file = (
        pd.DataFrame({"label": 1 * cases.is_positive, "score": cases.scores}),
        tmp_path / "c.csv",
    )
    frame.to_csv(file, index=False)
    fitted = command("fit", file, *flags_of(given), "--save", tmp_path / "policy.json")
    found = json.loads(command("fit", file, *flags_of(given), "--json").out)
    rule = rc.Rule(*(float(found["rules"][found["rule"]][end]) for end in ("lower", "upper")))
    saved_unless_over_its_cap(fitted, tmp_path / "policy.json", Truth(rule, frame, given))
    query = {name: value for name, value in given.items() if name != "current"}
    query |= dict(zip(("current_lower", "current_upper"), given.get("current", ()), strict=False))
    for page in (None, "deploy"):
        text = plain(
            " ".join(links.markup(links.opened(urlencode({"data": "calibrated", **query}), page)))
        )
        Truth(rule, frame, given).check(text)
        shown = [f"{cut:.3g}"[:4] for cut in (rule.lower, rule.upper) if np.isfinite(cut)]
        assert all(cut[:-1] in text for cut in shown)


def headline(link):
    app = links.opened(link)
    assert not app.error
    return " ".join(plain(" ".join(links.markup(app))).split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link", "words", "never"),
    [
        ("data=overconfident", "over reviewing everything", "3.84"),
        ("distance=2.5&level=0.02&fp=45&reject=20", "This rule does not pay", "Send 4"),
        ("seed=2&max_reject_rate=0.046&cap_confidence=none", "over the cap of 4.6%", "Send "),
        ("data=calibrated", "Blended rule (in use)", "ROC rule (in use)"),
        ("data=lecture", "ROC rule (in use)", "Blended rule (in use)"),
        ("data=calibrated&sensitivity=0.9", "Grey zone", "ost"),
        (
            "data=calibrated&sensitivity=0.9&rule=current&current_lower=0&current_upper=1",
            "not guaranteed",
            "ost",
        ),
        ("data=calibrated&sensitivity=0.9&fp=25", "Cost a case", "example"),
        ("data=calibrated&way=capacity&max_reject_rate=0.1", "choose between misses", "Cost a"),
    ],
)
def test_a_link_gets_a_true_answer_to_its_own_question(link, words, never):
    text = headline(link)
    assert words in text
    assert never not in text


def test_a_weighted_share_is_not_called_cases(command, shared):
    file, costs = shared / "scores" / "lending_club.csv", ["--fp", 5, "--fn", 20, "--reject", 1]
    flags = ["--label", "bad", "--weight", "amount", "--max-reject-rate", 0.1, "--volume", 1e5]
    flags += ["--cap-counts", "weight", "--cap-confidence", "none", "--rule", "roc"]
    done, frame = command("fit", file, *costs, *flags), pd.read_csv(file)
    curve = rc.roc(frame.bad, frame.score, sample_weight=frame.amount)
    rule = rc.roc_rule(curve, rc.Costs(fp=5, fn=20, reject=1), max_reject_rate=0.1)
    assert "% of the weight to review" in done.out.splitlines()[0]
    assert f"or {1e5 * np.mean(rule.decide(frame.score) == -1):,.0f} reviews a month" in done.out


def test_the_library_refuses_a_rule_over_its_cap_and_takes_the_caps_confidence():
    labels, scores = rc.GaussianScenario().sample()
    curve, costs = rc.roc(labels, scores), rc.Costs(fp=5, fn=10, reject=1)
    with pytest.raises(rc.InputError, match="over the cap of 2%"):
        rc.Policy.fit(curve, costs, rule="chow", max_reject_rate=0.02)
    limits = {"max_reject_rate": 0.1, "cap_confidence": 0.95}
    # BinomCDF(84; 1000, 0.1) is 0.0485, and that of 85 is 0.061.
    sure = rc.roc_rule(curve, costs, max_reject_rate=0.084)
    assert sure != rc.roc_rule(curve, costs, max_reject_rate=0.1)
    assert rc.Policy.fit(curve, costs, rule="roc", **limits).rule == sure
    assert rc.Policy.fit(curve, costs, rule="roc", max_reject_rate=0.1).rule == sure
    assert rc.bootstrap(curve, costs, replicates=5, **limits).lower.estimate == sure.lower
