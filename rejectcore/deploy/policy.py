"""A policy: a rule with all that is needed to apply it, to explain it and to check it later."""

import hashlib
import os
from collections.abc import Sized
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.capacity import breach, require_within_cap
from rejectcore.analysis.settings import Settings, confidence_of_cap
from rejectcore.core import Cases, Costs, Curve, InputError, Progress, Rule, Scale, Targets, inputs
from rejectcore.core.amount_rule import AmountRule
from rejectcore.core.chow import scale_of
from rejectcore.core.outcome import within_cap
from rejectcore.core.setting import NONE
from rejectcore.core.targets import MEASURES
from rejectcore.deploy.expected import expected_of, with_held_out
from rejectcore.deploy.names import NAMES_BEFORE_VERSION_3, usual_names
from rejectcore.deploy.policy_content import PolicyContent
from rejectcore.deploy.score_range import top_of_scale
from rejectcore.io.formats.atomic import refuse_replacing, replacing
from rejectcore.io.meaning.choices import REMEMBERED
from rejectcore.methods import CURRENT, METHODS
from rejectcore.stats.capacity import CapUse
from rejectcore.stats.drift import zones_of
from rejectcore.stats.guarantee import Guarantee


@dataclass(frozen=True, kw_only=True, repr=False)
class Policy(PolicyContent):
    """A rule for production. Make one with `fit` or `load`; it holds no row of its data.

    >>> from rejectcore import Costs, roc
    >>> curve = roc([0, 0, 1, 1], [0.2, 0.5, 0.5, 0.8])
    >>> policy = Policy.fit(curve, Costs(fp=5, fn=5, reject=1))
    >>> Policy.from_json(policy.to_json()).decide([0.2, 0.5, 0.8, None])
    array([ 0, -1,  1, -1], dtype=int8)
    """

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the text of the policy file, which every later release reads."""
        return {"file": self.to_json(), "file_digest": self.file_digest}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "file" in state:
            vars(self).update(vars(self.from_json(state["file"])), file_digest=state["file_digest"])
        else:  # older pickles hold the fields themselves
            vars(self).update({"names": NAMES_BEFORE_VERSION_3} | state)

    @property
    def promised(self) -> dict[str, float]:
        """The targets that this rule was fitted to keep. One that it could not has no zone."""
        targets, zones = self.settings.targets, zones_of(self.rule)
        if targets is None or self.settings.method.needs != "targets":
            return {}
        return {
            name: aim
            for name, aim in targets.asked.items()
            if MEASURES[name].zone in zones and name not in self.expected.history.voided
        }

    @property
    def promises_on_system(self) -> bool:
        """Whether its promise is about the model and its fallback together."""
        return bool(self.settings.has_fallback and self.settings.defer and self.promised)

    @cached_property
    def file_digest(self) -> str:
        """SHA-256 of the file that it was read from, or else of the one that it would write."""
        return hashlib.sha256(self.to_json().encode()).hexdigest()

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles of the columns that the rule compares, beside the score."""
        return self.rule.comparisons().roles[1:]

    @property
    def pair(self) -> Rule:
        """The rule, for a use that takes the same thresholds for every case."""
        if isinstance(self.rule, AmountRule):
            raise InputError("The thresholds depend on the amount", "give each case's", "amount")
        return self.rule

    def require_within_cap(self) -> None:
        """Refuses to export a policy over its own cap, which only an earlier release saved."""
        cap, share = self.settings.max_reject_rate, self.expected.share_under_cap
        if cap is not None and not within_cap(share, cap):
            use = CapUse(cap, None, share, self.expected.unscored, holds=False)
            problem = f"{breach(use, self.settings)}, so it is not exported"
            raise InputError(
                problem, "fit it again with a higher cap, or with a rule that keeps it"
            )

    def __repr__(self) -> str:
        return f"Policy({self.rule}, kind={self.settings.kind!r}, score={self.score_name!r})"

    def decide(
        self,
        scores: ArrayLike,
        predicted: ArrayLike | None = None,
        *,
        amount: ArrayLike | None = None,
    ) -> NDArray[np.int8]:
        """0 for negative, 1 for positive and -1 for reject. A missing score is rejected.

        `predicted` holds the predicted classes, for a policy that was fitted on the confidence in
        them. A probability outside 0 to 1 is rejected too.

        A policy that answers or defers gives 1 and -1, and defers where `predicted` is empty.

        One that needs a number for each class takes a frame with those columns, or an array with
        them in their order. Logits, log-probabilities and lists are given as they were at the fit.

        A table by amount takes each case's `amount`, and rejects one that is missing or negative.
        """
        if amount is not None and self.settings.amount_costs is None:
            raise InputError("This policy takes no amounts", "leave them out")
        if self.settings.amount_costs and predicted is not None and not self.notation.confidence:
            raise InputError("A second argument is for predicted classes", "give amount= by name")
        if self.notation.classes and predicted is None:
            values = self.notation.read_classes(scores, self.rule.direction)
        elif np.isscalar(scores):
            classes: Any = None if predicted is None else [predicted]
            amounts: Any = None if amount is None else [amount]
            return self.decide([scores], classes, amount=amounts).reshape(())  # type: ignore[arg-type]
        else:
            values = self.notation.read(self.notation.reached(self.score_name, scores), predicted)
        if not isinstance(self.rule, AmountRule):
            return self.rule.decide(values)
        if amount is None:
            raise InputError("The thresholds depend on the amount", "give each case's as amount")
        from rejectcore.io.meaning.money import Amounts

        return self.rule.decide(values, Amounts.for_notation(self.notation).of(amount))

    @staticmethod
    def fit(
        curve: Curve,
        costs: Costs | None = None,
        *,
        rule: str | Rule | Guarantee = METHODS.recommended,
        prior: float | None = None,
        score_prior: float | None = None,
        max_reject_rate: float | None = None,
        cap_confidence: float | Literal["none"] | None = None,
        scale: Scale | None = None,
        score: str = "score",
        label: str = "label",
        classes: tuple[object, object] = (0, 1),
    ) -> "Policy":
        """The policy for a curve's cases.

        `rule` is the key of a method that follows from costs; a `Rule` of your own; or what
        `guaranteed_rule` returned, which needs no costs. `score` and `label` name the columns of
        the files and tables to come, and `classes` their negative and their positive label. A cap
        holds on new cases with 95% confidence, or with `cap_confidence`; "none" keeps it on the
        sample alone. A rule that breaks the cap is refused.
        """
        for name, what in ((score, "score"), (label, "label")):
            if not isinstance(name, str):
                raise InputError(f"The {what} column is {inputs.shown(name)}", "give its name")
        if isinstance(classes, str) or not isinstance(classes, Sized) or len(classes) != 2:
            raise InputError(
                f"The classes are {inputs.shown(classes)}",
                "give the negative and the positive label, such as ('ok', 'fraud')",
            )
        own = rule if isinstance(rule, Rule) else None
        guarantee = rule if isinstance(rule, Guarantee) else None
        targets = _targets(guarantee) if guarantee else None
        confidence = targets.confidence if targets else None
        settings = Settings(
            costs=costs,
            prior=prior,
            score_prior=score_prior,
            max_reject_rate=max_reject_rate,
            cap_confidence=confidence_of_cap(max_reject_rate, cap_confidence, confidence),
            targets=targets,
            current=(own.lower, own.upper) if own else None,
            rule=CURRENT.key if own else None if guarantee else cast(str, rule),
        )
        negative, positive = map(str, classes)
        cases = Cases.of_curve(
            curve,
            score_name=score,
            label_name=label,
            negative_name=negative,
            positive_name=positive,
            scale=scale,
        )
        analysis = analyse(cases, settings, adopted=guarantee.rule if guarantee else own)
        return policy_for(analysis)

    def to_json(self) -> str:
        """The text of the policy file. The same policy always gives the same text."""
        from rejectcore.deploy import policy_file  # which loads Pydantic

        return policy_file.written(self)

    @staticmethod
    def from_json(text: str | bytes) -> "Policy":
        from rejectcore.deploy import policy_file  # which loads Pydantic

        return policy_file.parsed(Policy, text, "The policy")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the policy file. It replaces only a policy, which a failure leaves whole."""
        refuse_to_replace_other(path)
        text = self.to_json()
        with replacing(path) as file:
            file.write(text.encode())

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Policy":
        from rejectcore.deploy import policy_file  # which loads Pydantic

        try:
            with Path(path).open("rb") as file:
                text = file.read(policy_file.LARGEST_FILE)
        except (FileNotFoundError, IsADirectoryError):
            raise InputError(f"There is no policy file {str(path)!r}", "check the path") from None
        return policy_file.parsed(Policy, text, repr(Path(path).name))


def refuse_to_replace_other(path: str | os.PathLike[str]) -> None:
    refuse_replacing(path, "a policy", rb'"format"\s*:\s*"rejectcore policy"')


def policy_for(analysis: Analysis, progress: Progress | None = None) -> Policy:
    """The policy of the adopted rule, which must keep its own cap."""
    require_within_cap(analysis.capacity, analysis.settings)
    return described_policy(analysis, progress)


def described_policy(analysis: Analysis, progress: Progress | None = None) -> Policy:
    """The policy of a rule that is only shown, and so may break its cap."""
    draft = draft_policy(analysis)
    return replace(draft, expected=with_held_out(draft.expected, analysis, progress))


def draft_policy(analysis: Analysis) -> Policy:
    """The policy without its held-out figures, which take time and which no decision needs."""
    cases, settings = analysis.cases, analysis.settings
    columns = {role: name for role, name in cases.column_names.items() if role in REMEMBERED}
    if settings.amount_costs is None:
        columns.pop("amount", None)
    if not settings.has_fallback:
        columns.pop("fallback", None)
    answers = dict(cases.answers)
    if settings.max_reject_rate is not None and settings.cap_confidence is None:
        answers["cap_confidence"] = NONE
    return Policy(
        rule=analysis.rule,
        settings=replace(settings, rule=settings.kind),
        score_name=cases.score_name,
        score_position=cases.score_position,
        scale=scale_of(cases.curve, cases.scale),
        label_name="label" if cases.label_name is None else cases.label_name,
        negative_name=cases.negative_name,
        positive_name=cases.positive_name,
        weight_name=columns.pop("weight", None),
        data_name=cases.name,
        digest=cases.digest,
        expected=expected_of(analysis),
        other_columns=tuple(columns.items()),
        notation=replace(cases.notation, top=top_of_scale(cases, settings.method.trusts_scores)),
        names=usual_names(settings.defer),
        answers=tuple(sorted(answers.items())),
    )


def _targets(guarantee: Guarantee) -> Targets:
    promises = guarantee.promises
    asked: dict[str, Any] = {measure: promise.target for measure, promise in promises.items()}
    return Targets(**asked, confidence=min(each.confidence for each in promises.values()))
