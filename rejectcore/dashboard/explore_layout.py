"""The answer's document as Explore arranges it: the opening, two charts, and the rest in tabs.

A section that is not named here follows the charts, or if folded the tabs, so a new one shows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.by_hand import HandComparison
from rejectcore.analysis.costs_within import why_not_on_curve
from rejectcore.dashboard import menu, rows, state
from rejectcore.dashboard.by_hand import is_by_hand, pair_to_move
from rejectcore.dashboard.markup import OpeningZones
from rejectcore.present import answer, costs_off, reviewers, savings, tables, teaching, why_here
from rejectcore.present.document import (
    Block,
    Cautions,
    Chart,
    Detail,
    Headline,
    Metrics,
    Row,
    Section,
    Text,
    Zones,
    note,
    sections,
)
from rejectcore.present.figures.scores import confidences_figure, scores_figure
from rejectcore.present.views import by_hand
from rejectcore.wording import capitalised

MAIN_CHART_HEIGHT = 500
_EXAMPLE_COSTS = "The costs are an example; type your own."
_ABOUT_THE_CASES = ("spending", "classes")
_ABOUT_REVIEW = ("trade-off", "review-cost", reviewers.KEY)
_PLACED = (
    *("answer", "cautions", "curve", "picture", "menu", "rule-costs", "zones", "cases"),
    *(*_ABOUT_THE_CASES, *_ABOUT_REVIEW, costs_off.KEY, "by", "details"),
)


def _is_folded(block: Block) -> bool:
    return isinstance(block, Section) and block.detail >= Detail.BACKGROUND


@dataclass(frozen=True, eq=False)
class Layout:
    analysis: Analysis
    costs_within: float | None

    @cached_property
    def _document(self) -> list[Block]:
        return answer.answer_document(self.analysis, costs_within=self.costs_within)

    @cached_property
    def _sections(self) -> dict[str, Section]:
        return {section.key: section for section in sections(self._document)}

    def _blocks(self, *keys: str) -> list[Block]:
        found = (self._sections[key] for key in keys if key in self._sections)
        return [block for section in found for block in section.blocks]

    @cached_property
    def _teaches(self) -> bool:
        is_example = state.get("data") in state.TO_TEACH and self.analysis.simulation is None
        return is_example and teaching.is_too_small_to_test(self.analysis)

    def top(self) -> list[Block]:
        """All that stands above the tabs."""
        blocks = [Section("answer", self._opening), Section("cautions", self._cautions)]
        return [*blocks, *self._rows(), *filterfalse(_is_folded, self._unplaced())]

    def bottom(self) -> list[Block]:
        """The further questions, which stand folded below the tabs."""
        return [*filter(_is_folded, self._unplaced())]

    def _unplaced(self) -> Iterator[Block]:
        for block in self._document:
            parts = (
                [p for column in block.columns for p in column] if isinstance(block, Row) else []
            )
            for part in parts or [block]:
                if not isinstance(part, Section) or part.key not in _PLACED:
                    yield part

    def _opening(self) -> list[Block]:
        analysis = self.analysis
        if not analysis.has_rule:
            return self._blocks("answer")
        blocks = [self._on_page(each) for each in self._blocks("answer") if each not in self._zones]
        if not analysis.settings.amount_costs:
            blocks[1:1] = self._opening_zones()
        if is_by_hand(analysis):
            return blocks
        said = blocks.pop() if isinstance(blocks[-1], Text) else note()
        assert isinstance(said, Text)
        rule = f"{capitalised(analysis.chosen.method.phrase)}, on “{analysis.cases.score_title}”."
        example = _EXAMPLE_COSTS if state.has_example_costs() else None
        return [*blocks, note(rule, *said.sentences, example)]

    @cached_property
    def _zones(self) -> list[Block]:
        """The blocks between the headline and the figures."""
        blocks = self._blocks("answer")
        end = next((at for at, each in enumerate(blocks) if isinstance(each, Metrics)), 2)
        return blocks[1:end]

    def _opening_zones(self) -> list[Block]:
        return [
            OpeningZones(each.zones, each.rule_name, each.score_name)
            if isinstance(each, Zones)
            else each
            for each in self._zones
        ]

    def _on_page(self, block: Block) -> Block:
        """A rule by hand stands beside the one that was on screen; a lesson's keeps its cost."""
        analysis = self.analysis
        if is_by_hand(analysis):
            headline, metrics = by_hand.headline, by_hand.metrics
            if isinstance(block, Headline):
                return Headline(headline(self._comparison))
            return Metrics(metrics(self._comparison)) if isinstance(block, Metrics) else block
        if isinstance(block, Headline) and self._teaches:
            return Headline(teaching.headline(analysis))
        if isinstance(block, Metrics) and self._teaches:
            return Metrics(teaching.metrics(analysis))
        return block

    @cached_property
    def _comparison(self) -> HandComparison:
        return HandComparison(self.analysis, state.adopted())

    def _cautions(self) -> list[Block]:
        analysis = self.analysis
        if not self._teaches:
            return self._blocks("cautions")
        is_measured = analysis.savings and analysis.savings.blind
        unsaid = savings.about_earning(analysis) if is_measured else None
        others = (each for each in answer.cautions(analysis) if each.text != unsaid)
        return [Cautions([teaching.caution(), *others])]

    def _rows(self) -> Iterator[Row]:
        analysis = self.analysis
        main = Section("curve", self._main_chart)
        scores = Section("scores", lambda: [self._scores_chart()])
        beside = Section("rule-costs", self._beside)
        if not analysis.menu and not analysis.settings.amount_costs:
            yield Row("rule", [[main], [scores, beside]])
            return
        # There the answer is a table, which takes the place beside the main chart.
        bands = [Section("bands", self._opening_zones)]
        yield Row("rule", [[main], menu.menu_sections(analysis) if analysis.menu else bands])
        yield Row("pair", [[scores], [beside] if analysis.has_rule else []])

    def _main_chart(self) -> list[Block]:
        return [
            replace(each, height=MAIN_CHART_HEIGHT, top_margin=max(each.top_margin or 0, 26))
            if isinstance(each, Chart)
            else each
            for each in self._blocks("curve", "picture")
        ]

    def _scores_chart(self) -> Chart:
        analysis = self.analysis
        rule = pair_to_move(analysis) if analysis.has_rule else None
        figure = confidences_figure if analysis.settings.defer else scores_figure
        return Chart(
            "scores",
            partial(figure, analysis.cases, rule, analysis.settings.method.actions),
            "The cases by score, with the zones and a handle on each threshold",
            250,
            top_margin=36,
        )

    @cached_property
    def _zones_are_the_answer(self) -> bool:
        section = self._sections.get("zones")
        return section is not None and section.detail < Detail.BACKGROUND

    def _beside(self) -> list[Block]:
        """It is never empty, so that a held handle has a place for its counts."""
        if is_by_hand(self.analysis):
            return [*by_hand.comparison_blocks(self._comparison)]
        return self._tables_of_the_rule or self._counts()

    @cached_property
    def _tables_of_the_rule(self) -> list[Block]:
        return self._blocks(*(["zones"] if self._zones_are_the_answer else []), "rule-costs")

    def _counts(self) -> list[Block]:
        return [rows.cases_table(self.analysis), note("Click a count to see its cases.")]

    def tabs(self) -> dict[str, list[Block]]:
        """By title. Of several sections in a tab, the first is open."""
        analysis, found = self.analysis, self._sections
        if not analysis.has_rule:
            return {}
        tabs: dict[str, list[Block]] = {"The cases": [Section("outcomes", self._cases)]}
        if "zones" in found and (is_by_hand(analysis) or not self._zones_are_the_answer):
            title = "What does each zone tell me?"
            tabs["The cases"].append(replace(found["zones"], title=title, detail=Detail.BACKGROUND))
        if analysis.settings.has_costs and not why_not_on_curve(analysis):
            tabs[why_here.TITLE] = [Section("why-here", partial(why_here.blocks, analysis))]
        for keys in ((costs_off.KEY,), _ABOUT_REVIEW):
            if parts := [found[key] for key in keys if key in found]:
                first, *others = parts
                tabs[first.title] = [replace(first, title="", detail=Detail.EVIDENCE), *others]
        return tabs

    def _cases(self) -> list[Block]:
        analysis, settings = self.analysis, self.analysis.settings
        blocks = self._counts() if is_by_hand(analysis) or self._tables_of_the_rule else []
        costs = settings.costs
        has_errors = costs is not None and bool(costs.reviewer_miss or costs.reviewer_false_alarm)
        has_own_prior = settings.prior is not None and analysis.simulation is None
        if not settings.defer and (has_errors or has_own_prior or settings.cases_a_period):
            blocks += [
                Text(["What to expect, with your settings:"]),
                tables.outcomes_table(analysis),
            ]
        return blocks if is_by_hand(analysis) else [*blocks, *self._blocks(*_ABOUT_THE_CASES)]
