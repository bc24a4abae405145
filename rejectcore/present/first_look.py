"""What can be said of some scores before anything is known about the decision."""

from functools import partial

from rejectcore.core import Cases
from rejectcore.present.document import Block, Chart, Row
from rejectcore.present.figures.roc import curve_figure
from rejectcore.present.figures.scores import confidences_figure, scores_figure
from rejectcore.wording import counted, percent

_HEIGHT = 400


def sentence(cases: Cases, *, defers: bool) -> str:
    curve, size = cases.curve, counted(cases.count, "case")
    if defers:
        return (
            f"The model is wrong in {percent(1 - curve.prior)} of {size}. A right answer is surer "
            f"than a wrong one with a chance of {curve.auc:.3f}, which is the AUC."
        )
    return (
        f"“{cases.score_title}” has an AUC of {curve.auc:.3f}: the chance that it ranks a positive "
        f"above a negative. Of {size}, {percent(curve.prior)} are positive."
    )


def charts(cases: Cases, *, defers: bool) -> Block:
    if defers:
        draw = partial(confidences_figure, cases)
        return Chart("scores", draw, "The confidence in wrong and in right answers", _HEIGHT, 36)
    curve = Chart("roc", partial(curve_figure, cases.curve), "The ROC curve", _HEIGHT, 10)
    scores = Chart("scores", partial(scores_figure, cases), "The scores by class", _HEIGHT, 36)
    return Row("first-look", [[curve], [scores]])
