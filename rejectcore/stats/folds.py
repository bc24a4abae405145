"""Splits cases into a part that fits a rule and a part that tests it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Flags, Floats, InputError, Integers, Scores, inputs
from rejectcore.core.curve import Curve, sign_of
from rejectcore.core.memo import cache_per_object
from rejectcore.core.sorted_class import SortedClass, take_rows

FEWEST_CASES = 5  # of each class
_LEAST_WEIGHT = 1e-100  # as a share; below it, the squares of weights vanish
_FOLDS = 10
_MOST_REPEATS = 10
_CASES_OVER_REPEATS = 30_000  # repeats calm the luck of the split, which fades as cases grow
_MOST_SPELLED_OUT = 200_000  # a larger class of counts is split without listing its cases
_MOST_ROWS = 4_000_000  # a longer curve is pooled, so that no fold copies it
_POOLS = 1 << 17  # a class
_MOST_IN_TEN_FOLDS = 300_000  # where the folds are kept


class TooFewCases(InputError):
    """There are not enough cases of a class to fit on some and test on others."""


class Sorted:
    """Each model's scores sorted once, so that the curve of some of the rows needs no sort."""

    def __init__(self, cases: Cases) -> None:
        self._cases = cases
        classes = [np.flatnonzero(cases.is_positive == label) for label in (False, True)]
        # Tied rows differ in their amounts, and the quicker sort orders ties by the processor.
        kind: Literal["stable"] | None = None if cases.amounts is None else "stable"
        # For each model and class, the rows from least to most positive, and their scores.
        self.orders: list[list[tuple[Integers, Scores]]] = []
        for scores, direction in zip(cases.all_scores, cases.all_directions, strict=True):
            oriented = scores * sign_of(direction)
            orders = [rows[oriented[rows].argsort(kind=kind)] for rows in classes]
            self.orders.append([(order, oriented[order]) for order in orders])

    def curves(self, chosen: Flags | Integers) -> list[Curve]:
        """Each model's curve on some of the rows, or with each row a given number of times."""
        return [
            Curve(self._side(*negatives, chosen), self._side(*positives, chosen), direction)
            for (negatives, positives), direction in zip(
                self.orders, self._cases.all_directions, strict=True
            )
        ]

    def _side(self, order: Integers, values: Scores, chosen: Flags | Integers) -> SortedClass:
        times, weights = chosen[order], self._cases.weights
        drawn = None if weights is None else weights[order.repeat(times)]
        return SortedClass.of_sorted(values.repeat(times), drawn, counted=self._cases.is_counted)


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    training: list[Cases]  # one a model
    test: Cases  # without rows where its curve tells all


@dataclass(frozen=True)
class Plan:
    """How the cases are held out. The user's own split is one fold."""

    folds: int
    repeats: int
    seed: int
    tested: tuple[int, int]  # negatives and positives
    groups: int | None = None
    divided_groups: int = 0  # by the user's own split

    @property
    def is_split(self) -> bool:
        return self.folds == 1


def plan_for(source: Cases, seed: int) -> Plan:
    seed = inputs.whole_number(seed, "The seed", least=0)
    if source.curve.prior < _LEAST_WEIGHT:
        raise TooFewCases("One class has next to none of the weight", "check the weights")
    groups = None
    if not source.needs_rows:
        tested = (source.curve.negatives, source.curve.positives)
        fewest = _fewest(tested, "")
    else:
        rows = np.ones(len(source.is_positive), np.bool_)
        if source.is_test is not None:
            _fewest(source.class_sizes(~source.is_test), " outside the test part")
            rows = source.is_test
        place = "" if source.is_test is None else " in the test part"
        tested = source.class_sizes(rows)
        fewest = _fewest(tested, place)
        if source.groups is not None:
            has_class = np.zeros((2, int(source.members.max()) + 1), np.bool_)
            for label in (0, 1):
                has_class[label][source.members[rows & (source.is_positive == label)]] = True
            groups, (negative, positive) = (
                int(has_class.any(axis=0).sum()),
                has_class.sum(axis=1).tolist(),
            )
            if groups < FEWEST_CASES < sum(source.class_sizes()) / groups:
                raise TooFewCases(
                    f"There are only {groups} groups, so they are kinds of case and no identifiers",
                    "choose a column such as a patient's number, or none",
                    "group",
                )
            fewest = _fewest((negative, positive), place, "groups with a {} case")
        if source.is_test is not None:
            return Plan(1, 1, seed, tested, groups, _divided_groups(source.groups, source.is_test))
    repeats = min(max(_CASES_OVER_REPEATS // sum(tested), 1), _MOST_REPEATS)
    return Plan(min(fewest, _FOLDS), repeats, seed, tested, groups)


def folds_of(source: Cases, plan: Plan) -> Iterator[Fold]:
    """Stratified folds. A repeat tests every case once, and a group is never divided."""
    generator = np.random.default_rng(plan.seed)
    if not source.needs_rows:
        sides = [_spelled_out(side) for side in pooled(source.curve)]
        for repeat in range(plan.repeats):
            parts = [_parts(side, plan.folds, generator) for side in sides]
            for negatives, positives in zip(*parts, strict=True):
                training, test = (
                    source.on_curve(Curve(pair[0], pair[1], source.direction))
                    for pair in zip(negatives, positives, strict=True)
                )
                yield Fold(repeat, [training], test)
        return
    if source.is_counted or (source.is_long and not source.rivals):
        yield from _folds_without_a_sort(source, plan, generator)
        return
    rows = Sorted(source)
    if source.is_test is not None:
        yield _fold_of_rows(source, rows.curves(~source.is_test), 0, source.is_test)
        return
    for repeat in range(plan.repeats):
        if source.groups is None:
            assigned = _deal_rows(rows, plan.folds, generator)
        else:
            assigned = _deal_groups(source, plan.folds, generator)
        for fold in range(plan.folds):
            yield _fold_of_rows(source, rows.curves(assigned != fold), repeat, assigned == fold)


def _folds_without_a_sort(
    source: Cases, plan: Plan, generator: np.random.Generator
) -> Iterator[Fold]:
    """For a table of counts, and for very many rows. Each part sorts only its own scores."""
    if source.is_test is not None:
        kept = {role: source.columns[role] for role in source.columns.keys() & {"weight"}}
        curve = replace(source, columns=kept).take(~source.is_test).curve
        yield _fold_of_rows(source, [curve], 0, source.is_test)
        return
    for repeat in range(plan.repeats):
        if source.counts is not None and source.groups is None:
            for counts in _shared_out(source.counts, plan.folds, generator):
                training, test = (
                    replace(
                        source, columns={**source.columns, "weight": each}, known_curve=None
                    ).take(each > 0)
                    for each in (source.counts - counts, counts.astype(np.float64))
                )
                yield Fold(repeat, [training], test)
            continue
        if source.groups is None:
            assigned = np.empty(len(source.scores), np.int8)
            for rows in (~source.is_positive, source.is_positive):
                assigned[rows] = _dealt(int(np.count_nonzero(rows)), plan.folds, generator)
        else:
            assigned = _deal_groups(source, plan.folds, generator)
        if plan.folds == 2:  # each half trains for the other, so one copy serves both folds
            first, second = (source.take(assigned == fold) for fold in range(2))
            yield from [Fold(repeat, [second], first), Fold(repeat, [first], second)]
            continue
        for fold in range(plan.folds):
            yield Fold(repeat, [source.take(assigned != fold)], source.take(assigned == fold))


@cache_per_object
def kept_folds(source: Cases) -> tuple[Plan, list[Fold]]:
    """Folds that last as long as their cases, so that a slider refits on curves that are ready.

    They are those of a validation at seed 0, of the first model. Very
    many cases get two folds, which take less memory and lose nothing that shows.
    """
    cases = source.alone("class")
    plan = plan_for(cases, 0)
    if cases.count > _MOST_IN_TEN_FOLDS and not plan.is_split:
        plan = replace(plan, folds=2)
    return plan, list(folds_of(cases, plan))


def are_kept(source: Cases, seed: int) -> bool:
    """Whether the folds at this seed are those of `kept_folds`."""
    return seed == 0 and source.is_test is None and source.count <= _MOST_IN_TEN_FOLDS


def _divided_groups(groups: Integers | None, is_test: Flags) -> int:
    return 0 if groups is None else len(np.intersect1d(groups[is_test], groups[~is_test]))


def _fewest(sizes: tuple[int, int], place: str, noun: str = "{} cases") -> int:
    fewest, name = min((sizes[1], "positive"), (sizes[0], "negative"), key=lambda pair: pair[0])
    if fewest < FEWEST_CASES:
        raise TooFewCases(
            f"Too few cases to hold any out: that needs {FEWEST_CASES} "
            f"{noun.format(name)}{place}, and you have {fewest}",
            "add more",
        )
    return fewest


def is_weighted(curve: Curve) -> bool:
    """Whether the curve has sampling weights, as opposed to none or counts."""
    sides = curve.sides
    return any(side.running_mass is not None and not side.counted for side in sides)


def pooled(
    curve: Curve, most_rows: int = _MOST_ROWS, pools: int = _POOLS
) -> tuple[SortedClass, SortedClass]:
    """A very long curve as counts on a fine grid, which rounds each threshold up to that grid.

    Sampling weights do not add up to counts, so such a curve stays as it is.
    """
    sides = curve.sides
    if sum(map(len, sides)) <= most_rows or is_weighted(curve):
        return sides
    grid = np.unique(np.concatenate([_quantiles(side, pools) for side in sides]))

    def on_grid(side: SortedClass) -> SortedClass:
        mass = np.diff(side.mass_below(side.position(grid)), append=side.mass)
        counts = np.rint(mass * (side.cases / side.mass))
        return SortedClass.of_sorted(grid[counts > 0], counts[counts > 0], counted=True)

    return on_grid(sides[0]), on_grid(sides[1])


def _quantiles(side: SortedClass, pools: int) -> Scores:
    """Scores with at most 1 / pools of the class strictly between any two neighbours."""
    marks = np.arange(0, side.mass, max(side.mass // pools, 1))
    rows = (
        marks if side.running_mass is None else side.running_mass.searchsorted(marks, "right") - 1
    )
    # Adding the next distinct score keeps a run of ties in a pool of its own.
    following = rows + 1
    is_tied = side.values.take(following, mode="clip") == side.values[rows]
    following[is_tied] = side.position(side.values[rows[is_tied]], "right")
    return side.values.take(np.concatenate([rows, following]), mode="clip")


def _spelled_out(side: SortedClass) -> SortedClass:
    if side.weights is None or not side.counted or side.cases > _MOST_SPELLED_OUT:
        return side
    return SortedClass.of_sorted(side.values.repeat(np.rint(side.weights).astype(np.int64)))


def _parts(
    side: SortedClass, folds: int, generator: np.random.Generator
) -> Iterator[tuple[SortedClass, SortedClass]]:
    """The training and the test part of each fold. Both are in order already."""
    values, weights = side.values, side.weights
    if side.counted and weights is not None:
        counts = np.rint(weights)
        for tested in _shared_out(counts, folds, generator):
            yield _of_counts(values, counts.astype(np.int64) - tested), _of_counts(values, tested)
        return
    assigned = _dealt(len(side), folds, generator)
    if folds == 2:  # each half trains for the other, so one copy serves both folds
        first, second = (_of_rows(side, assigned == fold) for fold in range(folds))
        yield from [(second, first), (first, second)]
        return
    for fold in range(folds):
        yield _of_rows(side, assigned != fold), _of_rows(side, assigned == fold)


def _shared_out(counts: Floats, folds: int, generator: np.random.Generator) -> Iterator[Integers]:
    """How many of each row's cases a fold tests."""
    if counts.sum() >= 2**62:
        raise InputError("The counts are too large to be cases", "give them as weights")
    untested = counts.astype(np.int64)
    for left in range(folds, 0, -1):
        tested = generator.binomial(untested, 1 / left)
        untested -= tested
        yield tested


def _of_counts(values: Scores, counts: Integers) -> SortedClass:
    kept = counts > 0
    return SortedClass.of_sorted(values[kept], counts[kept].astype(np.float64), counted=True)


def _of_rows(side: SortedClass, rows: Flags) -> SortedClass:
    weights = None if side.weights is None else take_rows(side.weights, rows)
    return SortedClass.of_sorted(take_rows(side.values, rows), weights)


def _dealt(rows: int, folds: int, generator: np.random.Generator) -> NDArray[np.int8]:
    if folds == 2:
        return _halved(rows, generator)
    assigned = np.tile(np.arange(folds, dtype=np.int8), -(-rows // folds))[:rows]
    generator.shuffle(assigned)
    return assigned


def _halved(rows: int, generator: np.random.Generator) -> NDArray[np.int8]:
    """As a shuffle would, but sooner: coins are tossed, and a random few change sides."""
    is_second = generator.integers(2, size=rows, dtype=np.bool_)
    surplus = np.count_nonzero(is_second) - rows // 2
    larger = np.flatnonzero(is_second == (surplus > 0))
    is_second[generator.choice(larger, abs(surplus), replace=False)] = surplus < 0
    return is_second.view(np.int8)


def _deal_rows(rows: Sorted, folds: int, generator: np.random.Generator) -> NDArray[np.int8]:
    """Each row's fold. The first model gets the very folds that its curve would."""
    assigned = np.empty(sum(len(order) for order, _ in rows.orders[0]), np.int8)
    for order, _ in rows.orders[0]:
        assigned[order] = _dealt(len(order), folds, generator)
    return assigned


def _deal_groups(cases: Cases, folds: int, generator: np.random.Generator) -> NDArray[np.int8]:
    """Each row's fold. Groups of like make-up are lined up, and dealt a round at a time."""
    members = cases.members
    counts, labels = cases.counts, cases.is_positive
    sizes = np.bincount(members, counts)
    positives = np.bincount(members[labels], None if counts is None else counts[labels], len(sizes))
    shuffled = generator.permutation(len(sizes))
    line = shuffled[np.lexsort((positives[shuffled], (positives == sizes)[shuffled]))]
    rounds = np.tile(np.arange(folds), (-(-len(line) // folds), 1))
    assigned = np.empty(len(line), np.int8)
    assigned[line] = generator.permuted(rounds, axis=1).ravel()[: len(line)]
    return assigned[members]


def _fold_of_rows(cases: Cases, curves: list[Curve], repeat: int, tested: Flags) -> Fold:
    all_rows = cases.all_rows_by_model
    if cases.drift and cases.is_test is not None and "split" not in cases.column_names:
        # As for the adopted rule, the cap counts the latest rows. Their labels play no part.
        latest = cases.part(lambda rows: rows.columns["split"])
        all_rows = latest.all_rows_by_model if latest.all_rows else [*latest.models]
    elif cases.is_test is not None:
        all_rows = [each and each.take(~each.columns["split"]) for each in all_rows]
    training = [cases.on_curve(curve) for curve in curves]
    if cases.columns.keys() - {"weight", "split", "by", "time"}:  # which a fit may need row by row
        part = cases.take(~tested)
        training = [
            replace(part, scores=scores, rivals={}, known_curve=curve, direction=curve.direction)
            for scores, curve in zip(part.all_scores, curves, strict=True)
        ]
    if all_rows[0] is not None:
        training = [
            replace(each, all_rows=counted)
            for each, counted in zip(training, all_rows, strict=True)
        ]
    return Fold(repeat, training, cases.take(tested))
