"""The web server, on this computer's loopback address alone."""

import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI
from nicegui import ui
from starlette.responses import FileResponse, PlainTextResponse, Response

from msclassify.app.downloads import plot_file
from msclassify.app.guard import HOST, Guard
from msclassify.app.screens import add_screens
from msclassify.app.wording import as_sentence
from msclassify.app.workspace import Outside, Workspace
from msclassify.errors import InputError

#: Anybody may have written a page in the folder, so it runs no script and loads nothing.
_INERT = (
    "sandbox allow-same-origin allow-modals; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; frame-ancestors 'self'"
)
_HEADERS = {"Content-Security-Policy": _INERT, "Cache-Control": "no-store"}
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="none" '
    'stroke="#0072B2" stroke-width="1.6" d="M0 14h3l2-12 2 12h2l2-7 2 7h3"/></svg>'
)


def serve(folder: Path, port: int, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. ``announce`` gets the address. Port 0 is any that is free."""
    workspace = Workspace.at(folder)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used ({error.strerror})", "leave out --port", option="port"
        ) from None
    guard = Guard(listener.getsockname()[1], partial(_app, workspace))
    config = uvicorn.Config(
        guard, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=3
    )
    announce(guard.address)
    if open_browser:  # Some browsers return only when they are closed.
        Thread(target=webbrowser.open, args=[guard.ticket()], daemon=True).start()
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _app(workspace: Workspace, prefix: str) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.get(prefix + "/file/{name:path}")
    def file(name: str) -> Response:
        try:
            path = workspace.path(name)
        except Outside:
            return PlainTextResponse("That lies outside the app's folder.", 403)
        if not path.is_file():
            return PlainTextResponse("That file is not there any more.", 404)
        if path.suffix == ".html":
            return FileResponse(path, headers=_HEADERS)
        return FileResponse(path, 200, _HEADERS, "application/octet-stream", filename=path.name)

    @app.get(prefix + "/plot/{name:path}")
    def plot(name: str) -> Response:
        try:
            content, media_type = plot_file(workspace, name)
        except InputError as error:
            return PlainTextResponse(as_sentence(error, workspace), 404)
        return Response(content, 200, _HEADERS, media_type)

    add_screens(workspace)
    ui.run_with(
        app,
        mount_path=prefix,
        title="msclassify",
        favicon=_ICON,
        language="en-US",
        tailwind=False,
        show_welcome_message=False,
        gzip_middleware_factory=None,
        binding_refresh_interval=None,
        reconnect_timeout=30,
    )
    return app
