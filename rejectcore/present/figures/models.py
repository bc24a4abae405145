"""Several models' ROC curves under their joint hull, and their precision-recall curves."""

import numpy as np

from rejectcore.analysis.models.two_classes import ModelComparison
from rejectcore.analysis.plot_data import evenly_spread
from rejectcore.core import Integers
from rejectcore.present.figures import Figure, Trace, style
from rejectcore.present.figures.roc import roc_plane

_MOST_POINTS = 3000  # for all the curves of a chart together
_MOST_VERTICES = 400


def joint_hull_figure(comparison: ModelComparison) -> Figure:
    """Each model's part of the hull is drawn thick, in its colour."""
    hull, several = comparison.hull, len(comparison.models) > 1
    shown = evenly_spread(len(hull.fpr), _MOST_VERTICES)
    name = "Joint hull" if several else "Convex hull"
    x, y = hull.fpr[shown], hull.tpr[shown]
    traces = [style.line(x, y, name, style.INK, width=1, dash="dash", hoverinfo="skip")]
    for index, model in enumerate(comparison.models):
        kept = evenly_spread(len(model.outline.fpr), _MOST_POINTS // len(comparison.models))
        traces.append(
            style.line(
                model.outline.fpr[kept],
                model.outline.tpr[kept],
                f"{style.wrapped(model.name)}, AUC {model.auc.estimate:.3f}",
                _colour(index),
                width=1.3 if several else 2,
                dash=_dash(index),
                legendgroup=str(index),
                hovertemplate="FPR %{x:.3f}, TPR %{y:.3f}",
            )
        )
        if several:
            traces.append(_owned(comparison, index, shown))
    return roc_plane(traces)


def _owned(comparison: ModelComparison, model: int, shown: Integers) -> Trace:
    hull, x, y = comparison.hull, list[float | None](), list[float | None]()
    for part in hull.parts(model):
        inner = shown[(shown > part.start) & (shown < part.stop)]
        vertices = np.unique([part.start, *inner, part.stop - 1])
        x += [*hull.fpr[vertices].tolist(), None]
        y += [*hull.tpr[vertices].tolist(), None]
    name = f"{style.literal(comparison.models[model].name)} owns this part"
    return style.line(
        x,
        y,
        name,
        _colour(model),
        width=4.5,
        mode="lines+markers",
        marker={"size": 8},
        legendgroup=str(model),
        showlegend=False,
        hovertemplate="FPR %{x:.3f}, TPR %{y:.3f}",
    )


def precision_recall_figure(comparison: ModelComparison) -> Figure:
    level = [comparison.prior] * 2
    traces = [style.line([0, 1], level, "Guessing", style.MUTED, dash="dot", hoverinfo="skip")]
    for index, model in enumerate(comparison.models):
        kept = evenly_spread(len(model.precision), _MOST_POINTS // len(comparison.models))
        recall, precision = model.outline.tpr[1:][kept], model.precision[kept]
        trace = style.line(
            np.append(0, recall),
            np.append(precision[0], precision),
            f"{style.wrapped(model.name)}, AP {model.average_precision:.3f}",
            _colour(index),
            dash=_dash(index),
            hovertemplate="Recall %{x:.3f}, precision %{y:.3f}",
        )
        trace["line"]["shape"] = "vh"  # a straight line between two points would flatter
        traces.append(trace)
    limits = {"range": [-0.02, 1.02]}
    return style.figure(
        traces,
        xaxis=style.axis("Recall (true positive rate)", **limits),
        yaxis=style.axis("Precision", **limits),
        legend=style.LEGEND_BESIDE,
    )


def _colour(model: int) -> str:
    return style.SERIES_COLOURS[model % len(style.SERIES_COLOURS)]


def _dash(model: int) -> str:
    """Tells models apart once the colours come round again."""
    return ("solid", "dashdot", "dot")[model // len(style.SERIES_COLOURS) % 3]
