"""A validation in plain words and tables. Each front end escapes them its own way."""

from collections import Counter
from itertools import combinations

from rejectcore.analysis.cost_map import CostMap
from rejectcore.analysis.reliability import Reliability
from rejectcore.analysis.result import Analysis
from rejectcore.analysis.validation import Validation
from rejectcore.analysis.verdict import FEWEST_FOR_A_VERDICT, Verdict
from rejectcore.core import MEASURES, Rule
from rejectcore.core.outcome import within_cap
from rejectcore.methods import BLENDED, CAPACITY, CURRENT, GUARANTEED, METHODS, Method
from rejectcore.present import promises, units
from rejectcore.present.answer import about_other_rules
from rejectcore.present.tables import IN_USE, MISTAKES, OVER_CAP, Table, in_false_alarms, thresholds
from rejectcore.present.units import in_brackets, money
from rejectcore.stats.bootstrap import Bootstrap
from rejectcore.stats.crossval import HeldOut
from rejectcore.stats.interval import Interval
from rejectcore.wording import amount, brief, capitalised, counted, joined, percent


def verdict_sentence(analysis: Analysis, validation: Validation) -> str:
    """The answer to the user's own question on held-out cases."""
    if analysis.menu:
        return _capacity(analysis, validation)
    if validation.verdict is None or analysis.chosen.guarantee:
        return _targets(analysis, validation)
    return _which_rule(analysis, validation, validation.verdict)


def headline(analysis: Analysis, validation: Validation) -> str:
    """The verdict, which names its model where there are others."""
    sentence = verdict_sentence(analysis, validation)
    if not analysis.cases.rivals:
        return sentence
    return f"For “{analysis.cases.score_name}”, {sentence[0].lower()}{sentence[1:]}"


def _which_rule(analysis: Analysis, validation: Validation, verdict: Verdict) -> str:
    if verdict.use is None:
        return _too_few(validation)
    use, within = METHODS[verdict.use].phrase, " within the cap" * bool(verdict.excluded)
    if verdict.close and verdict.use == BLENDED.key:
        return f"Use {use}: on held-out cases no other rule{within} clearly beats it."
    if BLENDED.key in verdict.close:  # so its lead over the blend would show nothing
        return (
            f"Use {use}: on held-out cases it costs least{within}, and another rule clearly beats "
            f"{BLENDED.phrase}."
        )
    if verdict.close:
        rival = BLENDED.key  # which would be recommended, if it were not clearly beaten
    elif verdict.beaten:
        rival = verdict.beaten[0]
    else:
        return f"Use {use}: on held-out cases every other rule{within} decides just as it does."
    lead = validation.comparison.difference(rival, verdict.use)
    return (
        f"Use {use}: on held-out cases it saves {money(analysis, lead.estimate)} a case "
        f"{in_brackets(lead)} over {METHODS[rival].phrase}"
        f"{f', the next best{within}' * (not verdict.close)}."
    )


def _capacity(analysis: Analysis, validation: Validation) -> str:
    if not analysis.has_rule:
        return "No row of the menu is chosen yet; this is how each does on held-out cases."
    counts = analysis.mistakes(validation.held_out[analysis.chosen.kind].table(analysis.prior))
    found = joined(map(units.how_many, counts, units.NOUNS))
    rule = analysis.chosen.method.phrase
    return f"On held-out cases {rule} gives {found} {units.among(analysis)}."


def _too_few(validation: Validation) -> str:
    label = int(validation.effective_cases[1] <= validation.effective_cases[0])
    noun, plan = ("negative", "positive")[label], validation.plan
    cases, worth = plan.tested[label], validation.effective_cases[label]
    have = f"the test part has {cases:,}" if plan.is_split else f"you have {cases:,}"
    if round(worth, 6) < cases:
        cause = "groups" if plan.groups else "weights"
        have += f", which the {cause} make worth {int(worth)} independent ones"
    return (
        f"There are too few cases to choose a rule: that needs "
        f"{counted(FEWEST_FOR_A_VERDICT, noun)}, and {have}."
    )


def _targets(analysis: Analysis, validation: Validation) -> str:
    if validation.folds_fall_short:
        return (
            "The guaranteed rule cannot be tested on held-out cases: without them, too few "
            "remain to promise the targets."
        )
    checks = validation.targets
    if not checks:
        return "No target can be promised from these cases, so there is no threshold to test."
    found = joined(
        f"{MEASURES[check.measure].name} {percent(check.held_out.estimate)} "
        f"(target {percent(check.target)})"
        for check in checks
    )
    outcome = "meets its targets"
    if any(check.held_out.estimate < check.target for check in checks):
        is_clear = any(check.held_out.high < check.target for check in checks)
        outcome = "misses a target" if is_clear else "falls short of a target, within chance"
    reviewed = units.share_of(analysis, validation.held_out[GUARANTEED.key].reject_rate)
    return f"On held-out cases the guaranteed rule {outcome}: {found}, with {reviewed} in review."


def notes(analysis: Analysis, validation: Validation) -> list[str]:
    """What belongs right after the verdict: what switching is worth, the cap, other rules."""
    sentences, promising = _switching(analysis, validation), analysis.promising
    if promising is None or promising is not analysis.chosen:
        sentences += [*_gains(analysis, validation), *_cap(analysis, validation)]
    if promising and promising is analysis.chosen:
        sentences += [
            promises.shortfall(analysis, promising, name) for name in promises.unmet(promising)
        ]
        sentences += filter(None, [promises.with_cap(analysis)])
    elif promising:
        sentences.append(_targets(analysis, validation))
    if divided := validation.plan.divided_groups:
        sentences.append(
            f"Your split divides {counted(divided, 'group')}, which flatters the fitted rules; "
            "put each group in one part."
        )
    return [*sentences, *about_other_rules(analysis)] if analysis.has_rule else sentences


def _switching(analysis: Analysis, validation: Validation) -> list[str]:
    """Without costs; with them, `_gains` has it in money."""
    held, kind = validation.held_out, analysis.settings.kind
    if not {kind, CURRENT.key} <= held.keys() or METHODS[kind].follows_costs:
        return []
    before, after = (
        analysis.mistakes(held[key].table(analysis.prior)) for key in (CURRENT.key, kind)
    )
    changes = units.changes(before, after)
    opening = f"On held-out cases, switching from {CURRENT.phrase}"
    return [f"{opening} gives {changes} {units.among(analysis)}."] if changes else []


def _cap(analysis: Analysis, validation: Validation) -> list[str]:
    verdict, settings = validation.verdict, analysis.settings
    if verdict is None or settings.max_reject_rate is None:
        return []
    cap, held_out, sentences = settings.max_reject_rate, validation.held_out, []
    if verdict.excluded:
        names = joined(
            f"{METHODS[kind].phrase} ({percent(held_out[kind].reject_rate)} in review)"
            for kind in verdict.excluded
        )
        fault = f"exceeding the cap of {percent(cap)}"
        if settings.cap_confidence is not None:
            fault = (
                f"not staying within the cap of {percent(cap)} with "
                f"{percent(settings.cap_confidence)} confidence"
            )
        sentences.append(f"Left out of the verdict for {fault}: {names}.")
    cure = "give the cap a" if settings.cap_confidence is None else "raise the cap's"
    sentences += [
        f"{capitalised(METHODS[kind].phrase)} keeps the cap of {percent(cap)} on the cases it is "
        f"fitted to, but reviews {percent(held.reject_rate)} of held-out ones; {cure} confidence "
        "to make it hold."
        for kind, held in held_out.items()
        if METHODS[kind].keeps_cap
        and not analysis.cases.cap_counts_rows
        and not within_cap(held.reject_rate, cap)
    ]
    return sentences


def _gains(analysis: Analysis, validation: Validation) -> list[str]:
    verdict = validation.verdict
    if verdict is None or verdict.use is None:
        return []
    use, sentences = verdict.use, []
    if CURRENT.key in validation.rules:
        gain, verb = validation.comparison.difference(CURRENT.key, use), "saves"
        if gain.estimate < 0:
            gain, verb = validation.comparison.difference(use, CURRENT.key), "costs an extra"
        total = f", or {units.total(analysis, gain.estimate)} {units.period(analysis)}"
        over = ", which exceed the cap" * (CURRENT.key in validation.over_cap)
        sentences.append(
            f"Against {CURRENT.phrase}{over}, {METHODS[use].phrase} {verb} "
            f"{money(analysis, gain.estimate)} a case {in_brackets(gain)}"
            f"{total * bool(analysis.settings.cases_a_period)}."
        )
    others = (kind for kind in (*verdict.close, *verdict.beaten) if kind != use)
    beaten = [
        METHODS[kind].phrase
        for kind in others
        if validation.comparison.difference(kind, use).low > 0
    ]
    if verdict.close and beaten:
        sentences.insert(0, f"It clearly beats {joined(beaten)}.")
    return sentences


def method_sentence(validation: Validation) -> str:
    plan = validation.plan
    cases = counted(sum(plan.tested), "case")
    if plan.groups:
        cases += f" in {counted(plan.groups, 'group')}"
    if plan.is_split:
        return (
            f"Tested on your test part, {cases}, after fitting on the other rows. "
            "The thresholds shown are the ones tested; an adopted rule is refitted on all rows."
        )
    times = f", repeated {plan.repeats} times" if plan.repeats > 1 else ""
    return (
        f"Stratified {plan.folds}-fold cross-validation of {cases}{times}, with seed {plan.seed}. "
        "The thresholds shown are fitted on all of them."
    )


def held_out_table(analysis: Analysis, validation: Validation) -> Table:
    """Each rule on held-out cases: its cost, or without costs its mistakes."""
    has_costs, in_use = validation.verdict is not None, analysis.settings.kind
    entries: list[tuple[str, str | None, HeldOut, Rule]] = [
        (
            f"A miss costs {in_false_alarms(offer.miss_weight)}",
            CAPACITY.key if offer.miss_weight == analysis.settings.miss_weight else None,
            held,
            offer.rule,
        )
        for offer, held in zip(analysis.menu, validation.menu, strict=True)
    ]
    entries += [
        (METHODS[kind].name, kind, held, validation.rules[kind])
        for kind, held in validation.held_out.items()
        if not entries or kind != CAPACITY.key
    ]
    rows = []
    for name, kind, held, rule in entries:
        over = OVER_CAP * (kind in validation.over_cap)
        if has_costs:
            cost = f"{amount(held.cost)} ({amount(held.low)} to {amount(held.high)})"
            cells = [cost, percent(held.reject_rate) + over]
        else:
            cells = [*map(units.whole, analysis.mistakes(held.table(analysis.prior)))]
            cells[-1] += over
        rows.append(
            [
                name + IN_USE * (kind == in_use),
                *cells,
                thresholds(rule, METHODS[kind or CAPACITY.key]),
            ]
        )
    header = ["Rule", "Held-out cost (95% interval)", "Reviewed"]
    if not has_costs:
        header = [f"Held out, {units.among(analysis)}", *MISTAKES]
    return Table([*header, "Thresholds"], rows, [kind for _, kind, _, _ in entries])


def differences(validation: Validation) -> list[tuple[str, str, Interval]]:
    """The cheaper rule, the dearer one and the saving. Rules not from costs meet only the best."""
    held_out = validation.held_out if validation.verdict else {}
    ranked = sorted(held_out, key=lambda kind: held_out[kind].cost)
    best = validation.verdict and (validation.verdict.use or validation.verdict.cheapest)
    return [
        (cheaper, dearer, validation.comparison.difference(dearer, cheaper))
        for cheaper, dearer in combinations(ranked, 2)
        if best in (cheaper, dearer)
        or (METHODS[cheaper].follows_costs and METHODS[dearer].follows_costs)
    ]


def differences_table(validation: Validation) -> Table:
    rows = [
        [
            f"{METHODS[cheaper].name} over {METHODS[dearer].phrase}",
            amount(saving.estimate),
            f"{amount(saving.low)} to {amount(saving.high)}",
        ]
        for cheaper, dearer, saving in differences(validation)
    ]
    return Table(["Paired differences", "Saving a case", "95% interval"], rows)


def targets_table(validation: Validation) -> Table:
    rows = [
        [
            capitalised(MEASURES[check.measure].name),
            percent(check.target),
            percent(check.held_out.estimate),
            f"{percent(check.held_out.low)} to {percent(check.held_out.high)}",
        ]
        for check in validation.targets
    ]
    return Table(["Guaranteed rule", "Target", "Held out", "95% interval"], rows)


def calibration_sentences(
    analysis: Analysis, validation: Validation | None, found: Reliability
) -> list[str]:
    if found.brier is None:
        return [
            "These scores are not probabilities, so they have no Brier score and no cost of "
            "miscalibration. Calibrated Chow first turns them into probabilities."
        ]
    brier = (
        f"The Brier score is {amount(found.brier)}, where 0 is perfect and giving every case the "
        f"prevalence scores {amount(found.brier_of_prior)}."
    )
    cost = validation.miscalibration_cost if validation else None
    repair = validation.repair if validation else None
    plain = _miscalibration(found)
    if cost is None or repair is None:
        return [plain, brier]
    against = f"Chow's rule against {repair.phrase}, held out"
    size = f"{money(analysis, cost.estimate)} a case {in_brackets(cost)}"
    return [
        plain,
        f"At these costs, miscalibration costs {size}: that is {against}."
        if cost.low > 0
        else f"At these costs, miscalibration shows no clear cost: {size} for {against}.",
        brier,
    ]


def _miscalibration(found: Reliability) -> str:
    if found.fault is None:
        return "The probabilities match what was observed, as far as these cases can tell."
    kind, stated, observed = found.fault
    words = {
        "sharp": "over-confident",
        "flat": "under-confident",
        "high": "too high",
        "low": "too low",
    }
    return (
        f"The probabilities are {words[kind]}: where they say {percent(stated)}, "
        f"{percent(observed)} of cases are positive."
    )


def steadiness_sentences(method: Method, spread: Bootstrap) -> list[str]:
    def ends(interval: Interval) -> str:
        low, high = (brief(end).replace("inf", "∞") for end in (interval.low, interval.high))
        return f"at {low}" if interval.low == interval.high else f"from {low} to {high}"

    refits = f"In 95% of {spread.replicates:,} refits on resampled cases, {method.phrase} put its"
    if not method.reviews:
        return [f"{refits} threshold {ends(spread.lower)}."]
    rate, empty = spread.reject_rate, spread.empty_band
    return [
        f"{refits} lower threshold {ends(spread.lower)}, its upper threshold "
        f"{ends(spread.upper)}, and {percent(rate.low)} to {percent(rate.high)} of cases in "
        "review.",
        f"The review band was empty in {percent(empty)} of the refits."
        if empty
        else "The review band was never empty.",
    ]


def map_sentence(found: CostMap) -> str:
    settings = f"Of these {len(found.cells)} settings of the costs"
    if found.present.verdict.too_few:
        return f"{settings}, none can be called, since there are too few cases."
    wins = Counter(cell.verdict.cheapest for cell in found.cells if cell.verdict.is_clear)
    parts = [
        f"{METHODS[kind].phrase} clearly wins in {count}" for kind, count in wins.most_common()
    ]
    if close := len(found.cells) - wins.total():
        parts.append(
            f"{close} {'has' if close == 1 else 'have'} no single winner"
            if wins
            else "none has a single winner"
        )
    sentence = f"{settings}, {joined(parts)}."
    losses = Counter(kind for cell in found.cells for kind in cell.verdict.beaten)
    lost = [f"{METHODS[kind].phrase} in {count}" for kind, count in losses.most_common()]
    return (
        f"{sentence} Some rules still cost clearly more than the cheapest: {joined(lost)}."
        if lost
        else sentence
    )
