"""What the dashboard adds to Streamlit's server: routes for a held slider and for a table."""

import asyncio
import gc
import importlib
import json
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

import streamlit as st
import typer
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from streamlit import net_util

from rejectcore.core import InputError
from rejectcore.dashboard import memory
from rejectcore.present.document import Table
from rejectcore.present.render.spreadsheet import as_csv

PREVIEW_PATH, CSV_PATH = "_preview", "_csv"
_LARGEST_TABLE = 10_000_000  # bytes of JSON
# From sliders' values and parts' keys to those parts as they would then look.
PartsAfter = Callable[[dict[str, float], list[str]], dict[str, str]]

# For a page of another origin, as behind a proxy, Streamlit would ask a public service for this
# machine's address. Such a proxy is named in `server.corsAllowedOrigins` instead.
if not hasattr(net_util, "get_external_ip"):
    raise ImportError(
        f"Streamlit {st.__version__} may ask another host for this machine's address, in a way "
        "that rejectcore cannot switch off; upgrade rejectcore, or install an earlier Streamlit."
    )
net_util.get_external_ip = lambda: None  # type: ignore[assignment]


@dataclass(frozen=True)
class Preview:
    sliders: frozenset[str]
    parts_after: PartsAfter


# By each tab's secret. A tab's session holds its preview, so the two end together.
previews: WeakValueDictionary[str, Preview] = WeakValueDictionary()


def routes() -> list[Route]:
    base = "/".join(["", *filter(None, [st.get_option("server.baseUrlPath").strip("/")])])
    return [
        Route(f"{base}/{PREVIEW_PATH}/{{secret}}", _answer, methods=["POST"]),
        Route(f"{base}/{CSV_PATH}", _table_as_csv, methods=["POST"]),
    ]


async def _table_as_csv(request: Request) -> Response:
    """The browser sends the cells that it shows, so the file holds what is on screen."""
    try:
        if int(request.headers["content-length"]) > _LARGEST_TABLE:
            raise ValueError(request.headers["content-length"])
        header, *rows = ([*map(str, row)] for row in await request.json())
        content = await run_in_threadpool(as_csv, Table(header, rows))
    except (ValueError, TypeError, LookupError, ArithmeticError, ClientDisconnect):
        return PlainTextResponse("Send a list of rows, the header first.", 400)
    return Response(content, media_type="text/csv")


async def _answer(request: Request) -> Response:
    preview = previews.get(request.path_params["secret"])
    if preview is None:
        return PlainTextResponse("This tab has no preview; reload the page.", 404)
    try:
        moves, keys = _read(await request.body())
    except (ValueError, TypeError, KeyError, AttributeError, ClientDisconnect):
        return PlainTextResponse('Send {"moves": {slider: number}, "parts": [key]}.', 400)
    if not preview.sliders.issuperset(moves):
        return PlainTextResponse("This page has no such slider; reload it.", 404)
    try:
        return JSONResponse({"parts": await run_in_threadpool(preview.parts_after, moves, keys)})
    except InputError as error:
        return JSONResponse({"parts": {}, "problem": str(error)})


def _read(body: bytes) -> tuple[dict[str, float], list[str]]:
    asked = json.loads(body, parse_int=float)
    if not all(map(math.isfinite, asked["moves"].values())):
        raise ValueError(asked["moves"])
    return asked["moves"], [str(key) for key in asked["parts"]]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    # Streamlit collects garbage after every run, and freezing spares it the libraries' objects.
    # That must come before the first session, which could otherwise never be collected.
    importlib.import_module("rejectcore.dashboard.shell")
    gc.freeze()
    _open_browser()
    releasing = asyncio.create_task(memory.release_closed_tabs())
    yield
    releasing.cancel()


def _open_browser() -> None:
    """Streamlit opens no tab for a script that has routes, and its welcome is switched off."""
    host, port = st.get_option("browser.serverAddress"), st.get_option("server.port")
    host = f"[{host}]" if ":" in host else host
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    address = f"{scheme}://{host}:{port}/{st.get_option('server.baseUrlPath').strip('/')}"
    typer.echo(f"The dashboard is at {address}\nPress Ctrl+C to stop it.")
    if not st.get_option("server.headless"):
        typer.launch(address)
