"""Each economy for very long files and for tables of counts, against the plain way."""

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rejectcore.core import Cases, Costs, Rule, cases as core_cases, unsorted_class
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AmountRule
from rejectcore.io.formats.opening import read_table
from rejectcore.io.meaning import counts, fallback_checks, repeats, time_checks
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import read_cases
from rejectcore.io.questions import AmbiguousFile
from rejectcore.stats import placing, related, tally, trend
from rejectcore.stats.amount_losses import Losses, held_out_losses
from rejectcore.stats.folds import Plan, folds_of, plan_for

ROWS = 3_000
BY_AMOUNT = AmountCosts(fp=5, fn=2, reject=1, fn_per_amount=0.2, tn_per_amount=-0.01)
RULES = {
    "pair": Rule(0.3, 0.6),
    "table": AmountRule((0, 50), (Rule(0.4, 0.5), Rule(0.2, 0.7))),
}
COSTS = ("--fp", 5, "--fn", 10, "--reject", 1)


def columns(rows=ROWS):
    generator = np.random.default_rng(0)
    scores = generator.random(rows).round(3)
    labels = generator.random(rows) < scores
    amounts = generator.lognormal(4, 1, rows).round()
    amounts[::97] = np.nan
    return {
        "label": labels,
        "score": scores,
        "amount": amounts,
        "weight": generator.uniform(0.5, 3, rows),
        "group": 3 * (scores * rows / 8 + generator.integers(20, size=rows)).astype(np.int64),
        "fallback": generator.choice([0, 0, 0, 1, 2.5, np.nan], rows).astype(np.float32),
        "split": generator.random(rows) < 0.3,
        "time": np.datetime64("2024-01-01") + generator.integers(200, size=rows),
        "count": generator.integers(6, size=rows),
    }


def cases_with(*roles):
    every = columns()
    return Cases(every["label"], every["score"], {role: every[role] for role in roles})


def counted_and_spelled(*roles):
    rows, times = cases_with(*roles), columns()["count"]
    table = replace(rows, columns={**rows.columns, "weight": times * 1.0}, is_counted=True)
    return table.take(times > 0), rows.picked(lambda values: values.repeat(times))


def written(path, table, *names):
    pq.write_table(pa.table({name: table[name] for name in ("label", "score", *names)}), path)
    return path


@pytest.fixture
def as_long(monkeypatch):
    def lower_the_limits():
        monkeypatch.setattr(core_cases, "MANY_ROWS", 100)
        monkeypatch.setattr(unsorted_class, "_CHUNK", 700)

    return lower_the_limits


def figures(cases, costs, prior):
    losses = Losses.of(RULES, cases, costs, prior)
    losses = replace(losses, plan=Plan(2, 1, 0, (1, 1)), searched=["pair"])
    savings = losses.saving("table", "pair"), losses.saving("pair", "table", replace(losses))
    mixed = losses.saving_over_mix("pair", {"table": 0.3, "pair": 0.7})
    return [
        *(end for each in (*savings, mixed) for end in (each.low, each.high)),
        *losses.moments("pair"),
        *losses.spending("table"),
        *losses.table("table").ravel(),
        *losses.counts("pair").ravel(),
        *losses.effective_cases,
        losses.mean("table"),
        losses.mean_amount,
        losses.floor,
    ]


@pytest.mark.parametrize("prior", [None, 0.1])
@pytest.mark.parametrize("costs", [BY_AMOUNT, Costs(fp=5, fn=10, reject=1, tp=-1)])
@pytest.mark.parametrize("roles", [(), ("weight",), ("fallback", "weight"), ("group",)])
def test_sums_by_cell_give_the_figures_of_each_loss(as_long, roles, costs, prior):
    plain = figures(cases_with("amount", *roles), costs, prior)
    as_long()
    assert figures(cases_with("amount", *roles), costs, prior) == pytest.approx(plain, rel=1e-9)


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("roles", [(), ("group",)])
def test_counts_lose_what_their_cases_do(as_long, roles, is_long):
    table, spelled = counted_and_spelled("amount", *roles)
    plain = figures(spelled, BY_AMOUNT, 0.2)
    if is_long:
        as_long()
    assert figures(table, BY_AMOUNT, 0.2) == pytest.approx(plain, rel=1e-9)


def test_the_few_cases_that_carry_the_stakes_are_found_across_runs(as_long):
    cases = cases_with("amount")
    large = np.flatnonzero(cases.is_positive)[[5, 700, -1]]
    assert Losses.of(RULES, cases, BY_AMOUNT, None).carriers(None, 10) is None
    cases.columns["amount"][:] = 1
    cases.columns["amount"][large] = 3e6, 2e6, 4e6
    as_long()
    assert Losses.of(RULES, cases, BY_AMOUNT, None).carriers(None, 10).tolist() == [4e6, 3e6]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("sign", [1, -1])
def test_places_are_those_of_a_search(monkeypatch, kind, sign):
    monkeypatch.setattr(placing, "_MOST_SEARCHED", 0)
    odd = [0.0, -0.0, np.inf, -np.inf, 1e-44, -1e38, np.nan, -np.nan]
    values = np.append(np.random.default_rng(0).standard_cauchy(5_000), odd).astype(kind)
    edges = np.unique(np.append(values[:300], [-np.inf, 0, 1e300]))
    expected = edges.searchsorted(sign * values, "right")
    assert (placing.places_among(edges, values, sign) == expected).all()


@pytest.mark.parametrize("roles", [("split",), ("weight",), ("group",), ("group", "weight")])
def test_runs_of_scores_count_as_rows_do(roles):
    generator, cases = np.random.default_rng(1), cases_with(*roles)
    thresholds = np.sort(generator.choice([-np.inf, 0.2, 0.5, 0.731, np.inf], (2, 6, 2)))
    regrets = generator.random((2, 2, 3))
    plain = tally._count_rows(cases, thresholds, [0] * 6, regrets, 64.0)
    for ours, theirs in zip(
        tally._count_runs(cases, thresholds, regrets, 64.0), plain, strict=True
    ):
        assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("folds", [2, 10])
@pytest.mark.parametrize("roles", [("amount",), ("group",)])
@pytest.mark.parametrize("is_counted", [False, True])
def test_folds_test_each_case_once_and_never_train_on_it(as_long, roles, folds, is_counted):
    as_long()
    cases = counted_and_spelled(*roles)[not is_counted]
    cases = replace(cases, columns={**cases.columns, "row": np.arange(len(cases.scores))})
    plan = replace(plan_for(cases, 0), folds=folds, repeats=1)

    def by_row(part):
        return np.bincount(part.columns["row"], part.counts, len(cases.scores))

    every = list(folds_of(cases, plan))
    assert len(every) == folds
    assert (sum(by_row(fold.test) for fold in every) == by_row(cases)).all()
    for fold in every:
        [training] = fold.training
        assert (by_row(training) + by_row(fold.test) == by_row(cases)).all()
        assert training.count == by_row(training).sum()
        assert training.groups is None or not np.isin(training.groups, fold.test.groups).any()


def test_a_fixed_rule_costs_the_same_held_out_on_counts_as_on_their_cases():
    rows = cases_with("amount").picked(lambda values: values[:300])  # few enough for repeats
    table = replace(rows, columns={**rows.columns, "weight": np.full(300, 3.0)}, is_counted=True)
    spelled = rows.picked(lambda values: values.repeat(3))
    table, spelled = (
        held_out_losses(each, {"": lambda _: RULES["table"]}, BY_AMOUNT, None).cost("")
        for each in (table, spelled)
    )
    assert (table.low, table.high) == pytest.approx((spelled.low, spelled.high))


def test_counts_are_as_related_and_as_late_as_their_cases():
    def measures(cases):
        return [
            related.independent_cases(cases),
            related.design_effect_of_bands(cases, 0.1, 0.95),
            trend.start_of_latest(cases),
            cases.median_amount,
            *cases.thinned(500).scores,
        ]

    table, spelled = counted_and_spelled("group", "time", "amount")
    assert measures(table) == pytest.approx(measures(spelled), rel=1e-12)


def test_a_sample_of_whole_groups_is_as_related_as_all(as_long, monkeypatch):
    generator = np.random.default_rng(0)
    groups = generator.integers(8_000, size=40_000)
    scores = generator.normal(size=8_000)[groups] + generator.normal(size=len(groups))
    cases = Cases(scores > 1, scores, {"group": groups})
    plain = related.relatedness(cases)
    as_long()
    monkeypatch.setattr(related, "_SAMPLED_ROWS", 10_000)
    monkeypatch.setattr(related, "_FEWEST_SAMPLED_GROUPS", 100)
    assert 0 < abs(related.relatedness(replace(cases)) - plain) < 0.04


def flattened(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        at: leaf for key, each in items for at, leaf in flattened(each, f"{path}/{key}").items()
    }


@pytest.fixture
def fitted(command):
    def fit(*arguments):
        done = command("fit", *arguments, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out)

    return fit


@pytest.mark.parametrize(
    "flags",
    [
        ("--split", "split", *COSTS),
        ("--split", "split", "--amount", "amount", "--fn-per-amount", 0.2, *COSTS),
        ("--time", "time", "--max-reject-rate", 0.1, *COSTS),
        ("--split", "split", "--group", "group", "--max-reject-rate", 0.1, *COSTS),
        ("--split", "split", "--group", "group", "--sensitivity", 0.9, "--ppv", 0.7),
        ("--split", "split", "--by", "time", *COSTS),
    ],
)
def test_a_fit_is_the_same_on_counts_and_on_a_long_file(
    tmp_path, fitted, monkeypatch, as_long, flags
):
    every = columns()
    every["split"] = np.where(every["split"], "test", "train")
    names = [flag for flag in flags if flag in every]
    arguments = written(tmp_path / "cases.parquet", every, "count", *names), "--count", "count"
    plain = flattened(fitted(*arguments, *flags))

    def differences():
        ours = flattened(fitted(*arguments, *flags))
        return {
            at: (ours.get(at), plain.get(at))
            for at in ours | plain
            if ours.get(at) != plain.get(at)
            and not (isinstance(plain.get(at), float) and ours.get(at) == pytest.approx(plain[at]))
        }

    with monkeypatch.context() as patch:
        patch.setattr(counts, "_FEW_CASES", 0)
        patch.setattr(counts, "_MOST_SPELLED_OUT", 0)
        assert not differences()
    as_long()
    assert not differences()


def test_a_row_that_counts_no_case_makes_no_group():
    rows = Cases(np.array([True, False, True]), np.arange(3.0), {"group": np.arange(3)})
    assert counts.counted(rows, np.array([1e6, 1e6, 0])).members.max() == 1


def test_free_text_is_not_read_as_a_reviewers_decisions(tmp_path, monkeypatch):
    read = []
    monkeypatch.setattr(fallback_checks, "_errors", lambda _, column: read.append(column))
    table = columns() | {"review": [f"Parcel {at} arrived late." for at in range(ROWS)]}
    read_cases(written(tmp_path / "cases.parquet", table, "review"), Choices(can_route=True))
    assert not read


def test_billions_of_cases_need_no_rows(tmp_path, fitted):
    table = {"label": [0, 0, 1, 1], "score": [0.1, 0.6, 0.1, 0.6], "amount": [10, 20, 30, 400]}
    table["n"] = [9 * 10**9, 9 * 10**8, 9 * 10**7, 9 * 10**9]
    path = written(tmp_path / "counts.parquet", table, "amount", "n")
    flags = "--count", "n", "--amount", "amount", "--fp", 5, "--fn-per-amount", 1, "--reject", 2
    cost = fitted(path, *flags)["rules"]["roc"]["held_out"]["cost"]
    assert cost == pytest.approx((5 * 9e8 + 30 * 9e7) / sum(table["n"]))


@pytest.mark.parametrize("written_as", [int, "P{}".format])
@pytest.mark.parametrize("visits", [1, 2])
def test_ids_are_sampled_by_value(tmp_path, monkeypatch, as_long, written_as, visits):
    as_long()
    monkeypatch.setattr(repeats, "_FEWEST_SAMPLED", 10)
    table = columns() | {"id": [written_as(at % (ROWS // visits)) for at in range(ROWS)]}
    path = written(tmp_path / "cases.parquet", table, "id")
    assert repeats._are_distinct(read_table(path), 2) == (visits == 1)
    groups = read_cases(path, Choices(group="id")).members
    assert (groups == np.arange(ROWS) % (ROWS // visits)).all()


@pytest.mark.parametrize("drifts", [False, True])
def test_a_sample_of_dates_lines_up_with_its_rows(tmp_path, monkeypatch, as_long, drifts):
    as_long()
    monkeypatch.setattr(time_checks, "_SAMPLED_ROWS", 1_000)
    table = columns()
    if drifts:
        table["time"] += (100 * table["score"]).astype(int)
    table["score"][::7] = np.nan
    path = written(tmp_path / "cases.parquet", table, "time")
    if drifts:
        with pytest.raises(AmbiguousFile, match="scores change along"):
            read_cases(path)
    else:
        assert read_cases(path).count == np.isfinite(table["score"]).sum()
