"""Exercises on counts, curves and areas."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from rejectcore.core import Cases, Floats
from rejectcore.learn.cases import by_class, of_classes
from rejectcore.learn.confusion import Confusion
from rejectcore.learn.exercise import Exercise
from rejectcore.learn.pairs import Pairs
from rejectcore.learn.walk import Walk


def false_positive_rate(generator: Generator) -> Exercise:
    counts = _counts(generator)
    return Exercise(
        f"{_stated(counts)} What is its false positive rate?",
        counts.fpr,
        "FPR = FP / (FP + TN)",
        "Of the cases that are truly negative, what share was flagged?",
        f"FP / (FP + TN) = {counts.fp} / {counts.negatives}",
        (
            (1 - counts.tpr, "That is 1 − TPR, the share of positives missed. Use the negatives."),
            (counts.specificity, "That is the specificity. The FPR is the rest of the negatives."),
            (counts.fp / counts.total, "You divided by all the cases. Use the negatives alone."),
            (counts.fp / counts.flagged, "You divided by the flagged cases. Use the negatives."),
            (counts.fp / counts.tn, "You divided by TN alone. False alarms are negatives too."),
        ),
    )


def precision(generator: Generator) -> Exercise:
    counts = _counts(generator)
    assert counts.precision is not None
    return Exercise(
        f"{_stated(counts)} What is its precision?",
        counts.precision,
        "Precision = TP / (TP + FP)",
        "Of the cases that were flagged, what share is truly positive?",
        f"TP / (TP + FP) = {counts.tp} / {counts.flagged}",
        (
            (counts.tpr, "That is the TPR, or recall. Precision divides by the flagged cases."),
            (counts.accuracy, "That is the accuracy. Precision looks only at the flagged cases."),
            (counts.specificity, "That is the specificity. Precision looks at the flagged cases."),
            (counts.tp / counts.total, "You divided by all the cases. Use the flagged ones."),
            (1 - counts.precision, "That is the share of flags that are wrong. Take the others."),
        ),
    )


def negated_rate(generator: Generator) -> Exercise:
    tp, fp = sorted(generator.choice([*range(5, 50, 5), *range(55, 100, 5)], 2, False).tolist())
    counts = Confusion(tp=tp, fp=fp, fn=100 - tp, tn=100 - fp)
    return Exercise(
        f"A classifier has FPR {counts.fpr:g} and TPR {counts.tpr:g}, below the diagonal. "
        "You reverse its every answer. What is the TPR now?",
        counts.negated.tpr,
        "TPR after negating = 1 − TPR",
        "The positives that it used to miss are now the ones that it flags.",
        f"The misses become hits: 1 − {counts.tpr:g}",
        (
            (counts.negated.fpr, "That is the new FPR. The TPR is about the positives."),
            (counts.fpr, "The two rates do not swap. Each becomes 1 minus itself."),
            (counts.tpr, "That is the old TPR. Every hit has now become a miss."),
        ),
    )


def guessing(generator: Generator) -> Exercise:
    percent = 10 * int(generator.integers(1, 10))
    positives, negatives = 10 * int(generator.integers(2, 9)), 100 * int(generator.integers(2, 9))
    tp, fp = positives * percent // 100, negatives * percent // 100
    counts = Confusion(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)
    return Exercise(
        f"A classifier flags cases at random, and catches {tp} of {positives} positives. "
        f"How many of the {negatives} negatives should you expect it to flag?",
        counts.fp,
        "False alarms from guessing = N × TP / P",
        "Guessing lies on the diagonal, where both classes are flagged at the same rate.",
        f"On the diagonal FPR = TPR = {counts.tpr:g}, and {counts.tpr:g} × {negatives}",
        (
            (counts.fpr, "That is the rate. How many negatives is that?"),
            (negatives / 2, "Guessing need not flag half. See what share of positives it flags."),
            (tp, "The classes are flagged at the same rate, not in the same number."),
            (counts.tn, "Those are the negatives that it leaves alone. The FPR is not 1 − TPR."),
        ),
    )


def height_of_the_walk(generator: Generator) -> Exercise:
    cases = _ranked(generator, 5, 4)
    step = int(generator.integers(3, 8))
    counts = Walk(cases, step).counts
    return Exercise(
        f"From the highest score down, the classes are {_order(cases)}. "
        f"What is the TPR once the threshold has passed {step} cases?",
        counts.tpr,
        "TPR = positives passed / all positives",
        "Each p passed is one step up, and all the p together climb to 1.",
        f"Positives passed, over all positives: {counts.tp} / {counts.positives}",
        (
            (counts.tp / step, "That is the precision. Divide by all the positives."),
            (counts.fpr, "That is the FPR. Count the p, not the n."),
            (counts.tp / counts.total, "You divided by all the cases. Use the positives alone."),
            (step / counts.total, "That is the share of cases passed. Only a p is a step up."),
            (1 - counts.tpr, "Those positives are still to come. The passed ones are flagged."),
            (counts.tp, "That is the number of steps up. Each is only 1/P high."),
        ),
    )


def points_with_ties(generator: Generator) -> Exercise:
    scores = np.sort(generator.integers(1, 10, 8))[::-1] / 10
    points = len(Cases(np.arange(len(scores)) % 2 == 0, scores).curve.fpr)
    return Exercise(
        f"Cases of both classes score {_listed(scores)}. "
        "How many points does their ROC curve have, counting (0, 0)?",
        points,
        "Points on the curve = different scores + 1",
        "No threshold can part cases with the same score.",
        f"One point for each different score, and one for (0, 0): {points - 1} + 1",
        (
            (points - 1, "You have one for each different score. Where does the walk start?"),
            (points + 1, "You added (1, 1) too, but the lowest score already gives that point."),
            (len(scores), "That is the number of cases. Tied cases share one point."),
            (len(scores) + 1, "You gave every case a point, but tied cases pass together."),
        ),
    )


def accuracy_of_a_perfect_ranking(generator: Generator) -> Exercise:
    positives, false_alarms, cleared = generator.integers([2, 1, 2], [5, 4, 5]).tolist()
    high = generator.choice(np.arange(52, 100), positives + false_alarms, replace=False)
    low = generator.choice(np.arange(10, 49), cleared, replace=False)
    scores = np.sort(np.concatenate([high, low]))[::-1] / 100
    cases = of_classes(scores[:positives], scores[positives:])
    counts = Confusion.at(cases.curve, 0.5)
    assert counts.precision is not None
    return Exercise(
        f"{_scores(cases)} What is the accuracy if scores from 0.5 up are flagged?",
        counts.accuracy,
        "Accuracy = (TP + TN) / (P + N)",
        "Count the cases on the right side of 0.5, in both classes.",
        f"(TP + TN) / all = ({counts.tp} + {counts.tn}) / {counts.total}",
        (
            (cases.curve.auc, "The order is perfect, but 0.5 is not where the classes part."),
            (1 - counts.accuracy, "That is the share of mistakes. Count the right answers."),
            (counts.precision, "That is the precision. The unflagged cases count too."),
            (counts.specificity, "That is the specificity. The positives count too."),
            (counts.tp / counts.total, "You left out the true negatives, which are right too."),
        ),
    )


def auc_after_distortion(generator: Generator) -> Exercise:
    # One positive among 100 negatives gives any AUC of two decimals.
    cases = of_classes([generator.integers(60, 96) / 100 - 0.005], np.arange(100) / 100)
    changes: dict[str, Callable[[Floats], Floats]] = {
        "squared": np.square,
        "halved": lambda scores: scores / 2,
        "replaced by its square root": np.sqrt,
    }
    words = str(generator.choice(list(changes)))
    before, change = cases.curve.auc, changes[words]
    changed = change(np.asarray(cases.scores, np.float64))
    as_a_score = float(change(np.array([before]))[0])
    # With one change of each sort, neither "it never moves" nor "it follows the scores" passes.
    return Exercise(
        f"Scores between 0 and 1 have an AUC of {before:g}. Every score is {words}, and the "
        "result is subtracted from 1. What is the AUC now?",
        cases.rescored(1 - changed).curve.auc,
        "AUC once the order is reversed = 1 − AUC",
        "Take any two cases. After each of the two changes, is the same one still ahead?",
        f"The first change keeps the order and the second reverses it: 1 − {before:g}",
        (
            (before, "Only a change that keeps the order keeps the AUC. Does the second?"),
            (as_a_score, "The scores change, not the AUC. Ask what happens to their order."),
            (1 - as_a_score, "The first change keeps the order, so it leaves the AUC alone."),
        ),
    )


def auc_from_ranks(generator: Generator) -> Exercise:
    cases = _ranked(generator, 4, 3)
    pairs, auc, count = Pairs(cases), cases.curve.auc, len(cases.scores)
    best = max(row.counts.accuracy for row in Walk(cases, count).rows)
    return Exercise(
        f"From the highest score down, the classes are {_order(cases)}. What is the AUC?",
        auc,
        "AUC = pairs won / (P × N)",
        "For each p, count the n that come after it. Then divide by the number of pairs.",
        f"Pairs won, over all pairs: {pairs.won} / {pairs.total}",
        (
            (1 - auc, "You counted the pairs lost. Count those won."),
            (1, "The AUC is 1 only if every p comes before every n."),
            (best, "That is the best threshold's accuracy. The AUC counts pairs, not cases."),
            (pairs.won / count, "You divided by the cases. Divide by the pairs, P × N."),
            (pairs.won / math.comb(count, 2), "A pair is one p and one n, so there are P × N."),
        ),
    )


def auc_with_ties(generator: Generator) -> Exercise:
    positives = generator.choice(np.arange(3, 10), 3, replace=False)
    negatives = [generator.choice(positives), *generator.choice(np.arange(1, 8), 2, replace=False)]
    cases = of_classes(positives / 10, np.array(negatives) / 10)
    pairs, auc = Pairs(cases), cases.curve.auc
    return Exercise(
        f"{_scores(cases)} What is the AUC?",
        auc,
        "AUC with ties = (pairs won + ½ × pairs tied) / (P × N)",
        "Set every positive against every negative: a win counts 1, a tie ½ and a loss 0.",
        f"(wins + ties / 2) / pairs = ({pairs.won} + {pairs.tied} / 2) / {pairs.total}",
        (
            (pairs.won / pairs.total, "You gave ties nothing. Each counts half."),
            ((pairs.won + pairs.tied) / pairs.total, "You took ties as wins. Each counts half."),
            (pairs.won / (pairs.total - pairs.tied), "You left ties out. Each counts half."),
            (1 - auc, "You counted the pairs lost. Count those won."),
        ),
    )


def _counts(generator: Generator) -> Confusion:
    return Confusion(*generator.integers([20, 5, 3, 40], [45, 20, 15, 90]).tolist())


def _stated(counts: Confusion) -> str:
    cells = f"TP = {counts.tp}, FP = {counts.fp}, FN = {counts.fn}, TN = {counts.tn}"
    return f"A classifier gives {cells}."


def _ranked(generator: Generator, positives: int, negatives: int) -> Cases:
    """Cases from the highest score, with the positives tending to come first."""
    cases = of_classes(generator.normal(0.7, 1, positives), generator.normal(0, 1, negatives))
    order = np.argsort(-cases.scores)
    return Cases(cases.is_positive[order], cases.scores[order])


def _order(cases: Cases) -> str:
    return "**" + " ".join("p" if positive else "n" for positive in cases.is_positive) + "**"


def _listed(scores: Floats) -> str:
    return ", ".join(f"{score:g}" for score in scores)


def _scores(cases: Cases) -> str:
    return (
        f"The positives score {_listed(by_class(cases).positives)}; "
        f"the negatives score {_listed(by_class(cases).negatives)}."
    )
