"""Serving the dashboard."""

import asyncio
import secrets
import signal
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import net_util

from mixcore.jobs.shared import rehearse, shared_pool
from mixcore.resources import ROOT
from mixcore.startup import loading_libraries

BROWSER_COOKIE = "mixcore_browser"
PLOTLY_ROUTE = "/plotly.min.js"

_LOOPBACK = "127.0.0.1"
_EVERY_INTERFACE = ("0.0.0.0", "::")


def launch(port: int | None = None, address: str = _LOOPBACK, open_browser: bool = True) -> None:
    """Serve the dashboard until interrupted, on the first free port from 8501 unless given one.

    Any `address` but the default lets other machines in, with no password.
    """

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        host = "localhost" if address in (_LOOPBACK, *_EVERY_INTERFACE) else address
        url = f"http://{host}:{st.get_option('server.port')}"
        print(f"mixcore is running at {url} (Ctrl-C stops it)", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        threading.Thread(target=_load_engine, args=(imported,), daemon=True).start()
        try:
            yield
        finally:
            pool.close()

    # Before refusing a foreign origin, Streamlit would ask an outside site for our address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    pool, imported = shared_pool(), threading.Event()
    # Streamlit puts the launching script's folder first on the path; there it finds `app`.
    sys.argv = [str(ROOT / "app")]
    dashboard = st.App(
        ROOT / "app" / "main.py",
        lifespan=lifespan,
        routes=[Route(PLOTLY_ROUTE, _plotly_script)],
        middleware=[
            Middleware(BaseHTTPMiddleware, dispatch=_mark_browser),
            Middleware(_holding_sessions, imported),
        ],
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as tidy an exit as Ctrl-C's
    try:
        dashboard.run(config=server_options(port, address))
    except KeyboardInterrupt:
        pass
    finally:
        pool.close()


def server_options(port: int | None, address: str) -> dict[str, Any]:
    """The shipped settings as overrides, which beat any others that Streamlit would find."""
    shipped = (ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8")
    options = dict(_dotted(tomllib.loads(shipped)))
    if port is not None:
        options["server.port"] = port
    if address != _LOOPBACK:
        options["server.address"] = address
        options["server.allowedHosts"].append("*" if address in _EVERY_INTERFACE else address)
    return options


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _load_engine(imported: threading.Event) -> None:
    """Use the seconds in which the browser starts and fetches the page."""
    try:
        with loading_libraries():
            import_module("mixcore.plot")
            import_module("mixcore.models.smoother.model")
    finally:
        imported.set()
    # On first use a worker is compiling the kernels. Once it is ready, they only need loading.
    shared_pool().ready.wait()
    rehearse()


def _holding_sessions(app: ASGIApp, imported: threading.Event) -> ASGIApp:
    """Two threads that import one package at once can each be handed half of it."""

    async def held(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await asyncio.to_thread(imported.wait)
        await app(scope, receive, send)

    return held


def _plotly_script(_: Request) -> Response:
    path = files("plotly") / "package_data" / "plotly.min.js"
    # Left to Streamlit, it would be compressed afresh for each browser, which is slower.
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "identity"}
    return FileResponse(str(path), headers=headers)


async def _mark_browser(request: Request, respond: RequestResponseEndpoint) -> Response:
    """Give each browser a secret, which a copied link does not carry, to find its work by."""
    response = await respond(request)
    is_page = response.headers.get("content-type", "").startswith("text/html")
    if is_page and BROWSER_COOKIE not in request.cookies:
        response.set_cookie(BROWSER_COOKIE, secrets.token_urlsafe(), httponly=True, samesite="lax")
    return response
