"""What `fit` and `compare` print, as blocks with a blank line between them."""

from collections.abc import Iterator
from dataclasses import dataclass

from rejectcore.analysis.menu import Offer
from rejectcore.analysis.models import Models
from rejectcore.analysis.result import Analysis
from rejectcore.analysis.validation import Validation
from rejectcore.core.errors import Control, Notice
from rejectcore.present import answer, breakdown, models_text, tables, validation_text as words
from rejectcore.present.amounts.bands import Bands
from rejectcore.present.cautions import Caution, cautions
from rejectcore.present.voices import or_by_amount, or_deferring
from rejectcore.wording import counted

Block = list[str] | tables.Table | None  # sentences, one a line; an empty block is left out


@dataclass(frozen=True)
class Opening:
    """The answer itself, before any evidence."""

    headline: str
    header: list[str]  # of the zones' table
    zones: list[answer.Zone]
    figures: list[answer.Figure]
    cautions: list[Caution]
    bands: Bands | None = None  # in place of the zones

    @property
    def blocks(self) -> Iterator[Block]:
        yield [self.headline]
        yield tables.Table(self.header, [[z.title, z.scores, z.share] for z in self.zones])
        if self.bands:
            yield from (self.bands.table, [self.bands.note])
        yield [
            f"  {each.label}: {each.value}" + f" ({each.note})" * bool(each.note)
            for each in self.figures
        ]
        yield caution_lines(self.cautions)


def caution_lines(found: list[Caution]) -> list[str]:
    return [Notice.of("Caution: ", *each.with_remedies.parts) for each in found]


def fitted(analysis: Analysis, *, with_ranges: bool = False) -> Iterator[Block]:
    yield from opening(analysis).blocks
    if analysis.menu:
        yield from _menu(analysis)
    yield from evidence(analysis)
    if with_ranges and analysis.settings.costs is not None:
        yield tables.cost_ranges_table(analysis) or [answer.NO_COST_RANGES]
    if analysis.cases.segments:
        yield from breakdown.blocks(analysis.breakdown)


@or_deferring("terminal")
@or_by_amount("terminal")
def opening(analysis: Analysis, *, with_notices: bool = False) -> Opening:
    headline, found = answer.headline(analysis), cautions(analysis, with_notices=with_notices)
    if not analysis.has_rule:
        return Opening(headline, [], [], [], found)
    header = [analysis.chosen.method.name, analysis.cases.score_title, ""]
    return Opening(headline, header, answer.zones(analysis), answer.figures(analysis), found)


def adopting(analysis: Analysis, offer: Offer) -> Notice:
    cap = Control("max_reject_rate", analysis.settings.max_reject_rate)
    return Notice.of(cap, " ", Control("miss_weight", offer.miss_weight))


def _menu(analysis: Analysis) -> tuple[tables.Table, list[str]]:
    table = tables.menu_table(analysis)
    ways: list[str] = [adopting(analysis, offer) for offer in analysis.menu]
    ways += [""] * (len(table.rows) - len(ways))
    rows = [
        [first + tables.IN_USE * (kind == analysis.settings.kind), *cells, way]
        for (first, *cells), kind, way in zip(table.rows, table.kinds, ways, strict=True)
    ]
    return tables.Table([*table.header, "To adopt it"], rows), [tables.menu_note(analysis)]


@or_deferring("terminal")
@or_by_amount("terminal")
def evidence(analysis: Analysis) -> Iterator[Block]:
    if analysis.has_rule:
        yield from _evidence(analysis)
    yield [sizes(analysis)]


def sizes(analysis: Analysis) -> str:
    curve = analysis.cases.curve
    classes = f"{counted(curve.positives, 'positive')}, {counted(curve.negatives, 'negative')}"
    return f"{classes}, AUC {curve.auc:.4g}."


def _evidence(analysis: Analysis) -> Iterator[Block]:
    chosen = analysis.chosen
    yield [
        answer.source(analysis),
        *filter(None, [answer.empty_band(analysis)]),
        *answer.explanation(analysis),
    ]
    if chosen.guarantee:
        yield tables.zones_table(analysis)
        yield [tables.zones_note(analysis)]
    if analysis.settings.costs is not None:
        yield tables.rules_table(analysis)
        yield [
            answer.basis(analysis),
            *answer.about_other_rules(analysis),
        ]
    yield tables.outcomes_table(analysis)


def compared(analysis: Analysis, validation: Validation, models: Models | None) -> Iterator[Block]:
    is_contest = models is not None and len(models.models) > 1
    if models and is_contest:
        first, *others = models_text.models_sentences(analysis, models)
        flags = models_text.direction_flags(analysis, models)
        hull = [models_text.hull_sentence(models)] * models_text.is_short(models)
        yield [first, *flags, *others, *hull]
        yield from models_text.tables(analysis, models)
    yield [words.headline(analysis, validation), *words.notes(analysis, validation)]
    yield words.held_out_table(analysis, validation)
    yield words.differences_table(validation)
    yield words.targets_table(validation)
    yield [words.method_sentence(validation)]
    if models and not is_contest:
        yield models_text.models_sentences(analysis, models)
