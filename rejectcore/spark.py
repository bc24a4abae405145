"""Fit a rule on a Spark DataFrame, and apply one as a column. Install `rejectcore[spark]`."""

import math
import operator
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from typing import Any, Literal

import numpy as np

from rejectcore.analysis.settings import Settings, confidence_of_cap
from rejectcore.core import Costs, Direction, Floats, InputError, inputs
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.class_scores import WIDEST_GAP
from rejectcore.core.comparisons import REVIEW_ZONE, Chain, Exportable
from rejectcore.core.curve import sign_of
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.core.rule import NEGATIVE, POSITIVE, REJECT
from rejectcore.core.setting import NONE
from rejectcore.deploy.overrides import with_class_columns
from rejectcore.deploy.policy import Policy
from rejectcore.deploy.sql import DIALECTS
from rejectcore.methods import ROC
from rejectcore.stats.buckets import BucketFit, BucketProblem, Buckets, fit_by_buckets
from rejectcore.stats.capacity import allowed_share, effective_cases, heavy_tie, searched_bands
from rejectcore.wording import counted

try:
    from pyspark.errors import AnalysisException, PySparkException
    from pyspark.sql import Column, DataFrame, functions, types
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "rejectcore.spark needs PySpark; install it with: pip install 'rejectcore[spark]'",
        name=error.name,
    ) from None

__all__ = ["decide", "fit"]

_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MOST_CLASSES = 50
_SMALLEST_BUDGET = 2 * _MOST_CLASSES


def fit(
    frame: DataFrame,
    costs: Costs,
    *,
    label: str | Column = "label",
    score: str | Column = "score",
    weight: str | Column | None = None,
    pos_label: object = None,
    direction: Direction = "higher",
    prior: float | None = None,
    max_reject_rate: float | None = None,
    cap_confidence: float | Literal["none"] | None = None,
    max_rows: int = 200_000,
) -> BucketFit:
    """The ROC rule of a DataFrame, of which the driver collects at most `max_rows` rows of sums.

    Parameters
    ----------
    frame : DataFrame
        One case a row.
    costs : Costs
        What each outcome costs.
    label, score, weight : str or Column
        The true classes, the scores, and optionally how much each case counts.
    pos_label, direction : optional
        As in `rejectcore.roc`.
    prior, max_reject_rate : float, optional
        As in `rejectcore.roc_rule`.
    cap_confidence : float or "none", optional
        That the cap holds on new cases; by default 95%. "none" keeps it on these cases alone.
    max_rows : int
        The driver's budget.

    Returns
    -------
    BucketFit
        Where `exact` is true, `rule` has the very thresholds that `roc_rule` finds in memory.
        Otherwise the budget ran out first, and no rule is cheaper by more than `max_excess_cost`.

    Examples
    --------
    >>> frame = spark.createDataFrame([(0, 0.2), (0, 0.5), (1, 0.5), (1, 0.8)], ["label", "score"])
    >>> fit(frame, Costs(fp=5, fn=5, reject=1)).rule
    Rule(lower=0.4, upper=0.6, direction='higher')
    """
    settings = Settings(
        costs=costs,
        prior=prior,
        max_reject_rate=max_reject_rate,
        cap_confidence=confidence_of_cap(max_reject_rate, cap_confidence),
        rule=ROC.key,
    )
    max_rows = inputs.whole_number(max_rows, "max_rows", least=_SMALLEST_BUDGET)
    # Every pass reads these few columns, and must not run the user's model again.
    cases, is_kept = _cases(frame, label, score, weight, sign_of(direction)), False
    with suppress(PySparkException):  # Databricks serverless keeps nothing, and reads them again
        cases, is_kept = cases.persist(), True
    try:
        classes = _classes(cases)
        is_positive = inputs.positive_flags([each.label for each in classes], pos_label)
        positive = classes[int(is_positive.argmax())].label
        summarise = partial(_summarise, cases.where(functions.col("weight") > 0), positive)
        whole = _one_bucket(classes, positive)
        allowed, collected = _cap_on_sample(cases, classes, positive, settings)
        problem, collected = BucketProblem(costs, prior, allowed), collected + len(classes)
        fitted = fit_by_buckets(whole, summarise, problem, direction, max_rows - collected)
    finally:
        if is_kept:
            cases.unpersist()
    return replace(
        fitted,
        rows_collected=fitted.rows_collected + collected,
        passes=fitted.passes + 1 + (collected > len(classes)),
    )


def decide(
    rule: AnyRule | Policy,
    score: str | Column | None = None,
    *,
    names: Sequence[str] | None = None,
    predicted: str | Column | None = None,
    amount: str | Column | None = None,
) -> Column:
    """`Rule.decide` as a native column: 0 negative, 1 positive and -1 reject.

    Parameters
    ----------
    rule : Rule or Policy
        A policy brings its codes for a gap, and the names of its other columns.
    score : str or Column, optional
        By default the policy's column, or "score" for a rule.
        NULL, NaN and text such as '' or 'NA' are rejected, and any other text that is no plain
        number ends the job. A policy finds its nested score or its number for each class, unless
        this is their pattern or a ready score. A table by amount finds its column of amounts,
        unless `amount` is another.
    names : sequence of str, optional
        Words in place of the numbers: for negative, reject and positive, or for answer and defer.
    predicted : str or Column, optional
        The predicted classes, where they are not in the column that the policy names. For a
        policy that answers or defers, "none" says that there is no such column.

    Returns
    -------
    Column
        Named "decision".

    Examples
    --------
    >>> from rejectcore import Rule
    >>> frame = spark.createDataFrame([(0.2,), (0.5,), (None,)], ["score"])
    >>> [row.decision for row in frame.select(decide(Rule(0.4, 0.6))).collect()]
    [0, -1, -1]
    """
    if isinstance(rule, Policy) and rule.settings.defer:
        return _answer_or_defer(rule, score, names, predicted)
    notation, scores = PLAIN, _number("score" if score is None else score, PLAIN)
    if isinstance(rule, Policy):
        if predicted is None and (name := rule.column_names.get("predicted")):
            predicted = _reached(name, rule.notation)
        if amount is None and (name := rule.column_names.get("amount")):
            amount = _reached(name, rule.notation)
        scores, notation = _scores(rule, score)
        rule = rule.rule
    if predicted is not None and notation.confidence is None:
        raise InputError(
            "These scores are not the confidence in a predicted class",
            "leave predicted out, or give a policy that was fitted with it",
        )
    if not isinstance(rule, Exportable):
        raise InputError(f"The rule is a {type(rule).__name__}", "give a Rule(lower, upper)")
    answers = _answers(names)
    roles, branches, otherwise = notation.guarded(rule.comparisons())
    values = {"score": scores}
    for role in roles[1:]:
        column = amount if role == "amount" and amount is not None else role
        values[role] = _number(column, notation, role)
    if predicted is not None and (confidence := notation.confidence):
        negative, positive = (_word(_column(predicted)).isin(side) for side in confidence.spellings)
        given = values["score"]
        values["score"] = functions.when(positive, given).when(negative, confidence.certain - given)
    return _decided(Chain(roles, branches, otherwise), values, answers)


def _decided(chain: Chain, values: dict[str, Column], answers: list[Column]) -> Column:
    _, branches, otherwise = chain
    # Spark ranks NaN above every number, so it has to go first.
    is_missing = reduce(operator.or_, map(_is_missing, values.values()))
    decision = functions.when(is_missing, answers[REVIEW_ZONE])
    for conditions, zone in branches:
        tests = (_OPERATORS[sign](values[role], value) for role, sign, value in conditions)
        decision = decision.when(reduce(operator.and_, tests), answers[zone])
    return decision.otherwise(answers[otherwise]).alias("decision")


def _answer_or_defer(
    policy: Policy,
    score: str | Column | None,
    names: Sequence[str] | None,
    predicted: str | Column | None,
) -> Column:
    if names is not None and (isinstance(names, str) or len(names) != 2):
        raise InputError(f"The names are {inputs.shown(names)}", "give two, for answer and defer")
    confidence, notation = _scores(policy, score)
    if predicted is None and notation.needs_prediction:
        predicted = _reached(policy.column_names["predicted"], notation)
    if predicted is not None and not (isinstance(predicted, str) and predicted == NONE):
        has_answer = ~_word(_column(predicted)).isin(notation.no_prediction)
        confidence = functions.when(has_answer, confidence)
    chain = notation.guarded(policy.rule.comparisons())
    return _decided(
        chain, {"score": confidence}, _answers(names and (names[1], names[1], names[0]))
    )


def _answers(names: Sequence[str] | None) -> list[Column]:
    if names is None:
        return [functions.lit(code).cast("tinyint") for code in (NEGATIVE, REJECT, POSITIVE)]
    if isinstance(names, str) or len(names) != 3 or not all(isinstance(n, str) for n in names):
        raise InputError(
            f"The names are {inputs.shown(names)}", "give three, for negative, reject and positive"
        )
    return [functions.lit(name) for name in names]


def _scores(policy: Policy, score: str | Column | None) -> tuple[Column, Notation]:
    """What the policy's chain of comparisons calls the score, and the notation that it has."""
    policy, _ = with_class_columns(policy, "" if isinstance(score, Column) else score)
    notation, place = policy.notation, policy.notation.scored_place
    if not notation.classes:
        own = _reached(notation.header or policy.score_name, notation)
        return _number(own if score is None else score, notation), notation
    numbers = [_number(_reached(name, notation), notation) for name in notation.class_columns]
    every = functions.array(*numbers)
    surest = functions.greatest if policy.rule.direction == "higher" else functions.least
    scores = surest(*numbers) if place is None else numbers[place]
    if notation.step == "softmax":
        scores = _softmax(every, scores)
    elif place is not None:
        scores = scores - numbers[1 - place]
    is_gap = functions.exists(every, _is_missing)  # which `surest` skips
    for conditions, _ in notation.guarded(Chain(("score",), ())).branches:
        ((_, sign, end),) = conditions  # any one number that is off the scale
        is_gap |= _OPERATORS[sign](
            (functions.array_min if sign == "<" else functions.array_max)(every), end
        )
    return functions.when(~is_gap, scores), notation


def _softmax(logits: Column, own: Column) -> Column:
    """The probability of the class whose logit is `own`. Two equal infinite ones give NULL."""

    def with_term(total: Column, logit: Column) -> Column:
        gap = functions.least(
            functions.greatest(logit - own, functions.lit(-WIDEST_GAP)), functions.lit(WIDEST_GAP)
        )
        return total + functions.when(logit == own, 1.0).otherwise(functions.exp(gap))

    equals = functions.size(functions.filter(logits, lambda logit: logit == own))
    is_defined = (functions.abs(own) < math.inf) | (equals == 1)
    return functions.when(
        is_defined, 1 / functions.aggregate(logits, functions.lit(0.0), with_term)
    )


def _reached(name: str, notation: Notation) -> Column:
    """One of the policy's columns, which may lie inside a struct, an array, a map or a vector."""
    if path := dict(notation.paths).get(name):
        return functions.expr(DIALECTS["spark"].value(path, name))
    return functions.col(_quoted(name))


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _column(column: str | Column) -> Column:
    if not isinstance(column, str | Column):
        raise InputError(f"The column is {inputs.shown(column)}", "give its name, or a Column")
    return functions.col(column) if isinstance(column, str) else column


def _word(column: Column) -> Column:
    return functions.lower(functions.trim(column.cast("string")))


def _number(column: str | Column, notation: Notation, role: str = "score") -> Column:
    """NULL for a gap. Other text ends the job, whether or not Spark is in its ANSI mode."""
    cells = _column(column)
    is_text, word = functions.typeof(cells) == "string", _word(cells)
    is_unreadable = cells.try_cast("double").isNull()
    if role in notation.decimal_comma:  # where 12.500 is twelve thousand five hundred
        is_unreadable |= word.rlike(r"^[-+]?[1-9][0-9]{0,2}[.][0-9]{3}$")
    message = functions.concat(functions.lit(f"The {role} is no plain number: "), word)
    number = (
        functions.when(is_text & word.isin(notation.gap_words), None)
        .when(is_text & cells.isNotNull() & is_unreadable, functions.raise_error(message))
        .otherwise(_oriented(cells, 1))
    )
    # A code such as 999 stands for a missing score, but is a real amount.
    codes = notation.gap_numbers if role == "score" else []
    return functions.when(~number.isin(codes), number) if codes else number


def _oriented(score: Column, sign: int) -> Column:
    return score.cast("double") * float(sign) + 0.0  # adding 0 folds -0.0 into 0.0


def _is_missing(number: Column) -> Column:
    return number.isNull() | functions.isnan(number)


def _type_of(frame: DataFrame, column: str | Column, role: str) -> Any:
    try:
        return frame.select(_column(column)).schema[0].dataType
    except AnalysisException:
        raise InputError(
            f"The {role} column {inputs.shown(column)} is not in the DataFrame",
            f"choose among {inputs.listed(frame.columns)}, in backticks if the name holds a dot",
        ) from None


def _cases(
    frame: DataFrame,
    label: str | Column,
    score: str | Column,
    weight: str | Column | None,
    sign: int,
) -> DataFrame:
    if not isinstance(frame, DataFrame) or frame.isStreaming:
        raise InputError(
            "The data is not a Spark DataFrame at rest",
            "give one, or use roc(labels, scores) for data in memory",
        )
    weight = functions.lit(1.0) if weight is None else weight
    for column, role in ((score, "score"), (weight, "weight")):
        kind = _type_of(frame, column, role)
        if not isinstance(kind, types.NumericType | types.BooleanType):
            raise InputError(
                f"The {role} column has the type {kind.simpleString()}",
                "give numbers, by a cast or, for a vector of probabilities, by "
                "vector_to_array(column)[1]",
            )
    kind = _type_of(frame, label, "label")
    if not isinstance(kind, types.NumericType | types.BooleanType | types.StringType):
        raise InputError(
            f"The label column has the type {kind.simpleString()}", "give numbers, booleans or text"
        )
    labels, scores = _column(label), _column(score)
    if isinstance(kind, types.FloatType | types.DoubleType):
        labels = functions.when(~functions.isnan(labels), labels)
    rounded = functions.lit(False)
    if isinstance(_type_of(frame, score, "score"), types.LongType):
        # The largest long rounds up to 2**63, which the cast back rounds down again.
        rounded = ~scores.cast("double").try_cast("long").eqNullSafe(scores) | (scores == 2**63 - 1)
    return frame.select(
        labels.alias("label"),
        _oriented(scores, sign).alias("score"),
        _column(weight).cast("double").alias("weight"),
        rounded.alias("rounded"),
    )


def _classes(cases: DataFrame) -> list[Any]:
    """One row a label, from a pass that also checks every case."""
    label, score, weight = (functions.col(name) for name in ("label", "score", "weight"))
    faults = {
        ("The label is missing", "drop the rows without one"): label.isNull(),
        ("The score is missing", "drop or fill the rows without one"): _is_missing(score),
        ("The weight is missing, negative or infinite", "use finite numbers from 0 up"): (
            _is_missing(weight) | (weight < 0) | (weight == math.inf)
        ),
        (
            "The score is a whole number too large to keep exactly",
            "subtract a constant from all of them, or use their ranks",
        ): functions.col("rounded"),
    }
    used = functions.when(weight > 0, score)
    sums = cases.groupBy(label).agg(
        functions.min(used).alias("lowest"),
        functions.max(used).alias("highest"),
        functions.sum(weight).alias("weight"),
        functions.sum(weight * weight).alias("squares"),
        functions.count(used).alias("rows"),
        functions.array(*map(functions.count_if, faults.values())).alias("faults"),
    )
    classes: list[Any] = sums.orderBy(label).limit(_MOST_CLASSES + 1).collect()
    if len(classes) > _MOST_CLASSES:
        raise InputError(
            f"There are more than {_MOST_CLASSES} different labels",
            "check the label column, or give an expression that is true for the positives",
        )
    for position, (problem, fix) in enumerate(faults):
        if rows := sum(each.faults[position] for each in classes):
            raise InputError(f"{problem} in {counted(rows, 'row')}", fix)
    return classes


def _cap_on_sample(
    cases: DataFrame, classes: list[Any], positive: object, settings: Settings
) -> tuple[float | None, int]:
    """The share of these cases that may go to review, and the rows collected to find it."""
    cap, confidence = settings.max_reject_rate, settings.cap_confidence
    if cap is None or confidence is None or not 0 < cap < 1:
        return cap, 0
    sides = [
        [each for each in classes if (each.label == positive) == side] for side in (False, True)
    ]
    weights, squares, rows = (
        np.array([sum(each[name] for each in side) for side in sides], float)
        for name in ("weight", "squares", "rows")
    )
    prior = weights[1] / weights.sum() if settings.prior is None else settings.prior
    size = effective_cases(weights**2 / squares, prior)
    score, count = functions.col("score"), int(rows.sum())
    ties = cases.where(functions.col("weight") > 0).groupBy(score).count()
    ties = ties.where(functions.col("count") >= heavy_tie(cap, count))
    totals = ties.agg(
        functions.sort_array(functions.collect_list(functions.struct(score, "count"))).alias("all")
    ).collect()
    sizes = np.array([each["count"] for each in totals[0]["all"]], float)
    return allowed_share(cap, confidence, size, searched_bands(cap, size, count, sizes)), 1


def _one_bucket(classes: list[Any], positive: object) -> Buckets:
    used = [each for each in classes if each.rows]
    sums = [
        min((each.lowest for each in used), default=0),
        max((each.highest for each in used), default=0),
        sum(each.weight for each in used if each.label != positive),
        sum(each.weight for each in used if each.label == positive),
        sum(each.rows for each in used),
    ]
    return Buckets.of(np.array(sums, np.float64))


def _summarise(
    cases: DataFrame, positive: object, starts: Floats, ends: Floats, each_score: bool
) -> Buckets:
    score, weight, piece = (functions.col(name) for name in ("score", "weight", "piece"))
    is_positive = functions.col("label") == functions.lit(positive)
    sums = (
        cases.where(score.between(float(starts[0]), float(ends[-1])))
        .withColumn("piece", _last_reached(starts, score))
        .where(score <= functions.get(_array(ends), piece))
        .groupBy(score if each_score else piece)
        .agg(
            functions.min(score),
            functions.max(score),
            functions.sum(functions.when(~is_positive, weight).otherwise(0.0)),
            functions.sum(functions.when(is_positive, weight).otherwise(0.0)),
            functions.count(score),
        )
    )
    return Buckets.of(np.array([row[1:] for row in sums.collect()], np.float64))


def _last_reached(starts: Floats, score: Column) -> Column:
    """The position of the last start at or below the score, by bisection."""
    table = _array(starts)
    steps = [functions.lit(1 << power) for power in range(len(starts).bit_length())]

    def advance(position: Column, step: Column) -> Column:
        # Past its end the table gives NULL, which is never reached.
        reached = score >= functions.get(table, position + step)
        return functions.when(reached, position + step).otherwise(position)

    return functions.aggregate(functions.array(*steps[::-1]), functions.lit(0), advance)


def _array(values: Floats) -> Column:
    # One text, which Spark parses once and exactly. A literal a value is a call to the JVM each.
    text = ",".join(map(repr, values.tolist()))
    return functions.split(functions.lit(text), ",").cast("array<double>")
