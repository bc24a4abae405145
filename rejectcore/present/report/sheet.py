"""What every report shares. The templates escape every text, and a page fetches nothing."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rejectcore.deploy.policy import Policy
from rejectcore.methods import METHODS
from rejectcore.present import policy_text
from rejectcore.present.figures.style import zone_colours
from rejectcore.present.report import content
from rejectcore.version import __version__

TEMPLATES = Environment(
    loader=PackageLoader("rejectcore.present.report", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, policy: Policy, **parts: Any) -> str:
    """`parts` add to what the policy alone can tell, or replace it."""
    usual = {
        "policy": policy,
        "data": policy.data_name,
        "kind": policy.settings.kind,
        "rule": policy_text.headline(policy),
        "origin": policy_text.origin(policy),
        "zones": policy_text.zones(policy),
        "bands": policy_text.bands(policy),
        "expectation": policy_text.expectation(policy),
        "assumptions": content.assumptions(policy),
        "identities": content.identities(policy),
        "version": __version__,
        "methods": METHODS,
        "zone_colours": zone_colours(len(policy_text.zones(policy))),
        "no_score": policy_text.no_score(policy),
        "by": None,
    }
    return TEMPLATES.get_template(template).render(usual | parts)


def policy_report_html(policy: Policy) -> str:
    """The first page alone, for a policy whose cases are not at hand."""
    return render(
        "policy.html",
        policy,
        headline=policy_text.headline(policy),
        figures=policy_text.figures(policy),
        baseline=content.against_reviewing_all(policy),
        cautions=[*policy_text.cautions(policy), *content.standing_cautions(policy.settings)[:1]],
    )
