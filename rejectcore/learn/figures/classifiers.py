"""Yes-or-no classifiers as points of the ROC plane."""

from itertools import product

from rejectcore.learn import contest, space
from rejectcore.learn.confusion import Confusion
from rejectcore.learn.figures import parts
from rejectcore.present.figures import Figure, style
from rejectcore.present.figures.roc import hull_trace

_CLICK_X, _CLICK_Y = zip(*product([step / 20 for step in range(21)], repeat=2), strict=True)


def space_figure(counts: Confusion) -> Figure:
    """The student's classifier and its negation, among the landmarks. All of it takes clicks."""
    negated = counts.negated
    corners = {"Perfect": (0, 1), "Never flags": (0, 0), "Always flags": (1, 1)}
    landmarks = space.LANDMARKS | corners
    fpr, tpr = zip(*landmarks.values(), strict=True)
    both = [counts.fpr, negated.fpr], [counts.tpr, negated.tpr]
    hover = "FPR %{x}, TPR %{y}<extra>Click to move here</extra>"
    traces = [
        style.points(_CLICK_X, _CLICK_Y, "Places", style.CLEAR, hovertemplate=hover),
        parts.area(*space.luck_region(counts.positives), "Could be luck", style.MUTED, 0.2),
        style.line(*both, "Negation", parts.ACCENT, width=1.5, dash="dot", **parts.QUIET),
        style.points(
            fpr,
            tpr,
            "Landmarks",
            style.INK,
            mode="markers+text",
            text=list(landmarks),
            textposition=["middle left" if x > 0.5 else "middle right" for x in fpr],
            **parts.QUIET,
        ),
        style.points(
            *both,
            "Yours",
            parts.ACCENT,
            symbol=["circle", "circle-open"],  # type: ignore[arg-type]
            size=18,
            mode="markers+text",
            text=["<b>Yours</b>", "Negated"],
            textposition=["top center", "bottom center"],
            textfont={"color": parts.ACCENT},
            **parts.QUIET,
        ),
    ]
    luck = style.label(0.24, 0.19, "Could be luck", textangle=-45, opacity=0.75)
    return parts.square("One point for each classifier", traces, annotations=[luck])


def hull_figure(match: contest.ClassifierComparison) -> Figure:
    names = list(contest.CLASSIFIERS)
    fpr, tpr = zip(*contest.CLASSIFIERS.values(), strict=True)
    dots = style.points(
        fpr,
        tpr,
        "Classifiers",
        style.INK,
        mode="markers+text",
        text=[*names[:-1], names[-1].replace(" ", "<br>")],  # on one line it would seem to name E
        textposition=["middle right", *["bottom right"] * (len(names) - 2), "bottom left"],
        hovertemplate="%{text}: FPR %{x}, TPR %{y}<extra></extra>",
    )
    dots["marker"] |= {
        "color": _colours(match, style.INK),
        "symbol": ["circle" if name in contest.on_hull() else "circle-open" for name in names],
        "size": [17 if name in match.winners else 12 for name in names],
        "line": {"width": 2, "color": _colours(match, style.INK)},
        "opacity": 1,
    }
    hull = hull_trace(contest.graded_cases().curve)
    inside = parts.area([*hull["x"], 1], [*hull["y"], 0], "Under the hull", style.MUTED, 0.12)
    line = parts.iso_line(match.slope, *contest.CLASSIFIERS[match.winners[0]])
    figure = parts.square("The hull", [inside, hull, line, dots])
    return parts.stating(figure, parts.costs_in_words(match.costs, match.prior))


def contest_costs_figure(match: contest.ClassifierComparison) -> Figure:
    axis = style.axis("Cost per case", range=[0, 1.3 * max(match.cost_of.values())], nticks=5)
    colours = _colours(match, style.faded(style.MUTED, 0.55))
    figure = parts.cost_bars("What each one costs", match.cost_of, colours, axis)
    return parts.stating(figure, parts.costs_in_words(match.costs, match.prior))


def _colours(match: contest.ClassifierComparison, others: str) -> list[str]:
    return [parts.ACCENT if name in match.winners else others for name in contest.CLASSIFIERS]
