"""The figures of an evaluation: ROC or risk–coverage curves, with the judged rule's points."""

from rejectcore.analysis.evaluation import Evaluation
from rejectcore.analysis.plot_data import curve_outline, evenly_spread
from rejectcore.core.deferral import error_among_answers
from rejectcore.present.figures import style
from rejectcore.present.figures.roc import roc_plane
from rejectcore.present.figures.style import Figure
from rejectcore.stats.drift import zones_of

_MOST_POINTS = 1000
_RATES = "1 − specificity %{x:.3f}, sensitivity %{y:.3f}"
_RISK = "%{x:.1%} answered<br>%{y:.2%} of those wrong"


def roc_figure(evaluation: Evaluation) -> Figure:
    traces = []
    for at, model in enumerate(evaluation.models):
        curve = model.cases.curve
        outline = curve_outline(curve)
        name = f"{style.wrapped(model.cases.score_title)}, AUC {curve.auc:.3f}"
        colour = _colour(evaluation, at)
        traces.append(style.line(outline.fpr, outline.tpr, name, colour, hovertemplate=_RATES))
    for zone, name in ((0, "Rule-out cut"), (2, "Rule-in cut")):
        if evaluation.rule and zone in zones_of(evaluation.rule):
            sensitivity, specificity = evaluation.accuracy(zone)
            point = [1 - specificity.estimate], [sensitivity.estimate]
            look = {"size": 13, "symbol": "diamond" if zone else "circle", "hovertemplate": _RATES}
            traces.append(style.points(*point, name, style.ZONE_COLOURS[zone], **look))  # type: ignore[arg-type]
    limits = {"range": [-0.02, 1.02]}
    return roc_plane(
        traces,
        xaxis=style.axis("1 − specificity", **limits),
        yaxis=style.axis("Sensitivity", **limits),
    )


def risk_coverage_figure(evaluation: Evaluation) -> Figure:
    traces = []
    for at, (model, curve) in enumerate(
        zip(evaluation.models, evaluation.risk_coverage, strict=True)
    ):
        kept = evenly_spread(len(curve.risk), _MOST_POINTS)
        name = f"{style.wrapped(model.cases.score_name)}, area {curve.area:.3g}"
        colour = _colour(evaluation, at)
        traces.append(
            style.line(curve.coverage[kept], curve.risk[kept], name, colour, hovertemplate=_RISK)
        )
    error = error_among_answers(evaluation.table) if evaluation.rule else None
    if error is not None:
        point = [evaluation.zone_shares[2].estimate], [error]
        traces.append(
            style.points(*point, "The threshold", style.ANSWER, size=13, hovertemplate=_RISK)
        )
    # The first few answers may all be wrong, which would flatten the rest.
    top = 1.25 * max(error or 0, *(curve.risk[-1] for curve in evaluation.risk_coverage))
    return style.figure(
        traces,
        xaxis=style.axis("Coverage: the share answered", tickformat="~%", range=[0, 1.02]),
        yaxis=style.axis("Risk: wrong among the answers", tickformat="~%", range=[0, min(top, 1)]),
        legend=style.LEGEND_BESIDE,
    )


def _colour(evaluation: Evaluation, model: int) -> str:
    if len(evaluation.models) == 1:
        return style.INK
    return style.SERIES_COLOURS[model % len(style.SERIES_COLOURS)]
