"""The dashboard's own Streamlit components, whose scripts are in `assets/`."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import plotly
from streamlit import runtime
from streamlit.components import v1, v2

ASSETS = Path(__file__).parent / "assets"


def mount(name: str, **arguments: Any) -> None:
    _register(runtime.get_instance())[name](**arguments)


def plotly_address() -> str:
    """The address of the installed package's plotly.min.js, so no CDN and no copy is needed."""
    return f"component/{_register(runtime.get_instance())['plotly'].name}/plotly.min.js"


@lru_cache(maxsize=1)
def _register(_server: object) -> dict[str, Any]:
    """Components belong to a server, and tests start several in one process."""

    def asset(name: str) -> str:
        return (ASSETS / name).read_text(encoding="utf-8")

    return {
        "plotly": v1.declare_component(
            "plotly", path=Path(plotly.__file__).parent / "package_data"
        ),
        "drawn": v2.component("rejectcore_drawn", js=asset("clicks.js") + asset("drawn.js")),
        "deliver": v2.component("rejectcore_deliver", js=asset("deliver.js")),
        "preview": v2.component("rejectcore_preview", js=asset("preview.js")),
        "slider": v2.component(
            "rejectcore_slider",
            html='<div class="row"><b aria-hidden="true"></b><input type="range" min="0" step="1">'
            '<span aria-hidden="true" hidden></span></div>',
            css=asset("slider.css"),
            js=asset("held.js") + asset("slider.js"),
        ),
        "handle": v2.component(
            "rejectcore_handle",
            html='<div class="rc-handle" role="slider" tabindex="0" hidden></div>',
            js=asset("held.js") + asset("handle.js"),
            isolate_styles=False,
        ),
        "chart": v2.component(
            "rejectcore_chart",
            html='<div class="rc-chart" role="figure"></div>',
            js="".join(asset(f"chart{part}.js") for part in ("_choices", "_room", "_picture", "")),
            isolate_styles=False,  # Plotly puts its styles in the page's head
        ),
    }
