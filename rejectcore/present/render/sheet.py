"""A report's frame: one HTML file that fetches nothing, with a first page to sign."""

import json
from dataclasses import dataclass
from html import escape
from pathlib import Path

from rejectcore.present.document import Detail, Document
from rejectcore.present.figures.style import PLOTLY_CONFIG
from rejectcore.present.flags import as_flag
from rejectcore.present.render.html import Html
from rejectcore.version import __version__

_HTML = Html(as_flag, up_to=Detail.BACKGROUND, has_charts=True)
_SECURITY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
)


@dataclass(frozen=True)
class Sheet:
    subject: str  # such as "Decision rule for “score”"
    data_name: str
    headline: str
    first_page: Document
    evidence: Document = ()
    signer: str = "Approved by"


def as_page(sheet: Sheet) -> str:
    """The same sheet always gives the same text."""
    above = " · ".join(filter(None, [sheet.subject, sheet.data_name]))
    evidence = _HTML(sheet.evidence)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_SECURITY}">
<title>{escape(sheet.subject)}</title>
<link rel="icon" href="data:,">
<style>
{_asset("report.css")}</style>
</head>
<body>
<main>
<div class="front">
<header><p class="rc-note">{escape(above)}</p><h1>{_HTML.text(sheet.headline)}</h1></header>
{_HTML(sheet.first_page)}
<p class="sign"><span>{escape(sheet.signer)}</span><span>Date</span></p>
</div>
{f'<div class="evidence">{evidence}</div>' if evidence else ""}
<p class="rc-note">Made by rejectcore {__version__}.</p>
</main>
{_scripts() if 'class="chart"' in evidence else ""}
</body>
</html>
"""


def _scripts() -> str:
    from plotly.offline import get_plotlyjs

    config = json.dumps({**PLOTLY_CONFIG, "displayModeBar": False})
    return (
        "<noscript><p>The charts need JavaScript; their figures are in the tables.</p></noscript>\n"
        f"<script>{get_plotlyjs()}</script>\n"
        f"<script>const chartConfig = {config};\n{_asset('charts.js')}</script>"
    )


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
